//! A port of `cuda/original.cu`, for `tests/trace.rs`. Its argument names a mistake to make.

#![allow(unused_must_use)]

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use cuda_sys::*;

include!(concat!(env!("OUT_DIR"), "/original.rs"));

fn main() {
    let mistake = std::env::args().nth(1).unwrap_or_default();
    // SAFETY: each buffer holds `COUNT` floats. Only the mistakes `sync` and `crash` are unsound.
    unsafe {
        match &*mistake {
            "threads" => return threads(),
            "refused" => return refused(),
            "pitched" => return pitched(),
            "child" => return child(),
            _ => {}
        }
        let bytes = COUNT as usize * size_of::<f32>();
        let (mut host, mut x, mut y): (*mut f32, *mut f32, *mut f32) = Default::default();
        let (mut a, one, mut n, mut stream) = (1.5_f32, 1.0_f32, COUNT, null_mut());
        cudaMallocHost((&raw mut host).cast(), bytes);
        (0..n as usize).for_each(|i| *host.add(i) = i as f32);
        if mistake == "data" {
            *host.add(200) = 0.0;
        }
        cudaMalloc((&raw mut x).cast(), bytes);
        cudaMalloc((&raw mut y).cast(), bytes);
        cudaStreamCreate(&mut stream);
        cudaMemcpyToSymbol(bias().cast(), (&raw const one).cast(), 4, 0, cudaMemcpyHostToDevice);
        cudaMemset(y.cast(), 0, bytes);
        let count = if mistake == "elements" { n as usize } else { bytes };
        cudaMemcpyAsync(x.cast(), host.cast(), count, cudaMemcpyHostToDevice, stream);
        if mistake == "crash" {
            std::process::abort();
        }
        let (first, second) = if mistake == "swapped" { (x, y) } else { (y, x) };
        let queue = if mistake == "stream" { null_mut() } else { stream };
        launch!(axpy<<<2, 128, 0, queue>>>(first, second, a, n));

        let (mut graph, mut node, mut exec, mut wide) = (null_mut(), null_mut(), null_mut(), 1.5);
        let a: *mut c_void =
            if mistake == "f64" { (&raw mut wide).cast() } else { (&raw mut a).cast() };
        let mut arguments = [(&raw mut y).cast(), (&raw mut x).cast(), a, (&raw mut n).cast()];
        let params = cudaKernelNodeParams {
            func: axpy as *mut c_void,
            gridDim: 2.into(),
            blockDim: 128.into(),
            kernelParams: arguments.as_mut_ptr(),
            ..Default::default()
        };
        cudaGraphCreate(&mut graph, 0);
        cudaGraphAddKernelNode(&mut node, graph, null(), 0, &params);
        cudaGraphInstantiate(&mut exec, graph, 0);
        cudaGraphLaunch(exec, stream);
        cudaMemcpyAsync(host.cast(), y.cast(), bytes, cudaMemcpyDeviceToHost, stream);
        if mistake != "sync" {
            cudaStreamSynchronize(stream);
        }
        println!("{}", host.add(10).read_volatile());
        cudaFree(x.cast());
        cudaFree(y.cast());
        cudaFreeHost(host.cast());
    }
}

/// Threads that race for the same addresses.
fn threads() {
    // SAFETY: the kernel touches no element.
    let work = |size: usize| unsafe {
        for _ in 0..50 {
            let (mut memory, mut stream) = (null_mut(), null_mut());
            cudaStreamCreate(&mut stream);
            cudaMalloc(&mut memory, size);
            launch!(axpy<<<1, 1, 0, stream>>>(memory.cast(), null(), 0.0, 0));
            cudaFree(memory);
            cudaStreamDestroy(stream);
        }
    };
    std::thread::scope(|scope| (1..=4).for_each(|size| drop(scope.spawn(move || work(size)))));
}

fn refused() {
    let bad = 8 as *mut c_void;
    // SAFETY: CUDA refuses each call before it follows the bad pointer.
    unsafe {
        cudaMalloc(null_mut(), 4);
        cudaFree(bad);
        cudaMemcpy(bad, bad, 4, cudaMemcpyKind(9));
        cudaGraphAddEmptyNode(null_mut(), null_mut(), bad.cast(), 3);
        cudaLaunchKernel(null(), 1.into(), 1.into(), bad.cast(), 0, null_mut());
        launch!(axpy<<<1, 2048>>>(null_mut(), null(), 0.5, 0));
    }
}

/// Allocations whose size is not an argument, each starting where the last one ends.
fn pitched() {
    // SAFETY: the outputs are live.
    unsafe {
        cudaMallocPitch(&mut null_mut(), &mut 0, 5, 3);
        cudaMalloc3D(&mut Default::default(), make_cudaExtent(5, 3, 2));
    }
}

fn child() {
    // SAFETY: neither call takes a pointer.
    unsafe {
        cudaSetDevice(0);
        std::process::Command::new(std::env::current_exe().unwrap()).status().unwrap();
        cudaDeviceSynchronize();
    }
}
