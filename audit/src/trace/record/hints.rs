//! The audit's claims that may explain why a call failed.

use std::collections::BTreeSet;

use crate::claims::Claim;
use crate::search;
use crate::trace::read::Call;

const MOST_CLAIMS: usize = 3;
/// The dynamic shared memory that a kernel gets without asking.
const USUAL_SHARED_BYTES: u64 = 48 << 10;

/// Each kind of failure is explained once.
#[derive(Default)]
pub struct Hints(BTreeSet<String>);

impl Hints {
    /// Lines of notes about the call.
    pub fn about(&mut self, call: &Call) -> String {
        let fitting = fitting(call);
        match self.0.insert(format!("{} {} {fitting:?}", call.function, call.result)) {
            true => explain(call, fitting),
            false => String::new(),
        }
    }
}

/// The name of a claim that the call's own arguments point to.
fn fitting(call: &Call) -> Option<&'static str> {
    let shared = call.argument(&["sharedMem", "dynamicSmemBytes", "sharedMemBytes"])?;
    (shared.text().parse::<u64>().ok()? > USUAL_SHARED_BYTES)
        .then_some("large_shared_memory_is_opt_in")
}

/// The claims that show this error, with the one that fits and those about the function first.
fn explain(call: &Call, fitting: Option<&str>) -> String {
    let mut claims = search::showing(call.result);
    let fits = |claim: &Claim| Some(claim.name) == fitting;
    let concerns = |claim: &Claim| fits(claim) || claim.functions.contains(&call.family());
    let total = claims.len();
    // A common error has dozens of unrelated causes.
    claims.retain(|(_, claim)| total <= MOST_CLAIMS || concerns(claim));
    claims.sort_by_key(|(_, claim)| (!fits(claim), !concerns(claim)));
    let shown = claims
        .iter()
        .take(MOST_CLAIMS)
        .map(|(_, claim)| format!("#   claim {}: {}\n", claim.name, claim.sentence));
    let rest = (total > MOST_CLAIMS)
        .then(|| format!("#   `audit show {}` has {total} claims\n", call.result));
    shown.chain(rest).collect()
}
