//! What happens as a call begins and as it returns.
//!
//! Each call to the runtime gets a line, and so do some of the program's calls to the driver. The
//! driver calls that the runtime makes get none, but they show which kernel or variable is meant.

use std::ffi::{CStr, c_void};
use std::sync::atomic::Ordering::Relaxed;

use crate::c::{
    self, CUpti_ApiCallbackSite as When, CUpti_CallbackData as Data, CUpti_CallbackDomain as Domain,
};
use crate::call::{Call, Notes};
use crate::memory::Reader;
use crate::schema::{self, DRIVER_BY_NAME, DRIVER_FUNCTIONS, FUNCTIONS, Function};
use crate::state::{State, Undecoded};
use crate::thread::{FunctionId, THREAD, Thread};
use crate::{IS_TRACED, lookups, site, state, watch};

/// The same number in the runtime and in the driver.
const NOT_READY: i32 = c::cudaError::cudaErrorNotReady.0 as i32;

/// # Safety
///
/// The arguments must be as CUPTI gives them for a call to the runtime or the driver.
pub unsafe extern "C" fn callback(_: *mut c_void, domain: Domain, id: u32, data: *const Data) {
    THREAD.with(|thread| {
        if !IS_TRACED.load(Relaxed) || thread.is_in_tracer.replace(true) {
            return;
        }
        let is_of_driver = domain == Domain::CUPTI_CB_DOMAIN_DRIVER_API;
        let event = Event { thread, id, is_of_driver, data: unsafe { &*data } };
        match event.data.callbackSite {
            When::CUPTI_API_ENTER => event.enter(),
            _ => event.leave(),
        }
        thread.is_in_tracer.set(false);
    });
}

/// One callback. Only `callback` makes one, so `data` is CUPTI's and describes function `id`.
struct Event<'a> {
    thread: &'a Thread,
    id: u32,
    is_of_driver: bool,
    data: &'a Data,
}

impl Event<'_> {
    fn enter(&self) {
        if self.thread.current.get().is_none() && self.is_traced() {
            self.thread.number();
            self.thread.begin_call(self.function_id(), self.notes_on_entry());
        }
        // Only here are a kernel's arguments known before it can change the memory that it gets.
        let launch = self.known().filter(|it| self.is_of_driver && it.launches_kernel());
        if let Some(function) = launch {
            // SAFETY: the driver is about to trust the launch's kernel and stream as well.
            let launch = unsafe { state().before_launch(&self.call(function, Reader::CAREFUL)) };
            self.thread.note(|notes| notes.launch = launch);
        }
    }

    fn notes_on_entry(&self) -> Notes {
        let mut notes = Notes { began: watch::now(), ..Notes::default() };
        if self.known().is_some_and(State::looks_before) {
            let mut state = state();
            if let Ok(function) = self.layout(&mut state) {
                state.before(&self.call(function, Reader::CAREFUL), &mut notes);
            }
        }
        notes
    }

    fn leave(&self) {
        if self.is_of_driver {
            // SAFETY: the call has just returned.
            unsafe { lookups::learn(self.thread, self.id, self.data) };
        }
        // A call may have begun before the tracer was loaded.
        let current = self.thread.current.get();
        if !current.map_or_else(|| self.is_traced(), |current| current == self.function_id()) {
            return;
        }
        let notes = self.thread.end_call();
        let status = self.status();
        // Finding a site takes the loader's lock, which a thread may hold while it calls CUDA.
        let site = (status != NOT_READY).then(|| site::here(self.id));
        let mut state = state();
        match self.layout(&mut state) {
            Ok(function) => {
                let was_accepted = status == 0 || status == NOT_READY;
                // SAFETY: CUDA has then used each pointer that the schema follows.
                let reader =
                    if was_accepted { unsafe { Reader::direct() } } else { Reader::CAREFUL };
                let call = Call { succeeded: status == 0, notes, ..self.call(function, reader) };
                // SAFETY: the call has just returned.
                unsafe { state.decoded(&call, status, site.as_deref()) };
            }
            Err(why) => state.undecoded(self.thread.number(), &self.name(), why, site.as_deref()),
        }
    }

    fn function_id(&self) -> FunctionId {
        if self.is_of_driver { FunctionId::Driver(self.id) } else { FunctionId::Runtime(self.id) }
    }

    fn is_traced(&self) -> bool {
        match self.known() {
            Some(_) => true,
            None if self.is_of_driver => DRIVER_BY_NAME.contains(&self.id),
            // These are the compiler's, and not the program's.
            None => !self.name().starts_with("__"),
        }
    }

    fn known(&self) -> Option<&'static Function> {
        schema::find(if self.is_of_driver { DRIVER_FUNCTIONS } else { FUNCTIONS }, self.id)
    }

    /// The function, if its caller lays its parameters out as the tracer's toolkit does.
    fn layout(&self, state: &mut State) -> Result<&'static Function, Undecoded> {
        if !self.is_of_driver {
            let major = state.runtimes.major(self.data.functionName as usize);
            if major != Some(c::CUDART_VERSION / 1000) {
                return Err(Undecoded::OtherRuntime(major));
            }
        }
        self.known().ok_or(Undecoded::NoLayout)
    }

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

    fn status(&self) -> i32 {
        match self.known() {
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
