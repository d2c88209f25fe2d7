//! Ends the program when a CUDA call fails.

use std::ffi::CStr;
use std::process::exit;

use cuda_sys::*;

/// Exits unless the call succeeds.
macro_rules! check {
    ($call:expr) => {
        match $call {
            cudaSuccess => {}
            status => $crate::helper::check::fail(file!(), line!(), stringify!($call), status),
        }
    };
}

/// Whether a query returns `cudaErrorNotReady`. Exits if it fails in any other way.
macro_rules! pending {
    ($call:expr) => {
        match $call {
            cudaSuccess => false,
            cudaErrorNotReady => true,
            status => $crate::helper::check::fail(file!(), line!(), stringify!($call), status),
        }
    };
}

pub fn fail(file: &str, line: u32, call: &str, status: cudaError_t) -> ! {
    // SAFETY: for any value, the runtime returns a static, terminated string.
    let name = unsafe { CStr::from_ptr(cudaGetErrorName(status)) }.to_string_lossy();
    let call = call.split_whitespace().collect::<Vec<_>>().join(" ");
    eprintln!("{file}:{line}: {call} failed with {name} ({})", status.0);
    if let Some(remedy) = remedy(status) {
        eprintln!("{remedy}");
    }
    exit(1)
}

fn remedy(status: cudaError_t) -> Option<String> {
    let runtime = version(CUDART_VERSION);
    Some(match status {
        // The runtime gives the same status for no driver as for an old one.
        cudaErrorInsufficientDriver | cudaErrorCallRequiresNewerDriver => match driver_version() {
            0 => "No NVIDIA driver is installed: install one, or run this on a machine with an NVIDIA GPU.".into(),
            driver => format!(
                "The driver supports CUDA {}, too old for this CUDA {runtime} build: update it, or rebuild with CUDA_PATH set to an older toolkit.",
                version(driver)
            ),
        },
        cudaErrorStubLibrary => {
            "A stub was loaded in place of the NVIDIA driver: take the `stubs` folder out of LD_LIBRARY_PATH.".into()
        }
        cudaErrorNoDevice => {
            "No GPU is visible: check that `nvidia-smi` lists one and that CUDA_VISIBLE_DEVICES does not hide it.".into()
        }
        cudaErrorInvalidDevice => {
            "That device number is out of range: `nvidia-smi -L` lists the GPUs, numbered from 0; or leave out --device.".into()
        }
        cudaErrorNoKernelImageForDevice => {
            "This build has no code for this GPU: rebuild with CUDAARCHS unset, or set to the GPU's compute capability (90 for 9.0).".into()
        }
        cudaErrorUnsupportedPtxVersion => format!(
            "The PTX from CUDA {runtime} is too new for this driver: update the driver, or rebuild with CUDAARCHS set to the GPU's compute capability (90 for 9.0)."
        ),
        _ => return None,
    })
}

/// 0 if there is no driver.
fn driver_version() -> i32 {
    let mut version = 0;
    // SAFETY: the pointer is to a live local. On failure it stays 0.
    let _ = unsafe { cudaDriverGetVersion(&mut version) };
    version
}

fn version(number: i32) -> String {
    format!("{}.{}", number / 1000, number % 1000 / 10)
}
