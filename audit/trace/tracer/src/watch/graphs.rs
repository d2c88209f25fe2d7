//! What each executable graph does with the host's memory when it is launched.
//!
//! The driver is asked for a graph's nodes when it is instantiated. That covers every way to build
//! one: by capture, node by node, as a clone or as a child.

use std::collections::{BTreeMap, BTreeSet};

use cuda_sys_trace_format::Unread;
use cuda_sys_trace_format::functions::Change;

use super::copies::{self, Transfer};
use crate::call::Call;
use crate::objects::Objects;
use crate::schema::Role;
use crate::{c, driver};

/// What a node or a whole graph does.
#[derive(Clone, Default)]
pub struct Effects {
    /// Its copies from or to the host.
    pub transfers: Vec<Transfer>,
    pub has_host_function: bool,
    pub records: Vec<Record>,
    /// The handles of the events that it waits for.
    pub awaited_events: Vec<usize>,
    /// If it may move other data too, why that is unknown.
    pub gap: Option<Unread>,
}

/// The recording of an event.
#[derive(Clone, Copy)]
pub struct Record {
    pub event: usize,
    pub after: Progress,
}

/// How much of its graph has finished when a node runs.
#[derive(Clone, Copy, PartialEq)]
pub enum Progress {
    Some,
    /// All that can touch the host's memory, but for kernels.
    AllCopies,
    All,
}

struct Node {
    /// The node's handle in the graph that was instantiated. Later updates name the node by it.
    handle: usize,
    effects: Effects,
    is_enabled: bool,
    /// It is worked out only for a node that records an event.
    progress: Progress,
}

/// The nodes of each executable graph, by its handle.
#[derive(Default)]
pub struct Graphs(BTreeMap<usize, Vec<Node>>);

impl Graphs {
    /// What the executable graph that the call launches does.
    pub fn effects(&self, call: &Call) -> Effects {
        let Some(nodes) = call.handle("exec", Role::In).and_then(|exec| self.0.get(&exec)) else {
            return Effects::undecoded();
        };
        let mut all = Effects::default();
        for node in nodes.iter().filter(|node| node.is_enabled) {
            let first = all.records.len();
            all = all.joined_with(&node.effects);
            all.records[first..].iter_mut().for_each(|record| record.after = node.progress);
        }
        all
    }

    /// # Safety
    ///
    /// The call must have just made an executable graph.
    pub unsafe fn instantiated(&mut self, call: &Call, objects: &Objects) {
        let Some(exec) = call.handle("exec", Role::Out) else { return };
        match unsafe { nodes_of_argument(call, objects) } {
            Some(nodes) => self.0.insert(exec, nodes),
            None => self.0.remove(&exec),
        };
    }

    pub fn destroyed(&mut self, exec: usize) {
        self.0.remove(&exec);
    }

    /// # Safety
    ///
    /// The call must have just made this change.
    pub unsafe fn changed(&mut self, change: Change, call: &Call, objects: &Objects) {
        let Some(exec) = call.handle("exec", Role::In) else { return };
        if change == Change::AllNodes {
            // An update succeeds only for a graph of the same shape.
            if let Some(mut old) = self.0.remove(&exec)
                && let Some(new) = unsafe { nodes_of_argument(call, objects) }
            {
                old.iter_mut().zip(new).for_each(|(old, new)| old.effects = new.effects);
                self.0.insert(exec, old);
            }
        } else if let Some(node) = self.node(exec, call) {
            if change == Change::Enabled {
                node.is_enabled = call.number(&["isEnabled"]) != Some(0);
            } else if let Some(effects) = unsafe { new_parameters(change, call, objects) } {
                node.effects = effects;
            }
        }
    }

    fn node(&mut self, exec: usize, call: &Call) -> Option<&mut Node> {
        let handle = call.handle("node", Role::In)?;
        self.0.get_mut(&exec)?.iter_mut().find(|node| node.handle == handle)
    }
}

impl Effects {
    fn undecoded() -> Self {
        Self { gap: Some(Unread::Undecoded), ..Self::default() }
    }

    fn of_record(event: usize) -> Self {
        Self { records: vec![Record { event, after: Progress::Some }], ..Self::default() }
    }

    fn of_wait(event: usize) -> Self {
        Self { awaited_events: vec![event], ..Self::default() }
    }

    /// The effects of these copies. `None` means that they could not be decoded.
    fn of_copies(transfers: Option<Vec<Transfer>>) -> Self {
        let Some(mut transfers) = transfers else { return Self::undecoded() };
        transfers.retain(|transfer| transfer.data().next().is_some());
        Self { transfers, ..Self::default() }
    }

    /// # Safety
    ///
    /// `graph` must be the driver's.
    unsafe fn of_graph(graph: usize, objects: &Objects) -> Self {
        let Some(nodes) = (unsafe { nodes(graph, objects) }) else { return Self::undecoded() };
        nodes.iter().fold(Self::default(), |all, node| all.joined_with(&node.effects))
    }

