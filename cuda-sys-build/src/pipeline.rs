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
use crate::libraries::Binding;
use crate::link::{self, Renaming};
use crate::model::Item;
use crate::read::{self, Clang, Parser, Scope};
use crate::stamp::version_of;
use crate::system::{self, digest, from_cargo};
use crate::toolkit::Toolkit;
use crate::unit::{Product, Unit};
use crate::{Build, jobs, write};

/// What `use cuda_sys::*` brings beside the generated names.
const WRITTEN_NAMES: [&str; 7] =
    ["Texel", "KernelParam", "per_thread", "cuda_fp16", "cuda_bf16", "cuda_fp8", "cuda_complex"];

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
    pub bindings: Vec<Binding>,
    pub runtime_names: HashSet<String>,
    pub reading_key: String,
}

pub fn run(build: &Build, name: &str, toolkit: &Toolkit) -> Result<()> {
    let library = Library::new(build, name, toolkit)?;
    // The libraries come first, so that a type which a source uses too has their form.
    let mut files: Vec<(&Path, Scope, &str)> = Vec::new();
    files.extend(
        library
            .bindings
            .iter()
            .map(|binding| (binding.header.as_ref(), Scope::Library(binding), "cpp")),
    );
    let mut seen = HashSet::new();
    for (paths, scope) in [(&build.sources, Scope::Source), (&build.files, Scope::Headers)] {
        for path in paths.iter().filter(|path| seen.insert(path.canonicalize().ok())) {
            shell_safe(path)?;
            // As with plain nvcc, the host compiler alone compiles C++.
            let is_cpp =
                ["cpp", "cc", "cxx"].iter().any(|known| path.extension() == Some(known.as_ref()));
            files.push((
                path,
                scope,
                if is_cpp && matches!(scope, Scope::Source) { "cpp" } else { "cu" },
            ));
        }
    }
    let mut dialects = BTreeMap::new();
    for extension in BTreeSet::from_iter(files.iter().map(|(.., extension)| *extension)) {
        dialects.insert(
            extension,
            Dialect::of(extension, &library.nvcc, library.toolkit, &library.scratch)?,
        );
    }

    let unit = |&(path, scope, extension)| {
        Unit::new(&library, path, scope, extension, &dialects[extension])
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
        let headers = real(&build.headers)?;
        let known = build.libraries.iter().map(|name| Binding::from_table(name, toolkit));
        let others = build
            .other_libraries
            .iter()
            .map(|(header, library)| Binding::other(header, library, toolkit));
        let mut bindings = known.chain(others).collect::<Result<Vec<Binding>>>()?;
        let mut seen = HashSet::new();
        bindings.retain(|binding| seen.insert(binding.header.clone()));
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
            reading_key: digest((script, &headers, &requested, system::variable("LIBCLANG_PATH"))),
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
            bindings,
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
    let mut links = link::archive(library, renamed)?;
    let items: Vec<&[Item]> = files.iter().map(|(_, items)| &items[..]).collect();
    for name in link::link_shared(library, dialect, &items)? {
        links += &format!(" #[link(name = {name:?})]");
    }

    let files: Vec<_> = files.iter().map(|(name, items)| (name.as_str(), &items[..])).collect();
    let items = write::merge(&files, &renaming.duplicates);
    let symbol = |file: usize, symbol: &str| renaming.name(file, symbol);
    let code = write::rust(library.name, &items, &links, &library.runtime_names, symbol);
    system::write(&library.out.join(format!("{}.rs", library.name)), &code)?;

    inputs.iter().for_each(|input| system::watch(input.as_ref()));
    system::warn(&warnings);
    Ok(())
}
