//! NVIDIA's libraries, and others that a user names: where their headers and shared objects are.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::settings::{OtherLibrary, Settings};
use crate::system::{file_name, shell_safe};
use crate::toolkit::Toolkit;

/// A library to declare and link.
#[derive(Clone, Debug, Hash)]
pub struct Binding {
    /// As `#include <…>` names it, or a real path.
    pub header: String,
    /// Rust gets what the headers whose file names start with this declare.
    pub prefix: String,
    pub link: Link,
    /// The folder of the wheel that has the library, if that is not the toolkit's own.
    pub wheel: Option<PathBuf>,
    /// What to install if its header or one that it includes is missing.
    pub remedy: String,
    /// Its header is known to compile beside the others for which this is true.
    mixes: bool,
}

/// Libraries' headers that are read and confirmed together.
pub struct LibraryHeaders {
    pub bindings: Vec<Binding>,
    pub prefixes: Vec<String>,
}

impl LibraryHeaders {
    /// Has each header once. NVIDIA's maths libraries go together, since they include much of one
    /// another. Any other header may not compile beside the rest.
    pub fn group(bindings: &[Binding]) -> Vec<Self> {
        let mut groups: Vec<Vec<Binding>> = Vec::new();
        for binding in bindings {
            if groups.iter().flatten().any(|known| known.header == binding.header) {
                continue;
            }
            match groups.iter_mut().find(|group| group[0].mixes && binding.mixes) {
                Some(group) => group.push(binding.clone()),
                None => groups.push(vec![binding.clone()]),
            }
        }
        let new = |bindings: Vec<Binding>| Self {
            prefixes: bindings.iter().map(|it| it.prefix.clone()).collect(),
            bindings,
        };
        groups.into_iter().map(new).collect()
    }
}

#[derive(Clone, Debug, Hash, PartialEq)]
pub enum Link {
    /// It is all in its headers, or in cudart.
    Nothing,
    Driver,
    /// A shared library.
    File(PathBuf),
    /// A static library.
    Archive(PathBuf),
    /// It is yet to be looked for, or the linker does that.
    Name(String),
}

impl Link {
    /// For a name or a path that `other_library` was given.
    fn of_other(library: &Path, toolkit: &Toolkit) -> Result<Self> {
        let text = library.to_string_lossy();
        if is_name(&text) && !(text.contains('.') && library.is_file()) {
            let in_toolkit = shared_object(&toolkit.lib_dir, &text);
            return Ok(in_toolkit.map_or(Self::Name(text.to_string()), Self::File));
        }
        match std::path::absolute(library) {
            Ok(file) if file.is_file() && text.ends_with(".a") => Ok(Self::Archive(file)),
            Ok(file) if file.is_file() => Ok(Self::File(file)),
            _ => Err(Error::new(
                format!("the library {text:?} does not exist"),
                "build it first, or give `other_library` a name for the linker, such as `nccl`, or the path of a `.so` or `.a` file",
            )),
        }
    }

    /// Which of NVIDIA's shared libraries it is, if any.
    pub fn loadable(&self) -> Option<Loadable> {
        let is_shared = matches!(self, Self::Driver | Self::File(_));
        loadable().find(|library| is_shared && self.is_of(library.name))
    }

    /// Whether it is the library that `Build::library` knows by this name.
    pub fn is_of(&self, name: &str) -> bool {
        match self {
            Self::Nothing => false,
            Self::Driver => name == "cuda",
            Self::Name(own) => own == name,
            Self::File(file) | Self::Archive(file) => {
                file_name(file).starts_with(&format!("lib{name}."))
            }
        }
    }
}

/// One of the libraries that `Build::library` knows, and that is a file of its own.
#[derive(Clone, Copy)]
pub struct Loadable {
    pub name: &'static str,
    /// A function that each of its versions has.
    pub anchor: &'static str,
}

fn loadable() -> impl Iterator<Item = Loadable> {
    KNOWN.iter().filter_map(|known| Some(Loadable { name: known.name, anchor: known.anchor? }))
}

/// The name for `Build::library` of the library that has a C function: `cublas` for `cublasSgemm_v2`.
pub fn that_defines(symbol: &str) -> Option<&'static str> {
    let has = |name: &&str| {
        let prefix = if *name == "cuda" { "cu" } else { name };
        symbol.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(char::is_uppercase))
    };
    // A function of `cublasLt` starts with `cublas` too.
    loadable().map(|library| library.name).filter(has).max_by_key(|name| name.len())
}

