//! What nvcc says that it would run for a file.

use std::path::PathBuf;

use super::{Nvcc, diagnostics};
use crate::error::{Error, Result};
use crate::system;
use crate::toolkit::Toolkit;

/// By these, a file knows that nvcc has run the host compiler.
const OWN_MACROS: [&str; 5] =
    ["-D__NVCC", "-D__CUDACC_VER", "-D__CUDACC_DEVICE_", "-D__CUDA_API_VER", "-D__CUDA_ARCH_LIST"];

pub struct Plan {
    pub host_compiler: PathBuf,
    /// Those of the host pass, without the files and what says how far to go.
    pub flags: Vec<String>,
    /// The user's `-include` and `-imacros` flags.
    pub forced_includes: Vec<String>,
    /// The compiler is told to read the file as C.
    pub is_c: bool,
    pub device_passes: usize,
}

impl Plan {
    pub fn new(extension: &str, nvcc: &Nvcc, toolkit: &Toolkit) -> Result<Self> {
        let file = format!("cuda_sys_file.{extension}");
        let run = nvcc.plan(&file)?;
        if !run.is_ok {
            let complaint: Vec<&str> =
                run.output.lines().filter(|line| !line.starts_with("#$")).collect();
            return Err(diagnostics::failure("start", &complaint.join("\n"), toolkit, None));
        }
        let is_device =
            |words: &Vec<String>| words.iter().any(|word| word.starts_with("-D__CUDA_ARCH__="));
        let (device, host): (Vec<_>, Vec<_>) =
            commands_on(&file, &run.output)?.into_iter().partition(is_device);
        let Some(mut words) = host.into_iter().next().map(Vec::into_iter) else {
            let help = "remove the flag that makes it stop early";
            return Err(Error::new(format!("nvcc plans no host pass:\n{}", run.output), help));
        };

        let planned = PathBuf::from(words.next().unwrap_or_default());
        let program = if nvcc.is_bypassed { nvcc.host.program.clone() } else { planned };
        let host_compiler = system::locate(&program, &toolkit.root.join("bin")).unwrap_or(program);
        let (mut flags, mut forced_includes, mut is_c) = (Vec::new(), Vec::new(), false);
        while let Some(word) = words.next() {
            match word.as_str() {
                "-o" => drop(words.next()),
                "-x" => is_c = words.next().is_some_and(|language| language == "c"),
                "-include" | "-imacros" => {
                    let header = words.next().filter(|header| header != "cuda_runtime.h");
                    forced_includes
                        .extend(header.into_iter().flat_map(|header| [word.clone(), header]));
                }
                "-E" | "-c" => {}
                _ if word == file => {}
                _ if nvcc.is_bypassed && OWN_MACROS.iter().any(|start| word.starts_with(start)) => {
                }
                _ => flags.push(word),
            }
        }
        if nvcc.is_bypassed {
            flags = without_own_folders(flags);
        }
        Ok(Self { host_compiler, flags, forced_includes, is_c, device_passes: device.len() })
    }
}

/// nvcc names its include folders from where its own file lies.
fn without_own_folders(flags: Vec<String>) -> Vec<String> {
    let mut kept: Vec<String> = Vec::new();
    for flag in flags {
        if flag.contains("/bin/../")
            && (flag.starts_with("-I") || kept.pop_if(|last| last == "-isystem").is_some())
        {
            continue;
        }
        kept.push(flag);
    }
    kept
}

/// The words of each command in the output of `--dryrun` that names `file`.
pub fn commands_on(file: &str, output: &str) -> Result<Vec<Vec<String>>> {
    let commands = output.lines().filter_map(|line| line.strip_prefix("#$ "));
    let split = |command: &str| {
        let command = if cfg!(windows) { command.replace('\\', "/") } else { command.to_owned() };
        shlex::split(&command).ok_or_else(|| {
            let cause = format!("nvcc would run a command with an open quote:\n{command}");
            Error::new(cause, "close the quote in the flag that it comes from")
        })
    };
    let mut all =
        commands.filter(|command| command.contains(file)).map(split).collect::<Result<Vec<_>>>()?;
    all.retain(|words| words.iter().any(|word| word == file));
    Ok(all)
}
