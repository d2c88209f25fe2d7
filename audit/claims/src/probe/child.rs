//! Runs part of a probe in a second process. That runs the same probe, and `as_child` diverts it.

use std::env;
use std::process::{Command, Stdio};

const GIFT: &str = "CUDA_SYS_AUDIT_GIFT";

/// This probe as a new process, which gets a copy of `gift`. What it observes counts as the probe's.
pub fn child<T: Copy>(gift: &T) -> Command {
    // SAFETY: the gifts are C's handles and integers, with no padding.
    let bytes = unsafe {
        std::slice::from_raw_parts(std::ptr::from_ref(gift).cast::<u8>(), size_of::<T>())
    };
    let mut command = Command::new(env::current_exe().expect("this program exists"));
    command
        .args(env::args_os().skip(1))
        .env(GIFT, serde_json::to_string(bytes).expect("plain data"));
    command
}

/// Runs a child to its end, which must be a normal one.
pub fn wait_for(child: &mut Command) {
    let status = child.status().expect("the child starts");
    if !status.success() {
        super::observe("the child's end", status.to_string(), "exit status: 0".to_owned());
    }
}

/// Runs a child, and returns what it printed besides its messages.
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub fn output_of(child: &mut Command) -> String {
    let output = child.stderr(Stdio::inherit()).output().expect("the child starts");
    let output = String::from_utf8_lossy(&output.stdout);
    let (messages, rest): (Vec<&str>, Vec<&str>) =
        output.lines().partition(|line| line.starts_with('{'));
    messages.iter().for_each(|message| println!("{message}"));
    rest.join("\n")
}

/// In a child, does `work` with the parent's gift and ends. In the parent, does nothing.
///
/// # Safety
///
/// `T` must be the type that the parent gives.
pub unsafe fn as_child<T: Copy>(work: impl FnOnce(T)) {
    if let Ok(gift) = env::var(GIFT) {
        let bytes: Vec<u8> = serde_json::from_str(&gift).expect("the parent wrote it");
        assert_eq!(bytes.len(), size_of::<T>());
        work(unsafe { bytes.as_ptr().cast::<T>().read_unaligned() });
        // SAFETY: Rust's output is flushed at each line. The end is the parent's to report.
        unsafe { libc::_exit(0) }
    }
}
