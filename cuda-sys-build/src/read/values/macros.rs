//! Macros that stand for a constant, a type or a function. libclang evaluates them after the
//! whole file.

use std::collections::HashMap;

use clang_sys::*;

use super::constants;
use super::macro_texts::{self, Replacements};
use crate::model::{
    Constant, Decl, Entity, Family, Id, Kind, Namespace, Reason, Rename, Role, Scalar, Shape, Type,
    Value, identifier,
};
use crate::read::clang::Cursor;
use crate::read::files::Origin;
use crate::read::questions::{Fallback, Query};
use crate::read::reader::{Outcome, Reader};

/// One `#define`.
#[derive(Clone)]
struct MacroDefinition<'u> {
    cursor: Cursor<'u>,
    tokens: Vec<String>,
    is_listed: bool,
}

/// A macro with its definitions, in the order of the file.
struct Macro<'u> {
    name: String,
    definitions: Vec<MacroDefinition<'u>>,
}

/// What the file has beside one macro.
struct Known<'a> {
    replacements: Replacements,
    /// For each macro that it defines in more than one way, the position of the last definition.
    changes: HashMap<&'a str, Vec<u32>>,
    /// If there are such: the position at which each macro is first used, by itself or through another.
    first_uses: HashMap<String, Vec<u32>>,
    /// The listed functions, by name.
    functions: HashMap<String, Id>,
}

/// What libclang makes of a macro.
struct Answers<'u> {
    /// How code after the user's file writes it.
    spelling: String,
    /// Its text, with all macros in it expanded.
    expansion: String,
    /// A variable that it initialises.
    value: Option<Cursor<'u>>,
    /// An alias of the type that it spells.
    alias: Option<Cursor<'u>>,
    address: Option<Value>,
}

fn not_constant() -> Reason {
    Reason::new(
        "it expands to no number, string or type that is known at compile time",
        "write it in Rust, or have a C++ function return it",
    )
}

impl<'u> Reader<'u> {
    pub fn macros(&mut self, top_level: &[Cursor<'u>], expansions: &[Cursor<'u>]) {
        let macros = self.definitions(top_level);
        let last = |one: &Macro| Some((one.name.clone(), one.definitions.last()?.tokens.clone()));
        let replacements: Replacements = macros.iter().filter_map(last).collect();
        self.reading.macros = replacements.keys().cloned().collect();

        let mut functions = HashMap::new();
        for decl in &self.reading.decls {
            if decl.id.entity == Entity::Function && decl.role == Role::Listed {
                functions.entry(decl.name.clone()).or_insert(decl.id);
            }
        }
        let mut changes = HashMap::new();
        for Macro { name, definitions } in &macros {
            if let Some(pair) = definitions.windows(2).rfind(|it| it[0].tokens != it[1].tokens) {
                changes.insert(name.as_str(), self.files.path(pair[1].cursor.location()));
            }
        }
        let first_uses =
            self.first_uses(if changes.is_empty() { &[] } else { expansions }, &replacements);
        let known = Known { replacements, changes, first_uses, functions };
        for one in &macros {
            self.one_macro(one, &known);
        }
    }

