//! Where in the program a call was made, and whether one of NVIDIA's libraries made it.
//!
//! The tracer records only return addresses. `audit` turns them into lines afterwards.

mod modules;
mod stack;

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use modules::{Code, Owner};
use stack::Stack;

/// Recursion can reach one call by any number of ways.
const MOST_STACKS_ALIKE: usize = 1024;

pub struct Site {
    pub number: usize,
    /// The library's function that the program called.
    pub library: Option<String>,
    /// The program's frames, from the innermost.
    frames: Vec<Code>,
    is_introduced: AtomicBool,
}

/// What the stacks that may be the same have in common.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    depth: usize,
    function: u32,
}

struct Known {
    stack: Stack,
    site: Arc<Site>,
}

/// The site of the current call to this function. Unwinding takes microseconds, so it is done only
/// for a stack that has not been seen.
#[inline(never)]
pub fn here(function: u32) -> Arc<Site> {
    static KNOWN: Mutex<BTreeMap<Key, Vec<Known>>> = Mutex::new(BTreeMap::new());
    let known = || KNOWN.lock().expect("a panic aborts");
    let key = Key { depth: (&raw const function).addr(), function };
    // SAFETY: each of these stacks was taken below, with this frame at the same address.
    let is_current = |known: &&Known| unsafe { known.stack.is_current() };
    if let Some(found) = known().get(&key).and_then(|alike| alike.iter().find(is_current)) {
        return found.site.clone();
    }
    let stack = Stack::above(key.depth);
    let mut known = known();
    // Where stacks cannot be checked in place, they are at least described only once.
    if let Some(same) = known.get(&key).and_then(|alike| alike.iter().find(|it| it.stack == stack))
    {
        return same.site.clone();
    }
    drop(known);
    let site = Arc::new(Site::new(&stack));
    known = KNOWN.lock().expect("a panic aborts");
    let alike = known.entry(key).or_default();
    alike.truncate(MOST_STACKS_ALIKE - 1);
    alike.push(Known { stack, site: site.clone() });
    site
}

impl Site {
    fn new(stack: &Stack) -> Self {
        static SITES: AtomicUsize = AtomicUsize::new(0);
        let mut frames = Vec::from_iter(stack.return_addresses().filter_map(Code::at));
        let outside = frames.iter().position(|code| code.owner == Owner::Program);
        let program = frames.split_off(outside.unwrap_or(frames.len()));
        let entry = frames.iter().rfind(|code| code.owner == Owner::Library);
        let library = entry.map(|entry| {
            // A function that ends by jumping to another has left no frame.
            let called = program.first().and_then(Code::callee);
            called.filter(|code| code.owner == Owner::Library).as_ref().unwrap_or(entry).label()
        });
        let number = SITES.fetch_add(1, Relaxed) + 1;
        Self { number, library, frames: program, is_introduced: AtomicBool::new(false) }
    }

    /// Writes a line for each frame, the first time: `&`, the site, the offset and the file.
    pub fn introduce(&self, text: &mut String) {
        if !self.is_introduced.swap(true, Relaxed) {
            for frame in self.frames.iter().filter(|code| code.owner == Owner::Program) {
                let file = frame.file.to_string_lossy().replace('\n', " ");
                let _ = writeln!(text, "&{} {:x} {file}", self.number, frame.offset);
            }
        }
    }
}
