//! The types of kernels' parameters and device variables, and of the memory that those point to.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::rc::Rc;

use cuda_sys_trace_format::{Call, Data, Declaration, Direction, Value, signature};

use super::address::{Address, Targets};
use super::noise::{Parts, Slot};
use crate::layout::{Content, Layout};

#[derive(Default)]
pub struct Types {
    /// By a kernel's name, its parameters.
    kernels: HashMap<String, Parameters>,
    variables: HashMap<String, Rc<Layout>>,
    /// For each pointer that a kernel got, the types that it was given, in the order of the trace.
    /// The list is empty if it was only ever passed as `void *` or in bytes of unknown type.
    uses: BTreeMap<Address, Vec<Use>>,
}

struct Parameters {
    layouts: Vec<Layout>,
    /// Whether they are from debug information, and not only from the kernel's name.
    are_declared: bool,
}

/// Launches, one after another, that give a pointer the same type.
struct Use {
    layout: Rc<Layout>,
    lines: Range<u64>,
}

/// Some of the bytes of an input or a result, which are a sequence of one type.
#[derive(Clone)]
pub struct Stretch {
    pub bytes: Range<u64>,
    pub layout: Rc<Layout>,
    /// How far into an element its first byte is.
    pub phase: u64,
}

impl Stretch {
    pub fn is_untyped(&self) -> bool {
        matches!(*self.layout, Layout::Unknown(_))
    }

    /// Where a byte of the data is in the sequence.
    pub fn position(&self, offset: u64) -> u64 {
        offset - self.bytes.start + self.phase
    }
}

impl Types {
    /// Returns nothing if the line is damaged.
    pub(super) fn declare(&mut self, declaration: Declaration) -> Option<()> {
        let (name, mut layouts) = (declaration.name.into(), Layout::parse_all(declaration.types)?);
        if declaration.is_kernel {
            self.kernels.insert(name, Parameters { layouts, are_declared: true });
        } else {
            self.variables.insert(name, Rc::new(layouts.pop()?));
        }
        Some(())
    }

    /// The types of the parameters of the call's kernel.
    pub fn parameters(&self, call: &Call) -> &[Layout] {
        call.kernel().and_then(|kernel| self.kernels.get(kernel)).map_or(&[], |it| &it.layouts)
    }

    /// Whether debug information has described any kernel.
    pub fn has_declarations(&self) -> bool {
        self.kernels.values().any(|kernel| kernel.are_declared)
    }

    /// Notes the types that the call's kernel gives its pointers, if the call has a kernel.
    pub(super) fn learn(&mut self, call: &Call, line: u64) {
        let Some(kernel) = call.kernel() else { return };
        if !self.kernels.contains_key(kernel) {
            let types = signature::parameter_types(kernel).unwrap_or_default();
            let layouts = types.into_iter().map(Layout::of_parameter).collect();
            self.kernels.insert(kernel.into(), Parameters { layouts, are_declared: false });
        }
        let layouts = &self.kernels[kernel].layouts;
        for part in Parts::of(call) {
            let place = part.token.value().and_then(|it| Address::of(it, call.thread.process));
            let (Some(place), Some(Slot { parameter, offset })) = (place, part.slot) else {
                continue;
            };
            match layouts.get(parameter).map(|layout| layout.leaf_at(offset).content) {
                Some(Content::Pointer(Some(layout))) => {
                    add(self.uses.entry(place).or_default(), layout, line)
                }
                Some(Content::Padding) => {}
                _ => drop(self.uses.entry(place).or_default()),
            }
        }
    }

    /// Gives types to memory that kernels reach only through the pointers in some data. `bytes` are
    /// the first of that data, which has these stretches.
    pub fn follow(&mut self, stretches: &[Stretch], bytes: &[u8], targets: &Targets, line: u64) {
        for (offset, word) in (0..).step_by(8).zip(bytes.as_chunks().0) {
            if let Some(place) = targets.locate(u64::from_le_bytes(*word))
                && let Some(stretch) = stretches.iter().find(|it| it.bytes.contains(&offset))
                && let Content::Pointer(Some(layout)) =
                    stretch.layout.leaf_at(stretch.position(offset)).content
                && self.uses.get(&place).is_none_or(Vec::is_empty)
            {
                add(self.uses.entry(place).or_default(), layout, line);
            }
        }
    }

    /// The types of the data of the call at that line. A pointer's type holds up to the next
    /// pointer, since a program may carve one allocation into several arrays.
    pub fn of(&self, data: &Data, call: &Call, line: u64) -> Vec<Stretch> {
        let start = Address::of(data.memory, call.thread.process);
        let rest = |from: u64, layout: Rc<Layout>, skipped: u64| {
            let phase = if *layout == Layout::UNKNOWN { 0 } else { skipped % layout.size() };
            Stretch { bytes: from..data.size, layout, phase }
        };
        if let Value::Text(name) = data.shown_memory()
            && let Some(layout) = self.variables.get(name)
        {
            let offset = call.argument(&["offset"]).and_then(Value::unsigned);
            return vec![rest(0, layout.clone(), offset.unwrap_or(0))];
        }
        let mut stretches = vec![rest(0, Rc::new(Layout::UNKNOWN), 0)];
        let Some(start) = start else { return stretches };
        let at = |offset: u64| Address { offset, ..start };
        let nearest = |uses: &[Use]| nearest(uses, data.direction, line);
        if let Some((place, uses)) = self.uses.range(at(0)..=start).next_back() {
            stretches[0] = rest(0, nearest(uses), start.offset - place.offset);
        } else if let Some((place, uses)) = self.uses.range(start..at(u64::MAX)).next() {
            let (layout, ahead) = (nearest(uses), place.offset - start.offset);
            stretches[0] = rest(0, layout.clone(), layout.size() - ahead % layout.size());
        }
        let end = start.offset.saturating_add(if data.rows.is_some() { 0 } else { data.size });
        for (place, uses) in self.uses.range(start..at(end)) {
            let last = stretches.last_mut().expect("there is a first");
            let (from, layout) = (place.offset - start.offset, nearest(uses));
            let is_out_of_step = last.position(from) % layout.size() != 0 && !last.is_untyped();
            if last.layout != layout || is_out_of_step {
                last.bytes.end = from;
                stretches.push(rest(from, layout, 0));
            }
        }
        stretches
    }
}

fn add(uses: &mut Vec<Use>, layout: &Rc<Layout>, line: u64) {
    // Most pointers keep one type, and there may be millions of them.
    uses.reserve_exact(usize::from(uses.is_empty()));
    match uses.last_mut().filter(|last| last.layout == *layout) {
        Some(last) => last.lines.end = line + 1,
        None => uses.push(Use { layout: layout.clone(), lines: line..line + 1 }),
    }
}

/// The type of data at this line. An input has that of the next launch which takes the pointer, and
/// a result that of the launch before.
fn nearest(uses: &[Use], direction: Direction, line: u64) -> Rc<Layout> {
    let found = match direction {
        Direction::Input => uses.iter().find(|it| it.lines.end > line).or(uses.last()),
        Direction::Result => uses.iter().rfind(|it| it.lines.start <= line).or(uses.first()),
    };
    found.map_or_else(|| Rc::new(Layout::UNKNOWN), |it| it.layout.clone())
}
