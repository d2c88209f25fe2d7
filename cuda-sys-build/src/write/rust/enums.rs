//! Enums and their enumerators.

use super::context::Context;
use super::page::Page;
use super::sections::{Sections, Support};
use super::{docs, types};
use crate::model::{Decl, Enum, EnumForm, Enumerator, Kind, Tag};

pub fn enumeration(cx: &Context, decl: &Decl, facts: &Enum, out: &mut Sections) {
    let (name, page) = (cx.name(decl.id), out.item());
    docs::item(cx, decl, "", page);
    let first_trait = match &facts.form {
        EnumForm::Integer(integer) => {
            return cx.typed(&format!("pub type {name} ="), integer, ";", page);
        }
        EnumForm::Newtype => "Debug",
        EnumForm::Printing | EnumForm::Status => "Default",
    };
    if facts.form == EnumForm::Status {
        page.line("#[must_use]");
    }
    page.line("#[repr(transparent)]");
    page.line(&format!("#[derive({first_trait}, Clone, Copy, Hash, PartialEq, Eq)]"));
    page.line(&format!("pub struct {name}(pub {});", cx.ty(&facts.integer)));
    if !facts.is_unnamed && !facts.values.is_empty() {
        associated_constants(cx, decl, facts, out.item());
    }
    traits(name, facts, out);
}

fn associated_constants(cx: &Context, decl: &Decl, facts: &Enum, page: &mut Page) {
    page.open(&format!("impl {}", cx.name(decl.id)));
    for (value, name) in facts.values.iter().zip(cx.inner_names(decl.id)) {
        docs::member(&value.docs, page);
        let number = types::integer(value.value, &facts.integer);
        page.breakable(&format!("pub const {name}: Self ="), &format!("Self({number});"));
    }
    page.close();
}

fn traits(name: &str, facts: &Enum, out: &mut Sections) {
    out.require(Support::BitOperators);
    out.glue().line(&format!("__bit_operators!({name});"));
    if facts.form != EnumForm::Newtype {
        out.require(Support::Printing);
        let values = facts.values.iter().map(|it| format!("{:?} = {}", it.name, it.value));
        let arguments: Vec<String> = [name.to_owned()].into_iter().chain(values).collect();
        out.glue().list("__printing!(", &arguments, ");");
    }
    if facts.form == EnumForm::Status {
        out.glue().line(&format!("__status!({name});"));
    }
}

pub fn enumerator(cx: &Context, decl: &Decl, enumerator: &Enumerator, out: &mut Sections) {
    let owner = cx.decl(decl.owner.expect("it belongs to an enum"));
    let Kind::Enum(facts) = &owner.kind else { unreachable!("it would be left out with its enum") };
    let ty = match &facts.form {
        EnumForm::Integer(integer) => cx.ty(integer),
        _ => cx.tag(&facts.tag),
    };
    let page = out.item();
    docs::item(cx, decl, "", page);
    let head = format!("pub const {}: {ty} =", cx.name(decl.id));
    page.breakable(&head, &format!("{};", literal(cx, &facts.tag, enumerator.value)));
}

/// A value of the enum `tag`.
pub fn literal(cx: &Context, tag: &Tag, value: i128) -> String {
    match &cx.decl(tag.id).kind {
        Kind::Enum(Enum { form: EnumForm::Integer(integer), .. }) => types::integer(value, integer),
        Kind::Enum(facts) => format!("{}({})", cx.tag(tag), types::integer(value, &facts.integer)),
        // It is one of the runtime's.
        _ => format!("{}({value})", cx.tag(tag)),
    }
}
