//! `audit diff` of two records.

use std::collections::{BTreeMap, BTreeSet};

use crate::record::{Record, Step, Trial};

/// Whether the records agree.
pub fn diff(a: &Record, b: &Record) -> bool {
    println!("A: {a}\nB: {b}\n");
    let (mut compared, mut changed, mut unpaired, mut rewritten) = (0, 0, 0, 0);
    for name in a.probes.keys().chain(b.probes.keys()).collect::<BTreeSet<_>>() {
        let (Some(old), Some(new)) = (a.probes.get(name), b.probes.get(name)) else {
            println!("{name}: only in {}", if a.probes.contains_key(name) { "A" } else { "B" });
            unpaired += 1;
            continue;
        };
        compared += 1;
        let is_rewritten = old.code.is_some() && new.code.is_some() && old.code != new.code;
        if is_rewritten {
            println!("{name}: the probe's code is not the same in A and B");
            rewritten += 1;
        }
        let changes = changes(old, new);
        if !changes.is_empty() {
            changed += 1;
            println!("{name}: {}", new.claim);
            for [check, before, after] in changes {
                println!("  {check}: {before} → {after}");
            }
        }
    }
    println!("{changed} of {compared} probes changed; {unpaired} are in one record only");
    if rewritten > 0 {
        println!("The code of {rewritten} probes differs, so their results may not be comparable.");
    }
    for (label, record) in [("A", a), ("B", b)] {
        if record.probes.values().any(|trial| trial.code.is_none()) {
            println!(
                "{label} is from an earlier audit, and cannot tell whether a probe's code has changed."
            );
        }
    }
    changed + unpaired == 0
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
