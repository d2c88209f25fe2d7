//! Flags and variables act as they would on plain nvcc, and its messages arrive as they are.

use crate::scratch::Crate;

#[test]
fn cppflags_reach_nothing_and_cxxflags_the_host_compiler() {
    let source = "#ifdef NDEBUG\n#error\n#endif\n#define STANDARD __cplusplus\n__global__ void k() {}\n#define exported k";
    let mut user = Crate::with_source("variables", source);
    user.file("other/cuda_runtime.h", "#error").env("CPPFLAGS", "-DNDEBUG -Iother");
    user.prints("(STANDARD / 100, distinct(&[k as _, exported as _]))");
    assert_eq!(user.env("CXXFLAGS", "-O2 -flto=auto -std=c++20").run(), "(2020, false)");
    assert_eq!(
        user.env("CXXFLAGS", "-std=c++17").source(".flag(\"-std=c++20\")").run(),
        "(2020, false)"
    );
    user.env("CXXFLAGS", "-DNDEBUG").refuses(&["#error"]);
}

#[test]
fn the_named_host_compiler_is_used() {
    let mut user = Crate::with_source(
        "host_compiler",
        "int which() { return WHICH; }\nstruct Sized { char bytes[WHICH + 1]; };",
    );
    user.prints("(which(), size_of::<Sized>() - 1)");
    for (number, (variable, start)) in
        [("CXX", ""), ("NVCC_CCBIN", ""), ("NVCC_PREPEND_FLAGS", "-ccbin=")].into_iter().enumerate()
    {
        let path = format!("compiler{number}/g++");
        user.script(&path, &format!("exec g++ -DWHICH={number} \"$@\""));
        let value = if start.is_empty() {
            user.dir.join(&path).display().to_string()
        } else {
            format!("{start}./{path}")
        };
        let outcome = user.env(variable, &value).cargo("run");
        assert!(
            outcome.stdout == format!("({number}, {number})")
                && !outcome.stderr.contains("warning"),
            "{}",
            outcome.stderr
        );
        // cc would give this one `--target`, which g++ refuses.
        user.script("clang++", "exec g++ -D__clang__ \"$@\"").env("CXX", "./clang++");
    }
}

#[test]
fn the_cpp_library_can_be_static() {
    let mut user = Crate::with_source(
        "static_cpp",
        "#include <string>\nint length() { return std::to_string(100).size(); }",
    );
    user.prints("length()").env("CXXSTDLIB_STATIC", "1");
    for _ in 0..2 {
        assert_eq!(user.run(), "3");
        assert!(!user.inspect("readelf", "-d").contains("libstdc++"));
        // With a library in the package, the binary relies on the declarations' `#[link]`.
        user.file("src/lib.rs", "");
    }
}

#[test]
fn relocatable_code_works_by_flag_and_is_named_where_it_is_needed() {
    let mut user = Crate::with_source(
        "by_flag",
        "__global__ void child() {}\n__global__ void parent() { child<<<1, 1>>>(); }",
    );
    user.prints("distinct(&[parent as _, child as _])").refuses(&["relocatable_device_code(true)"]);
    let outcome = user.source(".flag(\"-rdc=true\").flag(\"-lm\")").cargo("run");
    assert!(outcome.stdout == "true" && !outcome.stderr.contains("warning"), "{}", outcome.stderr);
}

#[test]
fn device_code_can_be_optimised_at_link_time() {
    let source =
        "extern __device__ int callee();\n__global__ void k(int *out) { *out = callee(); }";
    let mut user = Crate::with_source("device_lto", source);
    user.file("callee.cu", "__device__ int callee() { return 1; }").env("CUDAARCHS", "90");
    user.source(".source(\"callee.cu\").relocatable_device_code(true).flag(\"-dlto\")");
    user.holds(&["distinct(&[k as _])"]);
}

#[test]
fn an_error_comes_first_and_names_no_generated_file() {
    let stderr = Crate::with_source("error", "struct A { int a; };\nint x = undeclared;")
        .cargo("build")
        .stderr;
    let first = stderr.lines().find(|line| {
        !["Compiling", "Locking", "Adding"].iter().any(|word| line.trim_start().starts_with(word))
    });
    assert!(
        first.is_some_and(|line| line.contains("k.cu(2): error") && line.contains("undeclared")),
        "{stderr}"
    );
    assert!(!stderr.contains("k.objects") && !stderr.contains("tmpxft"), "{stderr}");
}

