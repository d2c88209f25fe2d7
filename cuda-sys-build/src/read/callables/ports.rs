//! The functions that `Build::ported` names.

use clang_sys::*;

use super::functions::{function_id, has_specifier, linkage, symbol};
use crate::model::{
    Decl, Entity, Id, Kind, Linkage, Namespace, Port, Reason, Receiver, Role, fingerprint,
    is_name_of,
};
use crate::read::clang::Cursor;
use crate::read::classes::member_lookup::Class;
use crate::read::files::Origin;
use crate::read::reader::{Outcome, Reader};
use crate::read::types::Use;
use crate::read::types::spellings;

/// Why C cannot call Rust for such a function, even if it has no body.
fn obstacle(function: Cursor) -> Option<Reason> {
    const CALLERS: &str = "port its callers first, and then remove it from the C";
    let is_template = |cursor: Cursor| {
        cursor.template().is_some() || cursor.templated_kind() != CXCursor_NoDeclFound
    };
    let (cause, help) = match function.kind() {
        _ if has_specifier(function, "global") => ("it is a kernel", "leave it in C"),
        _ if has_specifier(function, "device") => (
            "device code can call it, and that cannot call Rust",
            "leave it in C; if no kernel needs it, remove its `__device__`",
        ),
        _ if is_template(function) || function.parent().is_some_and(is_template) => {
            ("it is a template", CALLERS)
        }
        CXCursor_Constructor => ("it is a constructor", CALLERS),
        _ if spellings::qualified(function) == "main" => (
            "Rust has a `main` of its own",
            "remove the `ported` line, and write that `main` in place of the call of `run_c_main`",
        ),
        _ if function.ty().canonical().kind() == CXType_FunctionProto
            && function.ty().is_variadic() =>
        {
            ("a Rust function cannot take `...`", CALLERS)
        }
        _ => return None,
    };
    Some(Reason::new(cause, help))
}

/// The namespaces around a declaration, the outermost first.
fn namespaces(cursor: Cursor) -> Vec<String> {
    let parents = std::iter::successors(cursor.parent(), |parent| parent.parent());
    let name = |parent: Cursor| if parent.is_unnamed() { String::new() } else { parent.name() };
    let mut names: Vec<String> =
        parents.filter(|it| it.kind() == CXCursor_Namespace).map(name).collect();
    names.reverse();
    names
}

fn is_noexcept(function: Cursor) -> bool {
    match function.ty().exception_kind() {
        CXCursor_ExceptionSpecificationKind_BasicNoexcept
        | CXCursor_ExceptionSpecificationKind_DynamicNone => true,
        // From C++17, the canonical type has the condition's value.
        CXCursor_ExceptionSpecificationKind_ComputedNoexcept => {
            function.ty().canonical().spelling().ends_with("noexcept")
        }
        _ => false,
    }
}

impl<'u> Reader<'u> {
    /// Looks at each function and method among `cursors`, private and unlisted ones too.
    pub fn ports(&mut self, cursors: &[Cursor<'u>]) {
        if self.request.wishes.ported.is_empty() || self.request.scope.is_library() {
            return;
        }
        for &cursor in cursors {
            if cursor.is_in_system_header()
                || self.files.origin(cursor.location()) == Origin::Foreign
            {
                continue;
            }
            if spellings::is_function(cursor) {
                self.port(cursor);
            } else if spellings::is_block(cursor)
                || spellings::is_record(cursor)
                || cursor.kind() == CXCursor_ClassTemplate
            {
                self.ports(&cursor.children());
            }
        }
    }

    fn port(&mut self, cursor: Cursor<'u>) {
        let (name, overload) =
            (spellings::member_or_qualified(cursor), spellings::overload(cursor.ty()));
        let mut wishes = self.request.wishes.ported.iter();
        let Some(rust_name) = wishes.find(|wish| is_name_of(wish, &name, &overload)) else {
            return;
        };

        let obstacle = obstacle(cursor);
        let c_symbol = obstacle.is_none().then(|| symbol(cursor));
        let c_symbol =
            c_symbol.filter(|it| *it == cursor.name() && linkage(cursor) != Linkage::Internal);
        let function = Decl {
            overload: Some(overload.clone()),
            role: Role::Listed,
            linkage: linkage(cursor),
            ..self.decl(function_id(&name, &overload, c_symbol.as_ref()), name, cursor)
        };
        let id = Id::new(Entity::Port, function.id);
        let decl = Decl { id, kind: Kind::Unread(Namespace::Neither), ..function.clone() };
        match obstacle.or_else(|| remaining_body(cursor, &decl)) {
            Some(reason) => self.replace(decl, Err(reason)),
            None => {
                let facts = self.port_facts(cursor, id, rust_name);
                self.add(decl, facts.map(Kind::Port));
            }
        }
        self.leave_out_original(function, rust_name);
    }

    /// Leaves out C's function, so that only the user's Rust function can have its name.
    fn leave_out_original(&mut self, function: Decl, rust_name: &str) {
        let reason = Reason::new(
            format!("it is ported, so it must be the Rust function `{rust_name}`"),
            "define that function in the module that includes the declarations, or import it there with `use`; \
            make it `pub` if other modules call it",
        );
        match self.known(function.id) {
            Some(known) => (known.left_out, known.role) = (Some(reason), Role::Listed),
            None => self.add(function, Err(reason)),
        }
    }

    fn port_facts(&mut self, cursor: Cursor<'u>, id: Id, rust_name: &str) -> Outcome<Port> {
        let symbol = format!("cuda_sys_{:016x}", fingerprint((self.request.library, id)));
        let is_method = cursor.kind() == CXCursor_CXXMethod;
        Ok(Port {
            function: self.function_facts(cursor, symbol)?,
            rust_name: rust_name.to_owned(),
            namespaces: if is_method { Vec::new() } else { namespaces(cursor) },
            declarator: if is_method { spellings::qualified(cursor) } else { cursor.name() },
            receiver: (is_method && !cursor.is_static()).then(|| self.this(cursor)).transpose()?,
            is_method,
            is_noexcept: is_noexcept(cursor),
        })
    }

    fn this(&mut self, method: Cursor<'u>) -> Outcome<Receiver> {
        let cursor = method.parent().expect("a method has a class");
        let ty = self.translate(cursor.ty().canonical(), Use::Mention, None)?;
        let tag = ty.tag().expect("a class is a record").clone();
        Ok(self.receiver(method, &Class { cursor, tag }))
    }
}

fn remaining_body(function: Cursor, decl: &Decl) -> Option<Reason> {
    (!function.is_prototype()).then(|| {
        Reason::new(
            format!("its body is still there, at {}", decl.place),
            "delete the body, and leave its prototype with a `;`",
        )
    })
}
