//! Launching kernels, and asking about them.

use super::prelude::*;

pub const CLAIMS: &[Claim] = &[
    claim! { a_launch_is_asynchronous: Documented(manual: HOST_AND_DEVICE);
        "A launch is asynchronous: it queues the kernel and returns, without waiting for the kernel to start or finish."
        [cudaLaunchKernel] {
        let (host, gate) = (pinned(INT, 0), Gate::close(LEGACY));
        returns!(gate, launch!(store<<<1, 1>>>(host, 5)));
        expect!(peek(host) => 0);
        gate.open();
        expect!(read(host) => 5);
    }},
    claim! { launch_blocking_makes_launches_wait: Documented(manual: LAUNCH_BLOCKING);
        "With `CUDA_LAUNCH_BLOCKING=1`, a launch waits for its kernel to finish, and itself reports the kernel's fault."
        [cudaLaunchKernel] {
        as_child(|is_blocking: bool| {
            let gate = Gate::for_kernel();
            if is_blocking {
                blocks!(gate, launch!(spin<<<1, 1>>>(gate.flags())));
                expect!(launch!(store<<<1, 1>>>(null_mut(), 1)) => cudaErrorIllegalAddress);
            } else {
                returns!(gate, launch!(spin<<<1, 1>>>(gate.flags())));
                gate.open();
                ok!(cudaDeviceSynchronize());
            }
        });
        wait_for(child(&false).env("CUDA_LAUNCH_BLOCKING", "0"));
        wait_for(child(&true).env("CUDA_LAUNCH_BLOCKING", "1"));
    }},
    claim! { arguments_are_copied_at_the_call: Documented(api: cudaLaunchKernel; manual: HOST_AND_DEVICE);
        "A launch copies its arguments, and returns without waiting. Only observed: it has copied them by then."
        [cudaLaunchKernel] {
        let d = device(INT);
        let (params, gate) = (kernel_node(store, d, 1), Gate::close(LEGACY));
        returns!(gate, cudaLaunchKernel(params.func, 1.into(), 1.into(), params.kernelParams, 0, LEGACY));
        poke(*params.kernelParams.add(1), 2);
        gate.open();
        expect!(read(d) => 1);
    }},
    claim! { an_oversized_block_is_refused: Contradicts(types: cudaErrorInvalidConfiguration);
        "A block of 2048 threads gives `cudaErrorInvalidConfiguration` only before CUDA 13, and `cudaErrorInvalidValue` from then on."
        [cudaLaunchKernel] {
        expect!(launch!(nothing<<<1, 2048>>>()) => BAD_SHAPE);
        expect!(launch!(nothing<<<1, 1024>>>()) => cudaSuccess);
    }},
    claim! { too_much_shared_memory_is_an_invalid_value: Contradicts(types: cudaErrorInvalidConfiguration);
        "A launch with more shared memory than the device has gives `cudaErrorInvalidValue`, not `cudaErrorInvalidConfiguration`."
        [cudaLaunchKernel] {
        expect!(launch!(nothing<<<1, 1, 16 * MIB>>>()) => cudaErrorInvalidValue);
        expect!(launch!(nothing<<<1, 1, 1024>>>()) => cudaSuccess);
    }},
    claim! { registers_limit_the_block: Documented(types: cudaErrorLaunchOutOfResources, cudaFuncAttributes);
        "A block within the device's limit gives `cudaErrorLaunchOutOfResources` if the kernel needs too many registers; its attributes give the largest that fits."
        [cudaLaunchKernel, cudaFuncGetAttributes] {
        let (d, kernel): (_, cudaFuncAttributes) = (device(100 * INT), get!(out => cudaFuncGetAttributes(out, hungry as _)));
        expect!(kernel.numRegs > 64 => true);
        expect!(launch!(hungry<<<1, 1024>>>(d)) => cudaErrorLaunchOutOfResources);
        expect!(launch!(hungry<<<1, kernel.maxThreadsPerBlock>>>(d)) => cudaSuccess);
    }},
    claim! { code_for_another_gpu_fails_at_launch: Documented(types: cudaErrorNoKernelImageForDevice);
        "A kernel built only for another architecture, with no PTX, gives `cudaErrorNoKernelImageForDevice`. Only observed: that comes at its launch, and other files' kernels still run."
        [cudaLaunchKernel] {
        if attribute(cudaDevAttrComputeCapabilityMajor) == 7 {
            crate::probe::skip("the kernel may suit this device");
        }
        expect!(launch!(turing::only_for_turing<<<1, 1>>>()) => cudaErrorNoKernelImageForDevice);
        expect!(launch!(nothing<<<1, 1>>>()) => cudaSuccess);
    }},
    claim! { an_empty_grid_is_refused: Observed;
        "A grid of no blocks is an error, not a launch that does nothing."
        [cudaLaunchKernel] {
        expect!(launch!(nothing<<<0, 1>>>()) => BAD_SHAPE);
        expect!(launch!(nothing<<<1, 1>>>()) => cudaSuccess);
    }},
    claim! { dimensions_have_different_limits: Documented(manual: SPECIFICATIONS);
        "A grid may have 65536 blocks in x but not in y, and a block 128 threads in y but not in z."
        [cudaLaunchKernel] {
        expect!(launch!(nothing<<<65536, (1, 128)>>>()) => cudaSuccess);
        expect!(launch!(nothing<<<(1, 65536), 1>>>()) => BAD_SHAPE);
        expect!(launch!(nothing<<<1, (1, 1, 128)>>>()) => BAD_SHAPE);
    }},
    claim! { launch_bounds_are_enforced: Documented(manual: LAUNCH_BOUNDS);
        "`__launch_bounds__` lowers the kernel's largest block, and the launch of a larger one fails. Only observed: it is an invalid value."
        [cudaLaunchKernel, cudaFuncGetAttributes] {
        let kernel: cudaFuncAttributes = get!(out => cudaFuncGetAttributes(out, bounded as _));
        expect!(kernel.maxThreadsPerBlock => 128);
        expect!(launch!(bounded<<<1, 129>>>()) => cudaErrorInvalidValue);
        expect!(launch!(bounded<<<1, 128>>>()) => cudaSuccess);
    }},
    claim! { a_host_address_is_no_kernel: Observed;
        "Launching an ordinary function is an invalid handle, and launching null an invalid device function."
        [cudaLaunchKernel] {
        expect!(launch!(count<<<1, 1>>>(null_mut())) => cudaErrorInvalidResourceHandle);
        expect!(cudaLaunchKernel(null(), 1.into(), 1.into(), null_mut(), 0, LEGACY) => cudaErrorInvalidDeviceFunction);
        expect!(cudaLaunchKernel(nothing as _, 1.into(), 1.into(), null_mut(), 0, LEGACY) => cudaSuccess);
    }},
    claim! { calling_a_kernel_launches_nothing: Observed;
        "Calling a kernel as a function, which nvcc forbids and Rust does not, runs nothing and only sets the last error."
        [cudaGetLastError] {
        unsafe extern "C" { fn unguarded(to: *mut c_void); }
        let d = device(INT);
        unguarded(d);
        expect!(cudaGetLastError() => cudaErrorMissingConfiguration);
        expect!(read(d) => 0);
    }},
    claim! { large_shared_memory_is_opt_in: Documented(manual: SHARED_MEMORY);
        "More than 48 KiB of dynamic shared memory is refused until the kernel's attribute is raised."
        [cudaFuncSetAttribute, cudaLaunchKernel] {
        let bytes = 48 * 1024 + 1;
        if attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) < bytes {
            crate::probe::skip("the device has only 48 KiB of shared memory for a block");
        }
        expect!(launch!(nothing<<<1, 1, bytes as usize>>>()) => cudaErrorInvalidValue);
        ok!(cudaFuncSetAttribute(nothing as _, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
        expect!(launch!(nothing<<<1, 1, bytes as usize>>>()) => cudaSuccess);
    }},
    claim! { a_first_launch_can_wait: Documented(manual: LAZY_LOADING), surprising;
        "With lazy loading, a kernel's first launch can wait for unrelated streams. Only observed: the first launch from a source file does, and other first launches do not."
        [cudaLaunchKernel] {
        let (s, gate) = (non_blocking_stream(), Gate::close(non_blocking_stream()));
        returns!(gate, launch!(bounded<<<1, 1, 0, s>>>())); // Its file is loaded, by the gate.
        blocks!(gate, launch!(in_another_file<<<1, 1, 0, s>>>()));
    }},
    claim! { the_launch_queue_is_finite: Observed;
        "Launches into a stuck stream stop returning once its queue is full: 500 fit, and 20000 do not."
        [cudaLaunchKernel] {
        let gate = Gate::close(LEGACY);
        let launches = |n, expected| gate.watch(expected, || (0..n).for_each(|_| assert_eq!(launch!(nothing<<<1, 1>>>()), cudaSuccess)));
        ok!(launch!(nothing<<<1, 1>>>()));
        expect!(launches(500, Host::Returns) => Host::Returns);
        expect!(launches(20_000, Host::Blocks) => Host::Blocks);
    }},
    claim! { cooperative_grids_must_fit: Documented(api: cudaLaunchCooperativeKernel);
        "A cooperative launch accepts as many blocks as can be resident, and not one more."
        [cudaLaunchCooperativeKernel] {
        require!(cudaDevAttrCooperativeLaunch);
        let each: i32 = get!(out => cudaOccupancyMaxActiveBlocksPerMultiprocessor(out, nothing as _, 256, 0));
        let all = (each * attribute(cudaDevAttrMultiProcessorCount)) as u32;
        let cooperative = |n: u32| call!(cudaLaunchCooperativeKernel(nothing as _, n.into(), 256.into(), null_mut(), 0, LEGACY));
        expect!(cooperative(all) => cudaSuccess);
        expect!(cooperative(all + 1) => cudaErrorCooperativeLaunchTooLarge);
    }},
    claim! { a_zeroed_config_is_no_launch: Observed;
        "A zeroed `cudaLaunchConfig_t` with only x set is refused: unlike a C++ `dim3`, its y and z are 0."
        [cudaLaunchKernelExC] {
        let mut config = cudaLaunchConfig_t::default();
        (config.gridDim.x, config.blockDim.x) = (1, 1);
        expect!(cudaLaunchKernelExC(&config, nothing as _, null_mut()) => BAD_SHAPE);
        (config.gridDim, config.blockDim) = (1.into(), 1.into());
        expect!(cudaLaunchKernelExC(&config, nothing as _, null_mut()) => cudaSuccess);
    }},
    claim! { clusters_must_divide_the_grid: Documented(types: cudaLaunchAttributeValue);
        "A grid must be a multiple of its cluster size."
        [cudaLaunchKernelExC] {
        require!(cudaDevAttrClusterLaunch);
        let mut cluster = cudaLaunchAttribute { id: cudaLaunchAttributeClusterDimension, ..Default::default() };
        (cluster.val.clusterDim.x, cluster.val.clusterDim.y, cluster.val.clusterDim.z) = (2, 1, 1);
        let config = cudaLaunchConfig_t { gridDim: 3.into(), blockDim: 1.into(), attrs: &mut cluster, numAttrs: 1, ..Default::default() };
        expect!(cudaLaunchKernelExC(&config, nothing as _, null_mut()) => cudaErrorInvalidClusterSize);
        let even = cudaLaunchConfig_t { gridDim: 4.into(), ..config };
        expect!(cudaLaunchKernelExC(&even, nothing as _, null_mut()) => cudaSuccess);
    }},
    claim! { cache_config_leaves_the_carveout: Observed;
        "`cudaFuncSetCacheConfig` does not show in the kernel's preferred carveout."
        [cudaFuncSetCacheConfig, cudaFuncGetAttributes] {
        ok!(cudaFuncSetCacheConfig(nothing as _, cudaFuncCachePreferShared));
        let kernel: cudaFuncAttributes = get!(out => cudaFuncGetAttributes(out, nothing as _));
        expect!(kernel.preferredShmemCarveout => -1);
        ok!(cudaFuncSetAttribute(nothing as _, cudaFuncAttributePreferredSharedMemoryCarveout, 50));
        let kernel: cudaFuncAttributes = get!(out => cudaFuncGetAttributes(out, nothing as _));
        expect!(kernel.preferredShmemCarveout => 50);
    }},
    claim! { bank_size_is_ignored: Documented(api: cudaDeviceSetSharedMemConfig);
        "Asking for eight-byte shared memory banks changes nothing on a device whose banks have a fixed size. Only observed: the call succeeds."
        [cudaFuncSetSharedMemConfig, cudaDeviceSetSharedMemConfig, cudaDeviceGetSharedMemConfig] {
        #[allow(deprecated)]
        {
            ok!(cudaFuncSetSharedMemConfig(nothing as _, cudaSharedMemBankSizeEightByte));
            ok!(cudaDeviceSetSharedMemConfig(cudaSharedMemBankSizeEightByte));
            expect!(get!(out => cudaDeviceGetSharedMemConfig(out)) => cudaSharedMemBankSizeFourByte);
        }
    }},
    #[cfg(cuda_ge_12_8)]
    claim! { names_come_back_mangled: Documented(api: cudaFuncGetName);
        "`cudaFuncGetName` may give a mangled name for a kernel that is not `extern \"C\"`. Only observed: the name is indeed mangled."
        [cudaFuncGetName] {
        let name = |kernel| CStr::from_ptr(get!(out => cudaFuncGetName(out, kernel)));
        expect!([name(nothing as _), name(mangled as _)] => [c"nothing", c"_Z7mangledcd"]);
    }},
    #[cfg(cuda_ge_12_8)]
    claim! { parameters_are_aligned: Documented(manual: KERNEL_PARAMETERS; api: cudaFuncGetParamInfo);
        "Each parameter is aligned as its type needs, so a double after a char is at offset 8; an index past the last is invalid."
        [cudaFuncGetParamInfo] {
        expect!(get!(out => cudaFuncGetParamInfo(mangled as _, 1, out, &mut 0)) => 8);
        expect!(cudaFuncGetParamInfo(mangled as _, 2, &mut 0, &mut 0) => cudaErrorInvalidValue);
    }},
];

/// The status of a launch whose grid or block is impossible.
const BAD_SHAPE: cudaError_t =
    if cfg!(cuda_ge_13_0) { cudaErrorInvalidValue } else { cudaErrorInvalidConfiguration };
