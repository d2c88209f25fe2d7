//! Gives each item its Rust name. Of those that ask for the same, the later ones are numbered.

use std::collections::{HashMap, HashSet};

use super::Merged;
use crate::model::{Item, Kind, Rank};

/// An item that is there only to explain its absence must not hide these.
const PRELUDE: &str = "Box Clone Copy Default Drop Eq Err Extend Fn From Future Into Iterator None Ok \
    Option Ord Result Send Sized Some String Sync Vec align_of checkCudaErrors drop size_of";

/// The names by key. An item that loses an optional name has none.
pub fn names<'a>(items: &'a [Merged], runtime: &HashSet<String>) -> HashMap<&'a str, String> {
    let mut ordered: Vec<&Item> =
        items.iter().map(|merged| &merged.item).filter(|item| item.has_name()).collect();
    ordered.sort_by_key(|item| (item.rank, item.position));
    let needed: HashSet<&str> = items.iter().flat_map(|merged| merged.item.needs()).collect();

    let (mut types, mut values) = (HashSet::new(), HashSet::new());
    let mut claim = |item: &Item, name: &String| {
        let (is_type, is_value) = (item.kind != Kind::Value, item.kind != Kind::Type);
        let is_free = !(is_type && types.contains(name) || is_value && values.contains(name));
        if is_free {
            types.extend(is_type.then(|| name.clone()));
            values.extend(is_value.then(|| name.clone()));
        }
        is_free
    };

    let (mut names, mut others) = (HashMap::new(), Vec::new());
    for item in ordered {
        let is_optional = item.rank == Rank::IfFree && !needed.contains(item.key.as_str());
        // The runtime's `make_float2` is the first overload of that name.
        let is_overload = item.key.starts_with("function ") && item.rank == Rank::Later;
        let is_taken = runtime.contains(&item.name) && (is_optional || is_overload)
            || is_optional && PRELUDE.split_whitespace().any(|name| name == item.name);
        if !is_taken && claim(item, &item.name) {
            names.insert(item.key.as_str(), item.name.clone());
        } else if !is_optional {
            others.push(item);
        }
    }
    for item in others {
        let mut numbered = (1..).map(|number| format!("{}{number}", item.name));
        names.insert(
            &item.key,
            numbered.find(|name| claim(item, name)).expect("numbers do not end"),
        );
    }
    names
}
