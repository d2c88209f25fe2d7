//! A file that a `Build` was given.

use std::path::Path;

use crate::error::{self, Result};
use crate::libraries::{Binding, LibraryHeaders, Link};
use crate::nvcc::Language;
use crate::resolve::Style;
use crate::settings::{Options, Source};
use crate::system::shell_safe;

/// A library's header is read as plain C++, where CUDA's headers would make `__global__` nothing.
/// This is how `read` knows a kernel.
const MARK_KERNELS: &str = r#"#undef __global__
#ifdef __clang__
#define __global__ __attribute__((annotate("cuda global")))
#else
#define __global__
#endif
"#;

static NO_OPTIONS: Options =
    Options { flags: Vec::new(), host_flags: Vec::new(), defines: Vec::new(), listed: None };

/// A file, and the method of `Build` that it came by.
#[derive(Clone, Copy)]
pub enum Input<'a> {
    Source(&'a Source),
    File(&'a Path),
    Libraries(&'a LibraryHeaders),
}

impl<'a> Input<'a> {
    /// As the user wrote it.
    pub fn path(self) -> &'a Path {
        match self {
            Self::Source(source) => &source.path,
            Self::File(path) => path,
            Self::Libraries(headers) => headers.bindings[0].header.as_ref(),
        }
    }

    /// What it has beside the `Build`'s flags.
    pub fn options(self) -> &'a Options {
        if let Self::Source(source) = self { &source.options } else { &NO_OPTIONS }
    }

    pub fn has_options(self) -> bool {
        *self.options() != NO_OPTIONS
    }

    pub fn language(self) -> Language {
        if let Some(compiler) = &self.options().listed {
            return if compiler.is_c { Language::C } else { Language::Cpp };
        }
        let extension = self.path().extension().and_then(|extension| extension.to_str());
        match (self, extension) {
            (Self::Libraries(_), _) | (_, Some("cpp" | "cc" | "cxx")) => Language::Cpp,
            (_, Some("c")) => Language::C,
            _ => Language::Cuda,
        }
    }

    /// The libraries whose headers it stands for. There are none for a file of the user's.
    pub fn bindings(self) -> &'a [Binding] {
        if let Self::Libraries(headers) = self { &headers.bindings } else { &[] }
    }

    pub fn is_driver_api(self) -> bool {
        self.bindings().iter().any(|binding| binding.link == Link::Driver)
    }

    /// The lines that include it.
    pub fn includes(self) -> Result<String> {
        if let Self::Libraries(headers) = self {
            let lines = headers.bindings.iter().map(|it| format!("#include <{}>\n", it.header));
            return Ok(MARK_KERNELS.to_owned() + &lines.collect::<String>());
        }
        // `Dialect` has `__FILE__` leave out a folder that ends like this.
        let folder = std::env::current_dir().map_err(error::io(self.path()))?.join(".");
        Ok(format!("#include \"{}\"\n", shell_safe(&folder.join(self.path()))?))
    }

    pub fn style(self, is_compiled_as_c: bool) -> Style {
        match self {
            Self::Libraries(_) => Style::Binding { is_driver_api: self.is_driver_api() },
            _ if is_compiled_as_c => Style::C,
            _ => Style::Cpp,
        }
    }
}
