//! Overloads that Rust does not get, such as the C library's `round(double)` beside the user's
//! `round(short)`. C++ would choose them for some arguments, so they count as overloads too.

use std::collections::{HashMap, HashSet};

use clang_sys::*;

use super::functions::{has_specifier, is_device_only};
use crate::model::{Decl, Entity, Kind, Role};
use crate::read::clang::Cursor;
use crate::read::types::spellings;

/// `top_level` is that of the whole parse, with the system's headers.
pub fn mark(decls: &mut [Decl], top_level: &[Cursor]) {
    let candidates: Vec<&mut Decl> = decls.iter_mut().filter(|it| converts_literals(it)).collect();
    if candidates.is_empty() {
        return;
    }
    let mut index = Index::default();
    index.find_directives(top_level);
    index.add(top_level, "");
    for decl in candidates {
        let mut namesakes = index.functions.get(&decl.name).into_iter().flatten();
        decl.has_hidden_overload = namesakes.any(|other| is_rival(decl, *other));
    }
}

/// `1` and `0.1` have the same types in Rust and in C++, unless the function asks for another.
fn converts_literals(decl: &Decl) -> bool {
    let is_other_number = |ty: &String| {
        let numbers = ["float", "char", "short", "long", "unsigned", "signed", "int"];
        ty != "int" && ty.split(' ').all(|word| numbers.contains(&word))
    };
    decl.id.entity == Entity::Function
        && decl.role == Role::Listed
        && decl.overload.iter().flat_map(|overload| &overload.0).any(is_other_number)
}

fn is_rival(decl: &Decl, other: Cursor) -> bool {
    let own = decl.overload.as_ref().expect("it is a function");
    other.any_parameters().len() == own.0.len()
        && spellings::overload(other.ty()) != *own
        && has_specifier(other, "global") == matches!(decl.kind, Kind::Kernel(_))
        && !is_device_only(other)
}

#[derive(Default)]
struct Index<'u> {
    /// The namespaces that the user opens with `using namespace`.
    opened: HashSet<String>,
    /// By each qualified name that finds them.
    functions: HashMap<String, Vec<Cursor<'u>>>,
}

impl<'u> Index<'u> {
    fn find_directives(&mut self, top_level: &[Cursor<'u>]) {
        for cursor in top_level.iter().filter(|it| it.kind() == CXCursor_UsingDirective) {
            let namespace = cursor.children().pop().and_then(Cursor::referenced);
            self.opened.extend(namespace.map(spellings::qualified));
        }
    }

    fn add(&mut self, cursors: &[Cursor<'u>], scope: &str) {
        for &cursor in cursors {
            let found = match cursor.kind() {
                CXCursor_FunctionDecl | CXCursor_FunctionTemplate => vec![cursor],
                CXCursor_UsingDeclaration => cursor.brought(),
                _ if spellings::is_block(cursor) => {
                    self.add_block(cursor, scope);
                    continue;
                }
                _ => continue,
            };
            self.functions.entry(format!("{scope}{}", cursor.name())).or_default().extend(found);
        }
    }

    fn add_block(&mut self, block: Cursor<'u>, scope: &str) {
        if block.name().is_empty() || block.is_inline_namespace() {
            return self.add(&block.children(), scope);
        }
        let name = spellings::qualified(block);
        if self.opened.contains(&name) {
            self.add(&block.children(), "");
        }
        if !block.is_in_system_header() {
            self.add(&block.children(), &format!("{name}::"));
        }
    }
}
