//! Prints the differences that were found, and the verdict.

use cuda_sys_trace_format::{Call, Direction, Site};

use super::spot::Spot;
use super::tally::counted;
use super::traces::{SIDES, Trace};
use super::walk::Findings;
use crate::Result;
use crate::options::Leniency;
use crate::read::{Block, End, Position};

/// How many earlier calls are shown with a difference.
const CONTEXT: usize = 3;
const MOST_SUSPECTS: usize = 4;
/// A library's kernel may have kilobytes of parameters.
const LONGEST_LINE: usize = 400;

/// Returns whether the traces agree as far as they go.
pub fn print(traces: &mut [Trace; 2], findings: &Findings, leniency: &Leniency) -> Result<bool> {
    let is_whole = traces.iter().all(|trace| matches!(trace.index.end, End::Whole(_)));
    let mut report = Report { traces, findings, leniency, agrees: true };
    report.data()?;
    report.calls()?;
    // In a trace that is cut off, the results that would clear the doubts may be missing.
    if is_whole || !report.agrees {
        report.doubts()?;
    }
    report.verdict(is_whole);
    Ok(report.agrees)
}

struct Report<'a> {
    traces: &'a mut [Trace; 2],
    findings: &'a Findings,
    leniency: &'a Leniency,
    /// Whether no difference has been printed.
    agrees: bool,
}

