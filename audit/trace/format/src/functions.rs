//! What a function can do, in the terms of the table that has a row for each.

pub struct Row {
    /// Without `_ptsz` or `_v2`.
    pub function: &'static str,
    pub action: Action,
    pub wait: Wait,
    /// The name of the audit's claim that shows the wait.
    pub claim: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Action {
    /// Nothing that the tracer follows. Its arguments are still compared.
    Nothing,
    /// It only reads. What a program does with the answer shows in its other calls.
    Reads,
    /// It gives the status of an earlier call.
    RepeatsError,
    /// It asks whether work has finished, and is a wait if it has.
    Polls,
    /// Its outputs are new objects.
    Creates,
    CreatesStream,
    CreatesArray,
    /// It yields memory of a size that its parameters give.
    Allocates(Origin),
    /// Its output is the driver's handle of a kernel.
    FindsKernel,
    /// It ends the life of its first handle or address.
    Frees,
    /// It frees all that the current device has.
    Resets,
    Copies,
    /// A copy whose parameters have no place for the host's memory.
    CopiesBetweenDevices,
    Fills,
    LaunchesKernel,
    LaunchesGraph,
    QueuesHostFunction,
    RecordsEvent,
    /// It makes a stream wait for an event.
    OrdersStream,
    /// It makes an executable graph.
    Instantiates,
    ChangesGraph(Change),
}

/// What a call changes in an executable graph, where that can matter for the host's memory.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Change {
    AllNodes,
    Enabled,
    Copy,
    Child,
    RecordedEvent,
    AwaitedEvent,
    /// Its parameters say which kind of node it is.
    AnyNode,
}

/// How a program came by an allocation.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Origin {
    Device,
    Pinned,
    /// Pageable memory that the program has pinned.
    Registered,
    Managed,
    /// Only the driver knows which kind of memory a pool gives.
    Pool,
}

/// Which queued work has finished when a call has succeeded.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Wait {
    Never,
    /// A function that frees does not wait for a null pointer, or for a pool's memory.
    ForDevice,
    ForStream,
    ForEvent,
    /// For its stream and its own work, unless that touches only the device's memory.
    UnlessOnDevice,
    /// The same, but only for a copy to pageable memory or between two of the host's buffers.
    IfHostCopies,
    /// It may wait, and no claim says when. Data that is pending across it is not compared.
    Unknown,
}

impl Action {
    /// Whether the call's outputs are new objects, and not ones that it looks up.
    pub fn creates(self) -> bool {
        use Action::*;
        matches!(self, Creates | CreatesStream | CreatesArray | Allocates(_) | Instantiates)
    }
}

/// The function without `_ptsz` or `_v2`.
pub fn family(function: &str) -> &str {
    function.split_once('_').map_or(function, |(family, _)| family)
}
