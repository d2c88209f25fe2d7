//! What identifies a declaration.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use nanoserde::{DeBin, SerBin};

/// The same for one C++ entity in every file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, SerBin, DeBin)]
pub struct Id {
    pub entity: Entity,
    digest: u64,
}

impl Id {
    /// `traits` must tell it from the other entities of its kind, as a name and a parameter list do.
    pub fn new(entity: Entity, traits: impl Hash) -> Self {
        Self { entity, digest: fingerprint(traits) }
    }
}

/// What a declaration is in C++, whatever Rust makes of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, SerBin, DeBin)]
pub enum Entity {
    /// A struct, a class, a union or an enum.
    Tag,
    /// One of those that the crate `cuda_sys` declares.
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
    /// A call of `Build::instance`. For a template of host functions, it is the instance.
    Request,
    Variable,
    Macro,
    /// A `CUDA_SYS_KERNEL` or `CUDA_SYS_VARIABLE` line.
    Export,
    /// An operator, a variable template or a method that was not asked for. Rust has no name for it.
    Nameless,
}

/// A number that stands for `value`, and is the same in every run.
pub fn fingerprint(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
