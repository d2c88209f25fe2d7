//! What Rust does not get: the list that opens the file, and an item that explains each use.

use std::collections::HashMap;

use super::context::Context;
use super::page::Page;
use super::sections::Sections;
use super::{docs, ports, templates};
use crate::model::{Decl, Entity, Kind, Library, Namespace, Reason};

const NO_BODY: &str = "{ ::core::unreachable!() }";

/// The declarations that are left out, under their reasons.
pub fn list(library: &Library, page: &mut Page) {
    let (mut reasons, mut members) = (Vec::new(), HashMap::<&Reason, Vec<&Decl>>::new());
    for decl in &library.decls {
        let Some(reason) = &decl.left_out else { continue };
        if !members.contains_key(reason) {
            reasons.push(reason);
        }
        members.entry(reason).or_default().push(decl);
    }
    page.line("//");
    page.line(if reasons.is_empty() {
        "// Nothing is left out."
    } else {
        "// These are left out:"
    });
    for reason in reasons {
        page.line("//");
        for decl in &members[reason] {
            page.paragraph("//", &format!("{}, {}", docs::full_name(decl), decl.place));
        }
        page.paragraph("//    ", &format!("Why: {}.", reason.cause));
        page.paragraph("//    ", &format!("Help: {}.", reason.help));
    }
}

/// Writes an item under the name of a declaration that is left out. It compiles while it is unused.
/// Any use fails its bound, and rustc then prints the reason.
pub fn placeholder(cx: &Context, decl: &Decl, reason: &Reason, out: &mut Sections) {
    let instances = templates::plain_instances(cx, decl);
    let help = instances.map_or(reason.help.clone(), |names| format!("{names}; {}", reason.help));
    let reason = &Reason::new(&reason.cause, help);
    let bound = failing_bound(decl, reason, out);
    let page = out.appendix();
    if let Kind::Constructor(constructor) = &decl.kind {
        return default(cx, decl, reason, cx.name(constructor.tag.id), &bound, page);
    }
    explain(decl, reason, page);
    let name = cx.name(decl.id);
    // A kernel template's trait is of no use without its function.
    let is_type = decl.namespace() == Namespace::Types || matches!(decl.kind, Kind::Enum(_));
    match cx.part(decl.id, Entity::Port).map(|part| &part.kind) {
        // The hover shows what the user must write, and a missing function is only one error.
        // If this were `pub`, rustc would warn that the user's private function hides it.
        Some(Kind::Port(port)) => {
            let signature = ports::signature(port);
            let parameters =
                cx.parameters(&signature, &vec!["_".to_owned(); signature.parameters.len()]);
            page.list(
                &format!("pub(crate) unsafe fn {name}("),
                &parameters,
                &format!("){}", cx.result(&signature)),
            );
            page.line(&format!("{bound} {NO_BODY}"));
        }
        _ if is_type => {
            page.breakable(&format!("pub struct {name}"), &format!("{bound} {{ _left_out: () }}"))
        }
        _ => function(name, None, decl, &bound, page),
    }
}

/// It takes as many arguments as C++'s, of any types, and its result fits anywhere. So rustc has
/// nothing to say about a call but the reason.
fn function(name: &str, receiver: Option<&str>, decl: &Decl, bound: &str, page: &mut Page) {
    let count = match &decl.overload {
        Some(overload) => overload.0.iter().filter(|ty| *ty != "...").count(),
        None => decl.parameter_count,
    };
    let any = std::iter::repeat_n("_: impl Sized", count);
    page.list(
        &format!("pub fn {name}("),
        &Vec::from_iter(receiver.into_iter().chain(any)),
        ") -> !",
    );
    page.line(&format!("{bound} {NO_BODY}"));
}

/// The same for a method of `class`.
pub fn method(cx: &Context, decl: &Decl, class: &str, takes_object: bool, out: &mut Sections) {
    let Some(reason) = &decl.left_out else { return };
    let bound = failing_bound(decl, reason, out);
    let page = out.appendix();
    page.open(&format!("impl {class}"));
    explain(decl, reason, page);
    function(cx.name(decl.id), takes_object.then_some("&self"), decl, &bound, page);
    page.close();
}

/// A `where` clause that never holds, and for which rustc prints the reason.
fn failing_bound(decl: &Decl, reason: &Reason, out: &mut Sections) -> String {
    let marker = format!("__LeftOut{}", out.next_placeholder());
    marker_trait(decl, reason, &marker, out.appendix());
    format!("where for<'a> &'a (): {marker}")
}

fn marker_trait(decl: &Decl, reason: &Reason, marker: &str, page: &mut Page) {
    let literal = |text: &str| text.replace('{', "{{").replace('}', "}}");
    let message = format!("`{}` ({}) is left out: {}", decl.name, decl.place, reason.cause);
    page.line("#[diagnostic::on_unimplemented(");
    page.indent();
    page.sentence("message = ", &literal(&message), ",");
    page.line("label = \"left out by cuda-sys-build\",");
    page.sentence("note = ", &literal(&reason.help), ",");
    page.end_with(")]");
    page.line(&format!("trait {marker} {{}}"));
}

/// Writes a placeholder's docs. An editor shows them on hover, but rustdoc does not list the item
/// among those that work.
fn explain(decl: &Decl, reason: &Reason, page: &mut Page) {
    let mut docs = docs::Writer::new(&Default::default(), page);
    let (name, place) = (docs::code(&docs::full_name(decl)), docs::code(&decl.place.to_string()));
    docs.prose(&format!(
        "**Left out: using this is a compile error.** It stands for {name}, from {place}."
    ));
    docs.prose(&format!("Why: {}.", reason.cause));
    docs.prose(&format!("Help: {}.", reason.help));
    page.line("#[doc(hidden)]");
}

/// Writes the placeholder for a record's `Default`. When rustc looks up `Type::default`, it passes
/// over a trait whose bound fails without a message. So the type gets an inherent `default` too.
fn default(cx: &Context, decl: &Decl, reason: &Reason, record: &str, bound: &str, page: &mut Page) {
    page.line("#[doc(hidden)]");
    page.breakable(
        &format!("impl {} for {record}", cx.path("core::default::Default")),
        &format!("{bound} {{"),
    );
    page.line(&format!("    fn default() -> Self {NO_BODY}"));
    page.line("}");
    page.gap();
    page.open(&format!("impl {record}"));
    explain(decl, reason, page);
    page.breakable(&format!("pub fn default() -> Self {bound}"), NO_BODY);
    page.close();
}
