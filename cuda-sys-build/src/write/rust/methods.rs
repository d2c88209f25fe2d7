//! The `impl` of a class that `Build::methods` names.
//!
//! A `CppBox` gives out no `&mut` of its object, since safe code could swap two objects through
//! those. So it repeats each method that needs one.

use super::context::Context;
use super::page::Page;
use super::sections::Sections;
use super::{calls, docs, left_out};
use crate::model::{Action, Decl, Kind, Method, Record};

/// A method, with what is needed to write it.
struct MethodItem<'a> {
    cx: &'a Context<'a>,
    decl: &'a Decl,
    facts: &'a Method,
    /// `&self` or `&mut self`, unless it is called on the class.
    receiver: Option<&'static str>,
}

const SHARED: &str = "&self";
const MUTABLE: &str = "&mut self";

pub fn methods(cx: &Context, record: &Record, out: &mut Sections) {
    let (class, traits) = (cx.name(record.tag.id), cx.library.layouts.traits[&record.tag.id]);
    // A `const` method may change a `mutable` field. It takes `&mut self` then, since Rust may put
    // plain data that it only lends with `&` into read-only memory.
    let may_share = !traits.is_copy || !traits.has_mutable_part;
    let members = cx.methods(record.tag.id).iter().filter_map(|decl| {
        let Kind::Method(facts) = &decl.kind else { return None };
        let finds_base = matches!(facts.action, Action::FindBase) && !traits.is_copy;
        let is_shared = facts.is_const() && may_share || finds_base;
        let receiver = facts.takes_object().then_some(if is_shared { SHARED } else { MUTABLE });
        Some(MethodItem { cx, decl, facts, receiver })
    });
    let (kept, left_out): (Vec<MethodItem>, Vec<MethodItem>) =
        members.partition(|it| it.decl.is_kept());

    kept.iter().for_each(|member| member.declare_glue(class, out));
    block(class, kept.iter(), out.item(), MethodItem::write);
    if !traits.is_copy {
        let owner = format!("{}<{class}>", cx.cpp_box());
        let mutating = kept.iter().filter(|member| member.receiver == Some(MUTABLE));
        block(&owner, mutating, out.appendix(), MethodItem::write_for_box);
    }
    for member in left_out {
        left_out::method(cx, member.decl, class, member.receiver.is_some(), out);
    }
}

fn block<'a>(
    ty: &str,
    members: impl Iterator<Item = &'a MethodItem<'a>>,
    page: &mut Page,
    write: fn(&MethodItem<'a>, &mut Page),
) {
    page.open(&format!("impl {ty}"));
    members.for_each(|member| write(member, page));
    page.close();
}

impl MethodItem<'_> {
    fn declare_glue(&self, class: &str, out: &mut Sections) {
        let this = self
            .receiver
            .map(|it| format!("*{} {class}", if it == SHARED { "const" } else { "mut" }));
        calls::declare(self.cx, self.decl, &self.facts.function, this, out);
    }

    fn write(&self, page: &mut Page) {
        let Self { cx, decl, facts, .. } = *self;
        page.gap();
        self.docs(page);
        self.open(cx.name(decl.id), calls::parameters(cx, decl, &facts.function), page);
        let arguments = self.with_self(calls::arguments(cx, decl, &facts.function));
        calls::call(cx, decl, &facts.function, arguments, page);
        page.close();
    }

    fn write_for_box(&self, page: &mut Page) {
        let Self { cx, decl, facts, .. } = *self;
        let (name, names) = (cx.name(decl.id), cx.inner_names(decl.id));
        page.gap();
        self.docs(page);
        self.open(name, cx.parameters(&facts.function.signature_in_rust(), names), page);
        page.list(&format!("(*self.this()).{name}("), names, ")");
        page.close();
    }

    fn with_self(&self, arguments: Vec<String>) -> Vec<String> {
        self.receiver.map(|_| "self".to_owned()).into_iter().chain(arguments).collect()
    }

    fn open(&self, name: &str, parameters: Vec<String>, page: &mut Page) {
        let parameters: Vec<String> =
            self.receiver.map(str::to_owned).into_iter().chain(parameters).collect();
        let result = self.cx.result(&self.facts.function.signature_in_rust());
        page.line("#[inline]");
        page.list(&format!("pub unsafe fn {name}("), &parameters, &format!("){result} {{"));
        page.indent();
    }

    fn docs(&self, page: &mut Page) {
        let Self { cx, decl, facts, .. } = *self;
        let (summary, safety) = match facts.action {
            Action::Delete => (
                "C++'s `delete`.",
                "C++'s `new` must have made the object, and nothing may use it afterwards.",
            ),
            Action::FindBase => (
                "The object as its base class, to which C++ converts silently.",
                "The object must be alive.",
            ),
            _ => {
                let note = calls::note(cx, decl, &facts.function);
                return docs::Writer::of_item(cx, decl, &note, page).safety(calls::SAFETY);
            }
        };
        let mut docs = docs::Writer::new(&decl.docs, page);
        docs.prose(summary);
        docs.safety(safety);
    }
}
