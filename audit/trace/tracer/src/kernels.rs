//! Kernels' names and parameters.
//!
//! The runtime knows a kernel by a host address, which means nothing to the driver. The driver's
//! handle is seen in the driver call that the runtime makes in turn.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{CStr, CString};
use std::fmt::Write;
use std::mem::offset_of;
use std::ops::Range;
use std::ptr::null_mut;
use std::sync::Arc;

use cuda_sys_trace_format::spool::Spooled;
use cuda_sys_trace_format::{escape, signature};

use crate::memory::Reader;
use crate::schema::Holder;
use crate::{c, driver};

pub struct Kernel {
    /// The readable name, as for `Value::Text`.
    pub name: String,
    pub parameters: Vec<Parameter>,
}

pub struct Parameter {
    /// Where it starts in a buffer that holds all the arguments.
    pub offset: usize,
    pub size: usize,
    pub class: ParameterClass,
}

/// How an argument is written.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum ParameterClass {
    Pointer,
    Signed,
    Unsigned,
    Float,
    /// A struct, or any parameter of an `extern "C"` kernel, whose name has no types.
    Bytes,
}

/// The kernels that have been described so far.
#[derive(Default)]
pub struct Kernels {
    /// By the driver's handle.
    by_handle: BTreeMap<usize, Arc<Kernel>>,
    /// By the address that the program gives the runtime.
    by_pointer: BTreeMap<usize, Arc<Kernel>>,
    /// The handles that are a `CUfunction`, and not a `CUkernel`.
    functions: BTreeSet<usize>,
    /// The lines for the spool about the kernels that are new.
    pub news: String,
}

impl Kernels {
    /// The kernel that the program knows as `pointer`. `handle` is the driver's for it, or 0 if the
    /// call showed none. Then the kernel is known only if an earlier call showed one.
    ///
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
            let kernel = describe(&asked);
            let symbol = &escape(unprefixed(&asked.name));
            let _ = writeln!(self.news, "{}", Spooled::Kernel { symbol, name: &kernel.name });
            self.by_handle.insert(handle, Arc::new(kernel));
        }
        self.by_handle.get(&handle).cloned()
    }

    /// Notes that the handle is a `CUfunction`.
    pub fn add_function(&mut self, handle: usize) {
        self.functions.insert(handle);
    }

    /// Called when code is unloaded, since other kernels may get its handles.
    pub fn forget_handles(&mut self) {
        self.by_handle.clear();
    }
}

/// Asks the driver for a kernel's parameters.
///
/// The driver shows where they end only by an error, which the program could find in the driver's
/// log. So they are counted in the kernel's name, if that has their types.
fn describe(kernel: &driver::Kernel) -> Kernel {
    let name = readable(&kernel.name);
    let types = signature::parameter_types(&name).filter(|_| !name.contains("..."));
    let count = types.as_ref().map_or(usize::MAX, Vec::len);
    let places = Vec::from_iter((0..count).map_while(|index| kernel.parameter(index)));
    let types = types.filter(|_| places.len() == count);
    let parameter = |(index, bytes): (usize, Range<usize>)| {
        let class = types.as_ref().map_or(ParameterClass::Bytes, |types| class(types[index]));
        Parameter { offset: bytes.start, size: bytes.len(), class }
    };
    Kernel {
        name: escape(&name),
        parameters: places.into_iter().enumerate().map(parameter).collect(),
    }
}

/// The handle of the kernel that a driver function's parameter names. `at` is the parameter's
/// address.
pub fn handle_in(holder: Holder, at: usize, reader: Reader) -> Option<usize> {
    type Node = c::CUDA_KERNEL_NODE_PARAMS;
    let mut value = reader.word(at).filter(|value| *value != 0)?;
    match holder {
        Holder::Handle => return Some(value),
        Holder::KernelNode => {}
        Holder::AnyNode => {
            let kernel = c::CUgraphNodeType::CU_GRAPH_NODE_TYPE_KERNEL.0 as usize;
            reader.unsigned(value, 4).filter(|kind| *kind == kernel)?;
            value += offset_of!(c::CUgraphNodeParams, __bindgen_anon_1);
        }
    }
    let function = reader.word(value + offset_of!(Node, func)).filter(|handle| *handle != 0);
    function.or_else(|| reader.word(value + offset_of!(Node, kern)))
}

/// A static kernel in relocatable code has `__nv_static_N_`, N bytes and `_` before the usual name.
fn unprefixed(mangled: &str) -> &str {
    let usual = mangled.strip_prefix("__nv_static_").and_then(|rest| {
        let (length, rest) = rest.split_once('_')?;
        rest.get(length.parse::<usize>().ok()? + 1..)
    });
    usual.unwrap_or(mangled)
}

/// The demangled name, without the parts that depend on the file's name or the architectures.
pub fn readable(mangled: &str) -> String {
    let mangled = unprefixed(mangled);
    let name = demangle(mangled).unwrap_or(mangled.to_owned());
    // Thrust's and CUB's namespaces end with the architectures, as in `CUB_300001_SM_900`.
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

fn class(ty: &str) -> ParameterClass {
    match ty {
        "float" | "double" => ParameterClass::Float,
        "signed char" | "short" | "int" | "long" | "long long" => ParameterClass::Signed,
        "bool" | "char" | "unsigned char" | "unsigned short" | "unsigned int" | "unsigned long"
        | "unsigned long long" => ParameterClass::Unsigned,
        _ if ty.ends_with(['*', '&']) => ParameterClass::Pointer,
        _ => ParameterClass::Bytes,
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
