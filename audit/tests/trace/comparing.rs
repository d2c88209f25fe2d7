//! How `audit diff` compares calls. These traces are of format 1, which must go on opening.

use crate::{FORMAT_1, assert_prints, diff};

/// Leaves out what the fixture has not recorded or not decoded.
const THE_REST: &[&str] = &["--ignore-data", "--ignore=cudaFromTheFuture"];

/// Compares the fixture with a copy in which the first `old` is `new`.
#[track_caller]
fn changed(old: &str, new: &str) -> (i32, String) {
    assert!(FORMAT_1.contains(old), "{old}");
    diff(FORMAT_1, &FORMAT_1.replacen(old, new, 1), &[])
}

/// A trace of these calls. One without a status succeeds.
fn trace(calls: &[&str]) -> String {
    let status = |call: &str| if call.contains(") = ") { "" } else { " = cudaSuccess" };
    let lines: String = calls.iter().map(|call| format!("1 {call}{}\n", status(call))).collect();
    format!("cuda-sys trace 1\n{lines}end exit 0\n")
}

#[test]
fn the_argument_that_differs_is_named() {
    for (old, new, words) in [
        ("count=16", "count=4", "`count` is 16 in A, and 4 in B."),
        ("device#1+64", "device#1+16", "`dst` is device#1+64 in A, and device#1+16 in B."),
        ("-3, 1.5", "-3, 0.0", "`args[2]` is 1.5 in A, and 0.0 in B."),
        ("clusterDim={x=2", "clusterDim={x=4", "`config.attrs[0].val.clusterDim.x` is 2 in A"),
        (
            "Synchronize(stream=stream#1",
            "Synchronize(stream=stream#7",
            "is stream#1 in A, and stream#7 in B.",
        ),
        ("[node#1, node#2]", "[node#1]", "`nodes[1]` is node#2 in A, and absent in B."),
        ("->cudaStreamCaptureModeRelaxed", "->cudaStreamCaptureModeGlobal", "`mode` is "),
        ("\"plain\"", "\"pl, \\\"a) = \"", "`func` is \"plain\" in A"),
        ("hash=ace6", "hash=bce6", "The host's bytes differ in the input to device#1+64"),
        ("(device=0) = cudaSuccess", "(device=0) = cudaErrorNoDevice", "returned cudaSuccess in A"),
        (
            "1 cudaStreamSynchronize(stream=stream#1) = cudaSuccess\n",
            "",
            "A calls cudaStreamSynchronize, and B calls cudaMemcpyAsync.",
        ),
        ("1 cudaFromTheFuture\n", "", "B makes no such call."),
        (
            "end exit 0",
            "2 cudaDeviceSynchronize() = cudaSuccess\nend exit 0",
            "A has no thread that",
        ),
        ("end exit 0", "end signal 11", "A ended with exit 0 and B with signal 11."),
    ] {
        assert_prints(changed(old, new), 1, &[words]);
    }
    assert_prints(
        changed("count=16", "count=4"),
        1,
        &["after 4 equal calls:\n  A:4 1 cudaMalloc(", "\n- A:7 ", "\n+ B:7 "],
    );
}

#[test]
fn possible_padding_is_called_so_and_hides_nothing() {
    let padded = FORMAT_1.replacen("0x0000000000000007", "0xdeadbeef00000007", 1);
    assert_prints(
        diff(FORMAT_1, &padded, &[]),
        1,
        &["`args[4]` at byte 12 is 0x00000000 in A, and 0xdeadbeef in B", "their padding"],
    );
    let both = padded.replace("numAttrs=1", "numAttrs=2");
    let (code, report) = diff(FORMAT_1, &both, &[]);
    assert!(!report.contains("`args[4]`"), "{report}");
    assert_prints((code, report), 1, &["First difference", "`config.numAttrs`"]);
}

#[test]
fn what_says_nothing_about_a_port_is_passed_over() {
    let c = trace(&[
        "cudaGetDeviceCount(count->1)",
        "cudaHostAlloc(pHost->pinned#1, size=4, flags=0)",
        "cudaGetLastError()",
        "cudaEventQuery(event=event#1) = cudaErrorNotReady",
        "cudaEventQuery(event=event#2)",
        "cudaEventQuery(event=event#2)",
        "cudaEventQuery(event=event#1)",
        "cudaEventElapsedTime(ms->1.5, start=event#1, end=event#2)",
    ]);
    let rust = trace(&[
        "cudaMallocHost(ptr->pinned#1, size=4)",
        "cudaEventQuery(event=event#3)",
        "cudaEventQuery(event=event#4)",
        "cudaEventElapsedTime(ms->2.5, start=event#3, end=event#4)",
    ]);
    assert_prints(diff(&c, &rust, &[]), 0, &["No difference in 4 calls."]);
    assert_prints(
        diff(&c.replace("flags=0", "flags=4"), &rust, &[]),
        1,
        &["A calls cudaHostAlloc"],
    );
    assert_prints(
        diff(&c.replacen("cudaSuccess", "cudaErrorNoDevice", 1), &rust, &[]),
        1,
        &["A calls cudaGetDeviceCount"],
    );
    let impatient =
        rust.replace("(event=event#4) = cudaSuccess", "(event=event#4) = cudaErrorNotReady");
    assert_prints(diff(&c, &impatient, &[]), 1, &["A calls cudaEventQuery"]);
}

