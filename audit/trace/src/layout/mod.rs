//! What each byte of a C++ type means. `text` has the form in which a trace holds that.

mod element;
mod text;

use std::ops::Range;
use std::rc::Rc;

pub use element::Element;

/// No layout has a size of 0.
#[derive(Clone, PartialEq, Debug)]
pub enum Layout {
    Number(Element),
    /// It leads to a sequence of these. They are unknown for `void *`.
    Pointer(Option<Rc<Layout>>),
    Array {
        element: Box<Layout>,
        length: u64,
    },
    /// The fields are in the order of their offsets.
    Struct {
        size: u64,
        fields: Vec<Field>,
    },
    /// This many bytes of a union, of bit-fields, or of a type that nothing describes.
    Unknown(u64),
}

#[derive(Clone, PartialEq, Debug)]
pub struct Field {
    /// A base class and an anonymous member have none.
    pub name: String,
    pub offset: u64,
    pub layout: Layout,
}

/// A part of a layout that has no parts.
pub struct Leaf<'a> {
    pub bytes: Range<u64>,
    pub content: Content<'a>,
    /// Its offset if every array's index were 0. The same field of many structs shares it.
    pub column: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Content<'a> {
    Number(Element),
    Pointer(Option<&'a Rc<Layout>>),
    Padding,
    Unknown,
}

/// Bytes of unknown type are taken this many at a time.
pub const UNKNOWN_WORD: u64 = 4;

impl Layout {
    pub const UNKNOWN: Self = Self::Unknown(UNKNOWN_WORD);

    /// What a kernel's name says about a parameter of this type. It has no fields of structs.
    pub fn of_parameter(parameter: &str) -> Self {
        let parameter = parameter.replace(" const", "").replace(" volatile", "");
        // A pointer to an array is written `float (*) [16]`.
        let array = parameter.split_once(" (*) [").map(|(element, _)| element);
        let Some(target) = array.or(parameter.strip_suffix(['*', '&'])) else {
            return match &*parameter {
                "float" => Self::Number(Element::Float),
                _ => Self::UNKNOWN,
            };
        };
        let name = match target.split_once("::complex<") {
            Some((template, part)) if !template.contains('<') => part.trim_end_matches('>'),
            _ => target,
        };
        Self::Pointer(match name {
            "void" => None,
            _ if name.ends_with('*') => Some(Rc::new(Self::Pointer(None))),
            _ => Some(Rc::new(Element::named(name).map_or(Self::UNKNOWN, Self::Number))),
        })
    }

    pub fn size(&self) -> u64 {
        match self {
            Self::Number(element) => element.size(),
            Self::Pointer(_) => 8,
            Self::Array { element, length } => element.size() * length,
            Self::Struct { size, .. } | Self::Unknown(size) => *size,
        }
    }

    /// The leaf that has the byte at `offset`, in a sequence of this type.
    pub fn leaf_at(&self, offset: u64) -> Leaf<'_> {
        let within = offset % self.size();
        let start = offset - within;
        let leaf = |bytes: Range<u64>, content| Leaf { bytes, content, column: 0 };
        let moved = |inner: Range<u64>, by: u64| inner.start + by..inner.end + by;
        match self {
            Self::Number(it) => leaf(start..start + it.size(), Content::Number(*it)),
            Self::Pointer(to) => leaf(start..start + 8, Content::Pointer(to.as_ref())),
            Self::Array { element, .. } => element.leaf_at(offset),
            Self::Unknown(size) => {
                let word = within - within % UNKNOWN_WORD;
                leaf(moved(word..(word + UNKNOWN_WORD).min(*size), start), Content::Unknown)
            }
            Self::Struct { fields, .. } => match field_at(fields, within) {
                None => leaf(offset..offset + 1, Content::Padding),
                Some(field) => {
                    let inner = field.layout.leaf_at(within - field.offset);
                    let bytes = moved(inner.bytes, start + field.offset);
                    Leaf { bytes, column: field.offset + inner.column, ..inner }
                }
            },
        }
    }

    /// The way to the byte at `offset`, such as `.corner[2].x`.
    pub fn path_to(&self, offset: u64) -> String {
        let offset = offset % self.size();
        match self {
            Self::Array { element, .. } => {
                format!("[{}]{}", offset / element.size(), element.path_to(offset))
            }
            Self::Struct { fields, .. } => {
                let Some(field) = field_at(fields, offset) else { return String::new() };
                let dot = if field.name.is_empty() { "" } else { "." };
                format!("{dot}{}{}", field.name, field.layout.path_to(offset - field.offset))
            }
            _ => String::new(),
        }
    }
}

/// The last field wins, since a class may put a field into the padding of its base.
fn field_at(fields: &[Field], offset: u64) -> Option<&Field> {
    let before = &fields[..fields.partition_point(|field| field.offset <= offset)];
    before.iter().rfind(|field| offset - field.offset < field.layout.size())
}

#[test]
fn a_parameter_gives_its_memory_a_type() {
    for (parameter, layout) in [
        ("float const*", "* f32"),
        ("double4_32a volatile*", "* f64"),
        ("__half2*", "* f16"),
        ("__nv_bfloat16*", "* bf16"),
        ("__nv_bfloat162*", "* bf16"),
        ("thrust::THRUST_300001::complex<double>*", "* f64"),
        ("int const (*) [16]", "* i32"),
        ("float* const*", "* void*"),
        ("Pair<float, float>*", "* ?4"),
        ("void const*", "void*"),
        ("View", "?4"),
    ] {
        assert_eq!(Layout::of_parameter(parameter).to_string(), layout, "{parameter}");
    }
}

#[test]
fn each_byte_has_one_meaning() {
    let text = "{32 @0 {16 step@0 f64 mode@8 u8 } late@12 i32 at@16 [2] {8 x@0 f32 y@4 f32 } }";
    let layout = &Layout::parse_all(text).unwrap()[0];
    assert!(layout.leaf_at(9).content == Content::Padding);
    assert_eq!([layout.path_to(8), layout.path_to(13)], [".mode", ".late"]);
    let leaf = layout.leaf_at(32 + 29);
    assert_eq!((leaf.bytes, leaf.column, &*layout.path_to(29)), (60..64, 20, ".at[1].y"));
}
