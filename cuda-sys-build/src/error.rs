//! A build failure: its cause and its remedy.

use std::path::Path;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug)]
pub struct Error(String);

impl Error {
    pub fn new(cause: impl AsRef<str>, help: impl AsRef<str>) -> Self {
        Self(format!("error: {}\nhelp: {}", cause.as_ref().trim_end(), help.as_ref()))
    }
}

/// For `map_err`: names the file that could not be read or written.
pub fn io(path: &Path) -> impl FnOnce(std::io::Error) -> Error {
    move |error| {
        Error::new(
            format!("{}: {error}", path.display()),
            "check its permissions and the disk's free space",
        )
    }
}

pub fn or_exit<T>(result: Result<T>) -> T {
    result.unwrap_or_else(|Error(message)| {
        eprintln!("{message}");
        std::process::exit(1)
    })
}
