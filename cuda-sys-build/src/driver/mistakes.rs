//! Mistakes in `build.rs`.

use std::path::Path;

use super::project::Project;
use super::unit::Product;
use crate::error::{Error, Result};
use crate::model::{Decl, Entity, Id};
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

/// Each header must be included by a file, and each instance be compiled by one.
pub fn check_all_is_used(project: &Project, products: &[Product]) -> Result<()> {
    project.headers.iter().try_for_each(|header| check_header(header, products))?;
    project.requested.iter().try_for_each(|instance| check_instance(instance, products))
}

fn check_header(header: &Path, products: &[Product]) -> Result<()> {
    let inputs = || products.iter().flat_map(|product| product.inputs.paths());
    // Resolving every system header's path would take longer than the rest of an idle build.
    let likely = inputs().filter(|input| input.file_name() == header.file_name());
    if likely.chain(inputs()).any(|input| input.canonicalize().is_ok_and(|real| real == header)) {
        return Ok(());
    }
    Err(Error::new(
        format!("no `.cu` file includes {}", header.display()),
        "include the header in the `.cu` file, so that nvcc checks the declarations that Rust uses",
    ))
}

fn check_instance(instance: &str, products: &[Product]) -> Result<()> {
    let id = Id::new(Entity::Request, instance);
    let tries: Vec<&Decl> =
        products.iter().flat_map(|it| &it.decls).filter(|decl| decl.id == id).collect();
    if tries.iter().any(|decl| decl.is_kept()) {
        return Ok(());
    }
    let reason = tries.first().and_then(|decl| decl.left_out.as_ref());
    let cause = reason.map_or("no source defines a kernel template of that name", |it| &it.cause);
    Err(Error::new(
        format!("cannot instantiate `{instance}`: {cause}"),
        "correct the `instance` line; it needs the template's namespaces, and its file given to `source`",
    ))
}
