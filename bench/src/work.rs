//! The work of `cuda/work.cu` in Rust. It is compiled twice, over the bindings of `super::api`.

use std::ffi::{c_int, c_void};
use std::mem::MaybeUninit;
use std::ptr::null_mut;

use super::api::*;
use crate::cuda::{CHUNKS, ELEMENTS, State, add};

const fn line(x: u32) -> dim3 {
    dim3 { x, y: 1, z: 1 }
}

/// # Safety
///
/// The state's handles and buffers must be live.
pub unsafe extern "C" fn get_device(_: *mut State, n: c_int) {
    let mut device = 0;
    for _ in 0..n {
        unsafe { check!(cudaGetDevice(&mut device)) };
    }
}

/// # Safety
///
/// The state's handles and buffers must be live.
pub unsafe extern "C" fn poll(state: *mut State, n: c_int) {
    for _ in 0..n {
        assert_eq!(unsafe { cudaEventQuery((*state).pending.cast()) }, cudaErrorNotReady);
    }
}

/// # Safety
///
/// `data` must hold an int for each thread, and `stream` must be live.
unsafe fn launch_one(
    mut data: *mut c_int,
    blocks: u32,
    threads: u32,
    mut value: c_int,
    stream: cudaStream_t,
) {
    let mut args: [*mut c_void; 2] = [(&raw mut data).cast(), (&raw mut value).cast()];
    unsafe {
        check!(cudaLaunchKernel(
            add as _,
            line(blocks),
            line(threads),
            args.as_mut_ptr(),
            0,
            stream
        ))
    };
}

/// # Safety
///
/// The state's handles and buffers must be live.
pub unsafe extern "C" fn launch(state: *mut State, n: c_int) {
    for i in 0..n {
        unsafe { launch_one((*state).counter, 1, 1, i, (*state).streams[0].cast()) };
    }
}

/// # Safety
///
/// The state's handles and buffers must be live.
pub unsafe fn capture(state: &State, value: c_int) -> cudaGraph_t {
    let (stream, mut graph) = (state.streams[0].cast(), null_mut());
    unsafe {
        check!(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        for node in 0..state.nodes {
            launch_one(state.counter, 1, 1, if node == 0 { value } else { 1 }, stream);
        }
        check!(cudaStreamEndCapture(stream, &mut graph));
    }
    graph
}

/// # Safety
///
/// `exec` and the handles in `state` must be live.
unsafe fn run(state: &State, exec: cudaGraphExec_t) {
    unsafe {
        check!(cudaGraphLaunch(exec, state.streams[0].cast()));
        check!(cudaStreamSynchronize(state.streams[0].cast()));
    }
}

/// # Safety
///
/// The state's handles and buffers must be live.
pub unsafe extern "C" fn recapture(state: *mut State, n: c_int) {
    for i in 0..n {
        unsafe {
            let (graph, mut exec) = (capture(&*state, i), null_mut());
            check!(cudaGraphInstantiate(&mut exec, graph, 0));
            run(&*state, exec);
            check!(cudaGraphExecDestroy(exec));
            check!(cudaGraphDestroy(graph));
        }
    }
}

/// # Safety
///
/// The state's handles and buffers must be live.
pub unsafe extern "C" fn exec_update(state: *mut State, n: c_int) {
    for i in 0..n {
        unsafe {
            let (graph, exec) = (capture(&*state, i), (*state).exec.cast());
            check!(cudaGraphExecUpdate(exec, graph, MaybeUninit::uninit().as_mut_ptr()));
            run(&*state, exec);
            check!(cudaGraphDestroy(graph));
        }
    }
}

/// # Safety
///
/// The state's handles and buffers must be live.
pub unsafe extern "C" fn set_params(state: *mut State, n: c_int) {
    for mut i in 0..n {
        unsafe {
            let mut args: [*mut c_void; 2] =
                [(&raw mut (*state).counter).cast(), (&raw mut i).cast()];
            let params = cudaKernelNodeParams {
                func: add as _,
                gridDim: line(1),
                blockDim: line(1),
                sharedMemBytes: 0,
                kernelParams: args.as_mut_ptr(),
                extra: null_mut(),
            };
            check!(cudaGraphExecKernelNodeSetParams(
                (*state).exec.cast(),
                (*state).first.cast(),
                &params
            ));
            run(&*state, (*state).exec.cast());
        }
    }
}

/// # Safety
///
/// The state's handles and buffers must be live.
unsafe fn pipeline(state: &State, n: c_int, chunks: u32) {
    let elements = (ELEMENTS / chunks) as usize;
    let bytes = elements * size_of::<c_int>();
    for _ in 0..n {
        unsafe {
            for chunk in 0..chunks as usize {
                let (host, device) =
                    (state.host.add(chunk * elements), state.device.add(chunk * elements));
                let stream = state.streams[chunk % 3].cast();
                check!(cudaMemcpyAsync(
                    device.cast(),
                    host.cast(),
                    bytes,
                    cudaMemcpyHostToDevice,
                    stream
                ));
                launch_one(device, elements as u32 / 512, 512, 26, stream);
                check!(cudaMemcpyAsync(
                    host.cast(),
                    device.cast(),
                    bytes,
                    cudaMemcpyDeviceToHost,
                    stream
                ));
            }
            check!(cudaDeviceSynchronize());
        }
    }
}

/// # Safety
///
/// The state's handles and buffers must be live.
pub unsafe extern "C" fn round_trip(state: *mut State, n: c_int) {
    unsafe { pipeline(&*state, n, 1) }
}

/// # Safety
///
/// The state's handles and buffers must be live.
pub unsafe extern "C" fn chunked(state: *mut State, n: c_int) {
    unsafe { pipeline(&*state, n, CHUNKS) }
}
