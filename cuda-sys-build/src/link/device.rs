//! The link of relocatable device code.

use std::fs;
use std::path::{Path, PathBuf};

use nanoserde::{DeBin, SerBin};
use object::read::archive::ArchiveFile;

use super::{Object, Target, symbols};
use crate::cargo;
use crate::error::{self, Error, Result};
use crate::nvcc::diagnostics;
use crate::system::{self, digest, symlink, version_of};
use crate::toolkit::Toolkit;
use crate::{cache, libraries};

#[derive(SerBin, DeBin)]
struct Linked {
    objects: Vec<String>,
    warnings: Vec<String>,
}

/// Links the device code of `objects`, and returns the objects that this makes.
pub fn device_link(target: &Target, objects: &[Object]) -> Result<Vec<Object>> {
    let folder = target.scratch.join("device");
    let is_msvc = target.nvcc.host.is_msvc;
    let runtime =
        target.toolkit.lib_dir.join(if is_msvc { "cudadevrt.lib" } else { "libcudadevrt.a" });
    let paths: Vec<&Path> = objects.iter().map(|object| &*object.path).collect();
    let versions: Vec<String> =
        paths.iter().chain([&&*runtime]).map(|path| version_of(path)).collect();
    let (record, key) = (folder.join("record"), digest((&target.dialect.key, &paths, versions)));

    let is_whole = |kept: &Linked| kept.objects.iter().all(|path| Path::new(path).exists());
    let linked = match cache::load(&record, &key).filter(is_whole) {
        Some(kept) => kept,
        None => {
            system::create_folder(&folder)?;
            cache::forget(&record)?;
            let new = link(target, &paths, &runtime, &folder)?;
            cache::save(&record, &key, &new)?;
            new
        }
    };
    if is_msvc {
        cargo::tell("rustc-link-search", format!("native={}", folder.display()));
        cargo::tell("rustc-link-lib", "static=cudadevrt");
    }
    system::warn(&linked.warnings);
    let mut made = Vec::new();
    for path in linked.objects.into_iter().map(PathBuf::from) {
        let (symbols, tag) = (symbols(&path, target.dialect)?, digest(path.file_name()));
        made.push(Object { path, symbols, exported: Default::default(), tag });
    }
    Ok(made)
}

fn link(target: &Target, objects: &[&Path], runtime: &Path, folder: &Path) -> Result<Linked> {
    // A copy keeps the toolkit's folder off the linker's path, as in cuda-sys.
    let archive = fs::read(runtime).map_err(error::io(runtime))?;
    let copy = folder.join(runtime.file_name().expect("it is a file"));
    fs::write(copy, &archive).map_err(error::io(folder))?;

    let linked = folder.join("linked.o");
    let run = target.nvcc.link_device_code(
        &nvcc_with_nvvm(target.toolkit, folder)?,
        objects,
        folder,
        &linked,
    )?;
    if !run.is_ok {
        return Err(diagnostics::failure(
            "link the device code",
            &run.output,
            target.toolkit,
            None,
        ));
    }
    let warnings = diagnostics::split(&run.output, &linked).into_iter().map(|message| message.text);
    let warnings = warnings.collect();
    let mut made = vec![linked];
    // The device runtime registers itself with one device link, so each library needs its own.
    if !target.nvcc.host.is_msvc {
        made.extend(unpack(&archive, runtime, folder)?);
    }
    Ok(Linked { objects: made.iter().map(|path| path.display().to_string()).collect(), warnings })
}

/// `-dlto` needs `nvvm/lib64/libnvvm.so` in the toolkit that nvcc is started from, and no flag changes
/// that. pip has the file in `lib`, so this returns nvcc in a toolkit of links that has it there too.
fn nvcc_with_nvvm(toolkit: &Toolkit, folder: &Path) -> Result<PathBuf> {
    let is_missing = cfg!(unix) && !toolkit.root.join("nvvm/lib64").exists();
    let nvvm = libraries::shared_object(&toolkit.root.join("lib"), "nvvm");
    let (Some(nvvm), true) = (nvvm, is_missing) else { return toolkit.nvcc.clone() };
    let (root, bin) = (folder.join("toolkit"), toolkit.root.join("bin"));
    system::empty_folder(&root)?;
    system::create_folder(&root.join("bin"))?;
    system::create_folder(&root.join("nvvm/lib64"))?;
    symlink(&nvvm, &root.join("nvvm/lib64/libnvvm.so"))?;
    for name in ["include", "lib"] {
        symlink(&toolkit.root.join(name), &root.join(name))?;
    }
    for entry in fs::read_dir(&bin).map_err(error::io(&bin))?.flatten() {
        symlink(&entry.path(), &root.join("bin").join(entry.file_name()))?;
    }
    Ok(root.join("bin/nvcc"))
}

/// Writes the members of `archive`, which was read from `origin`, into `folder`.
fn unpack(archive: &[u8], origin: &Path, folder: &Path) -> Result<Vec<PathBuf>> {
    let damaged = |error: object::Error| {
        Error::new(
            format!("cannot read {}: {error}", origin.display()),
            "install the toolkit again",
        )
    };
    let mut paths = Vec::new();
    for member in ArchiveFile::parse(archive).map_err(damaged)?.members() {
        let path = folder.join(format!("runtime_{}.o", paths.len()));
        let bytes = member.and_then(|member| member.data(archive)).map_err(damaged)?;
        fs::write(&path, bytes).map_err(error::io(&path))?;
        paths.push(path);
    }
    Ok(paths)
}
