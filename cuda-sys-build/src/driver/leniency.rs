//! Sources that plain nvcc would not build, but that released programs rely on.
//!
//! Such a source is compiled in `Manner::Lenient`, with a warning. It may be a `.c` file that is
//! really CUDA C++, or a file that uses `FILE` or `std::exception` without their headers. Likewise, a
//! `define` whose name breaks CUDA's own headers comes after those.

use std::collections::HashSet;
use std::path::Path;

use super::input::{Input, Manner, STANDARD_HEADERS};
use super::unit::Product;
use crate::error::{Error, Result};
use crate::link::{self, Symbol};
use crate::model::Role;
use crate::nvcc::{Dialect, Language};
use crate::settings::Settings;
use crate::system;
use crate::toolkit::Toolkit;

/// An input, and how far the search for its manner has come.
pub struct Attempt<'a> {
    pub input: Input<'a>,
    /// Why it is lenient, or was tried that way.
    cause: Option<Cause>,
}

enum Cause {
    /// It does not compile as nvcc would compile it.
    Failure(Error),
    /// It is C, and shares this function with C++ code that does not say `extern "C"`.
    SharedName(String),
    /// It is C, and calls this function, which only CUDA C++ has without a declaration.
    Undeclared(String),
}

impl<'a> Attempt<'a> {
    pub fn new(input: Input<'a>) -> Self {
        Self { input, cause: None }
    }

    fn set(&mut self, manner: Manner) {
        if let Input::Source(source, _) = self.input {
            self.input = Input::Source(source, manner);
        }
    }

    /// Whether `after_failure` may find another way. If not, the error ends the build at once.
    pub fn can_recover(&self, error: &Error, dialect: &Dialect) -> bool {
        match (&self.cause, self.input) {
            (Some(_), input) => input.manner() == Manner::Lenient,
            (None, Input::Source(..)) if self.input.language() == Language::C => {
                error.headline().is_some()
            }
            (None, Input::Source(..)) => {
                error.headline().is_some_and(|it| names_standard_item(it, dialect))
            }
            _ => false,
        }
    }

    /// Changes the manner for the next try, or returns the error that helps the user most.
    pub fn after_failure(&mut self, error: Error) -> Result<()> {
        match &self.cause {
            None => {
                self.cause = Some(Cause::Failure(error));
                self.set(Manner::Lenient);
            }
            Some(Cause::SharedName(_) | Cause::Undeclared(_)) => self.set(Manner::AsByNvcc),
            Some(Cause::Failure(_)) if self.has_device_code() => return Err(error),
            Some(Cause::Failure(first)) => return Err(first.clone()),
        }
        Ok(())
    }

    fn has_device_code(&self) -> bool {
        let text = system::read(self.input.path()).unwrap_or_default();
        ["__global__", "__device__", "<<<"].iter().any(|word| text.contains(word))
    }

    pub fn warning(&self) -> Option<String> {
        let (file, is_c) = (self.input.path().display(), self.input.path().extension()? == "c");
        Some(match (self.cause.as_ref()?, self.input.manner()) {
            (Cause::Failure(error), _) if is_c => format!(
                "{file} is compiled as CUDA C++, since it does not compile as C: name it `.cu`, or mend {}",
                error.headline()?
            ),
            (Cause::Failure(error), _) => format!(
                "{file} is compiled after <stdio.h>, <stddef.h>, <new> and <exception>: include the one that it lacks, to mend {}",
                error.headline()?
            ),
            (Cause::Undeclared(name), Manner::Lenient) => format!(
                "{file} is compiled as CUDA C++, since C has no `{name}`: name it `.cu`, or declare that"
            ),
            (Cause::Undeclared(_), Manner::AsByNvcc) => return None,
            (Cause::SharedName(name), Manner::Lenient) => format!(
                "{file} is compiled as CUDA C++, since C++ code has `{name}` by its C++ name: declare it `extern \"C\"` there"
            ),
            (Cause::SharedName(name), Manner::AsByNvcc) => format!(
                "{file} is C, but C++ code has `{name}` by its C++ name: if the link fails, declare it `extern \"C\"` there"
            ),
        })
    }
}

