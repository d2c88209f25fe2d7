//! Runs nvcc.
//!
//! cc chooses the host compiler and its flags, and makes the archive. Its own CUDA mode is not
//! used: that takes nvcc from `PATH`, adds `-G` with debug info and `--device-c` with a second
//! file, and links a runtime of its own.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::error::{self, Error, Result};
use crate::toolkit::Toolkit;
use crate::{Build, architectures};

/// The user's defines and the export macros, which come before every file.
const PRELUDE: &str = "cuda_sys_prelude.h";

pub struct Nvcc<'a> {
    build: &'a Build,
    toolkit: &'a Toolkit,
    scratch: &'a Path,
    program: PathBuf,
    host: cc::Tool,
    args: Vec<String>,
}

pub struct Object {
    pub source: PathBuf,
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    /// The real path of every file that was included.
    pub includes: Vec<PathBuf>,
}

impl<'a> Nvcc<'a> {
    pub fn new(build: &'a Build, toolkit: &'a Toolkit, scratch: &'a Path) -> Result<Self> {
        let program = toolkit.nvcc()?;
        write_prelude(build, scratch)?;

        let host =
            cc::Build::new().cpp(true).warnings(false).try_get_compiler().map_err(cc_error)?;
        // nvcc reads the last two by itself.
        let [ccbin, ..] = ["NVCC_CCBIN", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"].map(variable);
        let ccbin = ccbin.map_or_else(|| host.path().to_owned(), PathBuf::from);

        let mut args = vec!["-ccbin".to_owned(), shell_safe(&ccbin)?];
        args.extend(match (&build.architectures, variable("CUDAARCHS")) {
            (Some(list), _) => architectures::flags(list, "the list given to `architectures`")?,
            (None, Some(list)) => architectures::flags(&list, "CUDAARCHS")?,
            // nvcc would refuse or add to the user's own choice.
            _ if build.flags.iter().any(|flag| names_architecture(flag)) => Vec::new(),
            // In 12.8 and 12.9, that set includes architectures that nvcc warns about.
            _ => vec!["-arch=all-major".to_owned(), "-Wno-deprecated-gpu-targets".to_owned()],
        });
        if let Ok(jobs) = env::var("NUM_JOBS") {
            args.push(format!("--threads={jobs}"));
        }
        if build.per_thread_default_stream {
            args.push("--default-stream=per-thread".to_owned());
        }
        // nvcc splits at commas outside quotes, and its own `-I` also garbles apostrophes.
        let mut host_args: Vec<PathBuf> = host.args().iter().map(PathBuf::from).collect();
        let folders = build.includes.iter().map(PathBuf::as_path).chain([scratch]);
        host_args.extend(folders.map(|folder| format!("-I{}", folder.display()).into()));
        for arg in host_args {
            args.extend(["-Xcompiler".to_owned(), format!("\"{}\"", shell_safe(&arg)?)]);
        }
        args.extend(build.flags.iter().cloned());
        Ok(Self { build, toolkit, scratch, program, host, args })
    }

    pub fn compile(&self, source: &Path, index: usize) -> Result<Object> {
        let path = self.scratch.join(format!("{index}.o"));
        let depfile = path.with_extension("d");
        println!("cargo::rerun-if-changed={}", shell_safe(source)?);

        let mut command = self.command();
        command.arg(if self.build.relocatable_device_code { "-dc" } else { "-c" });
        command
            .args(["-x", "cu", "-include", PRELUDE, "-MT", "object", "-MD", "-MF"])
            .arg(&depfile);
        // `./` keeps a name that starts with `-` from reading as a flag.
        command.arg("-o").arg(&path).arg(Path::new(".").join(source));
        run(command, &format!("compile {}", source.display()))?;

        let rule = fs::read_to_string(&depfile).map_err(error::io(&depfile))?;
        let mut includes = Vec::new();
        for file in prerequisites(&rule).filter(|file| !file.ends_with(PRELUDE)) {
            println!("cargo::rerun-if-changed={}", file.display());
            includes.extend(file.canonicalize());
        }
        let bytes = fs::read(&path).map_err(error::io(&path))?;
        Ok(Object { source: source.to_owned(), path, bytes, includes })
    }

    pub fn archive(&self, name: &str, objects: &[Object]) -> Result<()> {
        let mut paths: Vec<PathBuf> = objects.iter().map(|object| object.path.clone()).collect();
        if self.build.relocatable_device_code {
            // The device runtime is for kernels that launch kernels. It is copied so that the
            // toolkit's folder stays off the linker's path, as in cuda-sys.
            let devrt = if self.host.is_like_msvc() { "cudadevrt.lib" } else { "libcudadevrt.a" };
            let original = self.toolkit.lib_dir.join(devrt);
            fs::write(self.scratch.join(devrt), fs::read(&original).map_err(error::io(&original))?)
                .map_err(error::io(self.scratch))?;

            let linked = self.scratch.join("device_link.o");
            let mut command = self.command();
            command
                .current_dir(self.scratch)
                .args(["-dlink", "-L.", "-o"])
                .arg(&linked)
                .args(&paths);
            run(command, "link the device code")?;
            paths.push(linked);
        }
        // `cpp` links the C++ runtime, which nvcc's launch stubs need.
        cc::Build::new().cpp(true).objects(paths).try_compile(name).map_err(cc_error)?;
        if self.build.relocatable_device_code {
            println!("cargo::rustc-link-search=native={}", self.scratch.display());
            println!("cargo::rustc-link-lib=static=cudadevrt");
        }
        Ok(())
    }

    /// What libclang needs to see the headers as nvcc did.
    pub fn preprocessor_args(&self) -> Vec<String> {
        let folders = self.build.includes.iter().chain(&self.toolkit.include);
        let mut args: Vec<String> =
            folders.map(|folder| format!("-I{}", folder.display())).collect();
        args.extend(["-include".to_owned(), self.scratch.join(PRELUDE).display().to_string()]);
        args.push("-std=c++17".to_owned());

        let host = self.host.args().iter().map(|arg| arg.to_string_lossy().into_owned());
        let mut flags = host.chain(self.build.flags.iter().cloned());
        while let Some(flag) = flags.next() {
            if ["-D", "-U", "-I"].contains(&flag.as_str()) {
                args.push(flag + &flags.next().unwrap_or_default());
            } else if ["-D", "-U", "-I", "-std=", "--std="]
                .iter()
                .any(|start| flag.starts_with(start))
            {
                args.push(flag);
            }
        }
        args
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.args).envs(self.host.get_envs());
        command
    }
}

