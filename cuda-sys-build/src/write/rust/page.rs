//! Lines of Rust, indented and broken as rustfmt does it.

const WIDTH: usize = 100;
const INDENT: &str = "    ";

pub struct Page {
    text: String,
    depth: usize,
    /// No blank line is wanted here, at the start of a block or after another.
    is_at_start: bool,
}

impl Page {
    /// Its lines will lie within `depth` blocks.
    pub fn new(depth: usize) -> Self {
        Self { text: String::new(), depth, is_at_start: true }
    }

    pub fn into_text(self) -> String {
        self.text
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    pub fn append(&mut self, other: Self) {
        if !other.is_empty() {
            self.gap();
            self.text += &other.text;
            self.is_at_start = false;
        }
    }

    pub fn line(&mut self, line: &str) {
        (0..self.depth).for_each(|_| self.text += INDENT);
        self.text += line;
        self.text.push('\n');
        self.is_at_start = false;
    }

    /// A blank line between two items.
    pub fn gap(&mut self) {
        if !std::mem::replace(&mut self.is_at_start, true) {
            self.text.push('\n');
        }
    }

    /// Starts a block after `head`.
    pub fn open(&mut self, head: &str) {
        self.line(format!("{head} {{").trim_start());
        self.indent();
    }

    /// Starts a block whose `{` has been written.
    pub fn indent(&mut self) {
        self.depth += 1;
        self.is_at_start = true;
    }

    pub fn close(&mut self) {
        self.end_with("}");
    }

    pub fn end_with(&mut self, tail: &str) {
        self.depth -= 1;
        self.line(tail);
    }

    /// How many more characters fit on a line that has `start`.
    fn room_after(&self, start: &str) -> usize {
        WIDTH.saturating_sub(self.depth * INDENT.len() + start.len())
    }

    pub fn fits(&self, line: &str) -> bool {
        line.len() <= self.room_after("")
    }

    /// A list with commas: on one line if it fits, and else with a line for each entry.
    pub fn list(&mut self, head: &str, entries: &[impl AsRef<str>], tail: &str) {
        let entries: Vec<&str> = entries.iter().map(AsRef::as_ref).collect();
        let line = format!("{head}{}{tail}", entries.join(", "));
        if self.fits(&line) || entries.is_empty() {
            return self.line(&line);
        }
        self.tall_list(head, &entries);
        self.line(tail);
    }

    /// `head`, and a line for each entry. The caller closes the list.
    pub fn tall_list(&mut self, head: &str, entries: &[impl AsRef<str>]) {
        self.line(head);
        entries.iter().for_each(|entry| self.line(&format!("{INDENT}{},", entry.as_ref())));
    }

    /// `head` and `rest`, with a break between them if they do not fit on one line.
    pub fn breakable(&mut self, head: &str, rest: &str) {
        let line = format!("{head} {rest}");
        if self.fits(&line) {
            return self.line(&line);
        }
        self.line(head);
        self.line(&format!("{INDENT}{rest}"));
    }

    /// A comment with `marker` before each line, broken between words.
    pub fn paragraph(&mut self, marker: &str, text: &str) {
        let (room, mut line) = (self.room_after(marker), String::new());
        for word in text.split_whitespace() {
            if !line.is_empty() && line.len() + 1 + word.len() > room {
                self.comment(marker, &std::mem::take(&mut line));
            }
            line.push(' ');
            line += word;
        }
        self.comment(marker, &line);
    }

    /// One line of a comment. rustc refuses a carriage return or a change of writing direction in one.
    pub fn comment(&mut self, marker: &str, text: &str) {
        let is_refused = |c: char| {
            c.is_control() && c != '\t'
                || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
        };
        self.line(format!("{marker}{}", text.replace(is_refused, "")).trim_end());
    }

    /// `head`, a string literal and `tail`. `pieces` are the literal's escaped characters or words,
    /// between which it may be broken.
    pub fn string(&mut self, head: &str, pieces: impl Iterator<Item = String>, tail: &str) {
        let (mut line, mut is_bare) = (format!("{head}\""), true);
        for piece in pieces {
            // rustc skips the blanks after a break.
            if !is_bare
                && piece.len() + tail.len() + 1 > self.room_after(&line)
                && !piece.starts_with(' ')
            {
                self.line(&(line + "\\"));
                line = INDENT.to_owned();
            }
            line += &piece;
            is_bare = false;
        }
        self.line(&format!("{line}\"{tail}"));
    }

    /// The same for a text of words.
    pub fn sentence(&mut self, head: &str, text: &str, tail: &str) {
        let escape = |word: &str| word.escape_debug().to_string().replace("\\'", "'");
        self.string(head, text.split_inclusive(' ').map(escape), tail);
    }
}
