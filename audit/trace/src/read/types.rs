//! The types that kernels' signatures give the memory which is passed to them.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use cuda_sys_trace_format::{Call, Data, Direction, signature};

use super::address::Address;
use super::element::Element;
use super::noise::{Part, Parts};

#[derive(Default)]
pub struct Types {
    /// By a kernel's name, what each of its parameters points to.
    signatures: HashMap<String, Vec<Option<Element>>>,
    /// For each pointer that a kernel got, the types that it was given, in the order of the trace.
    /// The list is empty if it was only ever passed as `void *` or inside a struct.
    uses: BTreeMap<Address, Vec<Use>>,
}

/// Launches, one after another, that give a pointer the same type.
struct Use {
    element: Element,
    lines: Range<u64>,
}

/// Some of the bytes of an input or a result, which have one type.
pub struct Stretch {
    pub bytes: Range<usize>,
    pub element: Element,
}

impl Types {
    /// Notes the types that the call's kernel gives its pointers, if the call has a kernel.
    pub(super) fn learn(&mut self, call: &Call, line: u64) {
        let Some(kernel) = call.kernel() else { return };
        if !self.signatures.contains_key(kernel) {
            let types = signature::parameter_types(kernel).unwrap_or_default();
            self.signatures.insert(kernel.into(), types.into_iter().map(Element::behind).collect());
        }
        for Pointer { parameter, place } in pointers(call) {
            let uses = self.uses.entry(place).or_default();
            let Some(&Some(element)) = self.signatures[kernel].get(parameter) else { continue };
            // Most pointers keep one type, and there may be millions of them.
            uses.reserve_exact(usize::from(uses.is_empty()));
            match uses.last_mut().filter(|last| last.element == element) {
                Some(last) => last.lines.end = line + 1,
                None => uses.push(Use { element, lines: line..line + 1 }),
            }
        }
    }

    /// The types of the data at that line. A pointer's type holds up to
    /// the next pointer, since a program may carve one allocation into several arrays.
    pub fn of(&self, data: &Data, process: u32, line: u64) -> Vec<Stretch> {
        let size = data.size as usize;
        let whole = |element: Element| vec![Stretch { bytes: 0..size, element }];
        let Some(start) = Address::of(data.memory, process) else { return whole(Element::Unknown) };
        let at = |offset: u64| Address { offset, ..start };
        let nearest = |uses: &[Use]| nearest(uses, data.direction, line);
        let before = self.uses.range(at(0)..=start).next_back();
        let first = before.or_else(|| self.uses.range(start..at(u64::MAX)).next());
        let mut stretches = whole(first.map_or(Element::Unknown, |(_, uses)| nearest(uses)));
        let end = start.offset.saturating_add(if data.rows.is_some() { 0 } else { size as u64 });
        for (place, uses) in self.uses.range(start..at(end)) {
            let last = stretches.last_mut().expect("there is a first");
            if last.element != nearest(uses) {
                let from = (place.offset - start.offset) as usize;
                last.bytes.end = from;
                stretches.push(Stretch { bytes: from..size, element: nearest(uses) });
            }
        }
        stretches
    }
}

/// The type of data at this line. An input has that of the next launch which takes the pointer, and
/// a result that of the launch before.
fn nearest(uses: &[Use], direction: Direction, line: u64) -> Element {
    let found = match direction {
        Direction::Input => uses.iter().find(|it| it.lines.end > line).or(uses.last()),
        Direction::Result => uses.iter().rfind(|it| it.lines.start <= line).or(uses.first()),
    };
    found.map_or(Element::Unknown, |it| it.element)
}

/// A pointer among a kernel's arguments.
struct Pointer {
    /// The index of its parameter. One inside a struct has the struct's, and so gets no type.
    parameter: usize,
    place: Address,
}

fn pointers(call: &Call) -> Vec<Pointer> {
    let (mut found, mut parameter) = (Vec::new(), 0);
    let from_bracket = Parts::of(call).skip_while(|part| !part.is_kernel_argument());
    for Part { token, depth, .. } in from_bracket.skip(1).take_while(Part::is_kernel_argument) {
        let place = token.value().and_then(|value| Address::of(value, call.thread.process));
        found.extend(place.map(|place| Pointer { parameter, place }));
        // A value or a struct's closing bracket ends an argument.
        parameter += usize::from(depth == 1);
    }
    found
}
