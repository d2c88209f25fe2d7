//! A `.c` file is C.

use crate::scratch::Crate;
use crate::twins::Twins;

#[test]
fn it_is_compiled_as_nvcc_compiles_it() {
    let util = "#include <math.h>\n#include <stdlib.h>\n\
        double root(float x) { double *new = malloc(sizeof *new); return *new = sqrt(x); }";
    let main = "#include <cstdio>\nextern \"C\" double root(float);\nint main() { printf(\"%.17g\", root(2)); }";
    Twins::new("as_c", &[("k.cu", main), ("util.c", util)], &["-std=c++17"])
        .print("1.4142135623730951");
}

const HEADER: &str = r#"
    #include <stdbool.h>
    #include <stddef.h>
    #include <cuda_runtime_api.h>
    #ifdef __cplusplus
    extern "C" {
    #endif
    #define LETTER 'a'
    #define FIRST Red
    #define ON true
    #define RATE 0.5f
    #define NAME "app"
    #define REAL double
    #define CONST const
    enum { Rows = 4 };
    typedef enum { Red = 1, Green } Color;
    struct Outer { struct In { short a; } in; union { int u; float f; }; struct { char c; } *list[2]; unsigned bits : 3; };
    typedef struct { const int id; size_t n; bool ok; float4 v; } Item;
    typedef int (*Callback)(Item *, void (*)());
    static const double PI = 3.25;
    static inline int twice(const struct Outer *outer) { return 2 * outer->in.a; }
    Item make(Item from, Color color, cudaStream_t stream);
    extern int level;
    #ifdef __cplusplus
    }
    #endif"#;

const C: &str = r#"#include "k.h"
    int level;
    static const char *const TITLE = "title";
    static struct { int calls; } stats;
    int class(), vague();
    int class(int this) { return this + stats.calls++; }
    int old(a) int a; { return a; }
    Item make(Item from, Color color, cudaStream_t stream) { return (Item){.id = from.id + color, .ok = true}; }
    int sum(int n, const int values[static 1], int *restrict out) { return *out = values[n - 1]; }
    inline int square(int x) { return x * x; }
    int last(int n, const int values[n]) { return square(values[n - 1]); }
    #define WIDE L'\xe9'
    #ifdef __clang__
    struct Planted { int a; };
    #define PLANTED 1.0
    static const char *const OTHER = "a";
    #else
    struct Planted { float a; };
    #define PLANTED 2.0
    static const char *const OTHER = "b";
    #endif"#;

#[test]
fn rust_gets_its_declarations_and_a_header_is_the_same_from_cpp() {
    let mut user = Crate::new("c_declarations");
    user.file("k.h", HEADER)
        .file("k.c", C)
        .file("k.cu", "#include \"k.h\"\n__global__ void k(Outer, Item) {}");
    for calls in [".source(\"k.c\")", ".sources([\"k.cu\", \"k.c\"])"] {
        user.calls(calls).holds(&[
            "(LETTER as u8, FIRST, RATE, NAME, Rows, PI, TITLE) == (b'a', Color::Red, 0.5_f32, c\"app\", 4, 3.25, c\"title\")",
            "ON as i32 == 1 && size_of::<REAL>() == 8 && size_of::<Callback>() == 8",
            "{ let mut o = Outer { in_: Outer_In { a: 4 }, ..Default::default() }; o.set_bits(5); (twice(&o), o.bits()) == (8, 5) }",
            "(square(2), last(1, &3), WIDE) == (4, 9, 233)",
            "make(Item { id: 1, ..Default::default() }, Color::Green, cudaStreamLegacy).id == 3",
            "(class(1), (*stats()).calls, old(2), *level(), sum(1, &7, &mut 0)) == (1, 1, 2, 0, 7)",
        ]);
    }
    user.leaves_out(&[
        ("size_of::<Planted>()", &["in k.c", "`a` has the type `int`"]),
        ("PLANTED", &["its value"]),
        ("OTHER", &["its text"]),
        ("vague", &["without its parameters"]),
        ("CONST", &["no number"]),
    ]);
}

#[test]
fn one_that_builds_only_as_cpp_fails_with_the_line_that_builds_it() {
    let mut user = Crate::new("c_as_cpp");
    user.file("device.c", "__global__ void k() {}");
    let remedy = r#".source_with("device.c", ["-x", "cu"])"#;
    for method in ["source", "file"] {
        user.calls(&format!(r#".{method}("device.c")"#)).refuses(&["device.c:1", remedy]);
    }
    user.calls(remedy).holds(&["distinct(&[k as _])"]);

    user.file("device.c", "int larger(void) { return max(1, 2); }").calls(r#".source("device.c")"#);
    let outcome = user.prints("larger()").cargo("build");
    assert!(!outcome.success && outcome.stderr.contains(remedy), "{}", outcome.stderr);
    user.calls(remedy).holds(&["larger() == 2"]);
}

#[test]
fn cpp_that_calls_it_without_extern_c_does_not_link() {
    let mut user =
        Crate::with_source("c_linkage", "int named(int);\nint calls() { return named(1); }");
    user.file("named.c", "int named(int n) { return n + sizeof 'a'; }")
        .source(r#".source("named.c")"#);
    user.holds(&["named(1) == 5"]);
    let outcome = user.prints("calls()").cargo("build");
    assert!(!outcome.success && outcome.stderr.contains("named(int)"), "{}", outcome.stderr);
}
