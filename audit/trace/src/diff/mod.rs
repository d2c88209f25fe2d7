//! `audit diff` of two traces.
//!
//! 1. `threads` decides which thread of one trace is which of the other. Their calls then *face*
//!    each other, one by one.
//! 2. `walk` goes through the pairs of calls. `calls` compares a pair's arguments, and `data` its
//!    inputs and results, with `contents` for their bytes. `partners` knows which allocation or
//!    handle of one trace is which of the other.
//! 3. A difference in bytes that may be padding is only a *doubt*, which `doubts` keeps until the
//!    results decide. `tally` counts what was compared and what could not be.
//! 4. `report` prints what was found.

mod calls;
mod contents;
mod data;
mod doubts;
mod partners;
mod report;
mod spot;
mod tally;
mod threads;
mod traces;
mod walk;

use spot::Spot;
use traces::{SIDES, Trace, incompleteness};

use crate::Result;
use crate::options::Leniency;
use crate::read::{End, Source, Types};

/// Whether the traces agree. It is an error if that cannot be told.
pub fn diff(files: [Source; 2], leniency: &Leniency) -> Result<bool> {
    let mut types = Types::default();
    let mut traces = traces::open(files, &leniency.ignore, &mut types)?;
    for (side, Trace { file, index, .. }) in SIDES.iter().zip(&traces) {
        let end = match &index.end {
            End::Whole(end) => end.to_string(),
            _ => "cut off, and compared as far as it goes".to_owned(),
        };
        println!("{side}: {}, {} calls, {end}", file.name, index.calls);
    }
    let findings = walk::walk(&mut traces, &types, leniency)?;
    let agrees = report::print(&mut traces, &findings, leniency)?;
    match traces.iter().find_map(incompleteness) {
        Some(error) if agrees => Err(error),
        Some(error) if findings.first().is_some_and(|spot| is_among_threads(&traces, spot)) => {
            println!(
                "Without the rest, threads may have been paired wrongly, so this is not certain."
            );
            Err(error)
        }
        _ => Ok(agrees),
    }
}

/// Whether either program had started a second thread by this spot.
fn is_among_threads(traces: &[Trace; 2], spot: Spot) -> bool {
    traces.iter().zip(spot.positions).any(|(trace, position)| {
        let second = trace.index.threads.get(1).and_then(|calls| calls.first());
        second.is_some_and(|second| position.is_none_or(|it| second.line <= it.line))
    })
}
