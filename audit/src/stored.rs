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

/// Whether two records, or two traces, agree.
pub fn diff(paths: [&Path; 2], leniency: &Leniency) -> Result<bool> {
    let [a, b] = paths.map(|path| Stored::open(path).map_err(|error| unreadable(path, error)));
    let (a, b) = (a?, b?);
    match (a.is_trace, b.is_trace) {
        (true, true) => cuda_sys_trace::diff([a, b].map(|Stored { path, file, .. }| Source { path, file }), leniency),
        (false, false) if *leniency != Leniency::default() => Err(
            "--ignore is for traces, as are --tolerance and --ignore-data\nhelp: leave them out to compare records"
                .to_owned(),
        ),
        (false, false) => Ok(diff::diff(&a.record()?, &b.record()?)),
        (first, _) => {
            let [trace, other] = if first { [a, b] } else { [b, a] }.map(|it| it.name());
            Err(format!(
                "{trace} is a trace, and {other} is not\nhelp: compare two traces, or two records"
            ))
        }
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
