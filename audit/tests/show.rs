//! What `audit show` prints.

mod common;

use common::{assert_prints, outcome, program};

fn show(words: &[&str]) -> (i32, String) {
    outcome(program().arg("show").args(words).env("CUDA_VISIBLE_DEVICES", ""))
}

/// The `topic/name` of each claim that was printed.
fn claims(text: &str) -> Vec<&str> {
    text.lines().filter(|line| line.contains('/') && !line.contains(' ')).collect()
}

#[test]
fn an_answer_fits_one_screen_until_more_is_asked_for() {
    for question in
        ["is cudaMemcpy synchronous", "cudaLaunchKernel", "invalid argument", "cudaSuccess"]
    {
        let (code, few) = show(&[question]);
        assert!(code == 0 && few.lines().count() < 40 && !few.contains("Probe:"), "{few}");
        assert!(few.contains("\n  Basis: ") && !few.contains("weak"), "{few}");
        let (_, all) = show(&[question, "--all"]);
        assert!(claims(&all).starts_with(&claims(&few)) && claims(&all).len() > 10, "{all}");
    }
}

#[test]
fn steps_come_with_a_claims_name_or_the_flag() {
    let steps =
        ["Probe: audit/claims/src/topics/memory.rs:", "cudaFree(d) → cudaErrorInvalidValue"];
    assert_prints(show(&["a_second_free_is_an_error"]), 0, &steps);
    assert_prints(show(&["freeing", "twice", "--steps"]), 0, &steps);
}

#[test]
fn a_function_has_its_signature_then_its_rule_then_the_exceptions() {
    let (_, text) = show(&["cudaMalloc"]);
    assert!(text.starts_with("cudaError_t cudaMalloc(void **"), "{text}");
    let (rule, exceptions) = text.split_once("Exceptions").unwrap();
    assert_eq!(claims(rule)[0], "memory/allocations_are_aligned");
    assert!(
        exceptions.contains("/a_small_overrun_goes_unnoticed") && !text.contains("destroyed"),
        "{text}"
    );
    assert_prints(show(&["cudaMemcpyAsync"]), 0, &["cudaStream_t stream = 0);\n"]);
}

#[test]
fn the_rustdoc_has_a_functions_claims_in_the_same_order() {
    let (_, text) = show(&["--all", "cudaMemcpy"]);
    let shown = Vec::from_iter(claims(&text).iter().map(|it| it.split_once('/').unwrap().1));
    let rustdoc = include_str!("../../cuda-sys/build/claims.txt");
    let line = rustdoc.lines().find_map(|line| line.strip_prefix("cudaMemcpy\t")).unwrap();
    assert_eq!(Vec::from_iter(line.split([' ', ';'])), shown);
}

#[test]
fn a_weak_match_says_so_and_nonsense_fails() {
    assert_prints(show(&["how do I sort on the GPU"]), 0, &["is weak", "speaks of \"sort\""]);
    let note = "no claim is about cudaGraphicsMapResources: it needs";
    assert_prints(show(&["does cudaGraphicsMapResources wait"]), 0, &["is weak", note]);
    assert_prints(show(&["how do I bake a cake?"]), 2, &["matches", "help:"]);
}

#[test]
fn a_name_that_no_claim_spells_out_is_found_by_its_words() {
    assert_prints(show(&["cudaStreamNonBlocking"]), 0, &["is weak", "non_blocking_ignores_legacy"]);
    assert_prints(show(&["cudaStreamBanana"]), 2, &["the nearest are"]);
}

#[test]
fn a_filter_that_is_a_guess_says_so_before_anything_runs() {
    let run = outcome(program().args(["run", "sort on the GPU"]).env("CUDA_VISIBLE_DEVICES", ""));
    assert_prints(run, 2, &["is weak", "no usable GPU"]);
}

#[test]
fn a_typo_in_a_question_is_corrected_openly() {
    let words = ["Reading cudaMemsett as cudaMemset.", "memset_of_device_memory_returns"];
    assert_prints(show(&["is cudaMemsett async?"]), 0, &words);
}

#[test]
fn a_pasted_error_finds_the_claim_about_its_call() {
    let pasted = "CUDA error at src/main.cu:41 code=1(cudaErrorInvalidValue) \"cudaFree(d_out)\"";
    let (_, text) = show(&[pasted]);
    assert!(text.starts_with("cudaErrorInvalidValue is error 1."), "{text}");
    assert_eq!(claims(&text)[0], "memory/a_second_free_is_an_error");
}

#[test]
fn an_answer_keeps_its_dangerous_exceptions_and_says_that_there_is_more() {
    for question in ["is cudaMemcpy synchronous", "cudaMemcpy"] {
        let words = [
            "/memcpy_from_pageable_can_return_early",
            "/memcpy_within_the_device_returns",
            "Add --all for ",
        ];
        assert_prints(show(&[question]), 0, &words);
    }
    assert_prints(show(&["contradictions"]), 0, &["Basis: Contradicts"]);
    assert_prints(show(&["updates_need_the_graph_alive"]), 0, &["\n      ok!(cudaGraphDestroy("]);
}

#[test]
#[cfg_attr(
    not(has_tracer),
    ignore = "the claims about contexts need CUDA 12.8, as the tracer does"
)]
fn a_slow_first_call_is_explained_by_the_context() {
    assert_prints(
        show(&["Why is the first cudaMalloc slow"]),
        0,
        &["contexts/a_first_allocation_creates_the_context"],
    );
}
