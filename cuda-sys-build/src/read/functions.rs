//! Kernels and host functions.

use clang_sys::*;

use super::clang::{Cursor, Ty};
use super::reader::{Outcome, Reader};
use super::spellings;
use crate::model::{Call, Decl, Entity, Function, Id, Kind, Linkage, Namespace, Reason, Role};

/// Whether the declaration has this CUDA specifier: `global`, `device`, `managed` and so on.
pub fn has_specifier(cursor: Cursor, specifier: &str) -> bool {
    let attributes = cursor.children_of(&[CXCursor_AnnotateAttr]);
    attributes.iter().any(|attribute| attribute.name().strip_prefix("cuda ") == Some(specifier))
}

pub fn is_device_only(function: Cursor) -> bool {
    has_specifier(function, "device") && !has_specifier(function, "host")
}

fn linkage(function: Cursor) -> Linkage {
    match function.linkage() {
        CXLinkage_External if function.is_inline() => Linkage::Inline,
        CXLinkage_External => Linkage::External,
        _ => Linkage::Internal,
    }
}

impl<'u> Reader<'u> {
    pub fn function(&mut self, cursor: Cursor<'u>, role: Role) {
        if cursor.template().is_some() || cursor.availability() == CXAvailability_NotAvailable {
            return;
        }
        if is_device_only(cursor) {
            if role == Role::Listed {
                self.uncallable(cursor);
            }
            return;
        }
        let symbol = if cursor.is_invalid() { String::new() } else { cursor.mangled() };
        let (name, overload) = (spellings::qualified(cursor), spellings::overload(cursor.ty()));
        let (is_c, linkage) = (symbol == cursor.name(), linkage(cursor));
        let id = match is_c {
            true => Id::new(Entity::Function, &symbol),
            false => Id::new(Entity::Function, (&name, &overload)),
        };
        // The linker would join such a one with a listed prototype, whatever their parameters are.
        let is_compared = is_c && name != "main" && self.request.scope.has_prototypes();
        if role != Role::Listed && !is_compared && linkage != Linkage::Internal {
            return;
        }
        if self.known(id).is_some_and(|known| known.role >= role) {
            return self.redeclare(id, cursor);
        }
        if role != Role::Listed && linkage == Linkage::Internal {
            return;
        }
        let decl = Decl {
            overload: Some(overload),
            is_definition: !cursor.is_prototype(),
            role,
            linkage,
            ..self.decl(id, name, cursor)
        };
        let outcome = self.function_facts(cursor, symbol).map(|mut function| {
            if linkage != Linkage::External {
                function.body = self.bodies.of(cursor, &self.files);
            }
            match has_specifier(cursor, "global") {
                true => Kind::Kernel(function),
                false => Kind::Function(function),
            }
        });
        self.replace(decl, outcome);
    }

    pub fn function_facts(&mut self, cursor: Cursor<'u>, symbol: String) -> Outcome<Function> {
        if cursor.is_invalid() {
            return Err(self.unreadable(cursor));
        }
        let parameters = cursor.parameters();
        let types: Vec<Ty> = parameters.iter().map(|parameter| parameter.ty()).collect();
        Ok(Function {
            signature: self.signature(cursor.ty(), &types)?,
            parameter_names: parameters.into_iter().map(Cursor::name).collect(),
            is_c: symbol == cursor.name(),
            symbol,
            body: None,
            call: Call::default(),
        })
    }

    /// Takes what is new from another declaration of a known function or kernel template: that it
    /// has a body, its comment, and the names of its parameters.
    pub fn redeclare(&mut self, id: Id, cursor: Cursor<'u>) {
        let docs = self.docs(cursor);
        let known = self.known(id).expect("the caller has looked");
        known.is_definition |= !cursor.is_prototype();
        known.docs.complete(&docs);
        let names: Vec<&mut String> = match &mut known.kind {
            Kind::Kernel(function) | Kind::Function(function) => {
                function.parameter_names.iter_mut().collect()
            }
            Kind::KernelTemplate(template) => {
                template.parameters.iter_mut().map(|parameter| &mut parameter.name).collect()
            }
            _ => Vec::new(),
        };
        for (name, parameter) in names.into_iter().zip(cursor.children_of(&[CXCursor_ParmDecl])) {
            if name.is_empty() {
                *name = parameter.name();
            }
        }
    }

    /// Using a static function that is never defined would have nvcc warn.
    pub fn leave_out_undefined_functions(&mut self) {
        // A library defines them in headers that are not read, as NVTX does.
        if self.request.scope.is_library() {
            return;
        }
        for decl in &mut self.reading.decls {
            let is_static = decl.id.entity == Entity::Function && decl.linkage == Linkage::Internal;
            if is_static && !decl.is_definition {
                let cause = "it is static, and its file does not define it";
                decl.left_out = Some(Reason::new(cause, "define it"));
                decl.kind = Kind::Unread(Namespace::Values);
            }
        }
    }
}
