//! Decides when each input and result is read.
//!
//! Data is read during its own call if it is valid then. Otherwise a copy waits in `pending`, and a
//! kernel's result in `shared`, until `Flow::wait` finds that the work has finished and that
//! nothing else may write the memory. The line is then *late*: it names the earlier call that it
//! belongs to. Data that is overwritten or freed before that gets a line which says why it is
//! unread.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::ops::Range;

use cuda_sys_trace_format::spool::Spooled;
use cuda_sys_trace_format::{Direction, Kind, Unread};

use super::copies::Transfer;
use super::graphs::Effects;
use super::order::{Awaited, Marker, Order, Queue, Ticket, Work};
use super::pending::{Pending, QueuedCopy};
use super::recorder::{Buffer, Recorder};
use super::region::Region;
use super::shared::{SharedMemory, UnreadResult};
use crate::clock::{self, Time};
use crate::objects::{Allocation, Objects};

/// What was found just before a kernel or a graph was launched.
#[derive(Default)]
pub struct BeforeLaunch {
    /// The lines of its inputs.
    pub inputs: String,
    /// The starts of the pinned and managed allocations that it may write.
    pub(super) touched: Vec<usize>,
    /// The data of a graph's copies that could not be read yet.
    pub(super) unread_copies: Vec<Buffer>,
    pub(super) effects: Effects,
}

/// Where a call put its work, and when the call began.
#[derive(Clone, Copy)]
pub struct Queued {
    pub queue: Queue,
    pub began: Time,
}

/// When a copy happens.
#[derive(Clone, Copy, PartialEq)]
pub enum Timing {
    /// The call waited for its stream, and is done with the host's memory.
    Blocking,
    /// The copy may run at any time until a wait.
    Queued,
}

#[derive(Default)]
pub struct Flow {
    pub order: Order,
    pub shared: SharedMemory,
    pub recorder: Recorder,
    /// The number of the call that is being followed.
    pub current_call: u64,
    pending: Pending,
    /// The host functions that no wait has finished. One may read or write any memory that the
    /// copies of its stream use.
    unfinished_host_functions: Work,
    /// The work that any host function waits for, and whose results it may use.
    before_host_functions: Work,
    /// The part of that for which such a function may have started.
    seen_by_host_functions: Work,
    /// The checkpoints that have not been reached, each with the work before it.
    checkpoints: BTreeMap<Ticket, Work>,
    /// While a checkpoint runs, its queue, in which nothing else can.
    held: Option<Queue>,
    /// The lines of data for the current call.
    lines: String,
    /// The lines of data for earlier calls.
    late_lines: String,
}

impl Flow {
    pub fn take_lines(&mut self, text: &mut String) {
        text.extend([self.lines.drain(..).as_str(), self.late_lines.drain(..).as_str()]);
    }

    /// Reads the allocations that a kernel is about to get, which `passed` has by their starts, and
    /// all others that it can reach. One that earlier work may be writing is passed over, and read
    /// as a result after a wait.
    pub fn read_shared(&mut self, passed: BTreeSet<usize>, objects: &Objects) -> BeforeLaunch {
        let (mut inputs, mut touched) = (String::new(), BTreeSet::new());
        let mut unvisited = Vec::from_iter(passed.union(&self.shared.exposed_to_all).copied());
        while !unvisited.is_empty() {
            unvisited.sort_by_key(|start| self.shared.all[start].allocation.name.number);
            for &start in &unvisited {
                let shared = &self.shared.all[&start];
                let is_quiet = shared.unread.is_none() && self.unfinished_host_functions.is_empty();
                if is_quiet && self.is_settled(&shared.region()) {
                    let data = shared.data(Direction::Input, objects);
                    self.read_allocation(&mut inputs, &data, objects);
                }
            }
            touched.extend(unvisited);
            // Reading may have found pointers to more allocations.
            unvisited = self.shared.exposed_to_all.difference(&touched).copied().collect();
        }
        BeforeLaunch { inputs, touched: touched.into_iter().collect(), ..BeforeLaunch::default() }
    }

