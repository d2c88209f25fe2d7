//! `audit compare`: traces two programs, and compares the traces.

use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};

use crate::Result;
use crate::diff::diff;
use crate::options::{Leniency, Recording};
use crate::read::Source;
use crate::record::{Input, Tracer, signals};

/// Traces both programs, one after the other, and returns whether they agree.
pub fn compare(
    programs: [&Path; 2],
    arguments: &[OsString],
    recording: &Recording,
    leniency: &Leniency,
) -> Result<bool> {
    let programs = [locate(programs[0])?, locate(programs[1])?];
    signals::stand_guard()?;
    // Not in the system's temporary folder, which may be in memory.
    let folder = tempfile::Builder::new().prefix("traces-").rand_bytes(4).tempdir_in(".");
    let folder = folder.map_err(|error| {
        format!(
            "cannot save the traces here: {error}\nhelp: run this in a writable folder with room"
        )
    })?;
    let name = Path::new(folder.path().file_name().unwrap_or_default());
    let traces = ["original.trace", "port.trace"].map(|file| name.join(file));
    let (input, mut calls) = (Input::for_two_runs(), 0);
    for (program, trace) in programs.into_iter().zip(&traces) {
        eprintln!("Tracing {}", program.display());
        let command = [&[program.into_os_string()], arguments].concat();
        calls += Tracer::new(trace, recording)?.run(&command, &input)?.calls;
        if let Some(status) = signals::interruption() {
            drop(folder);
            signals::imitate(status);
            return Err("the comparison was interrupted\nhelp: run it again".to_owned());
        }
    }
    println!();
    let verdict = diff([open(&traces[0])?, open(&traces[1])?], leniency);
    if verdict != Ok(true) && calls != 0 {
        let [a, b] = traces.each_ref().map(|trace| trace.display());
        println!("\nThe traces are kept. To compare them again: audit diff {a} {b}");
        drop(folder.keep());
    }
    verdict
}

fn open(path: &Path) -> Result<Source> {
    match File::open(path) {
        Ok(file) => Ok(Source { path: path.to_owned(), file }),
        Err(error) => Err(format!("cannot read {}: {error}\nhelp: run it again", path.display())),
    }
}

/// Finds a program now, so that a wrong path does not show only after the other program has run. A
/// file in this folder needs no `./`.
fn locate(program: &Path) -> Result<PathBuf> {
    let variable = std::env::var_os("PATH").unwrap_or_default();
    let mut folders = std::env::split_paths(&variable).filter(|_| program.iter().count() == 1);
    if program.is_file() {
        Ok(if program.iter().count() == 1 { Path::new(".").join(program) } else { program.into() })
    } else if folders.any(|folder| folder.join(program).is_file()) {
        Ok(program.to_owned())
    } else {
        Err(format!(
            "cannot run {program:?}: there is no such file\n\
             help: give the paths of two programs, then `--` and the arguments for both"
        ))
    }
}
