//! Decides whether two programs are the same, whether they differ, or whether that cannot be told.

use cuda_sys_trace_format::{Direction, Ending};

use super::findings::Findings;
use super::output::{self, Printed};
use super::report::{Report, Writer};
use super::spot::Spot;
use super::traces::{self, FIRST_RERUN, Trace, incompleteness};
use super::walk;
use super::yardstick::{Judgement, Yardstick};
use crate::Result;
use crate::options::Leniency;
use crate::read::{End, Source, Types};

#[derive(PartialEq)]
pub enum Verdict {
    Same,
    Different,
    /// With the cause, and on a second line a remedy.
    Unknown(String),
}

pub struct Comparison<'a> {
    pub(super) traces: Vec<Trace>,
    pub(super) leniency: &'a Leniency,
    pub(super) findings: Findings,
    /// It is missing if the output was not compared.
    pub(super) printed: Option<Printed>,
    /// Whether either program has debug information about its kernels.
    pub(super) has_types: bool,
}

/// The first thing that keeps the programs from being the same.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Obstacle {
    /// The original differs from itself, in its calls or its data.
    Variation,
    /// An input differs only where the original has set nothing.
    Unset,
    /// A call, an input or a result differs.
    Difference,
    Ending,
    Output,
    OutputVaries,
    /// Bytes of unknown type differ, and are not cleared.
    Doubt,
}

impl<'a> Comparison<'a> {
    pub fn new(files: Vec<Source>, leniency: &'a Leniency) -> Result<Self> {
        let _progress = crate::progress::start("Comparing the traces");
        let mut types = Types::default();
        let mut traces = traces::open(files, &leniency.ignore, &mut types)?;
        let marked = Vec::from_iter(traces.extract_if(FIRST_RERUN.., |it| it.index.is_marked));
        let findings = walk::walk(&mut traces, &types, leniency)?;
        let has_output = traces.iter().all(|it| it.file.has_output() && it.ending().is_some());
        let mut printed = None;
        if has_output
            && !leniency.ignore_output
            && findings.first().is_none()
            && !findings.is_final()
        {
            let is_noisy = traces::is_noisy(&traces);
            printed = Some(output::compare(
                &mut traces,
                Yardstick { tolerance: leniency.tolerance, is_noisy },
            )?);
        }
        let has_types = types.has_declarations();
        let mut comparison = Self { traces, leniency, findings, printed, has_types };
        // These prove nothing if the original has made other calls in another run.
        if matches!(
            comparison.obstacle(),
            Some(Obstacle::Ending | Obstacle::Output | Obstacle::Doubt)
        ) {
            comparison.findings.variation = comparison.findings.parting.take();
        }
        if comparison.suspects_unset_memory() && !marked.is_empty() {
            comparison.find_unset_memory(marked, &types)?;
        }
        Ok(comparison)
    }

    /// A marked run may crash or go astray, and is no measure of noise. So it is walked with the
    /// others only to find an input that the original has not set.
    fn find_unset_memory(&mut self, marked: Vec<Trace>, types: &Types) -> Result<()> {
        let unmarked = self.traces.len();
        self.traces.extend(marked);
        let findings = walk::walk(&mut self.traces, types, self.leniency)?;
        self.traces.truncate(unmarked);
        if findings.unset.is_some() {
            (self.findings, self.printed) = (findings, None);
        }
        Ok(())
    }

    /// Whether further runs of the original could change the verdict.
    #[cfg(has_tracer)]
    pub fn wants_reruns(&self) -> bool {
        let is_close = match self.obstacle() {
            None | Some(Obstacle::Variation | Obstacle::Unset | Obstacle::OutputVaries) => {
                return false;
            }
            Some(Obstacle::Difference) => self.findings.is_close,
            Some(Obstacle::Ending | Obstacle::Doubt) => traces::is_noisy(&self.traces),
            Some(Obstacle::Output) => true,
        };
        is_close || self.reruns() == 0
    }

    /// Whether the first difference is in an input, which the programs may never have set.
    pub fn suspects_unset_memory(&self) -> bool {
        match self.obstacle() {
            Some(Obstacle::Difference) => {
                matches!(self.findings.in_data, Some((_, Direction::Input)))
            }
            Some(Obstacle::Doubt) => self.findings.doubts.has_input,
            _ => false,
        }
    }

