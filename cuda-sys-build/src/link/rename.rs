//! Gives each symbol that a library defines a suffix of that library's own.
//!
//! The old name stays as a weak alias, for code that reaches a symbol by it. Device code has its
//! own names, inside each object, and needs no renaming.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::process::Command;

use super::reserved::reserved;
use super::symbols::{Definition, Symbol, SymbolScope};
use super::{HELP, Target};
use crate::cache;
use crate::error::Result;
use crate::nvcc::Dialect;
use crate::system::{self, digest, version_of};

pub struct Object {
    pub path: PathBuf,
    pub symbols: Vec<Symbol>,
    /// The symbols that Rust names, which must be global.
    pub exported: BTreeSet<String>,
    /// Differs from that of the library's other objects.
    pub tag: String,
}

pub struct Renaming<'a> {
    objects: &'a [Object],
    suffix: &'a str,
    shared: HashSet<&'a str>,
    /// The symbols that one object defines for good, whatever weak definitions the others have.
    strong: HashSet<&'a str>,
    /// The names that must go on meaning the C library's functions.
    reserved: HashSet<&'a str>,
    /// The index of the object of `support/hooks.cpp`, if the library has one.
    hooks: Option<usize>,
    /// For each object, the symbols that are its alone.
    private: Vec<HashSet<&'a str>>,
}

/// The process must have one of each of these, such as a locale facet's number.
fn is_singleton(symbol: &Symbol) -> bool {
    let is_standard = ["_ZSt", "_ZNSt", "_ZZNSt", "_ZZNKSt", "_ZGVNSt", "_ZGVZNSt", "_ZGVZNKSt"]
        .iter()
        .any(|start| symbol.name.starts_with(start));
    symbol.name.starts_with("DW.ref.")
        || is_standard && !symbol.is_function && symbol.scope != SymbolScope::Group
}

/// The calls that `support/hooks.cpp` takes, each with its function there.
const HOOKED: [(&str, &str); 2] =
    [("exit", "cuda_sys_exit"), ("__cudaPopCallConfiguration", "cuda_sys_pop_configuration")];

/// The symbols of our generated code that several objects define.
fn duplicates(objects: &[Object]) -> HashSet<String> {
    let strong = objects.iter().flat_map(|object| &object.symbols).filter(|it| it.is_strong());
    let mut seen = HashSet::new();
    strong.filter(|symbol| !seen.insert(&symbol.name)).map(|symbol| symbol.name.clone()).collect()
}

impl<'a> Renaming<'a> {
    pub fn new(objects: &'a [Object], target: &Target<'a>) -> Result<Self> {
        let all = || objects.iter().flat_map(|object| &object.symbols);
        let duplicates = duplicates(objects);
        let is_shared = |symbol: &&Symbol| {
            symbol.is_shared() && !is_singleton(symbol) && !duplicates.contains(&symbol.name)
        };
        let shared = all().filter(is_shared).map(|symbol| symbol.name.as_str()).collect();
        let private = objects.iter().map(|object| {
            let is_private = |symbol: &&Symbol| match symbol.is_shared() {
                true => duplicates.contains(&symbol.name),
                false => symbol.is_defined() && object.exported.contains(&symbol.name),
            };
            object.symbols.iter().filter(is_private).map(|symbol| symbol.name.as_str()).collect()
        });
        Ok(Self {
            private: private.collect(),
            strong: all().filter(|symbol| symbol.is_strong()).map(|symbol| &*symbol.name).collect(),
            reserved: reserved(all(), target)?,
            hooks: objects.iter().position(|object| object.tag == "hooks"),
            suffix: target.suffix,
            objects,
            shared,
        })
    }

    /// The function that Rust calls before `main`, which makes the linker take the program.
    pub fn anchor(&self) -> Option<String> {
        Some(self.name(self.hooks?, "cuda_sys_start"))
    }

    /// The definitions that other code can reach by their old names.
    pub fn aliased(&self) -> Vec<&'a Symbol> {
        let all = self.objects.iter().flat_map(|object| &object.symbols);
        all.filter(|symbol| symbol.is_strong() && !self.reserved.contains(&*symbol.name)).collect()
    }

    /// The final name of what the object with this index calls `symbol`. Debuggers and profilers
    /// still demangle it, and show the suffix as that of a clone.
    pub fn name(&self, object: usize, symbol: &str) -> String {
        if self.private[object].contains(symbol) {
            format!("{symbol}.{}_{}", self.suffix, self.objects[object].tag)
        } else if self.shared.contains(symbol) {
            format!("{symbol}.{}", self.suffix)
        } else if let Some((_, hook)) = HOOKED.iter().find(|(name, _)| *name == symbol)
            && self.hooks.is_some_and(|hooks| hooks != object)
        {
            format!("{hook}.{}", self.suffix)
        } else {
            symbol.to_owned()
        }
    }

    /// Returns the renamed copy of the object with this index.
    pub fn apply(&self, index: usize, dialect: &Dialect) -> Result<PathBuf> {
        let object = &self.objects[index];
        let Some(objcopy) = &dialect.objcopy else { return Ok(object.path.clone()) };
        let Changes { renames, flags } = self.changes(index);
        let file =
            |extension: &str| object.path.with_file_name(format!("{}.{extension}", object.tag));
        let (renamed, record) = (file("o"), file("renamed"));
        let key = || digest((&renames, &flags, version_of(&object.path), version_of(&renamed)));
        if cache::load::<()>(&record, &key()).is_none() {
            system::write(&file("renames"), &renames)?;
            system::write(&file("flags"), &flags)?;
            let mut command = Command::new(objcopy);
            command.arg("--redefine-syms").arg(file("renames"));
            command.args((!flags.is_empty()).then(|| format!("@{}", file("flags").display())));
            system::output(command.arg(&object.path).arg(&renamed), HELP)?;
            cache::save(&record, &key(), &())?;
        }
        Ok(renamed)
    }

    fn changes(&self, index: usize) -> Changes {
        let (object, mut changes, mut seen) =
            (&self.objects[index], Changes::default(), HashSet::new());
        for symbol @ Symbol { name, .. } in &object.symbols {
            let new = self.name(index, name);
            if new == *name || !seen.insert(name) {
                continue;
            }
            changes.renames += &format!("{name} {new}\n");
            if !symbol.is_shared() && object.exported.contains(name) && symbol.is_defined() {
                changes.flags += &format!("--globalize-symbol={new}\n");
            }
            changes.flags.extend(self.alias(symbol));
        }
        changes
    }

    /// The flag that keeps a renamed symbol's old name.
    fn alias(
        &self,
        Symbol { name, scope, definition, is_function, is_indirect }: &Symbol,
    ) -> Option<String> {
        let Definition::InSection { section, offset, .. } = definition else { return None };
        let is_the_definition = *scope == SymbolScope::Strong
            || *scope == SymbolScope::Weak && !self.strong.contains(&**name);
        let kind = match (is_indirect, is_function) {
            (true, _) => "indirect-function",
            (_, true) => "function",
            _ => "object",
        };
        (is_the_definition && !self.reserved.contains(&**name))
            .then(|| format!("--add-symbol={name}={section}:{offset:#x},weak,{kind}\n"))
    }
}

/// The two files that tell objcopy what to do with an object.
#[derive(Default)]
struct Changes {
    renames: String,
    flags: String,
}
