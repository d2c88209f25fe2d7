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

const RESOLVED: &str = r#"
    #include <algorithm>
    #define JOIN(a, b) a##b
    static int by_using() { return pick(); }
    static int by_paste() { return JOIN(TI, LE); }
    static int by_undef() {
    #ifdef GONE
        return 1;
    #endif
        return 2;
    }
    static int by_operator() { return Num{2} + Num{3}; }
    static int by_library() { Num all[] = {{1}, {2}}; return std::max_element(all, all + 2)->n; }
    static int by_overload() { return convert(1.5); }
    static int by_enumerator() { return Size; }
    static int by_text() { return TEXT[1]; }
    struct Guard { int *n; ~Guard() { *n = TILE; } };
    static int by_destructor() { int n; { Guard guard{&n}; } return n; }
    template <class T> __global__ void by_argument(T *p) { p->n = *p + *p; }
    static __global__ void by_pass(int *p) {
    #ifdef __CUDA_ARCH__
        *p = TILE;
    #endif
    }
    static void by_launch(int *p) { by_pass<<<1, 1>>>(p); }
    static int same() { return unrelated(1) + std::max(1, 2); }
"#;

#[test]
fn copies_are_compared_by_what_the_compiler_resolved() {
    let file = |n: u32, more: &str| {
        format!(
            "#define TILE {n}\n#define GONE\n#define TEXT \"a{}b\"\nenum {{ Size = {n} }};\nstruct Num {{ int n; }};
            namespace n1 {{ inline int pick() {{ return 1; }} }}\nnamespace n2 {{ inline int pick() {{ return 2; }} }}
            using namespace n{n};
            static __host__ __device__ int operator+(Num a, Num b) {{ return a.n + {n} * b.n; }}
            static bool operator<(Num a, Num b) {{ return a.n + {n} <= b.n; }}
            static int convert(int) {{ return 1; }}\nstatic int unrelated(int) {{ return 1; }}\n{more}
            #include \"k.h\"\nvoid go{n}() {{ by_argument<<<1, 1>>>((Num *)0); }}",
            " ".repeat(n as usize)
        )
    };
    let more = "#undef GONE\nstatic int convert(double) { return 2; }\nstatic int unrelated(const char *) { return 2; }";
    let mut user = Crate::with_source("resolved", &file(1, ""));
    user.file("k.h", RESOLVED).file("other.cu", &file(2, more));
    user.source(r#".source("other.cu").flag("-w")"#).holds(&["same() == 3"]);
    let names = "using paste undef operator library overload enumerator text destructor argument_Num pass launch";
    let names: Vec<String> = names.split(' ').map(|name| format!("by_{name}")).collect();
    user.leaves_out(&names.iter().map(|name| (&**name, &["its body"][..])).collect::<Vec<_>>());
}

#[test]
fn a_launch_is_the_same_after_the_same_text() {
    let header =
        "template <class T> __global__ void lane(T *p) { asm(\"mov.u64 %0, 1;\" : \"=l\"(*p)); }
        static int start() { if (0) lane<<<1, 1>>>((long *)0); return 1; }";
    let mut user =
        Crate::with_source("launchers", "// One.\n#include \"k.h\"\nint one() { return start(); }");
    user.file("k.h", header).file("other.cu", "#include \"k.h\"\nint two() { return start(); }");
    user.source(r#".source("other.cu")"#)
        .holds(&["start() == 1 && distinct(&[lane::<i64>() as _])"]);
}

#[test]
fn c_and_cpp_share_a_function_unless_it_means_something_else() {
    let header = "#include <math.h>\n#include <stdbool.h>\n#include <stddef.h>
        struct Size { int rows, columns; };
        enum { Pad = 2 };
        static inline int twice(int n) { return 2 * n; }
        static inline int zero(void) { return 0; }
        static inline bool has(const struct Size *size) { return size != NULL && size->rows > Pad ? true : false; }
        static inline struct Size turned(struct Size size) { struct Size out = size; out.rows = twice(size.columns) + zero(); return out; }
        static inline double root(double x) { return sqrt(x); }
        static inline double float_root(float x) { return sqrt(x); }
        static inline int letter(void) { return sizeof 'a'; }";
    let mut user = Crate::with_source("both_languages", "#include \"k.h\"");
    user.file("k.h", header).file("a.c", "#include \"k.h\"").file("b.cpp", "#include \"k.h\"");
    user.source(r#".sources(["a.c", "b.cpp"])"#).holds(&[
        "twice(2) == 4 && has(&turned(Size { rows: 1, columns: 2 })) && root(4.0) == 2.0",
    ]);
    user.leaves_out(&[("float_root", &["its body"]), ("letter", &["its body"])]);
}

#[test]
fn a_constant_with_state_is_each_files_own() {
    let header = "#include <cmath>\n#include <cstdlib>
        int fresh();
        struct Memo { mutable int hits; };
        static int *const cell = new int;
        static const int id = fresh();
        static const Memo memo = {0};
        static const double root = std::sqrt(4.0);
        static int by_new() { return ++*cell; }
        static int by_call() { return id; }
        static int by_mutable() { return ++memo.hits; }
        static int by_maths() { return root; }";
    let mut user =
        Crate::with_source("constants", "#include \"k.h\"\nint fresh() { return rand(); }");
    user.file("k.h", header).file("other.cu", "#include \"k.h\"");
    user.source(r#".source("other.cu").flag("-w")"#).holds(&["by_maths() == 2"]);
    user.leaves_out(&[
        ("by_new", &["`cell`"]),
        ("by_call", &["`id`"]),
        ("by_mutable", &["`memo`"]),
    ]);
}

#[test]
fn assert_is_the_same_in_c_and_cpp_but_the_sign_of_char_is_not() {
    let header =
        "#include <assert.h>\nstatic inline int widen(char c) { assert(c != 0); return c; }";
    let mut user = Crate::with_source("asserting", "#include \"k.h\"");
    user.file("k.h", header).file("a.c", "#include \"k.h\"").file("b.cpp", "#include \"k.h\"");
    user.source(r#".source("a.c").source("b.cpp")"#).holds(&["widen(1) == 1"]);
    user.file("k.h", "static inline int minus() { return (char)-1; }");
    user.source(r#".source_with("b.cpp", ["-Xcompiler=-funsigned-char"])"#);
    user.leaves_out(&[("minus", &["disagree"])]);
}
