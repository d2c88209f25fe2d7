//! Goes through two traces' calls in the order of the first, up to the first pair that differs.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cuda_sys_trace_format::{Call, Data, Direction, Seen, Unread};

use super::calls::{self, Difference, Likeness};
use super::data::{self, Comparer, Detail, Outcome};
use super::doubts::{Doubt, Doubts};
use super::partners::Partners;
use super::spot::Spot;
use super::tally::{Gap, Tally};
use super::threads;
use super::traces::{SIDES, Trace};
use crate::Result;
use crate::options::Leniency;
use crate::read::{Block, End, TraceFile, Types};

pub struct DataDifference {
    pub spot: Spot,
    pub direction: Direction,
    /// Such as `device#1+64`, in the first trace.
    pub memory: String,
    pub detail: Detail,
}

impl DataDifference {
    /// How an input or a result differs.
    pub fn describe(&self) -> String {
        let Self { direction, memory, detail, .. } = self;
        let what = match direction {
            Direction::Input => format!("the input to {memory}"),
            Direction::Result => format!("the result from {memory}"),
        };
        match detail.mismatches.first() {
            Some(mismatch) => format!("The host's bytes differ in {what}: {mismatch}"),
            None => format!(
                "The host's bytes differ in {what}. Only their hashes were kept.\n\
             To see how they differ or to apply a tolerance, trace with a larger --data-budget, \
             and keep each `.data` file beside its trace."
            ),
        }
    }
}

pub struct CallDifference {
    pub spot: Spot,
    pub explanation: String,
}

#[derive(Default)]
pub struct Findings {
    pub first_in_data: Option<DataDifference>,
    /// The number of inputs and results that differ.
    pub differing: u64,
    /// How many of those differ by more than rounding.
    pub beyond_rounding: u64,
    /// The largest error among the others.
    pub largest_rounding: f64,
    pub first_in_calls: Option<CallDifference>,
    pub doubts: Doubts,
    pub tally: Tally,
}

impl Findings {
    /// Where the programs are first seen to differ.
    pub fn first(&self) -> Option<Spot> {
        let in_calls = self.first_in_calls.as_ref().map(|difference| difference.spot);
        self.first_in_data.as_ref().map(|difference| difference.spot).or(in_calls)
    }
}

pub fn walk(traces: &mut [Trace; 2], types: &Types, leniency: &Leniency) -> Result<Findings> {
    let pairs = threads::pair(traces)?;
    let mut partners = Partners::default();
    partners.adjoining = traces.each_mut().map(|trace| std::mem::take(&mut trace.index.adjoining));
    let mut walk = Walk {
        traces,
        types,
        leniency,
        partners,
        argument_tolerance: None,
        findings: Findings::default(),
    };

    let mut blocks = [Block::default(), Block::default()];
    let turn = |walk: &Walk, pair: usize, index: usize| {
        Reverse(Turn { line: walk.spot(pairs[pair], index).line(), pair, index })
    };
    let mut turns = BinaryHeap::from_iter((0..pairs.len()).map(|pair| turn(&walk, pair, 0)));
    while let Some(Reverse(Turn { pair, index, .. })) = turns.pop()
        && walk.findings.first_in_calls.is_none()
    {
        let spot = walk.spot(pairs[pair], index);
        if let [Some(a), Some(b)] = spot.positions {
            TraceFile::read_pair(
                walk.traces.each_mut().map(|it| &mut it.file),
                [a, b],
                &mut blocks,
            )?;
            walk.compare(spot, &blocks)?;
            turns.push(turn(&walk, pair, index + 1));
        } else {
            walk.end_of_thread(spot);
        }
    }
    Ok(walk.findings)
}

/// The next call of a pair of threads. The turn with the lowest line comes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    line: u64,
    pair: usize,
    index: usize,
}

struct Walk<'a> {
    traces: &'a mut [Trace; 2],
    types: &'a Types,
    leniency: &'a Leniency,
    partners: Partners,
    /// The relative error that is accepted in the floating-point arguments of kernels.
    argument_tolerance: Option<f64>,
    findings: Findings,
}

