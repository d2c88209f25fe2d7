//! Translates libclang's types into the model's, and adds each named type that they reach.

pub mod enums;
pub mod spellings;
pub mod tags;
pub mod typedefs;

use clang_sys::*;

use self::tags::Hint;
use crate::model::{
    Entity, Family, Indirection, Qualifiers, Reason, Role, Scalar, Shape, Signature, Type,
};
use crate::read::clang::{Cursor, Ty};
use crate::read::classes::records::Pointee;
use crate::read::reader::{Outcome, Reader};

/// For each built-in type that Rust has.
pub fn scalar(ty: Ty) -> Option<Scalar> {
    let ty = ty.canonical();
    let signed = |family: Family| Some((family, true));
    let unsigned = |family: Family| Some((family, false));
    let (family, is_signed) = match ty.kind() {
        CXType_Bool => unsigned(Family::Bool),
        CXType_Char_S => signed(Family::Char),
        CXType_Char_U => unsigned(Family::Char),
        CXType_SChar => signed(Family::Byte),
        CXType_UChar => unsigned(Family::Byte),
        CXType_Short => signed(Family::Short),
        CXType_UShort => unsigned(Family::Short),
        CXType_Int => signed(Family::Int),
        CXType_UInt => unsigned(Family::Int),
        CXType_Long => signed(Family::Long),
        CXType_ULong => unsigned(Family::Long),
        CXType_LongLong => signed(Family::LongLong),
        CXType_ULongLong => unsigned(Family::LongLong),
        CXType_Int128 => signed(Family::Int128),
        CXType_UInt128 => unsigned(Family::Int128),
        CXType_Char16 | CXType_Char32 => unsigned(Family::Unicode),
        CXType_WChar => unsigned(Family::WideChar),
        CXType_Float | CXType_Double => signed(Family::Float),
        _ => None,
    }?;
    Some(Scalar { family, bytes: ty.size()? as u8, is_signed })
}

/// The same for the types whose values libclang reports as Rust would have them.
pub fn number_type(ty: Ty) -> Option<Scalar> {
    scalar(ty).filter(|scalar| scalar.bytes <= 8 && scalar.family != Family::WideChar)
}

pub fn is_array(ty: Ty) -> bool {
    matches!(ty.canonical().kind(), CXType_ConstantArray | CXType_IncompleteArray)
}

pub fn is_reference(ty: Ty) -> bool {
    matches!(ty.canonical().kind(), CXType_LValueReference | CXType_RValueReference)
}

/// What is left without pointers, references and extents.
pub fn leaf(ty: Ty) -> Ty {
    let ty = ty.canonical();
    match ty.kind() {
        _ if is_array(ty) => leaf(ty.element()),
        CXType_Pointer | CXType_LValueReference | CXType_RValueReference => leaf(ty.pointee()),
        _ => ty,
    }
}

/// An array counts as const if its elements are.
pub fn is_const(ty: Ty) -> bool {
    ty.canonical().is_const() || is_array(ty) && is_const(ty.canonical().element())
}

pub fn qualifiers(ty: Ty) -> Qualifiers {
    let ty = ty.canonical();
    Qualifiers {
        is_const: ty.is_const(),
        is_volatile: ty.is_volatile(),
        is_restrict: ty.is_restrict(),
    }
}

pub fn indirection(ty: Ty) -> Option<Indirection> {
    match ty.canonical().kind() {
        CXType_Pointer => Some(Indirection::Pointer),
        CXType_LValueReference => Some(Indirection::Reference),
        CXType_RValueReference => Some(Indirection::RvalueReference),
        _ => None,
    }
}

/// A parameter's type, after arrays and functions have become pointers.
pub fn decayed(ty: Type) -> Type {
    match ty.shape {
        Shape::Array(element, _) => Type::pointer_to(*element),
        Shape::Function(_) => Type::pointer_to(ty),
        _ => Type { qualifiers: Qualifiers::default(), ..ty },
    }
}

fn inexpressible(ty: Ty) -> Reason {
    Reason::new(
        format!("Rust has no type for `{}`", spellings::unqualified(ty)),
        "reach it through a function or a type that does without that one",
    )
}

/// How a declaration uses a type.
#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    /// A record is read at once.
    Value,
    /// A record is read later, since it may lead back to the one that is being read.
    Mention,
}

/// A type without its typedefs.
struct Bare<'u> {
    ty: Ty<'u>,
    /// One of those was `size_t` or the like.
    is_size: bool,
}

impl<'u> Reader<'u> {
    /// `hint` says how to name an unnamed type that `ty` leads to.
    pub fn translate(&mut self, ty: Ty<'u>, usage: Use, hint: Option<&Hint>) -> Outcome<Type> {
        let (bare, inward) = (self.without_typedefs(ty), || hint.map(Hint::inward));
        let shape = match bare.ty.kind() {
            CXType_Void => Shape::Void,
            CXType_ConstantArray | CXType_IncompleteArray => {
                let element = self.translate(bare.ty.element(), usage, inward().as_ref())?;
                Shape::Array(Box::new(element), bare.ty.length())
            }
            CXType_FunctionProto | CXType_FunctionNoProto => {
                Shape::Function(Box::new(self.function_type(bare.ty)?))
            }
            CXType_Record | CXType_Enum => self.named(ty.canonical(), usage, hint)?,
            _ => match (indirection(ty), scalar(ty)) {
                (Some(indirection), _) => {
                    let target =
                        self.translate(bare.ty.pointee(), Use::Mention, inward().as_ref())?;
                    Shape::Pointer(indirection, Box::new(target))
                }
                (_, Some(scalar)) if bare.is_size => Shape::Size(scalar),
                (_, Some(scalar)) => Shape::Scalar(scalar),
                _ => return Err(inexpressible(ty)),
            },
        };
        let mut translated = Type::from(shape);
        translated.typedef = self.kept_typedef(ty, &translated);
        translated.qualify(qualifiers(ty));
        Ok(translated)
    }

