//! Enums.

use clang_sys::*;

use super::spellings;
use crate::model::{Enum, EnumForm, EnumScope, EnumValue, Kind, Tag};
use crate::read::clang::Cursor;
use crate::read::reader::{Outcome, Reader};
use crate::read::types::{self, Use};

fn scope(cursor: Cursor) -> EnumScope {
    let scope = spellings::scope(cursor);
    if spellings::is_spellable(&scope) { EnumScope::Named(scope) } else { EnumScope::UnnamedClass }
}

impl<'u> Reader<'u> {
    pub fn enumeration(&mut self, cursor: Cursor<'u>, tag: &Tag) {
        if self.known(tag.id).is_none() {
            let mut decl = self.decl(tag.id, tag.name.clone(), cursor);
            let outcome = self.enum_facts(cursor.definition().unwrap_or(cursor), tag);
            decl.is_definition = !outcome.as_ref().is_ok_and(|facts| facts.values.is_empty());
            self.add(decl, outcome.map(Kind::Enum));
        }
    }

    fn enum_facts(&mut self, cursor: Cursor<'u>, tag: &Tag) -> Outcome<Enum> {
        let integer = cursor.integer_type();
        let scalar = types::number_type(integer).ok_or_else(|| self.unreadable(cursor))?;
        let value = |constant: Cursor<'u>| EnumValue {
            name: constant.name(),
            value: match scalar.is_signed {
                true => constant.signed_value().into(),
                false => constant.unsigned_value().into(),
            },
            place: self.place(constant),
            docs: self.docs(constant),
        };
        let values =
            cursor.children_of(&[CXCursor_EnumConstantDecl]).into_iter().map(value).collect();
        let is_unnamed = cursor.is_unnamed();
        Ok(Enum {
            tag: tag.clone(),
            integer: self.translate(integer, Use::Value, None)?,
            is_fixed: is_unnamed && cursor.tokens().get(1).is_some_and(|token| token == ":"),
            is_unnamed,
            scope: scope(cursor),
            values,
            form: EnumForm::default(),
        })
    }
}
