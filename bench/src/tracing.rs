//! What `audit trace` and `audit diff` cost. The traced program is this one, as a worker.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::traced::{FIGURES, WORKER};
use crate::{processes, table};

const ROUNDS: usize = 3;
/// The lines of ten million calls take 400 MB.
const SIZES: [(&str, &str); 2] = [("1,000,000 calls", "1000000"), ("10,000,000 calls", "10000000")];

type Figures = [f64; FIGURES.len()];

pub fn run() -> Result<(), String> {
    let bench = std::env::current_exe().map_err(|error| error.to_string())?;
    let folder = bench.with_file_name("bench-traces");
    std::fs::create_dir_all(&folder).map_err(|error| error.to_string())?;
    let files = Files { audit: bench.with_file_name("audit"), bench, folder };
    let outcome = files.time_calls().and_then(|()| files.time_diff());
    std::fs::remove_dir_all(&files.folder).map_err(|error| error.to_string()).and(outcome)
}

struct Files {
    bench: PathBuf,
    audit: PathBuf,
    /// Holds a trace for each number of calls.
    folder: PathBuf,
}

impl Files {
    fn traced(&self, calls: &str) -> Command {
        let mut command = Command::new(&self.audit);
        command.args(["trace", "-o"]).arg(self.folder.join(calls)).arg(&self.bench);
        command.args([WORKER, calls]);
        command
    }

    fn time_calls(&self) -> Result<(), String> {
        let [(_, few), (_, many)] = SIZES;
        let mut commands = [Command::new(&self.bench), self.traced(few)];
        commands[0].args([WORKER, few]);
        let results = table::try_interleave(2, ROUNDS, |index| figures(&mut commands[index]))?;
        let (memory, times) = FIGURES.split_last().expect("there are some");
        for (index, work) in times.iter().enumerate() {
            let seconds = table::column(&results, index);
            table::print(&format!("Trace: {work}"), &["Plain", "Traced"], &seconds, table::seconds);
        }
        let peaks =
            [results[1][0], figures(&mut self.traced(many))?].map(|run| vec![run[times.len()]]);
        table::print(&format!("Trace: {memory}"), &SIZES.map(|(name, _)| name), &peaks, table::kib);
        Ok(())
    }

    fn time_diff(&self) -> Result<(), String> {
        let traces = SIZES.map(|(_, calls)| self.folder.join(calls));
        let diff = |file: &Path| {
            processes::measure(Command::new(&self.audit).arg("diff").args([file, file]))
        };
        let results = [vec![diff(&traces[0])?], vec![diff(&traces[1])?]];
        let kib = |file: &PathBuf| vec![file.metadata().map_or(0.0, |it| it.len() as f64 / 1024.0)];
        let names = SIZES.map(|(name, _)| name);
        table::print("One trace", &names, &traces.each_ref().map(kib), table::kib);
        table::print("`audit diff`", &names, &table::column(&results, 0), table::seconds);
        table::print("`audit diff`, peak memory", &names, &table::column(&results, 1), table::kib);
        Ok(())
    }
}

/// What a worker prints.
fn figures(command: &mut Command) -> Result<Figures, String> {
    let output = command.output().map_err(|error| format!("cannot run {command:?}: {error}"))?;
    let figures = String::from_utf8_lossy(&output.stdout)
        .split_whitespace()
        .flat_map(str::parse)
        .collect::<Vec<f64>>();
    let figures = figures.try_into().ok().filter(|_| output.status.success());
    figures
        .ok_or_else(|| format!("{command:?} failed: {}", String::from_utf8_lossy(&output.stderr)))
}
