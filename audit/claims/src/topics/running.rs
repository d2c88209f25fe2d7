//! The main rules of order, again behind a kernel that is running. The other topics hold a stream
//! with a host function, during which the GPU is idle.

use super::prelude::*;

pub const CLAIMS: &[Claim] = &[
    claim! { a_running_kernel_holds_up_its_stream: Documented(manual: STREAMS);
        "While a kernel runs, later work in its stream does not start, and synchronising the stream waits."
        [cudaStreamSynchronize, cudaStreamQuery] {
        let (s, host) = (stream(), pinned(INT, 0));
        let gate = Gate::run(s);
        ok!(launch!(store<<<1, 1, 0, s>>>(host, 1)));
        expect!(cudaStreamQuery(s) => cudaErrorNotReady);
        std::thread::sleep(PATIENCE);
        expect!(peek(host) => 0);
        blocks!(gate, cudaStreamSynchronize(s));
        expect!(peek(host) => 1);
    }},
    claim! { stream_0_orders_running_kernels: Documented(manual: LEGACY_STREAM);
        "Work in stream 0 waits for a kernel that is running in a blocking stream, and the reverse."
        [cudaLaunchKernel, cudaStreamSynchronize] {
        let s = stream();
        for (busy, waiting) in [(s, LEGACY), (LEGACY, s)] {
            let gate = Gate::run(busy);
            ok!(launch!(nothing<<<1, 1, 0, waiting>>>()));
            blocks!(gate, cudaStreamSynchronize(waiting));
        }
    }},
    claim! { other_streams_overtake_a_running_kernel: Documented(api: cudaStreamCreateWithFlags, cudaDeviceSynchronize);
        "While a kernel runs in a non-blocking stream, a launch and a `cudaMemcpy` in stream 0 can finish, but `cudaDeviceSynchronize` waits."
        [cudaMemcpy, cudaDeviceSynchronize] {
        let (d, host) = (device(INT), pinned(INT, 0));
        let gate = Gate::run(non_blocking_stream());
        ok!(launch!(store<<<1, 1>>>(d, 5)));
        returns!(gate, cudaMemcpy(host, d, INT, cudaMemcpyDeviceToHost));
        expect!(peek(host) => 5);
        blocks!(gate, cudaDeviceSynchronize());
    }},
    claim! { an_event_waits_for_a_running_kernel: Documented(api: cudaStreamWaitEvent);
        "A stream that waits for an event is held until the running kernel before that event has ended."
        [cudaEventRecord, cudaStreamWaitEvent] {
        let (e, busy, waiter) = (event(), non_blocking_stream(), non_blocking_stream());
        let gate = Gate::run(busy);
        ok!(cudaEventRecord(e, busy));
        returns!(gate, cudaStreamWaitEvent(waiter, e, 0));
        ok!(launch!(nothing<<<1, 1, 0, waiter>>>()));
        blocks!(gate, cudaStreamSynchronize(waiter));
    }},
    claim! { copies_wait_for_a_running_kernel: Documented(manual: MEMCPY);
        "Behind a running kernel, `cudaMemcpy` returns at once within the device, and waits in either direction between host and device."
        [cudaMemcpy] {
        let (d, other, host) = (device(INT), device(INT), pageable(INT, 0));
        let gate = Gate::run(LEGACY);
        returns!(gate, cudaMemcpy(other, d, INT, cudaMemcpyDeviceToDevice));
        blocks!(gate, cudaMemcpy(host, d, INT, cudaMemcpyDeviceToHost));
        blocks!(Gate::run(LEGACY), cudaMemcpy(d, host, INT, cudaMemcpyHostToDevice));
    }},
    claim! { async_copies_behind_a_running_kernel: Documented(manual: MEMCPY; manual: MEMSET);
        "Behind a running kernel, `cudaMemcpyAsync` to pinned memory and `cudaMemsetAsync` return, and a copy to pageable memory may wait. Only observed: it does wait."
        [cudaMemcpyAsync, cudaMemsetAsync] {
        let (s, d, locked, ordinary) = (stream(), device(INT), pinned(INT, 1), pageable(INT, 1));
        let gate = Gate::run(s);
        returns!(gate, cudaMemsetAsync(d, 0, INT, s));
        returns!(gate, cudaMemcpyAsync(locked, d, INT, cudaMemcpyDeviceToHost, s));
        blocks!(gate, cudaMemcpyAsync(ordinary, d, INT, cudaMemcpyDeviceToHost, s));
    }},
    claim! { malloc_does_not_order_streams: Contradicts(manual: POOLS), pitfall;
        "Allocating device or pinned memory between two launches does not make the second stream wait for the first, but `cudaFree` waits for both."
        [cudaMalloc, cudaMallocHost, cudaFree] {
        let (busy, other, mut d) = (stream(), stream(), null_mut());
        let gate = Gate::run(busy);
        returns!(gate, cudaMalloc(&mut d, 64 * MIB));
        returns!(gate, cudaMallocHost(&mut null_mut(), 4 * MIB));
        ok!(launch!(store<<<1, 1, 0, other>>>(d, 1)));
        returns!(gate, cudaStreamSynchronize(other));
        blocks!(gate, cudaFree(d));
    }},
    claim! { a_copy_overlaps_a_running_kernel: Documented(manual: OVERLAP);
        "`cudaMemcpyAsync` with pinned memory can overlap with a kernel: it finishes while the kernel runs in another stream."
        [cudaMemcpyAsync] {
        require!(cudaDevAttrAsyncEngineCount);
        let (s, d, input, output) = (stream(), device(MIB), pinned(MIB, 5), pinned(MIB, 0));
        let gate = Gate::run(stream());
        ok!(cudaMemcpyAsync(d, input, MIB, cudaMemcpyHostToDevice, s));
        ok!(cudaMemcpyAsync(output, d, MIB, cudaMemcpyDeviceToHost, s));
        returns!(gate, cudaStreamSynchronize(s));
        expect!(peek(output.byte_add(MIB - INT)) => 5);
    }},
    #[cfg(target_os = "linux")]
    claim! { waiting_spins_by_default: Documented(api: cudaSetDeviceFlags);
        "By default, a thread that waits for the device spins, which keeps one CPU core busy; with `cudaDeviceScheduleBlockingSync` it sleeps."
        [cudaDeviceSynchronize, cudaStreamSynchronize, cudaSetDeviceFlags] {
        let waits: [&dyn Fn(); 2] = [&|| ok!(cudaDeviceSynchronize()), &|| ok!(cudaStreamSynchronize(LEGACY))];
        expect!(waits.map(cost_of) => [Wait::Spins; 2]);
        ok!(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
        expect!(waits.map(cost_of) => [Wait::Sleeps; 2]);
    }},
    #[cfg(target_os = "linux")]
    claim! { an_event_wait_spins_unless_flagged: Documented(api: cudaEventSynchronize);
        "`cudaEventSynchronize` spins on the CPU, unless the event was created with `cudaEventBlockingSync`."
        [cudaEventSynchronize, cudaEventCreateWithFlags] {
        let wait_with = |flags| {
            let e = get!(out => cudaEventCreateWithFlags(out, flags));
            cost_of(&|| {
                ok!(cudaEventRecord(e, LEGACY));
                ok!(cudaEventSynchronize(e));
            })
        };
        expect!([cudaEventDefault, cudaEventBlockingSync].map(wait_with) => [Wait::Spins, Wait::Sleeps]);
    }},
];

#[cfg(target_os = "linux")]
#[derive(Debug, Clone, Copy)]
enum Wait {
    Spins,
    Sleeps,
    Returns,
}

/// How `wait` spends a second behind a kernel in stream 0. On a busy machine a thread that spins
/// gets only part of a core, so a tenth of one counts.
#[cfg(target_os = "linux")]
fn cost_of(wait: &dyn Fn()) -> Wait {
    let processor_seconds = || {
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: the output is a local.
        assert_eq!(unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) }, 0);
        time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
    };
    // SAFETY: stream 0 is always live, and the last wait has emptied it.
    let gate = unsafe { Gate::run(LEGACY) };
    let before = processor_seconds();
    match gate.watch(Host::Blocks, wait) {
        Host::Blocks if processor_seconds() - before > 0.1 => Wait::Spins,
        Host::Blocks => Wait::Sleeps,
        _ => Wait::Returns,
    }
}
