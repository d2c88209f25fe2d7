//! What an audit that was built without the tracer says.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use crate::Result;
use crate::options::{Leniency, Programs, Recording};

const PROBLEM: &str = concat!(env!("PROBLEM"), "\n", env!("HELP"));

pub fn trace(_: &Path, _: &[OsString], _: &Recording) -> Result<ExitCode> {
    Err(PROBLEM.to_owned())
}

pub fn compare(_: &Programs, _: &Recording, _: &Leniency) -> Result<crate::Report> {
    Err(PROBLEM.to_owned())
}
