//! Breaks the long lines of Markdown, without changing what it renders as.

const WIDTH: usize = 92;

/// Code and tables keep their lines, since a break would show there.
pub fn lines(markdown: &str) -> Vec<String> {
    let (mut lines, mut in_code) = (Vec::new(), false);
    for line in markdown.lines() {
        in_code ^= line.starts_with("```");
        if in_code || line.len() <= WIDTH || line.starts_with(['|', '#']) {
            lines.push(line.to_owned());
        } else {
            lines.extend(paragraph(line));
        }
    }
    lines
}

/// The later lines of a list item start below its text.
fn paragraph(mut text: &str) -> Vec<String> {
    let bullet = text.find("- ").filter(|&at| text[..at].trim().is_empty());
    let hanging = " ".repeat(bullet.map_or(0, |at| at + 2));
    let (mut lines, mut indent) = (Vec::new(), "");
    while let Some(space) = best_break(text, hanging.len() - indent.len(), WIDTH - indent.len()) {
        lines.push(format!("{indent}{}", &text[..space]));
        (text, indent) = (&text[space + 1..], &hanging);
    }
    lines.push(format!("{indent}{text}"));
    lines
}

/// The last space from `start` to `width` at which a line may end, or else the first after that.
fn best_break(text: &str, start: usize, width: usize) -> Option<usize> {
    if text.len() <= width {
        return None;
    }
    (start..=width).rev().chain(width..text.len()).find(|&at| may_break(text, at))
}

/// A `\` at a line's end is a forced break, and most signs at its start would begin a new block.
fn may_break(text: &str, at: usize) -> bool {
    let starts_text = |c: char| c.is_alphabetic() || "`[(".contains(c);
    text.as_bytes()[at] == b' '
        && !text[..at].ends_with(['\\', ' '])
        && text[at + 1..].starts_with(starts_text)
        && !text[at + 1..].starts_with("```")
}
