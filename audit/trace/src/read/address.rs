//! Allocations and handles, in a form that is small enough to keep for millions of them.

use std::collections::BTreeMap;

use cuda_sys_trace_format::{Place, Pointers, Target, Value};

/// What one process of a trace calls `device#1` or `stream#2`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Object {
    process: u32,
    /// A digest of the word before `#`.
    kind: u32,
    pub number: u32,
}

/// An object, and for an allocation a number of bytes into it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address {
    pub object: Object,
    pub offset: u64,
}

impl Address {
    pub fn new(Place { name, offset }: Place, process: u32) -> Self {
        let kind =
            name.kind.bytes().fold(0_u32, |sum, byte| sum.wrapping_mul(131) ^ u32::from(byte));
        Self { object: Object { process, kind, number: name.number }, offset }
    }

    pub fn of(value: Value, process: u32) -> Option<Self> {
        if let Value::Place(place) = value { Some(Self::new(place, process)) } else { None }
    }
}

/// The allocations that some data points into.
pub struct Targets<'a> {
    by_start: BTreeMap<u64, Target<'a>>,
    process: u32,
}

impl<'a> Targets<'a> {
    pub fn new(pointers: &Pointers<'a>, process: u32) -> Self {
        Self { by_start: pointers.targets.iter().map(|it| (it.address, *it)).collect(), process }
    }

    /// An allocation's end counts as part of it, unless another starts there.
    pub fn locate(&self, pointer: u64) -> Option<Address> {
        let (start, target) = self.by_start.range(..=pointer).next_back()?;
        let place = Place { name: target.name, offset: pointer - start };
        (place.offset <= target.size).then(|| Address::new(place, self.process))
    }
}
