//! A port of `main` in `cuda/app.cu`, which still provides the rest. Copy this crate to start.

use std::process::ExitCode;
use std::ptr::null_mut;

use cuda_sys::*;

mod c {
    include!(concat!(env!("OUT_DIR"), "/kernels.rs"));
}
use c::*;

#[track_caller]
fn check(status: cudaError_t) {
    if status != cudaSuccess {
        eprintln!("{}: {status:?}", std::panic::Location::caller());
        std::process::exit(1);
    }
}

fn main() -> ExitCode {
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
        let grid = (samples.count + BLOCK - 1) / BLOCK;
        check(launch!(evaluate::<f64><<<grid, BLOCK>>>(out, samples)));
        check(cudaMemcpy(results.as_mut_ptr().cast(), out.cast(), bytes, cudaMemcpyDeviceToHost));
        check(cudaFree(out.cast()));
    }

    // SAFETY: `results` holds `samples.count` numbers.
    let correct = unsafe { verify(results.as_ptr(), samples) };
    println!("The results are {}.", if correct { "right" } else { "wrong" });
    ExitCode::from(u8::from(!correct))
}
