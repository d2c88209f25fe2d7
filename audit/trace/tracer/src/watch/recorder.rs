//! Reads an input or a result, writes its line, and keeps its bytes while the budget lasts.

use std::collections::BTreeSet;
use std::fmt::Write as _;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::os::fd::AsRawFd;
use std::path::Path;

use cuda_sys_trace_format::hash::PORTION;
use cuda_sys_trace_format::pieces::Header;
use cuda_sys_trace_format::{Data, Direction, Kind, Seen, Unread, Value};

use super::digest::Digest;
use super::region::Region;
use crate::driver;
use crate::objects::Objects;

/// Some of the host's memory, which the GPU reads or writes.
#[derive(Clone)]
pub struct Buffer {
    pub direction: Direction,
    pub region: Region,
    pub kind: Kind,
    pub label: Label,
    /// Whether a host function, which may have changed it, has run before it is read.
    pub is_after_host_function: bool,
}

/// Where kernels find a buffer's data.
#[derive(Clone)]
pub struct Label {
    /// It is `None` for a variable in device memory.
    pub memory: Option<Value<'static>>,
    /// As for `Value::Text`.
    pub variable: Option<String>,
    pub rows: Option<u64>,
}

impl Label {
    pub fn of(memory: Value<'static>) -> Self {
        Self { memory: Some(memory), variable: None, rows: None }
    }
}

impl Buffer {
    pub fn new(direction: Direction, region: Region, kind: Kind, label: Label) -> Self {
        Self { direction, region, kind, label, is_after_host_function: false }
    }

    /// Stands for whatever a call may have moved, where the tracer cannot tell.
    pub fn unknown() -> Self {
        let label = Label::of(Value::Memory(Kind::Unknown));
        Self::new(Direction::Result, Region::flat(0, 0), Kind::Unknown, label)
    }

    pub fn write_unread(&self, text: &mut String, why: Unread) {
        let _ = writeln!(text, "{}", self.line(Seen::Unread(why)));
    }

    fn line<'a>(&'a self, seen: Seen<'a>) -> Data<'a> {
        let (memory, variable) = match (self.label.memory, self.label.variable.as_deref()) {
            (Some(memory), variable) => (memory, variable),
            (None, variable) => (Value::Text(variable.unwrap_or_default()), None),
        };
        Data {
            variable,
            rows: self.label.rows,
            is_after_host_function: self.is_after_host_function,
            ..Data::new(self.direction, memory, self.region.size() as u64, seen)
        }
    }
}

#[derive(Default)]
pub struct Recorder {
    /// The data file. It is given up after a write to it has failed.
    file: Option<File>,
    /// The pieces in the file. Equal data is kept once.
    kept: BTreeSet<Header>,
    /// The length of the file, up to the end of its last whole piece.
    length: u64,
    /// What is left of the budget.
    room: usize,
    /// What is left of the half of the budget that inputs may take. They come first, and would
    /// otherwise leave no room for results.
    room_for_inputs: usize,
}

impl Recorder {
    pub fn new(path: &Path, budget: usize) -> io::Result<Self> {
        let mut file = File::create(path)?;
        file.write_all(&Header::FIRST.to_bytes())?;
        Ok(Self {
            file: Some(file),
            length: Header::SIZE as u64,
            room: budget,
            room_for_inputs: budget / 2,
            ..Self::default()
        })
    }

    /// Appends the data's line. `last` is its hash when it was last read.
    pub fn read(
        &mut self,
        text: &mut String,
        data: &Buffer,
        last: Option<u64>,
        objects: &Objects,
    ) -> Option<Digest> {
        let is_forbidden = data.kind == Kind::Managed && !driver::shares_managed_memory();
        // SAFETY: CUDA has taken the region for the host's memory, and the program is inside a call.
        let digest = if is_forbidden { None } else { unsafe { Digest::of(data.region, objects) } };
        let Some(digest) = digest else {
            data.write_unread(text, Unread::Inaccessible);
            return None;
        };
        let line = Data { is_unchanged: last == Some(digest.hash), ..data.line(digest.seen()) };
        let _ = writeln!(text, "{line}");
        // SAFETY: it was readable just now.
        if let Err(error) = self.keep(data, digest.hash, unsafe { data.region.each_row() }) {
            let _ = writeln!(text, "#   no more bytes are kept: {error}");
            // Cuts off the broken piece, since `audit` appends the next process's pieces to these.
            let _ = self.file.take().map(|file| file.set_len(self.length));
        }
        Some(digest)
    }

    /// Appends the bytes to the data file, if they fit the budget and are not there yet.
    fn keep<'a>(
        &mut self,
        data: &Buffer,
        hash: u64,
        mut rows: impl Iterator<Item = &'a [u8]>,
    ) -> io::Result<()> {
        let size = data.region.size();
        let of_inputs = if data.direction == Direction::Input { size } else { 0 };
        let fits = Header::SIZE + size <= self.room && of_inputs <= self.room_for_inputs;
        let (Some(file), header) = (&self.file, Header { hash, size: size as u64 }) else {
            return Ok(());
        };
        if !fits || !self.kept.insert(header) {
            return Ok(());
        }
        if size > PORTION {
            // Only for speed: a file system need not find room for each page as it comes.
            let (start, length) = (self.length as _, (Header::SIZE + size) as _);
            // SAFETY: it touches no memory.
            unsafe { crate::c::fallocate(file.as_raw_fd(), 0, start, length) };
        }
        let mut file = BufWriter::with_capacity((Header::SIZE + size).min(1 << 16), file);
        file.write_all(&header.to_bytes())?;
        rows.try_for_each(|row| file.write_all(row))?;
        file.flush()?;
        self.length += (Header::SIZE + size) as u64;
        self.room -= Header::SIZE + size;
        self.room_for_inputs -= of_inputs;
        Ok(())
    }
}
