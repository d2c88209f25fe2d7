//! Decides when each input and result is read.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::ops::Range;

use super::Launch;
use super::copies::Transfer;
use super::order::{Order, Queue, Ticket, Time, Wait, Work};
use super::pending::{Pending, QueuedCopy};
use super::recorder::{Data, Direction, Recorder, Unread};
use super::region::Region;
use super::shared::{SharedMemory, UnreadResult};
use crate::objects::{Allocation, Kind, Objects};

/// Where a call put its work, and when the call began.
#[derive(Clone, Copy)]
pub struct Queued {
    pub queue: Queue,
    pub began: Time,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Timing {
    /// The call waited for its stream, and is done with pinned and pageable memory.
    Blocking,
    Queued,
}

#[derive(Default)]
pub struct Flow {
    pub order: Order,
    pub shared: SharedMemory,
    pub recorder: Recorder,
    pub current_call: u64,
    pending: Pending,
    /// A host function may read or write any memory that the copies of its stream use.
    host_functions: Work,
    /// The last in each queue, finished or not.
    all_host_functions: Work,
    /// The lines for the current call, and those for earlier calls.
    lines: String,
    late_lines: String,
}

impl Flow {
    pub fn take_lines(&mut self, text: &mut String) {
        text.extend([self.lines.drain(..).as_str(), self.late_lines.drain(..).as_str()]);
    }

    /// Reads the allocations that a kernel is about to get, and all that it can reach from them.
    /// One that earlier work may be writing is passed over, and read as a result after a wait.
    pub fn read_shared(&mut self, passed: BTreeSet<usize>, objects: &Objects) -> Launch {
        let (mut inputs, mut touched) = (String::new(), BTreeSet::new());
        let mut fresh = Vec::from_iter(passed.union(&self.shared.escaped).copied());
        while !fresh.is_empty() {
            fresh.sort_by_key(|start| self.shared.all[start].allocation.name.number);
            for &start in &fresh {
                let shared = &self.shared.all[&start];
                if shared.unread.is_none() && self.is_settled(&shared.region()) {
                    let data = shared.data(Direction::Input, objects);
                    self.read_allocation(&mut inputs, &data, objects);
                }
            }
            touched.extend(fresh);
            fresh = self.shared.escaped.difference(&touched).copied().collect();
        }
        Launch { inputs, touched: touched.into_iter().collect(), ..Launch::default() }
    }

    /// The launch takes the place of any earlier one as the source of those allocations' results.
    pub fn launched(&mut self, queue: Queue, touched: &[usize], objects: &Objects) {
        for start in touched {
            // Another thread may have freed it since the launch began.
            let Some(allocation) = self.shared.all.get(start).map(|it| it.allocation) else {
                continue;
            };
            let ticket = self.writes(queue, allocation);
            let old = self.shared.entry(allocation).unread.take();
            if let Some(old) =
                old.as_ref().filter(|it| it.was_visible || self.precedes_host_function(it.ticket))
            {
                let data = self.shared.all[start].data(Direction::Result, objects);
                lose(&mut self.late_lines, old.call, &data, Unread::Busy);
            }
            let (call, oldest) = (self.current_call, old.map_or(ticket, |old| old.oldest));
            self.shared.entry(allocation).unread =
                Some(UnreadResult { call, ticket, oldest, was_visible: false });
        }
    }

    /// Notes that what was just queued may write anywhere in the allocation.
    pub fn writes(&mut self, queue: Queue, allocation: Allocation) -> Ticket {
        let ticket = self.order.ticket(queue);
        self.shared.entry(allocation).writers.add(ticket);
        self.shared.busy.insert(allocation.start);
        ticket
    }

    pub fn host_function(&mut self, queue: Queue) {
        let ticket = self.order.ticket(queue);
        self.host_functions.add(ticket);
        self.all_host_functions.add(ticket);
    }

    /// Whether a host function was queued after the work, in its stream.
    fn precedes_host_function(&self, work: Ticket) -> bool {
        self.all_host_functions.includes(work)
    }

    pub fn copied(&mut self, transfer: &Transfer, call: Queued, timing: Timing, objects: &Objects) {
        let Transfer { source, destination } = transfer;
        if source.is_plain_host()
            && destination.kind == Kind::Managed
            && let Some(target) = destination.region.and_then(|it| objects.holding(it.start))
        {
            self.writes(call.queue, target);
        }
        let all = Vec::from_iter(transfer.data());
        // A wait inside the call must not take what the call wrote for an earlier copy's data.
        if timing == Timing::Blocking && !self.order.is_idle() {
            let ticket = self.order.ticket(call.queue);
            all.iter().for_each(|data| self.overwrite(data, ticket));
            self.wait(Wait::Stream(call.queue), call.began, objects);
        }
        for data in all {
            let is_done = timing == Timing::Blocking && data.kind != Kind::Managed;
            // A pageable source is copied during the call.
            let is_staged = data.direction == Direction::Input && data.kind == Kind::Pageable;
            if is_done || is_staged || self.can_read_input(&data, call.queue) {
                let mut lines = std::mem::take(&mut self.lines);
                self.read(&mut lines, &data, objects);
                self.lines = lines;
            } else {
                self.defer_all(call.queue, &[data]);
            }
        }
    }

    /// Whether the data is an input that already is what a copy in the queue will find.
    pub fn can_read_input(&self, data: &Data, queue: Queue) -> bool {
        data.direction == Direction::Input
            && self.is_settled(&data.region)
            && !self.order.follows(queue, &self.host_functions)
    }

