//! Compares what the programs have printed, word by word.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use super::traces::{FIRST_RERUN, Trace};
use super::words::{self, Word};
use super::yardstick::{Judgement, LAST_PLACES, MULTIPLE, Yardstick};
use crate::Result;

/// A number whose spread is more than this part of its size is no measure of anything.
const WIDE: f64 = 0.05;

#[derive(Default)]
pub struct Printed {
    pub judgement: Judgement,
    /// The number of the line that differs, among those that are not blank.
    pub line: u64,
    /// That line in the original, and in the run that differs. It is missing after the last.
    pub texts: [Option<String>; 2],
    /// The number of lines that agree.
    pub lines: u64,
    /// How many numbers differ within the original's noise or the tolerance.
    pub near: u64,
    /// How many were passed over, because they vary widely among the original's runs.
    pub wide: u64,
}

struct Comparer {
    yardstick: Yardstick,
    /// The names of the programs' files.
    programs: [String; 2],
    printed: Printed,
}

pub fn compare(traces: &mut [Trace], yardstick: Yardstick) -> Result<Printed> {
    let name = |trace: &Trace| {
        Path::new(&trace.index.program).file_name().unwrap_or_default().display().to_string()
    };
    let programs = [name(&traces[0]), name(&traces[1])];
    let mut comparer = Comparer { yardstick, programs, printed: Printed::default() };
    let digests = traces.iter_mut().map(digests).collect::<Result<Vec<_>>>()?;
    // Kernels print in no fixed order.
    let is_shuffled = |it: &Digests| it.sum == digests[0].sum && it.ordered != digests[0].ordered;
    if digests[FIRST_RERUN..].iter().any(is_shuffled) {
        return shuffled(traces, &digests);
    }
    comparer.in_order(traces)?;
    Ok(comparer.printed)
}

impl Comparer {
    fn in_order(&mut self, traces: &mut [Trace]) -> Result<()> {
        traces.iter_mut().try_for_each(rewind)?;
        // The first line in which the original's runs have other words.
        let mut variation = None;
        loop {
            let lines = traces.iter_mut().map(next_line).collect::<Result<Vec<_>>>()?;
            let (original, line) = (lines[0].as_deref(), self.printed.lines + 1);
            let mut reruns = Vec::new();
            for other in &lines[FIRST_RERUN..] {
                match (original, other.as_deref()) {
                    (None, None) => {}
                    (Some(a), Some(b)) if a == b || have_one_shape(a, b) => reruns.push(b),
                    _ => drop(variation.get_or_insert((line, [lines[0].clone(), other.clone()]))),
                }
            }
            match (original, lines[1].as_deref()) {
                (None, None) => return Ok(()),
                (Some(a), Some(b)) if a == b || self.agree([a, b], &reruns) => {
                    self.printed.lines += 1
                }
                _ => {
                    let own = (line, [lines[0].clone(), lines[1].clone()]);
                    self.printed.judgement =
                        if variation.is_some() { Judgement::Varies } else { Judgement::Differs };
                    (self.printed.line, self.printed.texts) = variation.unwrap_or(own);
                    return Ok(());
                }
            }
        }
    }

    fn agree(&mut self, lines: [&str; 2], reruns: &[&str]) -> bool {
        let names_itself = (0..2).all(|side| lines[side].contains(&self.programs[side]));
        let lines = [&lines[..], reruns].concat().into_iter();
        let lines =
            Vec::from_iter(lines.map(|it| if names_itself { self.unnamed(it) } else { it.into() }));
        let all = Vec::from_iter(lines.iter().map(|line| words::of(line)));
        if all[0].len() != all[1].len() {
            return false;
        }
        for (index, pair) in all[0].iter().zip(&all[1]).enumerate().filter(|(_, (a, b))| a != b) {
            let (Word::Number(original), Word::Number(port)) = pair else { return false };
            let mut originals = vec![*original];
            for words in &all[FIRST_RERUN..] {
                if let Some(Word::Number(number)) = words.get(index) {
                    originals.push(number);
                }
            }
            if !self.numbers_agree(&originals, port, words::speak_of_time(&all[0])) {
                return false;
            }
        }
        true
    }

