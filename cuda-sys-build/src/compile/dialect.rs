//! The macros and include folders of nvcc's host pass, as arguments for libclang.
//!
//! No flag is interpreted here. nvcc says what it would run, and that compiler says what it sees.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use super::{Nvcc, diagnostics};
use crate::error::{Error, Result};
use crate::stamp::{Stamp, version_of};
use crate::system::{self, digest, from_cargo};
use crate::toolkit::Toolkit;

const HELP: &str =
    "install a C++ compiler that this nvcc supports (`g++`), and name it with NVCC_CCBIN or CXX";

pub struct Dialect {
    /// The host compiler, with the flags that nvcc gives it.
    host: Vec<String>,
    pub clang_args: Vec<String>,
    /// The user's `-include` flags.
    pub forced_includes: Vec<String>,
    /// The target's `nm`, `objcopy` and `ar`. MSVC has none.
    pub binutils: Vec<String>,
    pub is_cuda: bool,
    pub is_relocatable: bool,
    pub device_passes: usize,
    /// As `Nvcc::key`, and also changes with the compiler that nvcc turned out to use.
    pub key: String,
}

impl Dialect {
    /// For files with this extension. It is kept until the flags or the compilers change.
    pub fn of(extension: &str, nvcc: &Nvcc, toolkit: &Toolkit, scratch: &Path) -> Result<Self> {
        let path = scratch.join(format!("{extension}.dialect"));
        let mut stamp = Stamp::load(&path);
        // A folder that did not exist before is not in the compiler's list.
        let key = |stamp: &Stamp| {
            let host = stamp.list("host");
            let folders = host.iter().map(|flag| Path::new(flag.trim_start_matches("-I")).is_dir());
            digest((&nvcc.key, folders.collect::<Vec<bool>>(), include_str!("dialect.rs")))
        };
        if !stamp.is_fresh("dialect") || stamp.list("for") != [key(&stamp)] {
            stamp = ask(extension, nvcc, toolkit)?;
            stamp.add("for", [key(&stamp)]);
            stamp.save(&path)?;
        }

        let (host, mut clang_args) = (stamp.list("host"), stamp.list("clang"));
        let target = from_cargo("TARGET");
        let names = [format!("_{target}"), format!("_{}", target.replace('-', "_")), String::new()];
        let extra = names
            .iter()
            .find_map(|suffix| system::variable(&format!("BINDGEN_EXTRA_CLANG_ARGS{suffix}")));
        clang_args.extend(extra.as_deref().and_then(shlex::split).unwrap_or_default());
        Ok(Self {
            is_cuda: host.iter().any(|flag| flag == "-D__CUDACC__"),
            is_relocatable: host.iter().any(|flag| flag == "-D__CUDACC_RDC__"),
            device_passes: stamp.list("pass").len(),
            forced_includes: stamp.list("forced"),
            binutils: stamp.list("binutils"),
            key: digest((&nvcc.key, &host, version_of(Path::new(&host[0])))),
            host,
            clang_args,
        })
    }

    /// Without the flags that are for compiling.
    pub fn host_compiler(&self) -> Command {
        let mut command = Command::new(&self.host[0]);
        command.args(self.host.iter().filter(|flag| flag.starts_with("--target=")));
        command
    }

    /// The version of the C library whose headers the host compiler sees.
    pub fn glibc(&self) -> Option<String> {
        let (macros, _) = describe(
            &self.host[0],
            &[&self.host[1..], &["-include".into(), "features.h".into()]].concat(),
        )
        .ok()?;
        let value = |name: &str| macros.iter().find_map(|definition| definition.strip_prefix(name));
        Some(format!("{}.{}", value("__GLIBC__=")?, value("__GLIBC_MINOR__=")?))
    }
}

