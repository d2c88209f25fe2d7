//! Enums whose enumerators Rust has as constants of their own.

use super::identifiers;
use crate::model::flatten;
use crate::model::{
    Claim, Decl, Entity, Enum, EnumForm, EnumScope, EnumValue, Enumerator, Id, Kind, Scalar,
};

/// An unnamed enum is only a list of constants, which C++ promotes to `int` where they fit.
pub fn make_unnamed_ones_integers(decls: &mut Vec<Decl>) {
    for decl in decls.iter_mut() {
        if let Kind::Enum(facts @ Enum { is_unnamed: true, .. }) = &mut decl.kind {
            let fit = facts.values.iter().all(|value| i32::try_from(value.value).is_ok());
            let is_int = fit && facts.scalar().bytes == 4 && !facts.is_fixed;
            facts.form =
                EnumForm::Integer(if is_int { Scalar::I32.into() } else { facts.integer.clone() });
        }
    }
    add_enumerators(decls, |facts| facts.is_unnamed);
}

/// Gives each enumerator of the chosen enums a declaration of its own, just before its enum.
pub fn add_enumerators(decls: &mut Vec<Decl>, is_chosen: impl Fn(&Enum) -> bool) {
    for decl in std::mem::take(decls) {
        if let Kind::Enum(facts) = &decl.kind
            && is_chosen(facts)
        {
            decls.extend(facts.values.iter().map(|value| enumerator(&decl, facts, value)));
        }
        decls.push(decl);
    }
}

fn enumerator(owner: &Decl, facts: &Enum, value: &EnumValue) -> Decl {
    let name = match &facts.scope {
        EnumScope::Named(scope) => format!("{scope}{}", value.name),
        EnumScope::UnnamedClass => format!("{}::{}", identifiers::of_tag(&facts.tag), value.name),
    };
    Decl {
        place: value.place.clone(),
        docs: value.docs.clone(),
        owner: Some(owner.id),
        unit: owner.unit,
        kind: Kind::Enumerator(Enumerator { value: value.value }),
        claim: Claim { name: flatten(&name), ..Claim::default() },
        ..Decl::new(Id::new(Entity::Enumerator, &name), name)
    }
}
