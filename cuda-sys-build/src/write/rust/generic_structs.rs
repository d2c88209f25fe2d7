//! Class templates as generic structs.

use super::context::Context;
use super::page::Page;
use super::sections::Sections;
use super::{docs, records};
use crate::model::{ClassTemplate, Decl, GenericStruct};

/// What the struct and its implementations are written from.
struct Generic<'a> {
    name: &'a str,
    parameters: &'a [String],
    fields: &'a [String],
    facts: &'a GenericStruct,
}

pub fn generic_struct(cx: &Context, decl: &Decl, template: &ClassTemplate, out: &mut Sections) {
    let generic = Generic {
        name: cx.name(decl.id),
        parameters: &cx.library.names.generics[&decl.id],
        fields: cx.inner_names(decl.id),
        facts: &cx.library.generics.structs[&decl.id],
    };
    // A derived trait asks the same of every argument, even of one that is only pointed to.
    let can_derive = generic.facts.holds.iter().all(|holds| *holds);

    let page = out.item();
    docs::item(cx, decl, "", page);
    page.line("#[repr(C)]");
    records::derive(can_derive && generic.facts.is_debug, can_derive, page);
    page.list(&format!("pub struct {}<", generic.name), generic.parameters, "> {");
    page.indent();
    generic.fields(cx, template, page);
    page.close();

    let page = out.glue();
    if !can_derive {
        generic.clone_and_copy(cx, page);
    }
    if !can_derive && generic.facts.is_debug {
        generic.debug(page);
    }
    page.gap();
}

impl Generic<'_> {
    fn fields(&self, cx: &Context, template: &ClassTemplate, page: &mut Page) {
        for (field, name) in template.fields.iter().zip(self.fields) {
            docs::member(&field.docs, page);
            page.breakable(
                &format!("pub {name}:"),
                &format!("{},", cx.generic_type(&field.ty, self.parameters)),
            );
        }
    }

    /// Starts to implement a trait, which the arguments that the struct holds must have.
    fn open_impl(&self, path: &str, page: &mut Page) {
        let declare = |(name, holds): (&String, &bool)| match *holds {
            true => format!("{name}: {path}"),
            false => name.clone(),
        };
        let declared: Vec<String> =
            self.parameters.iter().zip(&self.facts.holds).map(declare).collect();
        page.gap();
        page.list(
            "impl<",
            &declared,
            &format!("> {path} for {}<{}> {{", self.name, self.parameters.join(", ")),
        );
        page.indent();
    }

    fn clone_and_copy(&self, cx: &Context, page: &mut Page) {
        let clone = cx.path("core::clone::Clone");
        self.open_impl(&clone, page);
        page.open("fn clone(&self) -> Self");
        page.open("Self");
        self.fields
            .iter()
            .for_each(|name| page.line(&format!("{name}: {clone}::clone(&self.{name}),")));
        (0..3).for_each(|_| page.close());
        self.open_impl(&cx.path("core::marker::Copy"), page);
        page.close();
    }

    fn debug(&self, page: &mut Page) {
        self.open_impl("::core::fmt::Debug", page);
        page.open("fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result");
        page.line(&format!("__f.debug_struct({:?})", self.name));
        self.fields
            .iter()
            .for_each(|name| page.line(&format!("    .field({name:?}, &self.{name})")));
        page.line("    .finish()");
        page.close();
        page.close();
    }
}
