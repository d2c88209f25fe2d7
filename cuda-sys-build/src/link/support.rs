//! The C++ of our own that a library may need.

use super::{Object, Target, symbols};
use crate::cache;
use crate::error::Result;
use crate::system::{self, digest, version_of};

#[derive(Clone, Copy)]
pub enum SupportObject<'a> {
    /// Reports an exception that would reach Rust.
    Escaped,
    /// Is behind `run_c_main`.
    Main,
    /// Is behind the anchor, and takes some of the program's calls.
    Hooks,
    /// Takes the names that several libraries define, with its text.
    Ambiguous(&'a str),
    /// The library's guards, with their text.
    Guards(&'a str),
    /// Looks up the functions of the library of this name.
    Lazy { name: &'a str, text: &'a str },
    /// Opens these libraries for NVRTC.
    NvrtcBuiltins(&'a [String]),
}

impl SupportObject<'_> {
    /// Whether `objects` use it, or may have it used.
    pub fn is_needed(self, target: &Target, objects: &[Object]) -> bool {
        let mut symbols = objects.iter().flat_map(|object| &object.symbols);
        match self {
            // The symbols of MSVC's objects are not known.
            Self::Escaped => {
                target.nvcc.host.is_msvc || symbols.any(|it| it.name == "cuda_sys_escaped")
            }
            Self::Guards(_) | Self::Ambiguous(_) | Self::Lazy { .. } => true,
            Self::Hooks => target.dialect.objcopy.is_some(),
            Self::Main => symbols.any(|symbol| symbol.name == "main" && symbol.is_shared()),
            Self::NvrtcBuiltins(names) => !names.is_empty(),
        }
    }

    /// It is compiled by nvcc's host compiler, without the flags that are for the user's code.
    pub fn object(self, target: &Target) -> Result<Object> {
        let (name, text) = match self {
            Self::Escaped => ("escaped", include_str!("support/escaped.cpp").to_owned()),
            Self::Main => ("main", include_str!("support/main.cpp").to_owned()),
            Self::NvrtcBuiltins(names) => {
                let code = include_str!("support/nvrtc.cpp");
                ("nvrtc", format!("#define NAMES \"{}\"\n{code}", names.join("\", \"")))
            }
            Self::Hooks => ("hooks", include_str!("support/hooks.cpp").to_owned()),
            Self::Ambiguous(text) => ("ambiguous", text.to_owned()),
            Self::Lazy { name, text } => (&*format!("lazy_{name}"), text.to_owned()),
            Self::Guards(text) => ("guards", text.to_owned()),
        };
        let folder = target.scratch.join(name);
        let [source, path, record] =
            ["support.cpp", "support.o", "record"].map(|file| folder.join(file));
        let key = || digest((&text, &target.dialect.key, version_of(&path)));
        if cache::load::<()>(&record, &key()).is_none() {
            system::create_folder(&folder)?;
            system::write(&source, &text)?;
            let mut command =
                target.nvcc.host.command(target.dialect.host_compiler(), &source, &path);
            system::output(
                &mut command,
                "install the host compiler's C++ library and its headers",
            )?;
            cache::save(&record, &key(), &())?;
        }
        let symbols = symbols(&path, target.dialect)?;
        Ok(Object { path, symbols, exported: Default::default(), tag: name.to_owned() })
    }
}
