//! A build failure: its cause and its remedy.

use std::fmt;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug)]
pub struct Error {
    pub cause: String,
    pub help: String,
}

impl Error {
    pub fn new(cause: impl Into<String>, help: impl Into<String>) -> Self {
        Self { cause: cause.into(), help: help.into() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "error: {}\nhelp: {}", self.cause, self.help)
    }
}

/// For `map_err`: names the file that could not be read or written.
pub fn io(path: &std::path::Path) -> impl FnOnce(std::io::Error) -> Error {
    move |error| {
        Error::new(
            format!("{}: {error}", path.display()),
            "check the file's permissions and that the disk has room",
        )
    }
}
