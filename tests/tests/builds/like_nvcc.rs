//! Given the same files and flags, the hosted program does what nvcc's does.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use crate::scratch::Crate;
use crate::twins::Twins;

#[test]
fn a_define_comes_before_every_header() {
    let source = r#"#include <cstdio>
        #include <vector>
        int main() {
            puts(CUDA_TEXT(cudaMemcpy));
            printf("%s %d %s\n", __FILE__, SUM(1, 2), TEXT), fflush(stdout);
            #undef taken
            int taken = 1;
            return std::vector<int>(1)[taken];
        }"#;
    let mut user = Crate::new("early_defines");
    user.file("k.cu", &format!("#define QUOTE(x) #x\n#define CUDA_TEXT(x) QUOTE(x)\n{source}"));
    let calls = r#".source("k.cu").define("CUDA_API_PER_THREAD_DEFAULT_STREAM", None)
        .define("_GLIBCXX_ASSERTIONS", "'1'").define("SUM(a,b)", "a+b").define("TEXT", "\"t\"").define("taken", "'x'")"#;
    let flags = [
        "-DCUDA_API_PER_THREAD_DEFAULT_STREAM",
        "-D_GLIBCXX_ASSERTIONS",
        "-DSUM(a\\,b)=a+b",
        "-DTEXT=\"t\"",
    ];
    let output = Twins::build(user, calls, &[&[&flags[..], &["k.cu", "-Dtaken='x'"]].concat()])
        .run_with(&[]);
    assert_eq!(
        (&output.stdout[..], output.status.signal()),
        (&b"cudaMemcpy_ptds\nk.cu 3 t\n"[..], Some(6))
    );
}

#[test]
fn no_header_of_ours_comes_before_the_users_file() {
    let source = r#"#define _GLIBCXX_USE_CXX11_ABI 0
        #include <string>
        #include <cstdio>
        int other();
        int main() { printf("%zu %d", sizeof(std::string), other()); }"#;
    let other = "static int remove = 2, stdin = 3;\nstruct FILE { int n = 1; };\nint other() { return remove + stdin; }";
    Twins::new("own_headers", &[("k.cpp", source), ("other.cpp", other)], &[]).print("8 5");
}

#[test]
fn every_file_is_linked_and_initialised_in_its_order() {
    let header = r#"#include <cstdio>
        struct Say { const char *s; Say(const char *s) : s(s) { printf("+%s ", s); } ~Say() { printf("-%s ", s); } };
        inline int &count() { static int n; return n; }
        #define ENTRY(n) __attribute__((section("entries"), used)) static int entry = n;"#;
    let main = r#"#include "say.h"
        extern int __start_entries[], __stop_entries[];
        int last();
        static Say say("main");
        int main() { printf("%d %d %d ", count(), last(), (int)(__stop_entries - __start_entries)); return 3; }"#;
    let unused = r#"#include "say.h"
        static Say say("unused");
        static int registered = ++count();
        ENTRY(1)
        __attribute__((destructor)) static void bye() { printf("bye"); }"#;
    let last = r#"#include "say.h"
        static Say say("last");
        ENTRY(2)
        __attribute__((constructor(200))) static void early() { printf("early "); }
        int last() { return 7; }"#;
    let files = [("say.h", header), ("unused.cpp", unused), ("k.cu", main), ("last.cpp", last)];
    let mut twins = Twins::new("order", &files, &[]);
    twins.print("early +unused +main +last 1 7 2 -last -main -unused bye");
    // Rust need not name anything of the library.
    let main = "include!(concat!(env!(\"OUT_DIR\"), \"/k.rs\"));\nfn main() {}";
    assert!(twins.user.file("src/main.rs", main).run().contains("+unused"));
}

#[test]
fn weak_common_thread_local_and_c_library_names_resolve_alike() {
    let main = r#"#include <pthread.h>
        #include <stdio.h>
        __attribute__((weak)) int choice(void) { return 1; }
        __attribute__((weak)) int absent(void);
        int common, bump(void);
        extern __thread int local;
        float signal[1024];
        int poll(int n) { return n + 1; }
        static void *work(void *out) { *(int *)out = local; return 0; }
        int main(void) {
            pthread_t thread;
            int seen;
            bump(), pthread_create(&thread, 0, work, &seen), pthread_join(thread, 0);
            printf("%d %d %d %d %d %g %d", choice(), !absent, common, local, seen, signal[1023], poll(1));
        }"#;
    let other = "int common;\n__thread int local = 5;\nint choice(void) { return 2; }\nint bump(void) { return common++ + local++; }";
    let flags = ["-Xcompiler=-fcommon,-pthread"];
    Twins::new("symbols", &[("k.c", main), ("other.c", other)], &flags).print("2 1 1 6 5 0 2");
}

#[test]
fn flags_reach_the_compiler_and_the_link() {
    let main = r#"#include <omp.h>
        extern "C" int outside(), __real_getpid(), getpid();
        extern "C" int __wrap_getpid() { return 4; }
        int main() {
            int threads = 0;
            #pragma omp parallel num_threads(3) reduction(+ : threads)
            threads++;
            volatile float tiny = 1e-40f;
            printf("%d %d %d %d %d", threads, FORCED, outside(), getpid(), tiny * 2 == 0);
        }"#;
    let mut user = Crate::new("link_flags");
    user.file("k.cpp", main).file("forced.h", "#include <stdio.h>\n#define FORCED 8");
    user.file("lib/outside.c", "int outside(void) { return 9; }");
    let flags = [
        "-Xcompiler=-fopenmp,-ffast-math",
        "-include",
        "forced.h",
        "-Llib",
        "-loutside",
        "-Xlinker",
        "--wrap=getpid",
    ];
    let commands: [&[&str]; 2] =
        [&["-lib", "lib/outside.c", "-o", "lib/liboutside.a"], &[&["k.cpp"], &flags[..]].concat()];
    Twins::build(user, &format!(".source(\"k.cpp\").flags({flags:?})"), &commands)
        .print("3 8 9 4 1");
}

