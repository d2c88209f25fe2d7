//! The claims and the committed records must describe each other.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::{Basis, Source, TOPICS, all};
use crate::record::Record;
use crate::search::{select, showing};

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
    assert_eq!(
        select("errors/a_forked_child_cannot_use_cuda").map(|found| found.len()).ok(),
        cfg!(target_os = "linux").then_some(1)
    );
    assert_eq!(select("cudafree()").unwrap().len(), select("cudaFree").unwrap().len());
}

#[test]
fn every_claim_held_as_worded_and_called_what_it_concerns() {
    assert!(Record::committed().len() >= 3);
    for record in Record::committed() {
        let applies = |functions: &[&str]| {
            functions.iter().all(|function| record.api.contains_key(*function))
        };
        for (_, claim) in all().filter(|(_, claim)| applies(claim.functions)) {
            let trial = record.probes.get(claim.name);
            let trial = trial.filter(|trial| trial.held() && !trial.is_outdated);
            let trial =
                trial.unwrap_or_else(|| panic!("{} needs a new run on {record}", claim.name));
            let has_enough_runs = record.runtime != crate::coverage::MAIN || trial.runs.total >= 5;
            assert!(has_enough_runs, "{} needs `--repeat 5` on {record}", claim.name);
            for function in claim.functions {
                assert!(trial.calls.contains(*function), "{} does not call {function}", claim.name);
            }
        }
    }
}

/// So many things give this error that it proves nothing until the nearest valid call succeeds.
#[test]
fn each_invalid_value_has_a_control() {
    for (name, trial) in Record::committed().iter().flat_map(|record| &record.probes) {
        for step in
            trial.steps.iter().filter(|step| step.observed.contains("cudaErrorInvalidValue"))
        {
            let function = step.check.split(['(', ' ', '!']).next().unwrap();
            let is_direct = trial.calls.contains(function);
            let is_controlled = if is_direct {
                !trial.refused.contains(function)
            } else {
                trial.refused.is_empty()
            };
            assert!(is_controlled, "{name}: {}", step.check);
        }
    }
}

#[test]
#[cfg_attr(not(all(target_os = "linux", cuda_ge_13_0)), ignore = "some claims need CUDA 13")]
fn each_function_is_covered_or_has_a_reason() {
    use crate::coverage::{MAIN, is_covered, reason};
    let record = Record::committed().iter().find(|record| record.runtime == MAIN).unwrap();
    assert_eq!(record.api.len(), 310);
    let rest = Vec::from_iter(record.api.keys().filter(|function| !is_covered(record, function)));
    let unexplained = Vec::from_iter(rest.iter().filter(|function| reason(function).is_none()));
    assert!(unexplained.is_empty(), "{unexplained:?}");
    assert!(record.api.len() - rest.len() >= 285, "{rest:?}");
}

#[test]
#[cfg_attr(not(all(target_os = "linux", cuda_ge_12_8)), ignore = "some claims need CUDA 12.8")]
fn the_errors_that_people_ask_about_have_a_cause() {
    let numbers = [
        1, 2, 3, 4, 9, 12, 13, 20, 21, 35, 46, 98, 100, 101, 200, 201, 209, 215, 218, 222, 400,
        401, 500, 600, 700, 701, 709, 710, 712, 713, 716, 719, 720, 800, 801, 900, 901, 904, 905,
        906, 907, 908, 910, 912,
    ];
    let names = numbers.map(|number| format!("{:?}", cuda_sys::cudaError_t(number)));
    let missing = Vec::from_iter(names.iter().filter(|name| showing(name).is_empty()));
    assert!(missing.is_empty(), "{missing:?}");
}

#[test]
#[cfg_attr(not(cuda_ge_13_0), ignore = "the citations are of CUDA 13.0's headers")]
fn each_cited_item_is_in_its_header() {
    let headers = ["cuda_runtime_api.h", "driver_types.h", "cuda.h"];
    let texts = headers.map(|header| {
        let bytes = std::fs::read(Path::new(env!("TOOLKIT_HEADERS")).join(header)).unwrap();
        String::from_utf8_lossy(&bytes).into_owned()
    });
    let words = texts.each_ref().map(|text| {
        HashSet::<&str>::from_iter(text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_'))
    });
    let words = HashMap::<_, _>::from_iter(headers.into_iter().zip(words));
    for (_, claim) in all() {
        for source in claim.basis.sources() {
            let Source::Header(header, items) = source else { continue };
            for item in items.split(", ") {
                assert!(words[header].contains(item), "{}: {header} has no {item}", claim.name);
            }
        }
    }
}

#[test]
fn only_a_documented_claim_marks_a_part_as_only_observed() {
    for (_, claim) in all().filter(|(_, claim)| claim.sentence.contains("Only observed")) {
        assert!(matches!(claim.basis, Basis::Documented(_)), "{}", claim.name);
    }
}

#[test]
fn the_committed_records_are_as_run_writes_them() {
    for (record, (name, text)) in Record::committed().iter().zip(crate::lists::RECORDS) {
        assert!(record.to_json() == *text, "{name}");
        assert!(text.lines().all(|line| line.matches("\"observed\":").count() <= 1), "{name}");
    }
}

#[test]
fn a_probes_source_is_its_code_and_there_are_a_dozen_surprises() {
    let letters = |code: &str| {
        let lines = code.lines().map(|line| line.split("// ").next().unwrap());
        String::from_iter(lines.flat_map(str::chars).filter(|it| it.is_alphanumeric()))
    };
    for (_, claim) in super::all() {
        assert_eq!(letters(&super::source(claim)), letters(claim.code), "{}", claim.name);
    }
    assert!(
        super::all().filter(|(_, claim)| claim.warning == super::Warning::Surprise).count() <= 12
    );
}
