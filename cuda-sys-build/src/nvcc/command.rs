//! nvcc's command line.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::Language;
use super::flags::{check_outputs, for_device_link, option, without};
use super::host::Host;
use super::{architectures, defines, diagnostics};
use crate::error::Result;
use crate::jobs;
use crate::settings::{Options, Settings};
use crate::system::{self, digest, shell_safe, variable, version_of, words_of};
use crate::toolkit::Toolkit;

/// Variables that nvcc or the host compiler read by themselves.
const VARIABLES: [&str; 9] = [
    "NVCC_CCBIN",
    "NVCC_PREPEND_FLAGS",
    "NVCC_APPEND_FLAGS",
    "INCLUDES",
    "CUDAFE_FLAGS",
    "PTXAS_FLAGS",
    "CPATH",
    "C_INCLUDE_PATH",
    "CPLUS_INCLUDE_PATH",
];

const THREADS: [&str; 2] = ["-t", "--threads"];
const CCBIN: [&str; 2] = ["-ccbin", "--compiler-bindir"];

pub struct Nvcc {
    program: PathBuf,
    /// A program that runs nvcc, such as ccache, with its arguments.
    launcher: Vec<String>,
    pub host: Host,
    args: Vec<String>,
    architectures: Architectures,
    is_relocatable: bool,
    /// nvcc only says how to run the host compiler, which a list of commands has named.
    pub is_bypassed: bool,
    /// Changes with anything but the files that decides what nvcc makes.
    pub key: String,
}

/// The flags that name the GPU architectures.
#[derive(Hash)]
struct Architectures {
    compiling: Vec<String>,
    linking: Vec<String>,
}

/// What a compilation needs that only nvcc's plan can tell.
pub struct Extras {
    /// The compiler to run in place of nvcc. `args` are then all of its flags.
    pub instead: Option<PathBuf>,
    pub args: Vec<String>,
    pub device_passes: usize,
}

/// How a run of nvcc ended.
pub struct Run {
    pub is_ok: bool,
    /// What it printed, without colours.
    pub output: String,
}

impl Nvcc {
    /// `options` are those of one file. A file that nvcc must read goes into `scratch`.
    pub fn new(
        settings: &Settings,
        options: &Options,
        language: Language,
        toolkit: &Toolkit,
        scratch: &Path,
    ) -> Result<Self> {
        let program = toolkit.nvcc.clone()?;
        let of_variable = |name: &str| words_of(name).map(Option::unwrap_or_default);
        let (before, after) =
            (of_variable("NVCC_PREPEND_FLAGS")?, of_variable("NVCC_APPEND_FLAGS")?);
        // All that the user gives nvcc, in the order in which it reads them.
        let given = [before, settings.flags.clone(), options.flags.clone(), after].concat();

        let named = option(&given, &CCBIN).map(str::to_owned).or_else(|| variable("NVCC_CCBIN"));
        let listed = options.listed.as_ref().map(|compiler| &*compiler.program);
        let host = Host::new(listed.or(named.as_deref().map(Path::new)))?;
        check_outputs(&given)?;
        let mut args = arguments(settings, options, &given, &host, scratch)?;
        args.splice(..0, standard(&host, &given, language)?);
        let architectures = Architectures::new(settings, options, &given, &mut args)?;
        let is_relocatable = settings.relocatable_device_code;
        let key = digest((
            (&args, &architectures, is_relocatable, listed, VARIABLES.map(variable)),
            (tool_versions(&program, &host, toolkit), toolkit.version, named_files(&given)),
        ));

        let launcher = variable("CMAKE_CUDA_COMPILER_LAUNCHER").unwrap_or_default();
        let launcher = launcher.split(';').map(str::trim).filter(|word| !word.is_empty());
        let launcher = launcher.map(str::to_owned).collect();
        Ok(Self {
            program,
            launcher,
            host,
            args,
            architectures,
            is_relocatable,
            is_bypassed: listed.is_some(),
            key,
        })
    }

