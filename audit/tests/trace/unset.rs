//! What `audit diff` makes of a run of the original in which unset memory was marked.

use crate::assert_prints;
use crate::made_up::{PORT, Run, floats, several};

/// The index of that run.
const MARKED: u32 = 3;
const MARK: f32 = f32::from_bits(0x5a5a_5a5a);

fn with_marked_run(make: impl Fn(Run, u32) -> Run) -> (i32, String) {
    several(4, &[], |run, index| {
        make(if index == MARKED { run.line("marked") } else { run }, index)
    })
}

/// What memory that was never set holds in a run.
fn unset(index: u32) -> f32 {
    [0.0, 7.0, 0.0, MARK][index as usize]
}

#[test]
fn an_input_that_differs_only_where_it_is_unset_cannot_be_judged() {
    for parameter in ["float*", "void*"] {
        let report = with_marked_run(|run, index| {
            run.upload(&floats(&[1.0, unset(index)])).launch(parameter, "device#1")
        });
        assert_prints(
            report,
            2,
            &["1 of 2", "The original never sets these", "set all that memory"],
        );
    }
}

#[test]
fn unset_elements_excuse_no_other() {
    let report = with_marked_run(|run, index| {
        let set = if index == PORT { 2.0 } else { 1.0 };
        run.upload(&floats(&[set, unset(index), unset(index)])).launch("float*", "device#1")
    });
    assert_prints(report, 1, &["index 0: 1.0 in A, and 2.0 in B"]);
}

#[test]
fn the_marks_are_no_noise() {
    let report = with_marked_run(|run, index| {
        let back = if index == MARKED { MARK } else { 0.0 };
        let wrong = if index == PORT { 4.000001 } else { 4.0 };
        run.launch("float*", "device#1").fetch(&floats(&[back])).upload(&floats(&[wrong]))
    });
    assert_prints(report, 1, &["4.0 in A, and 4.000001 in B", "own 2 runs agree"]);
}

#[test]
fn a_marked_run_that_fails_changes_no_verdict() {
    let report = with_marked_run(|run, index| match index {
        MARKED => run.end("signal 11"),
        _ => run.upload(&floats(&[unset(index)])).launch("float*", "device#1"),
    });
    assert_prints(report, 1, &["0.0 in A, and 7.0 in B"]);
}
