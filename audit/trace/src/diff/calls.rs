//! Compares the functions, arguments and statuses of two calls.

use std::collections::HashSet;
use std::ops::Range;

use cuda_sys_trace_format::{Bytes, Call, Kind, Token, Value};

use super::partners::Partners;
use crate::layout::{Content, Element, Layout, UNKNOWN_WORD};
use crate::read::noise::{Part, Parts};
use crate::read::{Address, Object};

#[derive(Clone)]
pub enum Difference {
    Function,
    Argument(Field),
    Status,
}

/// An argument, or some bytes of one.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Field {
    /// Its index among the call's `Parts`.
    pub part: usize,
    /// Which bytes of that word it is.
    pub bytes: Range<u64>,
}

/// A difference in a kernel's arguments that may not count.
pub struct Change {
    pub field: Field,
    /// Its floating-point type. Bytes of unknown type have none.
    pub element: Option<Element>,
    /// They are missing if either is a place.
    pub bits: Option<[u64; 2]>,
}

/// What the comparison of two calls has found.
#[derive(Default)]
pub struct Outcome {
    /// The first difference that counts unless the original varies.
    pub difference: Option<Difference>,
    /// The other differences before that.
    pub changes: Vec<Change>,
    /// Whether the tracer could not decode some argument.
    pub has_opaque: bool,
    /// Whether a kernel got host memory that the tracer could not watch.
    pub has_unwatched: bool,
}

/// Two calls, while they are compared.
pub struct Pair<'a> {
    pub calls: [&'a Call<'a>; 2],
    pub partners: &'a mut Partners,
    /// The parameters of their kernel, as far as those are known.
    pub layouts: &'a [Layout],
    /// What the libraries of each program have allocated.
    pub of_libraries: [&'a HashSet<Object>; 2],
    pub outcome: Outcome,
}

impl Field {
    pub fn overlaps(&self, other: &Self) -> bool {
        let (one, two) = (&self.bytes, &other.bytes);
        self.part == other.part && one.start < two.end && two.start < one.end
    }

    /// Its bits, out of the whole word's.
    pub fn bits(&self, word: u64) -> u64 {
        let unused = 64 - 8 * (self.bytes.end - self.bytes.start);
        word >> (8 * self.bytes.start) << unused >> unused
    }
}

/// What the byte of a word means, and which of the word's bytes belong with it.
pub fn leaf<'a>(layouts: &'a [Layout], part: &Part, byte: u64) -> (Range<u64>, Content<'a>) {
    let half = byte - byte % UNKNOWN_WORD;
    let unknown = (half..half + UNKNOWN_WORD, Content::Unknown);
    let Some(slot) = part.slot else { return unknown };
    match layouts.get(slot.parameter).filter(|layout| slot.offset + byte < layout.size()) {
        None => unknown,
        Some(layout) => {
            let leaf = layout.leaf_at(slot.offset + byte);
            let start = leaf.bytes.start.checked_sub(slot.offset);
            match (start, leaf.bytes.end - slot.offset) {
                (Some(start), end @ ..=8) => (start..end, leaf.content),
                // A field of a packed struct may lie in two words.
                _ => unknown,
            }
        }
    }
}

