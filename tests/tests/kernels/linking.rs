//! Kernels that live in another crate or another shared object.

use std::env;
use std::ffi::{CString, c_void};
use std::process::{Command, ExitCode};

use cuda_sys::*;
use cuda_sys_test_library::{result, store_triple};

pub const START_ONLY: &str = "--start-only";

/// This program's part in `cuda_does_not_start_before_main`.
pub fn report_driver_search() -> ExitCode {
    eprintln!("in main");
    std::hint::black_box([result(), crate::listed::declared::total()]);
    ExitCode::SUCCESS
}

/// Starting CUDA means looking for the driver, which the loader can report even if there is none.
pub fn cuda_does_not_start_before_main() {
    let output = Command::new(env::current_exe().unwrap())
        .arg(START_ONLY)
        .env("LD_DEBUG", "libs")
        .output()
        .unwrap();
    let log = String::from_utf8_lossy(&output.stderr);
    let (before, after) = log.split_once("in main").expect("main ran");
    assert!(!before.contains("libcuda.so") && after.contains("libcuda.so"), "{log}");
}

pub fn a_librarys_relocatable_kernel_writes_a_managed_variable() {
    unsafe {
        assert_eq!(*result(), -1);
        ok!(launch!(store_triple<<<1, 1>>>(14)));
        ok!(cudaDeviceSynchronize());
        assert_eq!(*result(), 42);
    }
}

pub fn a_cdylibs_kernel_runs() {
    let path = crate::common::built(
        env::current_exe()
            .unwrap()
            .parent()
            .unwrap()
            .with_file_name("examples")
            .join("libplugin.so"),
    );
    unsafe {
        let plugin =
            libc::dlopen(CString::new(path.to_str().unwrap()).unwrap().as_ptr(), libc::RTLD_NOW);
        assert!(
            !plugin.is_null(),
            "cannot load {path:?}; `cargo test` builds it only without `--test`"
        );
        let symbol = libc::dlsym(plugin, c"triple_on_gpu".as_ptr());
        let triple =
            std::mem::transmute::<*mut c_void, Option<unsafe extern "C" fn(i32) -> i32>>(symbol);
        assert_eq!(triple.unwrap()(5), 15);
    }
}
