//! A record's bases and fields, with a check of each one's offset and type.

use clang_sys::*;

use super::bitfields::Bitfield;
use super::clang::{Cursor, Type};
use super::layout::Field;
use super::records::{Traits, written};
use super::tags::{Hint, Tag, is_private};
use super::{Outcome, Reader, names, types};
use crate::model::{Form, Item, Mark};

/// A field as C++ names it through a record.
#[derive(Clone)]
pub struct Leaf<'u> {
    name: String,
    is_private: bool,
    /// Its offset counts from that record.
    field: Field,
    cursor: Cursor<'u>,
}

#[derive(Default)]
pub struct Members<'u> {
    pub fields: Vec<Field>,
    pub bitfields: Vec<Bitfield<'u>>,
    pub leaves: Vec<Leaf<'u>>,
    pub is_empty: bool,
    /// Whether bytes between the fields may be more than padding.
    pub hides_data: bool,
}

const FLEXIBLE_ARRAY: &str = "#[repr(C)] #[derive(Debug, Default)] pub struct @<T>([T; 0]); impl<T> @<T> { \
    pub const fn new() -> Self { Self([]) } \
    pub fn as_ptr(&self) -> *const T { self.0.as_ptr() } \
    pub fn as_mut_ptr(&mut self) -> *mut T { self.0.as_mut_ptr() } \
    #[doc = \"# Safety\\n\\nThat many elements must follow.\"] \
    pub unsafe fn as_slice(&self, __n: usize) -> &[T] { ::core::slice::from_raw_parts(self.as_ptr(), __n) } \
    #[doc = \"# Safety\\n\\nThat many elements must follow.\"] \
    pub unsafe fn as_mut_slice(&mut self, __n: usize) -> &mut [T] { ::core::slice::from_raw_parts_mut(self.as_mut_ptr(), __n) } }";