#[test]
fn a_file_that_ends_too_early_is_blamed_itself() {
    let mut user = Crate::with_source("unfinished", "");
    for end in ["struct Last { int a; }", "void open() {", "namespace open {"] {
        user.file("k.cu", &format!("struct A {{ int a; }};\nint f() {{ return 1; }}\n{end}"));
        user.refuses(&["k.cu: error: it ends with a `;` or a `}` missing"]);
    }
}

#[test]
fn a_warning_appears_once_and_stays_until_it_is_mended() {
    let mut user = Crate::with_source(
        "warnings",
        "__global__ void w() { int idle; }\nint compare(int a, unsigned b) { return a < b; }",
    );
    user.file("other.cu", "")
        .source(".source(\"other.cu\").architectures(\"80;90\").flag(\"-Xcompiler=-Wall\")");
    for other in ["", "int edited;"] {
        let outcome = user.file("other.cu", other).cargo("build");
        let counts = ["\"idle\" was declared", "-Wsign-compare"]
            .map(|words| outcome.stderr.matches(words).count());
        assert!(outcome.success && counts == [1, 1], "{}", outcome.stderr);
    }
    user.source(".flag(\"-Xcompiler=-Wall,-Werror\")").refuses(&["-Werror=sign-compare"]);
}

#[test]
fn a_refuted_check_is_traced_however_the_host_compiler_prints_it() {
    let source = "#ifdef __clang__\n#define N 1\n#else\n#define N 2\n#endif\nconst int FINE = 3;";
    let mut user = Crate::new("styles");
    let build = "fn main() { cuda_sys_build::Build::new().source(\"k.cpp\").compile(\"k\"); }";
    user.file("build.rs", build).file("k.cpp", source);
    for style in ["color=always -fdiagnostics-urls=always", "format=json"] {
        user.env("CXXFLAGS", &format!("-fdiagnostics-{style}"));
        assert_eq!(user.file("k.cpp", source).prints("FINE").run(), "3");
        user.leaves_out(&[("N", &["its value is 1"])]);
        user.file("k.cpp", "int x = undeclared;").refuses(&["k.cpp", "undeclared"]);
    }
}

#[test]
fn a_variable_with_an_open_quote_is_refused() {
    for name in ["NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"] {
        Crate::with_source("open_quote", "").env(name, "-DA='b").refuses(&[name, "quote"]);
    }
}

#[test]
fn a_flag_that_only_starts_like_the_standards_is_passed_on() {
    let mut user = Crate::with_source("stdlib", "");
    let script = r#"for word; do shift; [ "$word" = -stdlib=libc++ ] && word=-DSEEN=1; set -- "$@" "$word"; done; exec g++ "$@""#;
    user.script("g++", script).env("CXX", "./g++").env("CXXFLAGS", "-stdlib=libc++");
    user.file("k.cu", "int seen() { return SEEN; }").holds(&["seen() == 1"]);
}

#[test]
fn the_compilers_variables_are_taken_as_it_would_take_them() {
    let mut user = Crate::with_source("compiler_variables", "typeof(1) more() { return MORE; }");
    user.file("k.c", "#include <found.h>\nint found(void) { return FOUND; }");
    user.file("one/found.h", "#define FOUND 1").file("two/found.h", "#define FOUND 2");
    user.source(r#".source("k.c")"#).env("CXX", "g++ -DMORE=7").env("CXXFLAGS", "-std=gnu++17");
    user.env("C_INCLUDE_PATH", "one").holds(&["(more(), found()) == (7, 1)"]);
    user.env("C_INCLUDE_PATH", "two").holds(&["found() == 2"]);
}

#[test]
fn threads_are_allowed_and_other_outputs_are_not() {
    let mut user = Crate::with_source("outputs", "__global__ void k() {}");
    for flags in [r#"["--threads=0"]"#, r#"["-t", "2"]"#] {
        user.source(&format!(r#".flags({flags}).architectures("80;90")"#))
            .holds(&["distinct(&[k as _])"]);
    }
    for flag in ["-ptx", "--cubin"] {
        user.source(&format!(".flag({flag:?})")).refuses(&["no such output", flag]);
    }
}
