//! Runs `audit trace` and `audit diff`.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

/// Another package's program, or an example. `cargo test` at the root builds them all.
pub fn program(name: &str) -> PathBuf {
    // A test is in `deps`, one folder below the programs.
    let test = std::env::current_exe().unwrap();
    let path = super::built(test.parent().unwrap().with_file_name(name));
    assert!(
        path.exists(),
        "{name} is not built: run `cargo build --bins --examples --features sources`"
    );
    path
}

pub struct Trace {
    /// Holds `trace` and its data.
    folder: TempDir,
    pub text: String,
    pub output: Output,
}

impl Trace {
    pub fn of(traced: impl AsRef<Path>, args: &[&str]) -> Self {
        let folder = TempDir::new().unwrap();
        let file = folder.path().join("trace");
        let mut audit = Command::new(program("audit"));
        audit.args(["trace", "-o"]).arg(&file).arg(super::built(traced)).args(args);
        let output = audit.output().unwrap();
        assert_ne!(output.status.code(), Some(2), "{output:?}");
        Self { text: std::fs::read_to_string(file).unwrap(), folder, output }
    }

    /// Only the lines of calls, without their sites.
    pub fn calls(&self) -> String {
        let calls = self.text.lines().filter(|line| line.starts_with(char::is_numeric));
        calls.flat_map(|line| [line.split(" @").next().unwrap(), "\n"]).collect()
    }

    /// The exit code and all that was printed.
    pub fn diff(&self, other: &Self) -> (i32, String) {
        self.diff_with(other, &[])
    }

    pub fn diff_with(&self, other: &Self, flags: &[&str]) -> (i32, String) {
        let files = [self, other].map(|trace| trace.folder.path().join("trace"));
        let mut audit = Command::new(program("audit"));
        let output = audit.arg("diff").args(files).args(flags).output().unwrap();
        (
            output.status.code().unwrap(),
            String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        )
    }
}