impl<'u> Reader<'u> {
    pub(super) fn members(&mut self, tag: &Tag<'u>, item: &mut Item) -> Outcome<Members<'u>> {
        let fields = tag.ty.fields();
        let has_table = written(tag.cursor).iter().any(|member| {
            matches!(member.kind(), CXCursor_CXXMethod | CXCursor_Destructor) && member.is_virtual()
        });
        let is_empty = fields.is_empty() && !has_table;
        let mut members = Members { is_empty, hides_data: has_table, ..Members::default() };
        let (mut unnamed_types, mut anonymous) = (Vec::new(), 0);
        let mut follows_bitfield = false;
        for cursor in fields {
            let bits = cursor.bit_offset().filter(|_| !cursor.is_invalid());
            let bits = bits.ok_or_else(|| self.unreadable(cursor))?;
            if let Some(width) = cursor.bit_width() {
                self.bitfield(tag, cursor, (bits, width), follows_bitfield, &mut members, item);
                follows_bitfield = true;
                continue;
            }
            follows_bitfield = false;

            let (name, leaf_type) = (cursor.name(), types::leaf(cursor.ty()));
            let is_anonymous = name.is_empty() || !names::is_spellable(&name);
            let usr = leaf_type
                .declaration()
                .filter(|ty| ty.is_unnamed() && ty.kind() != CXCursor_EnumDecl);
            let usr = usr.map(|ty| (ty.usr(), ty.place().offset));
            if usr.is_some() && unnamed_types.last() != Some(&usr) {
                unnamed_types.push(usr);
            }
            let mut hint = Hint::new(&tag.type_of(&name), "", &tag.key);
            hint.name = format!("{}__bindgen_ty_{}", tag.name, unnamed_types.len());
            hint.key = format!("{} of {}", members.fields.len(), tag.key);
            hint.is_private = tag.is_private || is_private(cursor);
            if is_anonymous {
                (hint.cpp, hint.offset) =
                    (tag.cpp.clone(), Some(tag.offset.unwrap_or(0) + bits / 8));
            }

            let (mut field, cpp) = self.field(cursor, bits / 8, &hint)?;
            if is_anonymous {
                anonymous += 1;
                field.name = format!("__bindgen_anon_{anonymous}");
                let inner =
                    self.tag(leaf_type, Some(&hint)).map(|inner| self.record(&inner).leaves);
                let inner = inner.unwrap_or_default().into_iter();
                members.leaves.extend(inner.map(|leaf| leaf.moved(bits / 8, is_private(cursor))));
            } else {
                let leaf =
                    Leaf { name, is_private: is_private(cursor), field: field.clone(), cursor };
                leaf.check(tag, cpp.as_deref(), item);
                members.leaves.push(leaf);
            }
            members.fields.push(field);
        }
        self.bases(tag, &mut members, item);
        Ok(members)
    }

    /// Also returns the type's C++ spelling, if Rust has the type. If not, it gets the bytes.
    fn field(
        &mut self,
        cursor: Cursor<'u>,
        offset: u64,
        hint: &Hint,
    ) -> Outcome<(Field, Option<String>)> {
        let (name, ty) = (names::identifier(&cursor.name()), cursor.ty().canonical());
        let is_flexible = ty.kind() == CXType_IncompleteArray || ty.length() == Some(0);
        let (size, align) = match ty.kind() {
            // CUDA runs on 64-bit hosts only.
            _ if types::is_reference(ty) => (Some(8), Some(8)),
            _ if is_flexible => (Some(0), ty.element().align()),
            _ => (ty.size(), ty.align()),
        };
        let (size, align) = size.zip(align).ok_or_else(|| self.unreadable(cursor))?;
        let Ok(types::Ty { mut rust, cpp, mut traits }) = self.translate(cursor.ty(), Some(hint))
        else {
            return Ok((Field::bytes(name, offset, size), None));
        };
        if is_flexible && self.request.like_bindgen() {
            let element = &rust[1..rust.len() - "; 0]".len()];
            rust = format!(
                "{}<{element}>",
                self.support("__IncompleteArrayField", FLEXIBLE_ARRAY, cursor)
            );
            traits.is_copy = false;
        }
        traits.is_plain &= !is_flexible;
        Ok((Field { name, rust, offset, size, align, traits }, Some(cpp)))
    }

    /// A base is a field `_base`, unless later members lie in its tail padding. Then its fields are.
    fn bases(&mut self, tag: &Tag<'u>, members: &mut Members<'u>, item: &mut Item) {
        let specifiers = written(tag.cursor)
            .into_iter()
            .filter(|child| child.kind() == CXCursor_CXXBaseSpecifier);
        let own: Vec<String> = members.leaves.iter().map(|leaf| leaf.name.clone()).collect();
        let mut bases = Vec::new();
        for (index, specifier) in specifiers.enumerate() {
            let base = self
                .base_type(tag, specifier)
                .and_then(|ty| Some((ty, self.translate(ty, None).ok()?)));
            let Some((ty, translated)) = base else {
                (members.is_empty, members.hides_data) = (false, true);
                continue;
            };
            let Some(base) = self.tag(ty, None) else { continue };
            let mut scratch = Item::default();
            let (leaves, is_empty) = match self.records.get(&base.key) {
                Some(record) => (record.leaves.clone(), record.is_empty),
                // One of the runtime's, such as `float3`.
                None => (self.members(&base, &mut scratch).unwrap_or_default().leaves, false),
            };
            members.is_empty &= is_empty;

            let mut inherited = Vec::new();
            let mut start = None;
            for leaf in leaves.into_iter().filter(|leaf| !own.contains(&leaf.name)) {
                let offset =
                    self.probes.integer(&format!("__builtin_offsetof({}, {})", tag.cpp, leaf.name));
                let Some(offset) = offset.and_then(|offset| u64::try_from(offset).ok()) else {
                    continue;
                };
                let shift = *start.get_or_insert(offset.saturating_sub(leaf.field.offset));
                if leaf.field.offset + shift == offset {
                    inherited.push(leaf.moved(shift, is_private(specifier)));
                }
            }
            if let (Some(offset), Some(size), Some(align)) = (start, ty.size(), ty.align()) {
                let name = if index == 0 { "_base".to_owned() } else { format!("_base_{index}") };
                let code = format!("__is_base_of({}, {})", translated.cpp, tag.cpp);
                let form = if base.is_private { Form::Private } else { tag.form() };
                item.check(form, format!("that it derives from `{}`", base.label), code);
                inherited.iter().for_each(|leaf| leaf.check(tag, None, item));
                let field = Field {
                    name,
                    rust: translated.rust,
                    offset,
                    size,
                    align,
                    traits: translated.traits,
                };
                bases.push((field, inherited, base.key));
            } else if !is_empty {
                members.hides_data = true;
                members
                    .fields
                    .push(Field::nothing(Traits { is_plain: false, ..translated.traits }));
            }
        }

        let mut starts: Vec<u64> = members
            .fields
            .iter()
            .filter(|field| field.size > 0)
            .map(|field| field.offset)
            .collect();
        starts.extend(bases.iter().map(|(field, ..)| field.offset).chain(tag.ty.size()));
        for (base, inherited, key) in bases {
            if starts.iter().any(|start| (base.offset + 1..base.offset + base.size).contains(start))
            {
                let need = Mark::Need(&key).to_string();
                let flat = inherited.iter().map(|leaf| Field {
                    rust: leaf.field.rust.clone() + &need,
                    ..leaf.field.clone()
                });
                members.fields.extend(flat.chain([Field::nothing(base.traits)]));
                members.hides_data = true;
            } else {
                members.fields.push(base);
            }
            members.leaves.extend(inherited);
        }
    }

    fn base_type(&mut self, tag: &Tag<'u>, specifier: Cursor<'u>) -> Option<Type<'u>> {
        let ty = specifier.ty().canonical();
        if ty.kind() == CXType_Record {
            return Some(ty);
        }
        let spelling = ty.spelling();
        match spelling.strip_prefix("type-parameter-0-") {
            Some(index) => *tag.ty.arguments().get(index.parse::<usize>().ok()?)?,
            // A base's own name is a member of the derived class.
            None => {
                let name = spelling.split('<').next()?.rsplit("::").next()?;
                let is_name = name.chars().all(names::is_word) && name != tag.cursor.name();
                self.probes.ty(&format!("{}::{}", tag.scope, Some(name).filter(|_| is_name)?))
            }
        }
    }
}

