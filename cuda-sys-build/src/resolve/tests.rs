use std::collections::HashSet;

use super::{FileDecls, Style};
use crate::model::examples::*;
use crate::model::*;

/// The files are `0.cu`, `1.cu` and so on.
pub fn resolved<const N: usize>(style: Style, files: [Vec<Decl>; N]) -> Library {
    let none = HashSet::new();
    let file = |(number, mut decls): (usize, Vec<Decl>)| {
        super::file(&mut decls, style);
        FileDecls { name: format!("{number}.cu"), decls }
    };
    super::library(files.into_iter().enumerate().map(file).collect(), &none)
}

fn names(library: &Library) -> Vec<&str> {
    library.decls.iter().map(|decl| library.names.own[&decl.id].as_str()).collect()
}

fn causes(library: &Library) -> Vec<&str> {
    library.decls.iter().map(|decl| decl.left_out.as_ref().map_or("", |it| &it.cause)).collect()
}

/// Each slot as `name@offset`, with `!` if it is unaligned.
fn slots(facts: Record) -> (Repr, String) {
    let id = facts.tag.id;
    let layout = &resolved(Style::Cpp, [vec![record(1, facts)]]).layouts.records[&id];
    let show =
        |it: &Slot| format!("{}@{}{}", it.name, it.offset, if it.is_unaligned { "!" } else { "" });
    (layout.repr, layout.slots.iter().map(show).collect::<Vec<_>>().join(" "))
}

#[test]
fn a_real_name_wins_over_a_made_one_in_either_order() {
    let all = ["gpu::sum", "gpu_sum", "gpu_sum1", "type_", "type"];
    let decls = (1..).zip(all).map(|(line, name)| function(line, name, "", vec![])).collect();
    let library = resolved(Style::Cpp, [decls]);
    assert_eq!(names(&library), ["gpu_sum2", "gpu_sum", "gpu_sum1", "type_", "type_1"]);

    let fields = vec![field("type", INT, 0, 4), field("type_", INT, 4, 4)];
    assert_eq!(slots(record_facts("S", 8, 4, fields)).1, "type__@0 type_@4");
}

#[test]
fn overloads_go_by_their_types_and_the_bare_name_lists_them() {
    let all = ["float", "const int &, long", "", "a::b", "a_b"];
    let decls = (1..).zip(all).map(|(line, list)| function(line, "f", list, vec![]));
    let library = resolved(Style::Cpp, [decls.chain([function(9, "g", "", vec![])]).collect()]);
    let typed = ["f_float", "f", "f_const_int_ref_long", "f_void", "f_a_b", "f_a_b1", "g"];
    assert_eq!(names(&library), typed);
    let help = &library.decls[1].left_out.as_ref().unwrap().help;
    assert!(
        help.ends_with("`f_float`, `f_const_int_ref_long`, `f_void`, `f_a_b`, `f_a_b1`"),
        "{help}"
    );
}

#[test]
fn a_layout_is_packed_aligned_or_padded_as_its_offsets_need() {
    let byte = || field("a", Scalar::integer(1, false), 0, 1);
    for (size, align, offset, repr, expected) in [
        (8, 4, 4, Repr::C, "a@0 b@4"),
        (5, 1, 1, Repr::Packed(1), "a@0 b@1"),
        (16, 16, 4, Repr::Aligned(16), "a@0 b@4"),
        (8, 8, 1, Repr::Aligned(8), "a@0 b@1!"),
        (12, 4, 8, Repr::C, "a@0 __bindgen_padding_0@1 b@8"),
    ] {
        let facts = record_facts("S", size, align, vec![byte(), field("b", INT, offset, 4)]);
        assert_eq!(slots(facts), (repr, expected.to_owned()));
    }
}

#[test]
fn what_files_disagree_on_is_left_out_with_all_that_needs_it() {
    let file = |ty: Scalar| {
        let inner = record(1, record_facts("In", 4, 4, vec![field("x", ty, 0, 4)]));
        let outer = record(2, record_facts("Out", 4, 4, vec![field("a", named("In"), 0, 4)]));
        vec![inner, outer, kernel(3, "k", vec![named("Out")]), integer_macro(4, "N", 1)]
    };
    let cause = "0.cu and 1.cu disagree on it: they include it with different macros or flags";
    let needs = format!("it needs `In` (k.cu:1), and that is left out: {cause}");
    assert_eq!(
        causes(&resolved(Style::Cpp, [file(INT), file(FLOAT)])),
        [cause, &needs, &needs, ""]
    );
    assert_eq!(causes(&resolved(Style::Cpp, [file(INT), file(INT)])), [""; 4]);
}

