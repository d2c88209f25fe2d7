//! How `audit trace` and `audit compare` treat the program, its signals and the user's files.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Stdio;

use crate::stand_in::{Scratch, calls, with_input};
use crate::{assert_prints, outcome};

const FIRST_CALL: &str = "1 cudaSetDevice(device=0) = cudaSuccess";

#[test]
fn the_program_is_untouched() {
    let scratch = Scratch::new();
    let script = r#"cat; printf '%s|' "$@"; echo oops >&2; ./program nothing; exit 7"#;
    let mut audit = scratch.audit(&["trace", "-o", "my trace", "--", "sh", "-c", script, "sh"]);
    let output = with_input(audit.args(["-o", "a b\nend exit 0", "--help", "$HOME"]), "input");
    assert_eq!(output.stdout, b"input-o|a b\nend exit 0|--help|$HOME|");
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(7), &b"oops\n"[..]));
    assert_eq!(calls(&scratch.read("my trace")), [FIRST_CALL, "end exit 7"]);
    assert_eq!(scratch.files(), ["my trace"]);
}

#[test]
fn a_crash_keeps_the_calls_before_it() {
    for signal in [9, 11] {
        let scratch = Scratch::new();
        let mut audit = scratch.audit(&["trace", "-o", "t", "./program", "signal"]);
        assert_eq!(audit.arg(signal.to_string()).status().unwrap().signal(), Some(signal));
        assert_eq!(calls(&scratch.read("t")), [FIRST_CALL, &format!("end signal {signal}")]);
    }
}

/// Signals `audit` alone once the program sleeps, and waits until all of their processes have ended.
fn interrupt(scratch: &Scratch, arguments: &[&str], signal: i32) {
    let mut audit = scratch.audit(arguments);
    // A shell starts its background jobs with SIGINT ignored.
    let restore = move || {
        unsafe { libc::signal(signal, libc::SIG_DFL) };
        Ok(())
    };
    let mut child = unsafe { audit.pre_exec(restore) }.stdout(Stdio::piped()).spawn().unwrap();
    let (mut printed, mut text) = (BufReader::new(child.stdout.take().unwrap()), String::new());
    printed.read_line(&mut text).unwrap();
    unsafe { libc::kill(child.id() as i32, signal) };
    printed.read_to_string(&mut text).unwrap();
    assert_eq!((child.wait().unwrap().signal(), &*text), (Some(signal), "ready\n"));
}

#[test]
fn a_signal_for_audit_ends_the_program_and_keeps_its_calls() {
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGUSR1, libc::SIGKILL] {
        let scratch = Scratch::new();
        interrupt(&scratch, &["trace", "-o", "t", "./program", "sleep"], signal);
        assert_eq!(calls(&scratch.read("t")), [FIRST_CALL, &format!("end signal {signal}")]);
        assert_eq!(scratch.files(), ["t"]);
    }
    let scratch = Scratch::new();
    interrupt(&scratch, &["compare", "program", "plain", "--", "sleep"], libc::SIGINT);
    assert_eq!(scratch.files(), [""; 0]);
}

#[test]
fn what_stops_a_trace_is_named() {
    let scratch = Scratch::new();
    let trace = |file: &str, program: &str| scratch.audit(&["trace", "-o", file, program, "calls"]);
    let diff = || outcome(&mut scratch.audit(&["diff", "t", "t"]));
    let injected = outcome(trace("t", "./program").env("CUDA_INJECTION64_PATH", "x"));
    assert_prints(injected, 2, &["only one tool"]);
    assert_prints(outcome(&mut trace("/no/folder/t", "./program")), 2, &["cannot write"]);
    assert_prints(outcome(&mut trace("program", "./program")), 2, &["both the trace and"]);

    let refused = outcome(trace("t", "./program").env("OTHER_PROFILER", "1"));
    assert_prints(refused, 2, &["is incomplete: CUPTI refused"]);
    assert_prints(diff(), 2, &["holds no call", "CUPTI refused"]);
    assert_prints(outcome(&mut trace("t", "true")), 0, &["no runtime call was traced"]);
    assert_prints(diff(), 2, &["holds no call", "a machine with a GPU"]);
    scratch.audit(&["trace", "-o", "t", "sh", "-c", "kill -9 $$"]).status().unwrap();
    assert_prints(diff(), 2, &["holds no call", "signal 9 before its first"]);
}

#[test]
fn the_users_files_are_kept() {
    let scratch = Scratch::new();
    let old = scratch.trace("old", &["./program", "data"]);
    let mistyped = outcome(&mut scratch.audit(&["trace", "-o", "old", "./progam"]));
    assert_prints(mistyped, 2, &["cannot run \"./progam\"", "help:"]);
    assert_eq!(
        (scratch.read("old"), scratch.files()),
        (old, vec!["old".into(), "old.data".into()])
    );

    fs::write(scratch.0.path().join("iris.data"), "5.1,3.5").unwrap();
    let clash = outcome(&mut scratch.audit(&["trace", "-o", "iris", "./program", "data"]));
    assert_prints(clash, 2, &["would replace iris.data"]);
    assert_eq!(scratch.read("iris.data"), "5.1,3.5");
}

