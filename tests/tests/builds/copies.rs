//! Rust gets a function that several files each define only if all their copies do the same.

use crate::scratch::Crate;

const HEADER: &str = r#"
    #pragma once
    #define AREA (TILE * TILE)
    static int count;
    static __device__ int seen;
    static int later();

    static int tile() { return TILE; }
    inline int area() { return AREA; }
    static int indirect() { return tile() + 1; }
    static int by_constant() { return WIDTH; }
    static int by_type() { return sizeof(real); }
    static int by_prototype() { return later(); }
    static int by_condition() {
    #ifdef FAST
        return 1;
    #else
        return 2;
    #endif
    }
    static int next() { return ++count; }
    static int ticket() { static int issued; return ++issued; }
    static int guarded() {
    #ifndef QUIET
        count = 1;
    #endif
        return 0;
    }
    static void last(const char *text) { static const char *previous; previous = text; }
    static int by_default(int n = TILE);
    static int by_default(int n) { return n; }
    struct Tiled { int size() const { return TILE; } int one() const { return 1; } };
    static int by_method() { return Tiled().size(); }
    static __global__ void mark() { seen = 1; }
    template <class T> __global__ void fill(T *p) { *p = TILE; }

    static int by_other_method() { return Tiled().one(); }
    struct Box { int count; };
    static int same() { return SHARED + HEIGHT; /* TILE */ }
    static int own_names(int TILES, Box box) { int count = TILES; return count + box.count; }
    static int table(int n) { static const int values[] = {1, 2}; return values[n]; }
    inline int shared_state() { static int calls; return ++calls; }
    static __global__ void scratch(int *p) { static __shared__ int part[4]; *p = part[0] = SHARED; }
"#;

fn source(tile: u32, real: &str, more: &str) -> String {
    format!(
        "#define TILE {tile}\n#define SHARED 3\n{more}\nconst int WIDTH = {tile}, HEIGHT = 4;\n\
         typedef {real} real;\n#include \"k.h\"\nstatic int later() {{ return {tile}; }}\n\
         void go_{tile}() {{ fill<<<1, 1>>>((int *)0); }}"
    )
}

#[test]
fn a_function_whose_copies_differ_is_left_out() {
    let mut user = Crate::with_source("copies", &source(8, "float", ""));
    user.file("k.h", HEADER).file("other.cu", &source(16, "double", "#define FAST"));
    user.source(".flag(\"-w\")")
        .holds(&["(tile(), area(), by_prototype(), next(), ticket()) == (8, 64, 8, 1, 1)"]);

    user.source(".flag(\"-w\").source(\"other.cu\")").holds(&[
        "(same(), own_names(1, Box { count: 2 }), table(1), shared_state()) == (7, 3, 2, 1)",
        "distinct(&[scratch as _]) && by_other_method() == 1",
    ]);
    let differs: &[&str] = &["k.cu and other.cu disagree on it: its body"];
    let functions = "tile area indirect by_constant by_type by_prototype by_condition by_default by_method later fill_int";
    let mut uses: Vec<(&str, &[&str])> = functions.split(' ').map(|name| (name, differs)).collect();
    uses.push(("next", &["each define their own", "`count`"]));
    uses.push(("ticket", &["each define their own", "`issued`"]));
    uses.push(("mark", &["each define their own", "`seen`"]));
    uses.push(("guarded", &["each define their own", "`count`"]));
    uses.push(("last", &["each define their own", "`previous`"]));
    uses.push(("tile", &["its body uses `TILE`"]));
    user.leaves_out(&uses);
}

#[test]
fn specifiers_that_only_cuda_has_make_no_difference() {
    let header = "
        #ifdef __CUDACC__
        #define HD __host__ __device__
        #define RESTRICT __restrict__
        #else
        #define HD
        #define RESTRICT
        #endif
        struct Vec2 {
            float x, y;
            HD float sum() const { return x + y; }
        #ifdef __CUDACC__
            __device__ int lane() const { return threadIdx.x; }
        #endif
        };
        HD inline float dot(Vec2 a, const Vec2 *RESTRICT b) { return a.x * b->sum(); }";
    let mut user = Crate::with_source("specifiers", "#include \"k.h\"");
    user.file("k.h", header).file("gold.cpp", "#include \"k.h\"").source(".source(\"gold.cpp\")");
    user.holds(&["dot(Vec2 { x: 2.0, y: 0.0 }, &Vec2 { x: 1.0, y: 2.0 }) == 6.0"]);
}
