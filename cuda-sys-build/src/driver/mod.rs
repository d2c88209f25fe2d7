//! From a `Build` to a static library and its Rust declarations. This calls the steps in order.
//!
//! | Step | From | To |
//! |---|---|---|
//! | `read` | a file, through libclang | its declarations, as the types of `model` |
//! | `resolve::file` | those | the same, with how Rust will see each |
//! | `write::cpp` | those | C++ that includes the user's file and asserts each fact |
//! | `nvcc` | that | an object. What nvcc refutes is left out |
//! | `link` | all objects | an archive whose symbols cannot meet another library's |
//! | `resolve::library` | all files' declarations | one list, with names and layouts |
//! | `write::rust` | that | the file that the crate includes |
//!
//! `unit` takes one file through the first four, unless nothing that it depends on has changed.
//! Each step uses only the model and the plumbing beside this module, and none uses the driver.

mod compiler;
mod confirm;
mod finish;
mod input;
mod mistakes;
mod project;
mod unit;

use std::collections::{BTreeMap, HashSet, btree_map::Entry};

use self::input::Input;
use self::project::Project;
use self::unit::{Product, Unit};
use crate::error::Result;
use crate::jobs;
use crate::nvcc::{Dialect, Language};
use crate::read::{Clang, Parser};
use crate::settings::Settings;
use crate::toolkit::Toolkit;

type Dialects = BTreeMap<Language, Dialect>;

pub fn run(settings: &Settings, name: &str) -> Result<()> {
    let toolkit = Toolkit::from_metadata()?;
    mistakes::check_settings(settings, name)?;
    let project = Project::new(settings, name, &toolkit)?;
    let inputs = inputs(settings, &project);
    let mut dialects = Dialects::new();
    for input in &inputs {
        if let Entry::Vacant(entry) = dialects.entry(input.language()) {
            entry.insert(Dialect::of(input.language(), &project.nvcc, &toolkit, &project.scratch)?);
        }
    }

    let unit = |input| Unit::new(&project, input, &dialects[&Input::language(input)]);
    let units = inputs.into_iter().map(unit).collect::<Result<Vec<Unit>>>()?;
    let products = build(&project, units, &dialects)?;
    mistakes::check_all_is_used(&project, &products)?;
    // CUDA's, if there is a CUDA file.
    let dialect = dialects.values().next_back().expect("there is a file");
    finish::link_and_declare(&project, products, dialect)?;
    toolkit.print_cfgs();
    Ok(())
}

/// The libraries come first, so that a type which a source uses too has their form.
fn inputs<'a>(settings: &'a Settings, project: &'a Project) -> Vec<Input<'a>> {
    let mut seen = HashSet::new();
    let mut is_new = |path: &&std::path::PathBuf| seen.insert(path.canonicalize().ok());
    let mut inputs: Vec<Input> = project.bindings.iter().map(Input::Binding).collect();
    inputs.extend(settings.sources.iter().filter(&mut is_new).map(|path| Input::Source(path)));
    inputs.extend(settings.files.iter().filter(&mut is_new).map(|path| Input::File(path)));
    inputs
}

/// libclang is loaded only if a file has to be read.
fn build<'a>(
    project: &Project,
    mut units: Vec<Unit<'a>>,
    dialects: &Dialects,
) -> Result<Vec<Product<'a>>> {
    let stale: Vec<&mut Unit> = units.iter_mut().filter(|unit| !unit.is_fresh()).collect();
    if !stale.is_empty() {
        let (clang, mut parsers) = (Clang::load()?, BTreeMap::new());
        for language in stale.iter().map(|unit| unit.input.language()) {
            if let Entry::Vacant(entry) = parsers.entry(language) {
                entry.insert(parser(&clang, &dialects[&language], project)?);
            }
        }
        jobs::map(stale, |unit| unit.build(&parsers[&unit.input.language()]))?;
    }
    units.into_iter().map(Unit::into_product).collect()
}

fn parser(clang: &Clang, dialect: &Dialect, project: &Project) -> Result<Parser> {
    let mut parser = Parser::new(clang, &dialect.clang_args);
    if dialect.is_cuda() {
        parser.add_cuda_headers(&project.scratch, &dialect.key, &project.toolkit.root)?;
    }
    parser.add_forced_includes(&dialect.forced_includes);
    Ok(parser)
}