    /// The line without the paths of the programs.
    fn unnamed(&self, line: &str) -> String {
        let is_path = |word: &&str| {
            let word = word.trim_end_matches(|letter: char| letter.is_ascii_punctuation());
            let file = word.rsplit(['/', '[', '(', '\'', '"', '`', '=']).next().unwrap_or_default();
            !file.is_empty() && self.programs.iter().any(|name| name == file)
        };
        Vec::from_iter(line.split_whitespace().filter(|word| !is_path(word))).join(" ")
    }

    fn numbers_agree(&mut self, originals: &[&str], port: &str, may_be_time: bool) -> bool {
        let (first, digit) = words::value(originals[0]);
        let has_decimals = originals[0].contains('.');
        let (port, values) = (words::value(port).0, originals.iter().map(|it| words::value(it).0));
        let error = values.clone().map(|it| (it - port).abs()).fold(f64::INFINITY, f64::min);
        let spread = values.clone().fold(first, f64::max) - values.fold(first, f64::min);
        let (is_address, varies) = (originals[0].starts_with("0x"), spread > 0.0);
        // Half a unit is added, since the digits are not exact in binary.
        let is_beyond_digit = spread > 1.5 * digit;
        if varies && (may_be_time || is_address) || is_beyond_digit && spread > WIDE * first.abs() {
            self.printed.wide += 1;
            return true;
        }
        let rounding = LAST_PLACES * f64::from(f32::EPSILON) * first.abs();
        let allowed = match self.yardstick.is_noisy && has_decimals {
            _ if is_beyond_digit => MULTIPLE * spread,
            _ if varies => (LAST_PLACES + 0.5) * digit,
            true => rounding.max(1.5 * digit),
            false => f64::NEG_INFINITY,
        };
        let tolerated = self.yardstick.tolerance.filter(|_| has_decimals);
        let agrees = error <= allowed
            || tolerated.is_some_and(|most| error <= (most * first.abs()).max(1.5 * digit));
        self.printed.near += u64::from(agrees);
        agrees
    }
}

/// Whether two lines differ in nothing but their numbers.
fn have_one_shape(a: &str, b: &str) -> bool {
    let shape = |line| {
        words::of(line).into_iter().map(|word| match word {
            Word::Number(_) => Word::Number(""),
            other => other,
        })
    };
    shape(a).eq(shape(b))
}

/// Compares output whose lines come in no fixed order.
fn shuffled(traces: &mut [Trace], digests: &[Digests]) -> Result<Printed> {
    let mut printed = Printed { lines: digests[0].lines, ..Printed::default() };
    if digests[1].sum == digests[0].sum {
        return Ok(printed);
    }
    let mut surplus = std::collections::HashMap::<u64, i64>::new();
    for (side, step) in [(0, 1), (1, -1)] {
        each_line(&mut traces[side], |_, hash| *surplus.entry(hash).or_default() += step)?;
    }
    for (side, sign) in [(0, 1), (1, -1)] {
        each_line(&mut traces[side], |line, hash| {
            if surplus[&hash].signum() == sign {
                printed.texts[side].get_or_insert(line);
            }
        })?;
    }
    Ok(Printed { judgement: Judgement::Differs, lines: 0, ..printed })
}

#[derive(Default)]
struct Digests {
    lines: u64,
    ordered: u64,
    /// It is the same for any order of the lines.
    sum: u64,
}

fn digests(trace: &mut Trace) -> Result<Digests> {
    let mut digests = Digests::default();
    each_line(trace, |_, hash| {
        digests.lines += 1;
        digests.ordered = digests.ordered.wrapping_mul(31).wrapping_add(hash);
        digests.sum = digests.sum.wrapping_add(hash);
    })?;
    Ok(digests)
}

/// Visits each line, with a hash of its words.
fn each_line(trace: &mut Trace, mut visit: impl FnMut(String, u64)) -> Result<()> {
    rewind(trace)?;
    while let Some(line) = next_line(trace)? {
        let mut hasher = DefaultHasher::new();
        words::of(&line).hash(&mut hasher);
        visit(line, hasher.finish());
    }
    Ok(())
}

fn rewind(trace: &mut Trace) -> Result<()> {
    trace.index.output.map_or(Ok(()), |start| trace.file.go_to(start))
}

fn next_line(trace: &mut Trace) -> Result<Option<String>> {
    trace.index.output.map_or(Ok(None), |_| trace.file.next_output())
}
