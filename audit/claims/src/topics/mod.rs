//! The claims, one file to a topic. To add a claim, add a `claim!` to its topic's list.

// Variables take the names of the fields that they fill.
#![allow(non_snake_case)]

pub use basis::{Basis, Source};

pub struct Claim {
    pub name: &'static str,
    pub sentence: &'static str,
    pub basis: Basis,
    pub warning: Warning,
    /// Those whose effect, or refusal, the probe observes.
    pub functions: &'static [&'static str],
    pub file: &'static str,
    pub line: u32,
    pub probe: fn(),
    /// The probe's text, for searches.
    pub code: &'static str,
}

/// How likely a claim is to catch a programmer out.
#[derive(Clone, Copy, PartialEq)]
pub enum Warning {
    None,
    /// An answer about its function must not leave it out.
    Pitfall,
    /// It is also among the dozen pitfalls that everyone should know.
    Surprise,
}

impl Claim {
    /// A hash of the probe's code, with the set-up code and the kernels that it uses.
    pub fn mark(&self) -> &'static str {
        let found = crate::lists::MARKS.iter().find(|(name, _)| *name == self.name);
        found.expect("the build script reads every topic's file").1
    }
}

/// The name and the basis, then `, pitfall` or `, surprising` if it is one; the sentence; the functions that it
/// concerns; and the probe. A basis is `Observed`, or `Documented` or `Contradicts` with citations,
/// separated by semicolons: `api: ITEMS` for cuda_runtime_api.h, `types: ITEMS` for driver_types.h,
/// `driver: ITEMS` for cuda.h, and `manual: SECTION`.
///
/// The probe is an `unsafe` block. It must keep every host-side rule of the calls that it makes.
macro_rules! claim {
    ($name:ident: $basis:ident $(($($place:ident: $($item:ident),+);+))? $(, $warning:ident)?;
     $sentence:literal [$($function:ident),+] $probe:block) => {
        Claim {
            name: stringify!($name),
            sentence: $sentence,
            basis: super::Basis::$basis $((&[$(claim!(@$place $($item)+)),+]))?,
            warning: claim!(@flag $($warning)?),
            functions: &[$(stringify!($function)),+],
            file: file!(),
            line: line!(),
            #[allow(unused_unsafe)]
            probe: || unsafe { $probe },
            code: stringify!($probe),
        }
    };
    (@api $($item:ident)+) => { claim!(@header "cuda_runtime_api.h" $($item)+) };
    (@types $($item:ident)+) => { claim!(@header "driver_types.h" $($item)+) };
    (@driver $($item:ident)+) => { claim!(@header "cuda.h" $($item)+) };
    (@header $file:literal $first:ident $($other:ident)*) => {
        super::Source::Header($file, concat!(stringify!($first) $(, ", ", stringify!($other))*))
    };
    (@manual $section:ident) => { super::basis::$section };
    (@flag surprising) => { super::Warning::Surprise };
    (@flag pitfall) => { super::Warning::Pitfall };
    (@flag) => { super::Warning::None };
}

mod basis;
#[cfg(test)]
mod tests;

/// The topics in the order of the page.
macro_rules! topics {
    ($($(#[$condition:meta])? $topic:ident),+ $(,)?) => {
        pub const TOPICS: &[(&str, &[Claim])] = &[$($(#[$condition])? (stringify!($topic), $topic::CLAIMS)),+];
        /// The text of each topic's file, in the same order.
        const SOURCES: &[&str] = &[$($(#[$condition])? include_str!(concat!(stringify!($topic), ".rs"))),+];
    };
}

mod arrays;
#[cfg(cuda_ge_12_8)]
mod batches;
mod capture;
#[cfg(cuda_ge_12_8)]
mod contexts;
mod copies;
mod devices;
mod errors;
mod events;
mod graph_lifetimes;
mod graph_nodes;
mod graph_updates;
mod graphs;
mod host_functions;
mod launches;
#[cfg(cuda_ge_12_8)]
mod libraries;
mod limits;
#[cfg(cuda_ge_13_0)]
mod logs;
mod managed;
mod memory;
mod occupancy;
mod pools;
#[cfg(target_os = "linux")]
mod processes;
mod running;
#[cfg(all(target_os = "linux", cuda_ge_12_8))]
mod sharing;
mod streams;
mod symbols;
mod textures;

topics! {
    errors,
    devices,
    #[cfg(cuda_ge_12_8)] contexts,
    limits,
    #[cfg(target_os = "linux")] processes,
    streams,
    events,
    running,
    copies,
    #[cfg(cuda_ge_12_8)] batches,
    memory,
    managed,
    pools,
    #[cfg(all(target_os = "linux", cuda_ge_12_8))] sharing,
    symbols,
    arrays,
    textures,
    host_functions,
    launches,
    occupancy,
    #[cfg(cuda_ge_12_8)] libraries,
    #[cfg(cuda_ge_13_0)] logs,
    capture,
    graphs,
    graph_nodes,
    graph_updates,
    graph_lifetimes,
}

pub(crate) mod prelude {
    pub use std::ffi::{CStr, c_int, c_void};
    pub use std::ptr::{null, null_mut};

    pub use cuda_sys::*;

    pub use super::Claim;
    pub use crate::probe::child::*;
    pub use crate::probe::gate::{Gate, Host, PATIENCE};
    pub use crate::probe::graphs::*;
    pub use crate::probe::setup::*;

    macro_rules! renamed {
        ($($old:ident as $new:ident),+ $(,)?) => {
            #[cfg(all(cuda_ge_12_8, not(cuda_ge_13_0)))]
            pub use cuda_sys::{$($old as $new),+};
            /// Probes use CUDA 13's signatures, which late CUDA 12 has under the first names.
            pub const RENAMED: &[(&str, &str)] = &[$((stringify!($old), stringify!($new))),+];
        };
    }

    renamed! {
        cudaEventElapsedTime_v2 as cudaEventElapsedTime,
        cudaGraphAddDependencies_v2 as cudaGraphAddDependencies,
        cudaGraphAddNode_v2 as cudaGraphAddNode,
        cudaGraphGetEdges_v2 as cudaGraphGetEdges,
        cudaGraphNodeGetDependencies_v2 as cudaGraphNodeGetDependencies,
        cudaGraphNodeGetDependentNodes_v2 as cudaGraphNodeGetDependentNodes,
        cudaGraphRemoveDependencies_v2 as cudaGraphRemoveDependencies,
        cudaMemAdvise_v2 as cudaMemAdvise,
        cudaMemPrefetchAsync_v2 as cudaMemPrefetchAsync,
        cudaStreamGetCaptureInfo_v3 as cudaStreamGetCaptureInfo,
        cudaStreamUpdateCaptureDependencies_v2 as cudaStreamUpdateCaptureDependencies,
    }
}

/// A claim and its topic.
pub type Entry = (&'static str, &'static Claim);

pub fn all() -> impl Iterator<Item = Entry> {
    TOPICS.iter().flat_map(|&(topic, claims)| claims.iter().map(move |claim| (topic, claim)))
}

/// The body of a claim's probe, as it is written.
pub fn source(claim: &Claim) -> String {
    let topic = TOPICS.iter().position(|(_, claims)| claims.iter().any(|it| it.name == claim.name));
    let lines = SOURCES[topic.expect("each claim has a topic")].lines().skip(claim.line as usize);
    let body = lines
        .skip_while(|line| !line.ends_with("] {"))
        .skip(1)
        .take_while(|line| *line != "    }},");
    body.flat_map(|line| [line.strip_prefix("        ").unwrap_or(line), "\n"]).collect()
}
