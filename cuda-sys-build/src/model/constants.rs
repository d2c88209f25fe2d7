//! Values that are known at compile time: constants, macros and enumerators.

use nanoserde::{DeBin, SerBin};

use super::{Docs, Family, Place, Scalar, Shape, Tag, Type};

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Constant {
    /// How C++ code writes it.
    pub spelling: String,
    /// `None` for a string.
    pub ty: Option<Type>,
    pub value: Value,
    /// It is made of literals and arithmetic alone, so every pass of nvcc can evaluate it.
    pub is_literal: bool,
    /// Chosen by `resolve`: the type that a number has in Rust, if that is not C's.
    pub retyped: Option<Type>,
}

impl Constant {
    /// A line for the user to paste, if it is a number.
    pub fn as_rust(&self, name: &str) -> Option<String> {
        let ty = self.ty.as_ref()?;
        let Scalar { family, bytes, is_signed } = ty.scalar()?;
        let (letter, bits) = (if is_signed { 'i' } else { 'u' }, u32::from(bytes) * 8);
        let rest = match self.value {
            Value::Float(value) => format!("f{bits} = {:?}", f64::from_bits(value)),
            Value::Integer(value) if family == Family::Bool => format!("bool = {}", value != 0),
            Value::Integer(value) if matches!(ty.shape, Shape::Size(_)) => {
                format!("{letter}size = {value}")
            }
            Value::Integer(value) => format!("{letter}{bits} = {value}"),
            Value::Address(_) | Value::Text(_) => return None,
        };
        Some(format!("pub const {name}: {rest};"))
    }
}

#[derive(Clone, Debug, PartialEq, SerBin, DeBin)]
pub enum Value {
    Integer(i128),
    /// The bits of an `f64`, which compare equal for a NaN too.
    Float(u64),
    /// A pointer, such as `((CUstream)0x1)`.
    Address(u64),
    /// A string, without its terminator.
    Text(Vec<u8>),
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Enum {
    pub tag: Tag,
    /// The underlying type, which is a scalar.
    pub integer: Type,
    /// Whether it is unnamed, and the source states its underlying type.
    pub is_fixed: bool,
    /// Whether it has no name, not even through a typedef.
    pub is_unnamed: bool,
    pub scope: EnumScope,
    pub values: Vec<EnumValue>,
    /// Chosen by `resolve`.
    pub form: EnumForm,
}

/// What encloses an enum.
#[derive(Clone, Debug, PartialEq, SerBin, DeBin)]
pub enum EnumScope {
    /// Namespaces and classes, which end with `::`. It is empty for a global enum.
    Named(String),
    UnnamedClass,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct EnumValue {
    pub name: String,
    pub value: i128,
    pub place: Place,
    pub docs: Docs,
}

#[derive(Clone, Debug, Default, PartialEq, SerBin, DeBin)]
pub enum EnumForm {
    /// A struct around the integer, since C++ lets an enum hold values that have no enumerator.
    #[default]
    Newtype,
    /// A newtype that prints its enumerators' names, as those of `cuda_sys` do.
    Printing,
    /// A printing newtype whose 0 means success.
    Status,
    /// An alias of this integer.
    Integer(Type),
}

impl Enum {
    pub fn scalar(&self) -> Scalar {
        self.integer.scalar().expect("the reader leaves out an enum of any other type")
    }
}

/// An enumerator that Rust has as a constant outside its enum. The declaration's owner is the enum.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Enumerator {
    pub value: i128,
}
