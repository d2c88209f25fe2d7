//! A function's default arguments, for its docs.

use std::collections::BTreeMap;

use crate::read::clang::Cursor;
use crate::read::types::spellings;

/// Those that this declaration gives, by their parameters' numbers.
pub fn of(declaration: Cursor) -> BTreeMap<usize, String> {
    if !spellings::is_function(declaration) || !declaration.text().contains(&b'=') {
        return BTreeMap::new();
    }
    let parameters = declaration.any_parameters().into_iter().enumerate();
    parameters.filter_map(|(number, parameter)| Some((number, of_parameter(parameter)?))).collect()
}

fn of_parameter(parameter: Cursor) -> Option<String> {
    let (name, end) = (parameter.location(), parameter.end());
    if name.file != end.file {
        return None;
    }
    let length = end.offset.checked_sub(name.offset)?;
    after_equals_sign(&String::from_utf8_lossy(parameter.text_from(name).get(..length as usize)?))
}

/// `text` starts at a parameter's name. An `=` within brackets belongs to its type.
fn after_equals_sign(text: &str) -> Option<String> {
    let mut depth = 0;
    let (_, argument) = text.split_once(|c: char| {
        depth += i32::from("([".contains(c)) - i32::from(")]".contains(c));
        c == '=' && depth <= 0
    })?;
    Some(argument.lines().map(str::trim).collect::<Vec<_>>().join(" ").trim().to_owned())
}

#[test]
fn the_argument_is_what_follows_the_declarator() {
    for (text, argument) in [
        ("n = 4", Some("4")),
        ("f)(int) =\r\n  pick(a == b)", Some("pick(a == b)")),
        ("a[N == 1 ? 2 : 3]", None),
    ] {
        assert_eq!(after_equals_sign(text).as_deref(), argument);
    }
}
