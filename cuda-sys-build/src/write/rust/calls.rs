//! A Rust function's call of the generated C++, which takes each record by pointer.

use super::context::Context;
use super::functions::glue_function;
use super::page::Page;
use super::sections::{Sections, Support};
use crate::model::{Construction, Decl, Entity, Function, Glue, Kind, Passing, Returning, Type};

pub const SAFETY: &str = "The arguments must be valid for the C++ function.";

/// What the docs must say about the objects that the function takes by value.
pub fn note(cx: &Context, decl: &Decl, function: &Function) -> String {
    let named = function.passing.iter().zip(cx.inner_names(decl.id));
    let sentences = named.map(|(passing, name)| match passing {
        Passing::Copied => format!("C++ takes a copy of `*{name}`. "),
        Passing::Moved => format!("C++ moves from `*{name}`, which its owner must still destroy. "),
        Passing::Direct | Passing::Data => String::new(),
    });
    sentences.collect()
}

/// The parameters of a Rust function whose body is `call`.
pub fn parameters(cx: &Context, decl: &Decl, function: &Function) -> Vec<String> {
    let declared = cx.parameters(&function.signature_in_rust(), cx.inner_names(decl.id));
    let one = |(declared, passing): (String, &Passing)| match passing {
        Passing::Data => format!("mut {declared}"),
        _ => declared,
    };
    declared.into_iter().zip(&function.passing).map(one).collect()
}

/// The arguments that such a function passes on to the generated C++.
pub fn arguments(cx: &Context, decl: &Decl, function: &Function) -> Vec<String> {
    let one = |(name, passing): (&String, &Passing)| match passing {
        Passing::Data => format!("&raw mut {name}"),
        _ => name.clone(),
    };
    cx.inner_names(decl.id).iter().zip(&function.passing).map(one).collect()
}

/// Calls the generated C++ with these arguments, and gives its result the type that Rust has.
pub fn call(
    cx: &Context,
    decl: &Decl,
    function: &Function,
    mut arguments: Vec<String>,
    page: &mut Page,
) {
    let callee = format!("__glue::{}(", decl.glue(Glue::Entry));
    match function.returning {
        Returning::Direct => page.list(&callee, &arguments, ")"),
        Returning::Data if may_point_into_itself(cx, &function.signature.result) => {
            arguments.push("__at".to_owned());
            page.list(&format!("__glue::__construct(|__at| {callee}"), &arguments, "))");
        }
        Returning::Data => {
            page.line(&format!(
                "let mut __result = {}::zeroed();",
                cx.path("core::mem::MaybeUninit")
            ));
            arguments.push("__result.as_mut_ptr()".to_owned());
            page.list(&callee, &arguments, ");");
            page.line("__result.assume_init()");
        }
        Returning::Boxed => {
            page.list(&format!("let __object = {callee}"), &arguments, ");");
            let (owner, deleter) = (cx.cpp_box(), decl.glue(Glue::Deleter));
            page.line(&format!("{owner}::__new(__object, __glue::{deleter})"));
        }
    }
}

/// Declares the generated C++ that `call` uses. `this` is the type of a method's first argument.
pub fn declare(
    cx: &Context,
    decl: &Decl,
    function: &Function,
    this: Option<String>,
    out: &mut Sections,
) {
    let own = function.parameters().map(|(ty, passing)| cx.ty(&passing.type_in_glue(ty)));
    let mut types: Vec<String> = this.into_iter().chain(own).collect();
    let pointer = || pointer_to(cx, &function.signature.result);
    let result = match function.returning {
        Returning::Direct => cx.result(&function.signature),
        Returning::Data => {
            if may_point_into_itself(cx, &function.signature.result) {
                out.require(Support::Construct);
            }
            types.push(pointer());
            String::new()
        }
        Returning::Boxed => {
            glue_function(cx, decl, Glue::Deleter, &[pointer()], "", out.glue_function());
            format!(" -> {}", pointer())
        }
    };
    glue_function(cx, decl, Glue::Entry, &types, &result, out.glue_function());
}

/// A `*mut`, even if C++ has the type as `const`.
pub fn pointer_to(cx: &Context, ty: &Type) -> String {
    format!("*mut {}", cx.ty(ty))
}

/// Whether a record has a pointer, and a constructor or an initialiser that could set it so.
fn may_point_into_itself(cx: &Context, record: &Type) -> bool {
    let Some(tag) = record.tag() else { return false };
    let has_constructors = matches!(&cx.decl(tag.id).kind, Kind::Record(it) if it.offers_methods);
    let is_trivial = match cx.part(tag.id, Entity::Constructor).map(|part| &part.kind) {
        Some(Kind::Constructor(it)) => it.construction == Construction::Trivial,
        _ => true,
    };
    cx.library.layouts.traits_of(record).has_pointer && (has_constructors || !is_trivial)
}
