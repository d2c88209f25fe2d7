//! Rounds numbers to the 16-bit types as NVIDIA's headers do.

use core::cmp::Ordering;

use crate::cuda_bf16::__nv_bfloat16;
use crate::cuda_fp16::__half;

/// C's suffixes for these are `_rn`, `_rz`, `_rd` and `_ru`.
#[derive(Clone, Copy)]
pub enum Rounding {
    ToNearest,
    TowardZero,
    Down,
    Up,
}

/// The one NaN that C's conversions give, in both types.
const NAN: u16 = 0x7FFF;

pub trait SixteenBits: Copy {
    fn from_bits(bits: u16) -> Self;

    /// The bits of the nearest number, or of the even one of two.
    fn nearest(value: f32) -> u16;

    fn widen(self) -> f32;

    #[inline]
    fn round(number: impl Number, rounding: Rounding) -> Self {
        let value = number.rounded_to_odd();
        if value.is_nan() {
            return Self::from_bits(NAN);
        }
        let nearest = Self::nearest(value);
        let is_away_from_zero = match rounding {
            Rounding::ToNearest => return Self::from_bits(nearest),
            Rounding::TowardZero => false,
            Rounding::Down => value < 0.0,
            Rounding::Up => value > 0.0,
        };
        // Neighbouring numbers of one sign have neighbouring bits, up to infinity.
        let magnitude = Self::from_bits(nearest).widen().abs();
        Self::from_bits(match magnitude.total_cmp(&value.abs()) {
            Ordering::Less if is_away_from_zero => nearest + 1,
            Ordering::Greater if !is_away_from_zero => nearest - 1,
            _ => nearest,
        })
    }
}

impl SixteenBits for __half {
    #[inline]
    fn from_bits(bits: u16) -> Self {
        Self { __x: bits }
    }

    #[inline]
    fn nearest(value: f32) -> u16 {
        half::f16::from_f32(value).to_bits()
    }

    #[inline]
    fn widen(self) -> f32 {
        let value = half::f16::from(self);
        if value.is_nan() { f32::from_bits(0x7FFF_FFFF) } else { value.to_f32() }
    }
}

impl SixteenBits for __nv_bfloat16 {
    #[inline]
    fn from_bits(bits: u16) -> Self {
        Self { __x: bits }
    }

    #[inline]
    fn nearest(value: f32) -> u16 {
        half::bf16::from_f32(value).to_bits()
    }

    /// C leaves a NaN's bits as they are, which the `half` crate does not.
    #[inline]
    fn widen(self) -> f32 {
        f32::from_bits(u32::from(self.__x) << 16)
    }
}

pub trait Number: Copy {
    /// The number itself if an `f32` holds it, and else its neighbour whose last bit is set.
    /// Rounding that to fewer bits gives what rounding the number would. The nearest `f32` would
    /// not do, since it can lie halfway where the number does not.
    fn rounded_to_odd(self) -> f32;
}

/// `magnitude` says how that of the exact number compares with that of `nearest`.
#[inline]
fn odd_neighbour(nearest: f32, magnitude: Option<Ordering>) -> f32 {
    let bits = nearest.to_bits();
    f32::from_bits(match magnitude {
        Some(Ordering::Less) => (bits - 1) | 1,
        Some(Ordering::Greater) => bits | 1,
        Some(Ordering::Equal) | None => bits,
    })
}

impl Number for f32 {
    #[inline]
    fn rounded_to_odd(self) -> f32 {
        self
    }
}

impl Number for f64 {
    #[inline]
    fn rounded_to_odd(self) -> f32 {
        let nearest = self as f32;
        odd_neighbour(nearest, self.abs().partial_cmp(&f64::from(nearest.abs())))
    }
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl Number for $integer {
            #[inline]
            fn rounded_to_odd(self) -> f32 {
                let nearest = self as f32;
                odd_neighbour(nearest, i128::from(self).abs().partial_cmp(&(nearest.abs() as i128)))
            }
        }
    )*};
}
integers!(i16, u16, i32, u32, i64, u64);
