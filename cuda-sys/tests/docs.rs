//! The conversion of doxygen comments. The comments here are made up.

mod common;
#[path = "../build/docs/mod.rs"]
mod docs;

use common::IS_TESTED_TOOLKIT;

fn markdown(comment: &str) -> String {
    docs::Docs::new(["cudaFrob", "cudaThing", "cudaSuccess"].map(String::from).into())
        .markdown(comment)
}

#[test]
fn a_function_gets_sections_and_links() {
    let comment = r#" \brief Frobs \p *thing.

 Unlike ::cuFrob(), reads ::cudaThing::size[0]:
 - first
   and more
     - nested

 \param thing - What to frob
 \return
 ::cudaSuccess,
 ::cudaErrorMadeUp
 \note_destroy_ub
 \sa \ref ::cudaFrob(void*, int) "cudaFrob (C API)", \ref ::cudaFrob(T*) "cudaFrob (C++ API)""#;
    let expected = r"Frobs `*thing`.

Unlike `cuFrob`, reads [`cudaThing::size`](cudaThing)\[0\]:

- first and more

  - nested

# Parameters

- `thing`: What to frob

# Returns

[`cudaSuccess`], `cudaErrorMadeUp`

# Notes

- *In the words of cuda-sys:* Using the handle after this call is undefined behaviour.

# See also

[`cudaFrob`], cudaFrob (C++ API)";
    assert_eq!(markdown(comment), expected);
}

#[test]
fn code_is_fenced_as_c_and_tables_become_markdown() {
    assert_eq!(
        markdown("\\code\nstruct s {\nint x;\n};\n\\endcode"),
        "```c\nstruct s {\n    int x;\n};\n```"
    );
    assert_eq!(
        markdown(" <table><tr><th>a<th>b\n<tr><td>1|2<td>3</table>"),
        "| a | b |\n|---|---|\n| 1\\|2 | 3 |"
    );
}

#[test]
fn an_alias_from_a_newer_toolkit_is_named() {
    assert!(markdown("\\note_brand_new").ends_with("a note here on: brand new."));
}

#[test]
fn long_lines_break_only_where_markdown_ignores_it() {
    let words = "word ".repeat(17);
    assert_eq!(
        docs::wrap::lines(&format!("  - {words}and more")),
        [format!("  - {words}and"), "    more".to_owned()]
    );
    assert_eq!(
        docs::wrap::lines(&format!("{words}counts - 1. Then")),
        [words.trim_end(), "counts - 1. Then"].map(str::to_owned)
    );
    for kept in [format!("| {words}| {words}|"), format!("```c\n{words}{words}\n```")] {
        assert_eq!(docs::wrap::lines(&kept).join("\n"), kept);
    }
}

#[test]
fn no_comment_panics_or_yields_a_doctest() {
    let pieces = [
        "\\code",
        "\\endcode",
        "\\param",
        "\\p",
        "\\ref",
        "\\e",
        "\\b",
        "\\note",
        "\\sa",
        "\\",
        "::",
        "<table>",
        "</table>",
        "<tr>",
        "<td>",
        "<tt>",
        "<li>",
        "<",
        ">",
        "`",
        "```",
        "~~~",
        "\"",
        "(",
        ")",
        "[",
        "{",
        "}",
        "\n",
        "\n\n",
        "      ",
        " ",
        "- ",
        "1. ",
        "é",
        "cudaFrob",
        "http://",
        ".",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let comment: String =
            (0..random.usize(..14)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let mut in_code = false;
        for line in markdown(&comment).lines() {
            if line.trim_start_matches([' ', '-']).starts_with("```") {
                assert_eq!(line, if in_code { "```" } else { "```c" }, "{comment:?}");
                in_code = !in_code;
            }
            assert!(
                in_code || !line.starts_with("    ") || line.trim_start().starts_with("- "),
                "{comment:?}"
            );
        }
        assert!(!in_code, "{comment:?}");
    }
}

#[test]
fn every_function_is_documented() {
    let sources = [
        include_str!(concat!(env!("OUT_DIR"), "/bindings.rs")),
        include_str!(concat!(env!("OUT_DIR"), "/per_thread.rs")),
    ];
    // Each function has a block to itself, which starts with its documentation.
    let blocks = sources.iter().flat_map(|source| source.split("unsafe extern \"C\" {").skip(1));
    let functions = Vec::from_iter(blocks.map(|block| block.split_once(" pub fn ").unwrap()));
    assert!(functions.len() > 400);
    let bare = functions
        .iter()
        .filter(|(docs, _)| !docs.contains("# Returns") && !docs.contains("# Parameters"))
        .map(|(_, signature)| signature.split('(').next().unwrap());
    // NVIDIA wrote nothing for these.
    let bare = Vec::from_iter(bare.filter(|symbol| !["cudaGetExportTable"].contains(symbol)));
    assert!(bare.is_empty() || !IS_TESTED_TOOLKIT, "{bare:?}");
}

#[test]
fn no_doxygen_is_left_in_this_toolkits_docs() {
    let source = include_str!(concat!(env!("OUT_DIR"), "/bindings.rs"));
    // One long line, so that a match does not depend on where a comment's lines break.
    let comments = source.lines().filter_map(|line| line.trim_start().strip_prefix("///"));
    let bindings = &Vec::from_iter(comments.map(str::trim)).join(" ");
    let raw = regex::Regex::new(
        r"\\(brief|param|return|note|sa|ref|p |code)|[ (]::cuda|NVIDIA's reference has a note",
    )
    .unwrap();
    let left: Vec<_> =
        raw.find_iter(bindings).map(|found| &bindings[found.start()..found.end() + 30]).collect();
    assert!(bindings.matches("# Parameters").count() > 200);
    assert!(left.is_empty() || !IS_TESTED_TOOLKIT, "{left:?}");
}

/// The comment above the declaration, in one line.
fn page(declaration: &str) -> String {
    let source = include_str!(concat!(env!("OUT_DIR"), "/bindings.rs"));
    let above = source.split_once(declaration).unwrap().0.rsplit_once("\n\n").unwrap().1;
    let comments = above.lines().filter_map(|line| line.trim_start().strip_prefix("///"));
    Vec::from_iter(comments.map(str::trim)).join(" ")
}

#[test]
fn an_enums_page_lists_its_values() {
    let list = "- [`cudaMemcpyHostToHost`] = 0 - [`cudaMemcpyHostToDevice`] = 1 \
        - [`cudaMemcpyDeviceToHost`] = 2 - [`cudaMemcpyDeviceToDevice`] = 3 - [`cudaMemcpyDefault`] = 4";
    assert!(page("pub struct cudaMemcpyKind(").ends_with(list));
    assert!(page("pub struct cudaSharedCarveout(").contains("CarveoutDefault`] = -1 "));
}

#[test]
fn what_takes_a_kernels_arguments_points_to_the_macro_in_our_own_name() {
    for declaration in ["pub fn cudaLaunchKernel(", "pub struct cudaKernelNodeParams {"] {
        let page = page(declaration);
        assert!(page.contains("This section is not NVIDIA's. [`kernel_params!`]"), "{page}");
    }
}
