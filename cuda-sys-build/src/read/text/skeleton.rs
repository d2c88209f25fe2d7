//! Tells whether an edit has changed only function bodies, comments and spacing.
//!
//! Such an edit changes no declaration in any of nvcc's passes. libclang's reading could not show
//! that, since it skips what is for the device alone. So this compares the text itself.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use clang_sys::{CXCursor_ClassTemplate, CXCursor_ConversionFunction, CXCursor_Destructor};
use nanoserde::{DeBin, SerBin};

use super::lexer::{Lexer, Token};
use crate::read::clang::{Cursor, File, TranslationUnit};
use crate::read::types::spellings;

/// The user's files as they were read, by their real paths.
#[derive(Clone, Default, SerBin, DeBin)]
pub struct Skeleton(HashMap<String, Text>);

#[derive(Clone, SerBin, DeBin)]
struct Text {
    whole: String,
    /// The offset at which each function's declarator ends, and its body may follow.
    declarator_ends: BTreeSet<usize>,
}

type Ends<'u> = HashMap<File<'u>, BTreeSet<usize>>;

impl Skeleton {
    /// `top_level` are the user's declarations and macros.
    pub fn new<'u>(unit: &'u TranslationUnit, top_level: &[Cursor<'u>]) -> Self {
        let mut ends = Ends::new();
        find_ends(top_level, &mut ends);
        let entry = |(file, ends): (File, BTreeSet<usize>)| {
            Some((real_path(file.name().as_ref())?, Text::new(unit.text_of(file), ends)))
        };
        Self(ends.into_iter().filter_map(entry).collect())
    }

    /// Whether this file still has the same declarations. It is false for one that is not known.
    pub fn fits(&self, path: &Path) -> bool {
        let text = real_path(path).and_then(|path| self.0.get(&path));
        text.zip(std::fs::read(path).ok()).is_some_and(|(text, new)| text.fits(&new))
    }
}

fn real_path(path: &Path) -> Option<String> {
    Some(path.canonicalize().ok()?.display().to_string())
}

fn find_ends<'u>(cursors: &[Cursor<'u>], ends: &mut Ends<'u>) {
    for &cursor in cursors {
        let end = cursor.end();
        let Some(of_file) = end.file.map(|file| ends.entry(file).or_default()) else { continue };
        let is_class = spellings::is_record(cursor) || cursor.kind() == CXCursor_ClassTemplate;
        let is_special = matches!(cursor.kind(), CXCursor_Destructor | CXCursor_ConversionFunction);
        if spellings::is_function(cursor) || is_special {
            of_file.insert(end.offset as usize);
        } else if is_class || spellings::is_block(cursor) {
            find_ends(&cursor.children(), ends);
        }
    }
}

impl Text {
    /// What is not UTF-8 is replaced, which moves the offsets after it.
    fn new(bytes: &[u8], ends: BTreeSet<usize>) -> Self {
        let (mut whole, mut declarator_ends, mut start) = (String::new(), BTreeSet::new(), 0);
        for end in ends.into_iter().filter(|end| *end <= bytes.len()) {
            whole += &String::from_utf8_lossy(&bytes[start..end]);
            declarator_ends.insert(whole.len());
            start = end;
        }
        whole += &String::from_utf8_lossy(&bytes[start..]);
        Self { whole, declarator_ends }
    }

    fn fits(&self, new: &[u8]) -> bool {
        let new = String::from_utf8_lossy(new);
        let (mut old, mut new) = (Lexer::new(self.whole.as_bytes()), Lexer::new(new.as_bytes()));
        loop {
            let token = old.next();
            if token != new.next() {
                return false;
            }
            if token.is_none() {
                return true;
            }
            if self.declarator_ends.contains(&(self.whole.len() - old.rest().len()))
                && let Some(rest) = after_body(old.clone()).zip(after_body(new.clone()))
            {
                (old, new) = rest;
            } else if is_at_gap(&old) != is_at_gap(&new) {
                // `#define A (x)` is not `#define A(x)`, and `+ +` is not `++`.
                return false;
            }
        }
    }
}

fn is_at_gap(lexer: &Lexer) -> bool {
    match lexer.rest() {
        [] | [b'/', b'/' | b'*', ..] => true,
        [byte, ..] => byte.is_ascii_whitespace(),
    }
}

/// Skips a function's body, with a constructor's initialisers. `None` if there is none, or if it
/// could have an effect beyond its end.
fn after_body(mut lexer: Lexer) -> Option<Lexer> {
    let mut token = lexer.next()?;
    // A `::` starts the next declaration, after a body that libclang has kept.
    if token == Token::Mark(b':') && !lexer.rest().starts_with(b":") {
        loop {
            lexer = after_initialiser(lexer)?;
            token = lexer.next()?;
            if token != Token::Mark(b',') {
                break;
            }
        }
    }
    if token != Token::Mark(b'{') {
        return None;
    }
    after_closing(lexer, b'{', b'}')
}

