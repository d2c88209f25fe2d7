//! What every part of the Rust writer looks up.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap, HashSet};

use super::Linking;
use super::page::Page;
use crate::model::{Decl, Entity, Id, Kind, Library};

/// The paths that every module has in scope.
const PRELUDE: [&str; 4] =
    ["core::clone::Clone", "core::default::Default", "core::marker::Copy", "core::option::Option"];

pub struct Context<'a> {
    pub library: &'a Library,
    linking: &'a Linking<'a>,
    decls: HashMap<Id, &'a Decl>,
    /// The names that the library's items and its templates' parameters have.
    taken: HashSet<&'a str>,
    /// Each class's methods, in their order.
    methods: HashMap<Id, Vec<&'a Decl>>,
    /// Each template's instances that Rust gets.
    instances: HashMap<Id, Vec<&'a Decl>>,
    imports: RefCell<BTreeSet<String>>,
    uses_objects: Cell<bool>,
}

impl<'a> Context<'a> {
    pub fn new(library: &'a Library, linking: &'a Linking<'a>) -> Self {
        let names = &library.names;
        let items = names.own.values();
        let mut methods: HashMap<Id, Vec<&Decl>> = HashMap::new();
        let mut instances: HashMap<Id, Vec<&Decl>> = HashMap::new();
        for decl in library.decls.iter().filter(|decl| names.own.contains_key(&decl.id)) {
            match &decl.kind {
                Kind::Method(method) => methods.entry(method.class.id).or_default().push(decl),
                Kind::Instance(instance) | Kind::HostInstance(instance) if decl.is_kept() => {
                    instances.entry(instance.template).or_default().push(decl);
                }
                _ => {}
            }
        }
        Self {
            methods,
            instances,
            uses_objects: Cell::new(false),
            library,
            linking,
            decls: library.decls.iter().map(|decl| (decl.id, decl)).collect(),
            taken: items.chain(names.generics.values().flatten()).map(String::as_str).collect(),
            imports: RefCell::default(),
        }
    }

    pub fn decl(&self, id: Id) -> &'a Decl {
        self.decls[&id]
    }

    /// The declaration of this kind that belongs to a record or a function, such as a record's
    /// constructor.
    pub fn part(&self, record: Id, entity: Entity) -> Option<&'a Decl> {
        self.decls.get(&Id::new(entity, record)).copied()
    }

    pub fn methods(&self, class: Id) -> &[&'a Decl] {
        self.methods.get(&class).map_or(&[], Vec::as_slice)
    }

    pub fn instances(&self, template: Id) -> &[&'a Decl] {
        self.instances.get(&template).map_or(&[], Vec::as_slice)
    }

    /// Whether the declaration is written by itself. Most of a record's parts go with the record.
    pub fn is_written(&self, decl: &Decl) -> bool {
        match decl.kind {
            Kind::Constructor(_) | Kind::Port(_) => true,
            Kind::Method(_) => false,
            _ => self.library.names.own.contains_key(&decl.id),
        }
    }

    pub fn name(&self, id: Id) -> &'a str {
        &self.library.names.own[&id]
    }

    /// The names of an enum's constants, of a class template's fields or of a function's
    /// parameters.
    pub fn inner_names(&self, id: Id) -> &'a [String] {
        &self.library.names.inner[&id]
    }

    /// How to write an item of another crate: by its own name, unless the library has that too.
    pub fn path(&self, path: &str) -> String {
        let name = path.rsplit("::").next().unwrap_or(path);
        if self.taken.contains(name) {
            return format!("::{path}");
        }
        if !PRELUDE.contains(&path) && !self.imports.borrow().contains(path) {
            self.imports.borrow_mut().insert(path.to_owned());
        }
        name.to_owned()
    }

    /// How to write `CppBox`.
    pub fn cpp_box(&self) -> &'static str {
        self.require_objects();
        if self.taken.contains("CppBox") { "__objects::CppBox" } else { "CppBox" }
    }

    pub fn require_objects(&self) {
        self.uses_objects.set(true);
    }

    /// Whether the file needs `support/objects.rs`.
    pub fn uses_objects(&self) -> bool {
        self.uses_objects.get()
    }

    /// The paths that `path` has shortened.
    pub fn imports(&self) -> BTreeSet<String> {
        self.imports.take()
    }

    /// The attribute that ties an item to a symbol of `decl`'s file, unless the item has that name.
    pub fn link_name(&self, decl: &Decl, symbol: &str, item: &str, page: &mut Page) {
        let symbol = (self.linking.symbol)(decl.unit, symbol);
        if symbol != item {
            page.string(
                "#[link_name = ",
                symbol.chars().map(|c| c.escape_default().to_string()),
                "]",
            );
        }
    }
}
