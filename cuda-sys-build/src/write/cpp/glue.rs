//! The `extern "C"` functions through which Rust reaches data that only C++ can.

use super::calls::{deleter, guarded};
use super::types::spell;
use super::{Check, Form, Passes};
use crate::model::{Bitfields, Decl, Glue, Sequence, Tag, Type};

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

/// Makes an empty one, destroys it, finds its elements and replaces them.
pub fn sequence(decl: &Decl, Sequence { tag, element, .. }: &Sequence) -> Check {
    let (ty, element) = (tag.spelling(), format!("{} const *", spell(element)));
    let [new, elements, assign] =
        [Glue::Entry, Glue::Elements, Glue::Assign].map(|it| decl.glue(it));
    let this = format!("{ty} *cuda_sys_0");
    let replace = "::cuda_sys::_Assign(*cuda_sys_0, cuda_sys_1, cuda_sys_2, 0)";
    let code = [
        format!(
            "extern \"C\" {ty} *{new}() {{ {} }}",
            guarded(decl, &format!("return ::new {ty}()"))
        ),
        deleter(decl, &ty),
        format!(
            "extern \"C\" {element} {elements}({this}, ::cuda_sys::_Size *cuda_sys_1) \
            {{ *cuda_sys_1 = cuda_sys_0->size(); return cuda_sys_0->data(); }}"
        ),
        format!(
            "extern \"C\" void {assign}({this}, {element} cuda_sys_1, ::cuda_sys::_Size cuda_sys_2) {{ {} }}",
            guarded(decl, replace)
        ),
    ];
    // No device pass needs to spend time on the library's templates.
    Check::new(Form::Code, "that the host can reach its elements", code.join("\n"))
        .in_passes(Passes::Host)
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
