//! Records the data that passes between the host and the GPU, when it is valid.
//!
//! An input is read before the GPU can change it. A result is read when a wait shows that the work
//! which writes it has finished, and its line goes under the call that queued that work. Memory that
//! unfinished work may still write is never read, since its contents would depend on timing.
//!
//! This file says what each function does. `flow` acts on that.

mod copies;
mod digest;
mod flow;
mod graphs;
mod order;
mod pending;
mod recorder;
mod region;
mod shared;

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::path::Path;

use flow::{Flow, Queued, Timing};
use graphs::Graphs;
use order::{Queue, Stream, Wait};
pub use order::{Time, now};
use recorder::{Recorder, Unread};

use crate::arguments::Arguments;
use crate::call::Call;
use crate::driver;
use crate::objects::{Allocation, Kind, Objects};
use crate::schema::Role;

/// The handles of the two default streams.
const LEGACY: usize = 1;
const PER_THREAD: usize = 2;
/// The flag of a stream that the legacy stream does not wait for.
const NON_BLOCKING: usize = 1;

/// What was found just before a kernel or a graph was launched.
#[derive(Default)]
pub struct Launch {
    /// The lines of its inputs.
    pub inputs: String,
    /// The starts of the pinned and managed allocations that it may write.
    touched: Vec<usize>,
    /// The data of a graph's copies that could not be read yet.
    later: Vec<recorder::Data>,
    has_host_function: bool,
}

#[derive(Default)]
pub struct Watch {
    flow: Flow,
    graphs: Graphs,
    /// The streams that traced calls created, by their numbers.
    streams: BTreeMap<usize, Queue>,
}

impl Watch {
    pub fn keep_bytes(&mut self, path: &Path, budget: usize) -> io::Result<()> {
        Recorder::new(path, budget).map(|recorder| self.flow.recorder = recorder)
    }

    /// Moves out the lines that have been made since the last time.
    pub fn take_lines(&mut self, text: &mut String) {
        self.flow.take_lines(text);
    }

    pub fn expose_to_all(&mut self, allocation: Allocation) {
        self.flow.shared.escape(allocation);
    }

    pub fn abandon(&mut self, addresses: Range<usize>, objects: &Objects) {
        self.flow.abandon(addresses, objects);
    }

    /// # Safety
    ///
    /// The launch's stream must be null or the driver's.
    pub unsafe fn before_kernel(
        &mut self,
        call: &Call,
        arguments: &Arguments,
        objects: &Objects,
    ) -> Launch {
        let passed = Vec::from_iter(arguments.host_memory(objects));
        if passed.is_empty() && self.flow.shared.escaped.is_empty() || unsafe { is_captured(call) }
        {
            return Launch::default();
        }
        passed.iter().for_each(|allocation| self.flow.shared.expose(*allocation));
        self.flow.read_shared(passed.iter().map(|allocation| allocation.start).collect(), objects)
    }

    /// A graph's kernels may use any memory that a kernel has ever been given.
    pub fn before_graph(&mut self, call: &Call, objects: &Objects) -> Launch {
        let (effects, queue) = (self.graphs.effects(call), self.queue(call, objects));
        let mut copied = Launch::default();
        for data in effects.transfers.iter().flat_map(copies::Transfer::data) {
            // A host node may be what fills a copy's source.
            match !effects.has_host_function && self.flow.can_read_input(&data, queue) {
                true => self.flow.read(&mut copied.inputs, &data, objects),
                false => copied.later.push(data),
            }
        }
        effects.gap.inspect(|why| recorder::Data::unknown().write_unread(&mut copied.inputs, *why));
        let shared = self.flow.read_shared(self.flow.shared.exposed().collect(), objects);
        let (inputs, has_host_function) =
            (copied.inputs + &shared.inputs, effects.has_host_function);
        Launch { inputs, touched: shared.touched, later: copied.later, has_host_function }
    }

    /// `number` is the call's, and `passed` the host's memory among its kernel's arguments.
    ///
    /// # Safety
    ///
    /// The call must have just succeeded.
    pub unsafe fn after(
        &mut self,
        call: &Call,
        number: u64,
        passed: &[Allocation],
        objects: &mut Objects,
    ) {
        self.flow.current_call = number;
        passed.iter().for_each(|allocation| self.flow.shared.expose(*allocation));
        let event = || objects.known(call.handle("event", Role::In)?).map(|name| name.number);
        match call.function.verb() {
            "DeviceSynchronize" | "CtxSynchronize" => {
                let named = call.handle("context", Role::In).filter(|context| *context != 0);
                self.flow.wait(
                    Wait::Device(named.unwrap_or(call.context)),
                    call.notes.began,
                    objects,
                );
            }
            "StreamSynchronize" | "StreamQuery" => {
                self.flow.wait(Wait::Stream(self.queue(call, objects)), call.notes.began, objects);
            }
            "EventSynchronize" | "EventQuery" => {
                self.flow.wait(Wait::Event(event().unwrap_or(0)), call.notes.began, objects);
            }
            "EventRecord" | "EventRecordWithFlags" if !self.flow.order.is_idle() => {
                let queue = unsafe { self.enqueue(call, objects) }.map(|queued| queued.queue);
                self.flow.order.record(event().unwrap_or(0), queue);
            }
            "StreamWaitEvent" if !self.flow.order.is_idle() => {
                if let Some(Queued { queue, .. }) = unsafe { self.enqueue(call, objects) } {
                    self.flow.order.make_wait(queue, event().unwrap_or(0));
                }
            }
            "StreamAddCallback" | "LaunchHostFunc" => {
                unsafe { self.enqueue(call, objects) }
                    .inspect(|it| self.flow.host_function(it.queue));
            }
            "EventDestroy" => {
                self.flow.order.record(call.notes.leaving.map_or(0, |it| it.name.number), None);
            }
            "StreamDestroy" => {
                if let Some(leaving) = call.notes.leaving {
                    self.streams.remove(&leaving.name.number);
                }
            }
            "MallocArray" | "Malloc3DArray" | "MallocMipmappedArray" => unsafe {
                copies::note_element(call, objects);
            },
            verb if verb == "GraphLaunch" || call.function.launches_kernel() => unsafe {
                self.launched(call, objects)
            },
            verb if verb.starts_with("Memcpy") => unsafe { self.copied(call, objects) },
            verb if verb.starts_with("Memset") => unsafe { self.filled(call, objects) },
            verb if verb.starts_with("StreamCreate") => drop(self.created_stream(call, objects)),
            verb if verb.starts_with("Graph") => drop(unsafe { self.graphs.follow(call, objects) }),
            _ => {}
        }
    }

