//! Finds the methods and constructors that C++ code can call through a class.

use std::collections::HashSet;

use clang_sys::*;

use super::records::written;
use crate::model::Tag;
use crate::read::clang::Cursor;
use crate::read::questions::Query;
use crate::read::reader::Reader;
use crate::read::types::spellings;
use crate::read::types::tags::is_private;

/// A record's definition.
#[derive(Clone)]
pub struct Class<'u> {
    pub cursor: Cursor<'u>,
    pub tag: Tag,
}

/// Whether it is a method or a constructor, or may bring some.
fn may_be_callable(member: Cursor) -> bool {
    let kind = match member.kind() {
        CXCursor_FunctionTemplate => member.templated_kind(),
        kind => kind,
    };
    matches!(kind, CXCursor_CXXMethod | CXCursor_Constructor | CXCursor_UsingDeclaration)
        && !spellings::is_operator(&member.name())
}

pub fn is_constructor(member: Cursor) -> bool {
    [member.kind(), member.templated_kind()].contains(&CXCursor_Constructor)
}

/// The members of a class, or of the template that it was made from.
fn members(class: Cursor) -> Vec<Cursor> {
    let own = class.children();
    let is_written_out = own.iter().any(|member| may_be_callable(*member));
    if is_written_out { own } else { written(class) }
}

impl<'u> Reader<'u> {
    /// The public ones: the class's own in their order, and then those that it inherits.
    pub fn callable_members(&mut self, class: &Class<'u>) -> Vec<Cursor<'u>> {
        let mut hidden = HashSet::new();
        let mut found = self.reachable_members(class, &mut hidden);
        // What one base hides of a virtual base is hidden on the way through another too.
        found.retain(|member| !hidden.contains(&member.usr()));
        found
    }

    /// Those that no class hides on some way to them. `hidden` gets the USRs of those that a
    /// class does hide.
    fn reachable_members(
        &mut self,
        class: &Class<'u>,
        hidden: &mut HashSet<String>,
    ) -> Vec<Cursor<'u>> {
        let members = members(class.cursor);
        let mut callable: Vec<Cursor> =
            members.iter().copied().filter(|it| may_be_callable(*it) && !is_private(*it)).collect();
        callable = match class.cursor.template() {
            Some(_) => self.instantiated(class, &callable),
            None => callable.into_iter().flat_map(|member| brought_by(member)).collect(),
        };
        // A member hides all that its bases have under the same name, unless `using` brings it.
        let own_names: HashSet<String> = members.into_iter().map(Cursor::name).collect();
        let own: HashSet<String> = callable.iter().map(|member| member.usr()).collect();
        for base in self.public_bases(class) {
            for inherited in self.reachable_members(&base, hidden) {
                match own_names.contains(&inherited.name()) {
                    _ if is_constructor(inherited) || own.contains(&inherited.usr()) => {}
                    true => drop(hidden.insert(inherited.usr())),
                    false => callable.push(inherited),
                }
            }
        }
        hidden.retain(|usr| !own.contains(usr));
        callable
    }

    /// libclang does not list the members of a template's instance. It does list what a derived
    /// class brings in with `using`. Where that fails, the template's own members stand in.
    fn instantiated(&mut self, class: &Class<'u>, patterns: &[Cursor<'u>]) -> Vec<Cursor<'u>> {
        let name_of = |member: Cursor| match is_constructor(member) {
            true => class.cursor.name(),
            false => member.name(),
        };
        let (mut found, mut seen) = (Vec::new(), HashSet::new());
        for name in patterns.iter().map(|it| name_of(*it)).filter(|name| seen.insert(name.clone()))
        {
            let probe =
                format!("{} {{ using {}::{name}; }}", class.tag.spelling(), class.tag.scope());
            match self.oracle.ask(Query::Derived, probe) {
                Some(derived) => {
                    let using = derived.children_of(&[CXCursor_UsingDeclaration]);
                    found.extend(
                        using.into_iter().flat_map(brought_by).filter(|it| !is_private(*it)),
                    );
                }
                None => found.extend(patterns.iter().filter(|it| name_of(**it) == name)),
            }
        }
        found
    }

    pub fn public_bases(&mut self, class: &Class<'u>) -> Vec<Class<'u>> {
        let mut specifiers = written(class.cursor);
        specifiers.retain(|it| it.kind() == CXCursor_CXXBaseSpecifier && !is_private(*it));
        let base = |specifier: Cursor<'u>| {
            let ty = self.base_type(class.cursor, &class.tag, specifier)?;
            Some(Class { cursor: ty.declaration()?, tag: self.tag(ty, None)? })
        };
        specifiers.into_iter().filter_map(base).collect()
    }
}

/// The member itself, or what it brings if it is a `using` declaration.
fn brought_by(member: Cursor) -> Vec<Cursor> {
    if member.kind() != CXCursor_UsingDeclaration {
        return vec![member];
    }
    let mut brought = member.brought();
    // A template's instance has its implicit constructors only once something uses them.
    brought.retain(|it| may_be_callable(*it) && !is_implicit(*it));
    brought.sort_by_key(|it| it.location().offset);
    brought
}

/// libclang puts an implicit member where its class is.
fn is_implicit(member: Cursor) -> bool {
    member
        .parent()
        .is_some_and(|class| class.location() == member.location() && is_constructor(member))
}
