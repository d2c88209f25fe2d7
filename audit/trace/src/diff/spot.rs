//! A place in the comparison.

use crate::read::Position;

/// Where two calls that face each other are.
#[derive(Clone, Copy)]
pub struct Spot {
    /// The index of the thread in each trace. It is `None` where the other's thread has no partner.
    pub threads: [Option<usize>; 2],
    /// The index of the call within both threads.
    pub index: usize,
    /// Where each trace has the call. It is `None` where the thread has no more calls.
    pub positions: [Option<Position>; 2],
    /// The number of pairs before it that agree.
    pub after: u64,
}

impl Spot {
    /// The line of the first trace's call. A call that only the second trace has sorts last.
    pub fn line(&self) -> u64 {
        self.positions[0].map_or(u64::MAX, |position| position.line)
    }
}

/// Something that the report may show.
pub struct Finding {
    pub spot: Spot,
    pub explanation: String,
}
