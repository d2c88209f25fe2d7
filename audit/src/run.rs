//! `audit run`.

use std::collections::BTreeMap;
use std::ffi::CStr;
use std::path::Path;
use std::process::Command;
use std::sync::{Mutex, mpsc};
use std::time::Duration;
use std::{env, fs, io, thread};

use cuda_sys::*;

use cuda_sys_claims::record::{FORMAT, Record, Trial};
use cuda_sys_claims::repeat::Results;
use cuda_sys_claims::search::Answer;
use cuda_sys_claims::supervise::supervise;
use cuda_sys_claims::topics::{Claim, Entry};
use cuda_sys_claims::{lists, search, topics};

use crate::{Result, show, terminal};

const TIME_LIMIT: Duration = Duration::from_secs(30);

#[derive(Clone, Copy)]
pub struct Plan {
    /// How many probes run at once.
    pub jobs: usize,
    /// How often each probe runs.
    pub repeat: usize,
}

/// Reads a number of jobs or of repeats.
pub fn count(typed: &str) -> Result<usize> {
    let number = typed.trim().parse().ok().filter(|number| *number > 0);
    number.ok_or_else(|| "give a whole number, 1 or more".to_owned())
}

/// `13.0`, for CUDA's number 13000.
pub fn version(number: i32) -> String {
    format!("{}.{}", number / 1000, number % 1000 / 10)
}

/// Makes this GPU the only one that this process and the probes see.
///
/// # Safety
///
/// The process must have one thread.
pub unsafe fn choose_device(number: usize) -> Result<()> {
    const VISIBLE: &str = "CUDA_VISIBLE_DEVICES";
    let name = match env::var(VISIBLE) {
        Err(_) => Some(number.to_string()),
        Ok(list) => list.split(',').nth(number).map(str::to_owned),
    };
    let Some(name) = name else {
        return Err(format!(
            "{VISIBLE} lists no GPU {number}\nhelp: count from 0 among those that it lists"
        ));
    };
    unsafe { env::set_var(VISIBLE, name) };
    Ok(())
}

/// Whether every probe that could run held, each time.
pub fn run(filter: Option<&str>, json: Option<&Path>, plan: Plan) -> Result<bool> {
    let selected = filter.map_or_else(|| Ok(topics::all().collect()), select_openly)?;
    let unwritable = |path: &Path, why: &dyn std::fmt::Display| {
        format!(
            "cannot write {}: {why}\nhelp: give --json a file in a writable folder",
            path.display()
        )
    };
    if let Some(path) = json.filter(|path| path.is_dir() || !path.with_file_name(".").is_dir()) {
        return Err(unwritable(path, &"it is a folder, or its folder does not exist"));
    }
    let mut record = describe_machine()?;
    let times =
        if plan.repeat > 1 { format!(", {} times each,", plan.repeat) } else { String::new() };
    println!("Running {} probes{times} on {record}", selected.len());

    let program =
        env::current_exe().map_err(|error| format!("cannot find this program: {error}"))?;
    let probe =
        |claim: &Claim| supervise(Command::new(&program).args(["probe", claim.name]), TIME_LIMIT);
    record.probes = trials(&selected, plan, &probe)
        .map_err(|error| format!("cannot run a probe: {error}\nhelp: try --jobs 1"))?;

    let agrees = summarise(&record.probes);
    if let Some(path) = json {
        fs::write(path, record.to_json()).map_err(|error| unwritable(path, &error))?;
    }
    Ok(agrees)
}

/// Says so when the filter's claims are a guess, since they may hold and still not be those meant.
fn select_openly(filter: &str) -> Result<Vec<Entry>> {
    let answer = search::filter(filter)?;
    if let Answer::Ranked(question, ranking) = &answer {
        terminal::print(&show::explain_match(question, ranking));
    }
    Ok(answer.into_selection())
}

