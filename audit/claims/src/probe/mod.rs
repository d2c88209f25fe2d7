//! What a probe is written with. It runs in a process of its own, and reports on standard output
//! as it goes, so that a crash loses nothing that came before.

use std::any::Any;
use std::fmt::Debug;

use serde::{Deserialize, Serialize};

use crate::record::{End, Step};

/// Makes a CUDA call, and notes for the coverage figures that it was made.
macro_rules! call {
    (launch! $launch:tt) => { $crate::probe::called("cudaLaunchKernel", launch! $launch) };
    ($function:ident $arguments:tt) => { $crate::probe::called(stringify!($function), $function $arguments) };
}

/// Calls the driver API as it was in CUDA 11.3, without linking it: `audit` must start with no
/// driver. The arguments must have the types that cuda.h gives. With `ok`, as `ok!`.
#[cfg(cuda_ge_12_8)]
macro_rules! driver {
    (ok $($call:tt)+) => { $crate::probe::succeed(stringify!($($call)+), driver!($($call)+)) };
    ($function:ident($($argument:expr),*)) => {{
        let (name, mut address) = (concat!(stringify!($function), "\0"), null_mut());
        let status = cudaGetDriverEntryPointByVersion(name.as_ptr().cast(), &mut address, 11030, 0, null_mut());
        $crate::probe::succeed(name, status);
        type Untyped = *mut c_void;
        let function = std::mem::transmute::<Untyped, Option<unsafe extern "C" fn($(driver!(@type $argument)),*) -> cudaError_t>>(address);
        function.expect("the driver has it")($($argument),*)
    }};
    (@type $argument:expr) => { _ };
}

/// A call that the probe needs to succeed, but which is not what the claim is about.
macro_rules! ok {
    ($($call:tt)+) => { $crate::probe::succeed(stringify!($($call)+), call!($($call)+)) };
}

/// As `ok!`, and returns what the call wrote to `out`: `get!(out => cudaGetDevice(out))`.
macro_rules! get {
    ($out:ident => $($call:tt)+) => {{
        let mut value = std::mem::zeroed();
        let $out = &raw mut value;
        ok!($($call)+);
        value
    }};
}

/// One observation, and what the claim expects of it.
macro_rules! expect {
    ($function:ident $(! $launch:tt)? $(($($argument:tt)*))? => $expected:expr) => {
        $crate::probe::observe(
            concat!(stringify!($function) $(, "!", stringify!($launch))? $(, stringify!(($($argument)*)))?),
            expect!(@value $function $(! $launch)? $(($($argument)*))?),
            $expected,
        )
    };
    ($observed:expr => $expected:expr) => { $crate::probe::observe(stringify!($observed), $observed, $expected) };
    (@value $variable:ident) => { $variable };
    (@value get! $get:tt) => { get! $get };
    (@value $($call:tt)+) => { call!($($call)+) };
}

/// Expects that the call succeeds, but not before the gate has opened.
macro_rules! blocks {
    ($gate:expr, $($call:tt)+) => {
        $crate::probe::observe(stringify!($($call)+), $gate.watch(Host::Blocks, || ok!($($call)+)), Host::Blocks)
    };
}

/// Expects that the call succeeds while the gate is still closed.
macro_rules! returns {
    ($gate:expr, $($call:tt)+) => {
        $crate::probe::observe(stringify!($($call)+), $gate.watch(Host::Returns, || ok!($($call)+)), Host::Returns)
    };
}

/// Skips the probe unless the device has this attribute.
macro_rules! require {
    ($attribute:ident) => {
        if attribute($attribute) == 0 {
            $crate::probe::skip(concat!("the device lacks ", stringify!($attribute)));
        }
    };
}

pub(crate) mod child;
pub(crate) mod gate;
pub(crate) mod graphs;
pub(crate) mod setup;

/// One line of a probe's output.
#[derive(Serialize, Deserialize)]
pub enum Message {
    /// A function, and whether it succeeded.
    Call(String, bool),
    Step(Step),
    End(End),
}

pub fn enter(probe: fn()) -> ! {
    probe();
    end(End::Finished)
}

pub fn skip(reason: &str) -> ! {
    end(End::Skipped(reason.to_owned()))
}

/// Only a status can be a failure.
pub fn called<T: Any>(function: &str, result: T) -> T {
    let status = <dyn Any>::downcast_ref::<cuda_sys::cudaError_t>(&result);
    if function.starts_with("cuda") {
        let succeeded = status.is_none_or(|status| *status == cuda_sys::cudaSuccess);
        send(&Message::Call(function.to_owned(), succeeded));
    }
    result
}

pub fn observe<T: Debug>(check: &str, observed: T, expected: T) {
    send(&Message::Step(Step {
        check: check.split_whitespace().collect::<Vec<_>>().join(" "),
        expected: format!("{expected:?}"),
        observed: format!("{observed:?}"),
    }));
}

/// Going on after a failed set-up could use a handle that was never written.
pub fn succeed(call: &str, status: cuda_sys::cudaError_t) {
    if status != cuda_sys::cudaSuccess {
        observe(call, status, cuda_sys::cudaSuccess);
        end(End::Finished);
    }
}

fn send(message: &Message) {
    println!("{}", serde_json::to_string(message).expect("a message is plain data"));
}

fn end(end: End) -> ! {
    send(&Message::End(end));
    // SAFETY: the output is flushed. This skips the runtime's clean-up, which would wait for a
    // gate that is still closed.
    unsafe { libc::_exit(0) }
}
