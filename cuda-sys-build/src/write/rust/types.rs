//! Types and numbers in Rust.

use super::context::Context;
use super::page::Page;
use crate::model::{Family, Indirection, Kind, Scalar, Shape, Shared, Signature, Tag, Type};

impl Context<'_> {
    pub fn ty(&self, ty: &Type) -> String {
        self.generic_type(ty, &[])
    }

    /// `generics` are the names of the template's parameters.
    pub fn generic_type(&self, ty: &Type, generics: &[String]) -> String {
        let inner = |ty: &Type| self.generic_type(ty, generics);
        if let Some(handle) = &ty.typedef
            && ty.is_runtime_handle()
        {
            return self.path(&format!("cuda_sys::{handle}"));
        }
        match &ty.shape {
            Shape::Void => self.path("core::ffi::c_void"),
            Shape::Scalar(scalar) => self.scalar(*scalar),
            Shape::Size(scalar) => (if scalar.is_signed { "isize" } else { "usize" }).to_owned(),
            Shape::Pointer(Indirection::Owner, target) => {
                format!("{}<{}>", self.cpp_box(), inner(target))
            }
            Shape::Pointer(_, target) if matches!(target.shape, Shape::Function(_)) => {
                inner(target)
            }
            Shape::Pointer(_, target) => pointer(target, &inner(target)),
            Shape::Array(element, length) => {
                format!("[{}; {}]", inner(element), length.unwrap_or(0))
            }
            Shape::Function(signature) if self.library.layouts.is_callable(signature) => {
                format!(
                    "{}<{}>",
                    self.path("core::option::Option"),
                    self.function_pointer(signature)
                )
            }
            Shape::Function(_) => format!("*const {}", self.path("core::ffi::c_void")),
            Shape::Record(tag) | Shape::Enum(tag) => self.tag(tag),
            Shape::Parameter(number) => generics[*number].clone(),
            Shape::Applied(template, arguments) => {
                let arguments: Vec<String> = arguments.iter().map(inner).collect();
                format!("{}<{}>", self.name(*template), arguments.join(", "))
            }
            Shape::This => "Self".to_owned(),
        }
    }

    /// Writes `head`, the type and `tail`. A function pointer may get a line for each parameter.
    pub fn typed(&self, head: &str, ty: &Type, tail: &str, page: &mut Page) {
        match ty.pointed_function().filter(|it| self.library.layouts.is_callable(it)) {
            Some(signature) => page.list(
                &format!("{head} {}<unsafe extern \"C\" fn(", self.path("core::option::Option")),
                &self.parameters(signature, &[]),
                &format!("){}>{tail}", self.result(signature)),
            ),
            None => page.breakable(head, &(self.ty(ty) + tail)),
        }
    }

    pub fn tag(&self, tag: &Tag) -> String {
        match &self.decl(tag.id).kind {
            Kind::Shared(Shared { module: None, .. }) => {
                self.path(&format!("cuda_sys::{}", tag.name))
            }
            _ => self.name(tag.id).to_owned(),
        }
    }

    fn scalar(&self, Scalar { family, bytes, is_signed }: Scalar) -> String {
        let bits = u32::from(bytes) * 8;
        match family {
            Family::Bool => "bool".to_owned(),
            Family::Char => self.path("core::ffi::c_char"),
            Family::Long if is_signed => self.path("core::ffi::c_long"),
            Family::Long => self.path("core::ffi::c_ulong"),
            Family::Float => format!("f{bits}"),
            _ if is_signed => format!("i{bits}"),
            _ => format!("u{bits}"),
        }
    }

    fn function_pointer(&self, signature: &Signature) -> String {
        let parameters = self.parameters(signature, &[]).join(", ");
        format!("unsafe extern \"C\" fn({parameters}){}", self.result(signature))
    }

    /// The parameters' types, each after its name as far as there are `names`.
    pub fn parameters(&self, signature: &Signature, names: &[String]) -> Vec<String> {
        let one = |(number, ty): (usize, &Type)| match names.get(number) {
            Some(name) => format!("{name}: {}", self.ty(ty)),
            None => self.ty(ty),
        };
        let dots = signature.is_variadic.then(|| "...".to_owned());
        signature.parameters.iter().enumerate().map(one).chain(dots).collect()
    }

    /// What follows the parameters: nothing, or an arrow and a type.
    pub fn result(&self, signature: &Signature) -> String {
        if signature.result.is_void() {
            String::new()
        } else {
            format!(" -> {}", self.ty(&signature.result))
        }
    }
}

/// A raw pointer to `target`, whose Rust spelling is `written`.
pub fn pointer(target: &Type, written: &str) -> String {
    format!("*{} {written}", if target.is_const() { "const" } else { "mut" })
}

/// A literal of a scalar type.
pub fn integer(value: i128, ty: &Type) -> String {
    match ty.scalar() {
        Some(Scalar { family: Family::Bool, .. }) => (value != 0).to_string(),
        _ => value.to_string(),
    }
}

pub fn float(value: f64, ty: &Type) -> String {
    let is_single = ty.scalar().is_some_and(|scalar| scalar.bytes == 4);
    let name = if is_single { "f32" } else { "f64" };
    match value {
        _ if value.is_nan() => format!("{name}::NAN"),
        f64::INFINITY => format!("{name}::INFINITY"),
        f64::NEG_INFINITY => format!("{name}::NEG_INFINITY"),
        _ if is_single => format!("{:?}", value as f32),
        _ => format!("{value:?}"),
    }
}
