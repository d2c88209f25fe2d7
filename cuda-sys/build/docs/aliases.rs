//! The doxygen aliases that the headers use and never define, in this project's words.

/// The note that `\name` stands for, itself in doxygen's inline syntax.
pub fn note(name: &str) -> String {
    let text = match name.trim_end_matches(|c: char| c == '_' || c.is_ascii_digit()) {
        "notefnerr" => "The status may be that of earlier asynchronous work, not of this call.",
        "note_init_rt" => {
            "When this call is the one that starts the runtime, it can also fail with \
             ::cudaErrorInitializationError, ::cudaErrorInsufficientDriver or ::cudaErrorNoDevice."
        }
        "note_callback" => {
            "Do not call this from a stream callback or host function. The runtime may answer \
             ::cudaErrorNotPermitted there, but it need not notice."
        }
        "note_async" => {
            "Usually returns before the work is done, so the memory must stay valid until then. \
             With pageable host memory it may wait."
        }
        "note_sync" => {
            "Usually waits for the work. A copy within the device does not, and a copy from \
             pageable memory may return once the data is staged."
        }
        "note_memset" => {
            "Setting device memory does not make the host wait. Setting pinned host memory does, \
             except in the `Async` forms."
        }
        "note_memcpy" => {
            "Each host range must be wholly pageable or lie wholly within one allocation known to \
             CUDA. A range that straddles the two is unsupported."
        }
        "note_null_stream" => {
            "A null stream means the default stream: the legacy one at the crate's root, the \
             calling thread's in `per_thread`."
        }
        "note_null_event" => "A null event is refused with ::cudaErrorInvalidResourceHandle.",
        "note_graph_thread_safety" => {
            "A graph has no lock of its own: only one thread at a time may use it."
        }
        "note_destroy_ub" => "Using the handle after this call is undefined behaviour.",
        "note_string_api_deprecation" => {
            "Pass the address of the variable or kernel. Its name as a string has not worked \
             since CUDA 5.0."
        }
        "note_cudaKernel_t" => {
            "A ::cudaKernel_t, cast to a pointer, may stand in for the kernel's address. An \
             address means something only to the runtime instance that registered it, while a \
             handle from ::cudaGetKernel also works in another."
        }
        "note_version_mixing" => {
            "The function that comes back has the ABI of the version asked for. Call it with that \
             version's types, and do not mix it with other versions of related calls."
        }
        "note_device_sync_deprecated" => {
            "Calling this from device code is deprecated since CUDA 11.6. Host code is unaffected."
        }
        "note_cudaExecutionContext_t_required_param" => {
            "The execution context must be given: null does not mean the current one."
        }
        other => {
            let topic = other.trim_start_matches("note").replace('_', " ");
            &format!("NVIDIA's reference has a note here on:{topic}.")
        }
    };
    format!("<i>In the words of cuda-sys:</i> {text}")
}

/// What `\link_sync_behavior` stands for, in Markdown.
pub const SYNC_BEHAVIOR: &str = "[default streams' synchronisation (a link by cuda-sys)]\
    (https://docs.nvidia.com/cuda/cuda-runtime-api/stream-sync-behavior.html)";
