//! How well public questions are answered, and what a filter selects.

use cuda_sys::cudaError_t;

use super::{Answer, Behaviour, find, message, select, showing};
use crate::topics::{self, Entry, TOPICS};

/// A question of `questions.txt` or `questions_held_out.txt`.
struct Case {
    question: &'static str,
    right_claims: Vec<&'static str>,
}

fn cases(file: &'static str) -> Vec<Case> {
    let after = |mark| file.lines().filter_map(move |line| line.strip_prefix(mark));
    let case = |(question, claims): (_, &'static str)| Case {
        question,
        right_claims: claims.split_whitespace().collect(),
    };
    after("Q: ").zip(after("A:")).map(case).collect()
}

fn names(entries: &[Entry]) -> Vec<&'static str> {
    entries.iter().map(|(_, claim)| claim.name).collect()
}

/// The claims in the order in which `show` prints them.
fn shown(question: &str) -> Vec<&'static str> {
    names(&match find(question) {
        Ok(Answer::Claim(entry)) => vec![entry],
        Ok(Answer::Group(entries) | Answer::Users(entries)) => entries,
        Ok(Answer::Function(function)) => {
            let Behaviour { rule, others } = Behaviour::of(function);
            [rule, others].concat()
        }
        Ok(Answer::Error(status)) => showing(&format!("{status:?}")),
        Ok(Answer::Ranked(_, ranking)) => ranking.best().into(),
        Err(_) => Vec::new(),
    })
}

/// Checks that at least `wanted` questions have a right claim among the first three.
fn assert_answered(file: &'static str, wanted: usize, total: usize) {
    let cases = cases(file);
    for name in cases.iter().flat_map(|case| &case.right_claims) {
        assert!(topics::all().any(|(_, claim)| claim.name == *name), "there is no claim {name}");
    }
    let is_missed = |case: &&Case| {
        !shown(case.question).iter().take(3).any(|it| case.right_claims.contains(it))
    };
    let missed = Vec::from_iter(cases.iter().filter(is_missed).map(|case| case.question));
    println!("{} of {total} are answered, and these are not: {missed:#?}", total - missed.len());
    assert!(cases.len() == total && total - missed.len() >= wanted);
}

#[test]
#[cfg_attr(not(all(target_os = "linux", cuda_ge_13_0)), ignore = "some claims need CUDA 13")]
fn public_questions_are_answered() {
    assert_answered(include_str!("questions.txt"), 36, 40);
    assert_answered(include_str!("questions_held_out.txt"), 20, 22);
}

#[test]
fn a_filter_selects_all_the_claims_of_a_function_or_a_topic() {
    for function in ["cudaMalloc", "cudaLaunchKernel", "cudaStreamCreate"] {
        let all = topics::all().filter(|(_, claim)| claim.functions.contains(&function));
        assert_eq!(names(&select(function).unwrap()), names(&Vec::from_iter(all)));
    }
    for (topic, claims) in TOPICS {
        assert_eq!(select(topic).unwrap().len(), claims.len(), "{topic}");
    }
    let with_part = topics::all().filter(|(_, claim)| claim.name.contains("wait"));
    assert_eq!(names(&select("wait").unwrap()), names(&Vec::from_iter(with_part)));
}

#[test]
fn a_filter_may_be_a_part_of_the_name_of_a_function() {
    for part in ["cudaGraph", "cudaMemPool", "cudaStreamWait", "GraphExec", "cudaMemcp"] {
        let selected = names(&select(part).unwrap());
        let all = super::matching(|(_, claim)| claim.functions.iter().any(|it| it.contains(part)));
        assert!(!all.is_empty() && names(&all).iter().all(|it| selected.contains(it)), "{part}");
    }
}

#[test]
fn a_filter_selects_all_the_claims_of_an_error_however_it_is_spelt() {
    for status in [1, 2, 101, 400, 700, 719, 900].map(cudaError_t) {
        let (name, number, message) = (format!("{status:?}"), status.0, message(status));
        for typed in [
            number.to_string(),
            format!("{name}?"),
            format!("a.cu:7 code={number}({name}) \"cudaMalloc(&p, n)\""),
            format!("my kernel fails with CUDA error: {message}"),
            format!("cudaFree returned {number}"),
        ] {
            assert_eq!(names(&select(&typed).unwrap()), names(&showing(&name)), "{typed}");
        }
    }
}

#[test]
fn an_error_is_known_by_its_name_or_message_before_its_number() {
    for (typed, number) in [
        ("cuda runtime error (10) : invalid device ordinal at Module.cpp:88", 101),
        ("Program hit cudaErrorCudartUnloading (error 29)", 4),
        ("cuMemAlloc failed: CUDA_ERROR_INVALID_CONTEXT", 201),
        ("CUDA error: operation not permitted when stream is capturing. See above", 900),
        ("error: operation not permitted, in my callback", 800),
    ] {
        assert_eq!(super::Question::read(typed).error, Some(cudaError_t(number)), "{typed}");
    }
    for typed in ["a block of 700 threads", "an overrun gives no error", "error 99999", "-1"] {
        assert_eq!(super::Question::read(typed).error, None, "{typed}");
    }
}

#[test]
fn punctuation_and_case_change_nothing() {
    let plain = shown("does cudaFree wait for other streams");
    assert_eq!(plain[0], "free_waits_for_the_whole_device");
    for typed in [
        "Does `cudaFree()` wait for other streams???",
        "“does cudafree wait for other streams?”",
        "  DOES CUDAFREE\tWAIT FOR\nOTHER STREAMS  ",
    ] {
        assert_eq!(shown(typed), plain, "{typed}");
    }
    for typed in ["cudaMalloc?", "'cudamalloc()'", "What does cudaMalloc do?", "cudaMalloc’s"] {
        assert!(matches!(find(typed), Ok(Answer::Function("cudaMalloc"))), "{typed}");
    }
}

#[test]
fn nonsense_and_other_subjects_match_nothing() {
    for typed in [
        "",
        "???",
        "_",
        "the",
        "zzz qqq",
        "為什麼",
        "how does it work",
        "what time is it in Paris",
        "how to free disk space on linux",
        "best way to stream music",
    ] {
        assert!(find(typed).is_err(), "{typed}: {:?}", shown(typed));
    }
}
