//! `Build::source`: a file as it is.

use crate::scratch::Crate;

fn with_source(name: &str, text: &str, calls: &str) -> Crate {
    let mut user = Crate::new(name);
    user.file("k.cu", text).source(calls);
    user
}

const PROGRAM: &str = r#"
    #include <stdexcept>
    #include <stdio.h>
    #include <vendor.h>
    #include "own.h"
    #define TILE 16
    #define STEP 5e-3f
    #define BYTES (TILE * sizeof(float))
    #define NAME "app"
    enum { Rows = 4 };
    const size_t LENGTH = 3;
    const int PRIMES[] = {2, 3, 5};
    int verbose = 1;
    static struct { int calls; } stats;
    static struct { int id; struct { char c; } inner; } table[] = {{1, {2}}, {3, {4}}};
    struct timer { int ticks; } timer;
    __constant__ float weights[4];
    __device__ size_t total;
    __managed__ Own shared;

    __global__ void scale(float *, size_t) {}
    static __global__ void scale(double *) {}
    namespace ns { __global__ void inner(Vendor) {} }
    namespace { __global__ void hidden(int) {} static __global__ void deeper() {} }
    __global__ void __launch_bounds__(TILE) bounded(const __grid_constant__ Own, const float *__restrict__) {}

    static int triple(int x) { stats.calls++; return 3 * x * verbose; }
    inline float2 make_float2(float both) { return make_float2(both, both); }
    void missing();
    void never_called() { missing(); }
    void fails() { throw std::runtime_error("the disk is full"); }
    int main(int argc, char **argv) { printf("%d %s ", argc, argv[1]); fflush(stdout); }
"#;

#[test]
fn a_whole_program_comes_across_with_cs_types() {
    let mut user = with_source("program", PROGRAM, ".flag(\"-isystem=vendor\")");
    user.file("own.h", "struct Own { int id; };\ninline int own() { return 7; }");
    user.file(
        "vendor/vendor.h",
        "struct Vendor { int id; };\ninline int vendor() { return 1; }\n#define VENDOR 1",
    );
    user.holds(&[
        "(TILE, STEP, BYTES, NAME, Rows, LENGTH) == (16_i32, 5e-3_f32, 64_usize, c\"app\", 4_i32, 3_usize)",
        "{ *verbose() = 2; triple(1) == 6 && (*stats()).calls == 1 && (*PRIMES())[2] == 5 && (*timer()).ticks == 0 }",
        "(*table())[1].inner.c == 4 && own() == 7 && make_float2_float(1.0).y == make_float2(0.0, 1.0).y",
        "{ let (_, _): (*mut [f32; 4], *mut usize) = (weights(), total()); let _: extern \"C\" fn() -> *mut Own = shared; true }",
        "kernel_params!(scale_float_ptr_unsigned_long(null_mut::<f32>(), 1_usize)).len() + kernel_params!(ns_inner(Vendor { id: 1 })).len() == 3",
        "distinct(&[scale_float_ptr_unsigned_long as _, scale_double_ptr as _, ns_inner as _, hidden as _, deeper as _, bounded as _])",
    ]);
    let declarations = user.declarations();
    assert!(["fn vendor", "VENDOR", "fn printf"].iter().all(|name| !declarations.contains(name)));

    let arguments = "[c\"app\".as_ptr().cast_mut(), c\"first\".as_ptr().cast_mut()].as_mut_ptr()";
    assert_eq!(user.prints(&format!("c_main(2, {arguments})")).run(), "2 first 0");
    let thrown = user.prints("fails()").cargo("run");
    assert!(
        !thrown.success
            && thrown.stderr.contains("left `fails`, which Rust called\nthe disk is full"),
        "{}",
        thrown.stderr
    );
    let linked = user.prints("triple(1)").cargo("rustc -- -Clink-arg=-fuse-ld=bfd");
    assert!(linked.success, "{}", linked.stderr);
}

const TEMPLATES: &str = r#"
    enum class Mode { Slow, Fast };
    template <class T> struct Matrix { T *cells; int rows; };
    template <class T> struct Wider { typedef double type; };
    template <class T, unsigned Block> __global__ void reduce(const T *, T *, size_t) {}
    template <class T> static __global__ void transpose(Matrix<T>, typename Wider<T>::type) {}
    template <Mode M, int Shift> __global__ void tuned() {}
    template <class F> __global__ void apply(F) {}
    namespace ns { template <bool On> __global__ void flag() {} }
    __device__ int add(int a, int b) { return a + b; }
    template <int (*F)(int, int)> __global__ void fold() {}
    template <class T> void reduce(T *data) { reduce<T, 256><<<1, 256>>>(data, data, 1); }
    void run() {
        reduce((float *)0), reduce((long *)0), reduce((long long *)0), reduce((size_t *)0), reduce((float2 *)0);
        transpose<<<1, 1>>>(Matrix<float>(), 0);
        tuned<Mode::Fast, -1><<<1, 1>>>();
        ns::flag<true><<<1, 1>>>();
        fold<add><<<1, 1>>>();
        apply<<<1, 1>>>([] __device__() {});
    }
