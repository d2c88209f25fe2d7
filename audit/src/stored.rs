//! Opens the files that users keep, and compares two of a kind.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use cuda_sys_claims::diff;
use cuda_sys_claims::record::Record;
use cuda_sys_trace::format::MAGIC;
use cuda_sys_trace::{Leniency, Source};

use crate::Result;

/// A record or a trace.
struct Stored {
    path: PathBuf,
    /// It can seek, and is at its start.
    file: File,
    is_trace: bool,
}

/// Whether two records agree, or two traces. Any further files are traces of the first one's program.
pub fn diff(paths: &[PathBuf], leniency: &Leniency) -> Result<bool> {
    let open = |path: &PathBuf| Stored::open(path).map_err(|error| unreadable(path, error));
    let files = paths.iter().map(open).collect::<Result<Vec<_>>>()?;
    match [true, false].map(|kind| files.iter().find(|file| file.is_trace == kind)) {
        [Some(trace), Some(other)] => Err(format!(
            "{} is a trace, and {} is not\nhelp: compare two traces, or two records",
            trace.name(),
            other.name()
        )),
        [_, None] => {
            let sources = files.into_iter().map(|Stored { path, file, .. }| Source { path, file });
            cuda_sys_trace::diff(sources.collect(), leniency)
        }
        _ if files.len() > 2 => Err("further files are for traces\nhelp: give two records".into()),
        _ if *leniency != Leniency::default() => Err(
            "--ignore is for traces, as are --tolerance and the like\nhelp: leave them out to compare records"
                .to_owned(),
        ),
        _ => Ok(diff::diff(&files[0].record()?, &files[1].record()?)),
    }
}

impl Stored {
    fn open(path: &Path) -> io::Result<Self> {
        let mut file = File::open(path)?;
        // A pipe, as in `audit diff <(zcat a.gz) b`, can be read only once.
        if !file.metadata()?.is_file() {
            let mut copy = tempfile::tempfile()?;
            io::copy(&mut file, &mut copy)?;
            file = copy;
            file.rewind()?;
        }
        let is_trace = text((&file).take(64))?.starts_with(MAGIC);
        file.rewind()?;
        Ok(Self { path: path.to_owned(), file, is_trace })
    }

    fn name(&self) -> String {
        self.path.display().to_string()
    }

    fn record(&self) -> Result<Record> {
        let text = text(&self.file).map_err(|error| unreadable(&self.path, error))?;
        Record::parse(&self.name(), &text)
    }
}

/// Without any byte order mark. A cut may fall inside a character.
fn text(mut source: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    source.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned())
}

fn unreadable(path: &Path, error: io::Error) -> String {
    format!(
        "cannot read {}: {error}\nhelp: name a file saved by `audit run --json FILE` or `audit trace -o FILE`",
        path.display()
    )
}
