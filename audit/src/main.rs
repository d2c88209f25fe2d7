//! The command, which joins two libraries: the claims about the CUDA runtime, and the tracing of a
//! program. They meet only in `hints`, where a failed call cites claims.

mod arguments;
mod hints;
mod run;
mod show;
mod stored;
mod terminal;

use std::process::ExitCode;

use arguments::{Command, Format};
use clap::{CommandFactory, Parser};
use cuda_sys_claims::{probe, search};
use cuda_sys_trace::{self as trace, Report, Verdict};

/// A cause, and on a second line a remedy.
type Result<T> = std::result::Result<T, String>;

fn main() -> ExitCode {
    // A closed pipe ends the program quietly, as in `audit list | head`.
    #[cfg(unix)]
    // SAFETY: no handler is installed, and no other thread exists yet.
    unsafe {
        libc::signal(libc::SIGPIPE, libc::SIG_DFL);
    }
    execute(Command::parse()).unwrap_or_else(|error| {
        terminal::print_error(&error);
        ExitCode::from(2)
    })
}

fn execute(command: Command) -> Result<ExitCode> {
    match command {
        Command::List { filter, format } => show::list(&filter.join(" "), format)?,
        Command::Show { question, detail, format } => {
            show::show(&question.join(" "), detail, format)?
        }
        Command::Run { filter, json, device, jobs, repeat } => {
            if let Some(device) = device {
                // SAFETY: no other thread exists yet.
                unsafe { run::choose_device(device) }?;
            }
            let agrees = run::run(filter.as_deref(), json.as_deref(), run::Plan { jobs, repeat })?;
            return Ok(if agrees { ExitCode::SUCCESS } else { ExitCode::FAILURE });
        }
        Command::Compare { original, port, args, no_rerun, leniency, budget, format } => {
            let (original, port, arguments) = (&*original, &*port, &*args);
            let echo = if format.json { trace::Echo::ToStandardError } else { trace::Echo::On };
            let programs =
                trace::Programs { original, port, arguments, may_rerun: !no_rerun, echo };
            return conclude(trace::compare(&programs, &budget.into(), &leniency.into()), format);
        }
        Command::Trace { output, budget, command } => {
            return trace::trace(&output, &command, &budget.into());
        }
        Command::Diff { a, b, more, leniency, format } => {
            return conclude(stored::diff(&[vec![a, b], more].concat(), &leniency.into()), format);
        }
        Command::Completions { shell } => {
            clap_complete::generate(
                shell,
                &mut Command::command(),
                "audit",
                &mut std::io::stdout(),
            );
        }
        Command::Probe { name } => probe::enter(search::select(&name)?[0].1.probe),
    }
    Ok(ExitCode::SUCCESS)
}

fn conclude(report: Result<Report>, format: Format) -> Result<ExitCode> {
    let Report { verdict, text, mut facts } = report.unwrap_or_else(|why| Report {
        verdict: Verdict::Unknown(why),
        text: String::new(),
        facts: serde_json::json!({}),
    });
    let (word, outcome) = match verdict {
        Verdict::Same => ("same", Ok(ExitCode::SUCCESS)),
        Verdict::Different => ("different", Ok(ExitCode::FAILURE)),
        Verdict::Unknown(why) => ("unknown", Err(why)),
    };
    if format.json {
        facts["verdict"] = word.into();
        facts["reason"] = outcome.clone().err().into();
        facts["report"] = text.into();
        terminal::print_json(&facts);
    } else {
        terminal::print(&text);
    }
    outcome
}
