//! What happens as a call begins and as it returns.
//!
//! Each call to the runtime gets a line, and so do some of the program's calls to the driver. The
//! driver calls that the runtime makes get none, but they show which kernel or variable is meant.

use std::ffi::{CStr, c_void};
use std::sync::atomic::Ordering::Relaxed;

use cuda_sys_trace_format::functions::Action;

use crate::c::{
    self, CUpti_ApiCallbackSite as When, CUpti_CallbackData as CallbackData,
    CUpti_CallbackDomain as Domain,
};
use crate::call::{Call, Notes};
use crate::memory::Reader;
use crate::schema::{self, DRIVER_BY_NAME, DRIVER_FUNCTIONS, Function, RUNTIME_FUNCTIONS};
use crate::state::{IS_TRACED, State, Undecoded, state};
use crate::thread::{FunctionId, Remembered, THREAD, Thread};
use crate::{checkpoints, clock, lookups, site};

/// The status of a poll whose work is unfinished. The runtime and the driver give it one number.
const NOT_READY: i32 = c::cudaError::cudaErrorNotReady.0 as i32;

/// CUPTI calls this before and after each call. `id` is its number for the function.
///
/// # Safety
///
/// The arguments must be as CUPTI gives them for a call to the runtime or the driver, or for a
/// fatal error.
pub unsafe extern "C" fn callback(
    _: *mut c_void,
    domain: Domain,
    id: u32,
    data: *const CallbackData,
) {
    if domain == Domain::CUPTI_CB_DOMAIN_STATE {
        return stop();
    }
    THREAD.with(|thread| {
        if !IS_TRACED.load(Relaxed) || thread.is_in_tracer.replace(true) {
            return;
        }
        let is_of_driver = domain == Domain::CUPTI_CB_DOMAIN_DRIVER_API;
        let this = Callback { thread, id, is_of_driver, data: unsafe { &*data } };
        match this.data.callbackSite {
            When::CUPTI_API_ENTER => this.enter(),
            _ => this.leave(),
        }
        thread.is_in_tracer.set(false);
    });
}

/// After a fatal error, CUPTI makes no more callbacks.
fn stop() {
    let cause = "CUPTI met a fatal error, and reports no more calls";
    // This thread may hold the state, if the error came from one of the tracer's own calls.
    match THREAD.with(|thread| thread.is_in_tracer.get()) {
        true => drop(std::thread::spawn(move || state().spool.end(cause))),
        false => state().spool.end(cause),
    }
}

/// The arguments of `callback`, which alone makes one. So `data` is CUPTI's, and describes function
/// `id`.
struct Callback<'a> {
    thread: &'a Thread,
    id: u32,
    is_of_driver: bool,
    data: &'a CallbackData,
}

