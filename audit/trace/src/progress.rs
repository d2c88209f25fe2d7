//! Shows on a terminal that long work is going on.

use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

/// It is shown after a second, and until it is dropped.
pub fn start(message: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {msg}, {elapsed}").expect("it is valid");
    let bar = ProgressBar::with_draw_target(None, ProgressDrawTarget::hidden()).with_style(style);
    let watched = bar.downgrade();
    thread::spawn(move || {
        thread::sleep(Duration::from_secs(1));
        if let Some(bar) = watched.upgrade() {
            bar.set_draw_target(ProgressDrawTarget::stderr());
            bar.enable_steady_tick(Duration::from_millis(200));
        }
    });
    bar.with_message(message).with_finish(ProgressFinish::AndClear)
}
