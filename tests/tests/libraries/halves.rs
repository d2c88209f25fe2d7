//! The conversions of the feature `half`, against NVIDIA's own.

use std::fmt::Debug;
use std::ops::RangeInclusive;
use std::ptr::null_mut;

use cuda_sys::cuda_bf16::{self, *};
use cuda_sys::cuda_fp16::{self, *};
use cuda_sys::helper_cuda::Status;
use cuda_sys::*;

mod c {
    include!(concat!(env!("OUT_DIR"), "/halves.rs"));
}

/// A result's bytes, which tell NaNs and zeros apart.
fn bytes<T: Copy>(value: &T) -> &[u8] {
    // SAFETY: no type that is compared has padding.
    unsafe { std::slice::from_raw_parts(std::ptr::from_ref(value).cast(), size_of::<T>()) }
}

fn assert_same<T: Copy + Debug>(name: &str, input: impl Debug, ours: T, theirs: T) {
    assert!(bytes(&ours) == bytes(&theirs), "{name}({input:?}) is {ours:?}, not {theirs:?}");
}

/// Compares each Rust function with the C function after it, on each of the inputs.
macro_rules! compare {
    ($arguments:tt in $inputs:expr; $($ours:path = $theirs:ident),* $(,)?) => {
        #[allow(unused_parens)]
        for $arguments in $inputs {
            $(assert_same(stringify!($ours), $arguments, ($ours) $arguments, unsafe { c::$theirs $arguments });)*
        }
    };
}

fn all_bits() -> RangeInclusive<u16> {
    0..=u16::MAX
}

/// Every number of both types, each point halfway between two, and the neighbours of all those.
fn floats() -> Vec<f32> {
    let halves = all_bits().map(|bits| ::half::f16::from_bits(bits).to_f32());
    let halfway = halves.clone().zip(halves.clone().skip(1)).map(|(a, b)| (a + b) / 2.0);
    let of_bfloat16 = (0..1 << 17).map(|bits: u32| f32::from_bits(bits << 15));
    let all = halves.chain(halfway).chain(of_bfloat16).chain([65520.0, -65520.0]);
    all.flat_map(|x| [x.next_down(), x, x.next_up()]).collect()
}

fn doubles() -> Vec<f64> {
    let all = floats().into_iter().map(f64::from).chain([1e300, -1e300, 1e-300, -1e-300]);
    all.flat_map(|x| [x.next_down(), x, x.next_up()]).collect()
}

/// Those around the whole numbers of `floats`. Casts make the other integer types of them.
fn integers() -> Vec<u64> {
    let whole = floats().into_iter().filter(|x| x.fract() == 0.0 && x.abs() < 2e19);
    whole.flat_map(|x| [-1, 0, 1].map(|step| (x as i128 + step) as u64)).collect()
}

pub fn half_conversions_equal_those_of_c() {
    let (floats, integers) = (floats(), integers());
    let ones = || all_bits().map(|__x| __half { __x });
    let twos = || ones().map(|x| __half2 { x, y: __half { __x: !x.__x } });
    compare!((a) in ones();
        __half2float = c__half2float, __half2half2 = c__half2half2,
        __half_as_short = c__half_as_short, __half_as_ushort = c__half_as_ushort,
        __half2char_rz = c__half2char_rz, __half2uchar_rz = c__half2uchar_rz,
        __half2short_rz = c__half2short_rz, __half2ushort_rz = c__half2ushort_rz,
        __half2int_rz = c__half2int_rz, __half2uint_rz = c__half2uint_rz,
        __half2ll_rz = c__half2ll_rz, __half2ull_rz = c__half2ull_rz,
    );
    compare!((a) in twos();
        __half22float2 = c__half22float2, __low2half = c__low2half, __low2half2 = c__low2half2,
        __high2half = c__high2half, __high2half2 = c__high2half2,
        cuda_fp16::__low2float = c__low2float___half2, cuda_fp16::__high2float = c__high2float___half2,
        cuda_fp16::__lowhigh2highlow = c__lowhigh2highlow___half2,
    );
    compare!((a, b) in ones().zip(ones().skip(1));
        make_half2 = cmake_half2, __halves2half2 = c__halves2half2,
    );
    compare!((a, b) in twos().zip(twos().skip(1));
        __lows2half2 = c__lows2half2, __highs2half2 = c__highs2half2,
    );
    compare!((a) in floats.iter().copied();
        __float2half = c__float2half, __float2half2_rn = c__float2half2_rn,
        __float2half_rn = c__float2half_rn, __float2half_rz = c__float2half_rz,
        __float2half_rd = c__float2half_rd, __float2half_ru = c__float2half_ru,
    );
    compare!((a, b) in floats.iter().map(|&x| (x, -x));
        __floats2half2_rn = c__floats2half2_rn,
    );
    compare!((a) in floats.iter().map(|&x| make_float2(x, -x));
        __float22half2_rn = c__float22half2_rn,
    );
    compare!((a) in doubles();
        __double2half = c__double2half,
    );
    compare!((a) in i16::MIN..=i16::MAX;
        __short_as_half = c__short_as_half, __short2half_rn = c__short2half_rn,
        __short2half_rz = c__short2half_rz, __short2half_rd = c__short2half_rd,
        __short2half_ru = c__short2half_ru,
    );
    compare!((a) in all_bits();
        __ushort_as_half = c__ushort_as_half, __ushort2half_rn = c__ushort2half_rn,
        __ushort2half_rz = c__ushort2half_rz, __ushort2half_rd = c__ushort2half_rd,
        __ushort2half_ru = c__ushort2half_ru,
    );
    compare!((a) in integers.iter().map(|&n| n as i32);
        __int2half_rn = c__int2half_rn, __int2half_rz = c__int2half_rz,
        __int2half_rd = c__int2half_rd, __int2half_ru = c__int2half_ru,
    );
    compare!((a) in integers.iter().map(|&n| n as u32);
        __uint2half_rn = c__uint2half_rn, __uint2half_rz = c__uint2half_rz,
        __uint2half_rd = c__uint2half_rd, __uint2half_ru = c__uint2half_ru,
    );
    compare!((a) in integers.iter().map(|&n| n as i64);
        __ll2half_rn = c__ll2half_rn, __ll2half_rz = c__ll2half_rz, __ll2half_rd = c__ll2half_rd,
        __ll2half_ru = c__ll2half_ru,
    );
    compare!((a) in integers;
        __ull2half_rn = c__ull2half_rn, __ull2half_rz = c__ull2half_rz,
        __ull2half_rd = c__ull2half_rd, __ull2half_ru = c__ull2half_ru,
    );
}

