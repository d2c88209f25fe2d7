//! Goes through the calls of all runs in the order of the original's first, until the port makes
//! another call.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cuda_sys_trace_format::Call;

use super::calls::{Change, Difference, Outcome, Pair};
use super::doubts::Doubt;
use super::explain::Explainer;
use super::findings::Findings;
use super::spot::{Finding, Spot};
use super::tally::Gap;
use super::traces::{FIRST_RERUN, RERUN_SIDES, SIDES, Trace};
use super::yardstick::{Judgement, LAST_PLACES, Spread, Yardstick};
use super::{mismatch, threads};
use crate::Result;
use crate::layout::Layout;
use crate::options::Leniency;
use crate::read::{Block, End, TraceFile, Types};

pub struct Walk<'a> {
    pub(super) traces: &'a mut [Trace],
    pub(super) types: &'a Types,
    pub(super) leniency: &'a Leniency,
    /// Whether the original's runs differ in any result.
    pub(super) is_noisy: bool,
    /// What applies to arguments. The host may compute those from results, so they get no allowance
    /// before the first result.
    pub(super) for_arguments: Yardstick,
    pub(super) findings: Findings,
    /// The further runs that have made the same calls as the first so far.
    reruns: Vec<Rerun>,
}

struct Rerun {
    side: usize,
    /// Its thread for each of the first run's.
    threads: Vec<Option<usize>>,
    /// How its current call differs from the first run's.
    changes: Vec<Change>,
}

/// The next call of a pair of threads. The turn with the lowest line comes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    line: u64,
    pair: usize,
    index: usize,
}

pub fn walk(traces: &mut [Trace], types: &Types, leniency: &Leniency) -> Result<Findings> {
    let pairs = threads::pair(traces, 1)?;
    let mut reruns = Vec::new();
    for side in FIRST_RERUN..traces.len() {
        let pairs = threads::pair(traces, side)?;
        let threads = pairs.iter().filter(|[own, _]| own.is_some()).map(|[_, other]| *other);
        reruns.push(Rerun { side, threads: threads.collect(), changes: Vec::new() });
    }
    let mut blocks = Vec::from_iter(traces.iter().map(|_| Block::default()));
    let (is_noisy, (for_arguments, findings)) =
        (super::traces::is_noisy(traces), Default::default());
    let mut walk = Walk { traces, types, leniency, is_noisy, for_arguments, findings, reruns };

    let turn = |walk: &Walk, pair: usize, index: usize| {
        Reverse(Turn { line: walk.spot(pairs[pair], index).line(), pair, index })
    };
    let mut turns = BinaryHeap::from_iter((0..pairs.len()).map(|pair| turn(&walk, pair, 0)));
    while let Some(Reverse(Turn { pair, index, .. })) = turns.pop()
        && !walk.findings.is_final()
    {
        if walk.step(walk.spot(pairs[pair], index), &mut blocks)? {
            turns.push(turn(&walk, pair, index + 1));
        }
    }
    Ok(walk.findings)
}

