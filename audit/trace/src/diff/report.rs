//! Writes down the differences that were found, and what was compared.

use std::collections::HashMap;

use cuda_sys_trace_format::{Call, Direction, Site};
use serde_json::{Value, json};

use super::findings::Findings;
use super::output::Printed;
use super::spot::Finding;
use super::tally::counted;
use super::traces::{FIRST_RERUN, SIDES, Trace};
use super::verdict::{Comparison, Obstacle, Verdict};
use super::yardstick::Measure;
use crate::Result;
use crate::options::Leniency;
use crate::read::{Block, Position};

/// How many earlier calls are shown with a difference.
const CONTEXT: usize = 3;
/// A trace that is damaged may have a site that calls itself.
const MOST_SITES: usize = 8;
/// A library's kernel may have kilobytes of parameters.
const LONGEST_LINE: usize = 400;

pub struct Report {
    pub verdict: Verdict,
    pub text: String,
    /// A JSON object with what a script may want of the text.
    pub facts: Value,
}

/// Adds a line to a writer's text.
macro_rules! say {
    ($writer:expr, $($format:tt)+) => {{
        let line = format!($($format)+);
        $writer.text.extend([&line, "\n"]);
    }};
}

pub struct Writer<'a> {
    traces: &'a mut [Trace],
    findings: &'a Findings,
    printed: Option<&'a Printed>,
    leniency: &'a Leniency,
    has_types: bool,
    text: String,
    differences: Vec<Value>,
}

impl<'a> Writer<'a> {
    pub fn new(comparison: &'a mut Comparison) -> Self {
        let Comparison { traces, leniency, findings, printed, has_types } = comparison;
        let (printed, has_types) = (printed.as_ref(), *has_types);
        Self {
            traces,
            findings,
            printed,
            leniency,
            has_types,
            text: String::new(),
            differences: Vec::new(),
        }
    }

    pub fn write(mut self, obstacle: Option<Obstacle>, verdict: Verdict) -> Result<Report> {
        for (side, trace) in SIDES.iter().zip(self.traces.iter()) {
            let end = trace.ending().map(|end| end.to_string());
            let end = end.unwrap_or("cut off, and compared as far as it goes".to_owned());
            say!(self, "{side}: {}, {end}", trace.file.name);
        }
        let calls = self.findings.tally.calls;
        match obstacle {
            None if verdict == Verdict::Same => say!(self, "\nNo difference in {calls} calls."),
            None => say!(self, "\nThe first {calls} calls agree."),
            Some(obstacle) => {
                self.obstacle(obstacle)?;
                self.advise(obstacle);
                self.text.push('\n');
            }
        }
        self.compared();
        self.ignored();
        let facts = json!({ "equal_calls": calls, "differences": self.differences });
        Ok(Report { verdict, text: self.text, facts })
    }

    fn obstacle(&mut self, obstacle: Obstacle) -> Result<()> {
        let Findings { in_data, in_calls, variation, unset, doubts, tally, .. } = self.findings;
        // An input or a call that differs is cause enough, but a result or the output has a cause.
        let has_cause = matches!(obstacle, Obstacle::Doubt | Obstacle::Output)
            || matches!(in_data, Some((_, Direction::Result)));
        if let Some(suspect) = doubts.suspect().filter(|_| has_cause) {
            self.difference(suspect)?;
            let standing = match doubts.only_lack_results() {
                true => "no result follows to clear them",
                false => "the results that follow are not all exactly the same",
            };
            say!(self, "These bytes have no known type, and count because {standing}.");
        }
        for finding in in_data.iter().map(|(finding, _)| finding).chain(in_calls) {
            self.difference(finding)?;
        }
        if let Some(finding) = unset {
            self.difference(finding)?;
            say!(self, "The original never sets these, as a run with marked memory has shown.");
        }
        if let Some(finding) = variation {
            say!(
                self,
                "\nThe original differs from itself, after {} equal calls:",
                finding.spot.after
            );
            self.pair(finding, 1)?;
        }
        match (obstacle, self.printed, [&self.traces[0], &self.traces[1]].map(Trace::ending)) {
            (Obstacle::Ending, _, [Some(a), Some(b)]) => {
                say!(self, "\nAfter {} equal calls, A ended with {a} and B with {b}.", tally.calls);
            }
            (Obstacle::Output | Obstacle::OutputVaries, Some(printed), _) => {
                self.output(printed, obstacle)
            }
            _ => {}
        }
        Ok(())
    }

