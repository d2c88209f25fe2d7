//! Each sample as a whole process, beside its C twin. They lie next to this program in a bundle.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use crate::table;

const ROUNDS: usize = 15;
const CONTENDERS: [(&str, &str); 4] =
    [("C", "_c"), ("C again", "_c"), ("Rust, release", ""), ("Rust, dev", "_dev")];

pub fn run() -> Result<(), String> {
    let bench = std::env::current_exe().map_err(|error| error.to_string())?;
    let names = CONTENDERS.map(|(name, _)| name);
    for sample in ["async_api", "graph_update"] {
        let program =
            |contender: usize| bench.with_file_name(format!("{sample}{}", CONTENDERS[contender].1));
        measure(&program(0))?;
        let results =
            table::interleave(names.len(), ROUNDS, |contender| measure(&program(contender)));
        let column = |index: usize| -> Result<Vec<Vec<f64>>, String> {
            results
                .iter()
                .map(|runs| runs.iter().map(|run| Ok(run.clone()?[index])).collect())
                .collect()
        };
        table::print(&format!("`{sample}`, process"), &names, &column(0)?, table::seconds);
        table::print(&format!("`{sample}`, peak memory"), &names, &column(1)?, |kib| {
            format!("{:.1} MiB", kib / 1024.0)
        });
    }
    Ok(())
}

/// The seconds and the peak resident KiB of one run. The program checks its own results.
fn measure(program: &Path) -> Result<[f64; 2], String> {
    let start = Instant::now();
    let child = Command::new(program).stdout(Stdio::null()).spawn();
    let child = child.map_err(|error| format!("cannot run {}: {error}", program.display()))?;
    let mut status = -1;
    // SAFETY: zeros are a valid `rusage`, and both outputs are live locals.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage);
        usage
    };
    match status {
        0 => Ok([start.elapsed().as_secs_f64(), usage.ru_maxrss as f64]),
        _ => Err(format!("{} failed", program.display())),
    }
}
