//! Finds which major version of the runtime made a call. A function keeps its number in CUPTI from
//! one version to the next, even where the layout of its structs changes.
//!
//! A process may hold several runtimes, and a static one states its version nowhere. But a runtime
//! gives CUPTI the name of the function that was called, and that string lies in memory among the
//! names of all its functions. So the memory around it is searched for names that each version
//! added.

use std::ffi::CStr;
use std::ops::Range;

/// A function that each version added, newest first.
const MARKS: [(u32, &CStr); 2] = [(13, c"cudaMemGetDefaultMemPool"), (12, c"cudaInitDevice")];
/// How far from the name to look. A library's read-only data can be a gigabyte.
const REACH: usize = 8 << 20;

#[derive(Default)]
pub struct Runtimes(Vec<Searched>);

/// Memory that has been searched, and the version that was found in it.
struct Searched {
    range: Range<usize>,
    major: Option<u32>,
}

impl Runtimes {
    /// The version of the runtime that has a function's name at address `name`. `None` is a version
    /// before 12, or one that could not be told.
    pub fn major(&mut self, name: usize) -> Option<u32> {
        if let Some(searched) = self.0.iter().find(|searched| searched.range.contains(&name)) {
            return searched.major;
        }
        let range = mapping(name).unwrap_or(name..name + 1);
        let range = range.start.max(name.saturating_sub(REACH))..range.end.min(name + REACH);
        // SAFETY: the range lies in the mapping that holds the name, which is readable.
        let bytes = unsafe { std::slice::from_raw_parts(range.start as *const u8, range.len()) };
        let found = MARKS.iter().find(|(_, mark)| contains(bytes, mark.to_bytes_with_nul()));
        let major = found.map(|(major, _)| *major);
        self.0.push(Searched { range, major });
        major
    }
}

/// It calls neither `memmem` nor `memcmp`, in which AddressSanitizer would take this for an overflow.
fn contains(bytes: &[u8], wanted: &[u8]) -> bool {
    bytes.windows(wanted.len()).any(|window| window.iter().eq(wanted))
}

/// The mapping of this process's memory that holds the address.
fn mapping(address: usize) -> Option<Range<usize>> {
    let maps = std::fs::read("/proc/self/maps").ok()?;
    String::from_utf8_lossy(&maps).lines().find_map(|line| {
        let (start, end) = line.split(' ').next()?.split_once('-')?;
        let range = usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?;
        range.contains(&address).then_some(range)
    })
}
