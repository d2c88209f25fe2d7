//! What nvcc makes of `<<<>>>`.

use core::ffi::c_void;
use core::marker::PhantomData;

/// Launches a kernel with one call of [`cudaLaunchKernel`](crate::cudaLaunchKernel), and returns
/// its status.
///
/// The configuration is `<<<grid, block>>>`, optionally with the bytes of dynamic shared memory and
/// then a stream. `grid` and `block` are a [`dim3`](crate::dim3), a `u32` or a tuple of two or
/// three. The kernel is a path, a template's instance such as `reduce::<f32, 256>`, or any
/// expression in parentheses. The arguments are checked as by
/// [`kernel_params!`](crate::kernel_params).
///
/// ```no_run
/// # use cuda_sys::*;
/// # unsafe extern "C" fn scale(_: *mut f32, _: f32) {}
/// # let (data, stream) = (std::ptr::null_mut(), cudaStreamPerThread);
/// let status = unsafe { launch!(scale<<<(4, 4), 256, 0, stream>>>(data, 2.0)) };
/// assert_eq!(status, cudaSuccess);
/// ```
///
/// # Safety
///
/// The kernel's declaration must match its definition, and the stream must be live. Whatever the
/// kernel reaches through its arguments must stay valid until it has run. The arguments
/// themselves are copied before the macro returns.
#[macro_export]
macro_rules! launch {
    ($($launch:tt)+) => { $crate::__launch!($crate::cudaLaunchKernel, $($launch)+) };
}

/// As the root's [`launch!`](crate::launch), but with no stream, or a null one, the kernel goes to
/// the calling thread's default stream.
///
/// # Safety
///
/// As for the root's macro.
#[doc(hidden)]
#[macro_export]
macro_rules! __launch_per_thread {
    ($($launch:tt)+) => { $crate::__launch!($crate::per_thread::cudaLaunchKernel, $($launch)+) };
}

