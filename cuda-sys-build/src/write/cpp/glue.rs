//! The `extern "C"` functions through which Rust reaches what only C++ can.

use super::types::{self, spell};
use super::{Check, Form};
use crate::model::{Bitfields, Decl, Glue, Signature, Tag, Type};

/// The address of the overload of `decl` that has this signature.
pub fn overload(decl: &Decl, signature: &Signature) -> String {
    format!("static_cast<{} *>(&::{})", types::spell_function(signature), decl.name)
}

/// Runs `statement`, and aborts with a message if it throws.
fn guarded(decl: &Decl, statement: &str) -> String {
    format!("CUDA_SYS_CALL_({}, {statement})", types::string(decl.name.as_bytes()))
}

/// Takes each record by pointer, and builds one that is the result where a last parameter points.
pub fn call(decl: &Decl, signature: &Signature) -> Check {
    let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
    for (number, ty) in signature.parameters.iter().enumerate() {
        let (name, spelled) = (format!("cuda_sys_{number}"), spell(ty));
        if ty.is_record() {
            parameters.push(format!("{spelled} *{name}"));
            arguments.push(format!("*{name}"));
        } else {
            parameters.push(format!("{spelled} {name}"));
            arguments.push(format!("static_cast<{spelled}>({name})"));
        }
    }

    let symbol = decl.glue(Glue::Entry);
    let (mut callee, mut code) = (overload(decl, signature), String::new());
    if decl.is_main() {
        // C++ may not call `main`. The symbol is renamed with all the others.
        callee = format!("{symbol}_main");
        code = format!("extern \"C\" int {callee}({}) __asm__(\"main\"); ", parameters.join(", "));
    }
    let call = format!("{callee}({})", arguments.join(", "));
    let (mut result, mut statement) = (spell(&signature.result), format!("return {call}"));
    if signature.result.is_record() {
        statement = format!("CUDA_SYS_NEW_(cuda_sys_out) {result}({call})");
        result = "void".to_owned();
        parameters.push("void *cuda_sys_out".to_owned());
    }
    let (parameters, body) = (parameters.join(", "), guarded(decl, &statement));
    code += &format!("extern \"C\" {result} {symbol}({parameters}) {{ {body} }}");
    Check::new(Form::Code, "that the host can call it", code)
}

pub fn construct(decl: &Decl, tag: &Tag) -> Check {
    let body = guarded(decl, &format!("CUDA_SYS_NEW_(cuda_sys_out) {}()", tag.spelling()));
    let code =
        format!("extern \"C\" void {}(void *cuda_sys_out) {{ {body} }}", decl.glue(Glue::Entry));
    Check::new(Form::Code, "that the host can construct it", code)
}

pub fn address(variable: &Decl) -> Check {
    let (symbol, name) = (variable.glue(Glue::Entry), &variable.name);
    let code =
        format!("extern \"C\" void *{symbol}() {{ return ::cuda_sys::_Address(::{name}); }}");
    Check::new(Form::Code, "that the host can take its address", code)
}

/// Taking an instance's address has nvcc compile it.
pub fn request(decl: &Decl) -> Check {
    let (symbol, instance) = (decl.glue(Glue::Entry), &decl.name);
    Check::new(
        Form::Code,
        "this instance",
        format!("extern \"C\" {{ void *{symbol} = (void *)&::{instance}; }}"),
    )
}

/// These are the same in C, but for the `linkage` before each and the way to `spell` a type.
pub fn accessors(
    decl: &Decl,
    Bitfields { tag, fields }: &Bitfields,
    linkage: &str,
    spell: fn(&Type) -> String,
) -> Vec<Check> {
    // C++ reaches an anonymous member's bitfields through the record that holds it.
    let record = format!("(({} *)((char *)cuda_sys_0 - {}))", tag.spelling(), tag.offset());
    let mut checks = Vec::new();
    for (number, field) in fields.iter().enumerate() {
        let Some(ty) = field.ty.as_ref().map(spell) else { continue };
        let name = &field.name;
        let getter = decl.glue(Glue::Getter(number));
        let code =
            format!("{linkage}{ty} {getter}(void *cuda_sys_0) {{ return {record}->{name}; }}");
        checks.push(Check::new(Form::Code, format!("that the host can read `{name}`"), code));
        if !field.is_const {
            let setter = decl.glue(Glue::Setter(number));
            let code = format!(
                "{linkage}void {setter}(void *cuda_sys_0, {ty} cuda_sys_1) {{ {record}->{name} = cuda_sys_1; }}"
            );
            checks.push(Check::new(Form::Code, format!("that the host can write `{name}`"), code));
        }
    }
    checks
}