/// Skips one such as `count(0)` or `Base<T>{x}`.
fn after_initialiser(mut lexer: Lexer) -> Option<Lexer> {
    loop {
        match lexer.next()? {
            Token::Mark(b'(') => return after_closing(lexer, b'(', b')'),
            Token::Mark(b'{') => return after_closing(lexer, b'{', b'}'),
            Token::Mark(b'#' | b';' | b'}') | Token::Word("_Pragma") => return None,
            _ => {}
        }
    }
}

/// Skips to the end of a bracket that has been opened. `None` if a directive inside could have an
/// effect beyond it: a `#define`, or an `#if` whose branch does not close the brackets that it opens.
fn after_closing(mut lexer: Lexer, open: u8, close: u8) -> Option<Lexer> {
    // `branches` has the depth at each `#if` that is open.
    let (mut depth, mut branches) = (1, Vec::new());
    while depth > 0 {
        match lexer.next()? {
            Token::Mark(mark) if mark == open => depth += 1,
            Token::Mark(mark) if mark == close => depth -= 1,
            Token::Word("_Pragma") if !is_unrolling(lexer.rest()) => return None,
            Token::Mark(b'#') => match lexer.next()? {
                Token::Word("if" | "ifdef" | "ifndef") => branches.push(depth),
                Token::Word("else" | "elif") if branches.last() == Some(&depth) => {}
                Token::Word("endif") if branches.pop() == Some(depth) => {}
                Token::Word("pragma") if is_unrolling(lexer.rest()) => {}
                _ => return None,
            },
            _ => {}
        }
    }
    branches.is_empty().then_some(lexer)
}

/// Whether `pragma` is about the next loop alone, unlike `pack` or `push_macro`.
fn is_unrolling(pragma: &[u8]) -> bool {
    let start = pragma.iter().position(|byte| !b" \t(\"".contains(byte)).unwrap_or(0);
    [&b"unroll"[..], b"nounroll", b"omp "].iter().any(|word| pragma[start..].starts_with(word))
}

#[test]
fn only_bodies_comments_and_spacing_may_change() {
    let old = b"// \xE9\n#define A (x)\nint f() { return 1; }\nstruct S { int a; };";
    let end = old.windows(3).position(|it| it == b"f()").unwrap() + 3;
    let text = Text::new(old, [end].into());
    let fits = |from: &str, to: &str| {
        let new = String::from_utf8_lossy(old).replace(from, to);
        assert_ne!(new.as_bytes(), text.whole.as_bytes());
        text.fits(new.as_bytes())
    };
    for body in [
        "if (a) { return '}'; } // }\n",
        "\n#if A\n{}\n#else\n#ifdef B\n{}\n#endif\n#endif\n",
        "\n#pragma unroll 4\nfor (;;);",
    ] {
        assert!(fits("return 1;", body), "{body}");
    }
    for body in [
        "} struct T {",
        "\n#define a b\n",
        "\n#include \"x.h\"\n",
        "\n#pragma pack(1)\n",
        "_Pragma(\"pack(1)\")",
        "\n#if A\n{\n#endif\n} struct T {\n#if A\n}\n#endif\n",
        "\n#if A\n",
        "{",
    ] {
        assert!(!fits("return 1;", body), "{body}");
    }
    assert!(fits("struct S", "/* An S. */\r\n\r\nstruct   S") && fits("};", "}; // End."));
    assert!(!fits("int a", "long a") && !fits("A (x)", "A(x)") && !fits("};", "}; int b;"));
}

#[test]
fn initialisers_belong_to_the_body() {
    let text = Text::new(b"struct S { S() : a(1), B<T>{2} { f(); } int a; };", [14].into());
    let fits =
        |definition: &str| text.fits(format!("struct S {{ S() {definition} int a; }};").as_bytes());
    assert!(fits(": a(1), B<T>{2} { g(); }") && fits(": a{(3)} {}") && fits("{}"));
    for definition in
        [": a(1) {} int b;", ": a(1);", ": a(\n#define a b\n) {}", ":\n#undef X\na(1) {}"]
    {
        assert!(!fits(definition), "{definition}");
    }

    let text = Text::new(b"auto f() { } ::T constexpr g() { return 1; }", [12].into());
    assert!(!text.fits(b"auto f() { } ::T constexpr g() { return 2; }"));
}
