//! Error checking and the choice of a GPU, under the names that C programs know from the `helper_cuda.h`
//! of NVIDIA's samples. The code is written anew. It needs the feature `helper`, and `std`.
//!
//! ```no_run
//! use cuda_sys::helper_cuda::{Status, checkCudaErrors, findCudaDevice};
//! use cuda_sys::*;
//!
//! fn main() -> Result<(), cudaError_t> {
//!     // Obeys `--device=N`, or else chooses the fastest GPU.
//!     findCudaDevice(std::env::args());
//!     // If the call fails, this prints why and exits.
//!     checkCudaErrors!(unsafe { cudaDeviceSynchronize() });
//!     // This returns the error instead.
//!     unsafe { cudaDeviceSynchronize() }.result()
//! }
//! ```

mod device;
mod remedies;

use std::io::{self, Write};
use std::panic::Location;
use std::prelude::rust_2024::*;
use std::{format, process, vec};

pub use device::findCudaDevice;

#[doc(inline)]
pub use crate::__checkCudaErrors as checkCudaErrors;
use crate::__private::Code;

/// What a CUDA call returns: a [`cudaError_t`](crate::cudaError_t), or the status of a library that
/// `cuda-sys-build` has declared, such as `cublasStatus_t`. Import it to get [`result`](Self::result).
pub trait Status: Code {
    /// Returns `Ok(())` for success, and any other status as the error, so that `?` works.
    ///
    /// ```
    /// use cuda_sys::helper_cuda::Status;
    /// use cuda_sys::*;
    ///
    /// assert_eq!(cudaSuccess.result(), Ok(()));
    /// assert_eq!(cudaErrorNotReady.result(), Err(cudaErrorNotReady));
    /// ```
    fn result(self) -> Result<(), Self> {
        if self.code() == 0 { Ok(()) } else { Err(self) }
    }

    #[doc(hidden)]
    #[track_caller]
    fn __check(self, call: &str) {
        if self.code() != 0 {
            fail(self, call);
        }
    }
}

#[cold]
#[track_caller]
fn fail(status: impl Code, call: &str) -> ! {
    let call = Vec::from_iter(call.split_whitespace()).join(" ");
    let mut lines = vec![format!("{call} failed with {status:?} ({})", status.code())];
    // Another library's call may have failed without the driver, whose log is then stale.
    let is_drivers = format!("{status:?}").starts_with("CUDA_ERROR_");
    if is_drivers || status.of_runtime().is_some() {
        lines.extend(remedies::drivers_reason());
    }
    lines.extend(status.of_runtime().and_then(remedies::remedy));
    exit_with(1, &lines.join("\n"))
}

/// Prints the caller's file and line with the message, and ends the program.
#[track_caller]
fn exit_with(code: i32, message: &str) -> ! {
    let place = Location::caller();
    // The test harness holds back what `eprintln!` prints until the test ends, which it never does.
    let _ = writeln!(io::stderr(), "{}:{}: {message}", place.file(), place.line());
    process::exit(code)
}

impl<T: Code> Status for T {}

/// Ends the program if a CUDA call fails.
///
/// ```no_run
/// use cuda_sys::helper_cuda::checkCudaErrors;
/// use cuda_sys::*;
///
/// unsafe { checkCudaErrors!(cudaSetDevice(0)) };
/// ```
///
/// It takes any expression that gives a [`Status`](crate::helper_cuda::Status). Unless that is success, it
/// prints the file, the line, the call's text and the status to stderr, and exits with code 1. No
/// destructors run, and in a `#[test]` the other tests end too. For the runtime and the driver API, it
/// also prints the driver's own reason and a remedy, where there are any.
///
/// The macro is not unsafe itself, so an unsafe call in it still needs an `unsafe` block.
#[doc(hidden)]
#[macro_export]
macro_rules! __checkCudaErrors {
    ($call:expr $(,)?) => {
        $crate::helper_cuda::Status::__check($call, ::core::stringify!($call))
    };
}

/// Ends the program unless `status` is success, as [`checkCudaErrors!`] does.
///
/// ```
/// use cuda_sys::helper_cuda::checkCudaErrors;
///
/// checkCudaErrors(cuda_sys::cudaSuccess);
/// ```
///
/// This form is written exactly as in C. It prints the caller's file and line, but only the macro can
/// print the text of the call too.
#[track_caller]
pub fn checkCudaErrors(status: impl Status) {
    status.__check("a call");
}
