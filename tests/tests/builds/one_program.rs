//! The files, and the Rust beside them, are one program.

use crate::scratch::Crate;
use crate::twins::{MAIN_RS, Twins};

#[test]
fn two_strong_definitions_fail_the_build() {
    let mut user = Crate::new("twice");
    user.file("k.h", "int counter;")
        .file("a.c", "#include \"k.h\"\nvoid add(void) { counter++; }")
        .file("b.c", "#include \"k.h\"\nint get(void) { return counter; }");
    let remedy = r#".flag("-Xcompiler=-fcommon")"#;
    user.calls(r#".sources(["a.c", "b.c"])"#)
        .refuses(&["a.c and b.c both define `counter`", remedy]);
    user.calls(&format!(r#".sources(["a.c", "b.c"]){remedy}"#))
        .holds(&["{ add(); get() == 1 && *counter() == 1 }"]);

    user.file("a.cpp", "int f(int) { return 1; }").file("b.cpp", "int f(int) { return 2; }");
    user.calls(r#".source("a.cpp").file("b.cpp")"#)
        .refuses(&["a.cpp and b.cpp both define `f(int)`", "`static`"]);
}

#[test]
fn two_builds_do_not_guess_what_they_share() {
    let mut user = Crate::new("two_builds");
    let build = |name: &str| {
        format!(r#"cuda_sys_build::Build::new().source("{name}.cpp").compile("{name}");"#)
    };
    user.file("build.rs", &format!("fn main() {{ {} {} }}", build("a"), build("b")));
    let shared = "inline int next() { static int count; return ++count; }";
    user.file("a.cpp", shared).file("b.cpp", shared).refuses(&[
        "`a` and `b`",
        "next()::count",
        "one `Build`",
    ]);

    user.file("a.cpp", "extern \"C\" int which() { return 1; }")
        .file("b.cpp", "extern \"C\" int which() { return 2; }");
    let main = |expression: &str| {
        format!(
            r#"mod a {{ include!(concat!(env!("OUT_DIR"), "/a.rs")); }} mod b {{ include!(concat!(env!("OUT_DIR"), "/b.rs")); }}
            unsafe extern "C" {{ fn which() -> i32; }}
            fn main() {{ print!("{{:?}}", unsafe {{ {expression} }}) }}"#
        )
    };
    assert_eq!(user.file("src/main.rs", &main("(a::which(), b::which())")).run(), "(1, 2)");
    let outcome = user.file("src/main.rs", &main("which()")).cargo("build");
    assert!(
        !outcome.success && outcome.stderr.contains("`a` and `b` both define `which`"),
        "{}",
        outcome.stderr
    );
}

#[test]
fn lines_come_in_the_programs_order_and_none_is_lost() {
    let source = r#"#include <cstdio>
        #include <cstdlib>
        void say(int n);
        void last();
        int main(int count, char **) { puts("1"); say(2); puts("3"); say(4); last(); if (count > 1) exit(3); }"#;
    let mut user = Crate::with_source("output", source);
    user.file("rest.cpp", "#include <cstdio>\nvoid say(int n) { printf(\"%d\\n\", n); }\nvoid last() { printf(\"end\"); }");
    let ports = "mod c { include!(concat!(env!(\"OUT_DIR\"), \"/k.rs\"));
        fn say(n: i32) { println!(\"{n}\") } fn last() { print!(\"end\") } }
        fn main() { unsafe { c::run_c_main() } }";
    user.shell(&format!(
        "{} k.cu rest.cpp --no-device-link -L {} -o original",
        env!("TOOLKIT_NVCC"),
        env!("TOOLKIT_LIB_DIR")
    ));
    user.source(r#".ported("say").ported("last")"#).file("src/main.rs", ports);
    assert_eq!(user.run(), "1\n2\n3\n4\nend");
    let twins = Twins { user, log: String::new() };
    twins.run_with(&[]);
    assert_eq!(twins.run_with(&["exit".as_ref()]).status.code(), Some(3));
}

#[test]
fn a_destructor_can_exit_while_the_program_exits() {
    let source = r#"#include <cstdio>
        #include <cstdlib>
        struct Last { ~Last() { printf("failed"); exit(4); } } last;
        int main(int count, char **) { if (count > 1) exit(3); }"#;
    let user = Crate::with_source("exits", source);
    let twins = Twins::build(user, r#".source("k.cu")"#, &[&["k.cu"]]);
    assert_eq!(twins.run_with(&[]).status.code(), Some(4));
    assert_eq!(twins.run_with(&["exit".as_ref()]).status.code(), Some(4));
}

#[test]
fn a_program_can_have_full_buffering_back() {
    let source = "#include <cstdio>\n#include <unistd.h>
        int main() { static char room[4096]; setvbuf(stdout, room, _IOFBF, sizeof room); puts(\"2\"); return write(1, \"1\\n\", 2) - 2; }";
    assert_eq!(Crate::with_source("buffered", source).file("src/main.rs", MAIN_RS).run(), "1\n2\n");
}

#[test]
fn wrapping_the_programs_own_function_is_refused_with_a_way_round() {
    let mut user = Crate::new("wrapped");
    user.file("work.c", "int work(void) { return 1; }")
        .file(
            "wrap.c",
            "int __real_work(void);\nint __wrap_work(void) { return __real_work() + 10; }",
        )
        .file("k.c", "int work(void);\nint run(void) { return work(); }");
    for flags in [r#"["-Xlinker", "--wrap=work"]"#, r#"["-Xlinker=--wrap,work"]"#] {
        user.calls(&format!(r#".sources(["k.c", "work.c", "wrap.c"]).flags({flags})"#));
        user.refuses(&["cannot wrap `work`", "work.c", "-Dwork=__real_work"]);
    }
    user.calls(r#".source_with("k.c", ["-Dwork=__wrap_work"]).source_with("work.c", ["-Dwork=__real_work"]).source("wrap.c")"#);
    user.holds(&["run() == 11"]);
}

#[test]
fn rdynamic_lets_the_program_find_its_own_functions() {
    let source = "#include <cstdio>\n#include <dlfcn.h>\nvoid undefined();\nextern \"C\" int found() { return 7; }
        int main() { printf(\"%d\", ((int (*)())dlsym(RTLD_DEFAULT, \"found\"))()); }";
    Twins::new("exported", &[("k.cpp", source)], &["-Xcompiler=-rdynamic"]).print("7");
}
