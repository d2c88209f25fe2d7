//! What nvcc and the tools that it runs print: split up, so that each message can be shown once,
//! and those about generated code can be traced to an item.

use std::path::Path;

use regex::Regex;

use crate::error::Error;
use crate::model::{is_word, words};
use crate::toolkit::Toolkit;

#[derive(Clone, Default)]
pub struct Message {
    pub text: String,
    /// The line that says `error` or `warning`.
    pub head: String,
}

impl Message {
    pub fn is_error(&self) -> bool {
        is_error(&self.head)
    }

    /// The head without its place and severity.
    pub fn summary(&self) -> &str {
        let rest = self.head.split_once("error").map_or(&*self.head, |(_, rest)| rest);
        rest.split_once(": ").map_or(rest, |(_, summary)| summary)
    }

    /// A line of `file` that it points at, or that a template was instantiated from.
    pub fn line_in(&self, file: &Path) -> Option<usize> {
        let name = file.file_name()?.to_str()?;
        let number = |text: &str| {
            text[..text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len())].parse().ok()
        };
        self.text.lines().filter(|line| !is_include_trail(line)).find_map(|line| {
            let (before, after) = line.split_once(name)?;
            number(after.trim_start_matches(['(', ':']))
                .or_else(|| number(before.rsplit_once("at line ")?.1))
        })
    }

    /// Whether it points at `file` itself, and not at a template that was instantiated from there.
    pub fn is_in(&self, file: &Path) -> bool {
        file.file_name().is_some_and(|name| self.head.contains(&*name.to_string_lossy()))
    }

    /// Whether it may come from taking the address of `function`, an instance such as `ns::f<int>`.
    /// For such a use, nvcc names the template but gives no line.
    pub fn may_be_in_address_of(&self, function: &str) -> bool {
        let outermost = self.text.lines().rfind(|line| line.contains("instantiation of \""));
        let Some(line) = outermost.filter(|line| !line.contains("at line ")) else { return false };
        words(function).any(|name| {
            line.match_indices(&format!("{name}(")).any(|(at, _)| !line[..at].ends_with(is_word))
        })
    }

    /// Whether it says that a name is not declared. A missing field is another matter.
    pub fn is_about_unknown_name(&self) -> bool {
        let wordings = ["is undefined", "the global scope has no", "namespace \""];
        wordings.iter().any(|words| self.summary().contains(words))
    }

    /// Whether the user's code would get this error without any generated code after it. The
    /// front end reports in order, apart from what it puts off until something is used.
    pub fn is_surely_the_users(&self) -> bool {
        let is_front_end =
            self.head.contains("): error") || self.head.contains("catastrophic error");
        let is_other =
            ["fatal error", "nvcc ", "ptxas", "#error"].iter().any(|word| self.head.contains(word));
        is_front_end && !self.text.contains("detected during") && !self.head.contains("referenced")
            || is_other
    }
}

fn is_error(line: &str) -> bool {
    [": error", " error:", " error  ", " fatal  ", ": Error:"]
        .iter()
        .any(|word| line.contains(word))
}

fn is_include_trail(line: &str) -> bool {
    line.starts_with("In file included from") || line.trim_start().starts_with("from ")
}

/// Flags such as `-fdiagnostics-color=always` put a terminal's colours and links into the output.
pub fn without_colours(output: String) -> String {
    if !output.contains('\x1b') {
        return output;
    }
    let sequence = Regex::new(r"\x1b\[[0-9;]*[A-Za-z]|\x1b\][^\x07\x1b]*(\x07|\x1b\\)");
    sequence.expect("it is valid").replace_all(&output, "").into_owned()
}

/// Each distinct message, without the lines that mention `wrapper`, the file that nvcc was given.
pub fn split(output: &str, wrapper: &Path) -> Vec<Message> {
    let wrapper = wrapper.file_name().unwrap_or_default().to_string_lossy();
    let mut messages = vec![Message::default()];
    for line in output.lines() {
        let is_noise = line.trim().is_empty()
            || line.starts_with("Remark: ")
            || line.contains(" detected in the compilation of ")
            || is_include_trail(line) && line.contains(&*wrapper);
        if is_noise {
            continue;
        }
        // gcc says where it is before it says what is wrong; nvcc's own front end, afterwards.
        let is_indented = line.starts_with(' ');
        let is_head = !is_indented
            && (is_error(line)
                || [": warning", " warning ", ": remark"].iter().any(|word| line.contains(word)));
        let is_lead = line.starts_with("In ")
            || !is_indented && (line.contains(": In ") || line.contains(": At "));
        if (is_head || is_lead) && messages.last().is_some_and(|last| !last.head.is_empty()) {
            messages.push(Message::default());
        }
        let last = messages.last_mut().expect("never empty");
        last.text += &format!("{line}\n");
        if is_head {
            last.head = line.to_owned();
        }
    }
    let mut seen = std::collections::HashSet::new();
    messages.retain(|message| !message.text.is_empty() && seen.insert(message.text.clone()));
    messages
}

/// Whether the system ended nvcc or a tool that it runs, as it does when memory runs out.
pub fn was_killed(output: &str) -> bool {
    let words = ["Killed signal", "died due to signal 9", "(SIGKILL)"];
    output
        .lines()
        .any(|line| line.ends_with("Killed") || words.iter().any(|word| line.contains(word)))
}

