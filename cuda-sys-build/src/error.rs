//! A build failure: its cause and its remedy.

use std::path::Path;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug)]
pub struct Error {
    cause: String,
    help: String,
    /// A compiler's first error, with its file and line.
    headline: Option<String>,
}

impl Error {
    pub fn new(cause: impl AsRef<str>, help: impl AsRef<str>) -> Self {
        let (cause, help) = (cause.as_ref().trim_end().to_owned(), help.as_ref().to_owned());
        Self { cause, help, headline: None }
    }

    pub fn with_headline(self, headline: Option<&str>) -> Self {
        Self { headline: headline.map(str::to_owned), ..self }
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
    result.unwrap_or_else(|Error { cause, help, headline }| {
        // Cargo shows this first, and the script's stderr only after all of its stdout.
        if let Some(headline) = headline {
            println!("cargo::error={headline}");
        }
        eprintln!("error: {cause}\nhelp: {help}");
        std::process::exit(1)
    })
}
