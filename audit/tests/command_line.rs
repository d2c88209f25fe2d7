//! The command, with every GPU hidden.

use std::process::Command;

const FORMAT_1: &str = include_str!("format-1.json");

/// The exit code and all that was printed.
fn audit(args: &[&str]) -> (i32, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_audit"))
        .args(args)
        .env("CUDA_VISIBLE_DEVICES", "")
        .output()
        .unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

#[track_caller]
fn assert_prints((code, text): (i32, String), expected: i32, words: &[&str]) {
    assert!(
        code == expected && words.iter().all(|word| text.contains(word)),
        "exit {code}: {text}"
    );
}

fn diff_with(other: &str) -> (i32, String) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, other).unwrap();
    audit(&[
        "diff",
        concat!(env!("CARGO_MANIFEST_DIR"), "/tests/format-1.json"),
        file.path().to_str().unwrap(),
    ])
}

#[test]
fn list_and_show_need_no_gpu() {
    let (code, list) = audit(&["list"]);
    assert!(code == 0 && list.lines().count() > 150, "exit {code}: {list}");
    assert!(list.lines().all(|line| line.contains('/') && line.ends_with('.')), "{list}");
    let words = [
        "Probe: audit/src/claims/memory.rs:",
        "Recorded on runtime 13.0, driver ",
        "records of earlier runs",
    ];
    assert_prints(audit(&["show", "cudaFree"]), 0, &words);
}

#[test]
fn an_unknown_name_gets_suggestions() {
    assert_prints(audit(&["show", "cudaEventQuerry"]), 2, &["the nearest are cudaEventQuery,"]);
    assert_prints(audit(&["show", "cudaIpcGetMemHandle"]), 2, &["no claim is about"]);
}

#[test]
fn run_fails_with_no_gpu_no_match_or_nowhere_to_save() {
    assert_prints(audit(&["run"]), 2, &["no usable GPU", "help:"]);
    assert_prints(audit(&["run", "zzz"]), 2, &["matches \"zzz\""]);
    assert_prints(audit(&["run", "--json", "/no/such/folder/r.json"]), 2, &["cannot write"]);
}

#[test]
fn diff_reports_observations_even_when_both_were_expected() {
    assert_prints(diff_with(FORMAT_1), 0, &["0 of 4 probes changed"]);
    assert_prints(diff_with(&FORMAT_1.replace("cudaFrob(0)", "cudaFrob (0)")), 0, &["0 of 4"]);
    assert_prints(
        diff_with(&FORMAT_1.replace("cudaSuccess", "other")),
        1,
        &["cudaFrob(0): cudaSuccess → other", "1 of 4"],
    );
    assert_prints(
        diff_with(&FORMAT_1.replace("\"finished\"", "\"timed_out\"")),
        1,
        &["held → TIMED OUT"],
    );
    assert_prints(
        diff_with(&FORMAT_1.replace("hangs", "new")),
        1,
        &["hangs: only in A", "new: only in B"],
    );
}

#[test]
fn a_damaged_or_newer_record_is_refused() {
    for damaged in ["", "[]", &FORMAT_1[..200], &FORMAT_1.replace("probes", "other")] {
        assert_prints(diff_with(damaged), 2, &["is damaged", "help:"]);
    }
    assert_prints(diff_with(r#"{"format": 2}"#), 2, &["has format 2", "update"]);
    assert_prints(audit(&["diff", "absent.json", "absent.json"]), 2, &["cannot read absent.json"]);
}

#[test]
#[cfg_attr(not(cuda_ge_12_8), ignore = "some claims need CUDA 12.8")]
fn semantics_md_is_current() {
    let is_current = audit(&["markdown"]).1 == include_str!("../../docs/semantics.md");
    assert!(is_current, "run `cargo run --bin audit -- markdown > docs/semantics.md`");
}
