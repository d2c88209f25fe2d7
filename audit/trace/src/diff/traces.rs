//! The two traces that are compared.

use cuda_sys_trace_format::{Ending, ROWS};

use crate::Result;
use crate::read::{End, Index, Source, Store, TraceFile, Types};

/// What the report calls the two traces. In this module, an array of two things has one for each
/// trace in this order, and a `side` is an index into such an array.
pub const SIDES: [&str; 2] = ["A", "B"];

/// A trace's text, what one pass over the text found, and the bytes that were kept beside it.
pub struct Trace {
    pub file: TraceFile,
    pub index: Index,
    pub store: Store,
}

/// Indexes both traces. `typed` has the functions of `--ignore` as the user gave them.
///
/// `types` are learnt from the first trace alone, since data is compared only while the calls are
/// equal.
pub fn open(files: [Source; 2], typed: &[String], types: &mut Types) -> Result<[Trace; 2]> {
    let stores = files.each_ref().map(|source| Store::beside(&source.path));
    let [a, b] = TraceFile::pair(files)?;
    let tidy = |name: &String| name.trim().trim_end_matches("()").to_lowercase();
    let ignored = Vec::from_iter(typed.iter().map(tidy));
    let indexed = |mut file: TraceFile, store: Store, types: Option<&mut Types>| -> Result<Trace> {
        Ok(Trace { index: Index::new(&mut file, &ignored, types)?, file, store })
    };
    let [store_a, store_b] = stores;
    let traces = [indexed(a, store_a, Some(types))?, indexed(b, store_b, None)?];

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
    match traces.iter().find(|trace| trace.index.calls == 0) {
        Some(empty) => Err(format!("{} holds no call{}", empty.file.name, why_empty(&empty.index))),
        None => Ok(traces),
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
