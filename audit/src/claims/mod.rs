//! The claims, one file to a topic. To add a claim, add a `claim!` to its topic's list.

use std::collections::BTreeSet;

use crate::Result;

pub struct Claim {
    pub name: &'static str,
    pub sentence: &'static str,
    /// `Documented` or `Observed`.
    pub basis: &'static str,
    pub is_surprising: bool,
    pub functions: &'static [&'static str],
    pub file: &'static str,
    pub line: u32,
    pub probe: fn(),
}

/// `name: Documented` or `Observed`, then `, surprising` if it is; the sentence; the functions
/// that it concerns; and the probe.
///
/// The probe is an `unsafe` block. It must keep every host-side rule of the calls that it makes.
macro_rules! claim {
    ($name:ident: $basis:ident $(, $surprising:ident)?; $sentence:literal [$($function:ident),+] $probe:block) => {
        Claim {
            name: stringify!($name),
            sentence: $sentence,
            basis: claim!(@basis $basis),
            is_surprising: claim!(@flag $($surprising)?),
            functions: &[$(stringify!($function)),+],
            file: file!(),
            line: line!(),
            probe: || unsafe { $probe },
        }
    };
    (@basis Documented) => { "Documented" };
    (@basis Observed) => { "Observed" };
    (@flag surprising) => { true };
    (@flag) => { false };
}

mod capture;
mod copies;
mod errors;
mod events;
mod graph_lifetimes;
mod graph_nodes;
mod graph_updates;
mod graphs;
mod host_functions;
mod launches;
mod memory;
mod occupancy;
mod pools;
mod streams;
mod symbols;
#[cfg(test)]
mod tests;

pub const TOPICS: &[(&str, &[Claim])] = &[
    ("errors", errors::CLAIMS),
    ("streams", streams::CLAIMS),
    ("events", events::CLAIMS),
    ("copies", copies::CLAIMS),
    ("memory", memory::CLAIMS),
    ("pools", pools::CLAIMS),
    ("symbols", symbols::CLAIMS),
    ("host_functions", host_functions::CLAIMS),
    ("launches", launches::CLAIMS),
    ("occupancy", occupancy::CLAIMS),
    ("capture", capture::CLAIMS),
    ("graphs", graphs::CLAIMS),
    ("graph_nodes", graph_nodes::CLAIMS),
    ("graph_updates", graph_updates::CLAIMS),
    ("graph_lifetimes", graph_lifetimes::CLAIMS),
];

mod prelude {
    pub use std::ffi::{CStr, c_void};
    pub use std::ptr::{null, null_mut};

    pub use cuda_sys::*;
    // Probes use CUDA 13's signatures, which late CUDA 12 has under these names.
    #[cfg(all(cuda_ge_12_8, not(cuda_ge_13_0)))]
    pub use cuda_sys::{
        cudaGraphAddDependencies_v2 as cudaGraphAddDependencies,
        cudaGraphAddNode_v2 as cudaGraphAddNode, cudaGraphGetEdges_v2 as cudaGraphGetEdges,
        cudaGraphNodeGetDependencies_v2 as cudaGraphNodeGetDependencies,
        cudaGraphNodeGetDependentNodes_v2 as cudaGraphNodeGetDependentNodes,
        cudaGraphRemoveDependencies_v2 as cudaGraphRemoveDependencies,
        cudaMemAdvise_v2 as cudaMemAdvise, cudaMemPrefetchAsync_v2 as cudaMemPrefetchAsync,
        cudaStreamGetCaptureInfo_v3 as cudaStreamGetCaptureInfo,
        cudaStreamUpdateCaptureDependencies_v2 as cudaStreamUpdateCaptureDependencies,
    };

    pub use super::Claim;
    pub use crate::probe::gate::{Gate, Host};
    pub use crate::probe::setup::*;
}

/// A claim and its topic.
pub type Entry = (&'static str, &'static Claim);

pub fn all() -> impl Iterator<Item = Entry> {
    TOPICS.iter().flat_map(|&(topic, claims)| claims.iter().map(move |claim| (topic, claim)))
}

/// The claims with exactly this name, topic or function, or failing that with it in their name.
/// The result is never empty.
pub fn select(typed: &str) -> Result<Vec<Entry>> {
    let simplify =
        |name: &str| name.trim().trim_end_matches("()").to_lowercase().replace(['-', ' '], "_");
    let wanted = simplify(typed);
    let keys = |(topic, claim): Entry| {
        [topic, claim.name].into_iter().chain(claim.functions.iter().copied())
    };

    let mut found: Vec<Entry> =
        all().filter(|&entry| keys(entry).any(|key| simplify(key) == wanted)).collect();
    if found.is_empty() {
        found.extend(
            all().filter(|(topic, claim)| format!("{topic}/{}", claim.name).contains(&wanted)),
        );
    }
    if !found.is_empty() {
        return Ok(found);
    }

    let mut near = Vec::from_iter(all().flat_map(keys).collect::<BTreeSet<_>>());
    let distance = |key: &str| {
        strsim::levenshtein(
            simplify(key).trim_start_matches("cuda"),
            wanted.trim_start_matches("cuda"),
        )
    };
    near.sort_by_key(|key| (!simplify(key).contains(&wanted), distance(key)));
    let is_function = crate::lists::API.iter().any(|(function, _)| simplify(function) == wanted);
    let problem =
        if is_function { "no claim is about" } else { "no function, topic or claim matches" };
    Err(format!(
        "{problem} {typed:?}\nhelp: the nearest are {}; `audit list` prints all",
        near[..3].join(", ")
    ))
}
