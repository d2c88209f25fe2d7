//! For the build scripts of the test kernels.

use std::env;
use std::path::Path;

use cuda_sys_build::Build;

/// Unless CUDAARCHS is set, it has one architecture: this machine's, or else nvcc's default.
pub fn base() -> Build {
    println!("cargo::rerun-if-env-changed=CUDAARCHS");
    let mut build = Build::new();
    if env::var("CUDAARCHS").unwrap_or_default().trim().is_empty() {
        let has_driver = ["/dev/nvidiactl", "/dev/dxg"].iter().any(|path| Path::new(path).exists());
        build.architectures(if has_driver { "native" } else { "OFF" });
        build.flag("-Wno-deprecated-gpu-targets");
    }
    build
}
