//! What a record's `T()` does.

use clang_sys::*;

use super::records::written;
use crate::model::{Construction, Constructor, Copying, Entity, Kind, Reason, Record};
use crate::read::callables::functions::is_device_only;
use crate::read::clang::Cursor;
use crate::read::questions::Query;
use crate::read::reader::Reader;

impl<'u> Reader<'u> {
    pub fn constructor(&mut self, cursor: Cursor<'u>, record: &Record) {
        let tag = &record.tag;
        let mut decl = self.part(Entity::Constructor, format!("{}()", tag.name), cursor, tag);
        let construction = self.construction(cursor, record).unwrap_or_else(|cause| {
            decl.leave_out(Reason::new(cause, Constructor::HELP));
            Construction::Runs
        });
        self.add(decl, Ok(Kind::Constructor(Constructor { tag: tag.clone(), construction })));
    }

    /// The error says why Rust cannot have a default value.
    fn construction(
        &mut self,
        cursor: Cursor<'u>,
        record: &Record,
    ) -> Result<Construction, &'static str> {
        let tag = &record.tag;
        let is_for_device = |member: Cursor| {
            member.kind() == CXCursor_Constructor
                && member.is_default_constructor()
                && is_device_only(member)
        };
        if self.has_trait(cursor, tag, "__is_trivially_constructible") {
            return Ok(Construction::Trivial);
        }
        if written(cursor).into_iter().any(is_for_device) {
            return Err("its constructor runs only on the device");
        }
        if tag.is_anonymous() || tag.is_private {
            return Err("C++ outside its class cannot construct it");
        }
        let ty = tag.spelling();
        let is_constructible = self.oracle.holds(format!("__is_constructible({ty})"));
        if !record.is_sealed && self.points_into_itself(&ty) && record.copying == Copying::Bytes {
            return Err("its default value points into itself, and Rust moves values");
        }
        Ok(if is_constructible { Construction::Runs } else { Construction::Absent })
    }

    /// Such a value is a constant where it was made, but a copy of it is none. This cannot tell
    /// for a constructor that is not `constexpr`, so Rust's `default` looks at the result too.
    fn points_into_itself(&mut self, ty: &str) -> bool {
        let made = self.oracle.ask(Query::Constant, format!("{ty}{{}}"));
        let copied = self.oracle.ask(Query::Constant, format!("::cuda_sys::_Copy({ty}{{}})"));
        made.is_some() && copied.is_none()
    }
}
