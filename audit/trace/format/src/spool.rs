//! What passes between `audit` and the tracer, through the folder that the tracer is in.
//!
//! Process 1 writes its lines to the file `1`, its *spool*, and the bytes of its data to `1.data`.

use std::fmt;

/// The file that says how many bytes of data each process may keep.
pub const BUDGET_FILE: &str = "budget";
/// The file that has the name by which CUPTI is loaded.
pub const CUPTI_FILE: &str = "cupti";

/// A line of a spool.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Spooled<'a> {
    /// One return address of the site that the next call is the first to use: an offset in a file.
    Frame { offset: u64, module: &'a str },
    /// A line of data that was read after its call. `call` counts the process's calls from 1.
    Late { call: u64, line: &'a str },
    /// A kernel that has been used: its mangled name, and its name in the trace.
    Kernel { symbol: &'a str, name: &'a str },
    /// Why the tracer stopped. It is the last line.
    Stop(&'a str),
    /// A line of the trace, in which a site has the process's own number.
    Line(&'a str),
}

impl fmt::Display for Spooled<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Frame { offset, module } => write!(out, "&{offset:x} {module}"),
            Self::Late { call, line } => write!(out, ">{call} {line}"),
            Self::Kernel { symbol, name } => write!(out, "*{symbol} {name}"),
            Self::Stop(cause) => write!(out, "!{cause}"),
            Self::Line(line) => out.write_str(line),
        }
    }
}

impl<'a> Spooled<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        Some(match text.split_at_checked(1) {
            Some(("&", rest)) => {
                let (offset, module) = rest.split_once(' ')?;
                Self::Frame { offset: u64::from_str_radix(offset, 16).ok()?, module }
            }
            Some((">", rest)) => {
                let (call, line) = rest.split_once(' ')?;
                Self::Late { call: call.parse().ok()?, line }
            }
            Some(("*", rest)) => {
                let (symbol, name) = rest.split_once(' ')?;
                Self::Kernel { symbol, name }
            }
            Some(("!", cause)) => Self::Stop(cause),
            _ => Self::Line(text),
        })
    }
}
