//! `cuda/trace/trainer.cu`, whose results vary, against its port, `examples/trainer.rs`.

use crate::assert_has;
use crate::common::trace::{compare, program};

const ORIGINAL: &str = concat!(env!("OUT_DIR"), "/trainer_c");

pub const TESTS: &[(&str, fn())] =
    tests![a_faithful_trainer_passes_each_time, each_slip_of_the_trainers_fails_at_its_line];

fn with_slip(slip: &str) -> (i32, String) {
    compare(ORIGINAL, program("examples/trainer"), &[], &[("SLIP", slip)])
}

fn a_faithful_trainer_passes_each_time() {
    std::thread::scope(|scope| {
        for _ in 0..20 {
            scope.spawn(|| {
                let (code, report) = with_slip("");
                assert!(code == 0 && report.contains("Within the original's noise"), "{report}");
            });
        }
    });
}

fn each_slip_of_the_trainers_fails_at_its_line() {
    let source = include_str!("../../examples/trainer.rs");
    let check = |slip: &str, words: &str| {
        let (code, report) = with_slip(slip);
        let line = source.lines().position(|line| line.contains(&format!("slip(\"{slip}\"")));
        let first = report.split("Next difference").next().unwrap();
        assert_has(first, &[words]);
        assert!(
            slip == "mean" || first.contains(&format!("trainer.rs:{}", line.unwrap() + 1)),
            "{report}"
        );
        assert_eq!(code, 1, "{report}");
    };
    let of_blas = ["turned", "part", "beta", "alpha", "swapped"]
        .map(|slip| (slip, "cublasSgemm_v2 made this call"));
    let others = [
        ("count", "`count` is 196608 in A, and 49152 in B."),
        ("offset", "`args[2]` is device#"),
        ("grid", "`gridDim.x` is 128 in A, and 127 in B."),
        ("step", "`args[2].step` is 1 in A, and 2 in B."),
        ("beta2", "`args[2].beta2` is 0.999 in A, and 0.99 in B."),
        ("mean", "The output differs, after 0 lines alike.\n- A: step 0: loss 4."),
    ];
    std::thread::scope(|scope| {
        for (slip, words) in of_blas.into_iter().chain(others) {
            scope.spawn(move || check(slip, words));
        }
    });
}
