//! Bytes of unknown meaning that differ: a struct argument, an upload of structs, or the parameters
//! of a library's kernel. They may be padding, so only the results can say whether they matter.
//!
//! Each such difference is a `Doubt`. The doubts are *cleared* if results follow them and all of
//! those agree. Otherwise the report shows the likeliest causes. Padding may differ in each of a
//! million calls, so only the doubts that say something new are kept for that, as `Suspect`s.

use std::collections::HashMap;

use super::calls::Likeness;
use super::spot::Spot;

/// Some bytes of one call that differ.
pub struct Doubt<'a> {
    pub spot: Spot,
    pub process: u32,
    /// The kernel or function that got the bytes, or the memory that they were uploaded to.
    pub subject: &'a str,
    /// Which of the subject's arguments has them, by its index among the `Parts`. It is 0 for an
    /// upload.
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
    /// Whether it has a byte that no earlier doubt about the same word had.
    is_new: bool,
    /// Whether no result of its process has agreed since.
    awaits_result: bool,
    /// How little it looks like padding, from 0 to 3.
    weight: u8,
}

/// What is known of one word of one subject.
#[derive(Default)]
struct History {
    /// A bit for each byte that has ever differed.
    bytes: u8,
    /// The number of results that had been seen when it last became a suspect.
    results: Option<u64>,
}

#[derive(Default)]
pub struct Doubts {
    /// The number of calls that have a doubt.
    pub calls: u64,
    /// The number of results that have agreed.
    results: u64,
    /// By subject, and then by word.
    histories: HashMap<String, HashMap<usize, History>>,
    suspects: Vec<Suspect>,
    /// The line of the last doubt's call, so that each call is counted once.
    last_line: u64,
    /// Whether a result that follows a doubt differed, or could not be compared.
    is_unclearable: bool,
    /// Whether a result has differed. What comes later is not its cause.
    has_result_differed: bool,
    /// Whether there are doubts after that result. They are never cleared.
    has_late_doubts: bool,
}

impl Doubts {
    /// Notes a doubt. It becomes a suspect if it has new bytes, or is the first about its word
    /// since a result agreed.
    pub fn add(&mut self, doubt: Doubt, explain: impl FnOnce() -> String) {
        let Doubt { spot, process, subject, word, bytes, likeness } = doubt;
        self.calls += u64::from(std::mem::replace(&mut self.last_line, spot.line()) != spot.line());
        if self.has_result_differed {
            self.has_late_doubts = true;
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
        self.suspects.push(Suspect {
            spot,
            explanation,
            process,
            is_new,
            awaits_result: true,
            weight,
        });
    }

    /// Clears the suspects of this process. The new ones are kept, in case a later result differs.
    pub fn result_agrees(&mut self, process: u32) {
        if self.has_result_differed {
            return;
        }
        self.results += 1;
        self.suspects.retain_mut(|suspect| {
            suspect.awaits_result &= suspect.process != process;
            suspect.awaits_result || suspect.is_new
        });
    }

    pub fn result_differs(&mut self) {
        self.result_is_unknown();
        self.has_result_differed = true;
    }

    pub fn result_is_unknown(&mut self) {
        self.is_unclearable |= self.calls != 0;
    }

    pub fn are_cleared(&self) -> bool {
        !self.is_unclearable
            && !self.has_late_doubts
            && self.suspects.iter().all(|suspect| !suspect.awaits_result)
    }

    pub fn has_any_result_differed(&self) -> bool {
        self.has_result_differed
    }

    /// For doubts that are not cleared, whether that is only because no result follows them.
    pub fn only_lack_results(&self) -> bool {
        !self.is_unclearable
    }

    /// One suspect for each call that is not cleared, with the likeliest cause first.
    pub fn suspects(&self) -> Vec<&Suspect> {
        let standing = self.suspects.iter().filter(|it| self.is_unclearable || it.awaits_result);
        let mut suspects = Vec::from_iter(standing);
        suspects.sort_by_key(|it| {
            let score = 2 * it.weight + 3 * u8::from(it.awaits_result) + 4 * u8::from(it.is_new);
            std::cmp::Reverse((score, it.spot.line()))
        });
        let mut lines = std::collections::HashSet::new();
        suspects.retain(|suspect| lines.insert(suspect.spot.line()));
        suspects
    }
}
