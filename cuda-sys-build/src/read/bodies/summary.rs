//! What one declaration says, in words that are the same for C and C++, and what it uses.

use clang_sys::*;

use crate::model::fingerprint;
use crate::read::callables::functions::{has_specifier, is_device_only};
use crate::read::clang::{Cursor, Number, Ty};
use crate::read::text::lexer::{Lexer, Token};
use crate::read::types::{self, spellings};
use crate::read::values::variables::is_on_device;

/// Phrases and words that libclang prints for C, or for C++, and a spelling for both.
const PHRASES: [(&str, &str); 2] = [("((void *)0)", "__null"), ("(void)", "()")];
const WORDS: [(&str, Token); 3] = [
    ("_Bool", Token::Word("bool")),
    ("true", Token::Literal(b"1")),
    ("false", Token::Literal(b"0")),
];
const MEANINGLESS_WORDS: [&str; 6] =
    ["struct", "union", "enum", "__restrict", "restrict", "register"];

#[derive(Clone, Default)]
pub struct Summary<'u> {
    pub fingerprint: u64,
    /// The definitions that it leads to, and of which each file has its own.
    pub uses: Vec<Cursor<'u>>,
    /// A variable in it that can change, and of which each file has its own.
    pub own_variable: Option<String>,
    /// Such a template may call any of the user's operators for the types that it is given.
    pub calls_library_template: bool,
}

impl<'u> Summary<'u> {
    pub fn new(cursor: Cursor<'u>, is_relocatable: bool) -> Self {
        let (mut summary, mut facts) = (Self::default(), vec![identity(cursor), code(cursor)]);
        for part in parts(cursor) {
            if is_own_variable(part, cursor) {
                summary.own_variable = Some(part.name());
            }
            // `sizeof 'a'` is another number in C.
            if part.kind() == CXCursor_UnaryExpr
                && let Some(Number::Integer(size)) = part.evaluate()
            {
                facts.push(size.to_string());
            }
            let class = types::leaf(part.ty()).declaration();
            summary.uses.extend(class.and_then(|it| own_definition(it, is_relocatable)));
            let Some(target) = target(part) else { continue };
            facts.push(identity(target));
            summary.uses.extend(own_definition(target, is_relocatable));
            summary.calls_library_template |= is_library_template_of_classes(target);
        }
        if spellings::is_record(cursor) {
            summary.uses.extend(implicit_methods(cursor));
        }
        Self { fingerprint: fingerprint(facts), ..summary }
    }
}

/// The definition that belongs to a declaration, unless the whole program has only one.
pub fn own_definition(declared: Cursor, is_relocatable: bool) -> Option<Cursor> {
    let cursor = declared.definition()?;
    let is_external = cursor.linkage() == CXLinkage_External;
    let is_own = match cursor.kind() {
        _ if cursor.is_in_system_header() => false,
        CXCursor_VarDecl if cursor.linkage() == CXLinkage_NoLinkage => false,
        CXCursor_VarDecl => {
            !is_external || is_on_device(cursor) && !is_relocatable || is_class_constant(cursor)
        }
        _ if is_code(cursor) => {
            let is_template =
                cursor.template().is_some() || cursor.kind() == CXCursor_FunctionTemplate;
            !is_external || cursor.is_inline() || is_template || is_device_only(cursor)
        }
        kind => kind == CXCursor_MacroDefinition || spellings::is_record(cursor),
    };
    is_own.then_some(cursor)
}

fn is_code(cursor: Cursor) -> bool {
    spellings::is_function(cursor)
        || [CXCursor_Destructor, CXCursor_ConversionFunction].contains(&cursor.kind())
}

fn is_class_constant(variable: Cursor) -> bool {
    types::is_const(variable.ty()) && variable.parent().is_some_and(spellings::is_record)
}

/// The cursors in a declaration. A class's methods count only where they are called.
fn parts(cursor: Cursor) -> Vec<Cursor> {
    if !spellings::is_record(cursor) {
        return [vec![cursor], cursor.descendants()].concat();
    }
    let data = [cursor.ty().fields(), cursor.children_of(&[CXCursor_CXXBaseSpecifier])].concat();
    data.into_iter().flat_map(parts).collect()
}

/// Those that can run without a call that names them.
fn implicit_methods(class: Cursor) -> Vec<Cursor> {
    let is_implicit = |member: &Cursor| {
        [CXCursor_Constructor, CXCursor_Destructor].contains(&member.kind())
            || member.is_virtual()
            || spellings::is_operator(&member.name())
    };
    let members = class.children().into_iter().filter(is_implicit);
    members.filter(|it| !is_device_only(*it)).filter_map(|it| own_definition(it, true)).collect()
}

/// What a name means, or the function that an operator or a conversion calls.
fn target(part: Cursor) -> Option<Cursor> {
    let target = part.referenced()?;
    match part.kind() {
        CXCursor_DeclRefExpr | CXCursor_MemberRefExpr | CXCursor_TypeRef | CXCursor_FieldDecl => {
            Some(target)
        }
        // C has no such call for copying a struct.
        CXCursor_CallExpr if !target.is_defaulted() => Some(target),
        _ => None,
    }
}

