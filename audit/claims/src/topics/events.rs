//! What an event stands for, and when.

use super::prelude::*;

pub const CLAIMS: &[Claim] = &[
    claim! { an_event_completes_with_earlier_work: Documented(api: cudaEventRecord, cudaEventQuery);
        "An event stands for the work that was in its stream when it was recorded: `cudaEventQuery` gives `cudaErrorNotReady` until that has finished, and then success."
        [cudaEventCreate, cudaEventRecord, cudaEventQuery] {
        let (e, s) = (event(), stream());
        let gate = Gate::close(s);
        returns!(gate, cudaEventRecord(e, s));
        expect!(cudaEventQuery(e) => cudaErrorNotReady);
        gate.open();
        ok!(cudaStreamSynchronize(s));
        expect!(cudaEventQuery(e) => cudaSuccess);
    }},
    claim! { elapsed_time_needs_finished_events: Documented(api: cudaEventElapsedTime);
        "`cudaEventElapsedTime` gives the milliseconds between two recorded events. It does not wait, and gives `cudaErrorNotReady` until both are complete."
        [cudaEventElapsedTime, cudaEventSynchronize] {
        let (start, end, clock) = (event(), event(), std::time::Instant::now());
        ok!(cudaEventRecord(start, LEGACY));
        ok!(cudaEventSynchronize(start));
        let gate = Gate::close(LEGACY);
        ok!(cudaEventRecord(end, LEGACY));
        expect!(cudaEventElapsedTime(&mut 0.0, start, end) => cudaErrorNotReady);
        blocks!(gate, cudaEventSynchronize(end));
        let milliseconds: f32 = get!(out => cudaEventElapsedTime(out, start, end));
        // The gate was closed for a second. The two clocks may differ a little.
        expect!((900.0..1100.0 * clock.elapsed().as_secs_f32()).contains(&milliseconds) => true);
    }},
    claim! { unrecorded_is_complete: Documented(api: cudaEventRecord), surprising;
        "An event that was never recorded counts as complete, so waiting for it orders nothing."
        [cudaEventQuery, cudaEventSynchronize, cudaStreamWaitEvent] {
        let (e, s, gate) = (event(), stream(), Gate::close(stream()));
        expect!(cudaEventQuery(e) => cudaSuccess);
        returns!(gate, cudaEventSynchronize(e));
        ok!(cudaStreamWaitEvent(s, e, 0));
        returns!(gate, cudaStreamSynchronize(s));
    }},
    claim! { not_ready_is_no_error: Documented(manual: ERROR_CHECKING; types: cudaErrorNotReady);
        "`cudaErrorNotReady` from a query of an event or a stream is no error, and does not become the last error. Only observed: nor does that from an elapsed time."
        [cudaEventQuery, cudaEventElapsedTime, cudaStreamQuery, cudaGetLastError] {
        let (e, _gate) = (event(), Gate::close(LEGACY));
        ok!(cudaEventRecord(e, LEGACY));
        expect!(cudaEventQuery(e) => cudaErrorNotReady);
        expect!(cudaEventElapsedTime(&mut 0.0, e, e) => cudaErrorNotReady);
        expect!(cudaStreamQuery(LEGACY) => cudaErrorNotReady);
        expect!(cudaGetLastError() => cudaSuccess);
    }},
    claim! { elapsed_needs_two_timed_records: Documented(api: cudaEventElapsedTime);
        "The elapsed time of an unrecorded event, or of one with timing disabled, is an invalid handle."
        [cudaEventElapsedTime, cudaEventCreateWithFlags] {
        let (timed, unrecorded) = (event(), event());
        let untimed = get!(out => cudaEventCreateWithFlags(out, cudaEventDisableTiming));
        ok!(cudaEventRecord(timed, LEGACY));
        ok!(cudaEventRecord(untimed, LEGACY));
        ok!(cudaDeviceSynchronize());
        expect!(cudaEventElapsedTime(&mut 0.0, timed, unrecorded) => cudaErrorInvalidResourceHandle);
        expect!(cudaEventElapsedTime(&mut 0.0, timed, untimed) => cudaErrorInvalidResourceHandle);
        expect!(cudaEventElapsedTime(&mut 0.0, timed, timed) => cudaSuccess);
    }},
    claim! { swapped_events_give_negative_time: Observed;
        "With start and end swapped, the elapsed time is negative and no error."
        [cudaEventElapsedTime] {
        let (start, end) = (event(), event());
        ok!(cudaEventRecord(start, LEGACY));
        ok!(launch!(nothing<<<1, 1>>>()));
        ok!(cudaEventRecord(end, LEGACY));
        ok!(cudaEventSynchronize(end));
        expect!(get!(out => cudaEventElapsedTime(out, end, start)) < 0.0 => true);
    }},
    claim! { an_event_covers_only_earlier_work: Documented(api: cudaEventRecord);
        "Synchronising an event waits for the work before its record, and not for the work after."
        [cudaEventRecord, cudaEventSynchronize] {
        let (before, after, s) = (event(), event(), stream());
        ok!(cudaEventRecord(before, s));
        let gate = Gate::close(s);
        ok!(cudaEventRecord(after, s));
        returns!(gate, cudaEventSynchronize(before));
        blocks!(gate, cudaEventSynchronize(after));
    }},
    claim! { recording_again_replaces: Documented(api: cudaEventRecord);
        "Recording an event again discards its pending record, so it can complete while the first stream is stuck."
        [cudaEventRecord] {
        let (e, stuck, idle) = (event(), stream(), stream());
        let gate = Gate::close(stuck);
        ok!(cudaEventRecord(e, stuck));
        ok!(cudaEventRecord(e, idle));
        returns!(gate, cudaEventSynchronize(e));
    }},
    claim! { a_wait_keeps_the_record_it_saw: Documented(api: cudaEventRecord);
        "`cudaStreamWaitEvent` returns at once and binds to the record of that moment, whatever is recorded later."
        [cudaStreamWaitEvent, cudaEventRecord] {
        let (e, stuck, idle, waiter) = (event(), stream(), stream(), stream());
        let gate = Gate::close(stuck);
        ok!(cudaEventRecord(e, stuck));
        returns!(gate, cudaStreamWaitEvent(waiter, e, 0));
        ok!(cudaEventRecord(e, idle));
        ok!(launch!(nothing<<<1, 1, 0, waiter>>>()));
        blocks!(gate, cudaStreamSynchronize(waiter));
    }},
    claim! { destroying_a_pending_event_keeps_waits: Documented(api: cudaEventDestroy);
        "Destroying a pending event returns at once. Only observed: a stream that waits for it goes on waiting."
        [cudaEventDestroy, cudaStreamWaitEvent] {
        let (e, stuck, waiter) = (event(), stream(), stream());
        let gate = Gate::close(stuck);
        ok!(cudaEventRecord(e, stuck));
        ok!(cudaStreamWaitEvent(waiter, e, 0));
        returns!(gate, cudaEventDestroy(e));
        ok!(launch!(nothing<<<1, 1, 0, waiter>>>()));
        blocks!(gate, cudaStreamSynchronize(waiter));
    }},
    claim! { a_record_in_legacy_is_a_barrier: Documented(manual: LEGACY_STREAM);
        "An event recorded in stream 0 also waits for the blocking streams."
        [cudaEventRecord, cudaEventCreate] {
        let (e, gate) = (event(), Gate::close(stream()));
        ok!(cudaEventRecord(e, LEGACY));
        blocks!(gate, cudaEventSynchronize(e));
    }},
    claim! { interprocess_needs_no_timing: Documented(api: cudaEventCreateWithFlags);
        "`cudaEventInterprocess` cannot be used without `cudaEventDisableTiming`."
        [cudaEventCreateWithFlags] {
        expect!(cudaEventCreateWithFlags(&mut null_mut(), cudaEventInterprocess) => cudaErrorInvalidValue);
        expect!(cudaEventCreateWithFlags(&mut null_mut(), cudaEventInterprocess | cudaEventDisableTiming) => cudaSuccess);
    }},
    claim! { external_record_needs_a_capture: Documented(driver: cuEventRecordWithFlags);
        "`cudaEventRecordExternal` is invalid outside a capture, and inside one becomes a node."
        [cudaEventRecordWithFlags] {
        let e = event();
        expect!(cudaEventRecordWithFlags(e, stream(), cudaEventRecordExternal) => cudaErrorIllegalState);
        let captured = capture(|s| ok!(cudaEventRecordWithFlags(e, s, cudaEventRecordExternal)));
        expect!(node_count(captured) => 1);
    }},
    claim! { a_null_event_is_refused: Documented(api: cudaEventRecord, cudaEventQuery);
        "Unlike a null stream, a null event is an invalid handle."
        [cudaEventRecord, cudaEventQuery] {
        expect!(cudaEventRecord(null_mut(), LEGACY) => cudaErrorInvalidResourceHandle);
        expect!(cudaEventQuery(null_mut()) => cudaErrorInvalidResourceHandle);
        let e = event();
        expect!(cudaEventRecord(e, null_mut()) => cudaSuccess);
    }},
];
