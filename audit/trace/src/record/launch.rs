//! Puts the tracer in a folder, and has the driver load it into one run of a program.

use std::ffi::{CStr, CString, OsString};
use std::fs::{self, Permissions};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

use cuda_sys_trace_format::MARK;
use cuda_sys_trace_format::pieces::Header;
use cuda_sys_trace_format::spool::{BUDGET_FILE, CUPTI_FILE};
use tempfile::TempDir;

use super::input::Input;
use super::output;
use super::waiting::{self, Witness};
use super::{collect, signals};
use crate::Result;
use crate::options::{Echo, Recording};
use crate::read::data_file;

static TRACER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/tracer.so"));
const TRACER_FILE: &str = "tracer.so";
const CUPTI: &str = env!("CUPTI_LIBRARY");
const INJECTION: &str = "CUDA_INJECTION64_PATH";
const STILL_RUNNING: &str = "audit was stopped while a process of the program still ran";

pub struct Tracer<'a> {
    output: &'a Path,
    recording: &'a Recording,
    /// Holds the tracer, its settings, and the files that it writes.
    folder: TempDir,
    library: PathBuf,
    /// Whether the heap and the stack are filled with a pattern, so that any use of them unset shows.
    pub marks_unset_memory: bool,
}

pub struct Run {
    pub status: ExitStatus,
    pub calls: u64,
}

impl<'a> Tracer<'a> {
    pub fn new(output: &'a Path, recording: &'a Recording) -> Result<Self> {
        if std::env::var_os(INJECTION).is_some_and(|value| !value.is_empty()) {
            return Err(format!(
                "{INJECTION} is set, and the driver loads only one tool\nhelp: unset it, or leave the other profiler"
            ));
        }
        check_reading_is_allowed()?;
        let unwritable = |error: io::Error| unwritable(output, error);
        let path = std::path::absolute(output).map_err(unwritable)?;
        // An earlier trace stays as it is until the new one is ready.
        if path.exists() {
            fs::OpenOptions::new().append(true).open(&path).map_err(unwritable)?;
        }
        refuse_foreign(&data_file(output))?;
        // Beside the trace, since the system's temporary folder may be in memory.
        let folder = tempfile::Builder::new()
            .prefix(".trace")
            .permissions(Permissions::from_mode(0o700))
            .tempdir_in(path.parent().unwrap_or(&path))
            .map_err(unwritable)?;
        let write = |name: &str, bytes: &[u8]| {
            fs::write(folder.path().join(name), bytes).map_err(unwritable)
        };
        write(TRACER_FILE, TRACER)?;
        let library = folder.path().join(TRACER_FILE);
        load(&library).map_err(|error| {
            format!("cannot load the tracer: {error}\nhelp: save the trace in a folder that programs may run from")
        })?;
        write(CUPTI_FILE, find_cupti()?.as_os_str().as_bytes())?;
        write(BUDGET_FILE, recording.budget.min(largest_file() / 2).to_string().as_bytes())?;
        Ok(Self { output, recording, folder, library, marks_unset_memory: false })
    }

    pub fn run(self, words: &[OsString], input: &Input, echo: Echo) -> Result<Run> {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).env(INJECTION, &self.library);
        if self.marks_unset_memory {
            self.mark_unset_memory(&mut command);
        }
        signals::tie_to_this_process(&mut command);
        let cannot_wait = |error: io::Error| {
            format!("cannot wait for the program: {error}\nhelp: check that /bin/cat runs")
        };
        let witness = Witness::new().map_err(cannot_wait)?;
        let unwritable = |error: io::Error| unwritable(self.output, error);
        let printed = self.folder.path().join(collect::OUTPUT_FILE);
        let capture = output::capture(&mut command, &printed, echo).map_err(unwritable)?;
        let child = input.spawn(command).map_err(|error| {
            format!("cannot run {:?}: {error}\nhelp: give the program's path, with `./` if it is in this folder", words[0])
        })?;
        let end = waiting::wait(&child, witness).map_err(cannot_wait)?.ok_or(STILL_RUNNING);
        if end.is_ok() {
            input.settle();
            capture.join().expect("it does not panic").map_err(unwritable)?;
        }
        let _progress = crate::progress::start("Writing the trace");
        let (folder, is_marked) = (self.folder.path(), self.marks_unset_memory);
        let summary = collect::collect(folder, self.output, words, is_marked, end, self.recording)
            .map_err(unwritable)?;
        match summary.failure {
            None => Ok(Run { status: end.unwrap_or_default(), calls: summary.calls }),
            Some(cause) => Err(format!(
                "{} is incomplete: {cause}\nhelp: mend that, and trace again",
                self.output.display()
            )),
        }
    }

    /// Has glibc mark what `malloc` returns, and the tracer's `unset` mark the stack.
    fn mark_unset_memory(&self, command: &mut Command) {
        // `malloc` fills a block with the complement of `perturb`, unless the block comes from a
        // thread's cache. So those caches are switched off.
        let tunables = format!("glibc.malloc.perturb={}:glibc.malloc.tcache_count=0", !MARK);
        add_to_list(command, "GLIBC_TUNABLES", tunables.into());
        // The loader takes no path that is long or has a colon, so the current folder is named
        // through /proc. The rest of the path is short and plain, since `compare` has chosen it.
        let here = PathBuf::from(format!("/proc/{}/cwd", std::process::id()));
        let folder = self.output.with_file_name(self.folder.path().file_name().unwrap_or_default());
        add_to_list(command, "LD_AUDIT", here.join(folder).join(TRACER_FILE).into());
    }
}

