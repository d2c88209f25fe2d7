//! Compiles the probes' kernels, and lists the toolkit's functions and the records.

mod marks;
mod prototypes;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{env, fs};

fn main() {
    cuda_sys_build::Build::new()
        .source("kernels/probes.cu")
        .source("kernels/another.cu")
        .source("kernels/services.cu")
        .compile("kernels");
    cuda_sys_build::Build::new()
        .source("kernels/turing.cu")
        .architectures("75-real")
        .compile("turing");
    compile_plainly("kernels/unguarded.cu");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let header = public_header();
    let functions = functions(&header);
    let code = format!(
        "pub const API: &[(&str, &str)] = &{functions:?};\n{}\n{}",
        prototypes::generate(&header),
        records()
    );
    fs::write(out.join("lists.rs"), code + &marks::generate()).expect("OUT_DIR is writable");
}

/// Compiles and links a file as the samples' build script does.
fn compile_plainly(file: &str) {
    // SAFETY: the script has no other thread.
    unsafe { env::set_var("NVCC", env::var("DEP_CUDART_NVCC").expect("cuda-sys sets it")) };
    let mut nvcc = cc::Build::new();
    nvcc.cuda(true).debug(false).flag("-Wno-deprecated-gpu-targets").file(file);
    cc::Build::new().cpp(true).objects(nvcc.compile_intermediates()).compile("plain");
    println!("cargo::rerun-if-changed={file}");
}

/// The text of `cuda_runtime_api.h`.
fn public_header() -> String {
    let include = env::var_os("DEP_CUDART_INCLUDE").expect("cuda-sys sets it");
    let folder = env::split_paths(&include).next().expect("at least one folder");
    println!("cargo::rustc-env=TOOLKIT_HEADERS={}", folder.display());
    let header = fs::read(folder.join("cuda_runtime_api.h")).expect("cuda-sys has read it");
    let header = String::from_utf8_lossy(&header);
    // What follows this is for NVIDIA's own build.
    header.split("\n#if defined(__CUDA_API_VERSION_INTERNAL)").next().unwrap_or_default().into()
}

/// Each function with the group of NVIDIA's reference that it is in.
fn functions(header: &str) -> Vec<(String, String)> {
    let pattern =
        regex::Regex::new(r"group CUDART_+(\w+)|CUDARTAPI (cuda\w+)\s*\(").expect("valid");
    let (mut group, mut functions) = (String::new(), BTreeMap::new());
    for found in pattern.captures_iter(header) {
        match found.get(1) {
            Some(name) => group = name.as_str().to_lowercase().replace('_', " "),
            None => drop(functions.entry(found[2].to_owned()).or_insert(group.clone())),
        }
    }
    functions.into_iter().collect()
}

fn records() -> String {
    println!("cargo::rerun-if-changed=../records");
    let entries =
        fs::read_dir("../records").expect("the records folder").flatten().map(|entry| entry.path());
    let mut paths: Vec<PathBuf> =
        entries.filter(|path| path.extension() == Some("json".as_ref())).collect();
    paths.sort();
    let include = |path: &PathBuf| {
        let name = path.strip_prefix("..").expect("it starts so");
        format!("({name:?}, include_str!({:?})),", std::path::absolute(path).expect("not empty"))
    };
    format!(
        "pub const RECORDS: &[(&str, &str)] = &[{}];",
        paths.iter().map(include).collect::<String>()
    )
}
