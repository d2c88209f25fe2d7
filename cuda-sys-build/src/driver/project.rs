//! What all of a library's files share.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::error::{self, Result};
use crate::libraries::{Binding, LibraryHeaders};
use crate::nvcc::for_host;
use crate::read::Wishes;
use crate::settings::Settings;
use crate::system::{self, digest, from_cargo, version_of};
use crate::toolkit::Toolkit;
use crate::write;

/// What `use cuda_sys::*` brings beside the generated names.
const WRITTEN_NAMES: [&str; 7] =
    ["Texel", "KernelParam", "per_thread", "cuda_fp16", "cuda_bf16", "cuda_fp8", "cuda_complex"];

pub struct Project<'a> {
    pub name: &'a str,
    pub toolkit: &'a Toolkit,
    /// With the include folders of the libraries that pip has installed.
    pub settings: Settings,
    /// Cargo's `OUT_DIR`, and the folder in it for this library's own files.
    pub out: PathBuf,
    pub scratch: PathBuf,
    /// The header that comes before each file.
    pub prelude: PathBuf,
    /// Differs for each library of each version of each crate.
    pub suffix: String,
    /// These two are real paths.
    pub headers: Vec<PathBuf>,
    pub toolkit_folders: Vec<PathBuf>,
    pub wishes: Wishes,
    /// All that are to be linked. Several may have one header.
    pub bindings: Vec<Binding>,
    /// The names of the libraries that are opened at their first use.
    pub optional: Vec<&'static str>,
    pub library_headers: Vec<LibraryHeaders>,
    /// What `use cuda_sys::*` brings.
    pub runtime_names: HashSet<String>,
    /// Changes with the build script, and so with this crate's code.
    pub script_version: String,
}

impl<'a> Project<'a> {
    pub fn new(settings: &Settings, name: &'a str, toolkit: &'a Toolkit) -> Result<Self> {
        let out = PathBuf::from(from_cargo("OUT_DIR"));
        let scratch = out.join(format!("{name}.objects"));
        let prelude = scratch.join("cuda_sys_prelude.h");
        system::create_folder(&scratch)?;
        system::write(&prelude, write::cpp::PRELUDE)?;

        let mut settings = settings.clone();
        let optional = crate::libraries::optional(&settings)?;
        let bindings = bindings(&settings, toolkit)?;
        for wheel in bindings.iter().flat_map(|binding| &binding.wheel) {
            settings.flags.extend(for_host(&format!("-isystem{}/include", wheel.display()))?);
        }
        let names = system::read(&toolkit.names)?;
        Ok(Self {
            headers: real_paths(&settings.headers)?,
            wishes: Wishes::new(&settings.instances, &settings.classes, &settings.ported)?,
            script_version: std::env::current_exe()
                .map(|path| version_of(&path))
                .unwrap_or_default(),
            suffix: suffix(name, &out),
            runtime_names: names.lines().chain(WRITTEN_NAMES).map(str::to_owned).collect(),
            toolkit_folders: real_paths(&toolkit.include)?,
            library_headers: LibraryHeaders::group(&bindings),
            bindings,
            optional,
            settings,
            name,
            toolkit,
            out,
            scratch,
            prelude,
        })
    }

    pub fn has_several_files(&self) -> bool {
        self.settings.sources.len() + self.settings.files.len() > 1
    }
}

fn real_paths(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    paths.iter().map(|path| path.canonicalize().map_err(error::io(path))).collect()
}

fn bindings(settings: &Settings, toolkit: &Toolkit) -> Result<Vec<Binding>> {
    let known = settings.libraries.iter().map(|name| Binding::known(name, toolkit));
    let others = settings.other_libraries.iter().map(|it| Binding::other(it, settings, toolkit));
    known.chain(others).collect()
}

fn suffix(name: &str, out: &Path) -> String {
    // Cargo names the folder above OUT_DIR after the package, its source and its features.
    let build_folder = out.parent().and_then(Path::file_name);
    let (package, version) = (from_cargo("CARGO_PKG_NAME"), from_cargo("CARGO_PKG_VERSION"));
    format!("cs{}", digest((build_folder, package, version, name)))
}
