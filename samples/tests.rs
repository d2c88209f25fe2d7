//! The samples' flags, and what they say on a machine with no usable GPU.

use std::process::Command;

const SAMPLES: [&str; 2] = [env!("CARGO_BIN_EXE_async_api"), env!("CARGO_BIN_EXE_graph_update")];

/// The exit code and all that was printed, with every GPU hidden.
fn run(sample: &str, args: &[&str]) -> (i32, String) {
    let output = Command::new(sample).args(args).env("CUDA_VISIBLE_DEVICES", "").output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

#[test]
fn help_needs_no_gpu() {
    for sample in SAMPLES {
        let (code, text) = run(sample, &["--help"]);
        assert!(code == 0 && text.contains("--device=N"), "{text}");
    }
}

#[test]
fn a_bad_flag_is_named_and_exits_2() {
    for sample in SAMPLES {
        for (flag, named) in [
            ("--devise=0", "--devise"),
            ("--device", "--device takes"),
            ("--device=", "--device takes"),
            ("--device=one", "\"one\""),
            ("-device=-1", "\"-1\""),
            ("--device=4294967296", "4294967296"),
            ("0", "\"0\""),
        ] {
            let (code, text) = run(sample, &[flag]);
            assert!(code == 2 && text.contains(named) && text.contains("Usage:"), "{flag}: {text}");
        }
    }
}

#[test]
fn without_a_gpu_the_failed_call_and_a_remedy_are_printed() {
    for sample in SAMPLES {
        for args in [&[][..], &["--device=0"], &["-device=0"], &["--device", "0"]] {
            let (code, text) = run(sample, args);
            assert!(
                code == 1 && text.contains(".rs:") && text.contains(") failed with cudaError"),
                "{text}"
            );
            assert!(
                text.contains("No NVIDIA driver") || text.contains("No GPU is visible"),
                "{text}"
            );
        }
    }
}
