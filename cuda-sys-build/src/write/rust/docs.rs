//! Doc comments. No text of the user's can become a doctest, a link or HTML.

use super::context::Context;
use super::page::Page;
use crate::model::{Decl, Docs};

/// The paragraphs of one doc comment.
pub struct Writer<'p> {
    page: &'p mut Page,
    is_empty: bool,
}

impl<'p> Writer<'p> {
    /// Starts with C's comment, and says if C deprecates the declaration.
    pub fn new(docs: &Docs, page: &'p mut Page) -> Self {
        let mut writer = Self { page, is_empty: true };
        writer.comment(&docs.comment);
        match docs.deprecation.as_deref() {
            Some("") => writer.prose("**Deprecated in C++.**"),
            Some(message) => writer.prose(&format!("**Deprecated in C++:** {}", escaped(message))),
            None => {}
        }
        writer
    }

    /// Like `new`, for an item. The docs go on with `note`, which may be empty, and with where C++
    /// has the item.
    pub fn of_item(cx: &Context, decl: &Decl, note: &str, page: &'p mut Page) -> Self {
        let mut writer = Self::new(&decl.docs, page);
        writer.default_arguments(cx, decl);
        let origin = match cx.library.names.own.get(&decl.id) {
            Some(name) if *name != decl.name => format!("C++'s {}, from", code(&full_name(decl))),
            _ => "From".to_owned(),
        };
        writer.prose(&format!("{note} {origin} {}.", code(&decl.place.to_string())));
        writer
    }

    fn default_arguments(&mut self, cx: &Context, decl: &Decl) {
        let names = cx.library.names.inner.get(&decl.id);
        let one = |(number, text): (&usize, &String)| match names.and_then(|all| all.get(*number)) {
            Some(name) if name != "_" => code(&format!("{name} = {text}")),
            _ => format!("{} for parameter {}", code(text), number + 1),
        };
        let all: Vec<String> = decl.docs.defaults.iter().map(one).collect();
        if !all.is_empty() {
            self.prose(&format!(
                "Default arguments in C++, which Rust must pass: {}.",
                all.join(", ")
            ));
        }
    }

    fn separate(&mut self) {
        if !std::mem::take(&mut self.is_empty) {
            self.page.line("///");
        }
    }

    /// A paragraph of Markdown. It has no indentation and no fence, and so no code block.
    pub fn prose(&mut self, text: &str) {
        self.separate();
        self.page.paragraph("///", &text.replace("```", "`\\`\\`").replace("~~~", "~\\~\\~"));
    }

    pub fn safety(&mut self, text: &str) {
        self.prose("# Safety");
        self.prose(text);
    }

    /// Writes C's comment. Markdown would change anything but plain sentences, so other text goes
    /// in a block that is shown as it is.
    fn comment(&mut self, text: &str) {
        if text.is_empty() {
            return;
        }
        self.separate();
        if text.lines().all(is_plain) {
            return text.lines().for_each(|line| self.page.paragraph("///", line));
        }
        let fence = "`".repeat(longest_backticks(text).max(2) + 1);
        self.page.line(&format!("/// {fence}text"));
        for line in text.lines() {
            match self.page.fits(&format!("/// {line}")) {
                true => self.page.comment("/// ", line),
                false => self.page.paragraph("///", line),
            }
        }
        self.page.line(&format!("/// {fence}"));
    }
}

/// Writes the docs of an item that needs no more than `Writer::of_item` gives.
pub fn item(cx: &Context, decl: &Decl, note: &str, page: &mut Page) {
    Writer::of_item(cx, decl, note, page);
}

/// Writes the docs of a field or an enumerator, if it has any.
pub fn member(docs: &Docs, page: &mut Page) {
    Writer::new(docs, page);
}

/// The C++ name, with the parameters of a function.
pub fn full_name(decl: &Decl) -> String {
    decl.overload.as_ref().map_or(decl.name.clone(), |list| format!("{}({list})", decl.name))
}

fn is_plain(line: &str) -> bool {
    let is_laid_out = line.starts_with(' ') || line.contains("   ") || line.contains('\t');
    let has_emphasis = line.split(' ').any(|word| word.starts_with('_'));
    !is_laid_out
        && !has_emphasis
        && !line.contains(['`', '~', '*', '<', '>', '[', '\\', '|', '#', '&'])
}

fn longest_backticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

/// A code span.
pub fn code(text: &str) -> String {
    if text.contains('`') { escaped(text) } else { format!("`{text}`") }
}

/// Text that Markdown shows as it is.
fn escaped(text: &str) -> String {
    let escape =
        |c: char| if "\\`*_<>[]~|#&".contains(c) { format!("\\{c}") } else { c.to_string() };
    text.chars().map(escape).collect()
}
