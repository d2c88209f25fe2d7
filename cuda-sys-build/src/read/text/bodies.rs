//! Sums up a function's body, so that the copies of it in two files can be compared.
//!
//! A header's `static` function may use a macro, a constant or a variable that is another in each
//! file. libclang skips bodies, so this follows names through the text. It takes every earlier
//! declaration of a name for the one that is meant.

use std::collections::{HashMap, HashSet};

use clang_sys::*;

use super::free_names::{NameUse, static_local, uses};
use super::lexer::{Lexer, Token};
use crate::model::{Body, fingerprint, words};
use crate::read::callables::functions::{has_specifier, is_device_only};
use crate::read::clang::{Cursor, Location};
use crate::read::files::Files;
use crate::read::types;
use crate::read::types::spellings;
use crate::read::types::spellings::is_function;
use crate::read::values::variables::is_on_device;

pub struct Bodies<'u> {
    /// The user's macros and declarations, by their unqualified names.
    by_name: HashMap<String, Vec<Cursor<'u>>>,
    /// The `-D` arguments, by their macros' names.
    defines: HashMap<&'u str, &'u str>,
    is_relocatable: bool,
    /// What is known of each function or declaration. `None` while that one is being read.
    summaries: HashMap<Location<'u>, Option<Body>>,
}

impl<'u> Bodies<'u> {
    pub fn new(top_level: &[Cursor<'u>], args: &'u [String], is_relocatable: bool) -> Self {
        let definitions = args.iter().filter_map(|arg| arg.strip_prefix("-D"));
        let defines = definitions.filter_map(|text| Some((words(text).next()?, text)));
        let mut bodies = Self {
            by_name: HashMap::new(),
            defines: defines.collect(),
            is_relocatable,
            summaries: HashMap::new(),
        };
        bodies.index(top_level);
        bodies
    }

    fn index(&mut self, cursors: &[Cursor<'u>]) {
        for &cursor in cursors.iter().filter(|cursor| !cursor.is_in_system_header()) {
            match cursor.kind() {
                CXCursor_Namespace | CXCursor_LinkageSpec | CXCursor_UnexposedDecl => {
                    self.index(&cursor.children());
                }
                CXCursor_EnumDecl => {
                    for named in cursor.children().into_iter().chain([cursor]) {
                        self.by_name.entry(named.name()).or_default().push(cursor);
                    }
                }
                _ if cursor.location().file.is_none() => {}
                _ if is_class(cursor) => {
                    for named in
                        cursor.children_of(&[CXCursor_CXXMethod]).into_iter().chain([cursor])
                    {
                        self.by_name.entry(named.name()).or_default().push(named);
                    }
                }
                _ => self.by_name.entry(cursor.name()).or_default().push(cursor),
            }
        }
    }

    /// `function` is any declaration of a function or a function template. `None` if the file does
    /// not define it.
    pub fn of(&mut self, function: Cursor<'u>, files: &Files<'u>) -> Option<Body> {
        let first = function.first().location();
        let is_it = |other: &&Cursor<'u>| {
            is_function(**other) && other.first().location() == first && !other.is_prototype()
        };
        let definition = *self.by_name.get(&function.name())?.iter().find(is_it)?;
        self.summary(definition, files)
    }

    /// `None` where a declaration leads back to itself.
    fn summary(&mut self, cursor: Cursor<'u>, files: &Files<'u>) -> Option<Body> {
        if let Some(known) = self.summaries.get(&cursor.location()) {
            return known.clone();
        }
        self.summaries.insert(cursor.location(), None);
        let tokens = tokens(cursor);
        let ty = cursor.ty().canonical();
        let spelling = Some(spellings::unqualified(ty)).filter(|it| spellings::is_spellable(it));
        let text = fingerprint((&tokens, spelling));
        let mut body =
            Body { text, own_variable: own_variable(cursor, &tokens), ..Body::default() };

        let (locals, position) = (locals(cursor), files.path(cursor.location()));
        let (mut pending, mut seen) = (uses(&tokens, &locals), HashSet::new());
        while let Some(used) = pending.pop() {
            if !seen.insert(used) {
                continue;
            }
            match self.replacement(used.name, &position, files) {
                Some(replacement) if !used.is_tested && is_only_a_hint(&replacement) => {}
                Some(replacement) => {
                    pending.extend(uses(&replacement, &locals));
                    body.uses.insert(used.name.to_owned(), fingerprint(&replacement));
                }
                None => self.add_declarations(&mut body, used, &position, files),
            }
        }
        self.summaries.insert(cursor.location(), Some(body.clone()));
        Some(body)
    }

    /// The tokens of the macro `name`, as it was last defined before `position`.
    fn replacement(
        &self,
        name: &str,
        position: &[u32],
        files: &Files<'u>,
    ) -> Option<Vec<Token<'u>>> {
        let in_file = self.by_name.get(name).into_iter().flatten().rfind(|cursor| {
            cursor.kind() == CXCursor_MacroDefinition && *files.path(cursor.location()) < *position
        });
        let text = in_file.map(|cursor| cursor.text());
        let text = text.or(self.defines.get(name).map(|text| text.as_bytes()))?;
        // The `=` of a `-D` is no part of the macro.
        let tokens = Lexer::new(text).skip(1).skip_while(|token| *token == Token::Mark(b'='));
        Some(tokens.collect())
    }

