//! Kernels and host functions.

use clang_sys::*;

use crate::model::{
    Body, Decl, Entity, Function, Id, Kind, Linkage, Namespace, Overload, Reason, Role,
};
use crate::read::clang::{Cursor, Ty};
use crate::read::reader::{Outcome, Reader};
use crate::read::types::spellings;

/// Whether the declaration has this CUDA specifier: `global`, `device`, `managed` and so on.
pub fn has_specifier(cursor: Cursor, specifier: &str) -> bool {
    let attributes = cursor.children_of(&[CXCursor_AnnotateAttr]);
    attributes.iter().any(|attribute| attribute.name().strip_prefix("cuda ") == Some(specifier))
}

pub fn is_device_only(function: Cursor) -> bool {
    has_specifier(function, "device") && !has_specifier(function, "host")
}

pub fn linkage(function: Cursor) -> Linkage {
    match function.linkage() {
        CXLinkage_External if function.is_inline() => Linkage::Inline,
        CXLinkage_External => Linkage::External,
        _ => Linkage::Internal,
    }
}

/// The function's symbol, or nothing if libclang cannot read the function.
pub fn symbol(function: Cursor) -> String {
    if function.is_invalid() { String::new() } else { function.mangled() }
}

/// An `extern "C"` function is the same in any namespace, and whatever its parameters are.
pub fn function_id(name: &str, overload: &Overload, c_symbol: Option<&String>) -> Id {
    match c_symbol {
        Some(symbol) => Id::new(Entity::Function, symbol),
        None => Id::new(Entity::Function, (name, overload)),
    }
}

impl<'u> Reader<'u> {
    pub fn function(&mut self, cursor: Cursor<'u>, role: Role) {
        if cursor.template().is_some() || cursor.availability() == CXAvailability_NotAvailable {
            return;
        }
        if is_device_only(cursor) {
            if role == Role::Listed {
                self.device_function(cursor);
            }
            return;
        }
        let symbol = symbol(cursor);
        let (name, overload) = (spellings::qualified(cursor), spellings::overload(cursor.ty()));
        let (is_c, linkage) = (symbol == cursor.name(), linkage(cursor));
        let id = function_id(
            &name,
            &overload,
            (is_c && linkage != Linkage::Internal).then_some(&symbol),
        );
        // The linker would join such a one with a listed prototype, whatever their parameters are.
        let is_compared = is_c && name != "main" && self.request.scope.has_prototypes();
        if role != Role::Listed && !is_compared && linkage != Linkage::Internal {
            return;
        }
        // In C, `int f();` says nothing of the parameters, and a later declaration may.
        let is_vague =
            cursor.ty().canonical().kind() == CXType_FunctionNoProto && cursor.is_prototype();
        let is_c_file = self.request.is_c;
        let is_settled =
            |known: &mut Decl| known.role >= role && (known.is_kept() || !is_c_file || is_vague);
        if self.known(id).is_some_and(is_settled) {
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
        let outcome = match is_vague {
            true => Err(Reason::new(
                "it is declared without its parameters, and no source defines it",
                "give its prototype their types, or `(void)`",
            )),
            false => self.kernel_or_function(cursor, symbol),
        };
        self.replace(decl, outcome);
    }

    fn kernel_or_function(&mut self, cursor: Cursor<'u>, symbol: String) -> Outcome<Kind> {
        let mut function = self.function_facts(cursor, symbol)?;
        if linkage(cursor) != Linkage::External {
            function.body = self.unread_body(cursor);
        }
        Ok(if has_specifier(cursor, "global") {
            Kind::Kernel(function)
        } else {
            Kind::Function(function)
        })
    }

    /// For a function that other files may define too. A library's are taken to be the same in each.
    pub fn unread_body(&self, function: Cursor<'u>) -> Option<Body> {
        (!self.request.scope.is_library()).then(|| Body { usr: function.usr(), ..Body::default() })
    }

    pub fn function_facts(&mut self, cursor: Cursor<'u>, symbol: String) -> Outcome<Function> {
        if cursor.is_invalid() {
            return Err(self.unreadable(cursor));
        }
        let parameters = cursor.parameters();
        let types: Vec<Ty> = parameters.iter().map(|parameter| parameter.ty()).collect();
        let signature = self.signature(cursor.ty(), &types)?;
        let names = parameters.into_iter().map(Cursor::name).collect();
        Ok(Function { is_c: symbol == cursor.name(), ..Function::new(signature, names, symbol) })
    }

    /// Takes what is new from another declaration of a known function or function template: that it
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
            Kind::KernelTemplate(template) | Kind::HostTemplate(template) => {
                template.parameters.iter_mut().map(|parameter| &mut parameter.name).collect()
            }
            _ => Vec::new(),
        };
        // The two may use one name for different parameters, so they are not mixed.
        let new: Vec<String> =
            cursor.children_of(&[CXCursor_ParmDecl]).into_iter().map(Cursor::name).collect();
        if new.iter().filter(|it| !it.is_empty()).count()
            > names.iter().filter(|it| !it.is_empty()).count()
        {
            names.into_iter().zip(new).for_each(|(name, new)| *name = new);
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
