//! What Rust is told about a header is what nvcc compiled, or using it says why not.

use crate::scratch::Crate;

/// `rest` follows the `#include` in the `.cu` file.
fn with_header(name: &str, header: &str, rest: &str) -> Crate {
    let mut user = Crate::new(name);
    user.source("").file("k.h", header).file("k.cu", &format!("#include \"k.h\"\n{rest}"));
    user
}

#[test]
fn templates_library_members_and_initialisers_are_right() {
    let header = r#"
        #include <array>
        #include <string>
        #include <vector>
        #include <cuda/std/array>
        #include <cuda_fp16.h>
        #include <thrust/complex.h>
        template <class T, int N> struct Vec { T v[N]; };
        typedef Vec<float, 4> Vec4;
        typedef std::array<float, 4> Array4;
        template <class T> struct __align__(16) P3 { T x, y, z; };
        typedef P3<float> P3f;
        template <class T> struct Base { T first; };
        template <class T> struct Derived : Base<T> { char last; };
        typedef Derived<double> Derived64;
        struct Mixed { char tag; cuda::std::array<short, 3> three; thrust::complex<double> z; std::pair<int, float> pair; };
        struct Options { int steps = 10; dim3 grid; };
        struct Named { Named(const std::string &); std::string name; std::vector<int> list; int id; };
        struct Texel { int mine; };
        struct KernelParam { char mine[3]; };
        float lowHalf(half2 v);
        half2 swapped(half2 v);
        struct __align__(8) Padded { float x; };
        float sum(Padded a, Vec4 b, Options c);
        __managed__ int counter = 5;
        static int calls = 5;
        void count();"#;
    let source = "
        float lowHalf(half2 v) { return __low2float(v); }
        half2 swapped(half2 v) { return half2(v.y, v.x); }
        float sum(Padded a, Vec4 b, Options c) { return a.x + b.v[3] + c.steps; }
        void count() { calls++; }";
    with_header("templates", header, source).holds(&[
        "size_of::<Vec4>() == 16 && Vec4::default().v.len() == 4 && size_of::<Array4>() == 16",
        "(size_of::<P3f>(), align_of::<P3f>()) == (16, 16)",
        "size_of::<Derived64>() == 16 && Derived64::default()._base.first == 0.0",
        "offset_of!(Mixed, z) == 16 && offset_of!(Mixed, pair.second) == 36",
        "Options::default().steps == 10 && Options::default().grid.z == 1",
        "offset_of!(Named, id) == 56",
        "Texel { mine: 1 }.mine == 1 && size_of::<KernelParam>() == 3",
        "{ use cuda_fp16::__half; lowHalf(swapped(__half2 { x: __half { __x: 0 }, y: __half { __x: 0x3E00 } })) == 1.5 }",
        "sum(Padded { x: 1.0 }, Vec4 { v: [2.0; 4] }, Options::default()) == 13.0",
        "{ let _: unsafe extern \"C\" fn() -> *mut i32 = counter; count(); *calls() == 6 }",
        // The template `Vec` must not hide Rust's.
        "Vec::<u8>::new().is_empty()",
    ]);
}

#[test]
fn macros_have_cs_values_and_types() {
    let header = r#"
        #include <float.h>
        enum { Seven = 7 };
        #define HALF (~0u >> 1)
        #define ALL 0xFFFFFFFFFFFFFFFFULL
        #define AGAIN 1
        #undef AGAIN
        #define AGAIN 2
        #define GONE 3
        #undef GONE
        #define LATER 4
        #define CAST ((unsigned char)300)
        #define BYTES (4 * sizeof(double))
        #define CHOICE (Seven > 3 ? 10 : 20)
        #define ENUMERATOR Seven
        #define LARGEST FLT_MAX
        #define THIRD (1 / 3)
        #define TILE 16
        #define BELOW (-TILE)
        #define TENTH 0.1
        #define LETTER 'a'
        #define TEXT "a\tb\0\xff" "é"
        #define REAL float
        #define OPEN (
        #define BRACE {
        #define INDIRECT BRACE
        #define PAIR 4, 4
        #define THREAD threadIdx.x
        #define LAST 9
        struct Late { int width; };
        #define width 5
        const float PI = 3.14f, TAU = 2 * PI;"#;
    let mut user =
        with_header("macros", header, "#undef LATER\n#define LATER 5\nfloat use() { return TAU; }");
    user.holds(&[
        "HALF == 2147483647_u32 && ALL == u64::MAX && AGAIN == 2_i32 && GONE == 3_i32 && LATER == 5_i32",
        "CAST == 44 && BYTES == 32_usize && CHOICE == 10 && ENUMERATOR == 7 && LARGEST == f32::MAX",
        "THIRD == 0_i32 && TILE == 16_i32 && BELOW == -16_i32 && TENTH == 0.1_f64 && LETTER as u8 == b'a'",
        r#"TEXT == b"a\tb\0\xff\xc3\xa9\0" && size_of::<REAL>() == 4 && LAST == 9_i32"#,
        "Late { width: 1 }.width == 1 && width == 5 && TAU == 6.28_f32",
    ]);
    user.leaves_out(&[
        ("PAIR", &["no number"]),
        ("THREAD", &["no number"]),
        ("INDIRECT", &["no number"]),
    ]);
}

