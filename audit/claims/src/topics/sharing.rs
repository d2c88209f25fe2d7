//! Sharing memory and events with other processes and other APIs.

use super::prelude::*;

pub const CLAIMS: &[Claim] = &[
    claim! { ipc_shares_memory_and_counts_opens: Documented(api: cudaIpcOpenMemHandle, cudaIpcCloseMemHandle);
        "Another process reads and writes the same memory through an IPC handle, and opening it twice gives one address that needs two closes."
        [cudaIpcGetMemHandle, cudaIpcOpenMemHandle, cudaIpcCloseMemHandle] {
        as_child(|handle| {
            let [d, again] = [(); 2].map(|()| get!(out => cudaIpcOpenMemHandle(out, handle, cudaIpcMemLazyEnablePeerAccess)));
            expect!(d == again => true);
            ok!(cudaIpcCloseMemHandle(again));
            ok!(launch!(add<<<1, 1>>>(d, 1)));
            expect!(read(d) => 6);
            ok!(cudaIpcCloseMemHandle(d));
            expect!(kind_of(d) => cudaMemoryTypeUnregistered);
        });
        let d = holding(5);
        wait_for(&mut child::<cudaIpcMemHandle_t>(&get!(out => cudaIpcGetMemHandle(out, d))));
        expect!(read(d) => 6);
    }},
    claim! { an_ipc_handle_forgets_the_offset: Documented(api: cudaIpcGetMemHandle), pitfall;
        "An IPC handle must be made from an allocation's start. Only observed: one made from a pointer into the allocation opens at its start, with no error."
        [cudaIpcGetMemHandle, cudaIpcOpenMemHandle] {
        as_child(|handle| expect!(read(get!(out => cudaIpcOpenMemHandle(out, handle, cudaIpcMemLazyEnablePeerAccess))) => 5));
        let d = device(4 * MIB);
        ok!(launch!(store<<<1, 1>>>(d, 5)));
        expect!(read(d.byte_add(1024)) => 0);
        wait_for(&mut child::<cudaIpcMemHandle_t>(&get!(out => cudaIpcGetMemHandle(out, d.byte_add(1024)))));
    }},
    claim! { ipc_is_only_for_other_processes: Documented(api: cudaIpcGetMemHandle, cudaIpcOpenMemHandle);
        "An IPC handle is for memory from `cudaMalloc`, and for another process. Only observed: the process that made it cannot open it, and memory from a pool has no such handle."
        [cudaIpcGetMemHandle, cudaIpcOpenMemHandle] {
        require!(cudaDevAttrMemoryPoolsSupported);
        let open = |handle| call!(cudaIpcOpenMemHandle(&mut null_mut(), handle, cudaIpcMemLazyEnablePeerAccess));
        as_child(|handle| expect!(open(handle) => cudaSuccess));
        let handle = get!(out => cudaIpcGetMemHandle(out, device(INT)));
        expect!(open(handle) => cudaErrorDeviceUninitialized);
        wait_for(&mut child(&handle));
        let pooled = get!(out => cudaMallocAsync(out, INT, LEGACY));
        expect!(cudaIpcGetMemHandle(&mut Default::default(), pooled) => cudaErrorInvalidValue);
    }},
    claim! { an_ipc_event_shows_its_state: Documented(api: cudaIpcGetEventHandle);
        "An interprocess event is pending, and then complete, for the process that opens it; an ordinary event has no handle."
        [cudaIpcGetEventHandle, cudaIpcOpenEventHandle] {
        as_child(|(handle, status): (cudaIpcEventHandle_t, cudaError_t)| {
            let opened = get!(out => cudaIpcOpenEventHandle(out, handle));
            expect!(cudaEventQuery(opened) => status);
        });
        let e = get!(out => cudaEventCreateWithFlags(out, cudaEventInterprocess | cudaEventDisableTiming));
        let (handle, gate): (cudaIpcEventHandle_t, _) = (get!(out => cudaIpcGetEventHandle(out, e)), Gate::close(LEGACY));
        ok!(cudaEventRecord(e, LEGACY));
        wait_for(&mut child(&(handle, cudaErrorNotReady)));
        gate.open();
        ok!(cudaDeviceSynchronize());
        wait_for(&mut child(&(handle, cudaSuccess)));
        expect!(cudaIpcGetEventHandle(&mut Default::default(), event()) => cudaErrorInvalidResourceHandle);
    }},
    claim! { an_imported_pool_only_imports: Documented(api: cudaMemPoolImportFromShareableHandle);
        "A process that imports a pool by its file descriptor can import its allocations, but not allocate from it."
        [cudaMemPoolExportToShareableHandle, cudaMemPoolImportFromShareableHandle, cudaMemPoolExportPointer, cudaMemPoolImportPointer] {
        as_child(|(mut pointer, descriptor): (cudaMemPoolPtrExportData, c_int)| {
            let pool = get!(out => cudaMemPoolImportFromShareableHandle(out, descriptor as usize as _, DESCRIPTOR, 0));
            expect!(read(get!(out => cudaMemPoolImportPointer(out, pool, &mut pointer))) => 5);
            expect!(cudaMallocFromPoolAsync(&mut null_mut(), INT, pool, LEGACY) => cudaErrorInvalidValue);
        });
        require!(cudaDevAttrMemoryPoolSupportedHandleTypes);
        let pool = get!(out => cudaMemPoolCreate(out, &cudaMemPoolProps { handleTypes: DESCRIPTOR, ..pool_properties() }));
        let descriptor = get!(out => cudaMemPoolExportToShareableHandle(<*mut c_int>::cast(out), pool, DESCRIPTOR, 0));
        let d = get!(out => cudaMallocFromPoolAsync(out, INT, pool, LEGACY));
        ok!(launch!(store<<<1, 1>>>(d, 5)));
        ok!(cudaDeviceSynchronize());
        let pointer: cudaMemPoolPtrExportData = get!(out => cudaMemPoolExportPointer(out, d));
        // A duplicate stays open across `exec`.
        wait_for(&mut child(&(pointer, libc::dup(descriptor))));
    }},
    claim! { a_pool_must_be_made_for_export: Documented(api: cudaMemPoolExportToShareableHandle; manual: DEFAULT_POOLS);
        "Only a pool that was created with a handle type can be exported, so the default one cannot."
        [cudaMemPoolExportToShareableHandle] {
        require!(cudaDevAttrMemoryPoolSupportedHandleTypes);
        let export = |pool| call!(cudaMemPoolExportToShareableHandle(pageable(8, 0), pool, DESCRIPTOR, 0));
        let properties = cudaMemPoolProps { handleTypes: DESCRIPTOR, ..pool_properties() };
        expect!(export(get!(out => cudaMemPoolCreate(out, &properties))) => cudaSuccess);
        expect!(export(get!(out => cudaDeviceGetDefaultMemPool(out, 0))) => cudaErrorInvalidValue);
    }},
    claim! { external_memory_is_mapped_and_freed: Documented(api: cudaExternalMemoryGetMappedBuffer);
        "Each mapping of imported memory is freed with `cudaFree`. Only observed: two imports of one exported allocation map the same bytes."
        [cudaImportExternalMemory, cudaExternalMemoryGetMappedBuffer, cudaDestroyExternalMemory] {
        let [first, second] = imports();
        let whole = cudaExternalMemoryBufferDesc { size: EXPORTED as _, ..Default::default() };
        let [one, other] = [first, second].map(|memory| get!(out => cudaExternalMemoryGetMappedBuffer(out, memory, &whole)));
        ok!(launch!(store<<<1, 1>>>(one, 5)));
        expect!((one == other, read(other)) => (false, 5));
        expect!(cudaFree(one) => cudaSuccess);
        expect!(cudaDestroyExternalMemory(first) => cudaSuccess);
        expect!(read(other) => 5);
    }},
    claim! { external_memory_can_be_an_array: Documented(api: cudaExternalMemoryGetMappedMipmappedArray);
        "Imported memory can be mapped as a mipmapped array, which then holds what is copied to it."
        [cudaExternalMemoryGetMappedMipmappedArray] {
        let (formatDesc, extent) = (cudaCreateChannelDescOf::<i32>(), make_cudaExtent(64, 64, 0));
        let shape = cudaExternalMemoryMipmappedArrayDesc { formatDesc, extent, numLevels: 1, ..Default::default() };
        let [to, from] = imports().map(|memory| {
            let mipmap = get!(out => cudaExternalMemoryGetMappedMipmappedArray(out, memory, &shape));
            get!(out => cudaGetMipmappedArrayLevel(out, mipmap, 0))
        });
        ok!(cudaMemcpy2DToArray(to, 0, 0, pinned(INT, 5), INT, INT, 1, cudaMemcpyDefault));
        expect!(element(from, 0, 0) => 5);
    }},
];

const DESCRIPTOR: cudaMemAllocationHandleType = cudaMemHandleTypePosixFileDescriptor;
const EXPORTED: usize = 2 * MIB;

/// Two imports of one allocation that the driver API has exported, as a graphics API would.
fn imports() -> [cudaExternalMemory_t; 2] {
    require!(cudaDevAttrMemoryPoolSupportedHandleTypes);
    // `CUmemAllocationProp`: pinned, for export as a descriptor, on device 0.
    let properties: [u32; 8] = [1, 1, 1, 0, 0, 0, 0, 0];
    // SAFETY: the arguments have the types that cuda.h gives, and each import takes its descriptor.
    unsafe {
        ok!(cudaSetDevice(0));
        let mut allocation = 0_u64;
        driver!(ok cuMemCreate(&raw mut allocation, EXPORTED, properties.as_ptr(), 0_u64));
        [(); 2].map(|()| {
            let mut import = cudaExternalMemoryHandleDesc { type_: cudaExternalMemoryHandleTypeOpaqueFd, size: EXPORTED as _, ..Default::default() };
            driver!(ok cuMemExportToShareableHandle(&raw mut import.handle.fd, allocation, 1, 0_u64));
            get!(out => cudaImportExternalMemory(out, &import))
        })
    }
}