/// Whether a compiler's error quotes a name that is somewhere in the standard headers.
fn names_standard_item(error: &str, dialect: &Dialect) -> bool {
    let words = |text: &str| -> HashSet<String> {
        text.split(|c: char| !c.is_alphanumeric() && c != '_').map(str::to_owned).collect()
    };
    let message = error.split_once("error").map_or("", |(_, message)| message);
    let quoted: Vec<&str> = message.split(['"', '\'', '‘', '’']).skip(1).step_by(2).collect();
    let mut names = words(&quoted.join(" "));
    names.retain(|name| name.len() > 2);
    !names.is_empty()
        && dialect
            .preprocess(STANDARD_HEADERS)
            .is_some_and(|text| !words(&text).is_disjoint(&names))
}

/// Makes each C file lenient that would not link with the C++ files. Returns whether there was one.
pub fn match_names(
    attempts: &mut [Attempt],
    products: &[Product],
    dialect: &Dialect,
) -> Result<bool> {
    let is_open =
        |attempt: &Attempt| attempt.input.language() == Language::C && attempt.cause.is_none();
    if !attempts.iter().any(is_open) {
        return Ok(false);
    }
    let symbols = || products.iter().flat_map(|product| &product.object.symbols);
    let defined: HashSet<&str> =
        symbols().filter(|it| it.is_shared()).map(|it| &*it.name).collect();
    let mut has_changed = false;
    for (attempt, c) in attempts.iter_mut().zip(products).filter(|(attempt, _)| is_open(attempt)) {
        attempt.cause = match shared_name(c, products, &defined)? {
            Some(name) => Some(Cause::SharedName(name)),
            None => undeclared(c, &defined, dialect)?.map(Cause::Undeclared),
        };
        if attempt.cause.is_some() {
            attempt.set(Manner::Lenient);
            has_changed = true;
        }
    }
    Ok(has_changed)
}

/// A function that the C compiler warned of as undeclared, and that neither the program nor the C
/// library has, such as CUDA's `max`.
fn undeclared(c: &Product, defined: &HashSet<&str>, dialect: &Dialect) -> Result<Option<String>> {
    let after = c
        .warnings
        .iter()
        .filter_map(|it| Some(it.split_once("implicit declaration of function ")?.1));
    let mut names: Vec<&str> =
        after.filter_map(|rest| rest.split(['\'', '‘', '’']).nth(1)).collect();
    names.retain(|name| !defined.contains(name));
    for library in ["libc.so.6", "libm.so.6"] {
        if !names.is_empty() {
            let functions = link::c_functions(dialect, library)?;
            names.retain(|name| !functions.contains(*name));
        }
    }
    Ok(names.first().map(|name| (*name).to_owned()))
}

/// If `error` lies in a header that comes before the user's file, tries `late`, as a define such as
/// `T` may be the cause.
pub fn with_late_defines(
    error: Error,
    settings: &Settings,
    toolkit: &Toolkit,
    late: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let is_installed =
        |line: &&str| line.starts_with("/usr/") || Path::new(line).starts_with(&toolkit.root);
    let headline = error.headline().filter(is_installed).filter(|_| !settings.defines.is_empty());
    let Some(headline) = headline else { return Err(error) };
    late().map_err(|_| error.clone())?;
    system::warn(&[format!(
        "the defines come after CUDA's headers, which one of them breaks as a `-D`: give it another name, to mend {headline}"
    )]);
    Ok(())
}

/// A function of the user's that one of `c` and another file calls, and only the other defines,
/// under its C name in one and its C++ name in the other.
fn shared_name(
    c: &Product,
    products: &[Product],
    defined: &HashSet<&str>,
) -> Result<Option<String>> {
    let functions =
        c.decls.iter().filter(|decl| decl.role == Role::Listed && decl.overload.is_some());
    let names: HashSet<&str> = functions.map(|decl| &*decl.name).collect();
    let is_missing = |symbol: &Symbol| !symbol.is_defined() && !defined.contains(&*symbol.name);
    for other in products.iter().filter(|other| other.id != c.id) {
        for mangled in &other.object.symbols {
            let Some(name) =
                link::global_function(&mangled.name).filter(|name| names.contains(name))
            else {
                continue;
            };
            let Some(plain) = c.object.symbols.iter().find(|symbol| symbol.name == name) else {
                continue;
            };
            let is_called = match (plain.is_shared(), mangled.is_strong()) {
                (true, _) if is_missing(mangled) => {
                    link::is_used(&other.object.path, &mangled.name)?
                }
                (_, true) if is_missing(plain) => link::is_used(&c.object.path, name)?,
                _ => false,
            };
            if is_called {
                return Ok(Some(name.to_owned()));
            }
        }
    }
    Ok(None)
}
