//! One walk over a parsed file.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use clang_sys::*;

use super::callables::hidden_overloads;
use super::clang::{Cursor, Diagnostic, TranslationUnit};
use super::classes::class_templates::Pattern;
use super::classes::methods::RequestedClass;
use super::classes::records::{Outline, Pointee};
use super::files::{Files, Origin};
use super::questions::{Oracle, Questions};
use super::request::Request;
use super::text::comments;
use super::text::default_arguments;
use super::text::skeleton::Skeleton;
use super::types::spellings;
use super::types::tags;
use crate::model::{Decl, Docs, Entity, Id, Kind, Place, Reason, Role, Tag};

#[derive(Default)]
pub struct Reading {
    /// What a declaration needs comes before it, apart from what it only points to.
    pub decls: Vec<Decl>,
    /// The names of the user's macros.
    pub macros: BTreeSet<String>,
    /// The names of the user's kernel templates.
    pub templates: BTreeSet<String>,
    pub warnings: Vec<String>,
    pub skeleton: Skeleton,
    pub(super) questions: Questions,
}

/// How one parse was made.
pub struct Pass<'a> {
    /// libclang's command line.
    pub args: &'a [String],
    /// Whether the next parse may be asked to instantiate more templates.
    pub may_instantiate: bool,
    /// The reading will be thrown away, and may leave out what leads to no question.
    pub is_only_for_questions: bool,
}

/// Facts, or why Rust cannot have the declaration.
pub type Outcome<T> = Result<T, Reason>;

pub struct Reader<'u> {
    pub request: &'u Request<'u>,
    pub pass: &'u Pass<'u>,
    pub files: Files<'u>,
    pub oracle: Oracle<'u>,
    errors: Vec<Diagnostic<'u>>,
    pub reading: Reading,
    /// Each declaration's place in `reading.decls`.
    index: HashMap<Id, usize>,
    /// `None` while the record is being read.
    pub outlines: HashMap<Id, Option<Outline>>,
    /// `None` while the class template is being read, and if it cannot be a generic struct.
    pub patterns: HashMap<Id, Option<Pattern>>,
    /// Those that were made before, by `Ty::identity`.
    pub named_tags: BTreeMap<usize, Tag>,
    /// How each unnamed type was first reached.
    pub unnamed: HashMap<tags::UnnamedKey, Tag>,
    /// The records that so far were only pointed to.
    pub pointees: Vec<Pointee<'u>>,
    /// Those of the classes that get their methods which this file defines.
    pub classes: Vec<RequestedClass<'u>>,
}

impl<'u> Reader<'u> {
    pub fn read(
        unit: &'u TranslationUnit,
        request: &'u Request<'u>,
        pass: &'u Pass<'u>,
    ) -> Reading {
        let (expansions, everything): (Vec<Cursor>, Vec<Cursor>) =
            unit.root().children().into_iter().partition(|it| it.kind() == CXCursor_MacroExpansion);
        let mut top_level = everything.clone();
        top_level.retain(|cursor| request.scope.is_library() || !cursor.is_in_system_header());
        let errors = unit.errors();
        let mut reader = Self {
            request,
            pass,
            files: Files::new(unit, request),
            oracle: Oracle::new(&top_level, &errors),
            errors,
            reading: Reading::default(),
            index: HashMap::new(),
            outlines: HashMap::new(),
            patterns: HashMap::new(),
            named_tags: BTreeMap::new(),
            unnamed: HashMap::new(),
            pointees: Vec::new(),
            classes: Vec::new(),
        };
        reader.find_requested_classes();
        reader.walk(&top_level);
        reader.leave_out_undefined_functions();
        reader.kernel_instances();
        reader.host_instances();
        reader.methods();
        reader.ports(&top_level);
        reader.macros(&top_level, &expansions);
        while let Some(pointee) = reader.pointees.pop() {
            reader.record(pointee.ty, &pointee.tag);
        }
        let is_editable = !request.scope.is_library() && !pass.is_only_for_questions;
        if is_editable && !request.is_c {
            hidden_overloads::mark(&mut reader.reading.decls, &everything);
        }
        let skeleton = Skeleton::new(unit, if is_editable { &top_level } else { &[] });
        let questions = reader.oracle.into_questions(&reader.reading.macros);
        Reading { questions, skeleton, ..reader.reading }
    }

