//! cuda-sys-build.

use std::fs;

use crate::scratch::Crate;

const KERNEL_H: &str = "#pragma once\nextern \"C\" __global__ void k(int);\n";
const KERNEL_CU: &str = "#include \"k.h\"\nextern \"C\" __global__ void k(int) {}\n";

fn with_kernel(name: &str, calls: &str) -> Crate {
    let mut user = Crate::new(name);
    user.source(calls).file("k.h", KERNEL_H).file("k.cu", KERNEL_CU);
    user.prints(
        "kernel_params!(k(1)).len() + usize::from(std::hint::black_box(k as *const ()).is_null())",
    );
    user
}

#[test]
fn by_default_device_code_is_optimised_whole_and_for_every_major_architecture() {
    let mut user = with_kernel("defaults", ".file(\"second.cu\").flag(\"--verbose\")");
    user.file(
        "second.cu",
        "#if defined(__CUDACC_DEBUG__) || defined(__CUDACC_RDC__)\n#error\n#endif\n",
    );
    let outcome =
        user.env("CUDAARCHS", "").cargo("run --config=profile.dev.package.defaults.debug=true");
    assert_eq!(outcome.stdout, "1", "{}", outcome.stderr);
    for image in ["kind=elf,sm=80", "kind=elf,sm=90", "kind=ptx"] {
        assert!(outcome.stderr.contains(image), "{image}: {}", outcome.stderr);
    }
}

#[test]
fn only_native_asks_the_gpu() {
    let mut user = with_kernel("asking", "");
    // The loader writes a log for each process, which names the program.
    let logs = user.dir.join("loader");
    user.env("LD_DEBUG", "files").env("LD_DEBUG_OUTPUT", logs.to_str().unwrap());
    for (architectures, is_asked) in [("", false), ("native", true)] {
        assert_eq!(user.env("CUDAARCHS", architectures).run(), "1");
        let files = fs::read_dir(&user.dir)
            .unwrap()
            .filter_map(|entry| fs::read_to_string(entry.unwrap().path()).ok());
        assert_eq!(files.filter(|log| log.contains("__nvcc_device_query")).count() > 0, is_asked);
    }
}

#[test]
fn options_reach_nvcc_and_libclang_as_written() {
    let text = r#""a, b $(touch injected) `id` 'c' \"d\"""#;
    let calls = format!(
        r#".include("my, inc").define("TEXT", {text:?}).define("ON", None).flag("-G").flag("-DWIDTH=3")
        .architectures("80-real;90-virtual").per_thread_default_stream(true)"#
    );
    let mut user = with_kernel("options", &calls);
    user.file("my, inc/nested.h", "struct Row { int cells[WIDTH + ON]; };");
    user.file("k.h", "#include <nested.h>\nextern \"C\" const char *facts(Row *);");
    let source = r#"#include "k.h"
        #if !defined(__CUDACC_DEBUG__) || !defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
        #error
        #endif
        #define QUOTE_(...) #__VA_ARGS__
        #define QUOTE(...) QUOTE_(__VA_ARGS__)
        const char *facts(Row *) { return QUOTE(__CUDA_ARCH_LIST__) " " TEXT; }"#;
    user.file("k.cu", source).prints(
        "(std::ffi::CStr::from_ptr(facts(&mut Row::default())).to_str(), size_of::<Row>())",
    );
    assert_eq!(user.run(), r#"(Ok("800,900 a, b $(touch injected) `id` 'c' \"d\""), 16)"#);
    assert!(!user.dir.join("injected").exists());
}

#[test]
fn only_an_edit_rebuilds_and_a_stale_call_then_breaks() {
    let mut user = with_kernel("edits", "");
    user.file("k.h", "#include \"inner.h\"\nextern \"C\" __global__ void k(Number);")
        .file("inner.h", "typedef int Number;");
    user.file("k.cu", "#include \"k.h\"\nextern \"C\" __global__ void k(Number) {}");
    assert_eq!(user.run(), "1");
    let again = user.cargo("build").stderr;
    assert!(!again.contains("Compiling"), "{again}");

    let edited = user.file("inner.h", "typedef float Number;").cargo("build").stderr;
    assert!(
        edited.contains("the kernel takes `f32` here") && !edited.contains("Compiling cuda-sys"),
        "{edited}"
    );
}

#[test]
fn relocatable_code_links_into_a_pie_with_bfd_and_lld_and_with_lto() {
    let mut user = with_kernel("relocatable", ".file(\"callee.cu\")");
    user.file("k.cu", "#include \"k.h\"\n__device__ void callee();\nextern \"C\" __global__ void k(int) { callee(); }");
    user.file("callee.cu", "__device__ void callee() {}")
        .refuses(&["relocatable_device_code(true)"]);

    user.source(".file(\"callee.cu\").relocatable_device_code(true)");
    // lld is rustc's default on x86-64.
    for (command, lto, is_lld) in [
        ("rustc -- -Clink-arg=-fuse-ld=bfd", "false", false),
        ("build", "fat", cfg!(target_arch = "x86_64")),
    ] {
        let outcome = user.env("CARGO_PROFILE_DEV_LTO", lto).cargo(command);
        assert!(outcome.success, "{}", outcome.stderr);
        let binary = fs::read(user.binary()).unwrap();
        assert_eq!(binary[16], 3, "a PIE has the ELF type of a shared object");
        assert_eq!(String::from_utf8_lossy(&binary).contains("Linker: LLD"), is_lld);
        assert_eq!(std::process::Command::new(user.binary()).output().unwrap().stdout, b"1");
    }
}

#[test]
fn a_binary_beside_a_library_can_include_the_kernels() {
    assert_eq!(with_kernel("beside", "").file("src/lib.rs", "").run(), "1");
}

#[test]
fn mistakes_get_a_cause_and_a_remedy() {
    let mut user = with_kernel("mistakes", "");
    user.file("k.cu", "#include \"k.h\"\nint x = undeclared;").refuses(&["k.cu(2)", "undeclared"]);
    user.header("")
        .file("k.cu", "extern \"C\" __global__ void k(float) {}")
        .refuses(&["no file includes", "k.h"]);
    user.source(".file(\"typo.cu\")").refuses(&["typo.cu does not exist"]);
    user.source(".define(\"A\", \"1\\n#error\")").refuses(&["one-line value"]);
    user.file("$(touch injected).cu", "")
        .source(".file(\"$(touch injected).cu\")")
        .refuses(&["let a shell interpret"]);
    user.source("").env("CUDAARCHS", "hopper").refuses(&["CUDAARCHS", "hopper"]);
    user.env("CUDAARCHS", "21").refuses(&["compute_21", "--list-gpu-arch"]);
    user.manifest("build-dependencies").refuses(&["add cuda-sys to this crate's [dependencies]"]);
}
