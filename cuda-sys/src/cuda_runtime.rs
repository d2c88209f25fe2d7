//! The `cudaOccupancyMaxPotentialBlockSize` family, which C++ gets as inline templates.

use core::ffi::{c_int, c_uint, c_void};

use crate::*;

/// Finds the block size that keeps the most threads of `func` resident on the current device, and
/// the smallest grid that then fills it. Of equally good sizes, the largest is chosen.
///
/// `dynamicSMemSize` is the bytes per block. A `blockSizeLimit` of 0 means no limit.
///
/// # Safety
///
/// `minGridSize` and `blockSize` must be null (an error) or writable, and `func` must be null (an
/// error) or a kernel's address.
pub unsafe fn cudaOccupancyMaxPotentialBlockSize(
    minGridSize: *mut c_int,
    blockSize: *mut c_int,
    func: *const c_void,
    dynamicSMemSize: usize,
    blockSizeLimit: c_int,
) -> cudaError_t {
    let size = |_| dynamicSMemSize;
    // SAFETY: the contract is the same.
    unsafe {
        cudaOccupancyMaxPotentialBlockSizeVariableSMem(
            minGridSize,
            blockSize,
            func,
            size,
            blockSizeLimit,
        )
    }
}

/// As [`cudaOccupancyMaxPotentialBlockSize`], with `cudaOccupancy*` flags.
///
/// # Safety
///
/// As for [`cudaOccupancyMaxPotentialBlockSize`].
pub unsafe fn cudaOccupancyMaxPotentialBlockSizeWithFlags(
    minGridSize: *mut c_int,
    blockSize: *mut c_int,
    func: *const c_void,
    dynamicSMemSize: usize,
    blockSizeLimit: c_int,
    flags: c_uint,
) -> cudaError_t {
    // SAFETY: the contract is the same.
    unsafe {
        cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(
            minGridSize,
            blockSize,
            func,
            |_| dynamicSMemSize,
            blockSizeLimit,
            flags,
        )
    }
}

/// As [`cudaOccupancyMaxPotentialBlockSize`], where the dynamic shared memory depends on the
/// block size.
///
/// # Safety
///
/// As for [`cudaOccupancyMaxPotentialBlockSize`].
pub unsafe fn cudaOccupancyMaxPotentialBlockSizeVariableSMem(
    minGridSize: *mut c_int,
    blockSize: *mut c_int,
    func: *const c_void,
    blockSizeToDynamicSMemSize: impl FnMut(c_int) -> usize,
    blockSizeLimit: c_int,
) -> cudaError_t {
    // SAFETY: the contract is the same.
    unsafe {
        cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(
            minGridSize,
            blockSize,
            func,
            blockSizeToDynamicSMemSize,
            blockSizeLimit,
            cudaOccupancyDefault,
        )
    }
}

/// As [`cudaOccupancyMaxPotentialBlockSizeVariableSMem`], with `cudaOccupancy*` flags.
///
/// # Safety
///
/// As for [`cudaOccupancyMaxPotentialBlockSize`].
pub unsafe fn cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(
    minGridSize: *mut c_int,
    blockSize: *mut c_int,
    func: *const c_void,
    blockSizeToDynamicSMemSize: impl FnMut(c_int) -> usize,
    blockSizeLimit: c_int,
    flags: c_uint,
) -> cudaError_t {
    if minGridSize.is_null() || blockSize.is_null() || func.is_null() {
        return cudaErrorInvalidValue;
    }
    // SAFETY: `func` is a kernel and both outputs are writable, by this function's contract.
    unsafe {
        match best_launch(func, blockSizeToDynamicSMemSize, blockSizeLimit, flags) {
            Ok(best) => {
                (*minGridSize, *blockSize) = best;
                cudaSuccess
            }
            Err(status) => status,
        }
    }
}

/// Returns the grid and block sizes, or two zeros if no block fits.
///
/// # Safety
///
/// `func` must be a kernel's address.
unsafe fn best_launch(
    func: *const c_void,
    mut shared_bytes: impl FnMut(c_int) -> usize,
    limit: c_int,
    flags: c_uint,
) -> Result<(c_int, c_int), cudaError_t> {
    // SAFETY, for each call: the output is a live local, and the caller vouches for `func`.
    let device = query(|out| unsafe { cudaGetDevice(out) })?;
    let attribute = |which| query(|out| unsafe { cudaDeviceGetAttribute(out, which, device) });
    let warp = attribute(cudaDevAttrWarpSize)?;
    let capacity = attribute(cudaDevAttrMaxThreadsPerMultiProcessor)?;
    let kernel = query(|out| unsafe { cudaFuncGetAttributes(out, func) })?;
    let largest = kernel.maxThreadsPerBlock.min(if limit == 0 { c_int::MAX } else { limit });

    // The candidates are the limit itself and each smaller whole number of warps.
    let (mut best_blocks, mut best_size) = (0, 0);
    let mut size = largest;
    while size > 0 && best_blocks * best_size < capacity {
        let shared = shared_bytes(size);
        let blocks = query(|out| unsafe {
            cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(out, func, size, shared, flags)
        })?;
        if blocks * size > best_blocks * best_size {
            (best_blocks, best_size) = (blocks, size);
        }
        size = (size - 1) / warp * warp;
    }
    Ok((best_blocks * attribute(cudaDevAttrMultiProcessorCount)?, best_size))
}

fn query<T: Default>(call: impl FnOnce(*mut T) -> cudaError_t) -> Result<T, cudaError_t> {
    let mut out = T::default();
    match call(&mut out) {
        cudaSuccess => Ok(out),
        status => Err(status),
    }
}
