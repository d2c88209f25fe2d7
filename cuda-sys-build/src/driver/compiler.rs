//! Runs nvcc on one file and its checks, unless the object is the result of that already.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::time::SystemTime;

use nanoserde::{DeBin, SerBin};

use super::input::Input;
use super::project::Project;
use super::toolchain::Toolchain;
use crate::cache::{self, Inputs};
use crate::error::{Error, Result};
use crate::link::{self, Symbol};
use crate::model::Reason;
use crate::nvcc::diagnostics::{self, Clues, Message};
use crate::system::{self, digest, version_of};
use crate::write::cpp::CheckId;

const CHECKS: &str = "cuda_sys_checks.h";

pub struct Compiler<'a> {
    project: &'a Project<'a>,
    pub toolchain: &'a Toolchain,
    pub input: Input<'a>,
    /// The generated file that nvcc is given, and its text. The unit's other files lie beside it.
    wrapper: PathBuf,
    wrapper_text: String,
    start: SystemTime,
    /// `None` unless there is an object of the files as they are now.
    compiled: Option<Compiled>,
    pub objections: Objections,
}

/// How the present object was made.
#[derive(Clone, SerBin, DeBin)]
pub struct Compiled {
    /// The digest of its checks.
    checks: String,
    object_version: String,
    pub inputs: Inputs,
    pub warnings: Vec<String>,
}

/// What nvcc has said against the checks. It holds for as long as the files stay the same.
#[derive(Clone, Default, SerBin, DeBin)]
pub struct Objections {
    /// Why it refused a declaration, by the fingerprint of that one's checks.
    pub refused: HashMap<u64, Reason>,
    /// The checks that name something which a device pass lacks.
    pub host_only: HashSet<CheckId>,
}

#[derive(SerBin, DeBin)]
struct Record {
    compiled: Compiled,
    objections: Objections,
}

impl<'a> Compiler<'a> {
    /// `includes` is the text that includes the user's file.
    pub fn new(
        project: &'a Project<'a>,
        toolchain: &'a Toolchain,
        input: Input<'a>,
        wrapper: PathBuf,
        includes: &str,
    ) -> Self {
        let mut compiler = Self {
            project,
            toolchain,
            input,
            wrapper,
            wrapper_text: format!("{includes}#include \"{CHECKS}\"\n"),
            start: SystemTime::now(),
            compiled: None,
            objections: Objections::default(),
        };
        if let Some(Record { compiled, objections }) =
            cache::load(&compiler.file("compiled"), &compiler.key())
            && compiled.object_version == version_of(&compiler.object())
            && compiled.inputs.are_same()
        {
            (compiler.compiled, compiler.objections) = (Some(compiled), objections);
        }
        compiler
    }

    fn key(&self) -> String {
        digest((&self.toolchain.dialect.key, &self.wrapper_text))
    }

    pub fn save(&self) -> Result<()> {
        let compiled = self.compiled.clone().expect("it has compiled");
        let record = Record { compiled, objections: self.objections.clone() };
        cache::save(&self.file("compiled"), &self.key(), &record)
    }

    pub fn compiled(&self) -> Option<&Compiled> {
        self.compiled.as_ref()
    }

    /// A file in the unit's own folder.
    pub fn file(&self, name: &str) -> PathBuf {
        self.wrapper.with_file_name(name)
    }

    pub fn object(&self) -> PathBuf {
        self.wrapper.with_extension("o")
    }

    pub fn symbols(&self) -> Result<Vec<Symbol>> {
        link::symbols(&self.object(), &self.toolchain.dialect)
    }

    /// The line of the checks that a message is about.
    pub fn line_of(&self, message: &Message) -> Option<usize> {
        message.line_in(&self.file(CHECKS))
    }

    /// Compiles the file with these checks after it. Returns nvcc's messages if that fails.
    pub fn compile(&mut self, checks: &str) -> Result<Option<Vec<Message>>> {
        let wanted = digest(checks);
        if self.compiled.as_ref().is_some_and(|compiled| compiled.checks == wanted) {
            return Ok(None);
        }
        self.compiled = None;
        system::create_folder(self.wrapper.parent().expect("it is in the unit's folder"))?;
        system::write(&self.wrapper, &self.wrapper_text)?;
        system::write(&self.file(CHECKS), checks)?;
        let run = self.toolchain.nvcc.compile(&self.wrapper, &self.toolchain.dialect.extras())?;
        let messages = diagnostics::split(&run.output, &self.wrapper);
        if !run.is_ok && diagnostics::was_killed(&run.output) {
            return Err(self.failure(&messages));
        }
        if !run.is_ok {
            return Ok(Some(messages));
        }

        let mut files = prerequisites(&system::read(&self.wrapper.with_extension("d"))?);
        // nvcc also lists the names that `#line` gives, which need not be files.
        files.retain(|file| file.parent() != self.wrapper.parent() && file.exists());
        self.compiled = Some(Compiled {
            checks: wanted,
            object_version: version_of(&self.object()),
            inputs: Inputs::new(files, self.start, &self.project.toolkit.root),
            warnings: self
                .about_users_code(&messages)
                .map(|message| message.text.clone())
                .collect(),
        });
        Ok(None)
    }

    fn about_users_code<'m>(&self, messages: &'m [Message]) -> impl Iterator<Item = &'m Message> {
        messages.iter().filter(|message| self.line_of(message).is_none())
    }

    /// The error for a file that does not compile by itself.
    pub fn failure(&self, messages: &[Message]) -> Error {
        let name = self.input.path().display();
        let (errors, rest): (Vec<&Message>, Vec<&Message>) =
            self.about_users_code(messages).partition(|message| message.is_error());
        let mut text: String =
            errors.into_iter().chain(rest).map(|message| &*message.text).collect();
        let is_after_the_end =
            |first: &&Message| self.line_of(first).is_some() || first.head.starts_with("At end");
        if let Some(first) =
            messages.iter().find(|message| message.is_error()).filter(is_after_the_end)
        {
            text = format!(
                "{name}: error: it ends with a `;` or a `}}` missing ({})\n",
                first.summary()
            );
        } else if text.is_empty() {
            text = messages.iter().map(|message| &*message.text).collect();
        }
        if let Input::Binding(binding) = self.input
            && let Some((_, missing)) =
                text.lines().find_map(|line| line.split_once("fatal error: "))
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
        };
        diagnostics::failure(&format!("compile {name}"), &text, self.project.toolkit, Some(clues))
    }
}

/// The files of a make rule. nvcc writes one to a line, and escapes only spaces; a launcher or
/// the host compiler may write several.
fn prerequisites(rule: &str) -> BTreeSet<PathBuf> {
    let list =
        rule.split_once(':').map_or("", |(_, list)| list).replace("\\ ", "\0").replace("\\#", "#");
    let words = list.split_whitespace().filter(|word| *word != "\\" && !word.ends_with(':'));
    words.map(|word| word.replace('\0', " ").into()).collect()
}
