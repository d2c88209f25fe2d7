//! Tells the tests whether there is a tracer, and where CUPTI is.

fn main() {
    println!("cargo::rustc-check-cfg=cfg(has_tracer)\ncargo::rerun-if-changed=build.rs");
    for name in ["CUPTI_INCLUDE", "CUPTI_LIBRARY"] {
        let Ok(value) = std::env::var(format!("DEP_CUDA_SYS_TRACE_{name}")) else { return };
        println!("cargo::rustc-env={name}={value}");
    }
    println!("cargo::rustc-cfg=has_tracer");
}
