//! Learns which kernel or device variable a call concerns.
//!
//! The program gives the runtime only a host address for either. The runtime then calls the driver
//! with a handle or a name, and this module takes those from the driver's calls as they return.

use std::ffi::{CStr, c_char};

use crate::c::{
    self, CUpti_CallbackData as CallbackData, CUpti_driver_api_trace_cbid as Id, CUresult,
};
use crate::memory::Reader;
use crate::schema::{Holder, KERNEL_PARAMETERS};
use crate::state::state;
use crate::thread::Thread;
use crate::{driver, kernels};

const GLOBAL_OF_LIBRARY: Id = Id::CUPTI_DRIVER_TRACE_CBID_cuLibraryGetGlobal;
const GLOBAL_OF_MODULE: Id = Id::CUPTI_DRIVER_TRACE_CBID_cuModuleGetGlobal_v2;
const MANAGED: Id = Id::CUPTI_DRIVER_TRACE_CBID_cuLibraryGetManaged;
const FUNCTION_OF_KERNEL: Id = Id::CUPTI_DRIVER_TRACE_CBID_cuKernelGetFunction;
const FUNCTION_OF_MODULE: Id = Id::CUPTI_DRIVER_TRACE_CBID_cuModuleGetFunction;
const UNLOAD_LIBRARY: Id = Id::CUPTI_DRIVER_TRACE_CBID_cuLibraryUnload;
const UNLOAD_MODULE: Id = Id::CUPTI_DRIVER_TRACE_CBID_cuModuleUnload;

/// The driver's functions that `learn` needs to see, besides those in `KERNEL_PARAMETERS`.
pub const IDS: [Id; 7] = [
    GLOBAL_OF_LIBRARY,
    GLOBAL_OF_MODULE,
    MANAGED,
    FUNCTION_OF_KERNEL,
    FUNCTION_OF_MODULE,
    UNLOAD_LIBRARY,
    UNLOAD_MODULE,
];

/// Adds what a driver call shows to the notes of the traced call around it, or to the state.
///
/// # Safety
///
/// `data` must describe the call to the driver's function `id` that has just returned.
pub unsafe fn learn(thread: &Thread, id: u32, data: &CallbackData) {
    let status = unsafe { data.functionReturnValue.cast::<CUresult>().read() };
    let parameters = data.functionParams;
    if let Some(handle) = unsafe { accepted_kernel(id, parameters as usize, status) } {
        thread.note(|notes| notes.kernel = handle);
    }
    if status != CUresult::CUDA_SUCCESS {
        return;
    }
    let note_variable = |name: String| thread.note(|notes| notes.variables.push(name));
    // SAFETY: each struct is that of its function, which has used the pointers in it.
    unsafe {
        match Id(id) {
            GLOBAL_OF_LIBRARY => {
                note_variable(name((*parameters.cast::<c::cuLibraryGetGlobal_params>()).name));
            }
            GLOBAL_OF_MODULE => {
                note_variable(name((*parameters.cast::<c::cuModuleGetGlobal_v2_params>()).name));
            }
            MANAGED => {
                let asked = &*parameters.cast::<c::cuLibraryGetManaged_params>();
                if let Some(bytes) = driver::managed_variable(asked.library, asked.name) {
                    state().add_managed_variable(name(asked.name), bytes);
                }
            }
            FUNCTION_OF_KERNEL => {
                let function = *(*parameters.cast::<c::cuKernelGetFunction_params>()).pFunc;
                state().kernels.add_function(function as usize);
            }
            FUNCTION_OF_MODULE => {
                let function = *(*parameters.cast::<c::cuModuleGetFunction_params>()).hfunc;
                state().kernels.add_function(function as usize);
            }
            UNLOAD_LIBRARY | UNLOAD_MODULE => state().kernels.forget_handles(),
            _ => {}
        }
    }
}

/// The handle that a driver call gave for a kernel, if the driver accepted it as one.
///
/// # Safety
///
/// `parameters` must be those of function `id`, which has just returned `status`.
unsafe fn accepted_kernel(id: u32, parameters: usize, status: CUresult) -> Option<usize> {
    let parameter = KERNEL_PARAMETERS.iter().find(|parameter| parameter.id == id)?;
    let reader = match status {
        CUresult::CUDA_SUCCESS => unsafe { Reader::direct() },
        CUresult::CUDA_ERROR_INVALID_HANDLE => return None,
        // A refused node may not have had its kernel looked at.
        _ if !matches!(parameter.holder, Holder::Handle) => return None,
        _ => Reader::CAREFUL,
    };
    kernels::handle_in(parameter.holder, parameters + parameter.offset, reader)
}

/// # Safety
///
/// `mangled` must be a C string.
unsafe fn name(mangled: *const c_char) -> String {
    kernels::readable(&unsafe { CStr::from_ptr(mangled) }.to_string_lossy())
}
