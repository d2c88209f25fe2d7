//! Judges a floating-point number of the port's by how far the original's own runs are apart.

use crate::layout::Element;

/// The port's error may be this many times the spread of the same number among the original's runs.
pub const MULTIPLE: f64 = 16.0;
/// A sum that cancels keeps the noise of its terms, and may agree in all of a few runs by chance. If
/// a piece of data has such sums, an error may also be this many times the piece's largest spread.
const MULTIPLE_OF_PIECE: f64 = 2.0;
/// An error may be this many units in the last place, if the original has any noise at all.
pub const LAST_PLACES: f64 = 4.0;

/// What a difference means, from the mildest.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Judgement {
    #[default]
    Same,
    /// It is within `--tolerance`.
    Tolerated,
    /// It is within the original's own noise.
    Noise,
    /// It is in bytes of unknown type, which may be padding.
    Doubt,
    /// It is in an input, where the original has set nothing.
    Unset,
    Differs,
    /// The original differs from itself by more than rounding, so nothing can be said.
    Varies,
}

#[derive(Clone, Copy, Default)]
pub struct Yardstick {
    pub tolerance: Option<f64>,
    /// Whether the original's results vary, and the number may come from them.
    pub is_noisy: bool,
}

/// How far the original's runs are apart in some numbers.
#[derive(Clone, Copy, Default)]
pub struct Spread {
    pub largest: f64,
    /// The largest magnitude among those that vary.
    magnitude: f64,
    /// The largest spread that is more than rounding for its own number.
    of_cancelling: f64,
}

#[derive(Clone, Copy, Default)]
pub struct Measure {
    /// The distance from the nearest of the original's runs.
    pub error: f64,
    /// The error as a part of the larger number.
    pub relative: f64,
    /// The largest spread in the piece of data.
    pub spread: f64,
}

impl Spread {
    /// Takes in one number, which has these bits in the original's runs.
    pub fn add(&mut self, element: Element, originals: &[u64]) {
        let first = element.value(originals[0]);
        let (mut low, mut high) = (first, first);
        for value in originals.iter().map(|bits| element.value(*bits)) {
            if distance(first, value).is_infinite() {
                self.largest = f64::INFINITY;
            }
            (low, high) = (low.min(value), high.max(value));
        }
        if low < high && (high - low).is_finite() {
            self.largest = self.largest.max(high - low);
            let magnitude = low.abs().max(high.abs());
            self.magnitude = self.magnitude.max(magnitude);
            if high - low > element.rounding() * magnitude {
                self.of_cancelling = self.of_cancelling.max(high - low);
            }
        }
    }

    pub fn is_rounding(&self, element: Element) -> bool {
        self.largest <= element.rounding() * self.magnitude
    }
}

impl Yardstick {
    /// `piece` is the spread of the data that the number belongs to.
    pub fn judge(
        &self,
        element: Element,
        originals: &[u64],
        port: u64,
        piece: Spread,
    ) -> (Judgement, Measure) {
        let (port, mut own) = (element.value(port), Spread::default());
        let errors = originals.iter().map(|bits| distance(element.value(*bits), port));
        let error = errors.fold(f64::INFINITY, f64::min);
        let size = element.value(originals[0]).abs().max(port.abs());
        let relative = if error == 0.0 || error.is_infinite() { error } else { error / size };
        own.add(element, originals);
        let allowed = [
            MULTIPLE * own.largest,
            (MULTIPLE_OF_PIECE * piece.largest).min(MULTIPLE * piece.of_cancelling),
            (MULTIPLE * piece.largest).min(element.rounding() * size),
            LAST_PLACES * element.epsilon() * size,
        ];
        let has_noise = self.is_noisy || piece.largest > 0.0;
        let judgement = if self.tolerance.is_some_and(|most| relative <= most) {
            Judgement::Tolerated
        } else if has_noise && error.is_finite() && allowed.iter().any(|most| error <= *most) {
            Judgement::Noise
        } else {
            Judgement::Differs
        };
        (judgement, Measure { error, relative, spread: piece.largest })
    }
}

fn distance(a: f64, b: f64) -> f64 {
    if a == b || a.is_nan() && b.is_nan() {
        0.0
    } else if a.is_finite() && b.is_finite() {
        (a - b).abs()
    } else {
        f64::INFINITY
    }
}

#[test]
fn special_values_pass_only_for_their_like() {
    let judge = |yardstick: Yardstick, a: f32, b: f32| {
        let [a, b] = [a, b].map(|number| u64::from(number.to_bits()));
        yardstick.judge(Element::Float, &[a], b, Spread::default()).0
    };
    let lenient = Yardstick { tolerance: Some(0.9), is_noisy: true };
    for (a, b) in [(f32::NAN, -f32::NAN), (0.0, -0.0)] {
        assert_eq!(judge(Yardstick::default(), a, b), Judgement::Differs);
        assert_eq!(judge(lenient, a, b), Judgement::Tolerated);
    }
    for (a, b) in [(f32::NAN, 1.0), (f32::INFINITY, f32::MAX), (1.0, f32::INFINITY)] {
        assert_eq!(judge(lenient, a, b), Judgement::Differs);
    }
}
