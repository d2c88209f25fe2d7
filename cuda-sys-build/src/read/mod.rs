//! Has libclang list what a file declares, as items with the checks that nvcc must pass.

#![allow(non_upper_case_globals)]

mod bitfields;
mod clang;
mod constants;
mod defaults;
mod enums;
mod functions;
mod generics;
mod instance_names;
mod instances;
mod layout;
mod macros;
mod members;
mod names;
mod probes;
mod records;
mod session;
mod shared_types;
mod tags;
mod types;
mod variables;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use clang_sys::*;

pub use self::clang::Clang;
use self::clang::{Cursor, Place, Unit};
pub use self::instance_names::{Instance, requested_instance};
pub use self::names::words;
use self::probes::Probes;
pub use self::session::Parser;
use crate::error::Error;
use crate::libraries::Binding;
use crate::model::{Item, Kind, Rank, Reason};
use crate::system::digest;

/// What to read from one file.
pub struct Request<'a> {
    pub scope: Scope<'a>,
    pub headers: &'a [PathBuf],
    pub is_relocatable: bool,
    /// The instances that nvcc was seen to compile, and those that the user asks for.
    pub instances: &'a [Instance],
    pub requested: &'a [String],
    /// What `use cuda_sys::*` brings, and the folders that it is generated from.
    pub runtime_names: &'a HashSet<String>,
    pub toolkit: &'a [PathBuf],
    /// The folder of the generated files.
    pub scratch: &'a Path,
    /// Keeps this file's generated symbols apart from those of other files.
    pub tag: &'a str,
}

/// Whose declarations Rust gets.
#[derive(Clone, Copy, Debug, Hash)]
pub enum Scope<'a> {
    /// Those of the listed headers.
    Headers,
    /// Those of all the user's files.
    Source,
    Library(&'a Binding),
}

impl Request<'_> {
    /// Whether items have the shapes and the types that bindgen gives them, as users of `header` expect.
    fn like_bindgen(&self) -> bool {
        matches!(self.scope, Scope::Headers)
    }

    fn is_library(&self) -> bool {
        matches!(self.scope, Scope::Library(_))
    }
}

#[derive(Default)]
pub struct Reading {
    pub items: Vec<Item>,
    /// The names of the user's macros, and of their kernel templates.
    pub macros: BTreeSet<String>,
    pub templates: BTreeSet<String>,
    /// A mistake in a `CUDA_SYS_*` line.
    pub mistake: Option<Error>,
}

type Outcome<T> = Result<T, Reason>;

struct Reader<'u> {
    request: &'u Request<'u>,
    probes: Probes<'u>,
    errors: Vec<(Place, String)>,
    reading: Reading,
    /// Each item's index, by key.
    index: HashMap<String, usize>,
    origins: HashMap<String, Origin>,
    records: HashMap<String, records::Record<'u>>,
    /// How each unnamed type was first reached, by its spelling and its cursor's hash.
    hints: HashMap<(String, u32), tags::Hint>,
    /// The keys of the static functions that were first declared without a body.
    static_prototypes: Vec<String>,
    /// Records that so far were only pointed to.
    pending: Vec<tags::Tag<'u>>,
    /// The generic spelling of each class template's instance that has one.
    generics: HashMap<String, String>,
    /// The class templates whose generic struct has a `Default` for all arguments, or a `Debug`.
    defaults: HashSet<String>,
    debuggable: HashSet<String>,
    /// How many class templates are being read, each for a field of the one before.
    depth: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    /// A generated file, or one that is not the library's.
    Foreign,
    /// One of the user's files, of which Rust gets nothing.
    Unlisted,
    /// The number orders the headers.
    Listed(u32),
}

impl<'u> Reader<'u> {
    /// Returns the reading, and the questions that it asked.
    fn read(unit: &'u Unit, main: &str, request: &'u Request<'u>) -> (Reading, BTreeSet<String>) {
        let mut top_level = unit.root().children();
        top_level.retain(|cursor| {
            cursor.kind() != CXCursor_MacroExpansion
                && (request.is_library() || !cursor.is_in_system_header())
        });
        let mut reader = Self {
            request,
            probes: Probes::new(unit, &top_level, main),
            errors: unit.errors(),
            reading: Reading::default(),
            index: HashMap::new(),
            origins: HashMap::new(),
            records: HashMap::new(),
            hints: HashMap::new(),
            static_prototypes: Vec::new(),
            pending: Vec::new(),
            generics: HashMap::new(),
            defaults: HashSet::new(),
            debuggable: HashSet::new(),
            depth: 0,
        };
        reader.walk(&top_level);
        reader.leave_out_undefined_functions();
        reader.instances();
        reader.macros(&top_level);
        while let Some(tag) = reader.pending.pop() {
            reader.record(&tag);
        }
        reader.undefine_clashing_macros();
        (reader.reading, reader.probes.asked)
    }

