//! Gives each record a Rust form whose fields lie where C++ has them, and finds its traits.

use std::collections::HashMap;

use super::identifiers::distinct;
use super::slots::{self, Draft};
use crate::model::{
    Content, Copying, Decl, Extent, Id, Kind, Layout, Layouts, Record, Repr, Slot, Traits, Type,
};

pub fn lay_out(decls: &[Decl]) -> Layouts {
    let (mut layouts, mut records) = (Layouts::default(), HashMap::new());
    for decl in decls {
        match &decl.kind {
            Kind::Record(record) => drop(records.insert(decl.id, record)),
            Kind::Shared(shared) => {
                // A type from one of the modules is not plain, since `__half2` has a copy
                // constructor. Any record of `cuda_sys` may have a `repr(align)`.
                let (is_plain, has_repr_align) = (shared.module.is_none(), shared.is_record);
                let has_pointer = shared.has_pointer;
                let traits = Traits { is_plain, has_repr_align, has_pointer, ..Traits::SCALAR };
                layouts.traits.insert(decl.id, traits);
            }
            _ => {}
        }
    }
    for decl in decls {
        add(decl.id, &mut records, &mut layouts);
    }
    layouts
}

/// Moves a record from `waiting` to `layouts`, after the records that it holds.
fn add(id: Id, waiting: &mut HashMap<Id, &Record>, layouts: &mut Layouts) {
    let Some(record) = waiting.remove(&id) else { return };
    let fields = record.fields().flat_map(|field| &field.ty);
    let held = fields.chain(record.bases.iter().map(|base| &base.ty)).map(Type::without_extents);
    held.filter_map(Type::tag).for_each(|tag| add(tag.id, waiting, layouts));

    let mut traits = Traits { is_debug: !record.is_union, ..Traits::SCALAR };
    let drafts = slots::drafts(record, layouts, &mut traits);
    let layout = arrange(drafts, record, &mut traits);
    layouts.traits.insert(id, traits_of_record(traits, record, layout.repr));
    layouts.records.insert(id, layout);
}

/// Chooses the `repr`, and wraps and pads the fields so that Rust puts each at its offset.
fn arrange(mut drafts: Vec<Draft>, record: &Record, traits: &mut Traits) -> Layout {
    let Extent { size, align } = record.extent;
    let names = distinct(drafts.iter().map(|draft| draft.wanted.clone()).collect(), |_| false);
    drafts.iter_mut().zip(names).for_each(|(draft, name)| draft.wanted.name = name);

    // Rust's `packed` lowers every field's alignment alike, and goes with no `align`.
    let fits = |draft: &Draft| draft.offset.is_multiple_of(draft.align.min(align));
    let is_packed = drafts.iter().any(|draft| draft.align > align)
        && !traits.has_repr_align
        && drafts.iter().all(fits);

    let (mut slots, mut end, mut largest_align) = (Vec::new(), 0_u64, 1);
    for draft in drafts {
        let is_unaligned = !is_packed && (draft.align > align || !fits(&draft));
        let own_align = if is_unaligned { 1 } else { draft.align.min(align) };
        if !record.is_union && draft.offset > end.next_multiple_of(own_align) {
            pad(&mut slots, end, draft.offset);
        }
        (end, largest_align) = (end.max(draft.end()), largest_align.max(own_align));
        traits.is_debug &= !is_unaligned || draft.traits.is_copy;
        let is_manually_dropped = record.is_union && !draft.traits.is_copy;
        slots.push(Slot { is_unaligned, is_manually_dropped, ..draft.into_slot() });
    }
    if end.next_multiple_of(align) < size || record.is_union && slots.is_empty() {
        pad(&mut slots, if record.is_union { 0 } else { end }, size);
    }

    let is_odd = |slot: &Slot| slot.is_unaligned || matches!(slot.content, Content::Padding);
    traits.is_plain &= !is_packed && !slots.iter().any(is_odd);
    let repr = match is_packed {
        true => Repr::Packed(align),
        false if largest_align < align => Repr::Aligned(align),
        false => Repr::C,
    };
    Layout { slots, repr }
}

fn pad(slots: &mut Vec<Slot>, from: u64, to: u64) {
    let earlier = slots.iter().filter(|slot| matches!(slot.content, Content::Padding)).count();
    let name = format!("__bindgen_padding_{earlier}");
    slots.push(Draft::bytes(name, Content::Padding, from, to - from).into_slot());
}

/// The record's own traits. `parts` are the traits that its fields and bases allow.
fn traits_of_record(parts: Traits, record: &Record, repr: Repr) -> Traits {
    let has_pointer = parts.has_pointer || record.has_hidden_data;
    let is_copy = parts.is_copy && may_copy_bytes(record, has_pointer);
    Traits {
        is_copy,
        // Rust cannot print a packed field that it cannot copy.
        is_debug: parts.is_debug && (is_copy || !matches!(repr, Repr::Packed(_))),
        // A record of over 64 bytes is never passed in registers, whatever its fields are.
        is_plain: record.is_copyable
            && is_copy
            && !record.is_empty
            && (parts.is_plain || record.extent.size > 64),
        has_pointer,
        has_copy_code: parts.has_copy_code || record.has_copy_code,
        is_data: record.copying == Copying::Bytes,
        has_copy_constructor: record.copying != Copying::Impossible,
        has_mutable_part: parts.has_mutable_part || record.has_mutable_field,
        has_repr_align: parts.has_repr_align || matches!(repr, Repr::Aligned(_)),
    }
}

/// Without a pointer, an object cannot lead to itself, so a copy of its bytes works as it does.
fn may_copy_bytes(record: &Record, has_pointer: bool) -> bool {
    // C++ cannot be asked about an anonymous member, so its holder decides.
    if record.tag.is_anonymous() {
        return true;
    }
    // The methods of a lock rely on its address.
    let is_unique = record.has_methods() && record.copying == Copying::Impossible;
    let is_data = record.is_copyable || !has_pointer;
    is_data && !record.has_destructor && !record.points_into_itself && !is_unique
}
