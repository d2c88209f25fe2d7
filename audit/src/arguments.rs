//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Parser};
use cuda_sys::CUDART_VERSION;
use cuda_sys_trace::{Leniency, Recording};

use crate::{hints, run, show};

/// Checks claims about the CUDA runtime on a GPU, and traces a program's calls to it.
///
/// Exits with 1 when `run`, `compare` or `diff` finds a difference, and with 2 when it cannot tell
/// or on any other failure.
#[derive(Parser)]
#[command(name = "audit", version = version())]
pub enum Command {
    /// Print claims, one to a line.
    #[command(after_help = "Example:\n  audit list cudaFree")]
    List {
        /// Only the claims that `show` finds for this, or that have it in their name.
        #[arg(allow_negative_numbers = true)]
        filter: Vec<String>,
        #[command(flatten)]
        format: Format,
    },
    /// Print the claims that answer a question, the best first. Needs no GPU.
    #[command(
        after_help = "Examples:\n  audit show is cudaMemcpy synchronous\n  audit show surprises"
    )]
    Show {
        /// Plain words, a function, an error as a program printed it, a topic, a claim's name,
        /// `contradictions` or `surprises`.
        #[arg(required = true, allow_negative_numbers = true)]
        question: Vec<String>,
        #[command(flatten)]
        detail: show::Detail,
        #[command(flatten)]
        format: Format,
    },
    /// Run the probes on a GPU, each in its own process.
    #[command(after_help = "Example:\n  audit run --json mine.json")]
    Run {
        /// Only the claims that `show` finds for this, or that have it in their name.
        filter: Option<String>,
        /// Save a record of the run.
        #[arg(long, value_name = "FILE")]
        json: Option<PathBuf>,
        /// Use GPU number N, counted from 0. The default is the first.
        #[arg(long, value_name = "N")]
        device: Option<usize>,
        /// How many probes run at once. A GPU in exclusive mode needs 1.
        #[arg(long, default_value = "4", value_parser = run::count, allow_negative_numbers = true)]
        jobs: usize,
        /// Run each probe N times. One whose results vary counts as a difference.
        #[arg(long, value_name = "N", default_value = "1")]
        #[arg(value_parser = run::count, allow_negative_numbers = true)]
        repeat: usize,
    },
    /// Run a program and its port, and print where their CUDA calls, their data or their output differ.
    #[command(after_help = "Example:\n  audit compare original target/debug/port -- --size 100")]
    Compare {
        /// The program that is known to be right. Build it with `nvcc -g`.
        original: PathBuf,
        /// The program that is to do the same.
        port: PathBuf,
        /// The arguments for both.
        #[arg(last = true)]
        args: Vec<OsString>,
        /// Never run the original again to measure its noise. For an original with side effects.
        #[arg(long)]
        no_rerun: bool,
        #[command(flatten)]
        leniency: Allowances,
        #[command(flatten)]
        budget: Budget,
        #[command(flatten)]
        format: Format,
    },
    /// Run a program, and save its CUDA calls and their data. Exits as the program does.
    #[command(after_help = "Example:\n  audit trace -o c.trace -- ./original --size 100")]
    Trace {
        /// Where to save the trace. The bytes of its data go beside it, in FILE.data.
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
        #[command(flatten)]
        budget: Budget,
        /// The program and its arguments.
        #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
        command: Vec<OsString>,
    },
    /// Print the first difference between two traces, or what changed between two records.
    #[command(
        after_help = "Examples:\n  audit diff c.trace rust.trace\n  audit diff 13.0 mine.json"
    )]
    Diff {
        /// The original's trace, a record, or the CUDA version of a record that is built in.
        a: PathBuf,
        /// The port's trace, or another record.
        b: PathBuf,
        /// Further traces of A's program, which show how far it differs from itself.
        #[arg(value_name = "MORE_OF_A")]
        more: Vec<PathBuf>,
        #[command(flatten)]
        leniency: Allowances,
        #[command(flatten)]
        format: Format,
    },
    /// Print the script with which a shell completes audit's commands.
    #[command(after_help = "Example:\n  source <(audit completions bash)")]
    Completions {
        /// The shell that is to read it.
        shell: clap_complete::Shell,
    },
    /// Run one probe in this process.
    #[command(hide = true)]
    Probe { name: String },
}

fn version() -> String {
    format!("{} (CUDA {})", env!("CARGO_PKG_VERSION"), run::version(CUDART_VERSION))
}

#[derive(Args, Clone, Copy)]
pub struct Format {
    /// Print JSON, for scripts.
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct Allowances {
    /// In traces, pass over the calls to this function too. May be repeated.
    #[arg(long, value_name = "FUNCTION", value_delimiter = ',')]
    ignore: Vec<String>,
    /// Accept this relative error in floating-point data, such as 1e-5.
    #[arg(long, value_name = "ERROR", value_parser = tolerance, allow_hyphen_values = true)]
    tolerance: Option<f64>,
    /// Pass over the contents of inputs and results, and compare only calls and their arguments.
    #[arg(long)]
    ignore_data: bool,
    /// Pass over the standard output, for a port that prints differently on purpose.
    #[arg(long)]
    ignore_output: bool,
}

impl From<Allowances> for Leniency {
    fn from(Allowances { ignore, tolerance, ignore_data, ignore_output }: Allowances) -> Self {
        Self { ignore, tolerance, ignore_data, ignore_output }
    }
}

#[derive(Args)]
pub struct Budget {
    /// How many bytes of inputs and results to keep for each process, such as 0, 200M or 8G.
    /// Beyond that, only their hashes are kept.
    #[arg(long, value_name = "SIZE", default_value = "1G", value_parser = size)]
    data_budget: u64,
}

impl From<Budget> for Recording {
    fn from(budget: Budget) -> Self {
        Self { budget: budget.data_budget, explainer: hints::explainer }
    }
}

fn tolerance(typed: &str) -> Result<f64, &'static str> {
    let number = typed.trim().trim_end_matches('f').parse().ok();
    number
        .filter(|number| (0.0..1.0).contains(number))
        .ok_or("give a relative error that is at least 0 and below 1, such as 1e-5")
}

/// A number of bytes. `K`, `KB` and `KiB` all mean 1024.
fn size(typed: &str) -> Result<u64, &'static str> {
    let typed = typed.trim().to_lowercase();
    let number = typed.trim_end_matches(char::is_alphabetic);
    let unit = typed[number.len()..].trim_end_matches('b').trim_end_matches('i');
    let power = ["", "k", "m", "g", "t"].iter().position(|known| *known == unit);
    match (number.trim().parse::<f64>(), power) {
        (Ok(number), Some(power)) if number >= 0.0 => {
            Ok((number * 1024_f64.powi(power as i32)) as u64)
        }
        _ => Err("give a number of bytes, such as 0, 200M or 8G"),
    }
}

#[test]
fn sizes_are_read_as_people_type_them() {
    for (typed, bytes) in [("0", 0), ("12B", 12), (" 2 kib", 2048), ("1.5GB", 3 << 29)] {
        assert_eq!(size(typed), Ok(bytes));
    }
    assert!(["", "G", "-1", "3 apples"].iter().all(|typed| size(typed).is_err()));
}

#[test]
fn each_argument_has_help_and_each_command_an_example() {
    let audit = <Command as clap::CommandFactory>::command();
    for command in audit.get_subcommands().filter(|command| !command.is_hide_set()) {
        let example = command.get_after_help().unwrap().to_string();
        assert!(example.contains(&format!("audit {}", command.get_name())), "{example}");
        assert!(command.get_arguments().all(|it| it.get_help().is_some()), "{example}");
    }
}
