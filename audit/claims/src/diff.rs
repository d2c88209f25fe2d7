//! `audit diff` of two records.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::record::{Record, Step, Trial};

/// How two records differ.
#[derive(Default, Serialize)]
pub struct Differences {
    #[serde(skip)]
    pub text: String,
    pub compared: usize,
    /// By a probe's name, each check with what A and B observed.
    pub changed: BTreeMap<String, Vec<[String; 3]>>,
    pub in_one_record_only: Vec<String>,
    /// The probes whose code is not the same.
    pub rewritten: Vec<String>,
}

impl Differences {
    pub fn of(a: &Record, b: &Record) -> Self {
        let mut found = Self { text: format!("A: {a}\nB: {b}\n\n"), ..Self::default() };
        for name in a.probes.keys().chain(b.probes.keys()).collect::<BTreeSet<_>>() {
            match (a.probes.get(name), b.probes.get(name)) {
                (Some(old), Some(new)) => found.probe(name, old, new),
                (old, _) => {
                    found.text +=
                        &format!("{name}: only in {}\n", if old.is_some() { "A" } else { "B" });
                    found.in_one_record_only.push(name.clone());
                }
            }
        }
        found.sum_up([a, b]);
        found
    }

    pub fn are_none(&self) -> bool {
        self.changed.is_empty() && self.in_one_record_only.is_empty()
    }

    fn probe(&mut self, name: &str, old: &Trial, new: &Trial) {
        self.compared += 1;
        if old.code.is_some() && new.code.is_some() && old.code != new.code {
            self.text += &format!("{name}: the probe's code is not the same in A and B\n");
            self.rewritten.push(name.to_owned());
        }
        let changes = changes(old, new);
        if !changes.is_empty() {
            self.text += &format!("{name}: {}\n", new.claim);
            for [check, before, after] in &changes {
                self.text += &format!("  {check}: {before} → {after}\n");
            }
            self.changed.insert(name.to_owned(), changes);
        }
    }

    fn sum_up(&mut self, [a, b]: [&Record; 2]) {
        let (changed, unpaired) = (self.changed.len(), self.in_one_record_only.len());
        let (compared, rewritten) = (self.compared, self.rewritten.len());
        self.text +=
            &format!("{changed} of {compared} probes changed; {unpaired} are in one record only\n");
        if rewritten > 0 {
            self.text += &format!(
                "The code of {rewritten} probes differs, so their results may not be comparable.\n"
            );
        }
        for (label, record) in [("A", a), ("B", b)] {
            if record.probes.values().any(|trial| trial.code.is_none()) {
                self.text += &format!(
                    "{label} is from an earlier audit, and cannot tell whether a probe's code has changed.\n"
                );
            }
        }
    }
}

/// Each check whose observation differs, with the old and the new one. Expectations play no
/// part: they may depend on the version, and so hide just what an upgrade changes.
pub fn changes(old: &Trial, new: &Trial) -> Vec<[String; 3]> {
    if old.end != new.end || old.varies() != new.varies() {
        return vec![["the probe".to_owned(), old.verdict(), new.verdict()]];
    }
    let (old, new) = (keyed(old), keyed(new));
    let observed =
        |step: Option<&&Step>| step.map_or("not checked".to_owned(), |step| step.observed.clone());
    let steps = new.iter().chain(old.iter().filter(|(key, _)| !new.contains_key(key)));
    let rows = steps
        .map(|(key, step)| [step.check.clone(), observed(old.get(key)), observed(new.get(key))]);
    rows.filter(|[_, before, after]| before != after).collect()
}

/// Steps are paired by their text and how often it came before. Spaces do not count, because
/// compilers differ in where `stringify!` puts them.
fn keyed(trial: &Trial) -> BTreeMap<(String, usize), &Step> {
    let mut steps = BTreeMap::new();
    for step in &trial.steps {
        let text = step.check.replace(' ', "");
        let earlier = steps.keys().filter(|(other, _)| *other == text).count();
        steps.insert((text, earlier), step);
    }
    steps
}