fn ask(extension: &str, nvcc: &Nvcc, toolkit: &Toolkit) -> Result<Stamp> {
    let (start, name) = (SystemTime::now(), format!("cuda_sys_file.{extension}"));
    let (is_ok, plan) = nvcc.plan(&name)?;
    if !is_ok {
        let complaint: Vec<&str> = plan.lines().filter(|line| !line.starts_with("#$")).collect();
        return Err(diagnostics::failure("start", &complaint.join("\n"), toolkit, None));
    }
    let commands: Vec<&str> = plan.lines().filter_map(|line| line.strip_prefix("#$ ")).collect();
    let split = |command: &&str| {
        shlex::split(&if cfg!(windows) { command.replace('\\', "/") } else { command.to_string() })
    };
    let is_device =
        |words: &Vec<String>| words.iter().any(|word| word.starts_with("-D__CUDA_ARCH__="));
    let (device, host): (Vec<_>, Vec<_>) = commands
        .iter()
        .filter_map(split)
        .filter(|words| words.contains(&name))
        .partition(is_device);
    let Some(mut words) = host.into_iter().next().map(Vec::into_iter) else {
        return Err(Error::new(
            format!("nvcc plans no host pass:\n{plan}"),
            "remove the flag that makes it stop early, such as `-ptx`",
        ));
    };

    let program = PathBuf::from(words.next().unwrap_or_default());
    let program = system::locate(&program, &toolkit.root.join("bin")).unwrap_or(program);
    let (mut flags, mut forced) = (Vec::new(), Vec::new());
    while let Some(word) = words.next() {
        match word.as_str() {
            "-o" | "-x" => drop(words.next()),
            "-include" | "-imacros" => {
                let file = words.next().filter(|file| file != "cuda_runtime.h");
                forced.extend(file.into_iter().flat_map(|file| [word.clone(), file]));
            }
            "-E" | "-c" => {}
            _ if word == name => {}
            _ => flags.push(word),
        }
    }

    let mut stamp = Stamp::new("dialect");
    stamp.add_input(&program, start, Path::new("/"));
    let program = program.display().to_string();
    stamp.add("pass", device.iter().map(|_| ""));
    stamp.add("forced", forced);
    stamp.add("clang", [format!("--target={}", from_cargo("TARGET"))]);
    if nvcc.host.is_msvc {
        // cl cannot list what it sees, so its flags have to do. nvcc's checks hold all the same.
        let mut flags = flags.iter();
        while let Some(flag) = flags.next() {
            if ["-D", "-U", "-I"].iter().any(|start| flag.starts_with(start)) {
                stamp.add(
                    "clang",
                    [flag].into_iter().chain((flag.len() == 2).then(|| flags.next()).flatten()),
                );
            }
        }
        stamp.add("clang", ["-std=c++17"]);
    } else {
        stamp.add("clang", for_clang(&program, &flags, toolkit)?);
        for tool in ["nm", "objcopy", "ar"] {
            let [path, _] = system::output(
                Command::new(&program).args(&flags).arg(format!("-print-prog-name={tool}")),
                HELP,
            )?;
            stamp.add("binutils", [path.trim()]);
        }
    }
    stamp.add("host", [program].into_iter().chain(flags));
    Ok(stamp)
}

fn for_clang(program: &str, flags: &[String], toolkit: &Toolkit) -> Result<Vec<String>> {
    let standard = flags.iter().rfind(|flag| flag.starts_with("-std="));
    let (macros, folders) = describe(program, flags)?;
    let (built_in, standard_folders) =
        describe(program, standard.map_or(&[], std::slice::from_ref))?;

    let year =
        macros.iter().find_map(|definition| definition.strip_prefix("__cplusplus=20")?.get(..2));
    let year = match year.unwrap_or("17") {
        year @ ("11" | "14" | "17") => year,
        "20" => "2a",
        _ => "2b",
    };
    let mut args = vec![format!("-std=gnu++{year}"), "-nostdlibinc".to_owned()];
    // Those that describe the compiler itself would lead the headers to features that libclang lacks.
    let own = macros
        .iter()
        .filter(|definition| !built_in.contains(*definition) || !definition.starts_with('_'));
    args.extend(own.map(|definition| format!("-D{definition}")));
    args.push(
        if macros.contains("__CHAR_UNSIGNED__=1") { "-funsigned-char" } else { "-fsigned-char" }
            .to_owned(),
    );

    let real = |folder: &str| Path::new(folder).canonicalize().unwrap_or_default();
    let named = flags.windows(2).filter(|pair| pair[0] == "-isystem").map(|pair| pair[1].as_str());
    let named = named.chain(flags.iter().filter_map(|flag| flag.strip_prefix("-isystem")));
    let system: Vec<PathBuf> =
        named.chain(standard_folders.iter().map(|(_, folder)| folder.as_str())).map(real).collect();
    let first_system = folders
        .iter()
        .position(|(_, folder)| system.contains(&real(folder)))
        .unwrap_or(folders.len());
    // libclang's own headers go where the compiler has its: between the C++ and the C library's.
    let last_cpp =
        folders.iter().rposition(|(_, folder)| folder.contains("/c++")).unwrap_or(folders.len());
    for (index, (is_quoted, folder)) in folders.iter().enumerate() {
        let is_toolkit = toolkit.include.iter().any(|include| {
            include.canonicalize().is_ok_and(|include| real(folder).starts_with(include))
        });
        let flag = match index {
            _ if *is_quoted => "-iquote",
            _ if index < first_system && !is_toolkit => "-I",
            _ if index <= last_cpp => "-isystem",
            _ => "-idirafter",
        };
        args.extend([flag.to_owned(), folder.clone()]);
    }
    Ok(args)
}

/// Each macro as `NAME=value`, and each include folder with whether it is for `"…"` alone.
type Description = (BTreeSet<String>, Vec<(bool, String)>);

fn describe(program: &str, flags: &[String]) -> Result<Description> {
    let mut command = Command::new(program);
    command.args(flags).args(["-E", "-dM", "-v", "-xc++", "-"]).env("LC_ALL", "C");
    let [macros, log] = system::output(&mut command, HELP)?;
    let definitions = macros.lines().filter_map(|line| line.strip_prefix("#define "));
    let macros = definitions.map(|text| {
        if text.contains(' ') { text.replacen(' ', "=", 1) } else { format!("{text}=") }
    });

    let (mut folders, mut is_quoted) = (Vec::new(), None);
    for line in log.lines() {
        match (line.strip_prefix(' '), is_quoted) {
            (Some(folder), Some(is_quoted)) => folders.push((is_quoted, folder.to_owned())),
            _ => is_quoted = line.strip_prefix("#include ").map(|rest| rest.starts_with('"')),
        }
    }
    Ok((macros.collect(), folders))
}
