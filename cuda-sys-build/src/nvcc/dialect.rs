//! How nvcc's host pass reads the files of one language.
//!
//! No flag is interpreted here. nvcc says what it would run, and that compiler says what it sees.

use std::path::{Path, PathBuf};
use std::process::Command;

use nanoserde::{DeBin, SerBin};

use super::clang_args::{self, View};
use super::command::Extras;
use super::defines::for_host;
use super::link_plan::LinkPlan;
use super::plan::Plan;
use super::{INSTALL_COMPILER, Nvcc};
use crate::cache;
use crate::error::Result;
use crate::system::{self, digest, from_cargo, version_of};
use crate::toolkit::Toolkit;

const FOLDER_FLAGS: [&str; 4] = ["-I", "-iquote", "-isystem", "-idirafter"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Language {
    /// nvcc leaves these two to the host compiler.
    C,
    Cpp,
    Cuda,
}

impl Language {
    pub fn extension(self) -> &'static str {
        match self {
            Self::C => "c",
            Self::Cpp => "cpp",
            Self::Cuda => "cu",
        }
    }
}

#[derive(Default, SerBin, DeBin)]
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
    /// A flag such as `-x cu` can make this false for a `.c` file.
    pub is_c: bool,
    pub device_passes: usize,
    can_map_file_names: bool,
    /// See `Nvcc::is_bypassed`.
    is_direct: bool,
    pub link_plan: LinkPlan,
    /// As `Nvcc::key`, and also changes with the compiler that nvcc turned out to use.
    pub key: String,
}

impl Dialect {
    /// It is kept in `scratch` until the flags or the compilers change.
    pub fn of(language: Language, nvcc: &Nvcc, toolkit: &Toolkit, scratch: &Path) -> Result<Self> {
        let path = scratch.join("dialect");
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
        let Plan { host_compiler, flags, forced_includes, is_c, device_passes } =
            Plan::new(language.extension(), nvcc, toolkit)?;
        let mut dialect = Self {
            key: digest((&nvcc.key, &host_compiler, &flags, version_of(&host_compiler))),
            host_compiler: host_compiler.display().to_string(),
            host_flags: flags,
            clang_args: vec![format!("--target={}", from_cargo("TARGET"))],
            forced_includes,
            is_c,
            device_passes,
            is_direct: nvcc.is_bypassed,
            ..Self::default()
        };
        if nvcc.host.is_msvc {
            dialect.clang_args.extend(clang_args::of_msvc(&dialect.host_flags));
        } else {
            dialect.ask_gcc(nvcc, toolkit)?;
        }
        Ok(Self { surroundings: dialect.look_around(), ..dialect })
    }

    /// Adds what gcc and clang can say, but cl cannot.
    fn ask_gcc(&mut self, nvcc: &Nvcc, toolkit: &Toolkit) -> Result<()> {
        let (compiler, flags) = (Path::new(&self.host_compiler), &self.host_flags);
        let view = View::new(compiler, flags, self.is_c)?;
        self.clang_args.extend(clang_args::of_gcc(compiler, flags, &view, toolkit)?);
        self.can_map_file_names = view.can_map_file_names();
        self.link_plan = LinkPlan::new(nvcc, compiler, toolkit)?;
        let mut command = Command::new(compiler);
        command.args(flags).arg("-print-prog-name=objcopy");
        self.objcopy =
            Some(system::output(&mut command, INSTALL_COMPILER)?.stdout.trim().to_owned());
        Ok(())
    }

    /// A folder that does not exist is not in the compiler's list.
    fn look_around(&self) -> String {
        let exists = |flag: &String| Path::new(flag.trim_start_matches("-I")).is_dir();
        let folders: Vec<bool> = self.host_flags.iter().map(exists).collect();
        digest((version_of(self.host_compiler.as_ref()), folders))
    }

    /// The include folders that no package manager has filled.
    pub fn users_folders(&self, toolkit: &Toolkit) -> Vec<PathBuf> {
        let pairs = self.clang_args.windows(2).filter(|pair| FOLDER_FLAGS.contains(&&*pair[0]));
        let folders = pairs.map(|pair| PathBuf::from(&pair[1]));
        folders.filter(|it| !it.starts_with("/usr") && !it.starts_with(&toolkit.root)).collect()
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

    /// `prelude` is the header that comes before each file.
    pub fn extras(&self, prelude: &Path) -> Extras {
        // This makes `__FILE__` the relative path that the user gave, as it is under plain nvcc.
        let mut own = Vec::new();
        if self.can_map_file_names
            && let Ok(folder) = std::env::current_dir()
        {
            own.push(format!("-fmacro-prefix-map={}/./=", folder.display()));
        }
        if self.is_direct {
            // Only the first header can come from a precompiled one, which may be out of date.
            let language = if self.is_c { "c" } else { "c++" };
            own.extend(
                ["-include", &prelude.to_string_lossy(), "-c", "-x", language].map(String::from),
            );
            let args = [&self.host_flags[..], &own, &self.forced_includes].concat();
            return Extras {
                instead: Some(self.host_compiler.clone().into()),
                args,
                device_passes: 0,
            };
        }
        let mut args: Vec<String> =
            own.iter().filter_map(|flag| for_host(flag).ok()).flatten().collect();
        if self.is_cuda() {
            // The front end would give up after 100 errors, and leave other refuted checks for later.
            args.extend(["-Xcudafe", "--error_limit=1000000"].map(String::from));
        }
        Extras { instead: None, args, device_passes: self.device_passes }
    }

    /// Where the host compiler has a library's file, such as `libc.so.6`.
    pub fn library_file(&self, name: &str) -> Result<Option<PathBuf>> {
        let mut command = self.host_compiler();
        let printed =
            system::output(command.arg(format!("-print-file-name={name}")), INSTALL_COMPILER)?;
        Ok(Some(PathBuf::from(printed.stdout.trim())).filter(|path| path.is_absolute()))
    }

    /// The version of the C library whose headers the host compiler sees.
    pub fn glibc(&self) -> Option<String> {
        let flags = [&self.host_flags[..], &["-include".into(), "features.h".into()]].concat();
        let view = View::new(self.host_compiler.as_ref(), &flags, self.is_c).ok()?;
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
