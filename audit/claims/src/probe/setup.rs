//! The resources that probes start from. Nothing is freed: the process ends with the probe.

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};

use cuda_sys::*;

include!(concat!(env!("OUT_DIR"), "/kernels.rs"));

pub mod turing {
    include!(concat!(env!("OUT_DIR"), "/turing.rs"));
}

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

/// Pinned ints that count from 0.
pub fn counting(ints: usize) -> *mut c_void {
    let memory = pinned(ints * INT, 0);
    (0..ints).for_each(|index| unsafe { memory.cast::<c_int>().add(index).write(index as c_int) });
    memory
}

/// An int on the device.
pub fn holding(value: c_int) -> *mut c_void {
    let memory = device(INT);
    unsafe { ok!(cudaMemcpy(memory, pinned(INT, value), INT, cudaMemcpyHostToDevice)) };
    memory
}

/// An array of ints.
pub fn array(width: usize, height: usize) -> cudaArray_t {
    unsafe {
        get!(out => cudaMallocArray(out, &cudaCreateChannelDescOf::<i32>(), width, height, 0))
    }
}

pub fn kind_of(memory: *const c_void) -> cudaMemoryType {
    let found: cudaPointerAttributes =
        unsafe { get!(out => cudaPointerGetAttributes(out, memory)) };
    found.type_
}

/// A new folder, which goes when this is dropped.
pub fn folder() -> tempfile::TempDir {
    tempfile::tempdir().unwrap_or_else(|_| super::skip("no temporary folder can be made"))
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

/// Four bytes of an array, once all work on the device has finished.
///
/// # Safety
///
/// `array` must be live, with elements of that size.
pub unsafe fn element(array: cudaArray_t, x: usize, y: usize) -> c_int {
    unsafe {
        ok!(cudaDeviceSynchronize());
        get!(out => cudaMemcpy2DFromArray(<*mut c_int>::cast(out), INT, array, x * INT, y, INT, 1, cudaMemcpyDefault))
    }
}

/// Waits, with no CUDA call, until an int is set. The probe's time limit bounds this.
///
/// # Safety
///
/// `flag` must point to an int on the host.
pub unsafe fn await_flag(flag: *mut c_void) {
    while unsafe { AtomicI32::from_ptr(flag.cast()) }.load(SeqCst) == 0 {
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
}
