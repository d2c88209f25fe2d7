//! What identifies a declaration.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use nanoserde::{DeBin, SerBin};

/// Identifies a declaration. One C++ entity has the same id in every file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, SerBin, DeBin)]
pub struct Id {
    pub entity: Entity,
    digest: u64,
}

impl Id {
    /// `identity` must tell the entity from the others of its kind, as a name and a parameter list
    /// do.
    pub fn new(entity: Entity, identity: impl Hash) -> Self {
        Self { entity, digest: fingerprint(identity) }
    }
}

/// What a declaration is in C++, whatever Rust makes of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, SerBin, DeBin)]
pub enum Entity {
    /// A struct, a class, a union or an enum.
    Tag,
    /// A record or an enum that the crate `cuda_sys` declares.
    SharedTag,
    Typedef,
    /// A template of classes or of aliases.
    ClassTemplate,
    /// A record's `T()`.
    Constructor,
    /// All of a record's bitfields.
    Bitfields,
    /// The elements of a `std::vector` or a `std::string`.
    Sequence,
    /// What `Build::methods` gives a class.
    Method,
    /// The body that `Build::ported` gives a function.
    Port,
    Enumerator,
    /// A kernel or a host function.
    Function,
    /// A `__device__` function, or a template of them.
    DeviceFunction,
    HostTemplate,
    KernelTemplate,
    /// An instance of a kernel template.
    Instance,
    /// `run_c_main`, which goes with `main`.
    Runner,
    /// A call of `Build::instance`. If that names a template of host functions, this also stands
    /// for the instance.
    Request,
    Variable,
    Macro,
    /// The name that several overloads share in C++.
    OverloadSet,
    /// An operator, a variable template or a method that was not asked for. Rust has no name for it.
    Nameless,
}

/// A number that stands for `value`, and is the same in every run.
pub fn fingerprint(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
