//! `Build::ported`: C calls what Rust has taken over.

use crate::scratch::Crate;

const HEADER: &str = r#"
typedef struct { float x, y; } Pair;
typedef struct { const long cells[9]; } Big;
#ifdef __cplusplus
extern "C" {
#endif
int leaf(int n);
Big from_rust(Pair p, const int *n);
long in_c(void);
#ifdef __cplusplus
}
#endif
"#;

const C: &str = r#"#include "k.h"
static void count(int *);
long in_c(void) { Pair p = {1, 2}; int n = leaf(3); count(&n); return from_rust(p, &n).cells[8]; }
"#;

const CUDA: &str = r#"#include <string>
#include <vector>
#include "k.h"
namespace geo { namespace { Pair flip(Pair p, float &sum) noexcept(1 < 2); } }
float norm(float x) noexcept(false);
int norm(int x) { return -x; }
std::string label(std::string name, const std::vector<int> &numbers);
struct Grid {
    int cells = 4;
    virtual int run() { return step(2) + Grid::unit(); }
    static int unit();
  private:
    virtual int step(int by) const;
};
int with_body(int n) { return n; }
__global__ void kernel();
__host__ __device__ int shared(int);
long double precise();

int middle() {
    float sum = 0;
    Pair p = geo::flip({1, 2}, sum);
    bool is_right = p.x == 2 && sum == 3 && norm(3.0f) == 9 && norm(3) == -3;
    return is_right && label("n", {4, 5}) == "n[4, 5]" ? Grid().run() + leaf(10) : -1;
}
"#;

const RUST: &str = r#"
mod c {
    include!(concat!(env!("OUT_DIR"), "/k.rs"));
    use super::{leaf, norm_float};
    use cpp_slices::*;

    fn count(n: *mut i32) { unsafe { *n += 100 } }
    unsafe extern "C" fn from_rust(p: Pair, n: *const i32) -> Big {
        Big { cells: [(p.x + p.y) as i64 + unsafe { *n } as i64; 9] }
    }
    unsafe fn geo_flip(p: Pair, sum: *mut f32) -> Pair {
        unsafe { *sum = p.x + p.y };
        Pair { x: p.y, y: p.x }
    }
    unsafe fn label(name: *const std_string, numbers: *const std_vector_int) -> CppBox<std_string> {
        unsafe {
            let text = format!("{}{:?}", (*name).as_slice().escape_ascii(), (*numbers).as_slice());
            std_string::from_slice(text.as_bytes())
        }
    }
    unsafe fn Grid_step(this: *const Grid, by: i32) -> i32 { unsafe { (*this).cells * by } }
    fn Grid_unit() -> i32 { 1000 }
}
use c::*;

fn leaf(n: i32) -> i32 {
    assert!(std::env::args().len() == 1, "too many arguments");
    n + 1
}
fn norm_float(x: f32) -> f32 { x * x }

fn main() { print!("{:?}", unsafe { (middle(), in_c(), norm_int(2), leaf(0)) }) }
"#;

const PORTED: [&str; 8] =
    ["leaf", "from_rust", "count", "geo::flip", "norm(float)", "label", "Grid::step", "Grid_unit"];

fn program(name: &str) -> Crate {
    let mut user = Crate::with_source(name, CUDA);
    user.file("k.h", HEADER).file("util.c", C);
    user
}

fn ported(names: &[&str]) -> String {
    names
        .iter()
        .fold(r#".source("util.c")"#.to_owned(), |calls, name| format!("{calls}.ported({name:?})"))
}

#[test]
fn c_calls_the_rust_function_of_the_same_name() {
    let mut user = program("ported");
    let main = format!("#![allow(non_snake_case)]\n{RUST}");
    user.source(&ported(&PORTED)).file("src/main.rs", &main);
    let outcome = user.cargo("run");
    assert!(
        outcome.stdout == "(1019, 107, -2, 1)" && !outcome.stderr.contains("warning"),
        "{}",
        outcome.stderr
    );

    let outcome = user.cargo("run -- more");
    let has_aborted =
        outcome.stderr.contains("too many arguments") && outcome.stderr.contains("abort");
    assert!(!outcome.success && has_aborted, "{}", outcome.stderr);

    for (from, to, words) in [
        (
            "fn Grid_unit() -> i32 { 1000 }",
            "",
            ["it must be the Rust function `Grid_unit`", "module that includes"],
        ),
        (
            "fn count(n: *mut i32)",
            "fn count(n: *mut u32)",
            ["expected `*mut u32`", "prototype is at util.c:2"],
        ),
        (
            "fn Grid_unit() -> i32",
            "fn Grid_unit() -> i64",
            ["expected `i32`", "prototype is at k.cu:11"],
        ),
    ] {
        let stderr = user.file("src/main.rs", &main.replace(from, to)).cargo("check").stderr;
        let is_clear = words.iter().all(|word| stderr.contains(word));
        assert!(is_clear && stderr.contains("due to 1 previous error"), "{stderr}");
    }
}

#[test]
fn a_function_that_cannot_be_ported_is_refused() {
    let mut user = program("not_ported");
    for (name, words) in [
        ("with_body", ["its body is still there, at k.cu:15", "delete the body"]),
        ("in_c", ["its body is still there, at util.c:3", "delete the body"]),
        ("Grid::run", ["its body is still there, at k.cu:10", "delete the body"]),
        ("flip", ["no source declares a function of that name", "namespaces"]),
        ("norm", ["`norm_float` for `norm(float)` at k.cu:5", "`norm_int` for `norm(int)`"]),
        ("Grid::~Grid", ["it is a destructor", "uses the class first"]),
        ("kernel", ["it is a kernel", "leave it in C"]),
        ("shared", ["device code can call it", "__device__"]),
        ("precise", ["cannot port `precise`", "no type for `long double`"]),
    ] {
        user.source(&ported(&[name])).refuses(&words);
    }
}
