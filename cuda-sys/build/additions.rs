//! The sections that this crate adds to NVIDIA's documentation. Each says that it is not NVIDIA's.

use crate::items::Enumerator;

/// The audit writes this, and tests it. Each line has a name, a tab, and then:
///
/// - for a claim, its Markdown;
/// - for a function, the claims that give its ordinary rule, a `;`, and its other claims.
const CLAIMS: &str = include_str!("claims.txt");

/// The items that take an array of pointers to a kernel's arguments.
const TAKE_KERNEL_PARAMS: [&str; 5] = [
    "cudaLaunchKernel",
    "cudaLaunchKernelExC",
    "cudaLaunchCooperativeKernel",
    "cudaKernelNodeParams",
    "cudaKernelNodeParamsV2",
];

/// The sections for the function or struct of this name, in Markdown. Most items have none.
pub fn of_item(name: &str) -> String {
    let mut sections = String::new();
    if TAKE_KERNEL_PARAMS.contains(&name) {
        sections += &section(
            "From Rust",
            "[`kernel_params!`](crate::kernel_params) builds the array of pointers to the kernel's \
             arguments, and checks it against the kernel's signature. [`launch!`](crate::launch) is \
             the whole of `<<<>>>`.\n",
        );
    }
    if let Some(claims) = claims(name) {
        let text = format!(
            "Each claim was run on CUDA 13.0, and its label is model-labelled. `audit show NAME` has \
             the citation and the record.\n\n{claims}"
        );
        sections += &section("Seen on a GPU by cuda-sys", &text);
    }
    sections
}

/// The section that lists an enum's values.
pub fn of_enum(enumerators: &[Enumerator]) -> String {
    let mut text = "Each value is a constant at the crate's root.\n\n".to_owned();
    for Enumerator { name, value } in enumerators {
        text += &format!("- [`{name}`] = {value}\n");
    }
    section("Values", &text)
}

fn section(title: &str, text: &str) -> String {
    format!("\n---\n\n# {title}\n\nThis section is not NVIDIA's. {text}")
}

fn claims(function: &str) -> Option<String> {
    let (rule, others) = line(function)?.split_once(';')?;
    let (rule, others) = (list(rule), list(others));
    if rule.is_empty() || others.is_empty() {
        return Some(rule + &others);
    }
    Some(format!("The rule:\n\n{rule}\nExceptions and special cases:\n\n{others}"))
}

fn list(claims: &str) -> String {
    let item = |name| Some(format!("- {}, `{name}`\n", line(name)?));
    claims.split_whitespace().filter_map(item).collect()
}

fn line(name: &str) -> Option<&'static str> {
    CLAIMS.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('\t'))
}
