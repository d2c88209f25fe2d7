//! Gives each probe a mark: a hash of its code, by which a record notices that the code has changed.
//!
//! It covers the probe's tokens and those of each definition that they name, directly or not, in
//! the probe's own file, in `src/probe` or in `kernels`. The tokens are read from the files, so the
//! compiler's version plays no part. Stored records hold marks: a change here makes them all differ.

// The tests call only part of this file.
#![cfg_attr(test, allow(dead_code))]

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;
use syn::Item;

/// Code as a list of tokens, without its layout.
type Words = Vec<String>;

/// The code of each name. A type has its own definition and its `impl`s.
type Definitions = BTreeMap<String, Words>;

/// The item `MARKS`, which has each claim's name and mark.
pub fn generate() -> String {
    let mut shared = Definitions::new();
    texts("src/probe").iter().for_each(|text| define_rust(text, &mut shared));
    texts("kernels").iter().for_each(|text| define_cuda(text, &mut shared));
    let marks = Vec::from_iter(texts("src/topics").iter().flat_map(|text| marks(text, &shared)));
    format!("pub const MARKS: &[(&str, &str)] = &{marks:?};")
}

/// The source files of a folder, in the order of their names.
fn texts(folder: &str) -> Vec<String> {
    println!("cargo::rerun-if-changed={folder}");
    let entries = fs::read_dir(folder).expect("a folder of this package").flatten();
    let mut paths = Vec::from_iter(entries.map(|entry| entry.path()));
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "rs" || ending == "cu"));
    paths.sort();
    // An editor's lock file may have such a name too, and be unreadable.
    paths.iter().flat_map(fs::read_to_string).collect()
}

/// The mark of each claim in a topic's file, by the claim's name.
fn marks(topic: &str, shared: &Definitions) -> BTreeMap<String, String> {
    let mut definitions = shared.clone();
    define_rust(topic, &mut definitions);
    let mut marks = BTreeMap::new();
    for item in items(topic) {
        let Item::Const(list) = item else { continue };
        let syn::Expr::Reference(reference) = *list.expr else { continue };
        let syn::Expr::Array(array) = *reference.expr else { continue };
        for element in array.elems {
            let syn::Expr::Macro(claim) = element else { continue };
            if let [name, .., probe] = &Vec::from_iter(claim.mac.tokens)[..] {
                marks.insert(name.to_string(), mark(words([probe.clone()]), &definitions));
            }
        }
    }
    marks
}

fn mark(probe: Words, definitions: &Definitions) -> String {
    let (mut used, mut unread) = (BTreeSet::new(), Vec::from_iter(&probe));
    while let Some(word) = unread.pop() {
        if let Some(code) = definitions.get(word)
            && used.insert(word)
        {
            unread.extend(code);
        }
    }
    let code = probe.iter().chain(used.into_iter().flat_map(|name| &definitions[name]));
    let text = Vec::from_iter(code.map(String::as_str)).join(" ");
    format!("{:016x}", twox_hash::XxHash64::oneshot(0, text.as_bytes()))
}

/// A file with a syntax error has no items here, so that rustc gets to report it.
fn items(text: &str) -> Vec<Item> {
    syn::parse_file(&text.replace("\r\n", "\n")).map(|file| file.items).unwrap_or_default()
}

fn define_rust(text: &str, definitions: &mut Definitions) {
    for item in items(text) {
        let name = match &item {
            Item::Const(item) => item.ident.to_string(),
            Item::Enum(item) => item.ident.to_string(),
            Item::Fn(item) => item.sig.ident.to_string(),
            Item::Impl(item) => item.self_ty.to_token_stream().to_string(),
            Item::Macro(syn::ItemMacro { ident: Some(name), .. }) => name.to_string(),
            Item::Static(item) => item.ident.to_string(),
            Item::Struct(item) => item.ident.to_string(),
            Item::Type(item) => item.ident.to_string(),
            _ => continue,
        };
        definitions.entry(name).or_default().extend(words(item.to_token_stream()));
    }
}

/// Rust's lexer serves for the plain C++ of the kernels. A file's `#` lines count for all of it.
fn define_cuda(text: &str, definitions: &mut Definitions) {
    // A pragma belongs to the function that it is in.
    let (directives, code): (Vec<&str>, Vec<&str>) = text
        .lines()
        .partition(|line| line.trim_start().starts_with('#') && !line.contains("pragma"));
    let lex = |lines: &[&str]| -> TokenStream {
        lines.join("\n").parse().expect("the kernels use only tokens that Rust has too")
    };
    for declaration in declarations(lex(&code)) {
        if let Some(name) = declared_name(&declaration) {
            let code = words(lex(&directives).into_iter().chain(declaration));
            definitions.entry(name).or_default().extend(code);
        }
    }
}

/// The declarations of C++, with those in an `extern "C"` block.
fn declarations(tokens: TokenStream) -> Vec<Vec<TokenTree>> {
    let (mut found, mut current) = (Vec::new(), Vec::new());
    for token in tokens {
        let body = group(&token, Delimiter::Brace);
        if let (Some(block), Some(TokenTree::Literal(_))) = (&body, current.last()) {
            found.extend(declarations(block.clone()));
            current.clear();
            continue;
        }
        let is_last = body.is_some() || is(&token, ';');
        current.push(token);
        if is_last {
            found.push(std::mem::take(&mut current));
        }
    }
    found
}

/// The last identifier outside all brackets, and before any initialiser.
fn declared_name(declaration: &[TokenTree]) -> Option<String> {
    let head = declaration.iter().take_while(|token| !is(token, '='));
    head.filter(|token| matches!(token, TokenTree::Ident(_))).last().map(ToString::to_string)
}

