//! What the parts of the search look up about the claims.

use crate::coverage;
use crate::record::{Record, Step};
use crate::topics::{self, Entry};

pub fn matching(test: impl Fn(Entry) -> bool) -> Vec<Entry> {
    topics::all().filter(|entry| test(*entry)).collect()
}

/// The steps of the claim's probe, in all the committed records.
pub fn steps((_, claim): Entry) -> impl Iterator<Item = &'static Step> {
    let trials = Record::committed().iter().filter_map(|record| record.probes.get(claim.name));
    trials.flat_map(|trial| &trial.steps)
}

/// The words in what the claim's probe was recorded to observe.
pub fn observed(entry: Entry) -> impl Iterator<Item = &'static str> {
    steps(entry).flat_map(|step| words(&step.observed))
}

/// The words of the claim's sentence, of its probe, and of what that observed.
pub fn mentions(entry: Entry) -> impl Iterator<Item = &'static str> {
    words(entry.1.sentence).chain(words(entry.1.code)).chain(observed(entry))
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

pub fn none_is_about(function: &str) -> String {
    let why = coverage::reason(function).map(|reason| format!(": it {reason}"));
    format!("no claim is about {function}{}", why.unwrap_or_default())
}
