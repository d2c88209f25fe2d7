fn main() {
    cuda_sys_build::Build::new()
        .source("kernels/increment.cu")
        .source("kernels/add.cu")
        .compile("kernels");
}
