//! Writes the files that are made from the claims and the committed records.

use std::collections::{BTreeMap, BTreeSet};

use cuda_sys_claims::coverage::{self, MAIN, UNPROBED};
use cuda_sys_claims::diff;
use cuda_sys_claims::record::Record;
use cuda_sys_claims::search::{self, Behaviour};
use cuda_sys_claims::topics::{self, Claim, Entry, Source, TOPICS};

/// Adds a line to a `String`.
macro_rules! say {
    ($out:ident, $($text:tt)+) => {
        *$out += &(format!($($text)+) + "\n")
    };
}

fn main() {
    let mut out = String::new();
    match std::env::args().nth(1).as_deref() {
        None => page(&mut out),
        Some("--rustdoc") => rustdoc(&mut out),
        Some(_) => {
            eprintln!("Usage: markdown [--rustdoc]");
            std::process::exit(2);
        }
    }
    print!("{out}");
}

const CLAIMS_FOR_AN_ERROR: usize = 3;

/// `cuda-sys/build/claims.txt`, from which each function's documentation lists its claims.
fn rustdoc(out: &mut String) {
    say!(out, "# Generated: cargo run --example markdown -- --rustdoc > cuda-sys/build/claims.txt");
    for (_, claim) in topics::all() {
        say!(out, "{}\t{} *{}*", claim.name, claim.sentence, claim.basis.label());
    }
    let names = |claims: &[Entry]| Vec::from_iter(claims.iter().map(|(_, it)| it.name)).join(" ");
    for function in BTreeSet::from_iter(topics::all().flat_map(|(_, claim)| claim.functions)) {
        let Behaviour { rule, others } = Behaviour::of(function);
        say!(out, "{function}\t{};{}", names(&rule), names(&others));
    }
}

/// `docs/semantics.md`.
fn page(out: &mut String) {
    let records = Record::committed();
    say!(out, "<!-- Generated: cargo run --example markdown > docs/semantics.md -->\n");
    say!(out, "# What the runtime does\n");
    say!(
        out,
        "{} claims, each linked to the probe that checks it. `audit show` finds them by function, error or plain words. \
         A language model chose each basis; [audit.md](audit.md) says what those mean, and what the probes cannot show.\n",
        topics::all().count()
    );
    let anchor = |title: &str| format!("[{title}](#{})", title.to_lowercase().replace(' ', "-"));
    let parts = [
        "Where the GPU contradicts the documentation",
        "Differences between versions",
        "Surprises",
        "By error",
        "Coverage",
    ];
    say!(out, "- {}", parts.map(anchor).join(" · "));
    say!(
        out,
        "- Topics: {}\n",
        Vec::from_iter(TOPICS.iter().map(|(topic, _)| anchor(&title(topic)))).join(" · ")
    );
    say!(
        out,
        "| Runtime | Driver | Card | Claims that held | Functions covered |\n|---|---|---|---|---|"
    );
    for record in records {
        let Record { runtime, driver, card, probes, api, .. } = record;
        let held = probes.values().filter(|trial| trial.held()).count();
        let covered = api.keys().filter(|function| coverage::is_covered(record, function)).count();
        say!(
            out,
            "| {runtime} | {driver} | {card} | {held} of {} | {covered} of {} |",
            probes.len(),
            api.len()
        );
    }

    let all = || topics::all().map(|(_, claim)| claim);
    section(out, parts[0], all().filter(|claim| claim.basis.contradicts()));
    differences(out, records);
    section(out, parts[2], all().filter(|claim| claim.warning == topics::Warning::Surprise));
    errors(out);
    for (topic, claims) in TOPICS {
        section(out, &title(topic), claims.iter());
    }
    coverage(out, records);
}

fn title(topic: &str) -> String {
    topic[..1].to_uppercase() + &topic[1..].replace('_', " ")
}

fn link(claim: &Claim) -> String {
    format!("[`{}`](../{}#L{})", claim.name, claim.file, claim.line)
}

