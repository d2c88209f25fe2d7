//! Finds the toolkit, generates the bindings and links cudart.
//!
//! 1. `search` goes through the places where a toolkit may be, and `toolkit` checks each.
//! 2. `link` tells cargo how to link cudart.
//! 3. `headers` scans the headers' text, and `clang` runs bindgen on them, with the probes by which
//!    `macros` learns what each macro means.
//! 4. `render` turns bindgen's items into the crate's source. `docs` converts NVIDIA's comments,
//!    `additions` adds this crate's own, and `pretty` lays the text out.

mod additions;
mod clang;
mod docs;
mod error;
mod headers;
mod items;
mod link;
mod macros;
mod pretty;
mod processor;
mod render;
mod search;
mod toolkit;

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use error::{Error, Result};
use toolkit::Toolkit;

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let target = env::var("TARGET").expect("cargo sets TARGET");
    let manifest = env::var_os("CARGO_MANIFEST_DIR").expect("cargo sets CARGO_MANIFEST_DIR");
    let store = Path::new(&manifest).with_file_name(".cuda");

    // Cargo prints all of a failed script's output before the error, so it is told nothing at first.
    let asked = RefCell::new(Vec::new());
    let variable = |name: &str| {
        asked.borrow_mut().push(name.to_owned());
        env::var_os(name).filter(|value| !value.as_encoded_bytes().trim_ascii().is_empty())
    };
    let toolkit = search::Search {
        variable: &variable,
        target: &target,
        system_root: Path::new("/"),
        store: &store,
    }
    .find()?;
    let headers = headers::Headers::read(&toolkit.include)?;
    let (legacy, per_thread) = clang::translate(&toolkit, &headers)?;
    link::link(&toolkit, &target, variable("CUDA_SYS_CUDART"), &out)?;
    publish(&toolkit, &target)?;
    watch(&toolkit, &store.join("chosen"), &asked.borrow());

    let [bindings, per_thread, names] = render::render(legacy, per_thread, &headers);
    println!("cargo::rustc-check-cfg=cfg(has_logs)");
    if names.lines().any(|name| name == "cudaLogsDumpToMemory") {
        println!("cargo::rustc-cfg=has_logs");
    }
    // For cuda-sys-build alone: the names that it leaves to this crate.
    println!("cargo::metadata=private_names={}", out.join("names").display());
    for (name, code) in [("bindings.rs", bindings), ("per_thread.rs", per_thread), ("names", names)]
    {
        let path = out.join(name);
        fs::write(&path, code).map_err(error::io(&path))?;
    }
    Ok(())
}

/// Reruns this script when one of the variables or `with-cuda`'s choice changes, or when the toolkit
/// is upgraded in place or its symlink is repointed.
///
/// Cargo compares modification times, and package managers keep a file's old one. A folder's
/// time and a symlink's own time do move, so those are what is watched.
fn watch(toolkit: &Toolkit, chosen: &Path, variables: &[String]) {
    for name in variables.iter().map(String::as_str).chain(["LIBCLANG_PATH"]) {
        println!("cargo::rerun-if-env-changed={name}");
    }
    if chosen.exists() {
        println!("cargo::rerun-if-changed={}", chosen.display());
    }
    let links = std::iter::successors(Some(toolkit.root.clone()), |link| {
        Some(link.parent()?.join(link.read_link().ok()?))
    });
    for path in links.filter(|path| path.is_symlink()).chain(toolkit.include.clone()) {
        println!("cargo::rerun-if-changed={}", path.display());
    }
}

/// Describes the toolkit to direct dependants, as `DEP_CUDART_*`.
fn publish(toolkit: &Toolkit, target: &str) -> Result<()> {
    let include = env::join_paths(&toolkit.include).map_err(|error| {
        Error::new(
            format!("cannot use the toolkit at {}: {error}", toolkit.root.display()),
            "set CUDA_PATH to a symlink to it whose path has no such character",
        )
    })?;
    println!("cargo::metadata=root={}", toolkit.root.display());
    println!("cargo::metadata=include={}", include.display());
    println!("cargo::metadata=lib_dir={}", toolkit.lib_dir.display());
    println!("cargo::metadata=version={}", toolkit.version);
    if let Some(nvcc) = &toolkit.nvcc {
        println!("cargo::metadata=nvcc={}", nvcc.display());
    }
    // Only a crate with kernels minds this, so it is that crate's build script that fails.
    if let Err(problem) = toolkit.check_nvcc(target) {
        println!("cargo::metadata=nvcc_problem={}", problem.cause);
        println!("cargo::metadata=nvcc_help={}", problem.help);
    }
    // For this package's own tests and `scripts/bundle`, which get no `DEP_` variables.
    if !target.starts_with(env::consts::ARCH) {
        println!("cargo::rustc-env=CROSS_TARGET={target}");
    }
    println!("cargo::rustc-env=TOOLKIT_VERSION={}", toolkit.version);
    println!("cargo::rustc-env=TOOLKIT_INCLUDE={}", include.display());
    println!("cargo::rustc-env=TOOLKIT_LIB_DIR={}", toolkit.lib_dir.display());
    Ok(())
}