#[test]
fn compare_keeps_the_traces_only_if_they_differ() {
    let scratch = Scratch::new();
    let compare = |words: &[&str]| outcome(scratch.audit(&["compare"]).args(words));
    assert_prints(compare(&["program", "./plain", "--", "typed"]), 0, &["No difference in "]);
    assert_prints(compare(&["program", "absent"]), 2, &["cannot run \"absent\"", "help:"]);
    assert_prints(compare(&["true", "true"]), 2, &["true made no CUDA call", "nvidia-smi"]);
    let source = crate::beside_tests("data.c");
    assert_prints(compare(&[source.to_str().unwrap(), "plain"]), 2, &["not an executable", "nvcc"]);
    assert_eq!(scratch.files(), [""; 0]);

    // A file that this process wrote could still be open in a child of another test.
    let script = r#"printf '#!/bin/sh\nWRONG=1 exec ./program "$@"' > port; chmod +x port"#;
    let mut shell = std::process::Command::new("sh");
    assert!(shell.current_dir(&scratch.0).args(["-c", script]).status().unwrap().success());
    assert_prints(
        compare(&["program", "port", "--tolerance=1e-5", "--", "data"]),
        2,
        &["Tolerated", "no verdict"],
    );
    let (code, report) = compare(&["program", "port", "--", "data"]);
    let again = Vec::from_iter(
        report.split_once("again:\naudit ").unwrap().1.lines().next().unwrap().split(' '),
    );
    assert_eq!(code, 1);
    assert_prints(outcome(&mut scratch.audit(&again)), 1, &["1.000001 in B"]);
}

#[test]
fn compare_gives_both_programs_the_same_input() {
    let scratch = Scratch::new();
    let compare = || scratch.audit(&["compare", "program", "plain", "--", "echo"]);
    let starts_twice =
        |stdout: Vec<u8>| assert!(stdout.starts_with(b"one\none\nA: "), "{stdout:?}");
    let file = scratch.0.path().join("input");
    fs::write(&file, "one\ntwo\n").unwrap();
    starts_twice(compare().stdin(fs::File::open(file).unwrap()).output().unwrap().stdout);
    starts_twice(with_input(&mut compare(), "one\ntwo\n").stdout);

    let mut child = compare().stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut still_open = child.stdin.take().unwrap();
    still_open.write_all(b"one\n").unwrap();
    starts_twice(child.wait_with_output().unwrap().stdout);
}

#[test]
fn a_signal_for_the_group_or_for_audit_alone_arrives_once() {
    for sign in [-1, 1] {
        let scratch = Scratch::new();
        let mut audit = scratch.audit(&["trace", "-o", "t", "./program", "count"]);
        let mut child = audit.process_group(0).stdout(Stdio::piped()).spawn().unwrap();
        let (mut printed, mut text) = (BufReader::new(child.stdout.take().unwrap()), String::new());
        printed.read_line(&mut text).unwrap();
        unsafe { libc::kill(sign * child.id() as i32, libc::SIGTERM) };
        printed.read_to_string(&mut text).unwrap();
        assert_eq!((child.wait().unwrap().code(), &*text), (Some(0), "ready\n1\n"));
    }
}

#[test]
fn a_program_in_the_background_is_waited_for() {
    let script = "(sleep 0.3; ./program nothing) & exit 0";
    let trace = Scratch::new().trace("t", &["sh", "-c", script]);
    assert_eq!(calls(&trace), [FIRST_CALL, "end exit 0"]);
}

#[test]
fn sigchld_may_be_ignored() {
    let scratch = Scratch::new();
    let mut audit = scratch.audit(&["trace", "-o", "t", "./program", "nothing"]);
    let ignore = || {
        unsafe { libc::signal(libc::SIGCHLD, libc::SIG_IGN) };
        Ok(())
    };
    assert!(unsafe { audit.pre_exec(ignore) }.status().unwrap().success());
    assert_eq!(calls(&scratch.read("t")), [FIRST_CALL, "end exit 0"]);
}

#[test]
fn a_fatal_error_of_cuptis_stops_the_trace() {
    let scratch = Scratch::new();
    let traced = outcome(&mut scratch.audit(&["trace", "-o", "t", "./program", "fatal"]));
    assert_prints(traced, 2, &["incomplete", "fatal error"]);
    assert_prints(outcome(&mut scratch.audit(&["diff", "t", "t"])), 2, &["the tracer stopped"]);
}

