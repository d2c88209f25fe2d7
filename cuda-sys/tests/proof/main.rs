//! Proves the bindings against gcc, which shares no code with the libclang that made them.
//!
//! The crate is compiled once more, from generated source that a test may have tampered with, and
//! linked into one program with a C file. The program compares what the two compilers computed.
//! In a cross build, gcc is cargo's linker for the target, and the program runs in cargo's runner.

#![cfg(target_os = "linux")]

mod c_side;
#[path = "../common/mod.rs"]
mod common;
mod facts;
mod rust_side;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use regex::Regex;

use c_side::{CSide, gcc};
use facts::{Fact, Facts};
use rust_side::{RustSide, text};

const CROSS_TARGET: Option<&str> = option_env!("CROSS_TARGET");
const ROOT: &str = include_str!(concat!(env!("OUT_DIR"), "/bindings.rs"));
const PER_THREAD: &str = include_str!(concat!(env!("OUT_DIR"), "/per_thread.rs"));
const PROFILER: &str = include_str!("../../src/cuda_profiler_api.rs");

const C_PRELUDE: &str = "#include <stddef.h>
#include <cuda_runtime.h>
#if __has_include(<cuda_profiler_api.h>)
#include <cuda_profiler_api.h>
#else
cudaError_t cudaProfilerStart(void), cudaProfilerStop(void);
#endif
";

#[test]
fn gcc_agrees_with_every_name_layout_value_signature_and_symbol() {
    assert_eq!(disagreements(ROOT, PER_THREAD), [""; 0]);
}

