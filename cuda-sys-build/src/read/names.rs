//! From C++'s names to Rust's. The rules are bindgen's, which users of `header` rely on.

#![allow(non_upper_case_globals)]

use clang_sys::*;

use super::clang::{Cursor, Type};

const RESERVED: &str = "abstract alignof as async await become box break const continue crate do \
    dyn else enum extern false final fn for gen if impl in let loop macro match mod move mut \
    offsetof override priv proc pub pure ref return Self self sizeof static struct super trait \
    true try type typeof unsafe unsized use virtual where while yield str bool f32 f64 usize \
    isize u128 i128 u64 i64 u32 i32 u16 i16 u8 i8 _";

pub const RECORDS: [CXCursorKind; 3] =
    [CXCursor_StructDecl, CXCursor_ClassDecl, CXCursor_UnionDecl];

pub fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_word(c)).filter(|word| !word.is_empty())
}

/// Applies `change` to each identifier and number in `text`.
pub fn map_words(text: &str, change: impl Fn(&str) -> Option<String>) -> String {
    let map = |part: &str| {
        let word = part.trim_end_matches(|c| !is_word(c));
        change(word).unwrap_or(word.to_owned()) + &part[word.len()..]
    };
    text.split_inclusive(|c| !is_word(c)).map(map).collect()
}

pub fn is_keyword(name: &str) -> bool {
    let keywords = RESERVED.split(' ').take_while(|word| *word != "str");
    keywords.chain(["_"]).any(|word| word == name)
        && !["alignof", "offsetof", "proc", "pure", "sizeof"].contains(&name)
}

pub fn identifier(name: &str) -> String {
    if name.contains('$') || RESERVED.split(' ').any(|word| word == name) {
        return name.replace('$', "_") + "_";
    }
    name.to_owned()
}

/// `ns::Vec<const float *, -4>` becomes `ns_Vec_const_float_ptr_neg4`.
pub fn flatten(spelling: &str) -> String {
    let spelling = spelling.replace('*', " ptr ").replace('-', " neg");
    let without_suffix = |word| match word {
        number if str::starts_with(number, |c: char| c.is_ascii_digit()) => {
            number.trim_end_matches(['u', 'U', 'l', 'L'])
        }
        name => name,
    };
    identifier(&words(&spelling).map(without_suffix).collect::<Vec<&str>>().join("_"))
}

/// Members of an unnamed namespace are named as if it were not there.
pub fn visible(spelling: &str) -> String {
    spelling.replace("(anonymous namespace)::", "")
}

/// A type as C++ code can write it, without its qualifiers.
pub fn unqualified(ty: Type) -> String {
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

pub fn scope(cursor: Cursor) -> String {
    match cursor.parent() {
        Some(parent) if RECORDS.contains(&parent.kind()) => unqualified(parent.ty()) + "::",
        Some(parent)
            if parent.kind() == CXCursor_Namespace
                && !parent.is_unnamed()
                && !parent.is_inline_namespace() =>
        {
            qualified(parent) + "::"
        }
        Some(parent) => scope(parent),
        None => String::new(),
    }
}

#[test]
fn spellings_become_predictable_identifiers() {
    for (spelling, name) in [
        ("ns::Vec<const float *, -4>", "ns_Vec_const_float_ptr_neg4"),
        ("k<unsigned long long, 256u, true>", "k_unsigned_long_long_256_true"),
        ("type", "type_"),
        ("a$b", "a_b_"),
    ] {
        assert_eq!(flatten(spelling), name);
    }
}
