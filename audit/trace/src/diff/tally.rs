//! What was compared, and what could not be.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use cuda_sys_trace_format::{Data, Direction, Unread};

use super::yardstick::{Judgement, Measure};

#[derive(Default)]
pub struct Tally {
    /// The number of pairs of calls that agree.
    pub calls: u64,
    /// How many of those are launches.
    pub launches: u64,
    inputs: Amount,
    results: Amount,
    /// How many inputs, results and arguments differ within the tolerance, and by how much at most.
    tolerated: u64,
    largest_tolerated: f64,
    /// How many differ within the original's noise, and the worst of those.
    pub noisy: u64,
    pub worst_noise: Measure,
    gaps: BTreeMap<Gap, Occurrences>,
}

#[derive(Default)]
struct Amount {
    count: u64,
    bytes: u64,
}

/// A reason why something was not compared.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    /// A call's line has no arguments.
    Undecoded,
    /// An argument is `opaque`.
    Opaque,
    /// A kernel got host memory that the tracer does not watch.
    Unwatched,
    Unread(Unread),
    /// Only one of two calls has a line for some data.
    OneSided,
    /// The hashes of some data differ, and only its bytes could tell whether that counts.
    Unkept,
    /// A host function may have changed some data before it was read.
    BeforeHostFunction,
}

#[derive(Default)]
struct Occurrences {
    count: u64,
    functions: BTreeSet<String>,
    /// The line of the first occurrence, in the first trace.
    line: u64,
}

impl Amount {
    /// Such as `2 inputs of 64 bytes`.
    fn show(&self, noun: &str) -> String {
        match self.bytes {
            0 => counted(self.count, noun),
            bytes => format!("{} of {}", counted(self.count, noun), counted(bytes, "byte")),
        }
    }
}

/// `1 call` or `2 calls`.
pub fn counted(count: u64, noun: &str) -> String {
    match count {
        1 => format!("1 {noun}"),
        _ if noun.ends_with('h') => format!("{count} {noun}es"),
        _ => format!("{count} {noun}s"),
    }
}

impl Tally {
    /// Counts data that was compared.
    pub fn add(&mut self, data: &Data) {
        let amount = match data.direction {
            Direction::Input => &mut self.inputs,
            Direction::Result => &mut self.results,
        };
        amount.count += 1;
        amount.bytes = amount.bytes.saturating_add(data.size);
    }

    /// Counts a difference that is tolerated, or else is noise.
    pub fn allow(&mut self, judgement: Judgement, worst: Measure, largest_relative: f64) {
        if judgement == Judgement::Tolerated {
            self.tolerated += 1;
            self.largest_tolerated = self.largest_tolerated.max(largest_relative);
        } else {
            self.noisy += 1;
            if worst.relative >= self.worst_noise.relative {
                self.worst_noise = worst;
            }
        }
    }

    /// The error for a comparison that has left something out.
    pub fn incompleteness(&self) -> Option<String> {
        let (gap, first) = self.gaps.iter().min_by_key(|(_, seen)| seen.line)?;
        let (what, line) = (gap.show(first.count), first.line);
        let waiver = match first.functions.first() {
            Some(function) if !gap.is_of_data() => format!("--ignore {function}"),
            _ => "--ignore-data".to_owned(),
        };
        Some(format!(
            "there is no verdict without {what}, first at A:{line}\nhelp: {}add {waiver} to judge the rest",
            gap.remedy().map_or(String::new(), |remedy| format!("{remedy}, or "))
        ))
    }

    pub fn skip(&mut self, gap: Gap, function: &str, line: u64) {
        let seen = self.gaps.entry(gap).or_insert(Occurrences { line, ..Occurrences::default() });
        seen.count += 1;
        if !seen.functions.contains(function) {
            seen.functions.insert(function.to_owned());
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (calls, launches) = (counted(self.calls, "call"), counted(self.launches, "launch"));
        let (inputs, results) = (self.inputs.show("input"), self.results.show("result"));
        writeln!(out, "Compared: {calls} with {launches}, {inputs}, and {results}.")?;
        if self.tolerated != 0 {
            let (count, largest) = (counted(self.tolerated, "difference"), self.largest_tolerated);
            writeln!(out, "Tolerated: {count}, with a relative error of up to {largest:.1e}.")?;
        }
        for (gap, Occurrences { count, functions, line }) in &self.gaps {
            let functions = Vec::from_iter(functions.iter().map(String::as_str)).join(", ");
            writeln!(out, "Not compared: {} ({functions}; first at A:{line}).", gap.show(*count))?;
        }
        Ok(())
    }
}

impl Gap {
    /// Whether `--ignore-data` asks to leave it out.
    pub fn is_of_data(self) -> bool {
        !matches!(self, Self::Undecoded | Self::Opaque)
    }

    fn remedy(self) -> Option<&'static str> {
        Some(match self {
            Self::Undecoded => "build audit with the programs' version of CUDA",
            Self::Unwatched => "allocate that memory with cudaMallocHost or cudaMallocManaged",
            Self::Unkept => "raise --data-budget",
            Self::Unread(Unread::Unrecorded) => "trace both programs again",
            Self::Unread(Unread::Busy | Unread::Unfinished | Unread::Undecoded) => {
                "have both programs wait for that work with cudaDeviceSynchronize"
            }
            _ => return None,
        })
    }

    fn show(self, count: u64) -> String {
        let calls = counted(count, "call");
        let data_that = |why: &str| format!("{} of data that {why}", counted(count, "piece"));
        match self {
            Self::Undecoded => format!("the arguments of {calls}, which were not decoded"),
            Self::Opaque => format!("the `opaque` arguments of {calls}"),
            Self::Unwatched => {
                format!("host memory that no traced call allocated, passed by {calls}")
            }
            Self::Unread(why) => data_that(explain(why)),
            Self::OneSided => data_that("only one trace has"),
            Self::Unkept => data_that("was not kept, and may differ only by noise or padding"),
            Self::BeforeHostFunction => {
                format!("what {} held before a host function ran", counted(count, "buffer"))
            }
        }
    }
}

/// The words that follow "data that".
fn explain(why: Unread) -> &'static str {
    match why {
        Unread::Overwritten => "was overwritten before a wait made it valid",
        Unread::Busy => "the host may have used while later work could write it",
        Unread::Unfinished => "no wait made valid",
        Unread::Inaccessible => "the host may not read",
        Unread::Conditional => "a conditional node may copy",
        Unread::Undecoded => "the tracer could not follow",
        Unread::Unrecorded => "an old format does not record",
    }
}