impl Walk<'_> {
    /// The number of the original's runs that are being compared.
    pub(super) fn runs(&self) -> usize {
        self.reruns.len() + 1
    }

    pub(super) fn rerun_sides(&self) -> Vec<usize> {
        self.reruns.iter().map(|rerun| rerun.side).collect()
    }

    fn spot(&self, threads: [Option<usize>; 2], index: usize) -> Spot {
        let position = |side: usize| self.traces[side].index.threads[threads[side]?].get(index);
        let positions = [0, 1].map(|side| position(side).copied());
        Spot { threads, index, positions, after: self.findings.tally.calls }
    }

    /// Compares the calls at the spot. Returns whether their threads go on.
    fn step(&mut self, spot: Spot, blocks: &mut [Block]) -> Result<bool> {
        for (side, position) in spot.positions.into_iter().enumerate() {
            position.map_or(Ok(()), |at| self.traces[side].file.read(at, &mut blocks[side]))?;
        }
        for mut rerun in std::mem::take(&mut self.reruns) {
            match self.follow(&mut rerun, spot, blocks)? {
                None => self.reruns.push(rerun),
                Some(explanation) => {
                    self.findings.parting.get_or_insert(Finding { spot, explanation });
                }
            }
        }
        if spot.positions.contains(&None) {
            self.end_of_thread(spot);
            return Ok(false);
        }
        let [a, b, ..] = blocks else { unreachable!("there are two traces or more") };
        TraceFile::align([&self.traces[0].file, &self.traces[1].file], [a, b]);
        let calls = [blocks[0].call(), blocks[1].call()];
        let agree = self.compare_calls(spot, calls.each_ref());
        if agree {
            self.compare_data(spot, blocks, calls.each_ref())?;
        }
        Ok(agree)
    }

    /// Reads a further run's call at the spot. Returns how it parts from the first run, if it does.
    fn follow(
        &mut self,
        rerun: &mut Rerun,
        spot: Spot,
        blocks: &mut [Block],
    ) -> Result<Option<String>> {
        let (has_more_threads, trace) = {
            let count = self.traces[0].index.threads.len();
            (self.traces[rerun.side].index.threads.len() > count, &mut self.traces[rerun.side])
        };
        let Some(thread) = spot.threads[0] else {
            return Ok(has_more_threads.then(|| "One run has more threads than another.".into()));
        };
        let position = rerun.threads[thread].and_then(|it| trace.index.threads[it].get(spot.index));
        match (spot.positions[0], position) {
            (None, None) => return Ok(None),
            (Some(_), Some(position)) => trace.file.read(*position, &mut blocks[rerun.side])?,
            _ => return Ok(Some("One run ends here, and another makes more calls.".into())),
        }
        let calls = [blocks[0].call(), blocks[rerun.side].call()];
        let outcome = self.outcome(calls.each_ref(), rerun.side);
        rerun.changes = outcome.changes;
        Ok(outcome.difference.map(|it| self.explain(calls.each_ref(), rerun.side, &it)))
    }

    /// At least one thread has no more calls. If the other has, that is a difference, unless the
    /// shorter trace is incomplete.
    fn end_of_thread(&mut self, spot: Spot) {
        let Some(longer) = spot.positions.iter().position(Option::is_some) else { return };
        let End::Whole(end) = &self.traces[1 - longer].index.end else { return };
        let lack = match spot.threads[1 - longer] {
            None => "has no thread that makes this call",
            Some(_) => "makes no such call",
        };
        let explanation = format!("{} {lack}. It ended with {end}.", SIDES[1 - longer]);
        self.findings.differs(Finding { spot, explanation }, None, self.may_be_chance());
    }

    /// Whether the calls themselves may depend on noise, or on a race between threads.
    fn may_be_chance(&self) -> bool {
        self.for_arguments.is_noisy || self.traces[0].index.threads.len() > 1
    }

    fn outcome(&mut self, calls: [&Call; 2], side: usize) -> Outcome {
        let (original, others) = self.traces.split_at_mut(1);
        let Trace { partners, index, .. } = &mut others[side - 1];
        let of_libraries = [&original[0].index.of_libraries, &index.of_libraries];
        let layouts = layouts(self.types, calls);
        Pair { calls, partners, layouts, of_libraries, outcome: Outcome::default() }.compare()
    }

    fn explain(&self, calls: [&Call; 2], side: usize, difference: &Difference) -> String {
        let names = if side == 1 { SIDES } else { RERUN_SIDES };
        let (layouts, partners) = (layouts(self.types, calls), &self.traces[side].partners);
        Explainer { calls, layouts, partners, names }.explain(difference)
    }

    /// Compares the original's call with the port's, and returns whether they agree.
    fn compare_calls(&mut self, spot: Spot, calls: [&Call; 2]) -> bool {
        let outcome = self.outcome(calls, 1);
        if let Some(difference) = &outcome.difference {
            let explanation = self.explain(calls, 1, difference);
            self.findings.differs(Finding { spot, explanation }, None, self.may_be_chance());
            return false;
        }
        for change in &outcome.changes {
            // After a wrong result, these may be no more than its consequences.
            if self.findings.in_data.is_none() && !self.findings.is_final() {
                self.judge(spot, calls, change);
            }
        }
        if !self.findings.is_final() {
            self.count(spot, calls, &outcome);
        }
        !self.findings.is_final()
    }

    fn judge(&mut self, spot: Spot, calls: [&Call; 2], change: &Change) {
        let theirs = self.reruns.iter().flat_map(|rerun| &rerun.changes);
        let theirs = Vec::from_iter(theirs.filter(|other| other.field.overlaps(&change.field)));
        let difference = Difference::Argument(change.field.clone());
        let (Some(element), Some([original, port])) = (change.element, change.bits) else {
            if theirs.is_empty() && !self.is_last_place(change) {
                let (process, field) = (calls[0].thread.process, Some(change.field.clone()));
                let subject = calls[0].kernel().unwrap_or(calls[0].function);
                let mut doubts = std::mem::take(&mut self.findings.doubts);
                let explain = || self.explain(calls, 1, &difference);
                doubts.add(Doubt { spot, process, subject, field }, explain);
                self.findings.doubts = doubts;
            }
            return;
        };
        let mut originals = vec![original];
        originals.extend(theirs.iter().filter_map(|other| Some(other.bits?[1])));
        let mut spread = Spread::default();
        spread.add(element, &originals);
        let (judgement, measure) = self.for_arguments.judge(element, &originals, port, spread);
        if judgement != Judgement::Tolerated && !spread.is_rounding(element) {
            let (sentence, runs) = (self.explain(calls, 1, &difference), self.runs());
            let explanation = sentence + &mismatch::own(spread.largest, runs);
            self.findings.variation = Some(Finding { spot, explanation });
        } else if judgement == Judgement::Differs {
            let explanation = self.explain(calls, 1, &difference);
            let explanation = explanation + &mismatch::own(spread.largest, self.runs());
            let is_close = self.may_be_chance() || measure.relative <= element.rounding();
            self.findings.differs(Finding { spot, explanation }, None, is_close);
        } else {
            self.findings.tally.allow(judgement, measure, measure.relative);
        }
    }

    /// Whether bytes of unknown type may be a float that the host has computed from noisy results.
    fn is_last_place(&self, change: &Change) -> bool {
        let Some([a, b]) = change.bits else { return false };
        let is_float = f32::from_bits(a as u32).is_normal();
        self.for_arguments.is_noisy && is_float && a.abs_diff(b) as f64 <= LAST_PLACES
    }

    /// Adds two calls that agree to the tally.
    fn count(&mut self, spot: Spot, calls: [&Call; 2], outcome: &Outcome) {
        let tally = &mut self.findings.tally;
        tally.calls += 1;
        tally.launches += u64::from(calls[0].is_launch());
        let is_undecoded = calls.iter().any(|call| call.arguments.is_none());
        if is_undecoded && (calls[0].is_copy() || calls[0].is_launch()) {
            self.findings.doubts.result_clears_nothing();
        }
        for (gap, applies) in [
            (Gap::Undecoded, is_undecoded),
            (Gap::Opaque, outcome.has_opaque),
            (Gap::Unwatched, outcome.has_unwatched && calls[0].library.is_none()),
        ] {
            if applies && !(gap.is_of_data() && self.leniency.ignore_data) {
                tally.skip(gap, calls[0].called(), spot.line());
            }
        }
    }
}

/// The parameters of the calls' kernel. Equal text needs none, and most calls have that.
fn layouts<'a>(types: &'a Types, calls: [&Call; 2]) -> &'a [Layout] {
    if calls[0].arguments == calls[1].arguments { &[] } else { types.parameters(calls[0]) }
}
