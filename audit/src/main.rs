//! Claims about the CUDA runtime's behaviour, and the probes that check them on a GPU.

#[macro_use]
mod probe;
mod claims;
mod diff;
mod markdown;
mod record;
mod run;
mod show;
mod supervise;

mod lists {
    include!(concat!(env!("OUT_DIR"), "/lists.rs"));
}

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

/// Checks claims about the CUDA runtime's behaviour on a GPU.
///
/// Exits with 1 when `run` or `diff` finds a difference, and with 2 on any other failure.
#[derive(Parser)]
#[command(name = "audit")]
enum Command {
    /// Print every claim, one to a line.
    List,
    /// Print the claims about a function or topic, and what was recorded. Needs no GPU.
    Show {
        /// A function, a topic or a claim.
        name: String,
    },
    /// Run the probes on GPU 0, each in its own process.
    Run {
        /// A function, a topic, or part of a claim's name.
        filter: Option<String>,
        /// Save a record of the run.
        #[arg(long, value_name = "FILE")]
        json: Option<PathBuf>,
        /// How many probes run at once. A GPU in exclusive mode needs 1.
        #[arg(long, default_value = "4")]
        jobs: NonZeroUsize,
    },
    /// Print what changed from one record to another.
    Diff { a: PathBuf, b: PathBuf },
    /// Print docs/semantics.md.
    #[command(hide = true)]
    Markdown,
    /// Run one probe in this process.
    #[command(hide = true)]
    Probe { name: String },
}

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
        Command::Show { name } => show::show(&name).map(|()| true),
        Command::Run { filter, json, jobs } => {
            run::run(filter.as_deref(), json.as_deref(), jobs.get())
        }
        Command::Diff { a, b } => diff::diff(&a, &b),
        Command::Markdown => markdown::print().map(|()| true),
        Command::Probe { name } => {
            claims::select(&name).map(|found| probe::enter(found[0].1.probe))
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
