//! The shapes that a toolkit has on disk, and whether its parts belong together.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::error::{self, Error, Result};
use crate::processor;

#[derive(Debug)]
pub struct Toolkit {
    pub root: PathBuf,
    pub include: Vec<PathBuf>,
    pub lib_dir: PathBuf,
    pub static_lib: Option<PathBuf>,
    pub shared_lib: Option<PathBuf>,
    pub nvcc: Option<PathBuf>,
    /// `CUDART_VERSION`: 1000 × major + 10 × minor.
    pub version: u32,
}

impl Toolkit {
    /// The toolkit in `folder`, or `None` with what was missing added to `tried`.
    /// A toolkit that is all there but unusable is an error.
    pub fn at(folder: &Path, target: &str, tried: &mut Vec<String>) -> Result<Option<Self>> {
        for root in roots(folder) {
            let base = target_folder(&root, target);
            let include = base.join("include");
            if !include.join("cuda_runtime.h").is_file() {
                tried.push(format!("{}: no cuda_runtime.h", include.display()));
                continue;
            }
            // Before CUDA 13, the wheels keep `crt/` in the compiler's package.
            let crt = [include.clone(), root.with_file_name("cuda_nvcc").join("include")];
            let Some(crt) = crt.into_iter().find(|dir| dir.join("crt/host_config.h").is_file())
            else {
                tried.push(format!(
                    "{}: no crt/host_config.h, which comes with nvcc's package",
                    include.display()
                ));
                continue;
            };
            let lib_dirs = lib_folders(target).map(|name| base.join(name));
            let Some(lib_dir) = lib_dirs.iter().find(|dir| has_cudart(dir)) else {
                tried.extend(lib_dirs.map(|dir| format!("{}: no cudart library", dir.display())));
                continue;
            };

            let version = header_version(&include.join("cuda_runtime_api.h"))?;
            let mut include = vec![include, crt];
            include.dedup();
            let toolkit = Self {
                nvcc: nvcc_in(root.join("bin")),
                static_lib: static_lib(lib_dir),
                shared_lib: shared_lib(lib_dir, version / 1000),
                lib_dir: lib_dir.clone(),
                root,
                include,
                version,
            };
            toolkit.check_processor(target)?;
            toolkit.check_versions()?;
            return Ok(Some(toolkit));
        }
        Ok(None)
    }

    pub fn compiles_kernels(&self) -> bool {
        self.nvcc.is_some() && self.version >= 12000
    }

    /// Fails if the toolkit cannot compile kernels on this machine.
    pub fn check_nvcc(&self, target: &str) -> Result<()> {
        let host = env::consts::ARCH;
        // An emulator may be registered to run a program for another processor.
        if let Some(nvcc) = &self.nvcc
            && let Some(found) = processor::of(nvcc)
            && !found.starts_with(host)
            && !Command::new(nvcc).arg("--version").output().is_ok_and(|run| run.status.success())
        {
            let cause = format!("{} is for {found}, but this machine is {host}", nvcc.display());
            return Err(Error::new(cause, processor::help(target)));
        }
        if self.compiles_kernels() {
            return Ok(());
        }
        let (major, minor) = (self.version / 1000, self.version % 1000 / 10);
        let problem =
            if self.nvcc.is_some() { "is too old to compile kernels" } else { "has no bin/nvcc" };
        Err(Error::new(
            format!("the CUDA {major}.{minor} toolkit at {} {problem}", self.root.display()),
            "set CUDA_PATH to a whole toolkit, 12.0 or later (pip's wheels have nvcc from 13.0 on)",
        ))
    }

    fn check_processor(&self, target: &str) -> Result<()> {
        let needed = architecture(target);
        for library in self.static_lib.iter().chain(&self.shared_lib) {
            if let Some(found) = processor::of(library).filter(|found| *found != needed) {
                let cause =
                    format!("{} is for {found}, but the target is {needed}", library.display());
                return Err(Error::new(cause, processor::help(target)));
            }
        }
        Ok(())
    }

    fn check_versions(&self) -> Result<()> {
        let (major, minor) = (self.version / 1000, self.version % 1000 / 10);
        let headers =
            format!("the headers in {} are CUDA {major}.{minor}", self.include[0].display());
        if self.version < 11080 {
            return Err(Error::new(headers, "set CUDA_PATH to a toolkit of version 11.8 or later"));
        }
        let refuse = |library: &Path, version: &str| {
            Err(Error::new(
                format!("{headers}, but {} is CUDA {version}", library.display()),
                "reinstall that toolkit, or set CUDA_PATH to one whose parts match",
            ))
        };
        if self.shared_lib.is_none()
            && let Some(other) = numbered(&self.lib_dir, SHARED).first()
        {
            return refuse(other, &numbers(other, SHARED)[0].to_string());
        }
        if let Some(archive) = &self.static_lib {
            // The archive states no version, but 11 and 12 each have a symbol of their own.
            let bytes = fs::read(archive).map_err(error::io(archive))?;
            let symbols = String::from_utf8_lossy(symbol_index(&bytes).unwrap_or_default());
            let (found, name) = if symbols.contains("\0cudaBindTexture\0") {
                (11, "11")
            } else if symbols.contains("\0cudaGetDeviceProperties_v2\0") {
                (12, "12")
            } else {
                (13, "13 or later")
            };
            if found != major.min(13) {
                return refuse(archive, name);
            }
        }
        Ok(())
    }
}

