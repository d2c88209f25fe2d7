//! Names for allocations and handles, which are the same in each run where addresses are not.

use std::collections::{BTreeMap, BTreeSet};

use crate::numbers;

/// Written as `device#1`. Each kind is numbered in order of appearance, and no name is used again.
#[derive(Clone, Copy, PartialEq)]
pub struct Name {
    pub kind: &'static str,
    pub number: usize,
}

impl Name {
    pub fn write(self, text: &mut String, offset: usize) {
        text.extend([self.kind, "#"]);
        numbers::decimal(text, self.number);
        if offset != 0 {
            text.push('+');
            numbers::decimal(text, offset);
        }
    }
}

/// A kind of memory.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Device,
    Pinned,
    Managed,
    Pageable,
    Unknown,
}

impl Kind {
    /// What the trace calls it.
    pub fn word(self) -> &'static str {
        match self {
            Self::Device => "device",
            Self::Pinned => "pinned",
            Self::Managed => "managed",
            Self::Pageable => "host",
            Self::Unknown => "unknown",
        }
    }

    /// Whether the host can read it.
    pub fn is_on_host(self) -> bool {
        matches!(self, Self::Pinned | Self::Managed | Self::Pageable)
    }
}

/// How a program came by an allocation.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Device,
    Pinned,
    /// Pageable memory that the program has pinned.
    Registered,
    Managed,
    /// Only the driver knows which kind of memory a pool gives.
    Pool,
}

#[derive(Clone, Copy)]
pub struct Allocation {
    pub name: Name,
    pub start: usize,
    pub end: usize,
    origin: Origin,
}

impl Origin {
    fn kind(self) -> Kind {
        match self {
            Self::Device | Self::Pool => Kind::Device,
            Self::Pinned | Self::Registered => Kind::Pinned,
            Self::Managed => Kind::Managed,
        }
    }
}

impl Allocation {
    pub fn kind(&self) -> Kind {
        self.origin.kind()
    }

    /// Writes an address in it as its name and an offset.
    pub fn write(&self, text: &mut String, address: usize) {
        self.name.write(text, address - self.start);
    }
}

struct Handle {
    name: Name,
    owner: usize,
    /// For an array, the size of an element, or 0.
    element: usize,
}

#[derive(Default)]
pub struct Objects {
    counts: BTreeMap<&'static str, usize>,
    /// By start.
    allocations: BTreeMap<usize, Allocation>,
    /// The names of the allocations that are `__managed__` variables, by start.
    variables: BTreeMap<usize, String>,
    /// Pairs of allocations, of which the second starts where the first ends, that have no line yet.
    adjoining: Vec<[Allocation; 2]>,
    handles: BTreeMap<usize, Handle>,
    /// Owners and what dies with them, as a graph's nodes do. Those addresses are soon used again.
    owned: BTreeSet<(usize, usize)>,
}

/// Textures and surfaces are small numbers, which may be equal.
pub fn key(kind: &str, value: usize) -> usize {
    match kind {
        "texture" => value ^ 1 << 62,
        "surface" => value ^ 1 << 63,
        _ => value,
    }
}

impl Objects {
    fn next(&mut self, kind: &'static str) -> Name {
        let count = self.counts.entry(kind).or_default();
        *count += 1;
        Name { kind, number: *count }
    }

    pub fn allocate(&mut self, origin: Origin, start: usize, size: usize) -> Allocation {
        let end = start.saturating_add(size);
        while let Some((&stale, _)) = self.allocations.range(start..end).next() {
            self.allocations.remove(&stale);
            self.variables.remove(&stale);
        }
        let new = Allocation { name: self.next(origin.kind().word()), start, end, origin };
        let before = self.locate(start).filter(|other| other.end == start);
        let after = self.allocations.get(&end).filter(|_| origin != Origin::Registered);
        self.adjoining.extend(before.map(|before| [before, new]));
        self.adjoining.extend(after.map(|after| [new, *after]));
        self.allocations.insert(start, new);
        new
    }

