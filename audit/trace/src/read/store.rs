//! The bytes that are kept beside a trace.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, ErrorKind, Read, Seek, SeekFrom};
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
    offsets: Option<HashMap<Header, u64>>,
}

impl Store {
    pub fn beside(trace: &Path) -> Self {
        Self { path: data_file(trace), offsets: None }
    }

    /// The bytes with this hash, if they were kept.
    pub fn get(&mut self, hash: u64, size: u64) -> Result<Option<Vec<u8>>> {
        match self.read(Header { hash, size }) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            other => other.map_err(|error| {
                let path = self.path.display();
                format!("cannot read {path}: {error}\nhelp: copy it again, or remove it to compare hashes")
            }),
        }
    }

    fn read(&mut self, key: Header) -> io::Result<Option<Vec<u8>>> {
        let mut file = File::open(&self.path)?;
        let offsets = match &self.offsets {
            Some(offsets) => offsets,
            None => self.offsets.insert(scan(&file)?),
        };
        let Some(offset) = offsets.get(&key) else { return Ok(None) };
        let mut bytes = vec![0; key.size as usize];
        file.seek(SeekFrom::Start(*offset))?;
        file.read_exact(&mut bytes)?;
        Ok(Some(bytes))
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
