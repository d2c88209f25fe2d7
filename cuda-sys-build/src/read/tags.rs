//! What a record or an enum is called, in Rust and in generated C++.

use clang_sys::*;

use super::clang::{Cursor, Type};
use super::{Reader, names};
use crate::model::{Form, Item};
use crate::system::digest;

/// How to name an unnamed type, after the field, variable or typedef that has it.
#[derive(Clone)]
pub struct Hint {
    pub cpp: String,
    pub name: String,
    pub key: String,
    /// For an anonymous member, whose fields C++ reaches through the record that `cpp` spells:
    /// its offset there.
    pub offset: Option<u64>,
    pub is_private: bool,
}

impl Hint {
    /// `cpp` spells a type that leads to the unnamed one.
    pub fn new(cpp: &str, name: &str, key: &str) -> Self {
        Self {
            cpp: format!("::cuda_sys::_Leaf<{cpp}>"),
            name: format!("{name}__bindgen_ty_1"),
            key: key.to_owned(),
            offset: None,
            is_private: false,
        }
    }
}

/// A record or an enum, with its names.
pub struct Tag<'u> {
    pub ty: Type<'u>,
    pub cursor: Cursor<'u>,
    pub key: String,
    pub label: String,
    pub name: String,
    /// As a type, and before `::`.
    pub cpp: String,
    pub scope: String,
    /// As in `Hint`.
    pub offset: Option<u64>,
    /// Whether code outside a class cannot name it.
    pub is_private: bool,
}

impl Tag<'_> {
    pub fn form(&self) -> Form {
        match self.cpp.starts_with("::cuda_sys::_Leaf<") {
            _ if self.is_private => Form::Private,
            true => Form::Unnamed,
            false => Form::Assert,
        }
    }

    pub fn type_of(&self, field: &str) -> String {
        format!("decltype((({} *)0)->{field})", self.cpp)
    }

    pub fn check_extent(&self, item: &mut Item, size: u64, align: u64) {
        for (operator, what, value) in [("sizeof", "size", size), ("alignof", "alignment", align)] {
            let code = format!("{operator}({}) == {value}", self.cpp);
            item.check(self.form(), format!("that its {what} is {value}"), code);
        }
    }
}

pub fn is_private(cursor: Cursor) -> bool {
    matches!(cursor.access(), CX_CXXPrivate | CX_CXXProtected)
}

pub fn mentions_private(ty: Type) -> bool {
    let ty = super::types::leaf(ty);
    ty.declaration().is_some_and(|cursor| {
        let outer = cursor.parent().filter(|parent| names::RECORDS.contains(&parent.kind()));
        is_private(cursor)
            || outer.is_some_and(|outer| mentions_private(outer.ty()))
            || ty.arguments().into_iter().flatten().any(mentions_private)
    })
}

impl<'u> Reader<'u> {
    pub(super) fn tag(&mut self, ty: Type<'u>, hint: Option<&Hint>) -> Option<Tag<'u>> {
        let cursor = ty.declaration()?;
        let (ty, label) = (cursor.ty().canonical(), names::unqualified(ty));
        let (offset, is_private) = (None, mentions_private(ty));
        if names::is_spellable(&label) {
            // The keyword finds a type that a function or a variable hides. A typedef takes none.
            let is_typedef =
                cursor.name().is_empty() || cursor.usr().ends_with(&format!("A@{}", cursor.name()));
            let keyword = match cursor.kind() {
                _ if is_typedef || label.contains('<') => "",
                CXCursor_EnumDecl => "enum ",
                CXCursor_UnionDecl => "union ",
                CXCursor_ClassDecl => "class ",
                _ => "struct ",
            };
            let (key, name) = (format!("type {label}"), names::flatten(&label));
            let (cpp, scope) =
                (format!("::cuda_sys::_Id<{keyword}::{label}>"), format!("::{label}"));
            return Some(Tag { ty, cursor, key, label, name, cpp, scope, offset, is_private });
        }

        let outer = names::scope(cursor);
        let first =
            cursor.children_of(&[CXCursor_EnumConstantDecl]).first().map(|first| first.name());
        if let Some(first) = first.filter(|_| names::is_spellable(&outer)) {
            let (key, cpp) =
                (format!("type of {outer}{first}"), format!("decltype(::{outer}{first})"));
            let name = names::flatten(&format!("{outer}_bindgen_ty_{first}"));
            let (label, scope) = (format!("enum {{ {outer}{first} }}"), cpp.clone());
            return Some(Tag { ty, cursor, key, label, name, cpp, scope, offset, is_private });
        }
        // It keeps its first name, also where a parameter reaches it with none.
        let place = cursor.place();
        let id = (label.clone(), cursor.hash());
        let hint = self.hints.get(&id).or(hint).filter(|_| !label.contains("(lambda"))?.clone();
        self.hints.insert(id, hint.clone());
        let file = std::path::Path::new(&place.file).canonicalize().ok();
        Some(Tag {
            key: format!("unnamed {} in {}", digest((file, place.offset)), hint.key),
            label: hint.name.clone(),
            name: hint.name.clone(),
            cpp: hint.cpp.clone(),
            scope: hint.cpp.clone(),
            offset: hint.offset,
            is_private: is_private || hint.is_private,
            ty,
            cursor,
        })
    }
}
