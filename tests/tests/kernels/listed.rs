//! What Rust gets through `header`, `CUDA_SYS_KERNEL` and `CUDA_SYS_VARIABLE`.

use cuda_sys::*;

pub mod declared {
    include!(concat!(env!("OUT_DIR"), "/listed.rs"));
}

pub fn what_a_header_and_the_two_macros_list_runs() {
    use declared::{Step, advance, double_and_add, total};
    unsafe {
        assert_eq!(*total(), 1);
        ok!(launch!(advance<<<1, 1>>>(Step { size: 3, count: 6 })));
        ok!(launch!(double_and_add<<<1, 1>>>(4)));
        ok!(cudaDeviceSynchronize());
        assert_eq!(*total(), 42);
    }
}
