//! The name that each declaration asks for, and how strong its claim is.

use std::collections::HashSet;

use super::identifiers;
use crate::model::{Claim, Decl, Entity, Instance, Kind, Namespace, Rank, Role, flatten};

pub fn claim(decl: &Decl, runtime_names: &HashSet<String>) -> Claim {
    Claim { name: name(decl), rank: rank(decl, runtime_names), turn: None }
}

fn name(decl: &Decl) -> String {
    match &decl.kind {
        _ if decl.is_main() => "c_main".to_owned(),
        _ if decl.id.entity == Entity::Export => decl.name.clone(),
        Kind::Record(record) => identifiers::of_tag(&record.tag),
        Kind::Enum(facts) => identifiers::of_tag(&facts.tag),
        Kind::Opaque(tag) => identifiers::of_tag(tag),
        Kind::Method(method) => flatten(&method.name),
        Kind::Instance(Instance { template_name, words: Some(words), .. })
        | Kind::HostInstance(Instance { template_name, words: Some(words), .. }) => {
            flatten(&format!("{template_name} {}", words.join(" ")))
        }
        _ => flatten(&decl.name),
    }
}

fn rank(decl: &Decl, runtime_names: &HashSet<String>) -> Rank {
    // `#define RED RED`, beside an enumerator, must not take that one's name.
    let is_echo = decl.docs.of_macro.as_ref().is_some_and(|text| text.replacement == decl.name);
    match decl.id.entity {
        Entity::Export => Rank::Export,
        // The runtime's `make_float2` is the first overload of that name.
        Entity::Function if runtime_names.contains(&decl.name) => Rank::Later,
        Entity::Macro | Entity::Instance | Entity::ClassTemplate if !decl.is_kept() => Rank::IfFree,
        Entity::Macro if is_echo => Rank::IfFree,
        Entity::Typedef if decl.role != Role::Listed => Rank::IfFree,
        Entity::KernelTemplate | Entity::Instance | Entity::SharedTag => Rank::Later,
        Entity::Request => Rank::Later,
        Entity::HostTemplate if decl.namespace() == Namespace::Both => Rank::Later,
        Entity::HostTemplate => Rank::IfFree,
        // If anything else has its name, then that is what host code means.
        Entity::DeviceFunction => Rank::Last,
        _ => Rank::Plain,
    }
}

/// Of `log(int)` and `log(int, ...)`, the second must not change the other overloads' numbers.
pub fn put_variadic_twins_last(decls: &mut [Decl]) {
    let mut seen = HashSet::new();
    for decl in decls.iter_mut().filter(|decl| decl.id.entity == Entity::Function) {
        let fixed =
            decl.overload.as_deref().map(|list| list.trim_end_matches([',', ' ', '.']).to_owned());
        if !seen.insert((decl.name.clone(), fixed)) {
            decl.claim.rank = decl.claim.rank.max(Rank::Later);
        }
    }
}
