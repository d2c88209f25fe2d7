//! Macros that stand for a constant or a type. A compiler evaluates them, after the whole file.

use std::collections::HashMap;

use clang_sys::*;

use super::clang::{Cursor, Number};
use super::{Origin, Outcome, Reader, Scope, constants, names};
use crate::model::{Form, Item, Kind, Mark, Rank, Reason};

/// The last definition of each of the user's macros: its cursor and its replacement.
type Definitions<'u> = HashMap<String, (Cursor<'u>, Vec<String>)>;

impl<'u> Reader<'u> {
    pub(super) fn macros(&mut self, top_level: &[Cursor<'u>]) {
        let (mut all, mut listed) = (Definitions::new(), Vec::<(String, Cursor)>::new());
        let mut positions = HashMap::new();
        for &cursor in top_level.iter().filter(|cursor| cursor.kind() == CXCursor_MacroDefinition) {
            let name = cursor.name();
            let is_foreign = self.request.is_library() && self.origin(cursor) == Origin::Foreign;
            if cursor.place().file.is_empty() || name.starts_with("CUDA_SYS_") || is_foreign {
                continue;
            }
            all.insert(name.clone(), (cursor, cursor.tokens().into_iter().skip(1).collect()));
            if let Origin::Listed(_) = self.origin(cursor) {
                let position = *positions.entry(name.clone()).or_insert(listed.len());
                listed.splice(position..listed.len().min(position + 1), [(name, cursor)]);
            }
        }
        self.reading.macros = all.keys().cloned().collect();

        for (name, cursor) in listed {
            let body: Vec<String> = cursor.tokens().into_iter().skip(1).collect();
            if body.is_empty()
                || self.request.is_library() && self.request.runtime_names.contains(&name)
            {
                continue;
            }
            let mut item = self.item(Kind::Value, &format!("macro {name}"), &name, cursor);
            let is_last = all[&name].0.place().offset == cursor.place().offset
                && all[&name].0.place().file == cursor.place().file;
            let outcome = if cursor.is_function_like() {
                Err(Reason::new(
                    "it is a macro with parameters",
                    "write it as a Rust function or macro",
                ))
            } else if is_self_contained(&body, &all, &mut vec![&name]) && !has_bare_comma(&body) {
                self.object_macro(&mut item, &body.join(" "), is_last)
            } else {
                Err(not_constant())
            };
            // `#define RED RED`, beside an enumerator, must not take that one's name.
            item.rank = if outcome.is_err() || body == [name] { Rank::IfFree } else { Rank::Plain };
            self.add(Item { is_wanted: true, ..item }, outcome);
        }
    }

    /// `is_last` is false if an unlisted file defines the macro again.
    fn object_macro(&mut self, item: &mut Item, body: &str, is_last: bool) -> Outcome<()> {
        let name = item.label.clone();
        // Where the listed definition no longer stands at the end of the file, its text stands in.
        let mut ask = |declaration: &str| {
            let [live, gone] =
                [&name, body].map(|text| declaration.replace('%', &text.replace('@', "\\100")));
            self.probes.ask_with_macros(match is_last {
                true => format!("#ifdef {name}\n{live}\n#else\n{gone}\n#endif"),
                false => gone,
            })
        };
        let value = ask("static const auto @ = (%);");
        let expansion = ask("static const auto @ = CUDA_SYS_TEXT_(%);").and_then(constants::string);
        let alias = ask("using @ = %;");
        // `((CUstream)0x1)`
        let is_pointer = |value: &Cursor| {
            value.ty().canonical().kind() == CXType_Pointer && constants::string(*value).is_none()
        };
        let address = value
            .filter(is_pointer)
            .and_then(|_| ask("static const auto @ = (unsigned long long)(%);"));
        let is_live =
            self.probes.ask_with_macros(format!("#ifdef {name}\nint @;\n#endif")).is_some();
        let cpp = if is_live && is_last { &name } else { body };

        let expansion = String::from_utf8_lossy(&expansion.unwrap_or_default()).into_owned();
        // These differ with the place where the macro is used.
        if names::words(body).any(|word| {
            ["__FILE__", "__LINE__", "__COUNTER__", "__DATE__", "__TIME__"].contains(&word)
        }) {
            return Err(not_constant());
        }
        // `#define cuMemAlloc cuMemAlloc_v2`
        let is_it = |other: &&Item| {
            other.is_wanted && other.label == expansion && other.key.starts_with("function ")
        };
        let function = self.reading.items.iter().find(is_it).map(|function| function.key.clone());
        if let Some(function) = function.filter(|_| expansion != name) {
            let (target, length) = (format!("CUDA_SYS_TEXT_({cpp})"), expansion.len() + 1);
            let code = format!(
                "sizeof({target}) == {length} && ::cuda_sys::_Equal({target}, {expansion:?}, 0, {length})"
            );
            item.check(Form::Assert, format!("that it is `{expansion}`"), code);
            item.rust =
                format!("pub use self::{} as {};", Mark::Name(&function), Mark::Name(&item.key));
            item.identity = expansion;
            return Ok(());
        }
        if let Some(alias) = alias.filter(|_| value.is_none()) {
            item.kind = Kind::Type;
            return self.alias(
                item,
                &format!("::cuda_sys::_Id<{cpp}>"),
                alias.aliased(),
                alias.ty(),
            );
        }
        let value = value.ok_or_else(not_constant)?;
        if let Some(bytes) = constants::string(value) {
            self.string_constant(item, cpp, &bytes, true);
            return Ok(());
        }
        if let Some(address) = address.and_then(constants::number) {
            return self.pointer_constant(item, cpp, value.ty(), address);
        }
        let number = constants::number(value).ok_or_else(not_constant)?;
        let kind = value.ty().canonical().kind();
        let is_size = kind == CXType_ULong
            && (names::words(&expansion)
                .any(|word| ["sizeof", "alignof", "size_t", "__builtin_offsetof"].contains(&word))
                || mentions_size(value));
        let rust = match self.request.like_bindgen() && is_literal_arithmetic(&expansion) {
            true => Some(bindgen_type(number, kind)),
            false if self.is_driver_flag(&name, kind, number) => Some("u32"),
            false => is_size.then_some("usize"),
        };
        self.constant(item, cpp, value.ty(), number, rust)?;
        if let Some(check) = item
            .checks
            .last_mut()
            .filter(|check| check.form == Form::Folded && is_literal_arithmetic(&expansion))
        {
            check.form = Form::Assert;
        }
        Ok(())
    }

    /// As in cuda-sys: C's `int` converts silently, and the driver's flags go into an `unsigned`.
    fn is_driver_flag(&self, name: &str, kind: CXTypeKind, number: Number) -> bool {
        matches!(self.request.scope, Scope::Library(binding) if binding.name == "cuda")
            && matches!((kind, number), (CXType_Int, Number::Integer(0..)))
            && name != "CUDA_VERSION"
    }
}

fn not_constant() -> Reason {
    Reason::new(
        "it expands to no number, string or type that is known at compile time",
        "write it in Rust, or have a C++ function return it",
    )
}

fn mentions_size(expression: Cursor) -> bool {
    expression.kind() == CXCursor_DeclRefExpr && expression.ty().spelling().ends_with("size_t")
        || expression.children().into_iter().any(mentions_size)
}

/// Whether the replacement can be put into a declaration without damaging those that follow.
fn is_self_contained<'a>(
    body: &'a [String],
    all: &'a Definitions,
    seen: &mut Vec<&'a String>,
) -> bool {
    let mut open = Vec::new();
    body.iter().all(|token| match token.as_str() {
        ";" | "#" | "_Pragma" | "struct" | "class" | "union" | "enum" | "__COUNTER__"
        | "__LINE__" | "__FILE__" => false,
        "(" | "[" | "{" => {
            open.push(token.as_str());
            true
        }
        ")" => open.pop() == Some("("),
        "]" => open.pop() == Some("["),
        "}" => open.pop() == Some("{"),
        _ if token.starts_with(['"', '\'']) => token.len() > 1 && token.ends_with(['"', '\'']),
        _ if seen.contains(&token) => true,
        _ => all.get(token).is_none_or(|(_, inner)| {
            seen.push(token);
            is_self_contained(inner, all, seen)
        }),
    }) && open.is_empty()
}

