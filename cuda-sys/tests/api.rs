//! How the bindings feel from Rust. None of this needs a GPU.

#![allow(non_upper_case_globals)]

use std::ffi::{CStr, c_int, c_uint, c_void};

use cuda_sys::*;

#[test]
fn enums_are_open_and_print_their_c_names() {
    assert_eq!(
        format!("{cudaErrorNotReady:?} {:?}", cudaError_t(54321)),
        "cudaErrorNotReady 54321"
    );
    assert_eq!(format!("{cudaSharedmemCarveoutDefault:?}"), "cudaSharedmemCarveoutDefault");
    assert!(matches!(cudaError_t(600), cudaErrorNotReady));
    let mut flags = cudaGraphDebugDotFlagsVerbose | cudaGraphDebugDotFlagsKernelNodeParams;
    flags |= cudaGraphDebugDotFlagsVerbose;
    assert_eq!(flags.0, 5);
}

#[test]
fn defaults_are_zero_except_for_a_lone_dim3() {
    let xyz = |d: dim3| [d.x, d.y, d.z];
    assert_eq!(xyz(dim3::default()), [1, 1, 1]);
    assert_eq!(
        [7.into(), (7, 8).into(), (7, 8, 9).into()].map(xyz),
        [[7, 1, 1], [7, 8, 1], [7, 8, 9]]
    );
    assert_eq!(xyz(make_uint3(7, 8, 9).into()), [7, 8, 9]);
    let node = cudaKernelNodeParams::default();
    assert_eq!(xyz(node.gridDim), [0, 0, 0]);
    assert!(node.func.is_null());
}

#[test]
fn macros_have_the_type_of_the_place_where_c_puts_them() {
    let streams: [cudaStream_t; 2] = [cudaStreamLegacy, cudaStreamPerThread];
    assert_eq!(streams.map(|stream| stream.addr()), [1, 2]);
    let devices: [c_int; 2] = [cudaCpuDeviceId, cudaInvalidDeviceId];
    assert_eq!(devices, [-1, -2]);
    let flags: c_uint = cudaEventDisableTiming | cudaEventBlockingSync;
    assert_eq!(flags, 3);
    let id: cudaKernelNodeAttrID = cudaKernelNodeAttributePriority;
    assert_eq!(id, cudaLaunchAttributePriority);
    assert_eq!(cudaIpcMemHandle_t::default().reserved, [0; CUDA_IPC_HANDLE_SIZE]);
}

#[test]
fn the_runtime_answers_without_a_driver() {
    assert_eq!(
        unsafe { CStr::from_ptr(cudaGetErrorName(cudaErrorNotReady)) },
        c"cudaErrorNotReady"
    );
}

#[test]
fn kernel_params_evaluates_each_argument_once_and_as_its_parameters_type() {
    extern "C" fn kernel(_: u8, _: i64, _: f32, _: *const u16) {}
    let mut evaluations = 0;
    let mut next = || {
        evaluations += 1;
        evaluations
    };
    let read = |params: [KernelParam; 4]| unsafe {
        let params: *const *const c_void = params.as_ptr().cast();
        let at = |index| *params.add(index);
        (*at(0).cast::<u8>(), *at(1).cast::<i64>(), *at(2).cast::<f32>(), *at(3).cast::<usize>())
    };
    assert_eq!(read(kernel_params!(kernel(next(), -1, 0.5, 16 as *mut u16))), (1, -1, 0.5, 16));
    assert_eq!(evaluations, 1);
}

#[test]
fn a_status_is_an_error_and_flags_can_be_tested() {
    let error: Box<dyn std::error::Error> = cudaErrorMemoryAllocation.into();
    assert!(error.to_string().starts_with("cudaErrorMemoryAllocation: "), "{error}");
    assert!(cudaError(123456).to_string().starts_with("123456"));

    let mut flags = cudaGraphDebugDotFlagsVerbose | cudaGraphDebugDotFlagsHandles;
    assert_eq!(flags & cudaGraphDebugDotFlagsHandles, cudaGraphDebugDotFlagsHandles);
    flags &= cudaGraphDebugDotFlagsKernelNodeParams;
    assert_eq!(flags.0, 0);
}

#[test]
fn structs_of_plain_numbers_are_compared_by_their_fields() {
    assert_eq!(dim3::from((7, 8)), dim3 { x: 7, y: 8, z: 1 });
    assert_ne!(make_int4(1, 2, 3, 4), make_int4(1, 2, 3, 5));
    assert_eq!(make_float2(0.0, 1.0), make_float2(-0.0, 1.0));
    assert_ne!(make_double1(f64::NAN), make_double1(f64::NAN));
    assert_ne!(make_cudaExtent(1, 2, 3), cudaExtent::default());
    // These hold an enum, an array and another struct.
    assert_ne!(cudaCreateChannelDescOf::<f32>(), cudaChannelFormatDesc::default());
    assert_ne!(cudaDeviceProp { maxGridSize: [0, 0, 1], ..Default::default() }, Default::default());
    assert_eq!(cudaArraySparseProperties::default(), Default::default());
}
