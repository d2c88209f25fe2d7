//! What can be told from a macro's text alone.

use std::collections::{HashMap, HashSet};

use crate::model::words;

/// The replacement of each of the user's macros, as tokens.
pub type Replacements = HashMap<String, Vec<String>>;

/// Whether a replacement can be put into a question as one expression or type, and has one meaning
/// wherever it is used.
pub fn can_be_asked_about(name: &str, tokens: &[String], all: &Replacements) -> bool {
    is_self_contained(tokens, all, &mut HashSet::from([name])) && !has_bare_comma(tokens)
}

/// `seen` are the macros that need no second look.
fn is_self_contained<'a>(
    tokens: &'a [String],
    all: &'a Replacements,
    seen: &mut HashSet<&'a str>,
) -> bool {
    let mut open = Vec::new();
    let are_harmless = tokens.iter().all(|token| match token.as_str() {
        ";" | "#" | "_Pragma" | "struct" | "class" | "union" | "enum" => false,
        "__COUNTER__" | "__LINE__" | "__FILE__" => false,
        bracket @ ("(" | "[" | "{") => {
            open.push(bracket);
            true
        }
        ")" => open.pop() == Some("("),
        "]" => open.pop() == Some("["),
        "}" => open.pop() == Some("{"),
        text if text.starts_with(['"', '\'']) => text.len() > 1 && text.ends_with(['"', '\'']),
        name => match all.get(name) {
            Some(inner) if seen.insert(name) => is_self_contained(inner, all, seen),
            _ => true,
        },
    });
    are_harmless && open.is_empty()
}

/// `#define SIZE 4, 4` is a list, though in parentheses it would be a 4.
fn has_bare_comma(tokens: &[String]) -> bool {
    let mut depth = 0;
    tokens.iter().any(|token| {
        depth += i32::from(["(", "{", "[", "<"].contains(&token.as_str()));
        depth -= i32::from([")", "}", "]", ">"].contains(&token.as_str()));
        token == "," && depth <= 0
    })
}

/// The other macros that the expansion of `name` goes through.
pub fn parts<'a>(name: &'a str, all: &'a Replacements) -> Vec<&'a str> {
    let (mut found, mut next) = (vec![name], 0);
    while let Some(tokens) = found.get(next).and_then(|name| all.get(*name)) {
        for token in tokens.iter().filter(|token| all.contains_key(*token)) {
            found.extend((!found.contains(&token.as_str())).then_some(token.as_str()));
        }
        next += 1;
    }
    found.split_off(1)
}

/// The same, unless `##` puts names together there. Those may be any macro's.
pub fn possible_parts<'a>(name: &'a str, all: &'a Replacements) -> Vec<&'a str> {
    let certain = parts(name, all);
    let pastes = |part: &&str| all.get(*part).is_some_and(|text| text.iter().any(|it| it == "##"));
    if pastes(&name) || certain.iter().any(pastes) {
        return all.keys().map(String::as_str).collect();
    }
    certain
}

pub fn depends_on_time(tokens: &[String]) -> bool {
    tokens.iter().any(|token| token == "__DATE__" || token == "__TIME__")
}

/// Whether an expansion is one character, or numbers with arithmetic between them.
pub fn is_literal_arithmetic(expansion: &str) -> bool {
    let text = expansion.trim_matches(['(', ')', ' ']);
    let is_character = text.starts_with('\'') && text.ends_with('\'');
    let operators = text.replace("<<", "").replace(">>", "").replace("&&", "!").replace("||", "!");
    // The `f` of `1.f` is a word of its own.
    let is_number = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_digit()) || word.chars().all(|c| "fFlL".contains(c))
    };
    is_character
        || words(text).all(is_number) && !operators.contains(['<', '>', '=', '!', '?', '\''])
}

/// Whether an `unsigned long` with this expansion is meant as a `size_t`.
pub fn mentions_size(expansion: &str) -> bool {
    const SIZES: [&str; 4] = ["sizeof", "alignof", "size_t", "__builtin_offsetof"];
    words(expansion).any(|word| SIZES.contains(&word))
}
