//! A templated kernel, constant memory and a struct argument. Copy this crate to start.

use std::ptr::null_mut;

use cuda_sys::*;

include!(concat!(env!("OUT_DIR"), "/kernels.rs"));

#[track_caller]
fn check(status: cudaError_t) {
    if status != cudaSuccess {
        eprintln!("{}: {status:?}", std::panic::Location::caller());
        std::process::exit(1);
    }
}

fn main() {
    let polynomial: [f32; 3] = [1.0, 2.0, 3.0];
    let samples = Samples { start: -1.0, step: 0.5, count: 1000 };
    let mut results = vec![0.0_f64; samples.count as usize];
    let bytes = size_of_val(&results[..]);

    // SAFETY: both buffers hold `bytes` bytes, and the copy back waits for the kernel.
    unsafe {
        let (from, size) = (polynomial.as_ptr().cast(), size_of_val(&polynomial));
        check(cudaMemcpyToSymbol(coefficients().cast(), from, size, 0, cudaMemcpyHostToDevice));

        let mut out: *mut f64 = null_mut();
        check(cudaMalloc((&raw mut out).cast(), bytes));
        check(launch!(evaluate_f64<<<samples.count.div_ceil(256), 256>>>(out, samples)));
        check(cudaMemcpy(results.as_mut_ptr().cast(), out.cast(), bytes, cudaMemcpyDeviceToHost));
        check(cudaFree(out.cast()));
    }

    for (i, &result) in results.iter().enumerate() {
        let x = -1.0 + 0.5 * i as f64;
        assert_eq!(result, 1.0 + 2.0 * x + 3.0 * x * x, "at x = {x}");
    }
    println!("1 + 2x + 3x² at x = -1, -0.5, 0, …: {:?}", &results[..5]);
}
