//! The values of constant variables and of macros.

use clang_sys::*;

use crate::model::{Constant, Value};
use crate::read::clang::{Cursor, Number, Ty};
use crate::read::reader::{Outcome, Reader};
use crate::read::types;

/// The value that a variable of a number's or an enum's type starts with.
pub fn number(variable: Cursor) -> Option<Value> {
    let ty = variable.ty().canonical();
    let is_enum = ty.kind() == CXType_Enum && ty.size()? <= 8;
    match (is_enum || types::number_type(ty).is_some()).then(|| variable.evaluate())?? {
        Number::Integer(value) => Some(Value::Integer(value)),
        Number::Float(value) => Some(Value::Float(value.to_bits())),
    }
}

/// The narrow string literal that a variable starts with, without its terminator.
pub fn string(variable: Cursor) -> Option<Vec<u8>> {
    let mut expression = variable.children().into_iter().rfind(|child| child.is_expression())?;
    while matches!(expression.kind(), CXCursor_ParenExpr | CXCursor_UnexposedExpr) {
        expression = *expression.children().first()?;
    }
    let literal = (expression.kind() == CXCursor_StringLiteral).then(|| expression.name())?;
    unescape(literal.trim_start_matches("u8").strip_prefix('"')?.strip_suffix('"')?)
}

/// libclang prints a literal's value with octal escapes for all that is not ASCII.
fn unescape(text: &str) -> Option<Vec<u8>> {
    let (mut text, mut bytes) = (text.bytes(), Vec::new());
    while let Some(byte) = text.next() {
        if byte != b'\\' {
            bytes.push(byte);
            continue;
        }
        bytes.push(match text.next()? {
            first @ b'0'..=b'3' => {
                let digits = [first, text.next()?, text.next()?];
                u8::from_str_radix(str::from_utf8(&digits).ok()?, 8).ok()?
            }
            b'a' => 0x07,
            b'b' => 0x08,
            b't' => b'\t',
            b'n' => b'\n',
            b'v' => 0x0B,
            b'f' => 0x0C,
            b'r' => b'\r',
            other => other,
        });
    }
    Some(bytes)
}

/// `is_literal` is false if `spelling` names a variable.
pub fn text(spelling: String, bytes: Vec<u8>, is_literal: bool) -> Constant {
    Constant { spelling, ty: None, value: Value::Text(bytes), is_literal, retyped: None }
}

impl<'u> Reader<'u> {
    /// A number or an address that C++ writes as `spelling`.
    pub fn constant(&mut self, spelling: String, ty: Ty<'u>, value: Value) -> Outcome<Constant> {
        let ty = Some(self.parameter(ty)?);
        Ok(Constant { spelling, ty, value, is_literal: false, retyped: None })
    }
}
