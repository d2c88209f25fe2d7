//! Records the data that passes between the host and the GPU, at a time when it is valid.
//!
//! An *input* goes to the GPU, and is read before the GPU can change it. A *result* comes from the
//! GPU. It is read when a *wait*, such as `cudaStreamSynchronize`, shows that the work which writes
//! it has finished, and its line goes under the call that queued that work. Memory that unfinished
//! work may still write is never read, since its contents would depend on timing.
//!
//! This file turns CUDA's calls into events: a copy, a launch, a wait and so on. `copies` says
//! which `region`s a copy covers, and `graphs` which copies a graph makes. `flow` takes the events,
//! and decides when to read. For that it keeps:
//!
//! - in `order`, which queued work a wait shows to have finished;
//! - in `pending`, the copies whose data cannot be read yet;
//! - in `shared`, the managed and pinned allocations that kernels may write.
//!
//! `recorder` does the reading. It writes the data's line, with the hashes from `digest`.

mod copies;
mod digest;
mod flow;
mod graphs;
mod order;
mod pending;
mod recorder;
mod region;
mod shared;

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::ops::Range;
use std::path::Path;

use cuda_sys_trace_format::functions::{Action, Origin, Wait};
use cuda_sys_trace_format::{Kind, Unread};
pub use flow::BeforeLaunch;
use flow::{Flow, Queued, Timing};
use graphs::{Graphs, Progress};
use order::{Awaited, Marker, Queue, Stream, Ticket};
use recorder::{Buffer, Recorder};

use crate::arguments::Arguments;
use crate::call::Call;
use crate::driver;
use crate::objects::{Allocation, Objects};
use crate::schema::Role;

/// The handles of the two default streams.
const LEGACY: usize = 1;
const PER_THREAD: usize = 2;
/// The flag of a stream that the legacy stream does not wait for.
const NON_BLOCKING: usize = 1;

/// A host function of the tracer's own, which goes before one of the program's.
pub struct Checkpoint {
    /// The driver's handle.
    pub stream: usize,
    ticket: Ticket,
}

#[derive(Default)]
pub struct Watch {
    flow: Flow,
    graphs: Graphs,
    /// The streams that traced calls created, by their numbers.
    streams: BTreeMap<u32, Queue>,
    /// The events that were last recorded inside a graph, after some unknown part of its work.
    unplaced_events: BTreeSet<Marker>,
}

impl Watch {
    /// From now on, keeps up to `budget` bytes of the data in the file at `path`.
    pub fn keep_bytes(&mut self, path: &Path, budget: usize) -> io::Result<()> {
        Recorder::new(path, budget).map(|recorder| self.flow.recorder = recorder)
    }

    /// Moves out the lines that have been made since the last time.
    pub fn take_lines(&mut self, text: &mut String) {
        self.flow.take_lines(text);
    }

    /// Notes that every kernel can reach the allocation, whatever its arguments are.
    pub fn expose_to_all(&mut self, allocation: Allocation) {
        self.flow.shared.expose_to_all(allocation);
    }

    pub fn abandon(&mut self, addresses: Range<usize>, objects: &Objects) {
        self.flow.abandon(addresses, objects);
    }

    /// Reads the managed and pinned memory that a kernel which is about to be launched can reach.
    ///
    /// # Safety
    ///
    /// The launch's stream must be null or the driver's.
    pub unsafe fn before_kernel(
        &mut self,
        call: &Call,
        arguments: &Arguments,
        objects: &Objects,
    ) -> BeforeLaunch {
        let passed = Vec::from_iter(arguments.host_memory(objects));
        if passed.is_empty() && self.flow.shared.exposed_to_all.is_empty()
            || unsafe { is_captured(call) }
        {
            return BeforeLaunch::default();
        }
        passed.iter().for_each(|allocation| self.flow.shared.expose(*allocation));
        self.flow.read_shared(passed.iter().map(|allocation| allocation.start).collect(), objects)
    }

