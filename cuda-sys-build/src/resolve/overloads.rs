//! Overloads go by their parameters' types.
//!
//! C++ chooses among overloads by the arguments. Rust would convert the argument to suit whichever
//! one had the shared name, as it makes `0.1` an `f32`. So that name is only a placeholder, which
//! lists the others.

use std::collections::{BTreeMap, HashSet};

use crate::model::{Claim, Decl, Entity, Id, Kind, Names, Namespace, Rank, Reason, Rename};

/// The functions that share a name in C++, by their places in the list of declarations.
pub struct OverloadSet {
    placeholder: usize,
    members: Vec<usize>,
}

/// Has each overload ask for its typed name, and adds the placeholders. `runtime` are the names that
/// `use cuda_sys::*` brings, of which each counts as an overload.
pub fn claim_typed_names(decls: &mut Vec<Decl>, runtime: &HashSet<String>) -> Vec<OverloadSet> {
    let (mut sets, mut lost_names) = (Vec::new(), HashSet::new());
    for members in namesakes(decls) {
        let is_runtimes = runtime.contains(&decls[members[0]].name);
        let is_alone = members.len() == 1 && !is_runtimes && !decls[members[0]].has_hidden_overload;
        if is_alone || members.iter().all(|&at| is_for_device(&decls[at])) {
            continue;
        }
        let keeper = if is_runtimes { None } else { keeper(decls, &members) };
        if keeper.is_none() && !is_runtimes {
            sets.push(OverloadSet { placeholder: decls.len(), members: members.clone() });
            decls.push(placeholder(&decls[members[0]]));
        }
        for &at in &members {
            let claim = typed_claim(&decls[at], members.iter().map(|&at| &decls[at]));
            if keeper != Some(at) {
                lost_names.insert(decls[at].id);
                decls[at].claim = claim;
            } else if decls[at].is_kept() && decls[at].id.entity == Entity::Function {
                decls.push(second_name(&decls[at], claim));
            }
        }
    }
    leave_out_renames(decls, &lost_names);
    sets
}

/// A macro for one of these functions stands for all the overloads of its name.
fn leave_out_renames(decls: &mut [Decl], overloads: &HashSet<Id>) {
    for decl in decls {
        if let Kind::Rename(rename) = &decl.kind
            && overloads.contains(&rename.function)
        {
            let cause = format!("it stands for `{}`, which is overloaded", rename.function_name);
            decl.leave_out(Reason::new(
                cause,
                "use the overload's name, which has its parameters' types",
            ));
        }
    }
}

/// Gives each placeholder its reason, now that the overloads have their names.
pub fn explain(sets: &[OverloadSet], decls: &mut [Decl], names: &Names) {
    for set in sets {
        let members = || set.members.iter().map(|&at| &decls[at]);
        let typed = members().filter_map(|decl| names.own.get(&decl.id));
        let typed: Vec<String> = typed.map(|name| format!("`{name}`")).collect();
        decls[set.placeholder].left_out = Some(Reason::new(
            "it is overloaded, and Rust cannot choose by the arguments as C++ does",
            format!("use the name that has the parameters' types: {}", typed.join(", ")),
        ));
    }
}

/// The callable declarations, grouped by their class and their C++ name.
fn namesakes(decls: &[Decl]) -> Vec<Vec<usize>> {
    let mut groups: BTreeMap<(&str, &str), Vec<usize>> = BTreeMap::new();
    for (at, decl) in decls.iter().enumerate() {
        if decl.overload.is_none() || decl.namespace() == Namespace::Neither {
            continue;
        }
        let key = match &decl.kind {
            Kind::Method(method) => (&*method.class.name, &*method.name),
            _ => ("", &*decl.name),
        };
        groups.entry(key).or_default().push(at);
    }
    groups.into_values().collect()
}

fn is_for_device(decl: &Decl) -> bool {
    decl.id.entity == Entity::DeviceFunction
}

/// The member that keeps the shared name: a function with C linkage, whose symbol that is, or the
/// only one that the name can mean.
fn keeper(decls: &[Decl], members: &[usize]) -> Option<usize> {
    let is_kernel = |at: usize| {
        matches!(decls[at].kind, Kind::Kernel(_)) || decls[at].id.entity == Entity::KernelTemplate
    };
    // A launch cannot mean a host function, and Rust cannot call a template without its instances.
    let is_idle_template = |at: usize| {
        let is_instance = |decl: &Decl| matches!(&decl.kind, Kind::HostInstance(it) if it.template == decls[at].id);
        decls[at].id.entity == Entity::HostTemplate && !decls.iter().any(is_instance)
    };
    let mut rivals = members.to_vec();
    rivals.retain(|&at| !is_for_device(&decls[at]));
    if rivals.iter().any(|&at| is_kernel(at)) {
        rivals.retain(|&at| !is_idle_template(at));
    }
    if let [only] = rivals[..]
        && !decls[only].has_hidden_overload
    {
        return Some(only);
    }
    rivals.into_iter().find(|&at| decls[at].has_c_linkage())
}

/// `at(int)` is `at_int`. Beside a twin that is not const, `at(int) const` is `at_int_const`.
fn typed_claim<'a>(decl: &Decl, mut set: impl Iterator<Item = &'a Decl>) -> Claim {
    let overload = decl.overload.as_ref().expect("only such are in a set");
    let is_const = |decl: &Decl| matches!(&decl.kind, Kind::Method(method) if method.is_const());
    let mut name = match &decl.kind {
        Kind::Method(method) => overload.typed_name(&method.name),
        _ => overload.typed_name(&decl.name),
    };
    if is_const(decl) && set.any(|other| other.overload == decl.overload && !is_const(other)) {
        name += "_const";
    }
    Claim { name, rank: decl.claim.rank.max(Rank::Typed) }
}

/// What stands under the name that `first` shares with the other overloads.
fn placeholder(first: &Decl) -> Decl {
    let kind = match &first.kind {
        Kind::Method(_) => first.kind.clone(),
        _ => Kind::Unread(Namespace::Values),
    };
    Decl {
        place: first.place.clone(),
        owner: first.owner,
        claim: Claim { name: first.claim.name.clone(), rank: Rank::IfFree },
        kind,
        ..Decl::new(Id::new(Entity::OverloadSet, first.id), first.name.clone())
    }
}

/// A function that keeps the shared name has its typed name too.
fn second_name(function: &Decl, claim: Claim) -> Decl {
    let name = function.name.clone();
    let rename = Rename { spelling: name.clone(), function: function.id, function_name: name };
    let id = Id::new(Entity::OverloadSet, function.id);
    Decl { id, claim, kind: Kind::Rename(rename), ..function.clone() }
}