/// Adds to a variable whose items have colons between them.
fn add_to_list(command: &mut Command, variable: &str, item: OsString) {
    let items = Vec::from_iter(std::env::var_os(variable).into_iter().chain([item]));
    command.env(variable, items.join(":".as_ref()));
}

/// The tracer reads the program's memory in this way, and the program inherits a ban on it.
fn check_reading_is_allowed() -> Result<()> {
    let mut bytes = [0_u8; 2];
    let [to, from] =
        bytes.each_mut().map(|byte| libc::iovec { iov_base: (&raw mut *byte).cast(), iov_len: 1 });
    // SAFETY: each buffer is one byte of a live local.
    if unsafe { libc::process_vm_readv(libc::getpid(), &to, 1, &from, 1, 0) } == 1 {
        return Ok(());
    }
    Err(format!(
        "the tracer needs process_vm_readv, which fails here: {}\n\
         help: allow it in the sandbox; for Docker, add --cap-add=SYS_PTRACE",
        io::Error::last_os_error()
    ))
}

/// The limit of `ulimit -f`. A write beyond it would kill the program.
fn largest_file() -> u64 {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
    // SAFETY: the output is a live local.
    unsafe { libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit) };
    limit.rlim_cur
}

/// Fails if the data file's name is taken by a file that `audit` did not write, such as the
/// program's input.
fn refuse_foreign(data: &Path) -> Result<()> {
    let mut start = [0; Header::SIZE];
    let is_ours = |file: &mut fs::File| {
        file.read_exact(&mut start).is_ok() && start == Header::FIRST.to_bytes()
    };
    match fs::File::open(data).as_mut().map(is_ours) {
        Ok(false) => Err(format!(
            "the trace's data would replace {}, which audit did not write\nhelp: give -o another name",
            data.display()
        )),
        _ => Ok(()),
    }
}

fn unwritable(output: &Path, error: io::Error) -> String {
    format!(
        "cannot write {}: {error}\nhelp: save the trace as a file in a writable folder with room",
        output.display()
    )
}

/// Loads a library into `audit` itself, to find out before the run whether the program can.
fn load(library: &Path) -> std::result::Result<(), String> {
    let name = CString::new(library.as_os_str().as_bytes()).map_err(|error| error.to_string())?;
    // SAFETY: neither library does anything until it is called, and a failure leaves a message.
    unsafe {
        match libc::dlopen(name.as_ptr(), libc::RTLD_LAZY).is_null() {
            true => Err(CStr::from_ptr(libc::dlerror()).to_string_lossy().into_owned()),
            false => Ok(()),
        }
    }
}

/// The name by which the tracer is to load CUPTI. The loader's own choice comes first, as for a
/// linked library, and then the file that `audit` was built with.
fn find_cupti() -> Result<&'static Path> {
    let built_with = Path::new(CUPTI);
    let name = Path::new(built_with.file_name().unwrap_or_default());
    load(name).map(|()| name).or_else(|_| load(built_with).map(|()| built_with)).map_err(|error| {
        format!(
            "cannot load CUPTI: {error}\nhelp: install pip's `nvidia-cuda-cupti` or conda's `cuda-cupti`, \
             and put the folder of {} on LD_LIBRARY_PATH",
            name.display()
        )
    })
}
