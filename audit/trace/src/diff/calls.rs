//! Compares the functions, arguments and statuses of two calls.

use cuda_sys_trace_format::{Bytes, Call, Kind, Name, Place, Token, Value};

use super::partners::Partners;
use super::traces::SIDES;
use crate::read::Address;
use crate::read::noise::{Part, Parts};

#[derive(Clone, Copy)]
pub enum Difference {
    Function,
    /// The argument with this index among the call's `Parts`.
    Argument(usize),
    Status,
}

/// A word of unknown meaning that differs.
pub struct Word {
    /// Its index among the call's `Parts`.
    pub index: usize,
    /// A bit for each of its bytes that differs.
    pub bytes: u8,
    pub likeness: Likeness,
}

/// What the two values of a word look like.
#[derive(Clone, Copy, PartialEq)]
pub enum Likeness {
    /// Addresses on the host, which differ in each run.
    HostAddresses,
    Numbers,
    /// Two different places in the programs' allocations.
    Places,
}

/// What the comparison of two calls has found.
#[derive(Default)]
pub struct Outcome {
    /// The first difference that is certain to count.
    pub difference: Option<Difference>,
    /// The words of unknown meaning that differ before that.
    pub words: Vec<Word>,
    /// Whether the tracer could not decode some argument.
    pub has_opaque: bool,
    /// Whether a kernel got host memory that the tracer could not watch.
    pub has_unwatched: bool,
    /// The largest error among floating-point arguments, if any differ within the tolerance.
    pub tolerated: Option<f64>,
}

/// `tolerance` is the relative error that is accepted in the floating-point arguments of kernels.
pub fn compare(calls: [&Call; 2], partners: &mut Partners, tolerance: Option<f64>) -> Outcome {
    let [a, b] = calls;
    let mut pair = Pair { calls, partners, tolerance, outcome: Outcome::default() };
    let difference = if a.arguments.is_none() || b.arguments.is_none() {
        (a.family() != b.family()).then_some(Difference::Function)
    } else if a.function != b.function {
        Some(Difference::Function)
    } else {
        pair.arguments().or((a.status != b.status).then_some(Difference::Status))
    };
    Outcome { difference, ..pair.outcome }
}

/// Two calls, while they are compared.
struct Pair<'a> {
    calls: [&'a Call<'a>; 2],
    partners: &'a mut Partners,
    tolerance: Option<f64>,
    outcome: Outcome,
}

impl Pair<'_> {
    fn arguments(&mut self) -> Option<Difference> {
        let [mut ones, mut others] = self.calls.map(Parts::of);
        for index in 0.. {
            let parts = match (ones.next(), others.next()) {
                (None, None) => break,
                (Some(one), Some(other)) => [one, other],
                _ => return Some(Difference::Argument(index)),
            };
            if self.agree(parts) {
                continue;
            }
            let [Some(a), Some(b)] = parts.map(|part| part.token.value()) else {
                return Some(Difference::Argument(index));
            };
            if [a, b].contains(&Value::Unset) && self.calls[0].status != self.calls[1].status {
                return Some(Difference::Status);
            }
            if !parts.iter().any(|part| part.is_of_unknown_meaning) {
                return Some(Difference::Argument(index));
            }
            self.outcome.words.push(differing_word(index, [a, b]));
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
            (Value::Float(a), Value::Float(b)) if a != b && one.is_kernel_argument() => {
                return self.tolerates(super::contents::error(a.get(), b.get(), 0.0));
            }
            (Value::Opaque, Value::Opaque) => self.outcome.has_opaque = true,
            (Value::Memory(kind), _) if a == b && one.is_kernel_argument() => {
                self.outcome.has_unwatched |= Kind::is_on_host(kind);
            }
            _ => {}
        }
        a == b
    }

    /// Whether the error is within the tolerance. If so, it is noted.
    fn tolerates(&mut self, error: f64) -> bool {
        let is_within = self.tolerance.is_some_and(|most| error <= most);
        if is_within {
            self.outcome.tolerated = Some(error.max(self.outcome.tolerated.unwrap_or(0.0)));
        }
        is_within
    }
}

fn differing_word(index: usize, values: [Value; 2]) -> Word {
    let (bytes, likeness) = match values {
        [Value::Place(_), Value::Place(_)] => (u8::MAX, Likeness::Places),
        [Value::Bytes(Bytes { bits: a, .. }), Value::Bytes(Bytes { bits: b, .. })] => {
            let changed = (a ^ b).to_le_bytes();
            let bytes = changed.iter().rfold(0, |bits, byte| bits << 1 | u8::from(*byte != 0));
            // Linux puts stacks, heaps and libraries in this range.
            let is_address = |word: u64| (1 << 46..1 << 48).contains(&word);
            let are_addresses = is_address(a) && is_address(b) && bytes & 0x0f != 0;
            (bytes, if are_addresses { Likeness::HostAddresses } else { Likeness::Numbers })
        }
        _ => (u8::MAX, Likeness::Numbers),
    };
    Word { index, bytes, likeness }
}

/// A sentence about the difference.
pub fn explain(calls: [&Call; 2], difference: Difference, partners: &Partners) -> String {
    let [a, b] = calls;
    let sentence = match difference {
        Difference::Function => {
            let [a, b] = calls.map(|call| match call.library {
                Some(library) => format!("{library} (which calls {})", call.function),
                None => call.function.to_owned(),
            });
            return format!("A calls {a}, and B calls {b}.");
        }
        Difference::Status => {
            format!("The call returned {} in A, and {} in B.", a.status, b.status)
        }
        Difference::Argument(index) => {
            let found = calls.map(|call| locate(call, index));
            let [a, b] =
                [0, 1].map(|side| describe(found[side].token, calls[side], side, partners));
            format!("`{}` is {a} in A, and {b} in B.", found[usize::from(a == "absent")].path)
        }
    };
    match b.library.or(a.library) {
        Some(library) => format!("{sentence} {library} made this call."),
        None => sentence,
    }
}

/// One side's value for `explain`. An object also gets the other trace's name for it, if that
/// differs.
fn describe(token: Option<Token>, call: &Call, side: usize, partners: &Partners) -> String {
    match token {
        Some(Token::Value(Value::Place(place))) => {
            let Place { name: Name { kind, number }, .. } = place;
            match partners.of(side, Address::new(place, call.thread.process).object) {
                Some(partner) if partner.number != number => {
                    format!("{place} ({}'s {kind}#{})", SIDES[1 - side], partner.number)
                }
                _ => place.to_string(),
            }
        }
        Some(Token::Value(value)) => value.to_string(),
        Some(Token::Open(_)) => "present".to_owned(),
        _ => "absent".to_owned(),
    }
}

struct Located<'a> {
    /// Such as `p.extent.width` or `args[2]`.
    path: String,
    token: Option<Token<'a>>,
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
    for (at, Part { name, token, .. }) in Parts::of(call).enumerate() {
        let Some(Bracket { path: parent, values }) = open.last_mut() else { break };
        path = match name {
            Some(name) if parent.is_empty() => name.to_owned(),
            Some(name) => format!("{parent}.{name}"),
            None if parent.is_empty() => path,
            None => format!("{parent}[{values}]"),
        };
        *values += 1;
        match token {
            _ if at == index => return Located { path, token: Some(token) },
            Token::Open(_) => open.push(Bracket { path: path.clone(), values: 0 }),
            Token::Close(_) => drop(open.pop()),
            _ => {}
        }
    }
    Located { path, token: None }
}
