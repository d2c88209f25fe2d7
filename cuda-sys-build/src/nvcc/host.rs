//! nvcc's host compiler and its flags, as cc chooses them.
//!
//! cc's own CUDA mode is not used: that takes nvcc from `PATH`, adds `-G` with debug info and
//! `--device-c` with a second file, and links a runtime of its own.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::error::{Error, Result};

pub struct Host {
    pub program: PathBuf,
    pub flags: Vec<String>,
    /// The `17` of a `-std=c++17` in `CXXFLAGS`, which nvcc's own front end must know of.
    pub standard: Option<String>,
    /// That flag is `-std=gnu++17`, which nvcc has no form of.
    pub has_extensions: bool,
    pub environment: Vec<(OsString, OsString)>,
    pub is_msvc: bool,
    /// With no settings but the language, and silent to cargo. It remembers what cc has found out by running the compiler.
    pub cc: cc::Build,
}

impl Host {
    /// `named` is the compiler that the user gave nvcc, if any.
    pub fn new(named: Option<&Path>) -> Result<Self> {
        const END: &str = "CUDA_SYS_END_OF_FLAGS";
        let plain = cc::Build::new().cpp(true).cargo_metadata(false).clone();
        let mut cc = plain.clone();
        cc.warnings(false).define(END, None);
        // Given a folder, nvcc runs the gcc in it.
        if let Some(named) = named {
            cc.compiler(if named.is_dir() { named.join("g++") } else { named.to_owned() });
        }
        // cc puts CPPFLAGS and CXXFLAGS after the defines. Plain nvcc reads neither, and only the
        // second is documented to apply, so that one is asked for again. It may well be unset.
        let _ = cc.try_flags_from_environment("CXXFLAGS");
        let tool = cc.try_get_compiler().map_err(cc_error)?;
        // The command also has the flags of a `CXX="g++ -DMORE"`, after any launcher and the compiler.
        let command = tool.to_command();
        let all = command
            .get_args()
            .skip_while(|word| *word == tool.path())
            .map(|flag| flag.to_string_lossy().into_owned());
        let mut flags: Vec<String> = all.take_while(|flag| !flag.ends_with(END)).collect();

        // `warnings(false)` keeps `-Wall` out, but also turns off the warnings that a user asks for.
        if let Some(index) = flags.iter().position(|flag| flag == "-w" || flag == "-W0") {
            flags.remove(index);
        }
        let last = flags.iter().rfind(|flag| standard(flag).is_some()).cloned().unwrap_or_default();
        let (standard, has_extensions) = (standard(&last), last.contains("gnu++"));
        flags.retain(|flag| self::standard(flag).is_none());
        if !tool.is_like_msvc() {
            // Unused code must be droppable.
            flags.extend(["-ffunction-sections", "-fdata-sections"].map(String::from));
        }
        Ok(Self {
            program: named.unwrap_or(tool.path()).to_owned(),
            environment: tool.get_envs().map(|(name, value)| (name.into(), value.into())).collect(),
            is_msvc: tool.is_like_msvc(),
            cc: plain,
            flags,
            standard,
            has_extensions,
        })
    }

    /// For C++ of our own, with none of the flags that are for the user's. `command` runs the
    /// compiler that nvcc has found.
    pub fn command(&self, mut command: Command, source: &Path, object: &Path) -> Command {
        command.envs(self.environment.iter().cloned());
        if self.is_msvc {
            command.args(["-nologo", "-EHsc", "-MD", "-c"]).arg(format!("-Fo{}", object.display()));
        } else {
            let is_for_all = |flag: &&String| {
                ["-O", "-stdlib=", "--sysroot="].iter().any(|it| flag.starts_with(it))
            };
            command.args(self.flags.iter().filter(is_for_all));
            command.args(["-fPIC", "-ffunction-sections", "-xc++", "-c", "-o"]).arg(object);
        }
        command.arg(source);
        command
    }
}

fn standard(flag: &str) -> Option<String> {
    let (_, year) = flag
        .trim_start_matches(['-', '/'])
        .strip_prefix("std")?
        .strip_prefix(['=', ':'])?
        .split_once("++")?;
    let drafts = [("0x", "11"), ("1y", "14"), ("1z", "17"), ("2a", "20"), ("2b", "23")];
    Some(drafts.iter().find(|(draft, _)| *draft == year).map_or(year, |(_, year)| year).to_owned())
}

pub fn cc_error(error: cc::Error) -> Error {
    Error::new(error.to_string(), "install a C++ toolchain (`g++`), or name one with CXX and AR")
}
