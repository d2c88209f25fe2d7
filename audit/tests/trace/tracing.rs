//! What the tracer writes.

use crate::stand_in::{Scratch, calls};
use crate::{FORMAT_1, FORMAT_2, FORMAT_3, assert_prints, beside_tests, diff, outcome};

/// A trace's lines without notes and sites, and without what depends on the addresses of one run.
fn stable(trace: &str) -> Vec<String> {
    let is_kept = |line: &&str| !line.starts_with('#') && !line.starts_with("site(");
    let line = |line: &str| {
        let fields = line.split(" @").next().unwrap().split(", ");
        let varies = |field: &&str| field.starts_with("address=") || field.starts_with("hash=");
        fields.filter(|field| !(line.contains("pointers=") && varies(field))).collect::<String>()
    };
    trace.lines().filter(is_kept).map(line).collect()
}

#[test]
fn the_tracer_writes_format_3() {
    let scratch = Scratch::new();
    let trace = scratch.trace("new", &["./program", "typed"]);
    assert_eq!(stable(&trace), stable(FORMAT_3), "{trace}");
    let diff = || outcome(scratch.audit(&["diff"]).arg(beside_tests("format-3.trace")).arg("new"));
    assert_prints(diff(), 0, &["1 input of 24 bytes, and 1 result of 16", "Output: 2 lines"]);

    scratch.trace("new", &["env", "WRONG=1", "./plain", "typed"]);
    let words = [
        "`args[0].rate` is 0.02 in A, and 0.2 in B.",
        "  A: /src/typed.c:",
        "     from /src/typed.c:",
        "step(items, is_wrong",
        "from /src/program.c:",
    ];
    assert_prints(diff(), 1, &words);
}

#[test]
fn a_new_trace_is_compared_with_what_format_2_has() {
    let scratch = Scratch::new();
    let trace = scratch.trace("new", &["./program", "data"]);
    assert_eq!(stable(&trace)[2..], stable(FORMAT_2)[1..], "{trace}");
    let report = outcome(scratch.audit(&["diff", "new"]).arg(beside_tests("format-2.trace")));
    let gaps = ["no wait made valid", "the host may not read", "B's format 2 lacks"];
    assert_prints(report, 2, &[&gaps[..], &["3 inputs of 48 bytes, and 4 results of 64"]].concat());
}

#[test]
fn large_data_is_compared_with_the_hash_that_format_2_has() {
    let scratch = Scratch::new();
    let trace = scratch.trace("new", &["./program", "large"]);
    let (start, rest) = trace.split_once(", hash=").unwrap();
    let mix = cuda_sys_trace::format::hash::mix;
    // The data is 3 MiB and one byte of zeros.
    let old_hash = (0..=3 << 17).fold(0, |hash, _| mix(hash, 0));
    for (hash, code) in [(old_hash, 0), (old_hash + 1, 1)] {
        let old = format!("{start}, hash={hash:016x}{}", &rest[16..]).replace("trace 3", "trace 2");
        assert!(!trace.contains(&format!("{hash:016x}")));
        std::fs::write(scratch.0.path().join("old"), old).unwrap();
        assert_prints(outcome(&mut scratch.audit(&["diff", "old", "new"])), code, &["1 result"]);
    }
    scratch.trace("other", &["env", "WRONG=1", "./program", "large"]);
    assert_prints(outcome(&mut scratch.audit(&["diff", "new", "other"])), 1, &["byte 2097152"]);
}

#[test]
fn a_stored_traces_bytes_and_lines_are_shown_beside_a_new_ones() {
    let scratch = Scratch::new();
    let diff = |flags: &[&str]| {
        outcome(scratch.audit(&["diff"]).arg(beside_tests("format-2.trace")).arg("new").args(flags))
    };
    let source =
        include_str!("data.c").lines().position(|line| line.contains(", first);")).unwrap();
    let line = format!("data.c:{}: OK(cudaMemcpyAsync, 3020, values, device, 16, ", source + 1);
    scratch.trace("new", &["env", "WRONG=1", "./program", "data"]);
    let values = "1 of 4 floats differs. The first is at index 1: 1.0 in A, and 1.000001 in B.";
    assert_prints(diff(&[]), 1, &[values, "  A: /src/data.c:", &line]);
    assert_prints(diff(&["--tolerance", "1e-5"]), 2, &["Tolerated: 1 difference", "calls agree"]);
    assert_prints(diff(&["--tolerance", "1e-7"]), 1, &[values]);
    assert_prints(diff(&["--ignore-data"]), 0, &["because of --ignore-data"]);

    scratch.trace("new", &["--data-budget=0", "env", "WRONG=1", "./plain", "data"]);
    let words =
        ["Only their hashes were kept", "B: in on_two_streams, which has no debug information"];
    assert_prints(diff(&["--tolerance", "1e-5"]), 1, &words);
    assert_eq!(scratch.files(), ["new"]);
}

