//! Structs, classes and unions.

use clang_sys::*;

use super::clang::Cursor;
use super::layout::Layout;
use super::members::Leaf;
use super::tags::Tag;
use super::{Outcome, Reader};
use crate::model::{Item, Kind, Mark};
use crate::system::digest;

/// What Rust may do with a type.
#[derive(Clone, Copy, Debug)]
pub struct Traits {
    pub is_copy: bool,
    pub is_debug: bool,
    /// Rust's `extern "C"` passes it as C++ does.
    pub is_plain: bool,
    /// Rust may move it, as it does all values. A `std::string` can point into itself.
    pub is_movable: bool,
    pub has_repr_align: bool,
}

impl Traits {
    pub const SCALAR: Self = Self {
        is_copy: true,
        is_debug: true,
        is_plain: true,
        is_movable: true,
        has_repr_align: false,
    };
    const UNKNOWN: Self = Self {
        is_copy: false,
        is_debug: false,
        is_plain: false,
        is_movable: false,
        has_repr_align: true,
    };

    pub fn include(&mut self, part: Self) {
        self.is_copy &= part.is_copy;
        self.is_debug &= part.is_debug;
        self.is_plain &= part.is_plain;
        self.is_movable &= part.is_movable;
        self.has_repr_align |= part.has_repr_align;
    }
}

#[derive(Clone)]
pub struct Record<'u> {
    pub traits: Traits,
    /// Each field that C++ can name through it, inherited ones too.
    pub leaves: Vec<Leaf<'u>>,
    pub is_empty: bool,
}

/// The declarations in a record. An instance has none of its own, so its template's stand in.
pub fn written(cursor: Cursor) -> Vec<Cursor> {
    let own = cursor.children();
    let has_members = own.iter().any(|child| {
        matches!(
            child.kind(),
            CXCursor_FieldDecl | CXCursor_CXXBaseSpecifier | CXCursor_Constructor
        )
    });
    match cursor.template() {
        Some(template) if !has_members => template.definition().unwrap_or(template).children(),
        _ => own,
    }
}

impl<'u> Reader<'u> {
    pub(super) fn record(&mut self, tag: &Tag<'u>) -> Record<'u> {
        if let Some(record) = self.records.get(&tag.key) {
            return record.clone();
        }
        let mut record = Record { traits: Traits::UNKNOWN, leaves: Vec::new(), is_empty: false };
        self.records.insert(tag.key.clone(), record.clone());

        let mut item = self.item(Kind::Type, &tag.key, &tag.label, tag.cursor);
        item.name = tag.name.clone();
        let is_instance = tag.cursor.template().is_some();
        if is_instance {
            // This instantiates it, if the user's code did not have to.
            self.probes.integer(&format!("sizeof({})", tag.cpp));
        }
        let outcome = match (tag.ty.size(), tag.ty.align()) {
            _ if tag.cursor.is_invalid() => Err(self.unreadable(tag.cursor)),
            (Some(size), Some(align)) => self.complete(tag, size, align, &mut item, &mut record),
            _ => {
                item.is_weak = true;
                item.rust = format!(
                    "#[repr(C)] #[derive(Debug)] pub struct {} {{ _unused: [u8; 0] }}",
                    Mark::Name(&tag.key)
                );
                Ok(())
            }
        };
        self.add(item, outcome);
        self.records.insert(tag.key.clone(), record.clone());
        record
    }

    fn complete(
        &mut self,
        tag: &Tag<'u>,
        size: u64,
        align: u64,
        item: &mut Item,
        record: &mut Record<'u>,
    ) -> Outcome<()> {
        let is_named = tag.offset.is_none();
        let is_pod = tag.ty.is_pod();
        let mut has = |property: &str| {
            is_pod || is_named && self.probes.holds(&format!("{property}({})", tag.cpp))
        };
        let [is_trivial, is_copyable, needs_no_drop] =
            ["__is_trivially_constructible", "__is_trivially_copyable", "__has_trivial_destructor"]
                .map(&mut has);
        if is_named {
            tag.check_extent(item, size, align);
        }
        if is_named && is_copyable {
            item.check(
                tag.form(),
                "that it can be copied as bytes",
                format!("__is_trivially_copyable({})", tag.cpp),
            );
        }

        // What a library's destructor frees is the library's business.
        let is_opaque = !needs_no_drop && tag.cursor.is_in_system_header();
        let mut members = if is_opaque { Default::default() } else { self.members(tag, item)? };
        let is_union = tag.cursor.kind() == CXCursor_UnionDecl;
        record.is_empty = members.is_empty && !is_opaque && size == align;
        if record.is_empty && size == 1 {
            members.fields.push(super::layout::Field::address());
        }
        if members.hides_data || is_opaque {
            Layout::fill_gaps(&mut members.fields, size);
        }
        let layout = Layout::new(members.fields, size, align, is_union);
        let mut traits = layout.traits;
        traits.is_copy &= needs_no_drop || !is_named;
        traits.is_debug = layout.can_debug(traits);
        traits.is_movable &= !is_opaque;
        // No register takes a large one, whatever its fields are.
        traits.is_plain = is_copyable && !record.is_empty && (traits.is_plain || size > 64);
        (record.traits, record.leaves) = (traits, members.leaves);

        let name = Mark::Name(&tag.key).to_string();
        let generic = self.generic_instance(tag, &layout, is_trivial, traits);
        item.rust = match &generic {
            Some(generic) => format!("pub type {name} = {}{};", generic.spelling, layout.needs()),
            None => layout.definition(&name, traits),
        } + &layout.assertions(&name);
        item.identity = digest((
            &item.checks,
            &members.bitfields.iter().map(|bits| bits.identity()).collect::<Vec<_>>(),
        ));
        if layout.is_unaligned() {
            self.support("__Unaligned", super::layout::UNALIGNED, tag.cursor);
        }

        self.bitfield_accessors(tag, &members.bitfields);
        if !generic.as_ref().is_some_and(|generic| generic.has_default) {
            // `long` and `long long` are one type in Rust, which can have one implementation.
            let same_in_rust = generic.map_or(tag.key.clone(), |generic| generic.key);
            self.default_value(tag, &format!("default of {same_in_rust}"), is_trivial, traits);
        }
        Ok(())
    }

    /// Adds a Rust type that generated code needs, and returns its mark. `@` stands for its name.
    pub(super) fn support(&mut self, name: &str, rust: &str, user: Cursor) -> String {
        let key = format!("support {name}");
        let mark = Mark::Name(&key).to_string();
        let item = self.item(Kind::Type, &key, name, user);
        self.add(Item { rust: rust.replace('@', &mark), ..item }, Ok(()));
        mark
    }
}
