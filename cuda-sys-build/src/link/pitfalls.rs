//! Warnings about what the linker would get wrong, or report without its remedy.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::symbols::{Definition, Symbol, SymbolScope};
use crate::libraries;

/// A warning for each of NVIDIA's libraries that the objects use, unless `is_linked`.
pub fn missing_libraries<'a>(
    undefined: impl Iterator<Item = &'a str>,
    is_linked: impl Fn(&str) -> bool,
) -> Vec<String> {
    let mut users: BTreeMap<&str, &str> = BTreeMap::new();
    for symbol in undefined {
        if let Some(library) = libraries::that_defines(symbol) {
            users.entry(library).or_insert(symbol);
        }
    }
    let warning = |(library, symbol): (&str, &str)| {
        format!(
            "the sources use `{symbol}`: if the link fails, add `.library(\"{library}\")` to their `Build` in build.rs"
        )
    };
    users.into_iter().filter(|(library, _)| !is_linked(library)).map(warning).collect()
}

/// A library that has a variable, and the files of it that do.
struct Owner {
    library: String,
    files: BTreeSet<PathBuf>,
}

/// C++ has one of an inline function's `static` for the whole program, but here each library has
/// its own. Returns a warning for each that an earlier library of this build script has too. To
/// compile one file into two libraries is to ask for two.
pub fn split_variables<'a>(
    library: &str,
    files: impl Iterator<Item = (&'a Path, &'a [Symbol])>,
) -> Vec<String> {
    static OWNERS: Mutex<BTreeMap<String, Owner>> = Mutex::new(BTreeMap::new());
    let mut own: BTreeMap<&str, BTreeSet<PathBuf>> = BTreeMap::new();
    for (file, symbols) in files {
        for symbol in symbols.iter().filter(|symbol| is_merged_variable(symbol)) {
            own.entry(&symbol.name).or_default().insert(file.canonicalize().unwrap_or_default());
        }
    }
    let (mut owners, mut warnings) =
        (OWNERS.lock().expect("nothing panics while holding it"), Vec::new());
    for (symbol, files) in own {
        let first = owners
            .entry(symbol.to_owned())
            .or_insert(Owner { library: library.to_owned(), files: files.clone() });
        if first.files.is_disjoint(&files)
            && let Some(name) = users_name(symbol)
        {
            warnings.push(format!(
                "the libraries `{}` and `{library}` each have their own `{name}`, of which a C++ program has one: \
                 to share it, use one `Build`, with `source_with` for a file that needs other flags",
                first.library
            ));
        }
    }
    warnings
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
    let demangled = cpp_demangle::Symbol::new(symbol).ok().and_then(|it| it.demangle().ok());
    let name = demangled.unwrap_or(symbol.to_owned());
    let scopes = ["std::", "__", "cub::", "thrust::", "cuda::"];
    let head = name.split(['(', '<']).next()?.rsplit(' ').next()?;
    let is_nvtx = head.to_lowercase().contains("nvtx");
    (!is_nvtx && !scopes.iter().any(|scope| head.starts_with(scope))).then_some(name)
}
