//! What a step left in `OUT_DIR`, and whether its inputs are still those that it read.
//!
//! A stamp is a list of rows of text, each named by its first field. One that cannot be read
//! counts as absent, so the format is free to change.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::error::{self, Result};
use crate::system::digest;

#[derive(Default)]
pub struct Stamp {
    rows: Vec<Vec<String>>,
}

impl Stamp {
    /// `key` stands for all of the step's inputs that are not files.
    pub fn new(key: &str) -> Self {
        let mut stamp = Self::default();
        stamp.add("key", [key]);
        stamp
    }

    pub fn load(path: &Path) -> Self {
        let rows = fs::read_to_string(path).ok().and_then(|text| decode(&text));
        Self { rows: rows.unwrap_or_default() }
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        let mut text = String::new();
        for row in &self.rows {
            text.extend(row.iter().map(|field| format!("{}:{field}", field.len())));
            text.push('\n');
        }
        let partial = path.with_extension("partial");
        fs::write(&partial, text).and_then(|()| fs::rename(partial, path)).map_err(error::io(path))
    }

    pub fn add<T: Into<String>>(&mut self, name: &str, fields: impl IntoIterator<Item = T>) {
        let fields = fields.into_iter().map(Into::into);
        self.rows.push(std::iter::once(name.to_owned()).chain(fields).collect());
    }

    pub fn rows<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a [String]> {
        self.rows.iter().filter(move |row| row[0] == name).map(|row| &row[1..])
    }

    /// The fields of all rows of this name.
    pub fn list(&self, name: &str) -> Vec<String> {
        self.rows(name).flatten().cloned().collect()
    }

    /// Records a file that the step read after `start`. One that changed since may have been read
    /// in either state, and gets a fingerprint that never matches.
    pub fn add_input(&mut self, path: &Path, start: SystemTime, toolkit: &Path) {
        // What a package manager installed is large, and is not rewritten with the same text.
        let kind =
            if path.starts_with(toolkit) || path.starts_with("/usr") { "time" } else { "text" };
        let mut print = fingerprint(path, kind);
        let modified = path.metadata().and_then(|data| data.modified());
        if modified.map_or(true, |time| time > start && time <= SystemTime::now()) {
            print = "changed".to_owned();
        }
        self.add("input", [path.display().to_string(), kind.to_owned(), print]);
    }

    pub fn inputs(&self) -> impl Iterator<Item = PathBuf> {
        self.rows("input").map(|row| PathBuf::from(&row[0]))
    }

    pub fn is_fresh(&self, key: &str) -> bool {
        self.list("key") == [key]
            && self.rows("input").all(|row| fingerprint(Path::new(&row[0]), &row[1]) == row[2])
    }

    /// Takes over the key and the inputs of a step that did not have to run.
    pub fn renewed(&self) -> Self {
        let kept = self.rows.iter().filter(|row| row[0] == "key" || row[0] == "input");
        Self { rows: kept.cloned().collect() }
    }
}

fn fingerprint(path: &Path, kind: &str) -> String {
    if kind == "text" { digest(fs::read(path).ok()) } else { version_of(path) }
}

/// Changes when the file is replaced, written or removed.
pub fn version_of(path: &Path) -> String {
    digest(path.metadata().ok().map(|data| (data.len(), data.modified().ok())))
}

fn decode(mut text: &str) -> Option<Vec<Vec<String>>> {
    let (mut rows, mut row) = (Vec::new(), Vec::new());
    while !text.is_empty() {
        let (length, rest) = text.split_once(':')?;
        let (field, rest) = rest.split_at_checked(length.parse().ok()?)?;
        row.push(field.to_owned());
        text = rest;
        if let Some(rest) = rest.strip_prefix('\n') {
            rows.push(std::mem::take(&mut row));
            text = rest;
        }
    }
    row.is_empty().then_some(rows)
}

#[test]
fn any_text_survives_and_a_cut_row_is_refused() {
    assert_eq!(decode("1:a0:4:\n1:\n\n2:é\n").unwrap(), [vec!["a", "", "\n1:\n"], vec!["é"]]);
    for cut in ["1:a", "1:a2", "1:a5:b\n", "x"] {
        assert_eq!(decode(cut), None, "{cut}");
    }
}
