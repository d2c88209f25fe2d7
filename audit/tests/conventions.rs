//! What any command of `audit`'s kind has.

mod common;

use common::{assert_prints, outcome, program};
use serde_json::Value;

fn audit(words: &[&str]) -> (i32, String) {
    outcome(program().args(words))
}

fn json(words: &[&str]) -> Value {
    serde_json::from_slice(&program().args(words).arg("--json").output().unwrap().stdout).unwrap()
}

#[test]
fn the_version_names_cuda_and_a_shell_gets_completions() {
    let (major, minor) = (cuda_sys::CUDART_VERSION / 1000, cuda_sys::CUDART_VERSION % 1000 / 10);
    assert_prints(audit(&["--version"]), 0, &[&format!("(CUDA {major}.{minor})")]);
    assert_prints(audit(&["completions", "bash"]), 0, &["--ignore-output"]);
}

#[test]
fn list_and_show_print_json() {
    let listed = json(&["list", "second_free"]);
    assert_eq!(listed[0]["name"], "a_second_free_is_an_error");
    assert!(listed.as_array().unwrap().len() < json(&["list"]).as_array().unwrap().len());
    let shown = &json(&["show", "a_second_free_is_an_error"])["claims"][0];
    assert!(shown["probe"].as_str().unwrap().contains("cudaFree("), "{shown}");
    assert_eq!(shown["records"][0]["verdict"], "held");
}

#[test]
fn diff_knows_the_built_in_records_and_prints_json() {
    assert_prints(audit(&["diff", "13.0", "13.0"]), 0, &["0 of "]);
    assert_eq!(json(&["diff", "12.9", "13.0"])["verdict"], "different");
    assert_prints(audit(&["diff", "13.0", "14.7"]), 2, &["built-in records: 12.9, 13.0"]);

    let folder = tempfile::tempdir().unwrap();
    let [a, b] = ["a", "b"].map(|name| folder.path().join(name).display().to_string());
    let trace = include_str!("trace/format-3.trace");
    std::fs::write(&a, trace).unwrap();
    std::fs::write(&b, trace.replace("0x05", "0x06")).unwrap();
    let difference = &json(&["diff", &a, &b])["differences"][0];
    assert_eq!(difference["explanation"], "`args[1]` is 5 in A, and 6 in B.");
    assert_eq!(difference["B"]["sites"][1]["function"], "main");
    std::fs::write(&b, &trace[..trace.len() - 5]).unwrap();
    assert_eq!(json(&["diff", &a, &b])["verdict"], "unknown");

    assert_eq!(json(&["diff", &a, "absent"])["verdict"], "unknown");

    let wide = format!("\u{feff}{trace}");
    std::fs::write(&b, Vec::from_iter(wide.encode_utf16().flat_map(u16::to_le_bytes))).unwrap();
    assert_prints(audit(&["diff", &a, &b]), 2, &["UTF-16", "save it as UTF-8"]);
}

#[test]
fn colour_is_for_those_who_ask_or_have_a_terminal() {
    let coloured = outcome(program().args(["show", "surprises"]).env("CLICOLOR_FORCE", "1"));
    assert!(coloured.1.contains("\x1b[1m") && !audit(&["show", "surprises"]).1.contains('\x1b'));
}

#[test]
fn a_device_is_counted_among_the_visible_ones() {
    let run = outcome(program().args(["run", "--device=2"]).env("CUDA_VISIBLE_DEVICES", "0,1"));
    assert_prints(run, 2, &["lists no GPU 2"]);
}
