//! How nvcc's host pass reads the files of one language.
//!
//! No flag is interpreted here. nvcc says what it would run, and that compiler says what it sees.

use std::path::Path;
use std::process::Command;

use nanoserde::{DeBin, SerBin};

use super::clang_args::{self, View};
use super::plan::Plan;
use super::{INSTALL_COMPILER, Nvcc};
use crate::cache;
use crate::error::Result;
use crate::system::{self, digest, from_cargo, version_of};
use crate::toolkit::Toolkit;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Language {
    /// nvcc leaves it to the host compiler.
    Cpp,
    Cuda,
}

impl Language {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Cpp => "cpp",
            Self::Cuda => "cu",
        }
    }
}

#[derive(SerBin, DeBin)]
pub struct Dialect {
    host_compiler: String,
    host_flags: Vec<String>,
    /// Stands for the compiler's version, and for which of its include folders existed.
    surroundings: String,
    pub clang_args: Vec<String>,
    /// The user's `-include` flags.
    pub forced_includes: Vec<String>,
    /// The target's `objcopy`. MSVC has none, and its objects are not read.
    pub objcopy: Option<String>,
    pub device_passes: usize,
    /// As `Nvcc::key`, and also changes with the compiler that nvcc turned out to use.
    pub key: String,
}

impl Dialect {
    /// It is kept in `scratch` until the flags or the compilers change.
    pub fn of(language: Language, nvcc: &Nvcc, toolkit: &Toolkit, scratch: &Path) -> Result<Self> {
        let path = scratch.join(language.extension()).with_extension("dialect");
        let kept = cache::load(&path, &nvcc.key);
        let mut dialect = match kept.filter(|kept: &Self| kept.surroundings == kept.look_around()) {
            Some(kept) => kept,
            None => {
                let new = Self::ask(language, nvcc, toolkit)?;
                cache::save(&path, &nvcc.key, &new)?;
                new
            }
        };
        dialect.clang_args.extend(extra_clang_args()?);
        Ok(dialect)
    }

    fn ask(language: Language, nvcc: &Nvcc, toolkit: &Toolkit) -> Result<Self> {
        let Plan { host_compiler, flags, forced_includes, device_passes } =
            Plan::new(language.extension(), nvcc, toolkit)?;
        let (mut clang_args, mut objcopy) =
            (vec![format!("--target={}", from_cargo("TARGET"))], None);
        if nvcc.host.is_msvc {
            clang_args.extend(clang_args::of_msvc(&flags));
        } else {
            clang_args.extend(clang_args::of_gcc(&host_compiler, &flags, toolkit)?);
            let mut command = Command::new(&host_compiler);
            command.args(&flags).arg("-print-prog-name=objcopy");
            objcopy =
                Some(system::output(&mut command, INSTALL_COMPILER)?.stdout.trim().to_owned());
        }
        let dialect = Self {
            key: digest((&nvcc.key, &host_compiler, &flags, version_of(&host_compiler))),
            host_compiler: host_compiler.display().to_string(),
            host_flags: flags,
            surroundings: String::new(),
            clang_args,
            forced_includes,
            objcopy,
            device_passes,
        };
        Ok(Self { surroundings: dialect.look_around(), ..dialect })
    }

    /// A folder that does not exist is not in the compiler's list.
    fn look_around(&self) -> String {
        let exists = |flag: &String| Path::new(flag.trim_start_matches("-I")).is_dir();
        let folders: Vec<bool> = self.host_flags.iter().map(exists).collect();
        digest((version_of(self.host_compiler.as_ref()), folders))
    }

    pub fn is_cuda(&self) -> bool {
        self.host_flags.iter().any(|flag| flag == "-D__CUDACC__")
    }

    pub fn is_relocatable(&self) -> bool {
        self.host_flags.iter().any(|flag| flag == "-D__CUDACC_RDC__")
    }

    /// Without the flags that are for compiling.
    pub fn host_compiler(&self) -> Command {
        let mut command = Command::new(&self.host_compiler);
        command.args(self.host_flags.iter().filter(|flag| flag.starts_with("--target=")));
        command
    }

    /// The version of the C library whose headers the host compiler sees.
    pub fn glibc(&self) -> Option<String> {
        let flags = [&self.host_flags[..], &["-include".into(), "features.h".into()]].concat();
        let view = View::new(self.host_compiler.as_ref(), &flags).ok()?;
        Some(format!("{}.{}", view.value_of("__GLIBC__")?, view.value_of("__GLIBC_MINOR__")?))
    }
}

/// From the first of bindgen's variables that is set.
fn extra_clang_args() -> Result<Vec<String>> {
    let target = from_cargo("TARGET");
    for suffix in [format!("_{target}"), format!("_{}", target.replace('-', "_")), String::new()] {
        if let Some(args) = system::words_of(&format!("BINDGEN_EXTRA_CLANG_ARGS{suffix}"))? {
            return Ok(args);
        }
    }
    Ok(Vec::new())
}
