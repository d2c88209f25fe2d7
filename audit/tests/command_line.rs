//! The command, with every GPU hidden.

mod common;

use common::{assert_prints, outcome, program};

const FORMAT_1: &str = include_str!("format-1.json");

/// The exit code and all that was printed.
fn audit(args: &[&str]) -> (i32, String) {
    outcome(program().args(args).env("CUDA_VISIBLE_DEVICES", ""))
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
        "Probe: audit/claims/src/topics/memory.rs:",
        "Recorded on runtime 13.0, driver ",
        "records of earlier runs",
    ];
    assert_prints(audit(&["show", "--steps", "cudaFree"]), 0, &words);
}

#[test]
fn an_unknown_name_gets_suggestions() {
    assert_prints(audit(&["show", "cudaEventQuerry"]), 2, &["the nearest are cudaEventQuery,"]);
    assert_prints(
        audit(&["show", "cudaErrorIllegalAdress"]),
        2,
        &["the nearest are cudaErrorIllegalAddress,"],
    );
    assert_prints(
        audit(&["show", "cudaDeviceDisablePeerAccess"]),
        2,
        &["no claim is about", "second GPU"],
    );
    assert_prints(audit(&["show", "214"]), 2, &["no claim shows cudaErrorECCUncorrectable (214)"]);
}

#[test]
fn an_error_is_found_however_it_is_reported() {
    for typed in [
        "700",
        "cudaErrorIllegalAddress",
        "CUDA_ERROR_ILLEGAL_ADDRESS",
        "illegal address",
        "CUDA error 700",
        "code=700(cudaErrorIllegalAddress)",
        "CUDA error: an illegal memory access was encountered",
    ] {
        let arguments = Vec::from_iter(["show"].into_iter().chain(typed.split(' ')));
        assert_prints(
            audit(&arguments),
            0,
            &["cudaErrorIllegalAddress is error 700.", "a_fault_is_reported_later"],
        );
    }
    assert_prints(audit(&["show", "2"]), 0, &["out_of_memory_does_not_stick"]);
    let (_, text) = audit(&["show", "1"]);
    assert!(
        text.split("Basis: ").nth(1).unwrap().starts_with("Contradicts (driver_types.h: "),
        "{text}"
    );
}

#[test]
fn enumerators_and_plain_words_are_found() {
    for (typed, claim) in [
        ("cudaStreamCaptureModeRelaxed", "relaxed_capture_lets_calls_through"),
        ("cudalimitmallocheapsize", "the_kernel_heap_can_be_raised_first"),
        ("Does cudaFree wait for other streams?", "free_waits_for_the_whole_device"),
        ("kernel printf synchronize", "printf_waits_for_a_synchronisation"),
        ("texture wrapping", "wrapping_needs_normalised_coordinates"),
    ] {
        assert_prints(audit(&["show", typed]), 0, &[claim, "model-labelled"]);
    }
}

#[test]
fn run_fails_with_no_gpu_no_match_or_nowhere_to_save() {
    assert_prints(audit(&["run"]), 2, &["no usable GPU", "help:"]);
    assert_prints(audit(&["run", "zzz"]), 2, &["matches \"zzz\""]);
    assert_prints(audit(&["run", "--json", "/no/such/folder/r.json"]), 2, &["cannot write"]);
}

#[test]
fn a_count_of_repeats_or_jobs_must_be_whole_and_positive() {
    for flag in ["--repeat", "--jobs"] {
        for bad in ["0", "-1", "2.5", "five", "", "99999999999999999999"] {
            assert_prints(audit(&["run", flag, bad]), 2, &[flag, "a whole number, 1 or more"]);
        }
        assert_prints(audit(&["run", flag, "5"]), 2, &["no usable GPU"]);
    }
}

#[test]
fn diff_says_when_a_probes_code_differs_or_that_it_cannot_tell() {
    let folder = tempfile::tempdir().unwrap();
    let record = |name: &str, fields: &str| {
        let path = folder.path().join(name);
        std::fs::write(&path, FORMAT_1.replace("\"claim\":", &format!("{fields} \"claim\":")))
            .unwrap();
        path.into_os_string().into_string().unwrap()
    };
    let early = record("early", "");
    let first = record("first", r#""code": "1", "runs": {"total": 5, "alike": 5},"#);
    let rewritten = record("rewritten", r#""code": "2","#);
    let varied = record("varied", r#""code": "1", "runs": {"total": 5, "alike": 4},"#);

    let (code, text) = audit(&["diff", &first, &first]);
    assert!(code == 0 && !text.contains("code"), "{text}");
    let (code, text) = audit(&["diff", &early, &first]);
    assert!(!text.contains("B is from") && !text.contains("not the same"), "{text}");
    assert_prints((code, text), 0, &["0 of 4", "A is from an earlier audit, and cannot tell"]);
    assert_prints(
        audit(&["diff", &first, &rewritten]),
        0,
        &["finishes: the probe's code is not the same", "The code of 4 probes differs"],
    );
    assert_prints(audit(&["diff", &first, &varied]), 1, &["held → VARIES: 4 of 5 runs"]);
}

#[test]
fn diff_reports_observations_even_when_both_were_expected() {
    assert_prints(diff_with(FORMAT_1), 0, &["0 of 4 probes changed"]);
    assert_prints(
        diff_with(&format!("\u{feff}{}", FORMAT_1.replace('\n', "\r\n"))),
        0,
        &["0 of 4"],
    );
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
