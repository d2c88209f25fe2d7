//! Builds the samples' kernels, and the shim that makes calls fail.

use std::collections::BTreeSet;
use std::{env, fs};

#[path = "../build/base.rs"]
mod base;

fn main() {
    base::base().file("../../kernels/increment.cu").file("../../kernels/add.cu").compile("kernels");

    println!("cargo::rerun-if-changed=fail.cpp");
    let include = env::var("DEP_CUDART_INCLUDE").expect("cuda-sys sets it");
    let mut shim = cc::Build::new();
    shim.cpp(true).includes(env::split_paths(&include)).file("fail.cpp");
    let shim = shim.compile_intermediates().remove(0);

    // The shim's own symbols say what to wrap, under the names that this toolkit gives them.
    let object = fs::read(&shim).expect("the shim's object file");
    let wrapper = regex::bytes::Regex::new(r"(?-u)__real_(\w+)").expect("valid");
    let wraps: BTreeSet<String> = wrapper
        .captures_iter(&object)
        .map(|found| format!("-Wl,--wrap={}", String::from_utf8_lossy(&found[1])))
        .collect();
    for flag in [shim.display().to_string()].into_iter().chain(wraps).chain(["-lc".to_owned()]) {
        println!("cargo::rustc-link-arg-bins={flag}");
    }
}
