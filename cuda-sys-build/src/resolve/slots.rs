//! The fields that a record's Rust form must have, before their alignment is considered.

use super::identifiers::Wanted;
use crate::model::{
    Base, Bitfield, Content, Docs, Field, Layouts, Member, Record, Shape, Slot, Traits,
};

/// A slot whose name and wrappers are not final.
pub struct Draft {
    pub wanted: Wanted,
    pub content: Content,
    pub offset: u64,
    pub size: u64,
    pub align: u64,
    pub traits: Traits,
    pub docs: Docs,
}

impl Draft {
    /// Bytes that C++ has no name for.
    pub fn bytes(name: String, content: Content, offset: u64, size: u64) -> Self {
        let (wanted, docs) = (Wanted::made(name), Docs::default());
        Self { wanted, content, offset, size, align: 1, traits: Traits::BYTES, docs }
    }

    pub fn end(&self) -> u64 {
        self.offset + self.size
    }

    pub fn into_slot(self) -> Slot {
        let Self { wanted, content, offset, size, docs, .. } = self;
        let (is_unaligned, is_manually_dropped) = (false, false);
        Slot { name: wanted.name, content, offset, size, is_unaligned, is_manually_dropped, docs }
    }
}

/// The record's slots, in the order of their offsets. `traits` are narrowed to what all of the
/// record's parts allow.
pub fn drafts(record: &Record, layouts: &Layouts, traits: &mut Traits) -> Vec<Draft> {
    let mut drafts = own_members(record, layouts);
    let starts = starts(record, &drafts);
    let mut hides_data = record.has_hidden_data || record.is_sealed;
    for base in &record.bases {
        traits.include(layouts.traits_of(&base.ty));
        traits.is_plain &= base.offset.is_some();
        if let Some(whole) = whole_base(base, &starts, layouts) {
            drafts.push(whole);
        } else {
            drafts.extend(base.inherited.iter().map(|inherited| field(inherited, layouts)));
            hides_data = true;
        }
    }
    if record.is_empty && record.extent.size == 1 {
        drafts.push(Draft::bytes("_address".to_owned(), Content::Address, 0, 1));
    }
    if hides_data {
        fill_gaps(&mut drafts, record.extent.size);
    }
    drafts.iter().for_each(|draft| traits.include(draft.traits));
    sort(&mut drafts);
    if !record.is_union {
        remove_overlaps(&mut drafts, record.extent.size);
    }
    drafts
}

/// The offsets at which a member or a base starts, or the record ends.
fn starts(record: &Record, members: &[Draft]) -> Vec<u64> {
    let of_members = members.iter().filter(|draft| draft.size > 0).map(|draft| draft.offset);
    let of_bases = record.bases.iter().filter_map(|base| base.offset);
    of_members.chain(of_bases).chain([record.extent.size]).collect()
}

fn own_members(record: &Record, layouts: &Layouts) -> Vec<Draft> {
    let mut anonymous = 0;
    let draft = |member: &Member| match member {
        Member::Field(own) => field(own, layouts),
        Member::Anonymous(own) => {
            anonymous += 1;
            let wanted = Wanted::made(format!("__bindgen_anon_{anonymous}"));
            Draft { wanted, ..field(own, layouts) }
        }
        Member::Bits(run) => bit_storage(run),
    };
    record.members.iter().map(draft).collect()
}

fn field(field: &Field, layouts: &Layouts) -> Draft {
    let bytes = Draft::bytes(String::new(), Content::Bytes, field.offset, field.extent.size);
    let mut draft = Draft { wanted: Wanted::of(&field.name), docs: field.docs.clone(), ..bytes };
    let Some(ty) = &field.ty else {
        draft.traits.has_pointer = true;
        return draft;
    };
    (draft.content, draft.align) = (Content::Value(ty.clone()), field.extent.align);
    draft.traits = layouts.traits_of(ty);
    if let Shape::Array(_, None | Some(0)) = &ty.shape {
        draft.traits.is_plain = false;
    }
    draft
}

fn bit_storage(run: &[Bitfield]) -> Draft {
    let (start, number) = (run[0].offset / 8, run[0].run);
    let ends =
        run.iter().filter(|bits| bits.width > 0).map(|bits| bits.offset + u64::from(bits.width));
    let size = ends.max().map_or(0, |end| end.div_ceil(8) - start);
    let mut draft = Draft::bytes(format!("_bitfield_{number}"), Content::Bytes, start, size);
    // C++ passes named bitfields in integer registers, as Rust does bytes.
    draft.traits.is_plain = run.iter().all(|bits| !bits.name.is_empty());
    draft
}

/// `None` if the base is virtual, or if C++ has put something into its tail padding, which Rust cannot.
fn whole_base(base: &Base, starts: &[u64], layouts: &Layouts) -> Option<Draft> {
    let offset = base.offset?;
    let inside = offset + 1..offset + base.extent.size;
    if starts.iter().any(|start| inside.contains(start)) {
        return None;
    }
    let name = if base.number == 0 { "_base".to_owned() } else { format!("_base_{}", base.number) };
    let draft = Draft::bytes(name, Content::Value(base.ty.clone()), offset, base.extent.size);
    Some(Draft { align: base.extent.align, traits: layouts.traits_of(&base.ty), ..draft })
}

fn sort(drafts: &mut [Draft]) {
    drafts.sort_by_key(|draft| (draft.offset, draft.size != 0));
}

/// Makes padding that may hide data into fields, which a Rust copy then keeps.
fn fill_gaps(drafts: &mut Vec<Draft>, size: u64) {
    let mut spans: Vec<_> = drafts.iter().map(|draft| draft.offset..draft.end()).collect();
    spans.sort_by_key(|span| span.start);
    let mut end = 0;
    for span in spans.into_iter().chain(std::iter::once(size..size)) {
        if span.start > end {
            drafts.push(Draft::bytes(
                format!("__opaque_{end}"),
                Content::Bytes,
                end,
                span.start - end,
            ));
        }
        end = end.max(span.end);
    }
}

/// A `[[no_unique_address]]` member shares its bytes with others, so Rust cannot have it.
fn remove_overlaps(drafts: &mut Vec<Draft>, size: u64) {
    let overlap = |pair: &[Draft]| pair[1].size > 0 && pair[1].offset < pair[0].end();
    let is_empty = |draft: &Draft| draft.size == draft.align && !draft.traits.is_plain;
    let count = drafts.len();
    while let Some(at) = drafts.windows(2).position(overlap) {
        // Of the two, the empty one goes, or else the one whose tail padding is used.
        drafts.remove(at + usize::from(is_empty(&drafts[at + 1]) && !is_empty(&drafts[at])));
    }
    if drafts.len() < count {
        fill_gaps(drafts, size);
        sort(drafts);
    }
}
