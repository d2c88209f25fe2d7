//! Builds one program with plain nvcc and through `source`, to compare what the two do.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::{Command, Output};

use crate::scratch::Crate;

/// The whole of the guide's second step.
pub const MAIN_RS: &str = r#"mod c { include!(concat!(env!("OUT_DIR"), "/k.rs")); }
    fn main() { unsafe { c::run_c_main() } }"#;

pub struct Twins {
    pub user: Crate,
    /// What the hosted build printed.
    pub log: String,
}

impl Twins {
    /// Of the `files`, all but the headers are sources. Both builds get the `flags`.
    #[track_caller]
    pub fn new(name: &str, files: &[(&str, &str)], flags: &[&str]) -> Self {
        let mut user = Crate::new(name);
        for (path, text) in files {
            user.file(path, text);
        }
        let sources: Vec<&str> =
            files.iter().map(|file| file.0).filter(|it| !it.ends_with(".h")).collect();
        let calls = format!(".sources({sources:?}).flags({flags:?} as [&str; {}])", flags.len());
        Self::build(user, &calls, &[&[&sources, flags].concat()])
    }

    /// `calls` are those of the `Build`. nvcc runs for each of `commands`, of which the last links.
    #[track_caller]
    pub fn build(mut user: Crate, calls: &str, commands: &[&[&str]]) -> Self {
        for (number, arguments) in (1..).zip(commands) {
            let mut nvcc = Command::new(env!("TOOLKIT_NVCC"));
            nvcc.current_dir(&user.dir).args(*arguments);
            if number == commands.len() {
                nvcc.args(["--no-device-link", "-L", env!("TOOLKIT_LIB_DIR"), "-o", "original"]);
            }
            let output = nvcc.output().unwrap();
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        }
        let outcome = user.calls(calls).file("src/main.rs", MAIN_RS).cargo("build");
        assert!(outcome.success, "{}", outcome.stderr);
        Self { user, log: outcome.stderr }
    }

    /// Builds the hosted program anew, with a Rust `main` that has these statements.
    #[track_caller]
    pub fn port(&mut self, statements: &str) -> &mut Self {
        let main = format!(
            r#"#![allow(unused)] use cuda_sys::*; include!(concat!(env!("OUT_DIR"), "/k.rs"));
            fn main() {{ unsafe {{ {statements} }} }}"#
        );
        let outcome = self.user.file("src/main.rs", &main).cargo("build");
        assert!(outcome.success, "{}", outcome.stderr);
        self
    }

    pub fn programs(&self) -> [PathBuf; 2] {
        [self.user.dir.join("original"), self.user.binary()]
    }

    /// Both must print the same and end alike.
    #[track_caller]
    pub fn run_with(&self, arguments: &[&OsStr]) -> Output {
        let [original, hosted] =
            self.programs().map(|it| Command::new(it).args(arguments).output().unwrap());
        assert_eq!(original, hosted);
        hosted
    }

    /// The same, and what they print is `expected`. The build must have given no warning.
    #[track_caller]
    pub fn print(&self, expected: &str) {
        assert_eq!(String::from_utf8_lossy(&self.run_with(&[]).stdout), expected);
        assert!(!self.log.contains("warning"), "{}", self.log);
    }
}
