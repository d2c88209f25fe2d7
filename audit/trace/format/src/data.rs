//! The line of an input or a result, which stands below its call.

use std::fmt;

use crate::token::{self, Tokens};
use crate::value::{Name, Place, Value};

#[derive(Clone, PartialEq, Debug)]
pub struct Data<'a> {
    pub direction: Direction,
    /// Where kernels find the data: a place, a kind of memory, or the name of a device variable.
    pub memory: Value<'a>,
    /// The name of a `__managed__` variable, as for `Value::Text`.
    pub variable: Option<&'a str>,
    /// The number of rows, if those have gaps between them on the device.
    pub rows: Option<u64>,
    /// Whether a host function may have changed it before it was read.
    pub is_after_host_function: bool,
    pub size: u64,
    /// Whether managed or pinned memory held the same when it was last read.
    pub is_unchanged: bool,
    pub seen: Seen<'a>,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Direction {
    /// From the host to the GPU.
    Input,
    /// From the GPU to the host.
    Result,
}

/// What the tracer saw of the bytes.
#[derive(Clone, PartialEq, Debug)]
pub enum Seen<'a> {
    Read { hash: u64, pointers: Option<Pointers<'a>> },
    Unread(Unread),
}

/// The words of the data that may be pointers, since they equal an address in an allocation.
#[derive(Clone, PartialEq, Debug)]
pub struct Pointers<'a> {
    /// The hash of the data with each such word replaced by its offset.
    pub offsets: u64,
    /// A hash of which word leads to which of the targets.
    pub order: u64,
    pub targets: Vec<Target<'a>>,
}

/// An allocation that the data points into.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Target<'a> {
    pub name: Name<'a>,
    pub address: u64,
    pub size: u64,
}

/// Why data has no hash.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Unread {
    /// A later copy replaced it before the program could see it.
    Overwritten,
    /// The program may have seen it, but only while other work could write the same memory.
    Busy,
    /// No wait had made it valid when the memory was freed, or when the program ended.
    Unfinished,
    /// The host may not read the memory.
    Inaccessible,
    /// It may be copied inside a graph's conditional node, whose body the driver does not show.
    Conditional,
    /// The tracer could not tell where it is, or whether a call has waited for it.
    Undecoded,
    /// The trace is older than the recording of such data.
    Unrecorded,
}

impl Direction {
    pub fn word(self) -> &'static str {
        match self {
            Self::Input => "input",
            Self::Result => "result",
        }
    }
}

impl Unread {
    pub const ALL: [(Self, &str); 7] = [
        (Self::Overwritten, "overwritten"),
        (Self::Busy, "busy"),
        (Self::Unfinished, "unfinished"),
        (Self::Inaccessible, "inaccessible"),
        (Self::Conditional, "conditional"),
        (Self::Undecoded, "undecoded"),
        (Self::Unrecorded, "unrecorded"),
    ];

    fn word(self) -> &'static str {
        Self::ALL.iter().find(|(reason, _)| *reason == self).expect("all are listed").1
    }

    fn parse(word: &str) -> Option<Self> {
        Self::ALL.iter().find(|(_, known)| *known == word).map(|(reason, _)| *reason)
    }
}

impl fmt::Display for Data<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "  {}(memory={}", self.direction.word(), self.memory)?;
        if let Some(name) = self.variable {
            write!(out, ", variable={}", Value::Text(name))?;
        }
        if let Some(rows) = self.rows {
            write!(out, ", rows={rows}")?;
        }
        if self.is_after_host_function {
            out.write_str(", after_host_function=true")?;
        }
        write!(out, ", size={}", self.size)?;
        if self.is_unchanged {
            out.write_str(", unchanged=true")?;
        }
        match &self.seen {
            Seen::Unread(why) => write!(out, ", unread={})", why.word()),
            Seen::Read { hash, pointers: None } => write!(out, ", hash={hash:016x})"),
            Seen::Read { hash, pointers: Some(pointers) } => {
                write!(out, ", hash={hash:016x}, pointers={pointers})")
            }
        }
    }
}

impl<'a> Data<'a> {
    pub fn new(direction: Direction, memory: Value<'a>, size: u64, seen: Seen<'a>) -> Self {
        let (variable, rows, is_after_host_function, is_unchanged) = Default::default();
        Self { direction, memory, variable, rows, is_after_host_function, size, is_unchanged, seen }
    }

    pub fn parse(line: &'a str) -> Option<Self> {
        let (direction, mut tokens) = match token::inside(line, Direction::Input.word()) {
            Some(tokens) => (Direction::Input, tokens),
            None => (Direction::Result, token::inside(line, Direction::Result.word())?),
        };
        let memory = Value::parse(field(&mut tokens, "memory")?);
        let mut data = Self::new(direction, memory, 0, Seen::Unread(Unread::Undecoded));
        loop {
            match tokens.next_field()? {
                ("variable", text) => data.variable = text.strip_prefix('"')?.strip_suffix('"'),
                ("rows", text) => data.rows = Some(text.parse().ok()?),
                ("after_host_function", _) => data.is_after_host_function = true,
                ("size", text) => data.size = text.parse().ok()?,
                ("unchanged", _) => data.is_unchanged = true,
                ("unread", text) => {
                    return Some(Self { seen: Seen::Unread(Unread::parse(text)?), ..data });
                }
                ("hash", text) => {
                    let seen = Seen::Read { hash: hex(text)?, pointers: Pointers::parse(tokens) };
                    return Some(Self { seen, ..data });
                }
                _ => {}
            }
        }
    }

    /// What a report calls its memory.
    pub fn shown_memory(&self) -> Value<'a> {
        self.variable.map_or(self.memory, Value::Text)
    }
}

impl fmt::Display for Pointers<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{{offsets={:016x}, order={:016x}, into=[", self.offsets, self.order)?;
        for (index, Target { name, address, size }) in self.targets.iter().enumerate() {
            let comma = if index == 0 { "" } else { ", " };
            write!(out, "{comma}{{name={}, address={address:#x}, size={size}}}", name.at(0))?;
        }
        out.write_str("]}")
    }
}

impl<'a> Pointers<'a> {
    /// `tokens` is the rest of a line after its hash.
    fn parse(mut tokens: Tokens<'a>) -> Option<Self> {
        field(&mut tokens, "pointers")?;
        let offsets = hex(field(&mut tokens, "offsets")?)?;
        let order = hex(field(&mut tokens, "order")?)?;
        field(&mut tokens, "into")?;
        let mut targets = Vec::new();
        while let Some(name) = field(&mut tokens, "name") {
            let address = hex(field(&mut tokens, "address")?.strip_prefix("0x")?)?;
            let size = field(&mut tokens, "size")?.parse().ok()?;
            targets.push(Target { name: Place::parse(name)?.name, address, size });
        }
        Some(Self { offsets, order, targets })
    }
}

/// The text of the next field, if it has this name.
fn field<'a>(tokens: &mut Tokens<'a>, wanted: &str) -> Option<&'a str> {
    let (name, text) = tokens.next_field()?;
    if name == wanted { Some(text) } else { None }
}

fn hex(digits: &str) -> Option<u64> {
    u64::from_str_radix(digits, 16).ok()
}
