//! A cdylib with a kernel and a runtime of its own, which the `kernels` test loads.

use cuda_sys::*;
use cuda_sys_test_library::{result, store_triple};

/// Three times `x` as the GPU computes it, or minus the failed call's status.
///
/// # Safety
///
/// Only one thread may call this at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn triple_on_gpu(x: i32) -> i32 {
    // SAFETY: the kernel takes no pointer, and `result` is read after it has finished.
    unsafe {
        let statuses = [launch!(store_triple<<<1, 1>>>(x)), cudaDeviceSynchronize()];
        statuses
            .iter()
            .find(|status| **status != cudaSuccess)
            .map_or_else(|| *result(), |status| -(status.0 as i32))
    }
}
