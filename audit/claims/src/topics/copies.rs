//! Which copies and memsets make the host wait, and when they read their source.

use super::prelude::*;

pub const CLAIMS: &[Claim] = &[
    claim! { memcpy_copies_in_any_direction: Documented(api: cudaMemcpy);
        "`cudaMemcpy` copies a count of bytes in the direction that it is given, or with `cudaMemcpyDefault` finds the direction from the pointers."
        [cudaMemcpy] {
        for [up, across, down] in [[cudaMemcpyHostToDevice, cudaMemcpyDeviceToDevice, cudaMemcpyDeviceToHost], [cudaMemcpyDefault; 3]] {
            let (first, second, back) = (device(8), device(8), pageable(8, 9));
            ok!(cudaMemcpy(first, pageable(8, 5), INT, up));
            ok!(cudaMemcpy(second, first, 8, across));
            ok!(cudaMemcpy(back, second, 8, down));
            expect!([peek(back), peek(back.byte_add(4))] => [5, 0]);
        }
    }},
    claim! { memcpy_from_pinned_blocks: Documented(manual: MEMCPY);
        "`cudaMemcpy` from pinned memory waits for stream 0."
        [cudaMemcpy] {
        let (d, host) = (device(INT), pinned(INT, 1));
        blocks!(Gate::close(LEGACY), cudaMemcpy(d, host, INT, cudaMemcpyHostToDevice));
    }},
    claim! { memcpy_from_pageable: Documented(manual: MEMCPY);
        "`cudaMemcpy` from pageable memory waits for stream 0, whether small or large."
        [cudaMemcpy] {
        let (d, host) = (device(64 * MIB), pageable(64 * MIB, 1));
        blocks!(Gate::close(LEGACY), cudaMemcpy(d, host, INT, cudaMemcpyHostToDevice));
        blocks!(Gate::close(LEGACY), cudaMemcpy(d, host, 64 * MIB, cudaMemcpyHostToDevice));
    }},
    claim! { memcpy_from_pageable_can_return_early: Documented(manual: MEMCPY), surprising;
        "`cudaMemcpy` from pageable memory can return while the copy is still under way, so a non-blocking stream may read stale data; from pinned memory it cannot."
        [cudaMemcpy, cudaStreamQuery] {
        let d = device(MIB);
        let was_ever_early = |host: *mut c_void| (0..200).any(|_| {
            ok!(cudaMemcpy(d, host, MIB, cudaMemcpyHostToDevice));
            call!(cudaStreamQuery(LEGACY)) == cudaErrorNotReady
        });
        expect!([pinned(MIB, 1), pageable(MIB, 1)].map(was_ever_early) => [false, true]);
    }},
    claim! { memcpy_to_host_blocks: Documented(manual: MEMCPY);
        "`cudaMemcpy` to the host is synchronous: it waits for earlier kernels in stream 0, and returns with their results, whether the memory is pinned or pageable."
        [cudaMemcpy] {
        let (d, locked, ordinary) = (device(INT), pinned(INT, 1), pageable(INT, 1));
        let gate = Gate::close(LEGACY);
        ok!(launch!(store<<<1, 1>>>(d, 5)));
        blocks!(gate, cudaMemcpy(locked, d, INT, cudaMemcpyDeviceToHost));
        expect!(peek(locked) => 5);
        blocks!(Gate::close(LEGACY), cudaMemcpy(ordinary, d, INT, cudaMemcpyDeviceToHost));
        expect!(peek(ordinary) => 5);
    }},
    claim! { memcpy_within_the_device_returns: Documented(manual: MEMCPY), surprising;
        "`cudaMemcpy` from device to device does not wait, and can return before the copy has run."
        [cudaMemcpy] {
        let (to, from) = (device(INT), device(INT));
        returns!(Gate::close(LEGACY), cudaMemcpy(to, from, INT, cudaMemcpyDeviceToDevice));
    }},
    claim! { async_copies_keep_stream_order: Documented(manual: MEMCPY);
        "`cudaMemcpyAsync` between pinned memory and the device is asynchronous: it queues the copy in its stream and returns, so the result needs a synchronisation."
        [cudaMemcpyAsync] {
        let (s, d, input, output) = (stream(), device(INT), pinned(INT, 1), pinned(INT, 0));
        let gate = Gate::close(s);
        returns!(gate, cudaMemcpyAsync(d, input, INT, cudaMemcpyHostToDevice, s));
        ok!(launch!(add<<<1, 1, 0, s>>>(d, 10)));
        returns!(gate, cudaMemcpyAsync(output, d, INT, cudaMemcpyDeviceToHost, s));
        expect!(peek(output) => 0);
        gate.open();
        ok!(cudaStreamSynchronize(s));
        expect!(peek(output) => 11);
    }},
    claim! { async_reads_pinned_memory_late: Documented(manual: MEMCPY);
        "`cudaMemcpyAsync` from pinned memory is fully asynchronous: it reads the memory when the copy runs, so a change after the call can be copied."
        [cudaMemcpyAsync] {
        let (s, d, host) = (stream(), device(INT), pinned(INT, 1));
        let gate = Gate::close(s);
        returns!(gate, cudaMemcpyAsync(d, host, INT, cudaMemcpyHostToDevice, s));
        poke(host, 2);
        gate.open();
        expect!(read(d) => 2);
    }},
    claim! { async_reads_small_pageable_memory_early: Documented(manual: MEMCPY), pitfall;
        "`cudaMemcpyAsync` may stage a pageable source. Only observed: it reads a small one during the call, without waiting, so pinning a buffer changes what a racy program copies."
        [cudaMemcpyAsync] {
        let (s, d, host) = (stream(), device(INT), pageable(INT, 1));
        let gate = Gate::close(s);
        returns!(gate, cudaMemcpyAsync(d, host, INT, cudaMemcpyHostToDevice, s));
        poke(host, 2);
        gate.open();
        expect!(read(d) => 1);
    }},
    claim! { async_from_large_pageable_blocks: Documented(manual: MEMCPY);
        "`cudaMemcpyAsync` from pageable memory may wait for the stream. Only observed: it does for 64 MiB."
        [cudaMemcpyAsync] {
        let (s, d, host) = (stream(), device(64 * MIB), pageable(64 * MIB, 1));
        blocks!(Gate::close(s), cudaMemcpyAsync(d, host, 64 * MIB, cudaMemcpyHostToDevice, s));
    }},
    claim! { async_to_pageable_blocks: Documented(manual: MEMCPY), surprising;
        "`cudaMemcpyAsync` to pageable memory may wait for the stream, and to pinned memory it does not. Only observed: it waits even for four bytes."
        [cudaMemcpyAsync] {
        let (s, d, locked, ordinary) = (stream(), device(INT), pinned(INT, 1), pageable(INT, 1));
        let gate = Gate::close(s);
        returns!(gate, cudaMemcpyAsync(locked, d, INT, cudaMemcpyDeviceToHost, s));
        expect!(peek(locked) => 1);
        blocks!(gate, cudaMemcpyAsync(ordinary, d, INT, cudaMemcpyDeviceToHost, s));
    }},
    claim! { async_between_host_buffers_blocks: Documented(manual: MEMCPY);
        "`cudaMemcpyAsync` from host to host waits for the stream, even between pinned buffers."
        [cudaMemcpyAsync] {
        let (s, to, from) = (stream(), pinned(INT, 0), pinned(INT, 1));
        blocks!(Gate::close(s), cudaMemcpyAsync(to, from, INT, cudaMemcpyHostToHost, s));
    }},
    claim! { registering_makes_copies_asynchronous: Documented(api: cudaHostRegister; manual: MEMCPY);
        "`cudaHostRegister` pins ordinary memory, so an asynchronous copy to it no longer waits."
        [cudaHostRegister, cudaHostUnregister, cudaMemcpyAsync] {
        require!(cudaDevAttrHostRegisterSupported);
        let (s, d, host) = (stream(), device(INT), pageable(MIB, 1));
        ok!(cudaHostRegister(host, MIB, cudaHostRegisterDefault));
        let gate = Gate::close(s);
        returns!(gate, cudaMemcpyAsync(host, d, INT, cudaMemcpyDeviceToHost, s));
        gate.open();
        expect!(read(host) => 0);
        ok!(cudaHostUnregister(host));
        blocks!(Gate::close(s), cudaMemcpyAsync(host, d, INT, cudaMemcpyDeviceToHost, s));
    }},
    claim! { unregistering_waits_for_the_whole_device: Observed;
        "`cudaHostUnregister` waits for every stream, non-blocking ones included."
        [cudaHostUnregister] {
        require!(cudaDevAttrHostRegisterSupported);
        let host = pageable(MIB, 1);
        ok!(cudaHostRegister(host, MIB, cudaHostRegisterDefault));
        blocks!(Gate::close(non_blocking_stream()), cudaHostUnregister(host));
    }},
    claim! { memset_of_device_memory_returns: Documented(api: cudaMemset), surprising;
        "`cudaMemset` of device memory is asynchronous, and can return before it has run; of pinned memory it waits."
        [cudaMemset] {
        let (d, host, gate) = (device(INT), pinned(INT, 1), Gate::close(LEGACY));
        returns!(gate, cudaMemset(d, 0, INT));
        blocks!(gate, cudaMemset(host, 0, INT));
    }},
    claim! { memset_async_never_waits: Documented(manual: MEMSET);
        "`cudaMemsetAsync` does not wait, even for pinned memory."
        [cudaMemsetAsync] {
        let (s, host) = (stream(), pinned(INT, 1));
        let gate = Gate::close(s);
        returns!(gate, cudaMemsetAsync(host, 0, INT, s));
        expect!(peek(host) => 1);
        gate.open();
        expect!(read(host) => 0);
    }},
    claim! { memset_sets_bytes: Documented(api: cudaMemset);
        "`cudaMemset` fills a count of bytes with one value: it takes an int, but writes its low byte to every byte."
        [cudaMemset] {
        let d = device(INT);
        ok!(cudaMemset(d, 0x1201, INT));
        expect!(read(d) => 0x0101_0101);
    }},
    claim! { overruns_are_refused: Observed;
        "A copy or memset that runs past the end of a device allocation is refused."
        [cudaMemcpy, cudaMemset] {
        let (d, host) = (device(256), pageable(512, 1));
        expect!(cudaMemcpy(d, host, 260, cudaMemcpyHostToDevice) => cudaErrorInvalidValue);
        expect!(cudaMemset(d, 0, 260) => cudaErrorInvalidValue);
        expect!(cudaMemcpy(d, host, 256, cudaMemcpyHostToDevice) => cudaSuccess);
        expect!(cudaMemset(d, 0, 256) => cudaSuccess);
    }},
    claim! { empty_copies_skip_the_checks: Observed;
        "A copy of no bytes accepts null pointers and does not wait."
        [cudaMemcpy] {
        returns!(Gate::close(LEGACY), cudaMemcpy(null_mut(), null(), 0, cudaMemcpyDeviceToHost));
    }},
    claim! { copies_in_2d_check_the_pitch: Documented(api: cudaMemcpy2D; types: cudaErrorInvalidPitchValue);
        "A 2D copy puts each row a pitch after the last, and one whose width exceeds a pitch gives `cudaErrorInvalidPitchValue`."
        [cudaMemcpy2D, cudaMemcpy2DAsync] {
        let (d, host, kind) = (device(256), pinned(256, 1), cudaMemcpyHostToDevice);
        expect!(cudaMemcpy2D(d, 8, host, 16, 16, 2, kind) => cudaErrorInvalidPitchValue);
        expect!(cudaMemcpy2DAsync(d, 16, host, 8, 16, 2, kind, LEGACY) => cudaErrorInvalidPitchValue);
        ok!(cudaMemcpy2D(d, 16, counting(4), 8, 8, 2, kind));
        ok!(cudaMemcpy2DAsync(d.byte_add(32), 8, counting(8), 16, 8, 2, kind, LEGACY));
        expect!([4, 8, 16, 36, 40].map(|at| read(d.byte_add(at))) => [1, 0, 2, 1, 4]);
    }},
    claim! { memset_in_2d_spares_the_padding: Documented(api: cudaMemset2D);
        "A 2D memset takes its width in bytes, and leaves the rest of each pitch alone."
        [cudaMemset2D, cudaMemset2DAsync] {
        let d = device(64);
        ok!(cudaMemset2D(d, 16, 1, 4, 2));
        ok!(cudaMemset2DAsync(d.byte_add(32), 16, 2, 1, 2, LEGACY));
        expect!([0, 4, 16, 32, 48].map(|at| read(d.byte_add(at))) => [0x0101_0101, 0, 0x0101_0101, 2, 2]);
    }},
    claim! { extents_count_bytes_or_elements: Documented(api: cudaMemcpy3D), pitfall;
        "An extent's width counts bytes between linear buffers, but elements when an array takes part."
        [cudaMemcpy3D, cudaMallocArray, cudaMemcpy2DFromArray] {
        let array = get!(out => cudaMallocArray(out, &cudaCreateChannelDescOf::<i32>(), 4, 1, 0));
        let (d, last) = (device(16), pageable(INT, 0));
        let source = make_cudaPitchedPtr(pageable(16, 5), 16, 16, 1);
        let four = cudaMemcpy3DParms { srcPtr: source, ..memcpy_node(d, null_mut()) };
        ok!(cudaMemcpy3D(&four));
        expect!([read(d), read(d.byte_add(4))] => [5, 0]);
        ok!(cudaMemcpy3D(&cudaMemcpy3DParms { dstArray: array, dstPtr: Default::default(), ..four }));
        ok!(cudaMemcpy2DFromArray(last, INT, array, 12, 0, INT, 1, cudaMemcpyDeviceToHost));
        expect!(peek(last) => 5);
        ok!(cudaFreeArray(array));
    }},
];