#[test]
fn unusual_but_valid_cpp_compiles() {
    let header = "
        struct Empty {};
        struct Overlaid { [[no_unique_address]] Empty e; int x; };
        struct Keywords { int type, type_, self, _; };
        struct Base { int x; };
        struct Virtual : virtual Base { int y; };
        struct Hiding : Base { int x; };
        template <class T> struct Node { T v; Node *next; };
        template <> struct Node<char> { int other[3]; };
        typedef Node<int> List;
        typedef Node<char> Special;
        typedef struct { int a; } *Handle;
        inline int first(Handle handle) { return handle->a; }
        const int f = 1, other = 2;
        struct Option { int x; };
        #define value 3
        #define type int
        #define id 4";
    with_header("unusual", header, "").holds(&[
        "Overlaid { x: 1 }.x == 1 && offset_of!(Keywords, type_) == 4 && offset_of!(Virtual, y) == 8",
        "offset_of!(Hiding, x) == 4 && size_of::<List>() == 16 && size_of::<Special>() == 12",
        "first([7].as_mut_ptr().cast()) == 7 && value + id == 7",
    ]);
}

#[test]
fn libclang_sees_a_macro_however_nvcc_got_it() {
    let header = "#ifdef WIDE\ntypedef double real;\n#else\ntypedef float real;\n#endif\nstruct Params { real x; int n; };";
    let mut user = with_header("wide", header, "");
    assert_eq!(user.prints("size_of::<Params>()").run(), "8");
    user.file("flags.txt", "-DWIDE");
    for flag in ["--define-macro=WIDE", "-DA,WIDE", "-Xcompiler=-DWIDE", "--options-file=flags.txt"]
    {
        assert_eq!(user.source(&format!(".flag({flag:?})")).run(), "16", "{flag}");
    }
    assert_eq!(user.file("flags.txt", "-DOTHER").run(), "8");
    assert_eq!(user.source("").env("NVCC_APPEND_FLAGS", "-DWIDE").run(), "16");
    user.env("NVCC_APPEND_FLAGS", "").file("k.cu", "#define WIDE\n#include \"k.h\"");
    assert_eq!(user.run(), "16");

    user.file("other.cu", "#include \"k.h\"").source(".source(\"other.cu\")");
    user.leaves_out(&[(
        "size_of::<Params>()",
        &["`Params` (k.h:6)", "k.cu and other.cu disagree"],
    )]);
}

/// Each `#if` makes libclang, or one of nvcc's passes, see another fact than the rest.
#[test]
fn each_kind_of_planted_difference_is_found() {
    let declarations = r#"
        struct Size_@ { int a[PICK(1, 2)]; };
        struct alignas(PICK(4, 8)) Align_@ { int a, b; };
        struct Offset_@ { int PICK(a, b), PICK(b, a); };
        struct Field_@ { PICK(int, float) a; };
        struct Nested_@ { struct { PICK(int, float) a; } inner; };
        class Hidden_@ { char a[PICK(1, 2)], b[PICK(3, 2)]; };
        enum Width_@ : PICK(short, int) { Narrow_@ };
        enum Value_@ { Only_@ = PICK(1, 2) };
        const int Integer_@ = PICK(1, 2);
        const float Float_@ = PICK(1.0f, 2.0f);
        typedef PICK(int, unsigned) Alias_@;
        __global__ void signature_@(PICK(float, double));
        struct Holder_@ { Size_@ *inner; };
        __global__ void pointer_@(Holder_@ *);
        extern PICK(int, long) variable_@;
        #if PICK(1, 0)
        #define MACRO_@ 1
        #else
        #define MACRO_@ 2
        #endif
        #undef PICK
    "#;
    let mut header = "#ifdef __CUDACC__\nstruct Cuda { int a, b; };\n#endif\n\
        #ifndef __CUDA_ARCH__\nstruct HostOnly { int a; };\ninline int host_only() { return 3; }\n#endif\n\
        struct Compiler {\n#ifdef __NVCC__\nint a;\n#endif\nint b; };\n".to_owned();
    let mut uses = Vec::new();
    for (suffix, condition) in [("clang", "__clang__"), ("device", "__CUDA_ARCH__")] {
        header += &format!(
            "#ifdef {condition}\n#define PICK(a, b) a\n#else\n#define PICK(a, b) b\n#endif\n"
        );
        header += &declarations.replace('@', suffix);
        for (expression, words) in [
            ("size_of::<Size_@>()", "its size is"),
            ("size_of::<Align_@>()", "its alignment is"),
            ("size_of::<Offset_@>()", "is at offset"),
            ("size_of::<Field_@>()", "`a` has the type"),
            ("size_of::<Nested_@>()", "`a` has the type"),
            ("size_of::<Hidden_@>()", "`a` has the type"),
            ("size_of::<Width_@>()", "its size is"),
            ("size_of::<Value_@>()", "that `Only_"),
            ("size_of::<Alias_@>()", "that it is `"),
            ("Integer_@", "its value is"),
            ("Float_@", "its value is"),
            ("MACRO_@", "its value is"),
            ("signature_@", "its type is `void ("),
            ("pointer_@", "it needs `Size_"),
            ("variable_@", "its type is"),
        ] {
            uses.push((
                expression.replace('@', suffix),
                [words, "(k.h:", "`#if` on `__CUDA_ARCH__`"],
            ));
        }
    }
    let mut user = with_header("planted", &header, "");
    user.holds(&["size_of::<Cuda>() == 8 && size_of::<Compiler>() == 8 && size_of::<HostOnly>() == 4 && host_only() == 3"]);
    user.leaves_out(
        &uses.iter().map(|(code, words)| (code.as_str(), &words[..])).collect::<Vec<_>>(),
    );
}

