//! The trace of a program's CUDA calls and of the data that they move.
//!
//! The tracer, in `tracer/`, runs inside the program and writes lines for each of its processes.
//! `record` runs the program, and joins those lines into a trace. `read` goes through a trace, and
//! `diff` compares two. `format/` has the types of the lines, and `layout` those of the program.

#[cfg(has_tracer)]
mod compare;
mod diff;
mod layout;
mod options;
mod progress;
mod read;
#[cfg(has_tracer)]
mod record;
#[cfg(not(has_tracer))]
mod without_tracer;

#[cfg(has_tracer)]
pub use compare::compare;
pub use cuda_sys_trace_format as format;
pub use diff::{Report, Verdict, diff};
pub use options::{Echo, Explainer, Leniency, Programs, Recording};
pub use read::Source;
#[cfg(has_tracer)]
pub use record::trace;
#[cfg(not(has_tracer))]
pub use without_tracer::{compare, trace};

/// A cause, and on a second line a remedy.
type Result<T> = std::result::Result<T, String>;
