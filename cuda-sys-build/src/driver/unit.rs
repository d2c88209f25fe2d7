//! One file's way through the steps: read it, write its checks, and have nvcc compile both.

use nanoserde::{DeBin, SerBin};

use super::compiler::Compiler;
use super::confirm::Confirmation;
use super::input::Input;
use super::project::Project;
use super::toolchain::Toolchain;
use crate::cache::{self, Inputs};
use crate::error::Result;
use crate::link::{self, Object, Symbol};
use crate::model::{Decl, InstanceSymbol, Kind, Linkage, Reason, UnitId, fingerprint};
use crate::read::{Parser, Questions, Reading, Request, Scope};
use crate::resolve;
use crate::system::{self, digest, from_cargo, shell_safe, version_of};

pub struct Unit<'a, 't> {
    project: &'a Project<'a>,
    pub toolchain: &'t Toolchain,
    pub input: Input<'a>,
    id: UnitId,
    /// The text that includes the user's file.
    includes: String,
    compiler: Compiler<'t>,
    /// `None` until the file is known to be read as it is now.
    declared: Option<Declared>,
}

/// A file's declarations, after nvcc has had its say.
#[derive(SerBin, DeBin)]
struct Declared {
    decls: Vec<Decl>,
    warnings: Vec<String>,
}

/// What the last build found. Most edits change none of it, which saves a parse and a run of nvcc.
#[derive(Default, SerBin, DeBin)]
struct Guesses {
    questions: Questions,
    instances: Vec<InstanceSymbol>,
}

/// What the later steps need of a file.
pub struct Product<'a> {
    pub input: Input<'a>,
    pub id: UnitId,
    pub decls: Vec<Decl>,
    pub object: Object,
    pub inputs: Inputs,
    pub warnings: Vec<String>,
}

impl<'a: 't, 't> Unit<'a, 't> {
    pub fn new(
        project: &'a Project<'a>,
        input: Input<'a>,
        toolchain: &'t Toolchain,
    ) -> Result<Self> {
        let file = (input.path(), input.options(), input.manner());
        let id = UnitId(fingerprint((from_cargo("CARGO_PKG_NAME"), project.name, file)));
        let includes =
            format!("#include \"{}\"\n{}", shell_safe(&project.prelude)?, input.includes()?);
        // nvcc derives the names of a file's private symbols from this name.
        let name = format!("cuda_sys_{id}.{}", input.language().extension());
        let wrapper = project.scratch.join(id.to_string()).join(name);
        let compiler = Compiler::new(project, toolchain, input, wrapper, &includes);
        let mut unit = Self { project, toolchain, input, id, includes, compiler, declared: None };
        if unit.compiler.compiled().is_some() {
            unit.declared = cache::load(&unit.compiler.file("declared"), &unit.reading_key());
        }
        Ok(unit)
    }

    fn scope(&self) -> Scope<'a> {
        match self.input {
            Input::Source(..) => Scope::Source,
            Input::File(_) => Scope::Headers(&self.project.headers),
            Input::Binding(binding) => Scope::Library(&binding.prefix),
        }
    }

    /// Stands for how the file is read. A change here alone runs nvcc only if the checks change.
    fn reading_key(&self) -> String {
        let Project { script_version, wishes, .. } = self.project;
        let libclang = (system::variable("LIBCLANG_PATH"), &self.toolchain.dialect.clang_args);
        digest((
            script_version,
            wishes,
            libclang,
            self.scope(),
            version_of(&self.compiler.object()),
        ))
    }

    pub fn is_fresh(&self) -> bool {
        self.declared.is_some()
    }

    pub fn build(&mut self, parser: &Parser) -> Result<()> {
        let path = self.compiler.file("guesses");
        let mut guesses: Guesses = cache::load(&path, "").unwrap_or_default();
        let mut reading = self.read(parser, &mut guesses)?;
        Confirmation::new(&mut self.compiler, &reading).run()?.apply(&mut reading.decls);

        let mut symbols = self.compiler.symbols()?;
        let found = link::instances(&symbols, &reading.templates);
        if found != guesses.instances {
            // Checks do not instantiate a kernel, so those of instances that are gone did no harm.
            let are_confirmed = found.iter().all(|instance| guesses.instances.contains(instance));
            guesses.instances = found;
            reading = self.read(parser, &mut guesses)?;
            let confirmation = Confirmation::new(&mut self.compiler, &reading);
            let verdicts =
                if are_confirmed { confirmation.verdicts()? } else { confirmation.run()? };
            verdicts.apply(&mut reading.decls);
            symbols = self.compiler.symbols()?;
        }
        let Reading { mut decls, warnings, mistake, .. } = reading;
        mistake.map_or(Ok(()), Err)?;

        decls.iter_mut().for_each(|decl| self.find_static_kernel(decl, &symbols));
        let declared = Declared { decls, warnings };
        self.compiler.save()?;
        cache::save(&path, "", &guesses)?;
        cache::save(&self.compiler.file("declared"), &self.reading_key(), &declared)?;
        self.declared = Some(declared);
        Ok(())
    }

    fn read(&self, parser: &Parser, guesses: &mut Guesses) -> Result<Reading> {
        let project = self.project;
        let request = Request {
            unit: self.id,
            scope: self.scope(),
            is_c: self.toolchain.dialect.is_c,
            is_relocatable: self.toolchain.dialect.is_relocatable(),
            instances: &guesses.instances,
            wishes: &project.wishes,
            library: &project.suffix,
            runtime_names: &project.runtime_names,
            toolkit: &project.toolkit_folders,
            scratch: &project.scratch,
        };
        let mut reading = parser.read(&self.includes, &request, &mut guesses.questions)?;
        resolve::file(&mut reading.decls, self.input.style(), &project.runtime_names);
        Ok(reading)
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
                format!("define it, or export it with `CUDA_SYS_KERNEL(name, {})`", decl.name),
            )),
        }
    }

    pub fn into_product(self) -> Result<Product<'a>> {
        let symbols = self.compiler.symbols()?;
        let Declared { decls, mut warnings } = self.declared.expect("it is fresh or was built");
        let exported = decls.iter().flat_map(Decl::symbols).collect();
        let object =
            Object { path: self.compiler.object(), symbols, exported, tag: self.id.to_string() };
        let compiled = self.compiler.compiled().expect("it has declarations");
        warnings.extend_from_slice(&compiled.warnings);
        Ok(Product {
            input: self.input,
            id: self.id,
            decls,
            object,
            inputs: compiled.inputs.clone(),
            warnings,
        })
    }
}