/// Builds a `kernelParams` array that is checked against the kernel's signature, for graph nodes,
/// `cudaLaunchKernelExC` and cooperative launches.
///
/// Each argument must have exactly its parameter's type, except that `*mut T` serves for
/// `*const T`. The array borrows the arguments, so it cannot outlive them. Pass it on with
/// `.as_mut_ptr().cast()`, and keep it in a variable while that pointer is in use.
///
/// ```
/// # use cuda_sys::*;
/// # unsafe extern "C" fn scale(_: *mut f32, _: f32) {}
/// # let data = std::ptr::null_mut();
/// let mut args = kernel_params!(scale(data, 2.0));
/// let node = cudaKernelNodeParams {
///     func: scale as *mut _,
///     gridDim: 4.into(),
///     blockDim: 256.into(),
///     kernelParams: args.as_mut_ptr().cast(),
///     ..Default::default()
/// };
/// assert_eq!(unsafe { *node.kernelParams.add(1).read().cast::<f32>() }, 2.0);
/// ```
#[macro_export]
macro_rules! kernel_params {
    ($($kernel:ident)::+ ($($argument:expr),* $(,)?)) => {
        $crate::__kernel_params!($($kernel)::+, [] $($argument,)*)
    };
    (($kernel:expr) ($($argument:expr),* $(,)?)) => {
        $crate::__kernel_params!($kernel, [] $($argument,)*)
    };
    ($($call:tt)+) => { $crate::__kernel_params!(@split [] $($call)+) };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __launch {
    // An expression cannot be followed by `>>>`, so the configuration is gathered token by token.
    (@gather $call:tt [$($config:tt)*] >>> ($($argument:expr),* $(,)?)) => {
        $crate::__launch!(@fill $call ($($argument),*) $($config)*)
    };
    (@gather $call:tt [$($config:tt)*] $next:tt $($rest:tt)*) => {
        $crate::__launch!(@gather $call [$($config)* $next] $($rest)*)
    };
    (@fill $call:tt $arguments:tt $grid:expr, $block:expr) => {
        $crate::__launch!(@fill $call $arguments $grid, $block, 0)
    };
    (@fill $call:tt $arguments:tt $grid:expr, $block:expr, $shared:expr) => {
        $crate::__launch!(@fill $call $arguments $grid, $block, $shared, ::core::ptr::null_mut())
    };
    (@fill [$launch:path, $kernel:expr] $arguments:tt
        $grid:expr, $block:expr, $shared:expr, $stream:expr) => {
        match ($crate::__kernel!($kernel), $crate::dim3::from($grid), $crate::dim3::from($block), $shared, $stream) {
            (__kernel, __grid, __block, __shared, __stream) => $launch(
                __kernel as *const ::core::ffi::c_void,
                __grid,
                __block,
                $crate::kernel_params!(__kernel $arguments).as_mut_ptr().cast(),
                __shared,
                __stream,
            ),
        }
    };
    (@kernel $launch:path, [$($kernel:tt)+] <<< $($rest:tt)+) => {
        $crate::__launch!(@gather [$launch, $($kernel)+] [] $($rest)+)
    };
    (@kernel $launch:path, [$($kernel:tt)*] $next:tt $($rest:tt)*) => {
        $crate::__launch!(@kernel $launch, [$($kernel)* $next] $($rest)*)
    };
    (@$step:ident $($malformed:tt)*) => { $crate::__launch!() };
    ($launch:path, $($kernel:ident)::+ <<< $($rest:tt)+) => {
        $crate::__launch!(@gather [$launch, $($kernel)::+] [] $($rest)+)
    };
    ($launch:path, ($kernel:expr) <<< $($rest:tt)+) => {
        $crate::__launch!(@gather [$launch, $kernel] [] $($rest)+)
    };
    ($launch:path, $($rest:tt)+) => { $crate::__launch!(@kernel $launch, [] $($rest)+) };
    ($($malformed:tt)*) => {
        ::core::compile_error!(
            "write `launch!(kernel<<<grid, block>>>(arguments))`; \
             the shared memory size and the stream may follow `block`"
        )
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __kernel_params {
    // A path with generic arguments cannot be followed by `(`, so it is gathered token by token.
    (@split [$($kernel:tt)+] ($($argument:expr),* $(,)?)) => {
        $crate::__kernel_params!($($kernel)+, [] $($argument,)*)
    };
    (@split [$($kernel:tt)*] $next:tt $($rest:tt)*) => {
        $crate::__kernel_params!(@split [$($kernel)* $next] $($rest)*)
    };
    (@split $($malformed:tt)*) => {
        ::core::compile_error!("write `kernel_params!(kernel(arguments))`")
    };
    // Each step makes a fresh `__value` and `__parameter`, which hygiene keeps apart. It does not
    // keep a binding from clashing with a user's static, hence the underscores.
    ($kernel:expr, [$($named:tt)*] $next:expr, $($rest:tt)*) => {
        $crate::__kernel_params!($kernel, [$($named)* (__value __parameter $next)] $($rest)*)
    };
    ($kernel:expr, [$(($value:ident $parameter:ident $argument:expr))*]) => {
        match ($crate::__kernel!($kernel), $(&$argument,)*) {
            (__kernel, $($value,)*) => {
                // The closure never runs. It makes the compiler count the parameters and infer
                // their types before it sees the arguments, so that no coercion hides a mismatch.
                $(let $parameter = ::core::marker::PhantomData;)*
                #[allow(unused_unsafe)]
                let _ = || -> () { unsafe { __kernel($($crate::__private::infer($parameter)),*) } };
                $crate::__private::array([$($crate::__private::param($parameter, $value)),*])
            }
        }
    };
}

/// A template's instance is a Rust function that returns the kernel. Any other kernel is itself.
#[doc(hidden)]
#[macro_export]
macro_rules! __kernel {
    ($kernel:expr) => {{
        #[allow(unused_imports)]
        use $crate::__private::NoInstance as _;
        $crate::__private::Named($kernel).__kernel()
    }};
}

/// One entry of the array that [`kernel_params!`](crate::kernel_params) builds: a `void *` that
/// borrows its argument.
#[repr(transparent)]
#[derive(Clone, Copy, Debug)]
pub struct KernelParam<'a>(*const c_void, PhantomData<&'a ()>);

/// For the macros only, and free to change in any release.
#[doc(hidden)]
pub mod __private {
    use super::{KernelParam, PhantomData};

    #[diagnostic::on_unimplemented(
        message = "the kernel takes `{P}` here, not `{Self}`",
        note = "kernel arguments are copied byte for byte: convert with `as` or `.cast()`"
    )]
    pub trait PassesAs<P> {}
    impl<T> PassesAs<T> for T {}
    impl<T> PassesAs<*const T> for *mut T {}

    pub struct Named<K>(pub K);

    // No `extern "C"` function is `FnOnce`, and a method of the type itself wins where it applies.
    impl<K, F: FnOnce() -> K> Named<F> {
        #[inline(always)]
        pub fn __kernel(self) -> K {
            self.0()
        }
    }

    pub trait NoInstance<K> {
        fn __kernel(self) -> K;
    }

    impl<K> NoInstance<K> for Named<K> {
        #[inline(always)]
        fn __kernel(self) -> K {
            self.0
        }
    }

    pub fn infer<P>(_: PhantomData<P>) -> P {
        unreachable!("only type-checked")
    }

    #[inline(always)]
    pub fn param<P, A: PassesAs<P>>(_: PhantomData<P>, argument: &A) -> KernelParam<'_> {
        KernelParam(core::ptr::from_ref(argument).cast(), PhantomData)
    }

    /// Gives an empty array its type.
    #[inline(always)]
    pub fn array<const N: usize>(params: [KernelParam<'_>; N]) -> [KernelParam<'_>; N] {
        params
    }
}
