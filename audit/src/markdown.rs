//! Writes `docs/semantics.md` from the claims and the committed records.

use std::collections::{BTreeMap, BTreeSet};

use crate::claims::{self, Claim, TOPICS};
use crate::record::Record;
use crate::{Result, diff};

pub fn print() -> Result<()> {
    let records = Record::committed()?;
    println!("<!-- Generated: cargo run --bin audit -- markdown > docs/semantics.md -->\n");
    println!("# What the runtime does\n");
    println!(
        "{} claims, each linked to the probe that checks it. *Documented* means that the reference text in \
         NVIDIA's headers states the behaviour. *Observed* means that we found no such statement there: another of \
         NVIDIA's manuals may make it, or it may change with any release. Those two labels are model-labelled. [audit.md](audit.md) explains how to run the probes and what they cannot show.\n",
        claims::all().count()
    );
    println!("| Runtime | Driver | Card | Held |\n|---|---|---|---|");
    for record in &records {
        let held = record.probes.values().filter(|trial| trial.held()).count();
        println!(
            "| {} | {} | {} | {held} of {} |",
            record.runtime,
            record.driver,
            record.card,
            record.probes.len()
        );
    }

    differences(&records);
    println!("\n## Surprises\n");
    claims::all()
        .filter(|(_, claim)| claim.is_surprising)
        .for_each(|(_, claim)| entry(claim, &records));
    for (topic, claims) in TOPICS {
        println!("\n## Topic: {topic}\n");
        claims.iter().filter(|claim| !claim.is_surprising).for_each(|claim| entry(claim, &records));
    }
    coverage(&records);
    Ok(())
}

fn link(claim: &Claim) -> String {
    format!("[`{}`](../{}#L{})", claim.name, claim.file, claim.line)
}

fn entry(claim: &Claim, records: &[Record]) {
    let exceptions = records.iter().filter_map(|record| match record.probes.get(claim.name) {
        Some(trial) if trial.held() => None,
        trial => Some(format!(
            "; **{}: {}**",
            record.runtime,
            trial.map_or("no record".to_owned(), |trial| trial.verdict())
        )),
    });
    println!(
        "- {} *{}*, {}{}",
        claim.sentence,
        claim.basis,
        link(claim),
        exceptions.collect::<String>()
    );
}

fn differences(records: &[Record]) {
    println!("\n## Differences between versions");
    for (old, new) in records.iter().zip(records.iter().skip(1)) {
        let mut rows = Vec::new();
        for (_, claim) in claims::all() {
            let Some((before, after)) = old.probes.get(claim.name).zip(new.probes.get(claim.name))
            else {
                continue;
            };
            for [check, before, after] in diff::changes(before, after) {
                rows.push(format!(
                    "| {} | `{}` | `{before}` | `{after}` |",
                    link(claim),
                    check.replace('|', "\\|")
                ));
            }
        }
        let (old, new) = (&old.runtime, &new.runtime);
        if rows.is_empty() {
            println!("\nNo probe saw a difference between {old} and {new}.");
        } else {
            println!("\n| Claim | Check | {old} | {new} |\n|---|---|---|---|\n{}", rows.join("\n"));
        }
    }
}

fn coverage(records: &[Record]) {
    println!(
        "\n## Coverage\n\nA function counts when a probe called it during the recorded run. \
        On 12.x, a `_v2` or `_v3` function that has CUDA 13's signature counts under its CUDA 13 name.\n"
    );
    let mut uncalled: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    let ever_called: BTreeSet<&String> = records.iter().flat_map(Record::calls).collect();
    for record in records {
        let called =
            record.calls().into_iter().filter(|function| record.api.contains_key(*function));
        println!(
            "- Runtime {}: {} of {} functions.",
            record.runtime,
            called.count(),
            record.api.len()
        );
        for (function, group) in
            record.api.iter().filter(|(function, _)| !ever_called.contains(function))
        {
            uncalled.entry(group).or_default().insert(function);
        }
    }
    println!(
        "\nNo probe calls these. A version in brackets is the only one recorded that has the function.\n"
    );
    for (group, functions) in uncalled {
        let name = |function: &&str| match &records
            .iter()
            .filter(|r| r.api.contains_key(*function))
            .collect::<Vec<_>>()[..]
        {
            [only] => format!("`{function}` ({})", only.runtime),
            _ => format!("`{function}`"),
        };
        println!("- **{group}**: {}", functions.iter().map(name).collect::<Vec<_>>().join(", "));
    }
}
