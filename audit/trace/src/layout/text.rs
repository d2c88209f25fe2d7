//! Layouts as words with spaces between them, such as `{16 mode@0 u8 values@8 * f32 }`.

use std::fmt;
use std::rc::Rc;
use std::str::Split;

use super::{Element, Field, Layout};

/// How far types may be nested, and how large one may be.
const DEEPEST: usize = 64;
const LARGEST: u64 = 1 << 48;

const ELEMENTS: [(&str, Element); 12] = [
    ("i8", Element::Signed(1)),
    ("i16", Element::Signed(2)),
    ("i32", Element::Signed(4)),
    ("i64", Element::Signed(8)),
    ("u8", Element::Unsigned(1)),
    ("u16", Element::Unsigned(2)),
    ("u32", Element::Unsigned(4)),
    ("u64", Element::Unsigned(8)),
    ("f16", Element::Half),
    ("bf16", Element::BFloat16),
    ("f32", Element::Float),
    ("f64", Element::Double),
];

impl fmt::Display for Layout {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(element) => match ELEMENTS.iter().find(|(_, it)| it == element) {
                Some((word, _)) => out.write_str(word),
                None => write!(out, "?{}", element.size()),
            },
            Self::Pointer(None) => out.write_str("void*"),
            Self::Pointer(Some(target)) => write!(out, "* {target}"),
            Self::Array { element, length } => write!(out, "[{length}] {element}"),
            Self::Unknown(size) => write!(out, "?{size}"),
            Self::Struct { size, fields } => {
                write!(out, "{{{size} ")?;
                for Field { name, offset, layout } in fields {
                    write!(out, "{name}@{offset} {layout} ")?;
                }
                out.write_str("}")
            }
        }
    }
}

type Words<'a> = Split<'a, char>;

impl Layout {
    /// Reads layouts that follow one another.
    pub fn parse_all(text: &str) -> Option<Vec<Self>> {
        let (mut words, mut layouts) = (text.split(' '), Vec::new());
        while words.clone().next().is_some_and(|word| !word.is_empty()) {
            layouts.push(parse(&mut words, 0)?);
        }
        Some(layouts)
    }
}

fn parse(words: &mut Words, depth: usize) -> Option<Layout> {
    let word = words.next().filter(|_| depth < DEEPEST)?;
    Some(match word.split_at_checked(1)? {
        _ if word == "void*" => Layout::Pointer(None),
        ("*", "") => Layout::Pointer(Some(Rc::new(parse(words, depth + 1)?))),
        ("?", number) => Layout::Unknown(size(number)?),
        ("{", number) => Layout::Struct { size: size(number)?, fields: fields(words, depth + 1)? },
        ("[", rest) => {
            let (length, element) = (size(rest.strip_suffix(']')?)?, parse(words, depth + 1)?);
            length.checked_mul(element.size()).filter(|size| *size < LARGEST)?;
            Layout::Array { element: Box::new(element), length }
        }
        _ => Layout::Number(ELEMENTS.iter().find(|(known, _)| *known == word)?.1),
    })
}

fn size(number: &str) -> Option<u64> {
    number.parse().ok().filter(|size| (1..LARGEST).contains(size))
}

fn fields(words: &mut Words, depth: usize) -> Option<Vec<Field>> {
    let mut fields = Vec::<Field>::new();
    loop {
        let word = words.next()?;
        if word == "}" {
            return fields.is_sorted_by_key(|field| field.offset).then_some(fields);
        }
        let (name, offset) = word.split_once('@')?;
        let (offset, layout) = (offset.parse().ok()?, parse(words, depth)?);
        fields.push(Field { name: name.to_owned(), offset, layout });
    }
}

#[test]
fn layouts_read_back_and_nonsense_is_refused() {
    let text = "{16 mode@0 u8 @4 ?4 values@8 * [3] bf16 }";
    assert_eq!(Layout::parse_all(&format!("{text} i64")).unwrap()[0].to_string(), text);
    let deep = "* ".repeat(100) + "f32";
    for text in ["?0", "{8 a@4 u8 b@0 u8 }", "{8", "[99999999999] [99999999999] u8", "f3", &deep] {
        assert_eq!(Layout::parse_all(text), None, "{text}");
    }
}
