//! Runs `audit trace`, `audit diff` and `audit compare`.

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
        let files = [self, other].map(|trace| trace.folder.path().join("trace"));
        outcome(Command::new(program("audit")).arg("diff").args(files))
    }
}

/// The exit code of `audit compare`, and all that was printed. `variables` go into its environment.
pub fn compare(
    original: impl AsRef<Path>,
    port: impl AsRef<Path>,
    arguments: &[&str],
    variables: &[(&str, &str)],
) -> (i32, String) {
    let (folder, mut audit) = (TempDir::new().unwrap(), Command::new(program("audit")));
    audit.current_dir(&folder).arg("compare").args([super::built(original), super::built(port)]);
    outcome(audit.arg("--").args(arguments).envs(variables.iter().copied()))
}

fn outcome(audit: &mut Command) -> (i32, String) {
    let output = audit.output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}
