//! Compiles the code in the manual.

use std::collections::BTreeMap;
use std::fs;

use regex::Regex;

use crate::scratch::Crate;

const GUIDE: &str = include_str!("../../../docs/porting.md");

/// This section has a program of its own.
const BOTTOM_UP: &str = "4. Or port from the bottom up";

/// What the table's rows take for granted.
const VARIABLES: &str = "mut d: *mut f32, h: &mut [f32], n: i32, bytes: usize, stream: cudaStream_t, \
    mut event: cudaEvent_t, graph: cudaGraph_t, mut exec: cudaGraphExec_t, mut grid: i32, mut block: i32, \
    prop: cudaDeviceProp, mut res: cudaResourceDesc, array: cudaArray_t, \
    config: cudaLaunchConfig_t, mut info: cudaGraphExecUpdateResultInfo";

fn section(title: &str) -> &'static str {
    GUIDE.split("\n## ").find(|section| section.starts_with(title)).unwrap()
}

/// A block belongs to the file that its first line names, or else to the last one named. Each
/// `src/main.rs` is a program of its own, and the last one also gets `more`.
fn compile(user: &mut Crate, page: &str, more: &str) {
    let mut files: BTreeMap<String, String> = BTreeMap::new();
    let (mut file, mut last_program) = (String::new(), String::new());
    let blocks = Regex::new(r"(?s)```(?:rust|cpp)\n(?:// (\S+)\n)?(.*?)```").unwrap();
    for (number, block) in blocks.captures_iter(page).enumerate() {
        file = block.get(1).map_or(file, |name| name.as_str().to_owned());
        if file == "src/main.rs" {
            file = format!("src/bin/guide_{number}.rs");
            last_program = file.clone();
            files.insert(file.clone(), "#![allow(unused)]\n".to_owned());
        }
        *files.entry(file.clone()).or_default() += &block[2];
    }
    *files.get_mut(&last_program).unwrap() += more;
    for (path, text) in &files {
        user.file(path, text);
    }
    let outcome = user.cargo("build");
    assert!(outcome.success && !outcome.stderr.contains("warning"), "{}", outcome.stderr);
}

/// A crate with cuda-sys's feature `helper`, and these lines in its manifest.
fn with_helper(name: &str, lines: &str) -> Crate {
    let mut user = Crate::new(name);
    let manifest = fs::read_to_string(user.dir.join("Cargo.toml")).unwrap();
    user.file(
        "Cargo.toml",
        &format!("{manifest}dependencies.cuda-sys.features = ['helper']\n{lines}"),
    );
    user
}

#[test]
fn the_porting_guide_compiles() {
    let table = section("C to Rust");
    let cell = Regex::new(r"(?m)\| `([^`]+)` \|$").unwrap();
    let rows: Vec<String> = cell
        .captures_iter(table)
        .map(|row| format!("{{ {}; }}", row[1].replace("\\|", "|")))
        .collect();
    assert_eq!(rows.len(), table.lines().filter(|line| line.starts_with("| `")).count());
    let table = format!("unsafe fn table({VARIABLES}) {{ unsafe {{ {} }} }}", rows.join("\n"));
    compile(&mut with_helper("guide", ""), &GUIDE.replace(section(BOTTOM_UP), ""), &table);
}

#[test]
fn the_examples_of_calls_in_both_directions_run() {
    for page in [section(BOTTOM_UP), include_str!("../../../docs/cpp.md")] {
        let mut user = Crate::new("guide_calls");
        compile(&mut user, page, "");
        fs::remove_file(user.dir.join("src/main.rs")).unwrap();
        user.run();
    }
}

#[test]
#[ignore = "needs cuBLAS, and cudarc as bench/ fetches it"]
fn the_page_on_libraries_compiles() {
    let cudarc = "dependencies.cudarc = { version = '0.19', default-features = false, \
        features = ['std', 'driver', 'dynamic-loading', 'cuda-13000'] }";
    compile(
        &mut with_helper("guide_libraries", cudarc),
        include_str!("../../../docs/libraries.md"),
        "",
    );
}
