//! Typedefs and `using` aliases.

use clang_sys::*;

use super::spellings;
use super::tags::Hint;
use crate::model::{Alias, Decl, Entity, Id, Kind, Reason, Role, Shape, Type};
use crate::read::clang::{Cursor, Ty};
use crate::read::reader::{Outcome, Reader};
use crate::read::types::Use;

impl<'u> Reader<'u> {
    /// A typedef that a declaration is written with gets an alias, if it is meant for users.
    pub fn mentioned_typedef(&mut self, cursor: Cursor<'u>) {
        if !self.request.scope.is_partial() {
            return;
        }
        let name = spellings::qualified(cursor);
        let is_nested = cursor.parent().is_some_and(|parent| {
            spellings::is_record(parent) || parent.kind() == CXCursor_ClassTemplate
        });
        let is_internal = is_nested
            || name.starts_with("std::")
            || name.starts_with('_')
            || cursor.template().is_some()
            || self.request.runtime_names.contains(&name);
        if !is_internal {
            self.typedef(cursor, Role::Mentioned);
        }
    }

    /// The typedef that `ty` is written with, if its translation must or should keep that.
    pub fn kept_typedef(&self, ty: Ty<'u>, translated: &Type) -> Option<String> {
        let written = if ty.kind() == CXType_Elaborated { ty.named() } else { ty };
        if written.kind() != CXType_Typedef {
            return None;
        }
        let typedef = written.declaration()?;
        let name = spellings::qualified(typedef);
        let is_runtimes =
            typedef.is_in_system_header() && self.request.runtime_names.contains(&name);
        // Only its typedef can name `struct { … } *` for the host compiler.
        let is_needed = !spellings::is_spellable(&spellings::unqualified(ty));
        (is_needed || is_runtimes && translated.is_runtime_handle()).then_some(name)
    }

    pub fn typedef(&mut self, cursor: Cursor<'u>, role: Role) {
        let name = spellings::qualified(cursor);
        let id = Id::new(Entity::Typedef, &name);
        if self.known(id).is_some() {
            return;
        }
        let decl = Decl { role, ..self.decl(id, name, cursor) };
        if spellings::unqualified(cursor.aliased()) == decl.name {
            return self.lend_comment(cursor.aliased(), decl.docs.comment);
        }
        let outcome = match cursor.is_invalid() {
            true => Err(self.unreadable(cursor)),
            false => self.alias(&decl, self.global(&decl.name), cursor),
        };
        self.add(decl, outcome);
    }

    /// `typedef struct Point Point;` gives Rust no alias, so its comment goes to the type.
    fn lend_comment(&mut self, ty: Ty<'u>, comment: String) {
        let known = self.tag(ty.canonical(), None).and_then(|tag| self.known(tag.id));
        if let Some(decl) = known.filter(|decl| decl.docs.comment.is_empty()) {
            decl.docs.comment = comment;
        }
    }

    /// `decl`, which C++ writes as `spelling`, is the same type as the typedef at `cursor`.
    pub fn alias(&mut self, decl: &Decl, spelling: String, cursor: Cursor<'u>) -> Outcome<Kind> {
        let aliased = cursor.aliased();
        let hint = Hint::of_declarator(decl, &spelling, format!("*({spelling} *)0"));
        let target = self.translate(aliased, Use::Mention, Some(&hint))?;
        let is_object = !target.is_reference() && !matches!(target.shape, Shape::Function(_));
        let align = if is_object { aliased.canonical().align() } else { None };
        if align.is_some() && cursor.ty().align() != align {
            return Err(Reason::new(
                "it changes its type's alignment, which a Rust alias cannot",
                "put the alignment on a struct",
            ));
        }
        Ok(Kind::Alias(Alias { spelling, target, align }))
    }
}
