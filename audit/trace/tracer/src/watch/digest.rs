//! The hashes of some data. Stored traces hold them, so they may change only with the format.

use std::collections::BTreeMap;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use cuda_sys_trace_format::hash::{PORTION, mix};
use cuda_sys_trace_format::{Pointers, Seen, Target};

use super::region::Region;
use crate::objects::{Allocation, Objects};

/// More threads than these would only wait for the memory.
const MOST_THREADS: usize = 8;

#[derive(Default)]
pub struct Digest {
    /// The hash of the bytes as they are.
    pub hash: u64,
    /// The hash of the bytes, with each word that points into an allocation replaced by the
    /// complement of its offset. Unlike addresses, offsets are the same in each run. A word may
    /// look like a pointer by chance, so two pieces of data are the same if either of their hashes
    /// is.
    offsets: u64,
    /// A hash of which word points into which of the targets.
    order: u64,
    /// The allocations that words point into, in the order of the first pointer to each.
    pub targets: Vec<Allocation>,
}

impl Digest {
    /// It is `None` if the host cannot read the region.
    ///
    /// # Safety
    ///
    /// CUDA must have taken the region for the host's memory, and nothing may unmap it meanwhile.
    pub unsafe fn of(region: Region, objects: &Objects) -> Option<Self> {
        if region.rows() != 1 || region.size() <= PORTION {
            return unsafe { Self::in_one_go(region, objects) };
        }
        let portions =
            Vec::from_iter((0..region.size().div_ceil(PORTION)).map(|_| OnceLock::new()));
        let next = AtomicUsize::new(0);
        let work = || loop {
            let index = next.fetch_add(1, Relaxed);
            let Some(portion) = portions.get(index) else { break };
            let size = PORTION.min(region.size() - index * PORTION);
            let bytes = Region::flat(region.start + index * PORTION, size);
            portion.get_or_init(|| unsafe { Self::in_one_go(bytes, objects) });
        };
        thread::scope(|scope| {
            for _ in 1..MOST_THREADS.min(portions.len()) {
                // If a thread cannot start, the others do its share.
                let _ = thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
        Self::joined(portions.into_iter().map(|portion| portion.into_inner().flatten()))
    }

    fn joined(portions: impl Iterator<Item = Option<Self>>) -> Option<Self> {
        let (mut whole, mut numbers) = (Self::default(), BTreeMap::new());
        for portion in portions {
            let Self { hash, offsets, order, targets } = portion?;
            (whole.hash, whole.offsets) = (mix(whole.hash, hash), mix(whole.offsets, offsets));
            for target in targets {
                whole.add_pointer(target, order, &mut numbers);
            }
        }
        Some(whole)
    }

    /// # Safety
    ///
    /// As for `of`.
    unsafe fn in_one_go(region: Region, objects: &Objects) -> Option<Self> {
        if !region.is_readable() {
            return None;
        }
        let (mut digest, mut numbers, span) = (Self::default(), BTreeMap::new(), objects.span());
        let (mut hash, mut offsets) = (0, 0);
        for row in unsafe { region.each_row() } {
            let (words, rest) = row.as_chunks();
            for word in words.iter().map(|word| usize::from_le_bytes(*word)) {
                let mut stable = word;
                if span.contains(&word)
                    && let Some(target) = objects.locate(word)
                {
                    stable = !(word - target.start);
                    digest.add_pointer(target, offsets, &mut numbers);
                }
                (hash, offsets) = (mix(hash, word as u64), mix(offsets, stable as u64));
            }
            for byte in rest.iter().map(|byte| u64::from(*byte)) {
                (hash, offsets) = (mix(hash, byte), mix(offsets, byte));
            }
        }
        Some(Self { hash, offsets, ..digest })
    }

    /// Adds a pointer to `order`. `at` is the hash of what came before the pointer, which stands
    /// for its position. `numbers` counts the targets from 1, by their starts.
    #[cold]
    fn add_pointer(&mut self, target: Allocation, at: u64, numbers: &mut BTreeMap<usize, usize>) {
        let number = *numbers.entry(target.start).or_insert_with(|| {
            self.targets.push(target);
            self.targets.len()
        });
        self.order = mix(mix(self.order, at), number as u64);
    }

    pub fn seen(&self) -> Seen<'static> {
        let target = |it: &Allocation| Target {
            name: it.name,
            address: it.start as u64,
            size: (it.end - it.start) as u64,
        };
        let targets = Vec::from_iter(self.targets.iter().map(target));
        let pointers = Pointers { offsets: self.offsets, order: self.order, targets };
        Seen::Read { hash: self.hash, pointers: (!self.targets.is_empty()).then_some(pointers) }
    }
}
