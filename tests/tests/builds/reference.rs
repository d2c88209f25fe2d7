//! Builds the examples of `docs/declarations.md`, and of its rare cases, as one program, and runs it.
//!
//! A block's fence says what is expected of it:
//!
//! | Fence | The block |
//! |---|---|
//! | `cpp`, `rust` | is compiled and run |
//! | `rust,no_run` | needs a GPU or ends the program, and is only compiled and linked |
//! | `rust,compile_fail` | has lines that end in `// error: ` and words of the error that each must cause |
//! | `rust,ignore` | is quoted from the generated file |

use std::collections::BTreeMap;

use regex::Regex;

use crate::scratch::Crate;

const PAGE: &str = concat!(
    include_str!("../../../docs/declarations.md"),
    include_str!("../../../cuda-sys-build/details/declarations.md")
);
const MAIN: &str = "src/main.rs";

/// Where a file's first block has this, its later blocks go there and not to the end.
const GAP: &str = "// …";

struct Block {
    fence: &'static str,
    /// The file that its first line names, or else the usual one for its language.
    file: &'static str,
    code: &'static str,
}

fn blocks() -> Vec<Block> {
    let pattern = Regex::new(r"(?s)```(\S+)\n((?:// (\S+\.\w+)\n)?.*?)```").unwrap();
    let block = |found: regex::Captures<'static>| {
        let text = |group| found.get(group).map(|it| it.as_str());
        let fence = text(1).unwrap();
        let usual = if fence == "cpp" { "cuda/app.cu" } else { MAIN };
        Block { fence, file: text(3).unwrap_or(usual), code: text(2).unwrap() }
    };
    pattern.captures_iter(PAGE).map(block).collect()
}

fn add(file: &mut String, code: &str) {
    match file.find(GAP) {
        // The braces keep one example's variables from the next.
        Some(gap) => file.insert_str(gap, &format!("{{\n{code}}}\n")),
        None => file.push_str(code),
    }
}

fn unindented(text: &str) -> String {
    text.lines().map(str::trim_start).collect::<Vec<_>>().join("\n")
}

/// Builds `program`, and looks for the error that each of its lines announces.
fn assert_announced_errors(user: &mut Crate, program: &str) {
    let stderr = user.file(MAIN, program).cargo("build --message-format=short").stderr;
    for (line, number) in program.lines().zip(1..) {
        let Some((_, words)) = line.split_once("// error: ") else { continue };
        let place = format!("{MAIN}:{number}:");
        let is_it = |error: &str| error.starts_with(&place) && error.contains(words);
        assert!(stderr.lines().any(is_it), "{line}\n{stderr}");
    }
}

#[test]
fn each_example_of_a_declaration_does_what_the_page_says() {
    let mut files: BTreeMap<&str, String> = BTreeMap::new();
    let (mut mistakes, mut quotations) = (String::new(), Vec::new());
    for Block { fence, file, code } in blocks() {
        let file = files.entry(file).or_default();
        match fence {
            "cpp" | "rust" => add(file, code),
            "rust,no_run" => add(file, &format!("if std::hint::black_box(false) {{\n{code}}}\n")),
            "rust,compile_fail" => {
                assert!(code.lines().all(|line| line.contains("// error: ")), "{code}");
                mistakes += code;
            }
            "rust,ignore" => quotations.push(code),
            _ => panic!("nothing checks a `{fence}` block"),
        }
    }
    assert!(!mistakes.is_empty() && !quotations.is_empty());

    // Printing this last also shows that the program ran to its end.
    let print_generated = r#"print!("{}", include_str!(concat!(env!("OUT_DIR"), "/kernels.rs")));"#;
    add(files.get_mut(MAIN).unwrap(), print_generated);
    let mut user = Crate::new("reference");
    for (path, text) in &files {
        user.file(path, text);
    }
    let generated = unindented(&user.run());
    for quotation in quotations {
        assert!(generated.contains(&unindented(quotation)), "it is not generated:\n{quotation}");
    }

    let mut program = files[MAIN].clone();
    add(&mut program, &mistakes);
    assert_announced_errors(&mut user, &program);
}
