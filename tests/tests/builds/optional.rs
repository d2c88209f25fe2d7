//! `Build::optional_library`, and functions that the installed version of a library lacks. The
//! driver is made up here, and hides any real one.

use crate::scratch::Crate;

const SOURCE: &str =
    "#include <cuda.h>\nint count_in_c() { int count; cuDeviceGetCount(&count); return count; }";

const DRIVER: &str = include_str!("../../cuda/driver.c");

const CALLS: &str = r#"{
    let (mut count, null) = (0, null_mut::<std::ffi::c_void>());
    if std::env::args().len() > 1 { cuCtxSynchronize(); }
    assert_eq!(cuTexRefSetMipmapLevelBias(null.cast(), 2.5), CUDA_SUCCESS);
    assert_eq!(cuLaunchKernel(null.cast(), 1, 2, 3, 4, 5, 6, 7, null.cast(), null.cast(), null.cast()), CUDA_SUCCESS);
    let in_c = count_in_c();
    cuDeviceGetCount(&mut count);
    in_c + count
}"#;

fn with_driver(name: &str, calls: &str, main: &str) -> Crate {
    let mut user = Crate::with_source(name, SOURCE);
    user.source(calls).prints(main).file("driver.c", DRIVER).file("none/libcuda.so.1", "");
    user.shell("mkdir old && cc -shared -fPIC driver.c -o old/libcuda.so.1");
    let built = user.cargo("build");
    assert!(built.success, "{}", built.stderr);
    user
}

/// What the program prints with the driver of this folder, and its exit code.
fn run(user: &Crate, folder: &str, argument: &str) -> String {
    let name = user.binary().file_name().unwrap().display().to_string();
    user.shell(&format!(
        "LD_LIBRARY_PATH={folder} ../target/debug/{name} {argument} 2>&1 || echo exit $?"
    ))
}

#[test]
fn a_program_starts_without_an_optional_library_and_stops_at_its_first_call() {
    let main = format!("if has_cuda() || std::env::args().len() > 1 {{ {CALLS} }} else {{ -1 }}");
    let user = with_driver("optional", ".optional_library(\"cuda\")", &main);
    assert!(!user.inspect("readelf", "-d").contains("libcuda.so"));
    assert_eq!([run(&user, "old", ""), run(&user, "none", "")], ["14", "-1"]);
    let stop = run(&user, "none", "sync");
    let words = [
        "cuCtxSynchronize was called, but libcuda.so.1 cannot be loaded",
        "has_cuda()",
        "exit 127",
    ];
    assert!(words.iter().all(|word| stop.contains(word)), "{stop}");
}

#[test]
fn a_function_that_the_installed_version_lacks_fails_only_when_it_is_called() {
    let user = with_driver("older", ".library(\"cuda\")", CALLS);
    assert_eq!(run(&user, "old", ""), "14");
    let stop = run(&user, "old", "sync");
    assert!(
        stop.contains("cuCtxSynchronize was called, but the installed libcuda.so.1 has no such"),
        "{stop}"
    );
    assert!(run(&user, "none", "").contains("error while loading shared libraries"));
}

#[test]
fn only_a_library_with_a_file_can_be_optional() {
    Crate::new("no-file")
        .calls(".optional_library(\"nvtx\")")
        .refuses(&["\"nvtx\"", "give those to `library`"]);
}
