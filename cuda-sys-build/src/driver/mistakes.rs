//! Mistakes in `build.rs`.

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
    match paths.chain([files, headers, includes].into_iter().flatten()).find(|path| !path.exists())
    {
        Some(path) => Err(Error::new(
            format!("{} does not exist", path.display()),
            "correct the path in build.rs; a relative one starts at the crate's folder",
        )),
        None => Ok(()),
    }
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
