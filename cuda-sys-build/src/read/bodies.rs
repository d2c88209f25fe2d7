//! Sums up a function's body, so that the copies of it in two files can be compared.
//!
//! A header's `static` function may use a macro, a constant or a variable that is another in each
//! file. libclang skips bodies, so this follows names through the text. It takes every declaration
//! of a name for the one that is meant.

use std::collections::HashMap;

use clang_sys::*;

use super::clang::{Cursor, Location};
use super::files::Files;
use super::free_names::{free_names, static_local};
use super::functions::{has_specifier, is_device_only};
use super::lexer::{Lexer, Token};
use super::variables::is_on_device;
use super::{spellings, types};
use crate::model::{Body, fingerprint};

pub struct Bodies<'u> {
    /// The user's macros and declarations, by their unqualified names.
    by_name: HashMap<String, Vec<Cursor<'u>>>,
    /// The `-D` arguments, by their macros' names.
    defines: HashMap<&'u str, &'u str>,
    is_relocatable: bool,
    /// What is known of each function or declaration. It is empty while that one is being read.
    summaries: HashMap<Location<'u>, Body>,
}

impl<'u> Bodies<'u> {
    pub fn new(top_level: &[Cursor<'u>], args: &'u [String], is_relocatable: bool) -> Self {
        let definitions = args.iter().filter_map(|arg| arg.strip_prefix("-D"));
        let defines = definitions.filter_map(|text| Some((spellings::words(text).next()?, text)));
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
        Some(self.summary(definition, files))
    }

    fn summary(&mut self, cursor: Cursor<'u>, files: &Files<'u>) -> Body {
        if let Some(known) = self.summaries.get(&cursor.location()) {
            return known.clone();
        }
        self.summaries.insert(cursor.location(), Body::default());
        let tokens = tokens(cursor);
        let ty = Some(cursor.ty().canonical().spelling()).filter(|ty| spellings::is_spellable(ty));
        let mut body = Body { fingerprint: fingerprint((&tokens, ty)), own_variable: None };
        if cursor.kind() == CXCursor_VarDecl && can_change(cursor) {
            body.own_variable = Some(cursor.name());
        } else if is_function(cursor) && cursor.linkage() != CXLinkage_External {
            body.own_variable = static_local(&tokens).map(str::to_owned);
        }

        let parameters = cursor.children_of(&[CXCursor_ParmDecl]);
        let parameters: Vec<String> = parameters.into_iter().map(Cursor::name).collect();
        let mut names = free_names(&tokens, &parameters);
        let (position, mut next) = (files.path(cursor.location()), 0);
        while let Some(&name) = names.get(next) {
            next += 1;
            if names[..next - 1].contains(&name) {
                continue;
            }
            let part = match self.replacement(name, &position, files) {
                Some(replacement) => {
                    names.extend(free_names(&replacement, &parameters));
                    Body { fingerprint: fingerprint(&replacement), own_variable: None }
                }
                None => self.declarations(name, &position, files),
            };
            include(&mut body, part);
        }
        self.summaries.insert(cursor.location(), body.clone());
        body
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

    /// Sums up what code at `position` may mean by `name`, unless the program has one of that.
    fn declarations(&mut self, name: &str, position: &[u32], files: &Files<'u>) -> Body {
        let mut sum = Body::default();
        for cursor in self.by_name.get(name).cloned().unwrap_or_default() {
            if self.is_per_file(cursor) && *files.path(cursor.first().location()) <= *position {
                let part = self.summary(cursor, files);
                include(&mut sum, part);
            }
        }
        sum
    }

    fn is_per_file(&self, cursor: Cursor) -> bool {
        let is_internal = cursor.linkage() != CXLinkage_External;
        match cursor.kind() {
            CXCursor_MacroDefinition => false,
            CXCursor_VarDecl => is_internal || is_on_device(cursor) && !self.is_relocatable,
            CXCursor_FunctionTemplate => !cursor.is_prototype(),
            CXCursor_FunctionDecl => {
                (is_internal || cursor.is_inline() || is_device_only(cursor))
                    && !cursor.is_prototype()
            }
            // A forward declaration says nothing.
            _ if spellings::is_record(cursor) => !cursor.children().is_empty(),
            _ => true,
        }
    }
}

fn include(whole: &mut Body, part: Body) {
    if part != Body::default() {
        whole.fingerprint = fingerprint((whole.fingerprint, part.fingerprint));
        whole.own_variable = whole.own_variable.take().or(part.own_variable);
    }
}

fn is_function(cursor: Cursor) -> bool {
    matches!(cursor.kind(), CXCursor_FunctionDecl | CXCursor_FunctionTemplate)
}

/// The host can write to a `const` device variable, but no program is written that way.
fn can_change(variable: Cursor) -> bool {
    !types::is_const(variable.ty()) && !has_specifier(variable, "shared")
}

/// Those of a declaration, or of a function's parameters and body. A function's specifiers stay
/// out, since they are often macros that differ between CUDA and C++ files.
fn tokens<'u>(cursor: Cursor<'u>) -> Vec<Token<'u>> {
    let own: Vec<Token> = Lexer::new(cursor.text()).collect();
    if cursor.kind() == CXCursor_VarDecl {
        // The extent of the `b` in `int a = 1, b = 2;` starts at `int`.
        let name = cursor.name();
        let start =
            own.iter().position(|token| matches!(token, Token::Word(word) if *word == name));
        return own[start.unwrap_or(0)..].to_vec();
    }
    // A macro has made the whole function, or libclang has kept its body.
    if !is_function(cursor) || cursor.tokens().last().is_some_and(|last| last == "}") {
        return own;
    }
    let (mut tokens, mut depth) = (Vec::new(), 0);
    for token in Lexer::new(cursor.text_from(cursor.location())).skip(1) {
        tokens.push(token);
        match token {
            Token::Mark(b'{' | b'(') => depth += 1,
            Token::Mark(b'}') if depth == 1 => break,
            Token::Mark(b'}' | b')') => depth -= 1,
            _ => {}
        }
    }
    tokens
}
