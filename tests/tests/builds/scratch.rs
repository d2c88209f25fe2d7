//! A user's crate in a scratch folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, MutexGuard};

pub const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
pub const TOOLKIT: &str = env!("TOOLKIT_ROOT");

/// The crates share a target folder so that bindgen is compiled once. They take turns, since
/// each may have cuda-sys rebuilt for its own variables.
static TURN: Mutex<()> = Mutex::new(());

pub struct Crate {
    pub dir: PathBuf,
    pub target: PathBuf,
    name: String,
    variables: Vec<(String, String)>,
    _turn: MutexGuard<'static, ()>,
}

pub struct Outcome {
    pub success: bool,
    pub stdout: String,
    pub stderr: String,
}

impl Crate {
    /// It depends on cuda-sys and has an empty `main`. Its folder's name is awkward on purpose.
    pub fn new(name: &str) -> Self {
        let _turn = TURN.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let scratch = Path::new(env!("CARGO_TARGET_TMPDIR")).join("o'clock, é");
        let (dir, target) = (scratch.join(name), scratch.join("target"));
        let _ = fs::remove_dir_all(&dir);
        // What an earlier run of the test left would count as a first build.
        for entry in fs::read_dir(target.join("debug/build")).into_iter().flatten().flatten() {
            if entry.file_name().to_str().unwrap().starts_with(&format!("{name}-")) {
                fs::remove_dir_all(entry.path()).unwrap();
            }
        }
        let mut new = Self { dir, target, name: name.to_owned(), variables: Vec::new(), _turn };
        new.manifest("dependencies")
            .file("src/main.rs", "fn main() {}")
            .env("CUDAARCHS", "80-real");
        fs::copy(format!("{REPOSITORY}/Cargo.lock"), new.dir.join("Cargo.lock")).unwrap();
        new
    }

    /// One whose `build.rs` gives `source` a `k.cu` with this text.
    pub fn with_source(name: &str, text: &str) -> Self {
        let mut new = Self::new(name);
        new.file("k.cu", text).source("");
        new
    }

    /// `table` is where cuda-sys is listed.
    pub fn manifest(&mut self, table: &str) -> &mut Self {
        let manifest = format!(
            "package = {{ name = {:?}, edition = '2024' }}\nworkspace = {{}}\n\
             profile.dev.debug = false\nprofile.dev.incremental = false\n\
             {table}.cuda-sys.path = {:?}\nbuild-dependencies.cuda-sys-build.path = {:?}\n",
            self.name,
            format!("{REPOSITORY}/cuda-sys"),
            format!("{REPOSITORY}/cuda-sys-build"),
        );
        self.file("Cargo.toml", &manifest)
    }

    /// Adds lines to the manifest.
    pub fn depends(&mut self, lines: &str) -> &mut Self {
        let manifest = fs::read_to_string(self.dir.join("Cargo.toml")).unwrap();
        self.file("Cargo.toml", &format!("{manifest}{lines}\n"))
    }

    pub fn file(&mut self, path: &str, text: &str) -> &mut Self {
        let path = self.dir.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
        self
    }

    pub fn script(&mut self, path: &str, text: &str) -> &mut Self {
        self.file(path, &format!("#!/bin/sh\n{text}\n"));
        fs::set_permissions(
            self.dir.join(path),
            std::os::unix::fs::PermissionsExt::from_mode(0o755),
        )
        .unwrap();
        self
    }