#[test]
fn a_ban_on_reading_memory_is_an_error_at_the_start() {
    let deny = || unsafe {
        let step = |code: u32, jf, k| libc::sock_filter { code: code as u16, jt: 0, jf, k };
        let mut steps = [
            step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0),
            step(libc::BPF_JMP | libc::BPF_JEQ, 1, libc::SYS_process_vm_readv as u32),
            step(libc::BPF_RET, 0, libc::SECCOMP_RET_ERRNO | libc::EPERM as u32),
            step(libc::BPF_RET, 0, libc::SECCOMP_RET_ALLOW),
        ];
        let filter = libc::sock_fprog { len: 4, filter: steps.as_mut_ptr() };
        libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
        libc::prctl(libc::PR_SET_SECCOMP, libc::SECCOMP_MODE_FILTER, &filter);
        Ok(())
    };
    let scratch = Scratch::new();
    let mut audit = scratch.audit(&["trace", "-o", "t", "touch", "ran"]);
    assert_prints(outcome(unsafe { audit.pre_exec(deny) }), 2, &["process_vm_readv", "help:"]);
    assert_eq!(scratch.files(), [""; 0]);
}

#[test]
fn a_signal_for_both_of_audits_processes_arrives_once() {
    let scratch = Scratch::new();
    let script = "echo $PPID; exec ./program count";
    let mut audit = scratch.audit(&["trace", "-o", "t", "sh", "-c", script]);
    let mut child = audit.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let worker = lines.next().unwrap().parse().unwrap();
    assert_eq!(lines.next().unwrap(), "ready");
    for process in [worker, child.id() as i32] {
        unsafe { libc::kill(process, libc::SIGTERM) };
    }
    assert_eq!((&*lines.next().unwrap(), child.wait().unwrap().code()), ("1", Some(0)));
}

#[test]
fn a_server_that_a_script_stops_is_gone() {
    let script = "p=$(sleep 9 >/dev/null & echo $!); kill $p; sleep 0.3; ! kill -0 $p 2>/dev/null && ./program x";
    assert_eq!(
        calls(&Scratch::new().trace("t", &["sh", "-c", script])),
        [FIRST_CALL, "end exit 0"]
    );
}

/// Compares the program with itself. `WRONG` is set in the runs whose numbers are listed.
fn compare_runs(wrong: &str, scenario: &str, flags: &[&str]) -> (usize, (i32, String)) {
    let scratch = Scratch::new();
    let script = format!(
        "echo >> runs; case $(wc -l < runs) in {wrong}) export WRONG=1; esac; exec ./program {scenario}"
    );
    let report =
        outcome(scratch.audit(&["compare", "sh", "sh"]).args(flags).args(["--", "-c", &script]));
    (scratch.read("runs").len(), report)
}

#[test]
fn the_original_runs_again_only_as_often_as_a_difference_needs() {
    for (wrong, scenario, flags, runs, code, words) in [
        ("0", "typed", &[][..], 2, 0, "No difference"),
        ("2", "typed", &[], 4, 1, "(2 of up to 7)"),
        ("2", "typed", &["--no-rerun"], 2, 1, "`args[0].rate`"),
        ("2|3", "typed", &[], 4, 2, "differs from itself"),
        ("2", "data", &[], 9, 1, "own 8 runs agree there"),
        ("2|5", "data", &[], 6, 2, "Within the original's noise"),
    ] {
        let (found, report) = compare_runs(wrong, scenario, flags);
        assert_eq!(found, runs, "{}", report.1);
        assert_prints(report, code, &[words]);
    }
}

#[test]
fn compare_leaves_the_input_that_the_programs_do_not_read() {
    let scratch = Scratch::new();
    let script = r#"while read x; do "$0" compare sh sh -- -c "$1" | grep -c "No diff\|^in"; done"#;
    for (program, counts) in
        [("exec ./program x", "1\n1\n1\n1\n"), ("read y; echo $y; exec ./program x", "3\n3\n")]
    {
        let mut shell = std::process::Command::new("sh");
        shell.current_dir(&scratch.0).env("LD_LIBRARY_PATH", &*crate::stand_in::FOLDER);
        shell.args(["-c", script, env!("CARGO_BIN_EXE_audit"), program]);
        assert_eq!(with_input(&mut shell, "in1\nin2\nin3\nin4\n").stdout, counts.as_bytes());
    }
}

#[test]
fn traces_are_for_their_user_alone() {
    use std::os::unix::fs::PermissionsExt;
    let scratch = Scratch::new();
    assert_eq!(outcome(&mut scratch.audit(&["compare", "program", "plain", "--", "data"])).0, 2);
    let folder = scratch.0.path().join(&scratch.files()[0]);
    let mode = |name: &str| folder.join(name).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!([".", "port.trace", "port.trace.data"].map(mode), [0o700, 0o600, 0o600]);
}

#[test]
fn json_leaves_the_programs_output_to_standard_error() {
    let scratch = Scratch::new();
    let output =
        scratch.audit(&["compare", "--json", "program", "plain", "--", "typed"]).output().unwrap();
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(report["verdict"], "same");
    assert!(String::from_utf8_lossy(&output.stderr).contains("no line break"));
}

#[test]
fn an_upload_of_memory_that_was_never_set_cannot_be_judged() {
    for scenario in ["unset heap", "unset stack"] {
        let (_, report) = compare_runs("2", scenario, &[]);
        assert_prints(report, 2, &["1 of 128 doubles", "never sets these"]);
    }
}
