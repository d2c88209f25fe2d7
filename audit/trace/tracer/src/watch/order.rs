//! Which queued work a wait shows to have finished, by CUDA's rules for streams and events.
//!
//! A piece of work that touches the host's memory gets a `Ticket`, which is its queue and a time.
//! Each queue runs in order, so a set of tickets is kept as `Work`: the latest time in each queue.
//! `Order` has, for each queue and event, the `Work` that must finish before it does.
//!
//! Other work gets no ticket, so a program that has only device memory and blocking copies leaves
//! all of this empty.

use std::collections::BTreeMap;

use crate::clock::{self, Time};

/// A stream in its context. The default streams are different queues in each context.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Queue {
    pub context: usize,
    pub stream: Stream,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stream {
    Legacy,
    /// The default stream of the thread with this number.
    PerThread(u32),
    /// A stream that the program created, by its number in the trace.
    Blocking(u32),
    /// The same, with `cudaStreamNonBlocking`.
    NonBlocking(u32),
}

impl Queue {
    /// The legacy stream and the blocking streams of its context wait for each other.
    fn waits_for(self, other: Self) -> bool {
        let streams = [self.stream, other.stream];
        self.context == other.context
            && streams.contains(&Stream::Legacy)
            && !streams.iter().any(|stream| matches!(stream, Stream::NonBlocking(_)))
    }
}

/// One piece of queued work.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket {
    pub queue: Queue,
    pub time: Time,
}

/// Some work: for each queue, everything up to a time.
#[derive(Clone, Default)]
pub struct Work(BTreeMap<Queue, Time>);

impl Work {
    pub fn add(&mut self, ticket: Ticket) {
        let time = self.0.entry(ticket.queue).or_default();
        *time = ticket.time.max(*time);
    }

    /// The last ticket in each queue.
    pub fn tickets(&self) -> impl Iterator<Item = Ticket> {
        self.0.iter().map(|(&queue, &time)| Ticket { queue, time })
    }

    pub fn join(&mut self, other: &Self) {
        other.tickets().for_each(|ticket| self.add(ticket));
    }

    pub fn includes(&self, ticket: Ticket) -> bool {
        self.0.get(&ticket.queue).is_some_and(|time| ticket.time <= *time)
    }

    /// Whether any of the work is in this queue.
    pub fn uses(&self, queue: Queue) -> bool {
        self.0.contains_key(&queue)
    }

    /// Drops the queues whose work is all finished, and returns whether there were any.
    pub fn remove(&mut self, finished: &Self) -> bool {
        let before = self.0.len();
        self.0.retain(|&queue, &mut time| !finished.includes(Ticket { queue, time }));
        self.0.len() != before
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// What a call has waited for.
#[derive(Clone, Copy)]
pub enum Awaited {
    Device { context: usize },
    Stream(Queue),
    Event(Marker),
}

/// A point in a stream that can be waited for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Marker {
    /// An event, by its number in the trace.
    Event(u32),
    /// The tracer's own host function, by the time at which it was queued.
    Checkpoint(Time),
}

#[derive(Default)]
pub struct Order {
    /// For each queue, the work that is finished once the queue is.
    queues: BTreeMap<Queue, Work>,
    /// The same for each event.
    events: BTreeMap<Marker, Work>,
}

impl Order {
    /// Whether waits have finished all work that has a ticket.
    pub fn is_idle(&self) -> bool {
        self.queues.is_empty()
    }

    /// Notes that something has been put in the queue, which may make it wait for other queues.
    pub fn advance(&mut self, queue: Queue) {
        let mut earlier = Work::default();
        for (_, work) in self.queues.iter().filter(|(other, _)| queue.waits_for(**other)) {
            earlier.join(work);
        }
        if !earlier.is_empty() {
            self.queues.entry(queue).or_default().join(&earlier);
        }
    }

    /// Gives a ticket to what was last put in the queue.
    pub fn issue_ticket(&mut self, queue: Queue) -> Ticket {
        let ticket = Ticket { queue, time: clock::tick() };
        self.queues.entry(queue).or_default().add(ticket);
        ticket
    }

    /// The work that is finished once the queue is.
    pub fn work_of(&self, queue: Queue) -> Work {
        self.queues.get(&queue).cloned().unwrap_or_default()
    }

