//! Holds a stream still, so that order and blocking can be seen without racing the GPU.

use std::ffi::c_void;
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use cuda_sys::*;

use super::setup::*;

/// "Blocks" means that a call had not returned after this long, and did once the gate opened.
pub const PATIENCE: Duration = Duration::from_secs(1);

/// How long a probe waits for what it expects to happen. A busy machine may need more than `PATIENCE`.
pub const LONG_PATIENCE: Duration = Duration::from_secs(5);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Host {
    Blocks,
    Returns,
    GateWasAlreadyOpen,
}

/// Work in a stream that does not end until the gate is opened.
pub struct Gate(&'static Flags);

/// The two ints of the kernel `spin`.
#[derive(Default)]
#[repr(C)]
struct Flags {
    has_started: AtomicI32,
    is_open: AtomicI32,
}

impl Gate {
    /// Holds the stream with a host function.
    ///
    /// # Safety
    ///
    /// `stream` must be live.
    pub unsafe fn close(stream: cudaStream_t) -> Self {
        /// # Safety
        ///
        /// `flags` must point to `Flags` that are never freed.
        unsafe extern "C" fn wait(flags: *mut c_void) {
            let flags = unsafe { &*flags.cast::<Flags>() };
            flags.has_started.store(1, SeqCst);
            unsafe { await_flag(flags.is_open.as_ptr().cast()) }
        }
        let gate = Self(Box::leak(Box::default()));
        load_kernels();
        // SAFETY: the flags are leaked, and the caller vouches for `stream`.
        unsafe { ok!(cudaLaunchHostFunc(stream, Some(wait), gate.flags())) };
        gate
    }

    /// Holds the stream with a kernel, which has started when this returns. It gives up after ten
    /// seconds, so the GPU is never held for longer.
    ///
    /// # Safety
    ///
    /// `stream` must be live, and nothing may hold it yet.
    pub unsafe fn run(stream: cudaStream_t) -> Self {
        let gate = Self::for_kernel();
        // SAFETY: the flags are never freed, and the caller vouches for `stream`.
        unsafe { ok!(launch!(spin<<<1, 1, 0, stream>>>(gate.flags()))) };
        gate.await_start();
        gate
    }

    /// A gate that holds nothing until `spin` is launched with its flags.
    pub fn for_kernel() -> Self {
        load_kernels();
        // SAFETY: the memory is zeroed, and never freed.
        Self(unsafe { &*pinned(size_of::<Flags>(), 0).cast() })
    }

    pub fn flags(&self) -> *mut c_void {
        std::ptr::from_ref(self.0).cast_mut().cast()
    }

    /// Waits until the gate's host function or kernel is running.
    pub fn await_start(&self) {
        // SAFETY: the flag is an int on the host.
        unsafe { await_flag(self.0.has_started.as_ptr().cast()) }
    }

    pub fn open(&self) {
        self.0.is_open.store(1, SeqCst);
    }

    fn is_open(&self) -> bool {
        self.0.is_open.load(SeqCst) != 0
    }

    /// Whether `call` waits for the gate, which is then open afterwards. A call that is expected to
    /// return gets more time to do so: the closed gate proves that, however long it took.
    pub fn watch(&self, expected: Host, call: impl FnOnce()) -> Host {
        if self.is_open() {
            return Host::GateWasAlreadyOpen;
        }
        let patience = if expected == Host::Returns { LONG_PATIENCE } else { PATIENCE };
        let (returned, watcher) = mpsc::channel();
        thread::scope(|scope| {
            scope.spawn(move || watcher.recv_timeout(patience).unwrap_or_else(|_| self.open()));
            call();
            let host = if self.is_open() { Host::Blocks } else { Host::Returns };
            let _ = returned.send(());
            host
        })
    }
}

/// Loading a kernel on first use could itself wait for the gate.
fn load_kernels() {
    for kernel in [nothing as *const c_void, store as _, add as _, copy as _] {
        // SAFETY: these are kernels.
        unsafe { get!(out => cudaFuncGetAttributes(out, kernel)) };
    }
}
