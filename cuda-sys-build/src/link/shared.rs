//! Links shared libraries so that programs find them when they start.

use std::collections::BTreeSet;
use std::path::Path;

use super::Target;
use crate::error::{self, Result};
use crate::libraries::Link;
use crate::system;

/// Returns the names to link. `functions` are the symbols of the driver API that may be used.
pub fn link_shared(
    target: &Target,
    links: &[Link],
    functions: &BTreeSet<&str>,
) -> Result<Vec<String>> {
    // `cargo run` and `cargo test` put this folder on the loader's path, in a dependent crate too.
    let folder = target.scratch.join("shared");
    let _ = std::fs::remove_dir_all(&folder);
    system::create_folder(&folder)?;
    let mut names = Vec::new();
    for link in links {
        names.push(match link {
            Link::Nothing => continue,
            Link::Name(name) => name.clone(),
            Link::Driver | Link::File(_) if target.nvcc.host.is_msvc => {
                let file = if let Link::File(file) = link {
                    file.clone()
                } else {
                    target.toolkit.lib_dir.join("cuda.lib")
                };
                println!(
                    "cargo::rustc-link-search=native={}",
                    file.parent().unwrap_or(&file).display()
                );
                file.file_stem().unwrap_or_default().to_string_lossy().into_owned()
            }
            Link::Driver => driver_stub(target, functions, &folder)?,
            Link::File(file) => by_file(target, file, &folder)?,
        });
    }
    if !names.is_empty() {
        println!("cargo::rustc-link-search=native={}", folder.display());
    }
    names.iter().for_each(|name| println!("cargo::rustc-link-lib=dylib={name}"));
    Ok(names)
}

fn by_file(target: &Target, file: &Path, folder: &Path) -> Result<String> {
    let (home, own) =
        (file.parent().unwrap_or(file), file.file_name().unwrap_or_default().to_string_lossy());
    let stem = own.split(".so").next().unwrap_or_default();
    let name = format!("{}_{}_shared", stem.trim_start_matches("lib"), target.suffix);
    symlink(file, &folder.join(format!("lib{name}.so")))?;

    // A library looks for those that it needs beside the link that it was loaded through. The rest
    // of its folder stays out, since that may be /usr/lib or a conda environment's.
    let is_companion = |other: &str| {
        let is_nvidias = ["libcublas", "libcusparse", "libnvJitLink", "libnvrtc"]
            .iter()
            .any(|start| other.starts_with(start));
        other.contains(".so") && (other.starts_with(stem) || is_nvidias)
    };
    for entry in std::fs::read_dir(home).map_err(error::io(home))?.flatten() {
        if is_companion(&entry.file_name().to_string_lossy()) {
            symlink(&entry.path(), &folder.join(entry.file_name()))?;
        }
    }
    // For the package's own programs, once they are installed. Unlike a RUNPATH, this also serves
    // the libraries that NVRTC opens by itself. `-Wl` would split the path at commas.
    for flag in
        ["-Xlinker", "-rpath", "-Xlinker", &home.display().to_string(), "-Wl,--disable-new-dtags"]
    {
        println!("cargo::rustc-link-arg={flag}");
    }
    Ok(name)
}

/// The machine may have no driver, and the toolkit no stub. This one has the driver's soname but
/// another file name, so the loader can never take it for the driver.
fn driver_stub(target: &Target, functions: &BTreeSet<&str>, folder: &Path) -> Result<String> {
    let name = format!("driver_{}_stub", target.suffix);
    let source = folder.join("driver.s");
    let define =
        |symbol: &&str| format!(".globl {symbol}\n.type {symbol}, %function\n{symbol}: nop\n");
    system::write(
        &source,
        &(".text\n".to_owned() + &functions.iter().map(define).collect::<String>()),
    )?;
    let mut command = target.dialect.host_compiler();
    command.args(["-shared", "-nostdlib", "-Wl,-soname,libcuda.so.1,-z,noexecstack", "-o"]);
    system::output(command.arg(folder.join(format!("lib{name}.so"))).arg(source), super::HELP)?;
    Ok(name)
}

fn symlink(target: &Path, link: &Path) -> Result<()> {
    #[cfg(unix)]
    if !link.is_symlink() {
        std::os::unix::fs::symlink(target, link).map_err(error::io(link))?;
    }
    #[cfg(not(unix))]
    std::fs::copy(target, link).map_err(error::io(link))?;
    Ok(())
}
