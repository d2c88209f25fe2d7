//! Bytes of unknown meaning that differ: a struct argument, an upload of structs, or the parameters
//! of a library's kernel. They may be padding, so only the results can say whether they matter.

use std::collections::HashMap;

use super::calls::Likeness;
use super::walk::Spot;

/// Some bytes of one call that differ.
pub struct Doubt<'a> {
    pub spot: Spot,
    pub process: u32,
    /// The kernel, or else the function.
    pub subject: &'a str,
    /// Which of the subject's words they are, or which upload. Padding recurs under one number.
    pub word: usize,
    /// A bit for each byte of the word that differs.
    pub bytes: u8,
    pub likeness: Likeness,
}

/// A doubt that may be shown.
pub struct Suspect {
    pub spot: Spot,
    pub explanation: String,
    process: u32,
    /// Whether it is the first to differ in some of its bytes.
    is_new: bool,
    /// Whether no result has followed it.
    is_open: bool,
    /// How little it looks like padding, from 0 to 3.
    weight: u8,
}

/// What is known of one word of one subject.
#[derive(Default)]
struct History {
    bytes: u8,
    /// The number of results that had been seen when it last became a suspect.
    results: Option<u64>,
}

#[derive(Default)]
pub struct Doubts {
    /// The number of calls that have any.
    pub calls: u64,
    /// The number of results that have agreed.
    results: u64,
    histories: HashMap<String, HashMap<usize, History>>,
    suspects: Vec<Suspect>,
    last_line: u64,
    /// Whether a result that follows a doubt differed, or could not be compared.
    is_unclearable: bool,
    /// Whether a result has differed. What comes later is not its cause.
    is_closed: bool,
    /// Whether there are doubts after that, which no result was asked about.
    has_late: bool,
}

impl Doubts {
    /// Of the doubts about one word, only the first and those that say something new are kept.
    pub fn add(&mut self, doubt: Doubt, explain: impl FnOnce() -> String) {
        let Doubt { spot, process, subject, word, bytes, likeness } = doubt;
        self.calls += u64::from(std::mem::replace(&mut self.last_line, spot.line()) != spot.line());
        if self.is_closed {
            self.has_late = true;
            return;
        }
        let history =
            self.histories.entry(subject.to_owned()).or_default().entry(word).or_default();
        let is_new = bytes & !history.bytes != 0;
        if !is_new && history.results == Some(self.results) {
            return;
        }
        *history = History { bytes: history.bytes | bytes, results: Some(self.results) };
        // Padding follows a field, so it seldom starts a word.
        let weight = match likeness {
            Likeness::HostAddresses => 0,
            Likeness::Numbers => 1 + u8::from(bytes & 0x0f != 0),
            Likeness::Places => 3,
        };
        let explanation = explain();
        self.suspects.push(Suspect { spot, explanation, process, is_new, is_open: true, weight });
    }

    pub fn result_agrees(&mut self, process: u32) {
        if self.is_closed {
            return;
        }
        self.results += 1;
        self.suspects.retain_mut(|suspect| {
            suspect.is_open &= suspect.process != process;
            suspect.is_open || suspect.is_new
        });
    }

    pub fn result_differs(&mut self) {
        self.result_is_unknown();
        self.is_closed = true;
    }

    pub fn result_is_unknown(&mut self) {
        self.is_unclearable |= self.calls != 0;
    }

    pub fn are_cleared(&self) -> bool {
        !self.is_unclearable
            && !self.has_late
            && self.suspects.iter().all(|suspect| !suspect.is_open)
    }

    pub fn has_any_result_differed(&self) -> bool {
        self.is_closed
    }

    /// Whether it is for want of any result that they are not cleared.
    pub fn lack_results(&self) -> bool {
        !self.is_unclearable
    }

    /// One suspect for each call that is not cleared, with the likeliest cause first.
    pub fn suspects(&self) -> Vec<&Suspect> {
        let standing = self.suspects.iter().filter(|it| self.is_unclearable || it.is_open);
        let mut suspects = Vec::from_iter(standing);
        suspects.sort_by_key(|it| {
            let score = 2 * it.weight + 3 * u8::from(it.is_open) + 4 * u8::from(it.is_new);
            std::cmp::Reverse((score, it.spot.line()))
        });
        let mut lines = std::collections::HashSet::new();
        suspects.retain(|suspect| lines.insert(suspect.spot.line()));
        suspects
    }
}
