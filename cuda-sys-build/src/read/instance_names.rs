//! The name of a template's instance, as a demangler prints it and as a user asks for it.

use super::names;
use crate::error::{Error, Result};

/// A function template's instance in an object file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Instance {
    pub demangled: String,
    pub symbol: String,
}

/// The index of the bracket that the last character of `text` closes.
fn opening(text: &str, open: char, close: char) -> Option<usize> {
    let mut depth = 0;
    text.ends_with(close).then_some(())?;
    text.char_indices().rev().find_map(|(index, c)| {
        depth += i32::from(c == close) - i32::from(c == open);
        (depth == 0).then_some(index)
    })
}

impl Instance {
    /// The template's name, its `<arguments>` and its `(parameters)`.
    pub fn parts(&self) -> Option<[String; 3]> {
        let text = names::visible(&self.demangled);
        let (rest, parameters) = text.split_at(opening(&text, '(', ')')?);
        let (rest, arguments) = rest.split_at(opening(rest, '<', '>')?);
        let mut arguments = arguments.to_owned();
        // A function as an argument comes with its parameters: `&(add(int, int))`.
        while let Some(start) = arguments.find("&(") {
            let end = (start..arguments.len()).find(|&end| {
                arguments.get(..=end).is_some_and(|text| opening(text, '(', ')') == Some(start + 1))
            })?;
            let inner = &arguments[start + 2..end];
            let name = &inner[..opening(inner, '(', ')').unwrap_or(inner.len())];
            let name = &name[name.split('<').next()?.rfind(' ').map_or(0, |space| space + 1)..];
            arguments.replace_range(start..=end, &format!("& {name}"));
        }
        Some([rest.rsplit(' ').next()?.to_owned(), arguments, parameters.to_owned()])
    }
}

/// The text given to `Build::instance`, as C++. It may name types as rustc's message does.
pub fn requested_instance(text: &str) -> Result<String> {
    let cpp = names::map_words(text.trim().trim_start_matches("::"), |word| {
        let (_, name) = [
            ("f32", "float"),
            ("f64", "double"),
            ("i8", "signed char"),
            ("u8", "unsigned char"),
            ("i16", "short"),
            ("u16", "unsigned short"),
            ("i32", "int"),
            ("u32", "unsigned int"),
            ("i64", "decltype(__INT64_C(0))"),
            ("u64", "decltype(__UINT64_C(0))"),
            ("usize", "size_t"),
            ("isize", "ptrdiff_t"),
        ]
        .into_iter()
        .find(|(rust, _)| *rust == word)?;
        Some(name.to_owned())
    })
    .replace("::<", "<");
    let is_plain = cpp.chars().all(|c| names::is_word(c) || " \t:<>,()[]*&+-'.".contains(c));
    let is_balanced = cpp.matches('(').count() == cpp.matches(')').count();
    if is_plain && is_balanced && cpp.ends_with('>') && cpp.find('<').is_some_and(|at| at > 0) {
        return Ok(cpp);
    }
    Err(Error::new(
        format!("{text:?} is no instance of a template"),
        "write it as C++ does, as in `instance(\"reduce<double, 8>\")`",
    ))
}

#[test]
fn demangled_names_are_taken_apart() {
    for (demangled, parts) in [
        ("void ns::k<float, 3u>(float*)", ["ns::k", "<float, 3u>", "(float*)"]),
        (
            "std::enable_if<true, void>::type (anonymous namespace)::k<P<int> >(void (*)(int))",
            ["k", "<P<int> >", "(void (*)(int))"],
        ),
        ("void k<&(add(int, int)), &(int max<int>(int))>()", ["k", "<& add, & max<int>>", "()"]),
    ] {
        let instance = Instance { symbol: String::new(), demangled: demangled.to_owned() };
        assert_eq!(instance.parts().unwrap(), parts);
    }
}
