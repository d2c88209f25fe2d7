//! The floating-point types of fewer than 32 bits, as their bits. C++ has them as classes.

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

/// The types of `cuda_fp16.h`. The feature `half` converts to and from `half::f16`.
pub mod cuda_fp16 {
    sixteen_bits! {
        /// IEEE 754's binary16.
        __half half, __half2 half2, f16
    }
}

/// The types of `cuda_bf16.h`. The feature `half` converts to and from `half::bf16`.
pub mod cuda_bf16 {
    sixteen_bits! {
        /// The upper half of an `f32`.
        __nv_bfloat16 nv_bfloat16, __nv_bfloat162 nv_bfloat162, bf16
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
