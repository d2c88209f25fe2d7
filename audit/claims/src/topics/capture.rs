//! Stream capture, and what invalidates it.

use super::prelude::*;

pub const CLAIMS: &[Claim] = &[
    claim! { captured_work_does_not_run: Documented(api: cudaStreamBeginCapture);
        "A captured launch does not run until the graph is launched."
        [cudaStreamBeginCapture, cudaStreamEndCapture] {
        let d = device(INT);
        let captured = capture(|s| ok!(launch!(store<<<1, 1, 0, s>>>(d, 5))));
        expect!(read(d) => 0);
        expect!(result_of(instantiate(captured), d) => 5);
    }},
    claim! { capture_copies_arguments: Observed;
        "A capture copies a launch's arguments, so changing the variable later has no effect."
        [cudaLaunchKernel, cudaStreamEndCapture] {
        let d = device(INT);
        let params = kernel_node(store, d, 1);
        let captured = capture(|s| {
            ok!(cudaLaunchKernel(params.func, 1.into(), 1.into(), params.kernelParams, 0, s));
            poke(*params.kernelParams.add(1), 2);
        });
        expect!(result_of(instantiate(captured), d) => 1);
    }},
    claim! { capture_keeps_only_a_copys_address: Documented(api: cudaGraphAddMemcpyNode1D), surprising;
        "A copy in a graph reads its source at each launch, so the buffer must outlive the graph. Only observed: so does a captured copy, even from a small pageable source."
        [cudaMemcpyAsync, cudaGraphLaunch] {
        let (d, host) = (device(INT), pageable(INT, 1));
        let exec = instantiate(capture(|s| ok!(cudaMemcpyAsync(d, host, INT, cudaMemcpyHostToDevice, s))));
        poke(host, 2);
        expect!(result_of(exec, d) => 2);
    }},
    claim! { legacy_cannot_capture: Documented(manual: STREAM_CAPTURE);
        "Stream 0 cannot be captured, but the per-thread stream can."
        [cudaStreamBeginCapture] {
        expect!(cudaStreamBeginCapture(LEGACY, GLOBAL) => cudaErrorStreamCaptureUnsupported);
        expect!(cudaStreamBeginCapture(cudaStreamPerThread, GLOBAL) => cudaSuccess);
    }},
    claim! { captures_do_not_nest: Documented(api: cudaStreamBeginCapture, cudaStreamEndCapture);
        "A capture cannot begin twice, or end without a beginning. Only observed: either is an illegal state that spoils nothing."
        [cudaStreamBeginCapture, cudaStreamEndCapture] {
        let s = capturing(GLOBAL);
        expect!(cudaStreamBeginCapture(s, GLOBAL) => cudaErrorIllegalState);
        expect!(cudaStreamEndCapture(s, &mut null_mut()) => cudaSuccess);
        expect!(cudaStreamEndCapture(s, &mut null_mut()) => cudaErrorIllegalState);
    }},
    claim! { malloc_invalidates_a_capture: Documented(api: cudaThreadExchangeStreamCaptureMode; manual: INVALIDATION);
        "`cudaMalloc` during a global capture fails, and the capture then ends with an error and a null graph."
        [cudaMalloc, cudaStreamEndCapture] {
        let mut captured = graph();
        let s = capturing(GLOBAL);
        expect!(cudaMalloc(&mut null_mut(), INT) => cudaErrorStreamCaptureUnsupported);
        expect!(cudaStreamEndCapture(s, &mut captured) => cudaErrorStreamCaptureInvalidated);
        expect!(captured.is_null() => true);
    }},
    claim! { async_allocation_is_captured: Documented(api: cudaMallocAsync, cudaFreeAsync);
        "During a stream capture, `cudaMallocAsync` and `cudaFreeAsync` are allowed, and become an allocation node and a free node."
        [cudaMallocAsync, cudaFreeAsync] {
        require!(cudaDevAttrMemoryPoolsSupported);
        let captured = capture(|s| ok!(cudaFreeAsync(get!(out => cudaMallocAsync(out, MIB, s)), s)));
        expect!(node_count(captured) => 2);
        let mut nodes = [null_mut(); 2];
        ok!(cudaGraphGetNodes(captured, nodes.as_mut_ptr(), &mut 2));
        expect!(nodes.map(|node| get!(out => cudaGraphNodeGetType(node, out))) => [cudaGraphNodeTypeMemAlloc, cudaGraphNodeTypeMemFree]);
    }},
    claim! { an_invalid_capture_must_be_ended: Documented(manual: INVALIDATION);
        "A stream whose capture was invalidated refuses work until the capture is ended, and then works again."
        [cudaStreamIsCapturing, cudaStreamEndCapture, cudaStreamSynchronize] {
        let s = capturing(GLOBAL);
        expect!(cudaStreamSynchronize(s) => cudaErrorStreamCaptureUnsupported);
        expect!(get!(out => cudaStreamIsCapturing(s, out)) => cudaStreamCaptureStatusInvalidated);
        expect!(launch!(nothing<<<1, 1, 0, s>>>()) => cudaErrorStreamCaptureInvalidated);
        expect!(cudaStreamEndCapture(s, &mut null_mut()) => cudaErrorStreamCaptureInvalidated);
        expect!(launch!(nothing<<<1, 1, 0, s>>>()) => cudaSuccess);
    }},
    claim! { even_a_query_invalidates: Documented(manual: PROHIBITED_IN_CAPTURE; manual: INVALIDATION);
        "Querying a capturing stream invalidates the capture, even in relaxed mode."
        [cudaStreamQuery] {
        let s = capturing(cudaStreamCaptureModeRelaxed);
        expect!(cudaStreamQuery(s) => cudaErrorStreamCaptureUnsupported);
        expect!(cudaStreamEndCapture(s, &mut null_mut()) => cudaErrorStreamCaptureInvalidated);
    }},
    claim! { legacy_work_invalidates_a_blocking_capture: Documented(manual: PROHIBITED_IN_CAPTURE; manual: INVALIDATION);
        "A launch in stream 0 while a blocking stream captures fails, and invalidates the capture."
        [cudaLaunchKernel, cudaStreamBeginCapture] {
        let s = capturing(GLOBAL);
        expect!(launch!(nothing<<<1, 1>>>()) => cudaErrorStreamCaptureImplicit);
        expect!(cudaStreamEndCapture(s, &mut null_mut()) => cudaErrorStreamCaptureInvalidated);
    }},
    claim! { legacy_work_escapes_a_non_blocking_capture: Documented(manual: PROHIBITED_IN_CAPTURE), pitfall;
        "Stream 0 can be used while a non-blocking stream captures. Only observed: a launch that forgets its stream then runs at once, and the graph is silently empty."
        [cudaLaunchKernel, cudaStreamBeginCapture] {
        let (s, d) = (non_blocking_stream(), device(INT));
        ok!(cudaStreamBeginCapture(s, GLOBAL));
        expect!(launch!(store<<<1, 1>>>(d, 5)) => cudaSuccess);
        expect!(node_count(get!(out => cudaStreamEndCapture(s, out))) => 0);
        expect!(read(d) => 5);
    }},
    claim! { global_mode_binds_other_threads: Documented(api: cudaThreadExchangeStreamCaptureMode; manual: INVALIDATION);
        "In global mode, another thread's `cudaMalloc` fails and invalidates the capture."
        [cudaStreamBeginCapture, cudaMalloc] {
        let s = capturing(GLOBAL);
        on_another_thread(|| expect!(cudaMalloc(&mut null_mut(), INT) => cudaErrorStreamCaptureUnsupported));
        expect!(cudaStreamEndCapture(s, &mut null_mut()) => cudaErrorStreamCaptureInvalidated);
    }},
    claim! { thread_local_mode_frees_other_threads: Documented(api: cudaThreadExchangeStreamCaptureMode);
        "In thread-local mode, another thread may allocate."
        [cudaStreamBeginCapture, cudaMalloc] {
        let s = capturing(cudaStreamCaptureModeThreadLocal);
        on_another_thread(|| expect!(cudaMalloc(&mut null_mut(), INT) => cudaSuccess));
        expect!(cudaStreamEndCapture(s, &mut null_mut()) => cudaSuccess);
    }},
    claim! { device_sync_invalidates_in_every_mode: Documented(manual: PROHIBITED_IN_CAPTURE; manual: INVALIDATION), pitfall;
        "Another thread's `cudaDeviceSynchronize` fails and invalidates a capture, whatever its mode."
        [cudaDeviceSynchronize, cudaStreamBeginCapture] {
        for mode in [GLOBAL, cudaStreamCaptureModeThreadLocal, cudaStreamCaptureModeRelaxed] {
            let s = capturing(mode);
            on_another_thread(|| expect!(cudaDeviceSynchronize() => cudaErrorStreamCaptureUnsupported));
            expect!(cudaStreamEndCapture(s, &mut null_mut()) => cudaErrorStreamCaptureInvalidated);
        }
    }},
    claim! { a_thread_can_relax_itself: Documented(api: cudaThreadExchangeStreamCaptureMode);
        "A thread that exchanges its mode for relaxed may allocate during its own global capture."
        [cudaThreadExchangeStreamCaptureMode] {
        let (s, mut mode) = (capturing(GLOBAL), cudaStreamCaptureModeRelaxed);
        ok!(cudaThreadExchangeStreamCaptureMode(&mut mode));
        expect!(mode => GLOBAL);
        expect!(cudaMalloc(&mut null_mut(), INT) => cudaSuccess);
        expect!(cudaStreamEndCapture(s, &mut null_mut()) => cudaSuccess);
    }},
    claim! { relaxed_capture_lets_calls_through: Documented(api: cudaThreadExchangeStreamCaptureMode);
        "A relaxed capture allows calls that a global one refuses as unsafe, such as allocating, and does not capture them. Only observed: freeing and waiting for another stream are such calls."
        [cudaStreamBeginCapture, cudaMalloc, cudaFree, cudaStreamSynchronize] {
        let (other, memory) = (non_blocking_stream(), [device(INT), device(INT)]);
        let attempts = |d| [call!(cudaMalloc(&mut null_mut(), INT)), call!(cudaFree(d)), call!(cudaStreamSynchronize(other))];
        let s = capturing(cudaStreamCaptureModeRelaxed);
        expect!(attempts(memory[0]) => [cudaSuccess; 3]);
        expect!(node_count(get!(out => cudaStreamEndCapture(s, out))) => 0);
        capturing(GLOBAL);
        expect!(attempts(memory[1]) => [cudaErrorStreamCaptureUnsupported; 3]);
    }},
    claim! { a_captured_event_cannot_be_waited_for: Documented(types: cudaErrorCapturedEvent; api: cudaThreadExchangeStreamCaptureMode);
        "During a capture, even a relaxed one, querying an event that was recorded in it gives `cudaErrorCapturedEvent`."
        [cudaEventQuery] {
        let (e, s) = (event(), capturing(cudaStreamCaptureModeRelaxed));
        expect!(cudaEventQuery(e) => cudaSuccess);
        ok!(cudaEventRecord(e, s));
        expect!(cudaEventQuery(e) => cudaErrorCapturedEvent);
    }},
    claim! { only_a_relaxed_capture_changes_threads: Documented(api: cudaStreamEndCapture);
        "Another thread may end a capture only if it is relaxed."
        [cudaStreamEndCapture] {
        let relaxed = capturing(cudaStreamCaptureModeRelaxed);
        on_another_thread(|| expect!(cudaStreamEndCapture(relaxed, &mut null_mut()) => cudaSuccess));
        let global = capturing(GLOBAL);
        on_another_thread(|| expect!(cudaStreamEndCapture(global, &mut null_mut()) => cudaErrorStreamCaptureWrongThread));
    }},
    claim! { a_forked_stream_must_rejoin: Documented(manual: CAPTURED_EVENTS);
        "A stream that waits for a captured event joins the capture, which cannot end until its work is waited for."
        [cudaStreamWaitEvent, cudaStreamIsCapturing, cudaStreamEndCapture] {
        let (fork, side, s) = (event(), stream(), capturing(GLOBAL));
        ok!(cudaEventRecord(fork, s));
        ok!(cudaStreamWaitEvent(side, fork, 0));
        expect!(get!(out => cudaStreamIsCapturing(side, out)) => cudaStreamCaptureStatusActive);
        ok!(launch!(nothing<<<1, 1, 0, side>>>()));
        expect!(cudaStreamEndCapture(s, &mut null_mut()) => cudaErrorStreamCaptureUnjoined);
        let (join, side, s) = (event(), stream(), capturing(GLOBAL));
        ok!(cudaEventRecord(fork, s));
        ok!(cudaStreamWaitEvent(side, fork, 0));
        ok!(launch!(nothing<<<1, 1, 0, side>>>()));
        ok!(cudaEventRecord(join, side));
        ok!(cudaStreamWaitEvent(s, join, 0));
        expect!(node_count(get!(out => cudaStreamEndCapture(s, out))) => 1);
    }},
    claim! { a_captured_event_is_only_an_edge: Documented(manual: CAPTURED_EVENTS; types: cudaErrorCapturedEvent), pitfall;
        "An event recorded during a capture only stands for the nodes before it, and cannot be queried. Only observed: it adds no node, and a query fails even after the graph has run."
        [cudaEventRecord, cudaEventQuery] {
        let e = event();
        let captured = capture(|s| ok!(cudaEventRecord(e, s)));
        expect!(node_count(captured) => 0);
        ok!(cudaGraphLaunch(instantiate(captured), LEGACY));
        ok!(cudaDeviceSynchronize());
        expect!(cudaEventQuery(e) => cudaErrorInvalidValue);
        ok!(cudaEventRecord(e, LEGACY));
        ok!(cudaDeviceSynchronize());
        expect!(cudaEventQuery(e) => cudaSuccess);
    }},
    claim! { a_capture_cannot_wait_for_outside_work: Documented(manual: PROHIBITED_IN_CAPTURE);
        "Waiting for an event recorded outside the capture is refused, unless the wait is marked external."
        [cudaStreamWaitEvent] {
        let (outside, other) = (event(), non_blocking_stream());
        ok!(cudaEventRecord(outside, other));
        expect!(node_count(capture(|s| ok!(cudaStreamWaitEvent(s, outside, cudaEventWaitExternal)))) => 1);
        expect!(cudaStreamWaitEvent(capturing(GLOBAL), outside, 0) => cudaErrorStreamCaptureIsolation);
    }},
    #[cfg(cuda_ge_12_8)]
    claim! { dependencies_can_be_replaced: Documented(api: cudaStreamUpdateCaptureDependencies);
        "A capture's next node depends on its last one, unless the dependencies are set to none."
        [cudaStreamGetCaptureInfo, cudaStreamUpdateCaptureDependencies] {
        let captured = capture(|s| {
            ok!(launch!(nothing<<<1, 1, 0, s>>>()));
            let mut status = cudaStreamCaptureStatusNone;
            let dependencies = get!(out => cudaStreamGetCaptureInfo(s, &mut status, &mut 0, &mut null_mut(), &mut null(), null_mut(), out));
            expect!(dependencies => 1);
            ok!(cudaStreamUpdateCaptureDependencies(s, null_mut(), null(), 0, cudaStreamSetCaptureDependencies.0 as _));
            ok!(launch!(nothing<<<1, 1, 0, s>>>()));
        });
        expect!(root_count(captured) => 2);
    }},
    #[cfg(cuda_ge_12_8)]
    claim! { capture_into_a_graph_adds_roots: Documented(api: cudaStreamBeginCaptureToGraph);
        "Work captured into an existing graph depends only on the nodes that are named, not on all that are already there."
        [cudaStreamBeginCaptureToGraph] {
        let (s, (existing, _)) = (stream(), graph_of(&kernel_node(store, device(INT), 1)));
        ok!(cudaStreamBeginCaptureToGraph(s, existing, null(), null(), 0, GLOBAL));
        ok!(launch!(nothing<<<1, 1, 0, s>>>()));
        expect!(get!(out => cudaStreamEndCapture(s, out)) == existing => true);
        expect!(root_count(existing) => 2);
    }},
];

const GLOBAL: cudaStreamCaptureMode = cudaStreamCaptureModeGlobal;

/// A new blocking stream that is capturing.
fn capturing(mode: cudaStreamCaptureMode) -> cudaStream_t {
    let s = stream();
    // SAFETY: the stream is live.
    unsafe { ok!(cudaStreamBeginCapture(s, mode)) };
    s
}
