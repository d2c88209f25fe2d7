//! The kinds of line.

use std::fmt;

use crate::call::Call;
use crate::data::Data;
use crate::token::{self, Token};
use crate::value::{Place, Value, escape, unescape};

/// A trace's first line is this, and the number of its format.
pub const MAGIC: &str = "cuda-sys trace ";
/// The format that these types write.
pub const FORMAT: u32 = 3;
/// What marks a byte that the program has not set.
pub const MARK: u8 = 0x5a;
const STOPPED: &str = "# The tracer stopped: ";

/// Any line but the first.
#[derive(Clone, PartialEq, Debug)]
pub enum Line<'a> {
    Call(Call<'a>),
    Data(Data<'a>),
    Adjoins(Adjoins<'a>),
    /// A site with its number, before the first call from there.
    Site(u32, Site),
    Declaration(Declaration<'a>),
    /// The path by which the program was started, as for `Value::Text`.
    Program(&'a str),
    /// The run's memory was filled with `MARK` before the program could set it.
    Marked,
    /// A line of the program's standard output, as for `Value::Text`.
    Output(&'a str),
    /// What follows `#`. It is not compared.
    Note(&'a str),
    /// Why the trace has no `End`.
    Stopped(&'a str),
    End(Ending),
}

/// One allocation ends where another starts, so a pointer to that address may mean either.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Adjoins<'a> {
    pub end: Place<'a>,
    pub start: Place<'a>,
}

/// The types of a kernel's parameters, or of a device variable.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Declaration<'a> {
    pub is_kernel: bool,
    /// As for `Value::Text`.
    pub name: &'a str,
    pub types: &'a str,
}

/// Where in a program a call was made. Each part is empty, or 0, where it is not known.
#[derive(Clone, Default, PartialEq, Eq, Hash, Debug)]
pub struct Site {
    pub function: String,
    pub file: String,
    pub line: u32,
    /// The source code on that line.
    pub text: String,
    /// The number of the site from which its function was called.
    pub caller: Option<u32>,
}

/// How a program ended.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Ending {
    Exit(i32),
    Signal(i32),
}

impl fmt::Display for Line<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Call(call) => call.fmt(out),
            Self::Data(data) => data.fmt(out),
            Self::Adjoins(Adjoins { end, start }) => {
                write!(out, "  adjoins(end={end}, start={start})")
            }
            Self::Site(id, site) => site.write(*id, out),
            Self::Declaration(Declaration { is_kernel, name, types }) => {
                let word = if *is_kernel { "kernel" } else { "variable" };
                write!(out, "{word}(name=\"{name}\", types=\"{types}\")")
            }
            Self::Program(path) => write!(out, "program(path=\"{path}\")"),
            Self::Marked => out.write_str("marked"),
            Self::Output(text) => write!(out, "output(text=\"{text}\")"),
            Self::Note(text) => write!(out, "#{text}"),
            Self::Stopped(cause) => write!(out, "{STOPPED}{cause}"),
            Self::End(ending) => write!(out, "end {ending}"),
        }
    }
}

impl<'a> Line<'a> {
    /// `text` has no line break. An empty line reads as an empty note.
    pub fn parse(text: &'a str) -> Option<Self> {
        match text.bytes().next() {
            None => Some(Self::Note("")),
            Some(b'#') => match text.strip_prefix(STOPPED) {
                Some(cause) => Some(Self::Stopped(cause)),
                None => Some(Self::Note(&text[1..])),
            },
            Some(b'e') => Ending::parse(text.strip_prefix("end ")?).map(Self::End),
            Some(b's') => Site::parse(text).map(|(id, site)| Self::Site(id, site)),
            Some(b'p') => texts(text, "program")?.next().map(Self::Program),
            Some(b'm') => (text == "marked").then_some(Self::Marked),
            Some(b'o') => texts(text, "output")?.next().map(Self::Output),
            Some(first @ (b'k' | b'v')) => {
                let is_kernel = first == b'k';
                let mut texts = texts(text, if is_kernel { "kernel" } else { "variable" })?;
                let (name, types) = (texts.next()?, texts.next()?);
                Some(Self::Declaration(Declaration { is_kernel, name, types }))
            }
            Some(b' ' | b'\t') => match Adjoins::parse(text) {
                Some(adjoins) => Some(Self::Adjoins(adjoins)),
                None => Data::parse(text).map(Self::Data),
            },
            Some(_) => Call::parse(text).map(Self::Call),
        }
    }
}

/// The strings in a line that starts with `word`.
fn texts<'a>(line: &'a str, word: &str) -> Option<impl Iterator<Item = &'a str>> {
    Some(token::inside(line, word)?.filter_map(|token| match token {
        Token::Value(Value::Text(text)) => Some(text),
        _ => None,
    }))
}

impl<'a> Adjoins<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let mut values = token::inside(line, "adjoins")?.filter_map(Token::value);
        match (values.next()?, values.next()?) {
            (Value::Place(end), Value::Place(start)) => Some(Self { end, start }),
            _ => None,
        }
    }
}

impl Site {
    fn write(&self, id: u32, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "site(id={id}, function=\"{}\"", escape(&self.function))?;
        if !self.file.is_empty() {
            let (file, text) = (escape(&self.file), escape(&self.text));
            write!(out, ", file=\"{file}\", line={}, text=\"{text}\"", self.line)?;
        }
        if let Some(caller) = self.caller {
            write!(out, ", caller={caller}")?;
        }
        out.write_str(")")
    }

    fn parse(line: &str) -> Option<(u32, Self)> {
        let (mut tokens, mut id, mut site) = (token::inside(line, "site")?, None, Self::default());
        while let Some((name, text)) = tokens.next_field() {
            match (name, Value::parse(text)) {
                ("id", _) => id = text.parse().ok(),
                ("caller", _) => site.caller = Some(text.parse().ok()?),
                ("line", _) => site.line = text.parse().ok()?,
                ("function", Value::Text(text)) => site.function = unescape(text)?,
                ("file", Value::Text(text)) => site.file = unescape(text)?,
                ("text", Value::Text(text)) => site.text = unescape(text)?,
                _ => {}
            }
        }
        Some((id?, site))
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Exit(code) => write!(out, "exit {code}"),
            Self::Signal(signal) => write!(out, "signal {signal}"),
        }
    }
}

impl Ending {
    fn parse(text: &str) -> Option<Self> {
        match text.split_once(' ')? {
            ("exit", code) => code.parse().ok().map(Self::Exit),
            ("signal", signal) => signal.parse().ok().map(Self::Signal),
            _ => None,
        }
    }
}
