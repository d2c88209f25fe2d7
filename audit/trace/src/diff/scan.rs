//! Goes through one piece of data in several runs at once, a window at a time.

use std::ops::Range;

use cuda_sys_trace_format::MARK;

use super::partners::Partners;
use crate::Result;
use crate::layout::Content;
use crate::read::{Address, Kept, Stretch, Targets};

/// How many bytes of each run are in memory.
const WINDOW: u64 = 1 << 20;
/// Equal bytes are passed over this many at a time.
const BLOCK: usize = 256;

/// One run's bytes.
pub struct Version<'a> {
    kept: Kept<'a>,
    /// The allocations that they point into, and which of the original's those are.
    targets: Option<Targets<'a>>,
    partners: &'a Partners,
    window: Vec<u8>,
}

/// A number, a pointer or a word in which runs differ.
pub struct Sample<'a> {
    /// Where it is in the data.
    pub bytes: Range<u64>,
    pub content: Content<'a>,
    pub column: u64,
    /// Its bits in each of the original's runs, and in the port.
    pub originals: &'a [u64],
    pub port: u64,
}

/// Whose differences from the original's first run are looked for.
#[derive(Clone, Copy)]
pub enum Among {
    Port,
    Reruns,
}

pub struct Scan<'a> {
    /// The original's runs, and last the port.
    versions: Vec<Version<'a>>,
    size: u64,
    /// Where in the data the windows start.
    start: u64,
}

impl Sample<'_> {
    /// Its bits in one of the original's runs that differs there from the first.
    pub fn other_original(&self) -> Option<u64> {
        self.originals.iter().copied().find(|bits| *bits != self.originals[0])
    }

    /// Whether it is all marks in the last of the original's runs, and something else in the first.
    pub fn is_unset(&self) -> bool {
        let last = self.originals[self.originals.len() - 1];
        let bytes = &last.to_le_bytes()[..(self.bytes.end - self.bytes.start) as usize];
        last != self.originals[0] && bytes.iter().all(|byte| *byte == MARK)
    }
}

impl<'a> Version<'a> {
    pub fn new(kept: Kept<'a>, targets: Option<Targets<'a>>, partners: &'a Partners) -> Self {
        Self { kept, targets, partners, window: Vec::new() }
    }

    /// The place that the word at this index of the window points to.
    fn place(&self, index: usize) -> Option<Address> {
        let word = self.window.get(index..)?.first_chunk()?;
        self.targets.as_ref()?.locate(u64::from_le_bytes(*word))
    }

    /// Gives each pointer the address that it has in the original, if both lead to the same place.
    fn equate_pointers(&mut self, original: &Version) {
        if self.targets.is_none() {
            return;
        }
        for index in (0..self.window.len()).step_by(8) {
            if let (Some(a), Some(b)) = (original.place(index), self.place(index))
                && self.partners.are_same([a, b])
            {
                self.window[index..index + 8].copy_from_slice(&original.window[index..index + 8]);
            }
        }
    }
}

impl<'a> Scan<'a> {
    pub fn new(versions: Vec<Version<'a>>, size: u64) -> Self {
        Self { versions, size, start: 0 }
    }

    /// Visits what differs in the stretch, except for padding and for addresses on the host.
    pub fn each_difference(
        &mut self,
        stretch: &Stretch,
        among: Among,
        mut visit: impl FnMut(&Sample),
    ) -> Result<()> {
        let port = self.versions.len() - 1;
        let others = match among {
            Among::Port => port..port + 1,
            Among::Reruns if port == 1 => return Ok(()),
            Among::Reruns => 1..port,
        };
        let (mut offset, mut bits) = (stretch.bytes.start, Vec::new());
        while offset < stretch.bytes.end {
            let end = stretch.bytes.end.min(offset + WINDOW);
            self.load(offset..end)?;
            while let Some((at, other)) = self.next_difference(offset..end, others.clone()) {
                let (bytes, content, column) = self.leaf(stretch, at, other);
                offset = bytes.end;
                if content != Content::Padding {
                    bits.clear();
                    bits.extend((0..=port).map(|run| self.bits(run, bytes.clone())));
                    let (originals, port) = (&bits[..port], bits[port]);
                    visit(&Sample { bytes, content, column, originals, port });
                }
            }
            offset = offset.max(end);
        }
        Ok(())
    }

    /// Reads these bytes, and enough around them for any number that they are part of.
    fn load(&mut self, bytes: Range<u64>) -> Result<()> {
        self.start = (bytes.start / 8 * 8).saturating_sub(8);
        let end = self.size.min(bytes.end.next_multiple_of(8) + 8);
        for Version { kept, window, .. } in &mut self.versions {
            kept.read(self.start..end, window)?;
        }
        let (original, others) = self.versions.split_first_mut().expect("there are two or more");
        others.iter_mut().for_each(|other| other.equate_pointers(original));
        Ok(())
    }

    /// The first of these bytes in which one of the others differs, and which other that is.
    fn next_difference(&self, bytes: Range<u64>, others: Range<usize>) -> Option<(u64, usize)> {
        let window = |run: usize| &self.versions[run].window;
        let (mut index, end) = (self.index(bytes.start), self.index(bytes.end));
        while index < end {
            if let Some(other) = others.clone().find(|run| window(*run)[index] != window(0)[index])
            {
                return Some((self.start + index as u64, other));
            }
            let block = index..end.min(index + BLOCK);
            let is_equal = |run: usize| window(run)[block.clone()] == window(0)[block.clone()];
            index += if index % BLOCK == 0 && others.clone().all(is_equal) { BLOCK } else { 1 };
        }
        None
    }

    /// The bytes, the content and the column of what differs at this offset in the `other` run.
    fn leaf<'s>(
        &self,
        stretch: &'s Stretch,
        at: u64,
        other: usize,
    ) -> (Range<u64>, Content<'s>, u64) {
        let leaf = stretch.layout.leaf_at(stretch.position(at));
        let first = stretch.position(stretch.bytes.start);
        let offset = |position: u64| stretch.bytes.start + position.saturating_sub(first);
        let bytes = offset(leaf.bytes.start)..offset(leaf.bytes.end).min(stretch.bytes.end);
        let is_cut = bytes.end - bytes.start != leaf.bytes.end - leaf.bytes.start;
        let word = at / 8 * 8;
        let points = |run: usize| self.versions[run].place(self.index(word)).is_some();
        let is_null = |run: usize| self.bits(run, bytes.clone()) == 0;
        let content = match leaf.content {
            Content::Unknown if points(0) && points(other) => {
                return (word..word + 8, Content::Pointer(None), leaf.column);
            }
            _ if is_cut => Content::Unknown,
            Content::Pointer(_) if points(0) || points(other) => leaf.content,
            // It leads to no allocation, so it may never have been set.
            Content::Pointer(_) if is_null(0) || is_null(other) => Content::Unknown,
            // Addresses on the host differ in each run, and mean as little as padding.
            Content::Pointer(_) => Content::Padding,
            content => content,
        };
        (bytes, content, leaf.column)
    }

    fn index(&self, offset: u64) -> usize {
        (offset - self.start) as usize
    }

    fn bits(&self, run: usize, bytes: Range<u64>) -> u64 {
        let bytes = &self.versions[run].window[self.index(bytes.start)..self.index(bytes.end)];
        bytes.iter().rfold(0, |bits, byte| bits << 8 | u64::from(*byte))
    }
}
