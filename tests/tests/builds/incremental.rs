//! nvcc runs for what has changed, and only for that.

use std::fs;

use crate::scratch::Crate;

/// The crate's launcher notes each run, and the most that were under way at once.
pub fn logged(name: &str) -> Crate {
    let mut user = Crate::new(name);
    let script = r#"mkdir -p running && touch running/$$ && echo "$(ls running | wc -l) $*" >>log
        "$@"; status=$?; rm running/$$
        [ ! -e interrupt ] || { rm interrupt; kill -9 $PPID; }; exit $status"#;
    user.script("launch", script).env("CMAKE_CUDA_COMPILER_LAUNCHER", "./launch");
    user
}

/// How often nvcc compiles while `build` runs.
pub fn runs(user: &Crate, build: impl FnOnce()) -> usize {
    let _ = fs::remove_file(user.dir.join("log"));
    build();
    fs::read_to_string(user.dir.join("log")).unwrap_or_default().lines().count()
}

/// What the program prints, and how often nvcc compiled.
pub fn run(user: &Crate) -> (String, usize) {
    let mut printed = String::new();
    let count = runs(user, || printed = user.run());
    (printed, count)
}

macro_rules! assert_runs {
    ($user:expr, $printed:expr, $runs:expr) => {
        assert_eq!(run($user), ($printed.to_string(), $runs))
    };
}

#[test]
fn each_input_recompiles_just_the_files_that_have_it() {
    let mut user = logged("inputs");
    let build = |more: &str| {
        format!(
            "fn main() {{ cuda_sys_build::Build::new().source(\"a.cu\").source(\"b.cu\"){more}.compile(\"k\"); \
             cuda_sys_build::Build::new().file(\"c.cu\").compile(\"other\"); }}"
        )
    };
    let a = |value: u32| {
        format!(
            "template <int N> __global__ void k() {{}}\nvoid go() {{ k<1><<<1, 1>>>(); }}\nint a() {{ return {value}; }}"
        )
    };
    let b = "#include \"b.h\"\n#ifndef MORE\n#define MORE 0\n#endif\nint b() { return B + MORE; }";
    user.file("a.cu", &a(1)).file("b.cu", b).file("b.h", "#define B 10").file("c.cu", "");
    user.file("build.rs", &build("")).prints("a() + b()");
    assert_runs!(&user, 11, 3);
    assert!(!user.cargo("build").stderr.contains("Compiling"));
    assert_runs!(user.file("a.cu", &a(2)), 12, 1);
    assert_runs!(user.file("b.h", "#define B 20"), 22, 1);
    assert_runs!(user.file("b.h", "#define B 20"), 22, 0);
    assert_runs!(user.file("d.cu", "").file("build.rs", &build(".source(\"d.cu\")")), 22, 1);
    assert_runs!(user.file("build.rs", &build(".define(\"MORE\", \"100\")")), 122, 2);
    assert_runs!(user.file("build.rs", &build(".flag(\"-DMORE=200\")")), 222, 2);
    assert_runs!(user.env("NVCC_APPEND_FLAGS", "-UMORE"), 22, 3);

    fs::remove_file(user.dir.join("b.h")).unwrap();
    user.refuses(&["b.h", "No such file"]);
    assert_runs!(user.file("b.cu", "int b() { return 30; }"), 32, 1);

    // nvcc has written the object, but the build script dies before it has noted that.
    assert!(!user.file("interrupt", "").file("a.cu", &a(3)).cargo("build").success);
    assert_runs!(user.file("a.cu", &a(2)), 32, 1);

    user.file("build.rs", &build("").replace(".source(\"b.cu\")", ""));
    assert!(user.cargo("build").stderr.contains("cannot find function `b`"));
}

#[test]
fn an_edit_during_the_build_is_not_lost() {
    let mut user = Crate::new("racing");
    user.script("launch", "\"$@\" && if [ -e next ]; then cat next >k.cu; rm next; fi")
        .env("CMAKE_CUDA_COMPILER_LAUNCHER", "./launch");
    user.file("k.cu", "int k() { return 1; }")
        .file("next", "int k() { return 2; }")
        .source("")
        .prints("k()");
    assert_eq!([user.run(), user.run()], ["1", "2"]);
}

#[test]
fn a_generated_header_and_a_longer_path_recompile_nothing() {
    let mut user = logged("idle");
    let build = r##"fn main() {
        let out = std::env::var("OUT_DIR").unwrap();
        std::fs::write(format!("{out}/made.h"), "#define MADE 5").unwrap();
        cuda_sys_build::Build::new().source("k.cu").include(out).compile("k");
    }"##;
    let path = format!("{}/bin:{}", env!("TOOLKIT_ROOT"), std::env::var("PATH").unwrap());
    user.file("build.rs", build)
        .file("k.cu", "#include <made.h>")
        .prints("MADE")
        .env("CUDA_PATH", "")
        .env("PATH", &path);
    assert_runs!(&user, 5, 1);
    assert!(!user.cargo("build").stderr.contains("Compiling"));
    assert_runs!(user.env("PATH", &format!("/no/such/folder:{path}")), 5, 0);
}

