//! A record's own fields, anonymous members and bitfields.

use clang_sys::*;

use crate::model::{Bitfield, Extent, Field, Member, Route, Tag};
use crate::read::clang::{Cursor, Location};
use crate::read::reader::{Outcome, Reader};
use crate::read::types::spellings;
use crate::read::types::tags::{self, Hint, is_private};
use crate::read::types::{self, Use};

/// The field as a record names it that has the field's own record at `offset`.
pub fn moved(field: &Field, offset: u64, is_private: bool) -> Field {
    let is_private = field.is_private || is_private;
    Field { offset: field.offset + offset, is_private, ..field.clone() }
}

/// Numbers the unnamed structs and unions that a record's fields have, as bindgen does.
#[derive(Default)]
struct UnnamedTypes<'u> {
    count: usize,
    last: Option<(String, Location<'u>)>,
}

impl<'u> UnnamedTypes<'u> {
    /// In `struct { … } a, b;`, both fields have one number.
    fn number(&mut self, field: Cursor<'u>) -> usize {
        let declaration = types::leaf(field.ty()).declaration();
        let unnamed = declaration.filter(|ty| ty.is_unnamed() && ty.kind() != CXCursor_EnumDecl);
        let identity = unnamed.map(|ty| (ty.usr(), ty.location()));
        if identity.is_some() && identity != self.last {
            (self.count, self.last) = (self.count + 1, identity);
        }
        self.count
    }
}

impl<'u> Reader<'u> {
    /// Adds each field that C++ can name through the record to `nameable`.
    pub fn members(
        &mut self,
        record: Cursor<'u>,
        tag: &Tag,
        nameable: &mut Vec<Field>,
    ) -> Outcome<Vec<Member>> {
        let (mut members, mut runs) = (Vec::new(), 0);
        let mut unnamed = UnnamedTypes::default();
        for cursor in record.ty().canonical().fields() {
            let bits = if cursor.is_invalid() { None } else { cursor.bit_offset() };
            let bits = bits.ok_or_else(|| self.unreadable(cursor))?;
            let Some(width) = cursor.bit_width() else {
                members.push(self.member(
                    cursor,
                    tag,
                    bits / 8,
                    unnamed.number(cursor),
                    nameable,
                )?);
                continue;
            };
            if !matches!(members.last(), Some(Member::Bits(_))) {
                members.push(Member::Bits(Vec::new()));
                runs += 1;
            }
            if let Some(Member::Bits(run)) = members.last_mut() {
                run.push(Bitfield { offset: bits, width, run: runs, ..self.bitfield(cursor, tag) });
            }
        }
        Ok(members)
    }

    /// `number` is for the field's type, should that be unnamed.
    fn member(
        &mut self,
        cursor: Cursor<'u>,
        holder: &Tag,
        offset: u64,
        number: usize,
        nameable: &mut Vec<Field>,
    ) -> Outcome<Member> {
        let name = Some(cursor.name()).filter(|name| spellings::is_spellable(name));
        let name = name.unwrap_or_default();
        let route = match Box::new(holder.clone()) {
            holder if name.is_empty() => Route::Anonymous { holder, offset, number },
            holder => Route::Field { holder, field: name.clone(), number },
        };
        let is_hidden = holder.is_private || is_private(cursor);
        let hint = Hint {
            route,
            owner: holder.id,
            expression: holder.field(&name),
            is_private: is_hidden,
        };
        let field = Field {
            extent: field_extent(cursor).ok_or_else(|| self.unreadable(cursor))?,
            ty: self.translate(cursor.ty(), Use::Value, Some(&hint)).ok(),
            is_private: is_private(cursor) || tags::mentions_private(cursor.ty()),
            is_reference: types::is_reference(cursor.ty()),
            docs: self.docs(cursor),
            name,
            offset,
        };
        if !field.name.is_empty() {
            nameable.push(field.clone());
            return Ok(Member::Field(field));
        }
        let inner = field.ty.as_ref().and_then(|ty| self.outlines.get(&ty.tag()?.id)?.as_ref());
        let inner = inner.into_iter().flat_map(|outline| &outline.fields);
        nameable.extend(inner.map(|inner| moved(inner, offset, is_private(cursor))));
        Ok(Member::Anonymous(field))
    }

    /// All but where it lies.
    fn bitfield(&mut self, cursor: Cursor<'u>, holder: &Tag) -> Bitfield {
        let name = cursor.name();
        let is_public =
            !holder.is_private && !is_private(cursor) && !tags::mentions_private(cursor.ty());
        let ty = (!name.is_empty()).then(|| self.parameter(cursor.ty()).ok()).flatten();
        Bitfield {
            ty: if is_public { ty } else { None },
            is_const: types::is_const(cursor.ty()),
            docs: self.docs(cursor),
            name,
            offset: 0,
            width: 0,
            run: 0,
        }
    }
}

fn field_extent(field: Cursor) -> Option<Extent> {
    let ty = field.ty().canonical();
    if types::is_reference(ty) {
        // CUDA runs on 64-bit hosts only.
        Some(Extent { size: 8, align: 8 })
    } else if ty.kind() == CXType_IncompleteArray || ty.length() == Some(0) {
        Some(Extent { size: 0, align: ty.element().align()? })
    } else {
        tags::extent(ty)
    }
}
