//! Declarations that Rust never gets. They are listed so that the user learns why.

use clang_sys::*;

use super::clang::Cursor;
use super::reader::Reader;
use super::types::spellings;
use super::types::tags;
use crate::model::{Decl, Entity, Id, Reason, Role};
use crate::read::callables::functions::is_device_only;

/// Why Rust has no name for a member or another such declaration. `None` if there is nothing to
/// say: it is no declaration of its own, or Rust has it in another form.
fn reason(cursor: Cursor) -> Option<Reason> {
    let kind = match cursor.kind() {
        CXCursor_FunctionTemplate => cursor.templated_kind(),
        kind => kind,
    };
    let cause = match kind {
        _ if cursor.availability() == CXAvailability_NotAvailable => return None,
        CXCursor_CXXMethod | CXCursor_Constructor
            if is_device_only(cursor) && !cursor.is_default_constructor() =>
        {
            return Some(device_only(cursor));
        }
        CXCursor_FunctionDecl | CXCursor_CXXMethod if spellings::is_operator(&cursor.name()) => {
            "it is an operator"
        }
        CXCursor_ConversionFunction => "it is an operator",
        CXCursor_CXXMethod if cursor.kind() == CXCursor_FunctionTemplate => {
            return Some(method_template(cursor));
        }
        CXCursor_Constructor if cursor.kind() == CXCursor_FunctionTemplate => {
            "it is a template of constructors"
        }
        CXCursor_Constructor if cursor.is_default_constructor() => return None,
        CXCursor_CXXMethod | CXCursor_Constructor | CXCursor_Destructor => {
            let help =
                "add `.methods(\"…\")` to the `Build` in build.rs, with the name of the class";
            return Some(Reason::new("it is a method of a class that was not asked for", help));
        }
        CXCursor_UnexposedDecl => {
            let help = "give the value that Rust needs a constant of its own in C++";
            return Some(Reason::new("it is a variable template or a concept", help));
        }
        _ => return None,
    };
    Some(Reason::new(cause, "call it from a plain C++ function"))
}

pub fn method_template(template: Cursor) -> Reason {
    let name = template.name();
    let help = format!(
        "with `.methods(\"Class\").instance(\"Class::{name}<int>\")` in build.rs, for your class and \
        arguments, that instance is the method `{name}_int`"
    );
    Reason::new("it is a template of methods", help)
}

pub fn device_only(function: Cursor) -> Reason {
    let help = match function.kind() {
        CXCursor_FunctionTemplate => "call it from a kernel",
        _ => "call it from a kernel, or make it `__host__ __device__`",
    };
    Reason::new(Reason::DEVICE_ONLY, help)
}

impl<'u> Reader<'u> {
    /// For a `__device__` function, or a template of them.
    pub fn device_function(&mut self, cursor: Cursor<'u>) {
        let reason = device_only(cursor);
        self.list(Entity::DeviceFunction, spellings::qualified(cursor), cursor, reason);
    }

    /// For an operator, a method that was not asked for, and so on.
    pub fn nameless(&mut self, cursor: Cursor<'u>) {
        if cursor.kind() == CXCursor_FriendDecl {
            let functions = cursor.children_of(&[CXCursor_FunctionDecl, CXCursor_FunctionTemplate]);
            return functions.into_iter().for_each(|function| self.nameless(function));
        }
        let Some(reason) = reason(cursor) else { return };
        if self.is_requested_method(cursor) {
            return;
        }
        // The definition of a member outside its class has been listed with the class.
        let first = cursor.first();
        self.list(Entity::Nameless, spellings::member_or_qualified(first), first, reason);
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
            let parameter_count = cursor.any_parameters().len();
            self.add(Decl { role: Role::Listed, parameter_count, ..decl }, Err(reason));
        }
    }
}
