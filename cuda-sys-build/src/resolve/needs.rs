//! Follows what each declaration needs: to leave out its dependants with it, and to drop what
//! nothing needs.

use std::collections::{HashMap, HashSet};

use crate::model::{
    Argument, ClassTemplate, Decl, Entity, Id, Library, Rank, Reason, Role, Shape, Type,
};

/// Leaves out whatever needs a declaration that is left out, directly or not. Its reason names the
/// declaration at the root.
pub fn leave_out_dependants(decls: &mut [Decl]) {
    let mut dependants: HashMap<Id, Vec<usize>> = HashMap::new();
    for (at, decl) in decls.iter().enumerate().filter(|(_, decl)| decl.is_kept()) {
        for id in decl.needs() {
            dependants.entry(id).or_default().push(at);
        }
    }
    let roots: Vec<usize> = (0..decls.len()).filter(|&at| !decls[at].is_kept()).collect();
    for root in roots.into_iter().rev() {
        let Decl { id, name, place, left_out: Some(Reason { cause, help }), .. } = &decls[root]
        else {
            continue;
        };
        let cause = format!("it needs `{name}` ({place}), and that is left out: {cause}");
        let (reason, mut pending) = (Reason::new(cause, help), vec![*id]);
        while let Some(id) = pending.pop() {
            for at in dependants.remove(&id).unwrap_or_default() {
                if decls[at].is_kept() {
                    decls[at].leave_out(reason.clone());
                    pending.push(decls[at].id);
                }
            }
        }
    }
}

/// Keeps the listed declarations, what their Rust is written with, and the parts of all those.
pub fn drop_unneeded(library: &mut Library) {
    let needed = needed(library);
    library.decls.retain_mut(|decl| {
        let is_needed = needed.contains(&decl.id);
        // nvcc confirms a generic struct only through its instances.
        if !is_needed && decl.role == Role::Listed {
            decl.leave_out(ClassTemplate::mismatch(&decl.name));
            decl.claim.rank = Rank::IfFree;
        }
        is_needed || decl.role == Role::Listed
    });
}

fn needed(library: &Library) -> HashSet<Id> {
    let by_id: HashMap<Id, &Decl> = library.decls.iter().map(|decl| (decl.id, decl)).collect();
    let mut parts: HashMap<Id, Vec<&Decl>> = HashMap::new();
    for decl in &library.decls {
        if let Some(owner) = decl.owner {
            parts.entry(owner).or_default().push(decl);
        }
    }
    let is_root =
        |decl: &&Decl| decl.role != Role::Supporting && decl.id.entity != Entity::ClassTemplate;
    let mut pending: Vec<Id> = library.decls.iter().filter(is_root).map(|decl| decl.id).collect();
    let mut needed = HashSet::new();
    while let Some(id) = pending.pop() {
        if !needed.insert(id) {
            continue;
        }
        let decl = by_id[&id];
        if decl.is_kept() {
            pending.extend(decl.needs());
            mentioned_by_generics(decl, library, &mut pending);
        }
        let stays = |part: &&Decl| decl.is_kept() || part.namespace().is_global();
        pending.extend(parts.remove(&id).into_iter().flatten().filter(stays).map(|part| part.id));
    }
    needed
}

/// Adds the generic structs that `decl` is written with, and the arguments that it is given.
fn mentioned_by_generics(decl: &Decl, library: &Library, found: &mut Vec<Id>) {
    let implementations = library.implementations.get(&decl.id).into_iter().flatten();
    let arguments = implementations.flat_map(|one| &one.arguments).filter_map(Argument::ty);
    let types = decl.types().into_iter().chain(library.generics.instances.get(&decl.id));
    for ty in types.chain(arguments) {
        ty.visit(&mut |part: &Type| match &part.shape {
            Shape::Applied(template, _) => found.push(*template),
            _ => found.extend(part.tag().map(|tag| tag.id)),
        });
    }
}
