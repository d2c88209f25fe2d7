//! The names that bindgen's output defines.

use std::collections::BTreeMap;

use quote::ToTokens;
use syn::{ForeignItem, ForeignItemFn, Item, UseTree};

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
        // `pub use self::cudaError as cudaError_t;`
        Item::Use(item) => match &item.tree {
            UseTree::Path(path) => match &*path.tree {
                UseTree::Rename(rename) => &rename.rename,
                _ => return None,
            },
            _ => return None,
        },
        _ => &function(item)?.sig.ident,
    };
    Some(ident.to_string())
}

/// The constants of each type, in the header's order.
pub fn enumerators(items: &[Item]) -> BTreeMap<String, Vec<String>> {
    let mut by_type: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for item in items {
        if let Item::Const(item) = item {
            let ty = item.ty.to_token_stream().to_string();
            by_type.entry(ty).or_default().push(item.ident.to_string());
        }
    }
    by_type
}
