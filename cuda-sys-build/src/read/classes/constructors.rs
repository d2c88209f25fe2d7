//! What a record's `T()` does.

use clang_sys::*;

use super::records::written;
use crate::model::{Construction, Constructor, Copying, Entity, Kind, Reason, Record};
use crate::read::callables::functions::is_device_only;
use crate::read::clang::Cursor;
use crate::read::questions::Query;
use crate::read::reader::{Outcome, Reader};

/// An older libclang calls a record plain data even if it, or a part of it, has `T() = delete`.
fn deletes_a_constructor(record: Cursor) -> bool {
    written(record).into_iter().any(|member| match member.kind() {
        CXCursor_Constructor => {
            member.is_default_constructor() && member.availability() == CXAvailability_NotAvailable
        }
        CXCursor_FieldDecl | CXCursor_CXXBaseSpecifier => {
            let mut ty = member.ty().canonical();
            while ty.kind() == CXType_ConstantArray {
                ty = ty.element();
            }
            ty.kind() == CXType_Record && ty.declaration().is_some_and(deletes_a_constructor)
        }
        _ => false,
    })
}

impl<'u> Reader<'u> {
    pub fn constructor(&mut self, cursor: Cursor<'u>, record: &Record) {
        let tag = &record.tag;
        let mut decl = self.part(Entity::Constructor, format!("{}()", tag.name), cursor, tag);
        let construction = self.construction(cursor, record).unwrap_or_else(|reason| {
            decl.leave_out(reason);
            Construction::Runs
        });
        self.add(decl, Ok(Kind::Constructor(Constructor { tag: tag.clone(), construction })));
    }

    /// The error says why Rust cannot have a default value.
    fn construction(&mut self, cursor: Cursor<'u>, record: &Record) -> Outcome<Construction> {
        let tag = &record.tag;
        let is_for_device = |member: Cursor| {
            member.kind() == CXCursor_Constructor
                && member.is_default_constructor()
                && is_device_only(member)
        };
        if !deletes_a_constructor(cursor)
            && self.has_trait(cursor, tag, "__is_trivially_constructible")
        {
            return Ok(Construction::Trivial);
        }
        if written(cursor).into_iter().any(is_for_device) {
            return Err(Reason::new("its constructor runs only on the device", Constructor::HELP));
        }
        if tag.is_anonymous() || tag.is_private {
            return Err(Reason::new(
                "C++ outside its class cannot construct it",
                Constructor::HELP,
            ));
        }
        if !self.oracle.holds(format!("__is_constructible({})", tag.spelling())) {
            let help = format!(
                "write a literal with all its fields, or call a constructor, which `.methods(\"{}\")` in build.rs gives it",
                tag.name
            );
            return Err(Reason::new("C++ cannot make one without arguments", help));
        }
        Ok(Construction::Runs)
    }

    /// Such a value is a constant where it was made, but a copy of it is none. This cannot tell
    /// for a constructor that is not `constexpr`, so Rust looks at each new value too.
    pub fn points_into_itself(&mut self, cursor: Cursor<'u>, record: &Record) -> bool {
        let tag = &record.tag;
        if self.has_trait(cursor, tag, "__is_trivially_constructible")
            || tag.is_anonymous()
            || tag.is_private
        {
            return false;
        }
        let ty = tag.spelling();
        let made = self.oracle.ask(Query::Constant, format!("{ty}{{}}"));
        let copied = self.oracle.ask(Query::Constant, format!("::cuda_sys::_Copy({ty}{{}})"));
        made.is_some() && copied.is_none() && record.copying == Copying::Bytes
    }
}
