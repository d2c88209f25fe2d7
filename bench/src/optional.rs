//! What the jump costs through which a program calls one of NVIDIA's libraries.

use std::ffi::c_int;
use std::hint::black_box;
use std::time::Instant;

use crate::driver::{CUDA_SUCCESS, CUresult, cuDriverGetVersion, has_cuda};
use crate::table;

const ROUNDS: usize = 31;
const CALLS: usize = 1_000_000;

type Function = unsafe extern "C" fn(*mut c_int) -> CUresult;

pub fn run() -> Result<(), String> {
    if !has_cuda() {
        return Err("there is no driver".to_owned());
    }
    // SAFETY: the driver is loaded, and its function has this type. A linked call would go through
    // such a pointer too.
    let direct: Function = unsafe {
        let library = libc::dlopen(c"libcuda.so.1".as_ptr(), libc::RTLD_LAZY);
        std::mem::transmute(libc::dlsym(library, c"cuDriverGetVersion".as_ptr()))
    };
    let seconds = table::interleave(2, ROUNDS, |contender| match contender {
        // SAFETY: the output is a live local.
        0 => time(|version| unsafe { black_box(direct)(version) }),
        _ => time(|version| unsafe { cuDriverGetVersion(version) }),
    });
    table::print(
        "`cuDriverGetVersion`",
        &["Direct", "`optional_library`"],
        &seconds,
        table::seconds,
    );
    Ok(())
}

fn time(call: impl Fn(&mut c_int) -> CUresult) -> f64 {
    let (mut version, start) = (0, Instant::now());
    for _ in 0..CALLS {
        assert!(call(&mut version) == CUDA_SUCCESS);
    }
    start.elapsed().as_secs_f64() / CALLS as f64
}
