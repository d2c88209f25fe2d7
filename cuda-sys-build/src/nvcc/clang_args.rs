//! The macros and include folders that a host compiler sees, as arguments for libclang.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::INSTALL_COMPILER;
use crate::error::Result;
use crate::system;
use crate::toolkit::Toolkit;

/// What a compiler says that it sees.
pub struct View {
    /// Each as `NAME=value`.
    macros: BTreeSet<String>,
    folders: Vec<Folder>,
}

struct Folder {
    path: String,
    /// It is searched for `#include "…"` alone.
    is_for_quotes: bool,
}

impl View {
    pub fn new(compiler: &Path, flags: &[String], is_c: bool) -> Result<Self> {
        let mut command = Command::new(compiler);
        command
            .args(flags)
            .args(["-E", "-dM", "-v", if is_c { "-xc" } else { "-xc++" }, "-"])
            .env("LC_ALL", "C");
        let printed = system::output(&mut command, INSTALL_COMPILER)?;
        let definitions = printed.stdout.lines().filter_map(|line| line.strip_prefix("#define "));
        let macros = definitions.map(|text| {
            let (name, value) = text.split_once(' ').unwrap_or((text, ""));
            format!("{name}={value}")
        });

        // A line `#include "..." search starts here:` or `#include <...> …` heads each list.
        let (mut folders, mut list_is_for_quotes) = (Vec::new(), None);
        for line in printed.stderr.lines() {
            match (line.strip_prefix(' '), list_is_for_quotes) {
                (Some(path), Some(is_for_quotes)) => {
                    folders.push(Folder { path: path.to_owned(), is_for_quotes })
                }
                _ => {
                    list_is_for_quotes =
                        line.strip_prefix("#include ").map(|rest| rest.starts_with('"'))
                }
            }
        }
        Ok(Self { macros: macros.collect(), folders })
    }

    pub fn value_of(&self, name: &str) -> Option<&str> {
        self.macros.iter().find_map(|definition| definition.strip_prefix(name)?.strip_prefix('='))
    }

    fn is_c(&self) -> bool {
        self.value_of("__cplusplus").is_none()
    }

    /// Whether it has `-fmacro-prefix-map`.
    pub fn can_map_file_names(&self) -> bool {
        let version = |name: &str| self.value_of(name).and_then(|text| text.parse::<u32>().ok());
        version("__clang_major__").map_or(version("__GNUC__") >= Some(8), |clang| clang >= 10)
    }

    /// With the names that the oldest libclang knows.
    fn standard(&self) -> String {
        let year = |name: &str| self.value_of(name).and_then(|date| date.get(2..4));
        let standard = match (year("__cplusplus"), year("__STDC_VERSION__")) {
            (Some(year @ ("11" | "14" | "17")), _) => format!("++{year}"),
            (Some("20"), _) => "++2a".to_owned(),
            (Some(_), _) => "++2b".to_owned(),
            (None, Some(year @ ("99" | "11" | "17"))) => year.to_owned(),
            (None, None | Some("94")) => "89".to_owned(),
            (None, Some(_)) => "2x".to_owned(),
        };
        format!("-std=gnu{standard}")
    }
}

/// `view` is what the compiler sees with these flags.
pub fn of_gcc(
    compiler: &Path,
    flags: &[String],
    view: &View,
    toolkit: &Toolkit,
) -> Result<Vec<String>> {
    let standard = flags.iter().rfind(|flag| flag.starts_with("-std="));
    let bare = View::new(compiler, standard.cloned().as_slice(), view.is_c())?;

    let mut args = vec![view.standard(), "-nostdlibinc".to_owned()];
    // Those that describe the compiler itself would lead the headers to features that libclang lacks.
    let own = view.macros.iter().filter(|it| !bare.macros.contains(*it) || !it.starts_with('_'));
    args.extend(own.map(|definition| format!("-D{definition}")));
    let is_unsigned = view.value_of("__CHAR_UNSIGNED__").is_some();
    args.push(if is_unsigned { "-funsigned-char" } else { "-fsigned-char" }.to_owned());

    let apart = flags.windows(2).filter(|pair| pair[0] == "-isystem").map(|pair| pair[1].as_str());
    let named = apart.chain(flags.iter().filter_map(|flag| flag.strip_prefix("-isystem")));
    let system: Vec<PathBuf> =
        named.chain(bare.folders.iter().map(|it| &*it.path)).map(real).collect();
    args.extend(folder_args(&view.folders, &bare.folders, &system, toolkit));
    Ok(args)
}

fn real(folder: impl AsRef<Path>) -> PathBuf {
    folder.as_ref().canonicalize().unwrap_or_default()
}

/// `built_in` are the compiler's own, and `system` are the real paths of the folders that are not the user's own.
fn folder_args(
    folders: &[Folder],
    built_in: &[Folder],
    system: &[PathBuf],
    toolkit: &Toolkit,
) -> Vec<String> {
    let toolkits: Vec<PathBuf> =
        toolkit.include.iter().filter_map(|it| it.canonicalize().ok()).collect();
    let first_system =
        folders.iter().position(|it| system.contains(&real(&it.path))).unwrap_or(folders.len());
    // libclang's own headers go where the compiler has its: between the C++ and the C library's.
    let is_built_in = |folder: &Folder| built_in.iter().any(|it| it.path == folder.path);
    let last_cpp = folders.iter().rposition(|it| it.path.contains("/c++"));
    let first_c =
        last_cpp.map(|at| at + 1).or(folders.iter().position(is_built_in)).unwrap_or(folders.len());
    let mut args = Vec::new();
    for (at, folder) in folders.iter().enumerate() {
        let is_toolkits = toolkits.iter().any(|include| real(&folder.path).starts_with(include));
        let flag = match at {
            _ if folder.is_for_quotes => "-iquote",
            _ if at < first_system && !is_toolkits => "-I",
            _ if at < first_c => "-isystem",
            _ => "-idirafter",
        };
        args.extend([flag.to_owned(), folder.path.clone()]);
    }
    args
}

/// cl cannot list what it sees, so its flags have to do. nvcc's checks hold all the same.
pub fn of_msvc(flags: &[String]) -> Vec<String> {
    let (mut args, mut flags) = (Vec::new(), flags.iter());
    while let Some(flag) = flags.next() {
        if ["-D", "-U", "-I"].iter().any(|start| flag.starts_with(start)) {
            args.push(flag.clone());
            args.extend((flag.len() == 2).then(|| flags.next()).flatten().cloned());
        }
    }
    args.push("-std=c++17".to_owned());
    args
}
