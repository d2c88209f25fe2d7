//! Has libclang read a unit's file.

use nanoserde::{DeBin, SerBin};

use super::Unit;
use crate::driver::input::Input;
use crate::driver::project::Project;
use crate::error::Result;
use crate::model::InstanceSymbol;
use crate::read::{Questions, Reading, Request, Scope};
use crate::resolve;
use crate::system::{self, digest, version_of};

/// What the last build found. Most edits change none of it, which saves a parse or two.
#[derive(Default, SerBin, DeBin)]
pub struct Guesses {
    questions: Questions,
    pub instances: Vec<InstanceSymbol>,
}

impl Unit<'_> {
    fn scope(&self) -> Scope<'_> {
        match self.input {
            Input::Source(_) => Scope::Source,
            Input::File(_) => Scope::Headers(&self.project.headers),
            Input::Libraries(headers) => Scope::Library(&headers.prefixes),
        }
    }

    /// Stands for how the file is read. A change here alone runs nvcc only if the checks change.
    pub(super) fn reading_key(&self) -> String {
        let Project { script_version, wishes, .. } = self.project;
        let libclang = (system::variable("LIBCLANG_PATH"), &self.toolchain.dialect.clang_args);
        let scope = (self.scope(), self.project.has_several_files());
        digest((script_version, wishes, libclang, scope, version_of(&self.object())))
    }

    /// Its declarations, with how Rust will see each.
    pub(super) fn read(&self, guesses: &mut Guesses) -> Result<Reading> {
        let (project, dialect) = (self.project, &self.toolchain.dialect);
        let request = Request {
            unit: self.id,
            scope: self.scope(),
            is_c: dialect.is_c,
            is_relocatable: dialect.is_relocatable(),
            has_siblings: project.has_several_files(),
            instances: &guesses.instances,
            wishes: &project.wishes,
            library: &project.suffix,
            runtime_names: &project.runtime_names,
            toolkit: &project.toolkit_folders,
            scratch: &project.scratch,
        };
        let parser = self.toolchain.parser(project)?;
        let mut reading = parser.read(&self.includes, &request, &mut guesses.questions)?;
        resolve::file(&mut reading.decls, self.input.style(dialect.is_c));
        Ok(reading)
    }
}
