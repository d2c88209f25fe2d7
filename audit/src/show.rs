//! `audit list` and `audit show`.

use crate::record::Record;
use crate::{Result, claims};

pub fn list() {
    for (topic, claim) in claims::all() {
        println!("{topic}/{}: {}", claim.name, claim.sentence);
    }
}

pub fn show(name: &str) -> Result<()> {
    let records = Record::committed()?;
    for (topic, claim) in claims::select(name)? {
        println!("{topic}/{}\n  {}", claim.name, claim.sentence);
        println!("  Basis: {}\n  Concerns: {}", claim.basis, claim.functions.join(", "));
        println!("  Probe: {}:{}", claim.file, claim.line);
        let mut shown = Vec::new();
        for record in &records {
            let Some(trial) = record.probes.get(claim.name) else {
                println!("  No record on {record}");
                continue;
            };
            let steps: Vec<String> = trial
                .steps
                .iter()
                .map(|step| format!("{} → {}", step.check, step.observed))
                .collect();
            let same = if steps == shown && !steps.is_empty() { ", as above" } else { "" };
            println!("  Recorded on {record}: {}{same}", trial.verdict());
            if steps != shown {
                steps.iter().for_each(|step| println!("      {step}"));
            }
            shown = steps;
        }
        println!();
    }
    println!("These are records of earlier runs. `audit run` checks this machine.");
    Ok(())
}
