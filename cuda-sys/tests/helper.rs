//! What `helper_cuda` prints when it ends a test.

use std::env;
use std::process::Command;

use cuda_sys::helper_cuda::{checkCudaErrors, findCudaDevice};
use cuda_sys::*;

/// Runs the test of this name again in a process of its own, where it does `fail` under the
/// harness's capture. That process must print the words, after this file's name and the line.
fn assert_prints(test: &str, fail: fn(), line: u32, words: &str) {
    if env::var_os("IS_CHILD").is_some() {
        return fail();
    }
    let mut child = Command::new(env::current_exe().unwrap());
    child.args([test, "--exact"]).env("IS_CHILD", "1").env("CUDA_VISIBLE_DEVICES", "");
    let output = child.env_remove("RUST_TEST_NOCAPTURE").output().unwrap();
    let expected = format!("{}:{line}: {words}", file!());
    assert!(
        !output.status.success() && output.stderr.starts_with(expected.as_bytes()),
        "{output:?}"
    );
}

#[test]
fn a_failed_call_is_named() {
    let (fail, line) = (|| checkCudaErrors!(unsafe { cudaSetDevice(0) }), line!());
    assert_prints("a_failed_call_is_named", fail, line, "unsafe { cudaSetDevice(0) } failed with");
}

#[test]
fn a_missing_gpu_has_the_callers_line() {
    let (fail, line) = (|| _ = findCudaDevice(["app"]), line!());
    assert_prints("a_missing_gpu_has_the_callers_line", fail, line, "cudaGetDeviceCount(");
}

#[test]
fn a_bad_flag_has_the_callers_line() {
    let (fail, line) = (|| _ = findCudaDevice(["app", "--device=x"]), line!());
    assert_prints("a_bad_flag_has_the_callers_line", fail, line, "--device takes");
}
