//! One value: a number, a name, a place in memory and so on.

use std::fmt::{self, Write};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Value<'a> {
    Null,
    /// A pointer that leads nowhere.
    Unreadable,
    /// Something whose content the tracer does not know.
    Opaque,
    /// An output of a call that failed.
    Unset,
    /// Memory of this kind that no traced call allocated.
    Memory(Kind),
    Place(Place<'a>),
    Integer(i128),
    Float(Float),
    Bytes(Bytes),
    /// The name of a kernel or a variable, or a string. It has been through `escape`.
    Text(&'a str),
    /// An enumerator, or `function` or `kernel` for one that has no name.
    Word(&'a str),
}

/// A kind of memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Kind {
    Device,
    Pinned,
    Managed,
    /// Ordinary host memory, which CUDA does not know.
    Pageable,
    /// The driver could not be asked.
    Unknown,
}

/// An allocation or a handle, such as `device#1`. Each kind is numbered in order of appearance.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Name<'a> {
    pub kind: &'a str,
    pub number: u32,
}

/// A handle, or a number of bytes into an allocation.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Place<'a> {
    pub name: Name<'a>,
    pub offset: u64,
}

/// The bits of an `f64`. Unlike the number, they tell 0 from -0 and equal themselves for a NaN.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Float(u64);

/// Up to eight bytes of unknown type, as a little-endian number.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Bytes {
    pub bits: u64,
    pub size: usize,
}

impl Kind {
    pub const ALL: [Self; 5] =
        [Self::Device, Self::Pinned, Self::Managed, Self::Pageable, Self::Unknown];

    pub fn word(self) -> &'static str {
        match self {
            Self::Device => "device",
            Self::Pinned => "pinned",
            Self::Managed => "managed",
            Self::Pageable => "host",
            Self::Unknown => "unknown",
        }
    }

    pub fn parse(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.word() == word)
    }

    /// Whether the host can read it.
    pub fn is_on_host(self) -> bool {
        matches!(self, Self::Pinned | Self::Managed | Self::Pageable)
    }
}

impl<'a> Name<'a> {
    pub fn at(self, offset: usize) -> Place<'a> {
        Place { name: self, offset: offset as u64 }
    }
}

impl<'a> Place<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let (kind, rest) = text.split_once('#')?;
        let (number, offset) = rest.split_once('+').unwrap_or((rest, "0"));
        let name = Name { kind, number: number.parse().ok()? };
        Some(Self { name, offset: offset.parse().ok()? })
    }
}

impl fmt::Display for Place<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Name { kind, number } = self.name;
        match self.offset {
            0 => write!(out, "{kind}#{number}"),
            offset => write!(out, "{kind}#{number}+{offset}"),
        }
    }
}

impl Float {
    pub fn new(number: f64) -> Self {
        Self(if number.is_nan() { f64::NAN } else { number }.to_bits())
    }

    /// The double with the float's shortest digits, so that `0.1f` is written `0.1`.
    pub fn of_single(number: f32) -> Self {
        Self::new(format!("{number:?}").parse().expect("Rust reads what it writes"))
    }

    pub fn get(self) -> f64 {
        f64::from_bits(self.0)
    }
}

impl<'a> Value<'a> {
    /// The low `size` bytes of `bits`, as a signed integer.
    pub fn signed(bits: u64, size: usize) -> Self {
        let unused = 64 - 8 * size;
        Self::Integer(((bits << unused) as i64 >> unused).into())
    }

    /// Any text that is nothing else is a `Word`.
    #[inline]
    pub fn parse(text: &'a str) -> Self {
        // Most values are small numbers.
        if let Ok(integer) = text.parse::<u32>() {
            return Self::Integer(integer.into());
        }
        let special = match text {
            "NULL" => Some(Self::Null),
            "unreadable" => Some(Self::Unreadable),
            "opaque" => Some(Self::Opaque),
            "?" => Some(Self::Unset),
            "NaN" | "inf" => Self::number(text),
            _ => match text.as_bytes() {
                [b'"', .., b'"'] => Some(Self::Text(&text[1..text.len() - 1])),
                [b'0'..=b'9' | b'-', ..] => Self::number(text),
                _ => Place::parse(text).map(Self::Place).or(Kind::parse(text).map(Self::Memory)),
            },
        };
        special.unwrap_or(Self::Word(text))
    }

    fn number(text: &str) -> Option<Self> {
        if let Some(digits) = text.strip_prefix("0x") {
            let bits = u64::from_str_radix(digits, 16).ok()?;
            return Some(Self::Bytes(Bytes { bits, size: digits.len().div_ceil(2) }));
        }
        match text.parse() {
            Ok(integer) => Some(Self::Integer(integer)),
            Err(_) => Some(Self::Float(Float::new(text.parse().ok()?))),
        }
    }

    /// The kind of memory that it points to, if it is an address.
    pub fn memory(self) -> Option<Kind> {
        match self {
            Self::Memory(kind) => Some(kind),
            Self::Place(place) => Kind::parse(place.name.kind),
            _ => None,
        }
    }

    pub fn unsigned(self) -> Option<u64> {
        if let Self::Integer(integer) = self { integer.try_into().ok() } else { None }
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Null => out.write_str("NULL"),
            Self::Unreadable => out.write_str("unreadable"),
            Self::Opaque => out.write_str("opaque"),
            Self::Unset => out.write_str("?"),
            Self::Memory(kind) => out.write_str(kind.word()),
            Self::Place(place) => place.fmt(out),
            Self::Integer(integer) => integer.fmt(out),
            Self::Float(float) => write!(out, "{:?}", float.get()),
            Self::Bytes(Bytes { bits, size }) => write!(out, "0x{bits:0width$x}", width = 2 * size),
            Self::Text(text) => write!(out, "\"{text}\""),
            Self::Word(word) => out.write_str(word),
        }
    }
}

/// Makes any text fit to stand in quotes on one line, as JSON does.
pub fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for letter in text.chars() {
        match letter {
            '"' | '\\' | '\n' | '\r' | '\t' => escaped.extend(letter.escape_default()),
            _ if letter.is_control() => drop(write!(escaped, "\\u{:04x}", u32::from(letter))),
            _ => escaped.push(letter),
        }
    }
    escaped
}

pub fn unescape(escaped: &str) -> Option<String> {
    let (mut text, mut letters) = (String::new(), escaped.chars());
    while let Some(letter) = letters.next() {
        if letter != '\\' {
            text.push(letter);
            continue;
        }
        text.push(match letters.next()? {
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'b' => '\u{8}',
            'f' => '\u{c}',
            'u' => {
                let digits = String::from_iter(letters.by_ref().take(4));
                char::from_u32(u32::from_str_radix(&digits, 16).ok()?)?
            }
            other => other,
        });
    }
    Some(text)
}
