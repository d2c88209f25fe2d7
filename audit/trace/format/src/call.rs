//! The line of a call.

use std::fmt;

use crate::functions::{Action, family};
use crate::table::row_of;
use crate::token::{Token, Tokens};
use crate::value::Value;

#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Call<'a> {
    pub thread: Thread,
    /// The function of cuBLAS or another library that made this call for the program.
    pub library: Option<&'a str>,
    pub function: &'a str,
    /// What `Token::write` has made. It is `None` if the tracer had no layout for the call.
    pub arguments: Option<&'a str>,
    /// It is `Opaque` if the call was not decoded, or returns no status.
    pub status: Value<'a>,
    /// The number of the `Site` that made the call.
    pub site: Option<u32>,
}

/// Both are counted from 1. The names of objects hold only within one process.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Thread {
    pub process: u32,
    pub number: u32,
}

impl fmt::Display for Call<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.thread {
            Thread { process: 1, number } => write!(out, "{number} ")?,
            Thread { process, number } => write!(out, "{process}.{number} ")?,
        }
        if let Some(library) = self.library {
            write!(out, "{library}: ")?;
        }
        out.write_str(self.function)?;
        if let Some(arguments) = self.arguments {
            write!(out, "({arguments}) = {}", self.status)?;
        }
        match self.site {
            Some(site) => write!(out, " @{site}"),
            None => Ok(()),
        }
    }
}

impl<'a> Call<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let before_digits = line.trim_end_matches(|c: char| c.is_ascii_digit());
        let (line, site) = match before_digits.strip_suffix(" @") {
            Some(rest) => (rest, Some(line[before_digits.len()..].parse().ok()?)),
            None => (line, None),
        };
        let (thread, rest) = line.split_once(' ')?;
        let (process, number) = thread.split_once('.').unwrap_or(("1", thread));
        let thread = Thread { process: process.parse().ok()?, number: number.parse().ok()? };
        let (names, arguments, status) = match rest.split_once('(') {
            Some((names, rest)) => {
                let (arguments, status) = rest.rsplit_once(')')?;
                (names, Some(arguments), Value::parse(status.strip_prefix(" = ")?))
            }
            None => (rest, None, Value::Opaque),
        };
        let (library, function) = match names.rsplit_once(' ') {
            Some((library, function)) => (Some(library.strip_suffix(':')?), function),
            None => (None, names),
        };
        function.starts_with("cu").then_some(Self {
            thread,
            library,
            function,
            arguments,
            status,
            site,
        })
    }

    pub fn family(&self) -> &'a str {
        family(self.function)
    }

    /// What the function does, if it has a row.
    pub fn action(&self) -> Option<Action> {
        row_of(self.function).map(|row| row.action)
    }

    /// The function that the program itself called.
    pub fn called(&self) -> &'a str {
        self.library.unwrap_or(self.function)
    }

    pub fn is_launch(&self) -> bool {
        matches!(self.action(), Some(Action::LaunchesKernel | Action::LaunchesGraph))
    }

    pub fn is_copy(&self) -> bool {
        matches!(self.action(), Some(Action::Copies | Action::CopiesBetweenDevices))
    }

    pub fn is_not_ready(&self) -> bool {
        matches!(self.status, Value::Word("cudaErrorNotReady" | "CUDA_ERROR_NOT_READY"))
    }

    pub fn has_failed(&self) -> bool {
        let is_fine =
            matches!(self.status, Value::Word("cudaSuccess" | "CUDA_SUCCESS") | Value::Opaque);
        !is_fine && !self.is_not_ready()
    }

    pub fn tokens(&self) -> Tokens<'a> {
        Tokens::new(self.arguments.unwrap_or_default())
    }

    /// The first value under one of these names, at any depth.
    pub fn argument(&self, names: &[&str]) -> Option<Value<'a>> {
        let mut tokens = self.tokens();
        tokens.find(|token| token.name().is_some_and(|name| names.contains(&name)))?;
        tokens.find_map(Token::value)
    }

    /// The name of the kernel that the call concerns.
    pub fn kernel(&self) -> Option<&'a str> {
        // Most calls have no text at all, and need not be taken apart.
        if !self.arguments?.contains('"') {
            return None;
        }
        if let Value::Text(name) = self.argument(&["func", "f"])? { Some(name) } else { None }
    }
}
