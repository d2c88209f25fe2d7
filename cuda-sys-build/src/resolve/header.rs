//! How the declarations of `Build::header` differ from those of `Build::source`.
//!
//! They have the names and the types that bindgen gives them, and programs rely on that.

use std::collections::HashMap;

use crate::model::{
    Constant, ConstantForm, Decl, Entity, Enum, EnumForm, EnumScope, Family, Id, Kind, Linkage,
    Rank, Scalar, Type, Value, Variable, identifier,
};

/// The unnamed enums, by their ids.
type Unnamed = HashMap<Id, Enum>;

pub fn apply(decls: &mut [Decl]) {
    let unnamed = decls.iter().filter_map(|decl| match &decl.kind {
        Kind::Enum(facts) if facts.is_unnamed => Some((decl.id, facts.clone())),
        _ => None,
    });
    let unnamed: Unnamed = unnamed.collect();
    for decl in decls {
        // A `const char *` is its first text, though C could point it elsewhere.
        if let Kind::Variable(Variable { first_text: Some(text), .. }) = &decl.kind {
            decl.kind = Kind::Constant(text.clone());
        }
        change_claim(decl, &unnamed);
        match &mut decl.kind {
            Kind::Constant(constant) => constant.form = constant_form(constant, &unnamed),
            Kind::Enum(facts) if facts.is_unnamed => facts.form = unnamed_enum_form(facts),
            Kind::Record(record) => record.wraps_flexible_arrays = true,
            Kind::ClassTemplate(template) => template.has_phantoms = true,
            _ => {}
        }
    }
}

fn change_claim(decl: &mut Decl, unnamed: &Unnamed) {
    // Overloads are numbered by the order of the headers, however the files include them.
    let offset = decl.place.path.last().copied().unwrap_or_default();
    decl.claim.turn =
        decl.place.listed_as.map(|header| u64::from(header) << 32 | u64::from(offset));

    // What bindgen does not declare must not take a name from what it does.
    match (decl.id.entity, &decl.kind) {
        (Entity::Function, _) if decl.linkage == Linkage::External || decl.is_main() => {
            decl.claim.rank = Rank::Plain;
        }
        (Entity::Function, _) => decl.claim.rank = Rank::Later,
        (Entity::Variable, Kind::Constant(_)) => {}
        (Entity::Variable, _) => decl.claim.rank = Rank::IfFree,
        _ => {}
    }

    // A namespace is no prefix of an unnamed enum's constants.
    if let Kind::Enumerator(enumerator) = &decl.kind
        && let Some(owner) = decl.owner.and_then(|owner| unnamed.get(&owner))
        && matches!(owner.scope, EnumScope::Namespace(_))
    {
        decl.claim.name = identifier(&enumerator.name);
    }
}

fn unnamed_enum_form(facts: &Enum) -> EnumForm {
    match facts.scope {
        EnumScope::Global => EnumForm::Integer(facts.integer.clone()),
        _ => EnumForm::Newtype,
    }
}

fn constant_form(constant: &Constant, unnamed: &Unnamed) -> ConstantForm {
    let Some(ty) = &constant.ty else { return ConstantForm::Bytes };
    match ty.tag().and_then(|tag| unnamed.get(&tag.id)) {
        Some(facts) => ConstantForm::As(facts.integer.clone()),
        None if constant.is_literal => ConstantForm::As(literal_type(&constant.value, ty).into()),
        None => ConstantForm::AsInC,
    }
}

/// For a macro that bindgen can evaluate, the value decides and not C's type.
fn literal_type(value: &Value, ty: &Type) -> Scalar {
    let is_character = ty.scalar().is_some_and(|scalar| scalar.family == Family::Char);
    match *value {
        Value::Integer(0..) if is_character => Scalar::integer(1, false),
        Value::Integer(0..=0xFFFF_FFFF) => Scalar::U32,
        Value::Integer(0..) => Scalar::integer(8, false),
        Value::Integer(-0x8000_0000..) => Scalar::I32,
        Value::Integer(_) => Scalar::integer(8, true),
        _ => Scalar::F64,
    }
}
