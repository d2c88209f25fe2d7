//! Compiles `docs/porting.md`.

use std::collections::BTreeMap;

use regex::Regex;

use crate::scratch::Crate;

const GUIDE: &str = include_str!("../../../docs/porting.md");

/// What the table's rows take for granted.
const VARIABLES: &str = "mut d: *mut f32, h: &mut [f32], n: u32, bytes: usize, stream: cudaStream_t, \
    mut event: cudaEvent_t, graph: cudaGraph_t, mut exec: cudaGraphExec_t, mut grid: i32, mut block: i32, \
    prop: cudaDeviceProp, mut res: cudaResourceDesc, array: cudaArray_t";

#[test]
fn every_snippet_compiles() {
    let mut files: BTreeMap<&str, String> = BTreeMap::new();
    let mut file = "";
    // A block belongs to the file that its first line names, or else to the last one named.
    for block in
        Regex::new(r"(?s)```(?:rust|cpp)\n(?:// (\S+)\n)?(.*?)```").unwrap().captures_iter(GUIDE)
    {
        file = block.get(1).map_or(file, |name| name.as_str());
        *files.entry(file).or_default() += &block[2];
    }

    let table = GUIDE.split("\n## ").find(|section| section.starts_with("C to Rust")).unwrap();
    let cell = Regex::new(r"(?m)\| `([^`]+)` \|$").unwrap();
    let rows: Vec<String> = cell
        .captures_iter(table)
        .map(|row| format!("{{ {}; }}", row[1].replace("\\|", "|")))
        .collect();
    assert_eq!(rows.len(), table.lines().filter(|line| line.starts_with("| `")).count());
    *files.get_mut("src/main.rs").unwrap() +=
        &format!("unsafe fn table({VARIABLES}) {{ unsafe {{ {} }} }}", rows.join("\n"));

    let mut user = Crate::new("guide");
    for (path, text) in &files {
        user.file(path, text);
    }
    let outcome = user.cargo("rustc -- -Aunused -Dwarnings");
    assert!(outcome.success, "{}", outcome.stderr);
}
