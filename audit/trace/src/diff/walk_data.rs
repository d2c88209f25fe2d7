//! The part of the walk that deals with the inputs and results of calls which agree.

use cuda_sys_trace_format::{Call, Data, Direction, Seen, Unread};

use super::data::{self, Outcome, Piece};
use super::doubts::Doubt;
use super::spot::{Finding, Spot};
use super::tally::Gap;
use super::walk::Walk;
use super::yardstick::{Judgement, Yardstick};
use crate::Result;
use crate::read::Block;

const UNKEPT: &str = "Only their hashes were kept.\nTo see how they differ, trace with a larger \
                      --data-budget, and keep each `.data` file beside its trace.";

impl Walk<'_> {
    /// `blocks` has each run's call at the spot, and `calls` are those of the first two.
    pub(super) fn compare_data(
        &mut self,
        spot: Spot,
        blocks: &[Block],
        calls: [&Call; 2],
    ) -> Result<()> {
        let lines = [blocks[0].data(), blocks[1].data()];
        for pair in data::facing([&lines[0], &lines[1]], calls, &self.traces[1].partners) {
            match pair {
                _ if self.findings.is_final() => {}
                [Some(a), Some(b)] => {
                    let pair = [Piece::new(0, calls[0], a), Piece::new(1, calls[1], b)];
                    self.compare_pieces(spot, blocks, pair)?
                }
                [Some(only), None] | [None, Some(only)] => self.one_sided(spot, calls[0], only),
                [None, None] => {}
            }
        }
        Ok(())
    }

    /// Notes data that only one of the two calls has a line for.
    fn one_sided(&mut self, spot: Spot, call: &Call, data: &Data) {
        // A stale pointer in a struct's padding makes the tracer read memory that nothing uses.
        let is_unused = data.is_unchanged || data.direction == Direction::Input && !call.is_copy();
        match data.seen {
            Seen::Unread(why) => self.skip(spot, call, data, Gap::Unread(why)),
            _ if is_unused => {}
            _ => self.skip(spot, call, data, Gap::OneSided),
        }
    }

    fn skip(&mut self, spot: Spot, call: &Call, data: &Data, gap: Gap) {
        // An overwritten result never reached the program.
        if gap == Gap::Unread(Unread::Overwritten) {
            return;
        }
        if !self.leniency.ignore_data {
            self.findings.tally.skip(gap, call.called(), spot.line());
        }
        if data.direction == Direction::Result {
            self.findings.doubts.result_clears_nothing();
        }
    }

    fn compare_pieces(&mut self, spot: Spot, blocks: &[Block], pair: [Piece; 2]) -> Result<()> {
        let Piece { call, data, .. } = pair[0];
        let is_result = data.direction == Direction::Result;
        // Memory that neither program has touched was compared when it was last read.
        let is_unchanged = pair.iter().all(|piece| piece.data.is_unchanged);
        let is_wanted = !self.leniency.ignore_data && self.findings.in_data.is_none();
        self.for_arguments.is_noisy |= is_result && self.is_noisy;
        let outcome = match data::by_hashes(pair.each_ref(), &mut self.traces[1].partners) {
            _ if is_unchanged && !is_result => return Ok(()),
            None if is_unchanged => return Ok(()),
            Some(outcome @ (Outcome::Same | Outcome::Unread(_))) => outcome,
            _ if !is_wanted => {
                if is_result {
                    self.findings.has_result_differed = true;
                    self.findings.doubts.result_clears_nothing();
                }
                return Ok(());
            }
            Some(outcome) => outcome,
            None => self.by_bytes(spot, blocks, pair)?,
        };
        match outcome {
            Outcome::Unread(why) => self.skip(spot, call, data, Gap::Unread(why)),
            Outcome::Same if is_result => self.findings.doubts.result_agrees(call.thread.process),
            Outcome::Same => {}
            Outcome::Unkept(None) => self.skip(spot, call, data, Gap::Unkept),
            _ => self.note(spot, call, data, &outcome),
        }
        if data.is_after_host_function && !self.leniency.ignore_data {
            self.findings.tally.skip(Gap::BeforeHostFunction, call.called(), spot.line());
        }
        let is_compared = !matches!(outcome, Outcome::Unread(_) | Outcome::Unkept(None));
        if is_wanted && is_compared {
            self.findings.tally.add(data);
        }
        Ok(())
    }

    /// Compares the bytes, with those of the original's further runs for a yardstick.
    fn by_bytes(&mut self, spot: Spot, blocks: &[Block], pair: [Piece; 2]) -> Result<Outcome> {
        let ([original, port], mut reruns) = (pair, Vec::new());
        for side in self.rerun_sides() {
            reruns.push((side, blocks[side].call(), blocks[side].data()));
        }
        let (Piece { call, data, .. }, mut pieces) = (original, vec![original]);
        for (side, own, lines) in &reruns {
            let partners = &mut self.traces[*side].partners;
            let found = data::facing([std::slice::from_ref(data), lines], [call, own], partners);
            let Some(data) = found[0][1] else { continue };
            let piece = Piece::new(*side, own, data);
            if data::by_hashes([&original, &piece], partners).is_none() {
                pieces.push(piece);
            }
        }
        pieces.push(port);
        let yardstick = Yardstick { tolerance: self.leniency.tolerance, ..self.for_arguments };
        data::by_bytes(&pieces, self.traces, &self.types.of(data, call, spot.line()), yardstick)
    }

    /// Notes data that differs in some way.
    fn note(&mut self, spot: Spot, call: &Call, data: &Data, outcome: &Outcome) {
        let (runs, findings) = (self.runs(), &mut self.findings);
        let (judgement, mismatch) = match outcome {
            Outcome::Judged(mismatch) => (mismatch.judgement, Some(mismatch)),
            Outcome::Unkept(Some(judgement)) => (*judgement, None),
            _ => return,
        };
        let (memory, is_result) =
            (data.shown_memory().to_string(), data.direction == Direction::Result);
        let what = format!("the {} {memory}", if is_result { "result from" } else { "input to" });
        let explain = || match mismatch.map(|it| it.describe(runs)) {
            Some(text) if judgement == Judgement::Varies => format!("In {what}, {text}"),
            Some(text) => format!("The host's bytes differ in {what}: {text}"),
            None => format!("The host's bytes differ in {what}. {UNKEPT}"),
        };
        if is_result {
            findings.doubts.result_clears_nothing();
        }
        match (judgement, mismatch) {
            (Judgement::Doubt, _) => {
                let doubt =
                    Doubt { spot, process: call.thread.process, subject: &memory, field: None };
                findings.doubts.add(doubt, explain);
            }
            (Judgement::Tolerated | Judgement::Noise, Some(mismatch)) => {
                findings.tally.allow(judgement, mismatch.measure(), mismatch.largest_relative);
                if is_result && judgement == Judgement::Tolerated {
                    self.for_arguments.tolerance = self.leniency.tolerance;
                }
            }
            _ => {
                let finding = Finding { spot, explanation: explain() };
                let is_close =
                    self.for_arguments.is_noisy || mismatch.is_some_and(|it| it.is_close);
                findings.is_untyped = mismatch.is_some_and(|it| it.is_untyped());
                findings.has_result_differed |= is_result;
                match judgement {
                    Judgement::Unset => findings.unset = Some(finding),
                    Judgement::Varies => findings.variation = Some(finding),
                    _ => findings.differs(finding, Some(data.direction), is_close),
                }
            }
        }
    }
}
