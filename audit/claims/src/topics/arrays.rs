//! CUDA arrays, and copies to and from them.

use super::prelude::*;

pub const CLAIMS: &[Claim] = &[
    claim! { an_unused_dimension_is_zero: Documented(api: cudaMalloc3DArray);
        "An array's extent counts elements, and a dimension that it lacks is 0, not 1."
        [cudaMalloc3DArray, cudaArrayGetInfo, cudaGetChannelDesc, cudaCreateChannelDesc] {
        let format = call!(cudaCreateChannelDesc(16, 16, 0, 0, cudaChannelFormatKindUnsigned));
        let flat = get!(out => cudaMalloc3DArray(out, &format, make_cudaExtent(5, 3, 0), 0));
        expect!([extent_of(flat), extent_of(array(7, 0))] => [[5, 3, 0], [7, 0, 0]]);
        let stored: cudaChannelFormatDesc = get!(out => cudaGetChannelDesc(out, flat));
        expect!((stored.x, stored.y, stored.z, stored.f) => (16, 16, 0, cudaChannelFormatKindUnsigned));
    }},
    claim! { arrays_have_no_three_channels: Documented(manual: ARRAYS; types: cudaErrorInvalidChannelDescriptor);
        "An array's element has 1, 2 or 4 components, so one of three floats gives `cudaErrorInvalidChannelDescriptor`."
        [cudaMallocArray, cudaCreateChannelDesc] {
        let floats = |w| call!(cudaCreateChannelDesc(32, 32, 32, w, cudaChannelFormatKindFloat));
        expect!(cudaMallocArray(&mut null_mut(), &floats(0), 4, 4, 0) => cudaErrorInvalidChannelDescriptor);
        expect!(cudaMallocArray(&mut null_mut(), &floats(32), 4, 4, 0) => cudaSuccess);
    }},
    claim! { array_copies_in_2d_count_bytes: Documented(api: cudaMemcpy2DToArray);
        "The 2D copies count an array's width and column in bytes, although it was allocated in elements."
        [cudaMemcpy2DToArray, cudaMemcpy2DArrayToArray, cudaMemcpy2DFromArray] {
        let (first, second) = (array(4, 2), array(4, 2));
        ok!(cudaMemcpy2DToArray(first, 0, 0, counting(8), 16, 16, 2, cudaMemcpyDefault));
        ok!(cudaMemcpy2DArrayToArray(second, 4, 0, first, 8, 1, 8, 1, cudaMemcpyDeviceToDevice));
        expect!([element(second, 1, 0), element(second, 2, 0)] => [6, 7]);
        expect!(cudaMemcpy2DToArray(first, 4, 0, counting(8), 16, 16, 2, cudaMemcpyDefault) => cudaErrorInvalidValue);
    }},
    claim! { async_array_copies_keep_stream_order: Documented(api: cudaMemcpy2DToArrayAsync, cudaMemcpy2DFromArrayAsync);
        "Asynchronous copies between pinned memory and an array do not wait. Only observed: they read their source when they run."
        [cudaMemcpy2DToArrayAsync, cudaMemcpy2DFromArrayAsync] {
        let (s, array, from, to) = (stream(), array(4, 2), pinned(INT, 1), pinned(INT, 0));
        let gate = Gate::close(s);
        returns!(gate, cudaMemcpy2DToArrayAsync(array, 4, 1, from, INT, INT, 1, cudaMemcpyDefault, s));
        returns!(gate, cudaMemcpy2DFromArrayAsync(to, INT, array, 4, 1, INT, 1, cudaMemcpyDefault, s));
        poke(from, 2);
        gate.open();
        expect!(read(to) => 2);
    }},
    claim! { old_array_copies_run_on_to_the_next_row: Observed;
        "The deprecated array copies, which take one count of bytes, go on from the end of a row to the start of the next."
        [cudaMemcpyToArray, cudaMemcpyFromArray, cudaMemcpyArrayToArray, cudaMemcpyToArrayAsync, cudaMemcpyFromArrayAsync] {
        #[allow(deprecated)]
        {
            let ([first, second], host, kind) = ([array(4, 2), array(4, 2)], pinned(16, 0), cudaMemcpyDefault);
            ok!(cudaMemcpyToArray(first, 0, 0, counting(8), 32, kind));
            ok!(cudaMemcpyArrayToArray(second, 0, 0, first, 0, 0, 32, cudaMemcpyDeviceToDevice));
            ok!(cudaMemcpyFromArray(host, second, 12, 0, 8, kind));
            expect!([peek(host), peek(host.byte_add(4))] => [3, 4]);
            ok!(cudaMemcpyToArrayAsync(second, 12, 0, counting(2), 8, kind, LEGACY));
            ok!(cudaMemcpyFromArrayAsync(host, second, 8, 0, 16, kind, LEGACY));
            expect!([0, 4, 8, 12].map(|at| read(host.byte_add(at))) => [2, 0, 1, 5]);
        }
    }},
    claim! { mipmap_levels_halve_and_are_clamped: Documented(api: cudaMallocMipmappedArray);
        "Asking for more levels of a mipmapped array than can exist gives fewer, with no error. Only observed: each level has half the size of the last."
        [cudaMallocMipmappedArray, cudaGetMipmappedArrayLevel] {
        let mipmap = mipmap(8, 20, 0);
        expect!([1, 3].map(|level| extent_of(get!(out => cudaGetMipmappedArrayLevel(out, mipmap, level)))) => [[4, 4, 0], [1, 1, 0]]);
        expect!(cudaGetMipmappedArrayLevel(&mut null_mut(), mipmap, 4) => cudaErrorInvalidValue);
    }},
    claim! { freeing_an_array_waits: Observed;
        "Freeing an array, plain or mipmapped, waits for streams that never used it."
        [cudaFreeArray, cudaFreeMipmappedArray] {
        let (s, array, mipmap) = (non_blocking_stream(), array(4, 4), mipmap(8, 2, 0));
        blocks!(Gate::close(s), cudaFreeArray(array));
        blocks!(Gate::close(s), cudaFreeMipmappedArray(mipmap));
    }},
    claim! { only_deferred_arrays_tell_their_size: Documented(api: cudaArrayGetMemoryRequirements);
        "Only an array whose mapping is deferred says how much memory it needs."
        [cudaArrayGetMemoryRequirements, cudaMipmappedArrayGetMemoryRequirements] {
        require!(cudaDevAttrDeferredMappingCudaArraySupported);
        let deferred = get!(out => cudaMallocArray(out, &cudaCreateChannelDescOf::<i32>(), 512, 512, cudaArrayDeferredMapping));
        let plain: cudaArrayMemoryRequirements = get!(out => cudaArrayGetMemoryRequirements(out, deferred, 0));
        let levels: cudaArrayMemoryRequirements = get!(out => cudaMipmappedArrayGetMemoryRequirements(out, mipmap(512, 3, cudaArrayDeferredMapping), 0));
        expect!(MIB <= plain.size && plain.size < levels.size => true);
        expect!(cudaArrayGetMemoryRequirements(&mut Default::default(), array(512, 512), 0) => cudaErrorInvalidValue);
    }},
    claim! { only_sparse_arrays_have_tiles: Documented(api: cudaArrayGetSparseProperties);
        "A sparse array has a layout to report, and an ordinary one has none. Only observed: its tiles are of 64 KiB."
        [cudaArrayGetSparseProperties, cudaMipmappedArrayGetSparseProperties] {
        require!(cudaDevAttrSparseCudaArraySupported);
        let sparse = get!(out => cudaMallocArray(out, &cudaCreateChannelDescOf::<i32>(), 512, 512, cudaArraySparse));
        let layouts: [cudaArraySparseProperties; 2] = [
            get!(out => cudaArrayGetSparseProperties(out, sparse)),
            get!(out => cudaMipmappedArrayGetSparseProperties(out, mipmap(512, 3, cudaArraySparse))),
        ];
        expect!(layouts.map(|layout| 4 * layout.tileExtent.width * layout.tileExtent.height) => [65536; 2]);
        expect!(cudaArrayGetSparseProperties(&mut Default::default(), array(512, 512)) => cudaErrorInvalidValue);
    }},
];

/// A square of ints.
fn mipmap(side: usize, levels: u32, flags: u32) -> cudaMipmappedArray_t {
    let (format, extent) = (cudaCreateChannelDescOf::<i32>(), make_cudaExtent(side, side, 0));
    // SAFETY: the output is a local.
    unsafe { get!(out => cudaMallocMipmappedArray(out, &format, extent, levels, flags)) }
}

/// # Safety
///
/// `array` must be live.
unsafe fn extent_of(array: cudaArray_t) -> [usize; 3] {
    let extent: cudaExtent =
        unsafe { get!(out => cudaArrayGetInfo(null_mut(), out, null_mut(), array)) };
    [extent.width, extent.height, extent.depth]
}
