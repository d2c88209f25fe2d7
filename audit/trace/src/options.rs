//! What a caller can choose.

use std::ffi::OsString;
use std::path::Path;

use cuda_sys_trace_format::Call;

/// How a trace is made.
pub struct Recording {
    /// How many bytes of data each process may keep.
    pub budget: u64,
    /// Starts the explainer for one trace.
    pub explainer: fn() -> Explainer,
}

/// Gives the notes that go below a call which has failed.
pub type Explainer = Box<dyn FnMut(&Call) -> Vec<String>>;

/// The differences that the user accepts.
#[derive(Default, PartialEq)]
pub struct Leniency {
    /// The functions whose calls are passed over, as the user typed them.
    pub ignore: Vec<String>,
    /// The relative error that floating-point data may have.
    pub tolerance: Option<f64>,
    pub ignore_data: bool,
    pub ignore_output: bool,
}

/// The programs that `compare` runs.
pub struct Programs<'a> {
    pub original: &'a Path,
    pub port: &'a Path,
    pub arguments: &'a [OsString],
    /// Whether the original may be run again, to measure its noise.
    pub may_rerun: bool,
    pub echo: Echo,
}

/// Where the user sees what a program prints.
#[derive(Clone, Copy, PartialEq)]
pub enum Echo {
    On,
    ToStandardError,
    Off,
}
