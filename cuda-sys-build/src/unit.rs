//! One file's way through the pipeline: read it, write its checks, and have nvcc compile both.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::compile::{Dialect, shell_safe};
use crate::confirm::Confirmation;
use crate::error::{self, Result};
use crate::link::{Object, Symbol};
use crate::model::{Item, Reason};
use crate::pipeline::Library;
use crate::read::{Instance, Parser, Reading, Request, Scope};
use crate::stamp::{Stamp, version_of};
use crate::system::{self, digest};

pub struct Unit<'a> {
    pub library: &'a Library<'a>,
    pub dialect: &'a Dialect,
    /// As the user wrote it.
    pub name: String,
    pub scope: Scope<'a>,
    pub tag: String,
    /// The text that includes the user's file.
    includes: String,
    /// The generated file that nvcc is given. The unit's other files lie beside it.
    pub wrapper: PathBuf,
    /// Stands for how the file is compiled.
    pub key: String,
    /// From the last build.
    stamp: Stamp,
    is_compiled: bool,
}

/// What the rest of the pipeline needs of a file.
pub struct Product {
    pub name: String,
    pub items: Vec<Item>,
    pub object: Object,
    pub inputs: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

impl<'a> Unit<'a> {
    pub fn new(
        library: &'a Library<'a>,
        path: &Path,
        scope: Scope<'a>,
        extension: &str,
        dialect: &'a Dialect,
    ) -> Result<Self> {
        let absolute = std::path::absolute(path).map_err(error::io(path))?;
        let tag = digest((system::from_cargo("CARGO_PKG_NAME"), library.name, path));
        // nvcc derives the names of a file's private symbols from this name.
        let wrapper = library.scratch.join(&tag).join(format!("cuda_sys_{tag}.{extension}"));
        let file = match scope {
            Scope::Library(binding) => format!("<{}>", binding.header),
            _ => format!("\"{}\"", shell_safe(&absolute)?),
        };
        let includes = format!("#include \"{}\"\n#include {file}\n", shell_safe(&library.prelude)?);
        let key = digest((&dialect.key, &includes));
        let stamp = Stamp::load(&wrapper.with_file_name("stamp"));
        let is_compiled = stamp.is_fresh(&key)
            && stamp.list("object") == [version_of(&wrapper.with_extension("o"))];
        let name = path.display().to_string();
        Ok(Self { library, dialect, name, scope, tag, includes, wrapper, key, stamp, is_compiled })
    }

    /// Stands for how the file is read. A change here alone runs nvcc only if the checks change.
    fn reading_key(&self) -> String {
        digest((&self.library.reading_key, &self.dialect.clang_args, self.scope))
    }

    pub fn is_fresh(&self) -> bool {
        self.is_compiled && self.stamp.list("reading") == [self.reading_key()]
    }

    pub fn product(self) -> Product {
        let items: Vec<Item> = self.stamp.rows("item").map(Item::from_row).collect();
        let object = Object {
            path: self.wrapper.with_extension("o"),
            symbols: self.stamp.rows("symbol").filter_map(Symbol::from_row).collect(),
            exported: items.iter().flat_map(Item::symbols).map(str::to_owned).collect(),
            tag: self.tag,
        };
        let (inputs, warnings) = (self.stamp.inputs().collect(), self.stamp.list("warning"));
        Product { name: self.name, items, object, inputs, warnings }
    }

    pub fn build(&mut self, parser: &Parser) -> Result<()> {
        let stamp_path = self.wrapper.with_file_name("stamp");
        system::create_folder(stamp_path.parent().expect("it is in the unit's folder"))?;
        system::write(
            &self.wrapper,
            &format!("{}#include \"cuda_sys_checks.h\"\n", self.includes),
        )?;
        let mut questions = BTreeSet::from_iter(self.stamp.list("question"));
        let row = |row: &[String]| Instance { symbol: row[0].clone(), demangled: row[1].clone() };
        let mut instances: Vec<Instance> = self.stamp.rows("instance").map(row).collect();

        let mut confirmation = Confirmation::new(self, self.is_compiled.then_some(&self.stamp));
        let mut reading = self.read(parser, &instances, &mut questions)?;
        confirmation.run(&mut reading)?;
        let found = confirmation.instances(&reading.templates)?;
        if found != instances {
            // Checks do not instantiate a kernel, so those of instances that are gone did no harm.
            let is_confirmed = found.iter().all(|instance| instances.contains(instance));
            instances = found;
            reading = self.read(parser, &instances, &mut questions)?;
            if is_confirmed {
                confirmation.apply(&mut reading)
            } else {
                confirmation.run(&mut reading)?
            }
        }
        if let Some(mistake) = reading.mistake {
            return Err(mistake);
        }

        let mut stamp = confirmation.stamp();
        for item in &mut reading.items {
            self.find_static_kernel(item, &confirmation.symbols);
            stamp.add("item", item.to_row());
        }
        instances
            .into_iter()
            .for_each(|instance| stamp.add("instance", [instance.symbol, instance.demangled]));
        stamp.add("question", questions);
        stamp.add("reading", [self.reading_key()]);
        stamp.save(&stamp_path)?;
        self.stamp = stamp;
        Ok(())
    }

    fn read(
        &self,
        parser: &Parser,
        instances: &[Instance],
        questions: &mut BTreeSet<String>,
    ) -> Result<Reading> {
        let library = self.library;
        let request = Request {
            scope: self.scope,
            headers: &library.headers,

            is_relocatable: self.dialect.is_relocatable,
            instances,
            requested: &library.requested,
            runtime_names: &library.runtime_names,
            toolkit: &library.toolkit_folders,
            scratch: &library.scratch,
            tag: &self.tag,
        };
        parser.read(&self.includes, &request, questions)
    }

    /// A kernel that is private to its file must be in that file's object. nvcc names an unnamed
    /// namespace after the file, where libclang calls each the same.
    fn find_static_kernel(&self, item: &mut Item, symbols: &[Symbol]) {
        if !item.is_static_kernel || item.left_out.is_some() {
            return;
        }
        let wanted = without_file_marks(&item.symbol);
        match symbols
            .iter()
            .find(|symbol| symbol.is_defined() && without_file_marks(&symbol.name) == wanted)
        {
            Some(symbol) => {
                item.rust =
                    item.rust.replace(&format!("@{}", item.symbol), &format!("@{}", symbol.name))
            }
            None => {
                let help =
                    format!("define it, or export it with `CUDA_SYS_KERNEL(name, {})`", item.label);
                item.left_out = Some(Reason::new(
                    format!("it is not among the symbols of {}", self.name),
                    help,
                ));
            }
        }
    }
}

/// A mangled name without its unnamed namespaces' names, or the `L` of `static` after one.
fn without_file_marks(mut symbol: &str) -> String {
    let mut plain = String::new();
    while let Some(at) = symbol.find("_GLOBAL__N_") {
        // The namespace's length follows the name before it, which may end in a digit too.
        let digits = symbol[..at]
            .trim_end_matches(|c: char| c.is_ascii_digit())
            .len()
            .max(at.saturating_sub(2));
        let Some(rest) =
            symbol[digits..at].parse().ok().and_then(|length: usize| symbol.get(at + length..))
        else {
            break;
        };
        plain += &symbol[..digits];
        plain += "()";
        symbol = rest.strip_prefix('L').unwrap_or(rest);
    }
    plain + symbol
}
