//! Objects that only C++ may copy, move and destroy.

use crate::scratch::Crate;

const GUARDS: &str = r#"
#include <memory>
#include <stdexcept>

int alive, copies;

// It knows where it was built, and forbids `new` as an NVTX range does.
class Guard {
  public:
    Guard(int value) : value(value), home(this) { alive++; }
    Guard(const Guard &) = delete;
    ~Guard() { alive -= home == this ? 1 : 100; }
    void *operator new(size_t) = delete;
    bool is_home() const { return home == this; }
    void add(int n) { value += n; }
    void fail() const { throw std::runtime_error("it went wrong"); }
    int value;
  private:
    Guard *home;
};
struct Holder { Guard guard{7}; };

struct alignas(256) Counted {
    int value;
    Counted(int value) : value(value) { alive++; }
    Counted(const Counted &other) : value(other.value) { alive++, copies++; }
    ~Counted() { alive--; }
};
Counted make(int value) { return Counted(value); }
int spoil(Counted counted) { return ++counted.value; }

std::unique_ptr<int> own(int value) { return std::unique_ptr<int>(new int(value)); }
int consume(std::unique_ptr<int> owner) { return owner ? *owner : -1; }

struct Inward { int *current; int cells[2]; Inward(int at) : current(cells + at) {} };
"#;

#[test]
fn an_object_stays_where_it_is_built_and_is_destroyed_once() {
    let mut user = Crate::with_source("objects", GUARDS);
    user.source(r#".methods("Guard").methods("Holder").methods("Inward")"#).holds(&[
        "{ let a = Guard::new(1); let mut all = vec![a, Guard::new(2)]; all.swap(0, 1); all[0].add(5); \
            *alive() == 2 && all.iter().all(|it| it.is_home()) && all[0].value == 7 }",
        "{ let h = Holder::new(); (*h.this()).guard.add(1); h.guard.value == 8 && h.guard.is_home() }",
        "{ let c = make(4); c.this().is_aligned() && spoil(c.this()) == 5 && c.value == 4 && *copies() == 1 }",
        "{ let p = own(3); consume(p.this()) == 3 && consume(p.this()) == -1 }",
        "*alive() == 0",
    ]);
    user.leaves_out(&[
        ("Holder::default()", &["may not survive being moved", ".methods(\"Holder\")"]),
        ("Guard::clone(&Guard::new(1))", &["Guard: Clone` is not satisfied"]),
    ]);
    // rustc reports these only once the types are right.
    user.leaves_out(&[
        ("{ let moved = *Guard::new(1); }", &["cannot move out of dereference"]),
        (
            "std::mem::swap(&mut *Guard::new(1), &mut *Guard::new(2))",
            &["cannot borrow", "as mutable"],
        ),
    ]);
    user.leaves_out(&[("Guard { value: 1, home: null_mut() }", &["private fields"])]);

    for (code, words) in [
        ("Guard::new(1).fail()", "exception left `Guard::fail`, which Rust called\nit went wrong"),
        ("Inward::new(1)", "Inward` points into itself"),
    ] {
        let outcome = user.prints(code).cargo("run");
        assert!(!outcome.success && outcome.stderr.contains(words), "{}", outcome.stderr);
    }
}

const SEQUENCES: &str = r#"
#include <memory>
#include <string>
#include <utility>
#include <vector>

struct Point { int x, y; };
struct Job { std::string name = "first"; std::vector<Point> points; };
struct CppBox { int mine; };

float sum(const std::vector<float> &values) { float s = 0; for (float v : values) s += v; return s; }
void ramp(std::vector<float> &out, int n) { for (int i = 0; i < n; i++) out.push_back(i); }
std::string greet(std::string name) { return name.insert(0, "hello, "); }
Job job(int n) { Job job; job.points.resize(n, {1, 2}); return job; }
size_t weigh(Job job) { return job.name.size() + job.points.size(); }
std::vector<std::pair<int, int>> pairs() { return {{1, 2}, {3, 4}}; }
std::vector<std::string> words() { return {"a", "bc"}; }
struct Scene { std::vector<std::unique_ptr<int>> nodes; };
Scene scene() { Scene scene; scene.nodes.resize(2); return scene; }
size_t count(Scene scene) { return scene.nodes.size(); }
std::vector<bool> bits() { return {true}; }
"#;

#[test]
fn vectors_and_strings_are_made_from_slices_and_seen_as_slices() {
    let mut user = Crate::with_source("sequences", SEQUENCES);
    let with_slices = |code: &str| format!("{{ use cpp_slices::*; {code} }}");
    let conditions = [
        "sum(std_vector_float::from_slice(&[1.0, 2.5]).this()) == 3.5",
        "{ let mut v = std_vector_float::from_slice(&[]); let was_empty = v.as_slice().is_empty(); \
            ramp(v.this(), 3); v.as_mut_slice()[0] = 9.0; was_empty && v.as_slice() == [9.0, 1.0, 2.0] }",
        r#"greet(std_string::from_slice(b"a\0b").this()).as_slice() == b"hello, a\0b""#,
        r#"{ let j = job(2); (*j.this()).name.assign_slice(&[b'x'; 40]); j.points.as_slice()[1].y == 2 && weigh(j.this()) == 42 }"#,
        "pairs().as_slice()[1].second == 4",
        r#"{ let w = words(); w.size() == 2 && (*w.at_unsigned_long_const(1)).as_slice() == b"bc" }"#,
        "CppBox { mine: 1 }.mine == 1",
        "std_vector_std_string::new_void().empty()",
        // It declares a copy constructor that does not compile, so it is moved.
        "{ let s = scene(); count(s.this()) == 2 && count(s.this()) == 0 }",
    ]
    .map(with_slices);
    user.source(r#".methods("std::vector<std::string>")"#)
        .holds(&conditions.each_ref().map(|it| &**it));
    user.leaves_out(&[
        (&with_slices("bits().as_slice()"), &["cannot see `", "std_vector_bool` as a slice"]),
        (&with_slices("words().as_slice()"), &["plain data", ".methods("]),
    ]);

    // The user's own methods of these names keep working.
    user.holds(&[
        "{ trait Mine { fn as_slice(&self) -> i32 { 1 } } impl Mine for std_vector_float {} \
            #[allow(non_local_definitions)] impl std_vector_bool { fn as_slice(&self) -> i32 { 2 } } \
            let v = <std_vector_float as cpp_slices::CppSequence>::from_slice(&[]); \
            v.as_slice() + bits().as_slice() == 3 }",
    ]);
}
