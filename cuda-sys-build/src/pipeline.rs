//! From a `Build` to a static library and its Rust declarations.
//!
//! | Step | Module | |
//! |---|---|---|
//! | read | `read` | libclang lists what a file declares, as the items of `model` |
//! | write | `write::cpp` | a file that includes the user's, and asserts each item's facts |
//! | compile | `compile`, `confirm` | nvcc compiles that; what it refutes is left out |
//! | archive | `link` | the objects, with symbols that cannot meet another library's |
//! | write | `write` | the Rust declarations of all files' items |
//!
//! `unit` takes one file through the first three, unless nothing that it depends on has changed.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use crate::compile::{Dialect, Nvcc, shell_safe};
use crate::error::{self, Error, Result};
use crate::link::{self, Renaming};
use crate::read::{self, Clang, Parser};
use crate::stamp::version_of;
use crate::system::{self, digest, from_cargo};
use crate::toolkit::Toolkit;
use crate::unit::{Product, Unit};
use crate::{Build, jobs, write};

/// What `use cuda_sys::*` brings beside the generated names.
const WRITTEN_NAMES: [&str; 3] = ["Texel", "KernelParam", "per_thread"];

/// What all of a library's files share.
pub struct Library<'a> {
    pub name: &'a str,
    pub toolkit: &'a Toolkit,
    pub nvcc: Nvcc,
    pub out: PathBuf,
    pub scratch: PathBuf,
    pub prelude: PathBuf,
    /// Differs for each library of each version of each crate.
    pub suffix: String,
    /// These are real paths.
    pub headers: Vec<PathBuf>,
    pub toolkit_folders: Vec<PathBuf>,
    pub requested: Vec<String>,
    pub like_bindgen: bool,
    pub runtime_names: HashSet<String>,
    pub reading_key: String,
}

pub fn run(build: &Build, name: &str, toolkit: &Toolkit) -> Result<()> {
    let library = Library::new(build, name, toolkit)?;
    let mut files: Vec<(&Path, bool, &str)> = Vec::new();
    let mut seen = HashSet::new();
    let all = build
        .sources
        .iter()
        .map(|path| (path, true))
        .chain(build.files.iter().map(|path| (path, false)));
    for (path, is_source) in all.filter(|(path, _)| seen.insert(path.canonicalize().ok())) {
        shell_safe(path)?;
        // As with plain nvcc, the host compiler alone compiles C++.
        let is_cpp = is_source
            && ["cpp", "cc", "cxx"].iter().any(|known| path.extension() == Some(known.as_ref()));
        files.push((path, is_source, if is_cpp { "cpp" } else { "cu" }));
    }
    let mut dialects = BTreeMap::new();
    for extension in BTreeSet::from_iter(files.iter().map(|(.., extension)| *extension)) {
        dialects.insert(
            extension,
            Dialect::of(extension, &library.nvcc, library.toolkit, &library.scratch)?,
        );
    }

    let unit = |&(path, is_source, extension)| {
        Unit::new(&library, path, is_source, extension, &dialects[extension])
    };
    let mut units = files.iter().map(unit).collect::<Result<Vec<Unit>>>()?;
    build_stale(&library, &mut units)?;
    let products: Vec<Product> = units.into_iter().map(Unit::product).collect();
    check_all_is_used(&library, &products)?;
    let is_relocatable = dialects.values().any(|dialect| dialect.is_relocatable);
    link_and_declare(
        &library,
        products,
        dialects.values().next_back().expect("there is a file"),
        is_relocatable,
    )
}

impl<'a> Library<'a> {
    fn new(build: &Build, name: &'a str, toolkit: &'a Toolkit) -> Result<Self> {
        let out = PathBuf::from(from_cargo("OUT_DIR"));
        let scratch = out.join(format!("{name}.objects"));
        let prelude = scratch.join("cuda_sys_prelude.h");
        system::create_folder(&scratch)?;
        system::write(&prelude, &write::cpp::prelude(&build.defines)?)?;

        let real = |paths: &[PathBuf]| -> Result<Vec<PathBuf>> {
            paths.iter().map(|path| path.canonicalize().map_err(error::io(path))).collect()
        };
        let (headers, like_bindgen) = (real(&build.headers)?, build.sources.is_empty());
        let requested = build
            .instances
            .iter()
            .map(|text| read::requested_instance(text))
            .collect::<Result<Vec<_>>>()?;
        let names = system::read(&toolkit.names)?;
        let script = std::env::current_exe().map(|path| version_of(&path)).ok();
        // Cargo names the folder above OUT_DIR after the package, its source and its features.
        let build_folder = out.parent().and_then(Path::file_name);
        Ok(Self {
            reading_key: digest((
                script,
                &headers,
                like_bindgen,
                &requested,
                system::variable("LIBCLANG_PATH"),
            )),
            suffix: format!(
                "cs{}",
                digest((
                    build_folder,
                    from_cargo("CARGO_PKG_NAME"),
                    from_cargo("CARGO_PKG_VERSION"),
                    name
                ))
            ),
            runtime_names: names.lines().chain(WRITTEN_NAMES).map(str::to_owned).collect(),
            toolkit_folders: real(&toolkit.include)?,
            nvcc: Nvcc::new(build, toolkit)?,
            name,
            toolkit,
            out,
            scratch,
            prelude,
            headers,
            requested,
            like_bindgen,
        })
    }
}

