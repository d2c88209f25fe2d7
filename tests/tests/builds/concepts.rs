//! Kernel templates in C++20.

use std::process::Command;

use crate::scratch::{Crate, REPOSITORY};

const SOURCE: &str = "
    #include <concepts>
    #include <type_traits>
    template <class T> concept Small = sizeof(T) <= 8;
    namespace ns { template <class T> concept Any = true; struct P { int x; }; }
    __global__ void any(auto *p) {}
    template <int N> __global__ void mixed(Small auto *p, auto q) {}
    template <Small T> __global__ void small(T *) {}
    template <class T> requires Small<T> __global__ void leading(T *) {}
    template <class T> requires requires(T x) { x + x; } __global__ void adds(T *) {}
    template <ns::Any T, Small U> __global__ void two(T *, U *, ns::P) {}
    template <std::convertible_to<double> T> __global__ void converts(T *) {}
    template <std::floating_point... T> __global__ void many(T...) {}
    template <unsigned N, class T, class... Rest> __global__ void none(T *, Rest...) {}
    template <class T> __global__ std::enable_if_t<std::is_integral<T>::value> older(T *) {}
    void go(float *f, int *i, float2 *v) {
        any<<<1, 1>>>(f), mixed<2><<<1, 1>>>(f, 1), small<<<1, 1>>>(f), leading<<<1, 1>>>(f);
        adds<<<1, 1>>>(f), two<<<1, 1>>>(v, v, {}), converts<<<1, 1>>>(i);
        many<<<1, 1>>>(1.f, 2.), none<3><<<1, 1>>>(f), older<<<1, 1>>>(i);
    }";

fn are_usable(mut user: Crate) {
    user.source(".flag(\"-std=c++20\")").holds(&[
        "distinct(&[any::<f32>() as _, mixed::<2, f32, i32>() as _, small::<f32>() as _, \
            leading::<f32>() as _, adds::<f32>() as _, two::<float2, float2>() as _, \
            converts::<i32>() as _, many_float_double as _, none_3_float as _, older::<i32>() as _])",
        "kernel_params!(any_float(null_mut::<f32>())).len() == 1",
    ]);
}

#[test]
fn constrained_and_abbreviated_templates_are_usable() {
    are_usable(Crate::with_source("concepts", SOURCE));
}

/// From version 14, g++ puts the constraints into an instance's symbol.
#[test]
#[ignore = "downloads g++ 15"]
fn they_are_usable_with_a_current_compiler_too() {
    let install = ". .ci/lib.sh && conda gcc-15 gxx=15 sysroot_linux-64=2.28";
    let output =
        Command::new("bash").args(["-c", install]).current_dir(REPOSITORY).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let prefix = String::from_utf8(output.stdout).unwrap();
    let mut user = Crate::with_source("concepts_15", SOURCE);
    user.env("NVCC_CCBIN", &format!("{}/bin/g++", prefix.trim()));
    are_usable(user);
}