    /// Reads the inputs of a graph that is about to be launched: the sources of its copies, and all
    /// memory that any kernel has ever been given, which its kernels may use.
    pub fn before_graph(&mut self, call: &Call, objects: &Objects) -> BeforeLaunch {
        let (effects, queue) = (self.graphs.effects(call), self.queue(call, objects));
        let (mut inputs, mut unread_copies) = (String::new(), Vec::new());
        for data in effects.transfers.iter().flat_map(copies::Transfer::data) {
            // A host node may be what fills a copy's source.
            match !effects.has_host_function && self.flow.can_read_input(&data, queue) {
                true => self.flow.read(&mut inputs, &data, objects),
                false => unread_copies.push(data),
            }
        }
        if let Some(why) = effects.gap {
            Buffer::unknown().write_unread(&mut inputs, why);
        }
        let shared = self.flow.read_shared(self.flow.shared.exposed().collect(), objects);
        BeforeLaunch {
            inputs: inputs + &shared.inputs,
            touched: shared.touched,
            unread_copies,
            effects,
        }
    }

    /// Returns nothing if no data is waiting to be read.
    ///
    /// # Safety
    ///
    /// The call's stream must be null or the driver's.
    pub unsafe fn plan_checkpoint(&mut self, call: &Call, objects: &Objects) -> Option<Checkpoint> {
        if self.flow.order.is_idle() {
            return None;
        }
        let Queued { queue, .. } = unsafe { self.enqueue(call, objects) }?;
        Some(Checkpoint { stream: stream_of(call), ticket: self.flow.queued_checkpoint(queue) })
    }

    pub fn reach_checkpoint(&mut self, checkpoint: &Checkpoint, objects: &Objects) {
        self.flow.reach_checkpoint(checkpoint.ticket, objects);
    }

    pub fn lose_track(&mut self, objects: &Objects) {
        self.flow.lose_track(None, objects);
    }

    /// Follows what a call did. `number` counts the call among this process's, and `passed` is the
    /// pinned and managed memory among the arguments of its kernel.
    ///
    /// # Safety
    ///
    /// The call must have just succeeded.
    pub unsafe fn after(
        &mut self,
        call: &Call,
        launch: &BeforeLaunch,
        number: u64,
        passed: &[Allocation],
        objects: &mut Objects,
    ) {
        self.flow.current_call = number;
        passed.iter().for_each(|allocation| self.flow.shared.expose(*allocation));
        // SAFETY: each of these needs only the caller's promise.
        unsafe {
            match call.function.action() {
                Action::LaunchesKernel | Action::LaunchesGraph => {
                    self.launched(call, launch, objects)
                }
                Action::Copies | Action::CopiesBetweenDevices => self.copied(call, objects),
                Action::Fills => self.filled(call, objects),
                Action::RecordsEvent => self.recorded_event(call, objects),
                Action::OrdersStream => self.made_stream_wait(call, objects),
                Action::QueuesHostFunction => self.queued_host_function(call, objects),
                Action::CreatesStream => self.created_stream(call, objects),
                Action::CreatesArray => copies::note_element_size(call, objects),
                Action::Instantiates => self.graphs.instantiated(call, objects),
                Action::ChangesGraph(change) => self.graphs.changed(change, call, objects),
                Action::Frees => self.destroyed(call),
                _ => {}
            }
        }
        self.waited(call, objects);
    }

    fn waited(&mut self, call: &Call, objects: &Objects) {
        let frees_nothing =
            call.function.action() == Action::Frees && call.notes.released.is_none();
        let freed = call.notes.released.and_then(|released| released.allocation);
        let awaited = match call.function.wait() {
            Wait::ForDevice
                if frees_nothing || freed.is_some_and(|it| it.origin == Origin::Pool) =>
            {
                return;
            }
            // No claim says which device such a call waits for.
            Wait::ForDevice if freed.is_some_and(|it| it.context != call.context) => {
                return self.lose_track(objects);
            }
            Wait::ForDevice => {
                let named = call.handle("context", Role::In).filter(|context| *context != 0);
                Awaited::Device { context: named.unwrap_or(call.context) }
            }
            Wait::ForStream => Awaited::Stream(self.queue(call, objects)),
            Wait::ForEvent => Awaited::Event(self.awaited(event_of(call, objects), objects)),
            Wait::Unknown if call.function.action() == Action::Resets => {
                return self.flow.lose_track(Some(call.notes.context), objects);
            }
            Wait::Unknown => return self.flow.lose_track(None, objects),
            // `copied` and `filled` see to the waits that depend on the memory.
            Wait::Never | Wait::UnlessOnDevice | Wait::IfHostCopies => return,
        };
        self.flow.wait(awaited, call.notes.began, objects);
    }

