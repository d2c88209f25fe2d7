//! `Build::library` and `other_library`, as far as they need nothing more installed.

use std::process::Command;

use cuda_sys::CUDART_VERSION;

use crate::external::SHARED;
use crate::scratch::{Crate, REPOSITORY};

fn build(calls: &str) -> String {
    format!("fn main() {{ cuda_sys_build::Build::new(){calls}.compile(\"k\"); }}")
}

#[test]
fn the_driver_api_links_without_a_driver_and_no_stub_is_loaded() {
    let mut user = Crate::new("driver");
    user.file("build.rs", &build(".library(\"cuda\").library(\"NVTX\")"));
    let declarations = user.declarations();
    assert!(
        !declarations.contains("nvcc does not confirm")
            && !declarations.contains("libclang cannot")
    );
    user.holds(&[
        "format!(\"{:?}\", CUDA_ERROR_NOT_READY) == \"CUDA_ERROR_NOT_READY\" && CU_MEMHOSTALLOC_PORTABLE == 1_u32",
        "CU_STREAM_LEGACY == cudaStreamLegacy && nvtxRangePop() == NVTX_NO_PUSH_POP_TRACKING",
    ]);

    let outcome = user.prints("cuMemAlloc(&mut 0, 1)").cargo("run");
    assert!(
        user.inspect("nm", "-a").contains(" cuMemAlloc_v2\n")
            && user.inspect("readelf", "-d").contains("[libcuda.so.1]")
    );
    let has_no_driver = outcome.stderr.contains("libcuda.so.1: cannot open");
    assert!(has_no_driver || outcome.stdout == "CUDA_ERROR_NOT_INITIALIZED", "{}", outcome.stderr);
}

#[test]
fn a_library_with_only_a_versioned_name_starts_in_a_dependent_crate_and_when_installed() {
    let mut user = Crate::new("dependent");
    let header = "#include \"frob_types.h\"\n#define frob frob_v2\nextern \"C\" frobResult frob(int *, cudaStream_t, __half);";
    let types = "#include <cuda_fp16.h>\ntypedef enum { frobSuccess, frobBusy } frobResult;";
    let manifest = std::fs::read_to_string(user.dir.join("Cargo.toml")).unwrap();
    let own = format!(
        "package = {{ name = 'frob', edition = '2024' }}\ndependencies.cuda-sys.path = '{REPOSITORY}/cuda-sys'\n\
         build-dependencies.cuda-sys-build.path = '{REPOSITORY}/cuda-sys-build'"
    );
    let main = "fn main() { let (mut n, one) = (0, cuda_sys::cuda_fp16::__half { __x: 0x3C00 }); \
        let status = unsafe { frob::frob(&mut n, cuda_sys::cudaStreamLegacy, one) }; print!(\"{status} {n}\"); }";
    user.file("Cargo.toml", &(manifest + "dependencies.frob.path = 'frob'"))
        .file("src/main.rs", main);
    user.file("frob/Cargo.toml", &own).file("frob/frob.h", header).file("frob/frob_types.h", types);
    user.file("frob/src/lib.rs", "include!(concat!(env!(\"OUT_DIR\"), \"/frob.rs\"));")
        .file("frob/src/main.rs", main);
    // The static library has the shared one's name.
    user.file(
        "frob/build.rs",
        &build(".other_library(\"frob.h\", \"lib/libfrob.so.3\")").replace("\"k\"", "\"frob\""),
    );
    user.file("frob/lib/frob.cpp", "#include \"../frob.h\"\nfrobResult frob(int *n, cudaStream_t, __half x) { *n = (float)x + 6; return frobBusy; }");
    let compiler = Command::new("g++")
        .args([
            "-shared",
            "-fPIC",
            "-Wl,-soname,libfrob.so.3",
            "frob.cpp",
            "-o",
            "libfrob.so.3",
            "-I",
            env!("TOOLKIT_INCLUDE"),
        ])
        .current_dir(user.dir.join("frob/lib"))
        .status();
    assert!(compiler.unwrap().success());

    assert_eq!(user.run(), "frobBusy 7");
    assert!(user.cargo("build -p frob").success);
    assert_eq!(
        Command::new(user.target.join("debug/frob")).env_clear().output().unwrap().stdout,
        b"frobBusy 7"
    );
}

