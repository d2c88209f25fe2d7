//! Has a program look up each function of NVIDIA's libraries at its first call.
//!
//! Rust's programs bind all their symbols when they start, so one function that the installed version
//! lacks would keep them from starting. An optional library is not even opened before that call.
//! `support/lazy.cpp` has the code.

use std::fmt::Write;
use std::path::PathBuf;

use super::Target;
use super::support::SupportObject;
use crate::error::Result;
use crate::libraries::Loadable;
use crate::system::{self, from_cargo};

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

/// Makes an archive with a member for each library, so that a program needs only those that it uses.
pub fn archive(target: &Target, libraries: &[LazyLibrary], path: PathBuf) -> Result<()> {
    let objects =
        crate::jobs::map(libraries.iter().collect(), |it: &LazyLibrary| it.object(target))?;
    let mut archiver = target.nvcc.host.cc.try_get_archiver().map_err(crate::nvcc::cc_error)?;
    system::output(archiver.arg("qcs").arg(path).args(objects), super::HELP).map(drop)
}