    /// Returns the event, for which the host or a stream is to wait.
    fn awaited(&mut self, event: Marker, objects: &Objects) -> Marker {
        if self.unplaced_events.contains(&event) {
            self.flow.lose_track(None, objects);
        }
        event
    }

    /// # Safety
    ///
    /// The call must have just succeeded.
    unsafe fn recorded_event(&mut self, call: &Call, objects: &Objects) {
        if !self.flow.order.is_idle() {
            self.unplaced_events.remove(&event_of(call, objects));
            let queue = unsafe { self.enqueue(call, objects) }.map(|queued| queued.queue);
            self.flow.order.record_event(event_of(call, objects), queue);
        }
    }

    /// # Safety
    ///
    /// The call must have just succeeded.
    unsafe fn made_stream_wait(&mut self, call: &Call, objects: &Objects) {
        if !self.flow.order.is_idle()
            && let Some(queued) = unsafe { self.enqueue(call, objects) }
        {
            let event = self.awaited(event_of(call, objects), objects);
            self.flow.order.make_wait(queued.queue, event);
        }
    }

    /// # Safety
    ///
    /// The call must have just succeeded.
    unsafe fn queued_host_function(&mut self, call: &Call, objects: &Objects) {
        if let Some(queued) = unsafe { self.enqueue(call, objects) } {
            self.flow.queued_host_function(queued.queue);
        }
    }

    fn destroyed(&mut self, call: &Call) {
        let Some(released) = call.notes.released else { return };
        match released.name.kind {
            "event" => self.flow.order.record_event(Marker::Event(released.name.number), None),
            "stream" => drop(self.streams.remove(&released.name.number)),
            "exec" => self.graphs.destroyed(released.key),
            _ => {}
        }
    }

    /// # Safety
    ///
    /// The call must have just succeeded.
    unsafe fn launched(&mut self, call: &Call, launch: &BeforeLaunch, objects: &Objects) {
        let BeforeLaunch { touched, unread_copies, effects, .. } = launch;
        let is_followed =
            !touched.is_empty() || !unread_copies.is_empty() || effects.has_host_function;
        if !is_followed && self.flow.order.is_idle() {
            return;
        }
        let Some(Queued { queue, .. }) = (unsafe { self.enqueue(call, objects) }) else { return };
        for event in &effects.awaited_events {
            let event = self.awaited(marker_of(*event, objects), objects);
            self.flow.order.make_wait(queue, event);
        }
        self.flow.launched(queue, touched, objects);
        self.flow.defer_all(queue, unread_copies);
        // A graph's host node may come after any of its other nodes.
        if effects.has_host_function {
            self.flow.queued_host_node(queue);
        }
        for record in &effects.records {
            let event = marker_of(record.event, objects);
            if record.after == Progress::All
                || record.after == Progress::AllCopies && touched.is_empty()
            {
                self.unplaced_events.remove(&event);
                self.flow.order.record_event(event, Some(queue));
            } else {
                self.unplaced_events.insert(event);
            }
        }
    }

    /// # Safety
    ///
    /// The call must have just succeeded.
    unsafe fn copied(&mut self, call: &Call, objects: &Objects) {
        let transfers = unsafe { copies::transfers(call, objects) };
        let Some(queued) = (unsafe { self.enqueue(call, objects) }) else { return };
        let Some(transfers) = transfers else { return self.flow.write_unknown(Unread::Undecoded) };
        for transfer in &transfers {
            self.flow.copied(transfer, queued, timing(call.function.wait(), transfer), objects);
        }
    }

