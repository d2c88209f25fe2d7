//! The typed forms of `cudaCreateChannelDesc`.

use core::ffi::c_int;

use crate::*;

/// A type that can be a texel: an integer of up to 32 bits, `f32`, or a vector of 1, 2 or 4 of them.
pub trait Texel: sealed::Format {}

mod sealed {
    pub trait Format {
        const FORMAT: crate::cudaChannelFormatDesc;
    }
}

/// C++'s `cudaCreateChannelDesc<T>()`. A type that cannot be a texel, for which C++ returns an
/// empty descriptor, does not compile.
pub const fn cudaCreateChannelDescOf<T: Texel>() -> cudaChannelFormatDesc {
    T::FORMAT
}

const fn channels(count: usize, bits: c_int, f: cudaChannelFormatKind) -> cudaChannelFormatDesc {
    let y = if count > 1 { bits } else { 0 };
    let z = if count > 2 { bits } else { 0 };
    let w = if count > 3 { bits } else { 0 };
    cudaChannelFormatDesc { x: bits, y, z, w, f }
}

macro_rules! texels {
    ($kind:ident, $scalar:ty: $($vector:ty),+) => {
        texels!(@one $kind, $scalar, $scalar);
        $(texels!(@one $kind, $scalar, $vector);)+
    };
    (@one $kind:ident, $scalar:ty, $texel:ty) => {
        impl Texel for $texel {}
        impl sealed::Format for $texel {
            const FORMAT: cudaChannelFormatDesc =
                channels(size_of::<$texel>() / size_of::<$scalar>(), 8 * size_of::<$scalar>() as c_int, $kind);
        }
    };
}

texels!(cudaChannelFormatKindSigned, i8: char1, char2, char4);
texels!(cudaChannelFormatKindSigned, i16: short1, short2, short4);
texels!(cudaChannelFormatKindSigned, i32: int1, int2, int4);
texels!(cudaChannelFormatKindUnsigned, u8: uchar1, uchar2, uchar4);
texels!(cudaChannelFormatKindUnsigned, u16: ushort1, ushort2, ushort4);
texels!(cudaChannelFormatKindUnsigned, u32: uint1, uint2, uint4);
texels!(cudaChannelFormatKindFloat, f32: float1, float2, float4);

/// One 16-bit float channel.
pub const fn cudaCreateChannelDescHalf() -> cudaChannelFormatDesc {
    channels(1, 16, cudaChannelFormatKindFloat)
}

/// One 16-bit float channel.
pub const fn cudaCreateChannelDescHalf1() -> cudaChannelFormatDesc {
    cudaCreateChannelDescHalf()
}

/// Two 16-bit float channels.
pub const fn cudaCreateChannelDescHalf2() -> cudaChannelFormatDesc {
    channels(2, 16, cudaChannelFormatKindFloat)
}

/// Four 16-bit float channels.
pub const fn cudaCreateChannelDescHalf4() -> cudaChannelFormatDesc {
    channels(4, 16, cudaChannelFormatKindFloat)
}

/// The three 8-bit channels of NV12 video.
pub const fn cudaCreateChannelDescNV12() -> cudaChannelFormatDesc {
    channels(3, 8, cudaChannelFormatKindNV12)
}
