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
        let results = table::try_interleave(names.len(), ROUNDS, |contender| {
            let program = format!("{sample}{}", CONTENDERS[contender].1);
            measure(&mut Command::new(bench.with_file_name(program)))
        })?;
        table::print(
            &format!("`{sample}`, process"),
            &names,
            &table::column(&results, 0),
            table::seconds,
        );
        table::print(
            &format!("`{sample}`, peak memory"),
            &names,
            &table::column(&results, 1),
            table::kib,
        );
    }
    overlap(&bench)
}

/// The time that `async_api` spends in its calls, as a part of the time that the GPU works on them.
fn overlap(bench: &Path) -> Result<(), String> {
    for (name, suffix) in [CONTENDERS[0], CONTENDERS[2], CONTENDERS[3]] {
        let program = bench.with_file_name(format!("async_api{suffix}"));
        let runs = table::try_interleave(1, ROUNDS, |_| reported_times(&program))?;
        let times = [table::column(&runs, 0).remove(0), table::column(&runs, 1).remove(0)];
        let work = format!("`async_api`, {name}: the CPU's goal is 0.05");
        table::print(&work, &["The GPU's work", "The CPU in its calls"], &times, table::seconds);
    }
    Ok(())
}

/// The GPU's seconds and the CPU's, as one run of `async_api` prints them.
fn reported_times(program: &Path) -> Result<[f64; 2], String> {
    let output = Command::new(program).env_remove("CUDA_MODULE_LOADING").output();
    let output = output.map_err(|error| format!("cannot run {program:?}: {error}"))?;
    let text = String::from_utf8_lossy(&output.stdout);
    let seconds = |label: &str| {
        let number = text.lines().find_map(|line| line.strip_prefix(label)?.parse::<f64>().ok());
        number.map(|milliseconds| milliseconds / 1e3).ok_or(format!("{program:?} printed no time"))
    };
    Ok([
        seconds("time spent executing by the GPU: ")?,
        seconds("time spent by CPU in CUDA calls: ")?,
    ])
}

/// The seconds and the peak resident KiB of one run, which must succeed.
pub fn measure(command: &mut Command) -> Result<[f64; 2], String> {
    let start = Instant::now();
    let child = command.stdout(Stdio::null()).spawn();
    let child = child.map_err(|error| format!("cannot run {command:?}: {error}"))?;
    let mut status = -1;
    // SAFETY: zeros are a valid `rusage`, and both outputs are live locals.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage);
        usage
    };
    match status {
        0 => Ok([start.elapsed().as_secs_f64(), usage.ru_maxrss as f64]),
        _ => Err(format!("{command:?} failed")),
    }
}