#[test]
fn a_file_has_flags_of_its_own_within_one_program() {
    let header = "struct Point { int x; };\ninline int next() { static int n; return ++n; }\nint fast(Point);";
    let main = "#include <cstdio>\n#include \"k.h\"\nint main() { int a = next(); printf(\"%d %d %d\", a, fast({100}), SCALE); }";
    let mut user = Crate::new("own_flags");
    user.file("k.h", header).file("k.cu", main);
    user.file("fast.cpp", "#include \"k.h\"\nint fast(Point p) { return p.x + SCALE + next(); }");
    let calls = r#".define("SCALE", "1").sources(["k.cu", "fast.cpp"]).source_with("fast.cpp", ["-USCALE", "-DLOCAL", "-include", "scale.h"])"#;
    user.file("scale.h", "#undef SCALE\n#define SCALE (LOCAL * 20)");
    let commands: [&[&str]; 2] =
        [&["-c", "fast.cpp", "-DLOCAL", "-include", "scale.h"], &["k.cu", "fast.o", "-DSCALE=1"]];
    let mut twins = Twins::build(user, calls, &commands);
    twins.print("1 122 1");
    twins.user.holds(&["fast(Point { x: 0 }) + next() == 23"]);

    let apart = r#"fn main() {
        cuda_sys_build::Build::new().define("SCALE", "1").source("k.cu").compile("k");
        cuda_sys_build::Build::new().define("SCALE", "2").source("fast.cpp").compile("fast");
    }"#;
    twins
        .user
        .file("build.rs", apart)
        .refuses(&["`k` and `fast` would each have their own `next()::n`"]);
}

#[test]
fn run_c_main_takes_any_main_and_any_bytes() {
    let echo = "for (int i = 1; i <= argc; i++) puts(argv[i] ? argv[i] : \"end\"); return argc;";
    let arguments = [OsStr::from_bytes(b"\xFF\xFE"), OsStr::new(""), OsStr::new("a b")];
    for (file, main, printed) in [
        ("k.cpp", format!("int main(int argc, const char **argv) {{ {echo} }}"), &b"\xFF\xFE\n\na b\nend\n"[..]),
        ("k.c", "int main(int c, char *v[], char **env) { printf(\"%d\", env == v + c + 1); return 256; }".into(), b"1"),
        ("k.c", "int main() { printf(\"none\"); }".into(), b"none"),
    ] {
        let twins = Twins::new("mains", &[(file, &format!("#include <stdio.h>\n{main}"))], &[]);
        assert_eq!(twins.run_with(&arguments).stdout, printed);
    }
}

#[test]
fn signals_end_the_program_as_in_c() {
    let source = r#"#include <stdio.h>
        int deep(int n) { volatile char room[4096] = {}; return n < 0 ? 0 : deep(n + 1) + room[n % 9]; }
        int main(int argc, char **) { for (int n = 0; n < 10000000; n++) argc > 1 ? deep(0) : puts("y"); }"#;
    let twins = Twins::new("signals", &[("k.cpp", source)], &[]);
    assert_eq!(twins.run_with(&["overflow".as_ref()]).status.signal(), Some(11));
    for program in twins.programs() {
        let mut child = Command::new(program).stdout(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        assert_eq!(child.wait().unwrap().signal(), Some(13));
    }
}

#[test]
fn unwinding_ends_at_main() {
    let source = r#"#include <pthread.h>
        #include <stdio.h>
        #include <stdexcept>
        struct Local { ~Local() { fputs("destroyed ", stderr); } };
        void *work(void *main) { pthread_join((pthread_t)main, 0); printf("worker"); return 0; }
        int main(int argc, char **) {
            Local local;
            if (argc > 1) throw std::runtime_error("boom");
            pthread_t thread;
            pthread_create(&thread, 0, work, (void *)pthread_self());
            pthread_exit(0);
        }"#;
    let twins = Twins::new("unwinding", &[("k.cpp", source)], &[]);
    twins.print("worker");
    assert!(twins.run_with(&["throw".as_ref()]).stderr.ends_with(b"boom\n"));
}

#[test]
fn another_library_gets_the_strong_or_the_resolved_definition() {
    let mut user = Crate::new("across");
    let clones = "__attribute__((target_clones(\"avx2\", \"default\"))) int cloned(int n) { return n + 40; }";
    user.file(
        "weak.c",
        &format!("{clones}\n__attribute__((weak)) int choice(void) {{ return 1; }}"),
    )
    .file("strong.c", "int choice(void) { return 2; }\nint warn(void) { return 0; }")
    .file("k.c", "int cloned(int), choice(void), warn(void);\nint sum(void) { return cloned(choice()) + warn(); }");
    let build = r#"fn main() {
        cuda_sys_build::Build::new().source("k.c").compile("k");
        cuda_sys_build::Build::new().sources(["weak.c", "strong.c"]).compile("other");
    }"#;
    user.file("build.rs", build).holds(&["sum() == 42"]);
}