"#;

#[test]
fn instances_are_generic_in_rust_or_have_a_plain_name() {
    let calls = ".flag(\"--extended-lambda\").instance(\"reduce<double, 8>\").instance(\"transpose::<u8>\")";
    let mut user = with_source("instances", TEMPLATES, calls);
    let generic = "{ fn run<T>(data: *mut T) -> cudaError_t where (): reduce<T, 256> { \
        unsafe { launch!(reduce::<T, 256><<<0, 256>>>(data, data, 1_usize)) } } run::<f32>(null_mut()) != cudaSuccess }";
    user.holds(&[
        generic,
        "distinct(&[reduce::<f32, 256>() as _, reduce::<f64, 8>() as _, reduce_long_256 as _, reduce::<usize, 256>() as _, \
            reduce::<float2, 256>() as _, reduce_long_long_256 as _, tuned_Fast_neg1 as _, ns_flag::<true>() as _, fold_add as _])",
        "!distinct(&[reduce::<f32, 256>() as _, reduce_float_256 as _])",
        "kernel_params!(transpose::<u8>(Matrix { cells: null_mut::<u8>(), rows: 1 }, 2.0_f64)).len() == 2",
    ]);
    user.leaves_out(&[
        ("reduce::<f32, 3>()", &["no kernel `reduce<f32, 3>`", ".instance(\"reduce<f32, 3>\")"]),
        ("tuned", &["plain name"]),
    ]);

    // An instance that the file no longer uses is gone, as after a clean build.
    user.file("k.cu", &TEMPLATES.replace("reduce((float *)0), ", ""));
    user.leaves_out(&[("reduce::<f32, 256>()", &[".instance("])]);
    user.source(".flag(\"--extended-lambda\").instance(\"reduse<int, 1>\")")
        .refuses(&["reduse<int, 1>", "no source defines"]);
    user.source(".flag(\"--extended-lambda\").instance(\"reduce<Typo, 1>\")")
        .refuses(&["reduce<Typo, 1>", "Typo"]);
    user.source(".instance(\"k<1>; int x = k<2>\")").refuses(&["is no instance"]);
}

#[test]
fn sources_of_each_kind_share_headers() {
    let shared = "#pragma once
        struct Point { int x; };
        inline int one() { return 1; }
        extern int level;
        int gold(Point);
        #ifdef __CUDACC__
        static __device__ int each;
        template <class T> __global__ void fill(T *) {}
        #endif";
    let mut user = with_source(
        "several",
        "#include \"shared.h\"\n#define BLOCK 1\nvoid a() { fill<<<1, 1>>>((int *)0); }\nstatic int helper() { return 1; }\nint main() { return helper(); }",
        ".source(\"more.cuh\").source(\"gold.cpp\").source(\"plain.h\")",
    );
    user.file("shared.h", shared)
        .file("more.cuh", "#include \"shared.h\"\n#define BLOCK 2\nvoid b() { fill<<<1, 1>>>((char *)0); fill<<<1, 1>>>((int *)0); }\nstatic int helper() { return 2; }\nint second() { return helper(); }")
        // Under nvcc's front end, this `min` would be a second definition.
        .file("gold.cpp", "#include \"shared.h\"\nint level = 4;\ninline int min(int a, int b) { return a < b ? a : b; }\nint gold(Point p) { return min(p.x, level); }")
        .file("plain.h", "\u{feff}// As Windows saves it.\r\n#define PLAIN \\\r\n  3\r\nstruct Plain { int x; };");
    user.holds(&[
        "gold(Point { x: 9 }) + one() + *level() + PLAIN == 12",
        "distinct(&[fill::<i32>() as _, fill_char as _, a as _, b as _])",
    ]);
    user.leaves_out(&[
        ("BLOCK", &["k.cu and more.cuh disagree"]),
        ("helper()", &["k.cu and more.cuh disagree"]),
        ("each()", &["each define their own"]),
    ]);
}
