fn main() {
    cuda_sys_build::Build::new()
        .file("kernels/increment.cu")
        .header("kernels/increment.h")
        .file("kernels/add.cu")
        .header("kernels/add.h")
        .compile("kernels");
}
