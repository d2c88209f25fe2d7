//! Kernels, host functions and variables.

use super::context::Context;
use super::page::Page;
use super::sections::Sections;
use super::{calls, docs, types};
use crate::model::{Call, Decl, Function, Glue, RUNNER_SYMBOL, Signature, Variable};

const KERNEL: &str = "A kernel, for `launch!`. Calling it stops the program.";

/// An item of an `extern` block.
struct Foreign<'a> {
    /// A sentence for its docs that says what it is.
    note: &'a str,
    symbol: &'a str,
    /// What stands between `pub` and its name.
    keywords: &'a str,
    parameters: Vec<String>,
    /// What follows the parameters' bracket.
    result: String,
}

impl<'a> Foreign<'a> {
    fn function(cx: &Context, decl: &Decl, signature: &Signature, symbol: &'a str) -> Self {
        let parameters = cx.parameters(signature, cx.inner_names(decl.id));
        Self { note: "", symbol, keywords: "fn", parameters, result: cx.result(signature) }
    }

    /// A function that returns a variable's address.
    fn address(note: &'a str, symbol: &'a str, pointer: &str) -> Self {
        let result = format!(" -> {pointer}");
        Self { note, symbol, keywords: "safe fn", parameters: Vec::new(), result }
    }

    fn write(&self, cx: &Context, decl: &Decl, out: &mut Sections) {
        let name = cx.name(decl.id);
        // Rust allows only ASCII names in an `extern` block.
        let inner = if name.is_ascii() {
            name.to_owned()
        } else {
            format!("__{}", name.escape_default()).replace(['\\', '{', '}'], "_")
        };
        let page = out.foreign_item();
        docs::item(cx, decl, self.note, page);
        cx.link_name(decl, self.symbol, &inner, page);
        let head = format!("pub {} {inner}(", self.keywords);
        page.list(&head, &self.parameters, &format!("){};", self.result));
        if inner != name {
            out.item().line(&format!("pub use self::{inner} as {name};"));
        }
    }
}

/// Rust names a kernel's own symbol, whose address CUDA knows.
pub fn kernel(cx: &Context, decl: &Decl, kernel: &Function, out: &mut Sections) {
    let function = Foreign::function(cx, decl, &kernel.signature, &kernel.symbol);
    Foreign { note: KERNEL, ..function }.write(cx, decl, out);
}

pub fn host_function(cx: &Context, decl: &Decl, function: &Function, out: &mut Sections) {
    let note = calls::note(cx, decl, function);
    if function.has_rust_body() {
        wrapper(cx, decl, function, &note, out.item());
        return calls::declare(cx, decl, function, None, out);
    }
    let symbol = match function.call {
        Call::Direct => function.symbol.clone(),
        Call::ThroughCpp | Call::ThroughGuard => decl.glue(Glue::Entry),
    };
    let item = Foreign::function(cx, decl, &function.signature_in_rust(), &symbol);
    Foreign { note: &note, ..item }.write(cx, decl, out);
}

fn wrapper(cx: &Context, decl: &Decl, function: &Function, note: &str, page: &mut Page) {
    docs::Writer::of_item(cx, decl, note, page).safety(calls::SAFETY);
    page.line("#[inline]");
    let head = format!("pub unsafe extern \"C\" fn {}(", cx.name(decl.id));
    let result = cx.result(&function.signature_in_rust());
    page.list(&head, &calls::parameters(cx, decl, function), &format!("){result} {{"));
    page.indent();
    calls::call(cx, decl, function, calls::arguments(cx, decl, function), page);
    page.close();
}

/// Declares a generated C++ function in `__glue`, where its symbol is its name.
pub fn glue_function(
    cx: &Context,
    decl: &Decl,
    glue: Glue,
    types: &[String],
    result: &str,
    page: &mut Page,
) {
    let symbol = decl.glue(glue);
    cx.link_name(decl, &symbol, &symbol, page);
    let parameters: Vec<String> = types.iter().map(|ty| format!("_: {ty}")).collect();
    page.list(&format!("pub fn {symbol}("), &parameters, &format!("){result};"));
}

pub fn runner(cx: &Context, decl: &Decl, out: &mut Sections) {
    let note = "Runs `main` as C does, with the process's arguments and signal handlers, and exits \
        with its result. The C program must be sound, and no other thread may be running.";
    let (parameters, result) = (Vec::new(), " -> !".to_owned());
    let symbol = RUNNER_SYMBOL;
    Foreign { note, symbol, keywords: "fn", parameters, result }.write(cx, decl, out);
}

fn address_note(is_on_device: bool) -> &'static str {
    match is_on_device {
        false => "The variable's address.",
        true => {
            "The variable's address. That of a `__device__` or `__constant__` one is only for the \
             `cuda*Symbol*` functions, and that of a `__managed__` one is null if CUDA cannot start."
        }
    }
}

pub fn variable(cx: &Context, decl: &Decl, variable: &Variable, out: &mut Sections) {
    let ty = &variable.ty;
    let pointer = if ty.is_reference() { cx.ty(ty) } else { types::pointer(ty, &cx.ty(ty)) };
    let symbol = decl.glue(Glue::Entry);
    Foreign::address(address_note(variable.is_on_device), &symbol, &pointer).write(cx, decl, out);
}
