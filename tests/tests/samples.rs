//! What the samples print, and that they do what their C twins do.

#[macro_use]
mod common;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use common::trace::{Trace, compare, program};
use regex::Regex;

const SAMPLES: [&str; 2] = ["async_api", "graph_update"];

fn main() -> ExitCode {
    common::run(
        &[],
        tests![
            async_api_prints_its_lines,
            graph_update_prints_its_lines,
            ports_and_twins_make_the_same_calls_and_print_the_same,
            a_device_that_does_not_exist_is_explained,
        ],
    )
}

fn twin(sample: &str) -> PathBuf {
    common::built(format!("{}/{sample}_c", env!("OUT_DIR")))
}

#[derive(Debug)]
struct Run {
    code: Option<i32>,
    /// With the program's path, the timings and the poll count replaced by `_`.
    stdout: String,
    errors: String,
}

fn run(program: &Path, args: &[&str], variables: &[(&str, &str)]) -> Run {
    let output = Command::new(program).args(args).envs(variables.iter().copied()).output().unwrap();
    let varying = Regex::new(r"(?m)(^\[)[^\]]*|(: )\d+\.\d\d$|(executed )\d+").unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    Run {
        code: output.status.code(),
        stdout: varying.replace_all(&stdout, "${1}${2}${3}_").into_owned(),
        errors: String::from_utf8(output.stderr).unwrap(),
    }
}

fn async_api_prints_its_lines() {
    let run = run(&program("async_api"), &[], &[]);
    let expected = r#"^\[_\] - Starting\.\.\.
GPU Device \d+: ".+" with compute capability \d+\.\d

CUDA device \[.+\]
time spent executing by the GPU: _
time spent by CPU in CUDA calls: _
CPU executed _ iterations while waiting for GPU to finish
$"#;
    assert!(run.code == Some(0) && Regex::new(expected).unwrap().is_match(&run.stdout), "{run:#?}");
}

fn graph_update_prints_its_lines() {
    let run = run(&program("graph_update"), &[], &[]);
    let [first, second, third] = [3, 5, 7]
        .map(|n| format!("Result[0] = 0 (should be 0)\nResult[1] = {n} (should be {n})\n"));
    let expected =
        format!("{first}After update:\n{second}After cudaGraphExecKernelNodeSetParams:\n{third}");
    assert_eq!((run.code, run.stdout), (Some(0), expected));
}

fn ports_and_twins_make_the_same_calls_and_print_the_same() {
    for sample in SAMPLES {
        let programs = [program(sample), twin(sample)];
        let [port, twin] = programs.each_ref().map(|program| run(program, &["--device=0"], &[]));
        assert_eq!((port.code, twin.code, port.stdout), (Some(0), Some(0), twin.stdout));
        let (code, report) = compare(&programs[1], &programs[0], &[], &[]);
        let port = Trace::of(&programs[0], &[]);
        assert!(
            code == 0
                && port.text.contains("args=[device#1, ")
                && !port.text.contains("not decoded"),
            "{report}{}",
            port.text
        );
    }
}

fn a_device_that_does_not_exist_is_explained() {
    for sample in SAMPLES {
        let absent = run(&program(sample), &["--device=999"], &[]);
        assert!(absent.code == Some(1) && absent.errors.contains("out of range"), "{absent:#?}");
        let hidden = run(&program(sample), &[], &[("CUDA_VISIBLE_DEVICES", "")]);
        assert!(
            hidden.code == Some(1) && hidden.errors.contains("No GPU is visible"),
            "{hidden:#?}"
        );
    }
}
