//! From a `Build` to a static library and its Rust declarations. This calls the steps in order.
//!
//! | Step | From | To |
//! |---|---|---|
//! | `read` | a file, through libclang | its declarations, as the types of `model` |
//! | `resolve::file` | those | the same, with how Rust will see each |
//! | `write::cpp` | those | C++ that includes the user's file and asserts each fact |
//! | `nvcc` | that | an object. What nvcc refutes is left out |
//! | `resolve::library` | all files' declarations | one list, with names and layouts |
//! | `link` | all objects | an archive whose symbols cannot meet another library's |
//! | `write::rust` | the list and those symbols | the file that the crate includes |
//!
//! A `Unit` takes one `Input` through the first four, unless nothing that it depends on has changed,
//! and leaves a `Product`. `finish` takes all the products through the rest.
//!
//! No step uses the driver. They share `model`, and the plumbing beside this module. The only step that
//! uses another is `link`, which has `nvcc` run the compilers.

mod confirm;
mod external;
mod finish;
mod input;
mod mistakes;
mod objections;
mod project;
mod toolchain;
mod unit;
mod wishes;

use std::collections::{HashMap, hash_map::Entry};

use self::input::Input;
use self::project::Project;
use self::toolchain::Toolchain;
use self::unit::{Product, Unit};
use crate::error::Result;
use crate::jobs;
use crate::settings::Settings;
use crate::toolkit::Toolkit;

/// By `Toolchain::name`.
type Toolchains = HashMap<String, Toolchain>;

pub fn run(settings: &Settings, name: &str) -> Result<()> {
    let toolkit = Toolkit::from_metadata()?;
    mistakes::check_settings(settings, name)?;
    let project = Project::new(settings, name, &toolkit)?;
    let inputs = inputs(&project);
    let toolchains = toolchains(&project, &inputs)?;
    let products = build(&project, &inputs, &toolchains)?;
    mistakes::check_headers(&project, &products)?;
    wishes::check_files(&project.wishes, &products)?;
    finish::link_and_declare(&project, products)?;
    crate::cargo::print_all();
    toolkit.print_cfgs();
    Ok(())
}

/// The libraries come first, so that a type which a source uses too has their form.
///
/// A file keeps its first place. If it is given with flags of its own, it is compiled once for each
/// set of those, and not without them too.
fn inputs<'a>(project: &'a Project) -> Vec<Input<'a>> {
    let Settings { sources, files, .. } = &project.settings;
    let sources = sources.iter().map(Input::Source);
    let (mut own, mut places) = (Vec::<Vec<Input>>::new(), HashMap::new());
    for input in sources.chain(files.iter().map(|path| Input::File(path))) {
        let at = *places.entry(input.path().canonicalize().ok()).or_insert(own.len());
        own.resize_with(own.len().max(at + 1), Vec::new);
        if input.has_options() {
            own[at].retain(|earlier| earlier.has_options() && earlier.options() != input.options());
        }
        if input.has_options() || own[at].is_empty() {
            own[at].push(input);
        }
    }
    project.library_headers.iter().map(Input::Libraries).chain(own.into_iter().flatten()).collect()
}

fn toolchains(project: &Project, inputs: &[Input]) -> Result<Toolchains> {
    let mut toolchains = Toolchains::new();
    for input in inputs {
        if let Entry::Vacant(entry) = toolchains.entry(Toolchain::name(input)) {
            entry.insert(Toolchain::new(project, input)?);
        }
    }
    Ok(toolchains)
}

/// Builds the files that have changed, in parallel.
fn build<'a>(
    project: &'a Project,
    inputs: &[Input<'a>],
    toolchains: &'a Toolchains,
) -> Result<Vec<Product<'a>>> {
    let mut units = Vec::new();
    for input in inputs {
        units.push(Unit::new(project, *input, &toolchains[&Toolchain::name(input)])?);
    }
    let stale: Vec<&mut Unit> = units.iter_mut().filter(|unit| !unit.is_fresh()).collect();
    jobs::map(stale, Unit::build)?;
    units.into_iter().map(Unit::into_product).collect()
}
