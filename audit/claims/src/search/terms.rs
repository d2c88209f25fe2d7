//! Turns a claim or a question into the terms by which the two are compared.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};

/// Words that say nothing of what is asked, outside the phrases of `synonyms.txt`.
const FILLERS: &str = "\
    a about actually also am an and any anyone api are arent as at be because been being but by \
    can cannot cant could cuda did didnt do does doesnt doing dont each even ever exactly explain \
    for from get gets getting give gives go going got had happen happens has have hello help here \
    hi how i if im in into is isnt it its ive just know like make makes may me mean means might \
    must my no not nvidia of ok okay on only or our please possible question really say says see \
    seems should so some something still such than thank thanks that the their them then there \
    these they this those to too try trying use used uses using versus very vs want was way we \
    were what whats when where whether which who why will with wont would yet you your";

/// Words that may be in any question, whatever it is about. Any inflection matches.
const COMMON: &str = "\
    after afterwards all allow already always another answer anything appear application available \
    back bad before behave behavior behaviour best better between both bug call case cause code \
    come continue correct difference different during either else every everything example expect \
    few find fine fix function give gone good guarantee imply inside instead issue keep know legal \
    less let little long look lot many matter more most much necessary need never new next nothing \
    now off often once one other out over own problem program proper put reason require respect \
    result return right run safe same second separate several multiple show simple single soon start strange support \
    sure take tell thing through two under until up value very weird well while within without \
    work wrong";

/// A word, or a phrase of `synonyms.txt`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Term {
    /// The stems of its words, joined by `-`.
    pub spelling: String,
    /// Its groups of synonyms, each named by its first member. With none, its own spelling.
    pub meanings: Vec<String>,
    /// Whether it may be in any question, and so tells little.
    pub is_common: bool,
}

/// The meanings of each spelling.
static SYNONYMS: LazyLock<HashMap<String, Vec<String>>> = LazyLock::new(|| {
    let mut synonyms: HashMap<String, Vec<String>> = HashMap::new();
    let lines = include_str!("synonyms.txt").lines();
    for line in lines.filter(|line| !line.starts_with('#') && !line.is_empty()) {
        let spell = |phrase| Vec::from_iter(pieces(phrase).iter().map(|it| stem(it))).join("-");
        let spellings = Vec::from_iter(line.split(',').map(spell));
        for spelling in &spellings {
            synonyms.entry(spelling.clone()).or_default().push(spellings[0].clone());
        }
    }
    synonyms
});

const LONGEST_PHRASE: usize = 4;

pub fn terms(text: &str) -> Vec<Term> {
    let words = pieces(text);
    let stems = Vec::from_iter(words.iter().map(|word| stem(word)));
    let (mut terms, mut start) = (Vec::new(), 0);
    while start < words.len() {
        let is_listed = |end: &usize| SYNONYMS.contains_key(&stems[start..*end].join("-"));
        let phrase_end = (start + 2..=words.len().min(start + LONGEST_PHRASE)).rfind(is_listed);
        let end = phrase_end.unwrap_or(start + 1);
        if phrase_end.is_some() || !is_filler(&words[start]) {
            let spelling = stems[start..end].join("-");
            let meanings = SYNONYMS.get(&spelling).cloned().unwrap_or(vec![spelling.clone()]);
            terms.push(Term { is_common: is_common(&spelling), spelling, meanings });
        }
        start = end;
    }
    terms
}

fn is_common(spelling: &str) -> bool {
    static STEMS: LazyLock<HashSet<String>> =
        LazyLock::new(|| pieces(COMMON).iter().map(|word| stem(word)).collect());
    // Any question may speak of a "CUDA call" or an "API function".
    STEMS.contains(spelling) || spelling.split('-').any(|word| ["cuda", "api"].contains(&word))
}

fn is_filler(word: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| FILLERS.split(' ').collect());
    // A single letter stands for something in an example.
    WORDS.contains(word) || (word.len() == 1 && !"xyz0123456789".contains(word))
}

/// The words in lower case, with `cudaMemcpy2DAsync` and `48KB` taken apart.
pub fn pieces(text: &str) -> Vec<String> {
    let letters = Vec::from_iter(text.chars().filter(|c| !"'’".contains(*c)));
    let mut spaced = String::new();
    for (place, &letter) in letters.iter().enumerate() {
        spaced.extend(starts_word(&letters[..place], letter, &letters[place + 1..]).then_some(' '));
        spaced.push(if letter.is_alphanumeric() { letter } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

/// Whether a new word starts at this letter of a name, between the letters before and after it.
fn starts_word(before: &[char], letter: char, after: &[char]) -> bool {
    let previous = before.last().unwrap_or(&' ');
    let small_letters_after = after.iter().take_while(|c| c.is_lowercase()).count();
    match letter {
        _ if letter.is_numeric() => previous.is_lowercase() && after.first() == Some(&'D'),
        _ if previous.is_numeric() => !letter.eq_ignore_ascii_case(&'d'),
        // Not the B of `KiB`.
        _ if previous.is_lowercase() => {
            letter.is_uppercase() && after.first().is_some_and(|c| c.is_alphabetic())
        }
        // The B of `PCIBus`, but not the U of `GPUs`.
        _ => letter.is_uppercase() && small_letters_after > 1,
    }
}

fn stem(word: &str) -> String {
    // The stemmer knows "-ize", and the claims are written with "-ise".
    let british = ["ise", "ised", "ises", "ising", "isation", "isations"].iter();
    let mut american = british.filter_map(|ending| {
        word.strip_suffix(ending).map(|start| format!("{start}iz{}", &ending[2..]))
    });
    Stemmer::create(Algorithm::English).stem(american.next().as_deref().unwrap_or(word)).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_sizes_are_taken_apart() {
        let found = pieces("cudaMemcpy2DAsync isn’t 48KB, 64 MiB or L2 on GPUs: Get_PCIBus");
        assert_eq!(
            found.join(" "),
            "cuda memcpy 2d async isnt 48 kb 64 mib or l2 on gpus get pci bus"
        );
    }

    #[test]
    fn spellings_and_synonyms_meet() {
        let meanings =
            |text| Vec::from_iter(terms(text).into_iter().map(|it| it.meanings[0].clone()));
        assert_eq!(meanings("is it initialised"), meanings("initialization"));
        assert_eq!(meanings("the NULL stream synchronises"), meanings("stream 0 waits"));
        assert_ne!(meanings("threads per block"), meanings("threads wait"));
    }

    #[test]
    fn no_phrase_is_too_long_to_be_found() {
        assert!(SYNONYMS.keys().all(|phrase| phrase.split('-').count() <= LONGEST_PHRASE));
    }
}
