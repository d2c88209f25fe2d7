//! Builds the recipes of `docs/shipping.md`.

use regex::Regex;

use crate::scratch::{Crate, Outcome, REPOSITORY};

pub fn section(title: &str) -> &'static str {
    let page = include_str!("../../../docs/shipping.md");
    page.split("\n## ").find(|section| section.starts_with(title)).unwrap()
}

/// Writes each block whose first line names a file, with this checkout in place of the git URL.
pub fn write_files(user: &mut Crate, section: &str) {
    let blocks = Regex::new(r"(?s)```\w+\n(?://|#) (\S+)\n(.*?)```").unwrap();
    let by_git = Regex::new(r#"(?m)^(\S+) = \{ git = "[^"]*""#).unwrap();
    for block in blocks.captures_iter(section) {
        let by_path = format!("$1 = {{ path = '{REPOSITORY}/$1'");
        user.file(&block[1], &by_git.replace_all(&block[2], by_path));
    }
}

#[track_caller]
fn prints_without_warnings(Outcome { stdout, stderr, .. }: Outcome, expected: &str) {
    assert!(stdout == expected && !stderr.contains("warning"), "{stdout}\n{stderr}");
}

/// NVRTC opens a library of its own when it compiles.
const COMPILES: &str = r#"{
    let (mut program, source, none) = (null_mut(), c"__global__ void k() {}".as_ptr(), null_mut());
    nvrtcCreateProgram(&mut program, source, none, 0, none as _, none as _);
    nvrtcCompileProgram(program, 0, none as _)
}"#;

#[test]
#[ignore = "needs NVRTC"]
fn a_binary_finds_its_libraries_beside_it() {
    let (mut user, recipe) = (Crate::new("app"), section("A binary for another machine"));
    write_files(&mut user, recipe);
    user.file("k.cu", "__global__ void k() {}").source(".library(\"nvrtc\")").prints(COMPILES);
    // Optimising the build's dependencies would take minutes.
    let commands = recipe.split("```sh\n").nth(1).unwrap().split("```").next().unwrap();
    let commands = commands
        .replace("--release", "--offline")
        .replace("target/release", "../target/debug")
        .replace("\"$CUDA_PATH\"/lib", &format!("'{}'", env!("TOOLKIT_LIB_DIR")));
    let set_up =
        "export CARGO_TARGET_DIR=\"${PWD%/*}/target\" CUDA_PATH=\"$cuda\"; unset CUDAARCHS";
    assert_eq!(user.shell(&format!("{set_up}\n{commands}\ndist/app")), "NVRTC_SUCCESS");
    assert!(user.inspect("readelf", "-d").contains("runpath: [$ORIGIN/lib]"));
    assert!(user.inspect("strings", "-a").contains("sm_87"));
    user.shell("rm -r dist");
}

#[test]
#[ignore = "needs cuFFT"]
fn a_dependant_finds_the_toolkits_library_and_the_one_that_it_needs() {
    let mut user = workspace("shipped_fftw");
    let build = "fn main() { cuda_sys_build::Build::new().other_library(\"cufftw.h\", \"cufftw\").compile(\"kernels\"); }";
    let main = "fn main() { unsafe { kernels::gpu::fftw_cleanup() }; print!(\"started\"); }";
    user.file("kernels/build.rs", build).file("app/src/main.rs", main);
    prints_without_warnings(user.cargo("run -p app --features cuda"), "started");
    assert_eq!(user.shell("../target/debug/app"), "started");
}

fn workspace(name: &str) -> Crate {
    let mut user = Crate::new(name);
    write_files(&mut user, section("A library crate with kernels"));
    let manifest = "workspace = { members = ['app', 'kernels'], resolver = '3' }\n\
        profile.dev = { debug = false, incremental = false }";
    user.file("Cargo.toml", manifest);
    user
}

#[test]
fn a_workspace_builds_with_its_kernels_and_without_a_toolkit() {
    let mut user = workspace("optional");
    prints_without_warnings(user.cargo("run -p app --features cuda"), "GPU\n");
    user.env("CUDA_PATH", "/no/such/cuda");
    prints_without_warnings(user.cargo("run -p app"), "CPU\n");
}

#[test]
#[ignore = "needs cmake and make"]
fn an_archive_that_cmake_rebuilds_is_linked_again() {
    let mut user = Crate::new("by_cmake");
    write_files(&mut user, section("A project that CMake goes on building"));
    let main = r#"include!(concat!(env!("OUT_DIR"), "/solver.rs"));
        fn main() {
            let launch = || unsafe { cuda_sys::launch!(relax<<<1, 1>>>(std::ptr::null_mut())) };
            std::hint::black_box(launch as fn() -> _);
            print!("{}", unsafe { iterations() });
        }"#;
    user.file("src/main.rs", main);

    // CMake's own rules cannot cope with the name of the crate's folder.
    let project = tempfile::tempdir().unwrap();
    let (folder, source) = (project.path().display(), project.path().join("solver.cu"));
    let mut build = |count: &str| {
        let code = format!(
            "__global__ void relax(float *x) {{ *x /= 2; }}\nint iterations() {{ return {count}; }}"
        );
        user.file(source.to_str().unwrap(), &code).shell(&format!(
            "export CUDACXX='{}' LIBRARY_PATH='{}'
            [ -e build ] || {{ cp CMakeLists.txt {folder} && ln -s {folder}/build && cmake -S {folder} -B {folder}/build; }}
            cmake --build {folder}/build",
            env!("TOOLKIT_NVCC"),
            env!("TOOLKIT_LIB_DIR"),
        ));
        prints_without_warnings(user.cargo("run"), count);
    };
    build("1");
    build("2");
}

#[test]
#[ignore = "needs cuBLAS"]
fn a_program_falls_back_to_the_cpu_with_cublas_and_without() {
    let mut user = Crate::new("falls_back");
    write_files(&mut user, section("A program that falls back"));
    prints_without_warnings(user.env("CUDA_SYS_RPATH", "none").cargo("run"), "6\n");
    assert_eq!(user.run_alone(), "6\n");
    assert!(!user.inspect("readelf", "-d").contains("cublas"));
}
