//! The body of a ported function, which calls Rust. It passes values as `calls` takes them.

use super::calls::{self, qualifiers};
use super::types::spell;
use super::{Check, Form};
use crate::model::{Decl, Linkage, Passing, Port, Returning, Type};

pub const FACT: &str = "that it can be given a body";

/// Each file that has the prototype defines the function, and the linker keeps one definition.
pub fn attribute(decl: &Decl) -> &'static str {
    match decl.linkage {
        Linkage::External => "__attribute__((__weak__))",
        Linkage::Inline | Linkage::Internal => "__attribute__((__unused__))",
    }
}

pub fn definition(decl: &Decl, port: &Port) -> Check {
    let signature = &port.function.signature;
    let parameters = signature.parameters.iter().enumerate();
    let parameters: Vec<String> =
        parameters.map(|(number, ty)| format!("{} cuda_sys_{number}", spell(ty))).collect();
    let mut code = format!(
        "{} {} {}({}){}{} {{ {} }}",
        attribute(decl),
        spell(&signature.result),
        port.declarator,
        parameters.join(", "),
        port.receiver.as_ref().map(qualifiers).unwrap_or_default(),
        if port.is_noexcept { " noexcept" } else { "" },
        body(port),
    );
    for namespace in port.namespaces.iter().rev() {
        code = format!("namespace {namespace} {{ {code} }}");
    }
    Check::new(Form::Code, FACT, format!("{} {code}", rust_function(port)))
}

fn rust_function(port: &Port) -> String {
    let function = &port.function;
    let this = port.receiver.as_ref().map(|_| "const void *".to_owned());
    let out = (function.returning == Returning::Data).then(|| "void *".to_owned());
    let parameters: Vec<String> =
        this.into_iter().chain(calls::parameters(function)).chain(out).collect();
    let result = match function.returning {
        Returning::Direct => spell(&function.signature.result),
        Returning::Data => "void".to_owned(),
        Returning::Boxed => format!("{} *", spell(&function.signature.result)),
    };
    format!("extern \"C\" {result} {}({});", function.symbol, parameters.join(", "))
}

fn body(port: &Port) -> String {
    let function = &port.function;
    let argument = |(number, (ty, passing)): (usize, (&Type, Passing))| match passing {
        Passing::Direct => format!("static_cast<{}>(cuda_sys_{number})", spell(ty)),
        _ => format!("({} *)::cuda_sys::_Address(cuda_sys_{number})", spell(ty)),
    };
    let this = port.receiver.as_ref().map(|_| "this".to_owned());
    let out = (function.returning == Returning::Data).then(|| "&cuda_sys_out".to_owned());
    let own = function.parameters().enumerate().map(argument);
    let arguments: Vec<String> = this.into_iter().chain(own).chain(out).collect();
    let call = format!("::{}({})", function.symbol, arguments.join(", "));

    let ty = spell(&function.signature.result);
    match function.returning {
        Returning::Direct => format!("return {call};"),
        Returning::Data => format!(
            "::cuda_sys::_Room<{ty}> cuda_sys_out; {call}; return static_cast<{ty} &&>(cuda_sys_out._Value);"
        ),
        Returning::Boxed => format!(
            "::cuda_sys::_Owner<{ty}> cuda_sys_out = {{{call}}}; return static_cast<{ty} &&>(*cuda_sys_out._Object);"
        ),
    }
}