    /// Notes that the current call's kernel may write the allocations that start at `touched`.
    /// Their next results belong to this call, and no longer to an earlier launch.
    pub fn launched(&mut self, queue: Queue, touched: &[usize], objects: &Objects) {
        for start in touched {
            // Another thread may have freed it since the launch began.
            let Some(allocation) = self.shared.all.get(start).map(|it| it.allocation) else {
                continue;
            };
            let ticket = self.note_writer(queue, allocation);
            let old = self.shared.entry(allocation).unread.take();
            // The host may have used the earlier launch's result, which can no longer be read.
            if let Some(old) = old
                .as_ref()
                .filter(|it| it.was_visible || self.before_host_functions.includes(it.ticket))
            {
                let data = self.shared.all[start].data(Direction::Result, objects);
                write_late_unread(&mut self.late_lines, old.call, &data, Unread::Busy);
            }
            let (call, oldest) = (self.current_call, old.map_or(ticket, |old| old.oldest));
            self.shared.entry(allocation).unread =
                Some(UnreadResult { call, ticket, oldest, was_visible: false });
        }
    }

    /// Notes that what was just queued may write anywhere in the allocation.
    pub fn note_writer(&mut self, queue: Queue, allocation: Allocation) -> Ticket {
        let ticket = self.order.issue_ticket(queue);
        self.shared.entry(allocation).writers.add(ticket);
        self.shared.busy.insert(allocation.start);
        ticket
    }

    pub fn queued_host_function(&mut self, queue: Queue) {
        let ticket = self.order.issue_ticket(queue);
        self.unfinished_host_functions.add(ticket);
        self.before_host_functions.join(&self.order.work_of(queue));
    }

    /// The same for a graph's, which has no checkpoint.
    pub fn queued_host_node(&mut self, queue: Queue) {
        self.queued_host_function(queue);
        self.seen_by_host_functions.join(&self.order.work_of(queue));
    }

    pub fn queued_checkpoint(&mut self, queue: Queue) -> Ticket {
        let ticket = self.order.issue_ticket(queue);
        self.checkpoints.insert(ticket, self.order.work_of(queue));
        self.order.record_event(Marker::Checkpoint(ticket.time), Some(queue));
        ticket
    }

    pub fn reach_checkpoint(&mut self, ticket: Ticket, objects: &Objects) {
        let work = self.checkpoints.remove(&ticket).unwrap_or_default();
        self.held = Some(ticket.queue);
        self.wait(Awaited::Event(Marker::Checkpoint(ticket.time)), clock::now(), objects);
        self.held = None;
        self.seen_by_host_functions.join(&work);
    }

    /// Notes that the program's function has run after each checkpoint in `finished` that gave up.
    fn pass_missed_checkpoints(&mut self, finished: &Work) {
        for last in finished.tickets() {
            let first = Ticket { time: Time::default(), ..last };
            while let Some((&ticket, work)) = self.checkpoints.range(first..=last).next() {
                self.seen_by_host_functions.join(work);
                self.checkpoints.remove(&ticket);
            }
        }
    }

    fn has_checkpoint_after(&self, work: Ticket) -> bool {
        self.checkpoints.range(work..).next().is_some_and(|(next, _)| next.queue == work.queue)
    }

    /// Whether one of the program's host functions may be running in the queue.
    fn may_run_host_function(&self, queue: Queue) -> bool {
        self.unfinished_host_functions.uses(queue) && self.held != Some(queue)
    }

    /// Reads a copy's data now if it is valid, and otherwise leaves it for a wait.
    pub fn copied(
        &mut self,
        transfer: &Transfer,
        queued: Queued,
        timing: Timing,
        objects: &Objects,
    ) {
        let Transfer { source, destination } = transfer;
        // A copy to managed memory has no result of its own, but the memory is not settled until
        // the copy is done.
        if timing == Timing::Queued
            && source.is_plain_host()
            && destination.kind == Kind::Managed
            && let Some(target) = destination.region.and_then(|it| objects.holding(it.start))
        {
            self.note_writer(queued.queue, target);
        }
        let all = Vec::from_iter(transfer.data());
        // A blocking copy waits for its stream. It has already written its destination, so earlier
        // copies to that memory are given up first: their data is no longer there to read.
        if timing == Timing::Blocking && !self.order.is_idle() {
            let ticket = self.order.issue_ticket(queued.queue);
            all.iter().for_each(|data| self.overwrite(data, ticket));
            self.wait(Awaited::Stream(queued.queue), queued.began, objects);
        }
        for data in all {
            let is_done = timing == Timing::Blocking;
            // A pageable source is copied during the call.
            let is_staged = data.direction == Direction::Input && data.kind == Kind::Pageable;
            if is_done || is_staged || self.can_read_input(&data, queued.queue) {
                let mut lines = std::mem::take(&mut self.lines);
                self.read(&mut lines, &data, objects);
                self.lines = lines;
            } else {
                self.defer_all(queued.queue, &[data]);
            }
        }
    }

