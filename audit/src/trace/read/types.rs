//! The types that kernels' signatures give the memory which is passed to them.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use super::{Call, Data, Direction, Element, Place, Token};
use crate::trace::signature;

#[derive(Default)]
pub struct Types {
    /// By a kernel's name, what each of its parameters points to.
    signatures: HashMap<String, Vec<Option<Element>>>,
    /// By each pointer that a kernel got, what it was taken for, in the order of the trace. One
    /// that was only ever passed as `void *` or inside a struct has no uses.
    uses: BTreeMap<Place, Vec<Use>>,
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
    pub(super) fn learn(&mut self, call: &Call, line: u64) {
        let may_have_kernel = call.is_launch() || call.function.contains("Node");
        let Some(kernel) = may_have_kernel.then(|| call.kernel()).flatten() else { return };
        if !self.signatures.contains_key(kernel) {
            let types = signature::parameter_types(kernel).unwrap_or_default();
            self.signatures.insert(kernel.into(), types.into_iter().map(Element::behind).collect());
        }
        for (index, place) in pointers(call) {
            let uses = self.uses.entry(place).or_default();
            let Some(&Some(element)) = self.signatures[kernel].get(index) else { continue };
            // Most pointers keep one type, and there may be millions of them.
            uses.reserve_exact(usize::from(uses.is_empty()));
            match uses.last_mut().filter(|last| last.element == element) {
                Some(last) => last.lines.end = line + 1,
                None => uses.push(Use { element, lines: line..line + 1 }),
            }
        }
    }

    /// The types of the first `size` bytes of the data at that line. A pointer's type holds up to
    /// the next pointer, since a program may carve one allocation into several arrays.
    pub fn of(&self, data: &Data, size: usize, line: u64) -> Vec<Stretch> {
        let whole = |element: Element| vec![Stretch { bytes: 0..size, element }];
        let Some(start) = data.place else { return whole(Element::Unknown) };
        let at = |offset: u64| Place { offset, ..start };
        let nearest = |uses: &[Use]| nearest(uses, data.direction, line);
        let before = self.uses.range(at(0)..=start).next_back();
        let first = before.or_else(|| self.uses.range(start..at(u64::MAX)).next());
        let mut stretches = whole(first.map_or(Element::Unknown, |(_, uses)| nearest(uses)));
        let end = start.offset.saturating_add(if data.is_pitched { 0 } else { size as u64 });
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

/// An input has the type of the next launch that takes it, and a result that of the last.
fn nearest(uses: &[Use], direction: Direction, line: u64) -> Element {
    let found = match direction {
        Direction::Input => uses.iter().find(|it| it.lines.end > line).or(uses.last()),
        Direction::Result => uses.iter().rfind(|it| it.lines.start <= line).or(uses.first()),
    };
    found.map_or(Element::Unknown, |it| it.element)
}

/// The places among a kernel's arguments, each with the index of its parameter. A pointer inside a
/// struct has the struct's, and so no type.
fn pointers(call: &Call) -> Vec<(usize, Place)> {
    let (mut found, mut index, mut depth) = (Vec::new(), 0, 0);
    let mut previous = Token::Close;
    for token in call.tokens() {
        match token {
            Token::Open(_) if depth > 0 || previous.starts_kernel_arguments() => depth += 1,
            _ if depth == 0 => {}
            Token::Close if depth == 1 => break,
            _ => {
                found.extend(Place::of(token, call.process()).map(|place| (index, place)));
                depth -= usize::from(token == Token::Close);
                index += usize::from(depth == 1);
            }
        }
        previous = token;
    }
    found
}
