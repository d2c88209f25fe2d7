//! Runs nvcc on one file and its checks, unless the object is the result of that already.
//!
//! After an edit that changes only bodies, the checks will be those of the last build. `recall`
//! gives them, so that nvcc can start while libclang still reads. `take_in` keeps what came of that
//! run, and `compile` uses it if the checks do turn out the same.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use nanoserde::{DeBin, SerBin};

use super::Unit;
use crate::cache::{self, Dependencies};
use crate::driver::objections::Objections;
use crate::error::Result;
use crate::nvcc::Extras;
use crate::nvcc::diagnostics::{self, Message};
use crate::read::Skeleton;
use crate::system::{self, digest, version_of};

const CHECKS: &str = "cuda_sys_checks.h";

/// The oldest toolkit that was seen to have `-fdevice-syntax-only`.
const HAS_SYNTAX_ONLY: (u32, u32) = (12, 9);

/// How the present object was made.
#[derive(Clone, SerBin, DeBin)]
pub struct Compiled {
    /// The text of its checks.
    checks: String,
    object_version: String,
    pub inputs: Dependencies,
    pub warnings: Vec<String>,
}

/// What came of one run of nvcc.
pub struct Compilation {
    is_ok: bool,
    messages: Vec<Message>,
}

/// A run of nvcc that has failed, and that need not be made again with the same checks.
pub struct Failed {
    checks: String,
    messages: Vec<Message>,
}

/// What is kept of a build for the next.
#[derive(SerBin, DeBin)]
struct LastBuild {
    compiled: Compiled,
    objections: Objections,
    skeleton: Skeleton,
}

/// The last build, and those of its files that have changed since.
pub struct Edit {
    before: LastBuild,
    files: Vec<PathBuf>,
}

impl Unit<'_> {
    /// Takes over the last build's object, if nothing has changed since.
    pub(super) fn load_last_build(&mut self) {
        let Some(before) = cache::load::<LastBuild>(&self.file("compiled"), &self.key()) else {
            return;
        };
        let Some(files) = before.compiled.inputs.edited() else { return };
        if files.is_empty() && before.compiled.object_version == version_of(&self.object()) {
            (self.compiled, self.objections) = (Some(before.compiled), before.objections);
        } else {
            self.edit = Some(Edit { before, files });
        }
    }

    /// If an edit has changed no declaration, takes over those of nvcc's objections that still
    /// hold. Returns the last build's checks if all do, since the file will then get them again.
    pub fn recall(&mut self) -> Option<String> {
        let Edit { before, files } = self.edit.take()?;
        if !files.iter().all(|file| before.skeleton.fits(file)) {
            return None;
        }
        self.objections = before.objections;
        self.objections.survive_edit().then_some(before.compiled.checks)
    }

    fn key(&self) -> String {
        digest((&self.toolchain.dialect.key, &self.includes))
    }

    pub fn save(&self, skeleton: Skeleton) -> Result<()> {
        let compiled = self.compiled.clone().expect("it has compiled");
        let record = LastBuild { compiled, objections: self.objections.clone(), skeleton };
        cache::save(&self.file("compiled"), &self.key(), &record)
    }

    /// The line of the checks that a message is about.
    pub fn line_of(&self, message: &Message) -> Option<usize> {
        message.line_in(&self.file(CHECKS))
    }

    /// Whether a message points at the checks themselves.
    pub fn is_in_checks(&self, message: &Message) -> bool {
        message.is_in(CHECKS.as_ref())
    }

    /// Compiles the file with these checks after it. Returns nvcc's messages if that fails.
    pub fn compile(&mut self, checks: &str) -> Result<Option<Vec<Message>>> {
        if self.compiled.as_ref().is_some_and(|compiled| compiled.checks == checks) {
            return Ok(None);
        }
        if self.failed.as_ref().is_none_or(|failed| failed.checks != checks) {
            self.take_in(checks, self.run_for_object(checks)?)?;
        }
        Ok(self.failed.take().map(|failed| failed.messages))
    }

    pub(super) fn run_for_object(&self, checks: &str) -> Result<Compilation> {
        self.run(checks, &self.object(), &self.toolchain.dialect.extras(&self.project.prelude))
    }

    /// Notes what has come of `run_for_object` with these checks.
    pub(super) fn take_in(
        &mut self,
        checks: &str,
        Compilation { is_ok, messages }: Compilation,
    ) -> Result<()> {
        (self.compiled, self.failed) = (None, None);
        if !is_ok {
            self.failed = Some(Failed { checks: checks.to_owned(), messages });
            return Ok(());
        }
        let mut files = prerequisites(&system::read(&self.wrapper.with_extension("d"))?);
        // nvcc also lists the names that `#line` gives, which need not be files.
        files.retain(|file| file.parent() != self.wrapper.parent() && file.exists());
        self.compiled = Some(Compiled {
            checks: checks.to_owned(),
            object_version: version_of(&self.object()),
            inputs: Dependencies::new(files, self.start, &self.project.toolkit.root)
                .hidden_from(self.toolchain.dialect.users_folders(self.project.toolkit)),
            warnings: self.warnings(&messages),
        });
        Ok(())
    }

    /// As `compile`, for checks that are all assertions. It keeps the present object, and spares
    /// nvcc the making of device code where it can.
    pub fn assert(&self, checks: &str) -> Result<Option<Vec<Message>>> {
        let mut extras = self.toolchain.dialect.extras(&self.project.prelude);
        if self.toolchain.dialect.is_cuda() && self.project.toolkit.version >= HAS_SYNTAX_ONLY {
            extras.args.push("-fdevice-syntax-only".to_owned());
        }
        let Compilation { is_ok, messages } =
            self.run(checks, &self.file("asserted.o"), &extras)?;
        // For a person who looks into the folder, the checks beside the object are its own.
        self.compiled.iter().try_for_each(|it| system::write(&self.file(CHECKS), &it.checks))?;
        Ok((!is_ok).then_some(messages))
    }

    /// Notes that the present object has all that these checks would put into it, and that nvcc
    /// has confirmed them.
    pub fn adopt(&mut self, checks: String) {
        self.compiled.as_mut().expect("it has compiled").checks = checks;
    }

    fn run(&self, checks: &str, object: &Path, extras: &Extras) -> Result<Compilation> {
        system::create_folder(self.wrapper.parent().expect("it is in the unit's folder"))?;
        system::write(&self.wrapper, &format!("{}#include \"{CHECKS}\"\n", self.includes))?;
        system::write(&self.file(CHECKS), checks)?;
        let run = self.toolchain.nvcc.compile(&self.wrapper, object, extras)?;
        let messages = diagnostics::split(&run.output, &self.wrapper);
        if !run.is_ok && diagnostics::was_killed(&run.output) {
            return Err(self.failure(&messages));
        }
        Ok(Compilation { is_ok: run.is_ok, messages })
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
