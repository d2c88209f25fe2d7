//! What there is to say about one function, in the order in which a reader needs it.

use super::facts::{matching, words};
use crate::lists::PROTOTYPES;
use crate::topics::{Claim, Entry, Warning};

/// A function as the header of the toolkit that built this program has it.
pub struct Prototype {
    pub function: &'static str,
    pub signature: &'static str,
    /// The first sentence of its comment, or nothing.
    pub summary: &'static str,
}

impl Prototype {
    pub fn of(function: &str) -> Option<&'static Self> {
        PROTOTYPES.iter().find(|prototype| prototype.function == function)
    }
}

/// The claims that concern a function.
pub struct Behaviour {
    /// What it does in ordinary use, if a claim says so.
    pub rule: Vec<Entry>,
    /// Its dangers come first, and then the others that are mainly about this function.
    pub others: Vec<Entry>,
}

impl Behaviour {
    pub fn of(function: &str) -> Self {
        let mut others = matching(|(_, claim)| claim.functions.contains(&function));
        let listed = rules().filter(|rule| rule.function == function).flat_map(|rule| rule.claims);
        let rule = Vec::from_iter(listed.filter_map(|name| {
            let place = others.iter().position(|(_, claim)| claim.name == name)?;
            Some(others.remove(place))
        }));
        let home = rule.first().map(|(topic, _)| *topic);
        others.sort_by_key(|&(topic, claim)| {
            let is_aside = !is_mainly_about(claim, function);
            (!is_danger_of(claim, function), is_aside, Some(topic) != home, !is_unexpected(claim))
        });
        Self { rule, others }
    }

    pub fn is_empty(&self) -> bool {
        self.rule.is_empty() && self.others.is_empty()
    }
}

/// Whether the function is the claim's subject, and not only one of the calls that show it.
pub fn is_mainly_about(claim: &Claim, function: &str) -> bool {
    claim.functions[0] == function || words(claim.sentence).any(|word| word == function)
}

fn is_unexpected(claim: &Claim) -> bool {
    claim.warning != Warning::None || claim.basis.contradicts()
}

/// Whether the claim is an exception that someone who asks about the function must hear of.
pub fn is_danger_of(claim: &Claim, function: &str) -> bool {
    claim.functions[0] == function && is_unexpected(claim)
}

/// Whether the claim gives the ordinary rule of any function.
pub fn is_a_rule(claim: &Claim) -> bool {
    rules().any(|rule| rule.claims.contains(&claim.name))
}

/// A line of `rules.txt`.
struct Rule {
    function: &'static str,
    claims: Vec<&'static str>,
}

fn rules() -> impl Iterator<Item = Rule> {
    let lines = include_str!("rules.txt").lines().filter(|line| !line.starts_with('#'));
    let lines = lines.filter_map(|line| line.split_once(':'));
    lines.map(|(function, claims)| Rule { function, claims: claims.split_whitespace().collect() })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lists::API;
    use crate::topics;

    #[test]
    fn each_function_has_a_plain_signature() {
        for (function, _) in API {
            let prototype = Prototype::of(function).unwrap_or_else(|| panic!("{function}"));
            let Prototype { signature, summary, .. } = prototype;
            assert!(signature.contains(&format!(" {function}(")) && signature.ends_with(')'));
            assert!(!signature.contains("__") && !signature.contains("/*"), "{signature}");
            assert!(!summary.contains('\\'), "{function}: {summary}");
        }
    }

    #[test]
    #[cfg_attr(not(all(target_os = "linux", cuda_ge_13_0)), ignore = "some claims need CUDA 13")]
    fn the_rules_are_real_claims_and_no_function_is_forgotten() {
        for Rule { function, claims } in rules() {
            let behaviour = Behaviour::of(function);
            let found = Vec::from_iter(behaviour.rule.iter().map(|(_, claim)| claim.name));
            assert!(!behaviour.is_empty() && found == claims, "{function} has only {found:?}");
        }
        for function in topics::all().flat_map(|(_, claim)| claim.functions) {
            let is_listed = rules().any(|rule| rule.function == *function);
            assert!(is_listed || Behaviour::of(function).others.len() < 3, "list {function}");
        }
    }
}
