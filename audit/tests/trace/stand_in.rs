//! Builds C programs that load the tracer and report made-up calls, and traces them.
//!
//! `library.c` stands in for CUPTI and the driver, and `blas.c` for cuBLAS. `program.c`,
//! `data.c` and `typed.c` are the program, whose first argument chooses the calls.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::LazyLock;
use std::{env, fs};

use tempfile::TempDir;

/// Holds the stand-in libraries and three builds of the program. `program` has debug information,
/// `plain` has none, and `other` claims another major version of CUDA.
pub static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"))
        .join(format!("stand-in-{}", cuda_sys::CUDART_VERSION));
    fs::create_dir_all(&folder).unwrap();
    let cupti = Path::new(env!("CUPTI_LIBRARY")).file_name().unwrap().to_str().unwrap();
    let compile = |sources: &[&str], flags: &[&str]| {
        let mut cc = Command::new("cc");
        cc.current_dir(&folder).args(sources.iter().map(|source| crate::beside_tests(source)));
        cc.args(
            env::split_paths(env!("CUPTI_INCLUDE")).map(|path| format!("-I{}", path.display())),
        );
        assert!(cc.args(flags).status().unwrap().success());
    };
    compile(&["library.c"], &["-shared", "-fPIC", "-o", cupti]);
    compile(&["blas.c"], &["-shared", "-fPIC", "-o", "libcublas.so"]);
    let _ = std::os::unix::fs::symlink(cupti, folder.join("libcuda.so.1"));
    let ours = cuda_sys::CUDART_VERSION / 1000;
    let another = if ours == 13 { 12 } else { 13 };
    for (name, major, debug) in
        [("program", ours, "-g"), ("plain", ours, "-g0"), ("other", another, "-g0")]
    {
        let major = format!("-DMAJOR={major}");
        compile(
            &["program.c", "data.c", "typed.c"],
            &["libcublas.so", cupti, "-pthread", "-ldl", &major, debug, "-o", name],
        );
    }
    folder
});

/// A folder for one test to run `audit` in, with links to the programs.
pub struct Scratch(pub TempDir);

impl Scratch {
    pub fn new() -> Self {
        let folder = tempfile::tempdir_in(&*FOLDER).unwrap();
        for name in ["program", "plain", "other"] {
            std::os::unix::fs::symlink(FOLDER.join(name), folder.path().join(name)).unwrap();
        }
        Self(folder)
    }

    pub fn audit(&self, arguments: &[&str]) -> Command {
        let mut audit = crate::audit();
        audit.current_dir(&self.0).env("LD_LIBRARY_PATH", &*FOLDER).args(arguments);
        audit
    }

    /// Traces a command into `file`, and returns the trace.
    pub fn trace(&self, file: &str, command: &[&str]) -> String {
        let output = self.audit(&["trace", "-o", file]).args(command).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
        self.read(file)
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.0.path().join(file)).unwrap_or_default()
    }

    /// The names of the files that `audit` has left.
    pub fn files(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.0).unwrap().flatten();
        let own = entries.filter(|entry| !entry.path().is_symlink());
        let mut names = Vec::from_iter(own.map(|entry| entry.file_name().into_string().unwrap()));
        names.sort();
        names
    }
}

/// Runs the command with `input` on a pipe, which is then closed.
pub fn with_input(command: &mut Command, input: &str) -> Output {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    child.wait_with_output().unwrap()
}

/// The lines of calls and the last line, without the sites.
pub fn calls(trace: &str) -> Vec<&str> {
    let lines = trace.lines().filter(|line| line.starts_with(|c: char| c.is_numeric() || c == 'e'));
    lines.map(|line| line.split(" @").next().unwrap()).collect()
}
