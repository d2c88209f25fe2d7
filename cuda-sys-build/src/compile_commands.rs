//! The files of a `compile_commands.json`, each with its own flags.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::error::{Error, Result};
use crate::settings::{Define, Options, Source};
use crate::system;

const REMAKE: &str = "have CMake write it again, with `-DCMAKE_EXPORT_COMPILE_COMMANDS=ON`";

/// A response file may name another, but real ones do not nest this deeply.
const MOST_NESTING: usize = 16;

/// The flags that name a folder or a file, in nvcc's and gcc's spellings, each with gcc's.
const PATH_FLAGS: [(&str, &str); 9] = [
    ("--include-path", "-I"),
    ("--system-include", "-isystem"),
    ("--pre-include", "-include"),
    ("-isystem", "-isystem"),
    ("-iquote", "-iquote"),
    ("-idirafter", "-idirafter"),
    ("-include", "-include"),
    ("-imacros", "-imacros"),
    ("-I", "-I"),
];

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
        if filter(&entry.file) {
            add(&mut sources, entry.source()?);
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
fn add(sources: &mut Vec<Source>, new: Source) {
    match sources.iter().find(|known| known.path == new.path) {
        None => sources.push(new),
        Some(known) if known.options == new.options => {}
        Some(_) => system::warn(&[format!(
            "{} has several commands with different flags, of which the first is used",
            new.path.display()
        )]),
    }
}

struct Entry<'a> {
    json: &'a Value,
    /// Relative paths start here.
    directory: PathBuf,
    file: PathBuf,
}

impl<'a> Entry<'a> {
    fn new(json: &'a Value, database: &Path) -> Option<Self> {
        let directory = database.parent()?.join(json["directory"].as_str()?);
        let directory = std::path::absolute(directory).ok()?;
        Some(Self { json, file: directory.join(json["file"].as_str()?), directory })
    }

    fn refuse(&self, cause: &str, help: &str) -> Error {
        Error::new(format!("the command for {} {cause}", self.file.display()), help)
    }

    fn source(&self) -> Result<Source> {
        let listed = self.json["arguments"].as_array().and_then(|all| {
            all.iter().map(|word| Some(word.as_str()?.to_owned())).collect::<Option<Vec<_>>>()
        });
        // CMake leaves each `$` doubled, as it is for make and Ninja.
        let command = || Some(self.json["command"].as_str()?.replace("\\$$", "\\$"));
        let words = listed.or_else(|| shlex::split(&command()?));
        let words = words.ok_or_else(|| self.refuse("is missing, or has an open quote", REMAKE))?;
        // A launcher such as ccache may come before the compiler.
        let is_program = |word: &&String| !word.starts_with(['-', '@']) && !self.is_own_file(word);
        let (programs, flags) = words.split_at(words.iter().take_while(is_program).count());
        let is_nvcc =
            programs.iter().any(|program| Path::new(program).file_stem() == Some("nvcc".as_ref()));

        let extension = self.file.extension().unwrap_or_default().to_string_lossy();
        if !is_nvcc && !["c", "cpp", "cc", "cxx"].contains(&&*extension) {
            return Err(self.refuse(
                "is not nvcc's, and the file is neither C nor C++",
                "have the filter refuse it",
            ));
        }
        let options = self.options(self.expanded(flags.to_vec(), 0)?, is_nvcc);
        Ok(Source { path: self.file.clone(), options })
    }

    fn is_own_file(&self, word: &str) -> bool {
        let real = |path: &Path| path.canonicalize().unwrap_or(path.to_owned());
        !word.starts_with('-') && real(&self.directory.join(word)) == real(&self.file)
    }

    /// With the words of each response file in its place.
    fn expanded(&self, words: Vec<String>, depth: usize) -> Result<Vec<String>> {
        let (mut all, mut words) = (Vec::new(), words.into_iter());
        while let Some(word) = words.next() {
            let of_nvcc =
                ["--options-file", "-optf"].iter().find_map(|flag| value(flag, &word, &mut words));
            let Some(name) = of_nvcc.or(word.strip_prefix('@').map(str::to_owned)) else {
                all.push(word);
                continue;
            };
            let path = self.directory.join(name);
            let unreadable =
                |why: &str| self.refuse(&format!("needs {}: {why}", path.display()), REMAKE);
            let text =
                std::fs::read_to_string(&path).map_err(|error| unreadable(&error.to_string()))?;
            let inner = shlex::split(&text.trim_start_matches('\u{feff}').replace('\r', ""));
            let inner = if depth < MOST_NESTING { inner } else { None };
            system::watch(&path);
            all.extend(self.expanded(
                inner.ok_or_else(|| unreadable("it has an open quote, or names itself"))?,
                depth + 1,
            )?);
        }
        Ok(all)
    }

    /// All but the flags that name the files to read and write.
    fn options(&self, words: Vec<String>, is_nvcc: bool) -> Options {
        let (mut options, mut words) = (Options::default(), words.into_iter());
        while let Some(word) = words.next() {
            let path_flag = PATH_FLAGS
                .iter()
                .find_map(|(flag, gccs)| Some((*gccs, value(flag, &word, &mut words)?)));
            if let Some((flag, path)) = path_flag {
                // For nvcc, one flag may name several.
                let paths =
                    path.split(|c| c == ',' && is_nvcc && !self.directory.join(&path).exists());
                options.host_flags.extend(paths.flat_map(|path| self.path_flag(flag, path)));
                continue;
            }
            match word.as_str() {
                "-o" | "-MT" | "-MF" | "-MQ" => drop(words.next()),
                "-c" | "-MD" | "-MMD" | "-MP" | "--" => {}
                _ if self.is_own_file(&word) => {}
                "-dc" if is_nvcc => options.flags.push("-rdc=true".to_owned()),
                _ if is_nvcc => options.flags.push(word),
                _ => add_host_flag(&mut options, word, &mut words),
            }
        }
        options
    }

    /// A forced header that is not in the command's folder is found on the include path.
    fn path_flag(&self, flag: &str, path: &str) -> [String; 2] {
        let whole = self.directory.join(path);
        let is_searched = ["-include", "-imacros"].contains(&flag) && !whole.exists();
        [flag.to_owned(), if is_searched { path.to_owned() } else { whole.display().to_string() }]
    }
}

/// A macro becomes a define, since its value may have characters that a host flag cannot.
fn add_host_flag(options: &mut Options, word: String, rest: &mut impl Iterator<Item = String>) {
    if let Some(text) = value("-D", &word, rest) {
        let (name, value) = text.split_once('=').unwrap_or((&text, "1"));
        options.defines.push(Define { name: name.to_owned(), value: value.to_owned() });
    } else if let Some(name) = value("-U", &word, rest) {
        // Host flags come before all defines.
        options.defines.retain(|define| define.name != name);
        options.host_flags.push(format!("-U{name}"));
    } else {
        options.host_flags.push(word);
    }
}

/// If `word` is this flag: its value, which is joined to it or is the next of `rest`.
fn value(flag: &str, word: &str, rest: &mut impl Iterator<Item = String>) -> Option<String> {
    match word.strip_prefix(flag)? {
        "" => rest.next(),
        joined => Some(joined.strip_prefix('=').unwrap_or(joined).to_owned()),
    }
}
