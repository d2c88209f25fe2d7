//! cuda-sys's build script, from the outside.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use cuda_sys::CUDART_VERSION;
use regex::Regex;

use crate::scratch::{Crate, TOOLKIT};

/// A toolkit in the crate's folder that links to the real one, but claims another minor version, has
/// only `libcudart.so.MAJOR` and a `stubs` folder, and whose nvcc defines `VERSION`.
pub fn variant(user: &mut Crate, name: &str, version: i32) -> PathBuf {
    let root = user.dir.join(name);
    let real = Path::new(env!("TOOLKIT_INCLUDE"));
    let api = fs::read_to_string(real.join("cuda_runtime_api.h")).unwrap();
    user.file(
        &format!("{name}/include/cuda_runtime_api.h"),
        &api.replacen(&CUDART_VERSION.to_string(), &version.to_string(), 1),
    );
    for entry in fs::read_dir(real)
        .unwrap()
        .map(Result::unwrap)
        .filter(|entry| entry.file_name() != "cuda_runtime_api.h")
    {
        symlink(entry.path(), root.join("include").join(entry.file_name())).unwrap();
    }
    let shared = format!("libcudart.so.{}", CUDART_VERSION / 1000);
    user.file(&format!("{name}/lib/stubs/libcuda.so"), "");
    symlink(Path::new(env!("TOOLKIT_LIB_DIR")).join(&shared), root.join("lib").join(&shared))
        .unwrap();
    user.script(
        &format!("{name}/bin/nvcc"),
        &format!("exec {:?} -DVERSION={version} \"$@\"", env!("TOOLKIT_NVCC")),
    );
    root
}

fn with_version_kernel(name: &str) -> Crate {
    let mut user = Crate::new(name);
    user.source("").file("k.h", "extern \"C\" int version();");
    let source = "#include \"k.h\"\n__global__ void k() {}\n#ifndef VERSION\n#define VERSION 0\n#endif\nint version() { return VERSION; }";
    user.file("k.cu", source)
        .prints("(CUDART_VERSION, version(), cudaGetErrorName(cudaSuccess).is_null())");
    user
}

#[test]
fn there_is_exactly_one_runtime_static_by_default_and_shared_on_request() {
    let mut user = with_version_kernel("runtimes");
    for (request, is_shared) in [("", false), (" Shared", true)] {
        assert_eq!(
            user.env("CUDA_SYS_CUDART", request).run(),
            format!("({CUDART_VERSION}, 0, false)")
        );
        assert_eq!(user.inspect("readelf", "-d").contains("libcudart.so"), is_shared);
        assert_eq!(
            user.inspect("nm", "--defined-only").contains("__cudaRegisterFatBinary"),
            !is_shared
        );
    }
    user.env("CUDA_SYS_CUDART", "dynamic").refuses(&["CUDA_SYS_CUDART", "`shared`"]);
}

#[test]
fn another_toolkit_remakes_bindings_and_kernels_and_a_lone_versioned_library_runs() {
    let mut user = with_version_kernel("switch");
    let versions = [CUDART_VERSION + 1, CUDART_VERSION + 2];
    let [a, b] = [("a", versions[0]), ("b", versions[1])]
        .map(|(name, version)| variant(&mut user, name, version));
    let [from_a, from_b] = versions.map(|version| format!("({version}, {version}, false)"));
    assert_eq!(user.env("CUDA_PATH", b.to_str().unwrap()).run(), from_b);
    assert!(!user.inspect("readelf", "-d").contains("PATH"), "there is an rpath");

    let link = user.dir.join("current");
    symlink(&a, &link).unwrap();
    assert_eq!(user.env("CUDA_PATH", link.to_str().unwrap()).run(), from_a);
    fs::remove_file(&link).unwrap();
    symlink(&b, &link).unwrap();
    assert_eq!(user.run(), from_b);

    user.env("CUDA_SYS_CUDART", "static").refuses(&["asks for static cudart"]);
    fs::remove_file(b.join("bin/nvcc")).unwrap();
    user.env("CUDA_SYS_CUDART", "").refuses(&["has no bin/nvcc"]);
}

#[test]
fn a_broken_set_up_names_what_mends_it() {
    Crate::new("wrong_root")
        .env("CUDA_PATH", "/no/such/cuda")
        .refuses(&["CUDA_PATH", "/no/such/cuda/include"]);
    Crate::new("no_libc")
        .env("BINDGEN_EXTRA_CLANG_ARGS", "-nostdinc --sysroot=/no/such/root")
        .refuses(&["libc6-dev"]);

    // Run by itself, since cargo would compile bindgen again for this variable.
    let user = Crate::new("no_libclang");
    let messages = user.cargo("build --message-format=json").stdout;
    let script = Regex::new(r#""([^"]*/cuda-sys-[0-9a-f]+/build-script-main)""#).unwrap();
    let output = Command::new(&script.captures(&messages).unwrap()[1])
        .envs([("OUT_DIR", &user.dir), ("CARGO_MANIFEST_DIR", &user.dir)])
        .envs([("CUDA_PATH", TOOLKIT), ("LIBCLANG_PATH", "/no/such/folder")])
        .env("TARGET", format!("{}-unknown-linux-gnu", std::env::consts::ARCH))
        .output()
        .unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(message.contains("libclang-dev") && message.contains("LIBCLANG_PATH"), "{message}");
}