    /// Adds what code at `position` may mean by a name, unless the program has one of that.
    fn add_declarations(
        &mut self,
        body: &mut Body,
        used: NameUse,
        position: &[u32],
        files: &Files<'u>,
    ) {
        for cursor in self.by_name.get(used.name).cloned().unwrap_or_default() {
            let is_method = cursor.kind() == CXCursor_CXXMethod;
            // A method can be used anywhere in its class.
            let declared = cursor.parent().filter(|_| is_method).unwrap_or(cursor.first());
            let is_visible =
                (is_method || !used.is_member) && *files.path(declared.location()) <= *position;
            if is_visible
                && self.is_per_file(cursor)
                && let Some(part) = self.summary(cursor, files)
            {
                let sum = body.uses.entry(used.name.to_owned()).or_default();
                *sum = fingerprint((*sum, part.text, part.uses));
                body.own_variable = body.own_variable.take().or(part.own_variable);
            }
        }
    }

    fn is_per_file(&self, cursor: Cursor) -> bool {
        let is_internal = cursor.linkage() != CXLinkage_External;
        match cursor.kind() {
            CXCursor_MacroDefinition => false,
            CXCursor_VarDecl => is_internal || is_on_device(cursor) && !self.is_relocatable,
            CXCursor_FunctionTemplate => !cursor.is_prototype(),
            CXCursor_CXXMethod => cursor.is_inline() && !cursor.is_prototype(),
            CXCursor_FunctionDecl => {
                (is_internal || cursor.is_inline() || is_device_only(cursor))
                    && !cursor.is_prototype()
            }
            // A forward declaration says nothing.
            _ if is_class(cursor) => !cursor.children().is_empty(),
            _ => true,
        }
    }
}

fn is_class(cursor: Cursor) -> bool {
    spellings::is_record(cursor) || cursor.kind() == CXCursor_ClassTemplate
}

/// Whether a macro stands for nothing that changes a result, as `#define HD __host__ __device__`.
fn is_only_a_hint(replacement: &[Token]) -> bool {
    const HINTS: [&str; 8] = [
        "__host__",
        "__device__",
        "__forceinline__",
        "__noinline__",
        "inline",
        "__restrict__",
        "__restrict",
        "restrict",
    ];
    let is_hint = |token: &Token| matches!(token, Token::Word(word) if HINTS.contains(word));
    replacement.first() == Some(&Token::Word("_Pragma")) || replacement.iter().all(is_hint)
}

/// The variable that each file has its own of: the declaration itself, or a function's local.
fn own_variable(cursor: Cursor, tokens: &[Token]) -> Option<String> {
    if cursor.kind() == CXCursor_VarDecl {
        // The host can write to a `const` device variable, but no program is written that way.
        let can_change = !types::is_const(cursor.ty()) && !has_specifier(cursor, "shared");
        return can_change.then(|| cursor.name());
    }
    let is_static_function = is_function(cursor) && cursor.linkage() != CXLinkage_External;
    static_local(tokens).filter(|_| is_static_function).map(str::to_owned)
}

/// A function's parameters, and the fields of a class or of a method's class.
fn locals(cursor: Cursor) -> Vec<String> {
    let class = cursor.parent().filter(|parent| is_class(*parent));
    let scopes = [cursor].into_iter().chain(class);
    scopes
        .flat_map(|it| it.children_of(&[CXCursor_ParmDecl, CXCursor_FieldDecl]))
        .map(Cursor::name)
        .collect()
}

/// The text that counts of a declaration.
fn tokens<'u>(cursor: Cursor<'u>) -> Vec<Token<'u>> {
    let own = Lexer::new(cursor.text());
    match cursor.kind() {
        // A method counts only where it is called.
        _ if is_class(cursor) => {
            let parts = [
                CXCursor_CXXBaseSpecifier,
                CXCursor_FieldDecl,
                CXCursor_VarDecl,
                CXCursor_Constructor,
            ];
            let is_for_host = |part: &Cursor| !is_device_only(*part);
            cursor.children_of(&parts).into_iter().filter(is_for_host).flat_map(tokens).collect()
        }
        // The extent of the `b` in `int a = 1, b = 2;` starts at `int`.
        CXCursor_VarDecl => {
            let name = cursor.name();
            let tail: Vec<Token> = own
                .skip_while(|token| !matches!(token, Token::Word(word) if *word == name))
                .collect();
            if tail.is_empty() { Lexer::new(cursor.text()).collect() } else { tail }
        }
        _ if is_function(cursor) && !cursor.is_prototype() && !cursor.ends_with_brace() => {
            let first = cursor.first();
            let defaults = (first.location() != cursor.location()).then(|| after_name(first));
            [defaults.unwrap_or_default(), after_name(cursor)].concat()
        }
        _ => own.collect(),
    }
}

/// A function's parameters, and its body if it has one. Its specifiers are of no account.
fn after_name<'u>(function: Cursor<'u>) -> Vec<Token<'u>> {
    let (mut tokens, mut depth) = (Vec::new(), 0);
    for token in Lexer::new(function.text_from(function.location())).skip(1) {
        tokens.push(token);
        match token {
            Token::Mark(b'{' | b'(') => depth += 1,
            Token::Mark(b'}') if depth == 1 => break,
            Token::Mark(b';') if depth == 0 => break,
            Token::Mark(b'}' | b')') => depth -= 1,
            _ => {}
        }
    }
    tokens
}
