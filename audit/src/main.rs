//! The command, which joins two libraries: the claims about the CUDA runtime, and the tracing of a
//! program. They meet only in `hints`, where a failed call cites claims.

mod arguments;
mod hints;
mod run;
mod show;
mod stored;

use std::process::ExitCode;

use arguments::Command;
use clap::Parser;
use cuda_sys_claims::{probe, search};
use cuda_sys_trace as trace;

/// A cause, and on a second line a remedy.
type Result<T> = std::result::Result<T, String>;

fn main() -> ExitCode {
    // A closed pipe ends the program quietly, as in `audit list | head`.
    #[cfg(unix)]
    // SAFETY: no handler is installed, and no other thread exists yet.
    unsafe {
        libc::signal(libc::SIGPIPE, libc::SIG_DFL);
    }
    let agrees = match Command::parse() {
        Command::List => {
            show::list();
            Ok(true)
        }
        Command::Show { question, detail } => {
            show::show(&question.join(" "), detail).map(|()| true)
        }
        Command::Run { filter, json, jobs, repeat } => {
            run::run(filter.as_deref(), json.as_deref(), run::Plan { jobs, repeat })
        }
        Command::Compare { original, port, args, no_rerun, leniency, budget } => {
            let (original, port, arguments) = (&*original, &*port, &*args);
            let programs = trace::Programs { original, port, arguments, may_rerun: !no_rerun };
            trace::compare(&programs, &budget.into(), &leniency.into())
        }
        Command::Trace { output, budget, command } => {
            match trace::trace(&output, &command, &budget.into()) {
                Ok(code) => return code,
                Err(error) => Err(error),
            }
        }
        Command::Diff { a, b, more, leniency } => {
            stored::diff(&[vec![a, b], more].concat(), &leniency.into())
        }
        Command::Probe { name } => {
            search::select(&name).map(|found| probe::enter(found[0].1.probe))
        }
    };
    match agrees {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}
