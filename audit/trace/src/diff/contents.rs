//! Compares two arrays of one type, element by element.

use std::fmt;

use crate::read::Element;

/// How two arrays differ.
pub struct Mismatch {
    pub element: Element,
    /// Where the arrays start in their data, in bytes.
    pub start: usize,
    /// The number of elements in each array.
    length: usize,
    /// The number of elements whose error is beyond the tolerance.
    pub count: usize,
    /// The first of those.
    first: Option<Example>,
    /// The element with the largest error, even if that is tolerated.
    worst: Example,
    /// A bit for each position in a word of 8 bytes at which some element differs.
    pub positions: u8,
}

/// One element that differs.
#[derive(Clone, Default)]
struct Example {
    index: usize,
    /// The relative error of a floating-point number, and the absolute error of any other.
    error: f64,
    bytes: [Vec<u8>; 2],
}

/// Returns nothing if the arrays are equal. `tolerance` applies only to a floating-point type.
pub fn compare(arrays: [&[u8]; 2], element: Element, tolerance: Option<f64>) -> Option<Mismatch> {
    let size = element.size();
    let tolerance = tolerance.filter(|_| element.rounding().is_some());
    let mut indices = differing(arrays, size).peekable();
    indices.peek()?;
    let floor = element.rounding().map(|_| typical_magnitude(arrays, element));
    let (length, worst) = (arrays[0].len() / size, Example { error: -1.0, ..Example::default() });
    let mut found =
        Mismatch { element, start: 0, length, count: 0, first: None, worst, positions: 0 };
    for index in indices {
        let [a, b] = arrays.map(|array| &array[index * size..][..size]);
        let error = match floor {
            Some(floor) => error(element.value(a), element.value(b), floor),
            None => element.integer(a).abs_diff(element.integer(b)) as f64,
        };
        let example = || Example { index, error, bytes: [a.to_vec(), b.to_vec()] };
        if error > found.worst.error {
            found.worst = example();
        }
        if tolerance.is_none_or(|most| error > most) {
            found.count += 1;
            found.positions |= 1 << (index * size % 8);
            found.first.get_or_insert_with(example);
        }
    }
    Some(found)
}

/// The indices of the elements whose bytes differ. Equal blocks are passed over quickly.
fn differing([a, b]: [&[u8]; 2], size: usize) -> impl Iterator<Item = usize> {
    const BLOCK: usize = 4096;
    let blocks = a.chunks(BLOCK).zip(b.chunks(BLOCK)).enumerate();
    blocks.filter(|(_, (a, b))| a != b).flat_map(move |(block, (a, b))| {
        let elements = a.chunks_exact(size).zip(b.chunks_exact(size));
        (block * BLOCK / size..).zip(elements).filter(|(_, (a, b))| a != b).map(|(index, _)| index)
    })
}

/// The difference, relative to the larger number or to `floor` if that is larger still.
pub fn error(a: f64, b: f64, floor: f64) -> f64 {
    if a == b || a.is_nan() && b.is_nan() {
        0.0
    } else if a.is_finite() && b.is_finite() {
        (a - b).abs() / a.abs().max(b.abs()).max(floor)
    } else {
        f64::INFINITY
    }
}

/// The median magnitude of the first numbers that differ, which is the floor for their errors.
///
/// A sum that cancels to nearly zero keeps the error of its terms, which are of about this size.
/// Equal numbers are left out, since they may be mere markers, such as `FLT_MAX`.
fn typical_magnitude(arrays: [&[u8]; 2], element: Element) -> f64 {
    const SAMPLE: usize = 1 << 16;
    let size = element.size();
    let smaller = |index: usize| {
        let [a, b] = arrays.map(|array| element.value(&array[index * size..][..size]).abs());
        a.min(b)
    };
    let sample = differing(arrays, size).take(SAMPLE).map(smaller);
    let mut magnitudes = Vec::from_iter(sample.filter(|magnitude| magnitude.is_finite()));
    match magnitudes.len() {
        0 => 0.0,
        count => *magnitudes.select_nth_unstable_by(count / 2, f64::total_cmp).1,
    }
}

impl Mismatch {
    pub fn largest_error(&self) -> f64 {
        self.worst.error
    }

    pub fn looks_like_rounding(&self) -> bool {
        self.element.rounding().is_some_and(|most| self.worst.error <= most)
    }

    fn show(&self, example: &Example) -> String {
        let [a, b] = example.bytes.each_ref().map(|bytes| self.element.show(bytes));
        format!("index {}: {a} in A, and {b} in B", example.index)
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { count, length, element, start, worst, .. } = self;
        let from = if *start == 0 { String::new() } else { format!(" from byte {start} on") };
        let verb = if *count == 1 { "differs" } else { "differ" };
        let first = self.show(self.first.as_ref().unwrap_or(worst));
        write!(out, "{count} of {length} {element}{from} {verb}. The first is at {first}.")?;
        let error = match element {
            Element::Unknown | Element::Pointer => return Ok(()),
            Element::Signed(_) | Element::Unsigned(_) => format!("error is {}", worst.error),
            _ => format!("relative error is {:.1e}", worst.error),
        };
        write!(out, "\nThe largest {error}, at {}.", self.show(worst))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn beyond(a: &[f32], b: &[f32], tolerance: Option<f64>) -> usize {
        let [a, b] = [a, b].map(|array| Vec::from_iter(array.iter().flat_map(|x| x.to_le_bytes())));
        compare([&a, &b], Element::Float, tolerance).map_or(0, |mismatch| mismatch.count)
    }

    #[test]
    fn an_error_is_measured_against_the_number_or_the_typical_one() {
        let tolerance = Some(1e-5);
        assert_eq!(beyond(&[1.0, 2.0, 1e-7], &[1.000001, 2.0, -1e-7], tolerance), 0);
        assert_eq!(beyond(&[1e-9, 2e-9], &[1e-9, 3e-9], tolerance), 1);
        assert_eq!(beyond(&[1e9, 1e9, 1.0], &[1e9, 1e9, 2.0], tolerance), 1);
    }

    #[test]
    fn special_values_are_tolerated_only_by_their_like() {
        let (a, b) = ([f32::NAN, 0.0], [-f32::NAN, -0.0]);
        assert_eq!([beyond(&a, &b, None), beyond(&a, &b, Some(0.0))], [2, 0]);
        assert_eq!(beyond(&[f32::NAN, f32::INFINITY], &[1.0, f32::MAX], Some(0.9)), 2);
    }

    #[test]
    fn integers_are_never_tolerated() {
        let [a, b] = [u64::MAX, u64::MAX - 1].map(u64::to_le_bytes);
        let mismatch = compare([&a, &b], Element::Unsigned(8), Some(0.5)).unwrap();
        assert_eq!((mismatch.count, mismatch.largest_error()), (1, 1.0));
    }
}