#[test]
fn cargos_job_count_bounds_the_runs() {
    for jobs in [1, 3] {
        let mut user = logged(&format!("jobs_{jobs}"));
        let mut calls = String::new();
        for name in ["k", "b", "c", "d", "e"] {
            user.file(&format!("{name}.cu"), "");
            calls += &format!(".file(\"{name}.cu\")");
        }
        assert!(user.source(&calls).cargo(&format!("build -j{jobs}")).success);
        let log = fs::read_to_string(user.dir.join("log")).unwrap();
        let at_once = log.lines().map(|line| line[..1].parse::<u32>().unwrap());
        assert_eq!((at_once.max(), log.lines().count()), (Some(jobs), 5), "{log}");
    }
}

#[test]
fn nvccs_own_threads_are_jobs_too() {
    for (jobs, threads) in [(1, false), (2, true)] {
        let mut user = Crate::new(&format!("threads_{jobs}"));
        // nvcc is the parent of the shell that runs the host compiler.
        let script = r#"ps -o args= -p $PPID -p $(ps -o ppid= -p $PPID) >>log; exec g++ "$@""#;
        user.script("g++", script).env("CXX", "./g++");
        user.file("k.cu", "").source(".architectures(\"80;86;90\")");
        // Once the dependencies are built, the build script has all the jobs to itself.
        assert!(user.cargo("build").success);
        fs::remove_file(user.dir.join("log")).unwrap();
        assert!(user.file("k.cu", "int edited;").cargo(&format!("build -j{jobs}")).success);
        let log = fs::read_to_string(user.dir.join("log")).unwrap();
        assert!(
            log.contains("nvcc")
                && log.contains("--threads") == threads
                && log.replace('=', " ").contains("--threads 2") == threads,
            "{log}"
        );
    }
}

#[test]
fn a_clean_rebuild_hits_ccache() {
    let mut user = Crate::new("cached");
    let cache = user.dir.join("cache");
    user.env("CMAKE_CUDA_COMPILER_LAUNCHER", "ccache").env("CCACHE_DIR", cache.to_str().unwrap());
    user.file("k.cu", "#include \"k.h\"\nint k() { return K; }")
        .file("k.h", "#define K 1")
        .source("")
        .prints("k()");
    assert_eq!(user.run(), "1");
    assert!(user.cargo("clean -p cached").success);
    assert_eq!(user.run(), "1");
    assert_eq!(user.file("k.h", "#define K 2").run(), "2");

    let stats = std::process::Command::new("ccache")
        .arg("--print-stats")
        .env("CCACHE_DIR", cache)
        .output()
        .unwrap();
    let stats = String::from_utf8(stats.stdout).unwrap();
    let count = |end: &str| -> u32 {
        let rows = stats.lines().filter_map(|line| line.split_once('\t'));
        rows.filter(|(name, _)| name.ends_with(end))
            .map(|(_, count)| count.parse::<u32>().unwrap())
            .sum()
    };
    assert_eq!(count("_cache_hit"), 1, "{stats}");
    user.env("CMAKE_CUDA_COMPILER_LAUNCHER", "no-such-cache")
        .file("k.h", "#define K 3")
        .refuses(&["no-such-cache", "CMAKE_CUDA_COMPILER_LAUNCHER"]);
}

#[test]
fn a_line_directive_names_no_input() {
    let mut user = Crate::with_source("line", "#line 1 \"grammar.y\"\nint k() { return 1; }");
    assert_eq!(user.prints("k()").run(), "1");
    assert!(!user.cargo("build").stderr.contains("Compiling"));
}

#[test]
fn an_older_file_and_a_repointed_link_are_noticed_once_the_script_runs() {
    let mut user = Crate::with_source("older", "#include \"k.h\"");
    user.file("old.h", "#define K 1").file("other.h", "#define K 2").file("k.h", "#define K 3");
    assert_eq!(user.prints("K").run(), "3");
    // Cargo goes by times, so it takes a touch of `build.rs` to run the script.
    fs::rename(user.dir.join("old.h"), user.dir.join("k.h")).unwrap();
    assert_eq!(user.source("").run(), "1");
    fs::remove_file(user.dir.join("k.h")).unwrap();
    std::os::unix::fs::symlink("other.h", user.dir.join("k.h")).unwrap();
    assert_eq!(user.source("").run(), "2");
}

#[test]
fn an_older_header_or_a_new_one_that_hides_another_is_noticed() {
    let mut user = Crate::new("hidden_headers");
    user.file("cuda/k.cpp", "#include \"k.h\"\n#include <sub/far.h>\nint k() { return K + FAR; }")
        .file("cuda/k.h.bak", "#define K 1")
        .file("cuda/k.h", "#define K 2")
        .file("first/other.h", "")
        .file("second/sub/far.h", "#define FAR 10");
    user.calls(r#".source("cuda/k.cpp").includes(["first", "second"])"#).prints("k()");
    assert_eq!(user.run(), "12");
    user.shell("mv cuda/k.h.bak cuda/k.h");
    assert_eq!(user.run(), "11");
    assert_eq!(user.file("first/sub/far.h", "#define FAR 20").run(), "21");
    assert!(!user.cargo("build").stderr.contains("Compiling"));
}
