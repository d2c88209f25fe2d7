//! Stream-ordered allocation.

use super::prelude::*;

pub const CLAIMS: &[Claim] = &[
    claim! { async_allocation_does_not_wait: Documented(api: cudaMallocAsync, cudaFreeAsync);
        "`cudaMallocAsync` yields its address while the stream is stuck, and `cudaFreeAsync` does not wait either."
        [cudaMallocAsync, cudaFreeAsync] {
        require!(cudaDevAttrMemoryPoolsSupported);
        let (s, mut d) = (stream(), null_mut());
        let gate = Gate::close(s);
        returns!(gate, cudaMallocAsync(&mut d, MIB, s));
        expect!(d.is_null() => false);
        returns!(gate, cudaFreeAsync(d, s));
    }},
    claim! { a_stream_reuses_its_pending_free: Documented(manual: POOL_REUSE);
        "A block whose free is still queued can be handed out again to the same stream. Only observed: it is, and another stream does not get it while internal dependencies are off."
        [cudaMallocAsync, cudaFreeAsync] {
        require!(cudaDevAttrMemoryPoolsSupported);
        let (s, other) = (stream(), stream());
        let pool = get!(out => cudaDeviceGetDefaultMemPool(out, 0));
        ok!(cudaMemPoolSetAttribute(pool, cudaMemPoolReuseAllowInternalDependencies, pageable(INT, 0)));
        let first = get!(out => cudaMallocAsync(out, MIB, s));
        let _gate = Gate::close(s);
        ok!(cudaFreeAsync(first, s));
        expect!(get!(out => cudaMallocAsync(out, MIB, other)) == first => false);
        expect!(get!(out => cudaMallocAsync(out, MIB, s)) == first => true);
    }},
    claim! { free_of_pool_memory_does_not_wait: Documented(api: cudaFree), surprising;
        "`cudaFree` of stream-ordered memory does not wait for queued work, as it may for other memory."
        [cudaFree, cudaMallocAsync] {
        require!(cudaDevAttrMemoryPoolsSupported);
        let s = stream();
        let d = get!(out => cudaMallocAsync(out, MIB, s));
        ok!(cudaStreamSynchronize(s));
        returns!(Gate::close(s), cudaFree(d));
    }},
    claim! { a_sync_empties_the_pool: Documented(api: cudaMemPoolSetAttribute);
        "By default a pool tries to give its unused memory back at each synchronisation. Only observed: all of it goes back."
        [cudaMemPoolGetAttribute, cudaDeviceGetDefaultMemPool, cudaFreeAsync] {
        require!(cudaDevAttrMemoryPoolsSupported);
        let (s, pool) = (stream(), get!(out => cudaDeviceGetDefaultMemPool(out, 0)));
        ok!(cudaFreeAsync(get!(out => cudaMallocAsync(out, MIB, s)), s));
        expect!(reserved(pool) > 0 => true);
        ok!(cudaStreamSynchronize(s));
        expect!(reserved(pool) => 0);
    }},
    claim! { a_threshold_keeps_memory_until_a_trim: Documented(api: cudaMemPoolSetAttribute, cudaMemPoolTrimTo);
        "Below its release threshold, a pool keeps freed memory until it is trimmed."
        [cudaMemPoolCreate, cudaMemPoolSetAttribute, cudaMallocFromPoolAsync, cudaMemPoolTrimTo] {
        require!(cudaDevAttrMemoryPoolsSupported);
        let (s, pool) = (stream(), get!(out => cudaMemPoolCreate(out, &pool_properties())));
        ok!(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, pageable(8, -1)));
        ok!(cudaFreeAsync(get!(out => cudaMallocFromPoolAsync(out, MIB, pool, s)), s));
        ok!(cudaStreamSynchronize(s));
        expect!(reserved(pool) > 0 => true);
        ok!(cudaMemPoolTrimTo(pool, 0));
        expect!(reserved(pool) => 0);
    }},
    claim! { allocations_outlive_their_pool: Documented(api: cudaMemPoolDestroy);
        "Destroying the current pool leaves its allocations usable, and makes the default pool current."
        [cudaMemPoolDestroy, cudaDeviceSetMemPool, cudaDeviceGetMemPool] {
        require!(cudaDevAttrMemoryPoolsSupported);
        let (s, pool) = (stream(), get!(out => cudaMemPoolCreate(out, &pool_properties())));
        ok!(cudaDeviceSetMemPool(0, pool));
        let d = get!(out => cudaMallocAsync(out, INT, s));
        ok!(cudaMemPoolDestroy(pool));
        ok!(launch!(store<<<1, 1, 0, s>>>(d, 5)));
        expect!(read(d) => 5);
        let default: cudaMemPool_t = get!(out => cudaDeviceGetDefaultMemPool(out, 0));
        expect!(default == get!(out => cudaDeviceGetMemPool(out, 0)) => true);
    }},
    claim! { the_default_pool_stays: Documented(api: cudaMemPoolDestroy);
        "The default pool cannot be destroyed."
        [cudaMemPoolDestroy] {
        require!(cudaDevAttrMemoryPoolsSupported);
        let pool = get!(out => cudaDeviceGetDefaultMemPool(out, 0));
        expect!(cudaMemPoolDestroy(pool) => cudaErrorInvalidValue);
        let own = get!(out => cudaMemPoolCreate(out, &pool_properties()));
        expect!(cudaMemPoolDestroy(own) => cudaSuccess);
    }},
    claim! { a_pools_own_device_keeps_access: Documented(manual: POOL_ACCESS);
        "A pool's own device can read and write it, and that access cannot be taken away. Only observed: it can be given again."
        [cudaMemPoolGetAccess, cudaMemPoolSetAccess] {
        require!(cudaDevAttrMemoryPoolsSupported);
        let pool = get!(out => cudaMemPoolCreate(out, &pool_properties()));
        let set = |flags| call!(cudaMemPoolSetAccess(pool, &cudaMemAccessDesc { location: device_0(), flags }, 1));
        expect!([cudaMemAccessFlagsProtReadWrite, cudaMemAccessFlagsProtNone].map(set) => [cudaSuccess, cudaErrorInvalidDevice]);
        expect!(get!(out => cudaMemPoolGetAccess(out, pool, &mut device_0())) => cudaMemAccessFlagsProtReadWrite);
    }},
    #[cfg(cuda_ge_13_0)]
    claim! { a_locations_pool_is_the_devices: Documented(api: cudaMemSetMemPool);
        "Setting the pool of a device's location sets the one that `cudaMallocAsync` takes from, and leaves the default as it was."
        [cudaMemSetMemPool, cudaMemGetMemPool, cudaMemGetDefaultMemPool] {
        require!(cudaDevAttrMemoryPoolsSupported);
        let (pool, kind) = (get!(out => cudaMemPoolCreate(out, &pool_properties())), cudaMemAllocationTypePinned);
        let default: cudaMemPool_t = get!(out => cudaDeviceGetDefaultMemPool(out, 0));
        ok!(cudaMemSetMemPool(&mut device_0(), kind, pool));
        get!(out => cudaMallocAsync(out, MIB, LEGACY));
        expect!([pool, default].map(|pool| reserved(pool) > 0) => [true, false]);
        expect!(get!(out => cudaMemGetMemPool(out, &mut device_0(), kind)) == pool => true);
        expect!(get!(out => cudaMemGetDefaultMemPool(out, &mut device_0(), kind)) == default => true);
    }},
];

/// # Safety
///
/// `pool` must be live.
unsafe fn reserved(pool: cudaMemPool_t) -> u64 {
    unsafe {
        get!(out => cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemCurrent, <*mut u64>::cast(out)))
    }
}
