//! A trace on disk, which is read once in order and then call by call.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::PathBuf;

use cuda_sys_trace_format::{FORMAT, Line, MAGIC, unescape};

use super::block::Block;
use super::format_1;
use crate::Result;

/// A trace that has been opened.
pub struct Source {
    pub path: PathBuf,
    /// It can seek, and is at its start.
    pub file: File,
}

/// Where a line starts.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Position {
    offset: u64,
    /// Counted from 1.
    pub line: u64,
}

/// How a trace's lines become today's.
#[derive(Clone, Copy, PartialEq)]
enum View {
    AsWritten,
    FromFormat1,
    /// The other trace has format 1.
    LikeFormat1,
}

pub struct TraceFile {
    pub name: String,
    pub format: u32,
    view: View,
    reader: BufReader<File>,
    /// The position of the line that is read next.
    next: Position,
}

impl TraceFile {
    /// Traces that are to be compared.
    pub fn open_all(sources: Vec<Source>) -> Result<Vec<Self>> {
        let mut files = sources.into_iter().map(Self::new).collect::<Result<Vec<_>>>()?;
        if let Some(old) = files.iter().find(|file| file.format == 1) {
            if files.len() > 2 {
                return Err(format!(
                    "{} has format 1, in which noise cannot be measured\nhelp: give only two traces, or trace again",
                    old.name
                ));
            }
            for file in files.iter_mut().filter(|file| file.format != 1) {
                file.view = View::LikeFormat1;
            }
        }
        Ok(files)
    }

    pub fn has_output(&self) -> bool {
        self.format >= 3
    }

    /// What its format does not record, as the words after "what A's".
    pub fn lacks(&self) -> Option<&'static str> {
        match self.format {
            1 => Some(format_1::LACKS),
            2 => Some("format 2 lacks, which is the standard output"),
            _ => None,
        }
    }

    /// Reads the first line.
    fn new(Source { path, file }: Source) -> Result<Self> {
        let name = path.display().to_string();
        let next = Position { offset: 0, line: 1 };
        let (view, reader) = (View::AsWritten, BufReader::new(file));
        let mut trace = Self { name, format: FORMAT, view, reader, next };
        let mut first = String::new();
        trace.append_line(&mut first)?;
        let number = first.trim_start_matches('\u{feff}').trim_end().strip_prefix(MAGIC);
        (trace.format, trace.view) = match number.and_then(|number| number.parse().ok()) {
            Some(1) => (1, View::FromFormat1),
            Some(format @ 2..=FORMAT) => (format, View::AsWritten),
            Some(other) => {
                return Err(format!(
                    "{} has trace format {other}, and this audit reads up to {FORMAT}\nhelp: update cuda-sys",
                    trace.name
                ));
            }
            None => return Err(trace.damaged(1)),
        };
        Ok(trace)
    }

    pub fn damaged(&self, line: u64) -> String {
        format!(
            "{} is damaged at line {line}\nhelp: save it again with `audit trace -o FILE -- PROGRAM`",
            self.name
        )
    }

    /// Adds the next line to `text`, and returns its position, or `None` at the end of the file.
    /// An old format's line may become several.
    pub fn append_line(&mut self, text: &mut String) -> Result<Option<Position>> {
        let (position, mut bytes) = (self.next, std::mem::take(text).into_bytes());
        let start = bytes.len();
        let length = self.reader.read_until(b'\n', &mut bytes);
        let length = length.map_err(|error| self.unreadable(error))?;
        // A trace that is cut off may end inside a character.
        *text = String::from_utf8(bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
        self.next = Position { offset: position.offset + length as u64, line: position.line + 1 };
        let translated = match self.view {
            // A line that is cut off stays so.
            _ if !text.ends_with('\n') => None,
            View::AsWritten => None,
            View::FromFormat1 => format_1::upgrade(text[start..].trim_end()),
            View::LikeFormat1 => format_1::narrow(text[start..].trim_end()),
        };
        if let Some(lines) = translated {
            text.replace_range(start.., &lines);
        }
        Ok((length != 0).then_some(position))
    }

    pub fn go_to(&mut self, position: Position) -> Result<()> {
        let distance = position.offset as i64 - self.next.offset as i64;
        self.reader.seek_relative(distance).map_err(|error| self.unreadable(error))?;
        self.next = position;
        Ok(())
    }

    /// The next line of the program's output that is not blank.
    pub fn next_output(&mut self) -> Result<Option<String>> {
        let mut text = String::new();
        while let Some(position) = self.append_line(&mut text)? {
            if let Some(Line::Output(escaped)) = Line::parse(text.trim_end()) {
                let line = unescape(escaped).ok_or_else(|| self.damaged(position.line))?;
                if !line.trim().is_empty() {
                    return Ok(Some(line));
                }
            }
            text.clear();
        }
        Ok(None)
    }

    /// Reads the call at `position`, and the lines below it that are no calls.
    pub fn read(&mut self, position: Position, block: &mut Block) -> Result<()> {
        self.go_to(position)?;
        block.text.clear();
        loop {
            self.append_line(&mut block.text)?;
            let next = self.reader.fill_buf().map(|bytes| bytes.first().copied());
            match next.map_err(|error| self.unreadable(error))? {
                Some(b' ' | b'\t' | b'#' | b'\r' | b'\n') => {}
                _ if block.try_call().is_none() => return Err(self.damaged(position.line)),
                _ => return Ok(()),
            }
        }
    }

    /// Makes two calls that have been read from these files fit to be compared.
    pub fn align([a, b]: [&Self; 2], [one, other]: [&mut Block; 2]) {
        match [a.view, b.view] {
            [View::FromFormat1, View::LikeFormat1] => format_1::align(one, other),
            [View::LikeFormat1, View::FromFormat1] => format_1::align(other, one),
            _ => {}
        }
    }

    fn unreadable(&self, error: io::Error) -> String {
        format!("cannot read {}: {error}\nhelp: copy the trace again", self.name)
    }
}
