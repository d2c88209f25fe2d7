//! Rust copies an object's bytes only where that works as C++'s copy does.

use crate::scratch::Crate;
use crate::twins::Twins;

const CLASSES: &str = r#"
    #include <cstdio>
    #include <cstdlib>
    #include <memory_resource>
    #include <vector>
    #include <cuda_fp16.h>
    struct Small {
        char buffer[8], *data;
        Small() : buffer("abc"), data(buffer) {}
        Small(const Small &) : Small() {}
    };
    Small small() { return Small(); }
    int is_at_home(const Small &it) { return it.data == it.buffer; }

    struct Complex { float re, im; Complex() : re(0), im(0) {} Complex(const Complex &o) : re(o.re), im(o.im) {} };
    struct Block { __half2 scales; int n; };
    int sum(const Complex *all, const Block *blocks) { return all[0].re + all[1].im + blocks[1].n; }

    struct Pooled {
        static void *operator new(size_t bytes) { puts("new"); return malloc(bytes); }
        static void operator delete(void *room) { puts("delete"); free(room); }
        ~Pooled() { puts("destroy"); }
    };

    char room[256];
    std::pmr::monotonic_buffer_resource pool(room, sizeof room);
    std::pmr::vector<int> pooled(&pool);
    std::vector<int> roomy(100);
    int is_in_pool() { return (char *)pooled.data() >= room && (char *)pooled.data() < room + sizeof room; }

    int main() {
        Small made = small();
        Complex all[2];
        Block blocks[2] = {};
        all[0].re = 1, all[1].im = 2, blocks[1].n = 4;
        printf("%d %d\n", is_at_home(made), sum(all, blocks));
        delete new Pooled;
        int *before = roomy.data();
        pooled.assign({1, 2, 3}), roomy.assign({4, 5});
        printf("%d %d %d\n", is_in_pool(), roomy.data() == before, pooled[2] + roomy[1]);
    }"#;

const PORT: &str = r#"
    use cpp_slices::*;
    let made = small();
    let (mut all, mut blocks) = ([Complex::default(); 2], [Block::default(); 2]);
    (all[0].re, all[1].im, blocks[1].n) = (1.0, 2.0, 4);
    println!("{} {}", is_at_home(made.this()), sum(all.as_ptr(), blocks.as_ptr()));
    drop(Pooled::new());
    let (pooled, roomy) = (&mut *pooled(), &mut *roomy());
    let before = roomy.as_slice().as_ptr();
    pooled.assign_slice(&[1, 2, 3]);
    roomy.assign_slice(&[4, 5]);
    let has_stayed = i32::from(roomy.as_slice().as_ptr() == before);
    println!("{} {has_stayed} {}", is_in_pool(), pooled.as_slice()[2] + roomy.as_slice()[1]);"#;

#[test]
fn a_port_that_uses_objects_prints_what_the_cpp_prints() {
    let user = Crate::with_source("values", CLASSES);
    let mut twins = Twins::build(user, r#".source("k.cu").methods("Pooled")"#, &[&["k.cu"]]);
    twins.port(PORT).print("1 7\nnew\ndestroy\ndelete\n1 1 8\n");
}

#[test]
fn what_would_differ_from_cpp_does_not_compile() {
    let source = "
        #include <cuda_fp16.h>
        struct Id { int n; Id(int n) : n(n) {} };
        struct Opt { Id id; float rate = 0.5f; };
        struct Owner { int n; ~Owner() {} };
        struct Base { long id; virtual int kind() { return 1; } };
        struct Derived : Base { int kind() { return 2; } };
        Derived derived() { return {}; }
        struct Marked { bool is_copy = false; Marked() {} __host__ __device__ Marked(const Marked &) : is_copy(true) {} };
        struct Holder { Marked inner[2]; };
        struct Block { __half2 scales; };
        __global__ void marked(Marked) {}
        __global__ void held(Holder) {}
        template <class T> __global__ void any(T) {}
        __global__ void halves(__half2, Block, Marked *) {}
        template <class T> struct Pair { T a, b; };
        Pair<int> ints;
        struct Linked { Linked *next; long more[4]; Linked(int) { next = this; } };
        Linked linked() { return Linked(1); }";
    let mut user = Crate::with_source("refused_values", source);
    user.source(r#".instance("any<Marked>")"#).holds(&[
        "Opt { id: Id { n: 1 }, rate: 0.5 }.id.n == 1 && Pair::<i32>::default().b == 0",
        "distinct(&[halves as _]) && !Marked::default().is_copy",
    ]);
    let outcome = user.prints("linked().more").cargo("run");
    assert!(
        !outcome.success && outcome.stderr.contains("points into itself"),
        "{}",
        outcome.stderr
    );
    user.leaves_out(&[
        ("Opt::default()", &["cannot make one without arguments", "literal"]),
        ("Owner::default()", &["destructor", ".methods(\"Owner\")"]),
        ("Pair::<Opt>::default()", &["default"]),
        ("marked", &["copy constructor", "launch it from a C++ function"]),
        ("held", &["`Holder` by value"]),
        ("any_Marked", &["copy constructor"]),
    ]);
    user.leaves_out(&[("{ let base = derived()._base; }", &["cannot move"])]);
}

#[test]
fn a_virtual_base_and_an_aligned_new_are_heeded() {
    let source = "#include <cstdlib>\n#include <new>
        struct Empty {};
        struct Shared : virtual Empty { int n; };
        Shared shared() { return Shared(); }
        int asked;
        struct alignas(256) Wide {
            static void *operator new(size_t bytes) { return malloc(bytes); }
            static void *operator new(size_t bytes, std::align_val_t to) { return aligned_alloc(asked = (int)to, bytes); }
            static void operator delete(void *room, std::align_val_t) { free(room); }
            ~Wide() {}
        };
        Wide wide() { return Wide(); }";
    let mut user = Crate::with_source("aligned_new", source);
    user.source(r#".flag("-std=c++17")"#);
    user.holds(&[
        "!shared().this().is_null()",
        "wide().this() as usize % 256 == 0 && *asked() == 256",
    ]);
}