#[test]
fn a_flag_that_only_the_host_compiler_obeys_is_noticed() {
    let mut user = with_header(
        "host_flag",
        "enum Small { A };\n__global__ void k(cudaMemcpyKind);\nconst int FINE = 1;",
        "",
    );
    user.source(".flag(\"-Xcompiler=-fshort-enums\")").holds(&["FINE == 1"]);
    user.leaves_out(&[("Small::A", &["its size is 4"]), ("k", &["cudaMemcpyKind"])]);
}

#[test]
fn what_rust_cannot_express_is_silent_until_it_is_used() {
    let header = r#"
        #include <string>
        #include <cuda_fp16.h>
        long double precise(long double);
        __device__ float on_device(float);
        template <class T> T twice(T x) { return 2 * x; }
        struct Opaque;
        void takes(Opaque);
        struct Named { std::string text; };
        struct OnDevice { __device__ OnDevice() : x(1) {} int x; };
        struct Wide { char tag; long double value; int Wide::*member; };
        typedef float (*Callback)(half2);
        [[deprecated]] inline int old() { return 1; }
        __host__ __device__ inline int lane() { int n; asm("mov.u32 %0, %%laneid;" : "=r"(n)); return n; }
        static int never_defined(int);
        inline int fine() { return 2; }"#;
    let mut user = with_header("inexpressible", header, "");
    user.source(".flag(\"-Xcompiler=-Wall,-Wno-unused-function,-Wno-parentheses,-Werror\")");
    user.holds(&[
        "offset_of!(Wide, value) == 16 && size_of::<Wide>() == 48 && old() + fine() == 3",
        "{ let address: Callback = std::ptr::null::<std::ffi::c_void>(); address.is_null() }",
    ]);
    user.leaves_out(&[
        ("precise(1.0)", &["no type for `long double`"]),
        ("on_device(1.0)", &["only on the device"]),
        ("twice(1_u8)", &["add `.instance(\"twice<u8>\")`"]),
        ("takes", &["does not define"]),
        ("Named::default()", &["being moved"]),
        ("OnDevice::default()", &["only on the device"]),
        ("lane()", &["the host can call it"]),
        ("never_defined", &["does not define it"]),
    ]);
}

#[test]
fn a_prototype_must_match_a_definition_that_does_not_see_it() {
    let mut user = with_header(
        "prototype",
        "extern \"C\" __global__ void k(int);\nextern \"C\" __global__ void same(int);",
        "",
    );
    let other = "#include \"other.h\"\nextern \"C\" __global__ void k(double) {}\nextern \"C\" __global__ void same(int) {}";
    user.file("other.h", "struct Other {};").file("other.cu", other);
    user.header(".header(\"other.h\").file(\"other.cu\")");
    user.holds(&["!std::hint::black_box(same as *const ()).is_null()"]);
    user.leaves_out(&[("launch!(k<<<1, 1>>>(1))", &["`k` (k.h:1)", "other.cu:2"])]);
}

#[test]
fn a_file_declares_only_what_is_asked_for_and_a_header_has_the_types_of_a_source() {
    let header = "#include <cuda_fp16.h>\n#define TILE 16\n#define NAME \"k\"\nenum { Rows = 4 };\n\
        template <class T> struct Pair { T a, b; };\nstruct Row { __half gain; Pair<int> ends; float data[]; };";
    let rest = "int hidden();\ntemplate <class T> __global__ void fill(T *) {}\ntemplate <class T> T twice(T x) { return 2 * x; }";
    let mut user = with_header("file", header, rest);
    for way in [Crate::source, Crate::header] {
        way(&mut user, r#".instance("fill<float>").instance("twice<int>")"#).holds(&[
            r#"(TILE, NAME, Rows) == (16_i32, c"k", 4_i32)"#,
            "Row { gain: cuda_sys::cuda_fp16::__half { __x: 0 }, ends: Pair { a: 1, b: 2 }, data: [] }.ends.b == 2",
            "distinct(&[fill::<f32>() as _]) && twice::<i32>(2) == 4",
        ]);
    }
    user.leaves_out(&[("hidden", &["cannot find value"])]);
}
