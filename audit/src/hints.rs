//! The audit's claims that may explain why a call failed.
//!
//! A claim is cited if its probe got the same error, and nothing in the call rules it out. The better
//! it fits the call's function and arguments, the earlier it comes.

use std::collections::BTreeSet;

use cuda_sys_claims::search::{self, Evidence};
use cuda_sys_claims::topics::Entry;
use cuda_sys_trace::Explainer;
use cuda_sys_trace::format::{Call, Token, Value};

const MOST_CLAIMS: usize = 3;

/// Something that a claim needs of a call's arguments. The test gives `None` if the call lacks them.
struct Condition {
    claim: &'static str,
    test: fn(&Call) -> Option<bool>,
}

/// The limits here are those of every GPU since compute capability 3.0.
const CONDITIONS: &[Condition] = &[
    Condition {
        claim: "large_shared_memory_is_opt_in",
        test: |call| Some(shared_bytes(call)? > 48 << 10),
    },
    Condition {
        claim: "too_much_shared_memory_is_an_invalid_value",
        test: |call| Some(shared_bytes(call)? > 48 << 10),
    },
    Condition {
        claim: "an_empty_grid_is_refused",
        test: |call| Some(size(call, "gridDim")?.contains(&0)),
    },
    Condition {
        claim: "a_zeroed_config_is_no_launch",
        test: |call| {
            let sizes = [size(call, "gridDim")?, size(call, "blockDim")?];
            Some(call.family() == "cudaLaunchKernelExC" && sizes.concat().contains(&0))
        },
    },
    Condition {
        claim: "an_oversized_block_is_refused",
        test: |call| Some(size(call, "blockDim")?.into_iter().fold(1, u64::saturating_mul) > 1024),
    },
    Condition {
        claim: "dimensions_have_different_limits",
        test: |call| {
            let ([_, y, z], [_, _, depth]) = (size(call, "gridDim")?, size(call, "blockDim")?);
            Some(y.max(z) > 65535 || depth > 64)
        },
    },
];

/// How well a claim fits a failed call, from best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    /// The arguments meet its condition.
    Arguments,
    /// It concerns the function, and its probe uses an enumerator that the call has.
    Enumerator,
    Function,
    /// It has only the error in common with the call.
    Error,
}

/// Each kind of failure is explained once.
pub fn explainer() -> Explainer {
    let mut explained = BTreeSet::new();
    Box::new(move |call| {
        let conditions = Vec::from_iter(CONDITIONS.iter().map(|condition| (condition.test)(call)));
        let enumerators = Vec::from_iter(enumerators(call));
        let kind = format!("{} {} {conditions:?} {enumerators:?}", call.function, call.status);
        if explained.insert(kind) { explain(call) } else { Vec::new() }
    })
}

fn explain(call: &Call) -> Vec<String> {
    let claims = search::showing(&call.status.to_string());
    let worst = if has_one_kind_of_cause(&claims) { Fit::Error } else { Fit::Function };
    let fits = claims.iter().filter_map(|&entry| Some((fit(entry, call)?, entry)));
    let mut cited = Vec::from_iter(fits.filter(|(fit, _)| *fit <= worst));
    let listed = |name| CONDITIONS.iter().position(|condition| condition.claim == name);
    cited.sort_by_key(|(fit, (_, claim))| (*fit, listed(claim.name)));
    cited.truncate(MOST_CLAIMS);
    let rest = (claims.len() > cited.len())
        .then(|| format!("`audit show --all {}` has {} claims", call.status, claims.len()));
    let line = |(_, (_, claim)): &(Fit, Entry)| format!("claim {}: {}", claim.name, claim.sentence);
    cited.iter().map(line).chain(rest).collect()
}

/// Whether an error's claims are few, or mostly of one topic. A common error has unrelated causes.
fn has_one_kind_of_cause(claims: &[Entry]) -> bool {
    let of_topic = |topic| claims.iter().filter(|(other, _)| *other == topic).count();
    claims.len() <= MOST_CLAIMS
        || claims.iter().any(|(topic, _)| 2 * of_topic(*topic) > claims.len())
}

/// Gives nothing if the claim cannot be the cause.
fn fit(entry: Entry, call: &Call) -> Option<Fit> {
    let (_, claim) = entry;
    let condition = CONDITIONS.iter().find(|condition| condition.claim == claim.name);
    if let Some(is_met) = condition.and_then(|condition| (condition.test)(call)) {
        return is_met.then_some(Fit::Arguments);
    }
    let is_used = |enumerator| search::words(claim.code).any(|word| word == enumerator);
    let concerns = |function: &&str| is_same_kind(function, call.family());
    Some(match claim.functions.iter().any(concerns) {
        _ if Evidence::of(entry, &call.status.to_string()) == Some(Evidence::Incidental) => {
            Fit::Error
        }
        true if enumerators(call).any(is_used) => Fit::Enumerator,
        true => Fit::Function,
        false => Fit::Error,
    })
}

