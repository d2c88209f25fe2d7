//! Variables, files and commands, with errors that a user can act on.

use std::collections::BTreeSet;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::Mutex;
use std::{env, fs};

use crate::cargo;
use crate::error::{self, Error, Result};
use crate::model::fingerprint;

/// Reads a variable and has cargo rerun the build script when it changes. Blank counts as unset.
pub fn variable(name: &str) -> Option<String> {
    cargo::tell("rerun-if-env-changed", name);
    env::var(name).ok().filter(|value| !value.trim().is_empty())
}

/// The words of a variable that holds flags, split as a shell does.
pub fn words_of(name: &str) -> Result<Option<Vec<String>>> {
    let split = |text: String| {
        shlex::split(&text).ok_or_else(|| {
            let help = "close each quote in it, and do not end it with a backslash";
            Error::new(format!("cannot split {name} into flags: it is {text:?}"), help)
        })
    };
    variable(name).map(split).transpose()
}

/// A variable that cargo gives every build script.
pub fn from_cargo(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| {
        let help = "call cuda-sys-build from a build script, in a folder whose path is UTF-8";
        error::or_exit(Err(Error::new(format!("cannot read {name}"), help)))
    })
}

/// Letters and digits that stand for `value`.
pub fn digest(value: impl Hash) -> String {
    format!("{:016x}", fingerprint(value))
}

/// Changes when the file is replaced, written or removed.
pub fn version_of(path: &Path) -> String {
    digest(path.metadata().ok().map(|data| (data.len(), data.modified().ok())))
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

pub fn read(path: &Path) -> Result<String> {
    Ok(String::from_utf8_lossy(&fs::read(path).map_err(error::io(path))?).into_owned())
}

/// Leaves a file that has this text already, and with it its modification time, alone.
pub fn write(path: &Path, text: &str) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == text.as_bytes()) {
        return Ok(());
    }
    fs::write(path, text).map_err(error::io(path))
}

pub fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(error::io(path))
}

/// Creates the folder, or removes all that is in it.
pub fn empty_folder(path: &Path) -> Result<()> {
    let _ = fs::remove_dir_all(path);
    create_folder(path)
}

/// The last part of a path.
pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Where there are no symbolic links, this copies the file.
pub fn symlink(original: &Path, link: &Path) -> Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(original, link).map_err(error::io(link));
    #[cfg(not(unix))]
    return fs::copy(original, link).map(drop).map_err(error::io(link));
}

/// Where the shell would find `program`, looking in `first` before `PATH`.
pub fn locate(program: &Path, first: &Path) -> Option<PathBuf> {
    if program.components().count() > 1 {
        return Some(program.to_owned());
    }
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = std::iter::once(first.to_owned()).chain(env::split_paths(&path));
    folders.map(|folder| folder.join(program)).find(|path| path.is_file())
}

pub fn run(command: &mut Command, help: &str) -> Result<Output> {
    command.output().map_err(|error| {
        Error::new(format!("cannot run {}: {error}", command.get_program().display()), help)
    })
}

pub struct Printed {
    pub stdout: String,
    pub stderr: String,
}

/// What a command that must succeed prints.
pub fn output(command: &mut Command, help: &str) -> Result<Printed> {
    let Output { status, stdout, stderr } = run(command, help)?;
    let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
    let printed = Printed { stdout: text(stdout), stderr: text(stderr) };
    if !status.success() {
        let cause = format!("{} failed:\n{}", command.get_program().display(), printed.stderr);
        return Err(Error::new(cause, help));
    }
    Ok(printed)
}

/// Has cargo rerun the build script when the file changes, unless the script itself writes it.
pub fn watch(path: &Path) {
    if !path.starts_with(from_cargo("OUT_DIR")) {
        cargo::tell("rerun-if-changed", path.display());
    }
}

/// Shows each of these once, even if several files or libraries have it.
pub fn warn(warnings: &[String]) {
    static SHOWN: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let mut shown = SHOWN.lock().expect("nothing panics while holding it");
    for warning in warnings.iter().filter(|warning| shown.insert((*warning).clone())) {
        warning.lines().for_each(|line| cargo::tell("warning", line));
    }
}
