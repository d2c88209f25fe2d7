//! Lets a template's generic function find the instances that Rust's generics can spell.

use std::collections::{HashMap, HashSet};

use super::rust_types::RustTypes;
use crate::model::{
    Argument, Decl, Family, FunctionTemplate, Id, Implementation, Instance, Kind, Library, Scalar,
    Shape, Signature, Type,
};

pub fn connect(library: &mut Library) {
    let Library { decls, layouts, generics, implementations, .. } = library;
    let rust = RustTypes { layouts, generics };
    let candidates = candidates(decls);
    for decl in decls.iter_mut().filter(|decl| decl.is_kept()) {
        let is_kernel = matches!(decl.kind, Kind::KernelTemplate(_));
        let (Kind::KernelTemplate(template) | Kind::HostTemplate(template)) = &mut decl.kind else {
            continue;
        };
        let instances = candidates.get(&decl.id).map_or(&[][..], Vec::as_slice);
        let matcher = Matcher { instances, is_kernel, rust: &rust };
        matcher.open_types(template);
        implementations.insert(decl.id, matcher.implementations(template));
    }
}

/// For each template, the instances whose arguments Rust has.
fn candidates(decls: &[Decl]) -> HashMap<Id, Vec<Implementation>> {
    let mut kept: Vec<&Decl> = decls.iter().filter(|decl| decl.is_kept()).collect();
    let ids: HashSet<Id> = kept.iter().map(|decl| decl.id).collect();
    // Two lines of `build.rs` may spell one instance.
    let mut symbols = HashSet::new();
    kept.retain(|decl| decl.function().is_some_and(|it| symbols.insert(&it.symbol)));

    let mut candidates: HashMap<Id, Vec<Implementation>> = HashMap::new();
    for decl in kept {
        let (Kind::Instance(instance) | Kind::HostInstance(instance)) = &decl.kind else {
            continue;
        };
        let Instance { function, template, arguments: Some(arguments), .. } = instance else {
            continue;
        };
        let mut are_kept = true;
        for ty in arguments.iter().filter_map(Argument::ty) {
            ty.visit(&mut |part| are_kept &= part.tag().is_none_or(|tag| ids.contains(&tag.id)));
        }
        let (arguments, signature) = (arguments.clone(), function.signature_in_rust());
        let candidate = Implementation { instance: decl.id, arguments, signature };
        let of_template = candidates.entry(*template).or_default();
        if are_kept {
            of_template.push(candidate);
        }
    }
    candidates
}

/// Compares one template's signature with those of its instances.
struct Matcher<'a> {
    instances: &'a [Implementation],
    is_kernel: bool,
    rust: &'a RustTypes<'a>,
}

impl Matcher<'_> {
    /// Takes out of the template's signature each type that Rust cannot derive from the template's
    /// arguments, such as `Span<const T>`. Each instance then states that type.
    fn open_types(&self, template: &mut FunctionTemplate) {
        let patterns = template.parameters.iter_mut().map(|parameter| &mut parameter.ty);
        for (number, pattern) in patterns.chain([&mut template.result]).enumerate() {
            pattern.take_if(|ty| !self.rust.generics.can_spell(ty) || !self.is_derived(ty, number));
        }
    }

    /// Whether Rust derives the instances' types from `pattern`, which has the place `number` among
    /// the signature's types.
    fn is_derived(&self, pattern: &Type, number: usize) -> bool {
        let derives = |instance: &Implementation| {
            let actual = instance.signature.types().get(number).copied();
            actual.is_some_and(|actual| self.derives(pattern, &instance.arguments, actual))
        };
        match self.is_kernel {
            // A kernel that does not fit still has its plain name.
            true => self.instances.is_empty() || self.instances.iter().any(derives),
            // The user has asked for each of these, so each must be found.
            false => self.instances.iter().all(derives),
        }
    }

    /// Whether Rust makes `actual` of a template's type `pattern`, given these arguments.
    fn derives(&self, pattern: &Type, arguments: &[Argument], actual: &Type) -> bool {
        let types: Vec<Option<&Type>> = arguments.iter().map(Argument::ty).collect();
        // A host function's instance may come from another template of the same name.
        self.is_kernel && !pattern.is_dependent() || self.rust.is_instance(actual, pattern, &types)
    }

    fn implementations(&self, template: &FunctionTemplate) -> Vec<Implementation> {
        // Where two instances are one in Rust, as those for `long` and `long long` are, neither is meant.
        let in_rust = |one: &Implementation| changed(&one.arguments, |ty| self.rust.normal(ty));
        let fitting = self.instances.iter().filter(|instance| self.fits(instance, template));
        let mut all: Vec<Implementation> =
            fitting.flat_map(|it| [it.clone(), with_sizes(it)]).collect();
        all.dedup_by_key(|one| (one.instance, in_rust(one)));
        let mut counts: HashMap<Vec<Argument>, usize> = HashMap::new();
        for one in &all {
            *counts.entry(in_rust(one)).or_default() += 1;
        }
        all.retain(|one| counts[&in_rust(one)] == 1);
        all
    }

    /// Whether Rust derives the instance's own signature from the template and its arguments.
    fn fits(&self, instance: &Implementation, template: &FunctionTemplate) -> bool {
        let Implementation { arguments, signature, .. } = instance;
        let are_types = template.generics.iter().map(|generic| generic.constant.is_none());
        let patterns =
            template.parameters.iter().map(|parameter| &parameter.ty).chain([&template.result]);
        are_types.eq(arguments.iter().map(|argument| argument.ty().is_some()))
            && template.parameters.len() == signature.parameters.len()
            && patterns.zip(signature.types()).all(|(pattern, actual)| {
                pattern.as_ref().is_none_or(|ty| self.derives(ty, arguments, actual))
            })
    }
}

/// The implementation with `size_t` for each `unsigned long`. An instance does not remember which
/// of the two was written, so Rust may name it with `usize` too.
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
        signature: Signature {
            parameters: direct.signature.parameters.iter().map(as_size).collect(),
            result: as_size(&direct.signature.result),
            ..direct.signature
        },
    }
}

fn changed(arguments: &[Argument], change: impl Fn(&Type) -> Type) -> Vec<Argument> {
    let one = |argument: &Argument| {
        argument.ty().map_or(argument.clone(), |ty| Argument::Type(change(ty)))
    };
    arguments.iter().map(one).collect()
}
