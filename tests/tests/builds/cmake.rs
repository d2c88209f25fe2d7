//! `Build::compile_commands`, with what CMake really writes.

use std::process::Command;

use crate::scratch::Crate;
use crate::twins::MAIN_RS;

const PROJECT: &str = r#"
    cmake_minimum_required(VERSION 3.25)
    project(app C CXX CUDA)
    add_executable(app main.cu callee.cu util.c more.cpp)
    add_executable(other other.c)
    set_target_properties(app PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_STANDARD 17 C_STANDARD 99 C_EXTENSIONS OFF)
    target_include_directories(app PRIVATE "my include")
    target_include_directories(app SYSTEM PRIVATE vendor)
    target_compile_definitions(app PRIVATE VERSION="1.0 beta" LEVEL=2)
    target_compile_options(app PRIVATE -Wall $<$<COMPILE_LANGUAGE:C>:-fopenmp -funsigned-char>)
    set_source_files_properties(more.cpp PROPERTIES COMPILE_DEFINITIONS "MORE=\"a,$b\"")"#;

const MAIN: &str = r#"#include <cstdio>
    #include "util.h"
    __device__ int callee();
    __global__ void k(Pair *out) { out->a = callee(); }
    const char *more();
    int main() { printf("%s %d %d %s %ld", VERSION, LEVEL, util(), more(), __cplusplus); }"#;

fn with_feature(name: &str) -> Crate {
    let mut user = Crate::new(name);
    let manifest = std::fs::read_to_string(user.dir.join("Cargo.toml")).unwrap();
    user.file(
        "Cargo.toml",
        &(manifest + "build-dependencies.cuda-sys-build.features = ['compile-commands']"),
    );
    user
}