    /// Whether what is put in the queue next must wait for anything in a queue that `work` uses.
    pub fn comes_after(&self, queue: Queue, work: &Work) -> bool {
        let before = self.queues.iter().filter(|(it, _)| **it == queue || queue.waits_for(**it));
        before.flat_map(|(_, before)| before.tickets()).any(|ticket| work.uses(ticket.queue))
    }

    /// Makes the event stand for all that is in the queue now. An event that is destroyed, or
    /// recorded in a capture, has no queue and stands for nothing.
    pub fn record_event(&mut self, event: Marker, queue: Option<Queue>) {
        match queue.and_then(|queue| self.queues.get(&queue)) {
            Some(work) => self.events.insert(event, work.clone()),
            None => self.events.remove(&event),
        };
    }

    /// Makes the queue wait for the event, as `cudaStreamWaitEvent` does.
    pub fn make_wait(&mut self, queue: Queue, event: Marker) {
        if let Some(work) = self.events.get(&event) {
            self.queues.entry(queue).or_default().join(work);
        }
    }

    /// Returns the work that a wait has finished, and forgets it. Work that another thread queued
    /// after the wait `began` is not included.
    pub fn finish(&mut self, wait: Awaited, began: Time) -> Work {
        let mut finished = Work::default();
        let covers = |other: Queue| match wait {
            Awaited::Device { context } => other.context == context,
            Awaited::Stream(queue) if queue.stream == Stream::Legacy => queue.waits_for(other),
            Awaited::Stream(queue) => other == queue,
            Awaited::Event(_) => false,
        };
        let of_queues = self.queues.iter().filter(|(queue, _)| covers(**queue)).map(|(_, it)| it);
        of_queues.for_each(|work| finished.join(work));
        if let Awaited::Event(event) = wait {
            finished = self.events.get(&event).cloned().unwrap_or_default();
        }
        finished.0.values_mut().for_each(|time| *time = began.min(*time));
        // Other events may go on naming work that is finished, which does no harm.
        let is_done = |work: &mut Work| work.remove(&finished) && work.is_empty();
        self.queues.retain(|_, work| !is_done(work));
        if let Awaited::Event(event) = wait
            && self.events.get_mut(&event).is_some_and(is_done)
        {
            self.events.remove(&event);
        }
        finished
    }
}

#[cfg(test)]
mod tests {
    use super::Stream::*;
    use super::*;
    use crate::clock::now;

    fn queue(stream: Stream) -> Queue {
        Queue { context: 1, stream }
    }

    /// Whether the wait finishes work in the first blocking stream, after `between`.
    fn finishes(between: impl Fn(&mut Order), wait: Awaited) -> bool {
        let mut order = Order::default();
        let ticket = order.issue_ticket(queue(Blocking(1)));
        between(&mut order);
        order.finish(wait, now()).includes(ticket)
    }

    #[test]
    fn a_wait_finishes_only_what_cuda_orders_before_it() {
        let stream = |stream| Awaited::Stream(queue(stream));
        assert!(
            finishes(|_| {}, stream(Legacy)) && finishes(|_| {}, Awaited::Device { context: 1 })
        );
        assert!(
            !finishes(|_| {}, stream(Blocking(2)))
                && !finishes(|_| {}, Awaited::Device { context: 2 })
        );
        for (other, expected) in
            [(Blocking(2), true), (PerThread(1), true), (NonBlocking(2), false)]
        {
            let barrier =
                |order: &mut Order| [Legacy, other].map(queue).map(|it| order.advance(it));
            assert_eq!(finishes(|order| _ = barrier(order), stream(other)), expected);
        }
        let joined = |order: &mut Order| {
            order.record_event(Marker::Event(7), Some(queue(Blocking(1))));
            order.make_wait(queue(NonBlocking(2)), Marker::Event(7));
        };
        assert!(
            finishes(joined, stream(NonBlocking(2)))
                && finishes(joined, Awaited::Event(Marker::Event(7)))
        );
    }

    #[test]
    fn a_wait_does_not_finish_what_was_queued_after_it_began() {
        let (mut order, began) = (Order::default(), now());
        let ticket = order.issue_ticket(queue(Legacy));
        assert!(!order.finish(Awaited::Device { context: 1 }, began).includes(ticket));
        assert!(
            order.finish(Awaited::Device { context: 1 }, now()).includes(ticket) && order.is_idle()
        );
    }
}
