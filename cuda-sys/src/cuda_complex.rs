//! The types of `cuComplex.h`: `x` is the real part, and `y` the imaginary one.

pub use crate::{
    make_double2 as make_cuDoubleComplex, make_float2 as make_cuComplex,
    make_float2 as make_cuFloatComplex,
};

pub type cuFloatComplex = crate::float2;
pub type cuDoubleComplex = crate::double2;
pub type cuComplex = cuFloatComplex;
