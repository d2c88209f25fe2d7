fn main() {
    cuda_sys_build::Build::new().file("src/kernels.cu").header("src/kernels.h").compile("kernels");
}