fn is_library_template_of_classes(function: Cursor) -> bool {
    let is_class = |ty| types::leaf(ty).kind() == CXType_Record;
    function.is_in_system_header()
        && function.template().is_some()
        && function.ty().parameters().into_iter().any(is_class)
}

fn is_own_variable(part: Cursor, declaration: Cursor) -> bool {
    let is_static_local =
        part.storage_class() == CX_SC_Static && declaration.linkage() != CXLinkage_External;
    part.kind() == CXCursor_VarDecl
        && (is_static_local
            || part.linkage() != CXLinkage_NoLinkage && declaration.kind() == CXCursor_VarDecl)
        && !is_same_in_each_file(part)
        && !has_specifier(part, "shared")
}

/// Whether a variable never changes, and starts with a value that its text alone decides. The host
/// can write to a `const` device variable, but no program is written that way.
fn is_same_in_each_file(variable: Cursor) -> bool {
    let class = types::leaf(variable.ty());
    if !types::is_const(variable.ty()) || class.fields().into_iter().any(Cursor::is_mutable) {
        return false;
    }
    let is_known = variable.evaluate().is_some() || variable.printed().contains("constexpr ");
    is_known || !variable.descendants().into_iter().any(may_give_another_value)
}

/// That is so for `new` and for any call, except for the system's maths and constructors.
fn may_give_another_value(part: Cursor) -> bool {
    let is_pure = |function: Cursor| {
        let result = part.ty().canonical().kind();
        function.kind() == CXCursor_Constructor && function.is_defaulted()
            || function.is_in_system_header()
                && [CXType_Float, CXType_Double, CXType_Record].contains(&result)
    };
    match part.kind() {
        CXCursor_CXXNewExpr => true,
        CXCursor_CallExpr => !part.referenced().is_some_and(is_pure),
        _ => false,
    }
}

/// Tells a declaration from the others that its name could mean.
fn identity(cursor: Cursor) -> String {
    let name = match cursor {
        _ if cursor.is_unnamed() => String::new(),
        _ if cursor.is_in_system_header() => cursor.name(),
        _ => spellings::qualified(cursor),
    };
    let ty = cursor.ty().canonical();
    neutral(&match cursor.kind() {
        CXCursor_EnumConstantDecl => format!("{} {}", cursor.name(), cursor.signed_value()),
        CXCursor_FieldDecl => {
            format!("{} {:?} {:?}", describe(ty), cursor.bit_offset(), cursor.bit_width())
        }
        _ if is_code(cursor) => {
            // A default argument is the file's own, even if the function is not.
            let defaults = cursor.parameters().into_iter().map(code).collect::<String>();
            format!("{} {name}({}) {defaults}", ty.result().spelling(), spellings::overload(ty))
        }
        _ => format!("{} {name} {:?}", describe(ty), ty.size()),
    })
}

/// C does not nest one struct's name in another's, and spells an unnamed one otherwise.
fn describe(ty: Ty) -> String {
    let leaf = types::leaf(ty);
    match leaf.declaration() {
        Some(tag) if tag.is_unnamed() => format!("{:?}", ty.size()),
        Some(tag) if tag.template().is_none() => {
            ty.spelling().replace(&spellings::unqualified(leaf), &spellings::qualified(tag))
        }
        _ => ty.spelling(),
    }
}

/// A function's body or a variable's initialiser, with its macros expanded.
fn code(cursor: Cursor) -> String {
    if spellings::is_record(cursor) {
        return cursor.ty().fields().into_iter().map(code).collect();
    }
    let text = cursor.printed();
    let start = match cursor.kind() {
        CXCursor_Constructor => text.find('('),
        _ if is_code(cursor) => text.find('{'),
        _ => text.find(['=', '{']).or(text.find(&format!("{}(", cursor.name()))),
    };
    // `#pragma unroll` changes no result, and is often there only for nvcc.
    let lines = text[start.unwrap_or(text.len())..].lines();
    neutral(&lines.filter(|line| !line.trim_start().starts_with("#pragma")).collect::<String>())
}

/// Without the differences between C's spellings and C++'s. Strings stay as they are.
fn neutral(text: &str) -> String {
    let plain = PHRASES.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to));
    let is_quoted = |token: &Token| matches!(token, Token::Literal([.., b'"' | b'\'']));
    let quoted: Vec<Token> = Lexer::new(text.as_bytes()).filter(is_quoted).collect();
    let tokens: Vec<Token> = Lexer::new(plain.as_bytes()).filter_map(neutral_token).collect();
    fingerprint((tokens, quoted)).to_string()
}

fn neutral_token(token: Token) -> Option<Token> {
    let Token::Word(word) = token else { return Some(token) };
    let other = WORDS.iter().find(|(from, _)| *from == word).map(|(_, to)| *to);
    (!MEANINGLESS_WORDS.contains(&word)).then_some(other.unwrap_or(token))
}
