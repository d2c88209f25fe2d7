//! How the parameters of each traced function are laid out. `build/schema.rs` writes the tables:
//!
//! - `RUNTIME_FUNCTIONS` and `DRIVER_FUNCTIONS` describe the functions whose calls are decoded.
//! - `DRIVER_BY_NAME` has the driver's functions that get a line without arguments.
//! - `KERNEL_PARAMETERS` says where the driver's functions name a kernel.

use std::mem::offset_of;

use cuda_sys_trace_format::functions::{Action, Origin, Row, Wait};
use cuda_sys_trace_format::{ROWS, Value};

use crate::c;

pub struct Function {
    /// CUPTI's number for this version of it.
    pub id: u32,
    pub name: &'static str,
    /// A function of a later toolkit has none.
    pub row: Option<&'static Row>,
    /// Whether it returns a status. CUPTI passes on no other kind of result.
    pub has_status: bool,
    /// Its parameters, which CUPTI gathers in a struct.
    pub fields: &'static [Field],
}

/// A parameter, or a member of a struct.
pub struct Field {
    /// Empty for an anonymous member.
    pub name: &'static str,
    pub offset: usize,
    pub role: Role,
    pub ty: Type,
}

/// Which way a parameter's value goes.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    In,
    Out,
    /// The call reads it and then writes it.
    Exchanged,
    /// The room in an array on entry, which may be unset, and its length on return.
    Capacity,
}

/// What a value is, and so how it is written.
///
/// Some types need another field of the same struct, such as an array's length. They hold that
/// field as a `&Field`.
pub enum Type {
    /// An integer of this many bytes.
    Signed(usize),
    Unsigned(usize),
    Float,
    /// An enum, with the value and the name of each enumerator.
    Enum(&'static [(i32, &'static str)]),
    /// A handle, with what the trace calls its kind, such as `stream`.
    Handle(&'static str),
    /// A pointer to memory of any kind, which is not followed.
    Address,
    /// The start of new memory, with the field that gives its size.
    Allocation(Origin, &'static Field),
    /// A kernel's host address, or its handle.
    Kernel,
    /// Pointers to the arguments of the kernel that an earlier field names.
    Arguments,
    /// A launch's `extra`, which gives the same arguments in one buffer.
    ArgumentBuffer,
    /// A pointer to a host function.
    Callback,
    /// A pointer to a C string.
    Text,
    /// A C string in an array of this length.
    Characters(usize),
    /// A value whose meaning is unknown.
    Opaque,
    /// A pointer whose target is unknown, so that only a null one can be told from others.
    OpaquePointer,
    /// An array of `int`, with the field that gives its size in bytes.
    Words(&'static Field),
    /// An array of this length.
    Array(&'static Type, usize),
    /// A struct, with its size.
    Record(usize, &'static [Field]),
    /// A pointer to one value, or to an array whose length the field gives.
    Pointer(&'static Type, Option<&'static Field>),
    /// A union, or any value whose type depends on a tag, with the field that is the tag.
    Choice(&'static Field, &'static [Case]),
}

/// What a `Type::Choice` holds for one value of its tag.
pub struct Case {
    /// `None` stands for any value.
    pub tag: Option<i32>,
    /// The name of the union's member. It is empty where there is no union.
    pub member: &'static str,
    pub ty: Type,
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
    /// It is a `CUfunction` or a `CUkernel`.
    Handle,
    /// It points to a `CUDA_KERNEL_NODE_PARAMS`.
    KernelNode,
    /// It points to a `CUgraphNodeParams`, which may be a kernel node's.
    AnyNode,
}

#[allow(dead_code, non_upper_case_globals, clippy::all)]
mod tables {
    use super::*;
    include!(concat!(env!("OUT_DIR"), "/schema.rs"));
}

pub use tables::{DRIVER_BY_NAME, DRIVER_FUNCTIONS, KERNEL_PARAMETERS, RUNTIME_FUNCTIONS};

/// Finds a function in one of the tables, which are sorted.
pub fn find(table: &'static [Function], id: u32) -> Option<&'static Function> {
    table.binary_search_by_key(&id, |function| function.id).ok().map(|index| &table[index])
}

impl Function {
    pub fn action(&self) -> Action {
        self.row.map_or(Action::Nothing, |row| row.action)
    }

    pub fn wait(&self) -> Wait {
        self.row.map_or(Wait::Unknown, |row| row.wait)
    }

    pub fn is_of_driver(&self) -> bool {
        !self.name.starts_with("cuda")
    }

    /// The names of the statuses that it can return.
    pub fn statuses(&self) -> &'static [(i32, &'static str)] {
        if self.is_of_driver() { tables::cudaError_enum } else { tables::cudaError }
    }

    /// The parameter that the function both reads and writes.
    pub fn exchanged(&self) -> Option<&Field> {
        self.fields.iter().find(|field| matches!(field.role, Role::Exchanged | Role::Capacity))
    }
}

/// The name that `names` has for the number, or else the number.
pub fn enumerator(names: &[(i32, &'static str)], number: i32) -> Value<'static> {
    let found = names.iter().find(|(known, _)| *known == number);
    found.map_or(Value::Integer(number.into()), |(_, name)| Value::Word(name))
}

#[test]
fn the_tables_are_sorted_and_have_each_function_of_the_header() {
    for table in [RUNTIME_FUNCTIONS, DRIVER_FUNCTIONS] {
        assert!(table.is_sorted_by_key(|it| it.id));
    }
    let bindings = include_str!(concat!(env!("OUT_DIR"), "/c.rs"));
    for rest in bindings.split("pub fn cuda").skip(1) {
        let name = format!("cuda{}", rest.split([' ', '(', '_']).next().unwrap());
        let is_its = |function: &Function| function.row.is_some_and(|row| row.function == name);
        // CUPTI declares no parameters for this one before 13.1.
        assert!(RUNTIME_FUNCTIONS.iter().any(is_its) || name == "cudaGetExportTable", "{name}");
    }
}

#[test]
fn each_traced_function_has_a_row() {
    let decoded = RUNTIME_FUNCTIONS.iter().chain(DRIVER_FUNCTIONS).map(|function| function.name);
    let all = decoded.chain(DRIVER_BY_NAME.iter().map(|(_, name)| *name));
    let lacking = Vec::from_iter(all.filter(|name| cuda_sys_trace_format::row_of(name).is_none()));
    assert!(lacking.is_empty(), "add {lacking:?} to format/src/table.rs");
}
