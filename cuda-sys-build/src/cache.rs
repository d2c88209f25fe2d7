//! What a step leaves in `OUT_DIR` for the next build, and whether its inputs are still the same.
//!
//! An entry that cannot be read counts as absent, so the format is free to change.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use nanoserde::{DeBin, SerBin};

use crate::error::{self, Result};
use crate::system::{digest, version_of};

/// The encoding does not describe itself, so raise this when a type that is saved changes.
const FORMAT: u32 = 7;

fn heading(key: &str) -> String {
    format!("cuda-sys-build {FORMAT} {key}\n")
}

/// `None` unless the entry was saved with this `key`, which stands for the step's settings.
pub fn load<T: DeBin>(path: &Path, key: &str) -> Option<T> {
    T::deserialize_bin(fs::read(path).ok()?.strip_prefix(heading(key).as_bytes())?).ok()
}

pub fn save(path: &Path, key: &str, value: &impl SerBin) -> Result<()> {
    let mut bytes = heading(key).into_bytes();
    value.ser_bin(&mut bytes);
    let partial = path.with_extension("partial");
    fs::write(&partial, bytes).and_then(|()| fs::rename(partial, path)).map_err(error::io(path))
}

/// For a step that is about to overwrite its results, and may be interrupted.
pub fn forget(path: &Path) -> Result<()> {
    fs::write(path, "").map_err(error::io(path))
}

/// The files that a step read.
#[derive(Clone, Default, SerBin, DeBin)]
pub struct Dependencies {
    files: Vec<Dependency>,
    /// The user's folders in which a header may be looked for.
    folders: Vec<String>,
    /// Stands for the files in those that `#include` could take for one of the `files`.
    namesakes: String,
}

#[derive(Clone, SerBin, DeBin)]
struct Dependency {
    path: String,
    /// What a package manager installed is large, and is not rewritten with the same text.
    is_installed: bool,
    /// `None` if the file changed while the step ran, so that either state may have been read.
    state: Option<String>,
}

impl Dependency {
    fn present_state(&self) -> String {
        let path = Path::new(&self.path);
        if self.is_installed { version_of(path) } else { digest(fs::read(path).ok()) }
    }
}

impl Dependencies {
    /// The step read `paths` after `start`.
    pub fn new(
        paths: impl IntoIterator<Item = PathBuf>,
        start: SystemTime,
        toolkit: &Path,
    ) -> Self {
        let input = |path: PathBuf| {
            let is_installed = path.starts_with(toolkit) || path.starts_with("/usr");
            let mut input =
                Dependency { path: path.display().to_string(), is_installed, state: None };
            let state = input.present_state();
            let modified = path.metadata().and_then(|data| data.modified());
            let is_settled = modified.is_ok_and(|time| time <= start || time > SystemTime::now());
            input.state = is_settled.then_some(state);
            input
        };
        Self { files: paths.into_iter().map(input).collect(), ..Self::default() }
    }

    /// Also notices a new header that hides one of the files, from their own folders or `searched`.
    pub fn hidden_from(mut self, searched: Vec<PathBuf>) -> Self {
        let own = self.files.iter().filter(|file| !file.is_installed);
        let own = own.filter_map(|file| Some(Path::new(&file.path).parent()?.to_owned()));
        let folders: BTreeSet<PathBuf> = own.chain(searched).collect();
        self.folders = folders.iter().map(|folder| folder.display().to_string()).collect();
        Self { namesakes: self.find_namesakes(), ..self }
    }

    /// `#include "a/b.h"` finds `/x/a/b.h`, but would take the `a/b.h` of an earlier folder.
    fn find_namesakes(&self) -> String {
        let mut found = Vec::new();
        for folder in self.folders() {
            let entries = folder.read_dir().into_iter().flatten().flatten();
            let names: HashSet<OsString> = entries.map(|entry| entry.file_name()).collect();
            for path in self.paths() {
                let starts = path.iter().enumerate().filter(|(_, part)| names.contains(*part));
                let candidates =
                    starts.map(|(at, _)| folder.join(PathBuf::from_iter(path.iter().skip(at))));
                found.extend(candidates.filter(|candidate| candidate.is_file()));
            }
        }
        digest(found)
    }

    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.folders.iter().map(Path::new)
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|input| Path::new(&input.path))
    }

    /// The files that have changed. `None` if it is not known in which state the step read them, or
    /// if it would now read others.
    pub fn edited(&self) -> Option<Vec<PathBuf>> {
        if !self.folders.is_empty() && self.namesakes != self.find_namesakes() {
            return None;
        }
        let mut edited = Vec::new();
        for input in &self.files {
            if *input.state.as_ref()? != input.present_state() {
                edited.push(PathBuf::from(&input.path));
            }
        }
        Some(edited)
    }

    pub fn are_same(&self) -> bool {
        self.edited().is_some_and(|files| files.is_empty())
    }
}
