//! The CPU runs on while the GPU copies and computes. A port of `c/async_api.cu`.

#![allow(non_snake_case, non_upper_case_globals)]

use std::ffi::{CStr, c_int, c_void};
use std::process::ExitCode;
use std::ptr::null_mut;
use std::time::Instant;

use cuda_sys::helper_cuda::{checkCudaErrors, findCudaDevice};
use cuda_sys::*;

mod options;

unsafe extern "C" {
    /// The kernel of `kernels/increment.cu`. Its address names it to the runtime.
    ///
    /// # Safety
    ///
    /// Never call it. A launch must give it device memory with an `int` for each thread.
    fn increment_kernel(g_data: *mut c_int, inc_value: c_int);
}

fn correct_output(data: &[c_int], x: c_int) -> bool {
    // Not `for`: a dev build would make 16 Mi calls to the iterator.
    let mut i = 0;
    while i < data.len() {
        if data[i] != x {
            eprintln!("Mismatch: data[{i}] is {}, not {x}", data[i]);
            return false;
        }
        i += 1;
    }
    true
}

/// Whether a query's work is still under way. Any other failure ends the program.
#[track_caller]
fn pending(status: cudaError_t) -> bool {
    if status != cudaErrorNotReady {
        checkCudaErrors(status);
    }
    status == cudaErrorNotReady
}

fn main() -> ExitCode {
    let options = options::parse("Overlaps CPU and GPU work, using events.", "the fastest");
    println!("[{}] - Starting...", options.program);

    // SAFETY: `a` and `d_a` hold `n` ints until they are freed, and the host reads `a` only after
    // `stop` has completed.
    unsafe {
        let devID = findCudaDevice(std::env::args_os());
        let mut deviceProps = cudaDeviceProp::default();
        checkCudaErrors!(cudaGetDeviceProperties(&mut deviceProps, devID));
        println!("CUDA device [{}]", CStr::from_ptr(deviceProps.name.as_ptr()).to_string_lossy());

        let n: usize = 16 * 1024 * 1024;
        let nbytes = n * size_of::<c_int>();
        let mut value: c_int = 26;

        let mut a: *mut c_int = null_mut();
        checkCudaErrors!(cudaMallocHost((&raw mut a).cast(), nbytes));
        libc::memset(a.cast(), 0, nbytes);

        let mut d_a: *mut c_int = null_mut();
        checkCudaErrors!(cudaMalloc((&raw mut d_a).cast(), nbytes));
        checkCudaErrors!(cudaMemset(d_a.cast(), 255, nbytes));

        let threads = dim3::from(512);
        let blocks = dim3::from(n as u32 / threads.x);

        let (mut start, mut stop) = (null_mut(), null_mut());
        checkCudaErrors!(cudaEventCreate(&mut start));
        checkCudaErrors!(cudaEventCreate(&mut stop));

        // The runtime loads a kernel at its first use, and may wait for queued work to do so. Asking
        // for its attributes loads it now, so that the launch below does not wait for the copy.
        let mut attributes = cudaFuncAttributes::default();
        checkCudaErrors!(cudaFuncGetAttributes(&mut attributes, increment_kernel as *const c_void));

        checkCudaErrors!(cudaDeviceSynchronize());
        let mut gpu_time = 0.0;

        // Stream 0 is a null pointer.
        checkCudaErrors!(cudaProfilerStart());
        let timer = Instant::now();
        checkCudaErrors!(cudaEventRecord(start, null_mut()));
        checkCudaErrors!(cudaMemcpyAsync(
            d_a.cast(),
            a.cast(),
            nbytes,
            cudaMemcpyHostToDevice,
            null_mut()
        ));
        // `<<<>>>` is this: an array of pointers to the arguments, and cudaLaunchKernel.
        let mut kernelParams: [*mut c_void; 2] = [(&raw mut d_a).cast(), (&raw mut value).cast()];
        checkCudaErrors!(cudaLaunchKernel(
            increment_kernel as *const c_void,
            blocks,
            threads,
            kernelParams.as_mut_ptr(),
            0,
            null_mut()
        ));
        checkCudaErrors!(cudaMemcpyAsync(
            a.cast(),
            d_a.cast(),
            nbytes,
            cudaMemcpyDeviceToHost,
            null_mut()
        ));
        checkCudaErrors!(cudaEventRecord(stop, null_mut()));
        let cpu_time = timer.elapsed().as_secs_f64() * 1000.0;
        checkCudaErrors!(cudaProfilerStop());

        let mut counter: u64 = 0;
        while pending(cudaEventQuery(stop)) {
            counter += 1;
        }
        checkCudaErrors!(cudaEventElapsedTime(&mut gpu_time, start, stop));

        println!("time spent executing by the GPU: {gpu_time:.2}");
        println!("time spent by CPU in CUDA calls: {cpu_time:.2}");
        println!("CPU executed {counter} iterations while waiting for GPU to finish");

        let correct = correct_output(std::slice::from_raw_parts(a, n), value);

        checkCudaErrors!(cudaEventDestroy(start));
        checkCudaErrors!(cudaEventDestroy(stop));
        checkCudaErrors!(cudaFreeHost(a.cast()));
        checkCudaErrors!(cudaFree(d_a.cast()));

        if correct { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }
}
