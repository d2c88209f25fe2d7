//! Waits for all of a program's processes, and passes signals on to them.
//!
//! A signal for the whole process group, such as Ctrl-C's, reaches the program by itself and must
//! not come twice. Nothing in a signal says whom else it was sent to. So an idle `cat` in the group,
//! the *witness*, shows that by dying of it.

use std::ffi::c_int;
use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use libc::pid_t;

use super::signals;

const POLL: Duration = Duration::from_millis(2);
/// How long the witness gets to die, and the guard to send its copy of a signal.
const SETTLE: Duration = Duration::from_millis(100);
/// How long the program's other processes get to end, before `audit` says that it waits for them, or
/// gives up after an interruption.
const GRACE: Duration = Duration::from_secs(1);

pub struct Witness(Child);

impl Witness {
    /// It ends when it is dropped, which closes its input.
    pub fn new() -> io::Result<Self> {
        let mut cat = Command::new("/bin/cat");
        let no_core = || {
            signals::forbid_core_dump();
            Ok(())
        };
        // SAFETY: `setrlimit` may be called between `fork` and `exec`.
        unsafe { cat.pre_exec(no_core) }.stdin(Stdio::piped()).stdout(Stdio::null());
        cat.stderr(Stdio::null()).spawn().map(Self)
    }
}

/// Returns how the program ended, or nothing if `audit` was stopped while a process of it still ran.
pub fn wait(program: &Child, witness: Witness) -> io::Result<Option<ExitStatus>> {
    let status = wait_for_first(program.id() as pid_t, witness)?;
    Ok(wait_for_the_rest().then_some(status))
}

fn wait_for_first(program: pid_t, mut witness: Witness) -> io::Result<ExitStatus> {
    loop {
        let has_signals = signals::is_any_pending();
        sleep(if has_signals { SETTLE } else { POLL });
        let mut pending = if has_signals { signals::take_pending() } else { Vec::new() };
        while let Ok(Some((process, status))) = reap() {
            if process == program {
                return Ok(status);
            }
            if process == witness.0.id() as pid_t {
                // The worker's own copy of the signal may have come only just now.
                sleep(SETTLE);
                pending.extend(signals::take_pending());
                // SAFETY: both calls only read.
                let shares_group = unsafe { libc::getpgid(program) == libc::getpgrp() };
                pending.retain(|signal| !shares_group || status.signal() != Some(*signal));
                witness = Witness::new()?;
            }
        }
        pending.into_iter().for_each(|signal| send(signal, program));
    }
}

/// The processes that the program has left behind may still make calls.
fn wait_for_the_rest() -> bool {
    let (start, mut has_said_so) = (Instant::now(), false);
    let mut calm_at = start;
    while let Ok(ended) = reap() {
        if ended.is_some() {
            continue;
        }
        sleep(POLL);
        for signal in signals::take_pending() {
            let list = std::fs::read_to_string("/proc/thread-self/children").unwrap_or_default();
            list.split(' ').flat_map(str::parse).for_each(|child| send(signal, child));
        }
        if !signals::is_interrupted() {
            calm_at = Instant::now();
        } else if calm_at.elapsed() > GRACE {
            return false;
        }
        if start.elapsed() > GRACE && !std::mem::replace(&mut has_said_so, true) {
            eprintln!(
                "audit waits for the processes that the program has started. Ctrl-C stops it."
            );
        }
    }
    true
}

/// A child that has ended, if any has. It is an error if there are none at all.
fn reap() -> io::Result<Option<(pid_t, ExitStatus)>> {
    let mut status = 0;
    // SAFETY: the output is a live local.
    match unsafe { libc::waitpid(-1, &mut status, libc::WNOHANG) } {
        -1 => Err(io::Error::last_os_error()),
        0 => Ok(None),
        process => Ok(Some((process, ExitStatus::from_raw(status)))),
    }
}

fn send(signal: c_int, child: pid_t) {
    // SAFETY: the child has not been waited for, so its number is still its own.
    unsafe { libc::kill(child, signal) };
}
