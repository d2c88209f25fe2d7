//! Libraries as people make and name them, and how a program finds them when it starts.

use crate::scratch::{Crate, Outcome, REPOSITORY};

/// A shell function. Its arguments are a shared library's path, its C text and more flags.
pub const SHARED: &str = r#"shared() { file=$1 text=$2 && shift 2 && echo "$text" | gcc -shared -fPIC -xc - -o $file "$@"; };"#;

/// `libplain.so` has no soname. `libouter.so.1` needs two libraries of other names, one after the
/// other, and only the first looks beside itself. `libone.so` has the name of the `Build`.
/// `libplain.so` also needs a stand-in for shared cudart.
const LIBRARIES: &str = "mkdir -p lib one newer && cd lib
    shared libcudart.so.1 'int runtime() { return 1; }'
    shared libplain.so 'int runtime(); int plain() { return runtime(); }' -L. -l:libcudart.so.1
    shared libdeep.so.4 'int deep() { return 20; }' -Wl,-soname,libdeep.so.4
    shared libmid.so.3 'int deep(); int mid() { return deep(); }' -L. -l:libdeep.so.4
    shared libouter.so.1 'int mid(); int outer() { return mid(); }' -L. -l:libmid.so.3 \
        -Wl,-soname,libouter.so.1,-rpath,'$ORIGIN'
    shared ../one/libone.so 'int one() { return 300; }'
    shared ../newer/libplain.so 'int plain() { return 2; }'";

const BUILD: &str = r#"fn main() {
    cuda_sys_build::Build::new()
        .other_library("pair.h", "lib/libplain.so")
        .other_library("pair.h", "lib/libouter.so.1")
        .other_library("one.h", "one")
        .compile("one");
    println!("cargo::rustc-link-search=native={}/one", env!("CARGO_MANIFEST_DIR"));
}"#;

/// rustc has its own linker, and GNU's minds the order of the libraries.
const FORWARD: &str = r#"fn main() {
    println!("cargo::rustc-link-arg={}", std::env::var("DEP_INNER_LINK_ARG").unwrap());
    println!("cargo::rustc-link-arg=-fuse-ld=bfd");
}"#;

/// A program that depends on the crate `inner`, which has the libraries, and not on cuda-sys.
fn dependant() -> Crate {
    let mut user = Crate::new("outer");
    let inner = format!(
        "package = {{ name = 'inner', edition = '2024', links = 'inner' }}\n\
         dependencies.cuda-sys.path = '{REPOSITORY}/cuda-sys'\n\
         build-dependencies.cuda-sys-build.path = '{REPOSITORY}/cuda-sys-build'"
    );
    let outer = "package = { name = 'outer', edition = '2024' }\nworkspace = {}\n\
        profile.dev = { debug = false, incremental = false }\ndependencies.inner.path = 'inner'";
    let main =
        "fn main() { print!(\"{}\", unsafe { inner::plain() + inner::outer() + inner::one() }); }";
    user.file("Cargo.toml", outer).file("build.rs", FORWARD).file("src/main.rs", main);
    user.file("inner/Cargo.toml", &inner).file("inner/build.rs", BUILD);
    user.file("inner/src/lib.rs", "include!(concat!(env!(\"OUT_DIR\"), \"/one.rs\"));");
    user.file("inner/pair.h", "extern \"C\" { int plain(), outer(); }");
    user.file("inner/one.h", "extern \"C\" int one();");
    user.shell(&format!("{SHARED} cd inner && {LIBRARIES}"));
    user
}

#[test]
fn a_dependant_starts_and_the_user_decides_where_it_looks() {
    let mut user = dependant();
    // The build script gave that library's folder to the linker, so it is its own to find.
    let one = user.dir.join("inner/one");
    user.env("LD_LIBRARY_PATH", one.to_str().unwrap());
    let alone = |user: &Crate, path: &str| {
        user.shell(&format!("LD_LIBRARY_PATH=inner/one:{path} ../target/debug/outer 2>&1 || true"))
    };
    assert_eq!(user.run(), "321");
    assert!(!user.cargo("build").stderr.contains("Compiling"));
    assert_eq!(alone(&user, "nowhere"), "321");
    assert_eq!(alone(&user, "inner/newer"), "322");

    assert_eq!(user.env("CUDA_SYS_RPATH", "none").run(), "321");
    assert!(!user.inspect("readelf", "-d").contains("PATH"));
    assert!(alone(&user, "nowhere").contains("libplain.so: cannot open"));

    assert!(user.env("CUDA_SYS_RPATH", "$ORIGIN/my lib").cargo("build").success);
    let ship = "mkdir dist && cp ../target/debug/outer dist && cp -r inner/lib 'dist/my lib'";
    assert_eq!(user.shell(&format!("{ship} && cp inner/one/* dist/my* && dist/outer")), "321");
    assert!(!user.inspect("readelf", "-d").contains("inner/lib"));
    user.env("CUDA_SYS_RPATH", "/lib").refuses(&["CUDA_SYS_RPATH", "single quotes"]);
}

