//! Names for allocations and handles. Unlike addresses, the names are the same in each run.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::ops::Range;

use cuda_sys_trace_format::functions::Origin;
use cuda_sys_trace_format::{Adjoins, Kind, Line, Place};

pub type Name = cuda_sys_trace_format::Name<'static>;

#[derive(Clone, Copy)]
pub struct Allocation {
    pub name: Name,
    pub kind: Kind,
    pub origin: Origin,
    pub start: usize,
    pub end: usize,
    /// The context that it dies with.
    pub context: usize,
}

impl Allocation {
    pub fn place(&self, address: usize) -> Place<'static> {
        self.name.at(address - self.start)
    }
}

struct Handle {
    name: Name,
    /// The key of the handle that this one dies with, or 0.
    owner: usize,
    /// For an array, the size of an element, or 0.
    element: usize,
    context: usize,
}

/// The keys of two handles, of which one dies with the other, as a node does with its graph.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Ownership {
    owner: usize,
    part: usize,
}

/// Two allocations, of which the upper starts where the lower ends.
struct Adjoining {
    lower: Allocation,
    upper: Allocation,
}

/// The allocations and handles that are alive.
#[derive(Default)]
pub struct Objects {
    /// The context of the call that is being followed, to which new objects belong.
    pub context: usize,
    /// How many names of each kind have been given out.
    counts: BTreeMap<&'static str, u32>,
    /// By their first address.
    allocations: BTreeMap<usize, Allocation>,
    /// The names of the allocations that are `__managed__` variables, by start.
    variables: BTreeMap<usize, String>,
    /// The pairs that have no line yet.
    adjoining: Vec<Adjoining>,
    /// By their `key`.
    handles: BTreeMap<usize, Handle>,
    /// A part is forgotten with its owner, because CUDA soon uses its address again.
    owned: BTreeSet<Ownership>,
}

/// What a handle is stored under. Most are addresses, and so differ from all others. Textures and
/// surfaces are small numbers, so each kind gets a high bit of its own.
pub fn key(kind: &str, value: usize) -> usize {
    match kind {
        "texture" => value ^ 1 << 62,
        "surface" => value ^ 1 << 63,
        _ => value,
    }
}

impl Objects {
    fn next_name(&mut self, kind: &'static str) -> Name {
        let count = self.counts.entry(kind).or_default();
        *count += 1;
        Name { kind, number: *count }
    }

    /// Names new memory. Older allocations that start inside it must be gone, and are forgotten.
    pub fn allocate(&mut self, origin: Origin, kind: Kind, bytes: Range<usize>) -> Allocation {
        let Range { start, end } = bytes;
        while let Some((&stale, _)) = self.allocations.range(start..end).next() {
            self.allocations.remove(&stale);
            self.variables.remove(&stale);
        }
        let name = self.next_name(kind.word());
        let new = Allocation { name, kind, origin, start, end, context: self.context };
        let before = self.locate(start).filter(|other| other.end == start);
        let after = self.allocations.get(&end).filter(|_| origin != Origin::Registered);
        self.adjoining.extend(before.map(|lower| Adjoining { lower, upper: new }));
        self.adjoining.extend(after.map(|&upper| Adjoining { lower: new, upper }));
        self.allocations.insert(start, new);
        new
    }

    /// Writes an `adjoins` line for each new pair.
    ///
    /// A pointer to the end of the lower allocation is written as the start of the upper. In the
    /// other program the two may lie apart, so `diff` must know that such a pointer can mean
    /// either.
    pub fn write_adjoining(&mut self, text: &mut String) {
        for Adjoining { lower, upper } in self.adjoining.drain(..) {
            let adjoins = Adjoins { end: lower.place(lower.end), start: upper.name.at(0) };
            let _ = writeln!(text, "{}", Line::Adjoins(adjoins));
        }
    }

    /// The allocation that holds the address or ends at it.
    pub fn locate(&self, address: usize) -> Option<Allocation> {
        let (_, found) = self.allocations.range(..=address).next_back()?;
        // Registered memory ends in the heap, where another buffer may start in one run and not in
        // the next.
        let is_end = address == found.end && found.origin != Origin::Registered;
        (address < found.end || is_end).then_some(*found)
    }

