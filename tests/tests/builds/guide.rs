//! Builds the code in the manual, and runs what needs no GPU.

use std::collections::BTreeMap;
use std::fs;

use regex::Regex;

use crate::scratch::{Crate, Outcome, REPOSITORY};

const README: &str = include_str!("../../../README.md");
const GUIDE: &str = include_str!("../../../docs/porting.md");
const REFERENCE: &str = include_str!("../../../docs/c-to-rust.md");
const CPP: &str = include_str!("../../../docs/cpp.md");

const MAIN: &str = "src/main.rs";
const CUDA: &str = "cuda/app.cu";

/// What `REFERENCE` takes for granted.
const REFERENCE_START: &str = r#"
    #![allow(unused, non_upper_case_globals)]
    use std::{ffi::{CStr, c_void}, ptr::null_mut};
    use cuda_sys::*;
    include!(concat!(env!("OUT_DIR"), "/kernels.rs"));
    fn main() {}
"#;

/// The variables in the rows of its table of calls.
const CUDA_VARIABLES: &str = "mut d: *mut f32, h: &mut [f32], n: i32, bytes: usize, stream: cudaStream_t, \
    mut event: cudaEvent_t, graph: cudaGraph_t, mut exec: cudaGraphExec_t, mut grid: i32, mut block: i32, \
    prop: cudaDeviceProp, mut res: cudaResourceDesc, array: cudaArray_t, \
    config: cudaLaunchConfig_t, mut info: cudaGraphExecUpdateResultInfo";

/// The variables in the rows of the table about vectors.
const VECTOR_VARIABLES: &str = "mut v: CppBox<std_vector_float>, n: usize, i: usize, x: f32";

/// The text of each file, by its path.
type Files = BTreeMap<String, String>;

fn section<'a>(page: &'a str, title: &str) -> &'a str {
    page.split("\n## ").find(|section| section.starts_with(title)).unwrap()
}

/// A block of code belongs to the file that its first line names, or else to `MAIN` or `CUDA`.
fn files(text: &str) -> Files {
    let mut files = Files::new();
    let blocks = Regex::new(r"(?s)```(rust|cpp)\n(?:// (\S+)\n)?(.*?)```").unwrap();
    for block in blocks.captures_iter(text) {
        let usual = if &block[1] == "rust" { MAIN } else { CUDA };
        let path = block.get(2).map_or(usual, |path| path.as_str());
        *files.entry(path.to_owned()).or_default() += &block[3];
    }
    files
}

fn write(user: &mut Crate, files: &Files) {
    for (path, text) in files {
        user.file(path, text);
    }
}

/// A function with these parameters, and a statement for each piece of code in the table's last column.
fn function_of_table(section: &str, parameters: &str) -> String {
    let mut statements = String::new();
    for row in section.lines().filter(|line| line.starts_with("| `")) {
        let cell = row.trim_end_matches(" |").rsplit(" | ").next().unwrap();
        assert!(cell.starts_with('`'), "{row}");
        for code in cell.split('`').skip(1).step_by(2) {
            statements += &format!("{{ {}; }}\n", code.replace("\\|", "|"));
        }
    }
    assert!(!statements.is_empty());
    format!("#[allow(unused)] unsafe fn table({parameters}) {{ unsafe {{ {statements} }} }}")
}

/// A crate with cuda-sys's feature `helper`, and these lines in its manifest.
fn with_helper(name: &str, lines: &str) -> Crate {
    let mut user = Crate::new(name);
    user.depends("dependencies.cuda-sys.features = ['helper']").depends(lines);
    user
}

#[track_caller]
fn builds_without_warnings(user: &Crate) {
    let Outcome { success, stderr, .. } = user.cargo("build");
    assert!(success && !stderr.contains("warning"), "{stderr}");
}