#[test]
fn each_kind_of_planted_fault_is_found() {
    let plant = |source: &str, pattern: &str, fault: &str| {
        let planted = Regex::new(pattern).unwrap().replace(source, fault).into_owned();
        assert_ne!(planted, source, "{pattern} matches nothing");
        planted
    };
    let mut root = ROOT.to_owned();
    for (pattern, fault) in [
        (r"(struct uint3 \{\s*)pub x(: [^,]*,\s*)pub y", "${1}pub y${2}pub x"),
        (r"align\(16\)(\)\][^{]*struct float4 )", "align(8)$1"),
        (r"(?s)(struct cudaMemsetParams \{.*?pub height: )usize", "${1}[usize; 2usize]"),
        (r"(const cudaErrorNotReady: cudaError = cudaError)\(600\)", "$1(601)"),
        (r"(fn cudaMalloc\([^)]*size: )usize", "$1::core::ffi::c_int"),
        (r"pub fn cudaFreeHost\(", r#"#[link_name = "cudaFree"] $0"#),
        (r"#\[deprecated\](\s*pub fn cudaMemcpyToArray\()", "$1"),
        (r"(///.*\n)*pub const cudaCpuDeviceId:[^;]*;", ""),
    ] {
        root = plant(&root, pattern, fault);
    }
    let per_thread = plant(PER_THREAD, r#""cudaStreamQuery_ptsz""#, r#""cudaStreamQuery""#);

    let found = disagreements(&root, &per_thread);
    for expected in [
        "offset of uint3.x",
        "alignment of float4",
        "size of cudaMemsetParams",
        "type of cudaMemsetParams.height",
        "value of cudaErrorNotReady",
        "signature of cuda_sys::cudaMalloc",
        "symbol of cuda_sys::cudaFreeHost",
        "deprecation of cuda_sys::cudaMemcpyToArray",
        "missing cudaCpuDeviceId",
        "symbol of per_thread::cudaStreamQuery",
    ] {
        assert!(found.iter().any(|label| label == expected), "{expected} is not in {found:#?}");
    }
}

#[test]
fn every_exported_symbol_is_bound_or_omitted_for_a_reason() {
    let folder = fs::read_dir(env!("TOOLKIT_LIB_DIR")).unwrap().map(|entry| entry.unwrap().path());
    let major = format!("libcudart.so.{}", cuda_sys::CUDART_VERSION / 1000);
    let library = folder
        .filter(|path| path.to_str().unwrap().contains(&major))
        .min()
        .expect("a shared cudart");
    let listing = output(Command::new("nm").args(["-D", "--defined-only"]).arg(library));
    let exported = listing.lines().filter_map(|line| line.split(" T ").nth(1)?.split('@').next());
    let exported: Vec<&str> = exported.collect();
    assert!(exported.len() > 300, "{listing}");

    let bound: BTreeSet<String> = RustSide::read(&[PROFILER, ROOT].concat())
        .symbols()
        .chain(RustSide::read(PER_THREAD).symbols())
        .collect();
    let omissions = include_str!("omissions.txt").lines().filter(|line| !line.starts_with('#'));
    let patterns: Vec<&str> =
        omissions.map(|line| line.split_once("  ").expect("a reason").0).collect();
    let omitted = Regex::new(&format!("^({})$", patterns.join("|"))).unwrap();
    let extras: Vec<_> =
        exported.iter().filter(|name| !bound.contains(**name) && !omitted.is_match(name)).collect();
    if !extras.is_empty() {
        // Past the test harness's capture, so that it shows when the test passes.
        std::io::Write::write_all(
            &mut std::io::stderr(),
            format!("exported but not bound: {extras:?}\n").as_bytes(),
        )
        .unwrap();
    }
    assert!(extras.is_empty() || !common::IS_TESTED_TOOLKIT);
}

fn disagreements(root: &str, per_thread: &str) -> Vec<String> {
    let (c, c_per_thread) = (CSide::read(false), CSide::read(true));
    let (rust, rust_per_thread) =
        (RustSide::read(&[PROFILER, root].concat()), RustSide::read(per_thread));
    assert!(c.names.len() > 900 && c.fields.len() > 200, "the C side was not read");

    let fields: BTreeSet<String> = rust
        .records
        .values()
        .flatten()
        .map(|field| c.field(&text(&field.ident)).to_owned())
        .collect();
    let missing = (c.names.iter().chain(c.tags.keys()).filter(|name| !rust.has(name)))
        .chain(
            c_per_thread.names.iter().filter(|name| !rust.has(name) && !rust_per_thread.has(name)),
        )
        .chain(c.fields.difference(&fields));
    let mut found: Vec<String> = missing.map(|name| format!("missing {name}")).collect();

    let mut legacy = Facts { c: &c, list: Vec::new() };
    legacy.data(&rust);
    for function in rust.functions.values() {
        legacy.function("cuda_sys", function);
    }
    let mut threaded = Facts { c: &c_per_thread, list: Vec::new() };
    let unchanged = rust.functions.iter().filter(|(name, _)| !rust_per_thread.has(name));
    for (_, function) in
        unchanged.chain(&rust_per_thread.functions).filter(|(name, _)| c_per_thread.has(name))
    {
        threaded.function("per_thread", function);
    }
    println!(
        "{} functions, {} facts",
        rust.functions.len(),
        legacy.list.len() + threaded.list.len()
    );
    found.extend(compare(root, per_thread, [&legacy.list, &threaded.list]));
    found
}

/// The labels of the facts on which the compilers differ.
fn compare(root: &str, per_thread: &str, facts: [&[Fact]; 2]) -> Vec<String> {
    let temp = tempfile::tempdir().unwrap();
    let dir = temp.path();
    fs::write(dir.join("bindings.rs"), root).unwrap();
    fs::write(dir.join("per_thread.rs"), per_thread).unwrap();

    let mut program = "use {cuda_sys::*, std::mem::offset_of};\nfn main() {\n".to_owned();
    for (mode, facts) in facts.iter().enumerate() {
        let values: String =
            facts.iter().map(|fact| format!("(long long)({}),\n", fact.c)).collect();
        fs::write(
            dir.join(format!("{mode}.c")),
            format!("{C_PRELUDE}const long long c{mode}[] = {{\n{values}}};\n"),
        )
        .unwrap();
        output(gcc(mode == 1).current_dir(dir).args(["-c", "-fPIC", &format!("{mode}.c")]));

        let values: String =
            facts.iter().map(|f| format!("({:?}, {} as i64),\n", f.label, f.rust)).collect();
        program += &format!(
            "unsafe extern \"C\" {{ safe static c{mode}: [i64; {}]; }}
             for ((label, rust), c) in [{values}].into_iter().zip(c{mode}) {{
                 if rust != c {{ println!(\"{{label}}\"); }}
             }}\n",
            facts.len()
        );
    }
    fs::write(dir.join("proof.rs"), program + "}").unwrap();

    // The library that the build script chose, static or shared.
    let libs = Path::new(env!("OUT_DIR")).join("lib");
    let library = fs::read_dir(&libs).unwrap().next().unwrap().unwrap().path();
    let rustc = || {
        let mut rustc = Command::new("rustc");
        rustc.current_dir(dir).env("OUT_DIR", dir).args(["--edition=2024", "--cap-lints=allow"]);
        rustc
            .args(CROSS_TARGET.map(|target| format!("--target={target}")))
            .args(for_target("LINKER").map(|gcc| format!("-Clinker={gcc}")));
        rustc
    };
    output(rustc().args([
        "--crate-type=rlib",
        "--crate-name=cuda_sys",
        concat!(env!("CARGO_MANIFEST_DIR"), "/src/lib.rs"),
    ]));
    let link = ["0.o", "1.o", library.to_str().unwrap(), "-ldl", "-lrt", "-lpthread", "-lc"]
        .map(|arg| format!("-Clink-arg={arg}"));
    output(rustc().args(["proof.rs", "--extern=cuda_sys=libcuda_sys.rlib"]).args(link));
    let runner = for_target("RUNNER").unwrap_or_default();
    output(
        Command::new("env")
            .args(runner.split_whitespace())
            .arg(dir.join("proof"))
            .env("LD_LIBRARY_PATH", libs),
    )
    .lines()
    .map(str::to_owned)
    .collect()
}

/// A native build's linker is not taken: it may be clang, which would prove nothing.
fn for_target(setting: &str) -> Option<String> {
    let target = CROSS_TARGET?.to_uppercase().replace('-', "_");
    std::env::var(format!("CARGO_TARGET_{target}_{setting}")).ok()
}

fn output(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}:\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
