//! NVIDIA's libraries, and others that a user names: where their headers and shared objects are.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::toolkit::Toolkit;

/// A library to declare and link.
#[derive(Clone, Debug, Hash)]
pub struct Binding {
    pub name: String,
    /// As `#include <…>` names it, or a real path.
    pub header: String,
    /// Rust gets what the headers whose file names start with this declare.
    pub prefix: String,
    pub link: Link,
    /// What to install if its header or one that it includes is missing.
    pub remedy: String,
}

#[derive(Clone, Debug, Hash, PartialEq)]
pub enum Link {
    /// It is all in its headers, or in cudart.
    Nothing,
    Driver,
    File(PathBuf),
    /// The linker looks for it.
    Name(String),
}

/// The name, its header, the start of its headers' names, and its pip and conda packages. Those
/// without packages come with the runtime, and the last field is what they need of the system.
const TABLE: [[&str; 5]; 12] = [
    ["cublas", "cublas_v2.h", "cublas", "nvidia-cublas", "libcublas-dev"],
    ["cublasLt", "cublasLt.h", "cublasLt", "nvidia-cublas", "libcublas-dev"],
    ["cufft", "cufft.h", "cufft", "nvidia-cufft", "libcufft-dev"],
    ["curand", "curand.h", "curand", "nvidia-curand", "libcurand-dev"],
    ["cusparse", "cusparse.h", "cusparse", "nvidia-cusparse", "libcusparse-dev"],
    ["cusolver", "cusolverDn.h", "cusolver", "nvidia-cusolver", "libcusolver-dev"],
    ["nvrtc", "nvrtc.h", "nvrtc", "nvidia-cuda-nvrtc", "cuda-nvrtc-dev"],
    ["nvtx", "nvtx3/nvToolsExt.h", "nvToolsExt", "nvidia-nvtx", "cuda-nvtx-dev"],
    ["cuda", "cuda.h", "cuda.h", "nvidia-cuda-runtime", "cuda-cudart-dev"],
    ["gl_interop", "cuda_gl_interop.h", "cuda_gl_interop", "", "libgl-dev"],
    ["egl_interop", "cuda_egl_interop.h", "cuda_egl_interop", "", "libegl-dev"],
    ["vdpau_interop", "cuda_vdpau_interop.h", "cuda_vdpau_interop", "", "libvdpau-dev"],
];

impl Binding {
    pub fn from_table(typed: &str, toolkit: &Toolkit) -> Result<Self> {
        let Some([name, header, prefix, pip, other]) =
            TABLE.into_iter().find(|[name, ..]| name.eq_ignore_ascii_case(typed.trim()))
        else {
            let names = TABLE.map(|[name, ..]| name).join(", ");
            let help =
                format!("name one of {names}; for any other, use `other_library(header, library)`");
            return Err(Error::new(format!("{typed:?} is no library that `library` knows"), help));
        };
        let remedy = match pip {
            "" => format!("install the system's headers for it (`{other}` on Debian and Ubuntu)"),
            _ => format!(
                "install pip's `{pip}` or conda's `{other}` into that toolkit; \
                 for one that `scripts/with-cuda` installed, run `scripts/toolkit chosen {name}`"
            ),
        };
        let missing = |what: &str| {
            Error::new(format!("the toolkit at {} has no {what}", toolkit.root.display()), &remedy)
        };
        if !toolkit.include.iter().any(|folder| folder.join(header).is_file()) {
            return Err(missing(header));
        }
        let link = match name {
            "cuda" => Link::Driver,
            _ if name == "nvtx" || pip.is_empty() => Link::Nothing,
            _ => Link::File(
                shared_object(&toolkit.lib_dir, name)
                    .ok_or_else(|| missing(&format!("library {name}")))?,
            ),
        };
        let [name, header, prefix] = [name, header, prefix].map(str::to_owned);
        Ok(Self { name, header, prefix, link, remedy })
    }

    pub fn other(header: &Path, library: &Path, toolkit: &Toolkit) -> Result<Self> {
        let file = header.file_name().unwrap_or_default().to_string_lossy();
        // `cudnn.h` brings `cudnn_ops.h`.
        let prefix = file.split(['_', '.']).next().unwrap_or_default().to_owned();
        let text = library.to_string_lossy();
        let is_name = text.chars().all(|c| c.is_ascii_alphanumeric() || "_-+".contains(c));
        let link = match library.canonicalize() {
            _ if is_name && !text.is_empty() => shared_object(&toolkit.lib_dir, &text)
                .map_or(Link::Name(text.to_string()), Link::File),
            Ok(real) if real.is_file() => Link::File(std::path::absolute(library).unwrap_or(real)),
            _ => {
                let help = "give `other_library` a name for the linker, such as `nccl`, or the path of a shared library";
                return Err(Error::new(format!("the library {text:?} does not exist"), help));
            }
        };
        let header =
            crate::compile::shell_safe(&header.canonicalize().unwrap_or(header.to_owned()))?;
        if prefix.is_empty() || header.contains('>') {
            return Err(Error::new(
                format!("{header:?} cannot name a header"),
                "give `other_library` one such as `nccl.h`",
            ));
        }
        let remedy =
            "install that library's headers, and name their folder with `include`".to_owned();
        Ok(Self { name: header.clone(), header, prefix, link, remedy })
    }
}

/// The file that the loader will ask for. Wheels have only that one, with its major version.
fn shared_object(folder: &Path, name: &str) -> Option<PathBuf> {
    let files = std::fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
    let version = |path: &PathBuf| {
        path.file_name()?.to_str()?.strip_prefix(&format!("lib{name}.so."))?.parse::<u32>().ok()
    };
    let newest = files.filter(|path| version(path).is_some()).max_by_key(version);
    newest
        .into_iter()
        .chain([format!("lib{name}.so"), format!("{name}.lib")].map(|file| folder.join(file)))
        .find(|path| path.is_file())
}