/// What else is known of a failed compilation. The functions take time.
pub struct Clues<'a> {
    /// The version of the C library's headers.
    pub glibc: &'a dyn Fn() -> Option<String>,
    /// The number of the GPU that it fails for.
    pub architecture: &'a dyn Fn() -> Option<String>,
    /// The help that the kind of file and its settings suggest, if nothing more certain is known.
    pub suggestion: Option<String>,
}

/// `task` completes "nvcc could not …".
pub fn failure(task: &str, text: &str, toolkit: &Toolkit, clues: Option<Clues>) -> Error {
    let headline = text.lines().find(|line| is_error(line));
    let (major, minor) = toolkit.version;
    let has = |words: &str| text.contains(words);
    if has("exception specification is incompatible")
        && has("mathcalls.h")
        && let Some(glibc) = clues.as_ref().and_then(|clues| (clues.glibc)())
    {
        let cause = format!(
            "CUDA {major}.{minor} is too old for the headers of glibc {glibc}: both declare the same math functions"
        );
        let help = "use CUDA 13.2 or later: in a checkout of cuda-sys, `export CUDA_PATH=$(scripts/toolkit 13.5)`. \
                    For a driver or a card that needs CUDA 12, `scripts/toolkit 12.9-gcc` has its own compiler and headers";
        return Error::new(format!("{cause}\n{}", headline.unwrap_or_default()), help)
            .with_headline(Some(&cause));
    }
    let help = match (known_remedy(text), clues) {
        (Some(remedy), _) => Some(remedy.to_owned()),
        (None, Some(clues)) => later_gpu(text, &clues).or(clues.suggestion),
        (None, None) => None,
    };
    let help = help.unwrap_or("mend what nvcc reports above".to_owned());
    Error::new(format!("nvcc could not {task}:\n{text}"), help).with_headline(headline)
}

fn later_gpu(text: &str, clues: &Clues) -> Option<String> {
    if !may_need_later_gpu(text) {
        return None;
    }
    Some(format!(
        "it fails for sm_{}. If the code is for other GPUs, name those in CUDAARCHS or \
         `architectures`, as in `CUDAARCHS=80` for bf16 or `CUDAARCHS=90a` for `wgmma`",
        (clues.architecture)()?
    ))
}

fn known_remedy(text: &str) -> Option<&'static str> {
    let has = |words: &str| text.contains(words);
    Some(if was_killed(text) {
        "the system has probably run out of memory: have cargo run fewer jobs, as in `-j1`, or name fewer architectures"
    } else if has("Unsupported gpu architecture") {
        "remove it from CUDAARCHS or `architectures`; `nvcc --list-gpu-arch` shows what this toolkit supports"
    } else if has("host compiler") {
        "install a C++ compiler that this nvcc supports (`g++`), and name it with NVCC_CCBIN or CXX"
    } else if has("Unresolved extern function") {
        "to call a `__device__` function in another file, use `relocatable_device_code(true)`"
    } else if has("linker library load error") {
        "`-dlto` needs the toolkit's libnvvm: install pip's `nvidia-nvvm` or conda's `cuda-nvvm-impl` in nvcc's version"
    } else if has("Undefined reference to") {
        "add the file that defines it to the same `Build`: device code is linked for each library"
    } else if has("separate compilation") || has("only allowed on the compute_35") {
        "to launch a kernel from a kernel, use `relocatable_device_code(true)`"
    } else {
        return None;
    })
}

/// Whether the errors are of the kinds that code gets on a GPU which lacks a feature. For a typing
/// mistake, it is not worth compiling again to find out.
fn may_need_later_gpu(text: &str) -> bool {
    const SIGNS: [&str; 9] = [
        "ptxas",
        "incomplete type",
        "\"__",
        "no instance of",
        "has no member",
        "namespace name",
        "#error",
        "static assertion",
        "not supported",
    ];
    text.lines().any(|line| is_error(line) && SIGNS.iter().any(|sign| line.contains(sign)))
}

#[test]
fn messages_are_traced_to_generated_lines() {
    let output = "\
a.cu(3): warning #177-D: idle\n    int idle;\n\nRemark: suppress it\n\n\
a.cu(3): warning #177-D: idle\n    int idle;\n\n\
p.h(9): error: static assertion failed\n          detected during instantiation at line 12 of /o/checks.h\n\
In file included from /o/w.cu:2:\n/o/checks.h: In function 'f':\n/o/checks.h:7:1: error: bad\n\
1 error detected in the compilation of \"/o/w.cu\".\n";
    let messages = split(output, Path::new("/o/w.cu"));
    let facts: Vec<_> =
        messages.iter().map(|m| (m.is_error(), m.line_in(Path::new("checks.h")))).collect();
    assert_eq!(facts, [(false, None), (true, Some(12)), (true, Some(7))]);
    assert!(messages.iter().all(|message| !message.text.contains("w.cu")));
}

#[test]
fn an_instance_without_a_line_is_traced_by_its_whole_name() {
    let failure = |place: &str| Message {
        text: format!(
            "  detected during instantiation of \"void ns::scale(T *) [with T=int]\" {place}"
        ),
        ..Message::default()
    };
    let is_named = |function: &str| failure("").may_be_in_address_of(function);
    assert!(is_named("ns::scale<int>") && !is_named("e") && !is_named("ns::other<int>"));
    assert!(!failure("at line 3 of k.cu").may_be_in_address_of("ns::scale<int>"));
}
