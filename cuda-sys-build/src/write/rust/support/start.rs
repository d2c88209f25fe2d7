// This runs before `main`, and makes each file part of the program even if nothing calls it.
#[used]
#[unsafe(link_section = ".init_array")]
static __START: extern "C" fn() = __run_start;

extern crate std as __std;

// C's `exit` destroys the thread's variables before it runs any handler or other destructor.
struct __Running;
impl ::core::ops::Drop for __Running {
    fn drop(&mut self) {}
}
__std::thread_local!(static __RUNNING: __Running = const { __Running });

extern "C" fn __run_start() {
    __RUNNING.with(|_| ());
    unsafe { __start(__exit) }
}

// This returns if the program is exiting already, where Rust's `exit` would abort.
extern "C" fn __exit(__status: i32) {
    if __RUNNING.try_with(|_| ()).is_ok() {
        __std::process::exit(__status)
    }
}
