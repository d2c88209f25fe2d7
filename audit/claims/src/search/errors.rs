//! Recognises an error in what a user typed, and finds the claims that show it.

use std::cmp::Reverse;
use std::ffi::CStr;
use std::ops::Range;
use std::sync::LazyLock;

use cuda_sys::*;

use super::facts::{steps, words};
use crate::record::Step;
use crate::topics::{self, Entry};

/// The names that follow `CUDA_ERROR_` in the driver API, where the runtime's are different.
const DRIVER_NAMES: &[(&str, cudaError_t)] = &[
    ("OUT_OF_MEMORY", cudaErrorMemoryAllocation),
    ("NOT_INITIALIZED", cudaErrorInitializationError),
    ("DEINITIALIZED", cudaErrorCudartUnloading),
    ("DEVICE_UNAVAILABLE", cudaErrorDevicesUnavailable),
    ("INVALID_IMAGE", cudaErrorInvalidKernelImage),
    ("INVALID_CONTEXT", cudaErrorDeviceUninitialized),
    ("NO_BINARY_FOR_GPU", cudaErrorNoKernelImageForDevice),
    ("INVALID_HANDLE", cudaErrorInvalidResourceHandle),
    ("NOT_FOUND", cudaErrorSymbolNotFound),
    ("LAUNCH_FAILED", cudaErrorLaunchFailure),
];

/// After one of these words, a number is an error's.
const BEFORE_A_NUMBER: &[&str] =
    &["error", "err", "code", "status", "failure", "returned", "cudaerror", "cudaerror_t"];

/// A message of fewer letters, such as "no error", may be ordinary words.
const SHORTEST_MESSAGE: usize = 11;

/// An error, with its names and message in lower case and without punctuation.
struct Spellings {
    status: cudaError_t,
    names: Vec<String>,
    message: String,
}

static ERRORS: LazyLock<Vec<Spellings>> = LazyLock::new(|| {
    let spellings = |status: cudaError_t| {
        let of_driver = DRIVER_NAMES.iter().filter(|(_, other)| *other == status);
        let mut names = vec![squeeze(&format!("{status:?}"))];
        names.extend(of_driver.map(|(name, _)| squeeze(&format!("cudaError{name}"))));
        Spellings { status, names, message: squeeze(&message(status)) }
    };
    let statuses = (1..1000).map(cudaError_t);
    statuses
        .filter(|status| format!("{status:?}").starts_with("cudaError"))
        .map(spellings)
        .collect()
});

/// The runtime's description of an error.
pub fn message(status: cudaError_t) -> String {
    // SAFETY: the result is null or a constant string.
    let text = unsafe { cudaGetErrorString(status).as_ref().map(|text| CStr::from_ptr(text)) };
    text.map(|text| text.to_string_lossy().into_owned()).unwrap_or_default()
}

/// The description of the error that has this name.
pub fn message_of(name: &str) -> Option<String> {
    let name = Some(name).filter(|name| name.starts_with("cudaError"))?;
    named(&[squeeze(name)]).map(|error| message(error.status))
}

fn squeeze(text: &str) -> String {
    text.replace(|c: char| !c.is_ascii_alphanumeric(), "").to_lowercase()
}

/// Finds the error that the words name or quote, and removes the words that do so.
///
/// A name or a message counts before a number, since the numbers changed in CUDA 10.1.
pub fn take_error(words: &mut Vec<&str>) -> Option<cudaError_t> {
    if let Some(error) = alone(&squeeze(&words.concat())) {
        words.clear();
        return Some(error.status);
    }
    let squeezed = Vec::from_iter(words.iter().map(|word| squeeze(word)));
    let error = named(&squeezed).or_else(|| quoted(&squeezed)).or_else(|| numbered(words))?;
    if let Some(quotation) = error.quotation(&squeezed) {
        words.drain(quotation);
    }
    let is_part = |word: &str| {
        error.names.contains(&squeeze(word))
            || word.parse() == Ok(error.status.0)
            || BEFORE_A_NUMBER.contains(&word.to_lowercase().as_str())
            || word.ends_with("Error")
            || word.eq_ignore_ascii_case("runtime")
    };
    words.retain(|word| !is_part(word));
    Some(error.status)
}

/// With nothing else around it, a number or the end of a name is enough: "illegal address".
fn alone(text: &str) -> Option<&'static Spellings> {
    let bare = text.trim_start_matches("cuda").trim_start_matches("error");
    let bare = bare.trim_start_matches("code");
    ERRORS.iter().find(|error| {
        let end_of_name = error.names[0].trim_start_matches("cudaerror");
        bare.parse() == Ok(error.status.0) || [text, bare].contains(&end_of_name)
    })
}

fn named(squeezed: &[String]) -> Option<&'static Spellings> {
    ERRORS.iter().find(|error| error.names.iter().any(|name| squeezed.contains(name)))
}

/// One message can begin with another, so the longest wins.
fn quoted(squeezed: &[String]) -> Option<&'static Spellings> {
    let quoted = ERRORS.iter().filter(|error| error.quotation(squeezed).is_some());
    quoted.min_by_key(|error| Reverse(error.message.len()))
}

fn numbered(words: &[&str]) -> Option<&'static Spellings> {
    let pairs = words.windows(2);
    let pairs = pairs.filter(|pair| BEFORE_A_NUMBER.contains(&pair[0].to_lowercase().as_str()));
    let mut numbers = pairs.filter_map(|pair| pair[1].parse().ok());
    numbers.find_map(|number| ERRORS.iter().find(|error| error.status == cudaError_t(number)))
}

impl Spellings {
    /// Which of the words are this error's message.
    fn quotation(&self, squeezed: &[String]) -> Option<Range<usize>> {
        let from = |start: usize| {
            let (mut rest, mut end) = (self.message.as_str(), start);
            while !rest.is_empty() {
                rest = rest.strip_prefix(squeezed.get(end)?)?;
                end += 1;
            }
            Some(start..end)
        };
        (0..squeezed.len()).find_map(from).filter(|_| self.message.len() >= SHORTEST_MESSAGE)
    }
}

/// How much a claim whose probe got an error says about that error, from most to least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// The sentence names it.
    Named,
    /// A call that the claim is about gave it.
    Caused,
    /// The probe needed some error, as one about the last error does.
    Incidental,
}

impl Evidence {
    pub fn of(entry: Entry, status: &str) -> Option<Self> {
        let (_, claim) = entry;
        let has_status = |text: &str| words(text).any(|word| word == status);
        let of_step = |step: &Step| match words(&step.check).next().unwrap_or_default() {
            _ if has_status(claim.sentence) => Self::Named,
            _ if claim.functions.contains(&"cudaGetLastError") => Self::Incidental,
            call if call.starts_with("cuda") && !claim.functions.contains(&call) => {
                Self::Incidental
            }
            _ => Self::Caused,
        };
        steps(entry).filter(|step| has_status(&step.observed)).map(of_step).min()
    }
}

/// The claims whose probes got this status. Those that say most about it come first, and among
/// them those about the functions with most claims, which are the most used.
pub fn showing(status: &str) -> Vec<Entry> {
    let mut found = Vec::from_iter(topics::all().filter(|it| Evidence::of(*it, status).is_some()));
    found.sort_by_cached_key(|&entry| {
        let is_alike = |(_, other): &Entry| other.functions.contains(&entry.1.functions[0]);
        (Evidence::of(entry, status), Reverse(topics::all().filter(is_alike).count()))
    });
    found
}
