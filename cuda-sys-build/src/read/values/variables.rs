//! Variables.

use clang_sys::*;

use super::constants;
use crate::model::{Decl, Entity, Kind, Reason, Role, Variable};
use crate::read::callables::functions::has_specifier;
use crate::read::clang::Cursor;
use crate::read::reader::{Outcome, Reader};
use crate::read::types::tags::Hint;
use crate::read::types::{self, Use};

pub fn is_on_device(variable: Cursor) -> bool {
    ["device", "constant", "managed"].iter().any(|name| has_specifier(variable, name))
}

/// The string that a host variable starts with, if that is all that the variable holds.
fn text(variable: Cursor) -> Option<Vec<u8>> {
    let bytes = constants::string(variable)?;
    let fills_it = variable.ty().canonical().length().is_none_or(|n| n == bytes.len() as u64 + 1);
    (fills_it && !bytes.contains(&0) && !is_on_device(variable)).then_some(bytes)
}

impl<'u> Reader<'u> {
    pub fn variable(&mut self, declared: Cursor<'u>, role: Role) {
        let mut decl = Decl { role, ..self.named_decl(Entity::Variable, declared) };
        // The linker would join such a one with a listed declaration, whatever their types are.
        let is_compared = || {
            self.request.scope.has_prototypes()
                && declared.linkage() == CXLinkage_External
                && declared.mangled() == decl.name
        };
        if role != Role::Listed && !is_compared() || decl.name.contains('<') {
            return;
        }
        if let Some(known) = self.known(decl.id).filter(|known| known.role >= role) {
            return known.docs.complete(&decl.docs);
        }
        let outcome = self.variable_facts(&mut decl, declared);
        self.replace(decl, outcome);
    }

    fn variable_facts(&mut self, decl: &mut Decl, declared: Cursor<'u>) -> Outcome<Kind> {
        let cursor = declared.definition().unwrap_or(declared);
        if cursor.is_invalid() {
            return Err(self.unreadable(cursor));
        }
        let (spelling, ty) = (self.global(&decl.name), cursor.ty());
        if types::is_const(ty) && !ty.canonical().is_volatile() {
            // Only the declaration has the initialiser of a constant in a class.
            if let Some(value) = constants::number(declared).or_else(|| constants::number(cursor)) {
                return self.constant(spelling, ty, value).map(Kind::Constant);
            }
            if let Some(bytes) = text(cursor) {
                return Ok(Kind::Constant(constants::text(spelling, bytes, false)));
            }
        }
        if has_specifier(cursor, "shared") {
            let cause = "it is in `__shared__` memory, which the host cannot reach";
            return Err(Reason::new(cause, "use it from a kernel"));
        }
        let hint = Hint::of_declarator(decl, &format!("decltype(({spelling}))"), spelling);
        let ty = self.translate(ty, Use::Mention, Some(&hint))?;

        let is_on_device = is_on_device(cursor);
        let is_shared = cursor.linkage() == CXLinkage_External
            && (!is_on_device || self.request.is_relocatable);
        // In C, `int n;` defines the variable if nothing else does.
        let is_tentative = self.request.is_c && cursor.storage_class() != CX_SC_Extern;
        decl.is_definition = declared.definition().is_some() || is_tentative;
        if !decl.is_definition && !is_shared && is_on_device {
            return Err(Reason::new(
                "it is only declared, and without relocatable device code each file has its own device variables",
                "give the file that defines it to `source`, or use `relocatable_device_code(true)`",
            ));
        }
        let symbol = is_shared.then(|| cursor.mangled());
        Ok(Kind::Variable(Variable { ty, symbol, is_on_device }))
    }
}
