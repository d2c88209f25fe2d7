//! The traces that are compared.

use cuda_sys_trace_format::{Ending, ROWS, Seen};

use super::partners::Partners;
use crate::Result;
use crate::read::{Block, End, Index, Source, Store, Targets, TraceFile, Types};

/// What the report calls the original and the port. In this module, an array of two things has one
/// for each in this order, and a `side` is the index of a trace.
pub const SIDES: [&str; 2] = ["A", "B"];
/// What it calls two runs of the original.
pub const RERUN_SIDES: [&str; 2] = ["one run", "another"];
/// The side of the first of the original's further runs.
pub const FIRST_RERUN: usize = 2;

/// How many calls with pointers in their data give types to memory, and by how many bytes of each piece.
const MOST_FOLLOWED: usize = 4096;
const LONGEST_FOLLOWED: u64 = 1 << 16;

/// A trace's text, what one pass over the text found, and the bytes that were kept beside it.
pub struct Trace {
    pub file: TraceFile,
    pub index: Index,
    pub store: Store,
    /// Which of its objects are which of the first trace's.
    pub partners: Partners,
}

impl Trace {
    pub fn ending(&self) -> Option<Ending> {
        if let End::Whole(ending) = self.index.end { Some(ending) } else { None }
    }
}

/// Whether the original's runs differ in any result.
pub fn is_noisy(traces: &[Trace]) -> bool {
    traces[FIRST_RERUN..].iter().any(|rerun| rerun.index.results != traces[0].index.results)
}

/// Indexes the traces. `typed` has the functions of `--ignore` as the user gave them.
///
/// The first trace is read last, so that the `types` of all serve for its launches. Only those need
/// types, since data is compared only while the calls are equal.
pub fn open(files: Vec<Source>, typed: &[String], types: &mut Types) -> Result<Vec<Trace>> {
    let mut stores = Vec::from_iter(files.iter().map(|source| Store::beside(&source.path)));
    let tidy = |name: &String| name.trim().trim_end_matches("()").to_lowercase();
    let ignored = Vec::from_iter(typed.iter().map(tidy));
    let (mut files, mut traces) = (TraceFile::open_all(files)?, Vec::new());
    while let Some((mut file, store)) = files.pop().zip(stores.pop()) {
        let index = Index::new(&mut file, &ignored, types, files.is_empty())?;
        traces.insert(0, Trace { file, index, store, partners: Partners::default() });
    }
    for side in 1..traces.len() {
        traces[side].partners.adjoining =
            [0, side].map(|side| traces[side].index.adjoining.clone());
    }
    follow_pointers(&mut traces[0], types)?;
    refuse_unfit(&traces, typed, &ignored)?;
    Ok(traces)
}

fn follow_pointers(Trace { file, index, store, .. }: &mut Trace, types: &mut Types) -> Result<()> {
    let (mut block, mut bytes) = (Block::default(), Vec::new());
    for position in index.with_pointers.iter().take(MOST_FOLLOWED) {
        file.read(*position, &mut block)?;
        let call = block.call();
        for data in block.data() {
            if let Seen::Read { hash, pointers: Some(pointers) } = &data.seen
                && let Some(mut kept) = store.get(*hash, data.size)?
            {
                kept.read(0..data.size.min(LONGEST_FOLLOWED), &mut bytes)?;
                let (stretches, line) = (types.of(&data, &call, position.line), position.line);
                types.follow(
                    &stretches,
                    &bytes,
                    &Targets::new(pointers, call.thread.process),
                    line,
                );
            }
        }
    }
    Ok(())
}

fn refuse_unfit(traces: &[Trace], typed: &[String], ignored: &[String]) -> Result<()> {
    let is_known = |name: &String| {
        traces.iter().any(|trace| trace.index.ignored.contains(name))
            || ROWS.iter().any(|row| row.function.eq_ignore_ascii_case(name))
    };
    if let Some(at) = ignored.iter().position(|name| !is_known(name)) {
        return Err(format!(
            "--ignore takes a function, and {:?} is none\nhelp: give a name as the trace shows it",
            typed[at]
        ));
    }
    if let Some(error) = traces[FIRST_RERUN..].iter().find_map(incompleteness) {
        return Err(error);
    }
    match traces[..FIRST_RERUN].iter().find(|trace| trace.index.calls == 0) {
        Some(empty) => Err(format!("{} holds no call{}", empty.file.name, why_empty(&empty.index))),
        None => Ok(()),
    }
}

fn why_empty(index: &Index) -> String {
    match &index.end {
        End::Stopped(cause) => {
            format!(", because the tracer stopped: {cause}\nhelp: mend that, and trace again")
        }
        End::CutOff => ", because it is cut off\nhelp: trace again".to_owned(),
        End::Whole(end @ Ending::Signal(_)) => {
            format!(
                ", because the program ended with {end} before its first\nhelp: mend that, and trace again"
            )
        }
        End::Whole(end) => format!(
            ": the program ended with {end}, and either made none or found no GPU\n\
             help: read what it printed, and trace it on a machine with a GPU"
        ),
    }
}

/// The error for a trace that does not reach the program's end.
pub fn incompleteness(trace: &Trace) -> Option<String> {
    let (cause, remedy) = match &trace.index.end {
        End::Whole(_) => return None,
        End::Stopped(cause) => {
            (format!("the tracer stopped: {cause}"), "mend that, and trace again")
        }
        End::CutOff => ("it is cut off".to_owned(), "copy all of it, or trace again"),
    };
    let name = &trace.file.name;
    Some(format!(
        "the rest cannot be compared, since {name} is incomplete: {cause}\nhelp: {remedy}"
    ))
}