    /// A `build.rs` that makes these calls of a `Build`, and compiles it as `k`.
    pub fn calls(&mut self, calls: &str) -> &mut Self {
        let build = format!(r#"cuda_sys_build::Build::new(){calls}.compile("k");"#);
        self.file("build.rs", &format!("fn main() {{ {build} }}"))
    }

    /// One that gives `k.cu` to `source`, with these further calls.
    pub fn source(&mut self, calls: &str) -> &mut Self {
        self.calls(&format!(r#".source("k.cu"){calls}"#))
    }

    /// One that gives `k.cu` to `file` and `k.h` to `header`, with these further calls.
    pub fn header(&mut self, calls: &str) -> &mut Self {
        self.calls(&format!(r#".file("k.cu").header("k.h"){calls}"#))
    }

    /// A `main` that prints the expression, with the kernels and cuda-sys in scope.
    pub fn prints(&mut self, expression: &str) -> &mut Self {
        let main = format!(
            r#"#![allow(unused)] use cuda_sys::*; include!(concat!(env!("OUT_DIR"), "/k.rs"));
            use std::{{mem::offset_of, ptr::null_mut}};
            fn distinct(__all: &[*const ()]) -> bool {{
                std::collections::BTreeSet::from_iter(std::hint::black_box(__all)).len() == __all.len()
            }}
            fn main() {{ print!("{{:?}}", unsafe {{ {expression} }}); }}"#
        );
        self.file("src/main.rs", &main)
    }

    /// Runs shell commands in the crate's folder, with `$cuda` as the toolkit's, and returns what they print.
    #[track_caller]
    pub fn shell(&self, commands: &str) -> String {
        let mut shell = Command::new("sh");
        shell.args(["-ec", commands]).current_dir(&self.dir).env("cuda", TOOLKIT);
        let output = shell.env_remove("LD_LIBRARY_PATH").output().unwrap();
        assert!(
            output.status.success(),
            "{commands}\n{}",
            String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat())
        );
        String::from_utf8(output.stdout).unwrap()
    }

    /// What the last build's program prints when it is started without cargo.
    #[track_caller]
    pub fn run_alone(&self) -> String {
        self.shell(&format!("../target/debug/{}", self.name))
    }

    pub fn env(&mut self, name: &str, value: &str) -> &mut Self {
        self.variables.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn binary(&self) -> PathBuf {
        self.target.join("debug").join(&self.name)
    }

    pub fn cargo(&self, args: &str) -> Outcome {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.current_dir(&self.dir).args(["--offline", "--color=never"]).args(args.split(' '));
        cargo
            .env("CARGO_TARGET_DIR", &self.target)
            .env("CUDA_PATH", TOOLKIT)
            .env_remove("CUDA_SYS_CUDART");
        let output = cargo.envs(self.variables.iter().cloned()).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome { success: output.status.success(), stdout, stderr }
    }

    /// What the program prints.
    #[track_caller]
    pub fn run(&self) -> String {
        let outcome = self.cargo("run");
        assert!(outcome.success, "{}", outcome.stderr);
        outcome.stdout
    }

    /// Each condition must be true, and the build must print no warning.
    #[track_caller]
    pub fn holds(&mut self, conditions: &[&str]) {
        let asserts: String = conditions.iter().map(|code| format!("assert!({code});\n")).collect();
        let Outcome { success, stderr, .. } = self.prints(&asserts).cargo("run");
        assert!(success && !stderr.contains("warning"), "{stderr}");
    }

    /// Each expression must be a compile error with all its words.
    #[track_caller]
    pub fn leaves_out(&mut self, uses: &[(&str, &[&str])]) {
        let lines: String = uses
            .iter()
            .enumerate()
            .map(|(n, (code, _))| format!("\nlet _ = {code}; // use {n}."))
            .collect();
        let stderr = self.prints(&(lines + "\n")).cargo("check").stderr;
        for (n, (code, words)) in uses.iter().enumerate() {
            let is_it = |error: &str| {
                error.contains(&format!("// use {n}."))
                    && words.iter().all(|word| error.contains(word))
            };
            assert!(stderr.split("\nerror").any(is_it), "{code} should say {words:?}:\n{stderr}");
        }
    }

    /// The generated Rust.
    #[track_caller]
    pub fn declarations(&mut self) -> String {
        self.prints(r#"print!("{}", include_str!(concat!(env!("OUT_DIR"), "/k.rs")))"#).run()
    }

    /// What a tool of binutils says of the program.
    pub fn inspect(&self, tool: &str, flag: &str) -> String {
        String::from_utf8(Command::new(tool).arg(flag).arg(self.binary()).output().unwrap().stdout)
            .unwrap()
    }

    /// The build must fail with `error:` and `help:`, and with all these words.
    #[track_caller]
    pub fn refuses(&self, words: &[&str]) {
        let Outcome { success, stderr, .. } = self.cargo("build");
        let message = stderr.split_once("--- stderr").map_or("", |(_, message)| message);
        let is_clear = message.contains("error: ")
            && message.contains("help: ")
            && !stderr.contains("panicked");
        assert!(
            !success && is_clear && words.iter().all(|word| message.contains(word)),
            "{stderr}"
        );
    }
}
