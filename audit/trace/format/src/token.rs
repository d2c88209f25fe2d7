//! The tokens of a list of arguments.

use std::fmt::Write;

use crate::value::Value;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Token<'a> {
    /// `name=`, before the value of an argument or a field.
    Field(&'a str),
    /// `name->`, before what came back through an argument.
    Output(&'a str),
    /// The `->` of `mode=old->new`.
    Becomes,
    Open(Bracket),
    Close(Bracket),
    Value(Value<'a>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Bracket {
    Struct,
    List,
}

impl<'a> Token<'a> {
    /// Appends the token to the earlier ones, with a comma if it needs one.
    pub fn write(self, text: &mut String) {
        let starts_item = !matches!(self, Self::Becomes | Self::Close(_));
        if starts_item && !text.is_empty() && !text.ends_with(['{', '[', '=', '>']) {
            text.push_str(", ");
        }
        match self {
            Self::Field(name) => text.extend([name, "="]),
            Self::Output(name) => text.extend([name, "->"]),
            Self::Becomes => text.push_str("->"),
            Self::Open(Bracket::Struct) => text.push('{'),
            Self::Open(Bracket::List) => text.push('['),
            Self::Close(Bracket::Struct) => text.push('}'),
            Self::Close(Bracket::List) => text.push(']'),
            Self::Value(value) => drop(write!(text, "{value}")),
        }
    }

    /// The name of the argument or field that it starts.
    pub fn name(self) -> Option<&'a str> {
        match self {
            Self::Field(name) | Self::Output(name) => Some(name),
            _ => None,
        }
    }

    pub fn value(self) -> Option<Value<'a>> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }
}

/// The rest of a list of arguments.
#[derive(Clone)]
pub struct Tokens<'a> {
    rest: &'a str,
    /// Whether the last token was a `Field`, so that a word before `->` is a value.
    follows_field: bool,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, follows_field: false }
    }

    /// The next name, at any depth, with the text of its value. That is empty for a struct or a list.
    pub(crate) fn next_field(&mut self) -> Option<(&'a str, &'a str)> {
        let name = self.find_map(Token::name)?;
        Some((name, if self.rest.starts_with(['{', '[']) { "" } else { self.word() }))
    }

    /// Takes a string with its quotes, or all up to the next punctuation.
    #[inline]
    fn word(&mut self) -> &'a str {
        let bytes = self.rest.as_bytes();
        let mut end = 0;
        if bytes.first() == Some(&b'"') {
            end = 1;
            while end < bytes.len() && bytes[end] != b'"' {
                end += if bytes[end] == b'\\' { 2 } else { 1 };
            }
            end = bytes.len().min(end + 1);
        } else {
            while !matches!(bytes[end..], [] | [b'=' | b',' | b'}' | b']', ..] | [b'-', b'>', ..]) {
                end += 1;
            }
        }
        let word;
        (word, self.rest) = self.rest.split_at(end);
        word
    }

    /// Takes `mark` if it comes next.
    #[inline]
    fn skip_mark(&mut self, mark: &str) -> bool {
        let rest = self.rest.strip_prefix(mark);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    #[inline]
    fn name_or_value(&mut self) -> Token<'a> {
        let word = self.word();
        if self.skip_mark("=") {
            Token::Field(word)
        } else if !self.follows_field && self.skip_mark("->") {
            Token::Output(word)
        } else {
            Token::Value(Value::parse(word))
        }
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    #[inline]
    fn next(&mut self) -> Option<Token<'a>> {
        while let [b',' | b' ', ..] = self.rest.as_bytes() {
            self.rest = &self.rest[1..];
        }
        let (token, length) = match self.rest.as_bytes() {
            [] => return None,
            [b'{', ..] => (Token::Open(Bracket::Struct), 1),
            [b'[', ..] => (Token::Open(Bracket::List), 1),
            [b'}', ..] => (Token::Close(Bracket::Struct), 1),
            [b']', ..] => (Token::Close(Bracket::List), 1),
            [b'-', b'>', ..] => (Token::Becomes, 2),
            _ => (self.name_or_value(), 0),
        };
        self.rest = &self.rest[length..];
        self.follows_field = matches!(token, Token::Field(_));
        Some(token)
    }
}

/// The tokens of a line such as `site(id=1, line=7)`, if it starts with `word`.
pub(crate) fn inside<'a>(line: &'a str, word: &str) -> Option<Tokens<'a>> {
    line.trim().strip_prefix(word)?.strip_prefix('(')?.strip_suffix(')').map(Tokens::new)
}
