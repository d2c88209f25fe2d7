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

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct NameUse<'t> {
    pub name: &'t str,
    /// It follows `.` or `->`.
    pub is_member: bool,
    /// It is in a directive such as `#ifdef`.
    pub is_tested: bool,
}

/// The names that are not `locals`, and are not declared in the code. When in doubt, a name counts.
pub fn uses<'t>(tokens: &[Token<'t>], locals: &[String]) -> Vec<NameUse<'t>> {
    let (mut uses, mut is_tested) = (Vec::new(), false);
    // The local names of each block that is open.
    let mut blocks: Vec<Vec<&str>> = vec![locals.iter().map(String::as_str).collect()];
    for (at, token) in tokens.iter().enumerate() {
        let (before, after) = (&tokens[..at], &tokens[at + 1..]);
        match *token {
            Mark(mark @ (b'#' | b'\n')) => is_tested = mark == b'#',
            Mark(b'{') => blocks.push(Vec::new()),
            Mark(b'}') if blocks.len() > 1 => drop(blocks.pop()),
            Word(name) if is_declared(before, after) => {
                blocks.last_mut().expect("the first stays").push(name);
            }
            Word(name) => {
                let is_member = matches!(before, [.., Mark(b'.')] | [.., Mark(b'-'), Mark(b'>')]);
                let is_qualified = is_member || matches!(before, [.., Mark(b':'), Mark(b':')]);
                if is_qualified || !blocks.iter().any(|block| block.contains(&name)) {
                    uses.push(NameUse { name, is_member, is_tested });
                }
            }
            _ => {}
        }
    }
    uses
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

/// The first variable that the code declares `static` or `thread_local`, and that can change.
pub fn static_local<'t>(tokens: &[Token<'t>]) -> Option<&'t str> {
    let ends_head = |token: &Token| matches!(token, Mark(b';' | b'=' | b'(' | b'[' | b'{' | b'}'));
    tokens.split(ends_head).find_map(|head| {
        let has = |words: &[&str], part: &[Token]| {
            part.iter().any(|it| matches!(it, Word(word) if words.contains(word)))
        };
        // In `const char *text`, the `const` is not the variable's.
        let own = head.rsplit(|token| *token == Mark(b'*')).next()?;
        let is_fixed = has(&["const"], own) || has(&["constexpr", "__shared__"], head);
        match head.last()? {
            Word(name) if has(&["static", "thread_local", "__thread"], head) && !is_fixed => {
                Some(*name)
            }
            _ => None,
        }
    })
}

#[test]
fn locals_members_and_parameters_are_not_free() {
    let text = b"{ { int n = a; float *q; q[n] = p.m * b; }\n#endif\nc = 1; static const char *last; return n + ::p; }";
    let tokens: Vec<Token> = super::lexer::Lexer::new(text).collect();
    let free = uses(&tokens, &["p".to_owned()])
        .into_iter()
        .filter(|it| !it.is_member && it.name.len() == 1);
    assert_eq!(free.map(|it| it.name).collect::<Vec<_>>(), ["a", "b", "c", "n", "p"]);
    assert_eq!(static_local(&tokens), Some("last"));
}
