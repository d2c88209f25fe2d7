//! Has cargo link what nvcc would link for the user's flags.

use std::path::{Path, PathBuf};

use super::Target;
use crate::error::Result;
use crate::libraries::{self, Link};
use crate::nvcc::LinkPlan;
use crate::system;

/// Passes on the folders and the linker's own options, and returns the libraries.
pub fn libraries_of_flags(target: &Target, plans: &[&LinkPlan]) -> Result<Vec<Link>> {
    let mut folders: Vec<PathBuf> = Vec::new();
    for folder in plans.iter().flat_map(|plan| &plan.folders).flat_map(std::path::absolute) {
        println!("cargo::rustc-link-search=native={}", folder.display());
        folders.push(folder);
    }
    for (at, plan) in plans.iter().enumerate() {
        // The files of one `Build` share its flags.
        if plans[..at].iter().all(|earlier| earlier.options != plan.options) {
            plan.options.iter().for_each(|option| println!("cargo::rustc-link-arg={option}"));
        }
    }
    let ignored = plans.iter().flat_map(|plan| &plan.left_to_cargo).map(|flag| {
        format!("`{flag}` has no effect on the link, which cargo does: if the program needs it, print `cargo::rustc-link-arg={flag}`")
    });
    system::warn(&Vec::from_iter(ignored));
    let mut names: Vec<&String> = Vec::new();
    for name in plans.iter().flat_map(|plan| &plan.libraries) {
        names.extend((!names.contains(&name)).then_some(name));
    }
    let found = names.into_iter().map(|name| find(target, name, &folders));
    found.filter_map(Result::transpose).collect()
}

/// A library that is not there fails the link only if it is needed.
fn find(target: &Target, name: &str, folders: &[PathBuf]) -> Result<Option<Link>> {
    let files = [format!("lib{name}.so"), format!("lib{name}.a")];
    if name == "cuda" {
        return Ok(Some(Link::Driver));
    }
    if let Some(file) =
        folders.iter().flat_map(|it| files.iter().map(|file| it.join(file))).find(|it| it.is_file())
    {
        // Cargo does not link again for a new archive unless the build script runs again.
        system::watch(&file);
        return Ok(Some(Link::Name(name.to_owned())));
    }
    if let Some(file) = libraries::shared_object(&target.toolkit.lib_dir, name) {
        return Ok(Some(Link::File(file)));
    }
    for file in &files {
        let Some(path) = target.dialect.library_file(file)? else { continue };
        // rustc links with `cc`, which does not know another compiler's own folder.
        if let Some(folder) = path.parent().filter(|folder| !is_the_systems(folder)) {
            println!("cargo::rustc-link-search=native={}", folder.display());
        }
        return Ok(Some(Link::Name(name.to_owned())));
    }
    system::warn(&[format!(
        "`-l{name}` is not linked, since there is no {} or {}: name its folder with `-L`, or print `cargo::rustc-link-lib={name}` yourself",
        files[0], files[1]
    )]);
    Ok(None)
}

fn is_the_systems(folder: &Path) -> bool {
    folder.starts_with("/usr/lib") || folder.starts_with("/lib")
}