    pub fn parameter(&mut self, ty: Ty<'u>) -> Outcome<Type> {
        if ty.canonical().kind() == CXType_VariableArray {
            let mut element = self.translate(ty.canonical().element(), Use::Mention, None)?;
            element.qualify(qualifiers(ty));
            return Ok(Type::pointer_to(element));
        }
        let usage = if is_array(ty) { Use::Mention } else { Use::Value };
        self.translate(ty, usage, None).map(decayed)
    }

    fn without_typedefs(&mut self, mut ty: Ty<'u>) -> Bare<'u> {
        const SIZES: [&str; 5] = ["size_t", "uintptr_t", "ssize_t", "ptrdiff_t", "intptr_t"];
        let canonical = ty.canonical();
        while ty.kind() != canonical.kind() {
            let typedef = ty.declaration().filter(|cursor| {
                matches!(cursor.kind(), CXCursor_TypedefDecl | CXCursor_TypeAliasDecl)
            });
            ty = match typedef {
                _ if ty.kind() == CXType_Elaborated => ty.named(),
                Some(typedef)
                    if SIZES.contains(&&*typedef.name()) && typedef.is_in_system_header() =>
                {
                    return Bare { ty: canonical, is_size: true };
                }
                Some(typedef) => {
                    self.mentioned_typedef(typedef);
                    typedef.aliased()
                }
                None => canonical,
            };
        }
        Bare { ty, is_size: false }
    }

    /// The type of a function that is reached through a pointer.
    fn function_type(&mut self, ty: Ty<'u>) -> Outcome<Signature> {
        let mut signature = self.signature(ty, &ty.parameters())?;
        let exceptions = ty.canonical().exception_kind();
        signature.is_noexcept = exceptions == CXCursor_ExceptionSpecificationKind_BasicNoexcept;
        // How a record is passed is not known until its last field has been read.
        let is_open = |ty: &Type| {
            ty.tag().is_some_and(|tag| matches!(self.outlines.get(&tag.id), Some(None)))
        };
        signature.is_only_an_address =
            ty.convention() != CXCallingConv_C || signature.types().into_iter().any(is_open);
        Ok(signature)
    }

    /// `parameters` are the function's, with the typedefs that its declaration uses.
    pub fn signature(&mut self, function: Ty<'u>, parameters: &[Ty<'u>]) -> Outcome<Signature> {
        let signature = Signature {
            parameters: parameters.iter().map(|ty| self.parameter(*ty)).collect::<Outcome<_>>()?,
            result: self.translate(function.result(), Use::Value, None)?,
            // C's `int f()` counts as `int f(void)`, which it is in C++.
            is_variadic: function.is_variadic()
                && function.canonical().kind() == CXType_FunctionProto,
            is_noexcept: false,
            is_only_an_address: false,
        };
        let is_incomplete = |ty: &Ty| ty.canonical().kind() == CXType_Record && ty.size().is_none();
        match parameters.iter().copied().chain([function.result()]).find(is_incomplete) {
            Some(ty) => Err(Reason::new(
                format!(
                    "it takes or returns `{}`, which its file does not define",
                    spellings::unqualified(ty)
                ),
                "include that type's header",
            )),
            None => Ok(signature),
        }
    }

    fn named(&mut self, ty: Ty<'u>, usage: Use, hint: Option<&Hint>) -> Outcome<Shape> {
        let (tag, cursor) =
            self.tag(ty, hint).zip(ty.declaration()).ok_or_else(|| inexpressible(ty))?;
        let is_enum = ty.kind() == CXType_Enum;
        if tag.id.entity == Entity::SharedTag {
            self.shared_type(cursor, &tag);
        } else if is_enum {
            self.enumeration(cursor, &tag);
        } else if usage == Use::Value {
            self.record(ty, &tag);
        } else if !self.outlines.contains_key(&tag.id) {
            self.pointees.push(Pointee { ty, tag: tag.clone() });
        }
        Ok(if is_enum { Shape::Enum(Box::new(tag)) } else { Shape::Record(Box::new(tag)) })
    }

    /// Adds the record or enum that `cursor` declares in a listed file.
    pub fn listed_type(&mut self, cursor: Cursor<'u>) {
        let translated = self.translate(cursor.ty().canonical(), Use::Value, None).ok();
        let tag = translated.as_ref().and_then(Type::tag);
        if let Some(decl) = tag.and_then(|tag| self.known(tag.id)) {
            decl.role = Role::Listed;
        }
    }
}
