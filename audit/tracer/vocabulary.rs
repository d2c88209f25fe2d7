//! What a trace says about data. The tracer, which writes it, and `audit` both compile this file.

// Each of them uses a part of it.
#![allow(dead_code)]

/// Starts a data file. It reads as a piece of no bytes, so that two files can be joined.
pub const DATA_MAGIC: &[u8; 16] = b"cuda-sys\0\0\0\0\0\0\0\0";

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    /// From the host to the GPU.
    Input,
    /// From the GPU to the host.
    Result,
}

impl Direction {
    /// The word that starts the data's line.
    pub fn word(self) -> &'static str {
        match self {
            Self::Input => "input",
            Self::Result => "result",
        }
    }
}

/// Why data has no hash.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unread {
    /// A later copy replaced it before the program could see it.
    Overwritten,
    /// The program may have seen it, but only while other work could write the same memory.
    Busy,
    Unfinished,
    Inaccessible,
    Conditional,
    Undecoded,
    /// The trace is too old to have it. No line gives this reason.
    Format1,
}

/// The values of a line's field `unread`.
const REASONS: [(Unread, &str); 6] = [
    (Unread::Overwritten, "overwritten"),
    (Unread::Busy, "busy"),
    (Unread::Unfinished, "unfinished"),
    (Unread::Inaccessible, "inaccessible"),
    (Unread::Conditional, "conditional"),
    (Unread::Undecoded, "undecoded"),
];

impl Unread {
    pub fn parse(word: &str) -> Option<Self> {
        REASONS.iter().find(|(_, known)| *known == word).map(|(reason, _)| *reason)
    }

    pub fn word(self) -> &'static str {
        REASONS.iter().find(|(reason, _)| *reason == self).map_or("", |(_, word)| word)
    }
}
