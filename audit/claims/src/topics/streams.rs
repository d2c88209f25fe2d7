//! Which streams wait for which.

use super::prelude::*;

pub const CLAIMS: &[Claim] = &[
    claim! { a_stream_runs_in_order: Documented(manual: STREAMS);
        "The work in a stream runs in the order in which it was queued, and has all finished once `cudaStreamSynchronize` succeeds."
        [cudaStreamCreate, cudaStreamSynchronize] {
        let (s, d, host) = (stream(), device(INT), pinned(INT, 0));
        let gate = Gate::close(s);
        ok!(launch!(store<<<1, 1, 0, s>>>(d, 5)));
        ok!(launch!(add<<<1, 1, 0, s>>>(d, 10)));
        ok!(launch!(copy<<<1, 1, 0, s>>>(host, d)));
        blocks!(gate, cudaStreamSynchronize(s));
        expect!(peek(host) => 15);
    }},
    claim! { legacy_waits_for_blocking_streams: Documented(manual: LEGACY_STREAM);
        "Work in stream 0 waits for earlier work in a stream from `cudaStreamCreate`."
        [cudaStreamCreate, cudaStreamSynchronize] {
        let gate = Gate::close(stream());
        ok!(launch!(nothing<<<1, 1>>>()));
        blocks!(gate, cudaStreamSynchronize(LEGACY));
    }},
    claim! { blocking_streams_wait_for_legacy: Documented(manual: LEGACY_STREAM);
        "Work in a stream from `cudaStreamCreate` waits for earlier work in stream 0."
        [cudaStreamCreate, cudaStreamSynchronize] {
        let (s, gate) = (stream(), Gate::close(LEGACY));
        ok!(launch!(nothing<<<1, 1, 0, s>>>()));
        blocks!(gate, cudaStreamSynchronize(s));
    }},
    claim! { blocking_streams_are_independent: Documented(manual: STREAMS; manual: LEGACY_STREAM);
        "Two blocking streams need not wait for each other, until work in stream 0 comes between them."
        [cudaStreamCreate, cudaStreamSynchronize] {
        let (s, gate) = (stream(), Gate::close(stream()));
        ok!(launch!(nothing<<<1, 1, 0, s>>>()));
        returns!(gate, cudaStreamSynchronize(s));
        ok!(launch!(nothing<<<1, 1>>>()));
        ok!(launch!(nothing<<<1, 1, 0, s>>>()));
        blocks!(gate, cudaStreamSynchronize(s));
    }},
    claim! { non_blocking_ignores_legacy: Documented(api: cudaStreamCreateWithFlags);
        "A non-blocking stream can run ahead of earlier work in stream 0, a `cudaMemset` of its input included."
        [cudaStreamCreateWithFlags, cudaMemset] {
        let (s, input, output) = (non_blocking_stream(), device(INT), pinned(INT, 9));
        let gate = Gate::close(LEGACY);
        ok!(cudaMemset(input, 1, INT));
        ok!(launch!(copy<<<1, 1, 0, s>>>(output, input)));
        returns!(gate, cudaStreamSynchronize(s));
        expect!(peek(output) => 0);
    }},
    claim! { legacy_ignores_non_blocking: Documented(api: cudaStreamCreateWithFlags);
        "`cudaMemcpy` does not wait for a kernel in a non-blocking stream, and so can read the old value."
        [cudaStreamCreateWithFlags, cudaMemcpy] {
        let (s, d, host) = (non_blocking_stream(), device(INT), pinned(INT, 9));
        let gate = Gate::close(s);
        ok!(launch!(store<<<1, 1, 0, s>>>(d, 1)));
        returns!(gate, cudaMemcpy(host, d, INT, cudaMemcpyDeviceToHost));
        expect!(peek(host) => 0);
    }},
    claim! { idle_legacy_reports_other_streams: Documented(manual: PROHIBITED_IN_CAPTURE), pitfall;
        "With nothing in stream 0, querying or synchronising it still covers every blocking stream."
        [cudaStreamQuery, cudaStreamSynchronize] {
        let gate = Gate::close(stream());
        expect!(cudaStreamQuery(LEGACY) => cudaErrorNotReady);
        blocks!(gate, cudaStreamSynchronize(LEGACY));
    }},
    claim! { per_thread_waits_for_legacy: Documented(manual: PER_THREAD_STREAM);
        "The per-thread stream is a blocking one: it waits for stream 0."
        [cudaStreamSynchronize, cudaStreamGetFlags] {
        expect!(get!(out => cudaStreamGetFlags(cudaStreamPerThread, out)) => cudaStreamDefault);
        let gate = Gate::close(LEGACY);
        ok!(launch!(nothing<<<1, 1, 0, cudaStreamPerThread>>>()));
        blocks!(gate, cudaStreamSynchronize(cudaStreamPerThread));
    }},
    claim! { per_thread_differs_by_thread: Documented(manual: PER_THREAD_STREAM);
        "`cudaStreamPerThread` is one handle but a different stream on each thread."
        [cudaStreamQuery, cudaStreamGetId] {
        let id = || get!(out => cudaStreamGetId(cudaStreamPerThread, out));
        expect!(id() == on_another_thread(id) => false);
        let _gate = Gate::close(cudaStreamPerThread);
        expect!(cudaStreamQuery(cudaStreamPerThread) => cudaErrorNotReady);
        on_another_thread(|| expect!(cudaStreamQuery(cudaStreamPerThread) => cudaSuccess));
    }},
    claim! { null_depends_on_the_entry_point: Documented(manual: DEFAULT_STREAM);
        "A null stream is the legacy stream or the thread's own, as the calling code was compiled. Only observed: it depends only on which symbol is called."
        [cudaStreamGetId] {
        let id = |s| get!(out => cudaStreamGetId(s, out));
        let threaded_id = |s| {
            use per_thread::cudaStreamGetId;
            get!(out => cudaStreamGetId(s, out))
        };
        expect!(id(null_mut()) == id(cudaStreamLegacy) => true);
        expect!(threaded_id(null_mut()) == id(cudaStreamPerThread) => true);
        expect!(threaded_id(cudaStreamLegacy) == id(cudaStreamLegacy) => true);
    }},
    claim! { device_sync_covers_non_blocking: Documented(api: cudaDeviceSynchronize);
        "`cudaDeviceSynchronize` waits until all earlier work on the device has finished, in non-blocking streams too."
        [cudaDeviceSynchronize] {
        blocks!(Gate::close(non_blocking_stream()), cudaDeviceSynchronize());
    }},
    claim! { destroy_neither_waits_nor_cancels: Documented(api: cudaStreamDestroy);
        "Destroying a busy stream returns at once, and its work still runs."
        [cudaStreamDestroy] {
        let (s, d) = (stream(), device(INT));
        let gate = Gate::close(s);
        ok!(launch!(store<<<1, 1, 0, s>>>(d, 5)));
        returns!(gate, cudaStreamDestroy(s));
        gate.open();
        expect!(read(d) => 5);
    }},
    claim! { priority_is_clamped: Documented(api: cudaStreamCreateWithPriority);
        "Lower numbers are higher priorities, and one out of range is clamped without an error."
        [cudaStreamCreateWithPriority, cudaStreamGetPriority, cudaDeviceGetStreamPriorityRange] {
        require!(cudaDevAttrStreamPrioritiesSupported);
        let (mut least, mut greatest) = (0, 0);
        ok!(cudaDeviceGetStreamPriorityRange(&mut least, &mut greatest));
        let s = get!(out => cudaStreamCreateWithPriority(out, 0, -1000));
        expect!(greatest < least => true);
        expect!(get!(out => cudaStreamGetPriority(s, out)) == greatest => true);
    }},
    claim! { copying_attributes_leaves_flags: Documented(api: cudaStreamCopyAttributes);
        "`cudaStreamCopyAttributes` copies attributes, such as the synchronisation policy. Only observed: it does not copy the non-blocking flag."
        [cudaStreamCopyAttributes, cudaStreamSetAttribute, cudaStreamGetAttribute, cudaStreamGetFlags] {
        let (from, to, policy) = (non_blocking_stream(), stream(), cudaStreamAttributeSynchronizationPolicy);
        ok!(cudaStreamSetAttribute(from, policy, &cudaStreamAttrValue { syncPolicy: cudaSyncPolicyYield }));
        ok!(cudaStreamCopyAttributes(to, from));
        let copied: cudaStreamAttrValue = get!(out => cudaStreamGetAttribute(to, policy, out));
        expect!(copied.syncPolicy => cudaSyncPolicyYield);
        expect!(get!(out => cudaStreamGetFlags(to, out)) => cudaStreamDefault);
    }},
    #[cfg(cuda_ge_12_8)]
    claim! { queries_do_not_wait: Observed;
        "Asking for a busy stream's device, and creating another stream, do not wait for it."
        [cudaStreamGetDevice, cudaStreamCreate] {
        let s = stream();
        let gate = Gate::close(s);
        let mut ordinal = -1;
        returns!(gate, cudaStreamGetDevice(s, &mut ordinal));
        expect!(ordinal => 0);
        returns!(gate, cudaStreamCreate(&mut null_mut()));
    }},
    claim! { l2_reset_does_not_wait: Observed;
        "`cudaCtxResetPersistingL2Cache` is not ordered after queued work."
        [cudaCtxResetPersistingL2Cache] {
        require!(cudaDevAttrMaxPersistingL2CacheSize);
        returns!(Gate::close(stream()), cudaCtxResetPersistingL2Cache());
    }},
];
