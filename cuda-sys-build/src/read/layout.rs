//! A Rust struct or union whose fields lie at given offsets.

use std::collections::HashSet;

use super::records::Traits;
use crate::model::{Mark, fill};

pub const UNALIGNED: &str = "#[doc = \"A field that C++ packs.\"] #[repr(C, packed)] \
    #[derive(Clone, Copy, Debug)] pub struct @<T>(pub T);";

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub rust: String,
    pub offset: u64,
    pub size: u64,
    pub align: u64,
    pub traits: Traits,
}

impl Field {
    /// These make Rust choose other registers than C++ might.
    pub fn bytes(name: String, offset: u64, size: u64) -> Self {
        let traits = Traits { is_plain: false, ..Traits::SCALAR };
        Self { name, rust: format!("[u8; {size}]"), offset, size, align: 1, traits }
    }

    /// The one byte of an empty struct.
    pub fn address() -> Self {
        Self { rust: "u8".to_owned(), ..Self::bytes("_address".to_owned(), 0, 1) }
    }

    /// Stands for a part that Rust does not get, but whose traits count.
    pub fn nothing(traits: Traits) -> Self {
        Self { traits, ..Self::bytes(String::new(), 0, 0) }
    }
}

pub struct Layout {
    pub fields: Vec<Field>,
    pub traits: Traits,
    /// What follows `C` in the `repr`.
    pub repr: String,
    pub is_union: bool,
    size: u64,
    align: u64,
}

impl Layout {
    pub fn new(mut wanted: Vec<Field>, size: u64, align: u64, is_union: bool) -> Self {
        let mut traits = Traits { is_debug: !is_union, ..Traits::SCALAR };
        wanted.iter().for_each(|field| traits.include(field.traits));
        wanted.retain(|field| !field.name.is_empty());
        wanted.sort_by_key(|field| (field.offset, field.size != 0));

        if !is_union {
            without_overlaps(&mut wanted, size);
        }
        // `type` and `type_` are two names in C++.
        let mut taken = HashSet::new();
        for field in &mut wanted {
            while !taken.insert(field.name.clone()) {
                field.name.push('_');
            }
        }

        // Rust's `packed` lowers every field's alignment alike, and goes with no `align`.
        let natural = wanted.iter().map(|field| field.align).max().unwrap_or(1);
        let fits = |field: &Field| field.offset.is_multiple_of(field.align.min(align));
        let is_packed = natural > align && !traits.has_repr_align && wanted.iter().all(fits);
        for field in &mut wanted {
            if is_packed {
                field.align = field.align.min(align);
            } else if field.align > align || !fits(field) {
                field.rust = format!("{}<{}>", Mark::Name("support __Unaligned"), field.rust);
                (field.align, traits.is_plain) = (1, false);
                traits.is_debug &= field.traits.is_copy;
            }
            if is_union && !field.traits.is_copy {
                field.rust = format!("::core::mem::ManuallyDrop<{}>", field.rust);
            }
        }
        let mut repr = String::new();
        if is_packed {
            repr = format!(", packed({align})");
            traits.is_plain = false;
        } else if wanted.iter().all(|field| field.align < align) && align > 1 {
            repr = format!(", align({align})");
            traits.has_repr_align = true;
        }

        let (mut fields, mut end, mut paddings) = (Vec::new(), 0_u64, 0..);
        let mut pad = |from: u64, to: u64| {
            traits.is_plain = false;
            Field::bytes(
                format!("__bindgen_padding_{}", paddings.next().unwrap_or(0)),
                from,
                to - from,
            )
        };
        for field in wanted {
            if !is_union && field.offset > end.next_multiple_of(field.align) {
                fields.push(pad(end, field.offset));
            }
            end = end.max(field.offset + field.size);
            fields.push(field);
        }
        if end.next_multiple_of(align) < size || is_union && fields.is_empty() {
            fields.push(pad(if is_union { 0 } else { end }, size));
        }
        Self { fields, traits, repr, is_union, size, align }
    }

    /// Makes padding that may hide data into a field, which a Rust copy then keeps.
    pub fn fill_gaps(fields: &mut Vec<Field>, size: u64) {
        let mut spans: Vec<(u64, u64)> =
            fields.iter().map(|field| (field.offset, field.offset + field.size)).collect();
        spans.sort();
        let mut end = 0;
        for (start, next) in spans.into_iter().chain([(size, size)]) {
            if start > end {
                fields.push(Field::bytes(format!("__opaque_{end}"), end, start - end));
            }
            end = end.max(next);
        }
    }

    pub fn is_unaligned(&self) -> bool {
        self.fields.iter().any(|field| field.rust.contains("support __Unaligned"))
    }

    pub fn definition(&self, name: &str, traits: Traits) -> String {
        let mut derives = Vec::new();
        derives.extend(traits.is_debug.then_some("Debug"));
        derives.extend(traits.is_copy.then_some("Clone, Copy"));
        let fields: String = self
            .fields
            .iter()
            .map(|field| format!("pub {}: {}, ", field.name, field.rust))
            .collect();
        let keyword = if self.is_union { "union" } else { "struct" };
        format!(
            "#[repr(C{})] #[derive({})] pub {keyword} {name} {{ {fields}}}",
            self.repr,
            derives.join(", ")
        )
    }

    /// Rust cannot print a packed field that it cannot copy.
    pub fn can_debug(&self, traits: Traits) -> bool {
        traits.is_debug && (traits.is_copy || !self.repr.contains("packed"))
    }

    /// Marks that make a type defined elsewhere depend on these fields' types.
    pub fn needs(&self) -> String {
        let mut needs = String::new();
        for field in &self.fields {
            fill(&field.rust, |mark| {
                if let Mark::Name(key) | Mark::Need(key) = mark {
                    needs += &Mark::Need(key).to_string();
                }
                String::new()
            });
        }
        needs
    }

    /// rustc's half of the proof. nvcc's half is the item's checks.
    pub fn assertions(&self, name: &str) -> String {
        let (size, align) = (self.size, self.align);
        let mut facts = format!(
            "::core::mem::size_of::<{name}>() == {size} && ::core::mem::align_of::<{name}>() == {align}"
        );
        for field in &self.fields {
            facts +=
                &format!(", ::core::mem::offset_of!({name}, {}) == {}", field.name, field.offset);
        }
        format!(" const _: [(); 0] = [(); !__all(&[{facts}]) as usize];")
    }
}

/// A `[[no_unique_address]]` member shares its bytes with others, so Rust cannot have it.
fn without_overlaps(fields: &mut Vec<Field>, size: u64) {
    let overlap =
        |pair: &[Field]| pair[1].size > 0 && pair[1].offset < pair[0].offset + pair[0].size;
    let count = fields.len();
    while let Some(at) = fields.windows(2).position(overlap) {
        // It is the empty one, or else the one whose tail padding is used.
        let is_empty = |field: &Field| field.size == field.align && !field.traits.is_plain;
        fields.remove(at + usize::from(is_empty(&fields[at + 1]) && !is_empty(&fields[at])));
    }
    if fields.len() < count {
        Layout::fill_gaps(fields, size);
        fields.sort_by_key(|field| (field.offset, field.size != 0));
    }
}
