//! Splits a comment into paragraphs, list items, code and tables, each with its section.

use super::aliases;
use super::inline::{is_identifier, split_while};

#[derive(Clone, Copy, PartialEq)]
pub enum Section {
    Body,
    Parameters,
    Returns,
    Notes,
    SeeAlso,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Paragraph,
    /// A list item, at this depth.
    Item(usize),
    Parameter,
    Code,
    Table,
}

pub struct Block {
    pub section: Section,
    pub kind: Kind,
    pub text: String,
}

/// Text that is not read line by line: what opens it, what closes it, and what it is.
const ENCLOSURES: [(&str, &str, Kind); 4] = [
    ("\\code", "\\endcode", Kind::Code),
    ("\\verbatim", "\\endverbatim", Kind::Code),
    ("<table>", "</table>", Kind::Table),
    ("\\xmlonly", "\\endxmlonly", Kind::Table),
];

pub fn split(comment: &str) -> Vec<Block> {
    let mut reader =
        Reader { blocks: Vec::new(), section: Section::Body, is_open: false, indents: Vec::new() };
    let mut rest = comment;
    loop {
        let opened =
            ENCLOSURES.iter().filter_map(|enclosure| Some((rest.find(enclosure.0)?, enclosure)));
        let Some((at, &(open, close, kind))) = opened.min_by_key(|(at, _)| *at) else { break };
        reader.lines(&rest[..at]);
        let inside = &rest[at + open.len()..];
        let (inside, after) = inside.split_once(close).unwrap_or((inside, ""));
        reader.start(reader.section, kind, inside);
        reader.is_open = false;
        reader.indents.clear();
        rest = after;
    }
    reader.lines(rest);
    reader.blocks
}

struct Reader {
    blocks: Vec<Block>,
    section: Section,
    /// Whether the next line continues the last block.
    is_open: bool,
    /// The indentation of each enclosing list.
    indents: Vec<usize>,
}

impl Reader {
    fn lines(&mut self, text: &str) {
        for line in text.replace("<li>", "\n - ").lines() {
            if line.trim().is_empty() {
                self.blank();
                continue;
            }
            let mut start = 0;
            for (at, _) in line.match_indices('\\') {
                let name = split_while(&line[at + 1..], is_identifier).0;
                if opens_block(name) {
                    self.text(&line[start..at]);
                    self.command(name);
                    start = at + 1 + name.len();
                }
            }
            self.text(&line[start..]);
        }
    }

    fn command(&mut self, name: &str) {
        self.indents.clear();
        match name {
            "param" => self.start(Section::Parameters, Kind::Parameter, ""),
            "return" | "returns" => self.start(Section::Returns, Kind::Paragraph, ""),
            "sa" | "see" => self.start(Section::SeeAlso, Kind::Paragraph, ""),
            "note" => self.start(Section::Notes, Kind::Item(0), ""),
            "warning" => self.start(Section::Body, Kind::Paragraph, "<b>Warning:</b>"),
            "deprecated" => self.start(Section::Body, Kind::Paragraph, "<b>Deprecated.</b>"),
            "brief" | "details" | "par" => self.start(Section::Body, Kind::Paragraph, ""),
            alias => self.start(Section::Notes, Kind::Item(0), &aliases::note(alias)),
        }
    }

    fn text(&mut self, line: &str) {
        let text = line.trim_start();
        if text.is_empty() {
            return;
        }
        let after_number = text.trim_start_matches(|c: char| c.is_ascii_digit());
        let is_numbered = after_number.len() == text.len() - 1 && after_number.starts_with(". ");
        let bullet = ["- ", "-# ", "* ", "+ "].iter().find_map(|bullet| text.strip_prefix(bullet));
        if let Some(item) = bullet.or(is_numbered.then_some(text)) {
            let indent = line.len() - text.len();
            self.indents.retain(|&outer| outer + 1 < indent);
            let inside_item = matches!(self.section, Section::Parameters | Section::Notes);
            let kind = Kind::Item(self.indents.len() + usize::from(inside_item));
            self.indents.push(indent);
            self.start(self.section, kind, item);
        } else if let Some(block) = self.blocks.last_mut().filter(|_| self.is_open) {
            block.text.push(' ');
            block.text.push_str(text);
        } else {
            self.indents.clear();
            self.start(self.section, Kind::Paragraph, text);
        }
    }

    /// A blank line ends a block and its section, unless the block has no text yet.
    fn blank(&mut self) {
        if self.blocks.last().is_some_and(|block| !block.text.is_empty()) {
            self.is_open = false;
            self.section = Section::Body;
        }
    }

    fn start(&mut self, section: Section, kind: Kind, text: &str) {
        self.blocks.push(Block { section, kind, text: text.to_owned() });
        self.section = section;
        self.is_open = true;
    }
}

fn opens_block(name: &str) -> bool {
    name.starts_with("note")
        || matches!(
            name,
            "brief"
                | "details"
                | "par"
                | "param"
                | "return"
                | "returns"
                | "sa"
                | "see"
                | "warning"
                | "deprecated"
        )
}