#[test]
fn a_result_that_the_tracer_could_not_catch_is_listed() {
    let trace = Scratch::new().trace("new", &["./program", "elusive"]);
    let results = trace.lines().filter_map(|line| line.strip_prefix("  result(memory="));
    let results = Vec::from_iter(results.map(|line| line.split(", hash=").next().unwrap()));
    let expected = [
        "managed#1, size=16, unread=busy)",
        "managed#1, size=16, unchanged=true",
        // The stand-in cannot run the tracer's own host functions.
        "device#1, after_host_function=true, size=16",
        "device#1, after_host_function=true, size=16",
        "device#1, size=16",
        "device#1, size=4",
        "device#1, size=12288, unread=inaccessible)",
    ];
    assert_eq!(results, expected, "{trace}");
    let gaps =
        ["1 piece of data that the host may have used", "2 buffers held before a host function"];
    assert_prints(diff(&trace, &trace, &[]), 2, &gaps);
}

#[test]
fn a_new_trace_is_compared_with_what_format_1_has() {
    let trace = Scratch::new().trace("new", &["./program", "calls"]);
    assert_eq!(calls(&trace), calls(&without_hashes(FORMAT_1)), "{trace}");
    for [a, b] in [[FORMAT_1, &trace], [&trace, FORMAT_1]] {
        assert_prints(diff(a, b, &[]), 2, &["The first 31 calls agree", "format 1 lacks"]);
    }
    assert_prints(diff(FORMAT_1, &trace.replace(", -3,", ", device#1,"), &[]), 1, &["is -3 in A"]);
    let other = FORMAT_1.replace("hash=7275", "hash=0275");
    assert_prints(diff(&other, &trace, &[]), 1, &["cudaMemcpy2D(", "bytes differ"]);
    for note in [
        "#   driver: No \"such\" pointer\n#   claim ",
        "claim a_second_free_is_an_error: ",
        "no layout for this function",
    ] {
        assert!(trace.contains(note), "{note} in {trace}");
    }
}

fn without_hashes(trace: &str) -> String {
    let mut pieces = trace.split(", hash=");
    pieces.next().into_iter().chain(pieces.map(|piece| &piece[16..])).collect()
}

#[test]
fn another_major_version_is_not_decoded() {
    let other = Scratch::new().trace("new", &["./other", "calls"]);
    assert!(calls(&other).contains(&"1 cudaMalloc") && !other.contains("size="), "{other}");
    assert!(other.contains("#   not decoded: ") && other.contains("came from CUDA 1"), "{other}");
}

#[test]
fn a_child_process_has_its_own_lines_and_data() {
    let scratch = Scratch::new();
    let trace = scratch.trace("new", &["./program", "fork"]);
    let expected =
        ["1 cudaSetDevice(device=0)", "1 cudaSetDevice(device=1)", "2.1 cudaSetDevice(device=0)"];
    assert_eq!(calls(&trace)[..3], expected.map(|call| format!("{call} = cudaSuccess")));

    scratch.trace("a", &["sh", "-c", "./program calls; ./program data"]);
    scratch.trace("b", &["sh", "-c", "./program calls; WRONG=1 ./program data"]);
    assert_prints(
        outcome(&mut scratch.audit(&["diff", "a", "b"])),
        1,
        &[" 2.1 cuda", "1.000001 in B"],
    );
}

#[test]
fn threads_may_start_and_interleave_in_any_order() {
    let [a, b] =
        ["0", "3"].map(|shift| Scratch::new().trace("new", &["./program", "threads", shift]));
    assert!(a.len() > 1 << 20 && a.contains("\n5 cudaMemcpy("));
    assert_prints(diff(&a, &b, &[]), 0, &["No difference in 20013 calls"]);
    for length in [b.len() / 50, b.len() / 2] {
        assert_prints(diff(&a, &b[..length], &[]), 2, &["it is cut off"]);
    }
    let wrong = b.replace("src=device#2,", "src=device#3,");
    assert_prints(diff(&a, &wrong, &[]), 1, &["`src` is device#"]);
}

#[test]
fn a_result_that_is_pending_across_an_unknown_function_is_not_compared() {
    let trace = Scratch::new().trace("t", &["./program", "unknown"]);
    assert!(trace.contains("result(memory=device#1, size=16, unread=undecoded)"), "{trace}");
    assert_prints(diff(&trace, &trace, &[]), 2, &["Not compared: 1 piece", "0 results"]);
}

#[test]
fn a_reset_forgets_only_its_own_devices_objects() {
    let trace = Scratch::new().trace("t", &["./program", "reset"]);
    let fills = Vec::from_iter(trace.split("cudaMemset(devPtr=").skip(1).map(|it| &it[..5]));
    assert_eq!(fills, ["devic", "host,"], "{trace}");
    assert!(trace.contains("cudaMemset(devPtr=device#1,"), "{trace}");
}
