//! Instances of templates of host functions, and default arguments.

use crate::scratch::Crate;

const HEADER: &str = r#"
#include <vector>
#define REAL double
struct Point { int x, y; };
enum class Mode { Slow, Fast };
template <class T> T larger(T a, T b) { return a > b ? a : b; }
inline float larger(float a, float b, float c) { return c; }
namespace io { template <class T, int N> void fill(T *out, size_t n, T step = T(1)); }
template <class T> std::vector<T> repeated(const std::vector<T> &values, Point times);
template <Mode M> int speed() { return int(M); }
template <class T> __global__ void step(T *) {}
template <class T> const void *launcher() { return (const void *)step<T>; }
template <class T> T unlisted(T *a, const std::vector<T> &b, Point c);
template <class T> int twin(T) { return 1; }
template <class T> int twin(T *) { return 2; }
template <class T> int kind(T) { return 0; }
template <> int kind<char>(char);
template <class T> void rand(T) {}
int pad(int width = 8, const char * = "a=b", Point p = {1, 2});
"#;

const DEFINITIONS: &str = r#"#include "k.h"
struct Local { int x; bool operator>(Local other) const { return x > other.x; } };
template <class T, int N> void io::fill(T *out, size_t n, T step) { while (n--) out[n] = n * step * N; }
template <class T> std::vector<T> repeated(const std::vector<T> &values, Point times) {
    return std::vector<T>(times.x, values[0]);
}
template <class T> static int own(T) { return 2; }
template <> int kind<char>(char) { return 1; }
template <> int kind<int>(int) { return 2; }
int pad(int width /* = 4 */, const char *, Point) { return width; }
"#;

#[test]
fn a_listed_instance_is_called_through_a_generic_function() {
    let mut user = Crate::with_source(
        "host_templates",
        "#include \"k.h\"\ntemplate <class T> static int own(T) { return 1; }",
    );
    let instances = [
        "larger<float>",
        "larger<REAL>",
        "larger<u64>",
        "larger<Local>",
        "io::fill<int, 2>",
        "repeated<short>",
        "speed<Mode::Fast>",
        "launcher<char>",
        "kind<char>",
        "twin<short>(short *)",
        "twin<float>(float)",
        "kind<float>",
    ];
    let lines = instances.map(|text| format!(".instance({text:?})")).concat();
    user.file("k.h", HEADER).file("b.cu", DEFINITIONS);
    user.source(&format!(r#".source("b.cu"){lines}"#)).holds(&[
        "larger_T_T::<f32>(1.0, 2.0) == 2.0 && larger_T_T(4.0_f64, 3.0) == 4.0 && larger_T_T(1_usize, 5) == 5",
        "larger_T_T(Local { x: 3 }, Local { x: 1 }).x == 3 && larger_float_float_float(1.0, 2.0, 0.5) == 0.5",
        "{ let mut out = [0; 3]; io_fill::<i32, 2>(out.as_mut_ptr(), 3, 5); out == [0, 10, 20] }",
        "{ use cpp_slices::*; let one = std_vector_short::from_slice(&[7]); \
            repeated::<i16>(one.this(), Point { x: 2, y: 0 }).as_slice() == [7, 7] }",
        "speed_Fast() == 1 && launcher::<std::ffi::c_char>() == step_char as *const _",
        "kind_char(0) == 1 && kind(0.0_f32) == 0",
        "twin_short(null_mut()) == 2 && twin::<f32>(1.0) == 1",
        // A template that is not listed takes no name that a module or a crate may have.
        "{ mod all { pub mod rand { pub const N: i32 = 1; } } use {all::*, crate::*}; rand::N == 1 }",
    ]);

    for (code, line) in [
        ("larger_T_T::<i8>(1, 2)", "larger<i8>"),
        ("io_fill::<f32, 3>(null_mut(), 1, 1.0)", "io::fill<f32, 3>"),
        ("unlisted(null_mut::<u8>(), std::ptr::null::<()>(), Point::default())", "unlisted<u8>"),
    ] {
        let stderr = user.prints(&format!("let _ = {code};")).cargo("check").stderr;
        let has_line = stderr.contains(&format!("add `.instance(\"{line}\")`"));
        assert!(has_line && stderr.contains("due to 1 previous error"), "{stderr}");
    }

    // rustc repeats this one for the argument whose type only an instance states.
    user.leaves_out(&[(
        "repeated::<f32>(null_mut(), Point::default())",
        &["add `.instance(\"repeated<f32>\")`"],
    )]);

    let text = user.declarations().replace("\n    /// ", " ").replace("\n        /// ", " ");
    for defaults in ["`step = T(1)`.", "`width = 8`, `argument_2 = \"a=b\"`, `p = {1, 2}`."] {
        assert!(text.contains(&format!("which Rust must pass: {defaults}")), "{text}");
    }

    for (instance, words) in [
        ("twin<int>", ["do not select one function", "several templates"]),
        ("kind<int>", ["k.cu and b.cu disagree on it", "both include one declaration"]),
        ("own<int>", ["k.cu and b.cu disagree on it", "rename one of the two"]),
        ("larger<Point>", ["nvcc does not confirm", "no operator \">\""]),
    ] {
        user.source(&format!(r#".source("b.cu").instance({instance:?})"#)).refuses(&words);
    }
}
