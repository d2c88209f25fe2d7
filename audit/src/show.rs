//! `audit list` and `audit show`.

use cuda_sys::cudaError_t;

use crate::Result;
use cuda_sys_claims::record::Record;
use cuda_sys_claims::search::{self, Answer, Behaviour, Prototype, Question, Ranking};
use cuda_sys_claims::topics::{self, Basis, Claim, Entry, Source};

/// Of the claims of a function, an error or an enumerator, this many fit one screen.
const MOST_SHOWN: usize = 5;

#[derive(clap::Args, Clone, Copy)]
pub struct Detail {
    /// Print every claim that matches, not only the first few.
    #[arg(long)]
    all: bool,
    /// Add each claim's links, its probe and its recorded steps, as a claim's own name does.
    #[arg(long)]
    steps: bool,
}

pub fn list() {
    for (topic, claim) in topics::all() {
        println!("{topic}/{}: {}", claim.name, claim.sentence);
    }
}

pub fn show(question: &str, mut detail: Detail) -> Result<()> {
    let answer = search::find(question)?;
    detail.steps |= matches!(answer, Answer::Claim(_));
    match answer {
        Answer::Claim(entry) => detail.print(&[entry]),
        Answer::Group(entries) => detail.print(&entries),
        Answer::Users(entries) => detail.print_first(MOST_SHOWN, &entries),
        Answer::Function(function) => detail.function(function),
        Answer::Error(status) => {
            describe(status);
            detail.print_first(MOST_SHOWN, &search::showing(&format!("{status:?}")));
        }
        Answer::Ranked(question, ranking) => detail.ranking(&question, &ranking),
    }
    let more = match detail.steps {
        true => "These are records of earlier runs: `audit run` checks this machine.",
        false => "`audit show NAME` prints a claim's links, probe and records.",
    };
    println!("Each basis is model-labelled. {more}");
    Ok(())
}

impl Detail {
    fn function(self, function: &str) {
        if let Some(Prototype { signature, summary, .. }) = Prototype::of(function) {
            println!("{}\n", format!("{signature};\n  {summary}").trim_end());
        }
        let Behaviour { rule, others } = Behaviour::of(function);
        if !rule.is_empty() {
            println!("The rule:\n");
            self.print(&rule);
            if !others.is_empty() {
                println!("Exceptions and special cases:\n");
            }
        }
        self.print_first(MOST_SHOWN.saturating_sub(rule.len()), &others);
    }

    fn ranking(self, question: &Question, ranking: &Ranking) {
        explain_match(question, ranking);
        self.print(if self.all { &ranking.entries } else { ranking.best() });
    }

    fn print_first(self, count: usize, entries: &[Entry]) {
        let count = if self.all { entries.len() } else { count.min(entries.len()) };
        self.print(&entries[..count]);
        if count < entries.len() {
            println!("Add --all for {} more, or add words to the question.", entries.len() - count);
        }
    }

    fn print(self, entries: &[Entry]) {
        for (topic, claim) in entries {
            let basis = if self.steps { claim.basis.to_string() } else { briefly(claim.basis) };
            println!("{topic}/{}\n  {}\n  Basis: {basis}", claim.name, claim.sentence);
            if self.steps {
                println!("  Concerns: {}", claim.functions.join(", "));
                println!("  Probe: {}:{}", claim.file, claim.line);
                records(claim);
            }
            println!();
        }
    }
}

/// Says how the question was read, and what the claims that were found may leave open.
pub fn explain_match(question: &Question, ranking: &Ranking) {
    for (typed, meant) in &question.guesses {
        println!("Reading {typed} as {meant}.\n");
    }
    if let Some(status) = question.error {
        describe(status);
    }
    for gap in question.gaps() {
        println!("Note: {gap}.\n");
    }
    if ranking.is_weak {
        println!("The match is weak: these are the nearest claims, and may not answer that.\n");
    }
}

/// The label and the citations, without the addresses of their pages.
fn briefly(basis: Basis) -> String {
    let citations = basis.sources().iter().map(|source| match source {
        Source::Header(header, items) => format!(" ({header}: {items})"),
        Source::Manual(section, _) => format!(" ({section})"),
    });
    format!("{}{}", basis.label(), String::from_iter(citations))
}

fn describe(status: cudaError_t) {
    println!("{status:?} is error {}. Its message is {:?}.\n", status.0, search::message(status));
}

fn records(claim: &Claim) {
    let mut shown = Vec::new();
    for record in Record::committed() {
        let Some(trial) = record.probes.get(claim.name) else {
            println!("  No record on {record}");
            continue;
        };
        let steps: Vec<String> =
            trial.steps.iter().map(|step| format!("{} → {}", step.check, step.observed)).collect();
        let same = if steps == shown && !steps.is_empty() { ", as above" } else { "" };
        println!("  Recorded on {record}: {}{same}", trial.verdict());
        if steps != shown {
            steps.iter().for_each(|step| println!("      {step}"));
        }
        shown = steps;
    }
}