pub fn bfloat16_conversions_equal_those_of_c() {
    let (floats, integers) = (floats(), integers());
    let ones = || all_bits().map(|__x| __nv_bfloat16 { __x });
    let twos = || ones().map(|x| __nv_bfloat162 { x, y: __nv_bfloat16 { __x: !x.__x } });
    compare!((a) in ones();
        __bfloat162float = c__bfloat162float, __bfloat162bfloat162 = c__bfloat162bfloat162,
        __bfloat16_as_short = c__bfloat16_as_short, __bfloat16_as_ushort = c__bfloat16_as_ushort,
        __bfloat162char_rz = c__bfloat162char_rz, __bfloat162uchar_rz = c__bfloat162uchar_rz,
        __bfloat162short_rz = c__bfloat162short_rz, __bfloat162ushort_rz = c__bfloat162ushort_rz,
        __bfloat162int_rz = c__bfloat162int_rz, __bfloat162uint_rz = c__bfloat162uint_rz,
        __bfloat162ll_rz = c__bfloat162ll_rz, __bfloat162ull_rz = c__bfloat162ull_rz,
    );
    compare!((a) in twos();
        __bfloat1622float2 = c__bfloat1622float2, __low2bfloat16 = c__low2bfloat16,
        __low2bfloat162 = c__low2bfloat162, __high2bfloat16 = c__high2bfloat16,
        __high2bfloat162 = c__high2bfloat162, cuda_bf16::__low2float = c__low2float___nv_bfloat162,
        cuda_bf16::__high2float = c__high2float___nv_bfloat162,
        cuda_bf16::__lowhigh2highlow = c__lowhigh2highlow___nv_bfloat162,
    );
    compare!((a, b) in ones().zip(ones().skip(1));
        make_bfloat162 = cmake_bfloat162, __halves2bfloat162 = c__halves2bfloat162,
    );
    compare!((a, b) in twos().zip(twos().skip(1));
        __lows2bfloat162 = c__lows2bfloat162, __highs2bfloat162 = c__highs2bfloat162,
    );
    compare!((a) in floats.iter().copied();
        __float2bfloat16 = c__float2bfloat16, __float2bfloat162_rn = c__float2bfloat162_rn,
        __float2bfloat16_rn = c__float2bfloat16_rn, __float2bfloat16_rz = c__float2bfloat16_rz,
        __float2bfloat16_rd = c__float2bfloat16_rd, __float2bfloat16_ru = c__float2bfloat16_ru,
    );
    compare!((a, b) in floats.iter().map(|&x| (x, -x));
        __floats2bfloat162_rn = c__floats2bfloat162_rn,
    );
    compare!((a) in floats.iter().map(|&x| make_float2(x, -x));
        __float22bfloat162_rn = c__float22bfloat162_rn,
    );
    compare!((a) in doubles();
        __double2bfloat16 = c__double2bfloat16,
    );
    compare!((a) in i16::MIN..=i16::MAX;
        __short_as_bfloat16 = c__short_as_bfloat16, __short2bfloat16_rn = c__short2bfloat16_rn,
    );
    compare!((a) in all_bits();
        __ushort_as_bfloat16 = c__ushort_as_bfloat16, __ushort2bfloat16_rn = c__ushort2bfloat16_rn,
    );
    compare!((a) in integers.iter().map(|&n| n as i32);
        __int2bfloat16_rn = c__int2bfloat16_rn,
    );
    compare!((a) in integers.iter().map(|&n| n as u32);
        __uint2bfloat16_rn = c__uint2bfloat16_rn,
    );
    compare!((a) in integers.iter().map(|&n| n as i64);
        __ll2bfloat16_rn = c__ll2bfloat16_rn,
    );
    compare!((a) in integers;
        __ull2bfloat16_rn = c__ull2bfloat16_rn,
    );
}

pub fn the_device_narrows_floats_as_we_do() {
    let floats = floats();
    let count = floats.len();
    let (mut values, mut out): (*mut f32, *mut c::Narrowed) = (null_mut(), null_mut());
    let narrowed = unsafe {
        cudaMallocHost((&raw mut values).cast(), 4 * count).result().unwrap();
        cudaMallocHost((&raw mut out).cast(), 4 * count).result().unwrap();
        values.copy_from(floats.as_ptr(), count);
        launch!(c::narrow<<<count.div_ceil(256), 256>>>(values, out, count as _)).result().unwrap();
        cudaDeviceSynchronize().result().unwrap();
        std::slice::from_raw_parts(out, count)
    };
    for (&value, theirs) in floats.iter().zip(narrowed) {
        assert_same("__float2half", value, __float2half(value), theirs.to_half);
        assert_same("__float2bfloat16", value, __float2bfloat16(value), theirs.to_bfloat16);
    }
}
