//! A build failure: its cause and its remedy.

use std::fmt;
use std::path::Path;

pub type Result<T> = std::result::Result<T, Error>;

/// Why [`Build::try_compile`](crate::Build::try_compile) failed.
///
/// Print it with `{}`. That gives the cause, which may be several lines of a compiler's messages, and
/// then a line that starts with `help:` and says what to do.
#[derive(Clone, Debug)]
pub struct Error {
    cause: String,
    help: String,
    /// A compiler's first error, with its file and line.
    headline: Option<String>,
}

impl Error {
    pub(crate) fn new(cause: impl AsRef<str>, help: impl AsRef<str>) -> Self {
        let (cause, help) = (cause.as_ref().trim_end().to_owned(), help.as_ref().to_owned());
        Self { cause, help, headline: None }
    }

    pub(crate) fn with_headline(self, headline: Option<&str>) -> Self {
        Self { headline: headline.map(str::to_owned), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\nhelp: {}", self.cause, self.help)
    }
}

impl std::error::Error for Error {}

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
    result.unwrap_or_else(|error| {
        crate::cargo::print_warnings();
        // Cargo shows this first, and the script's stderr only after all of its stdout.
        if let Some(headline) = &error.headline {
            println!("cargo::error={headline}");
        }
        eprintln!("error: {error}");
        std::process::exit(1)
    })
}
