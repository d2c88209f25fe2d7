//! Makes one library and one Rust file of the files' products.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::path::PathBuf;

use super::project::Project;
use super::toolchain::Toolchain;
use super::unit::Product;
use super::{external, wishes};
use crate::error::Result;
use crate::link::{self, External, Object, Renaming, SupportObject, Target};
use crate::model::{LinkAttribute, UnitId};
use crate::write::rust::Linking;
use crate::{jobs, resolve, system, write};

pub fn link_and_declare(project: &Project, mut products: Vec<Product>) -> Result<()> {
    let toolchains: Vec<&Toolchain> = products.iter().map(|product| product.toolchain).collect();
    let Project { name, toolkit, out, scratch, suffix, runtime_names, .. } = project;
    let Toolchain { nvcc, dialect, .. } = for_linking(&toolchains);
    let target = Target { name, suffix, out, scratch, toolkit, nvcc, dialect };

    watch_and_warn(name, &products);
    let external = external::link(project, &target, &mut products)?;
    let units: HashMap<UnitId, usize> =
        products.iter().enumerate().map(|(at, it)| (it.id, at)).collect();
    let start_up = start_up_objects(&toolchains);

    let (objects, files): (Vec<Object>, Vec<resolve::FileDecls>) =
        products.into_iter().map(split).unzip();
    let library = resolve::library(files, &link::duplicates(&objects), runtime_names);
    wishes::check_library(&project.wishes, &library)?;

    let guards = write::cpp::guards(&library.decls);
    let objects = Objects::new(
        &target,
        objects,
        project.library_headers.len(),
        &external,
        guards.as_deref(),
    )?;
    let renaming = Renaming::new(&objects.all, &target, objects.program.start)?;
    let archive = objects.archive(&target, &renaming, start_up)?;
    external.tell_cargo(&target)?;
    let libraries: Vec<LinkAttribute> =
        [archive].into_iter().chain(external.libraries).chain(link::cpp_runtime()).collect();

    let symbol = |unit: UnitId, symbol: &str| renaming.name(units[&unit], symbol);
    let code =
        write::rust::file(name, &library, &Linking { libraries: &libraries, symbol: &symbol });
    system::write(&out.join(format!("{name}.rs")), &code)
}

/// The device link needs the flags of a file that has relocatable code. For the rest, any will do.
fn for_linking<'a>(toolchains: &[&'a Toolchain]) -> &'a Toolchain {
    toolchains.iter().find(|it| it.dialect.is_relocatable()).unwrap_or(&toolchains[0])
}

/// The compiler links such an object for a flag of the whole program, but not for one file's.
fn start_up_objects(toolchains: &[&Toolchain]) -> Vec<PathBuf> {
    let all_have =
        |path: &&String| toolchains.iter().all(|it| it.dialect.link_plan.start_up.contains(path));
    toolchains[0].dialect.link_plan.start_up.iter().filter(all_have).map(PathBuf::from).collect()
}

fn split(product: Product) -> (Object, resolve::FileDecls) {
    let name = product.input.path().display().to_string();
    (product.object, resolve::FileDecls { name, decls: product.decls })
}

fn watch_and_warn(library: &str, products: &[Product]) {
    let inputs = products.iter().flat_map(|product| product.inputs.paths());
    let inputs: BTreeSet<OsString> = inputs.map(|path| path.as_os_str().to_owned()).collect();
    inputs.iter().for_each(|input| system::watch(input.as_ref()));
    products.iter().for_each(|product| system::warn(&product.warnings));
    let files = products.iter().map(|product| (product.input.path(), &product.object.symbols[..]));
    system::warn(&link::split_variables(library, files));
}

/// The objects of a library.
struct Objects {
    /// Those of the bindings, those of the `program`, and then what these two need.
    all: Vec<Object>,
    /// The user's files, in their order, and our own code that runs with them.
    program: std::ops::Range<usize>,
}

impl Objects {
    /// `all` are those of the products, of which the first `bindings` are no files of the user's.
    fn new(
        target: &Target,
        mut all: Vec<Object>,
        bindings: usize,
        external: &External,
        guards: Option<&str>,
    ) -> Result<Self> {
        let mut needed = Vec::new();
        if target.dialect.is_relocatable() {
            needed.extend(link::device_link(target, &all)?);
        }
        if let Some(text) = guards {
            needed.push(SupportObject::Guards(text).object(target)?);
        }
        if guards.is_some() || SupportObject::Escaped.is_needed(target, &all) {
            needed.push(SupportObject::Escaped.object(target)?);
        }
        for support in
            [SupportObject::Main, SupportObject::NvrtcBuiltins(&external.needs.nvrtc_builtins())]
        {
            if support.is_needed(target, &all) {
                all.push(support.object(target)?);
            }
        }
        let program = bindings..all.len();
        all.extend(needed);
        Ok(Self { all, program })
    }

    /// `start_up` are objects of the compiler's own that belong to the program.
    fn archive(
        &self,
        target: &Target,
        renaming: &Renaming,
        start_up: Vec<PathBuf>,
    ) -> Result<LinkAttribute> {
        let mut members =
            jobs::map((0..self.all.len()).collect(), |at| renaming.apply(at, target.dialect))?;
        let anchor = if self.program.is_empty() { None } else { renaming.anchor() };
        if anchor.is_some() {
            let files = start_up.into_iter().chain(members.drain(self.program.clone())).collect();
            members.insert(self.program.start, link::combine(target, files)?);
        }
        let name = link::archive(target, members)?;
        Ok(LinkAttribute::Archive { name, anchor })
    }
}
