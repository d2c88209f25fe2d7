//! How a stretch of data differs, in words.

use std::ops::Range;

use super::scan::Sample;
use super::yardstick::{Judgement, Measure};
use crate::layout::{Content, Element, Layout};
use crate::read::Stretch;

/// The elements of a stretch that have its gravest judgement.
pub struct Mismatch {
    pub judgement: Judgement,
    stretch: Stretch,
    count: u64,
    first: Example,
    /// The one with the largest error.
    worst: Example,
    pub largest_relative: f64,
    /// Whether all of them are as small as rounding.
    pub is_close: bool,
}

#[derive(Clone, Default)]
struct Example {
    bytes: Range<u64>,
    element: Option<Element>,
    /// In the original, and in the other run.
    bits: [u64; 2],
    measure: Measure,
}

impl Mismatch {
    pub fn new(stretch: &Stretch) -> Self {
        let (judgement, count, first, worst, largest_relative) = Default::default();
        let stretch = stretch.clone();
        Self { judgement, stretch, count, first, worst, largest_relative, is_close: true }
    }

    /// `other` are the bits that differ from the original's.
    pub fn add(&mut self, judgement: Judgement, sample: &Sample, other: u64, measure: Measure) {
        if judgement < self.judgement {
            return;
        }
        let element = if let Content::Number(it) = sample.content { Some(it) } else { None };
        let bits = [sample.originals[0], other];
        let example = Example { bytes: sample.bytes.clone(), element, bits, measure };
        if judgement > self.judgement {
            let (first, worst) = (example.clone(), example.clone());
            *self = Self { judgement, first, worst, ..Self::new(&self.stretch) };
        }
        self.count += 1;
        self.largest_relative = self.largest_relative.max(measure.relative);
        self.is_close &= match element {
            Some(element) => element.is_floating() && measure.relative <= element.rounding(),
            None => bits[0].abs_diff(other) < 1 << 13,
        };
        if measure.error > self.worst.measure.error {
            self.worst = example;
        }
    }

    pub fn measure(&self) -> Measure {
        self.worst.measure
    }

    /// Whether what differs first has no type.
    pub fn is_untyped(&self) -> bool {
        let position = self.stretch.position(self.first.bytes.start.max(self.stretch.bytes.start));
        self.stretch.layout.leaf_at(position).content == Content::Unknown
    }

    /// `runs` is the number of the original's runs that were measured.
    pub fn describe(&self, runs: usize) -> String {
        if self.judgement == Judgement::Varies {
            let [a, b] = self.first.shown();
            return format!("{} is {a} in one run, and {b} in another.", self.place(&self.first));
        }
        let Stretch { bytes, layout, .. } = &self.stretch;
        let length = (bytes.end - bytes.start).div_ceil(layout.size());
        let kind = match &**layout {
            Layout::Number(element) => format!("{length} {element}"),
            Layout::Pointer(_) => format!("{length} pointers"),
            Layout::Unknown(_) => {
                format!("{} words of unknown type", (bytes.end - bytes.start).div_ceil(4))
            }
            _ if length == 1 => "the struct's fields".to_owned(),
            _ => format!("the fields of {length} structs"),
        };
        let from =
            if bytes.start == 0 { String::new() } else { format!(" from byte {} on", bytes.start) };
        let verb = if self.count == 1 { "differs" } else { "differ" };
        let (count, first) = (self.count, self.show(&self.first));
        format!("{count} of {kind}{from} {verb}. The first is at {first}.{}", self.error(runs))
    }

    /// The sentences about the largest error.
    fn error(&self, runs: usize) -> String {
        let (Measure { error, spread, .. }, worst) = (self.measure(), self.show(&self.worst));
        match self.worst.element {
            _ if self.judgement == Judgement::Unset => String::new(),
            None => String::new(),
            Some(element) if !element.is_floating() => {
                format!("\nThe largest error is {error}, at {worst}.")
            }
            Some(_) => {
                format!("\nThe largest error is {error:.1e}, at {worst}.{}", own(spread, runs))
            }
        }
    }

    fn show(&self, example: &Example) -> String {
        let [a, b] = example.shown();
        format!("{}: {a} in A, and {b} in B", self.place(example))
    }

    fn place(&self, example: &Example) -> String {
        let layout = &self.stretch.layout;
        let position = self.stretch.position(example.bytes.start.max(self.stretch.bytes.start));
        match **layout {
            Layout::Unknown(_) => format!("byte {}", example.bytes.start),
            Layout::Number(_) | Layout::Pointer(_) => format!("index {}", position / layout.size()),
            _ => format!("`[{}]{}`", position / layout.size(), layout.path_to(position)),
        }
    }
}

impl Example {
    fn shown(&self) -> [String; 2] {
        self.bits.map(|bits| match self.element {
            Some(element) => element.show(bits),
            None => untyped(bits, self.bytes.end - self.bytes.start),
        })
    }
}

/// The sentence that gives the original's own error, if that was measured.
pub fn own(spread: f64, runs: usize) -> String {
    match runs {
        ..=1 => String::new(),
        _ if spread == 0.0 => format!("\nThe original's own {runs} runs agree there."),
        _ => format!("\nThe original's own {runs} runs are at most {spread:.1e} apart."),
    }
}

/// Some bytes in hexadecimal, and as a float if they would be a usual one.
pub fn untyped(bits: u64, size: u64) -> String {
    let (digits, float) = (2 * size as usize, f32::from_bits(bits as u32));
    match size == 4 && (1e-12..1e12).contains(&float.abs()) {
        true => format!("0x{bits:0digits$x} ({float:?} as a float)"),
        false => format!("0x{bits:0digits$x}"),
    }
}
