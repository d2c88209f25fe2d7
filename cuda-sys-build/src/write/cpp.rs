//! The C++ that comes before and after the user's file.

use std::collections::{BTreeSet, HashSet};

use crate::error::{Error, Result};
use crate::model::{Form, Item};
use crate::system::digest;

/// Defines go through this file, because nvcc hands its command line to a shell.
pub fn prelude(defines: &[(String, String)]) -> Result<String> {
    let mut text = include_str!("prelude.h").to_owned();
    for (name, value) in defines {
        let is_name = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && name.chars().all(|c| c.is_alphanumeric() || "_(),.".contains(c));
        if !is_name || value.contains(['\n', '\r']) || value.trim_end().ends_with('\\') {
            return Err(Error::new(
                format!("cannot define {name:?} as {value:?}"),
                "give `define` a macro's name and a one-line value, as in `define(\"TILE\", \"16\")`",
            ));
        }
        text += &format!("#define {name} {value}\n");
    }
    Ok(text)
}

/// An item's index, and that of one of its checks.
pub type Origin = (usize, usize);

#[derive(Default)]
pub struct Checks {
    pub text: String,
    lines: Vec<Option<Origin>>,
    /// Variables that are in a data section if their check holds, and with the zeros if not.
    pub folded: Vec<(String, Origin)>,
    /// A variable that is zero, which shows that zeros do have their own section.
    pub control: String,
}

impl Checks {
    /// `items` are those to check, with their indices. `on_host` are the keys of those that the
    /// device passes do not declare.
    pub fn new(
        items: &[(usize, &Item)],
        on_host: &BTreeSet<String>,
        macros: &BTreeSet<String>,
        tag: &str,
    ) -> Self {
        let mut checks = Self { control: format!("cuda_sys_{}", digest(tag)), ..Self::default() };
        // This keeps the user's warning flags away from generated code.
        checks.add("#ifdef __GNUC__\n#pragma GCC system_header\n#endif", None);
        // If this does not compile, the user's file has left a declaration open.
        checks.add("namespace cuda_sys {}", None);
        let (early, late): (Vec<_>, Vec<_>) =
            items.iter().partition(|(_, item)| item.sees_macros());
        for &&(index, item) in &early {
            checks.item(index, item, on_host.contains(&item.key), tag);
        }
        // A macro may have been defined after a declaration of the same name.
        let code = late.iter().flat_map(|(_, item)| &item.checks).map(|check| &check.code);
        let words: HashSet<&str> = code.flat_map(|code| crate::read::words(code)).collect();
        for name in macros.iter().filter(|name| words.contains(name.as_str())) {
            checks.add(&format!("#undef {name}"), None);
        }
        for &&(index, item) in &late {
            checks.item(index, item, on_host.contains(&item.key), tag);
        }
        if !checks.folded.is_empty() {
            checks.add(&format!("extern \"C\" {{ char {} = 0; }}", checks.control), None);
        }
        checks
    }

    fn item(&mut self, index: usize, item: &Item, is_host_only: bool, tag: &str) {
        for (nth, check) in item.checks.iter().enumerate() {
            let (code, origin) = (&check.code, (index, nth));
            let assertion = format!("static_assert({code}, \"cuda-sys-build\");");
            let mut text = match check.form {
                Form::Assert => assertion,
                Form::Private => {
                    format!("template struct ::cuda_sys::_Confirm<{}, ({code})>;", self.lines.len())
                }
                // nvcc checks a device function's body in every pass, and keeps it from the host compiler.
                Form::Unnamed => format!(
                    "CUDA_SYS_DEVICE_ inline void cuda_sys_check_{}() {{ {assertion} }}",
                    self.lines.len()
                ),
                Form::Code => code.clone(),
                Form::Folded | Form::FoldedOnHost => {
                    let symbol = format!("cuda_sys_{}", digest((tag, &item.key, nth)));
                    let on_device = if check.form == Form::Folded { &assertion } else { "" };
                    let text = format!(
                        "#ifdef __CUDA_ARCH__\n{on_device}\n#endif\nextern \"C\" {{ char {symbol} = ({code}); }}"
                    );
                    self.folded.push((symbol, origin));
                    text
                }
            };
            if is_host_only {
                text = format!("#ifndef __CUDA_ARCH__\n{text}\n#endif");
            }
            self.add(&text, Some(origin));
        }
    }

    fn add(&mut self, text: &str, origin: Option<Origin>) {
        self.text += &format!("{text}\n");
        self.lines.extend(text.split('\n').map(|_| origin));
    }

    /// `line` counts from 1.
    pub fn origin(&self, line: usize) -> Option<Origin> {
        *self.lines.get(line.checked_sub(1)?)?
    }
}
