//! Judges a stretch of data, element by element.

use std::collections::BTreeMap;
use std::rc::Rc;

use cuda_sys_trace_format::Direction;

use super::mismatch::Mismatch;
use super::scan::{Among, Sample, Scan};
use super::yardstick::{Judgement, Measure, Spread, Yardstick};
use crate::Result;
use crate::layout::{Content, Element, Layout};
use crate::read::Stretch;

pub struct Judge<'a> {
    pub scan: Scan<'a>,
    pub yardstick: Yardstick,
    pub direction: Direction,
    /// Whether the data is an input, and the last of the original's runs shows what is unset in it.
    pub has_marks: bool,
}

/// The spread of each field, which is known by its column.
type Spreads = BTreeMap<u64, Spread>;

impl Judge<'_> {
    pub fn stretch(&mut self, stretch: &Stretch) -> Result<Mismatch> {
        if stretch.is_untyped()
            && self.yardstick.is_noisy
            && let Some(guessed) = self.guess(stretch)?
        {
            let found = self.as_typed(&guessed, Yardstick { tolerance: None, ..self.yardstick })?;
            // A guess cannot tell that an input matters, or that the original varies by more than
            // its padding.
            let is_result = self.direction == Direction::Result;
            if found.judgement <= Judgement::Noise
                || is_result && found.judgement == Judgement::Differs
            {
                return Ok(found);
            }
        }
        self.as_typed(stretch, self.yardstick)
    }

    /// Bytes of unknown type, with the floating-point type that their noise would have. Noise in a
    /// double stays in its lower half.
    fn guess(&mut self, stretch: &Stretch) -> Result<Option<Stretch>> {
        let size = stretch.bytes.end - stretch.bytes.start;
        let (mut varies, mut has_upper_half) = (false, false);
        self.scan.each_difference(stretch, Among::Reruns, |sample| {
            has_upper_half |= !stretch.position(sample.bytes.start).is_multiple_of(8);
            varies = true;
        })?;
        // A single number may agree in all runs by chance.
        if !varies && size > 8 {
            return Ok(None);
        }
        let is_double = !has_upper_half && size.is_multiple_of(8);
        let element = if is_double { Element::Double } else { Element::Float };
        // Small integers would be NaNs, or numbers far smaller than any in use.
        let smallest = if is_double { 1e-100 } else { f32::MIN_POSITIVE.into() };
        let is_usual = |bits: &u64| *bits == 0 || element.value(*bits).abs() >= smallest;
        let guessed = Stretch { layout: Rc::new(Layout::Number(element)), ..stretch.clone() };
        let mut are_usual = true;
        for among in [Among::Reruns, Among::Port] {
            self.scan.each_difference(&guessed, among, |sample| {
                are_usual &= sample.originals.iter().all(is_usual) && is_usual(&sample.port);
            })?;
        }
        Ok(are_usual.then_some(guessed))
    }

    fn as_typed(&mut self, stretch: &Stretch, yardstick: Yardstick) -> Result<Mismatch> {
        let (mut found, mut spreads, mut differs) = (Mismatch::new(stretch), Spreads::new(), false);
        let variation = self.variation(stretch, &mut spreads)?;
        self.scan.each_difference(stretch, Among::Port, |sample| {
            let (judgement, measure) = if self.has_marks && sample.is_unset() {
                (Judgement::Unset, Measure::default())
            } else {
                judge(sample, yardstick, &spreads, self.direction)
            };
            found.add(judgement, sample, sample.port, measure);
            differs = true;
        })?;
        // Where the original varies, its runs may agree on some elements by chance.
        let needs_runs = differs && found.judgement != Judgement::Tolerated;
        Ok(if needs_runs && variation.judgement == Judgement::Varies { variation } else { found })
    }

    /// Measures the original's runs against each other. Returns where they differ beyond rounding.
    fn variation(&mut self, stretch: &Stretch, spreads: &mut Spreads) -> Result<Mismatch> {
        let (mut found, mut widest) = (Mismatch::new(stretch), BTreeMap::new());
        let is_input = self.direction == Direction::Input;
        let (mut untyped, mut untyped_bytes) = (Mismatch::new(stretch), 0);
        self.scan.each_difference(stretch, Among::Reruns, |sample| {
            let other = sample.other_original().expect("some run differs");
            match sample.content {
                _ if self.has_marks && sample.is_unset() => {}
                Content::Number(element) if element.is_floating() => {
                    let spread = spreads.entry(sample.column).or_default();
                    let before = spread.largest;
                    spread.add(element, sample.originals);
                    if spread.largest > before {
                        let mut example = Mismatch::new(stretch);
                        example.add(Judgement::Varies, sample, other, Measure::default());
                        widest.insert(sample.column, (element, example));
                    }
                }
                Content::Unknown if is_input => {
                    untyped.add(Judgement::Varies, sample, other, Measure::default());
                    untyped_bytes += sample.bytes.end - sample.bytes.start;
                }
                _ => found.add(Judgement::Varies, sample, other, Measure::default()),
            }
        })?;
        for (column, (element, example)) in widest {
            if found.judgement != Judgement::Varies && !spreads[&column].is_rounding(element) {
                found = example;
            }
        }
        // So much cannot be padding.
        if 4 * untyped_bytes > 3 * (stretch.bytes.end - stretch.bytes.start) {
            return Ok(untyped);
        }
        Ok(found)
    }
}

fn judge(
    sample: &Sample,
    yardstick: Yardstick,
    spreads: &Spreads,
    direction: Direction,
) -> (Judgement, Measure) {
    let Sample { originals, port, .. } = *sample;
    let judgement = match sample.content {
        Content::Number(element) if element.is_floating() => {
            let piece = spreads.get(&sample.column).copied().unwrap_or_default();
            return yardstick.judge(element, originals, port, piece);
        }
        Content::Number(element) => {
            let error = element.integer(originals[0]).abs_diff(element.integer(port)) as f64;
            return (Judgement::Differs, Measure { error, ..Measure::default() });
        }
        Content::Unknown if direction == Direction::Input => {
            let varies = sample.other_original().is_some();
            if varies { Judgement::Same } else { Judgement::Doubt }
        }
        _ => Judgement::Differs,
    };
    (judgement, Measure::default())
}
