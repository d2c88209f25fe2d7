//! Chooses how Rust calls each host function, method and constructor, or why it cannot.

use crate::model::{
    Call, Constructor, Decl, Function, Instance, Kind, Layouts, Linkage, Method, Passing, Port,
    Reason, Returning, Role, Sequence, Signature, Tag, Type,
};

/// `preferred` is the way to call a function that allows it. Any other is called through C++.
pub fn choose(decls: &mut [Decl], layouts: &Layouts, preferred: Call) {
    for decl in decls {
        let is_prototype = !decl.is_definition && decl.linkage == Linkage::External;
        let may_have_guard = preferred == Call::ThroughGuard && is_prototype && !decl.is_main();
        let outcome = match &mut decl.kind {
            // An unlisted function is there only to be compared with another file's declaration,
            // and needs no glue.
            Kind::Function(function) if decl.role != Role::Listed => {
                function.call = Call::Direct;
                Ok(())
            }
            Kind::Function(function) if is_direct(function, decl.linkage, layouts, preferred) => {
                function.call = Call::Direct;
                Ok(())
            }
            Kind::Function(function) if may_have_guard && fits_guard(&function.signature) => {
                function.call = Call::ThroughGuard;
                Ok(())
            }
            Kind::Function(function)
            | Kind::HostInstance(Instance { function, .. })
            | Kind::Method(Method { function, .. })
            | Kind::Port(Port { function, .. }) => through_cpp(function, layouts),
            Kind::Kernel(function) | Kind::Instance(Instance { function, .. }) => {
                check_launch(function, layouts)
            }
            Kind::Sequence(sequence) => check_elements(sequence, layouts),
            Kind::Constructor(Constructor { tag, .. }) => {
                decl.left_out = without_default(tag, layouts).or(decl.left_out.take());
                Ok(())
            }
            _ => Ok(()),
        };
        outcome.unwrap_or_else(|reason| decl.leave_out(reason));
    }
}

fn is_direct(function: &Function, linkage: Linkage, layouts: &Layouts, preferred: Call) -> bool {
    let signature = &function.signature;
    let can_be = linkage == Linkage::External && layouts.is_plain(signature);
    can_be && (signature.is_variadic || function.is_c && preferred == Call::Direct)
}

/// A guard is compiled without the user's headers, and so knows no record.
fn fits_guard(signature: &Signature) -> bool {
    !signature.is_variadic && !signature.types().into_iter().any(Type::is_record)
}

fn through_cpp(function: &mut Function, layouts: &Layouts) -> Result<(), Reason> {
    let signature = &function.signature;
    if signature.is_variadic {
        return Err(Reason::new(
            "C++ cannot pass on its `...`, and Rust cannot call it directly",
            "call it from a C++ function with fixed parameters",
        ));
    }
    function.passing = signature.parameters.iter().map(|ty| passing(ty, layouts)).collect();
    function.returning = match passing(&signature.result, layouts) {
        Passing::Direct => Returning::Direct,
        Passing::Data => Returning::Data,
        Passing::Copied | Passing::Moved => Returning::Boxed,
    };
    Ok(())
}

fn passing(ty: &Type, layouts: &Layouts) -> Passing {
    match layouts.traits_of(ty) {
        _ if !ty.is_record() => Passing::Direct,
        traits if traits.is_copy => Passing::Data,
        traits if traits.has_copy_constructor => Passing::Copied,
        _ => Passing::Moved,
    }
}

fn check_elements(sequence: &Sequence, layouts: &Layouts) -> Result<(), Reason> {
    let traits = layouts.traits_of(&sequence.element);
    if traits.is_copy && traits.is_data {
        return Ok(());
    }
    Err(Reason::new("its elements are not plain data", Sequence::HELP))
}

/// Why a record can have no `Default`, if it is boxed.
fn without_default(tag: &Tag, layouts: &Layouts) -> Option<Reason> {
    if layouts.traits.get(&tag.id).is_some_and(|traits| traits.is_copy) {
        return None;
    }
    let help = format!(
        "call a `new`, which leaves it where C++ builds it, and which `.methods(\"{}\")` in \
        build.rs gives it. A vector or a string has `from_slice`",
        tag.name
    );
    let cause = "it needs its destructor or points into itself, or may not survive being moved for another reason";
    Some(Reason::new(cause, help))
}

/// A launch from Rust passes an argument's bytes, where `<<<>>>` passes those of a copy.
fn check_launch(kernel: &Function, layouts: &Layouts) -> Result<(), Reason> {
    let mut parameters = kernel.signature.parameters.iter();
    let Some(tag) = parameters.find(|ty| layouts.traits_of(ty).has_copy_code).and_then(Type::tag)
    else {
        return Ok(());
    };
    Err(Reason::new(
        format!(
            "it takes a `{}` by value, and `launch!` cannot run that class's copy constructor",
            tag.name
        ),
        "launch it from a C++ function; or if a copy of the bytes will do, make that constructor `= default`",
    ))
}
