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

#[test]
fn an_overload_that_rust_does_not_get_counts_too() {
    let source = "#include <algorithm>\n#include <cstdlib>
        namespace lib { inline int digits(double) { return 15; } }
        using lib::digits;
        int digits(float) { return 6; }
        using namespace std;
        int gcd_of(long) { return 1; }
        int clamp(float, float, float) { return 2; }
        int labs(short) { return 3; }
        int llabs(int) { return 4; }
        int atoi(float, float) { return 5; }";
    let mut user = Crate::new("hidden_overloads");
    user.file("k.cpp", source).calls(r#".source("k.cpp").flag("-std=c++17")"#);
    user.holds(&["(digits_float(0.1), gcd_of(0), labs_short(0), llabs(0), atoi(0.0, 0.0)) == (6, 1, 3, 4, 5)"]);
    user.leaves_out(&[
        ("digits(0.1)", &["overloaded", "`digits_float`"]),
        ("clamp(0.1, 0.2, 0.3)", &["overloaded"]),
        ("labs(-1)", &["`labs_short`"]),
    ]);
}

#[test]
fn a_macro_hides_members_and_can_be_used_by_pasting() {
    let source = "struct Pen { int width() const { return 1; } int thick() const { return 2; } };
        enum Mode { Slow, Fast, Same };
        #define width thick
        #define Fast 7
        #define Same 2
        #define JOIN(a, b) a##b
        #define LEVEL 1
        int early() { return JOIN(LE, VEL); }
        #undef LEVEL
        #define LEVEL 2";
    let mut user = Crate::with_source("hidden_members", source);
    user.source(r#".methods("Pen").flag("-w")"#);
    user.holds(&["(Pen::default().thick(), Fast, Mode::Same.0) == (2, 7, 2)"]);
    user.leaves_out(&[
        ("Pen::default().width()", &["the macro `width`"]),
        ("LEVEL", &["defined anew"]),
    ]);
    assert!(user.prints("Mode::Fast").cargo("check").stderr.contains("named `Fast`"));
}

#[test]
fn a_standard_before_cpp11_is_refused_with_the_remedy() {
    let mut user = Crate::new("cpp98");
    user.file("k.cpp", "int one() { return 1; }").calls(r#".source("k.cpp").flag("-std=c++03")"#);
    user.refuses(&["-std=c++11"]);
}
