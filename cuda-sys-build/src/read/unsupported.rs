//! Declarations that Rust never gets. They are listed so that the user learns why.

use clang_sys::*;

use super::clang::Cursor;
use super::functions::is_device_only;
use super::reader::Reader;
use super::{spellings, tags};
use crate::model::{Decl, Entity, Id, Reason, Role};

/// Why Rust has no name for a member or another such declaration. `None` if there is nothing to
/// say: it is no declaration of its own, or Rust has it in another form.
fn reason(cursor: Cursor) -> Option<Reason> {
    let kind = match cursor.kind() {
        CXCursor_FunctionTemplate => cursor.templated_kind(),
        kind => kind,
    };
    let cause = match kind {
        _ if cursor.availability() == CXAvailability_NotAvailable => return None,
        CXCursor_FunctionDecl | CXCursor_CXXMethod if spellings::is_operator(&cursor.name()) => {
            "it is an operator"
        }
        CXCursor_ConversionFunction => "it is an operator",
        CXCursor_CXXMethod => "it is a method",
        CXCursor_Constructor if !cursor.is_default_constructor() => {
            "it is a constructor with parameters"
        }
        CXCursor_Destructor => "it is a destructor, which Rust does not run",
        CXCursor_UnexposedDecl => {
            let help = "give the value that Rust needs a constant of its own in C++";
            return Some(Reason::new("it is a variable template or a concept", help));
        }
        _ => return None,
    };
    Some(Reason::new(cause, "call it from a plain C++ function"))
}

impl<'u> Reader<'u> {
    /// For a `__device__` function, or a template of functions that are no kernels.
    pub fn uncallable(&mut self, cursor: Cursor<'u>) {
        if is_device_only(cursor) {
            let help = match cursor.kind() {
                CXCursor_FunctionTemplate => "call it from a kernel",
                _ => "call it from a kernel, or make it `__host__ __device__`",
            };
            let reason = Reason::new("it runs only on the device", help);
            self.list(Entity::DeviceFunction, spellings::qualified(cursor), cursor, reason);
        } else {
            let help = "port it to Rust, or call the instance from a plain C++ function";
            let reason = Reason::new("it is a template of host functions", help);
            self.list(Entity::HostTemplate, spellings::qualified(cursor), cursor, reason);
        }
    }

    /// For a method, an operator and so on.
    pub fn nameless(&mut self, cursor: Cursor<'u>) {
        if cursor.kind() == CXCursor_FriendDecl {
            let functions = cursor.children_of(&[CXCursor_FunctionDecl, CXCursor_FunctionTemplate]);
            return functions.into_iter().for_each(|function| self.nameless(function));
        }
        let Some(reason) = reason(cursor) else { return };
        // The definition of a member outside its class has been listed with the class.
        let first = cursor.first();
        let name = match first.parent().filter(|parent| {
            matches!(
                parent.kind(),
                CXCursor_ClassTemplate | CXCursor_ClassTemplatePartialSpecialization
            )
        }) {
            Some(template) => format!("{}::{}", spellings::qualified(template), first.name()),
            None => spellings::qualified(first),
        };
        self.list(Entity::Nameless, name, first, reason);
    }

    pub fn members_of_template(&mut self, template: Cursor<'u>) {
        let members = template.children().into_iter().filter(|member| !tags::is_private(*member));
        members.for_each(|member| self.nameless(member));
    }

    /// All overloads of a name share one declaration.
    fn list(&mut self, entity: Entity, name: String, cursor: Cursor<'u>, reason: Reason) {
        let id = Id::new(entity, &name);
        if self.known(id).is_none() {
            let decl = self.decl(id, name, cursor);
            self.add(Decl { role: Role::Listed, ..decl }, Err(reason));
        }
    }
}
