//! For the launch macros and for generated code only, and free to change in any release.

use core::marker::PhantomData;

pub use crate::impls::name_or_number;
use crate::{KernelParam, cudaError_t, dim3};

/// A status, which is 0 for success.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the status of CUDA or of one of its libraries"
)]
pub trait Code: Copy + core::fmt::Debug {
    fn code(self) -> i64;

    fn of_runtime(self) -> Option<cudaError_t> {
        None
    }
}

#[diagnostic::on_unimplemented(
    message = "the kernel takes `{P}` here, not `{Self}`",
    label = "this must be `{P}`",
    note = "kernel arguments are copied byte for byte: convert with `as` or `.cast()`"
)]
pub trait PassesAs<P> {}
impl<T> PassesAs<T> for T {}
impl<T> PassesAs<*const T> for *mut T {}

pub fn never() -> ! {
    unreachable!("only type-checked")
}

pub fn infer<P>(_: PhantomData<P>) -> P {
    never()
}

pub fn check<P, A: PassesAs<P>>(_: PhantomData<P>, _: A) -> PhantomData<A> {
    PhantomData
}

pub fn same<A>(_: PhantomData<A>, _: PhantomData<A>) {}

#[inline(always)]
pub fn type_of<A>(_: &A) -> PhantomData<A> {
    PhantomData
}

/// The types of a parameter and of its argument. Its own methods are chosen wherever they can
/// apply, and those of `OtherTypes`, which do nothing, take the rest.
pub struct Types<P, A>(pub PhantomData<P>, pub PhantomData<A>);

impl<P> Types<P, P> {
    /// Choosing this method gives the parameter's type to an argument that has none yet.
    pub fn __equate(self) {}
}

impl<T, A> Types<*const T, A> {
    /// Later code may still make a variable a `*mut T`, so its type must stay open. This returns
    /// `()`, whose `__equate` does nothing.
    pub fn __of_variable(self) {}
}

pub trait OtherTypes: Sized {
    fn __equate(self) {}

    fn __of_variable(self) -> Self {
        self
    }
}

impl<T> OtherTypes for T {}

#[inline(always)]
pub fn param<A>(argument: &A) -> KernelParam<'_> {
    KernelParam(core::ptr::from_ref(argument).cast(), PhantomData)
}

/// Gives an empty array its type.
#[inline(always)]
pub fn array<const N: usize>(params: [KernelParam<'_>; N]) -> [KernelParam<'_>; N] {
    params
}

/// A part of a launch. Its own method is chosen wherever that can apply, which settles the type of
/// a literal or an `as _`. The method of the same name in an `Other` trait takes the rest.
pub struct Given<T>(pub T);

// A template's instance is a Rust function that returns the kernel. No kernel is `FnOnce`.
impl<K, F: FnOnce() -> K> Given<F> {
    #[inline(always)]
    pub fn __kernel(self) -> K {
        self.0()
    }
}

pub trait OtherKernel<K> {
    fn __kernel(self) -> K;
}

impl<K> OtherKernel<K> for Given<K> {
    #[inline(always)]
    fn __kernel(self) -> K {
        self.0
    }
}

impl<T> Given<T>
where
    dim3: From<T>,
{
    #[inline(always)]
    pub fn __extent(self) -> dim3 {
        dim3::from(self.0)
    }
}

pub trait OtherExtent<T> {
    fn __extent(self) -> dim3
    where
        T: Extent;
}

impl<T> OtherExtent<T> for Given<T> {
    #[inline(always)]
    fn __extent(self) -> dim3
    where
        T: Extent,
    {
        self.0.extent()
    }
}

#[diagnostic::on_unimplemented(
    message = "a grid or a block is a `dim3`, an integer or a tuple of two or three, not `{Self}`"
)]
pub trait Extent {
    fn extent(self) -> dim3;
}

/// CUDA refuses a size of 0.
#[inline(always)]
fn size(integer: impl TryInto<u32>) -> u32 {
    integer.try_into().unwrap_or(0)
}

macro_rules! extents {
    ($($integer:ty),*) => {$(
        impl Extent for $integer {
            #[inline(always)]
            fn extent(self) -> dim3 {
                size(self).into()
            }
        }
    )*};
}
extents!(i8, u8, i16, u16, i32, i64, u64, isize, usize);

impl<X: TryInto<u32>, Y: TryInto<u32>> Extent for (X, Y) {
    #[inline(always)]
    fn extent(self) -> dim3 {
        (size(self.0), size(self.1)).into()
    }
}

impl<X: TryInto<u32>, Y: TryInto<u32>, Z: TryInto<u32>> Extent for (X, Y, Z) {
    #[inline(always)]
    fn extent(self) -> dim3 {
        (size(self.0), size(self.1), size(self.2)).into()
    }
}

impl Given<usize> {
    #[inline(always)]
    pub fn __bytes(self) -> usize {
        self.0
    }
}

pub trait OtherBytes {
    fn __bytes(self) -> usize;
}

impl<T: TryInto<u32>> OtherBytes for Given<T> {
    /// No GPU has the largest `int` of shared memory.
    #[inline(always)]
    fn __bytes(self) -> usize {
        self.0.try_into().unwrap_or(i32::MAX as u32) as usize
    }
}
