//! The library that `audit trace` has the driver load into a program.
//!
//! The driver starts it by `InitializeInjection`, which subscribes to CUPTI, NVIDIA's interface for
//! profilers. CUPTI then calls back before and after each call to CUDA, on the calling thread:
//!
//! 1. `callbacks` decides whether the call is traced, and finds the layout of its parameters in
//!    `schema`. What must be seen before the call returns is kept in `thread`, as `call::Notes`.
//! 2. After the call, `site` finds where the program made it.
//! 3. `state`, which all threads share under one lock, has `line` write the call's line. `objects`
//!    gives names to addresses and handles, and `kernels` to kernels.
//! 4. `watch` adds lines for the data that passes between the host and the GPU. `checkpoints`
//!    has it read results before a host function runs.
//! 5. The lines go to the process's `spool`, a file from which `audit` makes the trace.
//!
//! The program's memory is read through `memory`, and the driver is asked through `driver`.
//! Addresses and CUDA's handles are held as `usize`.
//!
//! What a function does is never guessed from its name. Its row in the format's table says so.

#![cfg(has_tracer)]

mod arguments;
mod call;
mod callbacks;
mod checkpoints;
mod clock;
mod driver;
mod kernels;
mod line;
mod lookups;
mod memory;
mod objects;
mod runtimes;
mod schema;
mod site;
mod spool;
mod state;
mod thread;
mod unset;
mod watch;

#[allow(dead_code, unused_imports, nonstandard_style, clippy::all)]
mod c {
    include!(concat!(env!("OUT_DIR"), "/c.rs"));
}

use std::ffi::{CString, c_int, c_void};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::sync::atomic::Ordering::Relaxed;

use c::{CUpti_CallbackData as CallbackData, CUpti_CallbackDomain as Domain};
use cuda_sys_trace_format::spool::{BUDGET_FILE, CUPTI_FILE};
use schema::{DRIVER_BY_NAME, DRIVER_FUNCTIONS, KERNEL_PARAMETERS};
use state::{IS_TRACED, state};

/// The driver calls this as it starts. `audit trace` has put this library in a folder of its own,
/// which also holds the tracer's settings and gets its files.
#[unsafe(no_mangle)]
pub extern "C" fn InitializeInjection() -> c_int {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let library = PathBuf::from(std::env::var_os("CUDA_INJECTION64_PATH").unwrap_or_default());
        let folder = library.parent().unwrap_or(&library);
        if let Err(error) = create_files(folder) {
            return eprintln!("audit trace: cannot write in {}: {error}", folder.display());
        }
        driver::open_libraries();
        IS_TRACED.store(true, Relaxed);
        if let Err(cause) = subscribe(folder) {
            state().spool.end(&cause);
        }
    });
    1
}

/// Lists the data that was never read. The loader calls this after the program's own exit handlers,
/// which may still wait for the GPU.
#[used]
#[unsafe(link_section = ".fini_array")]
static AT_EXIT: extern "C" fn() = {
    extern "C" fn at_exit() {
        // A signal's handler may exit while the thread that it interrupted holds the state.
        if IS_TRACED.load(Relaxed) && !thread::THREAD.with(|thread| thread.is_in_tracer.get()) {
            state().abandon(0..usize::MAX);
        }
    }
    at_exit
};

/// Creates this process's spool, and the file for the bytes of its inputs and results.
fn create_files(folder: &Path) -> io::Result<()> {
    let budget =
        std::fs::read_to_string(folder.join(BUDGET_FILE))?.parse().map_err(io::Error::other)?;
    let mut state = state();
    (state.spool, state.process) = spool::Spool::create(folder)?;
    let data = folder.join(format!("{}.data", state.process));
    state.watch.keep_bytes(&data, budget)
}

/// Asks CUPTI for a callback around each call to the runtime, and around some calls to the driver.
fn subscribe(folder: &Path) -> Result<(), String> {
    type Callback = unsafe extern "C" fn(*mut c_void, Domain, u32, *const CallbackData);
    type Subscribe = unsafe extern "C" fn(*mut usize, Callback, *mut c_void) -> c_int;
    type EnableDomain = unsafe extern "C" fn(u32, usize, Domain) -> c_int;
    type Enable = unsafe extern "C" fn(u32, usize, Domain, u32) -> c_int;
    extern "C" fn forked() {
        IS_TRACED.store(false, Relaxed);
    }

    if !memory::can_read_carefully() {
        return Err(
            "the program may not call process_vm_readv; allow that in its seccomp filter".into()
        );
    }
    let name = std::fs::read(folder.join(CUPTI_FILE)).ok().and_then(|name| CString::new(name).ok());
    let unloadable = "the program cannot load CUPTI; put its folder on the LD_LIBRARY_PATH that the program sets";
    let cupti = name.and_then(|name| driver::Library::open(&name)).ok_or(unloadable)?;
    let check = |status: c_int| match status {
        0 => Ok(()),
        _ => Err(format!(
            "CUPTI refused with status {status}; it serves one profiler at a time, and needs a driver as new as itself"
        )),
    };
    let driver_ids = (DRIVER_FUNCTIONS.iter().map(|function| function.id))
        .chain(DRIVER_BY_NAME.iter().map(|(id, _)| *id))
        .chain(KERNEL_PARAMETERS.iter().map(|parameter| parameter.id))
        .chain(lookups::IDS.map(|id| id.0));
    // SAFETY: the types are those of cupti_callbacks.h, and the tracer is never unloaded.
    unsafe {
        let subscribe: Subscribe = cupti.function(c"cuptiSubscribe").ok_or(unloadable)?;
        let enable_domain: EnableDomain = cupti.function(c"cuptiEnableDomain").ok_or(unloadable)?;
        let enable: Enable = cupti.function(c"cuptiEnableCallback").ok_or(unloadable)?;
        c::pthread_atfork(None, None, Some(forked));
        let mut subscriber = 0;
        check(subscribe(&mut subscriber, callbacks::callback, std::ptr::null_mut()))?;
        // An older CUPTI refuses the numbers that it does not know, and the runtime is no newer.
        for id in driver_ids {
            enable(1, subscriber, Domain::CUPTI_CB_DOMAIN_DRIVER_API, id);
        }
        let fatal = c::CUpti_CallbackIdState::CUPTI_CBID_STATE_FATAL_ERROR;
        enable(1, subscriber, Domain::CUPTI_CB_DOMAIN_STATE, fatal.0);
        check(enable_domain(1, subscriber, Domain::CUPTI_CB_DOMAIN_RUNTIME_API))
    }
}
