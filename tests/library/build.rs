#[path = "../build/base.rs"]
mod base;

fn main() {
    let mut build = base::base();
    build.relocatable_device_code(true);
    build.clone().source("src/kernel.cu").source("src/callee.cu").compile("library");
    if std::env::var_os("CARGO_FEATURE_NESTED").is_some() {
        build.source("src/nested.cu").define("FACTOR", "3").compile("nested");
    }
}