impl Walk<'_> {
    fn spot(&self, threads: [Option<usize>; 2], index: usize) -> Spot {
        let position = |side: usize| self.traces[side].index.threads[threads[side]?].get(index);
        let positions = [0, 1].map(|side| position(side).copied());
        Spot { threads, index, positions, after: self.findings.tally.calls }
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
        self.findings.first_in_calls = Some(CallDifference { spot, explanation });
    }

    fn compare(&mut self, spot: Spot, blocks: &[Block; 2]) -> Result<()> {
        let calls = blocks.each_ref().map(Block::call);
        let (call, calls) = (&calls[0], calls.each_ref());
        let outcome = calls::compare(calls, &mut self.partners, self.argument_tolerance);
        if let Some(difference) = outcome.difference {
            let explanation = calls::explain(calls, difference, &self.partners);
            self.findings.first_in_calls = Some(CallDifference { spot, explanation });
            return Ok(());
        }
        self.count(spot, calls, &outcome);
        for calls::Word { index, bytes, likeness } in outcome.words {
            let (process, subject) = (call.thread.process, call.kernel().unwrap_or(call.function));
            let explain = || calls::explain(calls, Difference::Argument(index), &self.partners);
            let doubt = Doubt { spot, process, subject, word: index, bytes, likeness };
            self.findings.doubts.add(doubt, explain);
        }
        for pair in data::facing(blocks.each_ref().map(Block::data), calls, &self.partners) {
            match &pair {
                [Some(a), Some(b)] => self.compare_data(spot, calls, [a, b])?,
                [Some(only), None] | [None, Some(only)] => self.one_sided(spot, call, only),
                [None, None] => {}
            }
        }
        Ok(())
    }

    /// Adds two calls that agree to the tally.
    fn count(&mut self, spot: Spot, calls: [&Call; 2], outcome: &calls::Outcome) {
        let tally = &mut self.findings.tally;
        tally.calls += 1;
        tally.launches += u64::from(calls[0].is_launch());
        outcome.tolerated.into_iter().for_each(|error| tally.tolerate(error));
        let is_undecoded = calls.iter().any(|call| call.arguments.is_none());
        if is_undecoded && (calls[0].is_copy() || calls[0].is_launch()) {
            self.findings.doubts.result_is_unknown();
        }
        for (gap, applies) in [
            (Gap::Undecoded, is_undecoded),
            (Gap::Opaque, outcome.has_opaque),
            (Gap::Unwatched, outcome.has_unwatched && calls[0].library.is_none()),
        ] {
            if applies {
                tally.skip(gap, calls[0].called(), spot.line());
            }
        }
    }

    /// Notes data that only one of the two calls has a line for.
    fn one_sided(&mut self, spot: Spot, call: &Call, data: &Data) {
        if let Seen::Unread(why) = data.seen {
            self.unread(spot, call, data.direction, why);
        } else {
            self.findings.tally.skip(Gap::OneSided, call.called(), spot.line());
            // A stale pointer in a struct's padding makes the tracer read memory that nothing wrote.
            if data.direction == Direction::Result && !data.is_unchanged {
                self.findings.doubts.result_is_unknown();
            }
        }
    }

    fn unread(&mut self, spot: Spot, call: &Call, direction: Direction, why: Unread) {
        self.findings.tally.skip(Gap::Unread(why), call.called(), spot.line());
        // An overwritten result never reached the program.
        if direction == Direction::Result && why != Unread::Overwritten {
            self.findings.doubts.result_is_unknown();
        }
    }

    fn compare_data(&mut self, spot: Spot, calls: [&Call; 2], data: [&Data; 2]) -> Result<()> {
        let call = calls[0];
        let (direction, is_ignored) = (data[0].direction, self.leniency.ignore_data);
        // Memory that neither program has touched was compared when it was last read.
        let is_unchanged = data.iter().all(|data| data.is_unchanged);
        // Ignored results are still needed to clear doubts.
        let is_needed = direction == Direction::Result && self.findings.doubts.calls != 0;
        if !is_needed && (is_ignored || is_unchanged && direction == Direction::Input) {
            return Ok(());
        }
        let tolerance = self.leniency.tolerance;
        let mut comparer = Comparer {
            traces: self.traces,
            types: self.types,
            partners: &mut self.partners,
            tolerance,
            processes: calls.map(|call| call.thread.process),
            line: spot.line(),
        };
        match comparer.compare(data)? {
            Outcome::Unread(why) => {
                self.unread(spot, call, direction, why);
                return Ok(());
            }
            Outcome::Differs(_) | Outcome::Tolerated(_) if is_unchanged => return Ok(()),
            Outcome::Differs(_) if is_ignored => self.findings.doubts.result_differs(),
            Outcome::Differs(detail) => self.differs(spot, call, data[0], detail),
            Outcome::Same => self.agrees(call, direction),
            Outcome::Tolerated(error) => {
                self.findings.tally.tolerate(error);
                // From here on, the host may compute arguments from rounded results.
                if direction == Direction::Result {
                    self.argument_tolerance = tolerance;
                }
                self.agrees(call, direction);
            }
        }
        if data[0].is_after_host_function {
            self.findings.tally.skip(Gap::BeforeHostFunction, call.called(), spot.line());
        }
        match direction {
            _ if is_ignored => {}
            Direction::Input => self.findings.tally.inputs.add(data[0].size),
            Direction::Result => self.findings.tally.results.add(data[0].size),
        }
        Ok(())
    }

    fn agrees(&mut self, call: &Call, direction: Direction) {
        if direction == Direction::Result {
            self.findings.doubts.result_agrees(call.thread.process);
        }
    }

    /// Notes data that differs. An input of unknown type is only a doubt.
    fn differs(&mut self, spot: Spot, call: &Call, data: &Data, detail: Detail) {
        let memory = data.shown_memory().to_string();
        let difference = DataDifference { spot, direction: data.direction, memory, detail };
        let (findings, Detail { is_typed, mismatches }) = (&mut self.findings, &difference.detail);
        match data.direction {
            Direction::Input if !is_typed => {
                let bytes = mismatches.first().map_or(u8::MAX, |mismatch| mismatch.positions);
                let (process, subject) = (call.thread.process, &*difference.memory);
                let likeness = Likeness::Numbers;
                let doubt = Doubt { spot, process, subject, word: 0, bytes, likeness };
                return findings.doubts.add(doubt, || difference.describe());
            }
            Direction::Input => {}
            Direction::Result => findings.doubts.result_differs(),
        }
        findings.differing += 1;
        if mismatches.is_empty() || !mismatches.iter().all(|it| it.looks_like_rounding()) {
            findings.beyond_rounding += 1;
        } else {
            let errors = mismatches.iter().map(|mismatch| mismatch.largest_error());
            findings.largest_rounding = errors.fold(findings.largest_rounding, f64::max);
        }
        findings.first_in_data.get_or_insert(difference);
    }
}
