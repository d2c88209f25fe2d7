//! The floating-point types of fewer than 32 bits, as their bits. C++ has them as classes.

#[cfg(feature = "half")]
#[macro_use]
mod conversions;
#[cfg(feature = "half")]
mod rounding;

macro_rules! bits {
    ($($(#[$doc:meta])* $name:ident: $bits:ty;)*) => {$(
        $(#[$doc])*
        #[repr(C)]
        #[derive(Clone, Copy, Debug, Default)]
        pub struct $name {
            /// The bits.
            pub __x: $bits,
        }
    )*};
}

macro_rules! sixteen_bits {
    ($(#[$doc:meta])* $one:ident $alias:ident, $two:ident $two_alias:ident, $other:ident) => {
        bits! { $(#[$doc])* $one: u16; }

        /// Two of them, with `x` in the low half.
        #[repr(C, align(4))]
        #[derive(Clone, Copy, Debug, Default)]
        pub struct $two {
            pub x: $one,
            pub y: $one,
        }

        pub type $alias = $one;
        pub type $two_alias = $two;

        #[cfg(feature = "half")]
        impl From<::half::$other> for $one {
            #[inline]
            fn from(value: ::half::$other) -> Self {
                Self { __x: value.to_bits() }
            }
        }

        #[cfg(feature = "half")]
        impl From<$one> for ::half::$other {
            #[inline]
            fn from(value: $one) -> Self {
                Self::from_bits(value.__x)
            }
        }

        #[cfg(feature = "half")]
        impl From<[::half::$other; 2]> for $two {
            #[inline]
            fn from([x, y]: [::half::$other; 2]) -> Self {
                Self { x: x.into(), y: y.into() }
            }
        }

        #[cfg(feature = "half")]
        impl From<$two> for [::half::$other; 2] {
            #[inline]
            fn from($two { x, y }: $two) -> Self {
                [x.into(), y.into()]
            }
        }
    };
}

/// The types of `cuda_fp16.h`. The feature `half` adds the header's conversions for the host, and
/// those to and from `half::f16`.
pub mod cuda_fp16 {
    sixteen_bits! {
        /// IEEE 754's binary16.
        __half half, __half2 half2, f16
    }

    #[cfg(feature = "half")]
    conversions! {
        types: __half __half2,
        from_float: __float2half __float2half2_rn __floats2half2_rn __float22half2_rn,
        to_float: __half2float __half22float2,
        pair: make_half2 __halves2half2 __half2half2,
        low: __low2half __low2half2 __lows2half2,
        high: __high2half __high2half2 __highs2half2,
        bits: __half_as_short __half_as_ushort __short_as_half __ushort_as_half,
    }

    #[cfg(feature = "half")]
    rounded! { __half:
        __double2half(f64, ToNearest), __float2half(f32, ToNearest),
        __float2half_rn(f32, ToNearest), __float2half_rz(f32, TowardZero),
        __float2half_rd(f32, Down), __float2half_ru(f32, Up),
        __short2half_rn(i16, ToNearest), __short2half_rz(i16, TowardZero),
        __short2half_rd(i16, Down), __short2half_ru(i16, Up),
        __ushort2half_rn(u16, ToNearest), __ushort2half_rz(u16, TowardZero),
        __ushort2half_rd(u16, Down), __ushort2half_ru(u16, Up),
        __int2half_rn(i32, ToNearest), __int2half_rz(i32, TowardZero),
        __int2half_rd(i32, Down), __int2half_ru(i32, Up),
        __uint2half_rn(u32, ToNearest), __uint2half_rz(u32, TowardZero),
        __uint2half_rd(u32, Down), __uint2half_ru(u32, Up),
        __ll2half_rn(i64, ToNearest), __ll2half_rz(i64, TowardZero),
        __ll2half_rd(i64, Down), __ll2half_ru(i64, Up),
        __ull2half_rn(u64, ToNearest), __ull2half_rz(u64, TowardZero),
        __ull2half_rd(u64, Down), __ull2half_ru(u64, Up),
    }

    #[cfg(feature = "half")]
    truncated! { __half:
        __half2char_rz -> i8, 0;
        __half2uchar_rz -> u8, 0;
        __half2short_rz -> i16, 0;
        __half2ushort_rz -> u16, 0;
        __half2int_rz -> i32, 0;
        __half2uint_rz -> u32, 0;
        __half2ll_rz -> i64, i64::MIN;
        __half2ull_rz -> u64, 1 << 63;
    }
}

/// The types of `cuda_bf16.h`. The feature `half` adds the header's conversions for the host, and
/// those to and from `half::bf16`.
pub mod cuda_bf16 {
    sixteen_bits! {
        /// The upper half of an `f32`.
        __nv_bfloat16 nv_bfloat16, __nv_bfloat162 nv_bfloat162, bf16
    }

    #[cfg(feature = "half")]
    conversions! {
        types: __nv_bfloat16 __nv_bfloat162,
        from_float: __float2bfloat16 __float2bfloat162_rn __floats2bfloat162_rn __float22bfloat162_rn,
        to_float: __bfloat162float __bfloat1622float2,
        pair: make_bfloat162 __halves2bfloat162 __bfloat162bfloat162,
        low: __low2bfloat16 __low2bfloat162 __lows2bfloat162,
        high: __high2bfloat16 __high2bfloat162 __highs2bfloat162,
        bits: __bfloat16_as_short __bfloat16_as_ushort __short_as_bfloat16 __ushort_as_bfloat16,
    }

    #[cfg(feature = "half")]
    rounded! { __nv_bfloat16:
        __double2bfloat16(f64, ToNearest), __float2bfloat16(f32, ToNearest),
        __float2bfloat16_rn(f32, ToNearest), __float2bfloat16_rz(f32, TowardZero),
        __float2bfloat16_rd(f32, Down), __float2bfloat16_ru(f32, Up),
        __short2bfloat16_rn(i16, ToNearest), __ushort2bfloat16_rn(u16, ToNearest),
        __int2bfloat16_rn(i32, ToNearest), __uint2bfloat16_rn(u32, ToNearest),
        __ll2bfloat16_rn(i64, ToNearest), __ull2bfloat16_rn(u64, ToNearest),
    }

    #[cfg(feature = "half")]
    truncated! { __nv_bfloat16:
        __bfloat162char_rz -> i8, 0;
        __bfloat162uchar_rz -> u8, 0;
        __bfloat162short_rz -> i16, 0;
        __bfloat162ushort_rz -> u16, 0;
        __bfloat162int_rz -> i32, 0;
        __bfloat162uint_rz -> u32, 0;
        __bfloat162ll_rz -> i64, i64::MIN;
        __bfloat162ull_rz -> u64, 1 << 63;
    }
}

/// The types of `cuda_fp8.h`, named by their exponent and mantissa bits. `x2` and `x4` pack several.
pub mod cuda_fp8 {
    bits! {
        __nv_fp8_e4m3: u8;
        __nv_fp8_e5m2: u8;
        __nv_fp8_e8m0: u8;
        __nv_fp8x2_e4m3: u16;
        __nv_fp8x2_e5m2: u16;
        __nv_fp8x2_e8m0: u16;
        __nv_fp8x4_e4m3: u32;
        __nv_fp8x4_e5m2: u32;
        __nv_fp8x4_e8m0: u32;
    }
}