impl Callback<'_> {
    fn enter(&self) {
        if self.thread.current_call.get().is_none() && self.is_traced() {
            // A thread gets its number when its first call begins.
            self.thread.number();
            self.thread.begin_call(self.function_id(), self.notes_on_entry());
        }
        // Only here are a kernel's arguments known before it can change the memory that it gets.
        if let Some(function) = self.in_schema()
            && self.is_of_driver
            && function.action() == Action::LaunchesKernel
        {
            // SAFETY: the driver is about to trust the launch's kernel and stream as well.
            let launch = unsafe { state().before_launch(&self.call(function, Reader::CAREFUL)) };
            self.thread.note_launch(launch);
        }
    }

    fn notes_on_entry(&self) -> Remembered {
        let notes = Notes { began: clock::now(), ..Notes::default() };
        let mut remembered = Remembered { notes, ..Remembered::default() };
        let Some(function) = self.in_schema() else { return remembered };
        let needs_checkpoint = function.action() == Action::QueuesHostFunction;
        let is_needed = needs_checkpoint || State::needs_notes_before(function);
        if !is_needed || self.decodable(&mut state()).is_err() {
            return remembered;
        }
        let call = self.call(function, Reader::CAREFUL);
        if needs_checkpoint {
            // SAFETY: the driver is about to trust the call's stream as well.
            unsafe { checkpoints::queue(&call) };
        } else {
            state().note_before(&call, &mut remembered);
        }
        remembered
    }

    /// Writes the call's line, unless the call was made inside another traced call.
    fn leave(&self) {
        if self.is_of_driver {
            // SAFETY: the call has just returned.
            unsafe { lookups::learn(self.thread, self.id, self.data) };
        }
        let has_line = match self.thread.current_call.get() {
            Some(outermost) => outermost == self.function_id(),
            // The call may have begun before the tracer was loaded.
            None => self.is_traced(),
        };
        if !has_line {
            return;
        }
        let Remembered { notes, launch } = self.thread.end_call();
        let status = self.status();
        // Finding a site takes the loader's lock, which another thread may hold while it calls
        // CUDA. So it must come before the lock on the state.
        let site = (status != NOT_READY).then(|| site::here(self.id));
        let mut state = state();
        match self.decodable(&mut state) {
            Ok(function) => {
                let was_accepted = status == 0 || status == NOT_READY;
                // SAFETY: CUDA has then used each pointer that the schema follows.
                let reader =
                    if was_accepted { unsafe { Reader::direct() } } else { Reader::CAREFUL };
                let call = Call { succeeded: status == 0, notes, ..self.call(function, reader) };
                // SAFETY: the call has just returned.
                unsafe { state.write_decoded(&call, &launch, status, site.as_deref()) };
            }
            Err(why) => {
                state.write_undecoded(self.thread.number(), &self.name(), why, site.as_deref())
            }
        }
    }

    fn function_id(&self) -> FunctionId {
        if self.is_of_driver { FunctionId::Driver(self.id) } else { FunctionId::Runtime(self.id) }
    }

    fn is_traced(&self) -> bool {
        match self.in_schema() {
            Some(_) => true,
            None if self.is_of_driver => DRIVER_BY_NAME.iter().any(|(id, _)| *id == self.id),
            // nvcc generates the calls to functions such as `__cudaPushCallConfiguration`.
            None => !self.name().starts_with("__"),
        }
    }

    /// The description of the function, if the tracer was built with one.
    fn in_schema(&self) -> Option<&'static Function> {
        schema::find(if self.is_of_driver { DRIVER_FUNCTIONS } else { RUNTIME_FUNCTIONS }, self.id)
    }

    /// The description of the function, if its caller lays the parameters out as the tracer's
    /// toolkit does.
    fn decodable(&self, state: &mut State) -> Result<&'static Function, Undecoded> {
        if !self.is_of_driver {
            let major = state.runtimes.major(self.data.functionName as usize);
            if major != Some(c::CUDART_VERSION / 1000) {
                return Err(Undecoded::OtherRuntime(major));
            }
        }
        self.in_schema().ok_or(Undecoded::NoLayout)
    }

    /// The call as it is before it returns: without notes, and not known to have succeeded.
    fn call(&self, function: &'static Function, reader: Reader) -> Call {
        Call {
            function,
            parameters: self.data.functionParams as usize,
            reader,
            succeeded: false,
            notes: Notes::default(),
            thread: self.thread.number(),
            context: self.data.context as usize,
        }
    }

    /// What the call returned, or 0 if that is no status or the function is unknown.
    fn status(&self) -> i32 {
        match self.in_schema() {
            // SAFETY: the call has returned a status.
            Some(function) if function.has_status => unsafe {
                self.data.functionReturnValue.cast::<i32>().read()
            },
            _ => 0,
        }
    }

    fn name(&self) -> std::borrow::Cow<'_, str> {
        // SAFETY: CUPTI gives each function a name.
        unsafe { CStr::from_ptr(self.data.functionName) }.to_string_lossy()
    }
}
