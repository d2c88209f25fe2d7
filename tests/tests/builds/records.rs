//! Generic structs, default values, and records that the device sees otherwise.

use crate::scratch::Crate;

#[test]
fn a_generic_struct_takes_any_argument() {
    let source = "
        template <class T> struct Span { T *p; int n; };
        template <class T, class U> struct Tagged { Span<T> items; U tag; };
        union Either { int i; float f; };
        struct Holder { Either either; };
        struct Incomplete;
        struct Owner { ~Owner() {} };
        struct All { Span<void> a; Span<Holder> b; Span<Incomplete> c; Span<Owner> d; Tagged<void, int> e; };
        struct Loose { Tagged<int, Holder> held; };";
    Crate::with_source("any_argument", source).holds(&[
        "{ let all = All::default(); let copy = all; format!(\"{all:?}\") == format!(\"{copy:?}\") }",
        "{ let span: Span<std::ffi::c_void> = All::default().e.items; format!(\"{span:?}\") == \"Span { p: 0x0, n: 0 }\" }",
        "{ let loose = Loose::default(); [loose, loose][1].held.tag.either.i == 0 }",
    ]);
}

#[test]
fn a_generic_struct_has_a_default_for_the_instances_that_cpp_has() {
    let source = "template <class T> struct Pair { T a, b; };\nstruct Rate { float x = 0.5f; };\nPair<int> ints;\nPair<Rate> rates;";
    let mut user = Crate::with_source("generic_default", source);
    user.holds(&["Pair::<i32>::default().b == 0 && Pair::<Rate>::default().b.x == 0.5"]);
    user.leaves_out(&[("Pair::<&u64>::default()", &["default"])]);
}

#[test]
fn no_default_value_points_into_itself() {
    let source = r#"
        struct Inline { char text[8]; char *cursor = text; };
        struct Ring { Ring *next = this; };
        struct Outer { int n = 1; Inline inner[2]; };
        struct Built { Built() { end = data + 2; } int *end; int data[2]; };
        int global;
        struct Fine { const char *name = "fine"; int *outside = &global, *again = outside; };"#;
    let mut user = Crate::with_source("self_pointers", source);
    user.holds(&["Fine::default().again == global()"]);
    let words: &[&str] = &["points into itself"];
    user.leaves_out(&[
        ("Inline::default()", words),
        ("Ring::default()", words),
        ("Outer::default()", words),
    ]);
    // Only running this constructor can show it.
    let outcome = user.prints("Built::default()").cargo("run");
    assert!(
        outcome.stdout.is_empty() && outcome.stderr.contains("Built` points into itself"),
        "{}",
        outcome.stderr
    );
}

#[test]
fn a_host_only_type_does_not_excuse_its_holder_from_the_devices_checks() {
    let source = "
        #ifdef __CUDA_ARCH__
        typedef void *Handle;
        typedef int Narrow;
        #define BOTH(a, b) b; a
        #else
        struct HostOnly { int x; };
        typedef HostOnly *Handle, *Narrow;
        #define BOTH(a, b) a; b
        #endif
        struct Swapped { Handle handle; BOTH(int a, int b); };
        struct Shrunk { Narrow narrow; double after; };
        struct Alike { Handle handle; int a, b; };
        __global__ void swapped(Swapped) {}
        __global__ void alike(Alike) {}
        extern \"C\" __global__ void narrow(Narrow);";
    let mut user = Crate::with_source("host_only_field", source);
    user.holds(&[
        "size_of::<HostOnly>() == 4 && kernel_params!(alike(Alike::default())).len() == 1",
    ]);
    user.leaves_out(&[
        ("size_of::<Swapped>()", &["is at offset"]),
        ("swapped", &["it needs `Swapped`"]),
        ("size_of::<Shrunk>()", &["`narrow` has 8 bytes"]),
        ("narrow", &["its type is"]),
    ]);
}

#[test]
fn an_endless_chain_of_instances_is_cut_with_a_warning() {
    let source = "template <int N> struct List { List<N + 1> *next; int n = N; };\nList<0> list;";
    let outcome = Crate::with_source("endless", source).prints("List_3::default().n").cargo("run");
    assert!(
        outcome.stdout == "3" && outcome.stderr.contains("is an opaque struct in Rust"),
        "{}",
        outcome.stderr
    );
}