#[test]
#[ignore = "needs cmake and make"]
fn a_cmake_project_is_handed_over_in_one_line() {
    // CMake's own rules cannot cope with the name of the crate's folder.
    let project = tempfile::tempdir().unwrap();
    let path = |name: &str| project.path().join(name).display().to_string();
    let mut user = with_feature("cmake");
    let header = "#include <vendor.h>\nstruct Pair { int a, b; };\n#ifdef __cplusplus\nextern \"C\"\n#endif\nint util(void);";
    let util = "#include <omp.h>\n#include \"util.h\"\nint util(void) { return (char)-1 + __STDC_VERSION__ + omp_in_parallel(); }";
    for (name, text) in [
        ("CMakeLists.txt", &format!("{PROJECT}\ntarget_link_libraries(app gomp)")[..]),
        ("main.cu", MAIN),
        ("callee.cu", "__device__ int callee() { return 1; }"),
        ("util.c", util),
        ("more.cpp", "const char *more() { return MORE; }"),
        ("other.c", "int main(void) {}"),
        ("my include/util.h", header),
        ("vendor/vendor.h", "#define VENDOR 1"),
    ] {
        user.file(&path(name), text);
    }
    let configure =
        ["-S.", "-Bbuild", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-DCMAKE_CUDA_ARCHITECTURES=90"];
    for arguments in [&configure[..], &["--build", "build"]] {
        let mut cmake = Command::new("cmake");
        cmake.args(arguments).current_dir(&project).env("CUDACXX", env!("TOOLKIT_NVCC"));
        let output = cmake.env("LIBRARY_PATH", env!("TOOLKIT_LIB_DIR")).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
    let original = Command::new(path("build/app")).output().unwrap().stdout;

    let database = path("build/compile_commands.json");
    assert!(std::fs::read_to_string(&database).unwrap().contains("--options-file"));
    user.calls(&format!(".compile_commands({database:?}, |file| !file.ends_with(\"other.c\"))"));
    let hosted = user.file("src/main.rs", MAIN_RS).run();
    assert_eq!((hosted.as_bytes(), &*hosted), (&original[..], "1.0 beta 2 200156 a,$b 201703"));
    assert!(!user.declarations().contains("VENDOR"));
}

#[test]
fn relative_paths_and_response_files_are_followed_and_mistakes_named() {
    let mut user = with_feature("database");
    let entry = r#"{"directory": "build", "file": "../k.c", "arguments": ["ccache", "cc", "@flags.rsp", "-I", "../inc", "-c", "../k.c"]}"#;
    user.file("k.c", "#include <k.h>\nint k(void) { return A + B; }")
        .file("inc/k.h", "#define B 2");
    user.file("build/flags.rsp", "-DA=1\r\n")
        .file("db.json", &format!("\u{feff}[{entry},\r\n{entry}]"));
    user.calls(".compile_commands(\"db.json\", |_| true)").holds(&["k() == 3"]);
    user.file("build/flags.rsp", "-DA=1 -UA -D A=5 -Werror").holds(&["k() == 7"]);

    user.file("build/flags.rsp", "@flags.rsp").refuses(&["flags.rsp", "names itself"]);
    for (json, words) in [
        ("[]", &["no entries"][..]),
        ("[{", &["db.json", "no JSON list", "CMAKE_EXPORT_COMPILE_COMMANDS"]),
        (r#"[{"file": "k.c"}]"#, &["entry 1", "directory"]),
        (r#"[{"directory": ".", "file": "k.c"}]"#, &["k.c", "is missing"]),
        (r#"[{"directory": ".", "file": "k.S", "command": "cc -c k.S"}]"#, &["k.S", "filter"]),
    ] {
        user.file("db.json", json).refuses(words);
    }
    user.calls(".compile_commands(\"db.json\", |_| false)")
        .refuses(&["accepts none of the 1 files", "k.S"]);
    user.calls(".compile_commands(\"none.json\", |_| true)")
        .refuses(&["none.json", "No such file"]);
}

const LISTED: &str = r#"
    cmake_minimum_required(VERSION 3.25)
    project(app C CXX CUDA)
    add_executable(app main.cpp kernel.cu callee.cu as_cpp.c)
    set_source_files_properties(as_cpp.c PROPERTIES LANGUAGE CXX)
    set_target_properties(app PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
    target_include_directories(app PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
    target_precompile_headers(app PRIVATE $<$<COMPILE_LANGUAGE:CXX>:${CMAKE_SOURCE_DIR}/pre.h>)"#;

const HOST_MAIN: &str = r#"#include <cstdio>
    #include <thrust/complex.h>
    #ifdef __NVCC__
    #error
    #endif
    double size();
    int main() { printf("%g %d %g", size(), PRE, thrust::complex<double>(1, 2).imag()); }"#;

#[test]
#[ignore = "needs cmake, make and ninja"]
fn a_listed_file_is_built_as_its_own_compiler_builds_it() {
    let mut user = with_feature("listed");
    for generator in ["Ninja", "Unix Makefiles"] {
        let project = tempfile::tempdir().unwrap();
        let path = |name: &str| project.path().join(name).display().to_string();
        for (name, text) in [
            ("CMakeLists.txt", LISTED),
            ("main.cpp", HOST_MAIN),
            (
                "kernel.cu",
                "__device__ int callee();\n__global__ void k(int *out) { *out = callee(); }",
            ),
            ("callee.cu", "__device__ int callee() { return 1; }"),
            (
                "as_cpp.c",
                "#include <stdlib.h>\n#include <math.h>\ndouble size() { return abs(-0.75); }",
            ),
            ("pre.h", "#define PRE 1"),
        ] {
            user.file(&path(name), text);
        }
        let cmake = |arguments: &str| {
            let variables = format!(
                "CUDACXX={} LIBRARY_PATH={}",
                env!("TOOLKIT_NVCC"),
                env!("TOOLKIT_LIB_DIR")
            );
            format!("cd {} && {variables} cmake {arguments}", path(""))
        };
        let cccl = "-DCMAKE_CXX_FLAGS=-I$(dirname $(find -L $cuda -path '*/thrust/complex.h'))/..";
        for (folder, is_lto) in [("lto", "ON"), ("build", "OFF")] {
            let options = format!(
                "-DCMAKE_INTERPROCEDURAL_OPTIMIZATION={is_lto} -DCMAKE_CUDA_ARCHITECTURES=90 {cccl}"
            );
            user.shell(&cmake(&format!(
                "-B{folder} -G'{generator}' -DCMAKE_EXPORT_COMPILE_COMMANDS=ON {options}"
            )));
            user.calls(&format!(".compile_commands({:?}, |_| true)", path(folder)));
            assert_eq!(user.file("src/main.rs", MAIN_RS).run(), "0.75 1 2");
            assert!(
                user.shell("strings ../target/debug/listed").contains("-arch sm_90"),
                "the device link has made no code"
            );
        }

        // CMake's build leaves a precompiled header, which the edit outdates.
        user.shell(&cmake("--build build"));
        assert_eq!(user.shell(&path("build/app")), "0.75 1 2");
        assert_eq!(user.file(&path("pre.h"), "#define PRE 3").run(), "0.75 3 2");
    }
}

#[test]
fn flags_that_serve_another_build_system_are_understood() {
    let mut user = with_feature("other_systems");
    let modules = "c++ -MD -MT k.o -MF k.o.d -fmodules-ts -fmodule-mapper=k.o.modmap -MD -fdeps-format=p1689r5 -x c++ -o k.o -c ../a.c";
    let entry = |file: &str, command: &str| {
        format!(r#"{{"directory": "build", "file": "../{file}", "command": "{command}"}}"#)
    };
    let entries = [
        entry("a.c", modules),
        entry("k.cu", "nvcc -Xcompiler -I../inc -Xcompiler -Wall -c ../k.cu"),
    ];
    user.file("a.c", "int a() { return sizeof 'a'; }")
        .file("k.cu", "#include <k.h>\nint k() { return B; }")
        .file("inc/k.h", "#define B 2")
        .file("build/k.o.d", "")
        .file("db.json", &format!("[{}]", entries.join(",")));
    user.calls(".compile_commands(\"db.json\", |_| true)").holds(&["(a(), k()) == (1, 2)"]);

    user.file("db.json", &format!("[{},{}]", entry("a.c", "cc -c ../a.c"), entries[0]));
    user.refuses(&["several commands", "seen.insert"]);
    user.file("db.json", &format!("[{}]", entry("a.c", "no-such-cc -c ../a.c")));
    user.refuses(&["`no-such-cc`, which is not installed"]);
}
