use std::env;
use std::process::Command;

fn main() {
    cuda_sys_build::Build::new().source("cuda/kernels.cu").source("cuda/work.cu").compile("work");

    cuda_sys_build::Build::new().optional_library("cuda").compile("driver");

    // cudarc's own launch path loads the kernels as PTX.
    let var = |name: &str| env::var(name).expect(name);
    let mut nvcc = Command::new(var("DEP_CUDART_NVCC"));
    nvcc.args(["-ptx", "cuda/kernels.cu", "-o", &format!("{}/kernels.ptx", var("OUT_DIR"))]);
    assert!(nvcc.status().expect("nvcc starts").success(), "{nvcc:?}");
}
