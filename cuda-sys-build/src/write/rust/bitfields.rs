//! The methods that read and write a record's bitfields, through C++.

use super::context::Context;
use super::page::Page;
use super::sections::Sections;
use super::{docs, functions, records};
use crate::model::{AccessorNames, Bitfield, Bitfields, Content, Decl, Glue, Layout, Slot};

const SAFETY: &str = "The pointer must lead to a live value.";

/// A bitfield that Rust can read.
struct Accessible<'a> {
    /// Its place among the record's named bitfields.
    number: usize,
    facts: &'a Bitfield,
    names: &'a AccessorNames,
    ty: String,
}

pub fn accessors(
    cx: &Context,
    decl: &Decl,
    bitfields: &Bitfields,
    layout: &Layout,
    out: &mut Sections,
) {
    let all = bitfields.fields.iter().zip(&cx.library.names.accessors[&decl.id]).enumerate();
    let accessible = all.filter_map(|(number, (facts, names))| {
        Some(Accessible { number, facts, names, ty: cx.ty(facts.ty.as_ref()?) })
    });
    let fields: Vec<Accessible> = accessible.collect();
    if fields.is_empty() {
        return;
    }
    fields.iter().for_each(|field| field.declare_glue(cx, decl, out));
    let head = format!("impl {}", cx.name(bitfields.tag.id));

    let page = out.item();
    page.open(&head);
    fields.iter().for_each(|field| field.methods(page));
    page.close();

    let page = out.appendix();
    page.open(&head);
    fields.iter().for_each(|field| field.raw_methods(decl, page));
    for slot in &layout.slots {
        let Content::Bits(run) = slot.content else { continue };
        let count = bitfields.fields.iter().filter(|field| field.run == run).count();
        let writable: Vec<&Accessible> =
            fields.iter().filter(|it| it.facts.run == run && !it.facts.is_const).collect();
        if writable.len() == count {
            run_maker(cx, slot, &writable, page);
        }
    }
    page.close();
}

impl Accessible<'_> {
    fn declare_glue(&self, cx: &Context, decl: &Decl, out: &mut Sections) {
        let (this, result) = (["*const u8".to_owned()], format!(" -> {}", self.ty));
        functions::glue_function(
            cx,
            decl,
            Glue::Getter(self.number),
            &this,
            &result,
            out.glue_function(),
        );
        if !self.facts.is_const {
            let types = ["*mut u8".to_owned(), self.ty.clone()];
            functions::glue_function(
                cx,
                decl,
                Glue::Setter(self.number),
                &types,
                "",
                out.glue_function(),
            );
        }
    }

    fn methods(&self, page: &mut Page) {
        let Self { facts, names, ty, .. } = self;
        page.gap();
        docs::Writer::new(&facts.docs, page)
            .prose(&format!("The bitfield `{} : {}`.", facts.name, facts.width));
        let head = format!("pub fn {}(&self) -> {ty}", names.getter);
        method(&head, &format!("unsafe {{ Self::{}(self) }}", names.raw_getter), page);
        if !facts.is_const {
            page.gap();
            let head = format!("pub fn {}(&mut self, __value: {ty})", names.setter);
            method(&head, &format!("unsafe {{ Self::{}(self, __value) }}", names.raw_setter), page);
        }
    }

    fn raw_methods(&self, decl: &Decl, page: &mut Page) {
        let Self { number, facts, names, ty } = self;
        page.gap();
        docs::Writer::new(&Default::default(), page).safety(SAFETY);
        let head = format!("pub unsafe fn {}(__this: *const Self) -> {ty}", names.raw_getter);
        method(
            &head,
            &format!("__glue::{}(__this.cast())", decl.glue(Glue::Getter(*number))),
            page,
        );
        if !facts.is_const {
            page.gap();
            docs::Writer::new(&Default::default(), page).safety(SAFETY);
            let head =
                format!("pub unsafe fn {}(__this: *mut Self, __value: {ty})", names.raw_setter);
            method(
                &head,
                &format!("__glue::{}(__this.cast(), __value)", decl.glue(Glue::Setter(*number))),
                page,
            );
        }
    }
}

fn method(head: &str, body: &str, page: &mut Page) {
    page.line("#[inline]");
    page.open(head);
    page.line(body);
    page.close();
}

/// The function that makes the bytes of `slot` from the values of its `fields`, for a struct literal.
fn run_maker(cx: &Context, slot: &Slot, fields: &[&Accessible], page: &mut Page) {
    let Some(name) = fields.first().and_then(|first| first.names.run_maker.as_ref()) else {
        return;
    };
    let parameters: Vec<String> =
        fields.iter().map(|it| format!("__{}: {}", it.number, it.ty)).collect();
    page.gap();
    page.list(
        &format!("pub fn {name}("),
        &parameters,
        &format!(") -> {} {{", records::slot_type(cx, slot)),
    );
    page.indent();
    page.line("let mut __all = ::core::mem::MaybeUninit::<Self>::zeroed();");
    page.open("unsafe");
    for Accessible { number, names, .. } in fields {
        page.line(&format!("Self::{}(__all.as_mut_ptr(), __{number});", names.raw_setter));
    }
    page.line(&format!("(*__all.as_ptr()).{}", slot.name));
    page.close();
    page.close();
}
