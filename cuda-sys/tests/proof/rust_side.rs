//! What the generated source declares.

use std::collections::{BTreeMap, BTreeSet};

use quote::ToTokens;
use syn::{Field, ForeignItem, ForeignItemFn, Item, Type, UseTree};

#[derive(Default)]
pub struct RustSide {
    pub functions: BTreeMap<String, ForeignItemFn>,
    pub constants: BTreeMap<String, Type>,
    /// Structs and unions, opaque ones included.
    pub records: BTreeMap<String, Vec<Field>>,
    /// Each enum, with its integer type.
    pub enums: BTreeMap<String, Type>,
    pub typedefs: BTreeMap<String, Type>,
    pub constructors: BTreeSet<String>,
}

pub fn text(syntax: &impl ToTokens) -> String {
    syntax.to_token_stream().to_string()
}

impl RustSide {
    pub fn read(source: &str) -> Self {
        let mut side = Self::default();
        side.add(syn::parse_file(source).unwrap().items);
        side
    }

    fn add(&mut self, items: Vec<Item>) {
        for item in items {
            match item {
                Item::Mod(module) => self.add(module.content.unwrap().1),
                Item::ForeignMod(block) => {
                    for item in block.items {
                        let ForeignItem::Fn(function) = item else {
                            panic!("unexpected {}", text(&item))
                        };
                        self.functions.insert(text(&function.sig.ident), function);
                    }
                }
                Item::Const(item) => drop(self.constants.insert(text(&item.ident), *item.ty)),
                Item::Type(item) => drop(self.typedefs.insert(text(&item.ident), *item.ty)),
                Item::Union(item) => {
                    drop(self.records.insert(text(&item.ident), Vec::from_iter(item.fields.named)))
                }
                Item::Struct(item) => match &Vec::from_iter(item.fields)[..] {
                    [only] if only.ident.is_none() => {
                        drop(self.enums.insert(text(&item.ident), only.ty.clone()))
                    }
                    fields => drop(self.records.insert(text(&item.ident), fields.to_vec())),
                },
                Item::Macro(item) if item.mac.path.is_ident("constructor") => {
                    self.constructors
                        .insert(item.mac.tokens.into_iter().next().unwrap().to_string());
                }
                Item::Use(item) => {
                    let UseTree::Path(path) = item.tree else { continue };
                    let UseTree::Rename(alias) = *path.tree else { continue };
                    match self.constants.get(&text(&alias.ident)).cloned() {
                        Some(ty) => self.constants.insert(text(&alias.rename), ty),
                        None => self.typedefs.insert(
                            text(&alias.rename),
                            syn::parse_str(&text(&alias.ident)).unwrap(),
                        ),
                    };
                }
                _ => {}
            }
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.functions.contains_key(name)
            || self.constants.contains_key(name)
            || self.records.contains_key(name)
            || self.enums.contains_key(name)
            || self.typedefs.contains_key(name)
            || self.constructors.contains(name)
    }

    pub fn symbols(&self) -> impl Iterator<Item = String> {
        self.functions.iter().map(|(name, function)| {
            let link_name =
                function.attrs.iter().find(|attribute| attribute.path().is_ident("link_name"));
            link_name.map_or(name.clone(), |attribute| {
                text(attribute).split('"').nth(1).unwrap().to_owned()
            })
        })
    }
}
