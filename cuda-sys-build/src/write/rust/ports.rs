//! The function through which C calls a ported function's Rust.

use super::calls;
use super::context::Context;
use super::sections::Sections;
use crate::model::{Decl, Passing, Port, Returning, Signature};

/// What the user's function must take and return.
pub fn signature(port: &Port) -> Signature {
    let mut signature = port.function.signature_in_rust();
    signature.parameters.splice(..0, port.this());
    signature
}

pub fn port(cx: &Context, decl: &Decl, port: &Port, out: &mut Sections) {
    let (function, name) = (&port.function, &port.rust_name);
    let mut parameters = Vec::from_iter(port.this().map(|ty| format!("this: {}", cx.ty(&ty))));
    let mut arguments = Vec::from_iter(port.this().map(|_| "this".to_owned()));
    for ((ty, passing), name) in function.parameters().zip(cx.inner_names(decl.id)) {
        parameters.push(format!("{name}: {}", cx.ty(&passing.type_in_glue(ty))));
        arguments.push(if passing == Passing::Data {
            format!("{name}.read()")
        } else {
            name.clone()
        });
    }
    let pointer = || calls::pointer_to(cx, &function.signature.result);
    let (result, last_line) = match function.returning {
        Returning::Direct => (cx.result(&function.signature), "__result"),
        Returning::Data => {
            parameters.push(format!("__out: {}", pointer()));
            (String::new(), "__out.write(__result);")
        }
        Returning::Boxed => {
            (format!(" -> {}", pointer()), "::core::mem::ManuallyDrop::new(__result).this()")
        }
    };

    let page = out.appendix();
    page.paragraph(
        "///",
        &format!(
            "C calls this for `{}`, which is ported. A panic ends the process here.",
            decl.name
        ),
    );
    page.line(&format!("#[unsafe(export_name = \"{}\")]", function.symbol));
    page.list(
        &format!("unsafe extern \"C\" fn __{}(", function.symbol),
        &parameters,
        &format!("){result} {{"),
    );
    page.indent();
    let expected = signature(port).result;
    let expected = if expected.is_void() { "()".to_owned() } else { cx.ty(&expected) };
    // rustc shows these lines if the user's function does not fit.
    let comment = format!("// The prototype is at {}.", decl.place.to_string().escape_debug());
    page.list(
        &format!("let __result: {expected} = super::{name}("),
        &arguments,
        &format!("); {comment}"),
    );
    page.line(last_line);
    page.close();
}
