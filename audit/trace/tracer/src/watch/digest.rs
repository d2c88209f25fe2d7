//! The hashes of some data. Stored traces hold them, so they may change only with the format.

use std::collections::BTreeMap;

use cuda_sys_trace_format::{Pointers, Seen, Target};

use crate::objects::{Allocation, Objects};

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
    pub fn of<'a>(rows: impl Iterator<Item = &'a [u8]>, objects: &Objects) -> Self {
        let (mut digest, mut numbers, span) = (Self::default(), BTreeMap::new(), objects.span());
        let (mut hash, mut offsets) = (0, 0);
        for row in rows {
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
        Self { hash, offsets, ..digest }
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

fn mix(hash: u64, word: u64) -> u64 {
    let product = u128::from(hash ^ (word ^ 0x243f_6a88_85a3_08d3)) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}
