//! `audit trace` around a stand-in for CUPTI, and `audit diff` of traces. Neither needs a GPU;
//! `tests/tests/trace/` in the workspace has the real thing.

#[path = "../common/mod.rs"]
mod common;
mod comparing;
mod made_up;
mod noise;
mod results;
#[cfg(has_tracer)]
mod running;
#[cfg(has_tracer)]
mod stand_in;
#[cfg(has_tracer)]
mod tracing;
mod types;
mod unset;

use common::{assert_prints, outcome, program as audit};

const FORMAT_1: &str = include_str!("format-1.trace");
const FORMAT_2: &str = include_str!("format-2.trace");
#[cfg(has_tracer)]
const FORMAT_3: &str = include_str!("format-3.trace");

#[cfg(has_tracer)]
fn beside_tests(file: &str) -> std::path::PathBuf {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/trace").join(file)
}

/// Compares two traces that have these texts. Returns the exit code and all that was printed.
fn diff(a: &str, b: &str, flags: &[&str]) -> (i32, String) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a"), a).unwrap();
    std::fs::write(folder.path().join("b"), b).unwrap();
    outcome(audit().current_dir(&folder).args(["diff", "a", "b"]).args(flags))
}

#[test]
#[cfg(not(has_tracer))]
fn without_cupti_trace_names_the_remedy() {
    let refusal = outcome(audit().args(["trace", "-o", "unused", "true"]));
    assert_prints(refusal, 2, &["error: `trace` ", "help:"]);
}