    /// Writes what the user can do to learn more.
    fn advise(&mut self, obstacle: Obstacle) {
        let Findings { in_data, in_calls, doubts, is_untyped, is_close, .. } = self.findings;
        let has_doubts =
            obstacle == Obstacle::Doubt || in_data.is_some() && doubts.suspect().is_some();
        if !self.has_types && (*is_untyped || has_doubts) {
            say!(
                self,
                "Build either program with debug information, as by `nvcc -g`. Then audit names the \
                 fields of the programs' own structs, and passes over their padding."
            );
        }
        let is_input = matches!(in_data, Some((_, Direction::Input)));
        if is_input && in_calls.is_none() && !self.findings.has_result_differed {
            say!(self, "No result differs. If the programs never set this memory, set it in both.");
        }
        let may_be_noise = *is_close || matches!(obstacle, Obstacle::Output | Obstacle::Doubt);
        if may_be_noise && self.traces.len() == FIRST_RERUN {
            say!(
                self,
                "The original was run only once, so its noise is unknown. To measure that, give \
                 `diff` further traces of it, or let `compare` run it again."
            );
        }
    }

    /// Writes what was compared, and what was allowed.
    fn compared(&mut self) {
        let Findings { tally, doubts, .. } = self.findings;
        self.text += &tally.to_string();
        if tally.noisy != 0 {
            let (count, runs) = (counted(tally.noisy, "difference"), self.traces.len() - 1);
            let Measure { error, spread, .. } = tally.worst_noise;
            say!(
                self,
                "Within the original's noise: {count}. The port's worst error is {error:.1e}, where \
                 the original's own {runs} runs are {spread:.1e} apart."
            );
        }
        if let Some(Printed { lines: lines @ 1.., near, wide, .. }) = self.printed {
            self.text +=
                &format!("Output: {} alike but for times and rates", counted(*lines, "line"));
            if *near != 0 {
                self.text += &format!(
                    ", and {} within the noise or the tolerance",
                    counted(*near, "number")
                );
            }
            if *wide != 0 {
                self.text += &format!(
                    ", and {} that the original does not repeat",
                    counted(*wide, "number")
                );
            }
            say!(self, ".");
        }
        if doubts.calls != 0 && doubts.suspect().is_none() {
            let calls = counted(doubts.calls, "call");
            say!(
                self,
                "Cleared by the results: bytes of unknown type, such as padding, that differ in {calls}."
            );
        }
    }

    /// Writes what the user, or an old format, has left out.
    fn ignored(&mut self) {
        let Leniency { ignore, ignore_data, ignore_output, .. } = self.leniency;
        for (is_ignored, what, flag) in [
            (*ignore_data, "the contents of inputs and results", "--ignore-data"),
            (*ignore_output, "the standard output", "--ignore-output"),
            (!ignore.is_empty(), &ignore.join(","), "--ignore"),
        ] {
            if is_ignored {
                say!(self, "Not compared: {what}, because of {flag}.");
            }
        }
        for (side, trace) in SIDES.iter().zip(self.traces.iter()) {
            if let Some(lack) = trace.file.lacks() {
                say!(self, "Not compared: what {side}'s {lack}.");
            }
        }
    }

