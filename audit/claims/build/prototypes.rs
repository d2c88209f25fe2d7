//! Reads each function's C prototype from the toolkit's header, for `audit show`.

use std::collections::BTreeMap;

use regex::Regex;

/// A summary runs to the first empty line of its comment.
const SUMMARY: &str = r"\\brief\s+(?<summary>.*(?:\n[ \t]*\*[ \t]*\w.*)*)";
const DECLARATION: &str = r"(?m)^[ \t]*extern (?<result>[\w *]+?)\s*CUDARTAPI (?<name>cuda\w+)\s*(?<parameters>\([^;]*\));";

/// The code of `PROTOTYPES`, a list of `search::Prototype`.
pub fn generate(header: &str) -> String {
    let pattern = Regex::new(&format!("{SUMMARY}|{DECLARATION}")).expect("valid");
    let default_value = Regex::new(r"\s*__dv\((\w+)\)").expect("valid");
    let (mut summary, mut prototypes) = (String::new(), BTreeMap::new());
    for found in pattern.captures_iter(header) {
        if let Some(text) = found.name("summary") {
            summary =
                one_line(&text.as_str().replace("\\p ", "").replace("::", "").replace('*', ""));
            continue;
        }
        let (function, summary) = (&found["name"], std::mem::take(&mut summary));
        // Such as `__host__` and `__CUDA_DEPRECATED`.
        let result = found["result"].split_whitespace().filter(|word| !word.starts_with("__"));
        let result = Vec::from_iter(result).join(" ");
        let parameters = one_line(&default_value.replace_all(&found["parameters"], " = $1"));
        let signature = format!("{result} {function}{parameters}").replace("( ", "(");
        prototypes.entry(function.to_owned()).or_insert(format!(
            "crate::search::Prototype {{ function: {function:?}, signature: {signature:?}, summary: {summary:?} }},"
        ));
    }
    let list: String = prototypes.into_values().collect();
    format!("pub static PROTOTYPES: &[crate::search::Prototype] = &[{list}];")
}

fn one_line(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}
