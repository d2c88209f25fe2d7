//! A port of `cuda/trace/trainer.cu`, for `tests/trace/`. `SLIP` in the environment names a mistake
//! to make.

#![allow(unused_must_use)]

use std::ptr::null_mut;

use cuda_sys::*;

include!(concat!(env!("OUT_DIR"), "/trainer.rs"));

const N: usize = CELLS as usize;
const ALL: usize = PARAMETERS as usize;

fn slip<T>(name: &str, right: T, wrong: T) -> T {
    if std::env::var("SLIP").is_ok_and(|asked| asked == name) { wrong } else { right }
}

fn cleared(count: usize) -> *mut f32 {
    let mut memory = null_mut();
    // SAFETY: the output is a live local, and the memory has that size.
    unsafe {
        cudaMalloc(&mut memory, count * 4);
        cudaMemset(memory, 0, count * 4);
    }
    memory.cast()
}

struct Blas(cublasHandle_t);

impl Blas {
    /// # Safety
    ///
    /// Each matrix must have `CELLS` floats on the device.
    unsafe fn multiply(&self, out: *mut f32, [a, b]: [*mut f32; 2], turns: &str, scales: [f32; 2]) {
        let turn = |at: usize| if &turns[at..=at] == "T" { CUBLAS_OP_T } else { CUBLAS_OP_N };
        let ([alpha, beta], n) = (&scales, SIDE);
        unsafe { cublasSgemm(self.0, turn(0), turn(1), n, n, n, alpha, a, n, b, n, beta, out, n) };
    }
}

fn main() {
    let start = |i: i32| (i * 7919 % 1009 - 504) as f32 / 4096.0;
    let mut host = Vec::from_iter((0..PARAMETERS).map(start));
    let text = Vec::from_iter((0..SIDE + STEPS).map(|i| i * i % 23));
    // SAFETY: every offset, also a mistaken one, is within its buffer.
    unsafe {
        let mut blas = Blas(null_mut());
        assert_eq!(cublasCreate(&mut blas.0), CUBLAS_STATUS_SUCCESS);
        let [weights, gradients, moments] = [ALL, ALL, 2 * ALL].map(cleared);
        let [embedded, hidden, logits, back, loss] = [N, N, N, N, 1].map(cleared);
        let tokens = cleared(text.len()).cast::<i32>();
        cudaMemcpy(weights.cast(), host.as_ptr().cast(), ALL * 4, cudaMemcpyHostToDevice);
        cudaMemcpy(tokens.cast(), text.as_ptr().cast(), text.len() * 4, cudaMemcpyHostToDevice);

        let (first, last) = (weights.add(N), weights.add(2 * N));
        for step in 0..STEPS as i16 {
            let batch = tokens.add(step as usize);
            cudaMemset(gradients.cast(), 0, slip("count", ALL * 4, ALL));
            cudaMemset(loss.cast(), 0, 4);
            launch!(embed<<<SIDE, SIDE>>>(embedded, weights, batch));
            blas.multiply(hidden, [first, embedded], slip("turned", "NN", "TN"), [1.0, 0.0]);
            launch!(squash<<<SIDE, SIDE>>>(hidden));
            blas.multiply(logits, [slip("part", last, first), hidden], "NN", [1.0, 0.0]);
            launch!(classify<<<SIDE, SIDE>>>(logits, loss, batch.add(slip("offset", 1, 0))));
            let (of_first, of_last) = (gradients.add(N), gradients.add(2 * N));
            blas.multiply(of_last, [logits, hidden], "NT", [1.0, slip("beta", 1.0, 0.0)]);
            blas.multiply(back, [last, logits], "TN", [slip("alpha", 1.0, 0.5), 0.0]);
            launch!(squash_backward<<<SIDE, SIDE>>>(back, hidden));
            let (a, b) = (back, embedded);
            blas.multiply(of_first, slip("swapped", [a, b], [b, a]), "NT", [1.0, 1.0]);
            blas.multiply(hidden, [first, back], "TN", [1.0, 0.0]);
            launch!(embed_backward<<<slip("grid", SIDE, SIDE - 1), SIDE>>>(gradients, hidden, batch));
            let learn = |step: i16, beta2: f32| {
                let (mean, square) = (moments, moments.add(ALL));
                let adam = Adam { decays: true, rate: 1e-3, beta1: 0.9, beta2, step, mean, square };
                launch!(update<<<PARAMETERS / SIDE, SIDE>>>(weights, gradients, adam));
            };
            learn(slip("step", step + 1, step + 2), slip("beta2", 0.999, 0.99));
            let mut sum = 0_f32;
            cudaMemcpy((&raw mut sum).cast(), loss.cast(), 4, cudaMemcpyDeviceToHost);
            println!("step {step}: loss {:.6}", sum / slip("mean", SIDE, SIDE / 4) as f32);
        }
        cudaMemcpy(host.as_mut_ptr().cast(), weights.cast(), ALL * 4, cudaMemcpyDeviceToHost);
        assert_eq!(cudaDeviceSynchronize(), cudaSuccess);
    }
}