    /// A pointer to the end of one allocation is written as the start of the next, if there is one.
    /// These lines let `diff` see that, since the other program's may lie further apart.
    pub fn write_adjoining(&mut self, text: &mut String) {
        for [first, second] in self.adjoining.drain(..) {
            text.push_str("  adjoins(end=");
            first.write(text, first.end);
            text.push_str(", start=");
            second.write(text, second.start);
            text.push_str(")\n");
        }
    }

    /// The allocation that holds the address or ends at it.
    pub fn locate(&self, address: usize) -> Option<Allocation> {
        let (_, found) = self.allocations.range(..=address).next_back()?;
        // What follows registered memory is the heap, with other buffers in other places each run.
        let is_end = address == found.end && found.origin != Origin::Registered;
        (address < found.end || is_end).then_some(*found)
    }

    pub fn holding(&self, address: usize) -> Option<Allocation> {
        self.locate(address).filter(|found| address < found.end)
    }

    /// The addresses that `locate` can find.
    pub fn span(&self) -> std::ops::Range<usize> {
        let ends = self.allocations.values().next().zip(self.allocations.values().next_back());
        ends.map_or(0..0, |(first, last)| first.start..last.end.saturating_add(1))
    }

    /// Whether the program has ever had memory that both the host and a kernel can reach.
    pub fn has_host_memory(&self) -> bool {
        [Kind::Pinned, Kind::Managed].iter().any(|kind| self.counts.contains_key(kind.word()))
    }

    pub fn name_variable(&mut self, allocation: Allocation, name: String) {
        self.variables.insert(allocation.start, name);
    }

    pub fn variable_at(&self, start: usize) -> Option<&str> {
        self.variables.get(&start).map(String::as_str)
    }

    pub fn known(&self, key: usize) -> Option<Name> {
        self.handles.get(&key).map(|handle| handle.name)
    }

    pub fn handle(&mut self, kind: &'static str, key: usize, is_new: bool) -> Name {
        if let Some(name) = self.known(key).filter(|name| !is_new && name.kind == kind) {
            return name;
        }
        self.forget(key);
        let name = self.next(kind);
        self.handles.insert(key, Handle { name, owner: 0, element: 0 });
        name
    }

    /// Ties a handle's life to that of `owner`, or of its graph if that is a node.
    pub fn adopt(&mut self, key: usize, owner: usize) {
        let Some(parent) = self.handles.get(&owner) else { return };
        let (owner, element) =
            (if parent.name.kind == "node" { parent.owner } else { owner }, parent.element);
        if let Some(handle) =
            self.handles.get_mut(&key).filter(|handle| handle.owner == 0 && key != owner)
        {
            (handle.owner, handle.element) = (owner, element);
            self.owned.insert((owner, key));
        }
    }

    /// The size of an array's elements, if that is known.
    pub fn element(&self, array: usize) -> Option<usize> {
        self.handles.get(&array).map(|handle| handle.element).filter(|size| *size != 0)
    }

    pub fn set_element(&mut self, array: usize, size: usize) {
        self.handles.entry(array).and_modify(|handle| handle.element = size);
    }

    /// Forgets an object, unless another thread has got its address for a new one since.
    pub fn release(&mut self, key: usize, name: Name) {
        if self.known(key) == Some(name) {
            self.forget(key);
        } else if self.allocations.get(&key).is_some_and(|allocation| allocation.name == name) {
            self.allocations.remove(&key);
        }
    }

    fn forget(&mut self, key: usize) {
        let Some(handle) = self.handles.remove(&key) else { return };
        self.owned.remove(&(handle.owner, key));
        while let Some(&pair) = self.owned.range((key, 0)..=(key, usize::MAX)).next() {
            self.owned.remove(&pair);
            self.forget(pair.1);
        }
    }

    /// Forgets all that a reset destroys. Graphs and symbols outlive one.
    pub fn reset(&mut self) {
        self.allocations.clear();
        self.variables.clear();
        self.handles.retain(|_, handle| ["graph", "node", "symbol"].contains(&handle.name.kind));
    }
}
