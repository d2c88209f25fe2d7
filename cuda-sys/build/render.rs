//! Turns bindgen's items into the crate's source.

use std::collections::BTreeMap;

use syn::visit_mut::VisitMut;
use syn::{Field, Fields, ForeignItemFn, Item, ItemConst, ItemStruct, LitStr, parse_quote};

use crate::additions;
use crate::docs::Docs;
use crate::headers::Headers;
use crate::items::{self, Enumerator};
use crate::macros::{self, Meaning};
use crate::pretty::{self, ListCall};

type Macros = BTreeMap<String, Meaning>;

/// Returns the source of the crate's root and of `per_thread`, and the root's names, one to a line.
pub fn render(mut root: Vec<Item>, mut per_thread: Vec<Item>, headers: &Headers) -> [String; 3] {
    let mut macros = macros::extract(&mut root);
    let per_thread_macros = macros::extract(&mut per_thread);

    let mut names: Vec<String> = root.iter().filter_map(items::name).collect();
    macros.retain(|_, meaning| !matches!(meaning, Meaning::Alias(to) if !names.contains(to)));
    let made = headers.constructors.iter().filter(|name| names.contains(name));
    names.extend(made.map(|name| format!("make_{name}")).collect::<Vec<_>>());
    names.extend(macros.keys().cloned());

    let list = names.join("\n");
    let mut docs = Docs::new(names);
    for item in root.iter_mut().chain(&mut per_thread) {
        docs.visit_item_mut(item);
    }
    [
        render_root(root, &macros, headers, &docs),
        render_per_thread(&per_thread, &per_thread_macros, headers, &docs),
        list,
    ]
}

fn render_root(root: Vec<Item>, macros: &Macros, headers: &Headers, docs: &Docs) -> String {
    let enumerators = items::enumerators(&root);
    let plain_types = items::plain_types(&root);
    let functions: Vec<String> = root.iter().filter_map(items::function).map(symbol).collect();
    let mut parts = Vec::new();
    for item in root {
        if let Some(function) = items::function(&item) {
            parts.extend(declarations(function, aliases(function, macros), headers, docs));
            continue;
        }
        match item {
            Item::Struct(item) if matches!(item.fields, Fields::Unnamed(_)) => {
                let values = enumerators.get(&item.ident.to_string());
                parts.extend(enumeration(item, values.map_or(&[], Vec::as_slice)));
            }
            Item::Struct(item) => {
                let is_plain = plain_types.contains(&item.ident.to_string());
                parts.extend(structure(item, is_plain, headers));
            }
            Item::Union(item) => {
                let default = zeroed_default(&item.ident.to_string());
                parts.extend([pretty::item(Item::Union(item)), default]);
            }
            other => parts.push(pretty::item(other)),
        }
    }
    for (name, meaning) in macros {
        match meaning {
            Meaning::Constant { ty, value } => {
                parts.push(constant(
                    name,
                    ty,
                    value,
                    &docs.markdown(&headers.macros[name].comment),
                ));
            }
            Meaning::Alias(to) if functions.contains(to) => {}
            Meaning::Alias(to) => parts.push(format!("pub use self::{to} as {name};\n")),
        }
    }
    parts.join("\n")
}

/// The source of the module `per_thread`. Its functions go in a private module and are exported by
/// name, which takes precedence over its `pub use crate::*`.
fn render_per_thread(items: &[Item], macros: &Macros, headers: &Headers, docs: &Docs) -> String {
    let (mut parts, mut exports) = (Vec::new(), Vec::new());
    for function in items.iter().filter_map(items::function) {
        let mut names = aliases(function, macros);
        // C may have no macro that leads from the name without `_ptsz` to this function, as for a
        // `_v2`. That name would then come from the root, and use the legacy stream.
        let unsuffixed = without_stream_suffix(&symbol(function)).to_owned();
        if !macros.contains_key(&unsuffixed) && names.len() > 1 {
            names.push(unsuffixed);
        }
        exports.extend(names.clone());
        parts.extend(declarations(function, names, headers, docs));
    }
    let functions = pretty::indent(&parts.join("\n"));
    let exports = pretty::indent(&exports.join(",\n"));
    format!(
        "mod functions {{\n    use crate::*;\n\n{functions}}}\n\n\
         #[allow(deprecated)]\npub use functions::{{\n{exports}}};\n"
    )
}

/// Every name under which C reaches `function`.
fn aliases(function: &ForeignItemFn, macros: &Macros) -> Vec<String> {
    let symbol = symbol(function);
    let leads_here = |meaning: &Meaning| matches!(meaning, Meaning::Alias(to) if *to == symbol);
    let renamed = macros.iter().filter(|(_, meaning)| leads_here(meaning));
    renamed.map(|(name, _)| name.clone()).chain([symbol.clone()]).collect()
}