    /// # Safety
    ///
    /// The call must have just succeeded.
    unsafe fn filled(&mut self, call: &Call, objects: &Objects) {
        // A `cudaPitchedPtr` starts with its pointer.
        let start = call.pointer(&["devPtr", "dstDevice", "pitchedDevPtr"]);
        let target = start.and_then(|it| objects.holding(it)).filter(|it| it.kind.is_on_host());
        if (target.is_some() || !self.flow.order.is_idle())
            && let Some(Queued { queue, began }) = unsafe { self.enqueue(call, objects) }
            && let Some(target) = target
        {
            match call.function.wait() {
                Wait::UnlessOnDevice => self.flow.wait(Awaited::Stream(queue), began, objects),
                _ => drop(self.flow.note_writer(queue, target)),
            }
        }
    }

    fn created_stream(&mut self, call: &Call, objects: &Objects) {
        let handle = call.handle("stream", Role::Out);
        let Some(name) = handle.and_then(|handle| objects.name_of(handle)) else { return };
        let stream = match call.number(&["flags", "Flags"]).unwrap_or(0) & NON_BLOCKING {
            0 => Stream::Blocking(name.number),
            _ => Stream::NonBlocking(name.number),
        };
        self.streams.insert(name.number, Queue { context: call.context, stream });
    }

    /// Notes that the call has put work in its stream. Returns `None` if the stream is being
    /// captured, since the work then does not run.
    ///
    /// # Safety
    ///
    /// The call must have just succeeded.
    unsafe fn enqueue(&mut self, call: &Call, objects: &Objects) -> Option<Queued> {
        let queue = (!unsafe { is_captured(call) }).then(|| self.queue(call, objects))?;
        self.flow.order.advance(queue);
        Some(Queued { queue, began: call.notes.began })
    }

    /// The queue that the call's stream stands for.
    fn queue(&self, call: &Call, objects: &Objects) -> Queue {
        let stream = match stream_of(call) {
            LEGACY => Stream::Legacy,
            PER_THREAD => Stream::PerThread(call.thread),
            handle => {
                let number = objects.name_of(handle).map_or(0, |name| name.number);
                match self.streams.get(&number) {
                    Some(queue) => return *queue,
                    // No traced call created this stream. To assume that it waits for no other can
                    // only delay a read.
                    None => Stream::NonBlocking(number),
                }
            }
        };
        Queue { context: call.context, stream }
    }
}

fn timing(wait: Wait, transfer: &copies::Transfer) -> Timing {
    let (source, destination) = (&transfer.source, &transfer.destination);
    let blocks = match wait {
        // The copy is empty, or within the device.
        _ if transfer.data().next().is_none() => false,
        Wait::UnlessOnDevice => true,
        Wait::IfHostCopies => {
            destination.kind == Kind::Pageable
                || source.is_plain_host() && destination.is_plain_host()
        }
        _ => false,
    };
    if blocks { Timing::Blocking } else { Timing::Queued }
}

fn event_of(call: &Call, objects: &Objects) -> Marker {
    marker_of(call.handle("event", Role::In).unwrap_or(0), objects)
}

/// An event that has no name gets the number 0.
fn marker_of(event: usize, objects: &Objects) -> Marker {
    Marker::Event(objects.name_of(event).map_or(0, |name| name.number))
}

/// The handle of the call's stream. A null one is the per-thread stream for a function whose name
/// ends in `_ptsz` or `_ptds`, and the legacy stream for any other.
fn stream_of(call: &Call) -> usize {
    match call.stream() {
        0 if call.function.name.contains("_pt") => PER_THREAD,
        0 => LEGACY,
        stream => stream,
    }
}

/// # Safety
///
/// The call's stream must be null or the driver's.
unsafe fn is_captured(call: &Call) -> bool {
    let stream = stream_of(call);
    stream != LEGACY && unsafe { driver::is_capturing(stream) }
}
