//! Where in a program a call was made.

use std::fmt;

use super::Tokens;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Site {
    /// Each of these is empty, or 0, where it is not known.
    pub function: String,
    pub file: String,
    pub line: u32,
    /// The source code on that line.
    pub text: String,
}

impl Site {
    /// The site that a line of a trace describes, with its number.
    pub fn parse(line: &str) -> Option<(u32, Self)> {
        let (mut id, mut site) = (None, Self::default());
        for (name, value) in Tokens::of_line(line, "site")?.fields() {
            let text = || serde_json::from_str(value.text()).ok();
            match name {
                "id" => id = value.text().parse().ok(),
                "function" => site.function = text()?,
                "file" => site.file = text()?,
                "line" => site.line = value.text().parse().ok()?,
                "text" => site.text = text()?,
                _ => {}
            }
        }
        Some((id?, site))
    }

    #[cfg(has_tracer)]
    pub fn to_line(&self, id: u32) -> String {
        let [function, file, text] =
            [&self.function, &self.file, &self.text].map(|text| serde_json::json!(text));
        match self.line {
            0 if self.file.is_empty() => format!("site(id={id}, function={function})"),
            line => {
                format!("site(id={id}, function={function}, file={file}, line={line}, text={text})")
            }
        }
    }
}

impl fmt::Display for Site {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { function, file, line, text } = self;
        let here = std::env::current_dir().unwrap_or_default();
        let file = std::path::Path::new(file);
        let file = file.strip_prefix(here).unwrap_or(file).display();
        match line {
            _ if self.file.is_empty() => {
                write!(out, "in {function}, which has no debug information")
            }
            0 => write!(out, "{file}, in {function}, where the optimiser has merged several lines"),
            _ if text.is_empty() => write!(out, "{file}:{line}, in {function}"),
            _ => write!(out, "{file}:{line}: {text}"),
        }
    }
}
