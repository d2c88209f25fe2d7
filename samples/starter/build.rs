fn main() {
    cuda_sys_build::Build::new().source("cuda/app.cu").compile("kernels");
}