/// The names of the optional libraries as `Build::library` spells them. Each is there once.
pub fn optional(settings: &Settings) -> Result<Vec<&'static str>> {
    let mut names = Vec::new();
    for typed in &settings.optional_libraries {
        let Some(library) = loadable().find(|it| it.name.eq_ignore_ascii_case(typed.trim())) else {
            let known = Vec::from_iter(loadable().map(|library| library.name)).join(", ");
            return Err(Error::new(
                format!("{typed:?} is no library that `optional_library` knows"),
                format!(
                    "name one of {known}. NVTX and the interop headers have no file to open, so give those to `library`"
                ),
            ));
        };
        if !names.contains(&library.name) {
            names.push(library.name);
        }
    }
    Ok(names)
}

/// A library that `Build::library` knows.
#[derive(Clone, Copy)]
struct KnownLibrary {
    name: &'static str,
    header: &'static str,
    /// As in `Binding`.
    prefix: &'static str,
    /// As in `Loadable`. A library that has no file of its own has none.
    anchor: Option<&'static str>,
    package: Package,
}

#[derive(Clone, Copy)]
enum Package {
    /// `pip` lists parts of the `cuda-toolkit` wheel. pip would take those that a part needs from the
    /// newest toolkit, unless they are named too.
    Toolkit { pip: &'static str, conda: &'static str },
    /// It comes with the runtime, but needs the headers of this Debian package.
    System(&'static str),
}

#[rustfmt::skip]
const KNOWN: [KnownLibrary; 12] = [
    KnownLibrary::new("cublas", "cublas_v2.h", "cublas", Some("cublasCreate_v2"), Package::Toolkit { pip: "cublas", conda: "libcublas-dev" }),
    KnownLibrary::new("cublasLt", "cublasLt.h", "cublasLt", Some("cublasLtCreate"), Package::Toolkit { pip: "cublas", conda: "libcublas-dev" }),
    KnownLibrary::new("cufft", "cufft.h", "cufft", Some("cufftCreate"), Package::Toolkit { pip: "cufft,nvjitlink", conda: "libcufft-dev" }),
    KnownLibrary::new("curand", "curand.h", "curand", Some("curandCreateGenerator"), Package::Toolkit { pip: "curand", conda: "libcurand-dev" }),
    KnownLibrary::new("cusparse", "cusparse.h", "cusparse", Some("cusparseCreate"), Package::Toolkit { pip: "cusparse,nvjitlink", conda: "libcusparse-dev" }),
    KnownLibrary::new("cusolver", "cusolverDn.h", "cusolver", Some("cusolverDnCreate"), Package::Toolkit { pip: "cusolver,cublas,cusparse,nvjitlink", conda: "libcusolver-dev" }),
    KnownLibrary::new("nvrtc", "nvrtc.h", "nvrtc", Some("nvrtcVersion"), Package::Toolkit { pip: "nvrtc", conda: "cuda-nvrtc-dev" }),
    KnownLibrary::new("nvtx", "nvtx3/nvToolsExt.h", "nvToolsExt", None, Package::Toolkit { pip: "nvtx", conda: "cuda-nvtx-dev" }),
    KnownLibrary::new("cuda", "cuda.h", "cuda.h", Some("cuInit"), Package::Toolkit { pip: "cudart", conda: "cuda-cudart-dev" }),
    KnownLibrary::new("gl_interop", "cuda_gl_interop.h", "cuda_gl_interop", None, Package::System("libgl-dev")),
    KnownLibrary::new("egl_interop", "cuda_egl_interop.h", "cuda_egl_interop", None, Package::System("libegl-dev")),
    KnownLibrary::new("vdpau_interop", "cuda_vdpau_interop.h", "cuda_vdpau_interop", None, Package::System("libvdpau-dev")),
];

impl KnownLibrary {
    const fn new(
        name: &'static str,
        header: &'static str,
        prefix: &'static str,
        anchor: Option<&'static str>,
        package: Package,
    ) -> Self {
        Self { name, header, prefix, anchor, package }
    }

