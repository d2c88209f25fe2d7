//! The file that the crate includes.

use std::collections::{BTreeSet, HashSet};

use super::{Merged, naming};
use crate::model::{Item, Kind, Mark, Reason, fill};

const LINTS: &str = "nonstandard_style, unused, missing_docs, unsafe_op_in_unsafe_fn, improper_ctypes, \
    improper_ctypes_definitions, clashing_extern_declarations, private_bounds, private_interfaces, \
    non_local_definitions, uncommon_codepoints, rustdoc::all, clippy::all, clippy::pedantic";

/// For the layout assertions. A long chain of `&&` would overflow rustc's stack.
const ALL: &str = "const fn __all(__facts: &[bool]) -> bool { let mut __n = 0; \
    while __n < __facts.len() && __facts[__n] { __n += 1; } __n == __facts.len() }";

/// `links` are the `#[link]` attributes, and `symbol` gives a file's symbol its final name.
pub fn rust(
    library: &str,
    items: &[Merged],
    links: &str,
    runtime: &HashSet<String>,

    symbol: impl Fn(usize, &str) -> String,
) -> String {
    let names = naming::names(items, runtime);
    let (mut types, mut values, mut clashes) = (String::new(), String::new(), BTreeSet::new());
    for (number, Merged { item, file }) in items.iter().enumerate() {
        let name = names.get(item.key.as_str());
        if item.has_name() && name.is_none() || item.rust.is_empty() && item.left_out.is_none() {
            continue;
        }
        clashes.extend(name.filter(|name| runtime.contains(*name)));
        let text = item
            .left_out
            .as_ref()
            .map_or_else(|| item.rust.clone(), |reason| placeholder(item, reason, number));
        let text = fill(&text, |mark| match mark {
            Mark::Name(key) => names[key].clone(),
            Mark::Need(_) => String::new(),
            Mark::Symbol(name) => symbol(*file, name).escape_default().to_string(),
        });
        // Types have a module to themselves, since a constant `f` would break `derive(Debug)`.
        let is_type = matches!(item.kind, Kind::Type | Kind::Enum | Kind::Default)
            || item.key.starts_with("bitfields ");
        *(if is_type { &mut types } else { &mut values }) += &(text + "\n");
    }

    // Naming cuda_sys makes rustc link it, and with it the runtime that the kernels need. A name
    // that both export is imported by itself, which takes precedence over `use cuda_sys::*`.
    let module = format!("__{}", library.replace('-', "_"));
    let clashes: String = clashes.into_iter().map(|name| format!(", {name}")).collect();
    format!(
        "#[allow({LINTS})]\nmod {module} {{\nuse ::cuda_sys as _;\n{links} unsafe extern \"C\" {{}}\n\
         mod __types {{\n{ALL}\n{types}}}\npub use self::__types::*;\n{values}}}\n\
         #[allow(unused_imports, ambiguous_glob_reexports)]\npub use self::{module}::{{*{clashes}}};\n"
    )
}

/// Compiles while it is unused. Any use fails its bound, and rustc then prints the reason.
fn placeholder(item: &Item, reason: &Reason, number: usize) -> String {
    let quote = |text: &str| format!("{:?}", text.replace('{', "{{").replace('}', "}}"));
    let message =
        quote(&format!("`{}` ({}) is left out: {}", item.label, item.place, reason.cause));
    let why = format!(
        "#[diagnostic::on_unimplemented(message = {message}, label = \"left out by cuda-sys-build\", note = {})] trait __LeftOut{number} {{}}",
        quote(&reason.help)
    );
    let (name, bound) = (Mark::Name(&item.key), format!("where for<'a> &'a (): __LeftOut{number}"));
    let doc = format!("#[doc = {:?}]", format!("Left out: {}.", reason.cause));
    match item.kind {
        Kind::Type | Kind::Enum => {
            format!("{why} {doc} pub struct {name} {bound} {{ _left_out: () }}")
        }
        Kind::Value | Kind::Template => format!("{why} {doc} pub fn {name}() {bound} {{}}"),
        // rustc would pass over the trait's method in silence when it looks up `Type::default`.
        Kind::Default => {
            let (owner, body) = (Mark::Name(&item.owner), "{ ::core::unreachable!() }");
            format!(
                "{why} impl ::core::default::Default for {owner} {bound} {{ fn default() -> Self {body} }} \
                 impl {owner} {{ {doc} pub fn default() -> Self {bound} {body} }}"
            )
        }
        Kind::Impl => String::new(),
    }
}