#[test]
fn a_name_is_found_by_a_flag_and_no_archive_of_ours_hides_it() {
    let mut user = Crate::new("by_name");
    user.shell(&format!(
        "{SHARED} mkdir lib && cd lib
        shared libone.so 'int one() {{ return 1; }}' && shared libold.so 'int old() {{ return 20; }}'"
    ));
    user.file("one.h", "extern \"C\" int one();");
    user.file("k.c", "int old(void);\nint k(void) { return old(); }");
    let build = |calls: &str| {
        format!(
            r#"fn main() {{ cuda_sys_build::Build::new().other_library("one.h", "one").flag("-Llib"){calls};
            println!("cargo::rustc-link-arg=-fuse-ld=bfd"); }}"#
        )
    };
    // What a `Build` of that name leaves must not hide the library.
    assert!(user.file("build.rs", &build(".compile(\"old\")")).cargo("check").success);
    user.file("build.rs", &build(".source(\"k.c\").flag(\"-lold\").compile(\"k\")"));
    assert!(user.prints("one() + k()").cargo("build").success);
    assert_eq!(user.run_alone(), "21");
}

#[test]
fn a_kernel_in_a_librarys_header_is_left_out_unless_it_can_be_launched() {
    let mut user = Crate::new("foreign_kernels");
    user.shell(&format!("{SHARED} shared libk.so 'void scale(float *x) {{}}'"));
    let header = "#include <cuda_runtime.h>\nextern \"C\" __global__ void scale(float *x);\n\
        static __global__ void clear(float *x) { *x = 0; }";
    user.file("k.h", header).calls(".other_library(\"k.h\", \"libk.so\")").leaves_out(&[
        ("scale(null_mut())", &["another copy of cudart", "static library"]),
        ("clear(null_mut())", &["body is in a library's header", "`source`"]),
    ]);
}

/// `libhost.so` opens a plug-in in a folder beside its own. `stale` has another `libnew.so`, and no
/// file has the soname of `liblone.so`.
const BESIDE: &str = r#"mkdir lib plugins stale new
    shared plugins/plugin.so 'int plugin;'
    shared lib/libhost.so 'void *dlopen(const char *, int); int host() { return !!dlopen("plugin.so", 1); }' \
        -Wl,-rpath,'$ORIGIN/../plugins'
    shared stale/liblone.so 'int lone() { return 20; }' -Wl,-soname,liblone.so.1
    shared stale/libnew.so 'int fresh() { return 0; }'
    shared new/libnew.so 'int fresh() { return 300; }'"#;

#[test]
fn a_library_finds_its_plug_in_under_cargo_and_one_that_the_loader_would_miss_is_named() {
    let mut user = Crate::new("beside");
    user.file("k.h", "extern \"C\" { int host(), lone(), fresh(); }");
    user.shell(&format!("{SHARED} {BESIDE}"));
    let system = user.shell("readlink -f $(gcc -print-file-name=libm.so.6)");
    let libraries = [system.trim(), "lib/libhost.so", "stale/liblone.so", "new/libnew.so"];
    user.calls(&libraries.map(|file| format!(".other_library(\"k.h\", {file:?})")).concat());
    let Outcome { stdout, stderr, .. } = user.prints("host() + lone() + fresh()").cargo("run");
    assert_eq!(stdout, "321", "{stderr}");
    assert_eq!(stderr.matches("outside cargo").count(), 2, "{stderr}");
    assert!(stderr.contains("as liblone.so.1") && stderr.contains("/stale instead"), "{stderr}");
    assert!(!user.inspect("readelf", "-d").contains("/usr/lib"));
}

/// Two archives, of which one is thin, need a shared library that has a version in its name.
const ARCHIVES: &str = "mkdir lib && cd lib
    shared libbase-2.0.so 'int base() { return 1; }'
    echo 'int base(); int whole() { return base(); }' | gcc -c -fPIC -xc - -o whole.o
    echo 'int base(); int thin() { return 20 * base(); }' | gcc -c -fPIC -xc - -o thin.o
    ar rc libwhole.a whole.o && ar rcT libthin.a thin.o";

#[test]
fn archives_link_with_a_shared_library_that_is_named_before_them() {
    let mut user = Crate::new("archives");
    user.file("k.h", "extern \"C\" { int whole(), thin(); }");
    let calls =
        ["base-2.0", "whole", "thin"].map(|name| format!(".other_library(\"k.h\", {name:?})"));
    user.calls(&(calls.concat() + ".flag(\"-Llib\")"));
    // The libraries are looked for again once they are built.
    assert!(user.prints("whole() + thin()").cargo("build").stderr.contains("no libwhole.so"));
    user.shell(&format!("{SHARED} {ARCHIVES}"));
    for linker in ["", " -- -Clink-arg=-fuse-ld=bfd"] {
        let Outcome { success, stderr, .. } = user.cargo(&format!("rustc{linker}"));
        assert!(success, "{stderr}");
        assert_eq!(user.run_alone(), "21");
    }
}
