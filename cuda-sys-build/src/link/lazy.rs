//! Has a program look up each function of NVIDIA's libraries at its first call.
//!
//! Rust's programs bind all their symbols when they start, so one function that the installed version
//! lacks would keep them from starting. An optional library is not even opened before that call.
//! `support/lazy.cpp` has the code.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use super::Target;
use super::dynamic::Dynamic;
use super::needs::Search;
use super::support::SupportObject;
use crate::error::Result;
use crate::libraries::{self, Loadable};
use crate::model::LinkAttribute;
use crate::system::{self, file_name, from_cargo};

/// The name by which the loader knows the driver.
pub const DRIVER: &str = "libcuda.so.1";

pub struct LazyLibrary {
    pub library: Loadable,
    pub is_optional: bool,
    /// The name by which the loader knows it.
    pub file: String,
    /// The names of the libraries that it needs, and would not find by itself.
    pub needed: Vec<String>,
    pub functions: Vec<String>,
}

pub fn is_supported(target: &Target) -> bool {
    let processor = from_cargo("CARGO_CFG_TARGET_ARCH");
    !target.nvcc.host.is_msvc && ["x86_64", "aarch64"].contains(&&*processor)
}

/// The symbol of the function that says whether a library can be loaded.
pub fn has_symbol(target: &Target, library: &str) -> String {
    format!("cuda_sys_has_{library}_{}", target.suffix)
}

impl LazyLibrary {
    pub fn driver(library: Loadable, functions: &BTreeSet<&str>, is_optional: bool) -> Self {
        let functions = functions.iter().map(|function| (*function).to_owned()).collect();
        Self { library, is_optional, file: DRIVER.to_owned(), needed: Vec::new(), functions }
    }

    /// The library in a file, which the program needs in order to start.
    pub fn of_file(
        library: Loadable,
        file: &Path,
        dynamic: Option<&Dynamic>,
        search: &Search,
    ) -> Result<Self> {
        let mut functions = search.reader.functions(file)?;
        functions.retain(|function| libraries::that_defines(function) == Some(library.name));
        let file = dynamic.and_then(|it| it.soname.clone()).unwrap_or(file_name(file));
        Ok(Self { library, is_optional: false, file, needed: Vec::new(), functions })
    }

    /// Returns nothing for a file that only has the name of one of NVIDIA's.
    pub fn if_genuine(self) -> Option<Self> {
        self.functions.iter().any(|function| function == self.library.anchor).then_some(self)
    }

    fn object(&self, target: &Target) -> Result<PathBuf> {
        let Loadable { name, anchor } = self.library;
        let remedy = match name {
            "cuda" => "install NVIDIA's driver",
            _ => "install it, and put its folder on LD_LIBRARY_PATH",
        };
        let mut text = format!(
            "#define FILE_NAME {:?}\n#define HAS {}\n\
             #define REMEDY \"{remedy}; a program can ask `has_{name}()` before the call\"\n",
            self.file,
            has_symbol(target, name)
        );
        if !self.is_optional {
            let _ = writeln!(text, "#define ANCHOR {anchor}");
        }
        text += "#define NEEDED";
        for file in &self.needed {
            let _ = write!(text, " {file:?},");
        }
        text += "\n#define FUNCTIONS";
        for function in self.functions.iter().filter(|it| self.is_optional || *it != anchor) {
            let _ = write!(text, " \"lazy {function}\\n\"");
        }
        text += concat!("\n", include_str!("support/lazy.cpp"));
        Ok(SupportObject::Lazy { name, text: &text }.object(target)?.path)
    }
}

/// Makes an archive in `folder` with a member for each library, so that a program needs only those
/// that it uses. Among `links`, it comes after the archives that may call it, and before the real ones.
pub fn link(
    target: &Target,
    libraries: &[LazyLibrary],
    folder: &Path,
    links: &mut Vec<LinkAttribute>,
) -> Result<()> {
    if libraries.is_empty() {
        return Ok(());
    }
    let objects =
        crate::jobs::map(libraries.iter().collect(), |it: &LazyLibrary| it.object(target))?;
    let name = format!("lazy_{}", target.suffix);
    let mut archiver = target.nvcc.host.cc.try_get_archiver().map_err(crate::nvcc::cc_error)?;
    archiver.arg("qcs").arg(folder.join(format!("lib{name}.a"))).args(objects);
    system::output(&mut archiver, super::HELP)?;
    let last = links.iter().rposition(|it| matches!(it, LinkAttribute::Archive { .. }));
    links.insert(last.map_or(0, |last| last + 1), LinkAttribute::Archive { name, anchor: None });
    Ok(())
}
