//! The conversions that `cuda_fp16.h` and `cuda_bf16.h` have for the host. The two headers give the
//! same functions different names, so each module passes its names to `conversions!`.

/// Each function rounds a number to `$one`.
macro_rules! rounded {
    ($one:ident: $($name:ident($number:ty, $rounding:ident)),* $(,)?) => {$(
        #[doc = concat!("Converts a number. Rounding: `", stringify!($rounding), "`.")]
        #[inline]
        pub fn $name(a: $number) -> $one {
            $one::round(a, super::rounding::Rounding::$rounding)
        }
    )*};
}

/// Each function truncates a `$one` to an integer.
macro_rules! truncated {
    ($one:ident: $($name:ident -> $integer:ty, $of_nan:expr;)*) => {$(
        #[doc = concat!(
            "Rounds toward zero, and stops at the integer's limits. NaN gives `",
            stringify!($of_nan), "`."
        )]
        #[inline]
        pub fn $name(h: $one) -> $integer {
            let value = h.widen();
            if value.is_nan() { $of_nan } else { value as $integer }
        }
    )*};
}

macro_rules! conversions {
    (
        types: $one:ident $two:ident,
        from_float: $from_float:ident $from_float_twice:ident $from_floats:ident $from_float2:ident,
        to_float: $to_float:ident $to_float2:ident,
        pair: $make:ident $from_halves:ident $from_one:ident,
        low: $low:ident $low_twice:ident $lows:ident,
        high: $high:ident $high_twice:ident $highs:ident,
        bits: $as_short:ident $as_ushort:ident $short_as:ident $ushort_as:ident,
    ) => {
        use super::rounding::SixteenBits as _;
        use crate::float2;

        conversions! {
            /// The same number. Every one of them fits.
            fn $to_float(a: $one) -> f32 { a.widen() }
            /// Converts `x` and `y`.
            fn $to_float2(a: $two) -> float2 { float2 { x: a.x.widen(), y: a.y.widen() } }
            /// Converts `x`.
            fn __low2float(a: $two) -> f32 { a.x.widen() }
            /// Converts `y`.
            fn __high2float(a: $two) -> f32 { a.y.widen() }

            /// The nearest number, as both `x` and `y`.
            fn $from_float_twice(a: f32) -> $two { $from_one($from_float(a)) }
            /// The nearest numbers.
            fn $from_floats(x: f32, y: f32) -> $two { $make($from_float(x), $from_float(y)) }
            /// The nearest numbers.
            fn $from_float2(a: float2) -> $two { $from_floats(a.x, a.y) }

            /// Makes a pair.
            fn $make(x: $one, y: $one) -> $two { $two { x, y } }
            /// Makes a pair.
            fn $from_halves(x: $one, y: $one) -> $two { $make(x, y) }
            /// `a` as both `x` and `y`.
            fn $from_one(a: $one) -> $two { $make(a, a) }
            /// Swaps `x` and `y`.
            fn __lowhigh2highlow(a: $two) -> $two { $make(a.y, a.x) }
            /// `a.x`.
            fn $low(a: $two) -> $one { a.x }
            /// `a.x` twice.
            fn $low_twice(a: $two) -> $two { $from_one(a.x) }
            /// `a.x` and `b.x`.
            fn $lows(a: $two, b: $two) -> $two { $make(a.x, b.x) }
            /// `a.y`.
            fn $high(a: $two) -> $one { a.y }
            /// `a.y` twice.
            fn $high_twice(a: $two) -> $two { $from_one(a.y) }
            /// `a.y` and `b.y`.
            fn $highs(a: $two, b: $two) -> $two { $make(a.y, b.y) }

            /// The bits.
            fn $as_short(h: $one) -> i16 { h.__x as i16 }
            /// The bits.
            fn $as_ushort(h: $one) -> u16 { h.__x }
            /// The number with these bits.
            fn $short_as(i: i16) -> $one { $one { __x: i as u16 } }
            /// The number with these bits.
            fn $ushort_as(i: u16) -> $one { $one { __x: i } }
        }
    };
    ($($(#[$doc:meta])* fn $name:ident $parameters:tt -> $result:ty $body:block)*) => {$(
        $(#[$doc])*
        #[inline]
        pub fn $name $parameters -> $result $body
    )*};
}
