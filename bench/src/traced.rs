//! The program that `tracing` runs with and without the tracer.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::time::Instant;

use cuda_sys::*;

use crate::cuda::*;
use crate::table;

pub const WORKER: &str = "--worker";
/// What it prints, in order. The last is in KiB, and the others in seconds.
pub const FIGURES: [&str; 8] = [
    "`cudaSetDevice`",
    "`cudaEventQuery`",
    "launch",
    "copy of 4 new bytes to the host",
    "wait with nothing queued",
    "copy of 64 MiB of new data to the host",
    "launch on 64 MiB of managed memory, and wait",
    "peak memory",
];
const LARGE: usize = 64 << 20;

/// Makes that many plain calls, and fewer of the others.
pub fn work(calls: &str) -> Result<(), String> {
    let calls = calls.parse::<usize>().map_err(|error| error.to_string())?;
    let (mut device, mut pinned, mut managed, mut event) =
        (null_mut(), null_mut(), null_mut(), null_mut());
    // SAFETY: the kernel adds to one int, each buffer has `LARGE` bytes, and zeros are a valid `rusage`.
    let figures: [f64; FIGURES.len()] = unsafe {
        check!(cudaMalloc(&mut device, LARGE));
        check!(cudaEventCreate(&mut event));
        let count = |memory: *mut c_void| check!(launch!(add<<<1, 1>>>(memory.cast(), 1)));
        let wait = || check!(cudaDeviceSynchronize());
        let renew = || {
            count(device);
            wait();
        };
        check!(cudaMallocHost(&mut pinned, LARGE));
        check!(cudaMallocManaged(&mut managed, LARGE, cudaMemAttachGlobal));
        let fetch = |size: usize| check!(cudaMemcpy(pinned, device, size, cudaMemcpyDeviceToHost));
        let on_managed = || {
            count(managed);
            wait();
        };
        on_managed();
        let mut figures = [
            median(100, calls / 100, || {}, || check!(cudaSetDevice(0))),
            median(100, 100, || {}, || check!(cudaEventQuery(event))),
            median(100, 100, wait, || count(device)),
            median(1000, 1, renew, || fetch(4)),
            median(100, 100, wait, wait),
            median(3, 1, renew, || fetch(LARGE)),
            median(3, 1, wait, on_managed),
            0.0,
        ];
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        figures[FIGURES.len() - 1] = usage.ru_maxrss as f64;
        figures
    };
    println!("{}", figures.map(|figure| figure.to_string()).join(" "));
    Ok(())
}

/// The seconds of one call, in the median batch. `prepare` runs before each batch, off the clock.
fn median(batches: usize, calls: usize, prepare: impl Fn(), call: impl Fn()) -> f64 {
    let batch = |_| {
        prepare();
        let start = Instant::now();
        (0..calls).for_each(|_| call());
        start.elapsed().as_secs_f64() / calls as f64
    };
    table::quantile(&Vec::from_iter((0..batches).map(batch)), 0.5)
}
