//! What one pass over a trace finds: where each call that counts is, and the facts about them all.

use std::collections::{BTreeMap, HashMap, HashSet};

use cuda_sys_trace_format::functions::Action;
use cuda_sys_trace_format::{
    Adjoins, Call, Data, Direction, Ending, Line, Seen, Site, Thread, Token, Value, unescape,
};

use super::address::{Address, Object};
use super::file::{Position, TraceFile};
use super::noise;
use super::types::Types;
use crate::Result;

/// How many brackets of one call may be open at once.
const DEEPEST: usize = 1000;

/// How a trace ends.
#[derive(Default, PartialEq)]
pub enum End {
    /// It reaches the program's end.
    Whole(Ending),
    /// The tracer gave up, for this reason.
    Stopped(String),
    #[default]
    CutOff,
}

/// For an allocation, the ends of other allocations that were at the address where it starts.
pub type Adjoining = HashMap<Object, Vec<Address>>;

#[derive(Default)]
pub struct Index {
    /// The number of all calls, including those that do not count.
    pub calls: u64,
    pub end: End,
    /// The calls that count, by thread, in the order that the threads began.
    pub threads: Vec<Vec<Position>>,
    pub sites: HashMap<u32, Site>,
    pub adjoining: Adjoining,
    /// The functions of `--ignore` that the trace has calls to.
    pub ignored: HashSet<String>,
    /// The path by which the program was started.
    pub program: String,
    /// Whether memory that it had not set was marked.
    pub is_marked: bool,
    /// The first line of its standard output.
    pub output: Option<Position>,
    /// What libraries have allocated for themselves.
    pub of_libraries: HashSet<Object>,
    /// The calls whose data has pointers.
    pub with_pointers: Vec<Position>,
    /// The sum of the hashes of all results, which is the same for runs that repeat each other.
    pub results: u64,
    pub has_launched: bool,
    pub has_failed_to_launch: bool,
}

impl Index {
    /// `ignored` are the functions of `--ignore`, in lower case. `types` get the trace's declarations,
    /// and for the original also what its launches show.
    pub fn new(
        file: &mut TraceFile,
        ignored: &[String],
        types: &mut Types,
        is_original: bool,
    ) -> Result<Self> {
        let (index, threads, last_call) = Default::default();
        let mut pass = Pass { index, ignored, types, is_original, threads, last_call, process: 1 };
        let mut text = String::new();
        while let Some(position) = file.append_line(&mut text)? {
            for line in text.lines().map(|line| Line::parse(line.trim_end())) {
                let is_sound = match line {
                    Some(Line::Note(_)) => true,
                    Some(Line::Call(call)) if is_too_deep(&call) => {
                        return Err(format!(
                            "line {} of {} nests more than {DEEPEST} brackets\nhelp: trace again, since the tracer writes no such line",
                            position.line, file.name
                        ));
                    }
                    Some(line @ Line::End(_)) => pass.line(line, position).is_some(),
                    // The trace is cut off in this line.
                    _ if !text.ends_with('\n') => true,
                    line => line.and_then(|line| pass.line(line, position)).is_some(),
                };
                if !is_sound {
                    return Err(file.damaged(position.line));
                }
            }
            text.clear();
        }
        let mut threads = Vec::from_iter(pass.threads.into_values().map(ThreadCalls::finish));
        threads.sort_by_key(|calls| calls.iter().map(|call| call.line).min());
        Ok(Self { threads, ..pass.index })
    }
}

fn is_too_deep(call: &Call) -> bool {
    if call.arguments.unwrap_or_default().len() <= DEEPEST {
        return false;
    }
    let mut depth = 0_usize;
    call.tokens().any(|token| {
        match token {
            Token::Open(_) => depth += 1,
            Token::Close(_) => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > DEEPEST
    })
}

/// The pass over a trace that makes its index.
struct Pass<'a> {
    index: Index,
    ignored: &'a [String],
    types: &'a mut Types,
    is_original: bool,
    threads: HashMap<Thread, ThreadCalls>,
    /// The last call and its process. The indented lines below that call belong to it.
    last_call: Position,
    process: u32,
}

impl Pass<'_> {
    /// Returns nothing if the line is damaged.
    fn line(&mut self, line: Line, position: Position) -> Option<()> {
        if let End::Whole(_) = self.index.end {
            return None;
        }
        match line {
            Line::Call(call) => self.call(&call, position),
            Line::Adjoins(Adjoins { end, start }) => {
                let [end, start] = [end, start].map(|place| Address::new(place, self.process));
                self.index.adjoining.entry(start.object).or_default().push(end);
            }
            Line::Site(number, site) => drop(self.index.sites.insert(number, site)),
            Line::Stopped(cause) => self.index.end = End::Stopped(cause.to_owned()),
            Line::End(ending) => self.index.end = End::Whole(ending),
            Line::Declaration(declaration) => self.types.declare(declaration)?,
            Line::Program(path) => self.index.program = unescape(path)?,
            Line::Marked => self.index.is_marked = true,
            Line::Output(_) => drop(self.index.output.get_or_insert(position)),
            Line::Data(data) => self.data(&data),
            Line::Note(_) => {}
        }
        Some(())
    }

    fn data(&mut self, data: &Data) {
        let Seen::Read { hash, pointers } = &data.seen else { return };
        if pointers.is_some() && self.index.with_pointers.last() != Some(&self.last_call) {
            self.index.with_pointers.push(self.last_call);
        }
        if data.direction == Direction::Result && !data.is_unchanged {
            let stable = pointers.as_ref().map_or(*hash, |pointers| pointers.offsets);
            self.index.results = self.index.results.wrapping_add(stable);
        }
    }

    fn call(&mut self, call: &Call, position: Position) {
        self.index.calls += 1;
        (self.last_call, self.process) = (position, call.thread.process);
        if self.is_original {
            self.types.learn(call, position.line);
        }
        match call.action() {
            Some(Action::LaunchesKernel | Action::LaunchesGraph) => {
                self.index.has_launched |= !call.has_failed();
                self.index.has_failed_to_launch |= call.has_failed();
            }
            Some(action) if action.creates() && call.library.is_some() => {
                let first = call.tokens().find_map(Token::value).unwrap_or(Value::Null);
                self.index
                    .of_libraries
                    .extend(Address::of(first, self.process).map(|it| it.object));
            }
            _ => {}
        }
        if let Some(name) = self.ignored.iter().find(|name| noise::is_named(call, name)) {
            self.index.ignored.insert(name.clone());
        } else if noise::counts(call) {
            self.threads.entry(call.thread).or_default().push(call, position);
        }
    }
}

#[derive(Default)]
struct ThreadCalls {
    calls: Vec<Position>,
    /// The polls since the thread's last other call. A loop that waits for several things polls
    /// each some number of times, and they finish in any order. So each poll counts once, and they
    /// are sorted.
    polls: BTreeMap<String, Position>,
}

impl ThreadCalls {
    fn push(&mut self, call: &Call, position: Position) {
        if call.action() == Some(Action::Polls) {
            let Call { function, status, .. } = call;
            // The padding sorts `event#9` before `event#10`.
            let key = format!("{function} {:>40} {status}", call.arguments.unwrap_or_default());
            self.polls.entry(key).or_insert(position);
        } else {
            self.end_polls();
            self.calls.push(position);
        }
    }

    fn end_polls(&mut self) {
        if !self.polls.is_empty() {
            self.calls.extend(std::mem::take(&mut self.polls).into_values());
        }
    }

    fn finish(mut self) -> Vec<Position> {
        self.end_polls();
        self.calls
    }
}
