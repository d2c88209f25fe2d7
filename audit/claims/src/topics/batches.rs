//! Copies in batches, in three dimensions and between peers.

use super::prelude::*;

pub const CLAIMS: &[Claim] = &[
    claim! { a_batch_reads_when_it_is_told_to: Documented(api: cudaMemcpyBatchAsync);
        "In one batch, a source marked for stream order is read when the copy runs, and one marked for the call is read before that returns."
        [cudaMemcpyBatchAsync] {
        let (s, mut to, mut from) = (stream(), [device(INT), device(INT)], [pinned(INT, 1), pageable(INT, 1)]);
        let orders = [cudaMemcpySrcAccessOrderStream, cudaMemcpySrcAccessOrderDuringApiCall];
        let mut attributes = orders.map(|srcAccessOrder| cudaMemcpyAttributes { srcAccessOrder, ..Default::default() });
        let gate = Gate::close(s);
        let host = gate.watch(Host::Returns, || assert_eq!(batch(&mut to, &mut from, &mut attributes, s), cudaSuccess));
        expect!(host => Host::Returns);
        from.into_iter().for_each(|source| poke(source, 2));
        gate.open();
        expect!(to.map(|d| read(d)) => [2, 1]);
    }},
    claim! { a_batch_needs_a_real_stream: Documented(api: cudaMemcpyBatchAsync);
        "A batch of copies cannot be in stream 0."
        [cudaMemcpyBatchAsync] {
        let (mut to, mut from) = ([device(INT)], [pinned(INT, 1)]);
        let mut attributes = [cudaMemcpyAttributes { srcAccessOrder: cudaMemcpySrcAccessOrderStream, ..Default::default() }];
        expect!(batch(&mut to, &mut from, &mut attributes, LEGACY) => cudaErrorInvalidValue);
        expect!(batch(&mut to, &mut from, &mut attributes, stream()) => cudaSuccess);
    }},
    claim! { a_3d_batch_counts_rows_in_elements: Documented(api: cudaMemcpy3DBatchAsync);
        "In a 3D batch with an array, even the pointer's row length counts the array's elements."
        [cudaMemcpy3DBatchAsync] {
        let (s, array, host) = (stream(), array(2, 2), counting(8));
        let mut copy = cudaMemcpy3DBatchOp { extent: make_cudaExtent(2, 2, 1), srcAccessOrder: cudaMemcpySrcAccessOrderStream, ..Default::default() };
        (copy.src.type_, copy.src.op.ptr.ptr, copy.src.op.ptr.rowLength) = (cudaMemcpyOperandTypePointer, host, 4);
        (copy.dst.type_, copy.dst.op.array.array) = (cudaMemcpyOperandTypeArray, array);
        #[cfg(cuda_ge_13_0)]
        ok!(cudaMemcpy3DBatchAsync(1, &mut copy, 0, s));
        #[cfg(not(cuda_ge_13_0))]
        ok!(cudaMemcpy3DBatchAsync(1, &mut copy, &mut 0, 0, s));
        expect!(element(array, 1, 1) => 5);
    }},
    claim! { slices_are_ysize_rows_apart: Documented(api: cudaMemset3D);
        "A pitched pointer's `ysize` is the height of each slice. Only observed: a 3D copy too finds the next slice by it, not by the extent's height."
        [cudaMemcpy3DAsync] {
        let (s, d) = (stream(), device(8));
        let srcPtr = make_cudaPitchedPtr(counting(8), INT, INT, 3);
        let two_slices = cudaMemcpy3DParms { srcPtr, extent: make_cudaExtent(INT, 1, 2), ..memcpy_node(d, null_mut()) };
        ok!(cudaMemcpy3DAsync(&two_slices, s));
        expect!([read(d), read(d.byte_add(4))] => [0, 3]);
    }},
    claim! { memset_in_3d_counts_bytes: Documented(api: cudaMemset3D);
        "A 3D memset takes its width in bytes, and leaves the rest of each row and slice alone."
        [cudaMemset3D, cudaMemset3DAsync] {
        let d = device(64);
        ok!(cudaMemset3D(make_cudaPitchedPtr(d, 8, 8, 2), 1, make_cudaExtent(2, 1, 2)));
        ok!(cudaMemset3DAsync(make_cudaPitchedPtr(d.byte_add(32), 8, 8, 2), 2, make_cudaExtent(1, 1, 2), LEGACY));
        expect!([0, 8, 16, 32, 40, 48].map(|at| read(d.byte_add(at))) => [0x0101, 0, 0x0101, 2, 0, 2]);
    }},
    claim! { a_peer_copy_works_within_a_device: Documented(api: cudaMemcpyPeer, cudaMemcpyPeerAsync, cudaMemcpy3DPeer, cudaMemcpy3DPeerAsync);
        "No peer copy of device memory waits for queued work. Only observed: they accept one device as both ends, with no access enabled."
        [cudaMemcpyPeer, cudaMemcpyPeerAsync, cudaMemcpy3DPeer, cudaMemcpy3DPeerAsync] {
        let (from, to) = (holding(5), [(); 4].map(|()| device(INT)));
        let volume = |to| {
            let cudaMemcpy3DParms { srcPtr, dstPtr, extent, .. } = memcpy_node(to, from);
            cudaMemcpy3DPeerParms { srcPtr, dstPtr, extent, ..Default::default() }
        };
        let gate = Gate::close(LEGACY);
        returns!(gate, cudaMemcpyPeer(to[0], 0, from, 0, INT));
        returns!(gate, cudaMemcpyPeerAsync(to[1], 0, from, 0, INT, LEGACY));
        returns!(gate, cudaMemcpy3DPeer(&volume(to[2])));
        returns!(gate, cudaMemcpy3DPeerAsync(&volume(to[3]), LEGACY));
        gate.open();
        expect!(to.map(|d| read(d)) => [5; 4]);
    }},
];

/// Copies one int for each pair, with the attributes in the same place.
///
/// # Safety
///
/// Each pointer must be to an int, and the stream live.
unsafe fn batch<const N: usize>(
    to: &mut [*mut c_void; N],
    from: &mut [*mut c_void; N],
    attributes: &mut [cudaMemcpyAttributes; N],
    s: cudaStream_t,
) -> cudaError_t {
    let (mut sizes, mut firsts): (_, [usize; N]) = ([INT; N], std::array::from_fn(|index| index));
    let (to, from, sizes) = (to.as_mut_ptr(), from.as_mut_ptr().cast(), sizes.as_mut_ptr());
    let (attributes, firsts) = (attributes.as_mut_ptr(), firsts.as_mut_ptr());
    #[cfg(cuda_ge_13_0)]
    return unsafe { call!(cudaMemcpyBatchAsync(to, from, sizes, N, attributes, firsts, N, s)) };
    #[cfg(not(cuda_ge_13_0))]
    return unsafe {
        call!(cudaMemcpyBatchAsync(to, from, sizes, N, attributes, firsts, N, &mut 0, s))
    };
}