    fn remedy(&self, toolkit: &Toolkit) -> String {
        let (major, minor) = toolkit.version;
        match self.package {
            Package::System(package) => {
                format!("install the system's headers for it (`{package}` on Debian and Ubuntu)")
            }
            Package::Toolkit { pip, conda } => format!(
                "install pip's `cuda-toolkit[{pip}]=={major}.{minor}.*` or conda's \
                 `{conda} cuda-version={major}.{minor}` into that toolkit; \
                 for one that `scripts/with-cuda` installed, run `scripts/toolkit chosen {}`",
                self.name
            ),
        }
    }
}

impl Binding {
    pub fn known(typed: &str, toolkit: &Toolkit) -> Result<Self> {
        let Some(known) = KNOWN.iter().find(|known| known.name.eq_ignore_ascii_case(typed.trim()))
        else {
            let names = KNOWN.map(|known| known.name).join(", ");
            let help =
                format!("name one of {names}; for any other, use `other_library(header, library)`");
            return Err(Error::new(format!("{typed:?} is no library that `library` knows"), help));
        };
        let (KnownLibrary { name, header, prefix, .. }, remedy) = (*known, known.remedy(toolkit));
        let missing = |what: &str| {
            Error::new(format!("the toolkit at {} has no {what}", toolkit.root.display()), &remedy)
        };
        if !toolkit.include.iter().any(|folder| folder.join(header).is_file()) {
            return Err(missing(header));
        }
        let link = match (name, known.anchor) {
            ("cuda", _) => Link::Driver,
            (_, None) => Link::Nothing,
            _ => Link::File(
                shared_object(&toolkit.lib_dir, name)
                    .ok_or_else(|| missing(&format!("library {name}")))?,
            ),
        };
        let (header, prefix, mixes) =
            (header.to_owned(), prefix.to_owned(), matches!(link, Link::File(_)));
        Ok(Self { header, prefix, link, wheel: None, remedy, mixes })
    }

    pub fn other(other: &OtherLibrary, settings: &Settings, toolkit: &Toolkit) -> Result<Self> {
        let (header, file) = (&other.header, file_name(&other.header));
        // `cudnn.h` brings `cudnn_ops.h`.
        let prefix = file.split(['_', '.']).next().unwrap_or_default().to_owned();
        let link = Link::of_other(&other.library, toolkit)?;
        let wheel = match &link {
            Link::Name(name) => wheel_of(name, header, settings, toolkit),
            _ => None,
        };
        let header = shell_safe(&header.canonicalize().unwrap_or(header.to_owned()))?;
        if prefix.is_empty() || header.contains('>') {
            return Err(Error::new(
                format!("{header:?} cannot name a header"),
                "give `other_library` one such as `nccl.h`",
            ));
        }
        let remedy =
            "install that library's headers, and name their folder with `include`".to_owned();
        Ok(Self { header, prefix, link, wheel, remedy, mixes: false })
    }
}

/// Whether it could follow `-l`. A dot is then part of a version, as in `glib-2.0`.
fn is_name(text: &str) -> bool {
    let is_word = text.chars().all(|c| c.is_ascii_alphanumeric() || "_-+.".contains(c));
    let mut after_dots = text.split('.').skip(1);
    !text.is_empty() && is_word && after_dots.all(|it| it.starts_with(|c: char| c.is_ascii_digit()))
}

/// If pip installed the toolkit, the folders beside it: `nvidia/nccl` is beside `nvidia/cu13`.
pub fn wheels(toolkit: &Toolkit) -> Vec<PathBuf> {
    let root = toolkit.root.canonicalize().unwrap_or_default();
    let nvidia = root.parent().filter(|folder| folder.ends_with("nvidia"));
    let entries = nvidia.into_iter().flat_map(std::fs::read_dir).flatten().flatten();
    // Another of the form `cu13` is another toolkit.
    let is_toolkit = |wheel: &Path| wheel.join("include/cuda_runtime.h").exists();
    entries.map(|entry| entry.path()).filter(|wheel| !is_toolkit(wheel)).collect()
}

/// The wheel that has a library. It is passed over if the user names another copy of its header,
/// which may be of another version.
fn wheel_of(name: &str, header: &Path, settings: &Settings, toolkit: &Toolkit) -> Option<PathBuf> {
    let has_it = |wheel: &PathBuf| shared_object(&wheel.join("lib"), name).is_some();
    let wheel = wheels(toolkit).into_iter().filter(has_it).min()?;
    // A folder is the rest of such a flag, or a whole one that follows it.
    let of_flags = settings.flags.iter().map(|flag| {
        Path::new(
            flag.trim_start_matches("-I").trim_start_matches("-isystem").trim_start_matches('='),
        )
    });
    let folders = settings.includes.iter().map(PathBuf::as_path).chain(of_flags);
    let places = [header.to_owned()].into_iter().chain(folders.map(|it| it.join(header)));
    let users = places.flat_map(|path| path.canonicalize()).next();
    let own = wheel.join("include").join(file_name(header)).canonicalize().ok();
    users.zip(own).is_none_or(|(users, own)| users == own).then_some(wheel)
}

/// The file that the loader will ask for. Wheels have only that one, with its major version.
pub fn shared_object(folder: &Path, name: &str) -> Option<PathBuf> {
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