/// Declares the function under each of its names, with its documentation.
fn declarations(
    function: &ForeignItemFn,
    names: Vec<String>,
    headers: &Headers,
    docs: &Docs,
) -> Vec<String> {
    let mut function = function.clone();
    if !function.attrs.iter().any(|attribute| attribute.path().is_ident("doc"))
        && let Some(comment) = names.iter().find_map(|name| headers.function_comments.get(name))
    {
        function.attrs.push(pretty::doc(&docs.markdown(comment)));
    }
    if let Some(text) = names.iter().map(|name| additions::of_item(name)).find(|it| !it.is_empty())
    {
        function.attrs.push(pretty::doc(&text));
    }
    if names.iter().any(|name| headers.deprecated.contains(name)) {
        function.attrs.push(parse_quote!(#[deprecated]));
    }
    names.iter().map(|name| declaration(function.clone(), name)).collect()
}

/// Declares `function` as `name`. Only a name that is not the symbol needs a `link_name`.
fn declaration(mut function: ForeignItemFn, name: &str) -> String {
    let symbol = symbol(&function);
    if name != symbol {
        function.attrs.push(parse_quote!(#[link_name = #symbol]));
        function.sig.ident = syn::Ident::new(name, function.sig.ident.span());
    }
    let mut block: syn::ItemForeignMod = parse_quote!(
        unsafe extern "C" {}
    );
    block.items.push(syn::ForeignItem::Fn(function));
    pretty::item(Item::ForeignMod(block))
}

fn constant(name: &str, ty: &str, value: &str, doc: &str) -> String {
    let source = format!("pub const {name}: {ty} = {value};");
    let mut item: ItemConst = syn::parse_str(&source).expect("bindgen wrote the type and value");
    item.attrs.push(pretty::doc(doc));
    pretty::item(Item::Const(item))
}

/// The struct that bindgen has made of an enum, and the `c_enum!` that implements its traits.
fn enumeration(mut item: ItemStruct, enumerators: &[Enumerator]) -> [String; 2] {
    let name = item.ident.to_string();
    item.attrs.push(pretty::doc(&additions::of_enum(enumerators)));
    item.attrs.retain(|attribute| !attribute.path().is_ident("derive"));
    item.attrs.push(parse_quote!(#[derive(Copy, Clone, Default, PartialEq, Eq, Hash)]));
    if name == "cudaError" {
        item.attrs.push(parse_quote!(#[must_use]));
    }
    let call = ListCall {
        open: format!("c_enum!({name}: ["),
        entries: enumerators.iter().map(|enumerator| enumerator.name.clone()).collect(),
        close: "]);".to_owned(),
    };
    [pretty::item(Item::Struct(item)), call.text()]
}

/// A struct, with its `Default` and its `make_` function if it has them. One that `is_plain` holds
/// only numbers, and can be compared.
fn structure(mut item: ItemStruct, is_plain: bool, headers: &Headers) -> Vec<String> {
    let name = item.ident.to_string();
    let is_opaque = item.fields.iter().any(|field| field_name(field) == "_unused");
    item.attrs.push(pretty::doc(&additions::of_item(&name)));
    if is_plain && !is_opaque {
        item.attrs.push(parse_quote!(#[derive(PartialEq)]));
    }
    let default = (!is_opaque && name != "dim3").then(|| zeroed_default(&name));
    let constructor = headers.constructors.contains(&name).then(|| constructor(&item));
    [pretty::item(Item::Struct(item))].into_iter().chain(default).chain(constructor).collect()
}

fn zeroed_default(name: &str) -> String {
    format!("zeroed_default!({name});\n")
}

fn constructor(item: &ItemStruct) -> String {
    let parameter = |field: &Field| format!("{}: {}", field_name(field), pretty::ty(&field.ty));
    let call = ListCall {
        open: format!("constructor!(make_{}(", item.ident),
        entries: item.fields.iter().map(parameter).collect(),
        close: format!(") -> {});", item.ident),
    };
    call.text()
}

fn field_name(field: &Field) -> String {
    field.ident.as_ref().map(ToString::to_string).unwrap_or_default()
}

fn symbol(function: &ForeignItemFn) -> String {
    function.sig.ident.to_string()
}

fn without_stream_suffix(symbol: &str) -> &str {
    symbol.trim_end_matches("_ptsz").trim_end_matches("_ptds")
}

impl VisitMut for Docs {
    fn visit_attribute_mut(&mut self, attribute: &mut syn::Attribute) {
        if let Some(comment) = pretty::doc_text(attribute) {
            *comment = LitStr::new(&self.markdown(&comment.value()), comment.span());
        }
    }
}
