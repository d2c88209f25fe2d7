//! Sums up what a function does, so that two files' copies of a header's function can be compared.
//!
//! This reads a parse that has the bodies. It follows each name to the declaration that the compiler
//! chose, and on through all that each file has its own of.
//!
//! libclang does not see a launch, PTX, or what a device pass makes of `__CUDA_ARCH__`. Copies with
//! such code count as the same only if the files also say the same up to there.

mod summary;

use std::collections::{BTreeSet, HashMap, HashSet};

use clang_sys::*;

use self::summary::Summary;
use super::callables::functions::has_specifier;
use super::clang::{Cursor, Location, TranslationUnit};
use super::files::Files;
use super::text::lexer::{Lexer, Token};
use super::types::spellings;
use crate::model::{Body, fingerprint};

pub struct Bodies<'u> {
    files: Files<'u>,
    args: &'u [String],
    is_relocatable: bool,
    /// The user's macros and declarations, by their unqualified names.
    by_name: HashMap<String, Vec<Cursor<'u>>>,
    /// The user's functions, and the instances that the questions name.
    by_usr: HashMap<String, Cursor<'u>>,
    errors: Vec<Location<'u>>,
    mentions_architecture: bool,
    summaries: HashMap<String, Summary<'u>>,
}

impl<'u> Bodies<'u> {
    /// `args` are libclang's, for their macros.
    pub fn new(
        unit: &'u TranslationUnit,
        files: Files<'u>,
        args: &'u [String],
        is_relocatable: bool,
    ) -> Self {
        let texts = files.texts_before(&[u32::MAX]);
        let mut bodies = Self {
            mentions_architecture: texts
                .iter()
                .any(|text| words(text).any(|it| it == "__CUDA_ARCH__")),
            errors: unit.errors().iter().map(|error| error.location).collect(),
            by_name: HashMap::new(),
            by_usr: HashMap::new(),
            summaries: HashMap::new(),
            files,
            args,
            is_relocatable,
        };
        bodies.index(unit.root());
        bodies
    }

    fn index(&mut self, scope: Cursor<'u>) {
        for cursor in scope.children() {
            if cursor.is_in_system_header() || cursor.kind() == CXCursor_MacroExpansion {
                continue;
            }
            if spellings::is_block(cursor) {
                self.index(cursor);
            } else if cursor.name().starts_with("cuda_sys_") {
                let named = cursor.descendants().into_iter().filter_map(Cursor::referenced);
                self.by_usr.extend(named.map(|target| (target.usr(), target)));
            } else {
                self.by_usr.insert(cursor.usr(), cursor);
                self.by_name.entry(cursor.name()).or_default().push(cursor);
            }
        }
    }

    /// Fills in `body`, unless the file does not define its function.
    pub fn sum_up(&mut self, body: &mut Body) {
        let Some(function) = self.by_usr.get(&body.usr).and_then(|it| it.definition()) else {
            return;
        };
        let is_all_hidden = self.mentions_architecture && has_specifier(function, "global");
        let (mut pending, mut seen) = (vec![function], HashSet::new());
        let (mut parts, mut last_hidden) = (BTreeSet::new(), None);
        while let Some(cursor) = pending.pop() {
            if !seen.insert(cursor.usr()) {
                continue;
            }
            let summary = self.summary(cursor);
            if !cursor.is_in_system_header() && (is_all_hidden || self.is_hidden(cursor)) {
                last_hidden = last_hidden.max(Some(self.files.path(cursor.end())));
                pending.extend(self.named_in(cursor));
            }
            if summary.calls_library_template {
                pending.extend(self.operators());
            }
            parts.insert(summary.fingerprint);
            pending.extend(summary.uses);
            body.own_variable = body.own_variable.take().or(summary.own_variable);
        }
        let surroundings = last_hidden.map(|position| self.all_before(&position));
        let is_char_unsigned = self.args.iter().any(|arg| arg == "-funsigned-char");
        body.fingerprint = Some(fingerprint((parts, surroundings, is_char_unsigned)));
    }

    fn summary(&mut self, cursor: Cursor<'u>) -> Summary<'u> {
        let new = || Summary::new(cursor, self.is_relocatable);
        self.summaries.entry(cursor.usr()).or_insert_with(new).clone()
    }

    /// Whether libclang has not resolved all the names in a declaration.
    fn is_hidden(&self, cursor: Cursor<'u>) -> bool {
        let (start, end) = (cursor.start(), cursor.end());
        let is_within = |error: &Location| {
            error.file == start.file && (start.offset..=end.offset).contains(&error.offset)
        };
        [CXCursor_FunctionTemplate, CXCursor_MacroDefinition].contains(&cursor.kind())
            || self.errors.iter().any(is_within)
    }

    /// All that the words of a declaration could mean.
    fn named_in(&self, cursor: Cursor<'u>) -> Vec<Cursor<'u>> {
        let end = self.files.path(cursor.end());
        let is_macro = cursor.kind() == CXCursor_MacroDefinition;
        let named = words(cursor.text()).filter_map(|word| self.by_name.get(word)).flatten();
        let visible = named.filter(|it| is_macro || self.files.path(it.location()) <= end);
        visible.filter_map(|it| summary::own_definition(*it, self.is_relocatable)).collect()
    }

    fn operators(&self) -> Vec<Cursor<'u>> {
        let operators = self.by_name.iter().filter(|(name, _)| spellings::is_operator(name));
        let cursors = operators.flat_map(|(_, cursors)| cursors);
        cursors.filter_map(|it| summary::own_definition(*it, self.is_relocatable)).collect()
    }

    /// Stands for the macros of the command line, and the user's text up to a position.
    fn all_before(&self, position: &[u32]) -> u64 {
        let texts = self.files.texts_before(position);
        let tokens: Vec<Token> = texts.into_iter().flat_map(Lexer::new).collect();
        let macros: Vec<&String> = self.args.iter().filter(|arg| arg.starts_with("-D")).collect();
        fingerprint((macros, tokens))
    }
}

fn words(text: &[u8]) -> impl Iterator<Item = &str> {
    Lexer::new(text)
        .filter_map(|token| if let Token::Word(word) = token { Some(word) } else { None })
}
