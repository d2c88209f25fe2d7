//! Makes a library's declarations look like the runtime's in `cuda_sys`.

use super::enums;
use crate::model::{Constant, Decl, Entity, Enum, EnumForm, Kind, Scalar, Type, Value};

pub fn apply(decls: &mut Vec<Decl>, is_driver_api: bool) {
    enums::add_enumerators(decls, |facts| !facts.is_unnamed);
    for decl in decls {
        let may_be_flag =
            is_driver_api && decl.id.entity == Entity::Macro && decl.name != "CUDA_VERSION";
        match &mut decl.kind {
            Kind::Enum(facts) if !facts.is_unnamed => facts.form = enum_form(facts),
            // C's `int` converts silently, and the driver takes its flags as `unsigned`.
            Kind::Constant(constant) if may_be_flag && is_nonnegative_int(constant) => {
                constant.retyped = Some(Scalar::U32.into());
            }
            _ => {}
        }
    }
}

fn enum_form(facts: &Enum) -> EnumForm {
    let mut zeros = facts.values.iter().filter(|value| value.value == 0);
    match zeros.any(|zero| zero.name.to_lowercase().ends_with("success")) {
        true => EnumForm::Status,
        false => EnumForm::Printing,
    }
}

fn is_nonnegative_int(constant: &Constant) -> bool {
    constant.ty.as_ref().and_then(Type::scalar) == Some(Scalar::I32)
        && matches!(constant.value, Value::Integer(0..))
}
