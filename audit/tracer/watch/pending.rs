//! The copies whose data cannot be read until a wait.

use std::collections::BTreeMap;
use std::ops::Range;

use super::order::{Ticket, Work};
use super::recorder::{Data, Direction};
use super::region::Region;

pub struct QueuedCopy {
    pub data: Data,
    pub ticket: Ticket,
    /// The number of the call that its line belongs to. There is none once it has a line.
    pub call: Option<u64>,
    pub is_finished: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    start: usize,
    serial: u64,
}

#[derive(Default)]
pub struct Pending {
    copies: BTreeMap<Key, QueuedCopy>,
    serial: u64,
    /// The most bytes from the start of any of them to its end.
    longest: usize,
}

impl Pending {
    pub fn add(&mut self, copy: QueuedCopy) {
        let bounds = copy.data.region.bounds();
        self.longest = if self.copies.is_empty() { 0 } else { self.longest }.max(bounds.len());
        self.serial += 1;
        self.copies.insert(Key { start: bounds.start, serial: self.serial }, copy);
    }

    /// Whether an unfinished copy may write any of the region.
    pub fn may_write(&self, region: &Region) -> bool {
        self.overlapping(region)
            .any(|(_, copy)| copy.data.direction == Direction::Result && !copy.is_finished)
    }

    /// Gives up on the data that a new copy to `region` overwrites. `lost` gets each with its call.
    pub fn overwrite(&mut self, region: &Region, by: Ticket, mut lost: impl FnMut(u64, &Data)) {
        for key in Vec::from_iter(self.overlapping(region).map(|(key, _)| *key)) {
            let old = self.copies.get_mut(&key).expect("just found");
            old.call.take().inspect(|call| lost(*call, &old.data));
            // Any other may still be writing when the new copy has finished.
            let is_covered = old.data.region == *region && old.ticket.queue == by.queue;
            if is_covered || old.is_finished || old.data.direction == Direction::Input {
                self.copies.remove(&key);
            }
        }
    }

    /// The copies that are finished, now or since an earlier wait.
    pub fn finish(&mut self, finished: &Work) -> Vec<Key> {
        let copies = self.copies.iter_mut();
        let finished = copies.filter_map(|(key, copy)| {
            copy.is_finished |= finished.includes(copy.ticket);
            copy.is_finished.then_some(*key)
        });
        finished.collect()
    }

    pub fn get(&self, key: Key) -> &QueuedCopy {
        &self.copies[&key]
    }

    /// Takes copies out in the order in which they were queued.
    pub fn take(&mut self, mut keys: Vec<Key>) -> Vec<QueuedCopy> {
        keys.sort_by_key(|key| key.serial);
        keys.iter().filter_map(|key| self.copies.remove(key)).collect()
    }

    /// The copies that start at these addresses.
    pub fn within(&self, addresses: Range<usize>) -> Vec<Key> {
        self.starting(addresses).map(|(key, _)| *key).collect()
    }

    fn starting(&self, addresses: Range<usize>) -> impl Iterator<Item = (&Key, &QueuedCopy)> {
        let key = |start: usize| Key { start, serial: 0 };
        self.copies.range(key(addresses.start)..key(addresses.end))
    }

    fn overlapping(&self, region: &Region) -> impl Iterator<Item = (&Key, &QueuedCopy)> {
        let Range { start, end } = region.bounds();
        let near = self.starting(start.saturating_sub(self.longest)..end);
        near.filter(|(_, copy)| copy.data.region.overlaps(region))
    }
}
