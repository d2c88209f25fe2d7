//! Structs, classes and unions.

use clang_sys::*;

use crate::model::{
    Bitfields, Copying, Decl, Entity, Extent, Field, Id, Kind, Member, Record, Tag,
};
use crate::read::clang::{Cursor, Ty};
use crate::read::reader::{Outcome, Reader};
use crate::read::types::spellings;
use crate::read::types::tags;

/// A record that is still to be read.
pub struct Pointee<'u> {
    pub ty: Ty<'u>,
    pub tag: Tag,
}

/// What a record that holds another, or derives from it, must know of that one.
#[derive(Clone, Default)]
pub struct Outline {
    /// Each field that C++ can name through it, inherited ones too.
    pub fields: Vec<Field>,
    pub is_empty: bool,
    pub offers_methods: bool,
}

/// The declarations in a record. An instance has none of its own, so its template's stand in.
pub fn written(cursor: Cursor) -> Vec<Cursor> {
    const MEMBERS: [CXCursorKind; 3] =
        [CXCursor_FieldDecl, CXCursor_CXXBaseSpecifier, CXCursor_Constructor];
    let own = cursor.children();
    match cursor.template() {
        Some(template) if !own.iter().any(|child| MEMBERS.contains(&child.kind())) => {
            template.definition().unwrap_or(template).children()
        }
        _ => own,
    }
}

pub fn is_virtual(member: Cursor) -> bool {
    matches!(member.kind(), CXCursor_CXXMethod | CXCursor_Destructor) && member.is_virtual()
}

fn has_copy_code(record: Cursor) -> bool {
    let is_code =
        |it: Cursor| !it.is_defaulted() && it.availability() != CXAvailability_NotAvailable;
    written(record)
        .into_iter()
        .any(|it| (it.is_copy_constructor() || it.is_move_constructor()) && is_code(it))
}

/// Whether `Build::methods` would give Rust this member.
fn is_on_offer(member: Cursor) -> bool {
    let is_callable = match member.kind() {
        CXCursor_CXXMethod => !spellings::is_operator(&member.name()),
        CXCursor_Constructor => !member.is_default_constructor(),
        _ => false,
    };
    is_callable && !tags::is_private(member)
}

impl<'u> Reader<'u> {
    /// Adds the record, unless it is there or is being read.
    pub fn record(&mut self, ty: Ty<'u>, tag: &Tag) {
        if self.outlines.contains_key(&tag.id) {
            return;
        }
        let Some(cursor) = ty.declaration() else { return };
        self.outlines.insert(tag.id, None);
        let mut decl = self.decl(tag.id, tag.name.clone(), cursor);
        let extent = tags::extent(cursor.ty().canonical());
        if cursor.template().is_some() {
            self.instantiate(cursor, tag, extent.is_some());
        }
        let mut outline = Outline::default();
        let outcome = match extent {
            _ if cursor.is_invalid() => Err(self.unreadable(cursor)),
            Some(extent) => self.definition(cursor, tag, extent, &mut outline).map(Kind::Record),
            None => {
                decl.is_definition = false;
                Ok(Kind::Opaque(tag.clone()))
            }
        };
        if let Ok(Kind::Record(record)) = &outcome {
            self.bitfields(cursor, record);
            self.constructor(cursor, record);
            self.sequence(cursor, tag);
        }
        self.add(decl, outcome);
        self.outlines.insert(tag.id, Some(outline));
    }

    /// Has the next parse instantiate a template, in case the user's code does not.
    fn instantiate(&mut self, cursor: Cursor<'u>, tag: &Tag, is_complete: bool) {
        if !is_complete && self.pass.may_instantiate {
            self.ask_ahead(cursor, tag);
        }
        if is_complete || self.pass.may_instantiate {
            self.oracle.integer(format!("sizeof({})", tag.spelling()));
        } else {
            self.reading.warnings.push(format!(
                "`{}` is an opaque struct in Rust: pointers lead from one template instance to the next too many times to follow them further",
                tag.name
            ));
        }
    }

