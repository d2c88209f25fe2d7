//! What the threads share, and the lines that each call adds.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::{LazyLock, Mutex, MutexGuard};

use cuda_sys_trace_format::functions::{Action, Origin, Wait};
use cuda_sys_trace_format::{self as format, Kind, Thread, Value, row_of};

use crate::arguments::Arguments;
use crate::c;
use crate::call::Call;
use crate::kernels::Kernels;
use crate::line::Line;
use crate::objects::Objects;
use crate::runtimes::Runtimes;
use crate::schema::{Function, enumerator};
use crate::site::Site;
use crate::spool::Spool;
use crate::thread::Remembered;
use crate::watch::{BeforeLaunch, Checkpoint, Watch};

pub static STATE: LazyLock<Mutex<State>> = LazyLock::new(Mutex::default);
/// Whether this process is traced. A forked child shares its parent's files, and cannot use CUDA.
pub static IS_TRACED: AtomicBool = AtomicBool::new(false);

pub fn state() -> MutexGuard<'static, State> {
    STATE.lock().expect("a panic aborts")
}

#[derive(Default)]
pub struct State {
    pub spool: Spool,
    /// This process's number among those that are traced, from 1.
    pub process: u32,
    pub runtimes: Runtimes,
    pub kernels: Kernels,
    pub watch: Watch,
    objects: Objects,
    /// The number of the last call that has a line.
    calls: u64,
    /// The functions whose lines have said why they are not decoded.
    explained: BTreeSet<String>,
    /// The lines that are being written, and a call's arguments. They are kept to save allocations.
    text: String,
    arguments: String,
}

/// Why a call's line has no arguments.
pub enum Undecoded {
    /// The schema lacks the function.
    NoLayout,
    /// The call came from another major version of the runtime, which is given if it could be told.
    OtherRuntime(Option<u32>),
}

impl State {
    /// Whether `note_before` has anything to do for this function.
    pub fn needs_notes_before(function: &Function) -> bool {
        function.exchanged().is_some()
            || matches!(function.action(), Action::Frees | Action::Resets | Action::LaunchesGraph)
    }

    /// Notes what the call is about to change.
    pub fn note_before(&mut self, call: &Call, Remembered { notes, launch }: &mut Remembered) {
        let exchanged = call.function.exchanged();
        notes.exchanged = exchanged.and_then(|field| call.reader.number(field, call.parameters));
        notes.released = call.released(&self.objects);
        notes.context = call.context;
        if let Some(freed) = notes.released.and_then(|it| it.allocation) {
            self.abandon(freed.start..freed.end);
        }
        match call.function.action() {
            Action::LaunchesGraph => *launch = self.watch.before_graph(call, &self.objects),
            Action::Resets => {
                for addresses in self.objects.allocations_of(call.context) {
                    self.abandon(addresses);
                }
            }
            _ => {}
        }
    }

    /// # Safety
    ///
    /// The call must be about to queue a host function, and its stream must be null or the driver's.
    pub unsafe fn plan_checkpoint(&mut self, call: &Call) -> Option<Checkpoint> {
        unsafe { self.watch.plan_checkpoint(call, &self.objects) }
    }

    pub fn reach_checkpoint(&mut self, checkpoint: &Checkpoint) {
        self.watch.reach_checkpoint(checkpoint, &self.objects);
        self.flush();
    }

    /// Reads the inputs of a kernel that the driver is about to launch.
    ///
    /// # Safety
    ///
    /// The launch's kernel and stream must each be null or the driver's.
    pub unsafe fn before_launch(&mut self, call: &Call) -> BeforeLaunch {
        let mut arguments = || {
            let handle = call.pointer(&["f"]).filter(|_| self.objects.has_host_memory())?;
            let kernel = unsafe { self.kernels.of_handle(handle) }?;
            Arguments::of_launch(&kernel, call)
        };
        match arguments() {
            Some(arguments) => unsafe { self.watch.before_kernel(call, &arguments, &self.objects) },
            None => BeforeLaunch::default(),
        }
    }

