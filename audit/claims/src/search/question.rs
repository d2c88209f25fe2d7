//! Reads what a user typed or pasted.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use cuda_sys::cudaError_t;

use super::facts::{mentions, none_is_about, words};
use super::functions::Behaviour;
use super::terms::{Term, pieces, terms};
use super::{errors, index};
use crate::lists::API;
use crate::topics;

/// A word with one of these after a dot is a file in a pasted message.
const EXTENSIONS: &[&str] = &["c", "cc", "cpp", "cu", "cuh", "h", "hpp", "py", "rs"];
/// Other names that people give to functions. Most of the driver API's only start with `cu`.
const TWINS: &[(&str, &str)] = &[
    ("cudaThreadSynchronize", "cudaDeviceSynchronize"),
    ("cudaThreadExit", "cudaDeviceReset"),
    ("cuCtxSynchronize", "cudaDeviceSynchronize"),
    ("cuMemAlloc", "cudaMalloc"),
    ("cuMemFree", "cudaFree"),
];
/// A shorter word is too often one letter away from another.
const SHORTEST_TYPO: usize = 6;
/// This many unknown words are pointed out.
const MOST_UNKNOWN: usize = 5;

pub struct Question {
    pub functions: Vec<&'static str>,
    pub error: Option<cudaError_t>,
    /// Those of the other words, in order.
    pub terms: Vec<Term>,
    /// Each word that was taken for another, with that other.
    pub guesses: BTreeMap<String, &'static str>,
    /// The words that no claim has, unless they are around a pasted error.
    unknown: BTreeSet<String>,
    /// Whether it has the word "CUDA", which is no term.
    pub says_cuda: bool,
}

impl Question {
    pub fn read(typed: &str) -> Self {
        let text = format!("{typed} ").replace('’', "'").replace("'s ", " ").replace('\'', "");
        let chunks = text.split_whitespace().filter(|chunk| !is_file(chunk));
        let chunks = chunks.map(|chunk| if is_negative(chunk) { "negative" } else { chunk });
        let rest = Vec::from_iter(chunks.flat_map(words));
        let guess = |word: &&str| Some((word.to_string(), correction(word)?));
        let guesses = BTreeMap::from_iter(BTreeSet::from_iter(&rest).into_iter().filter_map(guess));
        let mut rest = Vec::from_iter(rest.iter().map(|word| *guesses.get(*word).unwrap_or(word)));
        let error = errors::take_error(&mut rest);
        let functions = BTreeSet::from_iter(rest.iter().filter_map(|word| function(word)));
        rest.retain(|word| function(word).is_none());
        let says_cuda = text.to_lowercase().contains("cuda");
        let (functions, terms) = (Vec::from_iter(functions), terms(&rest.join(" ")));
        let unknown = rest.iter().filter(|word| error.is_none() && is_unknown(word, &terms));
        let unknown = unknown.map(|word| format!("{word:?}")).collect();
        Self { functions, error, terms, guesses, unknown, says_cuda }
    }

    pub fn has_typo(&self) -> bool {
        self.guesses.keys().any(|word| twin(&word.to_lowercase()).is_none())
    }

    /// Whether any claim has one of the terms.
    pub fn has_known_words(&self) -> bool {
        self.terms.iter().any(index::is_known)
    }

    /// Says which parts of the question no claim covers.
    pub fn gaps(&self) -> Vec<String> {
        let functions = self.functions.iter().filter(|it| Behaviour::of(it).is_empty());
        let mut gaps = Vec::from_iter(functions.map(|function| none_is_about(function)));
        if !self.unknown.is_empty() {
            let some = Vec::from_iter(self.unknown.iter().take(MOST_UNKNOWN).map(String::as_str));
            gaps.push(format!("no claim speaks of {}", some.join(" or ")));
        }
        gaps
    }
}

/// Whether the word tells something, is no part of a phrase of the question, and is in no claim.
fn is_unknown(word: &str, question: &[Term]) -> bool {
    let is_missed =
        |term: &Term| !term.is_common && question.contains(term) && !index::is_known(term);
    terms(word).iter().any(is_missed)
}

/// So that -1 is not error 1.
fn is_negative(chunk: &str) -> bool {
    chunk.parse::<i64>().is_ok_and(|number| number < 0)
}

fn is_file(chunk: &str) -> bool {
    let is_extension = |rest| words(rest).next().is_some_and(|word| EXTENSIONS.contains(&word));
    chunk.split('.').skip(1).any(is_extension)
}

/// The function that a word names, in any case, and with or without `_v2` or `_ptsz`.
fn function(word: &str) -> Option<&'static str> {
    let named = |name| API.iter().map(|it| it.0).find(|it| it.eq_ignore_ascii_case(name));
    named(word).or_else(|| named(word.split_once('_')?.0))
}

/// The names and words that the claims use.
static VOCABULARY: LazyLock<BTreeSet<&str>> = LazyLock::new(|| {
    let names = topics::all().flat_map(mentions).filter(|word| word.starts_with("cuda"));
    let sentences = topics::all().flat_map(|(_, claim)| words(claim.sentence));
    names.chain(sentences).chain(API.iter().map(|(function, _)| *function)).collect()
});

/// What an unknown word was probably meant to be.
fn correction(word: &str) -> Option<&'static str> {
    if word.len() < SHORTEST_TYPO || function(word).is_some() {
        return None;
    }
    let lower = word.to_lowercase();
    twin(&lower).or_else(|| match lower.starts_with("cuda") {
        // `cudaEvent_t` or `cudaErrorInvalidPc` may be right, though no claim has it.
        true if word.contains('_') || errors::message_of(word).is_some() => None,
        true => respell(&lower, 2),
        false if pieces(word).len() > 1 || terms(word).iter().all(index::is_known) => None,
        false => respell(&lower, 1),
    })
}

/// The runtime's function for an older one, or for one of the driver API.
fn twin(lower: &str) -> Option<&'static str> {
    let listed = TWINS.iter().find(|(other, _)| other.eq_ignore_ascii_case(lower));
    listed
        .map(|(_, ours)| *ours)
        .or_else(|| function(&format!("cuda{}", lower.strip_prefix("cu")?)))
}

/// The known word that the fewest edits lead to, if those are at least one and at most `edits`.
fn respell(lower: &str, edits: usize) -> Option<&'static str> {
    let similar = VOCABULARY.iter().filter(|known| known.len().abs_diff(lower.len()) <= edits);
    let similar = similar.filter(|known| known.chars().next() == lower.chars().next());
    let distances = similar.map(|it| (strsim::osa_distance(&it.to_lowercase(), lower), *it));
    let (distance, nearest) = distances.min()?;
    (1..=edits).contains(&distance).then_some(nearest)
}
