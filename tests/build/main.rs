//! Builds the test kernels, the tracing shim and the samples' C twins.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use base::base;

mod base;
mod echo;
mod generator;

fn main() {
    let var = |name: &str| env::var(name).expect(name);
    let out = var("OUT_DIR");

    for key in ["ROOT", "INCLUDE", "LIB_DIR", "NVCC"] {
        println!(
            "cargo::rustc-env=TOOLKIT_{key}={}",
            env::var(format!("DEP_CUDART_{key}")).unwrap_or_default()
        );
    }

    base().source("../kernels/increment.cu").source("../kernels/add.cu").compile("kernels");
    base()
        .file("cuda/fixtures.cu")
        .file("cuda/inline.cu")
        .header("cuda/fixtures.h")
        .compile("fixtures");
    if env::var_os("CARGO_FEATURE_SOURCES").is_some() {
        sources(Path::new(&out));
    }
    if env::var_os("CARGO_FEATURE_LIBRARIES").is_some() {
        libraries();
    }

    println!("cargo::rerun-if-changed=cuda/trace.cpp");
    println!("cargo::rerun-if-changed=../samples/c");
    let include = var("DEP_CUDART_INCLUDE");
    let mut trace = cc::Build::new();
    let trace =
        trace.cpp(true).std("c++17").includes(env::split_paths(&include)).file("cuda/trace.cpp");
    let trace = trace.compile_intermediates().remove(0);

    // The shim's own symbols say what to wrap, under the names that this toolkit gives them.
    let object = fs::read(&trace).expect("the shim's object file");
    let wrapper = regex::bytes::Regex::new(r"(?-u)__real_(\w+)").expect("valid");
    let wraps: BTreeSet<String> = wrapper
        .captures_iter(&object)
        .map(|found| format!("--wrap={}", String::from_utf8_lossy(&found[1])))
        .collect();
    println!("cargo::rustc-link-arg-bins={}", trace.display());
    for wrap in &wraps {
        println!("cargo::rustc-link-arg-bins=-Wl,{wrap}");
    }
    println!("cargo::rustc-link-arg-bins=-lc");

    let nvcc = |args: &[&str], more: &[String]| {
        let mut nvcc = Command::new(var("DEP_CUDART_NVCC"));
        nvcc.current_dir(&out).args(["-O3", "-Wno-deprecated-gpu-targets"]).args(args).args(more);
        assert!(nvcc.status().expect("nvcc starts").success(), "{nvcc:?}");
    };
    let libs = format!("-L{}", var("DEP_CUDART_LIB_DIR"));
    let traced: Vec<String> = wraps
        .iter()
        .map(|wrap| format!("-Xlinker={wrap}"))
        .chain([trace.display().to_string()])
        .collect();
    for sample in ["async_api", "graph_update"] {
        let source = format!("{}/../samples/c/{sample}.cu", var("CARGO_MANIFEST_DIR"));
        nvcc(&["-c", &source, "-o", "twin.o"], &[]);
        let link = |name: &str, more: &[String]| {
            nvcc(&["--no-device-link", "twin.o", "libkernels.a", &libs, "-o", name], more);
        };
        link(&format!("{sample}_c"), &[]);
        link(&format!("traced_{sample}_c"), &traced);
    }
}

fn sources(out: &Path) {
    base().source("cuda/program.cu").instance("times<short, 2>").compile("program");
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
    base().other_library("EGL/egl.h", "EGL").compile("egl");
}
