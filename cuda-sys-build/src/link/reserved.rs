//! The names that must go on meaning the C library's functions.
//!
//! A C program may call a variable `signal`, or have a `poll` of its own, because nothing else in
//! it calls those. Rust's runtime does.

use std::collections::HashSet;
use std::path::PathBuf;
use std::process::Command;

use super::Target;
use super::symbols::{self, Symbol};
use crate::error::Result;
use crate::nvcc::Dialect;
use crate::system::{self, from_cargo};

/// These are meant to be replaced for the whole process.
const ALLOCATOR: [&str; 5] = ["malloc", "calloc", "realloc", "free", "posix_memalign"];

/// Those among `symbols` that must not keep their plain names.
pub fn reserved<'a>(
    symbols: impl Iterator<Item = &'a Symbol>,
    target: &Target,
) -> Result<HashSet<&'a str>> {
    let is_plain =
        |name: &str| !name.starts_with('_') && !name.starts_with("cuda_sys_") && name != "main";
    let mut plain: Vec<&Symbol> =
        symbols.filter(|it| it.is_shared() && is_plain(&it.name)).collect();
    plain.retain(|symbol| !ALLOCATOR.contains(&&*symbol.name));
    if plain.is_empty() {
        return Ok(HashSet::new());
    }
    let of_rust = match standard_library()? {
        Some(path) => symbols::imports(&path)?,
        None => c_functions(target.dialect, "libc.so.6")?,
    };
    // Rust's `sin` and `exp` call these from the user's own crate.
    let math = c_functions(target.dialect, "libm.so.6")?;
    plain.retain(|it| of_rust.contains(&it.name) || !it.is_function && math.contains(&it.name));
    Ok(plain.into_iter().map(|symbol| symbol.name.as_str()).collect())
}

/// The functions of one of the C library's files.
fn c_functions(dialect: &Dialect, file: &str) -> Result<HashSet<String>> {
    let path = dialect.library_file(file)?;
    path.map_or(Ok(HashSet::new()), |path| symbols::exported_functions(&path))
}

/// The shared form of Rust's `std` for the target, which not every installation has.
fn standard_library() -> Result<Option<PathBuf>> {
    let mut rustc = Command::new(from_cargo("RUSTC"));
    rustc.args(["--print", "target-libdir", "--target", &from_cargo("TARGET")]);
    let printed = system::output(&mut rustc, "check the variable RUSTC")?;
    let folder = printed.stdout.trim();
    let is_it = |name: &str| name.starts_with("libstd") && name.ends_with(".so");
    let mut files = std::fs::read_dir(folder).into_iter().flatten().flatten();
    Ok(files.find(|file| is_it(&file.file_name().to_string_lossy())).map(|file| file.path()))
}
