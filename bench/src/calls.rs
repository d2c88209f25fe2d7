//! The rows that are timed inside this process. Nothing is freed before it ends.

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::time::Instant;

use cuda_sys::*;
use cudarc::driver::{CudaContext, CudaFunction, CudaStream, LaunchConfig, PushKernelArg};

use crate::cuda::*;
use crate::driver;
use crate::{allocations, ours::work as ours, table, theirs::work as theirs};

const ROUNDS: usize = 201;
const BYTES: usize = ELEMENTS as usize * size_of::<c_int>();

type Work = unsafe extern "C" fn(*mut State, c_int);

/// C twice, which shows the noise, then the two bindings.
macro_rules! contenders {
    ($c:ident, $rust:ident) => {
        [
            ("C", $c as Work),
            ("C again", $c),
            ("cuda-sys", ours::$rust),
            ("cudarc runtime", theirs::$rust),
        ]
    };
}

pub fn run() -> Result<(), String> {
    // SAFETY: `set_up` makes all that the rest uses.
    unsafe {
        // One runtime must serve all three, or they would not be doing the same work.
        let _ = cudaSetDevice(-1);
        if cudarc::runtime::sys::cudaGetLastError() as u32 != cudaErrorInvalidDevice.0 {
            return Err("cudarc has loaded a different cudart from this program's".to_owned());
        }
        let state = &mut set_up();
        queries(state);
        launches(state);
        graphs(state);
        pipelines(state);
    }
    Ok(())
}

fn set_up() -> State {
    let mut state = State::default();
    // SAFETY: each call writes to a field, or to memory just allocated.
    unsafe {
        for stream in &mut state.streams {
            check!(cudaStreamCreate(stream));
        }
        check!(cudaEventCreate(&mut state.pending));
        check!(cudaMalloc((&raw mut state.counter).cast(), size_of::<c_int>()));
        check!(cudaMemset(state.counter.cast(), 0, size_of::<c_int>()));
        check!(cudaMalloc((&raw mut state.device).cast(), 2 * BYTES));
        check!(cudaMallocHost((&raw mut state.host).cast(), 2 * BYTES));
        (0..2 * ELEMENTS).for_each(|index| state.host.add(index as usize).write(index as c_int));
    }
    state
}

/// Times `n` repetitions at a go. `verify` follows each go, off the clock.
///
/// # Safety
///
/// The state's handles and buffers must be live.
unsafe fn row(
    state: &mut State,
    work: &str,
    contenders: &[(&str, Work)],
    n: c_int,
    mut verify: impl FnMut(&State),
) -> Vec<f64> {
    let results = table::interleave(contenders.len(), ROUNDS, |index| {
        let start = Instant::now();
        unsafe { contenders[index].1(state, n) };
        let each = start.elapsed().as_secs_f64() / f64::from(n);
        verify(state);
        each
    });
    table::print(
        work,
        &Vec::from_iter(contenders.iter().map(|(name, _)| *name)),
        &results,
        table::seconds,
    )
}

/// Checks and resets the sum that `n` runs of `nodes` launches leave, where run `i` adds `i` in its
/// first launch and 1 in each other.
///
/// # Safety
///
/// The state's handles and buffers must be live.
unsafe fn verify_counter(state: &State, n: c_int, nodes: c_int) {
    let mut sum: c_int = -1;
    unsafe {
        check!(cudaDeviceSynchronize());
        check!(cudaMemcpy((&raw mut sum).cast(), state.counter.cast(), 4, cudaMemcpyDeviceToHost));
        check!(cudaMemset(state.counter.cast(), 0, 4));
        check!(cudaDeviceSynchronize());
    }
    assert_eq!(sum, n * (n - 1) / 2 + n * (nodes - 1));
}

/// # Safety
///
/// The state's handles and buffers must be live.
unsafe fn queries(state: &mut State) {
    static RELEASED: OnceLock<()> = OnceLock::new();
    extern "C" fn hold(_: *mut c_void) {
        RELEASED.wait();
    }
    unsafe {
        row(state, "`cudaGetDevice`", &contenders!(c_get_device, get_device), 10_000, |_| ());
        check!(cudaLaunchHostFunc(state.streams[0], Some(hold), null_mut()));
        check!(cudaEventRecord(state.pending, state.streams[0]));
        row(state, "`cudaEventQuery`, pending", &contenders!(c_poll, poll), 5_000, |_| ());
    }
    RELEASED.get_or_init(|| ());
}

