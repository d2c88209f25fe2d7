//! From C++'s names to Rust's. The rules are bindgen's, where it has one.

use std::collections::HashSet;

use unicode_ident::{is_xid_continue, is_xid_start};

use crate::model::{Route, Tag, is_reserved};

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
    let is_gap = |c: char| c.is_ascii() && !c.is_ascii_alphanumeric() && c != '_' && c != '$';
    let words = spelling.split(is_gap).filter(|word| !word.is_empty());
    identifier(&words.map(without_literal_suffix).collect::<Vec<_>>().join("_"))
}

fn without_literal_suffix(word: &str) -> &str {
    match word.starts_with(|c: char| c.is_ascii_digit()) {
        true => word.trim_end_matches(['u', 'U', 'l', 'L']),
        false => word,
    }
}

/// `f` with the parameters `const int &, float` is `f_const_int_ref_float`.
pub fn with_parameters(name: &str, parameters: &str) -> String {
    let parameters = if parameters.is_empty() { "void" } else { parameters };
    flatten(&format!("{name} {}", parameters.replace('&', " ref ").replace("...", "etc")))
}

pub fn of_tag(tag: &Tag) -> String {
    match &tag.route {
        Route::Name(_) => flatten(&tag.name),
        Route::Enumerator { scope, first } => flatten(&format!("{scope}_bindgen_ty_{first}")),
        Route::Field { holder, number, .. } | Route::Anonymous { holder, number, .. } => {
            format!("{}__bindgen_ty_{number}", of_tag(holder))
        }
        Route::Declarator { name, .. } => format!("{}__bindgen_ty_1", flatten(name)),
    }
}

/// A name that something wants within one struct, enum or function.
#[derive(Clone)]
pub struct Wish {
    pub name: String,
    /// C++ has exactly this name for it.
    pub is_real: bool,
}

impl Wish {
    pub fn of(cpp: &str) -> Self {
        let name = identifier(cpp);
        Self { is_real: name == cpp, name }
    }

    pub fn made(name: String) -> Self {
        Self { name, is_real: false }
    }
}

/// Grants the real names first. One that is taken, or that `is_barred`, gains `_`.
pub fn distinct(wishes: Vec<Wish>, is_barred: impl Fn(&str) -> bool) -> Vec<String> {
    let mut order: Vec<usize> = (0..wishes.len()).collect();
    order.sort_by_key(|&at| !wishes[at].is_real || is_barred(&wishes[at].name));
    let mut names: Vec<String> = wishes.into_iter().map(|wish| wish.name).collect();
    let mut taken = HashSet::new();
    for at in order {
        while is_barred(&names[at]) || !taken.insert(names[at].clone()) {
            names[at].push('_');
        }
    }
    names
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
