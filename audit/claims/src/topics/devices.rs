//! Finding, choosing and describing devices.

use super::prelude::*;

pub const CLAIMS: &[Claim] = &[
    claim! { versions_are_those_of_cuda: Documented(api: cudaDriverGetVersion, cudaRuntimeGetVersion);
        "The driver's version is the newest CUDA that it supports, not its release number, and the runtime's is a constant."
        [cudaDriverGetVersion, cudaRuntimeGetVersion] {
        let driver: c_int = get!(out => cudaDriverGetVersion(out));
        expect!((CUDART_VERSION / 1000..30).contains(&(driver / 1000)) => true);
        expect!(get!(out => cudaRuntimeGetVersion(out)) == CUDART_VERSION => true);
    }},
    claim! { no_visible_device_is_an_error: Documented(types: cudaErrorNoDevice; manual: VISIBLE_DEVICES);
        "With `CUDA_VISIBLE_DEVICES` empty there is no device, which is `cudaErrorNoDevice`. Only observed: even counting the devices fails so, and does not count none."
        [cudaGetDeviceCount] {
        as_child(|()| expect!(cudaGetDeviceCount(&mut 0) => cudaErrorNoDevice));
        expect!(get!(out => cudaGetDeviceCount(out)) > 0 => true);
        wait_for(child(&()).env("CUDA_VISIBLE_DEVICES", ""));
    }},
    claim! { visibility_is_read_once: Observed;
        "`CUDA_VISIBLE_DEVICES` is read by the first call, even a count, so setting it later has no effect."
        [cudaGetDeviceCount, cudaMalloc] {
        get!(out => cudaGetDeviceCount(out));
        std::env::set_var("CUDA_VISIBLE_DEVICES", "");
        expect!(cudaMalloc(&mut null_mut(), INT) => cudaSuccess);
    }},
    claim! { a_bad_ordinal_changes_nothing: Documented(api: cudaSetDevice);
        "Devices are numbered from 0, and choosing one past the last gives `cudaErrorInvalidDevice`. Only observed: the current device stays."
        [cudaSetDevice, cudaGetDevice, cudaGetDeviceCount] {
        let count = get!(out => cudaGetDeviceCount(out));
        expect!(cudaSetDevice(0) => cudaSuccess);
        expect!(cudaSetDevice(count) => cudaErrorInvalidDevice);
        let mut current = -1;
        ok!(cudaGetDevice(&mut current));
        expect!(current => 0);
    }},
    claim! { properties_are_the_attributes: Documented(types: cudaDeviceProp, cudaDeviceAttr);
        "`cudaDeviceProp` and the single attributes give the same figures, such as the compute capability."
        [cudaGetDeviceProperties, cudaDeviceGetAttribute] {
        let card: cudaDeviceProp = get!(out => cudaGetDeviceProperties(out, 0));
        let attributes = [cudaDevAttrComputeCapabilityMajor, cudaDevAttrMultiProcessorCount, cudaDevAttrL2CacheSize];
        expect!(attributes.map(attribute) == [card.major, card.multiProcessorCount, card.l2CacheSize] => true);
        expect!(card.warpSize => 32);
    }},
    claim! { a_context_takes_memory: Observed;
        "Free memory is below the device's total before the program has allocated anything."
        [cudaMemGetInfo] {
        let (card, mut free): (cudaDeviceProp, _) = (get!(out => cudaGetDeviceProperties(out, 0)), 0);
        expect!(get!(out => cudaMemGetInfo(&mut free, out)) == card.totalGlobalMem => true);
        expect!(0 < free && free < card.totalGlobalMem - 16 * MIB => true);
    }},
    claim! { a_bus_id_names_a_device: Documented(api: cudaDeviceGetPCIBusId, cudaDeviceGetByPCIBusId);
        "A device's PCI bus id fits 13 bytes, and leads back to the device."
        [cudaDeviceGetPCIBusId, cudaDeviceGetByPCIBusId] {
        let (mut id, mut found) = ([0; 32], -1);
        ok!(cudaDeviceGetPCIBusId(id.as_mut_ptr(), 13, 0));
        ok!(cudaDeviceGetByPCIBusId(&mut found, id.as_ptr()));
        expect!(found => 0);
        expect!(cudaDeviceGetByPCIBusId(&mut found, c"ffff:ff:1f.0".as_ptr()) => cudaErrorInvalidDevice);
    }},
    claim! { choosing_never_fails: Documented(api: cudaChooseDevice), pitfall;
        "`cudaChooseDevice` names the device that matches best. Only observed: it names one even when none has what was asked for."
        [cudaChooseDevice] {
        let mut chosen = -1;
        ok!(cudaChooseDevice(&mut chosen, &cudaDeviceProp { major: 99, ..Default::default() }));
        expect!((0..get!(out => cudaGetDeviceCount(out))).contains(&chosen) => true);
    }},
    claim! { valid_devices_must_exist: Documented(api: cudaSetValidDevices);
        "The first valid device becomes the current one, and a list with a device that does not exist is refused."
        [cudaSetValidDevices, cudaGetDevice] {
        let count: c_int = get!(out => cudaGetDeviceCount(out));
        expect!(cudaSetValidDevices(&mut { count }, 1) => cudaErrorInvalidDevice);
        expect!(cudaSetValidDevices(&mut (count - 1), 1) => cudaSuccess);
        expect!(get!(out => cudaGetDevice(out)) == count - 1 => true);
    }},
    claim! { a_device_is_not_its_own_peer: Contradicts(api: cudaDeviceEnablePeerAccess);
        "A device cannot access itself as a peer, and enabling that gives `cudaErrorPeerAccessUnsupported`, not `cudaErrorInvalidDevice`. A loop over the devices must skip the current one."
        [cudaDeviceCanAccessPeer, cudaDeviceEnablePeerAccess] {
        let mut can = -1;
        ok!(cudaDeviceCanAccessPeer(&mut can, 0, 0));
        expect!(can => 0);
        expect!(cudaDeviceEnablePeerAccess(0, 0) => cudaErrorPeerAccessUnsupported);
    }},
    #[cfg(cuda_ge_13_0)]
    claim! { host_atomics_are_listed_by_operation: Documented(api: cudaDeviceGetHostAtomicCapabilities);
        "The atomics that the link to the host supports come back as one mask for each operation asked about, and asking about none is refused."
        [cudaDeviceGetHostAtomicCapabilities] {
        let (operations, mut masks) = ([cudaAtomicOperationIntegerAdd, cudaAtomicOperationCAS], [u32::MAX; 3]);
        ok!(cudaDeviceGetHostAtomicCapabilities(masks.as_mut_ptr(), operations.as_ptr(), 2, 0));
        expect!(masks.map(|mask| mask != u32::MAX) => [true, true, false]);
        expect!(cudaDeviceGetHostAtomicCapabilities(masks.as_mut_ptr(), operations.as_ptr(), 0, 0) => cudaErrorInvalidValue);
    }},
    claim! { an_rdma_flush_is_no_synchronisation: Observed;
        "Flushing GPUDirect RDMA writes does not wait for queued work."
        [cudaDeviceFlushGPUDirectRDMAWrites] {
        require!(cudaDevAttrGPUDirectRDMAFlushWritesOptions);
        let (target, scope) = (cudaFlushGPUDirectRDMAWritesTargetCurrentDevice, cudaFlushGPUDirectRDMAWritesToAllDevices);
        returns!(Gate::close(LEGACY), cudaDeviceFlushGPUDirectRDMAWrites(target, scope));
    }},
    #[cfg(cuda_ge_12_8)]
    claim! { each_notification_has_its_own_handle: Documented(api: cudaDeviceRegisterAsyncNotification, cudaDeviceUnregisterAsyncNotification);
        "Each registration for notifications has its own handle, which ends it. Only observed: one function can be registered twice."
        [cudaDeviceRegisterAsyncNotification, cudaDeviceUnregisterAsyncNotification] {
        extern "C" fn ignore(_: *mut cudaAsyncNotificationInfo_t, _: *mut c_void, _: cudaAsyncCallbackHandle_t) {}
        let [first, second] = [(); 2].map(|()| get!(out => cudaDeviceRegisterAsyncNotification(0, Some(ignore), null_mut(), out)));
        expect!(first == second => false);
        expect!(cudaDeviceUnregisterAsyncNotification(0, first) => cudaSuccess);
        expect!(cudaDeviceUnregisterAsyncNotification(0, second) => cudaSuccess);
    }},
];
