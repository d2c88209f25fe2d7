//! `Build::methods`.

use crate::scratch::Crate;

const CLASSES: &str = r#"
struct Point { int x, y; };

struct Range {
    int low = 1, high = 2;
    unsigned flag : 1;
    Range() : flag(0) {}
    explicit Range(int length, int start = 10) : low(start), high(start + length), flag(0) {}
    Range(Point p) : low(p.x), high(p.y), flag(0) {}
    int length() const { return high - low; }
    void widen(int by) { high += by; }
    void widen(const Range &other) & { high += other.length(); }
    int &at(int i) { return i ? high : low; }
    int at(int i) const { return -i; }
    Range moved(Point by) const;
    static int type(double) { return 7; }
    void set_flag(unsigned) { low = 99; }
    __device__ int on_device() const { return 0; }
    template <class T> T as() const { return low; }
    template <class T> void read(int, T &out) { out = 1; }
    template <class T> void read(const char *, T &out) { out = 2; }
    int gone() && { return 1; }
    long double precise() const { return 0; }
    int never_defined();
    void forbidden() = delete;
    bool operator<(Range) const { return true; }
  private:
    int secret() { return 0; }
};
Range Range::moved(Point by) const { return Range(length(), low + by.x); }

struct Counter { mutable int calls; int next() const { return ++calls; } };

namespace geo {
struct Named { long id = 5; long name() const { return id; } int size() const { return -1; } };
struct Shape {
    virtual ~Shape() {}
    virtual int area() const = 0;
    virtual void grow() {}
    int twice() const { return 2 * area(); }
};
class Hidden { public: int shown() const { return n; } int unshown() const { return 0; } int n = 3; };
struct Square final : Shape, Named, private Hidden {
    int side;
    Square(int side) : side(side) {}
    int area() const override { return side * side; }
    void grow() override { side++; }
    int size(int scale) const { return side * scale; }
    using Hidden::shown;
};
Shape *make(int side) { return new Square(side); }
long name_of(const Named *named) { return named->id; }
}

struct Root { virtual int depth() const { return 0; } int kind(int) const { return 0; } };
struct Left : virtual Root {};
struct Right : virtual Root { int depth() const override { return 1; } int kind() const { return 1; } };
struct Diamond : Left, Right {};

template <class T> struct Store { T first; T get() const { return first; } };
template <class T, int N> struct Vec : Store<T> {
    Vec(T value) { this->first = value; }
    Vec(T a, T b) { this->first = a + b; }
    T scaled() const { return this->first * N; }
    void add(T x) { this->first += x; }
    void add(const Vec &other) { this->first += other.first; }
    T remainder() const { return this->first % 2; }
};
template <class T, int N> struct Tile { T x; int size() const { return N; } };
template <class T> struct Only { Only() : x(7) {} ~Only() {} T x; };
template <class T> struct Box { T x; T get() const { return x; } };
typedef Vec<float, 3> Vec3;
Tile<int, 4> other_tile;
struct Unasked { int get() const { return 1; } };
"#;

#[test]
fn a_class_gets_its_public_methods_and_constructors() {
    let mut user = Crate::with_source("methods", CLASSES);
    let classes = [
        "Range",
        "struct Counter",
        "geo::Shape",
        "::geo::Square",
        "Vec3",
        "Tile<i32, 2>",
        "Box<int>",
        "Diamond",
        "Only<int>",
    ];
    let lines = classes.map(|class| format!(".methods({class:?})")).concat();
    user.source(&format!(r#"{lines}.instance("Range::as<f64>").instance("Range::read<int>(const char *, int &)")"#)).holds(&[
        // Plain data is a value, and overloads are named as functions are.
        "Range::new_void().length() == 1 && Range::new_int_int(5, 10).high == 15",
        "Range::new_Point(Point { x: 3, y: 9 }).moved(Point { x: 1, y: 0 }).high == 10",
        "{ let mut r = Range::new_void(); r.widen_int(2); let copy = r; r.widen_const_Range_ref(&copy); r.high == 7 }",
        "{ let mut r = Range::default(); *r.at_int(1) = 8; r.high == 8 && r.at_int_const(4) == -4 }",
        "Range::type_(0.0) == 7",
        // A method keeps its name beside a bitfield's accessor.
        "{ let mut r = Range::new_void(); r.set_flag(1); r.set_flag_(1); r.low == 99 && r.flag() == 1 }",
        "{ let mut c = Counter::new(); c.next(); c.next() == 2 && c.calls == 2 }",
        // Virtual, inherited and hidden methods, and a base that is not the first.
        "{ let mut s = geo_Square::new(3); s.grow(); (s.side, s.twice(), s.name(), s.size(2), s.shown()) == (4, 32, 5, 8, 3) }",
        "{ let s = geo_Square::new(2); geo_name_of(s.as_geo_Named()) == 5 && (*s.as_geo_Shape()).area() == 4 }",
        "{ let s = geo_make(2); (*s).grow(); let area = (*s).area(); geo_Shape::delete(s); area == 9 }",
        "Diamond::new().depth() == 1 && Diamond::new().kind() == 1",
        // Instances of templates.
        "{ let mut n = 0; Range::new_void().read_int(null_mut(), &mut n); n == 2 }",
        "Range::new_void().as_double() == 1.0 && Only_int::new().x == 7",
        "{ let mut v = Vec3::new_float_float(1.0, 2.0); v.add_float(1.0); v.add_const_Vec_float_3_ref(&Vec3::new_float(1.0)); (v.get(), v.scaled()) == (5.0, 15.0) }",
        "Tile_int_2::new().size() == 2 && Box::<i32> { x: 6 }.get() == 6",
    ]);
    user.leaves_out(&[
        ("Range::new_void().on_device()", &["`Range::on_device`", "runs only on the device"]),
        ("Range::new_void().as_()", &["template of methods", "`as_int`"]),
        ("Range::new()", &["overloaded", "`new_void`, `new_int_int`, `new_Point`"]),
        ("Range::new_void().gone()", &["only for temporary objects"]),
        ("Range::new_void().precise()", &["no type for `long double`"]),
        ("Vec3::new_float(1.0).remainder()", &["nvcc does not confirm"]),
        ("Range::new_void().secret()", &["no method named"]),
        ("Range::new_void().forbidden()", &["no method named"]),
        ("geo_Square::new(1).unshown()", &["no method named"]),
        ("geo_Shape::new()", &["no function or associated item"]),
        ("(*other_tile()).size()", &["no method named"]),
    ]);

    let text = user.declarations();
    assert!(text.contains("add `.methods(\"Unasked\")` in build.rs"), "{text}");
    assert!(text.contains("which Rust must pass: `start = 10`."), "{text}");
    assert!(!text.contains("// Range::length,") && text.contains("// Range::operator<,"), "{text}");

    for (class, words) in [
        ("Square", ["no C++ source defines a class", "namespaces"]),
        ("dim3", ["`dim3`", "types of cuda_sys"]),
        ("Range; int x", ["is no name of a class", "write it as C++ does"]),
    ] {
        user.source(&format!(".methods({class:?})")).refuses(&words);
    }
}
