//! The last error, sticky errors, and whose they are.

use super::prelude::*;

pub const CLAIMS: &[Claim] = &[
    claim! { get_clears_and_peek_does_not: Documented(api: cudaPeekAtLastError, cudaGetLastError);
        "`cudaPeekAtLastError` leaves the last error in place, and `cudaGetLastError` resets it."
        [cudaPeekAtLastError, cudaGetLastError] {
        expect!(cudaPeekAtLastError() => cudaSuccess);
        expect!(cudaMalloc(&mut null_mut(), 1 << 50) => cudaErrorMemoryAllocation);
        expect!(cudaPeekAtLastError() => cudaErrorMemoryAllocation);
        expect!(cudaGetLastError() => cudaErrorMemoryAllocation);
        expect!(cudaGetLastError() => cudaSuccess);
    }},
    claim! { success_keeps_the_last_error: Documented(manual: ERROR_CHECKING), surprising;
        "A call that succeeds leaves the last error alone, so a check after a good launch can report an older failure."
        [cudaGetLastError, cudaLaunchKernel] {
        expect!(cudaSetDevice(-1) => cudaErrorInvalidDevice);
        expect!(launch!(nothing<<<1, 1>>>()) => cudaSuccess);
        expect!(cudaGetLastError() => cudaErrorInvalidDevice);
    }},
    claim! { only_the_latest_error_is_kept: Documented(manual: ERROR_CHECKING);
        "A second failure replaces the first as the last error: there is no queue."
        [cudaGetLastError] {
        expect!(cudaSetDevice(-1) => cudaErrorInvalidDevice);
        expect!(cudaMalloc(&mut null_mut(), 1 << 50) => cudaErrorMemoryAllocation);
        expect!(cudaGetLastError() => cudaErrorMemoryAllocation);
        expect!(cudaGetLastError() => cudaSuccess);
    }},
    claim! { last_error_is_per_thread: Documented(api: cudaGetLastError);
        "Another thread neither sees nor clears this thread's last error."
        [cudaGetLastError] {
        expect!(cudaSetDevice(-1) => cudaErrorInvalidDevice);
        on_another_thread(|| expect!(cudaGetLastError() => cudaSuccess));
        expect!(cudaGetLastError() => cudaErrorInvalidDevice);
    }},
    claim! { a_refused_launch_is_not_reported_again: Documented(manual: ERROR_CHECKING);
        "To check whether a launch failed, call `cudaGetLastError` right after it, and synchronise for the kernel's own errors. Only observed: the synchronisation succeeds after a refused launch."
        [cudaLaunchKernel, cudaGetLastError, cudaDeviceSynchronize] {
        expect!(launch!(nothing<<<1, 1, 16 * MIB>>>()) => cudaErrorInvalidValue);
        expect!(cudaDeviceSynchronize() => cudaSuccess);
        expect!(cudaGetLastError() => cudaErrorInvalidValue);
        expect!(launch!(nothing<<<1, 1>>>()) => cudaSuccess);
        expect!(cudaGetLastError() => cudaSuccess);
    }},
    claim! { a_fault_is_reported_later: Documented(manual: ERROR_CHECKING);
        "The launch of a kernel that will fault succeeds, and the fault comes from later calls, such as those that wait or query."
        [cudaLaunchKernel, cudaDeviceSynchronize, cudaEventQuery, cudaStreamQuery] {
        let (after, gate) = (event(), Gate::close(LEGACY));
        expect!(launch!(store<<<1, 1>>>(null_mut(), 1)) => cudaSuccess);
        ok!(cudaEventRecord(after, LEGACY));
        gate.open();
        expect!(cudaDeviceSynchronize() => cudaErrorIllegalAddress);
        expect!(cudaEventQuery(after) => cudaErrorIllegalAddress);
        expect!(cudaStreamQuery(LEGACY) => cudaErrorIllegalAddress);
    }},
    claim! { a_fault_outlives_the_last_error: Documented(types: cudaErrorIllegalAddress; api: cudaGetLastError), pitfall;
        "After a fault, `cudaGetLastError` goes back to success although every later allocation and launch still fails."
        [cudaGetLastError, cudaMalloc, cudaLaunchKernel] {
        ok!(launch!(store<<<1, 1>>>(null_mut(), 1)));
        expect!(cudaDeviceSynchronize() => cudaErrorIllegalAddress);
        expect!(cudaGetLastError() => cudaErrorIllegalAddress);
        expect!(cudaGetLastError() => cudaSuccess);
        expect!(cudaMalloc(&mut null_mut(), 4) => cudaErrorIllegalAddress);
        expect!(launch!(nothing<<<1, 1>>>()) => cudaErrorIllegalAddress);
    }},
    claim! { a_fault_reaches_every_thread_and_stream: Documented(types: cudaErrorIllegalAddress);
        "A fault spoils the whole context: other threads and unrelated streams get it too."
        [cudaStreamSynchronize, cudaMalloc] {
        let unrelated = non_blocking_stream();
        ok!(launch!(store<<<1, 1>>>(null_mut(), 1)));
        expect!(cudaStreamSynchronize(LEGACY) => cudaErrorIllegalAddress);
        expect!(cudaStreamSynchronize(unrelated) => cudaErrorIllegalAddress);
        on_another_thread(|| expect!(cudaMalloc(&mut null_mut(), 4) => cudaErrorIllegalAddress));
    }},
    claim! { a_fault_loses_device_memory: Documented(types: cudaErrorIllegalAddress);
        "After a kernel faults, device memory is lost, even what the kernel never touched: every copy gives the fault's error."
        [cudaMemcpy] {
        let (d, host) = (holding(5), pageable(INT, 0));
        expect!(read(d) => 5);
        ok!(launch!(store<<<1, 1>>>(null_mut(), 1)));
        expect!(cudaDeviceSynchronize() => cudaErrorIllegalAddress);
        expect!(cudaMemcpy(host, d, INT, cudaMemcpyDeviceToHost) => cudaErrorIllegalAddress);
        expect!(peek(host) => 0);
    }},
    claim! { reset_does_not_mend_a_fault: Documented(types: cudaErrorIllegalAddress), surprising;
        "After a fault, `cudaDeviceReset` does not help: the process cannot use the device again. Only observed: the reset itself succeeds."
        [cudaDeviceReset] {
        ok!(launch!(store<<<1, 1>>>(null_mut(), 1)));
        expect!(cudaDeviceSynchronize() => cudaErrorIllegalAddress);
        expect!(cudaDeviceReset() => cudaSuccess);
        expect!(cudaMalloc(&mut null_mut(), 4) => cudaErrorDevicesUnavailable);
    }},
    claim! { faults_have_their_own_codes: Documented(types: cudaErrorLaunchFailure);
        "`cudaErrorLaunchFailure` means an exception in a kernel, and sticks as an illegal address does. Only observed: a trap gives it."
        [cudaDeviceSynchronize] {
        ok!(launch!(trap<<<1, 1>>>()));
        expect!(cudaDeviceSynchronize() => cudaErrorLaunchFailure);
        expect!(cudaMalloc(&mut null_mut(), 4) => cudaErrorLaunchFailure);
    }},
    claim! { misaligned_access_faults: Documented(types: cudaErrorMisalignedAddress);
        "Reading an int at an odd device address faults, where an x86 host would allow it."
        [cudaDeviceSynchronize] {
        let d = device(8);
        ok!(launch!(copy<<<1, 1>>>(d, d.byte_add(4))));
        expect!(cudaDeviceSynchronize() => cudaSuccess);
        ok!(launch!(copy<<<1, 1>>>(d, d.byte_add(1))));
        expect!(cudaDeviceSynchronize() => cudaErrorMisalignedAddress);
    }},
    claim! { a_failed_assert_is_a_fault: Documented(types: cudaErrorAssert);
        "A failed `assert` in a kernel gives `cudaErrorAssert`, which sticks."
        [cudaDeviceSynchronize] {
        ok!(launch!(insist<<<1, 1>>>(1)));
        expect!(cudaDeviceSynchronize() => cudaSuccess);
        ok!(launch!(insist<<<1, 1>>>(0)));
        expect!(cudaDeviceSynchronize() => cudaErrorAssert);
        expect!(cudaMalloc(&mut null_mut(), 4) => cudaErrorAssert);
    }},
    claim! { a_small_overrun_goes_unnoticed: Observed, pitfall;
        "A kernel that writes just past its allocation gets no error, and changes the next allocation."
        [cudaMalloc, cudaDeviceSynchronize] {
        let (first, second) = (device(512), device(512));
        ok!(launch!(store<<<1, 1>>>(first.wrapping_byte_add(512), 5)));
        expect!(cudaDeviceSynchronize() => cudaSuccess);
        expect!(read(second) => 5);
    }},
    claim! { a_host_pointer_faults_in_a_kernel: Documented(manual: UNIFIED_MEMORY; api: CUDART_UNIFIED_automaphost);
        "A kernel can use pinned memory, but ordinary host memory only if the device can access pageable memory. Only observed: otherwise it gives `cudaErrorIllegalAddress`."
        [cudaLaunchKernel, cudaDeviceSynchronize] {
        let can_access = attribute(cudaDevAttrPageableMemoryAccess) != 0;
        ok!(launch!(store<<<1, 1>>>(pinned(INT, 0), 1)));
        expect!(cudaDeviceSynchronize() => cudaSuccess);
        ok!(launch!(store<<<1, 1>>>(pageable(INT, 0), 1)));
        expect!(cudaDeviceSynchronize() => if can_access { cudaSuccess } else { cudaErrorIllegalAddress });
    }},
    claim! { out_of_memory_does_not_stick: Documented(manual: DEVICE_MEMORY);
        "Running out of memory leaves the context usable. Only observed: the last error need not be cleared first."
        [cudaMalloc] {
        expect!(cudaMalloc(&mut null_mut(), 1 << 50) => cudaErrorMemoryAllocation);
        expect!(cudaMalloc(&mut null_mut(), 4) => cudaSuccess);
        expect!(cudaDeviceSynchronize() => cudaSuccess);
    }},
    claim! { unknown_codes_have_text: Documented(api: cudaGetErrorName, cudaGetErrorString);
        "The name and the description of an unknown error code are a fixed text, never null."
        [cudaGetErrorName, cudaGetErrorString] {
        let name = CStr::from_ptr(call!(cudaGetErrorName(cudaError_t(12345))));
        let description = CStr::from_ptr(call!(cudaGetErrorString(cudaError_t(12345))));
        expect!([name, description] => [c"unrecognized error code"; 2]);
    }},
];
