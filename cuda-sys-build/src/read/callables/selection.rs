//! Finds the host function or the method that a line of `Build::instance` means.

use clang_sys::*;

use super::function_templates::referenced_function;
use crate::model::{Decl, Entity, Id, Overload, Place, Reason};
use crate::read::clang::Cursor;
use crate::read::questions::Query;
use crate::read::reader::Reader;

/// Such as `get<int>`, or `get<int>(const char *, int &)` where templates are overloaded.
#[derive(Hash)]
pub struct RequestedInstance {
    /// The whole line, as C++.
    pub text: String,
    /// All before the template's arguments: `get`.
    pub template: String,
    /// All before the parameters: `get<int>`.
    pub name: String,
    parameters: Option<Overload>,
}

impl RequestedInstance {
    /// `None` unless `text` has a name, arguments, and at most parameters after them.
    pub fn new(text: String) -> Option<Self> {
        let (name, parameters) = split_parameters(&text);
        let template = name.split_once('<')?.0.trim().to_owned();
        if template.is_empty() || !name.ends_with('>') || !text.ends_with(['>', ')']) {
            return None;
        }
        Some(Self { name: name.to_owned(), template, parameters, text })
    }
}

/// Splits `f<int>(float, char)` into `f<int>` and its parameters, if it has a list of them.
pub fn split_parameters(text: &str) -> (&str, Option<Overload>) {
    // Where the outermost list opens, and where its commas are.
    let (mut depth, mut marks) = (0, Vec::new());
    for (at, c) in text.char_indices() {
        match c {
            '(' if depth == 0 => marks.push(at),
            ',' if depth == 1 && !marks.is_empty() => marks.push(at),
            ')' if depth == 1 => marks.push(at),
            _ => {}
        }
        depth += i32::from("(<".contains(c)) - i32::from(")>".contains(c));
    }
    let Some(&start) = marks.first() else { return (text, None) };
    let types = marks.windows(2).map(|ends| text[ends[0] + 1..ends[1]].trim().to_owned());
    (text[..start].trim_end(), Some(Overload(types.filter(|ty| !ty.is_empty()).collect())))
}

/// The function of the outermost call in an expression.
fn called_function(cursor: Cursor) -> Option<Cursor> {
    let own = (cursor.kind() == CXCursor_CallExpr).then(|| cursor.referenced()).flatten();
    own.filter(|target| matches!(target.kind(), CXCursor_FunctionDecl | CXCursor_CXXMethod))
        .or_else(|| cursor.children().into_iter().find_map(called_function))
}

impl<'u> Reader<'u> {
    /// `class` is how C++ spells that of a method.
    pub fn select(&mut self, wish: &RequestedInstance, class: Option<&str>) -> Option<Cursor<'u>> {
        let name = &wish.name;
        let Some(Overload(parameters)) = &wish.parameters else {
            let answer = self.oracle.ask_of_macro(Query::Value, &format!("&::{name}"), None);
            return referenced_function(answer?);
        };
        // The result's type is not known, so only a call can choose among the templates.
        let object = class.map(|class| format!("(({class} *)0)->")).unwrap_or_default();
        let argument = |ty: &String| format!("::cuda_sys::_Some<{ty}>()");
        let arguments = parameters.iter().map(argument).collect::<Vec<_>>().join(", ");
        let call = format!("(void){object}::{name}({arguments}), 0");
        called_function(self.oracle.ask_of_macro(Query::Value, &call, None)?)
    }

    /// Records that this file has no function for the line. Another may have one.
    pub fn unselected(&mut self, wish: &RequestedInstance, place: Place) {
        let id = Id::new(Entity::Request, &wish.text);
        let decl = Decl { place, is_definition: false, ..Decl::new(id, wish.text.clone()) };
        let reason = Reason::new("those arguments do not select one function", "correct them");
        self.add(decl, Err(reason));
    }
}

#[test]
fn parameters_are_split_at_their_own_commas() {
    let types = Overload(vec!["std::map<int, long> &".into(), "void (*)(int, int)".into()]);
    let text = "f<decltype(0), 2> (std::map<int, long> &, void (*)(int, int))";
    assert_eq!(split_parameters(text), ("f<decltype(0), 2>", Some(types)));
    assert_eq!(split_parameters("f<int>()").1, Some(Overload::default()));
    assert_eq!(split_parameters("f<(1), 2>").1, None);
}
