//! Names each class's methods, by the rules that functions have.

use std::collections::{HashMap, HashSet};

use super::names::counts;
use crate::model::{Action, Decl, Id, Kind, Method, Names, with_parameters};

pub fn give_out(decls: &[Decl], names: &mut Names) {
    let mut classes: HashMap<Id, Vec<Member>> = HashMap::new();
    for decl in decls {
        if let Kind::Method(method) = &decl.kind {
            classes.entry(method.class.id).or_default().push(Member { decl, method });
        }
    }
    for members in classes.into_values() {
        let mut taken = HashSet::new();
        own_names(&members, &mut taken, names);
        stable_names(&members, &mut taken, names);
    }
}

#[derive(Clone, Copy)]
struct Member<'a> {
    decl: &'a Decl,
    method: &'a Method,
}

impl Member<'_> {
    /// Whether C++ has exactly the name that it asks for.
    fn has_its_cpp_name(&self) -> bool {
        self.decl.claim.name == self.method.name
            && matches!(self.method.action, Action::Call(_) | Action::CallStatic)
    }

    /// `at(int)` is `at_int`. Beside a twin that is not const, `at(int) const` is `at_int_const`.
    fn stable_name(&self, all: &[Self]) -> Option<String> {
        let name = with_parameters(&self.method.name, self.decl.overload.as_ref()?);
        let is_twin = |other: &Self| {
            (&other.method.name, &other.decl.overload) == (&self.method.name, &self.decl.overload)
                && !other.method.is_const()
        };
        Some(if self.method.is_const() && all.iter().any(is_twin) { name + "_const" } else { name })
    }
}

fn own_names(members: &[Member], taken: &mut HashSet<String>, names: &mut Names) {
    let mut by_strength = members.to_vec();
    by_strength.sort_by_key(|member| !member.has_its_cpp_name());
    for Member { decl, .. } in by_strength {
        if taken.insert(decl.claim.name.clone()) {
            names.own.insert(decl.id, decl.claim.name.clone());
        }
    }
    for Member { decl, .. } in members {
        names.own.entry(decl.id).or_insert_with(|| {
            let mut numbered = (1..).map(|number| format!("{}{number}", decl.claim.name));
            numbered.find(|name| taken.insert(name.clone())).expect("numbers do not end")
        });
    }
}

fn stable_names(members: &[Member], taken: &mut HashSet<String>, names: &mut Names) {
    let overloads = counts(members.iter().map(|member| &member.method.name));
    let overloaded = members.iter().filter(|member| overloads[&member.method.name] > 1);
    let stable: HashMap<Id, String> =
        overloaded.filter_map(|it| Some((it.decl.id, it.stable_name(members)?))).collect();
    let uses = counts(stable.values());
    for (id, name) in &stable {
        if uses[name] == 1 && taken.insert(name.clone()) {
            names.stable.insert(*id, name.clone());
        }
    }
}
