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
}

/// The spread of each field, which is known by its column.
type Spreads = BTreeMap<u64, Spread>;

impl Judge<'_> {
    pub fn stretch(&mut self, stretch: &Stretch) -> Result<Mismatch> {
        if stretch.is_untyped()
            && let Some(element) = self.guess(stretch)?
        {
            let guessed = Stretch { layout: Rc::new(Layout::Number(element)), ..stretch.clone() };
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

    /// The floating-point type that noise in bytes of unknown type would have. Noise in a double
    /// stays in its lower half, and a small integer would be a subnormal float.
    fn guess(&mut self, stretch: &Stretch) -> Result<Option<Element>> {
        if !self.yardstick.is_noisy {
            return Ok(None);
        }
        let (mut has_upper_half, mut has_integer) = (false, false);
        for among in [Among::Reruns, Among::Port] {
            let mut varies = false;
            self.scan.each_difference(stretch, among, |sample| {
                let is_subnormal = |bits: &u64| f32::from_bits(*bits as u32).is_subnormal();
                has_integer |= sample.originals.iter().any(is_subnormal);
                has_upper_half |= !stretch.position(sample.bytes.start).is_multiple_of(8);
                varies = true;
            })?;
            if varies {
                break;
            }
        }
        Ok(match has_upper_half || !(stretch.bytes.end - stretch.bytes.start).is_multiple_of(8) {
            true => (!has_integer).then_some(Element::Float),
            false => self.are_normal_doubles(stretch)?.then_some(Element::Double),
        })
    }

    /// Whether what the port changes would be doubles of a usual size. Pairs of integers are not.
    fn are_normal_doubles(&mut self, stretch: &Stretch) -> Result<bool> {
        let layout = Rc::new(Layout::Number(Element::Double));
        let mut are_normal = true;
        self.scan.each_difference(
            &Stretch { layout, ..stretch.clone() },
            Among::Port,
            |sample| {
                let number = Element::Double.value(sample.originals[0]).abs();
                are_normal &= sample.originals[0] == 0 || number > 1e-100;
            },
        )?;
        Ok(are_normal)
    }

    fn as_typed(&mut self, stretch: &Stretch, yardstick: Yardstick) -> Result<Mismatch> {
        let (mut found, mut spreads) = (Mismatch::new(stretch), Spreads::new());
        let variation = self.variation(stretch, &mut spreads)?;
        let direction = self.direction;
        self.scan.each_difference(stretch, Among::Port, |sample| {
            let (judgement, measure) = judge(sample, yardstick, &spreads, direction);
            found.add(judgement, sample, sample.port, measure);
        })?;
        // Where the original varies, its runs may agree on some elements by chance.
        let needs_runs = found.judgement > Judgement::Tolerated;
        Ok(if needs_runs && variation.judgement == Judgement::Varies { variation } else { found })
    }

    /// Measures the original's runs against each other. Returns where they differ beyond rounding.
    fn variation(&mut self, stretch: &Stretch, spreads: &mut Spreads) -> Result<Mismatch> {
        let (mut found, mut widest) = (Mismatch::new(stretch), BTreeMap::new());
        let is_input = self.direction == Direction::Input;
        self.scan.each_difference(stretch, Among::Reruns, |sample| {
            let other = sample.originals.iter().find(|bits| **bits != sample.originals[0]);
            let other = *other.expect("some run differs");
            match sample.content {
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
                Content::Unknown if is_input => {}
                _ => found.add(Judgement::Varies, sample, other, Measure::default()),
            }
        })?;
        for (column, (element, example)) in widest {
            if found.judgement != Judgement::Varies && !spreads[&column].is_rounding(element) {
                found = example;
            }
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
            let varies = originals.iter().any(|bits| *bits != originals[0]);
            if varies { Judgement::Same } else { Judgement::Doubt }
        }
        _ => Judgement::Differs,
    };
    (judgement, Measure::default())
}
