//! From C++'s names to Rust's.

use unicode_ident::{is_xid_continue, is_xid_start};

use super::is_reserved;

/// Whether it can be part of an identifier or a number.
pub fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '$' || !c.is_ascii()
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_word(c)).filter(|word| !word.is_empty())
}

/// A Rust identifier for a C++ one.
pub fn identifier(name: &str) -> String {
    let mut rust = String::new();
    for c in name.chars() {
        match c {
            '$' => rust.push('_'),
            _ if c.is_ascii() || is_xid_start(c) || is_xid_continue(c) && !rust.is_empty() => {
                rust.push(c);
            }
            // C++ allows more characters than Rust, such as the `²` of `x²`.
            _ => rust += &format!("_u{:04X}", u32::from(c)),
        }
    }
    if name.contains('$') || is_reserved(name) { rust + "_" } else { rust }
}

/// `ns::Vec<const float *, -4>` becomes `ns_Vec_const_float_ptr_neg4`.
pub fn flatten(spelling: &str) -> String {
    let spelling = spelling.replace('*', " ptr ").replace('-', " neg");
    identifier(&words(&spelling).map(without_literal_suffix).collect::<Vec<_>>().join("_"))
}

fn without_literal_suffix(word: &str) -> &str {
    match word.starts_with(|c: char| c.is_ascii_digit()) {
        true => word.trim_end_matches(['u', 'U', 'l', 'L']),
        false => word,
    }
}

#[test]
fn spellings_become_predictable_identifiers() {
    for (spelling, name) in [
        ("ns::Vec<const float *, -4>", "ns_Vec_const_float_ptr_neg4"),
        ("k<unsigned long long, 256u, true>", "k_unsigned_long_long_256_true"),
        ("type", "type_"),
        ("a$b", "a_b_"),
        ("ns::Δt", "ns_Δt"),
        ("x²", "x_u00B2"),
    ] {
        assert_eq!(flatten(spelling), name);
    }
}