impl Pair<'_> {
    pub fn compare(mut self) -> Outcome {
        let [a, b] = self.calls;
        let difference = if a.arguments.is_none() || b.arguments.is_none() {
            (a.family() != b.family()).then_some(Difference::Function)
        } else if a.function != b.function {
            Some(Difference::Function)
        } else {
            self.arguments().or((a.status != b.status).then_some(Difference::Status))
        };
        Outcome { difference, ..self.outcome }
    }

    fn arguments(&mut self) -> Option<Difference> {
        let [mut ones, mut others] = self.calls.map(Parts::of);
        // Most calls have equal text, which is then taken apart only once.
        let [a, b] = self.calls;
        let is_same_text = a.arguments == b.arguments && a.library == b.library;
        for part in 0.. {
            let (whole, one) = (Field { part, bytes: 0..8 }, ones.next());
            let other = if is_same_text { one } else { others.next() };
            let parts = match (one, other) {
                (None, None) => break,
                (Some(one), Some(other)) => [one, other],
                _ => return Some(Difference::Argument(whole)),
            };
            let counting = match parts.map(|part| part.token.value()) {
                _ if self.agree(parts) => None,
                [Some(Value::Unset), _] | [_, Some(Value::Unset)]
                    if self.calls[0].status != self.calls[1].status =>
                {
                    return Some(Difference::Status);
                }
                [Some(Value::Bytes(a)), Some(Value::Bytes(b))]
                    if a.size == b.size && a.size <= 8 =>
                {
                    self.bytes(part, &parts[0], [a, b])
                }
                [Some(a), Some(b)] => self.values(whole, parts, [a, b]),
                _ => Some(whole),
            };
            if let Some(field) = counting {
                return Some(Difference::Argument(field));
            }
        }
        None
    }

    fn agree(&mut self, [one, other]: [Part; 2]) -> bool {
        let (Token::Value(a), Token::Value(b)) = (one.token, other.token) else {
            return one.token == other.token;
        };
        match (a, b) {
            (Value::Place(a), Value::Place(b)) => {
                let [one, other] = self.calls.map(|call| call.thread.process);
                return self.partners.pair([Address::new(a, one), Address::new(b, other)]);
            }
            (Value::Opaque, Value::Opaque) => self.outcome.has_opaque = true,
            (Value::Memory(kind), _) if a == b && one.slot.is_some() => {
                self.outcome.has_unwatched |= Kind::is_on_host(kind);
            }
            _ => {}
        }
        a == b
    }

    /// Notes two values that differ. Returns the field if that counts.
    fn values(&mut self, field: Field, parts: [Part; 2], values: [Value; 2]) -> Option<Field> {
        let (bytes, content) = leaf(self.layouts, &parts[0], 0);
        if let ([Value::Float(a), Value::Float(b)], Some(_)) = (values, parts[0].slot) {
            let (element, bits) = match content {
                Content::Number(Element::Float) => {
                    (Element::Float, [a, b].map(|it| (it.get() as f32).to_bits().into()))
                }
                _ => (Element::Double, [a, b].map(|it| it.get().to_bits())),
            };
            self.outcome.changes.push(Change { field, element: Some(element), bits: Some(bits) });
            return None;
        }
        if (0..8).all(|byte| leaf(self.layouts, &parts[0], byte).1 == Content::Padding) {
            return None;
        }
        let is_typed_by_name = !parts.iter().any(|part| part.is_of_unknown_meaning);
        let is_whole_field = bytes == (0..8) && content != Content::Unknown;
        let may_be_pointer = is_whole_field || content == Content::Unknown;
        if is_typed_by_name
            || is_whole_field && !self.is_of_library()
            || may_be_pointer && self.are_the_programs(values)
        {
            return Some(field);
        }
        self.outcome.changes.push(Change { field, element: None, bits: None });
        None
    }

    /// Notes the fields of a word that differ. Returns the first that counts.
    fn bytes(&mut self, index: usize, part: &Part, words: [Bytes; 2]) -> Option<Field> {
        let (size, words) = (words[0].size as u64, words.map(|word| word.bits));
        let (are_addresses, mut next) = (words.iter().all(|word| is_upper_half(&(word >> 32))), 0);
        while next < size {
            let (bytes, content) = leaf(self.layouts, part, next);
            next = bytes.end;
            let field = Field { part: index, bytes: bytes.start..bytes.end.min(size) };
            let bits = words.map(|word| field.bits(word));
            let element = match content {
                _ if bits[0] == bits[1] => continue,
                Content::Padding => continue,
                Content::Number(element) if element.is_floating() => Some(element),
                Content::Number(_) => return Some(field),
                // Neither leads to an allocation. Null may face a pointer that was never set.
                Content::Pointer(_) if bits.contains(&0) => None,
                Content::Pointer(_) => continue,
                // A library leaves addresses on the host among its parameters, or halves of them.
                Content::Unknown
                    if self.is_of_library()
                        && (are_addresses || bits.iter().all(is_upper_half)) =>
                {
                    continue;
                }
                // Its upper half may agree in a few runs by chance, so the word is judged whole.
                Content::Unknown if are_addresses && bits[0] == words[0] >> 32 => {
                    self.outcome.changes.push(Change {
                        field: Field { part: index, bytes: 0..8 },
                        element: None,
                        bits: None,
                    });
                    continue;
                }
                Content::Unknown => None,
            };
            self.outcome.changes.push(Change { field, element, bits: Some(bits) });
        }
        None
    }

    fn is_of_library(&self) -> bool {
        self.calls[0].library.is_some()
    }

    /// Whether both point into memory that the programs themselves have allocated.
    fn are_the_programs(&self, values: [Value; 2]) -> bool {
        (0..2).all(|side| {
            let place = Address::of(values[side], self.calls[side].thread.process);
            values[side].memory().is_some()
                && place.is_some_and(|place| !self.of_libraries[side].contains(&place.object))
        })
    }
}

/// Linux puts programs and heaps at the first of these, and libraries and stacks at the second. The
/// third is where Arm has them all.
fn is_upper_half(half: &u64) -> bool {
    matches!(half, 0x5500..=0x65ff | 0x7000..=0x7fff | 0xaaaa..=0xffff)
}
