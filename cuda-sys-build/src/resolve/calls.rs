//! Chooses how Rust calls each host function and constructor, or why it cannot.

use crate::model::{
    Call, Construction, Constructor, Decl, Function, Kind, Layouts, Linkage, Reason, Role, Shape,
};

/// `preferred` is for an `extern "C"` function that can be called in both ways.
pub fn choose(decls: &mut [Decl], layouts: &Layouts, preferred: Call) {
    for decl in decls {
        match &mut decl.kind {
            // It is there only to be compared with another file's declaration.
            Kind::Function(function) if decl.role != Role::Listed => function.call = Call::Direct,
            Kind::Function(function) => match call(function, decl.linkage, layouts, preferred) {
                Ok(call) => function.call = call,
                Err(reason) => decl.leave_out(reason),
            },
            Kind::Constructor(Constructor { tag, construction })
                if *construction != Construction::Trivial
                    && !layouts.traits.get(&tag.id).is_some_and(|traits| traits.is_movable) =>
            {
                let cause = "it holds a library's object that may not survive being moved";
                decl.left_out = Some(Reason::new(cause, Constructor::HELP));
            }
            _ => {}
        }
    }
}

fn call(
    function: &Function,
    linkage: Linkage,
    layouts: &Layouts,
    preferred: Call,
) -> Result<Call, Reason> {
    let signature = &function.signature;
    let can_be_direct = linkage == Linkage::External && layouts.is_plain(signature);
    if can_be_direct && (signature.is_variadic || function.is_c && preferred == Call::Direct) {
        return Ok(Call::Direct);
    }
    if signature.is_variadic {
        return Err(Reason::new(
            "C++ cannot pass on its `...`, and Rust cannot call it directly",
            "call it from a C++ function with fixed parameters",
        ));
    }
    let uncopied = signature.types().into_iter().find(|ty| !layouts.traits_of(ty).is_copy);
    match uncopied.map(|ty| &ty.shape) {
        Some(Shape::Record(tag)) => Err(Reason::new(
            format!(
                "it takes or returns `{}` by value, which only C++ can copy and destroy",
                tag.name
            ),
            "call it from a C++ function that takes plain data or pointers",
        )),
        _ => Ok(Call::ThroughCpp),
    }
}
