//! What Rust gets through `file`, with `header` and `instance`.

use cuda_sys::*;

pub mod declared {
    include!(concat!(env!("OUT_DIR"), "/listed.rs"));
}

pub fn what_a_header_and_an_instance_give_of_a_file_runs() {
    use declared::{Step, advance, multiply_add, total};
    unsafe {
        assert_eq!(*total(), 1);
        ok!(launch!(advance<<<1, 1>>>(Step { size: 3, count: 6 })));
        ok!(launch!(multiply_add::<2><<<1, 1>>>(4)));
        ok!(cudaDeviceSynchronize());
        assert_eq!(*total(), 42);
    }
}
