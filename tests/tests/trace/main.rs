//! `audit trace`, `audit diff` and `audit compare` on a GPU.

#[macro_use]
#[path = "../common/mod.rs"]
mod common;
#[cfg(feature = "libraries")]
mod libraries;
mod port;
mod scenarios;
#[cfg(feature = "libraries")]
mod trainer;

use std::process::ExitCode;

fn main() -> ExitCode {
    #[cfg(feature = "libraries")]
    let libraries = &[libraries::TESTS, trainer::TESTS].concat();
    #[cfg(not(feature = "libraries"))]
    let libraries = &[];
    common::run(&[], &[port::TESTS, scenarios::TESTS, libraries].concat())
}

#[track_caller]
fn assert_has(text: &str, words: &[&str]) {
    words.iter().for_each(|word| assert!(text.contains(word), "no `{word}` in:\n{text}"));
}
