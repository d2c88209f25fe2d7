//! One command of the list, as a source with its flags.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::REMAKE;
use crate::error::{Error, Result};
use crate::settings::{Define, ListedCompiler, Options, Source};
use crate::system;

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

const FOR_HOST: [&str; 2] = ["-Xcompiler", "--compiler-options"];

/// The starts of flags that serve the other build system: for C++ modules, and precompiled headers.
const NOT_FOR_US: [&str; 4] = ["-fmodules-ts", "-fmodule-mapper=", "-fdeps-", "-Winvalid-pch"];

pub struct Entry<'a> {
    json: &'a Value,
    /// Relative paths start here.
    directory: PathBuf,
    pub file: PathBuf,
}

impl<'a> Entry<'a> {
    pub fn new(json: &'a Value, database: &Path) -> Option<Self> {
        let directory = database.parent()?.join(json["directory"].as_str()?);
        let directory = std::path::absolute(directory).ok()?;
        Some(Self { json, file: directory.join(json["file"].as_str()?), directory })
    }

    fn refuse(&self, cause: &str, help: &str) -> Error {
        Error::new(format!("the command for {} {cause}", self.file.display()), help)
    }

    /// CMake compiles such a file only for the header, which the other files also name.
    pub fn is_precompiled_header(&self) -> bool {
        system::file_name(&self.file).starts_with("cmake_pch.")
    }

    pub fn source(&self) -> Result<Source> {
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
        let flags = self.expanded(flags.to_vec(), 0)?;
        let listed = if is_nvcc { None } else { Some(self.compiler(programs, &flags)?) };
        let mut options = Options { listed, ..Options::default() };
        self.add_flags(&mut options, without_precompiled_header(flags), is_nvcc);
        Ok(Source { path: self.file.clone(), options })
    }

    /// `programs` are the words before the flags. `c++` takes a `.c` file for C++, unless `-x` says otherwise.
    fn compiler(&self, programs: &[String], flags: &[String]) -> Result<ListedCompiler> {
        let name = programs.last().cloned().unwrap_or_default();
        let Some(program) =
            system::locate(name.as_ref(), &self.directory).filter(|it| it.is_file())
        else {
            return Err(self.refuse(&format!("runs `{name}`, which is not installed"), REMAKE));
        };
        let mut is_c = !system::file_name(&program).contains("++")
            && self.file.extension() == Some("c".as_ref());
        let mut words = flags.iter().cloned();
        while let Some(word) = words.next() {
            if let Some(language) = value("-x", &word, &mut words) {
                is_c = language == "c";
            }
        }
        Ok(ListedCompiler { program, is_c })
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
            // CMake writes such a file only as it builds, and only modules need it.
            if name.ends_with(".modmap") {
                continue;
            }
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

    /// Adds all but the flags that name the files to read and write.
    fn add_flags(&self, options: &mut Options, words: Vec<String>, is_nvcc: bool) {
        let mut words = words.into_iter();
        while let Some(word) = words.next() {
            if is_nvcc
                && let Some(list) = FOR_HOST.iter().find_map(|flag| value(flag, &word, &mut words))
            {
                self.add_passed_on(options, list);
                continue;
            }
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
                "-x" => drop(words.next()),
                _ if NOT_FOR_US.iter().any(|start| word.starts_with(start)) => {}
                _ => add_host_flag(options, word, &mut words),
            }
        }
    }

    /// `list` is what nvcc is to pass to the host compiler. Its paths must be made whole too.
    fn add_passed_on(&self, options: &mut Options, list: String) {
        let words: Vec<String> = list.split([',', ' ']).map(str::to_owned).collect();
        let is_path_flag =
            |word: &String| PATH_FLAGS.iter().any(|(flag, _)| word.starts_with(flag));
        if words.iter().any(is_path_flag) {
            self.add_flags(options, words, false);
        } else {
            options.flags.extend(["-Xcompiler".to_owned(), list]);
        }
    }

    /// A forced header that is not in the command's folder is found on the include path.
    fn path_flag(&self, flag: &str, path: &str) -> [String; 2] {
        let whole = self.directory.join(path);
        let is_searched = ["-include", "-imacros"].contains(&flag) && !whole.exists();
        [flag.to_owned(), if is_searched { path.to_owned() } else { whole.display().to_string() }]
    }
}

/// For clang, CMake names a precompiled header and its source, with `-Xclang` before each word.
fn without_precompiled_header(mut words: Vec<String>) -> Vec<String> {
    while let Some(at) =
        words.windows(4).position(|it| it[0] == "-Xclang" && it[1].starts_with("-include"))
    {
        let four: Vec<String> = words.drain(at..at + 4).collect();
        if four[1] == "-include" {
            words.splice(at..at, [four[1].clone(), four[3].clone()]);
        }
    }
    words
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
