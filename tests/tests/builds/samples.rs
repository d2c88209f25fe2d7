//! The samples' hand-written declarations, and their `build.rs` as a user would copy it.

use std::fs;

use crate::scratch::{Crate, REPOSITORY};

fn read(path: &str) -> String {
    fs::read_to_string(format!("{REPOSITORY}/{path}")).unwrap()
}

/// A crate with the samples' kernels and the dependencies of the root package.
fn with_kernels(name: &str) -> Crate {
    let mut user = Crate::new(name);
    user.depends("dependencies.cuda-sys.features = ['helper']\ndependencies.libc = '0.2'");
    for path in ["kernels/increment.cu", "kernels/add.cu"] {
        user.file(path, &read(path));
    }
    user.depends("build-dependencies.cc = '1'").file("src/options.rs", &read("samples/options.rs"));
    user
}

#[test]
fn the_build_helper_confirms_the_hand_written_declarations() {
    let mut user = with_kernels("confirmed_samples");
    user.calls(r#".sources(["kernels/increment.cu", "kernels/add.cu"])"#);
    // Two functions can share an array only if their signatures are the same.
    for (sample, check) in [
        ("async_api", "let _ = [increment_kernel, confirmed::increment_kernel];"),
        ("graph_update", "let _ = [addKernel, confirmed::addKernel]; assert!(N == confirmed::N);"),
    ] {
        let confirmed = r#"mod confirmed { include!(concat!(env!("OUT_DIR"), "/k.rs")); }"#;
        let source = read(&format!("samples/{sample}.rs"));
        let main = format!("{source}{confirmed} const _: () = {{ {check} }};");
        let outcome = user.file("src/main.rs", &main).cargo("check");
        assert!(outcome.success, "{}", outcome.stderr);

        let outcome =
            user.file("src/main.rs", &main.replace(": c_int);", ": u32);")).cargo("check");
        assert!(outcome.stderr.contains("mismatched types"), "{}", outcome.stderr);
    }
}

#[test]
fn the_build_script_makes_optimised_code_for_the_architectures_that_are_named() {
    let mut user = with_kernels("copied_samples");
    user.file("build.rs", &read("build.rs")).file("src/main.rs", &read("samples/async_api.rs"));
    // With this, nvcc leaves the last file's machine code and PTX in that folder.
    user.env("NVCC_APPEND_FLAGS", "--keep --keep-dir=kept");
    user.depends("profile.dev.package.copied_samples.debug = true");
    for (list, machine_code) in [
        ("", "sm_100 sm_110 sm_120 sm_75 sm_80 sm_90"),
        ("87", "sm_87"),
        (" 8.0-real, SM_90;120-virtual", "sm_80 sm_90"),
    ] {
        user.shell("rm -rf kept; mkdir kept");
        let outcome = user.env("CUDAARCHS", list).cargo("build");
        assert!(outcome.success && !outcome.stderr.contains("warning"), "{}", outcome.stderr);
        let found = user.shell("cat kept/add.*cubin | grep -ao 'sm_[0-9]*' | sort -u | xargs");
        assert_eq!(found.trim(), machine_code);
        assert_eq!(user.shell("cat kept/add*.ptx | grep -c 'target.*debug' || true"), "0\n");
    }
    let stderr = user.env("CUDAARCHS", "hopper").cargo("build").stderr;
    assert!(stderr.contains("Unsupported gpu architecture 'hopper'"), "{stderr}");
}