impl Report<'_> {
    /// Prints the first difference in an input or a result, with advice.
    fn data(&mut self) -> Result<()> {
        let Findings { first_in_data, differing, beyond_rounding, doubts, tally, .. } =
            self.findings;
        let Some(difference) = first_in_data else { return Ok(()) };
        self.difference(difference.spot, &difference.describe())?;
        if *differing > 1 {
            println!("In all, {differing} inputs and results differ.");
        }
        if *beyond_rounding == 0 {
            // Another run may be a little worse.
            let exponent = (3.0 * self.findings.largest_rounding).log10().ceil().clamp(-15.0, -1.0);
            println!("This looks like rounding. To accept it, add --tolerance 1e{exponent}.");
        } else if !difference.detail.is_typed && doubts.suspects().is_empty() {
            println!(
                "No kernel's signature gives these bytes a type, so no tolerance applies to them. \
                 If they vary from run to run, add --ignore-data."
            );
        } else if tally.results.count != 0 && !doubts.has_any_result_differed() {
            println!("No result differs. If the programs never set this memory, set it in both.");
        }
        Ok(())
    }

    /// Prints the first difference in the calls, or in how the programs ended.
    fn calls(&mut self) -> Result<()> {
        if let Some(difference) = &self.findings.first_in_calls {
            return self.difference(difference.spot, &difference.explanation);
        }
        if let [End::Whole(a), End::Whole(b)] = self.traces.each_ref().map(|it| &it.index.end)
            && a != b
        {
            let calls = self.findings.tally.calls;
            println!("\nAfter {calls} equal calls, A ended with {a} and B with {b}.");
            self.agrees = false;
        }
        Ok(())
    }

    /// Prints the bytes of unknown meaning that differ and were not cleared.
    fn doubts(&mut self) -> Result<()> {
        let Findings { doubts, first_in_data, first_in_calls, .. } = self.findings;
        let direction = first_in_data.as_ref().map(|difference| difference.direction);
        let suspects = doubts.suspects();
        // An input that differs is cause enough.
        if suspects.is_empty() || direction == Some(Direction::Input) {
            return Ok(());
        }
        let standing = match direction {
            Some(_) => {
                "They are the likely cause of that result, though padding may be all that differs"
            }
            None if first_in_calls.is_some() => {
                "No result cleared them, though padding may be all that differs"
            }
            None if doubts.only_lack_results() => {
                "No result follows to clear them, so they count, though padding may be the cause"
            }
            None => {
                "Not every result that follows is known to agree, so they count, though padding may be the cause"
            }
        };
        println!("\nBytes of unknown meaning differ. {standing}. The likeliest come first:");
        for suspect in suspects.iter().take(MOST_SUSPECTS) {
            println!();
            self.pair(suspect.spot, &suspect.explanation)?;
        }
        if self.agrees {
            println!("\nNo other difference in {} calls.", self.findings.tally.calls);
        }
        self.agrees = false;
        Ok(())
    }

    fn verdict(&self, is_whole: bool) {
        let Findings { tally, doubts, .. } = self.findings;
        match self.agrees {
            true if is_whole => println!("\nNo difference in {} calls.", tally.calls),
            true => println!("\nThe first {} calls agree.", tally.calls),
            false => println!(),
        }
        print!("{tally}");
        if doubts.calls != 0 {
            let state = if doubts.are_cleared() { "Cleared by the results" } else { "Not cleared" };
            let calls = counted(doubts.calls, "call");
            println!("{state}: bytes of unknown meaning, such as padding, that differ in {calls}.");
        }
        if self.leniency.ignore_data {
            println!("Not compared: the contents of inputs and results, because of --ignore-data.");
        }
        if !self.leniency.ignore.is_empty() {
            println!("Not compared: {}, because of --ignore.", self.leniency.ignore.join(","));
        }
        for (side, trace) in SIDES.iter().zip(self.traces.iter()) {
            if let Some(lack) = trace.file.lacks() {
                println!("Not compared: what {side}'s {lack}.");
            }
        }
    }

    /// Prints a difference, after the calls that lead up to it.
    fn difference(&mut self, spot: Spot, explanation: &str) -> Result<()> {
        let which = if self.agrees { "First" } else { "Next" };
        println!("\n{which} difference, after {} equal calls:", spot.after);
        self.agrees = false;
        let side = usize::from(spot.threads[0].is_none());
        let thread = spot.threads[side].expect("a pair has at least one thread");
        for index in spot.index.saturating_sub(CONTEXT)..spot.index {
            self.call(' ', side, self.traces[side].index.threads[thread][index])?;
        }
        self.pair(spot, explanation)
    }

    /// Prints both calls, how they differ, and where the programs make them.
    fn pair(&mut self, spot: Spot, explanation: &str) -> Result<()> {
        let mut places = String::new();
        for (side, mark) in ['-', '+'].into_iter().enumerate() {
            let Some(position) = spot.positions[side] else { continue };
            let block = self.call(mark, side, position)?;
            block.notes().for_each(|note| println!("  {note}"));
            let sites = &self.traces[side].index.sites;
            if let Some(site) = block.call().site.and_then(|site| sites.get(&site)) {
                places += &format!("  {}: {}\n", SIDES[side], show_site(site));
            }
        }
        print!("{explanation}\n{places}");
        Ok(())
    }

    /// Prints one call's line, and returns the call with its lines.
    fn call(&mut self, mark: char, side: usize, position: Position) -> Result<Block> {
        let mut block = Block::default();
        self.traces[side].file.read(position, &mut block)?;
        let line = &*Call { site: None, ..block.written_call() }.to_string();
        let shown = line.char_indices().nth(LONGEST_LINE).map_or(line, |(end, _)| &line[..end]);
        let more = if shown.len() < line.len() { "…" } else { "" };
        println!("{mark} {}:{} {shown}{more}", SIDES[side], position.line);
        Ok(block)
    }
}

fn show_site(Site { function, file, line, text }: &Site) -> String {
    let (path, here) = (std::path::Path::new(file), std::env::current_dir().unwrap_or_default());
    let shown = path.strip_prefix(here).unwrap_or(path).display();
    match line {
        _ if file.is_empty() => format!("in {function}, which has no debug information"),
        0 => format!("{shown}, in {function}, where the optimiser has merged several lines"),
        _ if text.is_empty() => format!("{shown}:{line}, in {function}"),
        _ => format!("{shown}:{line}: {text}"),
    }
}
