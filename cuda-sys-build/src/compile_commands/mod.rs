//! The files of a `compile_commands.json`, each with its own flags.

mod entry;

use std::path::{Path, PathBuf};

use serde_json::Value;

use self::entry::Entry;
use crate::error::{Error, Result};
use crate::settings::Source;
use crate::system;

const REMAKE: &str = "have CMake write it again, with `-DCMAKE_EXPORT_COMPILE_COMMANDS=ON`";

/// The entries whose file `filter` accepts, in their order.
pub fn read(path: &Path, mut filter: impl FnMut(&Path) -> bool) -> Result<Vec<Source>> {
    let path = if path.is_dir() { path.join("compile_commands.json") } else { path.to_owned() };
    let refuse = |cause: String| Error::new(format!("{}: {cause}", path.display()), REMAKE);
    let text = std::fs::read_to_string(&path).map_err(|error| refuse(error.to_string()))?;
    system::watch(&path);
    let entries: Vec<Value> = serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| refuse(format!("it is no JSON list of commands ({error})")))?;

    let (mut sources, mut files): (Vec<Source>, Vec<PathBuf>) = Default::default();
    for (number, json) in (1..).zip(&entries) {
        let entry = Entry::new(json, &path).ok_or_else(|| {
            refuse(format!("entry {number} lacks its \"directory\" or its \"file\""))
        })?;
        if !entry.is_precompiled_header() && filter(&entry.file) {
            add(&mut sources, entry.source()?)?;
        }
        files.push(entry.file);
    }
    match files.first() {
        None => Err(refuse("it has no entries".to_owned())),
        Some(first) if sources.is_empty() => Err(Error::new(
            format!("the filter accepts none of the {} files in {}", files.len(), path.display()),
            format!("it is given each file's whole path, such as {}", first.display()),
        )),
        Some(_) => Ok(sources),
    }
}

/// CMake lists a file once for each target that has it, but a program links one copy.
fn add(sources: &mut Vec<Source>, new: Source) -> Result<()> {
    match sources.iter().find(|known| known.path == new.path) {
        None => sources.push(new),
        Some(known) if known.options == new.options => {}
        Some(_) => {
            return Err(Error::new(
                format!(
                    "{} has several commands with different flags, and the list does not say which is your program's",
                    new.path.display()
                ),
                "the filter is asked for each command in turn, so have it accept only the one that you mean. \
                 For the first, write `let mut seen = std::collections::HashSet::new();` and `|file| seen.insert(file.to_owned())`",
            ));
        }
    }
    Ok(())
}
