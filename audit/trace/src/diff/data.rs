//! Compares the inputs and results of two calls.

use cuda_sys_trace_format::{Call, Data, Pointers, Seen, Unread};

use super::contents::{self, Mismatch};
use super::partners::Partners;
use super::traces::Trace;
use crate::Result;
use crate::read::{Address, Element, Stretch, Targets, Types};

pub enum Outcome {
    Same,
    /// They differ within the tolerance, by at most this error.
    Tolerated(f64),
    Differs(Detail),
    Unread(Unread),
}

/// How two pieces of data differ.
pub struct Detail {
    /// Whether kernels take any of what differs as numbers or pointers.
    pub is_typed: bool,
    /// The stretches that differ beyond the tolerance, with those that have a type first. It is
    /// empty if the bytes were not kept.
    pub mismatches: Vec<Mismatch>,
}

/// Pairs each input or result of one call with the other call's for the same memory, if it has one.
pub fn facing<'a>(
    [ones, mut others]: [Vec<Data<'a>>; 2],
    calls: [&Call; 2],
    partners: &Partners,
) -> Vec<[Option<Data<'a>>; 2]> {
    let is_single = calls[0].is_copy() && ones.len() == 1 && others.len() == 1;
    let mut pairs = Vec::new();
    for one in ones {
        let faces = |other: &Data| {
            one.direction == other.direction
                && (is_single || is_same_memory([&one, other], calls, partners))
        };
        let other = others.iter().position(faces).map(|at| others.remove(at));
        pairs.push([Some(one), other]);
    }
    pairs.extend(others.into_iter().map(|other| [None, Some(other)]));
    pairs
}

fn is_same_memory(data: [&Data; 2], calls: [&Call; 2], partners: &Partners) -> bool {
    match [0, 1].map(|side| Address::of(data[side].shown_memory(), calls[side].thread.process)) {
        [Some(a), Some(b)] => partners.are_same([a, b]),
        _ => data[0].shown_memory() == data[1].shown_memory(),
    }
}

/// What two pieces of data are compared with.
pub struct Comparer<'a> {
    pub traces: &'a mut [Trace; 2],
    pub types: &'a Types,
    pub partners: &'a mut Partners,
    pub tolerance: Option<f64>,
    pub processes: [u32; 2],
    /// The line of the call in the first trace.
    pub line: u64,
}

impl Comparer<'_> {
    pub fn compare(&mut self, data: [&Data; 2]) -> Result<Outcome> {
        let (hashes, pointers) = match data.map(|data| &data.seen) {
            [Seen::Unread(why), _] | [_, Seen::Unread(why)] => return Ok(Outcome::Unread(*why)),
            [Seen::Read { hash: a, pointers: p }, Seen::Read { hash: b, pointers: q }] => {
                ([*a, *b], [p.as_ref(), q.as_ref()])
            }
        };
        let size = (data[0].size == data[1].size).then_some(data[0].size);
        let agrees = match pointers {
            _ if size.is_none() => false,
            _ if hashes[0] == hashes[1] => true,
            [Some(a), Some(b)] => self.lead_to_same_places([a, b]),
            _ => false,
        };
        if agrees {
            return Ok(Outcome::Same);
        }
        let stretches = self.types.of(data[0], self.processes[0], self.line);
        let Some([a, mut b]) = self.kept(hashes, size)? else {
            let is_typed = stretches.iter().any(|it| it.element != Element::Unknown);
            return Ok(Outcome::Differs(Detail { is_typed, mismatches: Vec::new() }));
        };
        if let [Some(ones), Some(others)] = pointers {
            self.equate_pointers(&a, &mut b, [ones, others]);
        }
        Ok(self.by_elements([&a, &b], &stretches))
    }

    /// Whether the data is equal but for its pointers, and those lead to the same places.
    fn lead_to_same_places(&mut self, [a, b]: [&Pointers; 2]) -> bool {
        let mut targets = a.targets.iter().zip(&b.targets);
        (a.offsets, a.order) == (b.offsets, b.order)
            && targets.all(|(a, b)| {
                let [one, other] = self.processes;
                self.partners
                    .pair([Address::new(a.name.at(0), one), Address::new(b.name.at(0), other)])
            })
    }

    /// The bytes of both, if both traces have kept them.
    fn kept(&mut self, hashes: [u64; 2], size: Option<u64>) -> Result<Option<[Vec<u8>; 2]>> {
        let Some(size) = size else { return Ok(None) };
        let Some(a) = self.traces[0].store.get(hashes[0], size)? else { return Ok(None) };
        Ok(self.traces[1].store.get(hashes[1], size)?.map(|b| [a, b]))
    }

    /// Gives each pointer in `b` the address that it has in `a`, if both lead to the same place.
    fn equate_pointers(&self, a: &[u8], b: &mut [u8], pointers: [&Pointers; 2]) {
        let targets = [0, 1].map(|side| Targets::new(pointers[side], self.processes[side]));
        let words = a.as_chunks().0.iter().zip(b.as_chunks_mut().0);
        for (one, other) in words.filter(|(one, other)| one != other) {
            if let Some(a) = targets[0].locate(u64::from_le_bytes(*one))
                && let Some(b) = targets[1].locate(u64::from_le_bytes(*other))
                && self.partners.are_same([a, b])
            {
                *other = *one;
            }
        }
    }

    /// Compares the bytes as the types that the stretches give them.
    fn by_elements(&self, bytes: [&[u8]; 2], stretches: &[Stretch]) -> Outcome {
        let mut found = Vec::new();
        for &Stretch { bytes: ref range, element } in stretches {
            // A copy may end in the middle of an element.
            let whole = range.end - range.len() % element.size();
            for (range, element) in
                [(range.start..whole, element), (whole..range.end, Element::Unknown)]
            {
                let arrays = bytes.map(|bytes| &bytes[range.clone()]);
                if let Some(mut mismatch) = contents::compare(arrays, element, self.tolerance) {
                    mismatch.start = range.start;
                    found.push(mismatch);
                }
            }
        }
        let largest = found.iter().map(Mismatch::largest_error).reduce(f64::max);
        found.retain(|mismatch| mismatch.count != 0);
        found.sort_by_key(|mismatch| mismatch.element == Element::Unknown);
        match found.first().map(|first| first.element != Element::Unknown) {
            Some(is_typed) => Outcome::Differs(Detail { is_typed, mismatches: found }),
            None => largest.map_or(Outcome::Same, Outcome::Tolerated),
        }
    }
}
