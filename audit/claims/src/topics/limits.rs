//! The device's limits and preferences.

use super::prelude::*;

pub const CLAIMS: &[Claim] = &[
    claim! { limits_are_rounded: Documented(api: cudaDeviceSetLimit);
        "A limit may not be set to just what was asked. Only observed: a stack of 2001 bytes is rounded up."
        [cudaDeviceSetLimit, cudaDeviceGetLimit] {
        ok!(cudaDeviceSetLimit(cudaLimitStackSize, 2001));
        expect!((2002..=4096).contains(&get!(out => cudaDeviceGetLimit(out, cudaLimitStackSize))) => true);
    }},
    claim! { the_kernel_heap_is_small_and_then_fixed: Documented(api: cudaDeviceSetLimit; manual: KERNEL_HEAP);
        "`malloc` in a kernel returns null for 64 MiB, which is more than the default heap, and after that launch the heap's size cannot be changed."
        [cudaDeviceSetLimit] {
        let d = device(8);
        expect!(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 8 * MIB) => cudaSuccess);
        ok!(launch!(can_allocate<<<1, 1>>>(d, 1024)));
        ok!(launch!(can_allocate<<<1, 1>>>(d.byte_add(4), 64 << 20)));
        expect!([read(d), read(d.byte_add(4))] => [1, 0]);
        expect!(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 256 * MIB) => cudaErrorInvalidValue);
    }},
    claim! { the_kernel_heap_can_be_raised_first: Documented(manual: KERNEL_HEAP);
        "With the heap raised from its 8 MiB before the first launch, `malloc` in a kernel can have 64 MiB."
        [cudaDeviceSetLimit, cudaDeviceGetLimit] {
        let d = device(INT);
        expect!(get!(out => cudaDeviceGetLimit(out, cudaLimitMallocHeapSize)) => 8 * MIB);
        ok!(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 256 * MIB));
        ok!(launch!(can_allocate<<<1, 1>>>(d, 64 << 20)));
        expect!(read(d) => 1);
    }},
    claim! { the_sync_depth_is_gone: Documented(api: cudaDeviceSetLimit);
        "From compute capability 9.0, setting the depth of device-side synchronisation gives `cudaErrorUnsupportedLimit`."
        [cudaDeviceSetLimit] {
        require!(cudaDevAttrClusterLaunch);
        expect!(cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 4096) => cudaSuccess);
        expect!(cudaDeviceSetLimit(cudaLimitDevRuntimeSyncDepth, 4) => cudaErrorUnsupportedLimit);
    }},
    claim! { a_cache_preference_lasts_until_a_reset: Documented(api: cudaDeviceGetCacheConfig, cudaDeviceReset);
        "The device's cache preference reads back as it was set, until `cudaDeviceReset`."
        [cudaDeviceSetCacheConfig, cudaDeviceGetCacheConfig] {
        ok!(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
        expect!(get!(out => cudaDeviceGetCacheConfig(out)) => cudaFuncCachePreferL1);
        ok!(cudaDeviceReset());
        expect!(get!(out => cudaDeviceGetCacheConfig(out)) => cudaFuncCachePreferNone);
    }},
];
