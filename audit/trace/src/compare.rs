//! `audit compare`: traces two programs and compares the traces. If they differ, it runs the original
//! again, to learn whether that differs from itself.

use std::fs::{File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::Result;
use crate::diff::{Comparison, Report, Verdict};
use crate::options::{Echo, Leniency, Programs, Recording};
use crate::read::Source;
use crate::record::{Input, Run, Tracer, signals};

/// The numbers of the original's further runs after which the traces are compared again.
const RERUNS: [usize; 3] = [2, 4, MOST_RERUNS];
const MOST_RERUNS: usize = 7;
/// The name of the run in which the memory that the original does not set is marked.
const MARKED: &str = "original-marked";
const INTERRUPTED: &str = "the comparison was interrupted\nhelp: run it again";

pub fn compare(programs: &Programs, recording: &Recording, leniency: &Leniency) -> Result<Report> {
    let (original, port) = (locate(programs.original)?, locate(programs.port)?);
    signals::stand_guard()?;
    let (folder, input) = (new_folder()?, Input::for_several_runs());
    let mut runs = Runs { programs, recording, folder, input, traces: Vec::new() };
    let report = runs.compare([&original, &port], leniency);
    if let Some(status) = signals::interruption() {
        drop(runs);
        signals::imitate(status);
        return Err(INTERRUPTED.to_owned());
    }
    let mut report = report?;
    if report.verdict != Verdict::Same {
        let paths = Vec::from_iter(runs.traces.iter().map(|trace| trace.display().to_string()));
        report.text += &format!(
            "\nThe traces are kept. To compare them again:\naudit diff {}\n",
            paths.join(" ")
        );
        report.facts["traces"] = paths.into();
        drop(runs.folder.keep());
    }
    Ok(report)
}

/// The runs so far: the original's first, the port's, and the original's further ones.
struct Runs<'a> {
    programs: &'a Programs<'a>,
    recording: &'a Recording,
    folder: TempDir,
    input: Input,
    traces: Vec<PathBuf>,
}

impl Runs<'_> {
    fn compare(&mut self, [original, port]: [&Path; 2], leniency: &Leniency) -> Result<Report> {
        for (program, name) in [(original, "original"), (port, "port")] {
            eprintln!("Tracing {}", program.display());
            let run = self.trace(program, name, self.programs.echo)?;
            if run.calls == 0 {
                return Err(format!(
                    "{} made no CUDA call, and ended with {}\nhelp: read what it printed, and check \
                     with `nvidia-smi` that this machine has a GPU and a driver",
                    program.display(),
                    run.status
                ));
            }
        }
        self.input.leave_terminal();
        let (mut comparison, mut reruns) = (self.comparison(leniency)?, 0);
        for wanted in RERUNS {
            if !self.programs.may_rerun || !comparison.wants_reruns() {
                break;
            }
            while reruns < wanted {
                reruns += 1;
                eprintln!(
                    "Something differs. Running {} again to measure its noise ({reruns} of up to {MOST_RERUNS})",
                    original.display()
                );
                let _progress = crate::progress::start("Running");
                self.trace(original, &format!("original-{}", reruns + 1), Echo::Off)?;
            }
            comparison = self.comparison(leniency)?;
        }
        if self.programs.may_rerun && comparison.suspects_unset_memory() {
            eprintln!(
                "An input differs. Running {} again to find unset memory",
                original.display()
            );
            let _progress = crate::progress::start("Running");
            self.trace(original, MARKED, Echo::Off)?;
            comparison = self.comparison(leniency)?;
        }
        eprintln!();
        comparison.conclude()
    }

    fn trace(&mut self, program: &Path, name: &str, echo: Echo) -> Result<Run> {
        let folder = Path::new(self.folder.path().file_name().unwrap_or_default());
        let trace = folder.join(format!("{name}.trace"));
        let command = [&[program.as_os_str().to_owned()], self.programs.arguments].concat();
        let mut tracer = Tracer::new(&trace, self.recording)?;
        tracer.marks_unset_memory = name == MARKED;
        let run = tracer.run(&command, &self.input, echo)?;
        self.traces.push(trace);
        signals::interruption().map_or(Ok(run), |_| Err(INTERRUPTED.to_owned()))
    }

    fn comparison<'a>(&self, leniency: &'a Leniency) -> Result<Comparison<'a>> {
        Comparison::new(self.traces.iter().map(|path| open(path)).collect::<Result<_>>()?, leniency)
    }
}

/// Not in the system's temporary folder, which may be in memory.
fn new_folder() -> Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    builder.prefix("traces-").rand_bytes(4).permissions(Permissions::from_mode(0o700));
    builder.tempdir_in(".").map_err(|error| {
        format!(
            "cannot save the traces here: {error}\nhelp: run this in a writable folder with room"
        )
    })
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
    if program.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 == 0)
    {
        Err(format!(
            "cannot run {program:?}: it is not an executable\n\
             help: if it is source code, build it first, as by `nvcc -g app.cu -o original`; if it is a program, use `chmod +x`"
        ))
    } else if program.is_file() {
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
