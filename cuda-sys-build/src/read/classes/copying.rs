//! How C++ copies a record.

use std::collections::HashSet;

use clang_sys::*;

use super::records::written;
use crate::model::{Copying, Tag};
use crate::read::clang::{Cursor, Ty};
use crate::read::reader::Reader;
use crate::read::types::spellings;

/// The types whose copies make up the copy of this record, as far as its declaration shows.
fn parts(record: Cursor) -> Vec<Ty> {
    let ty = record.ty().canonical();
    let is_allocator = |argument: &Ty| {
        let template = argument.canonical().declaration().and_then(Cursor::template);
        template.is_some_and(|it| spellings::qualified(it) == "std::allocator")
    };
    if let Some(allocator) = ty.arguments().into_iter().flatten().find(is_allocator) {
        return allocator.canonical().arguments().into_iter().flatten().collect();
    }
    let members = written(record);
    if members.iter().any(|member| member.is_copy_constructor() && !member.is_defaulted()) {
        return Vec::new();
    }
    let bases = members.into_iter().filter(|member| member.kind() == CXCursor_CXXBaseSpecifier);
    bases.chain(ty.fields()).map(Cursor::ty).collect()
}

impl<'u> Reader<'u> {
    pub fn copying(&mut self, cursor: Cursor<'u>, tag: &Tag, has_destructor: bool) -> Copying {
        // C++ cannot be asked about an anonymous member, but it can about the holder.
        if self.request.is_c || cursor.ty().canonical().is_pod() || tag.is_anonymous() {
            return Copying::Bytes;
        }
        let ty = tag.spelling();
        let is_trivial =
            self.oracle.holds(format!("__is_trivially_constructible({ty}, const {ty} &)"));
        match self.can_copy(cursor, tag, &mut HashSet::new()) {
            true if is_trivial && !has_destructor => Copying::Bytes,
            true => Copying::Code,
            false => Copying::Impossible,
        }
    }

    /// A container declares a copy constructor even if its elements have none, so that C++ calls a
    /// `std::vector<std::unique_ptr<int>>` copyable. `seen` has the records that were looked at.
    fn can_copy(&mut self, record: Cursor<'u>, tag: &Tag, seen: &mut HashSet<String>) -> bool {
        let ty = tag.spelling();
        let mut can = self.oracle.holds(format!("__is_constructible({ty}, const {ty} &)"));
        // Each part is asked about whatever the others answer, so that one parse answers for all.
        for part in parts(record).into_iter().map(Ty::canonical) {
            let inner = part.declaration().filter(|it| spellings::is_record(*it));
            if let Some(inner) = inner.filter(|it| !part.is_pod() && seen.insert(it.usr()))
                && let Some(tag) = self.tag(part, None).filter(|tag| !tag.is_private)
            {
                can &= self.can_copy(inner, &tag, seen);
            }
        }
        can
    }
}
