//! Templates of host functions, and those of their instances that the user asks for.

use super::function_templates::Depth;
use super::functions::{has_specifier, is_device_only};
use super::selection::RequestedInstance;
use crate::model::{Decl, Entity, Id, Kind, Linkage, Role};
use crate::read::clang::Cursor;
use crate::read::reader::Reader;
use crate::read::types::spellings;

/// Whether the source writes this instance out. Any other lies where its template does.
fn is_specialisation(instance: Cursor, template: Cursor) -> bool {
    let declarations = [template, template.first()].into_iter().chain(template.definition());
    !declarations.map(Cursor::location).any(|location| location == instance.location())
}

impl<'u> Reader<'u> {
    /// All templates of one name share a declaration, which has the facts of the first.
    pub fn host_template(&mut self, cursor: Cursor<'u>) {
        let name = spellings::qualified(cursor);
        let id = Id::new(Entity::HostTemplate, &name);
        let first = self.place(cursor.first());
        match self.known(id) {
            Some(known) if known.place.is_same(&first) => return self.redeclare(id, cursor),
            Some(known) => return known.is_definition |= !cursor.is_prototype(),
            None => {}
        }
        // Most templates are never called from Rust, and must cost next to nothing.
        let depth = if self.is_requested(cursor) { Depth::All } else { Depth::Shallow };
        let outcome = self.template_facts(cursor, depth).map(Kind::HostTemplate);
        let decl = Decl {
            role: Role::Listed,
            is_definition: !cursor.is_prototype(),
            overload: Some(spellings::template_overload(cursor)),
            ..self.decl(id, name, cursor)
        };
        self.add(decl, outcome);
    }

    pub fn host_instances(&mut self) {
        for wish in &self.request.wishes.instances {
            let id = Id::new(Entity::HostTemplate, &wish.template);
            if let Some(template) = self.known(id).cloned() {
                self.host_instance(wish, &template);
            }
        }
    }

    fn host_instance(&mut self, wish: &RequestedInstance, template: &Decl) {
        let id = Id::new(Entity::Request, &wish.text);
        let function = self.select(wish, None);
        let Some((function, pattern)) = function.and_then(|it| Some((it, it.template()?))) else {
            return self.unselected(wish, template.place.clone());
        };
        // A template of kernels or of device functions may have the same name.
        if has_specifier(pattern, "global") || is_device_only(pattern) {
            return;
        }
        let mut decl = Decl {
            role: Role::Listed,
            linkage: Linkage::Inline,
            is_definition: template.is_definition,
            overload: Some(spellings::overload(function.ty())),
            ..self.decl(id, wish.name.clone(), pattern)
        };
        // A file that does not see a specialisation must disagree with the one that defines it.
        if is_specialisation(function, pattern) {
            (decl.place, decl.is_definition) = (self.place(function), !function.is_prototype());
        }
        if template.place.is_same(&self.place(pattern.first())) {
            decl.docs.complete(&template.docs);
        }
        let facts = self.instance_facts(function, function.mangled(), pattern, template.id);
        self.replace(decl, facts.map(Kind::HostInstance));
    }
}
