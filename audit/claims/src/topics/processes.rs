//! The start and the end of a process, and its children.

use std::os::unix::process::CommandExt;

use super::prelude::*;

pub const CLAIMS: &[Claim] = &[
    claim! { an_unloadable_driver_is_an_old_one: Documented(api: cudaDriverGetVersion);
        "With no driver, the driver's version is 0. Only observed: when `libcuda.so.1` cannot be loaded, calls give `cudaErrorInsufficientDriver` as for an old driver."
        [cudaGetDeviceCount, cudaDriverGetVersion] {
        as_child(|()| {
            expect!(cudaGetDeviceCount(&mut 0) => cudaErrorInsufficientDriver);
            expect!(get!(out => cudaDriverGetVersion(out)) => 0);
        });
        expect!(cudaGetDeviceCount(&mut 0) => cudaSuccess);
        let folder = folder();
        std::fs::write(folder.path().join("libcuda.so.1"), "no library").expect("a new folder");
        let others = std::env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
        let path = std::env::join_paths([folder.path().to_owned()].into_iter().chain(std::env::split_paths(&others)));
        wait_for(child(&()).env("LD_LIBRARY_PATH", path.expect("they were joined before")));
    }},
    claim! { a_forked_child_cannot_use_cuda: Observed, pitfall;
        "Even `cudaGetDeviceCount` before a `fork` leaves the child unable to use CUDA."
        [cudaGetDeviceCount, cudaMalloc] {
        let allocate_in_a_fork = |expected| {
            if libc::fork() == 0 {
                expect!(cudaMalloc(&mut null_mut(), 4) => expected);
                libc::_exit(0);
            }
            libc::wait(null_mut());
        };
        allocate_in_a_fork(cudaSuccess);
        get!(out => cudaGetDeviceCount(out));
        allocate_in_a_fork(cudaErrorInitializationError);
    }},
    claim! { exec_after_fork_starts_afresh: Observed;
        "A forked child that calls `exec` can use CUDA, and the parent's memory is unharmed."
        [cudaMalloc] {
        as_child(|()| expect!(cudaMalloc(&mut null_mut(), INT) => cudaSuccess));
        let d = device(INT);
        ok!(launch!(store<<<1, 1>>>(d, 5)));
        // With this hook, the standard library forks.
        wait_for(child(&()).pre_exec(|| Ok(())));
        expect!(read(d) => 5);
    }},
    claim! { freeing_at_exit_depends_on_order: Documented(manual: INITIALIZATION), pitfall;
        "Calling CUDA at exit, after `main`, is undefined. Only observed: `cudaFree` works in a thread-local's drop and in an `atexit` handler registered after CUDA started, but gives `cudaErrorCudartUnloading` in one registered before."
        [cudaFree] {
        struct Buffer(*mut c_void);
        impl Drop for Buffer {
            fn drop(&mut self) {
                let in_a_drop = unsafe { call!(cudaFree(self.0)) };
                expect!(in_a_drop => cudaSuccess);
            }
        }
        thread_local!(static BUFFER: Buffer = Buffer(device(INT)));
        static LATE: std::sync::OnceLock<usize> = std::sync::OnceLock::new();
        extern "C" fn late() {
            let registered_late = unsafe { call!(cudaFree(*LATE.wait() as _)) };
            expect!(registered_late => cudaSuccess);
        }
        extern "C" fn early() {
            let registered_early = unsafe { call!(cudaFree(null_mut())) };
            expect!(registered_early => cudaErrorCudartUnloading);
        }
        as_child(|()| {
            libc::atexit(early);
            BUFFER.with(|_| LATE.get_or_init(|| device(INT) as usize));
            libc::atexit(late);
            libc::exit(0);
        });
        wait_for(&mut child(&()));
    }},
    claim! { printf_appears_by_a_synchronisation: Documented(manual: PRINTF);
        "What a kernel prints with `printf` is kept in a buffer, and appears on the host at a synchronisation or a blocking `cudaMemcpy`."
        [cudaDeviceSynchronize, cudaStreamSynchronize, cudaMemcpy] {
        as_child(|way: u8| {
            let (d, host) = (device(INT), pageable(INT, 0));
            greet_and(|| match way {
                0 => ok!(cudaDeviceSynchronize()),
                1 => ok!(cudaStreamSynchronize(LEGACY)),
                _ => ok!(cudaMemcpy(host, d, INT, cudaMemcpyDeviceToHost)),
            });
        });
        expect!([0_u8, 1, 2].map(|way| greets(&mut child(&way))) => [true; 3]);
    }},
    claim! { printf_waits_for_a_synchronisation: Documented(manual: PRINTF);
        "What a kernel prints can be lost if the process ends before a synchronisation, even though the kernel has run."
        [cudaDeviceSynchronize] {
        as_child(|synchronises: bool| greet_and(|| if synchronises { ok!(cudaDeviceSynchronize()) }));
        // The child races the driver's own flush, so one loss in ten tries shows the claim.
        let is_ever_lost = (0..10).any(|_| !greets(&mut child(&false)));
        expect!(is_ever_lost => true);
        expect!(greets(&mut child(&true)) => true);
    }},
    claim! { printf_can_appear_by_itself: Contradicts(manual: PRINTF);
        "What a kernel prints can also appear with no further CUDA call, if the process lives for another second."
        [cudaLaunchKernel] {
        as_child(|()| greet_and(|| std::thread::sleep(PATIENCE)));
        let is_ever_printed = (0..5).any(|_| greets(&mut child(&())));
        expect!(is_ever_printed => true);
    }},
];

/// Runs a kernel that prints, sees it finish without calling CUDA, does `then`, and flushes C's output.
fn greet_and(then: impl FnOnce()) {
    let done = pinned(INT, 0);
    // SAFETY: the flag is a pinned int that is never freed.
    unsafe {
        ok!(launch!(greet<<<1, 1>>>(done)));
        await_flag(done);
        then();
        libc::fflush(null_mut());
    }
}

/// Whether a child prints the kernel's text.
fn greets(child: &mut std::process::Command) -> bool {
    output_of(child).contains("Hello from the device")
}
