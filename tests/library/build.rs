fn main() {
    cuda_sys_build::Build::new()
        .file("src/kernel.cu")
        .file("src/callee.cu")
        .relocatable_device_code(true)
        .compile("library");
}
