//! Symbols that are defined twice. Renaming would hide that from the linker.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::symbols::{Definition, Symbol, SymbolScope};
use crate::error::{Error, Result};

/// A file of the user's, and the symbols of its object.
pub type FileSymbols<'a> = (&'a Path, &'a [Symbol]);

fn demangled(symbol: &str) -> String {
    let name = cpp_demangle::Symbol::new(symbol).ok().and_then(|it| it.demangle().ok());
    name.unwrap_or(symbol.to_owned())
}

/// `ported` are the C++ names of the functions to which we have given a body in each file.
pub fn check_one_definition(files: &[FileSymbols], ported: &[&str]) -> Result<()> {
    let mut owners: HashMap<&str, &Path> = HashMap::new();
    for (file, symbols) in files {
        for symbol in symbols.iter().filter(|it| it.is_strong() && !it.name.contains("cuda_sys_")) {
            let Some(first) = owners.insert(&symbol.name, file) else { continue };
            let name = demangled(&symbol.name);
            let bare = name.split(['(', '[']).next().unwrap_or_default();
            if ported.iter().any(|it| *it == bare || it.ends_with(&format!("::{bare}"))) {
                continue;
            }
            let remedy = match symbol.is_function {
                true => "define it in one file, or make it `static` or `inline`",
                false => {
                    "declare it `extern` in the header and define it in one file, or for C add `.flag(\"-Xcompiler=-fcommon\")`"
                }
            };
            return Err(Error::new(
                format!("{} and {} both define `{name}`", first.display(), file.display()),
                format!(
                    "{remedy}; if the files are separate programs, give each a `Build` of its own"
                ),
            ));
        }
    }
    Ok(())
}

/// The linker wraps only the calls that it resolves by that name, and the program's own are renamed.
pub fn check_wrapping(options: &[&str], files: &[FileSymbols]) -> Result<()> {
    let words = options.iter().flat_map(|option| option.split([',', '=']));
    let words: Vec<&str> = words.filter(|word| !["-Xlinker", "-Wl"].contains(word)).collect();
    for pair in words.windows(2).filter(|pair| ["--wrap", "-wrap"].contains(&pair[0])) {
        let name = pair[1];
        let defines = |(_, symbols): &&FileSymbols| {
            symbols.iter().any(|it| it.is_shared() && it.name == name)
        };
        if let Some((file, _)) = files.iter().find(defines) {
            return Err(Error::new(
                format!("`--wrap` cannot wrap `{name}`, which {} defines", file.display()),
                format!(
                    "remove the flag, and give that file to `source_with` with `-D{name}=__real_{name}` and its callers with `-D{name}=__wrap_{name}`"
                ),
            ));
        }
    }
    Ok(())
}

/// A library that has a variable, and the files of it that do.
struct Owner {
    library: String,
    files: BTreeSet<PathBuf>,
}

/// C++ has one of an inline function's `static` for the whole program, but each library of this
/// build script would have its own. To compile one file into two libraries is to ask for two.
pub fn check_split_variables(library: &str, files: &[FileSymbols]) -> Result<()> {
    static OWNERS: Mutex<BTreeMap<String, Owner>> = Mutex::new(BTreeMap::new());
    let mut own: BTreeMap<&str, BTreeSet<PathBuf>> = BTreeMap::new();
    for (file, symbols) in files {
        for symbol in symbols.iter().filter(|symbol| is_merged_variable(symbol)) {
            own.entry(&symbol.name).or_default().insert(file.canonicalize().unwrap_or_default());
        }
    }
    let mut owners = OWNERS.lock().expect("nothing panics while holding it");
    for (symbol, files) in own {
        let new = Owner { library: library.to_owned(), files: files.clone() };
        let first = owners.entry(symbol.to_owned()).or_insert(new);
        if first.library != library
            && first.files.is_disjoint(&files)
            && let Some(name) = users_name(symbol)
        {
            return Err(Error::new(
                format!(
                    "the libraries `{}` and `{library}` would each have their own `{name}`, of which a C++ program has one",
                    first.library
                ),
                "to share it, use one `Build`, with `source_with` for a file that needs other flags; to have two, make it or its function `static`",
            ));
        }
    }
    Ok(())
}

/// Other code could reach either of two libraries' symbols by their old name. This is C++ that takes
/// each such name, and that does not link if anything uses it: it points to an undefined symbol,
/// whose name is the sentence that the linker's message should show.
pub fn ambiguous_names(library: &str, aliased: &[&Symbol]) -> String {
    /// Each name's first library, until the name has been taken.
    static FIRST: Mutex<BTreeMap<String, Option<String>>> = Mutex::new(BTreeMap::new());
    let (mut first, mut code) =
        (FIRST.lock().expect("nothing panics while holding it"), String::new());
    for Symbol { name, definition, .. } in aliased {
        let is_thread_local = matches!(definition, Definition::InSection { section, .. } if section.starts_with(".tbss") || section.starts_with(".tdata"));
        // `main` is Rust's own.
        if name.contains("cuda_sys_") || name == "main" || is_thread_local {
            continue;
        }
        let owner = first.entry(name.clone()).or_insert(Some(library.to_owned()));
        if let Some(other) = owner.take_if(|other| other != library) {
            let message = format!(
                "the Builds `{other}` and `{library}` both define `{name}`, so rename it in one"
            );
            let lines = format!(
                ".pushsection .data.{name},\"aw\"\n.globl {name}\n{name}: .quad \"{message}\"\n.popsection"
            );
            code += &format!("__asm__({lines:?});\n");
        }
    }
    code
}

fn is_merged_variable(symbol: &Symbol) -> bool {
    let Definition::InSection { section, .. } = &symbol.definition else { return false };
    let can_change =
        [".bss", ".data", ".tbss", ".tdata"].iter().any(|start| section.starts_with(start));
    // These are guards, tables of virtual functions and the like.
    let is_compilers = ["_ZG", "_ZT", "DW."].iter().any(|start| symbol.name.starts_with(start));
    symbol.scope == SymbolScope::Weak
        && can_change
        && !section.starts_with(".data.rel.ro")
        && !is_compilers
}

/// The variable's C++ name, unless it is the toolkit's or the C++ library's.
fn users_name(symbol: &str) -> Option<String> {
    let name = demangled(symbol);
    let scopes = ["std::", "__", "cub::", "thrust::", "cuda::"];
    let head = name.split(['(', '<']).next()?.rsplit(' ').next()?;
    let is_nvtx = head.to_lowercase().contains("nvtx");
    (!is_nvtx && !scopes.iter().any(|scope| head.starts_with(scope))).then_some(name)
}