    #[cfg(has_tracer)]
    fn reruns(&self) -> usize {
        self.traces.len() - FIRST_RERUN
    }

    pub(super) fn obstacle(&self) -> Option<Obstacle> {
        let endings = [&self.traces[0], &self.traces[1]].map(Trace::ending);
        match self.printed.as_ref().map(|printed| printed.judgement) {
            _ if self.findings.variation.is_some() => Some(Obstacle::Variation),
            _ if self.findings.unset.is_some() => Some(Obstacle::Unset),
            _ if self.findings.first().is_some() => Some(Obstacle::Difference),
            // In a trace that is cut off, the results that would clear the doubts may be missing.
            _ if endings.contains(&None) => None,
            _ if endings[0] != endings[1] => Some(Obstacle::Ending),
            Some(Judgement::Differs) => Some(Obstacle::Output),
            Some(Judgement::Varies) => Some(Obstacle::OutputVaries),
            _ => self.findings.doubts.suspect().map(|_| Obstacle::Doubt),
        }
    }

    pub fn conclude(mut self) -> Result<Report> {
        let obstacle = self.obstacle();
        let verdict = match (self.unjudged(), obstacle) {
            (Some(why), _) => Verdict::Unknown(why),
            (None, Some(_)) => Verdict::Different,
            (None, None) => Verdict::Same,
        };
        Writer::new(&mut self).write(obstacle, verdict)
    }

    /// Why there is no verdict, and what to do about it.
    fn unjudged(&self) -> Option<String> {
        let incomplete = self.traces.iter().find_map(incompleteness);
        let own_ending = |rerun: &Trace| rerun.ending() == self.traces[0].ending();
        match self.obstacle() {
            Some(Obstacle::Variation) => Some(VARIES.to_owned()),
            Some(Obstacle::Unset) => Some(UNSET.to_owned()),
            Some(Obstacle::OutputVaries) => Some(OUTPUT_VARIES.to_owned()),
            Some(Obstacle::Ending) if !self.traces[FIRST_RERUN..].iter().all(own_ending) => {
                Some(ENDING_VARIES.to_owned())
            }
            Some(_) if self.findings.first().is_some_and(|it| self.is_among_threads(it.spot)) => {
                incomplete.map(|cause| format!("threads may have been paired wrongly, and {cause}"))
            }
            Some(_) => None,
            None => incomplete.or(self.common_failure()).or(self.findings.tally.incompleteness()),
        }
    }

    /// Two programs that fail alike have not shown that they work alike.
    fn common_failure(&self) -> Option<String> {
        let index = &self.traces[0].index;
        let has_failed = index.end != End::Whole(Ending::Exit(0)) || index.has_failed_to_launch;
        let how = match index.end {
            End::Whole(end @ Ending::Signal(_)) => format!("ended with {end}"),
            _ if has_failed && !index.has_launched => "failed before any launch succeeded".into(),
            _ => return None,
        };
        Some(format!(
            "both programs {how}, so what they would do after that cannot be judged\n\
             help: read what they printed, and first make the original run to its end"
        ))
    }

    /// Whether either program had started a second thread by this spot.
    fn is_among_threads(&self, spot: Spot) -> bool {
        self.traces.iter().zip(spot.positions).any(|(trace, position)| {
            let second = trace.index.threads.get(1).and_then(|calls| calls.first());
            second.is_some_and(|second| position.is_none_or(|it| second.line <= it.line))
        })
    }
}

const VARIES: &str = "the original differs from itself, so the port cannot be judged from that call on\n\
    help: give both programs a fixed seed, one thread, and any input from a file, and have them set \
    all memory that they upload; or add --ignore-data to judge the calls alone";
const UNSET: &str = "the original uploads memory that it never set, so the port cannot be judged from \
    that call on\nhelp: set all that memory in both programs, or add --ignore-data to judge the calls alone";
const OUTPUT_VARIES: &str = "the original's output differs from itself, so the port's cannot be judged \
    from that line on\nhelp: make it print the same words in each run, or add --ignore-output";
const ENDING_VARIES: &str = "the original's own runs end in different ways, so the port's end cannot \
    be judged\nhelp: make the original end alike in each run";