#[test]
fn workers_that_look_alike_are_paired_by_their_objects_and_data() {
    let run = |hashes: [&str; 2], freed: [u32; 2]| {
        let mut text = "cuda-sys trace 1\n".to_owned();
        for (n, hash) in (1..).zip(hashes) {
            text += &format!("{n} cudaMalloc(devPtr->device#{n}, size=4) = cudaSuccess\n");
            text +=
                &format!("{n} cudaMemcpyAsync(dst=device#{n}, src=pinned{hash}) = cudaSuccess\n");
        }
        for (thread, n) in (3..).zip(freed) {
            text += &format!("{thread} cudaFree(devPtr=device#{n}) = cudaSuccess\n");
        }
        text + "end exit 0\n"
    };
    let a = run(["", ", hash=1"], [1, 2]);
    for hashes in [["", ""], ["", ", hash=2"], [", hash=1", ", hash=2"], [", hash=2", ""]] {
        for freed in [[1, 2], [2, 1]] {
            assert_prints(diff(&a, &run(hashes, freed), &[]), 2, &["The first 6 calls agree"]);
        }
    }
    assert_prints(diff(&a, &run([", hash=2", ", hash=3"], [1, 2]), &[]), 1, &["bytes differ"]);
    assert_prints(diff(&a, &run(["", ""], [1, 1]), &[]), 1, &["`devPtr`"]);
}

#[test]
fn ignore_takes_names_as_people_type_them() {
    let other = FORMAT_1.replace("count=16", "count=4");
    assert_prints(diff(FORMAT_1, &other, &["--ignore", "cudaMemcpy"]), 1, &["cudaMemcpyAsync("]);
    assert_prints(
        diff(FORMAT_1, &other, &[&["--ignore=cudamemcpy(), cudaMemcpyAsync"], THE_REST].concat()),
        0,
        &["No difference"],
    );
    assert_prints(
        diff(FORMAT_1, &other, &["--ignore", "cudaMemcopy"]),
        2,
        &["\"cudaMemcopy\" is none"],
    );
}

#[test]
fn a_resaved_or_cut_trace_is_read() {
    let windows = format!("\u{feff}{}\r\n", FORMAT_1.replace('\n', "\r\n"));
    for same in [FORMAT_1, FORMAT_1.trim_end(), &windows] {
        assert_prints(
            diff(FORMAT_1, same, &[]),
            2,
            &[
                "B: b, exit 0",
                "The first 31 calls agree",
                "1 call, which were not decoded (cudaFromTheFuture;",
            ],
        );
        assert_prints(diff(FORMAT_1, same, THE_REST), 0, &["No difference in 30 calls"]);
    }
    let start = FORMAT_1.find("1 cudaHostAlloc").unwrap();
    for length in (start..FORMAT_1.len() - 2).step_by(97) {
        assert_prints(
            diff(&FORMAT_1[..length], FORMAT_1, &[]),
            2,
            &["calls agree", "a is incomplete: it is cut off"],
        );
    }
    assert_prints(
        diff(FORMAT_1, &FORMAT_1.replace("size=4096", "size=1")[..start + 9], &[]),
        1,
        &["cut off", "`size`"],
    );
}

#[test]
fn what_cannot_be_compared_is_refused() {
    assert_prints(changed("trace 1", "trace 4"), 2, &["b has trace format 4", "update"]);
    assert_prints(changed("1 cudaMalloc(", "oops ("), 2, &["b is damaged at line 4"]);
    assert_prints(diff(FORMAT_1, FORMAT_1, &["a"]), 2, &["noise cannot be measured"]);
    assert_prints(diff(FORMAT_1, &trace(&[]), &[]), 2, &["b holds no call"]);
    assert_prints(
        diff(FORMAT_1, include_str!("../format-1.json"), &[]),
        2,
        &["a is a trace, and b is not"],
    );
}
