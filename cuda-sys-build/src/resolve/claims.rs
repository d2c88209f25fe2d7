//! The name that each declaration asks for, and how strong its claim is.

use super::identifiers;
use crate::model::{Claim, Decl, Entity, Instance, Kind, Namespace, Rank, Role, flatten};

pub fn claim(decl: &Decl) -> Claim {
    Claim { name: name(decl), rank: rank(decl) }
}

fn name(decl: &Decl) -> String {
    match &decl.kind {
        _ if decl.is_main() => "c_main".to_owned(),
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

fn rank(decl: &Decl) -> Rank {
    match decl.id.entity {
        // `#define RED RED`, beside an enumerator, must not take that one's name.
        Entity::Macro if !decl.hides_its_name => Rank::IfFree,
        Entity::Macro | Entity::Instance | Entity::ClassTemplate if !decl.is_kept() => Rank::IfFree,
        Entity::Typedef if decl.role != Role::Listed => Rank::IfFree,
        Entity::KernelTemplate | Entity::Instance | Entity::SharedTag => Rank::Later,
        Entity::Request => Rank::Requested,
        Entity::HostTemplate if decl.namespace() == Namespace::Both => Rank::Later,
        Entity::HostTemplate => Rank::IfFree,
        // If anything else has its name, then that is what host code means.
        Entity::DeviceFunction => Rank::Last,
        _ => Rank::Plain,
    }
}
