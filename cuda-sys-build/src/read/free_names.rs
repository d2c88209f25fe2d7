//! The names in a piece of code that it does not declare itself.

use super::lexer::Token::{self, Mark, Word};

/// A word after one of these is not being declared.
const BEFORE_USES: [&str; 21] = [
    "case",
    "class",
    "const",
    "constexpr",
    "defined",
    "delete",
    "do",
    "elif",
    "else",
    "enum",
    "if",
    "ifdef",
    "ifndef",
    "new",
    "return",
    "sizeof",
    "static",
    "struct",
    "throw",
    "typename",
    "union",
];

/// Words that only a type ends with, so that `float *p` is no product.
const TYPES: [&str; 11] = [
    "auto", "bool", "char", "double", "float", "int", "long", "short", "size_t", "unsigned", "void",
];

/// When in doubt, a name counts as free.
pub fn free_names<'t>(tokens: &[Token<'t>], parameters: &[String]) -> Vec<&'t str> {
    let mut free = Vec::new();
    // The local names of each block that is open.
    let mut blocks: Vec<Vec<&str>> = vec![parameters.iter().map(String::as_str).collect()];
    for (at, token) in tokens.iter().enumerate() {
        let (before, after) = (&tokens[..at], &tokens[at + 1..]);
        match *token {
            Mark(b'{') => blocks.push(Vec::new()),
            Mark(b'}') if blocks.len() > 1 => drop(blocks.pop()),
            Word(_) if matches!(before, [.., Mark(b'.')] | [.., Mark(b'-'), Mark(b'>')]) => {}
            Word(name) if is_declared(before, after) => {
                blocks.last_mut().expect("the first stays").push(name);
            }
            Word(name) => {
                let is_qualified = matches!(before, [.., Mark(b':'), Mark(b':')]);
                if is_qualified || !blocks.iter().any(|block| block.contains(&name)) {
                    free.push(name);
                }
            }
            _ => {}
        }
    }
    free
}

/// Whether the word between these tokens is the name in a declaration such as `int n = 1;`.
fn is_declared(before: &[Token], after: &[Token]) -> bool {
    let follows_type = match before {
        [.., Word(ty)] => !BEFORE_USES.contains(ty),
        [.., Word(ty), Mark(b'*' | b'&')] => TYPES.contains(ty),
        _ => false,
    };
    follows_type && matches!(after, [Mark(b'=' | b';' | b',' | b'[' | b')'), ..])
}

/// The first variable that the code declares `static`, and that can change.
pub fn static_local<'t>(tokens: &[Token<'t>]) -> Option<&'t str> {
    let heads =
        tokens.split(|token| matches!(token, Mark(b';' | b'=' | b'(' | b'[' | b'{' | b'}')));
    heads.filter(|head| head.contains(&Word("static"))).find_map(|head| {
        let is_fixed = |token: &Token| matches!(token, Word("const" | "constexpr" | "__shared__"));
        match head.last() {
            Some(Word(name)) if !head.iter().any(is_fixed) => Some(*name),
            _ => None,
        }
    })
}

#[test]
fn locals_members_and_parameters_are_not_free() {
    let text = b"{ { int n = a; float *q; q[n] = p.m * b; } static long calls; return n + ::p; }";
    let tokens: Vec<Token> = super::lexer::Lexer::new(text).collect();
    let mut free = free_names(&tokens, &["p".to_owned()]);
    free.retain(|name| name.len() == 1);
    assert_eq!((free, static_local(&tokens)), (vec!["a", "b", "n", "p"], Some("calls")));
}