    /// Whether the data is an input that will not change before a copy in this queue takes it.
    pub fn can_read_input(&self, data: &Buffer, queue: Queue) -> bool {
        data.direction == Direction::Input
            && self.is_settled(&data.region)
            && !self.order.comes_after(queue, &self.unfinished_host_functions)
    }

    /// Leaves the data of what was just queued until a wait.
    pub fn defer_all(&mut self, queue: Queue, all: &[Buffer]) {
        for data in all {
            let (ticket, owed_to) = (self.order.issue_ticket(queue), Some(self.current_call));
            self.overwrite(data, ticket);
            self.pending.add(QueuedCopy { data: data.clone(), ticket, owed_to });
        }
    }

    /// Gives up on the pending copies whose data a new result destroys. `by` is the new copy's
    /// ticket.
    fn overwrite(&mut self, new: &Buffer, by: Ticket) {
        let is_result = |data: &Buffer| data.direction == Direction::Result;
        if !is_result(new) {
            return;
        }
        for key in Vec::from_iter(self.pending.overlapping(&new.region)) {
            let QueuedCopy { data: old, ticket, .. } = self.pending.get(key);
            let (is_finished, is_covered) =
                (self.pending.is_finished(key), new.region.covers(&old.region));
            // A checkpoint between the two copies will read the old one in time.
            if !is_finished && ticket.queue == by.queue && self.has_checkpoint_after(*ticket) {
                continue;
            }
            let why = match is_finished || self.before_host_functions.includes(*ticket) {
                true => Unread::Busy,
                false if is_covered || !is_result(old) => Unread::Overwritten,
                // The rest of the old result is still to come, and is read when both copies are
                // finished.
                false => continue,
            };
            // An old copy that may still be writing when the new one has finished stays pending, so
            // that the memory is not read too early.
            let cannot_write_later =
                is_finished || !is_result(old) || is_covered && ticket.queue == by.queue;
            if let Some(call) = self.pending.claim_line(key) {
                write_late_unread(&mut self.late_lines, call, &self.pending.get(key).data, why);
            }
            if cannot_write_later {
                self.pending.take(vec![key]);
            }
        }
    }

    /// Says that the current call may have moved data that has no line.
    pub fn write_unknown(&mut self, why: Unread) {
        Buffer::unknown().write_unread(&mut self.lines, why);
    }

    /// Reads what the wait has made valid.
    pub fn wait(&mut self, wait: Awaited, began: Time, objects: &Objects) {
        let finished = self.order.finish(wait, began);
        if finished.is_empty() {
            return;
        }
        self.pass_missed_checkpoints(&finished);
        self.unfinished_host_functions.remove(&finished);
        let mut copies = self.pending.finish(&finished);
        for start in Vec::from_iter(self.shared.busy.iter().copied()) {
            self.settle_allocation(start, &finished, objects);
        }
        copies.retain(|key| {
            let copy = self.pending.get(*key);
            self.is_settled(&copy.data.region) && !self.may_run_host_function(copy.ticket.queue)
        });
        for QueuedCopy { mut data, ticket, owed_to } in self.pending.take(copies) {
            data.is_after_host_function = self.seen_by_host_functions.includes(ticket);
            if let Some(call) = owed_to {
                self.write_late(call, |flow, text| flow.read(text, &data, objects));
            }
        }
    }

