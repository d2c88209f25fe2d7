//! Allocating, freeing and identifying memory.

use super::prelude::*;

pub const CLAIMS: &[Claim] = &[
    claim! { allocations_are_aligned: Documented(manual: MEMORY_ACCESSES);
        "`cudaMalloc` gives device memory that is aligned to at least 256 bytes, whatever its size. Only observed: the alignment is 512 bytes."
        [cudaMalloc] {
        let addresses = [1, 1, 3, 100, 257, 513, 1, MIB + 1].map(|bytes| <*mut c_void>::addr(get!(out => cudaMalloc(out, bytes))));
        expect!(addresses.iter().all(|address| *address != 0 && address.is_multiple_of(512)) => true);
    }},
    claim! { allocations_are_not_cleared: Documented(api: cudaMalloc);
        "`cudaMalloc` does not clear memory to zero, so a new allocation can hold what a freed one held."
        [cudaMalloc] {
        // A neighbour stays, so that the driver keeps the block that both come from.
        let (_neighbour, old) = (device(INT), holding(5));
        ok!(cudaFree(old));
        expect!(read(get!(out => cudaMalloc(out, INT))) => 5);
    }},
    claim! { free_releases_an_allocation: Documented(api: cudaFree);
        "`cudaFree` releases the device memory that `cudaMalloc` gave, and does nothing for a null pointer."
        [cudaFree] {
        let d = device(64 * MIB);
        expect!(cudaFree(null_mut()) => cudaSuccess);
        expect!(kind_of(d) => cudaMemoryTypeDevice);
        expect!(cudaFree(d) => cudaSuccess);
        expect!(kind_of(d) => cudaMemoryTypeUnregistered);
    }},
    claim! { free_waits_for_the_whole_device: Documented(manual: POOLS), pitfall;
        "`cudaFree` synchronises the device: it waits for every stream. Only observed: that includes a non-blocking one that never used the memory."
        [cudaFree] {
        let d = device(INT);
        blocks!(Gate::close(non_blocking_stream()), cudaFree(d));
    }},
    claim! { free_host_waits_for_the_whole_device: Observed;
        "`cudaFreeHost` waits for every stream, non-blocking ones included."
        [cudaFreeHost] {
        let host = pinned(INT, 0);
        blocks!(Gate::close(non_blocking_stream()), cudaFreeHost(host));
    }},
    claim! { allocating_does_not_wait: Observed;
        "`cudaMalloc`, `cudaMallocHost` and `cudaMemGetInfo` do not wait for queued work."
        [cudaMalloc, cudaMallocHost, cudaMemGetInfo] {
        let gate = Gate::close(LEGACY);
        returns!(gate, cudaMalloc(&mut null_mut(), MIB));
        returns!(gate, cudaMallocHost(&mut null_mut(), MIB));
        returns!(gate, cudaMemGetInfo(&mut 0, &mut 0));
    }},
    claim! { zero_bytes_give_null: Documented(api: cudaFree);
        "Freeing null does nothing, and so does not wait. Only observed: allocating no bytes succeeds with a null pointer."
        [cudaMalloc, cudaFree] {
        let mut d = pageable(INT, 0);
        ok!(cudaMalloc(&mut d, 0));
        expect!(d.is_null() => true);
        returns!(Gate::close(LEGACY), cudaFree(d));
    }},
    claim! { a_second_free_is_an_error: Documented(api: cudaFree);
        "Freeing device memory twice gives an error."
        [cudaFree] {
        let d = device(INT);
        ok!(cudaFree(d));
        expect!(cudaFree(d) => cudaErrorInvalidValue);
    }},
    claim! { rows_are_padded: Documented(api: cudaMallocPitch, cudaMalloc3D; driver: cuMemAllocPitch);
        "Pitched allocations pad their rows to the texture pitch alignment, so the pitch need not be the width."
        [cudaMallocPitch, cudaMalloc3D] {
        let alignment = attribute(cudaDevAttrTexturePitchAlignment) as usize;
        let pitch: usize = get!(out => cudaMallocPitch(&mut null_mut(), out, 5, 3));
        let volume: cudaPitchedPtr = get!(out => cudaMalloc3D(out, make_cudaExtent(5, 3, 2)));
        expect!([pitch, volume.pitch].map(|pitch| pitch > 5 && pitch.is_multiple_of(alignment)) => [true; 2]);
    }},
    claim! { unknown_pointers_are_no_error: Documented(api: cudaPointerGetAttributes);
        "`cudaPointerGetAttributes` succeeds on ordinary host memory, and calls it unregistered."
        [cudaPointerGetAttributes] {
        let kinds = [pageable(8, 0), pinned(8, 0), device(8).byte_add(4)].map(|p| kind_of(p));
        expect!(kinds => [cudaMemoryTypeUnregistered, cudaMemoryTypeHost, cudaMemoryTypeDevice]);
    }},
    claim! { pinned_memory_is_always_mapped: Documented(api: CUDART_UNIFIED_automaphost);
        "With unified addressing, pinned memory that is not write-combined is mapped without the flag, and at the same address."
        [cudaHostAlloc, cudaHostGetDevicePointer, cudaHostGetFlags] {
        require!(cudaDevAttrUnifiedAddressing);
        let host = get!(out => cudaHostAlloc(out, INT, cudaHostAllocDefault));
        expect!(get!(out => cudaHostGetDevicePointer(out, host, 0)) == host => true);
        expect!(get!(out => cudaHostGetFlags(out, host)) => cudaHostAllocMapped);
    }},
    claim! { registration_is_not_counted: Documented(types: cudaErrorHostMemoryAlreadyRegistered, cudaErrorHostMemoryNotRegistered);
        "Registering a range that is already registered fails, and so does unregistering twice."
        [cudaHostRegister, cudaHostUnregister] {
        require!(cudaDevAttrHostRegisterSupported);
        let host = pageable(MIB, 0);
        ok!(cudaHostRegister(host, MIB, 0));
        expect!(cudaHostRegister(host.byte_add(8192), 4096, 0) => cudaErrorHostMemoryAlreadyRegistered);
        ok!(cudaHostUnregister(host));
        expect!(cudaHostUnregister(host) => cudaErrorHostMemoryNotRegistered);
    }},
];
