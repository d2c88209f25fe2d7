//! Whether two files' declarations of one entity say the same.

use crate::model::{
    Base, Bitfield, ClassTemplate, Constant, Decl, Enum, Family, Field, Function, Kind, Linkage,
    Member, Record, Shape, Type, Variable,
};

/// Whether the declarations agree. One that knows too little to disagree, such as a forward
/// declaration, always does.
pub fn agree(a: &Decl, b: &Decl) -> bool {
    let is_same_place = a.place.is_same(&b.place);
    // Two files may each have a static function of their own with this name.
    let can_be_one = is_same_place || [a.linkage, b.linkage] == [Linkage::External; 2];
    let are_definitions = a.is_definition && b.is_definition;
    match (&a.kind, &b.kind) {
        _ if !a.is_kept() || !b.is_kept() => true,
        (Kind::Kernel(a), Kind::Kernel(b)) | (Kind::Function(a), Kind::Function(b)) => {
            can_be_one && functions(a, b)
        }
        (Kind::Method(a), Kind::Method(b)) => is_same_place && functions(&a.function, &b.function),
        (Kind::Port(a), Kind::Port(b)) => functions(&a.function, &b.function),
        (Kind::Instance(a), Kind::Instance(b)) => can_be_one && functions(&a.function, &b.function),
        (Kind::HostInstance(a), Kind::HostInstance(b)) => {
            (can_be_one || !are_definitions) && functions(&a.function, &b.function)
        }
        (Kind::Variable(a), Kind::Variable(b)) => variables(a, b, is_same_place),
        (Kind::Constant(a), Kind::Constant(b)) => constants(a, b),
        (Kind::Opaque(_), _) | (_, Kind::Opaque(_)) => true,
        (Kind::Record(a), Kind::Record(b)) => records(a, b),
        (Kind::ClassTemplate(a), Kind::ClassTemplate(b)) => class_templates(a, b),
        (Kind::Enum(a), Kind::Enum(b)) => enums(a, b),
        (Kind::Enumerator(a), Kind::Enumerator(b)) => a.value == b.value,
        (Kind::Alias(a), Kind::Alias(b)) => types(&a.target, &b.target),
        (Kind::Rename(a), Kind::Rename(b)) => a.function_name == b.function_name,
        // For the other kinds, the id or the owner says all there is to compare.
        (a, b) => std::mem::discriminant(a) == std::mem::discriminant(b),
    }
}

/// Whether the lists are equally long, and each pair of their items is the `same`.
fn each<T>(a: &[T], b: &[T], same: impl Fn(&T, &T) -> bool) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
}

/// Whether the types are the same, whatever typedefs they were written with.
fn types(a: &Type, b: &Type) -> bool {
    let mut without_typedef = |part: &mut Type| {
        part.typedef = None;
        match &mut part.shape {
            Shape::Size(scalar) => part.shape = Shape::Scalar(*scalar),
            Shape::Function(signature) => signature.is_only_an_address = false,
            _ => {}
        }
    };
    a == b || a.changed(&mut without_typedef) == b.changed(&mut without_typedef)
}

fn optional_types(a: &Option<Type>, b: &Option<Type>) -> bool {
    each(a.as_slice(), b.as_slice(), types)
}

/// A comparison, or `true`, is an `int` in C and a `bool` in C++.
fn constants(a: &Constant, b: &Constant) -> bool {
    let family = |constant: &Constant| Some(constant.ty.as_ref()?.scalar()?.family);
    let is_truth = matches!(
        (family(a), family(b)),
        (Some(Family::Bool), Some(Family::Int)) | (Some(Family::Int), Some(Family::Bool))
    );
    a.value == b.value && (is_truth || optional_types(&a.ty, &b.ty))
}

fn functions(a: &Function, b: &Function) -> bool {
    let (a, b) = (&a.signature, &b.signature);
    a.is_variadic == b.is_variadic && each(&a.types(), &b.types(), |a, b| types(a, b))
}

fn variables(a: &Variable, b: &Variable, is_same_place: bool) -> bool {
    let has_no_length = |variable: &Variable| matches!(variable.ty.shape, Shape::Array(_, None));
    let can_be_one = is_same_place || a.symbol.is_some() && b.symbol.is_some();
    has_no_length(a) || has_no_length(b) || can_be_one && types(&a.ty, &b.ty)
}

fn records(a: &Record, b: &Record) -> bool {
    let bases = |a: &Base, b: &Base| a.offset == b.offset && types(&a.ty, &b.ty);
    (a.extent, a.is_copyable, a.has_destructor) == (b.extent, b.is_copyable, b.has_destructor)
        && each(&a.members, &b.members, members)
        && each(&a.bases, &b.bases, bases)
}

fn members(a: &Member, b: &Member) -> bool {
    match (a, b) {
        (Member::Field(a), Member::Field(b)) | (Member::Anonymous(a), Member::Anonymous(b)) => {
            fields(a, b)
        }
        (Member::Bits(a), Member::Bits(b)) => each(a, b, bitfields),
        _ => false,
    }
}

fn fields(a: &Field, b: &Field) -> bool {
    (&a.name, a.offset, a.extent) == (&b.name, b.offset, b.extent) && optional_types(&a.ty, &b.ty)
}

fn bitfields(a: &Bitfield, b: &Bitfield) -> bool {
    (&a.name, a.offset, a.width) == (&b.name, b.offset, b.width) && optional_types(&a.ty, &b.ty)
}

fn class_templates(a: &ClassTemplate, b: &ClassTemplate) -> bool {
    each(&a.fields, &b.fields, |a, b| a.name == b.name && types(&a.ty, &b.ty))
}

fn enums(a: &Enum, b: &Enum) -> bool {
    let is_only_declared = a.values.is_empty() || b.values.is_empty();
    is_only_declared
        || a.scalar() == b.scalar()
            && each(&a.values, &b.values, |a, b| (&a.name, a.value) == (&b.name, b.value))
}
