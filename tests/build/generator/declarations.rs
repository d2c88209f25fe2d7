//! Reads the generated Rust, to find a field wherever it was put.

use std::collections::HashMap;

use syn::{GenericArgument, Generics, Ident, Item, PathArguments, Type, WherePredicate};

/// These hold a field's real type as their argument, at the same offset.
const WRAPPERS: [&str; 2] = ["__Unaligned", "ManuallyDrop"];

#[derive(Default)]
pub struct Declarations {
    types: HashMap<String, Definition>,
    pub left_out: Vec<String>,
}

enum Definition {
    /// A struct or a union.
    Record(Vec<Member>),
    /// The name of the type that it stands for.
    Alias(String),
}

struct Member {
    name: String,
    type_name: String,
}

/// Where Rust has a field of a C++ record.
pub struct Place {
    /// A Rust expression.
    pub offset: String,
    /// The type that holds the field directly.
    pub holder: String,
}

impl Declarations {
    pub fn new(rust: &str) -> Self {
        let mut new = Self::default();
        new.add(&syn::parse_file(rust).expect("the helper writes valid Rust").items);
        new
    }

    fn add(&mut self, items: &[Item]) {
        for item in items {
            match item {
                Item::Mod(syn::ItemMod { content: Some((_, items)), .. }) => self.add(items),
                Item::Fn(item) if is_left_out(&item.sig.generics) => {
                    self.left_out.push(item.sig.ident.to_string());
                }
                Item::Struct(item) if is_left_out(&item.generics) => {
                    self.left_out.push(item.ident.to_string());
                }
                Item::Struct(item) => self.define(&item.ident, record(&item.fields)),
                Item::Union(item) => self.define(&item.ident, record(&item.fields.named)),
                Item::Type(item) => {
                    self.define(&item.ident, Definition::Alias(type_name(&item.ty)))
                }
                _ => {}
            }
        }
    }

    fn define(&mut self, name: &Ident, definition: Definition) {
        self.types.insert(name.to_string(), definition);
    }

    /// Looks for `field` in `ty`, and in its bases and anonymous members.
    pub fn place(&self, ty: &str, field: &str) -> Option<Place> {
        match self.types.get(ty)? {
            Definition::Record(members) => {
                members.iter().find_map(|member| self.place_through(ty, member, field))
            }
            Definition::Alias(target) => {
                let place = self.place(target, field)?;
                // Only an alias of a generic struct can be written without its arguments.
                Some(if place.holder == *target { Place::direct(ty, field) } else { place })
            }
        }
    }

    /// The place of `field`, if `member` of `ty` is that field or holds it.
    fn place_through(&self, ty: &str, member: &Member, field: &str) -> Option<Place> {
        let outer = Place::direct(ty, &member.name);
        if member.name == field {
            return Some(outer);
        }
        if !member.name.starts_with("_base") && !member.name.starts_with("__bindgen_anon") {
            return None;
        }
        let inner = self.place(&member.type_name, field)?;
        Some(Place { offset: format!("{} + {}", outer.offset, inner.offset), ..inner })
    }
}

impl Place {
    fn direct(ty: &str, field: &str) -> Self {
        Self { offset: format!("::std::mem::offset_of!({ty}, {field})"), holder: ty.to_owned() }
    }
}

/// A left-out item has a bound that no use can meet: `where for<'a> …`.
fn is_left_out(generics: &Generics) -> bool {
    let mut predicates = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    predicates
        .any(|bound| matches!(bound, WherePredicate::Type(bound) if bound.lifetimes.is_some()))
}

fn record<'a>(fields: impl IntoIterator<Item = &'a syn::Field>) -> Definition {
    let member = |field: &syn::Field| {
        Some(Member { name: field.ident.as_ref()?.to_string(), type_name: type_name(&field.ty) })
    };
    Definition::Record(fields.into_iter().filter_map(member).collect())
}

/// The name without its path, arguments and wrappers. A pointer or an array has an empty one.
fn type_name(ty: &Type) -> String {
    let Type::Path(ty) = ty else { return String::new() };
    let last = ty.path.segments.last().expect("a path is not empty");
    if WRAPPERS.iter().any(|wrapper| last.ident == wrapper)
        && let PathArguments::AngleBracketed(arguments) = &last.arguments
        && let Some(GenericArgument::Type(inner)) = arguments.args.first()
    {
        return type_name(inner);
    }
    last.ident.to_string()
}
