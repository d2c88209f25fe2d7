//! Constant values, of variables and of macros, as Rust and C++ literals.

use clang_sys::*;

use super::clang::{Cursor, Number, Type};
use super::{Outcome, Reader, types};
use crate::model::{Form, Item, Mark, Reason};

pub fn rust_number(number: Number, ty: &str) -> String {
    match number {
        Number::Integer(value) if ty == "bool" => (value != 0).to_string(),
        Number::Integer(value) => value.to_string(),
        Number::Float(value) if value.is_nan() => format!("{ty}::NAN"),
        Number::Float(f64::INFINITY) => format!("{ty}::INFINITY"),
        Number::Float(f64::NEG_INFINITY) => format!("{ty}::NEG_INFINITY"),
        Number::Float(value) if ty == "f32" => format!("{:?}", value as f32),
        Number::Float(value) => format!("{value:?}"),
    }
}

/// For a number that is not a NaN.
pub fn cpp_number(number: Number) -> String {
    match number {
        Number::Integer(value) if value < 0 => format!("(-{}LL - 1)", -(value + 1)),
        Number::Integer(value) => format!("{value}ULL"),
        Number::Float(value) if value.is_infinite() => {
            format!("({} * __builtin_huge_val())", value.signum())
        }
        Number::Float(value) => format!("{value:e}"),
    }
}

/// The value that a variable of a number's or an enum's type starts with.
pub fn number(variable: Cursor) -> Option<Number> {
    let ty = variable.ty().canonical();
    let is_number = ty.kind() == CXType_Enum || types::scalar(ty.kind()).is_some();
    (is_number && ty.size()? <= 8).then(|| variable.evaluate())?
}

/// The narrow string literal that a variable starts with, without its terminator.
pub fn string(variable: Cursor) -> Option<Vec<u8>> {
    let mut expression = variable.children().into_iter().rfind(|child| child.is_expression())?;
    while matches!(expression.kind(), CXCursor_ParenExpr | CXCursor_UnexposedExpr) {
        expression = *expression.children().first()?;
    }
    let spelling =
        Some(expression.name()).filter(|_| expression.kind() == CXCursor_StringLiteral)?;
    // libclang prints the value, with octal escapes for all that is not ASCII.
    let mut text = spelling.trim_start_matches("u8").strip_prefix('"')?.strip_suffix('"')?.bytes();
    let mut bytes = Vec::new();
    while let Some(byte) = text.next() {
        bytes.push(match (byte, byte == b'\\') {
            (_, false) => byte,
            _ => match text.next()? {
                first @ b'0'..=b'3' => [text.next()?, text.next()?]
                    .iter()
                    .fold(first - b'0', |sum, digit| sum * 8 + (digit - b'0')),
                letter => b"abtnvfr"
                    .iter()
                    .position(|known| *known == letter)
                    .map_or(letter, |at| at as u8 + 7),
            },
        });
    }
    Some(bytes)
}

impl<'u> Reader<'u> {
    /// Makes `item` the constant that C++ writes as `cpp`. `rust` overrides its type's translation.
    pub(super) fn constant(
        &mut self,
        item: &mut Item,
        cpp: &str,
        ty: Type<'u>,
        number: Number,
        rust: Option<&str>,
    ) -> Outcome<()> {
        let declaration =
            ty.canonical().declaration().filter(|cursor| cursor.kind() == CXCursor_EnumDecl);
        let translated = self.parameter(ty)?;
        let (rust, literal) = match declaration {
            Some(enumeration) => {
                let integer = self.translate(enumeration.integer_type(), None)?.rust;
                let literal = rust_number(number, &integer);
                let tag = self.tag(ty.canonical(), None).filter(|_| enumeration.is_unnamed());
                match tag {
                    Some(tag) if self.request.like_bindgen() => {
                        (format!("{integer}{}", Mark::Need(&tag.key)), literal)
                    }
                    Some(_) => (translated.rust, literal),
                    None => (translated.rust.clone(), format!("{}({literal})", translated.rust)),
                }
            }
            None => {
                let rust = rust.map_or(translated.rust, str::to_owned);
                let literal = rust_number(number, &rust);
                (rust, literal)
            }
        };

        let ty = &translated.cpp;
        let code = format!("::cuda_sys::_Same<::cuda_sys::_Leaf<decltype(({cpp}))>, {ty}>::_Value");
        item.check(Form::Assert, "its type", code);
        let (form, shown, code) = match number {
            Number::Integer(value) => (
                Form::Assert,
                value.to_string(),
                format!("({cpp}) == ({ty}){}", cpp_number(number)),
            ),
            Number::Float(value) if value.is_nan() => {
                (Form::Folded, literal.clone(), format!("({cpp}) != ({cpp})"))
            }
            Number::Float(_) => (
                Form::Folded,
                literal.clone(),
                format!("(double)({cpp}) == {}", cpp_number(number)),
            ),
        };
        item.check(form, format!("that its value is {shown}"), code);
        item.identity = format!("{ty} {number:?}");
        item.rust = format!("pub const {}: {rust} = {literal};", Mark::Name(&item.key));
        Ok(())
    }

    pub(super) fn pointer_constant(
        &mut self,
        item: &mut Item,
        cpp: &str,
        ty: Type<'u>,
        address: Number,
    ) -> Outcome<()> {
        let translated = self.parameter(ty)?;
        if !translated.rust.starts_with('*') {
            return Err(Reason::new(
                "Rust has no constant function pointer at a given address",
                "cast the number where you need it",
            ));
        }
        item.check(
            Form::Assert,
            "its type",
            format!("::cuda_sys::_Same<decltype({cpp}), {}>::_Value", translated.cpp),
        );
        item.check(
            Form::FoldedOnHost,
            "its value",
            format!("(unsigned long long)({cpp}) == {}", cpp_number(address)),
        );
        item.identity = format!("{} {address:?}", translated.cpp);
        item.rust = format!(
            "pub const {}: {} = {}_usize as _;",
            Mark::Name(&item.key),
            translated.rust,
            rust_number(address, "")
        );
        Ok(())
    }

    /// `is_literal`: whether `cpp` is a string literal, not a variable.
    pub(super) fn string_constant(
        &self,
        item: &mut Item,
        cpp: &str,
        bytes: &[u8],
        is_literal: bool,
    ) {
        let escaped: String = bytes.iter().map(|byte| format!("\\{byte:03o}")).collect();
        if is_literal {
            let same = format!("::cuda_sys::_Equal({cpp}, \"{escaped}\", 0, {})", bytes.len());
            item.check(
                Form::Assert,
                "its text",
                format!("sizeof({cpp}) == {} && {same}", bytes.len() + 1),
            );
        } else {
            item.check(
                Form::FoldedOnHost,
                "its text",
                format!("__builtin_strcmp({cpp}, \"{escaped}\") == 0"),
            );
        }
        let (name, text) = (Mark::Name(&item.key), bytes.escape_ascii());
        item.rust = if self.request.like_bindgen() || bytes.contains(&0) {
            format!("pub const {name}: &[u8; {}] = b\"{text}\\0\";", bytes.len() + 1)
        } else {
            format!(
                "pub const {name}: &::core::ffi::CStr = match ::core::ffi::CStr::from_bytes_with_nul(b\"{text}\\0\") {{ ::core::result::Result::Ok(__text) => __text, _ => ::core::unreachable!() }};"
            )
        };
        item.identity = escaped;
    }
}
