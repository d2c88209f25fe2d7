//! Runs a program with the tracer in it, and saves the trace.
//!
//! `launch` starts the program, with `input` and `output` for its standard streams, and `waiting`
//! passes it the `signals`. When it has ended, `collect` joins what its processes wrote. On the way,
//! the debug information gives `sites` its lines of source, and `declarations` and `dwarf` its types.

mod collect;
mod declarations;
mod dwarf;
mod input;
mod launch;
mod output;
pub mod signals;
mod sites;
mod waiting;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

pub use input::Input;
pub use launch::{Run, Tracer};

use crate::Result;
use crate::options::{Echo, Recording};

/// Traces the command, and then ends as the program did.
pub fn trace(output: &Path, command: &[OsString], recording: &Recording) -> Result<ExitCode> {
    let is_output =
        |word: &OsString| std::fs::canonicalize(word).ok() == output.canonicalize().ok();
    if output.exists() && command.iter().any(is_output) {
        return Err(format!(
            "{} is both the trace and part of the command\nhelp: give -o another name",
            output.display()
        ));
    }
    signals::stand_guard()?;
    let run = Tracer::new(output, recording)?.run(command, &Input::Inherited, Echo::On)?;
    if run.calls == 0 && run.status.code().is_some() {
        eprintln!(
            "warning: no runtime call was traced: the program made none, or found no driver or GPU"
        );
    }
    Ok(signals::imitate(run.status))
}
