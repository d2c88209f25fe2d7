//! `audit list` and `audit show`.

use cuda_sys::cudaError_t;
use cuda_sys_claims::record::Record;
use cuda_sys_claims::search::{self, Answer, Behaviour, Prototype, Question, Ranking};
use cuda_sys_claims::topics::{self, Basis, Claim, Entry, Source};
use serde_json::{Value, json};

use crate::arguments::Format;
use crate::{Result, terminal};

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

/// An answer, while it is written.
struct Page {
    detail: Detail,
    text: String,
    shown: Vec<Entry>,
    /// The number of further claims that match.
    more: usize,
}

pub fn list(filter: &str, format: Format) -> Result<()> {
    let entries = if filter.is_empty() { topics::all().collect() } else { search::select(filter)? };
    if format.json {
        terminal::print_json(&entries.into_iter().map(as_json).collect());
    } else {
        for (topic, claim) in entries {
            terminal::print(&format!("{topic}/{}: {}", claim.name, claim.sentence));
        }
    }
    Ok(())
}

pub fn show(question: &str, mut detail: Detail, format: Format) -> Result<()> {
    let answer = search::find(question)?;
    detail.steps |= matches!(answer, Answer::Claim(_));
    let is_weak = matches!(&answer, Answer::Ranked(_, ranking) if ranking.is_weak);
    let mut page = Page { detail, text: String::new(), shown: Vec::new(), more: 0 };
    page.answer(answer);
    if format.json {
        let claim = |entry: &Entry| if detail.steps { with_steps(*entry) } else { as_json(*entry) };
        let claims = Vec::from_iter(page.shown.iter().map(claim));
        terminal::print_json(&json!({ "claims": claims, "more": page.more, "is_weak": is_weak }));
        return Ok(());
    }
    if page.more != 0 {
        page.text += &format!("Add --all for {} more, or add words to the question.\n", page.more);
    }
    page.text += "Each basis is model-labelled: a language model chose it, by reading NVIDIA's documentation. ";
    page.text += match detail.steps {
        true => "These are records of earlier runs: `audit run` checks this machine.",
        false => "`audit show NAME` prints a claim's links, probe and records.",
    };
    terminal::print(&page.text);
    Ok(())
}

impl Page {
    fn answer(&mut self, answer: Answer) {
        match answer {
            Answer::Claim(entry) => self.claims(&[entry]),
            Answer::Group(entries) => self.claims(&entries),
            Answer::Users(entries) => self.first(MOST_SHOWN, &entries),
            Answer::Function(function) => self.function(function),
            Answer::Error(status) => {
                self.text += &describe(status);
                self.first(MOST_SHOWN, &search::showing(&format!("{status:?}")));
            }
            Answer::Ranked(question, ranking) => self.ranking(&question, &ranking),
        }
    }

    fn function(&mut self, function: &str) {
        if let Some(Prototype { signature, summary, .. }) = Prototype::of(function) {
            self.text += &format!("{}\n\n", format!("{signature};\n  {summary}").trim_end());
        }
        let Behaviour { rule, others } = Behaviour::of(function);
        if !rule.is_empty() {
            self.text += "The rule:\n\n";
            self.claims(&rule);
            if !others.is_empty() {
                self.text += "Exceptions and special cases:\n\n";
            }
        }
        let dangers = others.iter().filter(|(_, claim)| search::is_danger_of(claim, function));
        self.first(MOST_SHOWN.saturating_sub(rule.len()).max(dangers.count()), &others);
    }

    fn ranking(&mut self, question: &Question, ranking: &Ranking) {
        self.text += &explain_match(question, ranking);
        self.claims(ranking.best());
        if !ranking.dangers().is_empty() {
            self.text += "Mind these exceptions too:\n\n";
        }
        self.first(ranking.dangers().len(), &ranking.entries[ranking.best().len()..]);
    }

    fn first(&mut self, count: usize, entries: &[Entry]) {
        let count = if self.detail.all { entries.len() } else { count.min(entries.len()) };
        self.claims(&entries[..count]);
        self.more = entries.len() - count;
    }

    fn claims(&mut self, entries: &[Entry]) {
        self.shown.extend(entries);
        for (topic, claim) in entries {
            let basis =
                if self.detail.steps { claim.basis.to_string() } else { briefly(claim.basis) };
            self.text +=
                &format!("{topic}/{}\n  {}\n  Basis: {basis}\n", claim.name, claim.sentence);
            if self.detail.steps {
                self.text += &format!("  Concerns: {}\n", claim.functions.join(", "));
                self.text += &format!("  Probe: {}:{}\n", claim.file, claim.line);
                self.text += &textwrap::indent(&topics::source(claim), "      ");
                self.records(claim);
            }
            self.text += "\n";
        }
    }

    fn records(&mut self, claim: &Claim) {
        let mut shown = String::new();
        for record in Record::committed() {
            let Some(trial) = record.probes.get(claim.name) else {
                self.text += &format!("  No record on {record}\n");
                continue;
            };
            let steps =
                trial.steps.iter().map(|it| format!("      {} → {}\n", it.check, it.observed));
            let steps = String::from_iter(steps);
            let same = if steps == shown && !steps.is_empty() { ", as above" } else { "" };
            self.text += &format!("  Recorded on {record}: {}{same}\n", trial.verdict());
            if steps != shown {
                self.text += &steps;
            }
            shown = steps;
        }
    }
}

/// Says how the question was read, and what the claims that were found may leave open.
pub fn explain_match(question: &Question, ranking: &Ranking) -> String {
    let mut text = String::new();
    for (typed, meant) in &question.guesses {
        text += &format!("Reading {typed} as {meant}.\n\n");
    }
    text.extend(question.error.map(describe));
    for gap in question.gaps() {
        text += &format!("Note: {gap}.\n\n");
    }
    if ranking.is_weak {
        text += "The match is weak: these are the nearest claims, and may not answer that.\n\n";
    }
    text
}

/// The label and the citations, without the addresses of their pages.
fn briefly(basis: Basis) -> String {
    let citations = basis.sources().iter().map(|source| match source {
        Source::Header(header, items) => format!(" ({header}: {items})"),
        Source::Manual(section, _) => format!(" ({section})"),
    });
    format!("{}{}", basis.label(), String::from_iter(citations))
}

fn describe(status: cudaError_t) -> String {
    format!("{status:?} is error {}. Its message is {:?}.\n\n", status.0, search::message(status))
}

fn as_json((topic, claim): Entry) -> Value {
    json!({
        "topic": topic,
        "name": claim.name,
        "claim": claim.sentence,
        "basis": claim.basis.label(),
        "functions": claim.functions,
    })
}

fn with_steps(entry @ (_, claim): Entry) -> Value {
    let record = |record: &Record| {
        let trial = record.probes.get(claim.name)?;
        Some(json!({ "on": record.to_string(), "verdict": trial.verdict(), "steps": trial.steps }))
    };
    let mut value = as_json(entry);
    value["citations"] = claim.basis.to_string().into();
    value["probe"] = topics::source(claim).into();
    value["records"] = Record::committed().iter().filter_map(record).collect();
    value
}
