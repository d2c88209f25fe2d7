//! How `audit diff` weighs inputs, results and bytes of unknown type, in traces that are made up here.

use crate::made_up::{Run, both, floats};
use crate::{FORMAT_2, assert_prints, diff};

/// A launch with a struct whose padding differs.
fn with_view(run: Run, is_port: bool, count: u32) -> Run {
    let padding = if is_port { 0xa5a5 } else { 0 };
    run.launch("View", &format!("{{device#1, 0x{padding:08x}{count:08x}}}"))
}

#[test]
fn bytes_of_unknown_type_are_cleared_only_by_results_that_follow_and_agree() {
    let padded = |rest: &dyn Fn(Run, bool) -> Run| {
        both(&[], |run, is_port| rest(with_view(run.fetch(&[1]), is_port, 7), is_port))
    };
    assert_prints(padded(&|run, _| run.fetch(&[2])), 0, &["Cleared by the results", "in 1 call"]);
    assert_prints(
        padded(&|run, _| run),
        1,
        &["no result follows", "`args[0]` at byte 12", "nvcc -g"],
    );
    let later = |run: Run, is_port: bool| run.fetch(&[2]).fetch(&[u8::from(is_port)]);
    assert_prints(padded(&later), 1, &["`args[0]` at byte 12", "Next difference", "1 of 1 words"]);
    let unread = "  result(memory=device#1, size=4, unread=unfinished)";
    assert_prints(padded(&|run, _| run.fetch(&[2]).line(unread)), 1, &["not all exactly"]);
    let one_sided = |run: Run, is_port: bool| {
        let run = run.fetch(&[2]).launch("", "");
        if is_port { run } else { run.data("result", &[3], "") }
    };
    assert_prints(padded(&one_sided), 1, &["not all exactly", "only one trace has"]);
    let elsewhere = "2.1 cudaMemcpy(dst=host, src=device#1) = cudaSuccess";
    assert_prints(
        padded(&|run, _| run.line(elsewhere).data("result", &[2], "")),
        1,
        &["no result"],
    );
}

#[test]
fn a_wrong_field_is_shown_before_the_padding_around_it() {
    let (code, report) = both(&[], |run, is_port| {
        let counts = [7, 7, 7 - u32::from(is_port), 7];
        let run = counts.into_iter().fold(run, |run, count| with_view(run, is_port, count));
        run.fetch(&[u8::from(is_port)])
    });
    assert_eq!(report.matches("no known type").count(), 1, "{report}");
    assert_prints((code, report), 1, &["\n- A:6 ", "at byte 8 is 0x00000007 in A"]);
}

#[test]
fn an_upload_always_counts_if_kernels_take_it_as_numbers() {
    let uploaded = |parameter: &str| {
        both(&[], |run, is_port| {
            run.upload(&[0, 0, u8::from(is_port), 0]).launch(parameter, "device#1").fetch(&[1])
        })
    };
    let words =
        ["1 of 2 16-bit integers differs", "index 1: 0 in A, and 1", "never set this memory"];
    assert_prints(uploaded("short const*"), 1, &words);
    assert_prints(uploaded("Item*"), 0, &["Cleared by the results"]);
}

#[test]
fn a_difference_in_data_does_not_hide_one_in_the_calls() {
    let make = |run: Run, is_port: bool| {
        let sum = if is_port { 1.000001 } else { 1.0 };
        let run = run.launch("float*", "device#1").fetch(&floats(&[sum]));
        run.launch("int", if is_port { "2" } else { "1" })
    };
    let words =
        ["First difference, after 3", "run only once", "Next difference, after 4", "`args[0]`"];
    assert_prints(both(&[], make), 1, &words);
    for flag in ["--tolerance=1e-5", "--ignore-data"] {
        assert_prints(both(&[flag], make), 1, &["First difference, after 4", "`args[0]`"]);
    }
}

