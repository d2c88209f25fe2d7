//! An object file's symbols.

use std::collections::HashSet;
use std::path::Path;

use object::read::elf::{ElfFile64, ElfSymbol64};
use object::{Object, ObjectSection, ObjectSymbol, SymbolKind, SymbolSection, elf};

use crate::error::{self, Error, Result};
use crate::nvcc::Dialect;

#[derive(Clone)]
pub struct Symbol {
    pub name: String,
    pub scope: SymbolScope,
    pub definition: Definition,
    pub is_function: bool,
    /// Its address is that of a resolver, which picks the function when the program starts.
    pub is_indirect: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum SymbolScope {
    /// Other objects do not see it.
    Local,
    /// A second definition is an error.
    Strong,
    /// The linker picks one of the definitions.
    Weak,
    /// It only names a group of sections, of which the linker keeps one copy.
    Group,
}

#[derive(Clone, PartialEq)]
pub enum Definition {
    /// Another object has it.
    Elsewhere,
    InSection {
        section: String,
        offset: u64,
        first_byte: u8,
    },
    /// It is absolute, or the linker makes room for it.
    Unplaced,
}

impl Symbol {
    pub fn is_defined(&self) -> bool {
        self.definition != Definition::Elsewhere
    }

    /// Whether the linker matches this definition with other objects' by its name.
    pub fn is_shared(&self) -> bool {
        self.is_defined() && self.scope != SymbolScope::Local
    }

    pub fn is_strong(&self) -> bool {
        self.scope == SymbolScope::Strong && matches!(self.definition, Definition::InSection { .. })
    }

    /// Whether it is a `char` that the compiler has made 1.
    pub fn is_true(&self) -> bool {
        matches!(self.definition, Definition::InSection { first_byte: 1, .. })
    }
}

/// Empty for MSVC.
pub fn symbols(path: &Path, dialect: &Dialect) -> Result<Vec<Symbol>> {
    if dialect.objcopy.is_none() {
        return Ok(Vec::new());
    }
    let bytes = std::fs::read(path).map_err(error::io(path))?;
    let file = parse(&bytes, path)?;
    let is_named =
        |raw: &ElfSymbol64| !matches!(raw.kind(), SymbolKind::File | SymbolKind::Section);
    Ok(file.symbols().filter(is_named).map(|raw| symbol(&file, &raw)).collect())
}

/// The names of the functions that a shared library defines.
pub fn exported_functions(path: &Path) -> Result<HashSet<String>> {
    let bytes = std::fs::read(path).map_err(error::io(path))?;
    let file = parse(&bytes, path)?;
    let functions =
        file.dynamic_symbols().filter(|it| it.kind() == SymbolKind::Text && !it.is_undefined());
    Ok(functions.filter_map(|it| Some(it.name().ok()?.to_owned())).collect())
}

/// The names that a shared library takes from others.
pub fn imports(path: &Path) -> Result<HashSet<String>> {
    let bytes = std::fs::read(path).map_err(error::io(path))?;
    let file = parse(&bytes, path)?;
    let undefined = file.dynamic_symbols().filter(ObjectSymbol::is_undefined);
    Ok(undefined.filter_map(|it| Some(it.name().ok()?.to_owned())).collect())
}

fn parse<'a>(bytes: &'a [u8], path: &Path) -> Result<ElfFile64<'a>> {
    ElfFile64::parse(bytes).map_err(|error| {
        let help = "remove the flag that makes nvcc write something else than machine code for a 64-bit host";
        Error::new(format!("cannot read the object {}: {error}", path.display()), help)
    })
}

fn symbol(file: &ElfFile64, raw: &ElfSymbol64) -> Symbol {
    let name = String::from_utf8_lossy(raw.name_bytes().unwrap_or_default()).into_owned();
    let definition = definition(file, raw);
    let is_group = name.starts_with("_Z")
        && matches!(&definition, Definition::InSection { section, .. } if section == ".group");
    let scope = match raw.elf_symbol().st_bind() {
        elf::STB_LOCAL if is_group => SymbolScope::Group,
        elf::STB_LOCAL => SymbolScope::Local,
        elf::STB_GLOBAL => SymbolScope::Strong,
        _ => SymbolScope::Weak,
    };
    let is_indirect = raw.elf_symbol().st_type() == elf::STT_GNU_IFUNC;
    Symbol { name, scope, definition, is_indirect, is_function: raw.kind() == SymbolKind::Text }
}

fn definition(file: &ElfFile64, symbol: &ElfSymbol64) -> Definition {
    match symbol.section().index().and_then(|index| file.section_by_index(index).ok()) {
        Some(section) => {
            let offset = symbol.address();
            // A section of zeros has no data.
            let first_byte =
                section.data().ok().and_then(|data| data.get(offset as usize).copied());
            let name = String::from_utf8_lossy(section.name_bytes().unwrap_or_default());
            Definition::InSection {
                section: name.into_owned(),
                offset,
                first_byte: first_byte.unwrap_or(0),
            }
        }
        None if symbol.section() == SymbolSection::Undefined => Definition::Elsewhere,
        None => Definition::Unplaced,
    }
}
