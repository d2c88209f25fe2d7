//! Lets a signal for `audit` end the program, while `audit` lives on to write the trace.
//!
//! No process can catch SIGKILL, so `audit` is two processes. The *guard* is the one that the user
//! started, and only passes signals on. Its child, the *worker*, runs the program and writes the
//! trace. If the guard dies, the worker kills the program.
//!
//! A signal for the whole process group, such as Ctrl-C's, reaches the program by itself. The worker
//! knows such a one by getting it too, and then does not pass on the guard's copy.

use std::ffi::c_int;
use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitCode, ExitStatus};
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU32, Ordering::SeqCst};
use std::time::{Duration, Instant};

use libc::{SIGALRM, SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};

use crate::Result;

const PASSED_ON: [c_int; 7] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM];
/// What the worker gets when the guard dies.
const ORPHANED: c_int = libc::SIGPWR;

/// The guard adds this to a signal's number, which makes it a real-time signal of its own.
const RELAYED: c_int = 40;
/// How long the program's other processes get to end, before `audit` says that it waits for them, or
/// gives up after an interruption.
const GRACE: Duration = Duration::from_secs(1);

/// In the worker, a bit for each signal that has come directly and not yet from the guard.
static SEEN_DIRECTLY: AtomicU32 = AtomicU32::new(0);
static IS_GUARD: AtomicBool = AtomicBool::new(false);
static WAS_SIGCHLD_IGNORED: AtomicBool = AtomicBool::new(false);
/// The process that signals go to, or 0.
static TARGET: AtomicI32 = AtomicI32::new(0);
/// The last signal that came while there was no such process.
static HELD: AtomicI32 = AtomicI32::new(0);
/// The last signal that asked `audit` to stop.
static INTERRUPTION: AtomicI32 = AtomicI32::new(0);

/// Splits into the guard and the worker, and returns only in the worker. The process must have one
/// thread.
pub fn stand_guard() -> Result<()> {
    handle_signals(on_signal as *const () as usize);
    // SAFETY: no handler is installed. While SIGCHLD is ignored, a child leaves no status to wait for.
    let old = unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
    WAS_SIGCHLD_IGNORED.store(old == libc::SIG_IGN, SeqCst);
    // SAFETY: there is no other thread whose locks the child could inherit.
    match unsafe { libc::fork() } {
        -1 => {
            Err(format!("cannot start a process: {}\nhelp: try again", io::Error::last_os_error()))
        }
        0 => {
            on_death_of_parent(SIGKILL);
            // SAFETY: the calls only set a flag and a name. With another name, the worker is not hit
            // by `pkill audit`, which it would take for a signal to the group.
            unsafe {
                libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1 as libc::c_ulong);
                libc::prctl(libc::PR_SET_NAME, c"trace-worker".as_ptr());
            }
            Ok(())
        }
        worker => {
            IS_GUARD.store(true, SeqCst);
            aim_at(worker);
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

/// Sends signals to a child from now on, with any that came too early.
fn aim_at(child: libc::pid_t) {
    TARGET.store(child, SeqCst);
    if let signal @ 1.. = HELD.swap(0, SeqCst) {
        pass_on(signal);
    }
}

pub fn wait_for(child: &mut Child) -> io::Result<ExitStatus> {
    aim_at(child.id() as libc::pid_t);
    let status = child.wait();
    TARGET.store(0, SeqCst);
    status
}

/// Waits for the processes that the program has left behind, which may still make calls. Returns
/// false if `audit` is told to stop first.
pub fn wait_for_the_rest() -> bool {
    let (start, mut has_said_so) = (Instant::now(), false);
    loop {
        // SAFETY: no status is asked for.
        match unsafe { libc::waitpid(-1, null_mut(), libc::WNOHANG) } {
            -1 => return true,
            0 => std::thread::sleep(Duration::from_millis(5)),
            _ => continue,
        }
        if start.elapsed() > GRACE && INTERRUPTION.load(SeqCst) != 0 {
            return false;
        }
        if start.elapsed() > GRACE && !std::mem::replace(&mut has_said_so, true) {
            eprintln!(
                "audit waits for the processes that the program has started. Ctrl-C stops it."
            );
        }
    }
}

/// How `audit` should end, if it has been asked to stop. Later signals have their usual effect.
pub fn interruption() -> Option<ExitStatus> {
    handle_signals(end as *const () as usize);
    Some(INTERRUPTION.load(SeqCst)).filter(|signal| *signal != 0).map(ExitStatus::from_raw)
}

/// Dies by a signal, which may have come through the guard.
extern "C" fn end(number: c_int) {
    imitate(ExitStatus::from_raw(number % RELAYED));
}

/// Sets the handler of the signals that are passed on. A signal that is ignored, as under `nohup`,
/// stays ignored, for the program too.
fn handle_signals(handler: libc::sighandler_t) {
    for signal in PASSED_ON.into_iter().flat_map(|it| [it, RELAYED + it]).chain([ORPHANED]) {
        // SAFETY: zeros are a valid `sigaction`, and the handler is fit for any signal.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, null(), &mut action);
            if action.sa_sigaction != libc::SIG_IGN {
                (action.sa_sigaction, action.sa_flags) = (handler, libc::SA_RESTART);
                libc::sigfillset(&mut action.sa_mask);
                libc::sigaction(signal, &action, null_mut());
            }
        }
    }
}

extern "C" fn on_signal(number: c_int) {
    let signal = if number == ORPHANED { SIGKILL } else { number % RELAYED };
    if ![SIGUSR1, SIGUSR2].contains(&signal) {
        INTERRUPTION.store(signal, SeqCst);
    }
    let is_direct_to_worker =
        number == signal && TARGET.load(SeqCst) != 0 && !IS_GUARD.load(SeqCst);
    if is_direct_to_worker {
        SEEN_DIRECTLY.fetch_or(u32::from(shares_group()) << signal, SeqCst);
    } else if SEEN_DIRECTLY.fetch_and(!(1 << signal), SeqCst) & 1 << signal == 0 {
        pass_on(signal);
    }
}

/// Whether the target is in this process's group.
fn shares_group() -> bool {
    // SAFETY: both calls only read, and may be made in a handler.
    unsafe { libc::getpgid(TARGET.load(SeqCst)) == libc::getpgrp() }
}

fn pass_on(signal: c_int) {
    let number = if IS_GUARD.load(SeqCst) { RELAYED + signal } else { signal };
    match TARGET.load(SeqCst) {
        0 => HELD.store(signal, SeqCst),
        // SAFETY: `kill` may be called in a handler, and the target has not been waited for.
        target => drop(unsafe { libc::kill(target, number) }),
    }
}

/// Dies by the signal that ended a process, or returns the code that it exited with.
pub fn imitate(status: ExitStatus) -> ExitCode {
    if let Some(signal) = status.signal() {
        // SAFETY: nothing is left to do. Only the program's core dump is of use.
        unsafe {
            libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }
    code(status).into()
}

fn code(status: ExitStatus) -> u8 {
    status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(2) as u8
}
