//! A C++ type, as a tree.

use nanoserde::{DeBin, SerBin};

use super::{Entity, Id, Reach, Tag};

#[derive(Clone, Debug, PartialEq, Eq, Hash, SerBin, DeBin)]
pub struct Type {
    pub shape: Shape,
    /// An array has no qualifiers of its own. They are on its elements.
    pub qualifiers: Qualifiers,
    /// The typedef that it was written with, if it leads to a type that has no name, or if it is
    /// a handle of the runtime, such as `cudaStream_t`.
    pub typedef: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, SerBin, DeBin)]
pub enum Shape {
    Void,
    Scalar(Scalar),
    /// An integer that was written `size_t`, `ptrdiff_t` or the like.
    Size(Scalar),
    Pointer(Indirection, Box<Type>),
    /// An array's element and length. It has no length if it was written `[]`.
    Array(Box<Type>, Option<u64>),
    Function(Box<Signature>),
    Record(Box<Tag>),
    Enum(Box<Tag>),
    /// In a template: its parameter with this number.
    Parameter(usize),
    /// In a template: a class template with these arguments.
    Applied(Id, Vec<Type>),
    /// In a class template: the class itself.
    This,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, SerBin, DeBin)]
pub struct Qualifiers {
    pub is_const: bool,
    pub is_volatile: bool,
    pub is_restrict: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, SerBin, DeBin)]
pub enum Indirection {
    Pointer,
    Reference,
    RvalueReference,
    /// A `CppBox`. Only Rust's side of a signature has it.
    Owner,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, SerBin, DeBin)]
pub struct Signature {
    /// Arrays and functions have become pointers, and top-level qualifiers are gone.
    pub parameters: Vec<Type>,
    pub result: Type,
    pub is_variadic: bool,
    pub is_noexcept: bool,
    /// Whether Rust may not call such a function through a pointer, whatever its types are.
    pub is_only_an_address: bool,
}

impl Signature {
    /// The types of the parameters, and then that of the result.
    pub fn types(&self) -> Vec<&Type> {
        self.parameters.iter().chain([&self.result]).collect()
    }
}

/// A built-in type, with its size and sign on the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, SerBin, DeBin)]
pub struct Scalar {
    pub family: Family,
    pub bytes: u8,
    pub is_signed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, SerBin, DeBin)]
pub enum Family {
    Bool,
    /// Plain `char`, whose sign depends on the target.
    Char,
    /// `signed char` and `unsigned char`.
    Byte,
    Short,
    Int,
    Long,
    LongLong,
    Int128,
    /// `char16_t` and `char32_t`.
    Unicode,
    WideChar,
    /// `float` and `double`.
    Float,
}

impl Scalar {
    pub const I32: Self = Self::integer(4, true);
    pub const U32: Self = Self::integer(4, false);

    /// The integer that has this size on every target.
    pub const fn integer(bytes: u8, is_signed: bool) -> Self {
        let family = match bytes {
            1 => Family::Byte,
            2 => Family::Short,
            4 => Family::Int,
            8 => Family::LongLong,
            _ => Family::Int128,
        };
        Self { family, bytes, is_signed }
    }
}

impl From<Shape> for Type {
    fn from(shape: Shape) -> Self {
        Self { shape, qualifiers: Qualifiers::default(), typedef: None }
    }
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Self {
        Shape::Scalar(scalar).into()
    }
}

impl From<Tag> for Type {
    fn from(record: Tag) -> Self {
        Shape::Record(Box::new(record)).into()
    }
}

impl Type {
    pub fn pointer_to(target: Self) -> Self {
        Shape::Pointer(Indirection::Pointer, Box::new(target)).into()
    }

    pub fn is_void(&self) -> bool {
        self.shape == Shape::Void
    }

    pub fn is_record(&self) -> bool {
        matches!(self.shape, Shape::Record(_))
    }

    /// Whether it points to a struct of `cuda_sys`.
    pub fn is_runtime_handle(&self) -> bool {
        matches!(&self.shape, Shape::Pointer(Indirection::Pointer, target)
            if target.tag().is_some_and(|tag| tag.id.entity == Entity::SharedTag))
    }

    pub fn is_reference(&self) -> bool {
        matches!(
            self.shape,
            Shape::Pointer(Indirection::Reference | Indirection::RvalueReference, _)
        )
    }

    /// An array counts as const if its elements are.
    pub fn is_const(&self) -> bool {
        self.without_extents().qualifiers.is_const
    }

    /// The type itself, or an array's innermost element.
    pub fn without_extents(&self) -> &Self {
        match &self.shape {
            Shape::Array(element, _) => element.without_extents(),
            _ => self,
        }
    }

    /// Adds qualifiers as C++ does: to an array's elements.
    pub fn qualify(&mut self, more: Qualifiers) {
        if let Shape::Array(element, _) = &mut self.shape {
            return element.qualify(more);
        }
        self.qualifiers.is_const |= more.is_const;
        self.qualifiers.is_volatile |= more.is_volatile;
        self.qualifiers.is_restrict |= more.is_restrict;
    }

    pub fn scalar(&self) -> Option<Scalar> {
        match self.shape {
            Shape::Scalar(scalar) | Shape::Size(scalar) => Some(scalar),
            _ => None,
        }
    }

    /// The signature of a function type, or of the function that the type points to.
    pub fn pointed_function(&self) -> Option<&Signature> {
        let target = if let Shape::Pointer(_, target) = &self.shape { target } else { self };
        if let Shape::Function(signature) = &target.shape { Some(signature) } else { None }
    }

    pub fn tag(&self) -> Option<&Tag> {
        match &self.shape {
            Shape::Record(tag) | Shape::Enum(tag) => Some(tag),
            _ => None,
        }
    }

    /// Calls `visitor` for the type and for each type in it.
    pub fn visit(&self, visitor: &mut dyn FnMut(&Self)) {
        visitor(self);
        match &self.shape {
            Shape::Pointer(_, inner) | Shape::Array(inner, _) => inner.visit(visitor),
            Shape::Function(signature) => signature.types().iter().for_each(|ty| ty.visit(visitor)),
            Shape::Applied(_, arguments) => arguments.iter().for_each(|ty| ty.visit(visitor)),
            _ => {}
        }
    }

    /// A copy in which `change` was applied to each type, the innermost first.
    pub fn changed(&self, change: &mut dyn FnMut(&mut Self)) -> Self {
        let mut copy = self.clone();
        copy.change(change);
        copy
    }

    fn change(&mut self, change: &mut dyn FnMut(&mut Self)) {
        match &mut self.shape {
            Shape::Pointer(_, inner) | Shape::Array(inner, _) => inner.change(change),
            Shape::Function(signature) => {
                signature.parameters.iter_mut().for_each(|ty| ty.change(change));
                signature.result.change(change);
            }
            Shape::Applied(_, arguments) => arguments.iter_mut().for_each(|ty| ty.change(change)),
            _ => {}
        }
        change(self);
    }

    /// Whether it depends on a template's arguments.
    pub fn is_dependent(&self) -> bool {
        let mut is_dependent = false;
        self.visit(&mut |part| {
            is_dependent |=
                matches!(part.shape, Shape::Parameter(_) | Shape::Applied(..) | Shape::This);
        });
        is_dependent
    }

    /// Where C++ code can name the type, which depends on the tag in it that is hardest to name.
    pub fn reach(&self) -> Reach {
        let mut reach = Reach::Open;
        self.visit(&mut |part| reach = reach.max(part.tag().map_or(Reach::Open, Tag::own_reach)));
        reach
    }
}
