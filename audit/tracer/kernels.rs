//! Kernels' names and parameters.
//!
//! The runtime knows a kernel by a host address, which means nothing to the driver. The driver's
//! handle is seen in the driver call that the runtime makes in turn.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{CStr, CString};
use std::mem::offset_of;
use std::ops::Range;
use std::ptr::null_mut;
use std::sync::Arc;

use crate::memory::Reader;
use crate::schema::Holder;
use crate::{c, driver, signature};

pub struct Kernel {
    /// Quoted.
    pub name: String,
    pub parameters: Vec<Parameter>,
}

pub struct Parameter {
    /// In a buffer that holds all the arguments.
    pub offset: usize,
    pub size: usize,
    pub class: Class,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Class {
    Pointer,
    Signed,
    Unsigned,
    Float,
    /// A struct, or any parameter of an `extern "C"` kernel, whose name has no types.
    Bytes,
}

#[derive(Default)]
pub struct Kernels {
    by_handle: BTreeMap<usize, Arc<Kernel>>,
    /// By the address that the program gives the runtime.
    by_pointer: BTreeMap<usize, Arc<Kernel>>,
    /// The handles that are a `CUfunction`, and not a `CUkernel`.
    functions: BTreeSet<usize>,
}

impl Kernels {
    /// # Safety
    ///
    /// `handle` must be 0, or one that the driver has accepted for `pointer`.
    pub unsafe fn get(&mut self, pointer: usize, handle: usize) -> Option<Arc<Kernel>> {
        if handle == 0 {
            return self.by_pointer.get(&pointer).cloned();
        }
        let kernel = unsafe { self.of_handle(handle) }?;
        self.by_pointer.insert(pointer, kernel.clone());
        Some(kernel)
    }

    /// # Safety
    ///
    /// `handle` must be 0, or the driver's handle of a kernel.
    pub unsafe fn of_handle(&mut self, handle: usize) -> Option<Arc<Kernel>> {
        if handle != 0 && !self.by_handle.contains_key(&handle) {
            let asked = unsafe { driver::Kernel::new(handle, self.functions.contains(&handle)) }?;
            self.by_handle.insert(handle, Arc::new(describe(&asked)));
        }
        self.by_handle.get(&handle).cloned()
    }

    pub fn add_function(&mut self, handle: usize) {
        self.functions.insert(handle);
    }

    /// The handles of code that is unloaded may come back for other kernels.
    pub fn forget_handles(&mut self) {
        self.by_handle.clear();
    }
}

/// Only an error shows where a kernel's parameters end, and the program would find that error in the
/// driver's log. So they are counted in the name, wherever that has their types.
fn describe(kernel: &driver::Kernel) -> Kernel {
    let name = readable(&kernel.name);
    let types = signature::parameter_types(&name).filter(|_| !name.contains("..."));
    let count = types.as_ref().map_or(usize::MAX, Vec::len);
    let places = Vec::from_iter((0..count).map_while(|index| kernel.parameter(index)));
    let types = types.filter(|_| places.len() == count);
    let parameter = |(index, bytes): (usize, Range<usize>)| {
        let class = types.as_ref().map_or(Class::Bytes, |types| class(types[index]));
        Parameter { offset: bytes.start, size: bytes.len(), class }
    };
    Kernel {
        name: format!("{name:?}"),
        parameters: places.into_iter().enumerate().map(parameter).collect(),
    }
}

/// The kernel that a driver function's parameter at `at` names.
pub fn handle_in(holder: Holder, at: usize, reader: Reader) -> Option<usize> {
    type Node = c::CUDA_KERNEL_NODE_PARAMS;
    let mut value = reader.word(at).filter(|value| *value != 0)?;
    match holder {
        Holder::Handle => return Some(value),
        Holder::KernelNode => {}
        Holder::Node => {
            let kernel = c::CUgraphNodeType::CU_GRAPH_NODE_TYPE_KERNEL.0 as usize;
            reader.unsigned(value, 4).filter(|kind| *kind == kernel)?;
            value += offset_of!(c::CUgraphNodeParams, __bindgen_anon_1);
        }
    }
    let function = reader.word(value + offset_of!(Node, func)).filter(|handle| *handle != 0);
    function.or_else(|| reader.word(value + offset_of!(Node, kern)))
}

/// The demangled name, without the parts that depend on the file's name or the architectures.
pub fn readable(mangled: &str) -> String {
    // A static kernel in relocatable code: `__nv_static_N_`, N bytes, `_`, and the usual name.
    let unprefixed = mangled.strip_prefix("__nv_static_").and_then(|rest| {
        let (length, rest) = rest.split_once('_')?;
        rest.get(length.parse::<usize>().ok()? + 1..)
    });
    let mangled = unprefixed.unwrap_or(mangled);
    let name = demangle(mangled).unwrap_or(mangled.to_owned());
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let words = name.split_inclusive(|c| !is_word(c)).map(|piece| {
        let word = piece.trim_end_matches(|c| !is_word(c));
        let is_versioned = ["THRUST_", "CUB_", "_V_"].iter().any(|start| word.starts_with(start));
        let stable = match word.split_once("_SM_") {
            _ if word.starts_with("_INTERNAL_") => "_INTERNAL",
            Some((version, _)) if is_versioned => version,
            _ => word,
        };
        [stable, &piece[word.len()..]].concat()
    });
    words.collect()
}

fn demangle(mangled: &str) -> Option<String> {
    // The name of an `extern "C"` kernel could pass for that of a type.
    let mangled = CString::new(mangled).ok().filter(|_| mangled.starts_with("_Z"))?;
    // SAFETY: the result is a C string from malloc, or null.
    unsafe {
        let name = (*driver::DEMANGLE)?(mangled.as_ptr(), null_mut(), null_mut(), &mut 0);
        let copy = (!name.is_null()).then(|| CStr::from_ptr(name).to_string_lossy().into_owned());
        c::free(name.cast());
        copy
    }
}

fn class(ty: &str) -> Class {
    match ty {
        "float" | "double" => Class::Float,
        "signed char" | "short" | "int" | "long" | "long long" => Class::Signed,
        "bool" | "char" | "unsigned char" | "unsigned short" | "unsigned int" | "unsigned long"
        | "unsigned long long" => Class::Unsigned,
        _ if ty.ends_with(['*', '&']) => Class::Pointer,
        _ => Class::Bytes,
    }
}

#[test]
fn names_do_not_depend_on_the_file() {
    for (mangled, expected) in [
        ("i", "i"),
        ("__nv_static_21__c2de202b_4_a_cu_main__Z1kPi", "k(int*)"),
        ("_ZN32_GLOBAL__N__c2de202b_4_a_cu_main2anEf", "(anonymous namespace)::an(float)"),
        ("_Z1tIN30_INTERNAL_c2de202b_4_a_cu_main1SEEvv", "void t<_INTERNAL::S>()"),
        ("_ZN3cub17CUB_300001_SM_9001kEv", "cub::CUB_300001::k()"),
    ] {
        assert_eq!(readable(mangled), expected);
    }
}
