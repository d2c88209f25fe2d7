//! The bytes that are kept beside a trace.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, ErrorKind, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use cuda_sys_trace_format::pieces::Header;

use crate::Result;

/// The file that holds the bytes which a trace's program moved.
pub fn data_file(trace: &Path) -> PathBuf {
    let mut name = trace.as_os_str().to_owned();
    name.push(".data");
    name.into()
}

pub struct Store {
    path: PathBuf,
    /// Where each piece's bytes start. The file is scanned only when bytes are first needed.
    offsets: OnceCell<HashMap<Header, u64>>,
}

/// The bytes of one input or result, which may not fit in memory.
pub struct Kept<'a> {
    store: &'a Store,
    file: File,
    start: u64,
}

impl Store {
    pub fn beside(trace: &Path) -> Self {
        Self { path: data_file(trace), offsets: OnceCell::new() }
    }

    /// The bytes with this hash, if they were kept.
    pub fn get(&self, hash: u64, size: u64) -> Result<Option<Kept<'_>>> {
        let file = match File::open(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            other => other.map_err(|error| self.unreadable(error))?,
        };
        if self.offsets.get().is_none() {
            let _ = self.offsets.set(scan(&file).map_err(|error| self.unreadable(error))?);
        }
        let start = self.offsets.get().and_then(|offsets| offsets.get(&Header { hash, size }));
        Ok(start.map(|&start| Kept { store: self, file, start }))
    }

    fn unreadable(&self, error: io::Error) -> String {
        let path = self.path.display();
        format!("cannot read {path}: {error}\nhelp: copy it again, or remove it to compare hashes")
    }
}

impl Kept<'_> {
    /// Replaces what the buffer holds by these of the bytes.
    pub fn read(&mut self, bytes: Range<u64>, buffer: &mut Vec<u8>) -> Result<()> {
        buffer.resize((bytes.end - bytes.start) as usize, 0);
        let moved = self.file.seek(SeekFrom::Start(self.start + bytes.start));
        moved.and_then(|_| self.file.read_exact(buffer)).map_err(|it| self.store.unreadable(it))
    }
}

/// Finds each whole piece: its hash, its size and its bytes.
fn scan(file: &File) -> io::Result<HashMap<Header, u64>> {
    let (length, mut reader) = (file.metadata()?.len(), BufReader::new(file));
    let (mut offsets, mut offset, mut header) = (HashMap::new(), 0, [0; Header::SIZE]);
    while offset + Header::SIZE as u64 <= length {
        reader.read_exact(&mut header)?;
        let Header { hash, size } = Header::parse(header);
        offset += Header::SIZE as u64;
        if size > length - offset {
            break;
        }
        offsets.insert(Header { hash, size }, offset);
        reader.seek_relative(size as i64)?;
        offset += size;
    }
    Ok(offsets)
}
