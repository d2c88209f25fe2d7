//! Lets a signal for `audit` end the program, while `audit` lives on to write the trace.
//!
//! No process can catch SIGKILL, so `audit` is two processes. The *guard* is the one that the user
//! started, and only passes signals on. Its child, the *worker*, runs the program and writes the
//! trace. It notes its signals here, and `waiting` passes them on. If the guard dies, the worker
//! kills the program.

use std::ffi::c_int;
use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitCode, ExitStatus};
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU32, Ordering::SeqCst};

use libc::{SIGALRM, SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};

use crate::Result;

const PASSED_ON: [c_int; 7] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM];
/// What the worker gets when the guard dies.
const ORPHANED: c_int = libc::SIGPWR;

/// In the guard, the worker. Otherwise it is 0.
static WORKER: AtomicI32 = AtomicI32::new(0);
/// A bit for each signal that is still to be passed on.
static PENDING: AtomicU32 = AtomicU32::new(0);
/// The last signal that asked `audit` to stop.
static INTERRUPTION: AtomicI32 = AtomicI32::new(0);
static WAS_SIGCHLD_IGNORED: AtomicBool = AtomicBool::new(false);

/// Splits into the guard and the worker, and returns only in the worker. The process must have one
/// thread.
pub fn stand_guard() -> Result<()> {
    handle_signals(on_signal as *const () as usize);
    // SAFETY: no handler is installed. While SIGCHLD is ignored, a child leaves no status.
    let old = unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
    WAS_SIGCHLD_IGNORED.store(old == libc::SIG_IGN, SeqCst);
    // SAFETY: there is no other thread whose locks the child could inherit.
    match unsafe { libc::fork() } {
        -1 => {
            Err(format!("cannot start a process: {}\nhelp: try again", io::Error::last_os_error()))
        }
        0 => {
            on_death_of_parent(SIGKILL);
            // SAFETY: this only has orphans among the program's processes become this one's children.
            unsafe { libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1 as libc::c_ulong) };
            Ok(())
        }
        worker => {
            WORKER.store(worker, SeqCst);
            take_pending().into_iter().for_each(|signal| on_signal(signal));
            // If the wait fails, the status stays that of `exit(2)`.
            let mut status = 2 << 8;
            // SAFETY: the output is a live local.
            unsafe { libc::waitpid(worker, &mut status, 0) };
            let status = ExitStatus::from_raw(status);
            imitate(status);
            std::process::exit(code(status).into())
        }
    }
}

/// Starts to catch signals for the program, which dies if this process does.
pub fn tie_to_this_process(command: &mut Command) {
    handle_signals(on_signal as *const () as usize);
    on_death_of_parent(ORPHANED);
    let tie = || {
        on_death_of_parent(SIGKILL);
        if WAS_SIGCHLD_IGNORED.load(SeqCst) {
            // SAFETY: no handler is installed.
            unsafe { libc::signal(libc::SIGCHLD, libc::SIG_IGN) };
        }
        Ok(())
    };
    // SAFETY: `prctl` and `signal` may be called between `fork` and `exec`.
    unsafe { command.pre_exec(tie) };
}

fn on_death_of_parent(signal: c_int) {
    // SAFETY: the call only sets a number.
    unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, signal as libc::c_ulong) };
}

pub fn is_any_pending() -> bool {
    PENDING.load(SeqCst) != 0
}

pub fn take_pending() -> Vec<c_int> {
    let bits = PENDING.swap(0, SeqCst);
    (1..32).filter(|signal| bits >> signal & 1 == 1).collect()
}

pub fn is_interrupted() -> bool {
    INTERRUPTION.load(SeqCst) != 0
}

/// How `audit` should end, if it has been asked to stop. Later signals have their usual effect.
pub fn interruption() -> Option<ExitStatus> {
    handle_signals(libc::SIG_DFL);
    is_interrupted().then(|| ExitStatus::from_raw(INTERRUPTION.load(SeqCst)))
}

/// Sets the handler of the signals that are passed on. A signal that is ignored, as under `nohup`,
/// stays ignored, for the program too.
fn handle_signals(handler: libc::sighandler_t) {
    for signal in PASSED_ON.into_iter().chain([ORPHANED]) {
        // SAFETY: zeros are a valid `sigaction`, and the handler is fit for any signal.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, null(), &mut action);
            if action.sa_sigaction != libc::SIG_IGN {
                (action.sa_sigaction, action.sa_flags) = (handler, libc::SA_RESTART);
                libc::sigaction(signal, &action, null_mut());
            }
        }
    }
}

extern "C" fn on_signal(signal: c_int) {
    let signal = if signal == ORPHANED { SIGKILL } else { signal };
    if ![SIGUSR1, SIGUSR2].contains(&signal) {
        INTERRUPTION.store(signal, SeqCst);
    }
    match WORKER.load(SeqCst) {
        0 => drop(PENDING.fetch_or(1 << signal, SeqCst)),
        // SAFETY: `kill` may be called in a handler.
        worker => drop(unsafe { libc::kill(worker, signal) }),
    }
}

/// Dies by the signal that ended a process, or returns the code that it exited with.
pub fn imitate(status: ExitStatus) -> ExitCode {
    if let Some(signal) = status.signal() {
        forbid_core_dump();
        // SAFETY: nothing is left to do.
        unsafe {
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }
    code(status).into()
}

/// Only the program's core dump is of use.
pub fn forbid_core_dump() {
    // SAFETY: the call only sets a limit.
    unsafe { libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 }) };
}

fn code(status: ExitStatus) -> u8 {
    status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(2) as u8
}

/// Makes a write to a closed pipe an error in this thread, and not the end of `audit`.
pub fn block_sigpipe() {
    // SAFETY: zeros are an empty set, and only this thread's mask changes.
    unsafe {
        let mut signals = std::mem::zeroed();
        libc::sigaddset(&mut signals, libc::SIGPIPE);
        libc::pthread_sigmask(libc::SIG_BLOCK, &signals, null_mut());
    }
}
