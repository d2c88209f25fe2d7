//! Where in the program a call was made, and whether one of NVIDIA's libraries made it.
//!
//! `stack` takes the return addresses, and `modules` finds the file that each lies in. The tracer
//! records no more than that: `audit` turns the addresses into lines of source afterwards.

mod modules;
mod stack;

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};

use cuda_sys_trace_format::spool::Spooled;
use modules::{Code, Owner};
use stack::Stack;

/// The most stacks that are kept under one `Key`. Recursion can reach one call in any number of
/// ways.
const MOST_STACKS_ALIKE: usize = 1024;

pub struct Site {
    pub number: u32,
    /// The library's function that the program called.
    pub library: Option<String>,
    /// The program's frames, from the innermost.
    frames: Vec<Code>,
    /// Whether its frames are in the spool.
    is_introduced: AtomicBool,
}

/// What two calls must share if they have the same stack. It is known without unwinding.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    /// The address of a variable in the frame of `here`.
    depth: usize,
    /// CUPTI's number for the function that was called.
    function: u32,
}

/// A stack that has been seen, and its site.
struct Known {
    stack: Stack,
    site: Arc<Site>,
}

fn lock_known() -> MutexGuard<'static, BTreeMap<Key, Vec<Known>>> {
    static KNOWN: Mutex<BTreeMap<Key, Vec<Known>>> = Mutex::new(BTreeMap::new());
    KNOWN.lock().expect("a panic aborts")
}

/// The site of the current call to this function. Unwinding takes microseconds, so it is done only
/// for a stack that has not been seen.
#[inline(never)]
pub fn here(function: u32) -> Arc<Site> {
    let key = Key { depth: (&raw const function).addr(), function };
    // SAFETY: each of these stacks was taken below, with this frame at the same address.
    let is_current = |known: &&Known| unsafe { known.stack.is_current() };
    if let Some(found) = lock_known().get(&key).and_then(|alike| alike.iter().find(is_current)) {
        return found.site.clone();
    }
    let stack = Stack::above(key.depth);
    let mut known = lock_known();
    // Where `is_current` cannot recognise a stack, as on Arm, the unwound stack still finds its
    // site.
    if let Some(same) = known.get(&key).and_then(|alike| alike.iter().find(|it| it.stack == stack))
    {
        return same.site.clone();
    }
    // `Site::new` takes the loader's lock, so no other may be held.
    drop(known);
    let site = Arc::new(Site::new(&stack));
    known = lock_known();
    let alike = known.entry(key).or_default();
    alike.truncate(MOST_STACKS_ALIKE - 1);
    alike.push(Known { stack, site: site.clone() });
    site
}

impl Site {
    fn new(stack: &Stack) -> Self {
        static SITES: AtomicU32 = AtomicU32::new(0);
        let mut frames = Vec::from_iter(stack.return_addresses().filter_map(Code::at));
        let outside = frames.iter().position(|code| code.owner == Owner::Program);
        let program = frames.split_off(outside.unwrap_or(frames.len()));
        // What is left in `frames` ran inside the program's call. Its outermost frame in a library
        // is the function that the program called.
        let entry = frames.iter().rfind(|code| code.owner == Owner::Library);
        let library = entry.map(|entry| {
            // If that function ended by jumping to another, it has left no frame, and only the
            // program's call instruction names it.
            let called = program.first().and_then(Code::callee);
            called.filter(|code| code.owner == Owner::Library).as_ref().unwrap_or(entry).label()
        });
        let number = SITES.fetch_add(1, Relaxed) + 1;
        Self { number, library, frames: program, is_introduced: AtomicBool::new(false) }
    }

    /// Writes a line for each of the program's frames, unless that has been done before.
    pub fn introduce(&self, text: &mut String) {
        if !self.is_introduced.swap(true, Relaxed) {
            for frame in self.frames.iter().filter(|code| code.owner == Owner::Program) {
                let file = frame.file.to_string_lossy().replace('\n', " ");
                let line = Spooled::Frame { offset: frame.offset as u64, module: &file };
                let _ = writeln!(text, "{line}");
            }
        }
    }
}
