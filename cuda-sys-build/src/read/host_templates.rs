//! Templates of host functions, and those of their instances that the user asks for.

use super::clang::Cursor;
use super::function_templates::Depth;
use super::functions::{has_specifier, is_device_only};
use super::reader::Reader;
use super::selection::Selection;
use super::spellings;
use crate::model::{Decl, Entity, Id, Kind, Linkage, Role};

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
        let is_requested = self.request.wishes.instances_of(&name).next().is_some();
        let depth = if is_requested { Depth::All } else { Depth::Shallow };
        let outcome = self.template_facts(cursor, depth).map(Kind::HostTemplate);
        let decl = self.decl(id, name, cursor);
        self.add(
            Decl { role: Role::Listed, is_definition: !cursor.is_prototype(), ..decl },
            outcome,
        );
    }

    pub fn host_instances(&mut self) {
        for text in &self.request.wishes.instances {
            let name = text.split('<').next().unwrap_or_default().trim();
            if let Some(template) = self.known(Id::new(Entity::HostTemplate, name)).cloned() {
                self.host_instance(text, &template);
            }
        }
    }

    /// `text` is the instance as the user wrote it.
    fn host_instance(&mut self, text: &str, template: &Decl) {
        let id = Id::new(Entity::Request, text);
        let selection = Selection::new(text);
        let function = self.select(&selection, None);
        let Some((function, pattern)) = function.and_then(|it| Some((it, it.template()?))) else {
            return self.unselected(text, template.place.clone());
        };
        // A template of kernels or of device functions may have the same name.
        if has_specifier(pattern, "global") || is_device_only(pattern) {
            return;
        }
        let mut decl = Decl {
            role: Role::Listed,
            linkage: Linkage::Inline,
            is_definition: template.is_definition,
            ..self.decl(id, selection.name.to_owned(), pattern)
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
