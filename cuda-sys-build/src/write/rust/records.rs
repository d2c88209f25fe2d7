//! Structs and unions.

use super::context::Context;
use super::page::Page;
use super::sections::{Sections, Support};
use super::{bitfields, docs, functions, methods, sequences};
use crate::model::{
    Construction, Constructor, Content, Decl, Entity, Extent, Glue, Kind, Layout, Record, Repr,
    Route, Shared, Slot, Tag, Traits,
};

pub fn record(cx: &Context, decl: &Decl, record: &Record, out: &mut Sections) {
    let (name, layout) = (cx.name(decl.id), &cx.library.layouts.records[&decl.id]);
    if layout.slots.iter().any(|slot| slot.is_unaligned) {
        out.require(Support::Unaligned);
    }
    assert_layout(name, record.extent, &layout.slots, out);

    let page = out.item();
    docs::item(cx, decl, &format!("{} {}", default_note(cx, decl), methods_note(cx, record)), page);
    match cx.library.generics.instances.get(&decl.id) {
        Some(generic) => cx.typed(&format!("pub type {name} ="), generic, ";", page),
        None => definition(cx, decl, record, layout, page),
    }
    if let Some(part) = cx.part(decl.id, Entity::Bitfields).filter(|part| part.is_kept())
        && let Kind::Bitfields(facts) = &part.kind
    {
        bitfields::accessors(cx, part, facts, out);
    }
    if record.has_methods() {
        methods::methods(cx, record, out);
    }
    match cx.part(decl.id, Entity::Sequence) {
        Some(part @ Decl { kind: Kind::Sequence(facts), left_out: None, .. }) => {
            sequences::sequence(cx, part, facts, out)
        }
        Some(_) => sequences::element_type(cx, name, "()", out.appendix()),
        None => {}
    }
}

fn methods_note(cx: &Context, record: &Record) -> String {
    let Tag { id, name, route, is_private, .. } = &record.tag;
    let can_be_named = matches!(route, Route::Name(_)) && !is_private;
    let mut offer = String::new();
    if record.offers_methods && !record.has_methods() && can_be_named {
        let line = docs::code(&format!(".methods({name:?})"));
        offer = format!("For its methods and constructors, add {line} in build.rs.");
    }
    if cx.part(*id, Entity::Sequence).is_some_and(Decl::is_kept) {
        "The trait `CppSequence` makes one from a slice, and sees one as a slice.".to_owned()
    } else if !cx.library.layouts.traits[id].is_copy {
        let note =
            "It stays where C++ builds it, so Rust has it only in a `CppBox` or behind a pointer.";
        format!("{note} {offer}")
    } else {
        offer
    }
}

fn default_note(cx: &Context, record: &Decl) -> &'static str {
    match cx.part(record.id, Entity::Constructor) {
        Some(part) if !part.is_kept() => "Its `Default` is left out.",
        Some(Decl { kind: Kind::Constructor(it), .. }) if it.construction == Construction::Runs => {
            "Its `Default` runs C++'s initialisers."
        }
        _ => "",
    }
}

fn definition(cx: &Context, decl: &Decl, record: &Record, layout: &Layout, page: &mut Page) {
    page.line(&match layout.repr {
        Repr::C => "#[repr(C)]".to_owned(),
        Repr::Packed(align) => format!("#[repr(C, packed({align}))]"),
        Repr::Aligned(align) => format!("#[repr(C, align({align}))]"),
    });
    let Traits { is_copy, is_debug, .. } = cx.library.layouts.traits[&decl.id];
    derive(is_debug, is_copy, page);
    let keyword = if record.is_union { "union" } else { "struct" };
    page.open(&format!("pub {keyword} {}", cx.name(decl.id)));
    for slot in &layout.slots {
        docs::member(&slot.docs, page);
        let head = format!("pub {}:", slot.name);
        match &slot.content {
            Content::Value(ty) if !slot.is_unaligned && !slot.is_manually_dropped => {
                cx.typed(&head, ty, ",", page)
            }
            _ => page.breakable(&head, &format!("{},", slot_type(cx, slot))),
        }
    }
    if !is_copy {
        cx.require_objects();
        let marker = "__objects::__Pinned";
        // rustc shows this name to one who writes a struct literal.
        let field = "__boxed_so_name_it_in_methods_and_call_new";
        page.line(&format!("{field}: {}<{marker}>,", cx.path("core::mem::ManuallyDrop")));
    }
    page.close();
}