    /// Treats a `__managed__` variable as an allocation that every kernel can reach.
    pub fn add_managed_variable(&mut self, name: String, bytes: Range<usize>) {
        if self.objects.variable_at(bytes.start) != Some(&name) {
            let allocation = self.objects.allocate(Origin::Managed, Kind::Managed, bytes);
            self.objects.name_variable(allocation, name);
            self.watch.expose_to_all(allocation);
        }
    }

    /// Stops watching memory that is about to go, and lists the data in it that was not read.
    pub fn abandon(&mut self, addresses: Range<usize>) {
        self.watch.abandon(addresses, &self.objects);
        self.flush();
    }

    /// Writes the call's line and the lines below it, and brings the state up to date with what the
    /// call did.
    ///
    /// # Safety
    ///
    /// The call must have just returned, as `call` describes.
    pub unsafe fn write_decoded(
        &mut self,
        call: &Call,
        launch: &BeforeLaunch,
        status: i32,
        site: Option<&Site>,
    ) {
        self.objects.context = call.context;
        self.arguments.clear();
        let mut line = Line::new(&mut self.arguments, call, &mut self.objects, &mut self.kernels);
        line.write_arguments();
        let host_arguments = line.host_arguments;
        let status = match call.function.has_status {
            true => enumerator(call.function.statuses(), status),
            false => Value::Opaque,
        };
        self.write_call(call.thread, call.function.name, Some(status), site);
        for reason in call.notes.log.lines().filter(|_| !call.succeeded) {
            let _ = writeln!(self.text, "#   driver: {reason}");
        }
        self.objects.write_adjoining(&mut self.text);
        self.text.push_str(&launch.inputs);
        if call.succeeded {
            unsafe {
                self.watch.after(call, launch, self.calls, &host_arguments, &mut self.objects)
            };
            self.forget_destroyed(call);
        }
        self.flush();
    }

    /// Writes a line that has only the function's name. The first for each function says why.
    pub fn write_undecoded(
        &mut self,
        thread: u32,
        name: &str,
        why: Undecoded,
        site: Option<&Site>,
    ) {
        self.write_call(thread, name, None, site);
        if row_of(name).is_none_or(|row| row.wait != Wait::Never) {
            self.watch.lose_track(&self.objects);
        }
        if self.explained.insert(name.to_owned()) {
            let (major, minor) = (c::CUDART_VERSION / 1000, c::CUDART_VERSION % 1000 / 10);
            let why = match why {
                Undecoded::NoLayout => "has no layout for this function".to_owned(),
                Undecoded::OtherRuntime(Some(other)) => {
                    format!("the call came from CUDA {other}; build audit with that")
                }
                Undecoded::OtherRuntime(None) => {
                    "the call came from an older runtime, or one of unknown version".to_owned()
                }
            };
            let _ = writeln!(
                self.text,
                "#   not decoded: audit was built with CUDA {major}.{minor}, and {why}"
            );
        }
        self.flush();
    }

    /// Adds a call's line to `text`, after the frames of a new site. With a status, it has `arguments`.
    fn write_call(
        &mut self,
        thread: u32,
        function: &str,
        status: Option<Value>,
        site: Option<&Site>,
    ) {
        self.calls += 1;
        self.text.push_str(&std::mem::take(&mut self.kernels.news));
        if let Some(site) = site {
            site.introduce(&mut self.text);
        }
        let line = format::Call {
            thread: Thread { process: self.process, number: thread },
            library: site.and_then(|site| site.library.as_deref()),
            function,
            arguments: status.is_some().then_some(&self.arguments),
            status: status.unwrap_or(Value::Opaque),
            site: site.map(|site| site.number),
        };
        let _ = writeln!(self.text, "{line}");
    }

    /// Moves `text` to the spool, followed by the lines that `watch` has made.
    fn flush(&mut self) {
        self.watch.take_lines(&mut self.text);
        self.spool.write(&self.text);
        self.text.clear();
    }

    fn forget_destroyed(&mut self, call: &Call) {
        let released = call.notes.released;
        if let Some(released) = released {
            self.objects.release(released.key, released.name);
        }
        let is_reset = call.function.action() == Action::Resets;
        if is_reset {
            self.objects.reset(call.notes.context);
        }
        if is_reset || released.is_some_and(|released| released.name.kind == "library") {
            self.kernels = Kernels::default();
        }
    }
}
