//! Makes one library and one Rust file of the files' products.

use std::collections::{BTreeSet, HashMap};

use super::project::Project;
use super::unit::Product;
use crate::error::Result;
use crate::link::{self, Object, Renaming, Target};
use crate::model::{Link, UnitId};
use crate::nvcc::Dialect;
use crate::write::rust::Linking;
use crate::{jobs, resolve, system, write};

pub fn link_and_declare(
    project: &Project,
    products: Vec<Product>,
    dialect: &Dialect,
) -> Result<()> {
    let Project { name, toolkit, nvcc, out, scratch, suffix, runtime_names, .. } = project;
    let target = Target { name, suffix, out, scratch, toolkit, nvcc, dialect };
    let inputs: BTreeSet<_> = products
        .iter()
        .flat_map(|it| it.inputs.paths())
        .map(|it| it.as_os_str().to_owned())
        .collect();
    let mut warnings: Vec<String> = products.iter().flat_map(|it| it.warnings.clone()).collect();
    let positions: HashMap<UnitId, usize> =
        products.iter().enumerate().map(|(at, it)| (it.id, at)).collect();
    let driver_api = driver_functions(&products);

    let (mut objects, files): (Vec<Object>, Vec<resolve::File>) =
        products.into_iter().map(split).unzip();
    if dialect.is_relocatable() {
        warnings.extend(link::device_link(&target, &mut objects)?);
    }
    let renaming = Renaming::new(&objects, suffix);
    let renamed = jobs::map((0..objects.len()).collect(), |at| renaming.apply(at, dialect))?;
    let mut libraries = vec![Link::Archive(link::archive(&target, renamed)?)];
    libraries.extend(link::cpp_runtime());
    libraries.extend(
        link::link_shared(&target, &project.bindings, &driver_api)?.into_iter().map(Link::Shared),
    );

    let library = resolve::library(files, &renaming.duplicates, runtime_names);
    let symbol = |unit: UnitId, symbol: &str| renaming.name(positions[&unit], symbol);
    let code =
        write::rust::file(name, &library, &Linking { libraries: &libraries, symbol: &symbol });
    system::write(&out.join(format!("{name}.rs")), &code)?;

    inputs.iter().for_each(|input| system::watch(input.as_ref()));
    system::warn(&warnings);
    Ok(())
}

fn split(product: Product) -> (Object, resolve::File) {
    let name = product.input.path().display().to_string();
    (product.object, resolve::File { name, decls: product.decls })
}

fn driver_functions(products: &[Product]) -> BTreeSet<String> {
    let decls = products.iter().filter(|it| it.input.is_driver_api()).flat_map(|it| &it.decls);
    let functions = decls.filter_map(|decl| decl.function()).filter(|function| function.is_c);
    functions.map(|function| function.symbol.clone()).collect()
}
