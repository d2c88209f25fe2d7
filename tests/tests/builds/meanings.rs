//! A name means in Rust what it means in C, or Rust does not get it.

use crate::scratch::Crate;
use crate::twins::Twins;

const NAMES: &str = r#"
    #include <cstdio>
    int solve() { return 1; }
    int fast() { return 2; }
    #define solve fast
    const int limit = 1;
    #define limit 5
    int square(int x) { return x * x; }
    #define square(x) (square(x) + 1)
    int digits(float) { return 6; }
    int digits(double) { return 15; }
    #define places digits
    template <class T> int pick() { return sizeof(T); }
    template <> int pick<long long>() { return -1; }
    #define LEN 4+4
    #define SZ 1<<20
    #define THROUGH LEN
    #define GROUPED (LEN)
    #define BELOW -1
    #define CAST (float)3
    #define LEVEL 1
    #define TWICE (2 * LEVEL)
    int early() { return TWICE; }
    #undef LEVEL
    #define LEVEL 2
    #define IDLE 1
    #undef IDLE
    #define IDLE 3
    int main() {
        printf("%d %d %d %d %d\n", solve(), limit, digits(0.1), pick<long>(), pick<long long>());
        printf("%d %d %g %d\n", GROUPED * 2, BELOW * 2, CAST / 2, IDLE);
    }"#;

#[test]
fn a_name_has_cs_meaning_or_is_refused() {
    let calls = r#".source("k.cu").instance("pick<long>").instance("pick<long long>").flag("-w")"#;
    let mut twins = Twins::build(Crate::with_source("meanings", NAMES), calls, &[&["k.cu"]]);
    let port = r#"println!("{} {limit} {} {} {}", solve(), digits_double(0.1), pick_long(), pick_long_long());
        println!("{} {} {} {IDLE}", GROUPED * 2, BELOW * 2, CAST / 2.0);"#;
    twins.port(port).print("2 5 15 8 -1\n16 -2 1.5 3\n");
    twins.user.leaves_out(&[
        ("square(2)", &["macro with parameters"]),
        ("digits(0.1)", &["overloaded", "`digits_float`, `digits_double`"]),
        ("places(0.1)", &["`digits`, which is overloaded"]),
        ("pick::<std::ffi::c_longlong>()", &["plain name"]),
        ("LEN", &["`#define LEN 4+4`", "`pub const LEN: i32 = 8;`"]),
        ("SZ", &["`#define SZ 1<<20`", "`pub const SZ: i32 = 1048576;`"]),
        ("THROUGH", &["without parentheses"]),
        ("LEVEL", &["before `LEVEL` is defined anew", "`pub const LEVEL: i32 = 2;`"]),
        ("TWICE", &["before `LEVEL` is defined anew"]),
    ]);
}

#[test]
fn a_kernel_that_is_called_like_a_function_stops_the_program() {
    let mut user = Crate::with_source("called", "__global__ void k(int) {}");
    let outcome = user.prints("k(1)").cargo("run");
    assert!(!outcome.success && outcome.stderr.contains("write `launch!("), "{}", outcome.stderr);
}

#[test]
fn nesting_beyond_libclangs_limit_is_an_error() {
    let source =
        format!("int deep = {}1{};\nint later() {{ return 2; }}", "(".repeat(257), ")".repeat(257));
    let mut user = Crate::with_source("nesting", &source);
    user.refuses(&["k.cu:1", "256", "-fbracket-depth"]);
    user.env("BINDGEN_EXTRA_CLANG_ARGS", "-fbracket-depth=1024").holds(&["later() == 2"]);
}