/// `#define SIZE 4, 4` is a list, though in parentheses it would be a 4.
fn has_bare_comma(body: &[String]) -> bool {
    let mut depth = 0;
    body.iter().any(|token| {
        depth += i32::from(["(", "{", "[", "<"].contains(&token.as_str()));
        depth -= i32::from([")", "}", "]", ">"].contains(&token.as_str()));
        token == "," && depth <= 0
    })
}

/// Whether bindgen could evaluate this expansion, and so has given the macro a type.
fn is_literal_arithmetic(expansion: &str) -> bool {
    let text = expansion.trim_matches(['(', ')', ' ']);
    let is_character = text.starts_with('\'') && text.ends_with('\'');
    let operators = text.replace("<<", "").replace(">>", "").replace("&&", "!").replace("||", "!");
    let is_number = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_digit()) || word.chars().all(|c| "fFlL".contains(c))
    };
    is_character
        || names::words(text).all(is_number) && !operators.contains(['<', '>', '=', '!', '?', '\''])
}

fn bindgen_type(number: Number, kind: CXTypeKind) -> &'static str {
    match number {
        Number::Float(_) => "f64",
        Number::Integer(0..) if matches!(kind, CXType_Char_S | CXType_Char_U) => "u8",
        Number::Integer(0..=0xFFFF_FFFF) => "u32",
        Number::Integer(0..) => "u64",
        Number::Integer(-0x8000_0000..) => "i32",
        Number::Integer(_) => "i64",
    }
}
