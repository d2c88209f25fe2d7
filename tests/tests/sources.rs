//! Files given to `source`, on the GPU. They take a while to compile, hence the feature `sources`.

#[macro_use]
mod common;

use std::ffi::{c_char, c_void};
use std::ptr::null_mut;

use cuda_sys::*;

use crate::common::results;

mod program {
    include!(concat!(env!("OUT_DIR"), "/program.rs"));
    use super::prepare;
}
mod nested {
    include!(concat!(env!("OUT_DIR"), "/nested.rs"));
}
use program::cpp_slices::*;
use program::*;

fn main() -> std::process::ExitCode {
    common::run(
        tests![declarations_are_those_of_the_target],
        tests![
            static_kernels_get_initialisers_bitfields_and_templates,
            instances_launch_and_have_addresses,
            variables_of_each_space_are_shared_with_kernels,
            main_and_thrust_code_are_callable,
            rust_and_cpp_call_each_other_about_an_object_with_device_memory,
            kernels_of_one_name_in_three_libraries_each_run_their_own,
            random_argument_lists_are_echoed,
        ],
    )
}

fn declarations_are_those_of_the_target() {
    #[allow(dead_code)]
    mod target {
        include!(concat!(env!("OUT_DIR"), "/target.rs"));
    }
    use target::*;
    let (layout, all_ones, kind) =
        if cfg!(target_arch = "aarch64") { ([16, 8], 255, 7) } else { ([5, 1], -1, -1) };
    let (mut in_c, mut packet) = ([0; 2], Packet::default());
    packet.set_kind(7);
    unsafe {
        sizes(in_c.as_mut_ptr());
        assert_eq!([kind_of(packet), packet.kind().into()], [kind; 2]);
        let large = widen(Floats { x: 1., y: 2., z: 3. }, !0);
        assert_eq!(large.words, [1, 2, 3, all_ones.into()]);
    }
    let in_rust = [size_of::<Packet>(), align_of::<Packet>()];
    assert_eq!((in_c, in_rust, ALL_ONES), (layout, layout, all_ones));
    let text = include_str!(concat!(env!("OUT_DIR"), "/target.rs"));
    assert_eq!(text.contains("`Disputed` (cuda/target.cu"), cfg!(target_arch = "aarch64"));
}

fn static_kernels_get_initialisers_bitfields_and_templates() {
    let mut options = Options::default();
    options.set_fast(1);
    options.set_shift(-3);
    let vec = Vec_float_4 { v: [0., 0., 0., 0.5] };
    assert_eq!(results(|out| unsafe { launch!(configure<<<1, 1>>>(out, options, vec)) }), [8.5]);
}

fn instances_launch_and_have_addresses() {
    fn run<T: Copy>(value: T) -> [f64; 1]
    where
        (): times<T, 2>,
    {
        results(|out| unsafe { launch!(times::<T, 2><<<1, 1>>>(out, value)) })
    }
    assert_eq!([run(1.5_f32), run(-4_i16)], [[3.], [-8.]]);
    assert_eq!(results(|out| unsafe { launch!(sign_Minus<<<1, 1>>>(out)) }), [-1.]);
    let mut attributes = cudaFuncAttributes::default();
    unsafe { ok!(cudaFuncGetAttributes(&mut attributes, times::<f32, 2>() as *const c_void)) };
    assert!(attributes.numRegs > 0);
}

fn variables_of_each_space_are_shared_with_kernels() {
    let mut value = 100;
    unsafe {
        let pointer = (&raw mut value).cast();
        ok!(cudaMemcpyToSymbol(offset().cast(), pointer, 4, 0, cudaMemcpyHostToDevice));
        ok!(launch!(count<<<1, 1>>>()));
        ok!(cudaMemcpyFromSymbol(pointer, total().cast(), 4, 0, cudaMemcpyDeviceToHost));
        assert_eq!((value, *seen()), (106, 6));
    }
}

fn main_and_thrust_code_are_callable() {
    unsafe {
        assert_eq!([c_main(1, null_mut()), c_main(4, null_mut())], [0, 8]);
        results::<3>(|out| {
            ok!(launch!(times::<f32, 2><<<1, 1>>>(out, 1.0)));
            ok!(launch!(times::<f32, 2><<<1, 1>>>(out.add(2), 2.5)));
            assert_eq!(sum(out, 3), 7.0);
            cudaSuccess
        });
    }
}

fn kernels_of_one_name_in_three_libraries_each_run_their_own() {
    use cuda_sys_test_library::nested as other;
    let kernels =
        [scale, other::scale, nested::scale, other::scale_from_kernel, nested::scale_from_kernel];
    let scaled = kernels.map(|kernel| unsafe {
        let mut x: *mut i32 = null_mut();
        ok!(cudaMallocHost((&raw mut x).cast(), 4));
        *x = 10;
        ok!(launch!(kernel<<<1, 1>>>(x)));
        ok!(cudaDeviceSynchronize());
        let scaled = *x;
        ok!(cudaFreeHost(x.cast()));
        scaled
    });
    assert_eq!(scaled, [20, 30, 50, 30, 50]);
}

/// A value of random bytes. Those of each `(offset, size)` are added to `sent`.
fn random<T>(sent: &mut Vec<u8>, numbers: &[(usize, usize)]) -> T {
    let mut rng = fastrand::Rng::with_seed(sent.len() as u64);
    let bytes: Vec<u8> = (0..size_of::<T>()).map(|_| rng.u8(..)).collect();
    sent.extend(numbers.iter().flat_map(|&(at, size)| &bytes[at..at + size]));
    // The generated types have no field for which some bytes are invalid.
    unsafe { bytes.as_ptr().cast::<T>().read_unaligned() }
}

fn echoes(kernel: usize, sent: Vec<u8>, launch: impl FnOnce(*mut c_char) -> cudaError_t) {
    let received = results::<256>(|out| launch(out.cast())).map(f64::to_ne_bytes);
    assert_eq!(received.as_flattened()[..sent.len()], sent, "echo{kernel}");
}

fn random_argument_lists_are_echoed() {
    mod echo {
        include!(concat!(env!("OUT_DIR"), "/echo.rs"));
    }
    use echo::*;
    let checked = unsafe { include!(concat!(env!("OUT_DIR"), "/echo_test.rs")) };
    assert!(checked >= 25, "only {checked} kernels were confirmed");
}

/// Only C++ calls this, which link-time optimisation in the bundle does not see.
///
/// # Safety
///
/// `buffer` must be alive, and not empty.
unsafe fn prepare(buffer: *mut Buffer, options: Options) -> Vec_float_4 {
    unsafe { set_first::<f32>(buffer, options.steps as _) };
    Vec_float_4 { v: [0., 0., 0., 0.5] }
}

fn rust_and_cpp_call_each_other_about_an_object_with_device_memory() {
    unsafe {
        let buffer = Buffer::new(std_vector_double::from_slice(&[1., 2., 3.]).this());
        assert_eq!([buffer.total(), prepared_total(buffer.this())], [6., 25.5]);

        let (data, mut attributes) = (buffer.data, cudaPointerAttributes::default());
        drop(buffer);
        assert_eq!(cudaPointerGetAttributes(&mut attributes, data.cast()), cudaSuccess);
        assert_eq!(attributes.type_, cudaMemoryTypeUnregistered);
    }
}
