//! nvcc's command line.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::host::Host;
use super::{Dialect, architectures};
use crate::error::{Error, Result};
use crate::stamp::version_of;
use crate::system::{self, digest, variable};
use crate::toolkit::Toolkit;
use crate::{Build, jobs};

/// Variables that nvcc or the host compiler read by themselves.
const VARIABLES: [&str; 8] = [
    "NVCC_CCBIN",
    "NVCC_PREPEND_FLAGS",
    "NVCC_APPEND_FLAGS",
    "INCLUDES",
    "CUDAFE_FLAGS",
    "PTXAS_FLAGS",
    "CPATH",
    "CPLUS_INCLUDE_PATH",
];

pub struct Nvcc {
    program: PathBuf,
    launcher: Vec<String>,
    pub host: Host,
    args: Vec<String>,
    /// The architectures, for compiling and for the device link.
    architectures: [Vec<String>; 2],
    is_relocatable: bool,
    /// Changes with anything but the files that decides what nvcc makes.
    pub key: String,
}

/// The value of the last of these options, in either of nvcc's two spellings.
fn option<'a>(flags: &'a [String], names: &[&str]) -> Option<&'a str> {
    flags.iter().enumerate().rev().find_map(|(index, flag)| match flag.split_once('=') {
        Some((name, value)) => names.contains(&name).then_some(value),
        None => {
            names.contains(&flag.as_str()).then(|| flags.get(index + 1).map_or("", String::as_str))
        }
    })
}

impl Nvcc {
    pub fn new(build: &Build, toolkit: &Toolkit) -> Result<Self> {
        let program = toolkit.nvcc()?;
        let variables = VARIABLES.map(variable);
        let [ccbin, before, after, ..] = &variables;
        let words =
            |text: &Option<String>| text.as_deref().and_then(shlex::split).unwrap_or_default();
        let own = [words(before), build.flags.clone(), words(after)].concat();
        let has = |names: &[&str]| option(&own, names).is_some();

        let in_flags = option(&own, &["-ccbin", "--compiler-bindir"]);
        let host = Host::new(in_flags.or(ccbin.as_deref()).map(Path::new))?;
        let mut args = Vec::new();
        if in_flags.is_none() {
            args.extend(["-ccbin".to_owned(), shell_safe(&host.program)?]);
        }
        if let Some(year) = host.standard.as_ref().filter(|_| !has(&["-std", "--std"])) {
            args.push(format!("-std=c++{year}"));
        }
        if build.per_thread_default_stream {
            args.push("--default-stream=per-thread".to_owned());
        }
        // nvcc splits at commas outside quotes, and its own `-I` also garbles apostrophes.
        let folders = build.includes.iter().map(|folder| format!("-I{}", folder.display()));
        for flag in folders.chain(host.flags.iter().cloned()) {
            args.extend(["-Xcompiler".to_owned(), format!("\"{}\"", shell_safe(flag.as_ref())?)]);
        }
        args.extend(build.flags.iter().cloned());
        for flag in build.flags.iter().filter(|flag| is_library(flag)) {
            println!(
                "cargo::warning=`flag({flag:?})` has no effect, since cargo does the linking: use `library` or `other_library`, or print `cargo::rustc-link-lib=NAME`"
            );
        }

        let linked = match (&build.architectures, variable("CUDAARCHS")) {
            (Some(list), _) => architectures::flags(list, "the list given to `architectures`")?,
            (None, Some(list)) => architectures::flags(&list, "CUDAARCHS")?,
            // nvcc would refuse or add to the user's own choice.
            _ if has(&["-arch", "--gpu-architecture", "-gencode", "--generate-code"]) => Vec::new(),
            // In 12.8 and 12.9, that set includes architectures that nvcc warns about.
            _ => vec!["-arch=all-major".to_owned(), "-Wno-deprecated-gpu-targets".to_owned()],
        };
        let mut architectures = [linked.clone(), linked];
        let is_lto = |flag: &String| flag == "-dlto" || flag == "--dlink-time-opt";
        if args.iter().any(is_lto)
            && architectures[0].iter().any(|flag| flag.starts_with("-gencode"))
        {
            args.retain(|flag| !is_lto(flag));
            architectures[0] = architectures::for_link_time_optimisation(&architectures[1]);
            architectures[1].push("-dlto".to_owned());
        }

        // A flag may name a file with more flags.
        let named = own.iter().flat_map(|flag| flag.split(['=', ',', '@'])).map(PathBuf::from);
        let named: Vec<PathBuf> = named.filter(|path| path.is_file()).collect();
        named.iter().for_each(|path| system::watch(path));
        let bin = toolkit.root.join("bin");
        let tools = [program.clone(), bin.join("ptxas"), toolkit.root.join("nvvm/bin/cicc")];
        let tools = tools.into_iter().chain(system::locate(&host.program, &bin));
        let tools: Vec<_> =
            tools.map(|path| (version_of(&path), path.canonicalize().ok())).collect();
        let is_relocatable = build.relocatable_device_code;
        let named: Vec<_> = named.iter().map(|path| std::fs::read(path).ok()).collect();
        let key = digest((
            &args,
            &architectures,
            is_relocatable,
            &variables,
            tools,
            named,
            toolkit.version,
        ));

        let launcher = variable("CMAKE_CUDA_COMPILER_LAUNCHER").unwrap_or_default();
        let launcher = launcher.split(';').map(str::trim).filter(|word| !word.is_empty());
        let launcher = launcher.map(str::to_owned).collect();
        Ok(Self { program, launcher, host, args, architectures, is_relocatable, key })
    }

