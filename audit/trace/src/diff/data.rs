//! Compares an input or a result of the original's with the same in the other runs.

use cuda_sys_trace_format::hash::{PORTION, mix};
use cuda_sys_trace_format::{Call, Data, Direction, Pointers, Seen, Unread};

use super::contents::Judge;
use super::mismatch::Mismatch;
use super::partners::Partners;
use super::scan::{Scan, Version};
use super::traces::Trace;
use super::yardstick::{Judgement, Yardstick};
use crate::Result;
use crate::layout::Layout;
use crate::read::{Address, Stretch, Targets};

pub enum Outcome {
    Same,
    Unread(Unread),
    Judged(Mismatch),
    /// The hashes differ, and the bytes were not kept. It has no judgement if padding or noise may
    /// be all that differs.
    Unkept(Option<Judgement>),
}

/// One run's line for a piece of data.
#[derive(Clone, Copy)]
pub struct Piece<'a> {
    /// The index of the run's trace.
    side: usize,
    pub call: &'a Call<'a>,
    pub data: &'a Data<'a>,
}

impl<'a> Piece<'a> {
    pub fn new(side: usize, call: &'a Call<'a>, data: &'a Data<'a>) -> Self {
        Self { side, call, data }
    }
}

/// Pairs each input or result of one call with the other call's for the same memory, if it has one.
pub fn facing<'a>(
    [ones, others]: [&'a [Data<'a>]; 2],
    calls: [&Call; 2],
    partners: &Partners,
) -> Vec<[Option<&'a Data<'a>>; 2]> {
    let is_single = calls[0].is_copy() && ones.len() == 1 && others.len() == 1;
    let (mut pairs, mut others) = (Vec::new(), Vec::from_iter(others));
    for one in ones {
        let faces = |other: &&Data| {
            one.direction == other.direction
                && (is_single || is_same_memory([one, other], calls, partners))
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

/// What the hashes alone say, if they are enough.
pub fn by_hashes([a, b]: [&Piece; 2], partners: &mut Partners) -> Option<Outcome> {
    let agrees = match [&a.data.seen, &b.data.seen] {
        [Seen::Unread(why), _] | [_, Seen::Unread(why)] => return Some(Outcome::Unread(*why)),
        _ if a.data.size != b.data.size => return Some(Outcome::Unkept(Some(Judgement::Differs))),
        [Seen::Read { hash: one, .. }, Seen::Read { hash: other, .. }] if one == other => true,
        [Seen::Read { pointers: Some(one), .. }, Seen::Read { pointers: Some(other), .. }] => {
            lead_to_same_places([one, other], [a, b].map(|it| it.call.thread.process), partners)
        }
        _ => false,
    };
    agrees.then_some(Outcome::Same)
}

/// Whether the data is equal but for its pointers, and those lead to the same places.
fn lead_to_same_places(
    [a, b]: [&Pointers; 2],
    processes: [u32; 2],
    partners: &mut Partners,
) -> bool {
    let mut targets = a.targets.iter().zip(&b.targets);
    (a.offsets, a.order) == (b.offsets, b.order)
        && targets.all(|(a, b)| {
            let [one, other] = processes;
            partners.pair([Address::new(a.name.at(0), one), Address::new(b.name.at(0), other)])
        })
}

/// Compares the bytes. `pieces` are the original's, those of its further runs that have other hashes,
/// and last the port's.
pub fn by_bytes(
    pieces: &[Piece],
    traces: &[Trace],
    stretches: &[Stretch],
    yardstick: Yardstick,
) -> Result<Outcome> {
    let Data { size, direction, .. } = *pieces[0].data;
    let mut versions = Vec::new();
    for piece in pieces {
        let (trace, Seen::Read { hash, pointers }) = (&traces[piece.side], &piece.data.seen) else {
            continue;
        };
        let Some(kept) = trace.store.get(*hash, size)? else {
            let outcome = across_formats([&pieces[0], &pieces[pieces.len() - 1]], traces)?;
            let judgement = unkept(stretches, direction, pieces.len() > 2);
            return Ok(outcome.unwrap_or(Outcome::Unkept(judgement)));
        };
        let targets =
            pointers.as_ref().map(|pointers| Targets::new(pointers, piece.call.thread.process));
        versions.push(Version::new(kept, targets, &trace.partners));
    }
    let has_marks =
        direction == Direction::Input && traces[pieces[pieces.len() - 2].side].index.is_marked;
    let mut judge = Judge { scan: Scan::new(versions, size), yardstick, direction, has_marks };
    let mut gravest: Option<Mismatch> = None;
    for stretch in stretches {
        let found = judge.stretch(stretch)?;
        if found.judgement > gravest.as_ref().map_or(Judgement::Same, |it| it.judgement) {
            gravest = Some(found);
        }
    }
    Ok(gravest.map_or(Outcome::Same, Outcome::Judged))
}

/// What hashes that differ mean, where nothing more is known.
fn unkept(stretches: &[Stretch], direction: Direction, has_noise: bool) -> Option<Judgement> {
    let has_structs = stretches.iter().any(|it| matches!(*it.layout, Layout::Struct { .. }));
    let is_untyped = stretches.iter().all(Stretch::is_untyped);
    match direction {
        _ if has_noise || has_structs => None,
        Direction::Input if is_untyped => Some(Judgement::Doubt),
        _ => Some(Judgement::Differs),
    }
}

/// Format 3 has another hash for large data. If only the newer trace has the bytes, they are hashed
/// again in the old way. Returns nothing if the hashes differ, and can be trusted in that.
fn across_formats(mut pair: [&Piece; 2], traces: &[Trace]) -> Result<Option<Outcome>> {
    pair.sort_by_key(|piece| traces[piece.side].file.format);
    let ([old, new], size) = (pair.map(|piece| &traces[piece.side]), pair[0].data.size);
    if size <= PORTION as u64 || old.file.format >= 3 || new.file.format < 3 {
        return Ok(None);
    }
    let [Seen::Read { hash: wanted, .. }, Seen::Read { hash, pointers }] =
        pair.map(|it| &it.data.seen)
    else {
        return Ok(None);
    };
    let Some(mut kept) = new.store.get(*hash, size)? else {
        return Ok(Some(Outcome::Unkept(None)));
    };
    let (mut hash, mut bytes) = (0, Vec::new());
    for start in (0..size).step_by(PORTION) {
        kept.read(start..size.min(start + PORTION as u64), &mut bytes)?;
        let (words, rest) = bytes.as_chunks();
        hash = words.iter().map(|word| u64::from_le_bytes(*word)).fold(hash, mix);
        hash = rest.iter().map(|byte| u64::from(*byte)).fold(hash, mix);
    }
    Ok(if hash == *wanted {
        Some(Outcome::Same)
    } else {
        pointers.as_ref().map(|_| Outcome::Unkept(None))
    })
}
