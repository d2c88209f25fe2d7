//! Each Rust name reaches the C++ item that a reader expects.

use crate::scratch::Crate;

#[test]
fn a_real_name_wins_and_an_overload_has_one_that_does_not_move() {
    let source = "
        namespace gpu { int sum() { return 1; } }
        int gpu_sum() { return 2; }
        struct Outer { struct In { char a[3]; }; };
        struct Outer_In { char a[5]; };
        template <class T> struct Pair { T a, b; };
        typedef Pair<int> Pair_int;
        int c_main() { return 3; }
        int main() { return 4; }
        int note(int) { return 5; }
        int note(int, ...) { return 6; }
        int note(float) { return 7; }
        int digits(float) { return 1; }
        extern \"C\" int digits(double) { return 2; }
        namespace gpu { int most() { return 1; } }
        #define gpu_most() 2
        template <class T> struct Span { T *p; };
        template <class T> __global__ void copy(Span<const T>, Span<T>) {}
        template <class T> __global__ void copy(T *, int) {}
        void go() { copy<<<1, 1>>>(Span<const float>(), Span<float>()), copy<<<1, 1>>>((float *)0, 1); }
        // MORE
        int norm(double) { return 8; }
        int norm(const int &, size_t) { return 9; }";
    let mut user = Crate::with_source("real_names", source);
    let stable = "(norm_double(0.0), norm_const_int_ref_unsigned_long(&0, 0)) == (8, 9)";
    user.holds(&[
        "(gpu_sum(), gpu_sum1(), c_main(), c_main1()) == (2, 1, 3, 4)",
        "(size_of::<Outer_In>(), size_of::<Outer_In1>(), size_of::<Pair_int>()) == (5, 3, 8)",
        "(note_int(0), note_float(0.0), note_int_etc(0, 1), gpu_most1()) == (5, 7, 6, 1)",
        "!distinct(&[copy_Span_const_T_Span_T::<f32>() as _, copy_float_Span_const_float_Span_float as _])",
        "(digits(0.1), digits_double(0.1), digits_float(0.1)) == (2, 2, 1)",
        stable,
    ]);
    let more = "int norm(float) { return 4; }\nint norm(long double);";
    user.file("k.cu", &source.replace("// MORE", more)).holds(&[stable, "norm_float(0.0) == 4"]);
    user.leaves_out(&[
        ("norm_long_double", &["no type for `long double`"]),
        ("note(0.1)", &["overloaded", "`note_int`, `note_int_etc`, `note_float`"]),
        ("note1", &["cannot find"]),
        ("gpu_most", &["macro with parameters"]),
    ]);
}

#[test]
fn names_need_not_be_ascii() {
    let source = "
        float Δt = 0.5f;
        const int größe = 2;
        struct Maß { float λ; unsigned ε : 3; };
        float größer(Maß maß) { return maß.λ + Δt; }
        int zähle(int ñ) { return ñ + 1; }
        #define ZÄHLER 7";
    let mut user = Crate::with_source("unicode", source);
    let value =
        "{ let mut m = Maß { λ: 1.0, ..Default::default() }; m.set_ε(5); (größer(m), m.ε()) }";
    user.prints(&format!("(*Δt(), größe, zähle(1), ZÄHLER, {value})"));
    assert_eq!(user.run(), "(0.5, 2, 2, 7, (1.5, 5))");
}

#[test]
fn the_users_names_do_not_disturb_generated_code() {
    let source = "
        const int f = 1, other = 2, state = 3, n = 4, N = 5;
        struct Option { int x; };
        struct c_void { int x; };
        struct Default { int x = 6; };
        enum Clone { None };
        typedef void (*Callback)(void *);
        int sum(Option n, Clone Clone, int) { return n.x + Clone; }
        int size_of() { return 7; }
        template <class Copy, class Some> struct Both { Copy *a; Some b; };
        Both<void, Option> both;
        struct Rows { int x; };
        template <class transmute, int Rows, int N> __global__ void k(transmute *f) {}
        void go() { k<int, 1, -2><<<1, 1>>>(0); }";
    let mut user = Crate::with_source("hygiene", source);
    let main = r#"mod c { include!(concat!(env!("OUT_DIR"), "/k.rs")); }
        fn main() {
            let sum = unsafe { c::sum(c::Option { x: 1 }, c::Clone(2), 0) + c::size_of() };
            let _: unsafe extern "C" fn(*mut i32) = c::k::<i32, 1, -2>();
            print!("{sum} {:?} {:?}", c::Default::default(), unsafe { *c::both() });
        }"#;
    let expected = "10 Default { x: 6 } Both { a: 0x0, b: Option { x: 0 } }";
    assert_eq!(user.file("src/main.rs", main).run(), expected);
}

#[test]
fn of_a_host_and_a_device_template_host_code_means_the_first() {
    let source = "
        template <class T> __device__ T pick(T x) { return x; }
        template <class T> T pick(T x, T) { return x; }
        __device__ int twice(int x) { return 2 * x; }
        template <class T> T twice(T x) { return 2 * x; }";
    Crate::with_source("true_reason", source).leaves_out(&[
        ("pick(1_i32, 2)", &[r#"add `.instance("pick<i32>")`"#]),
        ("twice(1_f32)", &[r#"add `.instance("twice<f32>")`"#]),
    ]);
}
