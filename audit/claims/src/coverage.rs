//! Which functions the claims cover, and why the rest are left.

use crate::record::Record;
use crate::topics::{self, prelude::RENAMED};

/// Reasons, each with the starts of its functions' names.
pub const UNPROBED: &[(&str, &[&str])] = &[
    (
        "needs a second GPU",
        &["cudaDeviceEnablePeerAccess", "cudaDeviceDisablePeerAccess", "cudaDeviceGetP2P"],
    ),
    ("needs a resource of a graphics API", &["cudaGraphics"]),
    (
        "needs a semaphore from another API",
        &[
            "cudaImportExternalSemaphore",
            "cudaDestroyExternalSemaphore",
            "cudaSignalExternal",
            "cudaWaitExternal",
            "cudaGraphExecExternal",
            "cudaGraphExternalSemaphoresSignalNodeSet",
            "cudaGraphExternalSemaphoresWaitNodeSet",
        ],
    ),
    ("needs a planar array, which the recorded card refused to allocate", &["cudaArrayGetPlane"]),
    ("needs the NvSci library", &["cudaDeviceGetNvSci"]),
    ("needs code that is built with unified function pointers", &["cudaLibraryGetUnifiedFunction"]),
    ("is private to NVIDIA's own libraries", &["cudaGetExportTable"]),
];

/// The version of the runtime that the claims are written for.
pub const MAIN: &str = "13.0";

pub fn reason(function: &str) -> Option<&'static str> {
    let applies = |starts: &[&str]| starts.iter().any(|start| function.starts_with(start));
    UNPROBED.iter().find(|(_, starts)| applies(starts)).map(|(reason, _)| *reason)
}

/// Whether the probes call a suffixed function by this name, as they do on 12.x.
pub fn is_shadowed(record: &Record, function: &str) -> bool {
    RENAMED.iter().any(|(old, new)| *new == function && record.api.contains_key(*old))
}

/// Whether a claim concerns the function and held, and its probe called the function with success.
pub fn is_covered(record: &Record, function: &str) -> bool {
    let name = RENAMED.iter().find(|(old, _)| *old == function).map_or(function, |(_, new)| new);
    let mut trials = topics::all()
        .filter(|(_, claim)| claim.functions.contains(&name))
        .filter_map(|(_, claim)| record.probes.get(claim.name));
    !is_shadowed(record, function)
        && reason(name).is_none()
        && trials.any(|trial| {
            trial.held() && trial.calls.contains(name) && !trial.refused.contains(name)
        })
}
