//! A file that a `Build` was given.

use std::path::Path;

use crate::error::{self, Result};
use crate::libraries::{Binding, Link};
use crate::nvcc::Language;
use crate::resolve::Style;
use crate::system::shell_safe;

/// A file, and the method of `Build` that it came by.
#[derive(Clone, Copy)]
pub enum Input<'a> {
    Source(&'a Path),
    File(&'a Path),
    Binding(&'a Binding),
}

impl<'a> Input<'a> {
    /// As the user wrote it.
    pub fn path(self) -> &'a Path {
        match self {
            Self::Source(path) | Self::File(path) => path,
            Self::Binding(binding) => binding.header.as_ref(),
        }
    }

    pub fn language(self) -> Language {
        let extension = self.path().extension().and_then(|extension| extension.to_str());
        match (self, extension) {
            // As with plain nvcc, the host compiler alone compiles C++.
            (Self::Source(_), Some("cpp" | "cc" | "cxx")) | (Self::Binding(_), _) => Language::Cpp,
            _ => Language::Cuda,
        }
    }

    pub fn is_driver_api(self) -> bool {
        matches!(self, Self::Binding(Binding { link: Link::Driver, .. }))
    }

    pub fn include_line(self) -> Result<String> {
        if let Self::Binding(binding) = self {
            return Ok(format!("#include <{}>\n", binding.header));
        }
        let absolute = std::path::absolute(self.path()).map_err(error::io(self.path()))?;
        Ok(format!("#include \"{}\"\n", shell_safe(&absolute)?))
    }

    pub fn style(self) -> Style {
        match self {
            Self::Source(_) => Style::Source,
            Self::File(_) => Style::Header,
            Self::Binding(_) => Style::Binding { is_driver_api: self.is_driver_api() },
        }
    }
}
