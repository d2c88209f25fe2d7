//! The `extern "C"` functions through which Rust calls a function, a method or a constructor.
//!
//! They take each record by pointer. One that is the result is built where a last parameter points,
//! or on the heap.

use super::types::{self, spell};
use super::{Check, Form};
use crate::model::{
    Action, Decl, Function, Glue, Method, Passing, Receiver, Returning, Signature, Type,
};

/// The address of the overload of `decl` that has this signature.
pub fn overload(decl: &Decl, signature: &Signature) -> String {
    format!("static_cast<{} *>(&::{})", types::spell_function(signature), decl.name)
}

/// The same for a method or a static method. `None` for what has no address.
pub fn method_overload(method: &Method) -> Option<String> {
    let signature = &method.function.signature;
    let ty = match &method.action {
        Action::CallStatic => format!("{} *", types::spell_function(signature)),
        Action::Call(receiver) => format!(
            "::cuda_sys::_Member<{}, {}({}){}>",
            receiver.declarer.spelling(),
            spell(&signature.result),
            types::parameters(signature, spell),
            qualifiers(receiver),
        ),
        _ => return None,
    };
    Some(format!("static_cast<{ty}>(&{}::{})", method.class.scope(), method.name))
}

/// What follows a method's parameters. Each has a space before it.
pub fn qualifiers(receiver: &Receiver) -> String {
    let all = [(receiver.is_const, " const"), (receiver.is_for_lvalues, " &")];
    all.into_iter().filter(|(holds, _)| *holds).map(|(_, word)| word).collect()
}

/// Runs `statement`, and aborts with a message if it throws.
pub fn guarded(decl: &Decl, statement: &str) -> String {
    format!("CUDA_SYS_CALL_({}, {statement})", types::string(decl.name.as_bytes()))
}

pub fn function(decl: &Decl, function: &Function) -> Check {
    let (parameters, arguments) = (parameters(function), arguments(function));
    let (mut callee, mut code) = (overload(decl, &function.signature), String::new());
    if decl.is_main() {
        // C++ may not call `main`. The symbol is renamed with all the others.
        callee = format!("{}_main", decl.glue(Glue::Entry));
        code = format!("extern \"C\" int {callee}({}) __asm__(\"main\"); ", parameters.join(", "));
    }
    code += &entry(decl, function, parameters, &format!("{callee}({arguments})"));
    Check::new(Form::Code, "that the host can call it", code)
}

pub fn method(decl: &Decl, method: &Method) -> Check {
    let (function, class) = (&method.function, method.class.spelling());
    let (callee, arguments) = (method_overload(method).unwrap_or_default(), arguments(function));
    let value = match &method.action {
        // Unlike `static_cast`, this cast also reaches a private base whose method is made public.
        Action::Call(Receiver { declarer, .. }) => {
            format!("((({} *)cuda_sys_this)->*{callee})({arguments})", declarer.spelling())
        }
        Action::CallStatic => format!("{callee}({arguments})"),
        Action::Construct => arguments,
        Action::Delete => format!("delete {arguments}"),
        Action::FindBase => "cuda_sys_this".to_owned(),
    };
    let this = method.takes_object().then(|| format!("{class} *cuda_sys_this"));
    let parameters = this.into_iter().chain(parameters(function)).collect();
    Check::new(Form::Code, "that the host can call it", entry(decl, function, parameters, &value))
}

/// Those of the generated function, with their names.
pub fn parameters(function: &Function) -> Vec<String> {
    let one = |(number, (ty, passing)): (usize, (&Type, Passing))| {
        format!("{} cuda_sys_{number}", spell(&passing.type_in_glue(ty)))
    };
    function.parameters().enumerate().map(one).collect()
}

/// What the generated function passes on.
fn arguments(function: &Function) -> String {
    let one = |(number, (ty, passing)): (usize, (&Type, Passing))| match passing {
        Passing::Direct => format!("static_cast<{}>(cuda_sys_{number})", spell(ty)),
        Passing::Data | Passing::Copied => format!("*cuda_sys_{number}"),
        Passing::Moved => format!("static_cast<{} &&>(*cuda_sys_{number})", spell(ty)),
    };
    function.parameters().enumerate().map(one).collect::<Vec<_>>().join(", ")
}

/// `value` is the result. For a record, it may also be the arguments of a constructor.
fn entry(decl: &Decl, function: &Function, mut parameters: Vec<String>, value: &str) -> String {
    let ty = spell(&function.signature.result);
    let (result, statement) = match function.returning {
        Returning::Direct => (ty.clone(), format!("return {value}")),
        Returning::Data => {
            parameters.push("void *cuda_sys_out".to_owned());
            ("void".to_owned(), format!("CUDA_SYS_NEW_(cuda_sys_out) {ty}({value})"))
        }
        Returning::Boxed => {
            let own =
                format!("CUDA_SYS_NEW_(::cuda_sys::_OwnNew<{ty}>::_Allocate()) {ty}({value})");
            (
                format!("{ty} *"),
                format!("return ::cuda_sys::_OwnNew<{ty}>::_Exists ? {own} : ::new {ty}({value})"),
            )
        }
    };
    let (symbol, parameters) = (decl.glue(Glue::Entry), parameters.join(", "));
    let code =
        format!("extern \"C\" {result} {symbol}({parameters}) {{ {} }}", guarded(decl, &statement));
    if function.returning == Returning::Boxed {
        format!("{code} {}", deleter(decl, &ty))
    } else {
        code
    }
}

/// Undoes a `new` of the type that is spelled `ty`.
pub fn deleter(decl: &Decl, ty: &str) -> String {
    let (symbol, body) =
        (decl.glue(Glue::Deleter), guarded(decl, "::cuda_sys::_Delete(cuda_sys_0, 0)"));
    format!("CUDA_SYS_CAN_NEW_({ty}); extern \"C\" void {symbol}({ty} *cuda_sys_0) {{ {body} }}")
}