fn section<'a>(out: &mut String, title: &str, claims: impl Iterator<Item = &'a Claim>) {
    say!(out, "\n## {title}\n");
    for claim in claims {
        let source = claim.basis.sources().iter().map(|source| match source {
            Source::Header(header, item) => format!(" ({header}: `{item}`)"),
            Source::Manual(section, page) => format!(" ([{section}]({page}))"),
        });
        let exceptions =
            Record::committed().iter().filter_map(|record| match record.probes.get(claim.name) {
                Some(trial) if trial.held() => None,
                Some(trial) => Some(format!("; **{}: {}**", record.runtime, trial.verdict())),
                None => Some(format!("; not on {}", record.runtime)),
            });
        let (label, source, exceptions) =
            (claim.basis.label(), source.collect::<String>(), exceptions.collect::<String>());
        say!(
            out,
            "- {}<br><sub>*{label}*{source}, {}{exceptions}</sub>",
            claim.sentence,
            link(claim)
        );
    }
}

fn errors(out: &mut String) {
    say!(out, "\n## By error\n\n| Error | Number | Claims that show a cause |\n|---|--:|---|");
    for number in 1..1000 {
        let name = format!("{:?}", cuda_sys::cudaError_t(number));
        let found = if name.starts_with("cudaError") { search::showing(&name) } else { Vec::new() };
        let mut links =
            Vec::from_iter(found.iter().take(CLAIMS_FOR_AN_ERROR).map(|(_, claim)| link(claim)));
        if found.len() > links.len() {
            links.push(format!("and {} more", found.len() - links.len()));
        }
        if !links.is_empty() {
            say!(out, "| `{name}` | {number} | {} |", links.join(", "));
        }
    }
}

fn differences(out: &mut String, records: &[Record]) {
    say!(out, "\n## Differences between versions");
    for (old, new) in records.iter().zip(records.iter().skip(1)) {
        let mut rows = Vec::new();
        for (_, claim) in topics::all() {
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
            say!(out, "\nNo probe saw a difference between {old} and {new}.");
        } else {
            say!(
                out,
                "\n| Claim | Check | {old} | {new} |\n|---|---|---|---|\n{}",
                rows.join("\n")
            );
        }
    }
}

fn coverage(out: &mut String, records: &[Record]) {
    say!(
        out,
        "\n## Coverage\n\nA function is covered when a claim about it held, and the probe called it with success. \
         These are the rest.\n\n| Why | Functions |\n|---|---|"
    );
    let main = records.iter().find(|record| record.runtime == MAIN);
    let mut rows: BTreeMap<(usize, String), Vec<String>> = BTreeMap::new();
    for record in records {
        for function in record.api.keys().filter(|function| !coverage::is_covered(record, function))
        {
            let is_in_main = main.is_some_and(|main| main.api.contains_key(function));
            let (reason, runtime) = (coverage::reason(function), &record.runtime);
            let why = match reason {
                Some(reason) => format!("Each {reason}"),
                None if coverage::is_shadowed(record, function) => {
                    format!("On {runtime}, the probes call the `_v2` or `_v3` of each")
                }
                None if is_in_main => format!("On {runtime}, no probe called these with success"),
                None if runtime.as_str() < MAIN => {
                    format!("Each is in {runtime} and gone from {MAIN}")
                }
                None => format!(
                    "Each is in {runtime} and not in {MAIN}, the newest that the recorded driver supports"
                ),
            };
            let rank = UNPROBED.iter().take_while(|(other, _)| Some(*other) != reason).count();
            let (row, function) = (rows.entry((rank, why)).or_default(), format!("`{function}`"));
            if !row.contains(&function) {
                row.push(function);
            }
        }
    }
    for ((_, why), functions) in rows {
        say!(out, "| {why} | {} |", functions.join(", "));
    }
}

#[test]
#[cfg_attr(not(all(target_os = "linux", cuda_ge_13_0)), ignore = "some claims need CUDA 13")]
fn the_generated_files_are_current() {
    let (mut semantics, mut claims) = (String::new(), String::new());
    page(&mut semantics);
    rustdoc(&mut claims);
    let remedy = "generate it again, as its first line says";
    assert!(semantics == include_str!("../../../docs/semantics.md"), "docs/semantics.md: {remedy}");
    assert!(claims == include_str!("../../../cuda-sys/build/claims.txt"), "claims.txt: {remedy}");
}
