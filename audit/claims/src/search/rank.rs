//! Orders the claims by how well they answer a question, and judges the best.

use std::collections::BTreeSet;

use super::errors::{Evidence, showing};
use super::functions::{is_a_rule, is_danger_of, is_mainly_about};
use super::index::{self, Scores};
use super::question::Question;
use super::terms::terms;
use crate::topics::{self, Entry};

// These are on BM25's scale, where a word that only one claim has scores about 5.
const FUNCTION: f32 = 7.0;
const ERROR: f32 = 16.0;
/// What a word that no claim has is taken to be worth, when the answer is judged.
const UNKNOWN_WORD: f32 = 7.0;

// These are factors.
/// For a claim that has the function, but is mainly about something else.
const IN_PASSING: f32 = 0.7;
/// For a claim that gives a function's ordinary rule.
const RULE: f32 = 1.1;
/// For a word that may be in any question.
const COMMON: f32 = 0.35;

const MOST_SHOWN: usize = 5;
const FIRST_FEW: usize = 3;
/// Among the first few, a claim is shown only if it has this share of the best one's score.
const FAR_FROM_BEST: f32 = 0.3;
/// After them, a claim needs this share.
const CLOSE_TO_BEST: f32 = 0.75;
/// A match is weak if none of the first few claims has this share of what the question asks.
const STRONG: f32 = 0.65;
/// A claim that shows an error is a strong match for it alone, if no more claims than this do.
const FEW_CAUSES: usize = 12;

/// The claims that match a question at all, the best first. There is at least one.
pub struct Ranking {
    pub entries: Vec<Entry>,
    pub is_weak: bool,
    worth_reading: usize,
    dangers: usize,
}

/// A function, an error or a term of the question.
struct Part {
    scores: Scores,
    /// How much is missing from a claim that lacks it.
    worth: f32,
}

struct Candidate {
    entry: Entry,
    score: f32,
    /// The share of the question's parts that it has, by their worth.
    coverage: f32,
}

impl Ranking {
    /// Gives nothing for nonsense, or for a question about something else.
    pub fn of(question: &Question) -> Option<Self> {
        let mut candidates = candidates(question);
        candidates.retain(|candidate| candidate.score > 0.0);
        candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
        let best = candidates.first().filter(|_| is_on_topic(question))?.score;
        let is_strong =
            |it: &Candidate| it.coverage >= STRONG || explains_error(it.entry, question);
        let having = |share| candidates.iter().filter(|it| it.score >= share * best).count();
        let is_weak = !candidates.iter().take(FIRST_FEW).any(is_strong);
        let worth_reading =
            having(FAR_FROM_BEST).min(having(CLOSE_TO_BEST).clamp(FIRST_FEW, MOST_SHOWN));
        let mut entries = Vec::from_iter(candidates.into_iter().map(|candidate| candidate.entry));
        let is_danger =
            |(_, claim): &Entry| question.functions.iter().any(|it| is_danger_of(claim, it));
        entries[worth_reading..].sort_by_key(|entry| !is_danger(entry));
        let dangers = entries[worth_reading..].iter().filter(|entry| is_danger(entry)).count();
        Some(Self { entries, is_weak, worth_reading, dangers })
    }

    /// The few that are worth reading.
    pub fn best(&self) -> &[Entry] {
        &self.entries[..self.worth_reading]
    }

    /// The dangers of the question's functions that are not among the best. They come next.
    pub fn dangers(&self) -> &[Entry] {
        &self.entries[self.worth_reading..][..self.dangers]
    }
}

fn candidates(question: &Question) -> Vec<Candidate> {
    let parts = parts(question);
    let whole = parts.iter().map(|part| part.worth).sum::<f32>().max(f32::EPSILON);
    let candidate = |(number, entry): (usize, Entry)| {
        let present = || parts.iter().filter(|part| part.scores[number] > 0.0);
        let coverage = present().map(|part| part.worth).sum::<f32>() / whole;
        let sum: f32 = present().map(|part| part.scores[number]).sum();
        Candidate { entry, score: if is_a_rule(entry.1) { RULE * sum } else { sum }, coverage }
    };
    topics::all().enumerate().map(candidate).collect()
}

fn parts(question: &Question) -> Vec<Part> {
    let mut parts = Vec::from_iter(question.functions.iter().map(|it| function_part(it)));
    parts.extend(question.error.map(|status| error_part(&format!("{status:?}"))));
    let mut meanings = BTreeSet::new();
    for term in question.terms.iter().filter(|term| meanings.insert(&term.meanings)) {
        let weight = if term.is_common { COMMON } else { 1.0 };
        let scores = Scores::from_iter(index::score(term).iter().map(|score| weight * score));
        let worth = match scores.iter().copied().fold(0.0, f32::max) {
            // Most of the words around a pasted error are the program's own.
            most if question.error.is_some() => most,
            0.0 => weight * UNKNOWN_WORD,
            most => most,
        };
        parts.push(Part { scores, worth });
    }
    parts
}

fn function_part(function: &str) -> Part {
    let score = |(_, claim): Entry| match claim.functions.contains(&function) {
        true if is_mainly_about(claim, function) => FUNCTION,
        true => IN_PASSING * FUNCTION,
        false => 0.0,
    };
    Part { scores: topics::all().map(score).collect(), worth: FUNCTION }
}

fn error_part(status: &str) -> Part {
    let score = |entry: Entry| if Evidence::of(entry, status).is_some() { ERROR } else { 0.0 };
    Part { scores: topics::all().map(score).collect(), worth: ERROR }
}

/// Whether the claim is about the question's error, whatever else was pasted with that.
fn explains_error(entry: Entry, question: &Question) -> bool {
    let Some(status) = question.error.map(|status| format!("{status:?}")) else { return false };
    let has_function = question.functions.iter().any(|it| entry.1.functions.contains(it));
    Evidence::of(entry, &status).is_some_and(|evidence| evidence != Evidence::Incidental)
        && (has_function || showing(&status).len() <= FEW_CAUSES)
}

/// Whether the question names something of CUDA's, or most of its words are the claims' too.
fn is_on_topic(question: &Question) -> bool {
    let telling = || question.terms.iter().filter(|term| !term.is_common);
    let known = telling().filter(|term| index::is_known(term)).count();
    let of_the_field = terms("GPU GPUs kernel");
    question.says_cuda
        || question.error.is_some()
        || !question.functions.is_empty()
        || question.terms.iter().any(|term| of_the_field.contains(term))
        || 2 * known > telling().count()
}
