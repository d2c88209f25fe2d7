//! Reads an input or a result, writes its line, and keeps its bytes while the budget lasts.

use std::collections::BTreeSet;
use std::fmt::Write as _;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::digest::Digest;
use super::region::Region;
use crate::driver;
use crate::objects::{Kind, Objects};
use crate::vocabulary::DATA_MAGIC;
pub use crate::vocabulary::{Direction, Unread};

/// Some of the host's memory, which the GPU reads or writes.
#[derive(Clone)]
pub struct Data {
    pub direction: Direction,
    pub region: Region,
    pub kind: Kind,
    /// The fields of its line that say where kernels find it.
    pub label: String,
}

impl Data {
    /// Stands for whatever a call may have moved, where the tracer cannot tell.
    pub fn unknown() -> Self {
        let (region, label) = (Region::flat(0, 0), "memory=unknown".to_owned());
        Self { direction: Direction::Result, region, kind: Kind::Unknown, label }
    }

    /// Says on its line that a host function, which may have changed it, ran before it was read.
    pub fn after_host_function(mut self, is_so: bool) -> Self {
        self.label.push_str(if is_so { ", after_host_function=true" } else { "" });
        self
    }

    pub fn write_unread(&self, text: &mut String, why: Unread) {
        self.begin_line(text);
        text.extend([", unread=", why.word(), ")\n"]);
    }

    fn begin_line(&self, text: &mut String) {
        let word = self.direction.word();
        let _ = write!(text, "  {word}({}, size={}", self.label, self.region.size());
    }
}

#[derive(Default)]
pub struct Recorder {
    /// There is none after a write to it has failed.
    file: Option<File>,
    /// The hash and the size of each piece in the file. Equal data is kept once.
    kept: BTreeSet<(u64, usize)>,
    length: u64,
    /// What is left of the budget, and of the half that inputs may take. Results come later.
    room: usize,
    room_for_inputs: usize,
}

impl Recorder {
    pub fn new(path: &Path, budget: usize) -> io::Result<Self> {
        let mut file = File::create(path)?;
        file.write_all(DATA_MAGIC)?;
        Ok(Self {
            file: Some(file),
            length: DATA_MAGIC.len() as u64,
            room: budget,
            room_for_inputs: budget / 2,
            ..Self::default()
        })
    }

    /// Appends the data's line. `last` is its hash when it was last read.
    pub fn read(
        &mut self,
        text: &mut String,
        data: &Data,
        last: Option<u64>,
        objects: &Objects,
    ) -> Option<Digest> {
        let is_forbidden = data.kind == Kind::Managed && !driver::shares_managed_memory();
        if is_forbidden || !data.region.is_readable() {
            data.write_unread(text, Unread::Inaccessible);
            return None;
        }
        // SAFETY: it was readable just now, and CUDA has taken the region for the host's memory.
        let rows = || unsafe { data.region.each_row() };
        let digest = Digest::of(rows(), objects);
        data.begin_line(text);
        text.push_str(if last == Some(digest.hash) { ", unchanged=true" } else { "" });
        digest.write(text);
        text.push_str(")\n");
        if let Err(error) = self.keep(data, digest.hash, rows()) {
            let _ = writeln!(text, "#   no more bytes are kept: {error}");
            // Another process's pieces will follow these.
            let _ = self.file.take().map(|file| file.set_len(self.length));
        }
        Some(digest)
    }

    fn keep<'a>(
        &mut self,
        data: &Data,
        hash: u64,
        mut rows: impl Iterator<Item = &'a [u8]>,
    ) -> io::Result<()> {
        let size = data.region.size();
        let of_inputs = if data.direction == Direction::Input { size } else { 0 };
        let fits = 16 + size <= self.room && of_inputs <= self.room_for_inputs;
        let Some(file) = self.file.as_ref().filter(|_| fits && self.kept.insert((hash, size)))
        else {
            return Ok(());
        };
        let mut file = BufWriter::with_capacity((16 + size).min(1 << 16), file);
        file.write_all([hash, size as u64].map(u64::to_le_bytes).as_flattened())?;
        rows.try_for_each(|row| file.write_all(row))?;
        file.flush()?;
        self.length += 16 + size as u64;
        self.room -= 16 + size;
        self.room_for_inputs -= of_inputs;
        Ok(())
    }
}
