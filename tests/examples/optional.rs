//! Calls the driver as an optional library. `.ci/targets` runs it on Arm, with `cuda/driver.c` for a driver.

use std::ptr::null_mut;

include!(concat!(env!("OUT_DIR"), "/optional.rs"));

fn main() {
    if !has_cuda() {
        return println!("no driver");
    }
    // SAFETY: the driver refuses a null handle.
    let statuses = unsafe {
        let launch =
            cuLaunchKernel(null_mut(), 1, 2, 3, 4, 5, 6, 7, null_mut(), null_mut(), null_mut());
        [launch, cuTexRefSetMipmapLevelBias(null_mut(), 2.5)]
    };
    println!("{statuses:?}");
}