    fn first_uses(
        &self,
        expansions: &[Cursor<'u>],
        all: &Replacements,
    ) -> HashMap<String, Vec<u32>> {
        let mut uses = HashMap::new();
        for expansion in expansions.iter().filter(|it| !it.is_in_system_header()) {
            let name = expansion.name();
            if !uses.contains_key(&name) {
                let position = self.files.path(expansion.location());
                for part in macro_texts::possible_parts(&name, all) {
                    uses.entry(part.to_owned()).or_insert(position.clone());
                }
                uses.insert(name, position);
            }
        }
        uses
    }

    /// The user's macros, in the order of their first definitions.
    fn definitions(&mut self, top_level: &[Cursor<'u>]) -> Vec<Macro<'u>> {
        let (mut macros, mut index) = (Vec::new(), HashMap::new());
        for &cursor in top_level.iter().filter(|cursor| cursor.kind() == CXCursor_MacroDefinition) {
            let (name, origin) = (cursor.name(), self.files.origin(cursor.location()));
            let is_foreign = self.request.scope.is_library() && origin == Origin::Foreign;
            if cursor.location().file.is_none() || name.starts_with("CUDA_SYS_") || is_foreign {
                continue;
            }
            let at = *index.entry(name.clone()).or_insert_with(|| {
                macros.push(Macro { name, definitions: Vec::new() });
                macros.len() - 1
            });
            let tokens = cursor.tokens().into_iter().skip(1).collect();
            let is_listed = origin == Origin::Listed;
            macros[at].definitions.push(MacroDefinition { cursor, tokens, is_listed });
        }
        macros
    }

    /// Rust gets the last definition in a listed file.
    fn one_macro(&mut self, one: &Macro<'u>, known: &Known) {
        let Known { replacements: all, functions, .. } = known;
        let Macro { name, definitions } = one;
        let Some(at) = definitions.iter().rposition(|definition| definition.is_listed) else {
            return;
        };
        let MacroDefinition { cursor, tokens, .. } = &definitions[at];
        let is_runtimes =
            self.request.scope.is_library() && self.request.runtime_names.contains(name);
        if tokens.is_empty() || is_runtimes {
            return;
        }
        let mut decl = self.decl(Id::new(Entity::Macro, name), name.clone(), *cursor);
        decl.role = Role::Listed;
        let is_last = at + 1 == definitions.len();
        decl.hides_its_name =
            is_last && self.oracle.ask_of_macro(Query::IsDefined, name, None).is_some();
        if cursor.is_function_like() {
            let help = "write it as a Rust function or macro";
            return self.add(decl, Err(Reason::new("it is a macro with parameters", help)));
        }
        if !macro_texts::can_be_asked_about(name, tokens, all)
            || macro_texts::depends_on_time(tokens)
        {
            return self.add(decl, Err(not_constant()));
        }

        let answers = self.ask_about(name, tokens.join(" "), is_last);
        decl.hides_its_name &= answers.expansion != *name;
        let is_ungrouped = answers.value.is_some_and(is_ungrouped);
        let outcome = self.meaning(&mut decl, answers, functions);
        let is_overridden = definitions[at..].iter().any(|later| later.tokens != *tokens);
        let doubt = match known.changing_part(name) {
            Some(part) => Some(format!("C uses it before `{part}` is defined anew")),
            None if is_overridden => {
                Some("a file that includes its header defines it anew".to_owned())
            }
            None if is_ungrouped => {
                Some("without parentheses, its value depends on the operators around it".to_owned())
            }
            None => None,
        };
        if let (Some(doubt), Ok(kind)) = (doubt, &outcome) {
            decl.leave_out(ambiguous(*cursor, kind, &doubt));
        }
        self.add(decl, outcome);
    }

    /// Where the definition no longer stands at the end of the file, its text stands in for it.
    /// `is_last` is false if an unlisted file defines the macro again.
    fn ask_about(&mut self, name: &str, replacement: String, is_last: bool) -> Answers<'u> {
        let is_live = self.oracle.ask_of_macro(Query::IsDefined, name, None).is_some() && is_last;
        let fallback = Fallback { unless_defined: name.to_owned(), text: replacement.clone() };
        let mut ask = |query: Query| match is_last {
            true => self.oracle.ask_of_macro(query, name, Some(fallback.clone())),
            false => self.oracle.ask_of_macro(query, &replacement, None),
        };
        let value = ask(Query::Value);
        let is_qualifier = self.request.is_c && ask(Query::IsNoType).is_some();
        // Whether it is a pointer is not known before the answer.
        let is_pointer = self.pass.is_only_for_questions
            || value.is_some_and(|value| {
                value.ty().canonical().kind() == CXType_Pointer
                    && constants::string(value).is_none()
            });
        let expansion = ask(Query::Expansion).and_then(constants::string).unwrap_or_default();
        let alias = ask(Query::Type);
        Answers {
            alias: if is_qualifier { None } else { alias },
            address: is_pointer.then(|| ask(Query::Address)).flatten().and_then(constants::number),
            expansion: String::from_utf8_lossy(&expansion).into_owned(),
            spelling: if is_live { name.to_owned() } else { replacement },
            value,
        }
    }

    fn meaning(
        &mut self,
        decl: &mut Decl,
        answers: Answers<'u>,
        functions: &HashMap<String, Id>,
    ) -> Outcome<Kind> {
        let Answers { spelling, expansion, value, alias, address } = answers;
        if expansion != decl.name
            && let Some(&function) = functions.get(&expansion)
        {
            return Ok(Kind::Rename(Rename { spelling, function, function_name: expansion }));
        }
        let Some(variable) = value else {
            let alias = alias.ok_or_else(not_constant)?;
            decl.kind = Kind::Unread(Namespace::Types);
            let is_c = self.request.is_c;
            let spelling = if is_c { spelling } else { format!("::cuda_sys::_Id<{spelling}>") };
            return self.alias(decl, spelling, alias);
        };
        if let Some(bytes) = constants::string(variable) {
            return Ok(Kind::Constant(constants::text(spelling, bytes, true)));
        }
        match address {
            Some(Value::Integer(address)) => self.address(spelling, variable, address as u64),
            _ => self.number(spelling, variable, &expansion),
        }
        .map(Kind::Constant)
    }

    fn address(
        &mut self,
        spelling: String,
        variable: Cursor<'u>,
        address: u64,
    ) -> Outcome<Constant> {
        let constant = self.constant(spelling, variable.ty(), Value::Address(address))?;
        if variable.ty().canonical().pointee().kind() == CXType_FunctionProto {
            let cause = "Rust has no constant function pointer at a given address";
            return Err(Reason::new(cause, "cast the number where you need it"));
        }
        Ok(constant)
    }

    fn number(
        &mut self,
        spelling: String,
        variable: Cursor<'u>,
        expansion: &str,
    ) -> Outcome<Constant> {
        let value = constants::number(variable).ok_or_else(not_constant)?;
        let mut constant = self.constant(spelling, variable.ty(), value)?;
        if self.request.is_c {
            constant.ty = self.type_in_cpp(variable, expansion).or(constant.ty);
        }
        constant.is_literal = macro_texts::is_literal_arithmetic(expansion);
        if let Some(ty) = &mut constant.ty
            && let Shape::Scalar(scalar @ Scalar { family: Family::Long, is_signed: false, .. }) =
                ty.shape
            && (macro_texts::mentions_size(expansion) || uses_size_variable(variable))
        {
            ty.shape = Shape::Size(scalar);
        }
        Ok(constant)
    }

    /// A character and an enumerator are `int`s in C. They get the types that C++ gives them, so
    /// that a header is the same from both.
    fn type_in_cpp(&mut self, variable: Cursor<'u>, expansion: &str) -> Option<Type> {
        let mut expression = inside(variable)?;
        while expression.kind() == CXCursor_ParenExpr {
            expression = inside(expression)?;
        }
        if expression.kind() == CXCursor_CharacterLiteral {
            let is_signed = !self.pass.args.iter().any(|arg| arg == "-funsigned-char");
            let value = constants::number(variable);
            // `L'a'` and `'ab'` are no `char`s.
            let is_narrow = expansion.trim_start_matches(['(', ' ']).starts_with('\'');
            return (is_narrow && matches!(value, Some(Value::Integer(..=255))))
                .then(|| Scalar { family: Family::Char, bytes: 1, is_signed }.into());
        }
        let enumerator =
            expression.referenced().filter(|it| it.kind() == CXCursor_EnumConstantDecl)?;
        self.parameter(enumerator.parent()?.ty()).ok()
    }
}

impl Known<'_> {
    /// The macro itself or one in its text, if that gets another definition after `name` is used.
    fn changing_part<'n>(&'n self, name: &'n str) -> Option<&'n str> {
        let used = self.first_uses.get(name)?;
        let mut all = [name].into_iter().chain(macro_texts::parts(name, &self.replacements));
        all.find(|part| self.changes.get(part).is_some_and(|changed| used < changed))
    }
}

/// For a macro that has no one meaning in C. `kind` is what it means by itself, at the end of the file.
fn ambiguous(definition: Cursor, kind: &Kind, doubt: &str) -> Reason {
    let (name, text) = (definition.name(), written_replacement(definition));
    let line = match kind {
        Kind::Constant(constant) => constant.as_rust(&identifier(&name)),
        _ => None,
    };
    let help = match line {
        Some(line) => format!(
            "if you mean its value by itself, at the end of the file, write `{line}` in Rust"
        ),
        None => "write what you mean in Rust".to_owned(),
    };
    Reason::new(format!("it is `#define {name} {text}`, and {doubt}"), help)
}

/// With the source's own spacing, on one line.
fn written_replacement(definition: Cursor) -> String {
    let text = String::from_utf8_lossy(definition.text());
    let words = text.split_whitespace().filter(|word| *word != "\\").collect::<Vec<_>>().join(" ");
    words.strip_prefix(&definition.name()).unwrap_or(&words).trim().to_owned()
}

fn uses_size_variable(expression: Cursor) -> bool {
    expression.kind() == CXCursor_DeclRefExpr && expression.ty().spelling().ends_with("size_t")
        || expression.children().into_iter().any(uses_size_variable)
}

/// The last expression in a variable or an expression, without implicit conversions.
fn inside(outer: Cursor) -> Option<Cursor> {
    let inner = outer.children().pop()?;
    if inner.kind() == CXCursor_UnexposedExpr { inside(inner) } else { Some(inner) }
}

/// `variable` is initialised with the macro in one pair of parentheses.
fn is_ungrouped(variable: Cursor) -> bool {
    inside(variable).and_then(inside).is_some_and(|expression| {
        matches!(expression.kind(), CXCursor_BinaryOperator | CXCursor_ConditionalOperator)
    })
}
