//! The Rust forms of the headers' inline functions, against the real ones in `cuda/inline.cu`.

use std::ffi::{CString, c_void};
use std::fmt::Debug;

use cuda_sys::*;

use crate::fixtures::*;

pub fn constructors_match_the_real_ones() {
    fn check<T: Default + Debug>(made: T) {
        let name = CString::new(std::any::type_name::<T>().rsplit("::").next().unwrap()).unwrap();
        let mut real = T::default();
        assert!(unsafe { real_make(name.as_ptr(), (&raw mut real).cast()) }, "{name:?}");
        assert_eq!(format!("{made:?}"), format!("{real:?}"));
    }
    macro_rules! check {
        ($arguments:tt: $($make:ident)*) => { $(check($make $arguments);)* };
    }
    check!((1 as _): make_char1 make_uchar1 make_short1 make_ushort1 make_int1 make_uint1 make_long1
        make_ulong1 make_longlong1 make_ulonglong1 make_float1 make_double1);
    check!((1 as _, 2 as _): make_char2 make_uchar2 make_short2 make_ushort2 make_int2 make_uint2
        make_long2 make_ulong2 make_longlong2 make_ulonglong2 make_float2 make_double2);
    check!((1 as _, 2 as _, 3 as _): make_char3 make_uchar3 make_short3 make_ushort3 make_int3
        make_uint3 make_long3 make_ulong3 make_longlong3 make_ulonglong3 make_float3 make_double3
        make_cudaPos make_cudaExtent);
    check!((1 as _, 2 as _, 3 as _, 4 as _): make_char4 make_uchar4 make_short4 make_ushort4 make_int4
        make_uint4 make_long4 make_ulong4 make_longlong4 make_ulonglong4 make_float4 make_double4
        make_cudaPitchedPtr);
    #[cfg(cuda_ge_13_0)]
    check!((1 as _, 2 as _, 3 as _, 4 as _): make_long4_16a make_long4_32a make_ulong4_16a
        make_ulong4_32a make_longlong4_16a make_longlong4_32a make_ulonglong4_16a make_ulonglong4_32a
        make_double4_16a make_double4_32a);
}

pub fn channel_descriptors_match_the_real_ones() {
    let check = |name: &str, made: cudaChannelFormatDesc| {
        let mut real = cudaChannelFormatDesc::default();
        assert!(unsafe { real_channel(CString::new(name).unwrap().as_ptr(), &mut real) }, "{name}");
        assert_eq!(format!("{made:?}"), format!("{real:?}"), "{name}");
    };
    macro_rules! check {
        ($($texel:ident)*; $($named:ident)*) => {
            $(check(stringify!($texel), cudaCreateChannelDescOf::<$texel>());)*
            $(check(stringify!($named), $named());)*
        };
    }
    check!(i8 char1 char2 char4 u8 uchar1 uchar2 uchar4 i16 short1 short2 short4 u16 ushort1 ushort2
        ushort4 i32 int1 int2 int4 u32 uint1 uint2 uint4 f32 float1 float2 float4;
        cudaCreateChannelDescHalf cudaCreateChannelDescHalf1 cudaCreateChannelDescHalf2
        cudaCreateChannelDescHalf4 cudaCreateChannelDescNV12);
}

pub fn occupancy_matches_the_real_templates() {
    let funcs = [
        twenty as *const c_void,
        bounded as *const c_void,
        std::ptr::null(),
        real_make as *const c_void,
    ];
    let mut answers = std::collections::BTreeSet::new();
    for func in funcs {
        for bytes in [0, 1, 48, 100, 700, 20_000, 48 << 10, 1 << 20] {
            for limit in [-1, 0, 1, 31, 32, 100, 333, 768, 1000, 5000] {
                for (form, flags) in [(0, 0), (1, 0), (1, 1), (1, 64), (2, 0), (3, 0), (3, 1)] {
                    answers.insert(compare_occupancy(form, func, bytes, limit, flags));
                }
            }
        }
    }
    assert!(answers.len() > 10, "{answers:?}");
    let _ = unsafe { cudaGetLastError() };
}

fn compare_occupancy(
    form: i32,
    func: *const c_void,
    bytes: usize,
    limit: i32,
    flags: u32,
) -> [i32; 2] {
    let (mut ours, mut real) = ([-7; 2], [-7; 2]);
    let [grid, block] = &mut ours;
    let per_thread = |threads| bytes * threads as usize;
    unsafe {
        let status = match form {
            0 => cudaOccupancyMaxPotentialBlockSize(grid, block, func, bytes, limit),
            1 => {
                cudaOccupancyMaxPotentialBlockSizeWithFlags(grid, block, func, bytes, limit, flags)
            }
            2 => {
                cudaOccupancyMaxPotentialBlockSizeVariableSMem(grid, block, func, per_thread, limit)
            }
            _ => cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(
                grid, block, func, per_thread, limit, flags,
            ),
        };
        let [grid, block] = &mut real;
        let real_status = real_occupancy(form, grid, block, func, bytes, limit, flags);
        assert_eq!(
            (status, ours),
            (real_status, real),
            "form {form}, {func:?}, {bytes} bytes, limit {limit}, flags {flags}"
        );
    }
    ours
}
