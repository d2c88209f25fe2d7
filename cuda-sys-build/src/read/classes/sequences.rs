//! `std::vector` and `std::string`.

use clang_sys::*;

use crate::model::{Alias, Decl, Entity, Family, Id, Kind, Namespace, Reason, Sequence, Tag, Type};
use crate::read::clang::{Cursor, Ty};
use crate::read::questions::Query;
use crate::read::reader::{Outcome, Reader};
use crate::read::types::spellings;
use crate::read::types::{self, Use};

impl<'u> Reader<'u> {
    /// Adds the elements of the record at `cursor`, if it is one of the two.
    pub fn sequence(&mut self, cursor: Cursor<'u>, tag: &Tag) {
        let is_string = match cursor.template().map(spellings::qualified).as_deref() {
            Some("std::vector") => false,
            Some("std::basic_string") => true,
            _ => return,
        };
        let Some(Some(element)) = cursor.ty().canonical().arguments().first().copied() else {
            return;
        };
        let is_text =
            is_string && types::scalar(element).is_some_and(|it| it.family == Family::Char);
        let mut decl =
            self.part(Entity::Sequence, format!("the elements of {}", tag.name), cursor, tag);
        decl.kind = Kind::Unread(Namespace::Neither);
        let facts =
            self.element(element).map(|element| Sequence { tag: tag.clone(), element, is_text });
        self.add(decl, facts.map(Kind::Sequence));
        if is_text {
            self.string_alias(cursor, tag);
        }
    }

    fn element(&mut self, ty: Ty<'u>) -> Outcome<Type> {
        if ty.canonical().kind() == CXType_Bool {
            return Err(Reason::new("a `std::vector<bool>` holds bits", Sequence::HELP));
        }
        self.translate(ty, Use::Mention, None)
    }

    /// The class is called `std::basic_string<char>`, but users know it by its typedef.
    fn string_alias(&mut self, cursor: Cursor<'u>, tag: &Tag) {
        const NAME: &str = "std::string";
        let answer = self.oracle.ask(Query::Type, self.global(NAME));
        if answer.is_some_and(|alias| spellings::unqualified(alias.aliased()) == tag.name) {
            self.library_alias(NAME, cursor, tag);
        }
    }

    /// Gives the class at `cursor` another name that C++ has for it.
    pub fn library_alias(&mut self, name: &str, cursor: Cursor<'u>, tag: &Tag) {
        let id = Id::new(Entity::Typedef, name);
        let decl = Decl { id, ..self.part(Entity::Typedef, name.to_owned(), cursor, tag) };
        let alias = Alias { spelling: self.global(name), target: tag.clone().into(), align: None };
        self.add(decl, Ok(Kind::Alias(alias)));
    }
}
