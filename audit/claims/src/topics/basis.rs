//! How a claim stands to NVIDIA's documentation.

use std::fmt;

#[derive(Clone, Copy, PartialEq)]
pub enum Basis {
    /// The GPU does otherwise than these sources say.
    Contradicts(&'static [Source]),
    /// These sources say all of the sentence, up to any "Only observed:".
    Documented(&'static [Source]),
    /// We found no statement in CUDA 13.0's headers, or in the manuals that are cited below.
    Observed,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    /// A header of CUDA 13.0, and the items whose comments it is, separated by commas.
    Header(&'static str, &'static str),
    /// A section's title, and its page.
    Manual(&'static str, &'static str),
}

const STREAM_PAGE: &str = "https://docs.nvidia.com/cuda/cuda-runtime-api/stream-sync-behavior.html";
pub const LEGACY_STREAM: Source =
    Source::Manual("Stream synchronization behavior: Legacy default stream", STREAM_PAGE);
pub const PER_THREAD_STREAM: Source =
    Source::Manual("Stream synchronization behavior: Per-thread default stream", STREAM_PAGE);
pub const DEFAULT_STREAM: Source =
    Source::Manual("Stream synchronization behavior: Default stream", STREAM_PAGE);

const API_PAGE: &str = "https://docs.nvidia.com/cuda/cuda-runtime-api/api-sync-behavior.html";
pub const MEMCPY: Source = Source::Manual("API synchronization behavior: Memcpy", API_PAGE);
pub const MEMSET: Source = Source::Manual("API synchronization behavior: Memset", API_PAGE);

/// A page of the CUDA Programming Guide, which replaced the guide below in CUDA 13.1.
const VARIABLES_PAGE: &str =
    "https://docs.nvidia.com/cuda/cuda-programming-guide/05-appendices/environment-variables.html";
pub const LAUNCH_BLOCKING: Source =
    Source::Manual("Environment variables: CUDA_LAUNCH_BLOCKING", VARIABLES_PAGE);
pub const VISIBLE_DEVICES: Source =
    Source::Manual("Environment variables: CUDA_VISIBLE_DEVICES", VARIABLES_PAGE);

/// Sections of the CUDA C++ Programming Guide, whose last edition is that of CUDA 13.0.
macro_rules! guide {
    ($($name:ident: $title:literal $anchor:literal,)+) => {$(
        // A build with an older toolkit, or for Windows, lacks the claims that cite some.
        #[cfg_attr(not(all(target_os = "linux", cuda_ge_13_0)), allow(dead_code))]
        pub const $name: Source = Source::Manual(
            concat!("Programming guide: ", $title),
            concat!("https://docs.nvidia.com/cuda/cuda-c-programming-guide/#", $anchor),
        );
    )+};
}

guide! {
    CLUSTERS: "Thread Block Clusters" "thread-block-clusters",
    INITIALIZATION: "Initialization" "initialization",
    DEVICE_MEMORY: "Device Memory" "device-memory",
    ERROR_CHECKING: "Error Checking" "error-checking",
    HOST_AND_DEVICE: "Concurrent Execution between Host and Device" "concurrent-execution-between-host-and-device",
    OVERLAP: "Overlap of Data Transfer and Kernel Execution" "overlap-of-data-transfer-and-kernel-execution",
    STREAMS: "Streams" "streams",
    GRAPHS: "CUDA Graphs" "cuda-graphs",
    CAPTURED_EVENTS: "Cross-stream Dependencies and Events" "cross-stream-dependencies-and-events",
    PROHIBITED_IN_CAPTURE: "Prohibited and Unhandled Operations" "prohibited-and-unhandled-operations",
    INVALIDATION: "Invalidation" "invalidation",
    STREAM_CAPTURE: "Creating a Graph Using Stream Capture" "creating-a-graph-using-stream-capture",
    USER_OBJECTS: "CUDA User Objects" "cuda-user-objects",
    NODE_ENABLE: "Individual Node Enable" "individual-node-enable",
    ARRAYS: "CUDA Arrays" "cuda-arrays",
    SURFACES: "Surface Object API" "surface-object-api",
    WARPS: "Hardware Multithreading" "hardware-multithreading",
    MEMORY_ACCESSES: "Device Memory Accesses" "device-memory-accesses",
    PRINTF: "Formatted Output: Limitations" "limitations",
    KERNEL_HEAP: "Dynamic Global Memory Allocation and Operations" "dynamic-global-memory-allocation-and-operations",
    LAUNCH_BOUNDS: "Launch Bounds" "launch-bounds",
    POOLS: "Stream Ordered Memory Allocator: Introduction" "stream-ordered-memory-allocator-intro",
    DEFAULT_POOLS: "Default/Implicit Pools" "default-implicit-pools",
    POOL_REUSE: "Memory Reuse Policies" "memory-reuse-policies",
    POOL_ACCESS: "Device Accessibility for Multi-GPU Support" "device-accessibility-for-multi-gpu-support",
    GRAPH_MEMORY: "Graph Memory Nodes: API Fundamentals" "api-fundamentals",
    LINEAR_FILTERING: "Linear Filtering" "linear-filtering",
    SPECIFICATIONS: "Features and Technical Specifications" "features-and-technical-specifications",
    SHARED_MEMORY: "Compute Capability 7.x: Shared Memory" "shared-memory-7-x",
    KERNEL_PARAMETERS: "Kernel Execution" "kernel-execution",
    ERROR_LOG: "Error Log Management" "error-log-management",
    UNIFIED_MEMORY: "Unified Memory: Programming Model" "um-opt-in",
    LAZY_LOADING: "Lazy Loading: Concurrent Execution" "concurrent-execution",
}

impl Basis {
    pub fn label(self) -> &'static str {
        match self {
            Self::Contradicts(_) => "Contradicts",
            Self::Documented(_) => "Documented",
            Self::Observed => "Observed",
        }
    }

    pub fn sources(self) -> &'static [Source] {
        match self {
            Self::Contradicts(sources) | Self::Documented(sources) => sources,
            Self::Observed => &[],
        }
    }

    pub fn contradicts(self) -> bool {
        matches!(self, Self::Contradicts(_))
    }
}

impl fmt::Display for Basis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.label())?;
        self.sources().iter().try_for_each(|source| match source {
            Source::Header(header, items) => write!(f, " ({header}: {items})"),
            Source::Manual(section, page) => write!(f, " ({section}, {page})"),
        })
    }
}