/// Whether two functions are the same but for `Async` or the way in which they take a launch's shape.
fn is_same_kind(a: &str, b: &str) -> bool {
    let plain = |name: &str| name.replace("Async", "").replace("KernelExC", "Kernel");
    plain(a) == plain(b)
}

fn enumerators<'a>(call: &Call<'a>) -> impl Iterator<Item = &'a str> {
    call.tokens().filter_map(|token| match token {
        Token::Value(Value::Word(word)) => Some(word),
        _ => None,
    })
}

fn shared_bytes(call: &Call) -> Option<u64> {
    call.argument(&["sharedMem", "dynamicSmemBytes", "sharedMemBytes"])?.unsigned()
}

/// The x, y and z of a `dim3`.
fn size(call: &Call, name: &str) -> Option<[u64; 3]> {
    let rest = call.tokens().skip_while(|token| *token != Token::Field(name));
    let mut numbers = rest.filter_map(Token::value).map(Value::unsigned);
    Some([numbers.next()??, numbers.next()??, numbers.next()??])
}

#[cfg(test)]
mod tests {
    use cuda_sys_claims::record::Record;
    use cuda_sys_trace::format;

    use super::*;

    /// The names of the claims that are cited for a line of a trace.
    fn cited(call: &str, error: &str) -> Vec<String> {
        let line = format!("1 {call} = cudaError{error}");
        let notes = explainer()(&Call::parse(&line).unwrap());
        let claims = notes.iter().filter_map(|line| line.strip_prefix("claim "));
        claims.map(|line| line.split(':').next().unwrap().to_owned()).collect()
    }

    fn launch(blocks: [u32; 2], threads: u32, shared: u32) -> Vec<String> {
        let [x, y] = blocks;
        let call = format!(
            "cudaLaunchKernel(func=\"k\", gridDim={{x={x}, y={y}, z=1}}, \
             blockDim={{x={threads}, y=1, z=1}}, args=[], sharedMem={shared}, stream=NULL)"
        );
        cited(&call, "InvalidValue")
    }

    #[test]
    fn a_launchs_shape_chooses_among_the_claims() {
        assert_eq!(launch([1, 1], 32, 65536)[0], "large_shared_memory_is_opt_in");
        assert_eq!(launch([0, 1], 32, 0)[0], "an_empty_grid_is_refused");
        assert_eq!(launch([1, 1], 2048, 0)[0], "an_oversized_block_is_refused");
        assert_eq!(launch([1, 70000], 32, 0)[0], "dimensions_have_different_limits");
        let ordinary = launch([1, 1], 256, 48 << 10);
        assert_eq!(ordinary[0], "launch_bounds_are_enforced");
        assert!(CONDITIONS.iter().all(|it| !ordinary.contains(&it.claim.into())), "{ordinary:?}");
    }

    #[test]
    fn other_calls_get_the_claims_of_their_function_or_their_error() {
        assert_eq!(cited("cudaFree(devPtr=host)", "InvalidValue"), ["a_second_free_is_an_error"]);
        assert_eq!(cited("cudaMemsetAsync(count=9)", "InvalidValue"), ["overruns_are_refused"]);
        assert_eq!(
            cited("cudaMalloc(size=9)", "MemoryAllocation")[0],
            "out_of_memory_does_not_stick"
        );
        assert!(cited("cudaStreamCreate(pStream=NULL)", "InvalidValue").is_empty());
        assert_eq!(
            cited("cudaEventSynchronize(event=event#1)", "IllegalAddress").len(),
            MOST_CLAIMS
        );
    }

    #[test]
    fn each_recorded_function_has_a_row_and_each_wait_a_claim_that_exists() {
        for record in Record::committed() {
            for function in record.api.keys() {
                assert!(format::row_of(function).is_some(), "{function} has no row");
            }
            for claim in format::ROWS.iter().filter_map(|row| row.claim) {
                assert!(record.probes[claim].held(), "{claim}");
            }
        }
    }

    #[test]
    fn each_condition_is_a_claims() {
        for Condition { claim, .. } in CONDITIONS {
            assert!(
                cuda_sys_claims::topics::all().any(|(_, known)| known.name == *claim),
                "{claim}"
            );
        }
    }
}
