//! What the build script tells cargo. It is held back until the build has succeeded, since cargo
//! prints all of a failed script's output before the error.

use std::fmt::Display;
use std::sync::Mutex;

static PENDING: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// `key` is such as `rustc-link-lib`.
pub fn tell(key: &str, value: impl Display) {
    PENDING.lock().expect("nothing panics while holding it").push(format!("cargo::{key}={value}"));
}

pub fn print_all() {
    print_those(&["cargo::"]);
}

/// After a failure that ends the script. Cargo runs such a script again in any case.
pub fn print_warnings() {
    print_those(&["cargo::warning="]);
}

/// After a failure that the script goes on from, so that mending it makes cargo try again.
pub fn print_warnings_and_inputs() {
    print_those(&["cargo::warning=", "cargo::rerun-if-"]);
    watch_compiler(&cc::Build::new().cpp(true).clone());
}

/// cc itself names the variables that it reads, whenever it may speak to cargo.
pub fn watch_compiler(cc: &cc::Build) {
    let _ = cc.clone().cargo_metadata(true).try_get_compiler();
}

fn print_those(starts: &[&str]) {
    for line in PENDING.lock().expect("nothing panics while holding it").drain(..) {
        if starts.iter().any(|start| line.starts_with(start)) {
            println!("{line}");
        }
    }
}
