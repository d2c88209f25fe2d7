//! What was compared, and what could not be.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use cuda_sys_trace_format::Unread;

#[derive(Default)]
pub struct Tally {
    /// The number of pairs of calls that agree.
    pub calls: u64,
    /// How many of those are launches.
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
    /// A call's line has no arguments.
    Undecoded,
    /// An argument is `opaque`.
    Opaque,
    /// A kernel got host memory that the tracer does not watch.
    Unwatched,
    Unread(Unread),
    /// Only one of two calls has a line for some data.
    OneSided,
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
    pub fn add(&mut self, bytes: u64) {
        self.count += 1;
        self.bytes = self.bytes.saturating_add(bytes);
    }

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
        let data_that = |why: &str| format!("{} of data that {why}", counted(count, "piece"));
        match self {
            Self::Undecoded => format!("the arguments of {calls}, which were not decoded"),
            Self::Opaque => format!("the `opaque` arguments of {calls}"),
            Self::Unwatched => {
                format!("host memory that no traced call allocated, passed by {calls}")
            }
            Self::Unread(why) => data_that(explain(why)),
            Self::OneSided => data_that("only one trace has"),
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
