//! Toolkits, targets and C libraries that do not suit each other. The ignored tests download them.

use std::process::Command;

use crate::linking::variant;
use crate::scratch::{Crate, REPOSITORY};

pub fn script(path: &str, argument: &str) -> String {
    let output = Command::new(format!("{REPOSITORY}/{path}")).arg(argument).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

/// `scripts/with-cuda`'s choice for this CUDA major version, under these flags.
fn choice(major: &str, flags: &str) -> String {
    let output = Command::new("bash")
        .args([
            "-c",
            r#". "$0/scripts/lib/choose.sh" && toolkit_for_compiler "$1""#,
            REPOSITORY,
            major,
        ])
        .env("CXXFLAGS", flags)
        .output();
    String::from_utf8(output.unwrap().stdout).unwrap().trim().to_owned()
}

#[test]
#[ignore = "downloads toolkits and Debian's headers"]
fn a_toolkit_too_old_for_glibc_is_explained_and_the_scripts_choice_works() {
    for (release, glibc, old, version, major, chosen) in [
        ("testing", "glibc 2.4", "default", "CUDA 13.0", "13", "13.5"),
        ("trixie", "glibc 2.41", "12.9", "CUDA 12.9", "12", "12.9-gcc"),
    ] {
        let flags = format!("--sysroot={}", script(".ci/glibc", release));
        let mut user = Crate::new("new_glibc");
        let source = "#include <cuda_profiler_api.h>\n#include <nvtx3/nvToolsExt.h>\n#include <math.h>\n\
            __global__ void k(double *x) { *x = rsqrt(cospi(*x)); }\nconst int MINOR = __GLIBC_MINOR__;";
        user.file("k.cu", "__global__ void k() {}")
            .source("")
            .prints("(MINOR, distinct(&[k as _]))");
        user.env("CXXFLAGS", &flags).env("CUDA_PATH", &script("scripts/toolkit", old));
        user.refuses(&[glibc, version, "scripts/toolkit 13.5"]);

        assert_eq!(choice(major, &flags), chosen);
        user.file("k.cu", source).env("CUDA_PATH", &script("scripts/toolkit", chosen));
        if chosen == "12.9-gcc" {
            // Here the flag stood for the system's own headers, which this compiler does not read.
            assert_eq!(user.env("CXXFLAGS", "").run(), "(28, true)");
        } else {
            assert!(user.run().starts_with("(4"));
        }
    }
}

#[test]
#[ignore = "downloads a toolkit"]
fn a_runtime_for_another_processor_is_refused_with_both_names() {
    let mut user = Crate::new("processors");
    user.env("CUDA_PATH", &script("scripts/toolkit", "aarch64"));
    user.refuses(&["is for aarch64, but the target is x86_64"]);
    user.env("CUDA_PATH", &script("scripts/toolkit", "default"));
    user.env("CARGO_BUILD_TARGET", "aarch64-unknown-linux-gnu");
    user.refuses(&["is for x86_64, but the target is aarch64", "scripts/toolkit aarch64"]);
}

#[test]
fn an_nvcc_for_another_processor_stops_only_a_crate_with_kernels() {
    let mut user = Crate::new("foreign_nvcc");
    let root = variant(&mut user, "toolkit", cuda_sys::CUDART_VERSION);
    let mut program = std::fs::read(env!("TOOLKIT_NVCC")).unwrap();
    // The ELF header's `e_machine`.
    program[18] = 21;
    std::fs::write(root.join("bin/nvcc"), program).unwrap();
    assert_eq!(user.env("CUDA_PATH", root.to_str().unwrap()).run(), "");
    let machine = format!("this machine is {}", std::env::consts::ARCH);
    user.file("k.cu", "").source("").refuses(&["nvcc is for powerpc64le", &machine]);
}

#[test]
fn a_fully_static_program_is_warned_of_by_the_users_own_build_script() {
    let mut user = Crate::new("fully_static");
    user.file("build.rs", "fn main() { cuda_sys_build::version_cfgs(); }");
    // With a target named, the flag does not reach the build scripts.
    let target = format!("{}-unknown-linux-gnu", std::env::consts::ARCH);
    user.env("CARGO_BUILD_TARGET", &target).env("RUSTFLAGS", "-Ctarget-feature=+crt-static");
    let stderr = user.cargo("check").stderr;
    for package in ["cuda-sys", "fully_static"] {
        let is_it = |line: &str| {
            line.starts_with(&format!("warning: {package}@"))
                && line.contains("cannot load NVIDIA's driver")
        };
        assert!(stderr.lines().any(is_it), "{stderr}");
    }
}

#[test]
fn a_copy_of_the_starter_builds_elsewhere_through_the_script() {
    let mut user = Crate::new("starter");
    for path in ["build.rs", "src/main.rs", "cuda/app.cu"] {
        user.file(
            path,
            &std::fs::read_to_string(format!("{REPOSITORY}/samples/starter/{path}")).unwrap(),
        );
    }
    // As PyTorch leaves it: a runtime, and no nvcc.
    let wheel = user.dir.join("venv/lib/python3.12/site-packages/nvidia/cu13");
    std::fs::create_dir_all(&wheel).unwrap();
    std::os::unix::fs::symlink(env!("TOOLKIT_INCLUDE"), wheel.join("include")).unwrap();
    std::os::unix::fs::symlink(env!("TOOLKIT_LIB_DIR"), wheel.join("lib")).unwrap();
    let output = Command::new(format!("{REPOSITORY}/scripts/with-cuda"))
        .args([env!("CARGO"), "build", "--offline"])
        .current_dir(&user.dir)
        .env_remove("CUDA_PATH")
        .envs([("CARGO_TARGET_DIR", &user.target), ("VIRTUAL_ENV", &user.dir.join("venv"))])
        .env("CUDAARCHS", "80-real")
        .output()
        .unwrap();
    assert!(output.status.success() && user.binary().exists(), "{output:?}");
}

#[test]
#[ignore = "needs cuBLAS and cmake"]
fn nvcc_make_and_cmake_work_under_the_script() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [
        (
            "app.cu",
            "#include <cublas_v2.h>\nint main() { return !cublasGetStatusName(CUBLAS_STATUS_SUCCESS); }",
        ),
        (
            "Makefile",
            "CUDA_PATH ?= /usr/local/cuda\nmade:\n\t$(CUDA_PATH)/bin/nvcc app.cu -L$(CUDA_PATH)/lib64 -lcublas -o made",
        ),
        (
            "CMakeLists.txt",
            "cmake_minimum_required(VERSION 3.18)\nproject(app CUDA)\nfind_package(CUDAToolkit REQUIRED)\n\
            add_executable(app app.cu)\ntarget_link_libraries(app CUDA::cublas)",
        ),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let commands = r#"unset CUDA_PATH LD_LIBRARY_PATH
        "$0" nvcc -g app.cu -lcublas -o typed
        echo 'make && cmake -B build && cmake --build build' | "$0" bash
        ./typed && ./made && build/app"#;
    let mut shell = Command::new("sh");
    shell.args(["-ec", commands, &format!("{REPOSITORY}/scripts/with-cuda")]).current_dir(&folder);
    let output = shell.output().unwrap();
    assert!(output.status.success(), "{output:?}");
}