    /// Writes a difference, after the calls that lead up to it.
    fn difference(&mut self, finding: &Finding) -> Result<()> {
        let (spot, which) =
            (finding.spot, if self.differences.is_empty() { "First" } else { "Next" });
        say!(self, "\n{which} difference, after {} equal calls:", spot.after);
        let side = usize::from(spot.threads[0].is_none());
        let thread = spot.threads[side].expect("a pair has at least one thread");
        for index in spot.index.saturating_sub(CONTEXT)..spot.index {
            self.call(' ', side, self.traces[side].index.threads[thread][index])?;
        }
        self.pair(finding, 2)
    }

    /// Writes the calls of this many sides, how they differ, and where the programs make them.
    fn pair(&mut self, Finding { spot, explanation }: &Finding, sides: usize) -> Result<()> {
        let (mut places, mut facts) = (String::new(), json!({ "explanation": explanation }));
        for (side, mark) in ['-', '+'].into_iter().enumerate().take(sides) {
            let Some(position) = spot.positions[side] else { continue };
            let block = self.call(mark, side, position)?;
            block.notes().for_each(|note| say!(self, "  {note}"));
            let sites = callers(&self.traces[side].index.sites, block.call().site);
            for (depth, site) in sites.iter().enumerate() {
                let start = if depth == 0 { format!("{}:", SIDES[side]) } else { "   from".into() };
                places += &format!("  {start} {}\n", show_site(site));
            }
            let site =
                |it: &&Site| json!({ "function": it.function, "file": it.file, "line": it.line });
            let (call, sites) = (block.call().called(), Vec::from_iter(sites.iter().map(site)));
            facts[SIDES[side]] =
                json!({ "call": call, "trace_line": position.line, "sites": sites });
        }
        self.text += &format!("{explanation}\n{places}");
        self.differences.push(facts);
        Ok(())
    }

    /// Writes one call's line, and returns the call with its lines.
    fn call(&mut self, mark: char, side: usize, position: Position) -> Result<Block> {
        let mut block = Block::default();
        self.traces[side].file.read(position, &mut block)?;
        let line = Call { site: None, ..block.written_call() }.to_string();
        say!(self, "{mark} {}:{} {}", SIDES[side], position.line, shortened(&line));
        Ok(block)
    }

    fn output(&mut self, Printed { lines, texts, is_sorted, .. }: &Printed, obstacle: Obstacle) {
        let (subject, names) = match obstacle {
            Obstacle::Output => ("The output differs", ["- A", "+ B"]),
            _ => ("The original's output differs from itself", ["- one run", "+ another"]),
        };
        let order =
            if *is_sorted { " Its lines come in no fixed order, so they are sorted." } else { "" };
        say!(self, "\n{subject}, after {} alike.{order}", counted(*lines, "line"));
        for (name, text) in names.iter().zip(texts) {
            say!(
                self,
                "{name}: {}",
                text.as_deref().map_or("(no more lines)".to_owned(), shortened)
            );
        }
        self.differences.push(json!({ "explanation": subject, "lines": texts }));
    }
}

fn shortened(line: &str) -> String {
    match line.char_indices().nth(LONGEST_LINE) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.to_owned(),
    }
}

/// The line that makes a call, and then the lines of its callers.
fn callers(sites: &HashMap<u32, Site>, first: Option<u32>) -> Vec<&Site> {
    let first = first.and_then(|number| sites.get(&number));
    std::iter::successors(first, |site| sites.get(&site.caller?)).take(MOST_SITES).collect()
}

fn show_site(Site { function, file, line, text, .. }: &Site) -> String {
    let (path, here) = (std::path::Path::new(file), std::env::current_dir().unwrap_or_default());
    let shown = path.strip_prefix(here).unwrap_or(path).display();
    match line {
        _ if file.is_empty() => format!("in {function}, which has no debug information"),
        0 => format!("{shown}, in {function}, where the optimiser has merged several lines"),
        _ if text.is_empty() => format!("{shown}:{line}, in {function}"),
        _ => format!("{shown}:{line}: {text}"),
    }
}
