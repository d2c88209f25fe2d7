//! What the tracer remembers between the callbacks of one call.

use std::cell::{Cell, RefCell};
use std::ffi::{c_char, c_int, c_void};
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::call::Notes;
use crate::driver;
use crate::watch::BeforeLaunch;

/// A function, by CUPTI's number for it. The runtime's and the driver's are numbered apart.
#[derive(Clone, Copy, PartialEq)]
pub enum FunctionId {
    Runtime(u32),
    Driver(u32),
}

#[derive(Default)]
pub struct Remembered {
    pub notes: Notes,
    /// For a launch, what was read just before it.
    pub launch: BeforeLaunch,
}

/// One thread of the program. It has no destructor, so that calls made as a thread ends are traced
/// too.
pub struct Thread {
    number: Cell<u32>,
    /// The traced call that has begun and not returned. The calls inside it get no lines.
    pub current_call: Cell<Option<FunctionId>>,
    /// Whether the tracer is running. CUPTI reports the tracer's own calls too.
    pub is_in_tracer: Cell<bool>,
    notes: RefCell<ManuallyDrop<Option<Remembered>>>,
}

thread_local! {
    pub static THREAD: Thread = const {
        Thread {
            number: Cell::new(0),
            current_call: Cell::new(None),
            is_in_tracer: Cell::new(false),
            notes: RefCell::new(ManuallyDrop::new(None)),
        }
    };
}

impl Thread {
    /// Threads are numbered from 1, in the order of their first calls. Numbering the first thread
    /// also subscribes to the driver's log.
    pub fn number(&self) -> u32 {
        static THREADS: AtomicU32 = AtomicU32::new(0);
        if self.number.get() == 0 {
            self.number.set(THREADS.fetch_add(1, Relaxed) + 1);
            if self.number.get() == 1 {
                driver::listen_to_log(note_reason);
            }
        }
        self.number.get()
    }

    pub fn begin_call(&self, function: FunctionId, notes: Remembered) {
        self.current_call.set(Some(function));
        **self.notes.borrow_mut() = Some(notes);
    }

    /// Adds to the notes of the current call, if there is one.
    pub fn note(&self, change: impl FnOnce(&mut Notes)) {
        if let Some(remembered) = &mut **self.notes.borrow_mut() {
            change(&mut remembered.notes);
        }
    }

    pub fn note_launch(&self, launch: BeforeLaunch) {
        if let Some(remembered) = &mut **self.notes.borrow_mut() {
            remembered.launch = launch;
        }
    }

    pub fn end_call(&self) -> Remembered {
        self.current_call.set(None);
        self.notes.borrow_mut().take().unwrap_or_default()
    }
}

/// Adds a message from the driver's log to the notes of the current call.
///
/// # Safety
///
/// `message` must point to `length` bytes.
unsafe extern "C" fn note_reason(_: *mut c_void, _: c_int, message: *const c_char, length: usize) {
    let message =
        String::from_utf8_lossy(unsafe { std::slice::from_raw_parts(message.cast(), length) });
    let message = message.trim_matches(['\0', '\n', ' ']).replace('\0', " ");
    THREAD.with(|thread| {
        // After each reason, the driver logs the status that it returns.
        if !thread.is_in_tracer.get() && !message.starts_with("Returning ") {
            thread.note(|notes| {
                if notes.log.len() < 4096 {
                    notes.log.extend([&message, "\n"]);
                }
            });
        }
    });
}
