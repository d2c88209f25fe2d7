//! Says how two calls differ.

use cuda_sys_trace_format::{Call, Name, Place, Token, Value};

use super::calls::{self, Difference, Field};
use super::mismatch::untyped;
use super::partners::Partners;
use super::traces::SIDES;
use crate::layout::{Content, Layout};
use crate::read::Address;
use crate::read::noise::{Part, Parts};

pub struct Explainer<'a> {
    pub calls: [&'a Call<'a>; 2],
    pub layouts: &'a [Layout],
    pub partners: &'a Partners,
    /// What the two runs are called.
    pub names: [&'a str; 2],
}

struct Located<'a> {
    /// Such as `p.extent.width` or `args[2]`.
    path: String,
    part: Option<Part<'a>>,
}

impl Explainer<'_> {
    pub fn explain(&self, difference: &Difference) -> String {
        let ([a, b], [one, other]) = (self.calls, self.names);
        let sentence = match difference {
            Difference::Function => {
                let [a, b] = self.calls.map(|call| match call.library {
                    Some(library) => format!("{library} (which calls {})", call.function),
                    None => call.function.to_owned(),
                });
                let capital = one[..1].to_uppercase();
                return format!("{capital}{} calls {a}, and {other} calls {b}.", &one[1..]);
            }
            Difference::Status => {
                format!("The call returned {} in {one}, and {} in {other}.", a.status, b.status)
            }
            Difference::Argument(field) => {
                let found = self.calls.map(|call| locate(call, field.part));
                let [a, b] = [0, 1].map(|side| self.describe(found[side].part, field, side));
                let name = self.name(&found[usize::from(a == "absent")], field);
                format!("{name} is {a} in {one}, and {b} in {other}.")
            }
        };
        match b.library.or(a.library) {
            Some(library) => format!("{sentence} {library} made this call."),
            None => sentence,
        }
    }

    /// Such as `` `args[1].step` ``, or `` `args[1]` at byte 8 `` if the struct's fields are unknown.
    fn name(&self, Located { path, part }: &Located, field: &Field) -> String {
        let Some(slot) = part.and_then(|part| part.slot) else { return format!("`{path}`") };
        let argument = path.split_inclusive(']').next().unwrap_or_default();
        let offset = slot.offset + field.bytes.start;
        let inner = self.layouts.get(slot.parameter).filter(|layout| offset < layout.size());
        match inner.map(|layout| layout.path_to(offset)).unwrap_or_default() {
            inner if inner.is_empty() && (offset != 0 || argument != path) => {
                format!("`{argument}` at byte {offset}")
            }
            inner => format!("`{argument}{inner}`"),
        }
    }

    /// One side's value. An object also gets the other trace's name for it, if that differs.
    fn describe(&self, part: Option<Part>, field: &Field, side: usize) -> String {
        let Some(part) = part else { return "absent".to_owned() };
        match part.token {
            Token::Value(Value::Place(place)) => {
                let Place { name: Name { kind, number }, .. } = place;
                let object = Address::new(place, self.calls[side].thread.process).object;
                match self.partners.of(side, object) {
                    Some(partner) if partner.number != number && self.names == SIDES => {
                        format!("{place} ({}'s {kind}#{})", SIDES[1 - side], partner.number)
                    }
                    _ => place.to_string(),
                }
            }
            Token::Value(Value::Bytes(word)) if field.bytes.end <= word.size as u64 => {
                let bits = field.bits(word.bits);
                match calls::leaf(self.layouts, &part, field.bytes.start) {
                    (bytes, Content::Number(element)) if bytes == field.bytes => element.show(bits),
                    (_, Content::Pointer(_)) if bits == 0 => Value::Null.to_string(),
                    _ => untyped(bits, field.bytes.end - field.bytes.start),
                }
            }
            Token::Value(value) => value.to_string(),
            Token::Open(_) => "present".to_owned(),
            _ => "absent".to_owned(),
        }
    }
}

/// Finds the part with this index.
fn locate<'a>(call: &Call<'a>, index: usize) -> Located<'a> {
    /// A list or a struct that is open, and the number of its values so far.
    #[derive(Default)]
    struct Bracket {
        path: String,
        values: usize,
    }
    let (mut open, mut path) = (vec![Bracket::default()], String::new());
    for (at, part) in Parts::of(call).enumerate() {
        let Some(Bracket { path: parent, values }) = open.last_mut() else { break };
        path = match part.name {
            Some(name) if parent.is_empty() => name.to_owned(),
            Some(name) => format!("{parent}.{name}"),
            None if parent.is_empty() => path,
            None => format!("{parent}[{values}]"),
        };
        *values += 1;
        match part.token {
            _ if at == index => return Located { path, part: Some(part) },
            Token::Open(_) => open.push(Bracket { path: path.clone(), values: 0 }),
            Token::Close(_) => drop(open.pop()),
            _ => {}
        }
    }
    Located { path, part: None }
}
