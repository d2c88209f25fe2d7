//! The driver's log, which says in words why a call failed.

use std::ffi::{CString, c_char};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::prelude::*;

pub const CLAIMS: &[Claim] = &[
    claim! { the_log_says_why: Documented(manual: ERROR_LOG);
        "After a failed call, the log has the driver's reason in words, such as which argument was null, with no variable set beforehand."
        [cudaLogsCurrent, cudaLogsDumpToMemory] {
        let mut position = start();
        expect!(dump(&mut position).is_empty() => true);
        fail();
        expect!(dump(&mut position).contains("NULL") => true);
        expect!(dump(&mut position).is_empty() => true);
    }},
    claim! { some_refusals_are_not_logged: Documented(manual: ERROR_LOG);
        "Not every function logs its refusals. Only observed: a copy with a bad pitch leaves nothing."
        [cudaLogsDumpToMemory] {
        let (d, mut position) = (device(256), start());
        expect!(cudaMemcpy2D(d, 8, d, 16, 16, 2, cudaMemcpyDefault) => cudaErrorInvalidPitchValue);
        expect!(dump(&mut position).is_empty() => true);
        fail();
        expect!(dump(&mut position).is_empty() => false);
    }},
    claim! { a_file_gets_the_same_log: Documented(api: cudaLogsDumpToFile, cudaLogsDumpToMemory);
        "Dumping the log to a file gives the same entries, and moves the position past them."
        [cudaLogsDumpToFile] {
        let (folder, mut position) = (folder(), start());
        let file = folder.path().join("log");
        fail();
        let text = dump(&mut { position });
        ok!(cudaLogsDumpToFile(&mut position, CString::new(file.as_os_str().as_encoded_bytes()).expect("a path").as_ptr(), 0));
        expect!(!text.is_empty() && std::fs::read_to_string(file).is_ok_and(|saved| saved.trim() == text.trim()) => true);
        expect!(dump(&mut position).is_empty() => true);
    }},
    claim! { a_log_callback_runs_inside_the_call: Documented(api: cudaLogsRegisterCallback, cudaLogsUnregisterCallback);
        "A log callback gets the messages until it is unregistered. Only observed: it has run by the time that the failing call returns."
        [cudaLogsRegisterCallback, cudaLogsUnregisterCallback] {
        static MESSAGES: AtomicUsize = AtomicUsize::new(0);
        extern "C" fn count(_: *mut c_void, _: cudaLogLevel, _: *mut c_char, _: usize) {
            MESSAGES.fetch_add(1, Relaxed);
        }
        let has_run = || MESSAGES.swap(0, Relaxed) > 0;
        start();
        let handle = get!(out => cudaLogsRegisterCallback(Some(count), null_mut(), out));
        fail();
        expect!(has_run() => true);
        ok!(cudaLogsUnregisterCallback(handle));
        fail();
        expect!(has_run() => false);
    }},
];

// SAFETY, for these three: the outputs are live locals of the sizes given, or are refused.

/// The end of the log, once the context exists.
fn start() -> cudaLogIterator {
    device(INT);
    unsafe { get!(out => cudaLogsCurrent(out, 0)) }
}

fn fail() {
    assert_eq!(unsafe { cudaEventQuery(null_mut()) }, cudaErrorInvalidResourceHandle);
}

fn dump(position: &mut cudaLogIterator) -> String {
    let (mut text, mut size) = (vec![0_u8; 25600], 25600);
    unsafe { ok!(cudaLogsDumpToMemory(position, text.as_mut_ptr().cast(), &mut size, 0)) };
    String::from_utf8_lossy(&text[..size]).trim_end_matches('\0').to_owned()
}
