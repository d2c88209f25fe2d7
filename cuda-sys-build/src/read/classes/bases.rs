//! A record's base classes. libclang does not say where one lies, so its fields are asked about.

use clang_sys::*;

use super::members::moved;
use super::records::{Outline, written};
use crate::model::{Base, Field, Record, Tag, Type, is_word};
use crate::read::clang::{Cursor, Ty};
use crate::read::reader::Reader;
use crate::read::types::Use;
use crate::read::types::tags::{self, is_private};

impl<'u> Reader<'u> {
    /// `nameable` has the record's own fields, and gets the inherited ones.
    pub fn bases(&mut self, cursor: Cursor<'u>, record: &mut Record, nameable: &mut Vec<Field>) {
        let own: Vec<String> = nameable.iter().map(|field| field.name.clone()).collect();
        let mut specifiers = written(cursor);
        specifiers.retain(|child| child.kind() == CXCursor_CXXBaseSpecifier);
        for (number, specifier) in specifiers.into_iter().enumerate() {
            // The object then has a pointer by which it finds the base.
            record.has_hidden_data |= specifier.is_virtual_base();
            let found = self.base_type(cursor, &record.tag, specifier).and_then(|raw| {
                let ty = self.translate(raw, Use::Value, None).ok()?;
                Some((self.outline(raw, &ty)?, tags::extent(raw)?, ty))
            });
            let Some((mut outline, extent, ty)) = found else {
                record.has_hidden_data = true;
                continue;
            };
            record.offers_methods |= outline.offers_methods && !is_private(specifier);
            outline.fields.retain(|field| !own.contains(&field.name));
            let mut base = Base { number, ty, extent, offset: None, inherited: Vec::new() };
            self.locate(&mut base, &record.tag, &outline.fields, is_private(specifier));
            nameable.extend(base.inherited.iter().cloned());
            if !outline.is_empty {
                record.bases.push(base);
            }
        }
    }

    /// `raw` is libclang's form of `ty`.
    fn outline(&mut self, raw: Ty<'u>, ty: &Type) -> Option<Outline> {
        let tag = ty.tag()?;
        if let Some(known) = self.outlines.get(&tag.id) {
            return known.clone();
        }
        // It is one of the runtime's, such as `float3`.
        let mut outline = Outline::default();
        self.members(raw.declaration()?, tag, &mut outline.fields).ok()?;
        Some(outline)
    }

    /// Finds the base's offset, and which of its `fields` C++ can name through `derived`.
    fn locate(&mut self, base: &mut Base, derived: &Tag, fields: &[Field], is_private: bool) {
        for field in fields {
            let question = format!("__builtin_offsetof({}, {})", derived.spelling(), field.name);
            let answer = self.oracle.integer(question);
            let Some(offset) = answer.and_then(|offset| u64::try_from(offset).ok()) else {
                continue;
            };
            let start = *base.offset.get_or_insert(offset.saturating_sub(field.offset));
            if start + field.offset == offset {
                base.inherited.push(moved(field, start, is_private));
            }
        }
    }

    /// In a template's instance, the specifier is the template's, and may depend on its arguments.
    pub fn base_type(
        &mut self,
        record: Cursor<'u>,
        tag: &Tag,
        specifier: Cursor<'u>,
    ) -> Option<Ty<'u>> {
        let ty = specifier.ty().canonical();
        if ty.kind() == CXType_Record {
            return Some(ty);
        }
        let spelling = ty.spelling();
        if let Some(index) = spelling.strip_prefix("type-parameter-0-") {
            return *record.ty().canonical().arguments().get(index.parse::<usize>().ok()?)?;
        }
        // A base's own name is a member of the derived class.
        let name = spelling.split('<').next()?.rsplit("::").next()?;
        let is_usable = name.chars().all(is_word) && name != record.name();
        is_usable.then(|| self.oracle.ty(format!("{}::{name}", tag.scope())))?
    }
}
