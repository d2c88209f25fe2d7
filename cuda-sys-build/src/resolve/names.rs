//! Gives each declaration its Rust name.
//!
//! A name that C++ really has goes to that declaration, and not to one for which it was made up,
//! as `gpu_sum` is for `gpu::sum`. Of the others that ask for a name, the later ones are numbered.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::model::{Action, Decl, Id, Kind, Names, Namespace, Rank};

/// A declaration that may go without a name must not hide these.
const PRELUDE: [&str; 28] = [
    "Box",
    "Clone",
    "Copy",
    "Default",
    "Drop",
    "Eq",
    "Err",
    "Extend",
    "Fn",
    "From",
    "Future",
    "Into",
    "Iterator",
    "None",
    "Ok",
    "Option",
    "Ord",
    "Result",
    "Send",
    "Sized",
    "Some",
    "String",
    "Sync",
    "Vec",
    "align_of",
    "checkCudaErrors",
    "drop",
    "size_of",
];

/// The names that have been given out in the module, or in one class.
#[derive(Default)]
struct Taken {
    types: HashSet<String>,
    values: HashSet<String>,
}

impl Taken {
    /// Takes the name if it is free.
    fn take(&mut self, name: &str, namespace: Namespace) -> bool {
        let is_type = matches!(namespace, Namespace::Types | Namespace::Both);
        let is_value = namespace != Namespace::Types;
        let is_free =
            !(is_type && self.types.contains(name) || is_value && self.values.contains(name));
        if is_free {
            self.types.extend(is_type.then(|| name.to_owned()));
            self.values.extend(is_value.then(|| name.to_owned()));
        }
        is_free
    }
}

/// `runtime` are the names that `use cuda_sys::*` brings.
pub fn give_out(decls: &[Decl], runtime: &HashSet<String>) -> Names {
    let mut named: Vec<&Decl> =
        decls.iter().filter(|it| it.namespace() != Namespace::Neither).collect();
    let wanted: HashMap<Id, &str> = named.iter().map(|decl| (decl.id, &*decl.claim.name)).collect();
    named.sort_by_cached_key(|decl| (strength(decl, &wanted), decl.claim.rank));

    let (mut scopes, mut own) = (HashMap::<Option<Id>, Taken>::new(), HashMap::new());
    let mut take = |name: &str, decl: &Decl| {
        scopes.entry(class(decl)).or_default().take(name, decl.namespace())
    };
    for decl in &named {
        if !is_barred(decl, runtime) && take(&decl.claim.name, decl) {
            own.insert(decl.id, decl.claim.name.clone());
        }
    }
    for decl in named.iter().filter(|decl| decl.claim.rank < Rank::IfFree) {
        own.entry(decl.id).or_insert_with(|| {
            let mut numbered = (1..).map(|number| format!("{}{number}", decl.claim.name));
            numbered.find(|name| take(name, decl)).expect("numbers do not end")
        });
    }

    let global = named.iter().filter(|decl| class(decl).is_none()).filter_map(|it| own.get(&it.id));
    let shared: BTreeSet<&String> = global.filter(|name| runtime.contains(*name)).collect();
    let shared_with_runtime = shared.into_iter().cloned().collect();
    Names { own, shared_with_runtime, ..Names::default() }
}

/// A method's class, within which its name holds.
fn class(decl: &Decl) -> Option<Id> {
    if let Kind::Method(method) = &decl.kind { Some(method.class.id) } else { None }
}

/// The order in which declarations get to take their names. Among those of one strength, the rank
/// decides, and then the order of the source.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    /// C++ has exactly this name for it.
    Real,
    /// The name was put together, or a keyword was changed.
    Made,
    /// It can do without a name.
    Optional,
}

/// `wanted` has the name that each declaration asks for.
fn strength(decl: &Decl, wanted: &HashMap<Id, &str>) -> Strength {
    // With `typedef Pair<int> Pair_int;`, either one gives the user the same type.
    let is_namesake = |id: Id| wanted.get(&id) == Some(&&*decl.name);
    let repeats_target = matches!(&decl.kind, Kind::Alias(alias) if alias.target.tag().is_some_and(|tag| is_namesake(tag.id)));
    let is_real = match &decl.kind {
        Kind::Method(method) => {
            decl.claim.name == method.name
                && matches!(method.action, Action::Call(_) | Action::CallStatic)
        }
        _ => decl.claim.name == decl.name && !repeats_target,
    };
    match decl.claim.rank {
        Rank::Last => Strength::Optional,
        _ if is_real => Strength::Real,
        Rank::IfFree => Strength::Optional,
        _ => Strength::Made,
    }
}

/// Whether it must leave the name that it asks for to `cuda_sys` or to Rust's prelude.
fn is_barred(decl: &Decl, runtime: &HashSet<String>) -> bool {
    let name = decl.claim.name.as_str();
    let is_optional = decl.claim.rank >= Rank::IfFree && class(decl).is_none();
    is_optional && (runtime.contains(name) || PRELUDE.contains(&name))
}
