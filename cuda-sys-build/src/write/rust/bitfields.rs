//! The methods that read and write a record's bitfields, through C++.

use super::context::Context;
use super::page::Page;
use super::sections::Sections;
use super::{docs, functions};
use crate::model::{AccessorNames, Bitfield, Bitfields, Decl, Glue};

/// A bitfield that Rust can read.
struct Accessible<'a> {
    /// Its place among the record's named bitfields.
    number: usize,
    facts: &'a Bitfield,
    names: &'a AccessorNames,
    ty: String,
}

pub fn accessors(cx: &Context, decl: &Decl, bitfields: &Bitfields, out: &mut Sections) {
    let all = bitfields.fields.iter().zip(&cx.library.names.accessors[&decl.id]).enumerate();
    let accessible = all.filter_map(|(number, (facts, names))| {
        Some(Accessible { number, facts, names, ty: cx.ty(facts.ty.as_ref()?) })
    });
    let fields: Vec<Accessible> = accessible.collect();
    if fields.is_empty() {
        return;
    }
    fields.iter().for_each(|field| field.declare_glue(cx, decl, out));
    let page = out.item();
    page.open(&format!("impl {}", cx.name(bitfields.tag.id)));
    fields.iter().for_each(|field| field.methods(decl, page));
    page.close();
}

impl Accessible<'_> {
    fn declare_glue(&self, cx: &Context, decl: &Decl, out: &mut Sections) {
        let (getter, setter) = (Glue::Getter(self.number), Glue::Setter(self.number));
        let (this, result) = (["*const u8".to_owned()], format!(" -> {}", self.ty));
        functions::glue_function(cx, decl, getter, &this, &result, out.glue_function());
        if !self.facts.is_const {
            let types = ["*mut u8".to_owned(), self.ty.clone()];
            functions::glue_function(cx, decl, setter, &types, "", out.glue_function());
        }
    }

    fn methods(&self, decl: &Decl, page: &mut Page) {
        let Self { number, facts, names, ty } = self;
        page.gap();
        docs::Writer::new(&facts.docs, page)
            .prose(&format!("The bitfield `{} : {}`.", facts.name, facts.width));
        let head = format!("pub fn {}(&self) -> {ty}", names.getter);
        let getter = decl.glue(Glue::Getter(*number));
        method(&head, &format!("{getter}((&raw const *self).cast())"), page);
        if !facts.is_const {
            page.gap();
            let head = format!("pub fn {}(&mut self, __value: {ty})", names.setter);
            let setter = decl.glue(Glue::Setter(*number));
            method(&head, &format!("{setter}((&raw mut *self).cast(), __value)"), page);
        }
    }
}

fn method(head: &str, call: &str, page: &mut Page) {
    page.line("#[inline]");
    page.open(head);
    page.line(&format!("unsafe {{ __glue::{call} }}"));
    page.close();
}
