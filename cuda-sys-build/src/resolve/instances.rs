//! Lets a kernel template's generic function find the instances that Rust's generics can spell.

use std::collections::{HashMap, HashSet};

use super::rust_types::RustTypes;
use crate::model::{
    Argument, Decl, Family, Id, Implementation, Instance, KernelTemplate, Kind, Library, Scalar,
    Shape, Type,
};

pub fn connect(library: &mut Library) {
    let Library { decls, layouts, generics, implementations, .. } = library;
    let rust = RustTypes { layouts, generics };
    open_parameters(decls, &rust);

    let kept: HashMap<Id, &Decl> =
        decls.iter().filter(|decl| decl.is_kept()).map(|decl| (decl.id, decl)).collect();
    let mut instances: Vec<(&Decl, &Instance)> = Vec::new();
    for decl in decls.iter().filter(|decl| decl.is_kept()) {
        if let Kind::Instance(instance) = &decl.kind {
            instances.push((decl, instance));
        }
    }
    // Of two that are one in Rust, the shorter name wins: `long` over `long long`.
    instances.sort_by_key(|(decl, _)| decl.name.len());

    let mut taken = HashSet::new();
    for (decl, instance) in instances {
        let Some(direct) = implementation(decl.id, instance, &kept, &rust) else { continue };
        let as_sizes = with_sizes(&direct);
        for one in [direct, as_sizes] {
            let arguments = changed(&one.arguments, |ty| rust.normal(ty));
            if taken.insert((instance.template, arguments)) {
                implementations.entry(instance.template).or_default().push(one);
            }
        }
    }
}

/// Has the instances state each parameter that Rust derives for none of them, as it cannot derive
/// a `Span<const T>`.
fn open_parameters(decls: &mut [Decl], rust: &RustTypes) {
    let mut instances: HashMap<Id, Vec<Instance>> = HashMap::new();
    for decl in decls.iter().filter(|decl| decl.is_kept()) {
        if let Kind::Instance(instance @ Instance { arguments: Some(_), .. }) = &decl.kind {
            instances.entry(instance.template).or_default().push(instance.clone());
        }
    }
    for decl in decls {
        let Kind::KernelTemplate(template) = &mut decl.kind else { continue };
        for (number, parameter) in template.parameters.iter_mut().enumerate() {
            let is_derived = |ty: &Type, instance: &Instance| {
                let actual = instance.kernel.signature.parameters.get(number);
                actual.is_some_and(|it| {
                    derives(ty, instance.arguments.as_deref().unwrap_or_default(), it, rust)
                })
            };
            parameter.ty.take_if(|ty| {
                let is_never = instances
                    .get(&decl.id)
                    .is_some_and(|all| !all.iter().any(|it| is_derived(ty, it)));
                is_never || !rust.generics.can_spell(ty)
            });
        }
    }
}

/// Whether Rust makes `actual` of a template's parameter `pattern`, given these arguments.
fn derives(pattern: &Type, arguments: &[Argument], actual: &Type, rust: &RustTypes) -> bool {
    let types: Vec<Option<&Type>> = arguments.iter().map(Argument::ty).collect();
    !pattern.is_dependent() || rust.is_instance(actual, pattern, &types)
}

fn implementation(
    id: Id,
    instance: &Instance,
    kept: &HashMap<Id, &Decl>,
    rust: &RustTypes,
) -> Option<Implementation> {
    let Kind::KernelTemplate(template) = &kept.get(&instance.template)?.kind else { return None };
    let arguments = instance.arguments.clone()?;
    let mut are_kept = true;
    for ty in arguments.iter().filter_map(Argument::ty) {
        ty.visit(&mut |part| are_kept &= part.tag().is_none_or(|tag| kept.contains_key(&tag.id)));
    }
    let parameters = instance.kernel.signature.parameters.clone();
    let implementation = Implementation { instance: id, arguments, parameters };
    (are_kept && fits(&implementation, template, rust)).then_some(implementation)
}

/// Whether Rust derives the instance's own signature from the template and these arguments.
fn fits(implementation: &Implementation, template: &KernelTemplate, rust: &RustTypes) -> bool {
    let Implementation { arguments, parameters, .. } = implementation;
    let are_types = template.generics.iter().map(|generic| generic.constant.is_none());
    let patterns = template.parameters.iter().map(|parameter| parameter.ty.as_ref());
    are_types.eq(arguments.iter().map(|argument| argument.ty().is_some()))
        && patterns.len() == parameters.len()
        && patterns
            .zip(parameters)
            .all(|(pattern, actual)| pattern.is_none_or(|ty| derives(ty, arguments, actual, rust)))
}

/// An instance does not remember that its `unsigned long` was written `size_t`, so Rust may give
/// `usize` too.
fn with_sizes(direct: &Implementation) -> Implementation {
    let as_size = |ty: &Type| {
        ty.changed(&mut |part| {
            if let Shape::Scalar(scalar @ Scalar { family: Family::Long, bytes: 8, .. }) =
                part.shape
            {
                part.shape = Shape::Size(scalar);
            }
        })
    };
    Implementation {
        instance: direct.instance,
        arguments: changed(&direct.arguments, as_size),
        parameters: direct.parameters.iter().map(as_size).collect(),
    }
}

fn changed(arguments: &[Argument], change: impl Fn(&Type) -> Type) -> Vec<Argument> {
    let one = |argument: &Argument| {
        argument.ty().map_or(argument.clone(), |ty| Argument::Type(change(ty)))
    };
    arguments.iter().map(one).collect()
}
