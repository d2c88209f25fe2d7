//! What only a whole program needs: a way to run its `main`, and one name for each C function.

use std::collections::HashSet;

use crate::model::{Claim, Decl, Entity, Id, Kind, Role};

pub fn add_runner(decls: &mut Vec<Decl>) {
    let Some(main) = decls.iter().find(|decl| decl.is_main() && decl.role == Role::Listed) else {
        return;
    };
    decls.push(Decl {
        place: main.place.clone(),
        owner: Some(main.id),
        unit: main.unit,
        kind: Kind::Runner,
        claim: Claim { name: "run_c_main".to_owned(), ..Claim::default() },
        ..Decl::new(Id::new(Entity::Runner, ()), main.name.clone())
    });
}

/// A C++ file that includes a C header without `extern "C"` declares functions that nothing
/// defines. They must not take the names of the C functions that they stand for.
pub fn drop_mangled_prototypes(decls: &mut Vec<Decl>) {
    let is_c = |decl: &Decl| decl.function().map(|function| function.is_c);
    let identity = |decl: &Decl| (decl.name.clone(), decl.overload.clone());
    let defined = decls.iter().filter(|decl| decl.is_definition && is_c(decl) == Some(true));
    let defined: HashSet<_> = defined.map(identity).collect();
    let renamed = decls.iter().filter(|decl| matches!(decl.kind, Kind::Rename(_)));
    let needed: HashSet<Id> = renamed.flat_map(Decl::needs).collect();
    decls.retain(|decl| {
        let is_prototype = !decl.is_definition && is_c(decl) == Some(false);
        !is_prototype || needed.contains(&decl.id) || !defined.contains(&identity(decl))
    });
}