    fn command(&self, launcher: &[String], program: &Path, args: &[&[String]]) -> Command {
        let mut words = launcher.iter().map(PathBuf::from).chain([program.to_owned()]);
        let mut command = Command::new(words.next().expect("nvcc at least"));
        command.args(words).args(args.concat());
        // The host compiler's messages are traced to their checks by their English words.
        command.envs(self.host.environment.iter().cloned()).env("LANGUAGE", "C");
        command
    }

    fn compiling(&self, launcher: &[String], args: &[String]) -> Command {
        let mut command =
            self.command(launcher, &self.program, &[&self.architectures.compiling, args]);
        command.args(self.is_relocatable.then_some("-rdc=true")).arg("-c");
        command
    }

    fn linking(&self, program: &Path) -> Command {
        self.command(&[], program, &[&self.architectures.linking, &for_device_link(&self.args)])
    }

    /// The commands that nvcc would run to compile a file of this name, or its complaint.
    pub fn plan(&self, name: &str) -> Result<Run> {
        // With threads, nvcc leaves some of its commands out of the plan.
        let args = without(&self.args, &THREADS);
        run(self.compiling(&[], &args).args(["--dryrun", name, "-o", "cuda_sys.o"]), false)
    }

    /// The same for linking an object into a program of this name.
    pub fn plan_link(&self, program: &str) -> Result<Run> {
        run(self.linking(&self.program).args(["--dryrun", "cuda_sys.o", "-o", program]), false)
    }

    /// Compiles `source` again, one step at a time. If a step for one GPU fails, returns that GPU's
    /// number, as the `75` of `sm_75`.
    pub fn failing_architecture(&self, source: &Path) -> Option<String> {
        let mut command = self.compiling(&[], &self.args);
        command.args(["--verbose", "-o"]).arg(source.with_extension("o")).arg(source);
        let output = run(&mut command, false).ok().filter(|run| !run.is_ok)?.output;
        architectures::of_step(output.lines().rfind(|line| line.starts_with("#$ "))?)
    }

    /// Compiles `source`, and lists the files that it read in a `.d` beside the object.
    pub fn compile(&self, source: &Path, object: &Path, extras: &Extras) -> Result<Run> {
        let mut command = match &extras.instead {
            Some(compiler) => self.command(&self.launcher, compiler, &[]),
            None => self.compiling(&self.launcher, &self.args),
        };
        command.args(&extras.args);
        // A launcher's cache would take each number of threads for another command.
        let has_launcher = !self.launcher.is_empty();
        let jobs =
            jobs::spare(if has_launcher { 0 } else { extras.device_passes.saturating_sub(1) });
        if !jobs.is_empty() && option(&self.args, &THREADS).is_none() {
            command.arg(format!("--threads={}", jobs.len() + 1));
        }
        command.args(["-MD", "-MT", "object", "-MF"]).arg(object.with_extension("d"));
        command.arg("-o").arg(object).arg(source);
        run(&mut command, has_launcher)
    }

    /// `program` is nvcc, or a link to it. `folder` holds the device runtime, which kernels that
    /// launch kernels need.
    pub fn link_device_code(
        &self,
        program: &Path,
        objects: &[&Path],
        folder: &Path,
        linked: &Path,
    ) -> Result<Run> {
        let mut command = self.linking(program);
        command.current_dir(folder).args(["-dlink", "-L.", "-o"]).arg(linked).args(objects);
        run(&mut command, false)
    }
}

/// All but the architectures and the files. `given` are the user's own flags.
fn arguments(
    settings: &Settings,
    options: &Options,
    given: &[String],
    host: &Host,
    scratch: &Path,
) -> Result<Vec<String>> {
    let mut args = Vec::new();
    if option(given, &CCBIN).is_none() {
        args.extend(["-ccbin".to_owned(), shell_safe(&host.program)?]);
    }
    if settings.per_thread_default_stream {
        args.push("--default-stream=per-thread".to_owned());
    }
    // nvcc's own `-I` garbles commas and apostrophes.
    let folders = settings.includes.iter().map(|folder| format!("-I{}", folder.display()));
    for flag in folders.chain(host.flags.iter().chain(&options.host_flags).cloned()) {
        args.extend(defines::for_host(&flag)?);
    }
    args.extend(defines::arguments(&settings.defines, host, scratch)?);
    args.extend_from_slice(&settings.flags);
    args.extend(defines::arguments(&options.defines, host, scratch)?);
    args.extend_from_slice(&options.flags);
    if !host.is_msvc {
        // Symbols can be renamed only in machine code.
        args.extend(defines::for_host("-fno-lto")?);
    }
    Ok(args)
}

