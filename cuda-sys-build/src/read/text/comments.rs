//! The comment that belongs to a declaration, of any style.
//!
//! libclang has none for a macro or in a system header, and would give the first declaration of a
//! file its licence. So they are taken from the text.

use std::ops::Range;

/// The comment right above the declaration at `span`, and the one after it on its last line.
pub fn around(file: &[u8], span: Range<usize>) -> String {
    let (Some(before), Some(after)) = (file.get(..span.start), file.get(span.end..)) else {
        return String::new();
    };
    let texts = [above(before), beside(after, span.end - line_start(&file[..span.end]))]
        .into_iter()
        .flatten();
    let cleaned = texts.map(|text| clean(&String::from_utf8_lossy(text)));
    cleaned.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n")
}

fn line_start(text: &[u8]) -> usize {
    text.iter().rposition(|byte| *byte == b'\n').map_or(0, |newline| newline + 1)
}

/// Whether only blanks, or a byte order mark, are on the last line of `text`.
fn ends_blank(text: &[u8]) -> bool {
    matches!(text[line_start(text)..].trim_ascii(), b"" | b"\xEF\xBB\xBF")
}

fn above(before: &[u8]) -> Option<&[u8]> {
    let mut end = line_start(before);
    // An earlier declaration on the same line has the comment.
    if before[end..].iter().any(|byte| b"{;,".contains(byte)) {
        return None;
    }
    // These belong to the declaration, but libclang's extent starts after them.
    while let Some(start) = before[..end].split_last().map(|(_, rest)| line_start(rest))
        && let line = before[start..end].trim_ascii()
        && (line == b"extern \"C\"" || line.starts_with(b"[[") && line.ends_with(b"]]"))
    {
        end = start;
    }
    let mut start = end;
    while let Some(earlier) = comment_that_ends(&before[..start]) {
        start = earlier;
    }
    // Lines that are aligned with a comment after code go on with that one.
    let column = before[..start].split_last().and_then(|(_, rest)| {
        let line = &rest[line_start(rest)..];
        line.windows(2).position(|pair| pair == b"//")
    });
    start += column.map_or(0, |column| continuation(&before[start..end], column));
    (start < end).then(|| &before[start..end])
}

/// The length of the first lines of `text` that are `//` comments in this column.
fn continuation(text: &[u8], column: usize) -> usize {
    let continues = |line: &&[u8]| {
        line.split_at_checked(column)
            .is_some_and(|(gap, rest)| gap.trim_ascii().is_empty() && rest.starts_with(b"//"))
    };
    text.split_inclusive(|byte| *byte == b'\n').take_while(continues).map(<[u8]>::len).sum()
}

/// If the last line of `lines` is a comment or ends one that has its lines to itself: its start.
fn comment_that_ends(lines: &[u8]) -> Option<usize> {
    let text = lines.strip_suffix(b"\n")?;
    let start = line_start(text);
    let line = text[start..].trim_ascii();
    if line.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(line).starts_with(b"//") {
        return Some(start);
    }
    if !line.ends_with(b"*/") {
        return None;
    }
    let opening = text.windows(2).rposition(|pair| pair == b"/*")?;
    ends_blank(&text[..opening]).then(|| line_start(&text[..opening]))
}

/// `after` starts in this column.
fn beside(after: &[u8], column: usize) -> Option<&[u8]> {
    let gap = after.iter().position(|byte| !b" \t;,".contains(byte))?;
    let rest = &after[gap..];
    if rest.starts_with(b"//") {
        let first = rest.split_inclusive(|byte| *byte == b'\n').next()?.len();
        return Some(&rest[..first + continuation(&rest[first..], column + gap)]);
    }
    let inside = rest.strip_prefix(b"/*")?;
    Some(&rest[..inside.windows(2).position(|pair| pair == b"*/")? + 4])
}

/// Removes delimiters, rulers and the indentation that all lines share.
fn clean(comment: &str) -> String {
    let lines: Vec<&str> = comment.lines().map(without_delimiters).collect();
    let indentation = |line: &&str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let shared = lines.iter().filter(|line| !line.is_empty()).map(indentation).min();
    let lines: Vec<&str> =
        lines.iter().map(|line| line.get(shared.unwrap_or(0)..).unwrap_or_default()).collect();
    lines.join("\n").trim_matches('\n').to_owned()
}

fn without_delimiters(line: &str) -> &str {
    let line = line.trim_start_matches('\u{feff}').trim_end();
    let line = line.strip_suffix("*/").map_or(line, |rest| rest.trim_end_matches('*').trim_end());
    let bare = line.trim_start();
    if bare.chars().all(|c| "/*-=~#! ".contains(c)) {
        return "";
    }
    let inside = match bare.strip_prefix("//").or(bare.strip_prefix("/*")) {
        Some(rest) => rest.trim_start_matches(['/', '*']),
        None if bare.starts_with("* ") || bare.starts_with("*\t") => return &bare[1..],
        None => return line,
    };
    // Doxygen marks its comments with these.
    let inside = inside.strip_prefix('!').unwrap_or(inside);
    inside.strip_prefix("< ").unwrap_or(inside)
}

#[test]
fn a_declaration_gets_its_own_comment_and_no_other() {
    for (file, comment) in [
        ("// Licence.\n\n// One.\n// Two.\nint x;", "One.\nTwo."),
        ("/**\n * Sum:\n *     a + b\n */\nextern \"C\"\nint x;", "Sum:\n    a + b"),
        ("////////\r\n//! Ruled.\r\n////////\r\nint x; ///< After.\r\n", "Ruled.\n\nAfter."),
        ("\u{feff}// Marked.\n  int x; /* Block. */ int y;", "Marked.\n\nBlock."),
        ("int w; // Of w.\nint x;\n// Of y.", ""),
        (
            "int w; // Of w,\n       // still.\n// Own.\nint x; // Of x,\n       // still.\n// Of y.",
            "Own.\n\nOf x,\nstill.",
        ),
        ("int w; /* Of w. */\nint x;", ""),
        ("// Of S.\nstruct S { int x; };", ""),
    ] {
        let start = file.find("int x").unwrap();
        assert_eq!(around(file.as_bytes(), start..start + 5), comment, "{file}");
    }
}