    /// # Safety
    ///
    /// The call must have just succeeded.
    unsafe fn launched(&mut self, call: &Call, objects: &Objects) {
        let Launch { touched, later, has_host_function, .. } = &call.notes.launch;
        let is_followed = !touched.is_empty() || !later.is_empty() || *has_host_function;
        if (is_followed || !self.flow.order.is_idle())
            && let Some(queued) = unsafe { self.enqueue(call, objects) }
        {
            self.flow.launched(queued.queue, touched, objects);
            self.flow.defer_all(queued.queue, later);
            // A graph's host node may come after any of its other nodes.
            if *has_host_function {
                self.flow.host_function(queued.queue);
            }
        }
    }

    /// # Safety
    ///
    /// The call must have just succeeded.
    unsafe fn copied(&mut self, call: &Call, objects: &Objects) {
        let transfers = unsafe { copies::transfers(call, objects) };
        let Some(queued) = (unsafe { self.enqueue(call, objects) }) else { return };
        let Some(transfers) = transfers else { return self.flow.give_up(Unread::Undecoded) };
        let family = call.function.family;
        for transfer in &transfers {
            let (source, destination) = (&transfer.source, &transfer.destination);
            // The audit's topic `copies` has a claim for each of these.
            let blocks = match family.ends_with("Async") {
                _ if transfer.data().next().is_none() => false,
                _ if family.contains("Batch") || family.contains("Attributes") => false,
                true => destination.kind == Kind::Pageable,
                false => source.is_plain_host() || destination.is_plain_host(),
            };
            let timing = if blocks { Timing::Blocking } else { Timing::Queued };
            self.flow.copied(transfer, queued, timing, objects);
        }
    }

    /// # Safety
    ///
    /// The call must have just succeeded.
    unsafe fn filled(&mut self, call: &Call, objects: &Objects) {
        // A `cudaPitchedPtr` starts with its pointer.
        let start = call.pointer(&["devPtr", "dstDevice", "pitchedDevPtr"]);
        let target = start.and_then(|it| objects.holding(it)).filter(|it| it.kind().is_on_host());
        if (target.is_some() || !self.flow.order.is_idle())
            && let Some(queued) = unsafe { self.enqueue(call, objects) }
            && let Some(target) = target
            // A plain fill of pinned memory has finished when it returns.
            && (call.function.family.ends_with("Async") || target.kind() != Kind::Pinned)
        {
            self.flow.writes(queued.queue, target);
        }
    }

    fn created_stream(&mut self, call: &Call, objects: &Objects) -> Option<()> {
        let number = objects.known(call.handle("stream", Role::Out)?)?.number;
        let stream = match call.number(&["flags", "Flags"]).unwrap_or(0) & NON_BLOCKING {
            0 => Stream::Blocking(number),
            _ => Stream::NonBlocking(number),
        };
        self.streams.insert(number, Queue { context: call.context, stream }).map(drop)
    }

    /// Notes that the call has put work in its stream, unless that only captured it.
    ///
    /// # Safety
    ///
    /// The call must have just succeeded.
    unsafe fn enqueue(&mut self, call: &Call, objects: &Objects) -> Option<Queued> {
        let queue = (!unsafe { is_captured(call) }).then(|| self.queue(call, objects))?;
        self.flow.order.advance(queue);
        Some(Queued { queue, began: call.notes.began })
    }

    fn queue(&self, call: &Call, objects: &Objects) -> Queue {
        let stream = match stream_of(call) {
            LEGACY => Stream::Legacy,
            PER_THREAD => Stream::PerThread(call.thread),
            handle => {
                let number = objects.known(handle).map_or(0, |name| name.number);
                match self.streams.get(&number) {
                    Some(queue) => return *queue,
                    // Assuming that it waits for nothing can only delay a read.
                    None => Stream::NonBlocking(number),
                }
            }
        };
        Queue { context: call.context, stream }
    }
}

/// The handle of the call's stream, with a null one resolved.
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
