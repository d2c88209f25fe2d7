//! A build that cannot give nvcc's program says why, and what to do.

use crate::scratch::Crate;

#[test]
fn a_failure_for_one_gpu_names_it() {
    let wmma = "#include <mma.h>\nusing namespace nvcuda::wmma;\n\
        __global__ void k() { fragment<matrix_a, 16, 16, 16, __nv_bfloat16, row_major> a; }";
    let mut user = Crate::with_source("architecture", wmma);
    user.env("CUDAARCHS", "").refuses(&["incomplete type", "fails for sm_75", "CUDAARCHS"]);
    user.file("k.cu", "__global__ void k() { asm(\"wgmma.fence.sync.aligned;\"); }");
    user.env("CUDAARCHS", "90").refuses(&["fails for sm_90.", "CUDAARCHS=90a"]);
    // The host pass finds this one.
    user.file("k.cu", "struct Open;\nOpen open;")
        .refuses(&["incomplete type", "mend what nvcc reports"]);
}

#[test]
fn a_killed_compiler_is_blamed_on_memory() {
    let mut user = Crate::with_source("killed", "int k();");
    user.script("g++", "case \"$*\" in *cudafe1.cpp*) kill -9 $$ ;; esac\nexec g++ \"$@\"");
    user.env("CXX", "./g++").refuses(&["memory", "-j1"]);
    user.script("launch", "kill -9 $$").env("CMAKE_CUDA_COMPILER_LAUNCHER", "./launch");
    user.refuses(&["memory", "-j1"]);
}

#[test]
fn a_library_that_is_not_linked_is_named() {
    let source = "extern \"C\" int cublasCreate_v2(void **);\nextern \"C\" int cuInit(unsigned);\n\
        int start() { return cublasCreate_v2(0) + cuInit(0); }";
    let mut user = Crate::with_source("unlinked", source);
    let outcome = user.source(".flag(\"-lnowhere\")").prints("start()").cargo("build");
    for words in
        ["add `.library(\"cublas\")`", "add `.library(\"cuda\")`", "`-lnowhere` is not linked"]
    {
        assert!(!outcome.success && outcome.stderr.contains(words), "{}", outcome.stderr);
    }
    user.file("k.cu", "extern \"C\" int cuInit(unsigned);\nint start() { return cuInit(0); }");
    let outcome = user.source(".flag(\"-lcuda\").flag(\"-lcudart\")").cargo("build");
    assert!(outcome.success && !outcome.stderr.contains("warning"), "{}", outcome.stderr);
}

#[test]
fn what_nvcc_would_refuse_is_refused_with_a_remedy() {
    let mut user = Crate::with_source("strict", "T half_of(T x) { return x / 2; }");
    user.source(".define(\"T\", \"float\")").refuses(&["rename the macro"]);

    let remedy = r#".flag("-include=stdio.h")"#;
    user.file("k.cpp", "int width() { return sizeof(FILE *); }");
    user.calls(r#".source("k.cpp")"#).refuses(&["FILE", remedy]);
    user.calls(&format!(r#".source("k.cpp"){remedy}.flag("-Xcompiler=-no-pie")"#));
    let outcome = user.prints("width()").cargo("run");
    assert!(
        outcome.stdout == "8" && outcome.stderr.contains("`-no-pie` has no effect"),
        "{}",
        outcome.stderr
    );
}

#[test]
fn try_compile_returns_the_failure() {
    let mut user = Crate::with_source("returned", "int x = undeclared;");
    let build = r#"fn main() {
        let error: Box<dyn std::error::Error> =
            cuda_sys_build::Build::new().source("k.cu").includes(["src"]).try_compile("k").unwrap_err().into();
        std::fs::write("error.txt", error.to_string()).unwrap();
    }"#;
    assert!(user.file("build.rs", build).cargo("build").success);
    let error = std::fs::read_to_string(user.dir.join("error.txt")).unwrap();
    assert!(error.contains("undeclared") && error.contains("\nhelp: "), "{error}");
}