impl Leaf<'_> {
    fn moved(mut self, by: u64, is_private: bool) -> Self {
        self.field.offset += by;
        self.is_private |= is_private;
        self
    }

    /// `cpp` spells its type.
    fn check(&self, tag: &Tag, cpp: Option<&str>, item: &mut Item) {
        let (name, offset) = (&self.name, self.field.offset + tag.offset.unwrap_or(0));
        let is_private = self.is_private || super::tags::mentions_private(self.cursor.ty());
        let form = if is_private { Form::Private } else { tag.form() };
        let code = format!("CUDA_SYS_OFFSET_({name}, {}) == {offset}", tag.cpp);
        // C++ has no way to ask where a reference lies. The size and the other fields fence it in.
        if !types::is_reference(self.cursor.ty()) {
            item.check(form, format!("that `{name}` is at offset {offset}"), code);
        }
        let actual = tag.type_of(name);
        let form = form.max(types::form_for(self.cursor.ty()));
        let code = match cpp {
            Some(cpp) => format!("::cuda_sys::_Same<{actual}, {cpp}>::_Value"),
            None if self.field.size == 0 || types::is_reference(self.cursor.ty()) => return,
            None => format!("sizeof({actual}) == {}", self.field.size),
        };
        item.check(
            form,
            format!("that `{name}` has the type `{}`", names::unqualified(self.cursor.ty())),
            code,
        );
    }
}
