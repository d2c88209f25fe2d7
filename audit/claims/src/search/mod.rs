//! Finds the claims that answer a question.
//!
//! A name is looked up. Any other text becomes a `Question`, which is the functions and the error
//! that it names and the `terms` of its other words, and `rank` scores each claim for that.

mod errors;
mod facts;
mod functions;
mod index;
mod question;
mod rank;
mod terms;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use cuda_sys::cudaError_t;
pub use errors::{Evidence, message, showing};
pub use facts::words;
use facts::{matching, mentions, none_is_about, observed};
pub use functions::{Behaviour, Prototype, is_danger_of};
pub use question::Question;
pub use rank::Ranking;

use crate::Result;
use crate::topics::{self, Entry, Warning};

/// What was found for the text that a user typed. It has at least one claim.
pub enum Answer {
    Claim(Entry),
    /// All the claims of a topic, or that have a part of a name.
    Group(Vec<Entry>),
    /// The claims that use an enumerator, a type or a family of functions, the most telling first.
    Users(Vec<Entry>),
    Function(&'static str),
    Error(cudaError_t),
    Ranked(Question, Ranking),
}

impl Answer {
    /// The claims whose probes `audit run` runs. The result is never empty.
    pub fn into_selection(self) -> Vec<Entry> {
        match self {
            Self::Claim(entry) => vec![entry],
            Self::Group(entries) | Self::Users(entries) => entries,
            Self::Function(function) => matching(|(_, claim)| claim.functions.contains(&function)),
            Self::Error(status) | Self::Ranked(Question { error: Some(status), .. }, _) => {
                showing(&format!("{status:?}"))
            }
            Self::Ranked(_, ranking) => ranking.best().into(),
        }
    }
}

/// The claims that a filter selects. The result is never empty.
pub fn select(typed: &str) -> Result<Vec<Entry>> {
    filter(typed).map(Answer::into_selection)
}

/// Reads the filter of `audit run`. Unlike a question, it may be any part of a name or a sentence.
pub fn filter(typed: &str) -> Result<Answer> {
    if let Some(answer) = by_name(typed).or_else(|| by_part_of_name(typed)) {
        return Ok(answer);
    }
    let Question { functions, error, .. } = Question::read(typed);
    let is_plain = functions.is_empty() && error.is_none() && !is_identifier(typed);
    by_part_of_text(typed).filter(|_| is_plain).map_or_else(|| find(typed), Ok)
}

pub fn find(typed: &str) -> Result<Answer> {
    let is_like_a_name = typed.contains(['_', '/']) && typed.contains(char::is_alphabetic);
    let by_part = || by_part_of_name(typed).filter(|_| is_like_a_name);
    if let Some(answer) = by_name(typed).or_else(by_part) {
        return Ok(answer);
    }
    let question = Question::read(typed);
    let Question { functions, error, terms, guesses, .. } = &question;
    match (functions.as_slice(), *error) {
        (_, Some(status)) if showing(&format!("{status:?}")).is_empty() => {
            return Err(none_shows(status));
        }
        // With nothing else to go by, a misspelt name gets suggestions.
        _ if is_identifier(typed) && question.has_typo() => return by_identifier(typed),
        ([], Some(status)) if !question.has_known_words() && guesses.is_empty() => {
            return Ok(Answer::Error(status));
        }
        ([function], None) if terms.is_empty() && guesses.is_empty() => {
            return by_function(function);
        }
        ([], None) if is_identifier(typed) => {
            return by_identifier(typed).or_else(|error| by_words_within(question).ok_or(error));
        }
        _ => {}
    }
    let ranking = Ranking::of(&question).ok_or_else(|| no_match(typed))?;
    Ok(Answer::Ranked(question, ranking))
}

/// A claim, a topic, one of the two lists, or a function that has claims.
fn by_name(typed: &str) -> Option<Answer> {
    let wanted = simplify(typed);
    // Names are unique, so `topic/name` still finds a claim that has moved to another topic.
    let name = wanted.split_once('/').map_or(wanted.as_str(), |(_, name)| name);
    let mut functions = topics::all().flat_map(|(_, claim)| claim.functions);
    let function = functions.find(|function| function.eq_ignore_ascii_case(&wanted));
    (topics::all().find(|(_, claim)| claim.name == name).map(Answer::Claim))
        .or_else(|| function.map(|function| Answer::Function(function)))
        .or_else(|| match &*wanted {
            "contradictions" => group(|(_, claim)| claim.basis.contradicts()),
            "surprises" => group(|(_, claim)| claim.warning == Warning::Surprise),
            _ => group(|(topic, _)| topic == wanted),
        })
}

fn by_part_of_name(typed: &str) -> Option<Answer> {
    // The 2 in a name such as `copies_in_2d` is not error 2.
    let wanted = Some(simplify(typed)).filter(|wanted| wanted.parse::<u32>().is_err())?;
    group(|(topic, claim)| format!("{topic}/{}", claim.name).contains(&wanted))
}

/// The claims that have this one word anywhere in their sentence or in a function's name.
fn by_part_of_text(typed: &str) -> Option<Answer> {
    let wanted = Some(simplify(typed)).filter(|_| words(typed).count() == 1)?;
    let has = |text: &str| text.to_lowercase().contains(&wanted);
    group(|(_, claim)| has(claim.sentence) || claim.functions.iter().any(|it| has(it)))
}

fn by_function(function: &'static str) -> Result<Answer> {
    match Behaviour::of(function).is_empty() {
        false => Ok(Answer::Function(function)),
        true => Err(format!("{}\n{}", none_is_about(function), nearest(function))),
    }
}

/// The claims that use an enumerator, a type or an environment variable. Failing that, those that
/// have a name which starts so, as with `cudaMemPool`.
fn by_identifier(typed: &str) -> Result<Answer> {
    let wanted = words(typed).next().unwrap_or_default().to_lowercase();
    let starts = |word: &str| word.to_lowercase().starts_with(&wanted);
    let mut users = matching(|entry| mentions(entry).any(|it| it.eq_ignore_ascii_case(&wanted)));
    if users.is_empty() {
        users = matching(|(_, claim)| {
            claim.functions.iter().copied().chain(words(claim.sentence)).any(starts)
        });
    }
    users.sort_by_key(|(_, claim)| !words(claim.sentence).any(starts));
    if users.is_empty() { Err(no_match(typed)) } else { Ok(Answer::Users(users)) }
}

/// For a name that no claim spells out, such as `cudaStreamNonBlocking`. This is always a guess.
fn by_words_within(question: Question) -> Option<Answer> {
    let has_every_word = question.terms.iter().all(index::is_known);
    let mut ranking = Ranking::of(&question).filter(|_| has_every_word)?;
    ranking.is_weak = true;
    Some(Answer::Ranked(question, ranking))
}

/// Whether the text is one name of CUDA's, and nothing else.
fn is_identifier(typed: &str) -> bool {
    let is_name = |word: &str| word.len() > "cuda".len() && word.to_lowercase().starts_with("cuda");
    matches!(Vec::from_iter(words(typed))[..], [word] if is_name(word))
}

fn group(test: impl Fn(Entry) -> bool) -> Option<Answer> {
    Some(matching(test)).filter(|entries| !entries.is_empty()).map(Answer::Group)
}

fn simplify(name: &str) -> String {
    let is_around = |c: char| c.is_whitespace() || "`\"'“”‘’?.:".contains(c);
    name.trim_matches(is_around).trim_end_matches("()").to_lowercase().replace(['-', ' '], "_")
}

fn none_shows(status: cudaError_t) -> String {
    format!(
        "no claim shows {status:?} ({})\n\
         help: `cargo doc -p cuda-sys` has NVIDIA's description, and `audit trace` the driver's reason",
        status.0
    )
}

fn no_match(typed: &str) -> String {
    let help = match words(typed).count() {
        1 => nearest(typed),
        _ => {
            "help: name a function or an error of the CUDA runtime; `audit list` prints all".into()
        }
    };
    format!("no function, topic, claim or error matches {typed:?}\n{help}")
}

fn nearest(typed: &str) -> String {
    let wanted = simplify(typed);
    let keys = |(topic, claim): Entry| {
        [topic, claim.name].into_iter().chain(claim.functions.iter().copied())
    };
    let errors = topics::all().flat_map(observed).filter(|word| word.starts_with("cudaError"));
    let mut near =
        Vec::from_iter(topics::all().flat_map(keys).chain(errors).collect::<BTreeSet<_>>());
    let distance = |key: &str| {
        strsim::levenshtein(
            simplify(key).trim_start_matches("cuda"),
            wanted.trim_start_matches("cuda"),
        )
    };
    near.sort_by_cached_key(|key| (!simplify(key).contains(&wanted), distance(key)));
    format!("help: the nearest are {}; `audit list` prints all", near[..3].join(", "))
}