/// The program prints one sum first. Without a GPU, it must then stop with an error of CUDA's.
#[track_caller]
fn prints_the_sums(user: &Crate, expected: &str) {
    let Outcome { success, stdout, stderr } = user.cargo("run");
    assert!(!stderr.contains("warning"), "{stderr}");
    if success {
        assert_eq!(stdout, expected);
    } else {
        assert!(
            stderr.contains("sizeof host) failed") || stderr.contains(": cudaError"),
            "{stderr}"
        );
        assert_eq!(stdout, expected.split_inclusive('\n').next().unwrap());
    }
}

/// `.ci/tutorial` runs the commands of the first two steps.
#[test]
fn each_step_of_the_tutorial_has_the_originals_first_sum() {
    let introduction = section(GUIDE, "# Porting");
    let output = &Regex::new(r"(?s)```text\n(.*?)```").unwrap().captures(introduction).unwrap()[1];
    let original = &files(introduction)[CUDA];
    let mut user = Crate::new("guide_port");
    user.file(CUDA, original);
    for step in ["1.", "3."] {
        write(&mut user, &files(section(GUIDE, step)));
        prints_the_sums(&user, output);
    }

    // This step adds lines to the last one's `main.rs`.
    let mut step = files(section(GUIDE, "5."));
    step.insert(MAIN.to_owned(), files(section(GUIDE, "3."))[MAIN].clone() + &step[MAIN]);
    write(&mut user, &step);
    prints_the_sums(&user, output);
    assert!(user.cargo("test").stdout.contains("it_fills_as_c_does ... ok"));

    // This step's C++ is a prototype, which replaces the function's definition.
    let mut step = files(section(GUIDE, "4."));
    let definition =
        Regex::new(r"(?s)static void fill\(.*?\n\}\n").unwrap().find(original).unwrap();
    step.insert(CUDA.to_owned(), original.replace(definition.as_str(), &step[CUDA]));
    write(&mut user, &step);
    prints_the_sums(&user, output);
}

/// These share a crate, so that nvcc runs once.
#[test]
fn the_page_from_c_to_rust_compiles_and_the_page_on_cpp_runs() {
    let cpp = files(CPP);
    let reference = files(REFERENCE);
    let vectors = function_of_table(section(CPP, "Vectors and strings"), VECTOR_VARIABLES);
    let calls = function_of_table(section(REFERENCE, "Calls"), CUDA_VARIABLES);

    let mut user = with_helper("guide", "");
    user.file("build.rs", &cpp["build.rs"])
        .file(CUDA, &format!("{}{}", cpp[CUDA], reference[CUDA]))
        .file(MAIN, &format!("{}{vectors}", cpp[MAIN]))
        .file("src/bin/guide_reference.rs", &format!("{REFERENCE_START}{}{calls}", reference[MAIN]))
        .file("src/bin/guide_readme.rs", &files(README)[MAIN]);
    builds_without_warnings(&user);
    user.run_alone();
    assert!(user.shell("../target/debug/guide_readme").ends_with(" devices\n"));
}

#[test]
fn the_readme_quotes_the_samples_as_they_are() {
    let unindented = |text: &str| Vec::from_iter(text.lines().map(str::trim)).join("\n");
    let mut excerpts = files(README);
    excerpts.remove(MAIN);
    assert!(!excerpts.is_empty());
    for (path, excerpt) in excerpts {
        let whole = fs::read_to_string(format!("{REPOSITORY}/{path}")).unwrap();
        assert!(unindented(&whole).contains(&unindented(&excerpt)), "{path} lacks:\n{excerpt}");
    }
}

#[test]
#[ignore = "needs cuBLAS, and cudarc as bench/ fetches it"]
fn the_page_on_libraries_compiles() {
    let cudarc = "dependencies.cudarc = { version = '0.19', default-features = false, \
        features = ['std', 'driver', 'dynamic-loading', 'cuda-13000'] }";
    let mut user = with_helper("guide_libraries", cudarc);
    write(&mut user, &files(include_str!("../../../docs/libraries.md")));
    builds_without_warnings(&user);
}
