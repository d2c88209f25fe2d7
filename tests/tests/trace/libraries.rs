//! `cuda/trace/library_calls.cu` against its variants.

use crate::scenarios::check;

const PROGRAM: &str = concat!(env!("OUT_DIR"), "/library_calls_c");

pub const TESTS: &[(&str, fn())] =
    tests![a_wrong_call_to_a_library_is_named, what_a_library_does_by_timing_or_chance_passes];

fn a_wrong_call_to_a_library_is_named() {
    check(
        PROGRAM,
        1,
        &[
            ("swapped", &["cublasSgemm_v2 made this call", "library_calls.cu:"]),
            ("transposed", &["cublasSgemm_v2 made this call"]),
            ("swapped_bf16", &["cublasGemmEx made this call"]),
            ("dot", &["cublasSdot_v2 made this call"]),
            ("direction", &["cufftExecC2C made this call"]),
            ("seed", &["curandGenerateUniform made this call"]),
        ],
    );
}

fn what_a_library_does_by_timing_or_chance_passes() {
    check(PROGRAM, 0, &[("four_streams", &["No difference"]), ("sparse", &["No difference"])]);
}
