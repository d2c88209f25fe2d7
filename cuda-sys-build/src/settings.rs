//! What the user has told a `Build`.

use std::path::PathBuf;

use crate::error::Error;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub sources: Vec<Source>,
    pub instances: Vec<String>,
    pub classes: Vec<String>,
    pub ported: Vec<String>,
    pub libraries: Vec<String>,
    /// These are among `libraries` too.
    pub optional_libraries: Vec<String>,
    pub other_libraries: Vec<OtherLibrary>,
    pub files: Vec<PathBuf>,
    pub headers: Vec<PathBuf>,
    pub includes: Vec<PathBuf>,
    pub defines: Vec<Define>,
    pub flags: Vec<String>,
    pub architectures: Option<String>,
    pub relocatable_device_code: bool,
    pub per_thread_default_stream: bool,
    /// The first one that a method has found. It is reported when the `Build` is compiled.
    pub mistake: Option<Error>,
}

#[derive(Clone, Debug)]
pub struct Source {
    pub path: PathBuf,
    pub options: Options,
}

/// What one file gets after the `Build`'s own flags.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    /// For nvcc.
    pub flags: Vec<String>,
    /// For the host compiler, which also preprocesses device code.
    pub host_flags: Vec<String>,
    pub defines: Vec<Define>,
    /// For a file that a list of commands has for a C or C++ compiler, and not for nvcc.
    pub listed: Option<ListedCompiler>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ListedCompiler {
    pub program: PathBuf,
    /// It takes the file for C, and not for C++.
    pub is_c: bool,
}

#[derive(Clone, Debug)]
pub struct OtherLibrary {
    pub header: PathBuf,
    pub library: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Define {
    pub name: String,
    pub value: String,
}

impl Define {
    pub fn directive(&self) -> String {
        format!("#define {} {}\n", self.name, self.value)
    }
}
