//! Makes one library and one Rust file of the files' products.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::project::Project;
use super::toolchain::Toolchain;
use super::unit::Product;
use super::{external, wishes};
use crate::error::{Error, Result};
use crate::link::conflicts::{self, FileSymbols};
use crate::link::{self, External, Object, Renaming, SupportObject, Target};
use crate::model::{Entity, Library, LinkAttribute, UnitId};
use crate::write::rust::{Linking, Probe};
use crate::{jobs, resolve, system, write};

pub fn link_and_declare(project: &Project, mut products: Vec<Product>) -> Result<()> {
    let toolchains: Vec<&Toolchain> = products.iter().map(|product| product.toolchain).collect();
    let Project { name, toolkit, out, scratch, suffix, runtime_names, .. } = project;
    let Toolchain { nvcc, dialect, .. } = for_linking(&toolchains);
    let target = Target { name, suffix, out, scratch, toolkit, nvcc, dialect };

    watch_and_warn(project, &products);
    check_symbols(name, &products)?;
    let external = external::link(project, &target, &mut products)?;
    let units: HashMap<UnitId, usize> =
        products.iter().enumerate().map(|(at, it)| (it.id, at)).collect();
    let start_up = start_up_objects(&toolchains);

    let (objects, files): (Vec<Object>, Vec<resolve::FileDecls>) =
        products.into_iter().map(split).unzip();
    let library = resolve::library(files, runtime_names);
    wishes::check_library(&project.wishes, &library)?;

    let probes = probes(project, &target, &library)?;
    let guards = write::cpp::guards(&library.decls);
    let objects = Objects::new(
        &target,
        objects,
        project.library_headers.len(),
        &external,
        guards.as_deref(),
    )?;
    let renaming = Renaming::new(&objects.all, &target)?;
    let archive = objects.archive(&target, &renaming, start_up)?;
    external.tell_cargo();
    if toolchains.iter().any(|it| it.dialect.link_plan.exports_symbols) {
        link::export(&target, &renaming.aliased())?;
    }
    let libraries: Vec<LinkAttribute> =
        [archive].into_iter().chain(external.libraries).chain(link::cpp_runtime()).collect();

    let symbol = |unit: UnitId, symbol: &str| renaming.name(units[&unit], symbol);
    let code = write::rust::file(
        name,
        &library,
        &Linking { libraries: &libraries, probes: &probes, symbol: &symbol },
    );
    system::write(&out.join(format!("{name}.rs")), &code)
}

/// The functions such as `has_cublas`.
fn probes(project: &Project, target: &Target, library: &Library) -> Result<Vec<Probe>> {
    let mut probes = Vec::new();
    for &name in &project.optional {
        if let Some(decl) = library.decls.iter().find(|decl| decl.name == format!("has_{name}")) {
            return Err(Error::new(
                format!("`optional_library` gives Rust `has_{name}`, and so does {}", decl.place),
                "rename that declaration",
            ));
        }
        probes.push(Probe { library: name, symbol: link::lazy::has_symbol(target, name) });
    }
    Ok(probes)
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

fn watch_and_warn(project: &Project, products: &[Product]) {
    let files = products.iter().flat_map(|product| product.inputs.paths());
    let folders = products.iter().flat_map(|product| product.inputs.folders());
    let folders: BTreeSet<&Path> = folders.collect();
    let folders = folders.into_iter().filter(|folder| can_be_watched(folder, &project.out));
    let paths: BTreeSet<&OsStr> = files.chain(folders).map(Path::as_os_str).collect();
    paths.into_iter().for_each(|path| system::watch(path.as_ref()));
    products.iter().for_each(|product| system::warn(&product.warnings));
}

/// Cargo watches all that a folder holds. It must not see what it writes itself, or each edit of Rust.
fn can_be_watched(folder: &Path, out: &Path) -> bool {
    let (Ok(folder), Ok(out)) = (folder.canonicalize(), out.canonicalize()) else { return false };
    let is_rust = |name: &OsStr| name == "Cargo.toml" || name.as_encoded_bytes().ends_with(b".rs");
    let holds_rust =
        folder.read_dir().into_iter().flatten().flatten().any(|it| is_rust(&it.file_name()));
    let holds_crate = std::env::current_dir().is_ok_and(|own| own.starts_with(&folder));
    !holds_rust && !holds_crate && !out.starts_with(&folder) && !folder.starts_with(&out)
}

fn check_symbols(library: &str, products: &[Product]) -> Result<()> {
    let files: Vec<FileSymbols> =
        products.iter().map(|it| (it.input.path(), &it.object.symbols[..])).collect();
    let ports = products.iter().flat_map(|it| &it.decls).filter(|it| it.id.entity == Entity::Port);
    let options = products.iter().flat_map(|it| &it.toolchain.dialect.link_plan.options);
    conflicts::check_one_definition(&files, &Vec::from_iter(ports.map(|decl| &*decl.name)))?;
    conflicts::check_wrapping(&Vec::from_iter(options.map(String::as_str)), &files)?;
    conflicts::check_split_variables(library, &files)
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
        if all.len() > bindings && SupportObject::Hooks.is_needed(target, &all) {
            all.push(SupportObject::Hooks.object(target)?);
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
        mut start_up: Vec<PathBuf>,
    ) -> Result<LinkAttribute> {
        let mut members =
            jobs::map((0..self.all.len()).collect(), |at| renaming.apply(at, target.dialect))?;
        let anchor = renaming.anchor();
        if anchor.is_some() {
            let ambiguous = conflicts::ambiguous_names(target.name, &renaming.aliased());
            if !ambiguous.is_empty() {
                start_up.push(SupportObject::Ambiguous(&ambiguous).object(target)?.path);
            }
            let files = start_up.into_iter().chain(members.drain(self.program.clone())).collect();
            members.insert(self.program.start, link::combine(target, files)?);
        }
        let name = link::archive(target, members)?;
        Ok(LinkAttribute::Archive { name, anchor })
    }
}