/// Defines go through a file, because nvcc hands its command line to a shell.
fn write_prelude(build: &Build, scratch: &Path) -> Result<()> {
    let mut text = String::new();
    for (name, value) in &build.defines {
        let is_name = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && name.chars().all(|c| c.is_alphanumeric() || "_(),.".contains(c));
        if !is_name || value.contains(['\n', '\r']) || value.trim_end().ends_with('\\') {
            return Err(Error::new(
                format!("cannot define {name:?} as {value:?}"),
                "give `define` a macro's name and a one-line value, as in `define(\"TILE\", \"16\")`",
            ));
        }
        text += &format!("#define {name} {value}\n");
    }
    let path = scratch.join(PRELUDE);
    fs::write(&path, include_str!("cuda_sys.cuh").to_owned() + &text).map_err(error::io(&path))
}

fn run(mut command: Command, task: &str) -> Result<()> {
    let output = command.output().map_err(|error| {
        Error::new(
            format!("cannot run {}: {error}", command.get_program().display()),
            "set CUDA_PATH to a toolkit for this machine",
        )
    })?;
    let diagnostics =
        String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned();
    if output.status.success() {
        for line in diagnostics.lines().filter(|line| !line.trim().is_empty()) {
            println!("cargo::warning={line}");
        }
        return Ok(());
    }
    let help = if diagnostics.contains("Unsupported gpu architecture") {
        "remove it from CUDAARCHS or `architectures`; `nvcc --list-gpu-arch` shows what this toolkit supports"
    } else if diagnostics.contains("host compiler") {
        "install a C++ compiler that this nvcc supports (`g++`), and name it with NVCC_CCBIN or CXX"
    } else if diagnostics.contains("Unresolved extern function") {
        "to call a `__device__` function in another file, use `relocatable_device_code(true)`"
    } else {
        "mend what nvcc reports above"
    };
    Err(Error::new(format!("nvcc could not {task}:\n{diagnostics}"), help))
}

/// nvcc runs its tools through a shell, with paths in double quotes and nothing escaped.
fn shell_safe(path: &Path) -> Result<String> {
    let is_special = |c: char| "$`\"".contains(c) || c.is_control() || c == '\\' && cfg!(unix);
    match path.to_str() {
        Some(text) if !text.contains(is_special) => Ok(text.to_owned()),
        _ => Err(Error::new(
            format!("nvcc would let a shell interpret {path:?}"),
            "use a path or host flag without $, `, \" or \\; for a macro, use `define`",
        )),
    }
}

fn names_architecture(flag: &str) -> bool {
    ["-arch", "--gpu-architecture", "-gencode", "--generate-code"]
        .iter()
        .any(|name| flag.split('=').next() == Some(name))
}

/// nvcc writes one prerequisite to a line, and escapes only spaces.
fn prerequisites(rule: &str) -> impl Iterator<Item = PathBuf> {
    let list = rule.split_once(':').map_or("", |(_, list)| list);
    let files = list.lines().map(|line| line.trim_end_matches('\\').trim());
    files.filter(|file| !file.is_empty()).map(|file| file.replace("\\ ", " ").into())
}

fn variable(name: &str) -> Option<String> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var(name).ok().filter(|value| !value.trim().is_empty())
}

fn cc_error(error: cc::Error) -> Error {
    Error::new(error.to_string(), "install a C++ toolchain (`g++`), or name one with CXX and AR")
}
