//! The names of types that C++ leaves unnamed, and names that must differ from their neighbours'.

use std::collections::HashSet;

use crate::model::{Route, Tag, flatten, identifier};

/// The Rust name that a record or an enum asks for.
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
pub struct Wanted {
    pub name: String,
    /// C++ has exactly this name for it.
    pub is_real: bool,
}

impl Wanted {
    pub fn of(cpp: &str) -> Self {
        let name = identifier(cpp);
        Self { is_real: name == cpp, name }
    }

    /// A name that C++ does not have.
    pub fn made(name: String) -> Self {
        Self { name, is_real: false }
    }
}

/// A different name for each of them. The real names are granted first. A name that is taken, or that
/// `is_barred`, gains `_` until it is free.
pub fn distinct(wanted: Vec<Wanted>, is_barred: impl Fn(&str) -> bool) -> Vec<String> {
    let mut order: Vec<usize> = (0..wanted.len()).collect();
    order.sort_by_key(|&at| !wanted[at].is_real || is_barred(&wanted[at].name));
    let mut names: Vec<String> = wanted.into_iter().map(|wanted| wanted.name).collect();
    let mut taken = HashSet::new();
    for at in order {
        while is_barred(&names[at]) || !taken.insert(names[at].clone()) {
            names[at].push('_');
        }
    }
    names
}
