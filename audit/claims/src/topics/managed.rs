//! Managed memory, and the hints that move it.

use super::prelude::*;

pub const CLAIMS: &[Claim] = &[
    claim! { managed_memory_has_one_address: Documented(manual: UNIFIED_MEMORY);
        "Managed (unified) memory has one pointer for the host and for kernels, and needs no copy: after a synchronisation, the host reads what a kernel wrote."
        [cudaMallocManaged] {
        let managed = managed(INT);
        poke(managed, 1);
        ok!(launch!(add<<<1, 1>>>(managed, 10)));
        ok!(cudaDeviceSynchronize());
        expect!(peek(managed) => 11);
    }},
    claim! { managed_memory_needs_a_sync: Documented(manual: UNIFIED_MEMORY);
        "The host must synchronise before it reads managed memory that a queued kernel writes. Only observed: an earlier read does not wait, and gets the old value."
        [cudaMallocManaged] {
        let managed = managed(INT);
        poke(managed, 1);
        let gate = Gate::close(LEGACY);
        ok!(launch!(store<<<1, 1>>>(managed, 2)));
        expect!(peek(managed) => 1);
        gate.open();
        ok!(cudaDeviceSynchronize());
        expect!(peek(managed) => 2);
    }},
    claim! { attaching_needs_a_real_stream: Documented(api: cudaStreamAttachMemAsync);
        "Managed memory cannot be attached to stream 0 alone."
        [cudaStreamAttachMemAsync] {
        require!(cudaDevAttrManagedMemory);
        let managed = get!(out => cudaMallocManaged(out, INT, cudaMemAttachGlobal));
        expect!(cudaStreamAttachMemAsync(LEGACY, managed, 0, cudaMemAttachSingle) => cudaErrorInvalidValue);
        expect!(cudaStreamAttachMemAsync(stream(), managed, 0, cudaMemAttachSingle) => cudaSuccess);
    }},
    #[cfg(cuda_ge_12_8)]
    claim! { hints_refuse_device_memory: Documented(api: cudaMemPrefetchAsync, cudaMemAdvise);
        "Prefetching and advice cannot be used on memory from `cudaMalloc`."
        [cudaMemPrefetchAsync, cudaMemAdvise] {
        for (memory, status) in [(managed(MIB), cudaSuccess), (device(MIB), cudaErrorInvalidValue)] {
            expect!(cudaMemPrefetchAsync(memory, MIB, device_0(), 0, LEGACY) => status);
            expect!(cudaMemAdvise(memory, MIB, cudaMemAdviseSetReadMostly, device_0()) => status);
        }
    }},
    #[cfg(cuda_ge_12_8)]
    claim! { advice_reads_back_for_whole_ranges: Documented(api: cudaMemRangeGetAttribute);
        "Advice reads back only for a range that has it throughout."
        [cudaMemAdvise, cudaMemRangeGetAttribute, cudaMemRangeGetAttributes] {
        let memory = managed(4 * MIB);
        ok!(cudaMemAdvise(memory, 2 * MIB, cudaMemAdviseSetReadMostly, device_0()));
        expect!([2 * MIB, 4 * MIB].map(|bytes| range(cudaMemRangeAttributeReadMostly, memory, bytes)) => [1, 0]);
        let (mut values, mut which) = ([pageable(INT, 9), pageable(INT, 9)], [cudaMemRangeAttributeReadMostly, cudaMemRangeAttributePreferredLocation]);
        ok!(cudaMemRangeGetAttributes(values.as_mut_ptr(), [INT; 2].as_mut_ptr(), which.as_mut_ptr(), 2, memory, MIB));
        expect!(values.map(|value| peek(value)) => [1, cudaInvalidDeviceId]);
    }},
    claim! { plain_copies_of_managed_memory_wait: Observed;
        "To or from managed memory, `cudaMemcpy` waits for stream 0 even if the other side is the device's, and so does `cudaMemset` of it. Their asynchronous forms do not."
        [cudaMemcpy, cudaMemset, cudaMemcpyAsync] {
        let (one, other, d) = (managed(INT), managed(INT), device(INT));
        for (to, from) in [(one, d), (d, one), (one, other), (one, pinned(INT, 0))] {
            blocks!(Gate::close(LEGACY), cudaMemcpy(to, from, INT, cudaMemcpyDefault));
        }
        blocks!(Gate::close(LEGACY), cudaMemset(one, 0, INT));
        let gate = Gate::close(LEGACY);
        returns!(gate, cudaMemcpyAsync(one, d, INT, cudaMemcpyDefault, LEGACY));
        returns!(gate, cudaMemsetAsync(one, 0, INT, LEGACY));
    }},
    #[cfg(cuda_ge_12_8)]
    claim! { a_prefetch_is_queued_and_keeps_the_data: Documented(api: cudaMemPrefetchAsync, cudaMemRangeGetAttribute);
        "A prefetch does not wait for its stream, shows as the range's last location, and leaves the data readable on the host."
        [cudaMemPrefetchAsync] {
        let (s, memory) = (stream(), managed(MIB));
        poke(memory, 5);
        expect!(range(LAST, memory, MIB) => cudaInvalidDeviceId);
        let gate = Gate::close(s);
        returns!(gate, cudaMemPrefetchAsync(memory, MIB, device_0(), 0, s));
        gate.open();
        ok!(cudaStreamSynchronize(s));
        expect!((range(LAST, memory, MIB), peek(memory)) => (0, 5));
    }},
    #[cfg(cuda_ge_13_0)]
    claim! { a_batch_of_prefetches_shares_locations: Documented(api: cudaMemPrefetchBatchAsync);
        "In a batch of prefetches, a location serves every range up to the next location's first."
        [cudaMemPrefetchBatchAsync] {
        let (s, mut ranges) = (stream(), [(); 3].map(|()| managed(2 * MIB)));
        let mut places = [device_0(), cudaMemLocation { type_: cudaMemLocationTypeHost, ..Default::default() }];
        ok!(cudaMemPrefetchBatchAsync(ranges.as_mut_ptr(), [2 * MIB; 3].as_mut_ptr(), 3, places.as_mut_ptr(), [0, 2].as_mut_ptr(), 2, 0, s));
        ok!(cudaStreamSynchronize(s));
        expect!(ranges.map(|memory| range(LAST, memory, MIB)) => [0, 0, cudaCpuDeviceId]);
    }},
    #[cfg(cuda_ge_13_0)]
    claim! { discarded_memory_can_be_written_again: Documented(api: cudaMemDiscardBatchAsync);
        "Discarded memory stays allocated, so a kernel can write it again; memory from `cudaMalloc` cannot be discarded."
        [cudaMemDiscardBatchAsync, cudaMemDiscardAndPrefetchBatchAsync] {
        let (s, mut memory, mut size) = (stream(), managed(2 * MIB), 2 * MIB);
        ok!(cudaMemDiscardBatchAsync(&mut memory, &mut size, 1, 0, s));
        ok!(launch!(store<<<1, 1, 0, s>>>(memory, 5)));
        expect!(read(memory) => 5);
        ok!(cudaMemDiscardAndPrefetchBatchAsync(&mut memory, &mut size, 1, &mut device_0(), &mut 0, 1, 0, s));
        ok!(launch!(store<<<1, 1, 0, s>>>(memory, 6)));
        expect!((read(memory), range(LAST, memory, size)) => (6, 0));
        expect!(cudaMemDiscardBatchAsync(&mut device(size), &mut size, 1, 0, s) => cudaErrorInvalidValue);
    }},
];

#[cfg(cuda_ge_12_8)]
const LAST: cudaMemRangeAttribute = cudaMemRangeAttributeLastPrefetchLocation;

fn managed(bytes: usize) -> *mut c_void {
    require!(cudaDevAttrConcurrentManagedAccess);
    // SAFETY: the output is a local.
    unsafe { get!(out => cudaMallocManaged(out, bytes, cudaMemAttachGlobal)) }
}

#[cfg(cuda_ge_12_8)]
fn range(which: cudaMemRangeAttribute, memory: *mut c_void, bytes: usize) -> c_int {
    // SAFETY: the output is a local, and the range is only looked up.
    unsafe {
        get!(out => cudaMemRangeGetAttribute(<*mut c_int>::cast(out), INT, which, memory, bytes))
    }
}
