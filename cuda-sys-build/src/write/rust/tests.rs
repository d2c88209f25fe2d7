use super::Linking;
use crate::model::examples::*;
use crate::model::*;
use crate::resolve::Style;
use crate::resolve::tests::resolved;

fn file(style: Style, decls: Vec<Decl>) -> String {
    let linking = Linking { libraries: &[], probes: &[], symbol: &|_, symbol| symbol.to_owned() };
    super::file("k", &resolved(style, [decls]), &linking)
}

/// What lies between the module's start and the scaffolding, without the module's indentation.
fn declarations(style: Style, decls: Vec<Decl>) -> String {
    let text = file(style, decls);
    let lines = text.lines().skip_while(|line| *line != "mod __k {").skip(1);
    let lines = lines.take_while(|line| !line.contains("The declarations end here"));
    lines.map(|line| line.get(4..).unwrap_or_default()).collect::<Vec<_>>().join("\n")
}

fn commented(comment: &str, mut decl: Decl) -> Decl {
    decl.docs.comment = comment.to_owned();
    decl
}

#[test]
fn declarations_come_in_the_sources_order_with_their_comments() {
    let mut low = field("low", FLOAT, 0, 4);
    low.docs.comment = "Inclusive.".to_owned();
    let range = commented("A range.", record(2, record_facts("ns::Range", 4, 4, vec![low])));
    let mut clip =
        kernel(3, "clip", vec![Type::pointer_to(Shape::Void.into()), named("ns::Range")]);
    clip.docs.deprecation = Some("use <clamp>".to_owned());
    let expected = r#"use ::core::ffi::c_void;

/// From `k.cu:1`.
pub const TILE: i32 = 16;

/// A range.
///
/// C++'s `ns::Range`, from `k.cu:2`.
#[repr(C)]
#[derive(Debug, Clone, Copy)]
pub struct ns_Range {
    /// Inclusive.
    pub low: f32,
}

unsafe extern "C" {
    /// **Deprecated in C++:** use \<clamp\>
    ///
    /// A kernel, for `launch!`. Calling it stops the program. From `k.cu:3`.
    pub fn clip(a: *mut c_void, b: ns_Range);
}
"#;
    assert_eq!(declarations(Style::Cpp, vec![range, clip, integer_macro(1, "TILE", 16)]), expected);
}

#[test]
fn a_comment_that_markdown_would_change_is_fenced_as_text() {
    let decl =
        commented("Use:\n\n    f<int>(*p);\n```\nrun\u{202E}\n```", integer_macro(1, "N", -1));
    let expected = "/// ````text\n/// Use:\n///\n///     f<int>(*p);\n/// ```\n/// run\n/// ```\n/// ````\n\
        ///\n/// From `k.cu:1`.\npub const N: i32 = -1;\n";
    assert_eq!(declarations(Style::Cpp, vec![decl]), expected);
}

#[test]
fn a_generic_struct_asks_nothing_of_an_argument_that_it_only_points_to() {
    let text = file(Style::Cpp, span(1, "void", Shape::Void.into()).into());
    for line in [
        "#[repr(C)]\n    pub struct Span<T> {",
        "pub type Span_void = Span<c_void>;",
        "impl<T> Copy for Span<T> {",
        "impl<T> ::core::fmt::Debug for Span<T> {",
        "__layout!(Span_void, size = 8, align = 8, p @ 0);",
    ] {
        assert!(text.contains(line), "{line}\n{text}");
    }
}

#[test]
fn a_kernel_template_keeps_its_names() {
    let expected = r#"/// A kernel template, for `launch!`. Calling it gives the instance, whose address is `as *const
/// c_void`. From `k.cu:1`.
#[inline]
pub fn fill<T>() -> unsafe extern "C" fn(a: *mut T)
where
    (): fill<T>,
{
    unsafe { transmute(<() as fill<T>>::ADDRESS) }
}

unsafe extern "C" {
    /// A kernel, for `launch!`. Calling it stops the program. C++'s `fill<int>`, from `k.cu:1`.
    #[link_name = "_Z4fill"]
    pub fn fill_int(a: *mut i32);
}
"#;
    let text = declarations(Style::Cpp, fill(1, "int", INT.into()).into());
    assert_eq!(text, format!("use ::core::mem::transmute;\n\n{expected}"));
}

#[test]
fn a_parameter_and_a_path_give_way_to_the_librarys_own_names() {
    let own = record(1, record_facts("c_void", 4, 4, vec![field("x", INT, 0, 4)]));
    let takes = function(3, "f", "", vec![named("c_void"), Type::pointer_to(Shape::Void.into())]);
    let text = declarations(Style::Cpp, vec![own, integer_macro(2, "a", 1), takes]);
    assert!(text.contains("fn f(mut a_: c_void, b: *mut ::core::ffi::c_void) {"), "{text}");
}

#[test]
fn the_file_opens_with_what_is_left_out_and_no_line_is_long() {
    let mut lost = function(7, "precise", "long double", vec![]);
    lost.leave_out(Reason::new("Rust has no type for `long double`", "do without ".repeat(20)));
    let text = file(Style::Cpp, vec![lost, kernel(8, "wide", vec![FLOAT.into(); 20])]);
    let opening = "// These are left out:\n//\n// precise(long double), k.cu:7\n\
        //     Why: Rust has no type for `long double`.\n//     Help: do without";
    assert!(text.split("#[allow").next().unwrap().contains(opening), "{text}");
    assert!(text.contains(
        "#[doc(hidden)]\n    pub fn precise(_: impl Sized) -> !\n    where for<'a> &'a (): __LeftOut1 {"
    ));
    assert!(text.lines().all(|line| line.len() <= 100), "{text}");
}

#[test]
fn c_reaches_a_ported_function_through_one_that_takes_records_by_pointer() {
    let point = record(1, record_facts("P", 4, 4, vec![field("x", FLOAT, 0, 4)]));
    let mut function = function_facts("symbol", vec![named("P"), INT.into()]);
    function.signature.result = named("P");
    let port = Port {
        function,
        rust_name: "ns_leaf".to_owned(),
        namespaces: vec!["ns".to_owned()],
        declarator: "leaf".to_owned(),
        is_method: false,
        receiver: None,
        is_noexcept: false,
    };
    let port = decl(Id::new(Entity::Port, "ns::leaf"), "ns::leaf", 2, Kind::Port(port));
    let expected = r#"
    #[unsafe(export_name = "symbol")]
    unsafe extern "C" fn __symbol(a: *mut P, b: i32, __out: *mut P) {
        let __result: P = super::ns_leaf(a.read(), b); // The prototype is at k.cu:2.
        __out.write(__result);
    }
"#;
    let text = file(Style::Cpp, vec![point, port]);
    assert!(text.contains(expected), "{text}");
}
