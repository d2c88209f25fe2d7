//! What a shared library tells the loader.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::error::Result;
use crate::nvcc::Dialect;
use crate::system;

/// A library's dynamic section.
#[derive(Default)]
pub struct Dynamic {
    /// The file name that a program which links it will ask for.
    pub soname: Option<String>,
    /// The file names of the libraries that it needs.
    pub needed: Vec<String>,
    /// Where it has the loader look for those.
    pub folders: Vec<PathBuf>,
    /// One of those is its own folder, wherever it is copied to.
    pub looks_beside_itself: bool,
}

/// The host compiler's `readelf`. NVIDIA's libraries are too large to read whole.
pub struct ElfReader(PathBuf);

impl ElfReader {
    pub fn new(dialect: &Dialect) -> Result<Self> {
        let mut compiler = dialect.host_compiler();
        let printed = system::output(compiler.arg("-print-prog-name=readelf"), super::HELP)?;
        Ok(Self(printed.stdout.trim().into()))
    }

    /// The functions that a library defines for others.
    pub fn functions(&self, file: &Path) -> Result<Vec<String>> {
        let mut readelf = Command::new(&self.0);
        let output = system::run(readelf.args(["--dyn-syms", "-W"]).arg(file), super::HELP)?;
        let mut functions = Vec::new();
        // A line is like `7: 0000000000012340 96 FUNC GLOBAL DEFAULT 12 cufftCreate@@libcufft.so.12`.
        for line in String::from_utf8_lossy(&output.stdout).lines() {
            if let [_, _, _, "FUNC", .., section, name] =
                Vec::from_iter(line.split_whitespace())[..]
                && section.parse::<u32>().is_ok()
            {
                functions.push(name.split('@').next().unwrap_or_default().to_owned());
            }
        }
        functions.sort();
        functions.dedup();
        Ok(functions)
    }

    /// `None` for a file that has no such section, as when a `.so` is a script for the linker.
    pub fn read(&self, file: &Path) -> Result<Option<Dynamic>> {
        let mut readelf = Command::new(&self.0);
        let output = system::run(readelf.arg("-dW").arg(file).env("LC_ALL", "C"), super::HELP)?;
        let origin = file.parent().unwrap_or(file).to_string_lossy();

        // A line is like ` 0x01 (NEEDED)  Shared library: [libc.so.6]`.
        let (text, mut dynamic) = (String::from_utf8_lossy(&output.stdout), Dynamic::default());
        for (head, value) in text.lines().filter_map(|it| it.strip_suffix(']')?.split_once('[')) {
            match head.split(['(', ')']).nth(1) {
                Some("SONAME") => dynamic.soname = Some(value.to_owned()),
                Some("NEEDED") => dynamic.needed.push(value.to_owned()),
                Some("RPATH" | "RUNPATH") => {
                    for folder in value.replace("${ORIGIN}", "$ORIGIN").split(':') {
                        dynamic.looks_beside_itself |= folder.trim_end_matches('/') == "$ORIGIN";
                        dynamic.folders.push(folder.replace("$ORIGIN", &origin).into());
                    }
                }
                _ => {}
            }
        }
        Ok(text.contains("Dynamic section").then_some(dynamic))
    }
}
