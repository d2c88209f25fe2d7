//! `audit diff` of the traces of an original and its port, and of any further runs of the original.
//!
//! 1. `threads` decides which thread of one trace is which of another. Their calls then *face* each
//!    other, one by one.
//! 2. `walk` goes through the calls. `calls` compares their arguments, and `explain` says how those
//!    differ. `partners` knows which allocation or handle of one trace is which of another.
//! 3. `walk_data` goes through their inputs and results. `data` compares hashes, and if those differ
//!    then `scan` reads the bytes, `contents` judges them, and `mismatch` describes them.
//! 4. `yardstick` tells noise from error. A difference in bytes that may be padding is only a *doubt*,
//!    which `doubts` keeps until the results decide. `tally` counts what was compared and what was not.
//! 5. `output` compares what the programs printed, as `words`.
//! 6. `report` writes down the `findings`, and `verdict` draws the conclusion.

mod calls;
mod contents;
mod data;
mod doubts;
mod explain;
mod findings;
mod mismatch;
mod output;
mod partners;
mod report;
mod scan;
mod spot;
mod tally;
mod threads;
mod traces;
mod verdict;
mod walk;
mod walk_data;
mod words;
mod yardstick;

pub use report::Report;
pub use verdict::{Comparison, Verdict};

use crate::Result;
use crate::options::Leniency;
use crate::read::Source;

/// `files` are the original's trace, the port's, and then any further ones of the original.
pub fn diff(files: Vec<Source>, leniency: &Leniency) -> Result<Report> {
    Comparison::new(files, leniency)?.conclude()
}
