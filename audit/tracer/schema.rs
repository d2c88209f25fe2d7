//! How the parameters of each traced function are laid out. `build/schema.rs` writes the tables.

use std::mem::offset_of;

use crate::c;
use crate::objects::Origin;

pub struct Function {
    /// CUPTI's number for this version of it.
    pub id: u32,
    pub name: &'static str,
    /// The name without `_ptsz` or `_v2`.
    pub family: &'static str,
    /// Whether its outputs are new objects.
    pub creates: bool,
    /// Whether it ends the life of its first handle or address.
    pub releases: bool,
    /// CUPTI passes on no other kind of result.
    pub has_status: bool,
    pub fields: &'static [Field],
}

pub struct Field {
    /// Empty for an anonymous member.
    pub name: &'static str,
    pub offset: usize,
    pub role: Role,
    pub ty: Type,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    In,
    Out,
    /// The call reads it and then writes it.
    Exchanged,
    /// The room in an array on entry, which may be unset, and its length on return.
    Capacity,
}

/// A `Field` inside a type is a neighbour of the value that has the type.
pub enum Type {
    Signed(usize),
    Unsigned(usize),
    Float,
    Enum(&'static [(i32, &'static str)]),
    /// With what the trace calls it.
    Handle(&'static str),
    Address,
    /// The start of new memory, with its size.
    Allocation(Origin, &'static Field),
    Kernel,
    /// Pointers to the arguments of the kernel that came before.
    Arguments,
    /// A launch's `extra`, which gives the same arguments in one buffer.
    ArgumentBuffer,
    Callback,
    Text,
    Characters(usize),
    Opaque,
    OpaquePointer,
    /// As many ints as fit this number of bytes.
    Words(&'static Field),
    Array(&'static Type, usize),
    /// With its size.
    Record(usize, &'static [Field]),
    /// To one value, or to an array of this length.
    Pointer(&'static Type, Option<&'static Field>),
    /// A tag, and the member that each of its values selects. `None` is any value.
    Choice(&'static Field, &'static [(Option<i32>, &'static str, Type)]),
}

impl Type {
    /// The size of one element in an array of these.
    pub fn stride(&self) -> usize {
        match self {
            Self::Signed(size) | Self::Unsigned(size) | Self::Record(size, _) => *size,
            Self::Float | Self::Enum(_) => 4,
            Self::Array(element, length) => element.stride() * length,
            _ => size_of::<usize>(),
        }
    }
}

/// The parameter of a driver function that names a kernel.
pub struct KernelParameter {
    /// CUPTI's number for the function.
    pub id: u32,
    pub offset: usize,
    pub holder: Holder,
}

/// How a parameter names a kernel.
#[derive(Clone, Copy)]
pub enum Holder {
    Handle,
    KernelNode,
    Node,
}

#[allow(dead_code, non_upper_case_globals, clippy::all)]
mod tables {
    use super::*;
    include!(concat!(env!("OUT_DIR"), "/schema.rs"));
}

pub use tables::{DRIVER_BY_NAME, DRIVER_FUNCTIONS, FUNCTIONS, KERNELS};

/// Finds a function in one of the tables, which are sorted.
pub fn find(table: &'static [Function], id: u32) -> Option<&'static Function> {
    table.binary_search_by_key(&id, |function| function.id).ok().map(|index| &table[index])
}

impl Function {
    /// The family without `cuda` or `cu`. Most are the same in the runtime and the driver.
    pub fn verb(&self) -> &'static str {
        self.family.strip_prefix("cuda").unwrap_or(&self.family[2..])
    }

    pub fn statuses(&self) -> &'static [(i32, &'static str)] {
        if self.family.starts_with("cuda") { tables::cudaError } else { tables::cudaError_enum }
    }

    pub fn launches_kernel(&self) -> bool {
        self.verb().starts_with("Launch") && self.family.contains("Kernel")
    }
}

#[test]
fn the_tables_are_sorted_and_have_every_function() {
    assert!([FUNCTIONS, DRIVER_FUNCTIONS].iter().all(|table| table.is_sorted_by_key(|it| it.id)));
    let lists = include_str!(concat!(env!("OUT_DIR"), "/api.txt"));
    let missing = lists.lines().filter(|name| {
        !FUNCTIONS.iter().any(|function| {
            name.starts_with(function.name) && name.split('_').next() == Some(function.family)
        })
    });
    // CUPTI declares no parameters for this one before 13.1.
    assert_eq!(Vec::from_iter(missing.filter(|name| *name != "cudaGetExportTable")), [""; 0]);
}
