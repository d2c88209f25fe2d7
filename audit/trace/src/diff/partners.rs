//! Which object of one trace is which of the other.

use std::collections::HashMap;

use crate::read::{Address, Adjoining, Object};

/// An object is paired with the one that stands in its place when it first appears. Its number is
/// no guide: threads race for numbers, and an ignored call may have taken one.
#[derive(Default)]
pub struct Partners {
    /// For each trace, the partners of its objects.
    of: [HashMap<Object, Object>; 2],
    pub adjoining: [Adjoining; 2],
}

impl Partners {
    /// Whether two places are the same. Two objects that are both new become partners.
    pub fn pair(&mut self, [a, b]: [Address; 2]) -> bool {
        let are_new = !self.of[0].contains_key(&a.object) && !self.of[1].contains_key(&b.object);
        if are_new && a.offset == b.offset {
            self.of[0].insert(a.object, b.object);
            self.of[1].insert(b.object, a.object);
        }
        self.are_same([a, b])
    }

    /// Whether two places are the same, by the partners that there are so far.
    pub fn are_same(&self, [a, b]: [Address; 2]) -> bool {
        let is_partner =
            |a: Address, b: Address| a.offset == b.offset && self.of(0, a.object) == Some(b.object);
        is_partner(a, b)
            || self.meanings(0, a).any(|a| self.meanings(1, b).any(|b| is_partner(a, b)))
    }

    /// What the other trace calls an object of trace `side`, if it has appeared.
    pub fn of(&self, side: usize, object: Object) -> Option<Object> {
        self.of[side].get(&object).copied()
    }

    /// The places that a pointer may mean. One to the start of an allocation may have been meant as
    /// the end of another.
    fn meanings(&self, side: usize, place: Address) -> impl Iterator<Item = Address> {
        let ends = self.adjoining[side].get(&place.object).filter(|_| place.offset == 0);
        std::iter::once(place).chain(ends.into_iter().flatten().copied())
    }
}
