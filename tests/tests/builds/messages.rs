//! A failure says what is wrong, what to do about it, and nothing else.

use crate::scratch::{Crate, REPOSITORY};

/// What cargo prints for a build that fails.
fn failure(user: &Crate) -> String {
    let outcome = user.cargo("build");
    assert!(!outcome.success, "{}", outcome.stderr);
    outcome.stderr
}

#[test]
fn a_failed_build_prints_only_its_error() {
    let mut user = Crate::with_source("only-the-error", "int broken( {");
    let text = failure(&user);
    assert!(
        text.contains("help: ") && !text.contains("rerun-if") && !text.contains(" = None"),
        "{text}"
    );

    let bytes = "\u{feff}int one() { return 1; }".encode_utf16().flat_map(u16::to_le_bytes);
    std::fs::write(user.dir.join("wide.cu"), Vec::from_iter(bytes)).unwrap();
    user.calls(".source(\"wide.cu\")").refuses(&["wide.cu", "UTF-16", "UTF-8"]);
}

const TEMPLATES: &str = "#include <cuda_bf16.h>
    template <class T> __global__ void fill(T *out) { *out = T(); }
    template <class... T> int count(T...) { return sizeof...(T); }
    struct Cell {
        int value;
        __device__ int peek() const { return value; }
        template <class T> __device__ T get() const { return value; }
    };
    __device__ float halve(float x, bool exactly) { return x / 2; }";

#[test]
fn the_line_to_add_for_an_instance_works() {
    let mut user = Crate::with_source("instance-lines", TEMPLATES);
    user.prints("{ let _ = fill::<cuda_bf16::__nv_bfloat16>(); 1 }");
    let text = failure(&user);
    let line = text.split_once("add `").and_then(|(_, rest)| rest.split_once('`')).expect(&text).0;
    assert_eq!(user.source(line).run().trim(), "1");
}

#[test]
fn what_is_left_out_gives_its_reason_and_no_false_advice() {
    let mut user = Crate::with_source("only-the-reason", TEMPLATES);
    let text = failure(user.prints("count(1, 2)"));
    assert!(text.contains(".instance(\"count<") && !text.contains("Mode::Fast"), "{text}");
    let text = failure(user.source(".instance(\"count<int, float>\")"));
    assert!(text.contains("`count_int_float`"), "{text}");

    let text = failure(user.prints("{ let half: f32 = halve(1.0, true); half }"));
    assert!(
        text.contains("runs only on the device") && text.contains("1 previous error"),
        "{text}"
    );
    let list = user.declarations();
    assert!(list.contains("Cell::peek") && !list.contains("was not asked for"), "{list}");
    let text = failure(user.source(".methods(\"Cell\").instance(\"Cell::get<int>\")"));
    assert!(
        text.contains("runs only on the device") && !text.contains("needs `methods`"),
        "{text}"
    );
}

#[test]
fn a_prototype_without_a_body_names_the_line_to_add() {
    let source = "int leaf(int); int unused(int); int twice(int x) { return 2 * leaf(x); }";
    let text = failure(Crate::with_source("no-body", source).prints("twice(1)"));
    assert!(text.contains("leaf(int)") && text.contains("add .ported("), "{text}");
}

#[test]
#[ignore = "downloads cuRAND"]
fn static_curand_gets_the_library_that_it_needs() {
    let mut user = Crate::new("static_curand");
    let shipping = crate::shipping::section("A static library");
    crate::shipping::write_files(&mut user, shipping);
    let toolkit = user.shell(&format!("'{REPOSITORY}/scripts/toolkit' 12.9 curand"));
    let (toolkit, archive) = (toolkit.trim(), format!("{REPOSITORY}/.cuda/static-curand"));
    user.shell(&format!(
        "[ -e '{archive}' ] || micromamba create -qy --override-channels -c conda-forge --no-deps \
         --prefix '{archive}' libcurand-static=10.4.1.81"
    ));
    user.env("LIBRARY_PATH", &format!("{archive}/targets/x86_64-linux/lib"));
    let main = "include!(concat!(env!(\"OUT_DIR\"), \"/libraries.rs\"));
        fn main() { print!(\"{:?}\", unsafe { curandCreateGeneratorHost(&mut std::ptr::null_mut(), CURAND_RNG_PSEUDO_DEFAULT) }) }";
    assert_eq!(
        user.file("src/main.rs", main).env("CUDA_PATH", toolkit).run(),
        "CURAND_STATUS_SUCCESS"
    );
    assert!(!user.inspect("readelf", "-d").contains("curand"));
}