/// # Safety
///
/// The state's handles and buffers must be live.
unsafe fn launches(state: &mut State) {
    const N: c_int = 400;
    static FUNCTION: AtomicPtr<CUfunc_st> = AtomicPtr::new(null_mut());
    static DRIVER: OnceLock<(std::sync::Arc<CudaStream>, CudaFunction)> = OnceLock::new();

    /// # Safety
    ///
    /// The state's handles and buffers must be live.
    unsafe extern "C" fn by_macro(state: *mut State, n: c_int) {
        for i in 0..n {
            unsafe { check!(launch!(add<<<1, 1, 0, (*state).streams[0]>>>((*state).counter, i))) };
        }
    }
    /// # Safety
    ///
    /// The state's handles and buffers must be live.
    unsafe extern "C" fn by_driver(state: *mut State, n: c_int) {
        let (stream, kernel) = DRIVER.wait();
        let config =
            LaunchConfig { grid_dim: (1, 1, 1), block_dim: (1, 1, 1), shared_mem_bytes: 0 };
        let counter = unsafe { (*state).counter } as u64;
        for i in 0..n {
            unsafe { stream.launch_builder(kernel).arg(&counter).arg(&i).launch(config) }
                .expect("cudarc launches");
        }
    }

    /// # Safety
    ///
    /// The state's handles and buffers must be live.
    unsafe extern "C" fn by_our_driver(state: *mut State, n: c_int) {
        let kernel = FUNCTION.load(Ordering::Relaxed);
        let (stream, mut counter) = unsafe { ((*state).streams[0], (*state).counter) };
        for mut i in 0..n {
            let mut args = [(&raw mut counter).cast(), (&raw mut i).cast()];
            let status = unsafe {
                driver::cuLaunchKernel(
                    kernel,
                    1,
                    1,
                    1,
                    1,
                    1,
                    1,
                    0,
                    stream,
                    args.as_mut_ptr(),
                    null_mut(),
                )
            };
            assert!(status == driver::CUDA_SUCCESS);
        }
    }

    let mut function = null_mut();
    unsafe { check!(cudaGetFuncBySymbol(&mut function, add as *const c_void)) };
    FUNCTION.store(function, Ordering::Relaxed);
    let context = CudaContext::new(0).expect("cudarc finds the GPU");
    let module = context.load_module(include_str!(concat!(env!("OUT_DIR"), "/kernels.ptx")).into());
    let kernel =
        module.and_then(|module| module.load_function("add")).expect("cudarc loads the kernel");
    DRIVER.get_or_init(|| (context.new_stream().expect("cudarc makes a stream"), kernel));

    let contenders = [
        ("C `<<<>>>`", c_launch_chevrons as Work),
        ("C again", c_launch_chevrons),
        ("C `cudaLaunchKernel`", c_launch),
        ("cuda-sys, array", ours::launch),
        ("cuda-sys, `launch!`", by_macro),
        ("cuda-sys, `cuLaunchKernel`", by_our_driver),
        ("cudarc runtime", theirs::launch),
        ("cudarc `launch_builder`", by_driver),
    ];
    unsafe {
        row(state, "Launch", &contenders, N, |state| verify_counter(state, N, 1));
        for (name, work) in &contenders[3..] {
            let count = allocations::during(|| work(state, N));
            verify_counter(state, N, 1);
            println!("| Allocations in {N} launches | {name} | {count} | | | |");
        }
    }
}

/// # Safety
///
/// The state's handles and buffers must be live.
unsafe fn graphs(state: &mut State) {
    for (nodes, n) in [(1, 100), (100, 5), (1000, 2)] {
        state.nodes = nodes;
        unsafe {
            let graph = ours::capture(state, 0);
            check!(cudaGraphGetRootNodes(graph, &mut state.first, &mut 1));
            check!(cudaGraphInstantiate(&mut state.exec, graph, 0));
            for (method, contenders) in [
                ("capture and instantiate", contenders!(c_recapture, recapture)),
                ("capture and update", contenders!(c_exec_update, exec_update)),
                ("set one node", contenders!(c_set_params, set_params)),
            ] {
                row(state, &format!("Graph of {nodes}: {method}"), &contenders, n, |state| {
                    verify_counter(state, n, nodes)
                });
            }
        }
    }
}

/// # Safety
///
/// The state's handles and buffers must be live.
unsafe fn pipelines(state: &mut State) {
    // Errors would add up, so a few elements are checked after each go, and all after the last.
    let mut added = 0;
    let is_right = |state: &State, index: u32, added: c_int| unsafe {
        *state.host.add(index as usize) == index as c_int + added
    };
    let mut verify = |state: &State| {
        added += 26;
        assert!((0..ELEMENTS).step_by(1 << 18).all(|index| is_right(state, index, added)));
    };
    unsafe {
        row(
            state,
            "64 MiB: copy, kernel, copy",
            &contenders!(c_round_trip, round_trip),
            1,
            &mut verify,
        );
        let chunked = row(
            state,
            "The same, 16 chunks on 3 streams",
            &contenders!(c_chunked, chunked),
            1,
            &mut verify,
        );
        assert!((0..ELEMENTS).all(|index| is_right(state, index, added)));
        let copy = row(state, "64 MiB each way at once", &[("C", c_two_way_copy)], 1, |_| ())[0];
        let (rate, share) = (2e-9 * BYTES as f64 / copy, 100.0 * copy / chunked[2]);
        println!(
            "\nThe two-way copy moved {rate:.1} GB/s. In chunks, cuda-sys reached {share:.0}% of that."
        );
    }
}
