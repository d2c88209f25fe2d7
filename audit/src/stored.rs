//! Opens the files that users keep, and compares two of a kind.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use cuda_sys_claims::diff::Differences;
use cuda_sys_claims::lists::RECORDS;
use cuda_sys_claims::record::Record;
use cuda_sys_trace::format::MAGIC;
use cuda_sys_trace::{Leniency, Report, Source, Verdict};

use crate::Result;

/// A record or a trace.
struct Stored {
    path: PathBuf,
    /// It can seek, and is at its start.
    file: File,
    is_trace: bool,
}

/// Compares two records, or two traces. Any further files are traces of the first one's program.
pub fn diff(paths: &[PathBuf], leniency: &Leniency) -> Result<Report> {
    let files = paths.iter().map(|path| Stored::open(path)).collect::<Result<Vec<_>>>()?;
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
        _ => {
            let found = Differences::of(&files[0].record()?, &files[1].record()?);
            let verdict = if found.are_none() { Verdict::Same } else { Verdict::Different };
            Ok(Report { verdict, facts: serde_json::json!(found), text: found.text })
        }
    }
}

impl Stored {
    fn open(path: &Path) -> Result<Self> {
        let (file, start) = open_and_peek(path).map_err(|error| unreadable(path, error))?;
        if matches!(start[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
            let name = path.display();
            return Err(format!(
                "{name} is in UTF-16, which audit does not read\nhelp: save it as UTF-8"
            ));
        }
        Ok(Self { path: path.to_owned(), file, is_trace: text(&start).starts_with(MAGIC) })
    }

    fn name(&self) -> String {
        self.path.display().to_string()
    }

    fn record(&self) -> Result<Record> {
        let mut bytes = Vec::new();
        (&self.file).read_to_end(&mut bytes).map_err(|error| unreadable(&self.path, error))?;
        Record::parse(&self.name(), &text(&bytes))
    }
}

/// The file at its start, and its first bytes.
fn open_and_peek(path: &Path) -> io::Result<(File, Vec<u8>)> {
    let mut file = match built_in(path) {
        Some(record) => copy_of(record.as_bytes())?,
        None if path.is_file() => File::open(path)?,
        // A pipe, as in `audit diff <(zcat a.gz) b`, can be read only once.
        None => copy_of(File::open(path)?)?,
    };
    let mut start = Vec::new();
    (&file).take(64).read_to_end(&mut start)?;
    file.rewind()?;
    Ok((file, start))
}

fn copy_of(mut source: impl Read) -> io::Result<File> {
    let mut copy = tempfile::tempfile()?;
    io::copy(&mut source, &mut copy)?;
    copy.rewind()?;
    Ok(copy)
}

/// The record for a version such as `13.0`, unless a file has that name.
fn built_in(path: &Path) -> Option<&'static str> {
    let found = RECORDS.iter().find(|(name, _)| path.as_os_str() == version_of(name))?;
    (!path.is_file()).then_some(found.1)
}

/// A record's file has a name such as `records/13.0-h200.json`.
fn version_of(name: &str) -> &str {
    name.trim_start_matches("records/").split('-').next().unwrap_or_default()
}

/// Without any byte order mark. A cut may fall inside a character.
fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}').to_owned()
}

fn unreadable(path: &Path, error: io::Error) -> String {
    let versions = Vec::from_iter(RECORDS.iter().map(|(name, _)| version_of(name))).join(", ");
    format!(
        "cannot read {}: {error}\nhelp: name a file saved by `audit run --json FILE` or `audit trace -o FILE`, \
         or one of the built-in records: {versions}",
        path.display()
    )
}
