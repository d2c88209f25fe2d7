//! Makes the shared library of `tracer/`, which this library carries inside.
//!
//! Cargo cannot make a package depend on a `cdylib`, so this calls rustc.

use std::env;
use std::process::Command;

fn main() {
    println!("cargo::rustc-check-cfg=cfg(has_tracer)");
    println!("cargo::rerun-if-changed=format/src\ncargo::rerun-if-changed=tracer/src");
    let found = |name: &str| env::var(format!("DEP_CUDA_SYS_TRACER_{name}"));
    let Ok(generated) = found("GENERATED") else {
        for name in ["PROBLEM", "HELP"] {
            println!("cargo::rustc-env={name}={}", found(name).expect("the tracer says why"));
        }
        return;
    };
    let out = variable("OUT_DIR");
    let format = format!("{out}/libformat.rlib");
    let mut first = rustc("format/src/lib.rs", &format);
    run(first.args(["--crate-name=format", "--crate-type=rlib"]));

    let mut second = rustc("tracer/src/lib.rs", &format!("{out}/tracer.so"));
    second.args(["--crate-name=tracer", "--crate-type=cdylib", "--cfg=has_tracer"]);
    // Its symbols stay, so that a crash in it can be read.
    second.args(["-Clto", "-Cstrip=debuginfo", "-Clink-arg=-Wl,-z,nodelete"]);
    second.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    run(second.arg(format!("--extern=cuda_sys_trace_format={format}")).env("OUT_DIR", generated));

    println!("cargo::rustc-cfg=has_tracer");
    for name in ["CUPTI_INCLUDE", "CUPTI_LIBRARY"] {
        let value = found(name).expect("the tracer has found CUPTI");
        println!("cargo::rustc-env={name}={value}\ncargo::metadata={name}={value}");
    }
}

fn rustc(source: &str, output: &str) -> Command {
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.args([source, "--edition=2024", "-Copt-level=2", "-Cpanic=abort"]);
    rustc.args(["--target", &variable("TARGET"), "-o", output]);
    rustc
}

fn run(rustc: &mut Command) {
    assert!(rustc.status().expect("rustc starts").success(), "{rustc:?}");
}

fn variable(name: &str) -> String {
    env::var(name).expect(name)
}
