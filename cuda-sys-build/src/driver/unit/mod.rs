//! One file's way through the steps: read it, write its checks, and have nvcc compile both.

mod compile;
mod messages;
mod read;

use std::path::PathBuf;
use std::time::SystemTime;
use std::{panic, thread};

use nanoserde::{DeBin, SerBin};

use self::compile::{Compiled, Edit, Failed};
use self::read::Guesses;
use super::confirm::Confirmation;
use super::input::Input;
use super::objections::Objections;
use super::project::Project;
use super::toolchain::Toolchain;
use crate::cache::{self, Dependencies};
use crate::error::Result;
use crate::jobs;
use crate::link::{self, Object, Symbol};
use crate::model::{Decl, InstanceSymbol, Kind, Linkage, Reason, UnitId, fingerprint};
use crate::read::Reading;
use crate::system::{from_cargo, shell_safe};

pub struct Unit<'a> {
    project: &'a Project<'a>,
    pub toolchain: &'a Toolchain,
    pub input: Input<'a>,
    id: UnitId,
    /// The text that includes the user's file.
    includes: String,
    /// The generated file that nvcc is given. The unit's other files lie beside it.
    wrapper: PathBuf,
    start: SystemTime,
    /// `None` unless there is an object of the files as they are now.
    compiled: Option<Compiled>,
    /// nvcc's last run, if it failed.
    failed: Option<Failed>,
    /// The last build, if the files have been edited since.
    edit: Option<Edit>,
    pub objections: Objections,
    /// `None` until the file is known to be read as it is now.
    declared: Option<Declared>,
}

/// A file's declarations, after nvcc has had its say.
#[derive(SerBin, DeBin)]
struct Declared {
    decls: Vec<Decl>,
    warnings: Vec<String>,
}

/// What the later steps need of a file.
pub struct Product<'a> {
    pub input: Input<'a>,
    pub toolchain: &'a Toolchain,
    pub id: UnitId,
    pub decls: Vec<Decl>,
    pub object: Object,
    pub inputs: Dependencies,
    pub warnings: Vec<String>,
}

impl<'a> Unit<'a> {
    pub fn new(project: &'a Project, input: Input<'a>, toolchain: &'a Toolchain) -> Result<Self> {
        let file = (input.path(), input.options());
        let id = UnitId(fingerprint((from_cargo("CARGO_PKG_NAME"), project.name, file)));
        // nvcc derives the names of a file's private symbols from this name.
        let name = format!("cuda_sys_{id}.{}", input.language().extension());
        let prelude = shell_safe(&project.prelude)?;
        let mut unit = Self {
            project,
            toolchain,
            input,
            id,
            includes: format!("#include \"{prelude}\"\n{}", input.includes()?),
            wrapper: project.scratch.join(id.to_string()).join(name),
            start: SystemTime::now(),
            compiled: None,
            failed: None,
            edit: None,
            objections: Objections::default(),
            declared: None,
        };
        unit.load_last_build();
        if unit.compiled.is_some() {
            unit.declared = cache::load(&unit.file("declared"), &unit.reading_key());
        }
        Ok(unit)
    }

    /// A file in the unit's own folder.
    fn file(&self, name: &str) -> PathBuf {
        self.wrapper.with_file_name(name)
    }

    fn object(&self) -> PathBuf {
        self.wrapper.with_extension("o")
    }

    pub fn symbols(&self) -> Result<Vec<Symbol>> {
        link::symbols(&self.object(), &self.toolchain.dialect)
    }

    pub fn is_fresh(&self) -> bool {
        self.declared.is_some()
    }

    pub fn build(&mut self) -> Result<()> {
        let path = self.file("guesses");
        let mut guesses: Guesses = cache::load(&path, "").unwrap_or_default();
        let mut reading = self.read_while_compiling(&mut guesses)?;
        let mut verdicts = Confirmation::new(self, &reading).run()?;

        let found = self.instances(&reading)?;
        if found != guesses.instances {
            // Checks do not instantiate a kernel, so those of instances that are gone did no harm.
            guesses.instances = found;
            reading = self.read(&mut guesses)?;
            verdicts = Confirmation::new(self, &reading).run_after(&verdicts)?;
        }
        let Reading { mut decls, warnings, skeleton, .. } = reading;
        verdicts.apply(&mut decls);

        let symbols = self.symbols()?;
        decls.iter_mut().for_each(|decl| self.find_static_kernel(decl, &symbols));
        let declared = Declared { decls, warnings };
        self.save(skeleton)?;
        cache::save(&path, "", &guesses)?;
        cache::save(&self.file("declared"), &self.reading_key(), &declared)?;
        self.declared = Some(declared);
        Ok(())
    }

    /// After an edit that changed no declaration, nvcc starts at once, with the last build's
    /// checks. Its object is used only if the reading leads to the same checks.
    fn read_while_compiling(&mut self, guesses: &mut Guesses) -> Result<Reading> {
        let passes = self.toolchain.dialect.device_passes;
        let Some(checks) = self.recall() else { return self.read(guesses) };
        // nvcc's own threads gain more from a spare job.
        let Some(job) = jobs::beyond(passes.saturating_sub(1)) else {
            return self.read(guesses);
        };
        let (reading, run) = thread::scope(|scope| {
            let compiling = scope.spawn(|| self.run_for_object(&checks));
            let reading = self.read(guesses);
            drop(job);
            (reading, compiling.join().unwrap_or_else(|panic| panic::resume_unwind(panic)))
        });
        self.take_in(&checks, run?)?;
        reading
    }

    /// The instances of kernel templates in the present object.
    fn instances(&self, reading: &Reading) -> Result<Vec<InstanceSymbol>> {
        if reading.templates.is_empty() {
            return Ok(Vec::new());
        }
        let dialect = &self.toolchain.dialect;
        let kernels = link::kernels_of_each_pass(&self.object(), dialect)?;
        Ok(link::instances(&self.symbols()?, &kernels, &reading.templates))
    }

    /// A kernel that is private to its file must be in that file's object, where it may have
    /// another symbol than libclang gave it.
    fn find_static_kernel(&self, decl: &mut Decl, symbols: &[Symbol]) {
        let (Kind::Kernel(kernel), Linkage::Internal) = (&mut decl.kind, decl.linkage) else {
            return;
        };
        let wanted = link::without_file_marks(&kernel.symbol);
        let is_it = |symbol: &&Symbol| {
            symbol.is_defined() && link::without_file_marks(&symbol.name) == wanted
        };
        match symbols.iter().find(is_it) {
            Some(symbol) => kernel.symbol.clone_from(&symbol.name),
            None => decl.leave_out(Reason::new(
                format!("it is not among the symbols of {}", self.input.path().display()),
                "define it there, or launch it from a C++ function",
            )),
        }
    }

    pub fn into_product(self) -> Result<Product<'a>> {
        let symbols = self.symbols()?;
        let path = self.object();
        let Declared { decls, mut warnings } = self.declared.expect("it is fresh or was built");
        let exported = decls.iter().flat_map(Decl::symbols).collect();
        let object = Object { path, symbols, exported, tag: self.id.to_string() };
        let compiled = self.compiled.expect("it has declarations");
        warnings.extend(compiled.warnings);
        Ok(Product {
            input: self.input,
            toolchain: self.toolchain,
            id: self.id,
            decls,
            object,
            inputs: compiled.inputs,
            warnings,
        })
    }
}
