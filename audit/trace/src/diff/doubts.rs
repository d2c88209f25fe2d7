//! Bytes of unknown type that differ, such as the parameters of a library's kernel. They may be
//! padding, so only the results can say whether they matter.
//!
//! Each such difference is a *doubt*. The doubts are *cleared* if results follow them and all of
//! those agree exactly. Otherwise the report shows the one that looks least like padding.

use std::collections::HashSet;

use super::calls::Field;
use super::spot::{Finding, Spot};

/// Some bytes of one call that differ.
pub struct Doubt<'a> {
    pub spot: Spot,
    pub process: u32,
    /// The kernel that got the bytes, or the memory that they were uploaded to.
    pub subject: &'a str,
    /// Which of the kernel's bytes they are.
    pub field: Option<Field>,
}

/// How little a doubt looks like padding. The first field weighs most.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    /// The number of results that agreed before it. Those speak for all earlier doubts.
    results: u64,
    /// Whether the same bytes have not differed before.
    is_new: bool,
    /// Padding follows a field, so it seldom starts a word.
    starts_word: bool,
}

#[derive(Default)]
pub struct Doubts {
    /// The number of calls that have a doubt.
    pub calls: u64,
    /// Whether any is in an input.
    pub has_input: bool,
    /// The line of the last doubt's call, so that each call is counted once.
    last_line: u64,
    results: u64,
    seen: HashSet<(String, Option<Field>)>,
    suspect: Option<(Rank, Finding)>,
    /// The processes that have had no result since their last doubt.
    waiting: HashSet<u32>,
    /// Whether a result after a doubt did not agree exactly, or could not be compared.
    is_unclearable: bool,
}

impl Doubts {
    pub fn add(&mut self, doubt: Doubt, explain: impl FnOnce() -> String) {
        let Doubt { spot, process, subject, field } = doubt;
        self.calls += u64::from(std::mem::replace(&mut self.last_line, spot.line()) != spot.line());
        self.has_input |= field.is_none();
        self.waiting.insert(process);
        let starts_word = field.as_ref().is_none_or(|field| field.bytes.start == 0);
        let is_new = self.seen.insert((subject.to_owned(), field));
        let rank = Rank { results: self.results, is_new, starts_word };
        if self.suspect.as_ref().is_none_or(|(best, _)| rank > *best) {
            self.suspect = Some((rank, Finding { spot, explanation: explain() }));
        }
    }

    pub fn result_agrees(&mut self, process: u32) {
        self.results += u64::from(!self.is_unclearable);
        self.waiting.remove(&process);
    }

    pub fn result_clears_nothing(&mut self) {
        self.is_unclearable |= self.calls != 0;
    }

    /// Whether all that keeps the doubts from being cleared is that no result follows.
    pub fn only_lack_results(&self) -> bool {
        !self.is_unclearable
    }

    /// The likeliest mistake, unless the doubts are cleared.
    pub fn suspect(&self) -> Option<&Finding> {
        let stand = self.is_unclearable || !self.waiting.is_empty();
        self.suspect.as_ref().filter(|_| stand).map(|(_, finding)| finding)
    }
}
