//! Host functions and stream callbacks.

use super::prelude::*;

pub const CLAIMS: &[Claim] = &[
    claim! { a_host_function_holds_up_its_stream: Documented(api: cudaLaunchHostFunc);
        "Work after a host function does not start until it has returned."
        [cudaLaunchHostFunc] {
        let (s, free, host, control) = (stream(), stream(), pinned(INT, 0), pinned(INT, 0));
        let gate = Gate::close(s);
        ok!(launch!(store<<<1, 1, 0, s>>>(host, 1)));
        ok!(launch!(store<<<1, 1, 0, free>>>(control, 1)));
        // A later launch has run, and then a second has passed.
        await_flag(control);
        std::thread::sleep(PATIENCE);
        expect!(peek(host) => 0);
        blocks!(gate, cudaStreamSynchronize(s));
        expect!(peek(host) => 1);
    }},
    claim! { host_functions_use_another_thread: Observed;
        "A host function runs on a thread of the driver's, even when the stream is idle."
        [cudaLaunchHostFunc] {
        let mut ran_on = std::thread::current().id();
        ok!(cudaLaunchHostFunc(LEGACY, Some(note_thread), (&raw mut ran_on).cast()));
        ok!(cudaDeviceSynchronize());
        expect!(ran_on == std::thread::current().id() => false);
    }},
    claim! { host_functions_queue_across_streams: Documented(api: cudaLaunchHostFunc), pitfall;
        "A slow host function can hold up the host functions of unrelated streams. Only observed: it does hold them up."
        [cudaLaunchHostFunc] {
        let (stuck, other) = (non_blocking_stream(), non_blocking_stream());
        let gate = Gate::close(stuck);
        gate.await_start();
        ok!(cudaLaunchHostFunc(other, Some(count), pageable(INT, 0)));
        blocks!(gate, cudaStreamSynchronize(other));
    }},
    claim! { cuda_calls_inside_are_refused: Documented(api: cudaLaunchHostFunc);
        "A host function must not call CUDA, and may get `cudaErrorNotPermitted` if it does. Only observed: `cudaMalloc` and `cudaFree` give that."
        [cudaLaunchHostFunc, cudaMalloc, cudaFree] {
        let mut state = (device(INT), [cudaErrorUnknown; 2]);
        ok!(cudaLaunchHostFunc(LEGACY, Some(allocate_and_free), (&raw mut state).cast()));
        ok!(cudaDeviceSynchronize());
        expect!(state.1 => [cudaErrorNotPermitted; 2]);
        allocate_and_free((&raw mut state).cast());
        expect!(state.1 => [cudaSuccess; 2]);
    }},
    claim! { a_fault_skips_host_functions: Documented(api: cudaLaunchHostFunc, cudaStreamAddCallback);
        "After a fault, a queued host function never runs, but a stream callback does, and gets the error."
        [cudaLaunchHostFunc, cudaStreamAddCallback] {
        let (s, runs) = (stream(), pageable(INT, 0));
        let (sender, statuses) = std::sync::mpsc::channel::<cudaError_t>();
        let gate = Gate::close(s);
        ok!(launch!(store<<<1, 1, 0, s>>>(null_mut(), 1)));
        ok!(cudaLaunchHostFunc(s, Some(count), runs));
        ok!(cudaStreamAddCallback(s, Some(send_status), Box::into_raw(Box::new(sender)).cast(), 0));
        gate.open();
        expect!(cudaStreamSynchronize(s) => cudaErrorIllegalAddress);
        expect!(statuses.recv() => Ok(cudaErrorIllegalAddress));
        expect!(peek(runs) => 0);
    }},
    claim! { only_host_functions_can_be_captured: Documented(api: cudaStreamAddCallback, cudaGraphAddHostNode);
        "A captured host function runs at each launch of the graph, while a stream callback cannot be captured."
        [cudaLaunchHostFunc, cudaStreamAddCallback] {
        let (s, runs) = (stream(), pageable(INT, 0));
        let exec = instantiate(capture(|s| ok!(cudaLaunchHostFunc(s, Some(count), runs))));
        expect!([peek(runs), result_of(exec, runs), result_of(exec, runs)] => [0, 1, 2]);
        let sender = Box::into_raw(Box::new(std::sync::mpsc::channel::<cudaError_t>().0)).cast();
        ok!(cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal));
        expect!(cudaStreamAddCallback(s, Some(send_status), sender, 0) => cudaErrorStreamCaptureUnsupported);
    }},
];

/// # Safety
///
/// `id` must point to a `ThreadId` that nothing else is using.
unsafe extern "C" fn note_thread(id: *mut c_void) {
    unsafe { *id.cast() = std::thread::current().id() }
}

/// # Safety
///
/// `state` must point to a device allocation and two statuses, which nothing else is using.
unsafe extern "C" fn allocate_and_free(state: *mut c_void) {
    let (memory, statuses) = unsafe { &mut *state.cast::<(*mut c_void, [cudaError_t; 2])>() };
    *statuses = unsafe { [call!(cudaMalloc(&mut null_mut(), INT)), call!(cudaFree(*memory))] };
}

/// # Safety
///
/// `sender` must be a boxed `Sender<cudaError_t>`, which this frees.
unsafe extern "C" fn send_status(_: cudaStream_t, status: cudaError_t, sender: *mut c_void) {
    let _ = unsafe { Box::<std::sync::mpsc::Sender<cudaError_t>>::from_raw(sender.cast()) }
        .send(status);
}
