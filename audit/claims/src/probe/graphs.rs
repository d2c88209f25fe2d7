//! The graphs and nodes that probes start from.

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

use cuda_sys::*;

use super::setup::*;

/// Parameters that launch one thread of `store` or `add`. A probe may overwrite the arguments.
pub fn kernel_node(
    kernel: unsafe extern "C" fn(*mut c_void, c_int),
    to: *mut c_void,
    value: c_int,
) -> cudaKernelNodeParams {
    let arguments: [*mut c_void; 2] = [Box::into_raw(Box::new(to)).cast(), pageable(INT, value)];
    cudaKernelNodeParams {
        func: kernel as *mut c_void,
        gridDim: 1.into(),
        blockDim: 1.into(),
        kernelParams: Box::into_raw(Box::new(arguments)).cast(),
        ..Default::default()
    }
}

/// Parameters that set one int.
pub fn memset_node(dst: *mut c_void, value: u32) -> cudaMemsetParams {
    cudaMemsetParams { dst, value, elementSize: 4, width: 1, height: 1, pitch: 0 }
}

/// Parameters that copy one int, in whichever direction the pointers say.
pub fn memcpy_node(to: *mut c_void, from: *mut c_void) -> cudaMemcpy3DParms {
    cudaMemcpy3DParms {
        dstPtr: make_cudaPitchedPtr(to, INT, INT, 1),
        srcPtr: make_cudaPitchedPtr(from, INT, INT, 1),
        extent: make_cudaExtent(INT, 1, 1),
        kind: cudaMemcpyDefault,
        ..Default::default()
    }
}

/// The graph of what `work` puts into a stream.
pub fn capture(work: impl FnOnce(cudaStream_t)) -> cudaGraph_t {
    let stream = stream();
    unsafe { ok!(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal)) };
    work(stream);
    unsafe { get!(out => cudaStreamEndCapture(stream, out)) }
}

/// A new graph with one kernel node.
///
/// # Safety
///
/// `params` must describe a valid launch.
pub unsafe fn graph_of(params: &cudaKernelNodeParams) -> (cudaGraph_t, cudaGraphNode_t) {
    let graph = graph();
    (graph, unsafe { get!(out => cudaGraphAddKernelNode(out, graph, null_mut(), 0, params)) })
}

/// # Safety
///
/// `graph` must be live.
pub unsafe fn instantiate(graph: cudaGraph_t) -> cudaGraphExec_t {
    unsafe { get!(out => cudaGraphInstantiate(out, graph, 0)) }
}

/// Launches `exec`, and then reads the int at `memory`.
///
/// # Safety
///
/// `exec` and all that it uses must be live, and `memory` as for [`read`].
pub unsafe fn result_of(exec: cudaGraphExec_t, memory: *const c_void) -> c_int {
    unsafe {
        ok!(cudaGraphLaunch(exec, LEGACY));
        read(memory)
    }
}

/// # Safety
///
/// `graph` must be live.
pub unsafe fn node_count(graph: cudaGraph_t) -> usize {
    unsafe { get!(out => cudaGraphGetNodes(graph, null_mut(), out)) }
}

/// # Safety
///
/// `graph` must be live.
pub unsafe fn root_count(graph: cudaGraph_t) -> usize {
    unsafe { get!(out => cudaGraphGetRootNodes(graph, null_mut(), out)) }
}
