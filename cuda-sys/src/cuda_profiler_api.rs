//! Declared here because some installs lack the header, though every cudart has the symbols.

use crate::cudaError_t;

unsafe extern "C" {
    /// Has an attached profiler begin collecting for the current context. Without a profiler, or
    /// if it is collecting already, this does nothing.
    ///
    /// # Safety
    ///
    /// The caller must not be in a stream callback or host function.
    pub fn cudaProfilerStart() -> cudaError_t;

    /// Has an attached profiler stop collecting for the current context.
    ///
    /// # Safety
    ///
    /// As for [`cudaProfilerStart`].
    pub fn cudaProfilerStop() -> cudaError_t;
}
