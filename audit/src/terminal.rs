//! Prints text. On a terminal it has colours, and its sentences are wrapped to the width.

use std::io::IsTerminal;

use anstyle::{AnsiColor, Style};

pub fn print(text: &str) {
    let is_terminal = std::io::stdout().is_terminal();
    for line in text.lines() {
        let style = style(line);
        if is_terminal && !is_code(line) {
            let indent = &line[..line.len() - line.trim_start().len()];
            let options = textwrap::Options::with_termwidth().subsequent_indent(indent);
            let options =
                options.break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation);
            anstream::println!("{style}{}{style:#}", textwrap::fill(line, options));
        } else if style.is_plain() {
            println!("{line}");
        } else {
            anstream::println!("{style}{line}{style:#}");
        }
    }
}

pub fn print_json(value: &serde_json::Value) {
    println!("{value:#}");
}

/// `message` is a cause, and on a second line a remedy.
pub fn print_error(message: &str) {
    let red = AnsiColor::Red.on_default().bold();
    anstream::eprintln!("{red}error{red:#}: {message}");
}

/// Calls, lines of source and commands stay whole, so that they can be copied.
fn is_code(line: &str) -> bool {
    ["- ", "+ ", "  A:", "  B:", "    ", "audit "].iter().any(|start| line.starts_with(start))
}

fn style(line: &str) -> Style {
    let is_claims_name = line.contains('/') && !line.contains(' ');
    let is_heading = line.ends_with(':') && !line.starts_with(' ');
    if line.starts_with("- ") {
        AnsiColor::Red.on_default()
    } else if line.starts_with("+ ") || line.starts_with("No difference") {
        AnsiColor::Green.on_default()
    } else if line.starts_with("Not compared") {
        AnsiColor::Yellow.on_default()
    } else if is_claims_name || is_heading {
        Style::new().bold()
    } else {
        Style::new()
    }
}
