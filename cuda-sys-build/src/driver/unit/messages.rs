//! What the user is told of nvcc's messages about a file.

use std::path::Path;

use super::Unit;
use crate::driver::toolchain::Toolchain;
use crate::error::Error;
use crate::nvcc::diagnostics::{self, Clues, Message};

/// As many as nvcc shows when it is not told otherwise.
const MOST_ERRORS: usize = 100;

/// How nvcc and g++ say that they do not know a name.
const UNKNOWN_NAME: [&str; 4] =
    ["is undefined", "has no member", "not declared", "does not name a type"];

impl Unit<'_> {
    /// For a file that has compiled.
    pub(super) fn warnings(&self, messages: &[Message]) -> Vec<String> {
        let own = messages.iter().filter(|message| self.line_of(message).is_none());
        let mut warnings: Vec<String> = own.map(|message| message.text.clone()).collect();
        // The link may fail for such a function, as it does for CUDA's `max`.
        if warnings.iter().any(|text| text.contains("implicit declaration of function")) {
            warnings.push(format!("help: {}", self.as_cuda()));
        }
        warnings
    }

    /// The error for a file that does not compile by itself.
    pub fn failure(&self, messages: &[Message]) -> Error {
        let text = self.failure_text(messages);
        let fatal = text.lines().find_map(|line| line.split_once("fatal error: "));
        let bindings = self.input.bindings();
        if let Some((_, missing)) = fatal
            && let Some(binding) =
                bindings.iter().find(|it| text.contains(&it.header)).or(bindings.first())
        {
            return Error::new(
                format!("cannot read {}: {missing}", binding.header),
                &binding.remedy,
            );
        }
        let Toolchain { nvcc, dialect, .. } = self.toolchain;
        let clues = Clues {
            glibc: &|| dialect.glibc(),
            architecture: &|| nvcc.failing_architecture(&self.wrapper),
            suggestion: messages.iter().find(|it| it.is_error()).and_then(|it| self.suggestion(it)),
        };
        let task = format!("compile {}", self.input.path().display());
        diagnostics::failure(&task, &text, self.project.toolkit, Some(clues))
    }

    /// The messages about the user's code, the errors first.
    fn failure_text(&self, messages: &[Message]) -> String {
        if let Some(first) = messages.iter().find(|message| message.is_error())
            && (self.line_of(first).is_some() || first.head.starts_with("At end"))
        {
            let (name, summary) = (self.input.path().display(), first.summary());
            return format!("{name}: error: it ends with a `;` or a `}}` missing ({summary})\n");
        }
        let own = messages.iter().filter(|message| self.line_of(message).is_none());
        let (errors, rest): (Vec<&Message>, Vec<&Message>) = own.partition(|it| it.is_error());
        let mut shown: Vec<&Message> = errors.into_iter().take(MOST_ERRORS).chain(rest).collect();
        if shown.is_empty() {
            shown.extend(messages);
        }
        shown.iter().map(|message| &*message.text).collect()
    }

    fn suggestion(&self, error: &Message) -> Option<String> {
        let place = Path::new(&error.head);
        let is_installed =
            place.starts_with("/usr") || place.starts_with(&self.project.toolkit.root);
        let more = if self.toolchain.dialect.is_c {
            self.as_cuda()
        } else if is_installed && !self.project.settings.defines.is_empty() {
            "a `define` whose name that header uses, such as `T`, breaks it as `-D` would: \
             rename the macro, or `#define` it in your file"
                .to_owned()
        } else if UNKNOWN_NAME.iter().any(|words| error.head.contains(words)) {
            "if the name is from a standard header, include that, \
             or add a line such as `.flag(\"-include=stdio.h\")`"
                .to_owned()
        } else {
            return None;
        };
        Some(format!("mend what nvcc reports above; {more}"))
    }

    fn as_cuda(&self) -> String {
        let path = self.input.path();
        format!(
            "this file is compiled as C, so if it is CUDA C++, write `.source_with({path:?}, [\"-x\", \"cu\"])`"
        )
    }
}