/// Leaves out doc comments, and what rustfmt adds when it breaks a line: a list's last comma, and
/// braces around the one expression of a closure or a match arm.
fn words(tokens: impl IntoIterator<Item = TokenTree>) -> Words {
    let (mut found, mut tokens) = (Words::new(), tokens.into_iter().peekable());
    while let Some(token) = tokens.next() {
        if is(&token, '#') && tokens.next_if(is_doc_attribute).is_some() {
            continue;
        }
        let is_arm = found.ends_with(&["=", ">"].map(str::to_owned));
        let is_closure = found.last().is_some_and(|word| word == "|");
        match (lone_expression(&token), &token) {
            (Some(expression), _) if is_closure || is_arm => {
                found.extend(words(expression));
                found.extend(is_arm.then(|| ",".to_owned()));
            }
            (_, TokenTree::Group(group)) => {
                let [open, close] = match group.delimiter() {
                    Delimiter::Brace => ["{", "}"],
                    Delimiter::Bracket => ["[", "]"],
                    Delimiter::Parenthesis | Delimiter::None => ["(", ")"],
                };
                found.push(open.to_owned());
                found.extend(words(group.stream()));
                found.push(close.to_owned());
            }
            _ if is(&token, ',') && tokens.peek().is_some_and(|next| is(next, '>')) => {}
            _ => found.push(token.to_string()),
        }
    }
    found.pop_if(|last| last == ",");
    found
}

/// The content of braces that have no statement.
fn lone_expression(token: &TokenTree) -> Option<TokenStream> {
    group(token, Delimiter::Brace)
        .filter(|inside| !inside.clone().into_iter().any(|it| is(&it, ';')))
}

fn is_doc_attribute(token: &TokenTree) -> bool {
    let first = group(token, Delimiter::Bracket).and_then(|inside| inside.into_iter().next());
    first.is_some_and(|word| word.to_string() == "doc")
}

/// What is between these delimiters, if the token is such a group.
fn group(token: &TokenTree, delimiter: Delimiter) -> Option<TokenStream> {
    match token {
        TokenTree::Group(group) if group.delimiter() == delimiter => Some(group.stream()),
        _ => None,
    }
}

fn is(token: &TokenTree, punctuation: char) -> bool {
    matches!(token, TokenTree::Punct(found) if found.as_char() == punctuation)
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILES: [&str; 3] = [
        r#"pub const CLAIMS: &[Claim] = &[
            claim! { first: Observed; "One." [cudaFree] { expect!(local(1, 2) => TEXT); }},
            #[cfg(unix)]
            claim! { second: Observed; "Two." [cudaFree] { Gate::run(); }},
        ];
        const TEXT: &str = "two
        lines";
        fn local(a: i32, b: i32) -> i32 { (|| device(a + b))() }"#,
        "macro_rules! expect { ($a:expr => $b:expr) => { observe($a, $b) }; }
        /// Memory.
        pub fn device(bytes: i32) -> i32 { match bytes { 0 => size_of::<u8>(), _ => bytes * 4 } }
        pub struct Gate;
        impl Gate { fn run() { launch!(spin<<<1, 1>>>()); } }
        fn unused() { 5; }",
        "#undef NDEBUG
        __device__ int table[2] = {7, 8};
        extern \"C\" {
        __global__ void idle(void) { 6; }
        // It doesn't end.
        __global__ void __launch_bounds__(128) spin(void) { while (table[0]) {} }
        }",
    ];

    fn marks_of([topic, set_up, kernels]: [String; 3]) -> BTreeMap<String, String> {
        let mut shared = Definitions::new();
        define_rust(&set_up, &mut shared);
        define_cuda(&kernels, &mut shared);
        marks(&topic, &shared)
    }

    /// The claims whose marks change when `old` becomes `new` in every file.
    fn changed_by(old: &str, new: &str) -> Vec<String> {
        assert!(FILES.concat().contains(old), "{old}");
        let before = marks_of(FILES.map(str::to_owned));
        let after = marks_of(FILES.map(|text| text.replace(old, new)));
        assert_eq!(after.len(), 2);
        before.keys().filter(|name| before[*name] != after[*name]).cloned().collect()
    }

    #[test]
    fn a_mark_follows_the_probe_and_all_that_it_uses() {
        for (old, new) in [
            ("1, 2", "1, 3"),
            ("a + b", "a - b"),
            ("* 4", "* 8"),
            ("$a, $b", "$b, $a"),
            ("two", "2"),
        ] {
            assert_eq!(changed_by(old, new), ["first"], "{old}");
        }
        for (old, new) in [("1, 1", "2, 1"), ("128", "64"), ("{7", "{9"), ("undef", "define")] {
            assert_eq!(changed_by(old, new), ["second"], "{old}");
        }
    }

    #[test]
    fn a_mark_ignores_layout_comments_wording_and_other_code() {
        for (old, new) in [
            ("\n", "\r\n"),
            (", ", " ,\n\t/* a comment */"),
            ("b: i32)", "b: i32,)"),
            ("|| device(a + b)", "|| { device(a + b) }"),
            ("=> size_of::<u8>(),", "=> { size_of::<u8,>() }"),
            ("Memory.", "Other words."),
            ("doesn't end", "spins"),
            ("Observed; \"One.\"", "Documented(api: cudaFree); \"Another.\""),
            ("5;", "55;"),
            ("6;", "66;"),
        ] {
            assert_eq!(changed_by(old, new), [""; 0], "{old}");
        }
    }
}
