//! An object file's symbols, as `nm` lists them.

use std::path::Path;
use std::process::Command;

use super::HELP;
use crate::compile::Dialect;
use crate::error::Result;
use crate::system;

#[derive(Clone)]
pub struct Symbol {
    pub name: String,
    /// nm's letter.
    pub class: char,
    pub section: String,
    /// In hexadecimal.
    pub offset: String,
    pub is_function: bool,
}

impl Symbol {
    pub fn is_defined(&self) -> bool {
        !"Uwv".contains(self.class)
    }

    /// Also true of the name of a group of sections, by which the linker drops all but one copy.
    pub fn is_shared(&self) -> bool {
        self.is_defined()
            && (self.class.is_ascii_uppercase() || "ui".contains(self.class) || self.is_group())
    }

    pub fn is_group(&self) -> bool {
        self.class == 'n' && self.name.starts_with("_Z")
    }

    /// Whether a second definition would be an error.
    pub fn is_strong(&self) -> bool {
        "TDBRGS".contains(self.class)
    }

    pub fn to_row(&self) -> [String; 5] {
        let Self { name, class, section, offset, is_function } = self.clone();
        [name, class.into(), section, offset, if is_function { "FUNC" } else { "" }.to_owned()]
    }

    pub fn from_row(row: &[impl AsRef<str>]) -> Option<Self> {
        let field = |index: usize| Some(row.get(index)?.as_ref().trim().to_owned());
        let (name, section, offset) = (field(0)?, field(2)?, field(3)?);
        Some(Self {
            name,
            class: field(1)?.chars().next()?,
            section,
            offset,
            is_function: field(4)? == "FUNC",
        })
    }
}

fn nm(object: &Path, dialect: &Dialect, flags: &[&str]) -> Result<String> {
    let Some(nm) = dialect.binutils.first() else { return Ok(String::new()) };
    let [listing, _] =
        system::output(Command::new(nm).arg("--no-sort").args(flags).arg(object), HELP)?;
    Ok(listing)
}

/// Empty for MSVC.
pub fn symbols(object: &Path, dialect: &Dialect) -> Result<Vec<Symbol>> {
    let listing = nm(object, dialect, &["--format=sysv"])?;
    let parse = |line: &str| match line.split('|').collect::<Vec<_>>()[..] {
        [name, offset, class, kind, _, _, section] => {
            Symbol::from_row(&[name, class, section, offset, kind])
        }
        _ => None,
    };
    Ok(listing.lines().filter_map(parse).collect())
}

/// The C++ names of `symbols(object)`, in the same order.
pub fn demangled(object: &Path, dialect: &Dialect) -> Result<Vec<String>> {
    let listing = nm(object, dialect, &["--format=bsd", "--demangle"])?;
    // An address of 16 digits and a letter come first.
    Ok(listing.lines().map(|line| line.get(19..).unwrap_or_default().to_owned()).collect())
}
