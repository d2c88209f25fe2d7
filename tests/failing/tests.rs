//! What the samples do when `fail.cpp` makes one of their calls fail.

#[macro_use]
#[path = "../tests/common/mod.rs"]
mod common;

use std::process::{Command, ExitCode};
use std::thread;

use regex::Regex;

struct Sample {
    program: &'static str,
    source: &'static str,
}

const ASYNC_API: Sample = Sample {
    program: env!("CARGO_BIN_EXE_failing_async_api"),
    source: concat!(
        include_str!("../../samples/async_api.rs"),
        include_str!("../../cuda-sys/src/helper_cuda/device.rs")
    ),
};
const GRAPH_UPDATE: Sample = Sample {
    program: env!("CARGO_BIN_EXE_failing_graph_update"),
    source: include_str!("../../samples/graph_update.rs"),
};

/// A status, the driver version to report with it, its name, and words from its remedy.
const FAILURES: [(u32, &str, &str, &str); 7] = [
    (35, "0", "cudaErrorInsufficientDriver", "No NVIDIA driver is installed"),
    (35, "11040", "cudaErrorInsufficientDriver", "supports CUDA 11.4, too old"),
    (100, "", "cudaErrorNoDevice", "CUDA_VISIBLE_DEVICES"),
    (101, "", "cudaErrorInvalidDevice", "out of range"),
    (209, "", "cudaErrorNoKernelImageForDevice", "no code for this GPU: rebuild with CUDAARCHS"),
    (222, "", "cudaErrorUnsupportedPtxVersion", "too new for this driver: update"),
    (700, "", "cudaErrorIllegalAddress", "(700)"),
];

fn main() -> ExitCode {
    common::run(
        tests![each_known_failure_gets_its_remedy],
        tests![any_call_that_fails_is_reported_and_ends_the_program, a_wrong_result_exits_1],
    )
}

#[derive(Debug, PartialEq)]
struct Run {
    code: Option<i32>,
    calls: Vec<String>,
    errors: String,
}

fn run(program: &str, variables: &[(&str, &str)]) -> Run {
    let output =
        Command::new(common::built(program)).envs(variables.iter().copied()).output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    let (calls, errors): (Vec<&str>, Vec<&str>) =
        stderr.lines().partition(|line| line.starts_with("call: "));
    Run {
        code: output.status.code(),
        calls: calls.iter().map(|call| call["call: ".len()..].to_owned()).collect(),
        errors: errors.join("\n"),
    }
}

fn assert_reported(
    sample: &Sample,
    nth: usize,
    (status, driver, name, remedy): (u32, &str, &str, &str),
) {
    let run =
        run(sample.program, &[("FAIL_CALL", &format!("{nth}:{status}")), ("FAIL_DRIVER", driver)]);
    assert_eq!((run.code, run.calls.len()), (Some(1), nth), "{run:#?}");
    let function = &run.calls[nth - 1];
    // The poll goes through the function `checkCudaErrors`, which does not have the call's text.
    let call = if function == "cudaEventQuery" {
        "a call".to_owned()
    } else {
        format!(r"{function}\(.*\)")
    };
    let report =
        Regex::new(&format!(r"^\S*samples/\w+\.rs:\d+: {call} failed with {name} ")).unwrap();
    assert!(report.is_match(&run.errors) && run.errors.contains(remedy), "{run:#?}");
}

fn each_known_failure_gets_its_remedy() {
    for failure in FAILURES {
        assert_reported(&ASYNC_API, 1, failure);
        assert_reported(&GRAPH_UPDATE, 1, failure);
    }
}

fn any_call_that_fails_is_reported_and_ends_the_program() {
    let call_in_source = Regex::new(r"\b(cuda\w+)\(").unwrap();
    for sample in &[ASYNC_API, GRAPH_UPDATE] {
        let names = run(sample.program, &[]).calls;
        for call in call_in_source.captures_iter(sample.source) {
            assert!(names.contains(&call[1].to_owned()), "the shim does not wrap {}", &call[1]);
        }
        let calls = Vec::from_iter(1..=names.len());
        assert!(calls.len() > 20);
        thread::scope(|scope| {
            for share in calls.chunks(8) {
                scope.spawn(move || {
                    share.iter().for_each(|&nth| {
                        assert_reported(sample, nth, FAILURES[nth % FAILURES.len()])
                    })
                });
            }
        });
    }
}

fn a_wrong_result_exits_1() {
    for (sample, skipped) in
        [(ASYNC_API, "cudaLaunchKernel"), (GRAPH_UPDATE, "cudaGraphExecKernelNodeSetParams")]
    {
        let nth = 1 + run(sample.program, &[])
            .calls
            .iter()
            .position(|call| call.starts_with(skipped))
            .unwrap();
        let run = run(sample.program, &[("FAIL_CALL", &format!("{nth}:0"))]);
        assert!(run.code == Some(1) && run.errors.starts_with("Mismatch"), "{run:#?}");
    }
}
