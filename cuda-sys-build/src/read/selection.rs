//! Finds the host function or the method that a line of `Build::instance` means.

use clang_sys::*;

use super::clang::Cursor;
use super::function_templates::referenced_function;
use super::questions::Query;
use super::reader::Reader;
use crate::model::{Decl, Entity, Id, Place, Reason};

/// Such as `get<int>`, or `get<int>(const char *, int &)` where templates are overloaded.
#[derive(Debug, PartialEq)]
pub struct Selection<'a> {
    /// All before the parameters.
    pub name: &'a str,
    parameters: Option<Vec<&'a str>>,
}

impl<'a> Selection<'a> {
    pub fn new(text: &'a str) -> Self {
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
        let Some(&start) = marks.first() else { return Self { name: text, parameters: None } };
        let parameters = marks.windows(2).map(|ends| text[ends[0] + 1..ends[1]].trim());
        let parameters = parameters.filter(|ty| !ty.is_empty()).collect();
        Self { name: text[..start].trim_end(), parameters: Some(parameters) }
    }
}

/// The function of the outermost call in an expression.
fn called_function(cursor: Cursor) -> Option<Cursor> {
    let own = (cursor.kind() == CXCursor_CallExpr).then(|| cursor.referenced()).flatten();
    own.filter(|target| matches!(target.kind(), CXCursor_FunctionDecl | CXCursor_CXXMethod))
        .or_else(|| cursor.children().into_iter().find_map(called_function))
}

impl<'u> Reader<'u> {
    /// `class` is how C++ spells that of a method.
    pub fn select(&mut self, selection: &Selection, class: Option<&str>) -> Option<Cursor<'u>> {
        let name = selection.name;
        let Some(parameters) = &selection.parameters else {
            let answer = self.oracle.ask_of_macro(Query::Value, &format!("&::{name}"), None);
            return referenced_function(answer?);
        };
        // The result's type is not known, so only a call can choose among the templates.
        let object = class.map(|class| format!("(({class} *)0)->")).unwrap_or_default();
        let argument = |ty: &&str| format!("::cuda_sys::_Some<{ty}>()");
        let arguments = parameters.iter().map(argument).collect::<Vec<_>>().join(", ");
        let call = format!("(void){object}::{name}({arguments}), 0");
        called_function(self.oracle.ask_of_macro(Query::Value, &call, None)?)
    }

    /// Records that this file has no function for the line with this `text`. Another may have one.
    pub fn unselected(&mut self, text: &str, place: Place) {
        let id = Id::new(Entity::Request, text);
        let decl = Decl { place, is_definition: false, ..Decl::new(id, text.to_owned()) };
        let reason = Reason::new("those arguments do not select one function", "correct them");
        self.add(decl, Err(reason));
    }
}

#[test]
fn parameters_are_split_at_their_own_commas() {
    let parameters = Some(vec!["std::map<int, long> &", "void (*)(int, int)"]);
    let text = "f<decltype(0), 2> (std::map<int, long> &, void (*)(int, int))";
    assert_eq!(Selection::new(text), Selection { name: "f<decltype(0), 2>", parameters });
    assert_eq!(Selection::new("f<int>()").parameters, Some(Vec::new()));
    assert_eq!(Selection::new("f<(1), 2>").parameters, None);
}
