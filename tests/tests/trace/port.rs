//! `cuda/original.cu` against its port, `examples/port.rs`.

use cuda_sys::*;

use crate::assert_has;
use crate::common::trace::{Trace, compare, program};

const ORIGINAL: &str = concat!(env!("OUT_DIR"), "/original_c");

pub const TESTS: &[(&str, fn())] = tests![
    a_faithful_port_has_no_difference,
    each_mistake_is_found_at_its_call,
    one_command_shows_both_lines,
    racing_threads_compare_equal,
    refused_pointers_are_shown_with_the_reason,
    adjacent_allocations_are_told_apart,
    a_crash_and_a_child_lose_nothing,
];

fn port(mistake: &str) -> Trace {
    Trace::of(program("examples/port"), &[mistake])
}

fn a_faithful_port_has_no_difference() {
    let (original, port) = (Trace::of(ORIGINAL, &[]), port(""));
    assert_eq!([&original.output.stdout, &port.output.stdout], [b"32\n"; 2]);
    assert_has(&original.diff(&port).1, &["No difference in 17 calls.", "1 result of 1024 bytes"]);
    let launch = "func=\"axpy(float*, float const*, float, int)\", gridDim={x=2, y=1, z=1}";
    assert_has(
        &original.text,
        &[
            launch,
            "args=[device#2, device#1, 1.5, 256]",
            "kernelParams=[device#2, device#1, 1.5, 256], extra=NULL}",
        ],
    );
}

fn each_mistake_is_found_at_its_call() {
    let original = Trace::of(ORIGINAL, &[]);
    for (mistake, before, words) in [
        ("elements", 6, "`count` is 1024 in A, and 256 in B."),
        (
            "data",
            6,
            "1 of 256 floats differs. The first is at index 200: 200.0 in A, and 0.0 in B.",
        ),
        ("swapped", 7, "`args[0]` is device#2 in A, and device#1 in B."),
        ("stream", 7, "`stream` is stream#1 in A, and NULL in B."),
        ("f64", 9, "`pNodeParams.kernelParams[2]` is 1.5 in A, and 0.0 in B."),
        ("sync", 13, "A calls cudaStreamSynchronize, and B calls cudaFree."),
    ] {
        let (code, report) = original.diff(&port(mistake));
        assert_has(&report, &[&format!("First difference, after {before} equal calls"), words]);
        assert_eq!(code, 1);
    }
}

fn one_command_shows_both_lines() {
    let (code, report) = compare(ORIGINAL, program("examples/port"), &["swapped"], &[]);
    let line =
        |source: &str, call: &str| source.lines().position(|it| it.contains(call)).unwrap() + 1;
    let original = line(include_str!("../../cuda/original.cu"), "axpy<<<");
    let port = line(include_str!("../../examples/port.rs"), "(first, second, a, n)");
    let words =
        [&format!("original.cu:{original}"), &format!("port.rs:{port}"), "The traces are kept"];
    assert_has(&report, &words);
    assert_eq!(code, 1);
}

fn racing_threads_compare_equal() {
    let (one, other) = (port("threads"), port("threads"));
    assert_has(&one.diff(&other).1, &["No difference in 1000 calls."]);
    assert_has(&one.text, &["\n4 cudaLaunchKernel(", "device#200"]);
}

fn refused_pointers_are_shown_with_the_reason() {
    let trace = port("refused");
    assert!(trace.output.status.success(), "{:?}", trace.output);
    let words = [
        "cudaMalloc(devPtr=NULL, size=4) = cudaErrorInvalidValue",
        "kind=9)",
        "pDependencies=unreadable",
        "#   claim ",
    ];
    assert_has(&trace.text, &words);
    let mut driver = 0;
    ok!(unsafe { cudaDriverGetVersion(&mut driver) });
    assert!(driver < 12090 || trace.text.contains("#   driver: "), "{}", trace.text);
}

fn adjacent_allocations_are_told_apart() {
    assert_has(&port("pitched").text, &["devPtr->device#1, ", "{ptr=device#2, "]);
}

fn a_crash_and_a_child_lose_nothing() {
    assert_has(&port("crash").text, &["1 cudaMemcpyAsync(", "\nend signal 6\n"]);
    let calls = "1 cudaSetDevice(device=0) = cudaSuccess\n1 cudaDeviceSynchronize() = cudaSuccess\n2.1 cudaMallocHost(";
    assert_has(&port("child").calls(), &[calls, "2.1 cudaFreeHost(ptr=pinned#1)"]);
}
