//! The generated Rust is written to be read.

use std::fs;

use crate::scratch::Crate;

const SOURCE: &str = r#"// A licence, which belongs to no item.

#define LEN 4+4
#define WHOLE (4 + 4)
#define AGAIN 1
#undef AGAIN
// The second.
#define AGAIN 2
#define TWICE (AGAIN * 2)
/** A range.
 *
 *     Range r = {0, 1}; // not Rust
 * ```
 * nor this
 * ```
 */
struct Range {
    float low; // Inclusive.
    unsigned open : 1;
    float width() const { return 1; }
    Range operator+(Range) const;
    Range(float, float);
    Range() = default;
};
bool operator==(Range, Range);
enum class Edge { None /* As it is. */, Clamp };
template <class Cell> struct Grid { Cell *cells; int size() const; };
template <class T> constexpr T pi = 3;

int later(int, cudaStream_t);
// Scales in place.
template <class Real, int Block> __global__ void scale(Real *data, Grid<Real> grid) {}
[[deprecated("use later")]] inline int old(Range range, int by) { return by; }
long double precise();
// Comes with its definition.
int later(int count, cudaStream_t stream) { scale<float, 2><<<1, 1>>>(0, {}); return count; }
const char *const GREETING = "a text that goes on and on, and on and on, and on and on, until no line can hold it";
"#;

/// The item that contains `text`, with its docs and attributes.
#[track_caller]
fn item<'a>(file: &'a str, text: &str) -> &'a str {
    file.split("\n\n")
        .find(|item| item.contains(text))
        .unwrap_or_else(|| panic!("no {text}:\n{file}"))
}

#[test]
fn it_has_the_sources_order_comments_and_names() {
    let file = Crate::with_source("document", SOURCE).declarations();
    for (text, words) in [
        ("const WHOLE: i32 = 8;", &["`k.cu:4`"][..]),
        ("const AGAIN: i32 = 2;", &["/// The second.", "`k.cu:"]),
        (
            "struct Range",
            &["/// A range.", "///     Range r = {0, 1};", "/// Inclusive.\n", "k.cu:17"],
        ),
        ("const TWICE: i32 = 4;", &["From `k.cu:"]),
        ("impl Edge", &["/// As it is.\n"]),
        ("struct Grid<Cell>", &["cells: *mut Cell"]),
        ("fn later(count: i32, stream: cudaStream_t)", &["/// Comes with its definition."]),
        (
            "fn scale<Real, const Block: i32>",
            &["/// Scales in place.", "data: *mut Real", "grid: Grid<Real>"],
        ),
        ("fn old(mut range: Range, by: i32)", &["Deprecated in C++:** use later"]),
        ("fn precise()", &["**Left out", "#[doc(hidden)]"]),
    ] {
        let item = item(&file, text);
        assert!(words.iter().all(|word| item.contains(word)), "{words:?}:\n{item}");
    }
    assert!(!item(&file, "const WHOLE").contains("Warning") && !file.contains("licence"));

    let order = [
        "const WHOLE",
        "struct Range",
        "struct Edge",
        "struct Grid",
        "fn later",
        "fn scale<",
        "fn old",
        "const GREETING",
        "__layout!",
    ];
    assert!(order.map(|text| file.find(text).unwrap()).is_sorted(), "{file}");
    assert!(file.lines().all(|line| line.len() <= 104), "{file}");

    let opening = file.split("#[allow").next().unwrap();
    for entry in [
        "Range::width, k.cu:20\n// Range::Range, k.cu:22\n// Grid::size, k.cu:27\n//     Why: it is a method",
        "Range::operator+, k.cu:21\n// operator==, k.cu:25\n//     Why: it is an operator.",
        "pi, k.cu:28\n",
        "precise(), k.cu:34\n//     Why: Rust has no type for `long double`.",
    ] {
        assert!(opening.contains(entry), "{entry}:\n{opening}");
    }
}

/// What Rust gets only on request.
const CALLS: &str = r#"
#include <string>
#include <vector>
struct Base { virtual ~Base() {} virtual int size() const { return 0; } };
struct Log : Base { Log(std::string title = "[a]"); void add(int); void add(Range); std::vector<bool> bits; };
template <class T> std::vector<T> twice(const std::vector<T> &, Range) { return {}; }
template <class T> T unlisted(T, Range);
Range taken(Range range, std::string &text);
"#;

#[test]
fn it_raises_no_lint_and_has_no_doctest() {
    let mut user = Crate::with_source("lints", &format!("{SOURCE}{CALLS}"));
    user.source(r#".methods("Range").methods("Log").instance("twice<int>").ported("taken")"#);
    let lints =
        "#![deny(warnings, unreachable_pub, rust_2018_idioms, missing_docs, clippy::pedantic)]";
    let include = r#"include!(concat!(env!("OUT_DIR"), "/k.rs"));
        fn taken(range: Range, _: *mut std_string) -> Range { range }"#;
    let main = format!(
        "//! It.\n{lints}\nmod c {{ {include} }}\nfn main() {{ unsafe {{ c::old(c::Range::default(), 1) }}; }}"
    );
    user.file("src/main.rs", &main).file("src/lib.rs", &format!("//! It.\n{lints}\n{include}"));
    for (command, expected) in
        [("clippy", ""), ("test --doc", "running 0 tests"), ("doc --lib --no-deps", "")]
    {
        let outcome = user.cargo(command);
        assert!(
            outcome.success && outcome.stdout.contains(expected),
            "{}{}",
            outcome.stdout,
            outcome.stderr
        );
    }
    let index = fs::read_to_string(user.target.join("doc/lints/index.html")).unwrap();
    assert!(index.contains("fn.later.html") && !index.contains("precise"), "{index}");
}
