//! What bindgen's output defines.

use std::collections::{BTreeMap, BTreeSet};

use quote::ToTokens;
use syn::{Expr, ForeignItem, ForeignItemFn, Item, ItemUse, Type, UseRename, UseTree};

pub fn function(item: &Item) -> Option<&ForeignItemFn> {
    match item {
        Item::ForeignMod(block) => match block.items.first()? {
            ForeignItem::Fn(function) => Some(function),
            _ => None,
        },
        _ => None,
    }
}

pub fn name(item: &Item) -> Option<String> {
    let ident = match item {
        Item::Const(item) => &item.ident,
        Item::Struct(item) => &item.ident,
        Item::Union(item) => &item.ident,
        Item::Type(item) => &item.ident,
        Item::Use(item) => &renaming(item)?.rename,
        _ => &function(item)?.sig.ident,
    };
    Some(ident.to_string())
}

/// The two names of `pub use self::cudaError as cudaError_t;`.
fn renaming(item: &ItemUse) -> Option<&UseRename> {
    let UseTree::Path(path) = &item.tree else { return None };
    let UseTree::Rename(renaming) = &*path.tree else { return None };
    Some(renaming)
}

pub struct Enumerator {
    pub name: String,
    pub value: String,
}

/// The enumerators of each enum, in the header's order.
pub fn enumerators(items: &[Item]) -> BTreeMap<String, Vec<Enumerator>> {
    let mut by_type: BTreeMap<String, Vec<Enumerator>> = BTreeMap::new();
    for item in items {
        // `pub const cudaSuccess: cudaError = cudaError(0);`
        if let Item::Const(item) = item
            && let Expr::Call(call) = &*item.expr
        {
            let ty = item.ty.to_token_stream().to_string();
            let value = call.args.to_token_stream().to_string().replace(' ', "");
            by_type.entry(ty).or_default().push(Enumerator { name: item.ident.to_string(), value });
        }
    }
    by_type
}

/// The names of the types that hold only numbers, at any depth: no pointer and no union.
pub fn plain_types(items: &[Item]) -> BTreeSet<String> {
    let mut plain = BTreeSet::new();
    // bindgen writes a nested struct after the one that holds it, so one pass is not enough.
    loop {
        let known = plain.len();
        for item in items {
            let is_plain = match item {
                Item::Struct(item) => item.fields.iter().all(|field| is_plain(&field.ty, &plain)),
                Item::Type(item) => is_plain(&item.ty, &plain),
                Item::Use(item) => {
                    renaming(item).is_some_and(|it| plain.contains(&it.ident.to_string()))
                }
                _ => false,
            };
            if is_plain {
                plain.extend(name(item));
            }
        }
        if plain.len() == known {
            return plain;
        }
    }
}

fn is_plain(ty: &Type, plain: &BTreeSet<String>) -> bool {
    const NUMBERS: [&str; 11] =
        ["i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "usize", "f32", "f64"];
    match ty {
        Type::Array(array) => is_plain(&array.elem, plain),
        Type::Path(ty) => {
            let name = ty.path.segments.last().expect("a path has one").ident.to_string();
            let is_c_number = name.starts_with("c_") && name != "c_void";
            is_c_number || NUMBERS.contains(&name.as_str()) || plain.contains(&name)
        }
        _ => false,
    }
}
