//! Mistakes in `build.rs`.

use std::io::Read;
use std::path::Path;

use super::project::Project;
use super::unit::Product;
use crate::error::{Error, Result};
use crate::settings::Settings;

pub fn check_settings(settings: &Settings, name: &str) -> Result<()> {
    settings.mistake.clone().map_or(Ok(()), Err)?;
    if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c)) {
        let help = "use letters, digits, `_` and `-`, as in `compile(\"kernels\")`";
        return Err(Error::new(format!("{name:?} cannot name a library"), help));
    }
    let Settings { sources, files, headers, includes, libraries, other_libraries, .. } = settings;
    if sources.is_empty() && files.is_empty() && libraries.is_empty() && other_libraries.is_empty()
    {
        let help = "add a `.cu` file with `source`, or a `library`";
        return Err(Error::new("there is nothing to compile", help));
    }
    let paths = sources.iter().map(|source| &source.path);
    for path in paths.chain([files, headers, includes].into_iter().flatten()) {
        if !path.exists() {
            return Err(Error::new(
                format!("{} does not exist", path.display()),
                "correct the path in build.rs; a relative one starts at the crate's folder",
            ));
        }
        if is_utf16(path) {
            let cause = format!("{} is in UTF-16, which the compilers do not read", path.display());
            return Err(Error::new(cause, "save it as UTF-8"));
        }
    }
    Ok(())
}

/// Such a file starts with a byte order mark, or has a zero in its first letter.
fn is_utf16(path: &Path) -> bool {
    let mut start = [0; 2];
    let read = std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && matches!(start, [0xff, 0xfe] | [0xfe, 0xff] | [0, _] | [_, 0])
}

/// Each header must be included by a file.
pub fn check_headers(project: &Project, products: &[Product]) -> Result<()> {
    project.headers.iter().try_for_each(|header| check_header(header, products))
}

fn check_header(header: &Path, products: &[Product]) -> Result<()> {
    let inputs = || products.iter().flat_map(|product| product.inputs.paths());
    // Resolving every system header's path would take longer than the rest of an idle build.
    let likely = inputs().filter(|input| input.file_name() == header.file_name());
    if likely.chain(inputs()).any(|input| input.canonicalize().is_ok_and(|real| real == header)) {
        return Ok(());
    }
    Err(Error::new(
        format!("no file includes {}", header.display()),
        "include the header in a file of the `Build`, so that nvcc checks the declarations that Rust uses",
    ))
}
