//! The context behind the runtime, and working beside the driver API.

use super::prelude::*;

pub const CLAIMS: &[Claim] = &[
    claim! { queries_create_no_context: Documented(api: CUDART_CUDA_init);
        "`cudaSetDevice` creates the context, so it pays the start-up time. Only observed: counting and describing devices creates none."
        [cudaGetDeviceCount, cudaGetDeviceProperties, cudaGetDevice, cudaSetDevice] {
        get!(out => cudaGetDeviceCount(out));
        get!(out => cudaGetDeviceProperties(out, 0));
        get!(out => cudaGetDevice(out));
        expect!(has_primary() => false);
        ok!(cudaSetDevice(0));
        expect!(has_primary() => true);
    }},
    claim! { even_small_calls_create_the_context: Documented(manual: INITIALIZATION);
        "The first call that needs the context creates it, and freeing null is such a call. Only observed: so is asking how much memory is free."
        [cudaFree, cudaMemGetInfo, cudaDeviceReset] {
        expect!(has_primary() => false);
        ok!(cudaFree(null_mut()));
        expect!(has_primary() => true);
        ok!(cudaDeviceReset());
        expect!(has_primary() => false);
        ok!(cudaMemGetInfo(&mut 0, &mut 0));
        expect!(has_primary() => true);
    }},
    claim! { a_first_allocation_creates_the_context: Documented(manual: INITIALIZATION);
        "A program's first `cudaMalloc` is slow if nothing has created the context before it, because it then pays the start-up time."
        [cudaMalloc] {
        expect!(has_primary() => false);
        get!(out => cudaMalloc(out, 1));
        expect!(has_primary() => true);
    }},
    claim! { init_leaves_no_current_context: Documented(api: cudaInitDevice);
        "`cudaInitDevice` creates the context with the given flags, but does not make it current."
        [cudaInitDevice, cudaGetDeviceFlags] {
        ok!(cudaInitDevice(0, cudaDeviceScheduleYield, cudaInitDeviceFlagsAreValid));
        expect!((has_primary(), current()) => (true, 0));
        expect!(get!(out => cudaGetDeviceFlags(out)) & cudaDeviceScheduleMask => cudaDeviceScheduleYield);
    }},
    claim! { late_flags_take_effect: Documented(api: cudaSetDeviceFlags);
        "`cudaSetDeviceFlags` on a device that is in use replaces the flags, and so does not give `cudaErrorSetOnActiveProcess`."
        [cudaSetDeviceFlags, cudaGetDeviceFlags] {
        device(INT);
        expect!(get!(out => cudaGetDeviceFlags(out)) & cudaDeviceScheduleMask => cudaDeviceScheduleAuto);
        expect!(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync) => cudaSuccess);
        expect!(get!(out => cudaGetDeviceFlags(out)) & cudaDeviceScheduleMask => cudaDeviceScheduleBlockingSync);
    }},
    claim! { threads_share_the_runtime: Documented(manual: INITIALIZATION);
        "All host threads share one context for a device, so one thread's memory and streams work in another. Only observed: allocations, launches and copies are thread safe, from eight threads at once with no lock."
        [cudaMalloc, cudaLaunchKernel, cudaMemcpy] {
        let (total, s, context, start) = (device(INT) as usize, stream() as usize, current(), std::sync::Barrier::new(8));
        let work = |value| {
            start.wait();
            let is_right = (0..25).all(|_| {
                let (own, mut back) = (get!(out => cudaMalloc(out, INT)), 0);
                ok!(launch!(store<<<1, 1>>>(own, value)));
                ok!(launch!(add<<<1, 1, 0, s as cudaStream_t>>>(total as _, 1)));
                ok!(cudaMemcpy((&raw mut back).cast(), own, INT, cudaMemcpyDeviceToHost));
                back == value
            });
            is_right && current() == context
        };
        let results = std::thread::scope(|scope| {
            [1, 2, 3, 4, 5, 6, 7, 8].map(|value| scope.spawn(move || work(value))).map(|thread| thread.join().expect("no panic"))
        });
        expect!(results => [true; 8]);
        expect!(read(total as _) => 8 * 25);
    }},
    claim! { a_stream_belongs_to_a_device: Documented(api: cudaSetDevice, cudaStreamCreate);
        "A stream belongs to the device and the context that were current when it was created, whichever are current later."
        [cudaStreamCreate, cudaStreamGetDevice, cudaSetDevice] {
        let count: c_int = get!(out => cudaGetDeviceCount(out));
        ok!(cudaSetDevice(count - 1));
        let (first, primary, other) = (stream(), current(), create());
        let second = stream();
        let context_of = |s: cudaStream_t| {
            let mut context = 0_usize;
            driver!(ok cuStreamGetCtx(s, &raw mut context));
            context
        };
        expect!(primary != other && [first, second].map(context_of) == [primary, other] => true);
        let mut owner = -1;
        ok!(cudaStreamGetDevice(first, &mut owner));
        expect!(owner == count - 1 => true);
    }},
    claim! { the_drivers_current_context_is_used: Documented(api: CUDART_CUDA_context, CUDART_CUDA_init), pitfall;
        "The runtime works in whatever context the driver API has made current, until `cudaSetDevice` swaps it for the primary one."
        [cudaMalloc, cudaSetDevice] {
        let (context, mut owner) = (create(), 0_usize);
        let d = get!(out => cudaMalloc(out, INT));
        driver!(ok cuPointerGetAttribute(&raw mut owner, 1, d));
        expect!((owner == context, has_primary()) => (true, false));
        ok!(cudaSetDevice(0));
        expect!((current() == context, has_primary()) => (false, true));
    }},
    claim! { a_destroyed_context_stays_current: Contradicts(driver: cuCtxDestroy);
        "When another thread destroys this thread's context, its calls give `cudaErrorDeviceUninitialized`, not `cudaErrorContextIsDestroyed`, until it calls `cudaSetDevice`."
        [cudaDeviceSynchronize, cudaMalloc, cudaSetDevice] {
        let context = create();
        expect!(cudaMalloc(&mut null_mut(), INT) => cudaSuccess);
        on_another_thread(|| driver!(ok cuCtxDestroy(context)));
        expect!(cudaDeviceSynchronize() => cudaErrorDeviceUninitialized);
        expect!(cudaMalloc(&mut null_mut(), INT) => cudaErrorDeviceUninitialized);
        ok!(cudaSetDevice(0));
        expect!(cudaMalloc(&mut null_mut(), INT) => cudaSuccess);
    }},
    claim! { reset_strands_the_driver_api: Documented(types: cudaErrorContextIsDestroyed; manual: INITIALIZATION);
        "After `cudaDeviceReset`, the driver API fails with 709, `cudaErrorContextIsDestroyed`, until a runtime call creates the context again."
        [cudaDeviceReset, cudaSetDevice] {
        let (mut address, bytes) = (0_u64, INT);
        let mut allocate = || driver!(cuMemAlloc(&raw mut address, bytes));
        ok!(cudaSetDevice(0));
        expect!(allocate() => cudaSuccess);
        ok!(cudaDeviceReset());
        expect!(allocate() => cudaErrorContextIsDestroyed);
        ok!(cudaSetDevice(0));
        expect!(allocate() => cudaSuccess);
    }},
    claim! { a_new_thread_has_no_context: Documented(types: cudaErrorDeviceUninitialized; api: CUDART_CUDA_init);
        "On a new thread, the driver API fails with 201, `cudaErrorDeviceUninitialized`, until a runtime call makes the context current."
        [cudaSetDevice] {
        ok!(cudaSetDevice(0));
        on_another_thread(|| {
            let synchronise = || driver!(cuCtxSynchronize());
            expect!(synchronise() => cudaErrorDeviceUninitialized);
            ok!(cudaSetDevice(0));
            expect!(synchronise() => cudaSuccess);
        });
    }},
    claim! { reset_spares_pool_memory: Documented(api: cudaDeviceReset);
        "`cudaDeviceReset` frees what `cudaMalloc` gave, but not what `cudaMallocAsync` did."
        [cudaDeviceReset, cudaMallocAsync] {
        require!(cudaDevAttrMemoryPoolsSupported);
        let pooled = get!(out => cudaMallocAsync(out, MIB, LEGACY));
        ok!(launch!(store<<<1, 1>>>(pooled, 5)));
        let plain = device(64 * MIB);
        ok!(cudaDeviceReset());
        expect!(kind_of(plain.byte_add(32 * MIB)) => cudaMemoryTypeUnregistered);
        expect!(read(pooled) => 5);
    }},
    claim! { a_missing_entry_point_is_no_error: Documented(api: cudaGetDriverEntryPointByVersion), pitfall;
        "Asking for a driver function that does not exist, or that is newer than the version given, succeeds with a null pointer."
        [cudaGetDriverEntryPointByVersion] {
        let look_up = |name: &CStr, version| {
            let mut function = pageable(INT, 0);
            (get!(out => cudaGetDriverEntryPointByVersion(name.as_ptr(), &mut function, version, 0, out)), function.is_null())
        };
        expect!(look_up(c"cuLibraryUnload", 12000) => (cudaDriverEntryPointSuccess, false));
        expect!(look_up(c"cuLibraryUnload", 11000) => (cudaDriverEntryPointVersionNotSufficent, true));
        expect!(look_up(c"cuNothing", 12000) => (cudaDriverEntryPointSymbolNotFound, true));
    }},
    claim! { entry_points_take_no_suffix: Documented(api: cudaGetDriverEntryPointByVersion);
        "A driver function is found by its plain name, and not by that of its symbol, such as `cuMemAlloc_v2`."
        [cudaGetDriverEntryPointByVersion] {
        let is_found = |name: &CStr| !<*mut c_void>::is_null(get!(out => cudaGetDriverEntryPointByVersion(name.as_ptr(), out, 12000, 0, null_mut())));
        expect!([c"cuMemAlloc", c"cuMemAlloc_v2"].map(is_found) => [true, false]);
    }},
    claim! { an_unversioned_lookup_needs_a_new_driver: Observed, pitfall;
        "`cudaGetDriverEntryPoint` fails on a driver of an earlier minor version than the runtime, where asking by version still works."
        [cudaGetDriverEntryPoint, cudaGetDriverEntryPointByVersion] {
        let (name, mut function, driver): (_, _, c_int) = (c"cuMemAlloc".as_ptr(), null_mut(), get!(out => cudaDriverGetVersion(out)));
        #[allow(deprecated)]
        let status = call!(cudaGetDriverEntryPoint(name, &mut function, 0, null_mut()));
        expect!(status == cudaSuccess && !function.is_null() => driver >= CUDART_VERSION);
        expect!(cudaGetDriverEntryPointByVersion(name, &mut function, 12000, 0, null_mut()) => cudaSuccess);
    }},
];

// SAFETY, for these three: each call writes to locals of the types that cuda.h gives.

fn has_primary() -> bool {
    let (mut flags, mut is_active) = (0_u32, 0_i32);
    unsafe { driver!(ok cuDevicePrimaryCtxGetState(0, &raw mut flags, &raw mut is_active)) };
    is_active != 0
}

fn current() -> usize {
    let mut context = 1_usize;
    unsafe { driver!(ok cuCtxGetCurrent(&raw mut context)) };
    context
}

/// A new context, which becomes current.
fn create() -> usize {
    let mut context = 0_usize;
    unsafe { driver!(ok cuCtxCreate(&raw mut context, 0_u32, 0)) };
    context
}
