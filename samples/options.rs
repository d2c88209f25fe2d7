//! The command line. `-device=N` is how NVIDIA's samples spell it, and argument parsers do not.

// Each sample uses a part of the result.
#![allow(dead_code)]

use std::ffi::c_int;
use std::process::exit;

pub struct Options {
    pub program: String,
    pub device: Option<c_int>,
}

/// Exits after `--help`, or with 2 on a bad flag. `default` says which device is used otherwise.
pub fn parse(about: &str, default: &str) -> Options {
    // As in C, a closed pipe ends the program quietly. Rust would panic in `println!`.
    #[cfg(unix)]
    // SAFETY: no handler is installed, and no other thread exists yet.
    unsafe {
        libc::signal(libc::SIGPIPE, libc::SIG_DFL);
    }

    let mut args = std::env::args_os().map(|arg| arg.to_string_lossy().into_owned());
    let program = args.next().unwrap_or_default();
    let usage = format!("Usage: {program} [--device=N]");
    let refuse = |problem: String| -> ! {
        eprintln!("error: {problem}\n{usage}");
        exit(2)
    };

    let mut device = None;
    while let Some(arg) = args.next() {
        let (flag, value) =
            arg.split_once('=').map_or((&*arg, None), |(flag, value)| (flag, Some(value)));
        match (flag, value) {
            ("--help" | "-help" | "-h", None) => {
                println!("{about}\n\n{usage}\n");
                println!("  --device=N  use GPU number N, counted from 0 (default: {default})");
                println!("  --help      print this text");
                exit(0)
            }
            ("--device" | "-device", _) => {
                let value = value.map(str::to_owned).or_else(|| args.next()).unwrap_or_default();
                device = value.trim().parse().ok().filter(|&number: &c_int| number >= 0);
                if device.is_none() {
                    refuse(format!("{flag} takes a GPU's number, 0 or more, not {value:?}"));
                }
            }
            _ => refuse(format!("unknown argument {arg:?}")),
        }
    }
    Options { program, device }
}