    fn command(&self, launcher: &[String], is_link: bool) -> Command {
        let mut words = launcher.iter().map(PathBuf::from).chain([self.program.clone()]);
        let mut command = Command::new(words.next().expect("nvcc at least"));
        command.args(words).args(&self.architectures[usize::from(is_link)]).args(&self.args);
        command.envs(self.host.environment.iter().cloned());
        if !is_link {
            command.args(self.is_relocatable.then_some("-rdc=true")).arg("-c");
        }
        command
    }

    /// The commands that nvcc would run to compile a file of this name, or its complaint.
    pub fn plan(&self, name: &str) -> Result<(bool, String)> {
        run(self.command(&[], false).args(["--dryrun", name, "-o", "cuda_sys.o"]), false)
    }

    /// Whether it succeeded, and what it printed. The files that it read go to `depfile`.
    pub fn compile(
        &self,
        source: &Path,
        object: &Path,
        depfile: &Path,
        dialect: &Dialect,
    ) -> Result<(bool, String)> {
        let mut command = self.command(&self.launcher, false);
        // A launcher's cache would take each number of threads for another command.
        let has_launcher = !self.launcher.is_empty();
        let jobs =
            jobs::spare(if has_launcher { 0 } else { dialect.device_passes.saturating_sub(1) });
        if !jobs.is_empty() && option(&self.args, &["-t", "--threads"]).is_none() {
            command.arg(format!("--threads={}", jobs.len() + 1));
        }
        command
            .args(["-MD", "-MT", "object", "-MF"])
            .arg(depfile)
            .arg("-o")
            .arg(object)
            .arg(source);
        run(&mut command, has_launcher)
    }

    /// `folder` holds the device runtime, which kernels that launch kernels need.
    pub fn link_device_code(
        &self,
        objects: &[PathBuf],
        folder: &Path,
        linked: &Path,
    ) -> Result<(bool, String)> {
        let mut command = self.command(&[], true);
        command.current_dir(folder).args(["-dlink", "-L.", "-o"]).arg(linked).args(objects);
        run(&mut command, false)
    }
}

fn is_library(flag: &str) -> bool {
    let is_other = ["-lineinfo", "-lib", "-link", "-ldir", "-lto", "-ltoir"]
        .contains(&flag.split('=').next().unwrap_or(flag));
    flag.starts_with("-l") && !is_other || flag.split('=').next() == Some("--library")
}

fn run(command: &mut Command, has_launcher: bool) -> Result<(bool, String)> {
    let help = match has_launcher {
        true => {
            "install the program that CMAKE_CUDA_COMPILER_LAUNCHER names, or unset that; `;` separates its arguments"
        }
        false => "set CUDA_PATH to a toolkit for this machine",
    };
    let output = system::run(command, help)?;
    let text = String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned();
    Ok((output.status.success(), text))
}

/// nvcc runs its tools through a shell, with paths in double quotes and nothing escaped.
pub fn shell_safe(path: &Path) -> Result<String> {
    let is_special = |c: char| "$`\"".contains(c) || c.is_control() || c == '\\' && cfg!(unix);
    match path.to_str() {
        Some(text) if !text.contains(is_special) => Ok(text.to_owned()),
        _ => Err(Error::new(
            format!("nvcc would let a shell interpret {path:?}"),
            "use a path or host flag without $, `, \" or \\; for a macro, use `define`",
        )),
    }
}
