//! What the samples share: error checks, the command line and the choice of a device.

// Each sample uses a part of this module.
#![allow(dead_code, unused_macros)]

#[macro_use]
pub mod check;
pub mod device;
pub mod options;