/// Runs the probes round by round, and prints each result. Its steps are printed when they are new.
fn trials(
    selected: &[Entry],
    plan: Plan,
    probe: &(dyn Fn(&Claim) -> io::Result<Trial> + Sync),
) -> io::Result<BTreeMap<String, Trial>> {
    let total = selected.len().saturating_mul(plan.repeat);
    let queue = Mutex::new(selected.iter().cycle().take(total));
    let next = || queue.lock().expect("nothing panics under the lock").next();
    let mut results: BTreeMap<&str, Results> = BTreeMap::new();
    let (sender, finished) = mpsc::channel();
    thread::scope(|scope| {
        for sender in vec![sender; plan.jobs.min(total)] {
            let next = &next;
            scope.spawn(move || {
                while let Some((_, claim)) = next() {
                    if sender.send((claim, probe(claim))).is_err() {
                        break;
                    }
                }
            });
        }
        for (number, (claim, trial)) in (1_usize..).zip(finished) {
            let (sentence, code) = (claim.sentence.to_owned(), Some(claim.mark().to_owned()));
            let trial = Trial { claim: sentence, code, ..trial? };
            println!("[{number}/{total}] {}: {}", claim.name, trial.verdict());
            if let Some(new) = results.entry(claim.name).or_default().add(trial) {
                new.steps.iter().for_each(|step| println!("  {step}"));
            }
        }
        io::Result::Ok(())
    })?;
    Ok(results.into_iter().map(|(name, all)| (name.to_owned(), all.into_trial())).collect())
}

/// Prints the probes that did not hold, and returns whether all of those were skipped.
fn summarise(trials: &BTreeMap<String, Trial>) -> bool {
    let count = |test: fn(&Trial) -> bool| trials.values().filter(|trial| test(trial)).count();
    let [held, failed, skipped] = [Trial::held, Trial::failed, Trial::is_skipped].map(count);
    println!();
    for (name, trial) in trials.iter().filter(|(_, trial)| !trial.held()) {
        println!("{name}: {}", trial.verdict());
        trial.steps.iter().filter(|step| !step.held()).for_each(|step| println!("  {step}"));
    }
    println!("{held} held, {failed} did not, {skipped} skipped");
    failed == 0
}

/// A record with no probes yet. None of these calls creates a context.
fn describe_machine() -> Result<Record> {
    let (mut driver, mut card) = (0, cudaDeviceProp::default());
    // SAFETY: both outputs are live locals.
    let statuses =
        unsafe { [cudaDriverGetVersion(&mut driver), cudaGetDeviceProperties(&mut card, 0)] };
    if let Some(status) = statuses.iter().find(|status| **status != cudaSuccess) {
        let cause = if driver == 0 {
            "no NVIDIA driver is installed".to_owned()
        } else {
            format!("{status:?}")
        };
        return Err(format!(
            "no usable GPU: {cause}\nhelp: check `nvidia-smi`, --device and CUDA_VISIBLE_DEVICES; `audit show` prints records without a GPU"
        ));
    }
    // CUDA reports only the API version that a driver supports. On Linux, this has its release.
    let banner = fs::read_to_string("/proc/driver/nvidia/version").unwrap_or_default();
    let release = banner
        .split(' ')
        .find(|word| word.contains('.') && word.starts_with(|c: char| c.is_ascii_digit()));
    Ok(Record {
        format: FORMAT,
        runtime: version(CUDART_VERSION),
        driver: format!("{} (CUDA {})", release.unwrap_or("of unknown release"), version(driver)),
        // SAFETY: the array began as zeros, and the runtime terminates the name.
        card: unsafe { CStr::from_ptr(card.name.as_ptr()) }.to_string_lossy().into_owned(),
        api: lists::API
            .iter()
            .map(|&(function, group)| (function.to_owned(), group.to_owned()))
            .collect(),
        probes: Default::default(),
    })
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    use super::*;
    use cuda_sys_claims::record::{End, Step};

    fn observing(observed: &str) -> Trial {
        let step = Step { check: "c".into(), expected: "usual".into(), observed: observed.into() };
        Trial { end: End::Finished, steps: vec![step], ..Default::default() }
    }

    #[test]
    fn one_odd_run_among_the_repeats_fails_the_whole() {
        let selected = Vec::from_iter(topics::all().take(2));
        let [steady, racy] = [0, 1].map(|index| selected[index].1);
        for odd_run in [0, 2, 4, 5] {
            let runs = AtomicUsize::new(0);
            let probe = |claim: &Claim| {
                let is_odd = claim.name == racy.name && runs.fetch_add(1, SeqCst) == odd_run;
                Ok(observing(if is_odd { "odd" } else { "usual" }))
            };
            let trials = trials(&selected, Plan { jobs: 3, repeat: 5 }, &probe).unwrap();
            assert_eq!(runs.into_inner(), 5);
            assert_eq!(summarise(&trials), odd_run == 5);
            assert_eq!(trials[racy.name].varies(), odd_run < 5);
            let trial = &trials[steady.name];
            assert!(trial.held() && trial.runs.total == 5);
            assert_eq!(trial.code.as_deref(), Some(steady.mark()));
        }
    }
}
