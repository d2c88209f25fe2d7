//! Compares what the programs have printed, word by word.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::path::Path;

use super::traces::{FIRST_RERUN, Trace};
use super::words::{self, Word};
use super::yardstick::{Judgement, LAST_PLACES, MULTIPLE, Yardstick};
use crate::Result;

/// A number whose spread is more than this part of its size is no exact measure of anything.
const WIDE: f64 = 0.05;
/// If it has decimals, as an error or a time does, the port's may be this many times the largest.
const WIDE_MULTIPLE: f64 = 100.0;

#[derive(Default)]
pub struct Printed {
    pub judgement: Judgement,
    /// Whether the lines were sorted, because the original prints them in no fixed order.
    pub is_sorted: bool,
    /// The line that differs, in the original and in the other run. It is missing after the last.
    pub texts: [Option<String>; 2],
    /// The number of lines that agree, not counting blank ones.
    pub lines: u64,
    /// How many numbers differ within the original's noise or the tolerance.
    pub near: u64,
    /// How many were passed over, because they vary widely among the original's runs.
    pub wide: u64,
}

/// One run's output.
type Lines<'a> = Box<dyn Iterator<Item = Result<String>> + 'a>;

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
    let is_sorted = is_shuffled(traces, words::of)? || is_shuffled(traces, without_decimals)?;
    let printed = Printed { is_sorted, ..Printed::default() };
    let mut comparer = Comparer { yardstick, programs, printed };
    let mut runs = Vec::new();
    for trace in traces {
        let lines = lines_of(trace)?;
        runs.push(if comparer.printed.is_sorted { comparer.sorted(lines)? } else { lines });
    }
    comparer.in_order(runs)?;
    Ok(comparer.printed)
}

fn lines_of(trace: &mut Trace) -> Result<Lines<'_>> {
    let Some(start) = trace.index.output else { return Ok(Box::new(std::iter::empty())) };
    trace.file.go_to(start)?;
    Ok(Box::new(std::iter::from_fn(|| trace.file.next_output().transpose())))
}

/// Whether a further run has one of the first run's lines in another place, as when kernels print.
/// `key` gives the words by which a line is recognised.
fn is_shuffled(traces: &mut [Trace], key: fn(&str) -> Vec<Word<'_>>) -> Result<bool> {
    let hasher = RandomState::new();
    let hashes = |trace: &mut Trace| -> Result<Vec<u64>> {
        lines_of(trace)?.map(|line| Ok(hasher.hash_one(key(&line?)))).collect()
    };
    let [original, _, reruns @ ..] = traces else { return Ok(false) };
    let first = if reruns.is_empty() { Vec::new() } else { hashes(original)? };
    let known: HashSet<&u64> = first.iter().collect();
    for rerun in reruns {
        if hashes(rerun)?.iter().zip(&first).any(|(own, first)| own != first && known.contains(own))
        {
            return Ok(true);
        }
    }
    Ok(false)
}

impl Comparer {
    /// Sorts the lines by their words, then by their integers, and last by what may be noisy.
    fn sorted(&self, lines: Lines) -> Result<Lines<'static>> {
        let mut lines = lines.collect::<Result<Vec<String>>>()?;
        lines.sort_by_cached_key(|line| {
            let line = self.unnamed(line);
            format!("{:?}{:?}{:?}", shape(&line), without_decimals(&line), words::of(&line))
        });
        Ok(Box::new(lines.into_iter().map(Ok)))
    }

    fn in_order(&mut self, mut runs: Vec<Lines>) -> Result<()> {
        // The first line in which the original's runs have other words, and the number before it.
        let mut variation = None;
        loop {
            let lines = runs.iter_mut().map(|run| run.next().transpose());
            let lines = lines.collect::<Result<Vec<Option<String>>>>()?;
            let beside = |other: &Option<String>| [lines[0].clone(), other.clone()];
            let mut reruns = Vec::new();
            for other in &lines[FIRST_RERUN..] {
                match (&lines[0], other) {
                    (None, None) => {}
                    (Some(a), Some(b)) if a == b || shape(a) == shape(b) => reruns.push(&**b),
                    _ => drop(variation.get_or_insert((self.printed.lines, beside(other)))),
                }
            }
            match (&lines[0], &lines[1]) {
                (None, None) => return Ok(()),
                (Some(a), Some(b)) if a == b || self.agree([a, b], &reruns) => {
                    self.printed.lines += 1
                }
                _ => {
                    let printed = &mut self.printed;
                    (printed.judgement, (printed.lines, printed.texts)) = match variation {
                        Some(first) => (Judgement::Varies, first),
                        None => (Judgement::Differs, (printed.lines, beside(&lines[1]))),
                    };
                    return Ok(());
                }
            }
        }
    }

    fn agree(&mut self, pair: [&str; 2], reruns: &[&str]) -> bool {
        let names_itself = (0..2).all(|side| pair[side].contains(&self.programs[side]));
        let mut lines = Vec::new();
        for line in pair.iter().chain(reruns) {
            lines.push(if names_itself { self.unnamed(line) } else { (*line).to_owned() });
        }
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
            if !self.numbers_agree(&originals, port) {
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

    fn numbers_agree(&mut self, originals: &[&str], port: &str) -> bool {
        let ((first, digit), (port, _)) = (words::value(originals[0]), words::value(port));
        let values = originals.iter().map(|number| words::value(number).0);
        let error = values.clone().map(|it| (it - port).abs()).fold(f64::INFINITY, f64::min);
        let (low, high) = (values.clone().fold(first, f64::min), values.fold(first, f64::max));
        let (spread, is_address) = (high - low, originals[0].starts_with("0x"));
        let has_decimals = originals.iter().any(|number| words::has_decimals(number));
        // Half a unit more, since decimals are not exact in binary.
        let one_digit = 1.5 * digit;

        let is_wide = spread > one_digit && (is_address || spread > WIDE * first.abs());
        if is_wide && (!has_decimals || error <= WIDE_MULTIPLE * low.abs().max(high.abs())) {
            self.printed.wide += 1;
            return true;
        }
        let mut allowed = Vec::new();
        if spread > one_digit {
            allowed.push(MULTIPLE * spread);
        } else if spread > 0.0 {
            allowed.push(LAST_PLACES * digit + digit / 2.0);
        }
        if has_decimals && self.yardstick.is_noisy {
            allowed.extend([one_digit, LAST_PLACES * f64::from(f32::EPSILON) * first.abs()]);
        }
        if has_decimals && let Some(tolerance) = self.yardstick.tolerance {
            allowed.extend([one_digit, tolerance * first.abs()]);
        }
        let agrees = allowed.iter().any(|most| error <= *most);
        self.printed.near += u64::from(agrees);
        agrees
    }
}

/// A line's words, with each number blank.
fn shape(line: &str) -> Vec<Word<'_>> {
    let blank = |word| if let Word::Number(_) = word { Word::Number("") } else { word };
    words::of(line).into_iter().map(blank).collect()
}

/// A line's words and integers, which have no noise.
fn without_decimals(line: &str) -> Vec<Word<'_>> {
    let mut words = words::of(line);
    words.retain(|word| !matches!(word, Word::Number(number) if words::has_decimals(number)));
    words
}