    fn joined_with(mut self, other: &Self) -> Self {
        self.transfers.extend_from_slice(&other.transfers);
        self.records.extend(&other.records);
        self.awaited_events.extend(&other.awaited_events);
        self.has_host_function |= other.has_host_function;
        self.gap = self.gap.or(other.gap);
        self
    }
}

/// # Safety
///
/// The call must have just succeeded.
unsafe fn nodes_of_argument(call: &Call, objects: &Objects) -> Option<Vec<Node>> {
    unsafe { nodes(call.handle("graph", Role::In)?, objects) }
}

/// # Safety
///
/// `graph` must be the driver's.
unsafe fn nodes(graph: usize, objects: &Objects) -> Option<Vec<Node>> {
    let handles = unsafe { driver::nodes(graph) }?;
    let kinds = BTreeMap::from_iter(handles.iter().map(|&it| (it, unsafe { driver::node(it) })));
    let node = |handle: usize| {
        let progress = match kinds[&handle] {
            Some(driver::Node::Record(_)) => unsafe { progress(graph, handle, &kinds) },
            _ => Progress::Some,
        };
        let effects = unsafe { effects_of(kinds[&handle].as_ref(), objects) };
        Node { handle, effects, is_enabled: true, progress }
    };
    Some(handles.into_iter().map(node).collect())
}

/// # Safety
///
/// The driver must have just described the node.
unsafe fn effects_of(node: Option<&driver::Node>, objects: &Objects) -> Effects {
    match node {
        Some(driver::Node::Copy(copy)) => {
            Effects::of_copies(Some(vec![Transfer::of_driver(copy, objects)]))
        }
        Some(driver::Node::Child(graph)) => unsafe { Effects::of_graph(*graph, objects) },
        Some(driver::Node::Record(event)) => Effects::of_record(*event),
        Some(driver::Node::Await(event)) => Effects::of_wait(*event),
        Some(driver::Node::HostFunction) => {
            Effects { has_host_function: true, ..Effects::default() }
        }
        // The driver does not show a conditional node's body. Copies in it can use only pinned host
        // memory.
        Some(driver::Node::Conditional) if objects.has_host_memory() => {
            Effects { gap: Some(Unread::Conditional), ..Effects::default() }
        }
        Some(_) => Effects::default(),
        None => Effects::undecoded(),
    }
}

/// # Safety
///
/// `graph` must be the driver's.
unsafe fn progress(
    graph: usize,
    node: usize,
    all: &BTreeMap<usize, Option<driver::Node>>,
) -> Progress {
    let dependencies = unsafe { driver::dependencies(graph) }.unwrap_or_default();
    let (mut finished, mut unvisited) = (BTreeSet::new(), vec![node]);
    while let Some(node) = unvisited.pop() {
        if finished.insert(node) {
            unvisited.extend(dependencies.get(&node).into_iter().flatten());
        }
    }
    let mut progress = Progress::All;
    for (_, kind) in all.iter().filter(|(handle, _)| !finished.contains(handle)) {
        match kind {
            Some(driver::Node::Record(_)) => {}
            Some(driver::Node::Other) => progress = Progress::AllCopies,
            _ => return Progress::Some,
        }
    }
    progress
}

/// What a node does from now on, if the call has changed a copy, an event or a child graph.
///
/// # Safety
///
/// The call must have just succeeded.
unsafe fn new_parameters(change: Change, call: &Call, objects: &Objects) -> Option<Effects> {
    let of_graph = |graph: usize| Some(unsafe { Effects::of_graph(graph, objects) });
    match change {
        Change::RecordedEvent => call.handle("event", Role::In).map(Effects::of_record),
        Change::AwaitedEvent => call.handle("event", Role::In).map(Effects::of_wait),
        Change::Child => of_graph(call.handle("graph", Role::In)?),
        Change::Copy => Some(Effects::of_copies(unsafe { copies::transfers(call, objects) })),
        // SAFETY: the tag selects the member.
        Change::AnyNode => unsafe {
            let node = &*(call.pointer(&["nodeParams"])? as *const c::cudaGraphNodeParams);
            let members = &node.__bindgen_anon_1;
            match node.type_ {
                c::cudaGraphNodeType::cudaGraphNodeTypeGraph => {
                    of_graph(members.graph.graph as usize)
                }
                c::cudaGraphNodeType::cudaGraphNodeTypeEventRecord => {
                    Some(Effects::of_record(members.eventRecord.event as usize))
                }
                c::cudaGraphNodeType::cudaGraphNodeTypeWaitEvent => {
                    Some(Effects::of_wait(members.eventWait.event as usize))
                }
                c::cudaGraphNodeType::cudaGraphNodeTypeMemcpy => {
                    let transfer = Transfer::of_3d(&members.memcpy.copyParams, objects);
                    Some(Effects::of_copies(transfer.map(|transfer| vec![transfer])))
                }
                _ => None,
            }
        },
        Change::AllNodes | Change::Enabled => None,
    }
}
