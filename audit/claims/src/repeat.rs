//! Gathers the runs of one probe into one result.

use crate::diff;
use crate::record::{Runs, Trial};

/// Each different result of a probe, which counts its own runs.
#[derive(Default)]
pub struct Results(Vec<Trial>);

impl Results {
    /// Counts a run, and returns it if no earlier one had its result.
    pub fn add(&mut self, run: Trial) -> Option<&Trial> {
        let is_alike = |other: &&mut Trial| {
            other.failed() == run.failed() && diff::changes(other, &run).is_empty()
        };
        if let Some(earlier) = self.0.iter_mut().find(is_alike) {
            earlier.runs.total += 1;
            earlier.runs.alike += 1;
            return None;
        }
        self.0.push(run);
        self.0.last()
    }

    /// The result to record: one that failed if there is one, and the rarest of those.
    pub fn into_trial(self) -> Trial {
        let total = self.0.iter().map(|result| result.runs.total).sum();
        let shown = self.0.into_iter().min_by_key(|result| (!result.failed(), result.runs.total));
        let shown = shown.expect("the probe has run");
        Trial { runs: Runs { total, alike: shown.runs.total }, ..shown }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::{End, Step};

    /// A run of one step, which expects "usual".
    fn observing(observed: &str) -> Trial {
        let step = Step { check: "c".into(), expected: "usual".into(), observed: observed.into() };
        Trial { end: End::Finished, steps: vec![step], ..Default::default() }
    }

    fn gathered(runs: impl IntoIterator<Item = Trial>) -> Trial {
        let mut results = Results::default();
        for run in runs {
            results.add(run);
        }
        results.into_trial()
    }

    #[test]
    fn a_run_that_failed_is_the_one_that_is_kept() {
        let trial = gathered(["odd", "usual", "odd"].map(observing));
        assert_eq!(trial.verdict(), "VARIES: 2 of 3 runs gave the result shown");
        assert_eq!(trial.steps[0].observed, "odd");
        assert_eq!(gathered(["odd", "odd"].map(observing)).verdict(), "DIFFERS");
    }

    #[test]
    fn another_end_is_a_variation_too() {
        for end in [End::TimedOut, End::Crashed("signal".into()), End::Skipped("why".into())] {
            let trial = gathered([observing("usual"), Trial { end, ..observing("usual") }]);
            assert!(trial.varies() && trial.failed());
        }
    }
}
