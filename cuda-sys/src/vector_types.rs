//! `dim3`'s C++ constructors.

use core::ffi::c_uint;

use crate::{dim3, uint3};

impl Default for dim3 {
    /// 1, 1, 1, as in C++.
    #[inline]
    fn default() -> Self {
        Self::from(1)
    }
}

impl From<c_uint> for dim3 {
    #[inline]
    fn from(x: c_uint) -> Self {
        Self { x, y: 1, z: 1 }
    }
}

impl From<(c_uint, c_uint)> for dim3 {
    #[inline]
    fn from((x, y): (c_uint, c_uint)) -> Self {
        Self { x, y, z: 1 }
    }
}

impl From<(c_uint, c_uint, c_uint)> for dim3 {
    #[inline]
    fn from((x, y, z): (c_uint, c_uint, c_uint)) -> Self {
        Self { x, y, z }
    }
}

impl From<uint3> for dim3 {
    #[inline]
    fn from(uint3 { x, y, z }: uint3) -> Self {
        Self { x, y, z }
    }
}
