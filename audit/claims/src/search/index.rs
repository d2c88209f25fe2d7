//! Scores a term in each claim by BM25, so that a rare term counts most.

use std::sync::LazyLock;

use bm25::{EmbedderBuilder, Embedding, Scorer, TokenEmbedder, TokenEmbedding, Tokenizer};

use super::terms::{Term, terms};
use crate::topics;

/// The part of a term's score that needs the same word, and not only a synonym.
const SAME_SPELLING: f32 = 0.3;
/// BM25's `b`. A longer sentence is seldom less to the point, so this is below the usual 0.75.
const LENGTH_PENALTY: f32 = 0.4;

/// A number for each claim, in the order of `topics::all`.
pub type Scores = Vec<f32>;

static CLAIMS: LazyLock<Index> = LazyLock::new(Index::new);

pub fn score(term: &Term) -> Scores {
    CLAIMS.term(term)
}

/// Whether any claim has the term or a synonym.
pub fn is_known(term: &Term) -> bool {
    score(term).iter().any(|score| *score > 0.0)
}

/// The claims, by the spellings and the meanings of their terms.
struct Index(Scorer<usize, u64>);

impl Index {
    fn new() -> Self {
        let texts = topics::all()
            .map(|(topic, claim)| format!("{topic} {} {}", claim.name, claim.sentence));
        let documents = Vec::from_iter(texts.map(|text| tokens(&terms(&text))));
        let corpus = Vec::from_iter(documents.iter().map(String::as_str));
        let embedder = EmbedderBuilder::<u64, _>::with_tokenizer_and_fit_to_corpus(Spaces, &corpus);
        let (embedder, mut scorer) = (embedder.b(LENGTH_PENALTY).build(), Scorer::new());
        for (number, document) in corpus.iter().enumerate() {
            scorer.upsert(&number, embedder.embed(document));
        }
        Self(scorer)
    }

    fn term(&self, term: &Term) -> Scores {
        let meanings = Vec::from_iter(term.meanings.iter().map(|meaning| self.token(meaning)));
        let score = |(number, spelt): (usize, f32)| {
            let meant = meanings.iter().map(|scores| scores[number]).fold(0.0, f32::max);
            SAME_SPELLING * spelt + (1.0 - SAME_SPELLING) * meant
        };
        self.token(&spelling(term)).into_iter().enumerate().map(score).collect()
    }

    fn token(&self, token: &str) -> Scores {
        let query = Embedding(vec![TokenEmbedding { index: u64::embed(token), value: 1.0 }]);
        let mut scores = vec![0.0; topics::all().count()];
        self.0.matches(&query).into_iter().for_each(|found| scores[found.id] = found.score);
        scores
    }
}

fn tokens(terms: &[Term]) -> String {
    let meanings = terms.iter().flat_map(|term| term.meanings.clone());
    Vec::from_iter(terms.iter().map(spelling).chain(meanings)).join(" ")
}

fn spelling(term: &Term) -> String {
    format!("={}", term.spelling)
}

/// Splits what `tokens` has joined.
struct Spaces;

impl Tokenizer for Spaces {
    fn tokenize(&self, text: &str) -> Vec<String> {
        text.split_whitespace().map(String::from).collect()
    }
}