    /// The allocation that holds the address. Unlike `locate`, this does not accept an allocation's
    /// end.
    pub fn holding(&self, address: usize) -> Option<Allocation> {
        self.locate(address).filter(|found| address < found.end)
    }

    /// A range that includes every address that `locate` can find.
    pub fn span(&self) -> Range<usize> {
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

    /// The name of the handle with this key, if it has one.
    pub fn name_of(&self, key: usize) -> Option<Name> {
        self.handles.get(&key).map(|handle| handle.name)
    }

    /// The handle's name. It gets a fresh one if it `is_new`, or has none of this kind yet.
    pub fn name_handle(&mut self, kind: &'static str, key: usize, is_new: bool) -> Name {
        if let Some(name) = self.name_of(key).filter(|name| !is_new && name.kind == kind) {
            return name;
        }
        self.forget(key);
        let name = self.next_name(kind);
        self.handles.insert(key, Handle { name, owner: 0, element: 0, context: self.context });
        name
    }

    /// Makes a handle die with `owner`. If `owner` is a node, the handle dies with that node's
    /// graph.
    pub fn adopt(&mut self, key: usize, owner: usize) {
        let Some(parent) = self.handles.get(&owner) else { return };
        let owner = if parent.name.kind == "node" { parent.owner } else { owner };
        let element = parent.element;
        if let Some(handle) =
            self.handles.get_mut(&key).filter(|handle| handle.owner == 0 && key != owner)
        {
            (handle.owner, handle.element) = (owner, element);
            self.owned.insert(Ownership { owner, part: key });
        }
    }

    /// The size of an array's elements, if that is known.
    pub fn element_size(&self, array: usize) -> Option<usize> {
        self.handles.get(&array).map(|handle| handle.element).filter(|size| *size != 0)
    }

    pub fn set_element_size(&mut self, array: usize, size: usize) {
        self.handles.entry(array).and_modify(|handle| handle.element = size);
    }

    /// Forgets an object, unless another thread has got its address for a new one since.
    pub fn release(&mut self, key: usize, name: Name) {
        if self.name_of(key) == Some(name) {
            self.forget(key);
        } else if self.allocations.get(&key).is_some_and(|allocation| allocation.name == name) {
            self.allocations.remove(&key);
        }
    }

    /// Forgets a handle and all its parts.
    fn forget(&mut self, key: usize) {
        let Some(handle) = self.handles.remove(&key) else { return };
        self.owned.remove(&Ownership { owner: handle.owner, part: key });
        let owning = |part: usize| Ownership { owner: key, part };
        while let Some(&ownership) = self.owned.range(owning(0)..=owning(usize::MAX)).next() {
            self.owned.remove(&ownership);
            self.forget(ownership.part);
        }
    }

    /// The addresses of each allocation of a context.
    pub fn allocations_of(&self, context: usize) -> Vec<Range<usize>> {
        let own = self.allocations.values().filter(|allocation| allocation.context == context);
        own.map(|allocation| allocation.start..allocation.end).collect()
    }

    /// Forgets all that `cudaDeviceReset` destroys with a context. Graphs and symbols outlive it.
    pub fn reset(&mut self, context: usize) {
        self.allocations.retain(|_, allocation| allocation.context != context);
        self.variables.retain(|start, _| self.allocations.contains_key(start));
        self.handles.retain(|_, handle| {
            handle.context != context || ["graph", "node", "symbol"].contains(&handle.name.kind)
        });
        self.owned.retain(|pair| self.handles.contains_key(&pair.part));
    }
}

#[test]
fn a_reset_forgets_which_handles_die_together() {
    let (mut objects, owner, part) = (Objects::default(), 0x1000, 0x2000);
    objects.name_handle("mipmap", owner, true);
    objects.name_handle("array", part, true);
    objects.adopt(part, owner);
    objects.reset(0);

    let [event, stream] = [("event", owner), ("stream", part)]
        .map(|(kind, key)| objects.name_handle(kind, key, true));
    objects.release(owner, event);
    assert!(objects.name_of(part) == Some(stream));
}