#[test]
fn copies_of_a_static_function_must_do_the_same() {
    let file = |text: u64, variable: Option<&str>| {
        let body = Some(Body {
            fingerprint: Some(text),
            own_variable: variable.map(str::to_owned),
            ..Body::default()
        });
        let kind = Kind::Function(Function { body, ..function_facts("tile", vec![]) });
        vec![Decl { linkage: Linkage::Internal, kind, ..function(1, "tile", "", vec![]) }]
    };
    let cause = |a: Vec<Decl>, b: Vec<Decl>| causes(&resolved(Style::Cpp, [a, b])).concat();
    assert_eq!(cause(file(1, None), file(1, None)), "");
    assert_eq!(cause(file(1, Some("n")), vec![]), "");
    assert!(cause(file(1, None), file(2, None)).contains("its body"));
    assert!(cause(file(1, Some("n")), file(1, Some("n"))).contains("that file's own `n`"));
}

#[test]
fn a_supporting_type_stays_only_if_it_is_needed() {
    let supporting = |line, name| Decl {
        role: Role::Supporting,
        ..record(line, record_facts(name, 1, 1, vec![]))
    };
    let decls =
        vec![supporting(1, "Used"), supporting(2, "Idle"), kernel(3, "k", vec![named("Used")])];
    assert_eq!(names(&resolved(Style::Cpp, [decls])), ["Used", "k"]);
}

#[test]
fn an_instance_is_generic_only_where_rust_gives_it_the_same_fields() {
    let constant = Qualifiers { is_const: true, ..Qualifiers::default() };
    let plain = resolved(Style::Cpp, [span(1, "void", Shape::Void.into()).into()]);
    assert_eq!((plain.generics.instances.len(), causes(&plain)), (1, vec!["", ""]));
    // Rust would make a `*mut i32` of `T *`.
    let of_const = resolved(
        Style::Cpp,
        [span(1, "const int", Type { qualifiers: constant, ..INT.into() }).into()],
    );
    assert!(
        of_const.generics.instances.is_empty() && causes(&of_const)[0].contains("do not match")
    );
}

#[test]
fn of_two_instances_that_are_one_in_rust_neither_is_generic() {
    let [template, long_long] = fill(1, "long long", Scalar::integer(8, true).into());
    let [_, long] = fill(1, "long", LONG.into());
    let id = template.id;
    let library = resolved(Style::Cpp, [vec![template, long_long, long]]);
    assert_eq!(names(&library), ["fill", "fill_long_long", "fill_long"]);
    let found = library.implementations[&id].iter().map(|it| (it.instance, it.arguments.clone()));
    assert!(found.into_iter().all(|(_, arguments)| arguments != [Argument::Type(LONG.into())]));
}

#[test]
fn a_class_is_passed_by_value_as_far_as_it_can_be_copied() {
    for (copying, passing, returning) in [
        (Copying::Bytes, Passing::Data, Returning::Data),
        (Copying::Code, Passing::Copied, Returning::Boxed),
        (Copying::Impossible, Passing::Moved, Returning::Boxed),
    ] {
        let is_data = copying == Copying::Bytes;
        let facts = record_facts("S", 4, 4, vec![field("n", INT, 0, 4)]);
        let facts = Record { copying, is_copyable: is_data, has_destructor: !is_data, ..facts };
        let mut echo = function_facts("echo", vec![named("S"), Type::pointer_to(named("S"))]);
        echo.signature.result = named("S");
        let echo = decl(Id::new(Entity::Function, "echo"), "echo", 2, Kind::Function(echo));

        let library = resolved(Style::Cpp, [vec![record(1, facts), echo]]);
        let Kind::Function(echo) = &library.decls[1].kind else { unreachable!() };
        assert_eq!(
            (&echo.passing[..], echo.returning),
            (&[passing, Passing::Direct][..], returning)
        );
    }
}