    /// Leaves the data of what was just queued until a wait.
    pub fn defer_all(&mut self, queue: Queue, all: &[Data]) {
        for data in all {
            let (ticket, call) = (self.order.ticket(queue), Some(self.current_call));
            self.overwrite(data, ticket);
            self.pending.add(QueuedCopy { data: data.clone(), ticket, call });
        }
    }

    /// Gives up on the data that a new copy to the host destroys.
    fn overwrite(&mut self, new: &Data, by: Ticket) {
        let is_result = |data: &Data| data.direction == Direction::Result;
        for key in Vec::from_iter(self.pending.overlapping(&new.region).filter(|_| is_result(new)))
        {
            let QueuedCopy { data: old, ticket, .. } = self.pending.get(key);
            let (is_finished, is_covered) =
                (self.pending.is_finished(key), new.region.covers(&old.region));
            let why = match is_finished || self.precedes_host_function(*ticket) {
                true => Unread::Busy,
                false if is_covered || !is_result(old) => Unread::Overwritten,
                // The rest of it is still to come, and is read when both copies are finished.
                false => continue,
            };
            // Any other may still be writing when the new copy has finished.
            let is_past = is_finished || !is_result(old) || is_covered && ticket.queue == by.queue;
            if let Some(call) = self.pending.claim_line(key) {
                lose(&mut self.late_lines, call, &self.pending.get(key).data, why);
            }
            if is_past {
                self.pending.take(vec![key]);
            }
        }
    }

    /// Says that the current call may have moved data that has no line.
    pub fn give_up(&mut self, why: Unread) {
        Data::unknown().write_unread(&mut self.lines, why);
    }

    /// Reads what the wait has made valid.
    pub fn wait(&mut self, wait: Wait, began: Time, objects: &Objects) {
        let finished = self.order.finish(wait, began);
        if finished.is_empty() {
            return;
        }
        self.host_functions.remove(&finished);
        let mut copies = self.pending.finish(&finished);
        for start in Vec::from_iter(self.shared.busy.iter().copied()) {
            self.settle_allocation(start, &finished, objects);
        }
        copies.retain(|key| {
            let copy = self.pending.get(*key);
            self.is_settled(&copy.data.region) && !self.host_functions.uses(copy.ticket.queue)
        });
        for QueuedCopy { data, ticket, call } in self.pending.take(copies) {
            let data = data.after_host_function(self.precedes_host_function(ticket));
            if let Some(call) = call {
                self.late(call, |flow, text| flow.read(text, &data, objects));
            }
        }
    }

    fn settle_allocation(&mut self, start: usize, finished: &Work, objects: &Objects) {
        let shared = self.shared.all.get_mut(&start).expect("a busy allocation is known");
        let has_progressed = shared.writers.remove(finished);
        let is_quiet = shared.writers.is_empty() && !self.pending.may_write(&shared.region());
        if let Some(result) = &mut shared.unread
            && (!is_quiet || self.host_functions.uses(result.ticket.queue))
        {
            result.was_visible |= has_progressed || finished.includes(result.oldest);
        } else if shared.writers.is_empty() {
            self.shared.busy.remove(&start);
            let Some(UnreadResult { call, ticket, .. }) = shared.unread.take() else { return };
            let data = shared.data(Direction::Result, objects);
            let data = data.after_host_function(self.precedes_host_function(ticket));
            self.late(call, |flow, text| flow.read_allocation(text, &data, objects));
        }
    }

    /// Lists the data at these addresses that was never read.
    pub fn abandon(&mut self, addresses: Range<usize>, objects: &Objects) {
        for copy in self.pending.take(self.pending.within(addresses.clone()).collect()) {
            copy.call
                .inspect(|call| lose(&mut self.late_lines, *call, &copy.data, Unread::Unfinished));
        }
        for shared in self.shared.remove(addresses) {
            if let Some(result) = &shared.unread {
                let data = shared.data(Direction::Result, objects);
                lose(&mut self.late_lines, result.call, &data, Unread::Unfinished);
            }
        }
    }

    fn is_settled(&self, region: &Region) -> bool {
        !self.shared.may_write(region.start) && !self.pending.may_write(region)
    }

    pub fn read(&mut self, text: &mut String, data: &Data, objects: &Objects) {
        self.read_again(text, data, None, objects);
    }

    fn read_allocation(&mut self, text: &mut String, data: &Data, objects: &Objects) {
        let start = data.region.start;
        let hash = self.read_again(text, data, self.shared.all[&start].last_hash, objects);
        self.shared.all.entry(start).and_modify(|shared| shared.last_hash = hash);
    }

    /// Returns the hash. Kernels can reach whatever the data points to.
    fn read_again(
        &mut self,
        text: &mut String,
        data: &Data,
        last: Option<u64>,
        objects: &Objects,
    ) -> Option<u64> {
        let digest = self.recorder.read(text, data, last, objects)?;
        digest.targets.iter().for_each(|target| self.shared.escape(*target));
        Some(digest.hash)
    }

    fn late(&mut self, call: u64, write: impl FnOnce(&mut Self, &mut String)) {
        let mut text = std::mem::take(&mut self.late_lines);
        begin_late_line(&mut text, call);
        write(self, &mut text);
        self.late_lines = text;
    }
}

/// `audit` moves such a line up, to the call with that number.
fn begin_late_line(text: &mut String, call: u64) {
    let _ = write!(text, ">{call}");
}

fn lose(text: &mut String, call: u64, data: &Data, why: Unread) {
    begin_late_line(text, call);
    data.write_unread(text, why);
}