#[test]
fn a_tolerance_applies_only_to_what_kernels_take_as_floating_point() {
    let tolerant = |launches: &dyn Fn(Run) -> Run| {
        both(&["--tolerance", "1e-5"], |run, is_port| {
            launches(run).fetch(&floats(&[1.0, if is_port { 1.000001 } else { 1.0 }]))
        })
    };
    assert_prints(tolerant(&|run| run.launch("float2*", "device#1")), 0, &["Tolerated: 1"]);
    assert_prints(tolerant(&|run| run.launch("void*", "device#1")), 1, &["words of unknown type"]);
    let reused = |run: Run| run.launch("float*", "device#1").launch("int*", "device#1");
    assert_prints(tolerant(&reused), 1, &["32-bit integers"]);
    let as_structs = |run: Run| run.launch("float*", "device#1").launch("Item*", "device#1");
    assert_prints(tolerant(&as_structs), 1, &["words of unknown type"]);
    let carved = |run: Run| run.launch("float*, Pair, int*", "device#1, {0x01, 0x02}, device#1+4");
    assert_prints(tolerant(&carved), 1, &["1 of 1 32-bit integers from byte 4 on"]);
}

#[test]
fn an_argument_is_tolerated_only_after_a_result_that_it_may_come_from() {
    let make = |is_rounded: bool| {
        both(&["--tolerance", "1e-5"], |run, is_port| {
            let value = if is_port { 1.000001 } else { 1.0 };
            let run = run.launch("float*", "device#1");
            let run = run.fetch(&floats(&[if is_rounded { value } else { 1.0 }]));
            run.launch("float", &format!("{value:?}"))
        })
    };
    assert_prints(make(true), 0, &["Tolerated: 2 differences"]);
    assert_prints(make(false), 1, &["`args[0]` is 1.0 in A, and 1.000001 in B."]);
}

#[test]
fn pointers_in_data_compare_by_allocation_and_offset() {
    // The last word is the same number in both, and lies in an allocation only in the original.
    let table = |target: u64| {
        both(&[], |run, is_port| {
            let base: u64 = if is_port { 0x9000 } else { 0x5000 };
            let words = [base + if is_port { target } else { 0x108 }, 0x5010];
            let into = [0, 1].map(|n| {
                format!("{{name=device#{}, address={:#x}, size=64}}", n + 1, base + n * 0x100)
            });
            let pointers =
                format!(", pointers={{offsets={base}, order=0, into=[{}]}}", into.join(", "));
            run.call("cudaMemcpy()").data(
                "result",
                words.map(u64::to_le_bytes).as_flattened(),
                &pointers,
            )
        })
    };
    assert_prints(table(0x108), 0, &["1 result of 16 bytes"]);
    assert_prints(table(0x8), 1, &["bytes differ"]);
    assert_prints(table(0x110), 1, &["bytes differ"]);
}

#[test]
fn one_value_in_two_spellings_is_the_same() {
    let spelled = |a: &str, b: &str| {
        both(&[], |run, is_port| match is_port {
            false => run.line("  adjoins(end=device#1+64, start=device#2)").call(a),
            true => run.call(b),
        })
        .0
    };
    assert_eq!(spelled("cudaX(end=device#2)", "cudaX(end=device#1+64)"), 0);
    assert_eq!(spelled("cudaX(end=device#1+64)", "cudaX(end=device#2)"), 1);
    assert_eq!(spelled("cudaX(args=[])", "cudaX(args=NULL)"), 0);
    let location =
        |kind: &str, id: u32| format!("cudaX(at={{type=cudaMemLocationType{kind}, id={id}}})");
    assert_eq!(spelled(&location("Host", 0), &location("Host", 7)), 0);
    assert_eq!(spelled(&location("HostNuma", 0), &location("HostNuma", 7)), 1);
}

#[test]
fn only_the_work_of_a_library_counts() {
    let make = |kernel: &'static str| {
        move |run: Run, is_port: bool| {
            let run = if is_port {
                run.call("cublasSgemm_v2: cudaEventQuery(event=event#1)")
            } else {
                run
            };
            let (kernel, workspace) = if is_port { (kernel, 16) } else { ("nn", 32) };
            let launch =
                format!("cuLaunchKernel(f=\"{kernel}\", kernelParams=[device#3+{workspace}])");
            let run = run.call("cublasCreate_v2: cuMemAlloc_v2(dptr->device#3, bytesize=64)");
            run.call(&format!("cublasSgemm_v2: {launch}")).fetch(&[1])
        }
    };
    assert_prints(both(&[], make("nn")), 0, &["4 calls with 1 launch", "Cleared"]);
    assert_prints(both(&[], make("tn")), 1, &["cublasSgemm_v2 made this call"]);
    assert_prints(both(&["--ignore=cublasSgemm"], make("tn")), 0, &["because of --ignore"]);
}