/// The flags for the standard that `CXXFLAGS` names, unless nvcc is `given` one.
fn standard(host: &Host, given: &[String], language: Language) -> Result<Vec<String>> {
    let (Some(year), None) = (&host.standard, option(given, &["-std", "--std"])) else {
        return Ok(Vec::new());
    };
    let mut args = vec![format!("-std=c++{year}")];
    if host.has_extensions && language != Language::C {
        args.extend(defines::for_host(&format!("-std=gnu++{year}"))?);
    }
    Ok(args)
}

impl Architectures {
    /// Takes a `-dlto` out of `args` if it must be said in another way.
    fn new(
        settings: &Settings,
        options: &Options,
        given: &[String],
        args: &mut Vec<String>,
    ) -> Result<Self> {
        const OPTIONS: [&str; 4] = ["-arch", "--gpu-architecture", "-gencode", "--generate-code"];
        let flags = match (&settings.architectures, variable("CUDAARCHS")) {
            _ if option(&options.flags, &OPTIONS).is_some() => Vec::new(),
            (Some(list), _) => architectures::flags(list, "the list given to `architectures`")?,
            (None, Some(list)) => architectures::flags(&list, "CUDAARCHS")?,
            // nvcc would refuse or add to the user's own choice.
            _ if option(given, &OPTIONS).is_some() => Vec::new(),
            // In 12.8 and 12.9, that set includes architectures that nvcc warns about.
            _ => vec!["-arch=all-major".to_owned(), "-Wno-deprecated-gpu-targets".to_owned()],
        };
        let is_lto = |flag: &String| flag == "-dlto" || flag == "--dlink-time-opt";
        if !args.iter().any(is_lto) || !flags.iter().any(|flag| flag.starts_with("-gencode")) {
            return Ok(Self { compiling: flags.clone(), linking: flags });
        }
        args.retain(|flag| !is_lto(flag));
        let compiling = architectures::for_link_time_optimisation(&flags);
        Ok(Self { compiling, linking: [flags, vec!["-dlto".to_owned()]].concat() })
    }
}

fn tool_versions(nvcc: &Path, host: &Host, toolkit: &Toolkit) -> String {
    let bin = toolkit.root.join("bin");
    let tools = [nvcc.to_owned(), bin.join("ptxas"), toolkit.root.join("nvvm/bin/cicc")];
    let tools = tools.into_iter().chain(system::locate(&host.program, &bin));
    digest(tools.map(|path| (version_of(&path), path.canonicalize().ok())).collect::<Vec<_>>())
}

/// Stands for the contents of the files that flags name, since those may hold more flags.
fn named_files(flags: &[String]) -> String {
    let named = flags.iter().flat_map(|flag| flag.split(['=', ',', '@'])).map(Path::new);
    let mut contents = Vec::new();
    for path in named.filter(|path| path.is_file()) {
        system::watch(path);
        contents.push(std::fs::read(path).ok());
    }
    digest(contents)
}

fn run(command: &mut Command, has_launcher: bool) -> Result<Run> {
    let help = match has_launcher {
        true => {
            "install the program that CMAKE_CUDA_COMPILER_LAUNCHER names, or unset that; `;` separates its arguments"
        }
        false => "set CUDA_PATH to a toolkit for this machine",
    };
    let output = system::run(command, help)?;
    let mut text =
        String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).replace("/./", "/");
    // A signal leaves no code.
    if output.status.code().is_none() {
        text += &format!("nvcc ended with {}\n", output.status);
    }
    Ok(Run { is_ok: output.status.success(), output: diagnostics::without_colours(text) })
}