    /// Takes the finished work off an allocation's writers, and reads its result if nothing else
    /// may write it.
    fn settle_allocation(&mut self, start: usize, finished: &Work, objects: &Objects) {
        let unread = self.shared.all[&start].unread.as_ref();
        let is_in_use = unread.is_some_and(|it| self.may_run_host_function(it.ticket.queue));
        let shared = self.shared.all.get_mut(&start).expect("a busy allocation is known");
        let has_progressed = shared.writers.remove(finished);
        let is_quiet =
            shared.writers.is_empty() && !self.pending.may_write(&shared.region(), self.held);
        if let Some(result) = &mut shared.unread
            && (!is_quiet || is_in_use)
        {
            result.was_visible |= has_progressed || finished.includes(result.oldest);
        } else if shared.writers.is_empty() {
            self.shared.busy.remove(&start);
            let Some(UnreadResult { call, ticket, .. }) = shared.unread.take() else { return };
            let mut data = shared.data(Direction::Result, objects);
            data.is_after_host_function = self.seen_by_host_functions.includes(ticket);
            self.write_late(call, |flow, text| flow.read_allocation(text, &data, objects));
        }
    }

    /// Gives up on all data that is still to be read, since a call may have waited for any of it.
    /// With a context, that holds only for its work.
    pub fn lose_track(&mut self, context: Option<usize>, objects: &Objects) {
        let is_lost =
            |ticket: Ticket| context.is_none_or(|context| context == ticket.queue.context);
        for key in Vec::from_iter(self.pending.starting_in(0..usize::MAX)) {
            if is_lost(self.pending.get(key).ticket)
                && let Some(call) = self.pending.claim_line(key)
            {
                let data = &self.pending.get(key).data;
                write_late_unread(&mut self.late_lines, call, data, Unread::Undecoded);
            }
        }
        for shared in self.shared.all.values_mut() {
            if let Some(result) = shared.unread.take_if(|result| is_lost(result.ticket)) {
                let data = shared.data(Direction::Result, objects);
                write_late_unread(&mut self.late_lines, result.call, &data, Unread::Undecoded);
            }
        }
    }

    /// Lists the data at these addresses that was never read.
    pub fn abandon(&mut self, addresses: Range<usize>, objects: &Objects) {
        for copy in self.pending.take(self.pending.starting_in(addresses.clone()).collect()) {
            if let Some(call) = copy.owed_to {
                write_late_unread(&mut self.late_lines, call, &copy.data, Unread::Unfinished);
            }
        }
        for shared in self.shared.remove(addresses) {
            if let Some(result) = &shared.unread {
                let data = shared.data(Direction::Result, objects);
                write_late_unread(&mut self.late_lines, result.call, &data, Unread::Unfinished);
            }
        }
    }

    /// Whether no unfinished kernel, fill or copy may write the region.
    fn is_settled(&self, region: &Region) -> bool {
        !self.shared.may_write(region.start) && !self.pending.may_write(region, self.held)
    }

    /// Reads the data, and appends its line to `text`.
    pub fn read(&mut self, text: &mut String, data: &Buffer, objects: &Objects) {
        self.read_and_hash(text, data, None, objects);
    }

    /// The same for a whole shared allocation, whose line says if it is unchanged.
    fn read_allocation(&mut self, text: &mut String, data: &Buffer, objects: &Objects) {
        let start = data.region.start;
        let hash = self.read_and_hash(text, data, self.shared.all[&start].last_hash, objects);
        self.shared.all.entry(start).and_modify(|shared| shared.last_hash = hash);
    }

    /// Reads the data, and returns its hash. `last` is the hash that it had before. From now on,
    /// any kernel may reach what the data points to.
    fn read_and_hash(
        &mut self,
        text: &mut String,
        data: &Buffer,
        last: Option<u64>,
        objects: &Objects,
    ) -> Option<u64> {
        let digest = self.recorder.read(text, data, last, objects)?;
        digest.targets.iter().for_each(|target| self.shared.expose_to_all(*target));
        Some(digest.hash)
    }

    /// Has `write` add a line for the earlier call with this number.
    fn write_late(&mut self, call: u64, write: impl FnOnce(&mut Self, &mut String)) {
        let mut lines = String::new();
        write(self, &mut lines);
        write_late_lines(&mut self.late_lines, call, &lines);
    }
}

/// `audit` moves such lines up, to the call with that number.
fn write_late_lines(text: &mut String, call: u64, lines: &str) {
    for line in lines.lines() {
        let _ = writeln!(text, "{}", Spooled::Late { call, line });
    }
}

fn write_late_unread(text: &mut String, call: u64, data: &Buffer, why: Unread) {
    let mut line = String::new();
    data.write_unread(&mut line, why);
    write_late_lines(text, call, &line);
}
