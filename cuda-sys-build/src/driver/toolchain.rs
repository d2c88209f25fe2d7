//! nvcc and libclang, as they are set up for the files that share a language and flags.

use std::path::PathBuf;
use std::sync::OnceLock;

use super::input::Input;
use super::project::Project;
use crate::error::{Error, Result};
use crate::nvcc::{Dialect, Nvcc};
use crate::read::Parser;
use crate::system::{self, digest};

pub struct Toolchain {
    pub nvcc: Nvcc,
    pub dialect: Dialect,
    /// For what is kept of it between builds.
    folder: PathBuf,
    parser: OnceLock<Result<Parser>>,
}

impl Toolchain {
    /// The same for the inputs that can share one.
    pub fn name(input: &Input) -> String {
        format!("{}_{}", input.language().extension(), digest(input.options()))
    }

    pub fn new(project: &Project, input: &Input) -> Result<Self> {
        let folder = project.scratch.join(Self::name(input));
        system::create_folder(&folder)?;
        let nvcc = Nvcc::new(
            &project.settings,
            input.options(),
            input.language(),
            project.toolkit,
            &folder,
        )?;
        let dialect = Dialect::of(input.language(), &nvcc, project.toolkit, &folder)?;
        Ok(Self { nvcc, dialect, folder, parser: OnceLock::new() })
    }

    /// It is set up when the first file has to be read.
    pub fn parser(&self, project: &Project) -> Result<&Parser> {
        self.parser.get_or_init(|| self.new_parser(project)).as_ref().map_err(Error::clone)
    }

    fn new_parser(&self, project: &Project) -> Result<Parser> {
        let mut parser = Parser::new(&self.dialect.clang_args)?;
        if self.dialect.is_cuda() {
            parser.add_cuda_headers(&self.folder, &self.dialect.key, &project.toolkit.root)?;
        }
        parser.add_forced_includes(&self.dialect.forced_includes);
        Ok(parser)
    }
}
