// This runs before `main`, and makes each file part of the program even if nothing calls it.
#[used]
#[unsafe(link_section = ".init_array")]
static __START: extern "C" fn() = __run_start;

extern "C" fn __run_start() {
    unsafe { __start(__exit) }
}

extern "C" fn __exit(__status: i32) {
    extern crate std as __std;
    __std::process::exit(__status)
}
