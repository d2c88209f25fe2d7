//! Names what lies within one declaration: parameters, enumerators and bitfields' accessors.

use std::collections::HashSet;

use super::identifiers::{Wanted, distinct};
use crate::model::{
    AccessorNames, Bitfield, Decl, Entity, Id, Instance, Kind, Library, Method, Names, Namespace,
    Port, Shape, identifier,
};

pub fn give_out(library: &mut Library) {
    let Library { decls, names, .. } = library;
    let globals = Globals::new(decls, names);
    for decl in decls.iter().filter(|decl| decl.is_kept()) {
        let inner = match &decl.kind {
            Kind::Function(function) | Kind::HostInstance(Instance { function, .. })
                if function.has_rust_body() =>
            {
                bound_parameters(&function.parameter_names, &globals)
            }
            Kind::Method(Method { function, .. }) | Kind::Port(Port { function, .. }) => {
                bound_parameters(&function.parameter_names, &globals)
            }
            Kind::Enum(facts) => all_distinct(facts.values.iter().map(|value| &value.name)),
            Kind::ClassTemplate(template) => {
                let generics =
                    template.parameters.iter().map(|name| GenericParameter { name, is_type: true });
                names
                    .generics
                    .insert(decl.id, template_parameters(decl, generics, names, &globals));
                all_distinct(template.fields.iter().map(|field| &field.name))
            }
            Kind::KernelTemplate(template) | Kind::HostTemplate(template) => {
                let generics = template
                    .generics
                    .iter()
                    .map(|it| GenericParameter { name: &it.name, is_type: it.constant.is_none() });
                names
                    .generics
                    .insert(decl.id, template_parameters(decl, generics, names, &globals));
                let parameters = template.parameters.iter().map(|parameter| &parameter.name);
                match decl.kind {
                    Kind::KernelTemplate(_) => {
                        parameters.map(|name| declared_parameter(name)).collect()
                    }
                    _ => bound_template_parameters(parameters, &names.generics[&decl.id], &globals),
                }
            }
            Kind::Bitfields(bitfields) => {
                let methods = method_names(bitfields.tag.id, decls, names);
                names.accessors.insert(decl.id, accessors(&bitfields.fields, methods));
                continue;
            }
            _ => match decl.function() {
                Some(function) => {
                    function.parameter_names.iter().map(|name| declared_parameter(name)).collect()
                }
                None => continue,
            },
        };
        names.inner.insert(decl.id, inner);
    }
}

/// The library's names that a local one could be mistaken for.
struct Globals {
    types: HashSet<String>,
    /// Constants, statics and tuple structs: as a parameter's name, Rust reads these as patterns.
    patterns: HashSet<String>,
}

impl Globals {
    fn new(decls: &[Decl], names: &Names) -> Self {
        let named = |filter: fn(&Decl) -> bool| {
            let name = |decl: &Decl| names.own.get(&decl.id).unwrap_or(&decl.name).clone();
            decls.iter().filter(move |decl| filter(decl)).map(name)
        };
        let patterns = named(|decl| {
            matches!(decl.kind, Kind::Constant(_) | Kind::Enumerator(_) | Kind::Enum(_))
                || decl.id.entity == Entity::SharedTag
        });
        Self {
            types: named(|decl| {
                ![Namespace::Values, Namespace::Members].contains(&decl.namespace())
            })
            .collect(),
            patterns: patterns.chain(["Err", "None", "Ok", "Some"].map(String::from)).collect(),
        }
    }
}

fn all_distinct<'a>(names: impl Iterator<Item = &'a String>) -> Vec<String> {
    distinct(names.map(|name| Wanted::of(name)).collect(), |_| false)
}

/// A parameter's name in a declaration without a body. There it binds nothing, and so cannot clash.
fn declared_parameter(name: &str) -> String {
    if name.is_empty() { "_".to_owned() } else { identifier(name) }
}

/// The parameters' names in a function with a body, where none may be read as a pattern.
fn bound_parameters(parameters: &[String], globals: &Globals) -> Vec<String> {
    distinct(wanted_parameters(parameters.iter()), |name| globals.patterns.contains(name))
}

/// The same for a generic function, whose const generics are patterns too.
fn bound_template_parameters<'a>(
    parameters: impl Iterator<Item = &'a String>,
    generics: &[String],
    globals: &Globals,
) -> Vec<String> {
    let is_barred =
        |name: &str| globals.patterns.contains(name) || generics.iter().any(|it| it == name);
    distinct(wanted_parameters(parameters), is_barred)
}

fn wanted_parameters<'a>(parameters: impl Iterator<Item = &'a String>) -> Vec<Wanted> {
    let wanted = |(number, name): (usize, &String)| match name.is_empty() {
        true => Wanted::made(format!("argument_{}", number + 1)),
        false => Wanted::of(name),
    };
    parameters.enumerate().map(wanted).collect()
}

/// A template's parameter.
struct GenericParameter<'a> {
    name: &'a str,
    is_type: bool,
}

fn template_parameters<'a>(
    template: &Decl,
    generics: impl Iterator<Item = GenericParameter<'a>>,
    names: &Names,
    globals: &Globals,
) -> Vec<String> {
    // A parameter would hide these where the template needs them.
    let mut barred: HashSet<&str> =
        names.own.get(&template.id).map(String::as_str).into_iter().collect();
    for ty in template.types() {
        ty.visit(&mut |part| {
            let id = if let Shape::Applied(id, _) = part.shape {
                Some(id)
            } else {
                part.tag().map(|tag| tag.id)
            };
            barred.extend(id.and_then(|id| names.own.get(&id)).map(String::as_str));
        });
    }
    let mut wanted = Vec::new();
    for (number, GenericParameter { name, is_type }) in generics.enumerate() {
        // As a generic argument, Rust takes a name for a type's if there is one.
        if !is_type && globals.types.contains(name) {
            barred.insert(name);
        }
        wanted.push(if name.is_empty() {
            Wanted::made(format!("T{number}"))
        } else {
            Wanted::of(name)
        });
    }
    distinct(wanted, |name| barred.contains(name))
}

fn method_names(class: Id, decls: &[Decl], names: &Names) -> HashSet<String> {
    let is_method =
        |decl: &&Decl| decl.owner == Some(class) && decl.namespace() == Namespace::Members;
    decls.iter().filter(is_method).filter_map(|decl| names.own.get(&decl.id)).cloned().collect()
}

/// Names the methods that read and write each bitfield. `taken` are the names of the record's own
/// methods, which must stay.
fn accessors(fields: &[Bitfield], mut taken: HashSet<String>) -> Vec<AccessorNames> {
    let wanted = fields.iter().map(|field| Wanted::of(&field.name)).collect();
    let getters = distinct(wanted, |name| taken.contains(name));
    taken.extend(getters.iter().cloned());
    // `set_type` needs no `_` to be an identifier.
    let setter = |field: &Bitfield| identifier(&format!("set_{}", field.name.replace('$', "_")));
    let wanted = fields.iter().map(|field| Wanted::made(setter(field))).collect();
    let setters = distinct(wanted, |name| taken.contains(name));
    getters
        .into_iter()
        .zip(setters)
        .map(|(getter, setter)| AccessorNames { getter, setter })
        .collect()
}
