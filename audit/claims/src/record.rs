//! The record of a run, which users keep as JSON. `audit/README.md` describes the format.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Result;

pub const FORMAT: u64 = 1;

#[derive(Deserialize)]
pub struct Record {
    pub format: u64,
    pub runtime: String,
    pub driver: String,
    pub card: String,
    /// Each function of that runtime, with its group.
    pub api: BTreeMap<String, String>,
    pub probes: BTreeMap<String, Trial>,
}

/// The result of one probe. Of several runs it shows one, which is one that failed if any did.
#[derive(Deserialize, Default, Debug)]
pub struct Trial {
    pub claim: String,
    /// The mark of the probe's code when it ran. Early records lack this.
    pub code: Option<String>,
    #[serde(default)]
    pub runs: Runs,
    pub end: End,
    pub steps: Vec<Step>,
    pub calls: BTreeSet<String>,
    /// Those of the calls that never succeeded. Early records lack this.
    #[serde(default)]
    pub refused: BTreeSet<String>,
    /// Whether the claim's sentence or code is another now. Only committed records are checked.
    #[serde(skip)]
    pub is_outdated: bool,
}

/// How often a probe ran. In early records, which do not say, that was once.
#[derive(Serialize, Deserialize, Debug, Clone, Copy)]
pub struct Runs {
    pub total: usize,
    /// How many of them gave the result that is shown.
    pub alike: usize,
}

impl Default for Runs {
    fn default() -> Self {
        Self { total: 1, alike: 1 }
    }
}

#[derive(Serialize, Deserialize, Default, Debug, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum End {
    Finished,
    Skipped(String),
    Crashed(String),
    #[default]
    TimedOut,
}

#[derive(Serialize, Deserialize, Debug)]
pub struct Step {
    pub check: String,
    pub expected: String,
    pub observed: String,
}

impl Record {
    /// JSON with one step to a line, so that a change to a record can be reviewed.
    pub fn to_json(&self) -> String {
        fn json(value: &impl Serialize) -> String {
            serde_json::to_string(value).expect("a record is plain data")
        }
        let lines = |items: Vec<String>| items.join(",\n");
        let api = lines(
            self.api
                .iter()
                .map(|(name, group)| format!(" {}: {}", json(name), json(group)))
                .collect(),
        );
        let probes = self.probes.iter().map(|(name, trial)| {
            let Trial { claim, code, runs, end, steps, calls, refused, is_outdated: _ } = trial;
            let steps = lines(steps.iter().map(|step| format!("   {}", json(step))).collect());
            let (name, claim, code, runs) = (json(name), json(claim), json(code), json(runs));
            let (end, calls, refused) = (json(end), json(calls), json(refused));
            format!(" {name}: {{\"claim\": {claim},\n  \"code\": {code}, \"runs\": {runs},\n  \"end\": {end}, \"calls\": {calls}, \"refused\": {refused}, \"steps\": [\n{steps}]}}")
        });
        let [runtime, driver, card] = [&self.runtime, &self.driver, &self.card].map(json);
        format!(
            "{{\"format\": {},\n\"runtime\": {runtime},\n\"driver\": {driver},\n\"card\": {card},\n\"api\": {{\n{api}\n}},\n\"probes\": {{\n{}\n}}}}\n",
            self.format,
            lines(probes.collect())
        )
    }

    pub fn parse(name: &str, text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Version {
            format: u64,
        }
        let damaged = |error: serde_json::Error| {
            format!(
                "{name} is damaged, or no audit record or trace: {error}\nhelp: save it again with `audit run --json FILE`"
            )
        };
        match serde_json::from_str::<Version>(text).map_err(damaged)?.format {
            FORMAT => serde_json::from_str(text).map_err(damaged),
            other => Err(format!(
                "{name} has format {other}, and this audit reads format {FORMAT}\nhelp: update cuda-sys"
            )),
        }
    }
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "runtime {}, driver {}, {}", self.runtime, self.driver, self.card)
    }
}

impl Trial {
    pub fn held(&self) -> bool {
        self.end == End::Finished && !self.steps.is_empty() && self.is_as_expected()
    }

    pub fn is_skipped(&self) -> bool {
        matches!(self.end, End::Skipped(_)) && self.is_as_expected()
    }

    fn is_as_expected(&self) -> bool {
        !self.varies() && self.steps.iter().all(Step::held)
    }

    pub fn varies(&self) -> bool {
        self.runs.alike != self.runs.total
    }

    pub fn verdict(&self) -> String {
        let Runs { total, alike } = self.runs;
        let verdict = match &self.end {
            _ if self.varies() => format!("VARIES: {alike} of {total} runs gave the result shown"),
            _ if self.held() => "held".to_owned(),
            End::Skipped(reason) if self.is_skipped() => format!("skipped: {reason}"),
            End::Crashed(how) => format!("CRASHED: {how}"),
            End::TimedOut => "TIMED OUT".to_owned(),
            _ => "DIFFERS".to_owned(),
        };
        match self.is_outdated {
            true => format!("{verdict}, but the claim or its probe has changed since"),
            false => verdict,
        }
    }

    /// Whether `audit run` reports a difference for this.
    pub fn failed(&self) -> bool {
        !self.held() && !self.is_skipped()
    }
}

impl Step {
    pub fn held(&self) -> bool {
        self.expected == self.observed
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mark = if self.held() { ' ' } else { '!' };
        write!(f, "{mark} {}: expected {}, observed {}", self.check, self.expected, self.observed)
    }
}
