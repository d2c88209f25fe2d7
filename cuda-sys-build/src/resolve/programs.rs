//! What only a whole program needs: a way to run its `main`, and one meaning for each name.

use std::collections::{HashMap, HashSet};

use crate::model::{Claim, Decl, Entity, Id, Kind, Rank, Reason, Role, UnitId, Value};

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

/// A macro also replaces the name of a method or an enumerator, which it cannot do in Rust.
pub fn leave_out_hidden_members(decls: &mut [Decl]) {
    let mut macros: HashMap<(UnitId, String), Kind> = HashMap::new();
    for decl in decls.iter().filter(|decl| decl.hides_its_name) {
        macros.insert((decl.unit, decl.name.clone()), decl.kind.clone());
    }
    for decl in decls {
        let find = |name: &String| macros.get(&(decl.unit, name.clone()));
        match &mut decl.kind {
            Kind::Method(method) if find(&method.name).is_some() => {
                let cause = format!("C++ replaces its name with the macro `{}`", method.name);
                decl.leave_out(Reason::new(cause, "write what the macro stands for"));
            }
            Kind::Enum(facts) => facts.values.retain(|value| match find(&value.name) {
                Some(Kind::Constant(constant)) => constant.value == Value::Integer(value.value),
                other => other.is_none(),
            }),
            _ => {}
        }
    }
}

/// After `#define solve fast`, C means the macro by `solve`, even if a function has that name. In a
/// file that lacks the macro it still means the function, and then Rust cannot know which is meant.
pub fn let_macros_hide(decls: &mut [Decl]) {
    let is_hidden = |decl: &&Decl| decl.id.entity != Entity::Macro && decl.namespace().is_global();
    let others: HashMap<String, UnitId> =
        decls.iter().filter(is_hidden).map(|it| (it.name.clone(), it.unit)).collect();
    for decl in decls.iter_mut().filter(|decl| decl.hides_its_name) {
        let Some(&unit) = others.get(&decl.name) else { continue };
        decl.claim.rank = Rank::Hiding;
        if unit != decl.unit {
            let cause =
                "it is a macro in one file, and another file declares something else by that name";
            decl.leave_out(Reason::new(cause, "rename one of the two"));
        }
    }
}