    fn walk(&mut self, cursors: &[Cursor<'u>]) {
        for &cursor in cursors {
            let is_skipped = match self.request.scope.is_library() {
                true => self.request.runtime_names.contains(&cursor.name()),
                false => cursor.is_in_system_header(),
            };
            if is_skipped || tags::is_private(cursor) {
                continue;
            }
            match self.files.origin(cursor.location()) {
                Origin::Foreign => {}
                Origin::Unlisted => self.declaration(cursor, Role::Supporting),
                Origin::Listed => self.declaration(cursor, Role::Listed),
            }
        }
    }

    fn declaration(&mut self, cursor: Cursor<'u>, role: Role) {
        let name = cursor.name();
        match cursor.kind() {
            _ if spellings::is_block(cursor) => self.walk(&cursor.children()),
            _ if name.starts_with("cuda_sys_") => {}
            CXCursor_FunctionDecl if !spellings::is_operator(&name) => self.function(cursor, role),
            CXCursor_VarDecl => self.variable(cursor, role),
            CXCursor_FunctionTemplate if self.is_requested(cursor) => {
                self.function_template(cursor)
            }
            _ if role != Role::Listed => {}
            CXCursor_FunctionTemplate => self.function_template(cursor),
            CXCursor_ClassTemplate | CXCursor_TypeAliasTemplateDecl => self.class_template(cursor),
            CXCursor_TypedefDecl | CXCursor_TypeAliasDecl => self.typedef(cursor, role),
            CXCursor_ClassTemplatePartialSpecialization => self.members_of_template(cursor),
            CXCursor_EnumDecl => self.listed_type(cursor),
            _ if spellings::is_record(cursor) && !cursor.is_unnamed() => {
                self.listed_type(cursor);
                self.walk(&cursor.children());
            }
            _ => self.nameless(cursor),
        }
    }

    /// A declaration for `cursor` that has no facts yet.
    pub fn decl(&mut self, id: Id, name: String, cursor: Cursor<'u>) -> Decl {
        let (place, docs) = (self.place(cursor), self.docs(cursor));
        Decl { place, docs, unit: self.request.unit, ..Decl::new(id, name) }
    }

    pub fn place(&mut self, cursor: Cursor<'u>) -> Place {
        let mut place = self.files.place(cursor.location());
        place.is_listed &= !cursor.is_in_system_header() || self.request.scope.is_library();
        place
    }

    /// As `decl`, for what its name alone identifies.
    pub fn named_decl(&mut self, entity: Entity, cursor: Cursor<'u>) -> Decl {
        let name = spellings::qualified(cursor);
        self.decl(Id::new(entity, &name), name, cursor)
    }

    /// How code after the user's file writes a qualified name.
    pub fn global(&self, name: &str) -> String {
        if self.request.is_c { name.to_owned() } else { format!("::{name}") }
    }

    pub fn docs(&mut self, cursor: Cursor<'u>) -> Docs {
        if self.pass.is_only_for_questions {
            return Docs::default();
        }
        let (start, end) = (cursor.start(), cursor.end());
        let span = start.offset as usize..end.offset as usize;
        let comment = match start.file == end.file {
            true => comments::around(self.files.text(start), span),
            false => String::new(),
        };
        let defaults = default_arguments::of(cursor);
        Docs { comment, deprecation: cursor.deprecation(), defaults }
    }

    pub fn known(&mut self, id: Id) -> Option<&mut Decl> {
        Some(&mut self.reading.decls[*self.index.get(&id)?])
    }

    /// Adds the declaration, with its facts or left out, unless it is there.
    pub fn add(&mut self, decl: Decl, outcome: Outcome<Kind>) {
        if !self.index.contains_key(&decl.id) {
            self.replace(decl, outcome);
        }
    }

    /// The same, but it takes the place of one that is there.
    pub fn replace(&mut self, mut decl: Decl, outcome: Outcome<Kind>) {
        match outcome {
            Ok(kind) => decl.kind = kind,
            Err(reason) => decl.leave_out(reason),
        }
        match self.known(decl.id) {
            Some(known) => *known = decl,
            None => {
                self.index.insert(decl.id, self.reading.decls.len());
                self.reading.decls.push(decl);
            }
        }
    }

    /// For a declaration that libclang could not make sense of.
    pub fn unreadable(&self, cursor: Cursor<'u>) -> Reason {
        let own = cursor.location();
        let is_near = |error: &&Diagnostic<'u>| {
            error.location.file == own.file && error.location.line >= own.line
        };
        let detail = self.errors.iter().find(is_near).or(self.errors.last()).map(|error| {
            let file = error.location.file.map(|file| file.name()).unwrap_or_default();
            format!(" ({file}:{}: {})", error.location.line, error.message)
        });
        Reason::new(
            format!("libclang cannot read it{}", detail.unwrap_or_default()),
            "set LIBCLANG_PATH to a newer libclang, or reach it through a declaration with simpler types",
        )
    }
}
