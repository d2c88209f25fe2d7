//! Managed and pinned allocations, which the host and kernels share without any copy.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use cuda_sys_trace_format::{Direction, Value, escape};

use super::order::{Ticket, Work};
use super::recorder::{Buffer, Label};
use super::region::Region;
use crate::objects::{Allocation, Objects};

pub struct SharedAllocation {
    pub allocation: Allocation,
    /// Whether any kernel has been given it. Pinned memory is often used only for copies.
    pub is_exposed: bool,
    /// The unfinished kernels and fills that may write it.
    pub writers: Work,
    pub unread: Option<UnreadResult>,
    /// The hash that it had when it was last read.
    pub last_hash: Option<u64>,
}

/// What the last launch that could write an allocation will leave in it.
pub struct UnreadResult {
    /// The number of that launch's call.
    pub call: u64,
    pub ticket: Ticket,
    /// The ticket of the first launch since the allocation was last read.
    pub oldest: Ticket,
    /// Whether a wait may have shown the program part of it, while other work could still write.
    pub was_visible: bool,
}

impl SharedAllocation {
    pub fn region(&self) -> Region {
        Region::flat(self.allocation.start, self.allocation.end - self.allocation.start)
    }

    pub fn data(&self, direction: Direction, objects: &Objects) -> Buffer {
        let variable = objects.variable_at(self.allocation.start).map(escape);
        let label = Label { variable, ..Label::of(Value::Place(self.allocation.name.at(0))) };
        Buffer::new(direction, self.region(), self.allocation.kind, label)
    }
}

/// The shared allocations. Each is known by its first address.
#[derive(Default)]
pub struct SharedMemory {
    pub all: BTreeMap<usize, SharedAllocation>,
    /// The allocations that any kernel may reach, whatever its arguments are: `__managed__`
    /// variables, and those whose address has been in an input or a result.
    pub exposed_to_all: BTreeSet<usize>,
    /// The allocations that have writers or an unread result.
    pub busy: BTreeSet<usize>,
}

impl SharedMemory {
    pub fn entry(&mut self, allocation: Allocation) -> &mut SharedAllocation {
        self.all.entry(allocation.start).or_insert_with(|| SharedAllocation {
            allocation,
            is_exposed: false,
            writers: Work::default(),
            unread: None,
            last_hash: None,
        })
    }

    /// Notes that a kernel has been given the allocation.
    pub fn expose(&mut self, allocation: Allocation) {
        self.entry(allocation).is_exposed = true;
    }

    /// Notes that any kernel may reach the allocation. Device memory is passed over.
    pub fn expose_to_all(&mut self, allocation: Allocation) {
        if allocation.kind.is_on_host() && allocation.end > allocation.start {
            self.expose(allocation);
            self.exposed_to_all.insert(allocation.start);
        }
    }

    pub fn exposed(&self) -> impl Iterator<Item = usize> {
        self.all.iter().filter(|(_, shared)| shared.is_exposed).map(|(start, _)| *start)
    }

    /// Whether an unfinished kernel or fill may write the address.
    pub fn may_write(&self, address: usize) -> bool {
        let nearest = self.all.range(..=address).next_back();
        nearest.is_some_and(|(_, it)| address < it.allocation.end && !it.writers.is_empty())
    }

    /// Takes out the allocations that start at these addresses.
    pub fn remove(&mut self, addresses: Range<usize>) -> Vec<SharedAllocation> {
        let starts = Vec::from_iter(self.all.range(addresses).map(|(start, _)| *start));
        let remove = |start: usize| {
            self.exposed_to_all.remove(&start);
            self.busy.remove(&start);
            self.all.remove(&start)
        };
        starts.into_iter().filter_map(remove).collect()
    }
}