fn build_stale(library: &Library, units: &mut [Unit]) -> Result<()> {
    let stale: Vec<&mut Unit> = units.iter_mut().filter(|unit| !unit.is_fresh()).collect();
    if stale.is_empty() {
        return Ok(());
    }
    let clang = Clang::load()?;
    let mut parsers = BTreeMap::new();
    for dialect in stale.iter().map(|unit| unit.dialect) {
        if !parsers.contains_key(&dialect.key) {
            parsers.insert(
                &dialect.key,
                Parser::new(&clang, dialect, &library.scratch, &library.toolkit.root)?,
            );
        }
    }
    jobs::map(stale, |unit| unit.build(&parsers[&unit.dialect.key])).map(drop)
}

/// A header or an instance that no file has is a mistake in `build.rs`.
fn check_all_is_used(library: &Library, products: &[Product]) -> Result<()> {
    let inputs = || products.iter().flat_map(|product| &product.inputs);
    for header in &library.headers {
        // Resolving every system header's path would take longer than the rest of an idle build.
        let is_it = |input: &&PathBuf| input.canonicalize().is_ok_and(|real| real == *header);
        if !inputs()
            .filter(|input| input.file_name() == header.file_name())
            .chain(inputs())
            .any(|input| is_it(&input))
        {
            return Err(Error::new(
                format!("no `.cu` file includes {}", header.display()),
                "include the header in the `.cu` file, so that nvcc checks the declarations that Rust uses",
            ));
        }
    }
    for text in &library.requested {
        let key = format!("request {text}");
        let tries: Vec<_> = products
            .iter()
            .flat_map(|product| &product.items)
            .filter(|item| item.key == key)
            .collect();
        if tries.iter().all(|item| item.left_out.is_some()) {
            let why = tries.first().and_then(|item| item.left_out.as_ref());
            let cause =
                why.map_or("no source defines a kernel template of that name", |why| &why.cause);
            return Err(Error::new(
                format!("cannot instantiate `{text}`: {cause}"),
                "correct the `instance` line; it needs the template's namespaces, and its file given to `source`",
            ));
        }
    }
    Ok(())
}

fn link_and_declare(
    library: &Library,
    products: Vec<Product>,
    dialect: &Dialect,
    is_relocatable: bool,
) -> Result<()> {
    let (mut objects, mut files, mut inputs, mut warnings) =
        (Vec::new(), Vec::new(), BTreeSet::new(), Vec::new());
    for product in products {
        objects.push(product.object);
        files.push((product.name, product.items));
        inputs.extend(product.inputs.into_iter().map(PathBuf::into_os_string));
        warnings.extend(product.warnings);
    }
    if is_relocatable {
        let paths: Vec<PathBuf> = objects.iter().map(|object| object.path.clone()).collect();
        let (linked, more) = link::device_link(library, dialect, &paths)?;
        objects.extend(linked);
        warnings.extend(more);
    }
    let renaming = Renaming::new(&objects, &library.suffix);
    let renamed = jobs::map((0..objects.len()).collect(), |index| renaming.apply(index, dialect))?;
    let links = link::archive(library, renamed)?;

    let files: Vec<_> = files.iter().map(|(name, items)| (name.as_str(), &items[..])).collect();
    let items = write::merge(&files, &renaming.duplicates);
    let symbol = |file: usize, symbol: &str| renaming.name(file, symbol);
    let code = write::rust(
        library.name,
        &items,
        &links,
        &library.runtime_names,
        library.like_bindgen,
        symbol,
    );
    system::write(&library.out.join(format!("{}.rs", library.name)), &code)?;

    inputs.iter().for_each(|input| system::watch(input.as_ref()));
    system::warn(&warnings);
    Ok(())
}
