//! Turns the types of the debug information, which is in the DWARF format, into layouts.

use std::rc::Rc;

use addr2line::gimli::{self, AttributeValue, DwAt, EndianSlice, LittleEndian};

use crate::layout::{Element, Field, Layout};

type Bytes<'a> = EndianSlice<'a, LittleEndian>;
pub type Unit<'a> = gimli::UnitRef<'a, Bytes<'a>>;
pub type Entry<'a> = gimli::DebuggingInformationEntry<Bytes<'a>>;

/// What is left of the limits on one type. Types may refer to themselves.
#[derive(Clone, Copy)]
struct Limits {
    depth: u32,
    pointers: u32,
}

/// The layout of a variable, a parameter or anything else that has a type.
pub fn layout_of(unit: Unit, entry: &Entry) -> Option<Layout> {
    layout(unit, entry, Limits { depth: 32, pointers: 2 })
}

/// The entry's type, if that is a reference. Its own type is what it refers to.
pub fn referent<'a>(unit: Unit<'a>, entry: &Entry) -> Option<Entry<'a>> {
    type_of(unit, entry).filter(|ty| ty.tag() == gimli::DW_TAG_reference_type)
}

pub fn name_of<'a>(unit: Unit<'a>, entry: &Entry<'a>) -> Option<&'a str> {
    unit.attr_string(entry.attr_value(gimli::DW_AT_name)?).ok()?.to_string().ok()
}

pub fn children<'a>(unit: Unit<'a>, parent: &Entry) -> Vec<Entry<'a>> {
    let all = || -> gimli::Result<Vec<Entry<'a>>> {
        let mut tree = unit.unit.entries_tree(Some(parent.offset()))?;
        let (mut nodes, mut entries) = (tree.root()?.children(), Vec::new());
        while let Some(node) = nodes.next()? {
            entries.push(node.entry().clone());
        }
        Ok(entries)
    };
    all().unwrap_or_default()
}

pub fn without_arrays(layout: Layout) -> Layout {
    match layout {
        Layout::Array { element, .. } => without_arrays(*element),
        other => other,
    }
}

fn number(entry: &Entry, attribute: DwAt) -> Option<u64> {
    entry.attr_value(attribute)?.udata_value()
}

/// The entry's type, without aliases and qualifiers.
fn type_of<'a>(unit: Unit<'a>, entry: &Entry) -> Option<Entry<'a>> {
    let AttributeValue::UnitRef(offset) = entry.attr_value(gimli::DW_AT_type)? else { return None };
    let ty = unit.unit.entry(offset).ok()?;
    match ty.tag() {
        gimli::DW_TAG_typedef
        | gimli::DW_TAG_const_type
        | gimli::DW_TAG_volatile_type
        | gimli::DW_TAG_restrict_type
        | gimli::DW_TAG_enumeration_type => type_of(unit, &ty),
        _ => Some(ty),
    }
}

/// It is `None` for `void`, and for a type whose size is not known.
fn layout(unit: Unit, holder: &Entry, limits: Limits) -> Option<Layout> {
    let limits = Limits { depth: limits.depth.checked_sub(1)?, ..limits };
    let ty = type_of(unit, holder)?;
    let size = || number(&ty, gimli::DW_AT_byte_size).filter(|size| *size != 0);
    let known = match ty.tag() {
        gimli::DW_TAG_pointer_type | gimli::DW_TAG_reference_type => {
            Some(Layout::Pointer(target(unit, &ty, limits).map(Rc::new)))
        }
        gimli::DW_TAG_array_type => array(unit, &ty, limits),
        gimli::DW_TAG_base_type => element(unit, &ty, size()?).map(Layout::Number),
        gimli::DW_TAG_structure_type | gimli::DW_TAG_class_type => match name_of(unit, &ty) {
            Some(name @ ("__half" | "__nv_bfloat16")) => Element::named(name).map(Layout::Number),
            _ => structure(unit, &ty, size()?, limits),
        },
        _ => None,
    };
    known.or(size().map(Layout::Unknown))
}

/// What the memory behind a pointer is a sequence of.
fn target(unit: Unit, pointer: &Entry, limits: Limits) -> Option<Layout> {
    let limits = Limits { pointers: limits.pointers.checked_sub(1)?, ..limits };
    Some(match without_arrays(layout(unit, pointer, limits)?) {
        // An empty struct only stands in for what the memory holds.
        Layout::Struct { fields, .. } if fields.is_empty() => Layout::UNKNOWN,
        other => other,
    })
}

fn element<'a>(unit: Unit<'a>, ty: &Entry<'a>, size: u64) -> Option<Element> {
    let AttributeValue::Encoding(encoding) = ty.attr_value(gimli::DW_AT_encoding)? else {
        return None;
    };
    match encoding {
        _ if size > 8 => None,
        gimli::DW_ATE_float => Element::named(name_of(unit, ty)?),
        gimli::DW_ATE_signed | gimli::DW_ATE_signed_char => Some(Element::Signed(size)),
        gimli::DW_ATE_complex_float => None,
        _ => Some(Element::Unsigned(size)),
    }
}

fn array(unit: Unit, ty: &Entry, limits: Limits) -> Option<Layout> {
    let mut array = layout(unit, ty, limits)?;
    for dimension in children(unit, ty).iter().rev() {
        let from_bound = number(dimension, gimli::DW_AT_upper_bound).map(|it| it.wrapping_add(1));
        let length = number(dimension, gimli::DW_AT_count).or(from_bound).filter(|it| *it != 0)?;
        array = Layout::Array { element: Box::new(array), length };
    }
    Some(array)
}

/// It is `None` if any field is not understood, since that field would pass for padding.
fn structure(unit: Unit, ty: &Entry, size: u64, limits: Limits) -> Option<Layout> {
    let mut fields = Vec::new();
    for member in children(unit, ty) {
        let is_field = [gimli::DW_TAG_member, gimli::DW_TAG_inheritance].contains(&member.tag());
        // A static member is only declared here.
        if !is_field || member.has_attr(gimli::DW_AT_declaration) {
            continue;
        }
        let field = field(unit, &member, limits)?;
        if !matches!(&field.layout, Layout::Struct { fields, .. } if fields.is_empty()) {
            fields.push(field);
        }
    }
    fields.sort_by_key(|field| field.offset);
    Some(Layout::Struct { size, fields })
}

fn field<'a>(unit: Unit<'a>, member: &Entry<'a>, limits: Limits) -> Option<Field> {
    let name = name_of(unit, member).unwrap_or_default();
    let name = name.replace(|letter: char| !letter.is_alphanumeric(), "_");
    if let Some(first_bit) = number(member, gimli::DW_AT_data_bit_offset) {
        let size = (first_bit % 8 + number(member, gimli::DW_AT_bit_size)?).div_ceil(8);
        return Some(Field { name, offset: first_bit / 8, layout: Layout::Unknown(size.max(1)) });
    }
    let offset = number(member, gimli::DW_AT_data_member_location)?;
    let mut layout = layout(unit, member, limits)?;
    // Before DWARF 5, a bit-field has the offset of the whole integer that holds it.
    if member.has_attr(gimli::DW_AT_bit_size) {
        layout = Layout::Unknown(layout.size());
    }
    Some(Field { name, offset, layout })
}