#[test]
fn what_was_not_compared_is_listed_and_leaves_no_verdict() {
    let report = both(&[], |run, is_port| {
        let run = run.call("cudaLaunchKernelExC(config={attrs=[{id=99, val=opaque}]})");
        let run = run.line("1 cudaFromTheFuture").launch("float*", "host");
        if is_port { run } else { run.data("result", &[1], "") }
    });
    let gaps = [
        "which were not decoded (cudaFromTheFuture; first at A:5)",
        "the `opaque` arguments of 1 call (cudaLaunchKernelExC;",
        "host memory that no traced call allocated",
        "1 piece of data that only one trace has",
    ];
    assert_prints(report, 2, &[&gaps[..], &["add --ignore cudaLaunchKernelExC"]].concat());
}

#[test]
fn a_trace_that_is_not_whole_cannot_agree() {
    let stopped = FORMAT_2.replace("end exit 0", "# The tracer stopped: no room");
    assert_prints(
        diff(FORMAT_2, &stopped, &[]),
        2,
        &["b is incomplete: the tracer stopped: no room"],
    );
    for length in (FORMAT_2.find("1 cudaMemcpy").unwrap()..FORMAT_2.len() - 2).step_by(131) {
        assert_prints(diff(FORMAT_2, &FORMAT_2[..length], &[]), 2, &["it is cut off"]);
    }
    assert_prints(diff(FORMAT_2, &stopped.replace("size=32", "size=8"), &[]), 1, &["`size`"]);
    assert_prints(
        diff(FORMAT_2, &FORMAT_2.replace(", hash=", ", h"), &[]),
        2,
        &["b is damaged at"],
    );
    let windows = format!("\u{feff}{}", FORMAT_2.replace('\n', "\r\n"));
    let words =
        ["4 results of 64 bytes", "format 2 lacks, which is the standard output", "no verdict"];
    assert_prints(diff(FORMAT_2, &windows, &[]), 2, &words);
    assert_prints(diff(FORMAT_2, &windows, &["--ignore-data"]), 0, &["No difference"]);
}

#[test]
fn a_bad_tolerance_is_refused() {
    for typed in ["-1e-3", "5", "nan", "small"] {
        assert_prints(diff(FORMAT_2, FORMAT_2, &["--tolerance", typed]), 2, &["such as 1e-5"]);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_large_result_is_compared_in_little_memory() {
    use std::os::unix::fs::FileExt;
    const SIZE: u64 = 900 << 20;
    let folder = tempfile::tempdir().unwrap();
    for (name, last) in [("a", 1_u8), ("b", 2)] {
        let line = format!("  result(memory=device#1, size={SIZE}, hash={last})");
        let text = format!("cuda-sys trace 3\n1 cudaMemcpy() = cudaSuccess\n{line}\nend exit 0\n");
        std::fs::write(folder.path().join(name), text).unwrap();
        let data = std::fs::File::create(folder.path().join(format!("{name}.data"))).unwrap();
        data.write_all_at([last.into(), SIZE].map(u64::to_le_bytes).as_flattened(), 0).unwrap();
        data.write_all_at(&[last], 16 + SIZE - 1).unwrap();
    }
    let mut shell = std::process::Command::new("sh");
    shell.current_dir(&folder).args(["-c", "ulimit -v 300000; exec \"$0\" diff a b"]);
    let report = crate::outcome(shell.arg(env!("CARGO_BIN_EXE_audit")));
    assert_prints(report, 1, &[&format!("byte {}: 0x01000000 in A", SIZE - 4)]);
}

#[test]
fn deep_brackets_are_refused() {
    let report =
        both(&[], |run, is_port| run.launch("", &format!("{}{is_port}", "{".repeat(30_000))));
    assert_prints(report, 2, &["more than 1000 brackets"]);
}
