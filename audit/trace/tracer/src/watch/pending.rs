//! The copies whose data cannot be read until a wait.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use cuda_sys_trace_format::Direction;

use super::order::{Queue, Ticket, Work};
use super::recorder::Buffer;
use super::region::Region;
use crate::clock::Time;

pub struct QueuedCopy {
    pub data: Buffer,
    pub ticket: Ticket,
    /// The number of the call under which the copy's line is still to be written. It is `None` once
    /// there is a line.
    pub owed_to: Option<u64>,
}

/// Identifies a pending copy. Keys are ordered by address, so that overlaps are quick to find.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    start: usize,
    time: Time,
}

#[derive(Default)]
pub struct Pending {
    copies: BTreeMap<Key, QueuedCopy>,
    /// The copies that no wait has finished.
    unfinished: BTreeMap<Ticket, Key>,
    /// The other copies. They stay while later work may still write their memory.
    finished: BTreeSet<Key>,
    /// No copy spans more bytes than this, which limits the search for overlaps.
    longest: usize,
}

impl Pending {
    pub fn add(&mut self, copy: QueuedCopy) {
        let bounds = copy.data.region.bounds();
        self.longest = if self.copies.is_empty() { 0 } else { self.longest }.max(bounds.len());
        let key = Key { start: bounds.start, time: copy.ticket.time };
        self.unfinished.insert(copy.ticket, key);
        self.copies.insert(key, copy);
    }

    /// Whether an unfinished copy may write any of the region. None can start in a `held` queue.
    pub fn may_write(&self, region: &Region, held: Option<Queue>) -> bool {
        self.overlapping(region).any(|key| {
            let QueuedCopy { data, ticket, .. } = self.get(key);
            data.direction == Direction::Result
                && !self.is_finished(key)
                && held != Some(ticket.queue)
        })
    }

    /// Marks the copies in `work` as finished, and returns them with those that earlier waits
    /// finished.
    pub fn finish(&mut self, work: &Work) -> Vec<Key> {
        for last in work.tickets() {
            let first = Ticket { time: Time::default(), ..last };
            while let Some((&ticket, &key)) = self.unfinished.range(first..=last).next() {
                self.unfinished.remove(&ticket);
                self.finished.insert(key);
            }
        }
        self.finished.iter().copied().collect()
    }

    pub fn is_finished(&self, key: Key) -> bool {
        self.finished.contains(&key)
    }

    pub fn get(&self, key: Key) -> &QueuedCopy {
        &self.copies[&key]
    }

    /// If the copy has no line yet, returns the number of its call. The caller must then write the
    /// line.
    pub fn claim_line(&mut self, key: Key) -> Option<u64> {
        self.copies.get_mut(&key)?.owed_to.take()
    }

    /// Takes copies out in the order in which they were queued.
    pub fn take(&mut self, mut keys: Vec<Key>) -> Vec<QueuedCopy> {
        keys.sort_by_key(|key| key.time);
        let remove = |key: Key| {
            let copy = self.copies.remove(&key)?;
            self.unfinished.remove(&copy.ticket);
            self.finished.remove(&key);
            Some(copy)
        };
        keys.into_iter().filter_map(remove).collect()
    }

    /// The copies that start at these addresses.
    pub fn starting_in(&self, addresses: Range<usize>) -> impl Iterator<Item = Key> {
        let key = |start: usize| Key { start, time: Time::default() };
        self.copies.range(key(addresses.start)..key(addresses.end)).map(|(key, _)| *key)
    }

    pub fn overlapping(&self, region: &Region) -> impl Iterator<Item = Key> {
        let Range { start, end } = region.bounds();
        let near = self.starting_in(start.saturating_sub(self.longest)..end);
        near.filter(|key| self.get(*key).data.region.overlaps(region))
    }
}
