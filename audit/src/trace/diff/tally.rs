//! What was compared, and what could not be.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use crate::trace::read::Unread;

#[derive(Default)]
pub struct Tally {
    /// The pairs of calls that agree, and those of them that are launches.
    pub calls: u64,
    pub launches: u64,
    pub inputs: Amount,
    pub results: Amount,
    /// How many inputs, results and arguments differ within the tolerance, and by how much at most.
    pub tolerated: u64,
    largest_tolerated: f64,
    gaps: BTreeMap<Gap, Occurrences>,
}

#[derive(Default)]
pub struct Amount {
    pub count: u64,
    bytes: u64,
}

/// A reason why something was not compared.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    Undecoded,
    Opaque,
    Unwatched,
    Unread(Unread),
    OneSided,
    BeforeHostFunction,
}

#[derive(Default)]
struct Occurrences {
    count: u64,
    functions: BTreeSet<String>,
    /// That of the first, in the first trace.
    line: u64,
}

impl Amount {
    pub fn add(&mut self, bytes: Option<u64>) {
        self.count += 1;
        self.bytes = self.bytes.saturating_add(bytes.unwrap_or(0));
    }

    /// Format 1 does not give sizes.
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
    pub fn tolerate(&mut self, error: f64) {
        self.tolerated += 1;
        self.largest_tolerated = self.largest_tolerated.max(error);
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
    fn show(self, count: u64) -> String {
        let calls = counted(count, "call");
        let why = match self {
            Self::Undecoded => return format!("the arguments of {calls}, which were not decoded"),
            Self::Opaque => return format!("the `opaque` arguments of {calls}"),
            Self::Unwatched => {
                return format!("host memory that no traced call allocated, passed by {calls}");
            }
            Self::Unread(Unread::Overwritten) => "was overwritten before a wait made it valid",
            Self::Unread(Unread::Busy) => "the host may have used while later work could write it",
            Self::Unread(Unread::Unfinished) => "no wait made valid",
            Self::Unread(Unread::Inaccessible) => "the host may not read",
            Self::Unread(Unread::Conditional) => "a conditional node may copy",
            Self::Unread(Unread::Undecoded) => "the tracer could not locate",
            Self::Unread(Unread::Format1) => "format 1 does not record",
            Self::BeforeHostFunction => {
                return format!(
                    "what {} held before a host function ran",
                    counted(count, "buffer")
                );
            }
            Self::OneSided => "only one trace has",
        };
        format!("{} of data that {why}", counted(count, "piece"))
    }
}
