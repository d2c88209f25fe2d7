//! Crates and libraries that use the same names each get their own.

use crate::scratch::{Crate, REPOSITORY};

const HEADER: &str = "extern \"C\" __global__ void scale(REAL *);\nint factor();\nextern int global;\nvoid *own_kernel();";
const SOURCE: &str = r#"#include "k.h"
    extern "C" __global__ void scale(REAL *x) { *x *= FACTOR; }
    #define exported scale
    struct Class { virtual int get() { return FACTOR; } };
    inline int shared() { static int value = FACTOR; return value; }
    int global = FACTOR;
    int factor() { Class *object = new Class; return object->get() * 100 + shared() * 10 + global; }
    void *own_kernel() { return (void *)scale; }"#;

fn build(factor: u32, real: &str, name: &str, is_relocatable: bool) -> String {
    format!(
        "cuda_sys_build::Build::new().source(\"k.cu\").define(\"FACTOR\", \"{factor}\")\
         .define(\"REAL\", {real:?}).relocatable_device_code({is_relocatable}).compile({name:?});"
    )
}

#[test]
fn two_versions_of_a_crate_and_two_libraries_of_one_do_not_meet() {
    let mut user = Crate::new("meeting");
    let mut manifest = std::fs::read_to_string(user.dir.join("Cargo.toml")).unwrap();
    for version in [2, 3] {
        manifest += &format!(
            "dependencies.v{version} = {{ package = 'dependency', path = 'v{version}' }}\n"
        );
        let own = format!(
            "package = {{ name = 'dependency', version = '{version}.0.0', edition = '2024' }}\n\
             dependencies.cuda-sys.path = '{REPOSITORY}/cuda-sys'\nbuild-dependencies.cuda-sys-build.path = '{REPOSITORY}/cuda-sys-build'"
        );
        user.file(&format!("v{version}/Cargo.toml"), &own)
            .file(&format!("v{version}/k.h"), HEADER)
            .file(&format!("v{version}/k.cu"), SOURCE);
        user.file(
            &format!("v{version}/src/lib.rs"),
            "include!(concat!(env!(\"OUT_DIR\"), \"/k.rs\"));",
        );
    }
    user.file(
        "Cargo.toml",
        &manifest.replace("workspace = {}", "workspace.exclude = ['v2', 'v3']"),
    )
    .file("k.h", HEADER)
    .file("k.cu", SOURCE);

    for is_relocatable in [false, true] {
        for version in [2, 3] {
            user.file(
                &format!("v{version}/build.rs"),
                &format!("fn main() {{ {} }}", build(version, "int", "k", is_relocatable)),
            );
        }
        let both =
            build(4, "float", "k", is_relocatable) + &build(5, "double", "wide", is_relocatable);
        user.file("build.rs", &format!("fn main() {{ {both} }}")).holds(&[r#"{
            mod wide { include!(concat!(env!("OUT_DIR"), "/wide.rs")); }
            let _: unsafe extern "C" fn(*mut f64) = wide::scale;
            let by_header: [*const (); 4] = [v2::scale as _, v3::scale as _, scale as _, wide::scale as _];
            assert_eq!(by_header, [v2::exported as _, v3::exported as _, exported as _, wide::exported as _]);
            assert_eq!(by_header, [v2::own_kernel(), v3::own_kernel(), own_kernel(), wide::own_kernel()].map(|p| p as _));
            assert_eq!([v2::factor(), v3::factor(), factor(), wide::factor()], [222, 333, 444, 555]);
            distinct(&by_header)
        }"#]);
    }
}

#[test]
fn a_name_that_is_defined_once_is_reached_from_rust_and_from_another_library() {
    let mut user = Crate::new("own_names");
    let callee = "extern \"C\" { int level = 2; int once() { return level; } }\nthread_local int local = 3;\n\
        template <class T> T twice(T x) { return 2 * x; }\ntemplate int twice(int);";
    let caller = "extern \"C\" { int once(), in_rust(); }\nextern thread_local int local;\ntemplate <class T> T twice(T);\n\
        int sum() { return once() + twice(local) + in_rust(); }";
    let build = "fn main() { cuda_sys_build::Build::new().source(\"k.cu\").compile(\"k\"); \
        cuda_sys_build::Build::new().file(\"callee.cu\").compile(\"callee\"); }";
    user.file("callee.cu", callee).file("k.cu", caller).file("build.rs", build).holds(&[r#"{
        unsafe extern "C" { static mut level: i32; }
        #[unsafe(no_mangle)] extern "C" fn in_rust() -> i32 { 100 }
        level = 10;
        sum() == 116
    }"#]);
}
