//! Builds the test kernels and the C programs.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use base::base;

mod base;
mod echo;
mod generator;

fn main() {
    let out = var("OUT_DIR");

    for key in ["ROOT", "INCLUDE", "LIB_DIR", "NVCC"] {
        println!(
            "cargo::rustc-env=TOOLKIT_{key}={}",
            env::var(format!("DEP_CUDART_{key}")).unwrap_or_default()
        );
    }

    base()
        .source("cuda/fixtures.cu")
        .source("cuda/inline.cu")
        .instance("inner::weigh<int, 0>")
        .instance("inner::weigh<float, 2>")
        .compile("fixtures");
    base()
        .file("cuda/listed.cu")
        .header("cuda/listed.h")
        .instance("multiply_add<2>")
        .compile("listed");
    if env::var_os("CARGO_FEATURE_SOURCES").is_some() {
        sources(Path::new(&out));
    }
    if env::var_os("CARGO_FEATURE_LIBRARIES").is_some() {
        libraries();
    }

    println!("cargo::rerun-if-changed=../kernels");
    println!("cargo::rerun-if-changed=../samples/c");
    for sample in ["async_api", "graph_update"] {
        c_program(&format!("../samples/c/{sample}.cu"), &[]);
    }
}

fn var(name: &str) -> String {
    env::var(name).expect(name)
}

/// Builds `NAME.cu` with plain nvcc, as `NAME_c`.
fn c_program(source: &str, more: &[&str]) {
    let name = Path::new(source).file_stem().expect("a file").display();
    let mut nvcc = Command::new(var("DEP_CUDART_NVCC"));
    if var("TARGET") != var("HOST") {
        nvcc.arg("-ccbin").arg(cc::Build::new().cpp(true).get_compiler().path());
    }
    nvcc.args(["-O3", "-Wno-deprecated-gpu-targets", "--no-device-link", source]).args(more);
    nvcc.args(["-L", &var("DEP_CUDART_LIB_DIR"), "-o", &format!("{}/{name}_c", var("OUT_DIR"))]);
    assert!(nvcc.status().expect("nvcc starts").success(), "{nvcc:?}");
}

fn sources(out: &Path) {
    base().source("cuda/original.cu").compile("original");
    c_program("cuda/original.cu", &["-g"]);
    println!("cargo::rerun-if-changed=cuda/trace");
    if has_tracer() {
        c_program("cuda/trace/mistakes.cu", &["-g"]);
        c_program("cuda/trace/faithful.cu", &["-g"]);
        c_program("cuda/trace/waits.cu", &["-g"]);
    }
    // For `scripts/run-bundle`, which compares it with the starter.
    println!("cargo::rerun-if-changed=../samples/starter/cuda");
    c_program("../samples/starter/cuda/app.cu", &[]);
    base()
        .source("cuda/program.cu")
        .instance("times<short, 2>")
        .instance("set_first<float>")
        .methods("Buffer")
        .ported("prepare")
        .compile("program");
    base().optional_library("cuda").compile("optional");
    base().source("cuda/target.cu").compile("target");
    base()
        .source("library/src/nested.cu")
        .define("FACTOR", "5")
        .relocatable_device_code(true)
        .compile("nested");

    let (echo, file) = (echo::Echo::new(1), |name: &str| out.join(name));
    fs::write(file("echo.cu"), &echo.cpp).expect("OUT_DIR is writable");
    base().source(file("echo.cu")).flag("-w").compile("echo");
    let declarations = fs::read_to_string(file("echo.rs")).expect("just written");
    fs::write(file("echo_test.rs"), echo.rust(&declarations)).expect("OUT_DIR is writable");
}

fn libraries() {
    let mut build = base();
    let names = "cublas cublasLt cufft curand cusparse cusolver nvrtc nvtx cuda gl_interop egl_interop vdpau_interop";
    for name in names.split(' ') {
        build.library(name);
    }
    build.source("cuda/with_libraries.cu").compile("libraries");
    base().library("cublas").source("cuda/trace/trainer.cu").compile("trainer");
    base().source("cuda/halves.cu").compile("halves");
    base().other_library("EGL/egl.h", "EGL").compile("egl");
    if env::var_os("CARGO_FEATURE_SOURCES").is_some() && has_tracer() {
        traced_library_calls();
    }
}

/// The programs that only the tracer's tests run use the API of the toolkits that it supports.
fn has_tracer() -> bool {
    var("DEP_CUDART_VERSION").parse::<u32>().is_ok_and(|version| version >= 12080)
}

fn traced_library_calls() {
    let folder = var("DEP_CUDART_LIB_DIR");
    let files = Vec::from_iter(fs::read_dir(&folder).expect("cuda-sys has read it").flatten());
    // pip's wheels have no file without a version.
    let link = |library: &str| {
        let mut names = files.iter().map(|file| file.file_name().to_string_lossy().into_owned());
        format!(
            "-l:{}",
            names.find(|name| name.starts_with(&format!("lib{library}.so"))).expect(library)
        )
    };
    for (program, libraries) in
        [("library_calls", "cublas cufft curand cusparse"), ("trainer", "cublas")]
    {
        let libraries = Vec::from_iter(libraries.split(' ').map(link)).join(",");
        let flag = format!("-Xlinker={libraries},-rpath,{folder}");
        c_program(&format!("cuda/trace/{program}.cu"), &["-g", &flag]);
    }
}
