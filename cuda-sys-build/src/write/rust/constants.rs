//! Constants, and names for other items.

use super::context::Context;
use super::sections::{Sections, Support};
use super::{docs, enums, types};
use crate::model::{Alias, Constant, Decl, Rename, Shape, Type, Value};

pub fn constant(cx: &Context, decl: &Decl, constant: &Constant, out: &mut Sections) {
    let Some(ty) = constant.retyped.as_ref().or(constant.ty.as_ref()) else {
        return text(cx, decl, constant, out);
    };
    let page = out.item();
    docs::item(cx, decl, "", page);
    let head = format!("pub const {}: {} =", cx.name(decl.id), cx.ty(ty));
    page.breakable(&head, &format!("{};", literal(cx, &constant.value, ty)));
}

fn literal(cx: &Context, value: &Value, ty: &Type) -> String {
    match (value, &ty.shape) {
        (Value::Integer(value), Shape::Enum(tag)) => enums::literal(cx, tag, *value),
        (Value::Integer(value), _) => types::integer(*value, ty),
        (Value::Float(bits), _) => types::float(f64::from_bits(*bits), ty),
        (Value::Address(address), _) => format!("{address:#x}_usize as _"),
        (Value::Text(_), _) => unreachable!("a string has no `ty`"),
    }
}

fn text(cx: &Context, decl: &Decl, constant: &Constant, out: &mut Sections) {
    let Value::Text(bytes) = &constant.value else { unreachable!("all else has a `ty`") };
    let name = cx.name(decl.id);
    let (head, tail) = if bytes.contains(&0) {
        (format!("pub const {name}: &[u8; {}] = b", bytes.len() + 1), ";")
    } else {
        out.require(Support::Text);
        (format!("pub const {name}: &{} = __glue::__text(b", cx.path("core::ffi::CStr")), ");")
    };
    let page = out.item();
    docs::item(cx, decl, "", page);
    let pieces = bytes.iter().map(|byte| byte.escape_ascii().to_string());
    page.string(&head, pieces.chain(["\\0".to_owned()]), tail);
}

pub fn alias(cx: &Context, decl: &Decl, alias: &Alias, out: &mut Sections) {
    let page = out.item();
    docs::item(cx, decl, "", page);
    cx.typed(&format!("pub type {} =", cx.name(decl.id)), &alias.target, ";", page);
}

pub fn rename(cx: &Context, decl: &Decl, rename: &Rename, out: &mut Sections) {
    let page = out.item();
    docs::item(cx, decl, "", page);
    let head = format!("pub use self::{}", cx.name(rename.function));
    page.breakable(&head, &format!("as {};", cx.name(decl.id)));
}
