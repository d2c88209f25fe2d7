//! C++ names, from what libclang prints.

use clang_sys::*;

use crate::model::Overload;
use crate::model::is_word;
use crate::read::clang::{Cursor, Ty};

pub const RECORDS: [CXCursorKind; 3] =
    [CXCursor_StructDecl, CXCursor_ClassDecl, CXCursor_UnionDecl];

pub fn is_record(cursor: Cursor) -> bool {
    RECORDS.contains(&cursor.kind())
}

/// Whether it is a function, a method, a constructor or a template of one of them.
pub fn is_function(cursor: Cursor) -> bool {
    matches!(
        cursor.kind(),
        CXCursor_FunctionDecl
            | CXCursor_FunctionTemplate
            | CXCursor_CXXMethod
            | CXCursor_Constructor
    )
}

/// Whether it is a namespace or an `extern "C" { … }`.
pub fn is_block(cursor: Cursor) -> bool {
    match cursor.kind() {
        CXCursor_Namespace | CXCursor_LinkageSpec => true,
        // Before version 16, this is how libclang shows the second.
        CXCursor_UnexposedDecl => cursor.name().is_empty(),
        _ => false,
    }
}

/// Members of an unnamed namespace are named as if it were not there. A C type is spelled as in C++.
pub fn visible(spelling: &str) -> String {
    let in_cpp = |part| match part {
        "struct " | "union " | "enum " => "",
        "_Bool " => "bool ",
        "_Bool" => "bool",
        other => other,
    };
    spelling
        .replace("(anonymous namespace)::", "")
        .split_inclusive(|c| !is_word(c))
        .map(in_cpp)
        .collect()
}

/// A type as C++ code can write it, without its qualifiers.
pub fn unqualified(ty: Ty) -> String {
    let spelling = visible(&ty.canonical().spelling());
    spelling.trim_start_matches("const ").trim_start_matches("volatile ").to_owned()
}

pub fn is_spellable(spelling: &str) -> bool {
    !["(unnamed", "(anonymous", "(lambda"].iter().any(|word| spelling.contains(word))
}

/// The name with its namespaces and classes, as C++ code can write it.
pub fn qualified(cursor: Cursor) -> String {
    scope(cursor) + &cursor.name()
}

/// The same, but it may be a member of a class template, which is then named without arguments.
pub fn member_or_qualified(cursor: Cursor) -> String {
    let is_template = |parent: &Cursor| {
        matches!(
            parent.kind(),
            CXCursor_ClassTemplate | CXCursor_ClassTemplatePartialSpecialization
        )
    };
    match cursor.parent().filter(is_template) {
        Some(template) => format!("{}::{}", qualified(template), cursor.name()),
        None => qualified(cursor),
    }
}

/// The namespaces and classes around it, each with `::`.
pub fn scope(cursor: Cursor) -> String {
    if let Some(holder) = holder_in_c(cursor) {
        return scope(holder) + &unqualified(holder.ty()) + "::";
    }
    let Some(parent) = cursor.parent() else { return String::new() };
    match parent.kind() {
        _ if is_record(parent) => unqualified(parent.ty()) + "::",
        CXCursor_Namespace if !parent.is_unnamed() && !parent.is_inline_namespace() => {
            qualified(parent) + "::"
        }
        _ => scope(parent),
    }
}

/// The struct in whose braces a C type is defined. C makes such a type global. It is named as a
/// member all the same, so that a header is the same from C and from C++.
pub fn holder_in_c(tag: Cursor) -> Option<Cursor> {
    if !is_record(tag) && tag.kind() != CXCursor_EnumDecl {
        return None;
    }
    let holder = tag.definition()?.lexical_parent().filter(|parent| is_record(*parent))?;
    (!tag.parent().is_some_and(is_record)).then_some(holder)
}

/// The types of a function's parameters, without their typedefs.
pub fn overload(function: Ty) -> Overload {
    let function = function.canonical();
    let mut types: Vec<String> =
        function.parameters().iter().map(|ty| visible(&ty.spelling())).collect();
    if function.kind() == CXType_FunctionProto && function.is_variadic() {
        types.push("...".to_owned());
    }
    Overload(types)
}

/// Those of a template's, as they are written, since `T` has no other name.
pub fn template_overload(template: Cursor) -> Overload {
    Overload(template.any_parameters().iter().map(|it| visible(&it.ty().spelling())).collect())
}

pub fn is_operator(name: &str) -> bool {
    name.strip_prefix("operator").is_some_and(|rest| rest.starts_with(|c| !is_word(c)))
}
