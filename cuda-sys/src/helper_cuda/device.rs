//! Chooses the GPU.

use std::cmp::Reverse;
use std::ffi::{CStr, OsStr, c_int};
use std::prelude::rust_2024::*;
use std::{format, println};

use super::exit_with;
use crate::{__checkCudaErrors as check, *};

/// Chooses a GPU, makes it the calling thread's current device, prints its name and returns its number.
///
/// ```no_run
/// let device = cuda_sys::helper_cuda::findCudaDevice(std::env::args());
/// ```
///
/// `args` is the command line. If it has `--device=N`, `-device=N` or `--device N`, that GPU is chosen.
/// Otherwise it is the usable one with the most cores times clock rate. Other arguments are ignored.
///
/// On failure this prints the caller's file and line with the cause, and exits: with code 2 if `N` is not
/// a number of 0 or more, and with 1 if there is no such GPU or none can be used.
#[track_caller]
pub fn findCudaDevice(args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> c_int {
    let mut device = match requested(args) {
        Ok(device) => device,
        Err(value) => {
            exit_with(2, &format!("--device takes a GPU's number, 0 or more, not {value:?}"))
        }
    };
    let (mut count, mut props) = (0, cudaDeviceProp::default());
    // SAFETY, for both blocks: the outputs are live locals.
    unsafe { check!(cudaGetDeviceCount(&mut count)) };
    if device.is_none() {
        device = fastest(&usable_cards(count));
    }
    let Some(device) = device else {
        exit_with(
            1,
            "no GPU is usable: each is in prohibited compute mode, which `nvidia-smi -q` shows and an administrator can lift",
        )
    };
    unsafe {
        check!(cudaSetDevice(device));
        check!(cudaGetDeviceProperties(&mut props, device));
    }
    println!(
        "GPU Device {device}: \"{}\" with compute capability {}.{}\n",
        name(&props),
        props.major,
        props.minor
    );
    device
}

/// The error is a value that is no number.
fn requested(args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<Option<c_int>, String> {
    let mut args = args.into_iter().map(|arg| arg.as_ref().to_string_lossy().into_owned());
    let mut device = None;
    while let Some(arg) = args.next() {
        let (flag, value) =
            arg.split_once('=').map_or((&*arg, None), |(flag, value)| (flag, Some(value)));
        if flag == "--device" || flag == "-device" {
            let value = value.map(str::to_owned).or_else(|| args.next()).unwrap_or_default();
            device = Some(value.trim().parse().ok().filter(|number| *number >= 0).ok_or(value)?);
        }
    }
    Ok(device)
}

fn name(props: &cudaDeviceProp) -> String {
    let bytes = props.name.map(|c| c.to_ne_bytes()[0]);
    CStr::from_bytes_until_nul(&bytes).unwrap_or_default().to_string_lossy().into_owned()
}

#[track_caller]
fn attribute(which: cudaDeviceAttr, device: c_int) -> c_int {
    let mut value = 0;
    // SAFETY: the output is a live local.
    unsafe { check!(cudaDeviceGetAttribute(&mut value, which, device)) };
    value
}

/// What decides a GPU's speed.
struct Card {
    device: c_int,
    major: c_int,
    minor: c_int,
    multiprocessors: c_int,
    kilohertz: c_int,
}

/// This asks for attributes, because CUDA 13 took the clock rate and the compute mode out of
/// `cudaDeviceProp`.
#[track_caller]
fn usable_cards(count: c_int) -> Vec<Card> {
    let mut cards = Vec::new();
    for device in 0..count {
        if attribute(cudaDevAttrComputeMode, device) != cudaComputeModeProhibited.0 as c_int {
            cards.push(Card {
                device,
                major: attribute(cudaDevAttrComputeCapabilityMajor, device),
                minor: attribute(cudaDevAttrComputeCapabilityMinor, device),
                multiprocessors: attribute(cudaDevAttrMultiProcessorCount, device),
                kilohertz: attribute(cudaDevAttrClockRate, device),
            });
        }
    }
    cards
}

/// The first device with the most cores times clock rate.
fn fastest(cards: &[Card]) -> Option<c_int> {
    let speed = |card: &Card| {
        let cores_each = match (card.major, card.minor) {
            (6, 0) | (7, _) | (8, 0) => 64,
            _ => 128,
        };
        cores_each * i64::from(card.multiprocessors) * i64::from(card.kilohertz)
    };
    Some(cards.iter().min_by_key(|card| Reverse(speed(card)))?.device)
}

#[test]
fn the_first_of_the_fastest_devices_is_chosen() {
    let a100 = Card { device: 0, major: 8, minor: 0, multiprocessors: 108, kilohertz: 1_410_000 };
    let rtx3090 =
        |device| Card { device, major: 8, minor: 6, multiprocessors: 82, kilohertz: 1_695_000 };
    assert_eq!(fastest(&[a100, rtx3090(2), rtx3090(3)]), Some(2));
    assert_eq!(fastest(&[]), None);
}

#[test]
fn the_flag_is_found_among_others() {
    assert_eq!(requested(["app", "--n=4", "-device=2", "file"]), Ok(Some(2)));
    assert_eq!(requested(["app", "--device", " 1"]), Ok(Some(1)));
    assert_eq!(requested(["app", "--devices=1"]), Ok(None));
    assert_eq!(requested(["app", "--device=-1"]), Err("-1".to_owned()));
}
