//! Warnings about what the linker would report without its remedy.

use std::collections::BTreeMap;

use crate::libraries;

/// A warning for each of NVIDIA's libraries that the objects use, unless `is_linked`.
pub fn missing_libraries<'a>(
    undefined: impl Iterator<Item = &'a str>,
    is_linked: impl Fn(&str) -> bool,
) -> Vec<String> {
    let mut users: BTreeMap<&str, &str> = BTreeMap::new();
    for symbol in undefined {
        if let Some(library) = libraries::that_defines(symbol) {
            users.entry(library).or_insert(symbol);
        }
    }
    let warning = |(library, symbol): (&str, &str)| {
        format!(
            "the sources use `{symbol}`: if the link fails, add `.library(\"{library}\")` to their `Build` in build.rs"
        )
    };
    users.into_iter().filter(|(library, _)| !is_linked(library)).map(warning).collect()
}