pub fn derive(is_debug: bool, is_copy: bool, page: &mut Page) {
    match (is_debug, is_copy) {
        (true, true) => page.line("#[derive(Debug, Clone, Copy)]"),
        (true, false) => page.line("#[derive(Debug)]"),
        (false, true) => page.line("#[derive(Clone, Copy)]"),
        (false, false) => {}
    }
}

fn slot_type(cx: &Context, slot: &Slot) -> String {
    let mut ty = match &slot.content {
        Content::Value(ty) => cx.ty(ty),
        Content::Bytes | Content::Padding => format!("[u8; {}]", slot.size),
        Content::Address => "u8".to_owned(),
    };
    if slot.is_unaligned {
        ty = format!("__Unaligned<{ty}>");
    }
    if slot.is_manually_dropped {
        ty = format!("{}<{ty}>", cx.path("core::mem::ManuallyDrop"));
    }
    ty
}

/// Has rustc check that the Rust type has the size, alignment and offsets that libclang found. nvcc
/// checks the same figures against C++.
fn assert_layout(name: &str, Extent { size, align }: Extent, slots: &[Slot], out: &mut Sections) {
    let mut facts = vec![name.to_owned(), format!("size = {size}, align = {align}")];
    facts.extend(slots.iter().map(|slot| format!("{} @ {}", slot.name, slot.offset)));
    out.require(Support::Layout);
    out.glue().list("__layout!(", &facts, ");");
}

pub fn opaque(cx: &Context, decl: &Decl, out: &mut Sections) {
    let page = out.item();
    docs::item(cx, decl, "An incomplete type, for pointers only.", page);
    page.line("#[repr(C)]");
    derive(true, false, page);
    page.open(&format!("pub struct {}", cx.name(decl.id)));
    page.line("_unused: [u8; 0],");
    page.close();
}

/// Exports a type from one of the modules of `cuda_sys`. Those in its root have no name here.
pub fn shared(cx: &Context, decl: &Decl, shared: &Shared, out: &mut Sections) {
    let (name, module) = (cx.name(decl.id), shared.module.as_deref().unwrap_or_default());
    let alias = if name == decl.name { String::new() } else { format!(" as {name}") };
    out.item().line(&format!("pub use ::cuda_sys::{module}::{}{alias};", decl.name));
    if let Some(extent) = shared.extent {
        assert_layout(name, extent, &[], out);
    }
}

/// `Default` is C++'s `T()`.
pub fn default(cx: &Context, decl: &Decl, constructor: &Constructor, out: &mut Sections) {
    let name = cx.name(constructor.tag.id);
    if constructor.construction != Construction::Runs {
        out.require(Support::ZeroedDefault);
        return out.glue().line(&format!("__zeroed_default!({name});"));
    }
    out.require(Support::Construct);
    functions::glue_function(
        cx,
        decl,
        Glue::Entry,
        &[format!("*mut {name}")],
        "",
        out.glue_function(),
    );
    let page = out.glue();
    page.gap();
    page.open(&format!("impl {} for {name}", cx.path("core::default::Default")));
    page.line("#[inline]");
    page.open("fn default() -> Self");
    page.line(&format!("unsafe {{ __construct(|__at| {}(__at)) }}", decl.glue(Glue::Entry)));
    page.close();
    page.close();
    page.gap();
}