/// An archive's first member, whose size is in decimal at bytes 56 to 66. The code that follows
/// also holds the names of functions that were removed long ago.
fn symbol_index(archive: &[u8]) -> Option<&[u8]> {
    let size: usize = str::from_utf8(archive.get(56..66)?).ok()?.trim().parse().ok()?;
    archive.get(68..68 + size)
}

/// Where in `folder` a toolkit's top may be: the folder, conda's `Library` on Windows, and the
/// places where pip puts wheels.
fn roots(folder: &Path) -> Vec<PathBuf> {
    let mut sites = vec![folder.to_owned(), folder.join("Lib/site-packages")];
    sites.extend(numbered(&folder.join("lib"), "python").iter().map(|p| p.join("site-packages")));

    let mut inner = vec![folder.join("Library")];
    for nvidia in sites.iter().map(|site| site.join("nvidia")).chain([folder.to_owned()]) {
        inner.extend(numbered(&nvidia, "cu"));
        inner.push(nvidia.join("cuda_runtime"));
    }
    inner.retain(|root| root.is_dir());
    inner.insert(0, folder.to_owned());
    inner
}

/// The folder that holds `include` and the libraries for `target`.
fn target_folder(root: &Path, target: &str) -> PathBuf {
    let names = match architecture(target) {
        "aarch64" => vec!["sbsa-linux".to_owned(), "aarch64-linux".to_owned()],
        "powerpc64le" => vec!["ppc64le-linux".to_owned()],
        other => vec![format!("{other}-linux")],
    };
    let targets = root.join("targets");
    if !targets.is_dir() || target.contains("windows") {
        return root.to_owned();
    }
    // Beside `targets`, `include` and `lib64` lead to the host's files, so they are no substitute.
    let name = names.iter().find(|name| targets.join(name).is_dir()).unwrap_or(&names[0]);
    targets.join(name)
}

fn lib_folders(target: &str) -> [String; 3] {
    let specific = match (target.contains("windows"), architecture(target)) {
        (true, "aarch64") => "lib/arm64".to_owned(),
        (true, _) => "lib/x64".to_owned(),
        (false, architecture) => format!("lib/{architecture}-linux-gnu"),
    };
    [specific, "lib64".to_owned(), "lib".to_owned()]
}

fn architecture(target: &str) -> &str {
    target.split('-').next().unwrap_or(target)
}

const SHARED: &str = "libcudart.so.";

fn has_cudart(dir: &Path) -> bool {
    static_lib(dir).is_some() || shared_lib(dir, 0).is_some() || !numbered(dir, SHARED).is_empty()
}

fn static_lib(dir: &Path) -> Option<PathBuf> {
    ["libcudart_static.a", "cudart_static.lib"]
        .map(|n| dir.join(n))
        .into_iter()
        .find(|p| p.is_file())
}

/// The file that the loader will ask for (`libcudart.so.11.0` throughout 11.x), or on Windows
/// the import library.
fn shared_lib(dir: &Path, major: u32) -> Option<PathBuf> {
    [format!("{SHARED}{major}.0"), format!("{SHARED}{major}"), "cudart.lib".to_owned()]
        .map(|name| dir.join(name))
        .into_iter()
        .find(|path| path.is_file())
}

/// nvcc reads `nvcc.profile` from beside its real file, so a symlink is followed, unless it leads
/// to another program such as ccache.
pub fn nvcc_in(dir: PathBuf) -> Option<PathBuf> {
    let nvcc = ["nvcc", "nvcc.exe"].map(|n| dir.join(n)).into_iter().find(|p| p.is_file())?;
    if nvcc.is_symlink() {
        return nvcc.canonicalize().ok().filter(|real| real.file_name() == nvcc.file_name());
    }
    Some(nvcc)
}

fn header_version(header: &Path) -> Result<u32> {
    let bytes = fs::read(header).map_err(error::io(header))?;
    String::from_utf8_lossy(&bytes)
        .lines()
        .find_map(|line| line.strip_prefix("#define CUDART_VERSION")?.trim().parse().ok())
        .ok_or_else(|| {
            Error::new(
                format!("{} does not define CUDART_VERSION", header.display()),
                "reinstall that toolkit, or set CUDA_PATH to another",
            )
        })
}

/// The entries of `dir` named `prefix` and a version, newest first.
pub fn numbered(dir: &Path, prefix: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(dir).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut paths: Vec<PathBuf> = entries.filter(|p| !numbers(p, prefix).is_empty()).collect();
    paths.sort_by_key(|path| Reverse(numbers(path, prefix)));
    paths
}

/// The parts of the version that follows `prefix` in the file's name.
fn numbers(path: &Path, prefix: &str) -> Vec<u32> {
    let version = path.file_name().and_then(|name| name.to_str()?.strip_prefix(prefix));
    version.unwrap_or_default().split('.').map_while(|part| part.parse().ok()).collect()
}
