//! What the user has told a `Build`.

use std::path::PathBuf;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub sources: Vec<PathBuf>,
    pub instances: Vec<String>,
    pub libraries: Vec<String>,
    pub other_libraries: Vec<OtherLibrary>,
    pub files: Vec<PathBuf>,
    pub headers: Vec<PathBuf>,
    pub includes: Vec<PathBuf>,
    pub defines: Vec<Define>,
    pub flags: Vec<String>,
    pub architectures: Option<String>,
    pub relocatable_device_code: bool,
    pub per_thread_default_stream: bool,
}

#[derive(Clone, Debug)]
pub struct OtherLibrary {
    pub header: PathBuf,
    pub library: PathBuf,
}

#[derive(Clone, Debug)]
pub struct Define {
    pub name: String,
    pub value: String,
}
