//! Holds a stream still, so that order and blocking can be seen without racing the GPU.

use std::ffi::c_void;
use std::sync::{OnceLock, mpsc};
use std::thread;
use std::time::Duration;

use cuda_sys::*;

use super::setup::*;

/// How long a call has to return before the gate opens for it. "Returns" is proven by the closed
/// gate; "blocks" means that the call had not returned by then, and did once the gate opened.
pub const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub enum Host {
    Blocks,
    Returns,
    GateWasAlreadyOpen,
}

/// A host function in a stream, which does not return until the gate is opened.
pub struct Gate(&'static OnceLock<()>);

impl Gate {
    /// # Safety
    ///
    /// `stream` must be live.
    pub unsafe fn close(stream: cudaStream_t) -> Self {
        /// # Safety
        ///
        /// `opened` must point to a `OnceLock<()>` that is never freed.
        unsafe extern "C" fn wait(opened: *mut c_void) {
            unsafe { &*opened.cast::<OnceLock<()>>() }.wait();
        }
        let opened: &OnceLock<()> = Box::leak(Box::default());
        // SAFETY: these are kernels, `opened` is leaked, and the caller vouches for `stream`.
        unsafe {
            // Loading a kernel on first use could itself wait for the gate.
            for kernel in [nothing as *const c_void, store as _, add as _, copy as _] {
                get!(out => cudaFuncGetAttributes(out, kernel));
            }
            ok!(cudaLaunchHostFunc(
                stream,
                Some(wait),
                std::ptr::from_ref(opened).cast_mut().cast()
            ));
        }
        Self(opened)
    }

    pub fn open(&self) {
        self.0.get_or_init(|| ());
    }

    /// Whether `call` waits for the gate, which is then open afterwards.
    pub fn watch(&self, call: impl FnOnce()) -> Host {
        if self.0.get().is_some() {
            return Host::GateWasAlreadyOpen;
        }
        let (returned, watcher) = mpsc::channel();
        thread::scope(|scope| {
            scope.spawn(move || watcher.recv_timeout(PATIENCE).unwrap_or_else(|_| self.open()));
            call();
            let host = if self.0.get().is_some() { Host::Blocks } else { Host::Returns };
            let _ = returned.send(());
            host
        })
    }
}
