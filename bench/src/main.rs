//! Times the same work through CUDA C++, cuda-sys and cudarc. `bench/README.md` has the method.

#![allow(clippy::duplicate_mod)]

/// Panics unless the call succeeds: a benchmark of failing calls would be worthless.
macro_rules! check {
    ($call:expr) => {
        assert!($call == cudaSuccess, concat!(stringify!($call), " failed"))
    };
}

mod allocations;
mod calls;
mod optional;
mod processes;
mod table;
mod traced;
mod tracing;

mod driver {
    include!(concat!(env!("OUT_DIR"), "/driver.rs"));
}

mod cuda {
    include!(concat!(env!("OUT_DIR"), "/work.rs"));
}

#[path = "."]
mod ours {
    use cuda_sys as api;
    pub mod work;
}

#[path = "."]
mod theirs {
    mod api {
        pub use cudarc::runtime::sys::{
            cudaError::*, cudaMemcpyKind::*, cudaStreamCaptureMode::*, *,
        };
    }
    pub mod work;
}

fn main() -> std::process::ExitCode {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let result = match &arguments[..] {
        [flag, calls] if flag == traced::WORKER => traced::work(calls),
        [part] if part == "tracing" => {
            table::header();
            tracing::run()
        }
        [] => {
            table::header();
            // Processes come first: a child's peak memory starts at its parent's.
            processes::run()
                .and_then(|()| tracing::run())
                .and_then(|()| optional::run())
                .and_then(|()| calls::run())
        }
        _ => Err("the benchmark takes no argument but `tracing`, for that part alone".to_owned()),
    };
    match result {
        Ok(()) => std::process::ExitCode::SUCCESS,
        Err(error) => {
            eprintln!(
                "error: {error}\nhelp: run `scripts/bundle`, then `bundle/run bench` on a machine with a GPU"
            );
            std::process::ExitCode::FAILURE
        }
    }
}
