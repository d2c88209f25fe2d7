//! Makes class templates generic structs, for the instances to which Rust gives C++'s layout.

use std::collections::{HashMap, HashSet};

use super::rust_types::RustTypes;
use crate::model::{
    ClassInstance, ClassTemplate, Content, Decl, Field, GenericStruct, Generics, Id, Kind, Layouts,
    Library, Record, Repr, Shape, TemplateField, Type,
};

pub fn choose(decls: &[Decl], layouts: &Layouts) -> Generics {
    let kept = || decls.iter().filter(|decl| decl.is_kept());
    let mut chooser = Chooser {
        kinds: kept().map(|decl| (decl.id, &decl.kind)).collect(),
        layouts,
        seen: HashSet::new(),
        generics: Generics::default(),
    };
    decls.iter().for_each(|decl| chooser.decide(decl.id));
    chooser.generics
}

struct Chooser<'a> {
    /// The declarations that are kept.
    kinds: HashMap<Id, &'a Kind>,
    layouts: &'a Layouts,
    /// The declarations that `decide` has begun with.
    seen: HashSet<Id>,
    generics: Generics,
}

impl Chooser<'_> {
    /// Adds a class template or a record to `generics`, if it belongs there.
    fn decide(&mut self, id: Id) {
        if !self.seen.insert(id) {
            return;
        }
        match self.kinds.get(&id).copied() {
            Some(Kind::ClassTemplate(template)) => {
                template.fields.iter().for_each(|field| self.decide_within(&field.ty));
                let generic = self.generic_struct(template);
                self.generics.structs.extend(generic.map(|generic| (id, generic)));
            }
            Some(Kind::Record(record @ Record { instance_of: Some(instance), .. })) => {
                self.decide(instance.template);
                let types = instance.arguments.iter().chain(record.types());
                types.for_each(|ty| self.decide_within(ty));
                if self.is_generic(record, instance) && !self.would_share_methods(record, instance)
                {
                    let applied = Shape::Applied(instance.template, instance.arguments.clone());
                    self.generics.instances.insert(id, applied.into());
                }
            }
            _ => {}
        }
    }

    /// Calls `decide` for each class template and record in the type.
    fn decide_within(&mut self, ty: &Type) {
        ty.visit(&mut |part| match &part.shape {
            Shape::Applied(template, _) => self.decide(*template),
            Shape::Record(tag) => self.decide(tag.id),
            _ => {}
        });
    }

    /// The template as a generic struct, if Rust can spell its fields and they are `Copy`.
    fn generic_struct(&self, template: &ClassTemplate) -> Option<GenericStruct> {
        let mut generic =
            GenericStruct { holds: vec![false; template.parameters.len()], is_debug: true };
        let is_sound = template
            .fields
            .iter()
            .all(|field| self.generics.can_spell(&field.ty) && self.hold(&field.ty, &mut generic));
        is_sound.then_some(generic)
    }

    /// Notes that a value of `ty` lies in `generic`. False if that keeps it from being `Copy`.
    fn hold(&self, ty: &Type, generic: &mut GenericStruct) -> bool {
        match &ty.without_extents().shape {
            Shape::Parameter(number) => {
                generic.holds[*number] = true;
                true
            }
            Shape::Applied(template, arguments) => {
                let inner = &self.generics.structs[template];
                generic.is_debug &= inner.is_debug;
                let mut held = arguments.iter().zip(&inner.holds).filter(|(_, holds)| **holds);
                held.all(|(argument, _)| self.hold(argument, generic))
            }
            _ => {
                let traits = self.layouts.traits_of(ty);
                generic.is_debug &= traits.is_debug;
                traits.is_copy
            }
        }
    }

    /// `Vec<float, 3>` must not lend its methods to a `Vec<float, 4>` that is the same type in Rust.
    fn would_share_methods(&self, record: &Record, instance: &ClassInstance) -> bool {
        let rust = RustTypes { layouts: self.layouts, generics: &self.generics };
        let in_rust = |it: &ClassInstance| {
            rust.normal(&Shape::Applied(it.template, it.arguments.clone()).into())
        };
        let is_twin = |kind: &&Kind| {
            matches!(kind, Kind::Record(Record { tag, instance_of: Some(other), .. })
                if *tag != record.tag && in_rust(other) == in_rust(instance))
        };
        record.has_methods() && self.kinds.values().any(is_twin)
    }

    /// Whether the generic struct, with this instance's arguments, is exactly the instance.
    fn is_generic(&self, record: &Record, instance: &ClassInstance) -> bool {
        let Some(Kind::ClassTemplate(template)) = self.kinds.get(&instance.template) else {
            return false;
        };
        let id = record.tag.id;
        let layout = &self.layouts.records[&id];
        let is_ordinary = self.generics.structs.contains_key(&instance.template)
            && layout.repr == Repr::C
            && layout
                .slots
                .iter()
                .all(|slot| matches!(slot.content, Content::Value(_)) && !slot.is_unaligned)
            && [layout.slots.len(), record.members.len()] == [template.fields.len(); 2]
            && self.layouts.traits[&id].is_copy;

        let rust = RustTypes { layouts: self.layouts, generics: &self.generics };
        let arguments: Vec<Option<&Type>> = instance.arguments.iter().map(Some).collect();
        let is_same = |(field, pattern): (&Field, &TemplateField)| {
            let is_link =
                matches!(&pattern.ty.shape, Shape::Pointer(_, to) if to.shape == Shape::This);
            let is_given = is_link || !pattern.ty.is_dependent();
            field.name == pattern.name
                && field
                    .ty
                    .as_ref()
                    .is_some_and(|ty| is_given || rust.is_instance(ty, &pattern.ty, &arguments))
        };
        is_ordinary && record.fields().zip(&template.fields).all(is_same)
    }
}

/// Drops the constructors that would give a Rust type a second `Default`. `Pair<long>` and
/// `Pair<long long>` are one type in Rust.
pub fn drop_covered_constructors(library: &mut Library) {
    let Library { decls, layouts, generics, .. } = library;
    let (rust, mut seen) = (RustTypes { layouts, generics }, HashSet::new());
    decls.retain(|decl| {
        let Kind::Constructor(constructor) = &decl.kind else { return true };
        generics.instances.get(&constructor.tag.id).is_none_or(|ty| seen.insert(rust.normal(ty)))
    });
}
