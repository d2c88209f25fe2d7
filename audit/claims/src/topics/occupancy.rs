//! The occupancy calculator.

use super::prelude::*;

pub const CLAIMS: &[Claim] = &[
    claim! { an_impossible_launch_has_zero_occupancy: Observed, pitfall;
        "The occupancy of a block that cannot be launched is 0, with no error."
        [cudaOccupancyMaxActiveBlocksPerMultiprocessor, cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags] {
        expect!(get!(out => cudaOccupancyMaxActiveBlocksPerMultiprocessor(out, nothing as _, 2048, 0)) => 0);
        expect!(get!(out => cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(out, nothing as _, 32, MIB, 0)) => 0);
        expect!(get!(out => cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(out, nothing as _, 1024, 1024, 0)) > 0 => true);
    }},
    claim! { blocks_are_rounded_up_to_warps: Documented(manual: WARPS);
        "A block is rounded up to whole warps, so one of 257 threads costs as much as one of 288."
        [cudaOccupancyMaxActiveBlocksPerMultiprocessor] {
        let blocks = |size| -> i32 { get!(out => cudaOccupancyMaxActiveBlocksPerMultiprocessor(out, nothing as _, size, 0)) };
        expect!(blocks(257) == blocks(288) => true);
        expect!(blocks(257) < blocks(256) => true);
    }},
    claim! { available_shared_memory_stops_at_the_opt_in: Observed;
        "The shared memory reported as available to one block is at most the kernel's limit, 48 KiB unless raised."
        [cudaOccupancyAvailableDynamicSMemPerBlock] {
        expect!(get!(out => cudaOccupancyAvailableDynamicSMemPerBlock(out, nothing as _, 1, 32)) => 48 * 1024);
        ok!(cudaFuncSetAttribute(nothing as _, cudaFuncAttributeMaxDynamicSharedMemorySize, 60 * 1024));
        expect!(get!(out => cudaOccupancyAvailableDynamicSMemPerBlock(out, nothing as _, 1, 32)) => 60 * 1024);
    }},
    claim! { large_clusters_are_opt_in: Documented(api: cudaOccupancyMaxPotentialClusterSize; manual: CLUSTERS);
        "The largest cluster size reported is the portable 8, until the kernel allows non-portable sizes."
        [cudaOccupancyMaxPotentialClusterSize] {
        require!(cudaDevAttrClusterLaunch);
        let config = cudaLaunchConfig_t { gridDim: 64.into(), blockDim: 32.into(), ..Default::default() };
        let largest = || -> i32 { get!(out => cudaOccupancyMaxPotentialClusterSize(out, nothing as _, &config)) };
        expect!(largest() => 8);
        ok!(cudaFuncSetAttribute(nothing as _, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
        expect!(largest() > 8 => true);
    }},
    claim! { active_clusters_need_no_size: Contradicts(api: cudaOccupancyMaxActiveClusters);
        "Counting active clusters succeeds with no cluster size given, although the reference promises an error."
        [cudaOccupancyMaxActiveClusters] {
        require!(cudaDevAttrClusterLaunch);
        let config = cudaLaunchConfig_t { gridDim: 64.into(), blockDim: 32.into(), ..Default::default() };
        expect!(cudaOccupancyMaxActiveClusters(&mut 0, nothing as _, &config) => cudaSuccess);
    }},
];