    /// Asks what `definition` and `constructor` will ask once the record is complete. That saves a parse.
    fn ask_ahead(&mut self, cursor: Cursor<'u>, tag: &Tag) {
        for name in
            ["__has_trivial_destructor", "__is_trivially_constructible", "__is_constructible"]
        {
            self.has_trait(cursor, tag, name);
        }
        self.copying(cursor, tag, true);
        self.is_trivially_copyable(cursor, tag, Copying::Code);
    }

    /// Whether a type trait such as `__is_trivially_copyable`, which all plain data has, holds.
    pub fn has_trait(&mut self, cursor: Cursor<'u>, tag: &Tag, name: &str) -> bool {
        self.request.is_c
            || cursor.ty().canonical().is_pod()
            || !tag.is_anonymous() && self.oracle.holds(format!("{name}({})", tag.spelling()))
    }

    /// Unlike g++, an older libclang denies this of a struct whose const member forbids assignment.
    fn is_trivially_copyable(&mut self, cursor: Cursor<'u>, tag: &Tag, copying: Copying) -> bool {
        if self.has_trait(cursor, tag, "__is_trivially_copyable") {
            return true;
        }
        let cannot_be_assigned = !tag.is_anonymous()
            && self.oracle.holds(format!("!__is_assignable({0} &, {0})", tag.spelling()));
        cannot_be_assigned && copying == Copying::Bytes && !has_copy_code(cursor)
    }

    fn definition(
        &mut self,
        cursor: Cursor<'u>,
        tag: &Tag,
        extent: Extent,
        outline: &mut Outline,
    ) -> Outcome<Record> {
        let mut has_destructor = !self.has_trait(cursor, tag, "__has_trivial_destructor");
        if self.pass.is_only_for_questions {
            // There is no answer yet, and the right guess leads to the right questions.
            has_destructor = written(cursor).iter().any(|it| it.kind() == CXCursor_Destructor);
        }
        let copying = self.copying(cursor, tag, has_destructor);
        let mut record = Record {
            tag: tag.clone(),
            extent,
            is_union: cursor.kind() == CXCursor_UnionDecl,
            is_empty: false,
            // What a library's destructor frees is the library's business.
            is_sealed: has_destructor && cursor.is_in_system_header(),
            has_hidden_data: false,
            is_copyable: self.is_trivially_copyable(cursor, tag, copying),
            has_destructor,
            copying,
            has_copy_code: has_copy_code(cursor),
            points_into_itself: false,
            has_mutable_field: false,
            offers_methods: copying != Copying::Bytes,
            requested_as: Vec::new(),
            members: Vec::new(),
            bases: Vec::new(),
            instance_of: None,
        };
        if record.is_sealed {
            return Ok(record);
        }
        record.points_into_itself = self.points_into_itself(cursor, &record);
        record.members = self.members(cursor, tag, &mut outline.fields)?;
        for member in written(cursor) {
            record.has_hidden_data |= is_virtual(member);
            record.has_mutable_field |= member.is_mutable();
            record.offers_methods = record.offers_methods || is_on_offer(member);
        }
        self.bases(cursor, &mut record, &mut outline.fields);
        record.is_empty = record.members.is_empty()
            && record.bases.is_empty()
            && !record.has_hidden_data
            && extent.size == extent.align;
        (outline.is_empty, outline.offers_methods) = (record.is_empty, record.offers_methods);
        record.instance_of = self.class_instance(cursor);
        Ok(record)
    }

    fn bitfields(&mut self, cursor: Cursor<'u>, record: &Record) {
        let runs = record.members.iter().flat_map(|member| match member {
            Member::Bits(run) => &run[..],
            _ => &[],
        });
        let fields: Vec<_> = runs.filter(|field| !field.name.is_empty()).cloned().collect();
        if !fields.is_empty() {
            let tag = record.tag.clone();
            let name = format!("the bitfields of {}", tag.name);
            let decl = self.part(Entity::Bitfields, name, cursor, &tag);
            self.add(decl, Ok(Kind::Bitfields(Bitfields { tag, fields })));
        }
    }

    /// A declaration that belongs to the record at `cursor`.
    pub fn part(&mut self, entity: Entity, name: String, cursor: Cursor<'u>, tag: &Tag) -> Decl {
        let (place, unit) = (self.place(cursor), self.request.unit);
        Decl { place, unit, owner: Some(tag.id), ..Decl::new(Id::new(entity, tag.id), name) }
    }
}
