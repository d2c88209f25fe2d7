//! The claims and the committed records must describe each other.

use std::collections::BTreeSet;

use super::{TOPICS, all, select};
use crate::record::Record;

#[test]
fn each_name_selects_just_its_claim() {
    assert!(all().count() >= 100);
    for (topic, claim) in all() {
        for typed in [claim.name.to_owned(), format!("{topic}/{}", claim.name)] {
            assert_eq!(
                Vec::from_iter(select(&typed).unwrap().iter().map(|found| found.1.name)),
                [claim.name]
            );
        }
    }
    assert_eq!(
        select(" Host-Functions").unwrap().len(),
        TOPICS.iter().find(|t| t.0 == "host_functions").unwrap().1.len()
    );
    assert_eq!(select("cudafree()").unwrap().len(), select("cudaFree").unwrap().len());
}

#[test]
fn every_claim_held_as_worded_and_called_what_it_concerns() {
    let records = Record::committed().unwrap();
    assert!(records.len() >= 3);
    for record in &records {
        for (_, claim) in all() {
            let trial = record.probes.get(claim.name);
            let trial = trial.filter(|trial| trial.held() && trial.claim == claim.sentence);
            let trial =
                trial.unwrap_or_else(|| panic!("{} needs a new run on {record}", claim.name));
            for function in claim.functions {
                assert!(trial.calls.contains(*function), "{} does not call {function}", claim.name);
            }
        }
    }
}

#[test]
fn on_13_0_the_core_groups_are_called_in_full() {
    let record =
        Record::committed().unwrap().into_iter().find(|record| record.runtime == "13.0").unwrap();
    let groups = BTreeSet::from([
        "error",
        "stream",
        "event",
        "execution",
        "execution deprecated",
        "occupancy",
        "graph",
    ]);
    let core =
        Vec::from_iter(record.api.iter().filter(|(_, group)| groups.contains(group.as_str())));
    assert_eq!(
        (record.api.len(), BTreeSet::from_iter(core.iter().map(|(_, group)| group.as_str()))),
        (310, groups)
    );
    let calls = record.calls();
    assert_eq!(
        Vec::from_iter(core.into_iter().filter(|(function, _)| !calls.contains(function))),
        []
    );
}