    fn walk(&mut self, cursors: &[Cursor<'u>]) {
        let is_library = self.request.is_library();
        for &cursor in cursors.iter().filter(|cursor| is_library || !cursor.is_in_system_header()) {
            let (kind, origin) = (cursor.kind(), self.origin(cursor));
            let is_runtimes = is_library && self.request.runtime_names.contains(&cursor.name());
            if origin == Origin::Foreign || tags::is_private(cursor) || is_runtimes {
                continue;
            }
            let is_listed = origin != Origin::Unlisted;
            match kind {
                CXCursor_Namespace | CXCursor_LinkageSpec | CXCursor_UnexposedDecl => {
                    self.walk(&cursor.children());
                }
                _ if cursor.name().starts_with("cuda_sys_") => self.export(cursor),
                // An unlisted definition must agree with a listed declaration of the same symbol.
                CXCursor_FunctionDecl => self.function(cursor, is_listed),
                CXCursor_VarDecl => self.variable(cursor, is_listed),
                _ if !is_listed => {}
                CXCursor_FunctionTemplate => self.function_template(cursor),
                CXCursor_ClassTemplate | CXCursor_TypeAliasTemplateDecl => {
                    self.class_template(cursor)
                }
                CXCursor_TypedefDecl | CXCursor_TypeAliasDecl => self.typedef(cursor, true),
                CXCursor_EnumDecl => self.wanted_type(cursor),
                _ if names::RECORDS.contains(&kind) && !cursor.is_unnamed() => {
                    self.wanted_type(cursor);
                    self.walk(&cursor.children());
                }
                _ => {}
            }
        }
    }

    fn origin(&mut self, cursor: Cursor) -> Origin {
        let Request { scope, headers, scratch, .. } = *self.request;
        *self.origins.entry(cursor.place().file).or_insert_with_key(|file| {
            let path = Path::new(file);
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            match scope {
                _ if file.is_empty() || path.starts_with(scratch) => Origin::Foreign,
                Scope::Source => Origin::Listed(0),
                Scope::Library(binding) if name.starts_with(&binding.prefix) => Origin::Listed(0),
                Scope::Library(_) => Origin::Foreign,
                Scope::Headers => {
                    let real = path.canonicalize().unwrap_or_default();
                    let index = headers.iter().position(|header| *header == real);
                    index.map_or(Origin::Unlisted, |index| Origin::Listed(index as u32))
                }
            }
        })
    }

    /// An item for `cursor`, whose C++ name is `label`.
    fn item(&mut self, kind: Kind, key: &str, label: &str, cursor: Cursor) -> Item {
        let place = cursor.place();
        let position = match self.origin(cursor) {
            Origin::Listed(header) if self.request.like_bindgen() => {
                u64::from(header) << 32 | u64::from(place.offset)
            }
            _ => u64::MAX,
        };
        let crate_folder = std::env::current_dir().unwrap_or_default();
        let file = Path::new(&place.file);
        let file: PathBuf = file.strip_prefix(crate_folder).unwrap_or(file).components().collect();
        Item {
            key: key.to_owned(),
            label: label.to_owned(),
            place: format!("{}:{}", file.display(), place.line),
            name: names::flatten(label),
            kind,
            position,
            ..Item::default()
        }
    }

    /// Adds the item, complete or left out, unless it is there.
    fn add(&mut self, item: Item, outcome: Outcome<()>) {
        if !self.index.contains_key(&item.key) {
            self.replace(item, outcome);
        }
    }

    fn replace(&mut self, mut item: Item, outcome: Outcome<()>) {
        if let Err(reason) = outcome {
            (item.left_out, item.rust) = (Some(reason), String::new());
            item.checks.clear();
        }
        let items = &mut self.reading.items;
        let index = *self.index.entry(item.key.clone()).or_insert(items.len());
        items.splice(index..items.len().min(index + 1), [item]);
    }

    /// Adds an item that exists only to explain why Rust does not get it.
    fn explain(&mut self, kind: Kind, cursor: Cursor, reason: Reason) {
        let label = names::qualified(cursor);
        let item = self.item(kind, &format!("explained {label}"), &label, cursor);
        self.add(Item { is_wanted: true, rank: Rank::IfFree, ..item }, Err(reason));
    }

    /// Whether the item has been added. If `is_wanted`, it then is wanted.
    fn has(&mut self, key: &str, is_wanted: bool) -> bool {
        let Some(&index) = self.index.get(key) else { return false };
        self.reading.items[index].is_wanted |= is_wanted;
        true
    }

    /// A symbol for generated C++ that serves the item with this key.
    fn symbol(&self, key: &str) -> String {
        format!("cuda_sys_{}", digest((self.request.tag, key)))
    }

    /// For a declaration that libclang could not make sense of.
    fn unreadable(&self, cursor: Cursor) -> Reason {
        let place = cursor.place();
        let near =
            self.errors.iter().find(|(at, _)| at.file == place.file && at.line >= place.line);
        let detail = near.or(self.errors.last()).map_or(String::new(), |(at, message)| {
            format!(" ({}:{}: {message})", at.file, at.line)
        });
        Reason::new(
            format!("libclang cannot read it{detail}"),
            "set LIBCLANG_PATH to a newer libclang, or reach it through a declaration with simpler types",
        )
    }

    /// A macro may have been defined after a declaration of the same name.
    fn undefine_clashing_macros(&mut self) {
        let late = self.probes.asked.iter().filter(|question| question.starts_with('~'));
        let used: HashSet<String> =
            late.flat_map(|question| names::words(question)).map(str::to_owned).collect();
        for name in self.reading.macros.iter().filter(|name| used.contains(*name)) {
            self.probes.undefine(name);
        }
    }
}

/// Whether the declaration has this CUDA specifier: `global`, `device`, `managed` and so on.
fn has_specifier(cursor: Cursor, specifier: &str) -> bool {
    let attributes = cursor.children_of(&[CXCursor_AnnotateAttr]);
    attributes.iter().any(|attribute| attribute.name().strip_prefix("cuda ") == Some(specifier))
}

fn is_device_only(function: Cursor) -> bool {
    has_specifier(function, "device") && !has_specifier(function, "host")
}
