//! What one pass over a trace finds: where each call that counts is, and the facts about them all.

use std::collections::{BTreeMap, HashMap, HashSet};

use cuda_sys_trace_format::functions::Action;
use cuda_sys_trace_format::{Adjoins, Call, Ending, Line, Site, Thread};

use super::address::{Address, Object};
use super::file::{Position, TraceFile};
use super::noise;
use super::types::Types;
use crate::Result;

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
}

impl Index {
    /// `ignored` are the functions of `--ignore`, in lower case.
    pub fn new(
        file: &mut TraceFile,
        ignored: &[String],
        types: Option<&mut Types>,
    ) -> Result<Self> {
        let mut pass =
            Pass { index: Self::default(), ignored, types, threads: HashMap::new(), process: 1 };
        let mut text = String::new();
        while let Some(position) = file.append_line(&mut text)? {
            for line in text.lines().map(|line| Line::parse(line.trim_end())) {
                match line {
                    Some(Line::Note(_)) => {}
                    Some(line @ Line::End(_)) if !pass.has_ended() => pass.line(line, position),
                    // The trace is cut off in this line.
                    _ if !text.ends_with('\n') => {}
                    Some(line) if !pass.has_ended() => pass.line(line, position),
                    _ => return Err(file.damaged(position.line)),
                }
            }
            text.clear();
        }
        let mut threads = Vec::from_iter(pass.threads.into_values().map(ThreadCalls::finish));
        threads.sort_by_key(|calls| calls.iter().map(|call| call.line).min());
        Ok(Self { threads, ..pass.index })
    }
}

/// The pass over a trace that makes its index.
struct Pass<'a> {
    index: Index,
    ignored: &'a [String],
    types: Option<&'a mut Types>,
    threads: HashMap<Thread, ThreadCalls>,
    /// The process of the last call, to which the indented lines below that call belong.
    process: u32,
}

impl Pass<'_> {
    fn has_ended(&self) -> bool {
        matches!(self.index.end, End::Whole(_))
    }

    fn line(&mut self, line: Line, position: Position) {
        match line {
            Line::Call(call) => self.call(&call, position),
            Line::Adjoins(Adjoins { end, start }) => {
                let [end, start] = [end, start].map(|place| Address::new(place, self.process));
                self.index.adjoining.entry(start.object).or_default().push(end);
            }
            Line::Site(number, site) => drop(self.index.sites.insert(number, site)),
            Line::Stopped(cause) => self.index.end = End::Stopped(cause.to_owned()),
            Line::End(ending) => self.index.end = End::Whole(ending),
            Line::Data(_) | Line::Note(_) => {}
        }
    }

    fn call(&mut self, call: &Call, position: Position) {
        self.index.calls += 1;
        self.process = call.thread.process;
        if let Some(types) = &mut self.types {
            types.learn(call, position.line);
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
