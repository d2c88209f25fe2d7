//! The resources that probes start from. Nothing is freed: the process ends with the probe.

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

use cuda_sys::*;

include!(concat!(env!("OUT_DIR"), "/kernels.rs"));

pub const LEGACY: cudaStream_t = null_mut();
pub const MIB: usize = 1 << 20;
pub const INT: usize = size_of::<c_int>();

// SAFETY, for the safe functions here: each call writes to a local or to memory just allocated.

pub fn attribute(which: cudaDeviceAttr) -> c_int {
    unsafe { get!(out => cudaDeviceGetAttribute(out, which, 0)) }
}

pub fn stream() -> cudaStream_t {
    unsafe { get!(out => cudaStreamCreate(out)) }
}

pub fn non_blocking_stream() -> cudaStream_t {
    unsafe { get!(out => cudaStreamCreateWithFlags(out, cudaStreamNonBlocking)) }
}

pub fn event() -> cudaEvent_t {
    unsafe { get!(out => cudaEventCreate(out)) }
}

pub fn graph() -> cudaGraph_t {
    unsafe { get!(out => cudaGraphCreate(out, 0)) }
}

/// Device memory, set to zero. This synchronises the device, so it comes before any gate.
pub fn device(bytes: usize) -> *mut c_void {
    unsafe {
        let memory = get!(out => cudaMalloc(out, bytes));
        ok!(cudaMemset(memory, 0, bytes));
        ok!(cudaDeviceSynchronize());
        memory
    }
}

/// Pinned host memory, with `value` in each int.
pub fn pinned(bytes: usize, value: c_int) -> *mut c_void {
    unsafe {
        let memory = get!(out => cudaMallocHost(out, bytes));
        (0..bytes / INT).for_each(|index| memory.cast::<c_int>().add(index).write(value));
        memory
    }
}

/// Ordinary host memory, with `value` in each int.
pub fn pageable(bytes: usize, value: c_int) -> *mut c_void {
    vec![value; bytes / INT].leak().as_mut_ptr().cast()
}

pub fn device_0() -> cudaMemLocation {
    let mut location = cudaMemLocation { type_: cudaMemLocationTypeDevice, ..Default::default() };
    #[cfg(cuda_ge_13_5)]
    let id = &mut location.__bindgen_anon_1;
    #[cfg(not(cuda_ge_13_5))]
    let id = &mut location;
    id.id = 0;
    location
}

pub fn pool_properties() -> cudaMemPoolProps {
    cudaMemPoolProps {
        allocType: cudaMemAllocationTypePinned,
        location: device_0(),
        ..Default::default()
    }
}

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

/// Runs `work` on a new thread and waits for it.
///
/// # Safety
///
/// `work` and its result must hold nothing tied to a thread. CUDA's handles and pointers are not.
pub unsafe fn on_another_thread<T>(work: impl FnOnce() -> T) -> T {
    struct Sendable<T>(T);
    // SAFETY: the caller's promise.
    unsafe impl<T> Send for Sendable<T> {}
    let work = Sendable(work);
    let run = move || Sendable(({ work }.0)());
    std::thread::scope(|scope| scope.spawn(run).join().expect("the thread did not panic").0)
}

/// A host function that adds 1 to an int.
///
/// # Safety
///
/// `counter` must point to an int on the host that nothing else is using.
pub unsafe extern "C" fn count(counter: *mut c_void) {
    unsafe { *counter.cast::<c_int>() += 1 }
}

/// # Safety
///
/// `host` must point to an int on the host that no queued work is writing.
pub unsafe fn peek(host: *const c_void) -> c_int {
    unsafe { host.cast::<c_int>().read_volatile() }
}

/// # Safety
///
/// `host` must point to an int on the host that no running work is using.
pub unsafe fn poke(host: *mut c_void, value: c_int) {
    unsafe { host.cast::<c_int>().write_volatile(value) }
}

/// The int at `memory`, once all work on the device has finished.
///
/// # Safety
///
/// `memory` must point to an int, on the device or the host.
pub unsafe fn read(memory: *const c_void) -> c_int {
    unsafe {
        ok!(cudaDeviceSynchronize());
        get!(out => cudaMemcpy(<*mut c_int>::cast(out), memory, INT, cudaMemcpyDefault))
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