#[test]
fn half_types_are_cuda_syss_under_source() {
    let mut user = Crate::new("halves");
    let source = "#include <cuComplex.h>\n#include <cuda_bf16.h>\n#include <cuda_fp16.h>\n#include <cuda_fp8.h>\n\
        __global__ void k(half, half2, nv_bfloat16, nv_bfloat162, __nv_fp8_e4m3, __nv_fp8x2_e5m2, __nv_fp8x4_e4m3, cuComplex) {}\n\
        float high(half2 v) { return __high2float(v); }";
    user.file("k.cu", source).source("").holds(&[
        "{ use cuda_sys::{cuda_bf16::*, cuda_complex::*, cuda_fp8::*, cuda_fp16::*}; \
           let _: unsafe extern \"C\" fn(half, half2, nv_bfloat16, nv_bfloat162, __nv_fp8_e4m3, __nv_fp8x2_e5m2, __nv_fp8x4_e4m3, cuComplex) = k; \
           high(half2 { y: half { __x: 0x3E00 }, ..Default::default() }) == 1.5 }",
    ]);
}

#[test]
fn an_unknown_or_missing_library_is_refused() {
    let mut user = Crate::new("missing");
    user.file("build.rs", &build(".library(\"cudnn\")")).refuses(&[
        "cudnn",
        "cublasLt",
        "other_library",
    ]);
    user.file("build.rs", &build(".other_library(\"no_such.h\", \"m\")"))
        .refuses(&["no_such.h", "`include`"]);
    user.file("build.rs", &build(".other_library(\"math.h\", \"no/such.so\")"))
        .refuses(&["no/such.so"]);
}

#[test]
fn a_wheel_beside_the_toolkit_is_found_and_a_missing_one_named_with_its_version() {
    let mut user = Crate::new("wheels");
    let root = crate::linking::variant(&mut user, "nvidia/cu13", CUDART_VERSION);
    user.env("CUDA_PATH", root.to_str().unwrap()).calls(".library(\"cufft\")");
    let version = format!("{}.{}", CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
    user.refuses(&[
        &format!("`cuda-toolkit[cufft,nvjitlink]=={version}.*`"),
        &format!("`libcufft-dev cuda-version={version}`"),
        "scripts/toolkit chosen cufft",
    ]);

    // As NCCL's wheel is laid out, and as the installer's toolkit has NVML.
    user.file("nvidia/ring/include/ring.h", "extern \"C\" int ring();");
    user.file("ml.h", "extern \"C\" { int ml(), part(); }").shell(&format!(
        "{SHARED} mkdir nvidia/ring/lib
        shared nvidia/ring/lib/libring.so.2 'int ring() {{ return 2; }}' -Wl,-soname,libring.so.2
        shared nvidia/cu13/lib/stubs/libml.so 'int ml() {{ return 0; }}' -Wl,-soname,libml.so.1
        echo 'int part() {{ return 30; }}' | gcc -c -xc - -o part.o && ar rc nvidia/cu13/lib/libpart.a part.o"
    ));
    user.calls(
        ".other_library(\"ring.h\", \"ring\").other_library(\"ml.h\", \"ml\").flag(\"-lpart\")",
    );
    assert_eq!(user.prints("ring() + part()").run(), "32");
    assert_eq!(user.run_alone(), "32");
    let stderr = user.prints("ml()").cargo("run").stderr;
    assert!(stderr.contains("libml.so.1: cannot open"), "{stderr}");

    user.file("own/ring.h", "extern \"C\" int ring();").prints("ring()");
    for folder in [".include(\"own\")", ".flag(\"-Iown\")"] {
        let outcome =
            user.calls(&format!(".other_library(\"ring.h\", \"ring\"){folder}")).cargo("build");
        assert!(!outcome.success && outcome.stderr.contains("no libring.so"), "{}", outcome.stderr);
    }
}
