//! What a walk through the traces has found.

use cuda_sys_trace_format::Direction;

use super::doubts::Doubts;
use super::spot::Finding;
use super::tally::Tally;

#[derive(Default)]
pub struct Findings {
    /// The first input or result that differs.
    pub in_data: Option<(Finding, Direction)>,
    /// The first call that differs. The walk stops there.
    pub in_calls: Option<Finding>,
    /// Where one of the original's further runs first makes another call than the first run.
    pub parting: Option<Finding>,
    /// Where the original varies, if that has left a difference unjudged. The walk stops there.
    pub variation: Option<Finding>,
    /// An input that differs only where the original has set nothing. The walk stops there.
    pub unset: Option<Finding>,
    /// Whether the first difference may be noise that a few runs have failed to show.
    pub is_close: bool,
    /// Whether the first difference or the variation is in bytes of unknown type.
    pub is_untyped: bool,
    pub has_result_differed: bool,
    pub doubts: Doubts,
    pub tally: Tally,
}

impl Findings {
    /// Where the programs are first seen to differ.
    pub fn first(&self) -> Option<&Finding> {
        self.in_data.as_ref().map(|(finding, _)| finding).or(self.in_calls.as_ref())
    }

    pub fn is_final(&self) -> bool {
        self.in_calls.is_some() || self.variation.is_some() || self.unset.is_some()
    }

    /// Notes a difference. It proves nothing once the original has parted from itself.
    pub fn differs(&mut self, finding: Finding, data: Option<Direction>, is_close: bool) {
        let is_first = self.first().is_none();
        if self.parting.is_some() {
            if is_first {
                self.variation = self.parting.take();
            }
            return;
        }
        if is_first {
            self.is_close = is_close;
        }
        match data {
            Some(direction) => self.in_data = Some((finding, direction)),
            None => self.in_calls = Some(finding),
        }
    }
}
