//! Compiles the kernels with the toolkit that cuda-sys has found, and links them.

use std::{env, process};

fn main() {
    if let Ok(problem) = env::var("DEP_CUDART_NVCC_PROBLEM") {
        eprintln!("error: {problem}\nhelp: {}", env::var("DEP_CUDART_NVCC_HELP").unwrap());
        process::exit(1);
    }
    // Only an nvcc that is named in this way gets the host compiler's flags through `-Xcompiler`.
    // SAFETY: the script has no other thread.
    unsafe { env::set_var("NVCC", env::var("DEP_CUDART_NVCC").unwrap()) };

    // Debug information would add `-G`, which turns the kernels' optimisation off.
    let mut nvcc = cc::Build::new();
    nvcc.cuda(true).debug(false).flag("-Wno-deprecated-gpu-targets");
    let list = env::var("CUDAARCHS").unwrap_or_default().to_lowercase().replace('.', "");
    let list = if list.trim().is_empty() { "all-major" } else { &list };
    nvcc.flags(list.split([';', ',', ' ', '"']).filter_map(architecture_flag));

    // With two files in one `Build`, cc would make relocatable code. A plain `Build` makes the
    // archive, since a CUDA one would also link a runtime of its own.
    let mut archive = cc::Build::new();
    for file in ["kernels/increment.cu", "kernels/add.cu"] {
        archive.objects(nvcc.clone().file(file).compile_intermediates());
    }
    archive.cpp(true).compile("kernels");
    println!("cargo::rerun-if-changed=kernels\ncargo::rerun-if-env-changed=CUDAARCHS");
}

/// nvcc's flag for one entry of CUDAARCHS, which is a list as for CMake: `80-real;90`.
fn architecture_flag(entry: &str) -> Option<String> {
    let entry = entry.trim_start_matches("sm_");
    let (number, code) = match entry.split_once('-') {
        _ if entry.is_empty() || entry == "off" => return None,
        _ if !entry.starts_with(char::is_numeric) => return Some(format!("-arch={entry}")),
        Some((number, "real")) => (number, format!("sm_{number}")),
        Some((number, "virtual")) => (number, format!("compute_{number}")),
        _ => (entry, format!("[sm_{entry},compute_{entry}]")),
    };
    Some(format!("-gencode=arch=compute_{number},code={code}"))
}
