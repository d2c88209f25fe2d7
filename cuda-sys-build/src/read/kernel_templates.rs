//! Kernel templates and their instances.
//!
//! Only nvcc knows which instances a file has, so they come from the symbols of its object.

use super::clang::Cursor;
use super::class_templates::PARAMETERS;
use super::function_templates::{Depth, referenced_function};
use super::functions::has_specifier;
use super::questions::Query;
use super::reader::Reader;
use super::spellings;
use crate::model::{Decl, Entity, Id, InstanceSymbol, Kind, Linkage, Reason, Role};

impl<'u> Reader<'u> {
    /// Adds the template, and has nvcc compile the instances that the user asks for.
    pub fn listed_kernel_template(&mut self, cursor: Cursor<'u>) {
        let name = spellings::qualified(cursor);
        self.kernel_template(cursor);
        if !cursor.is_prototype() {
            for text in self.request.wishes.instances_of(&name) {
                let decl = self.decl(Id::new(Entity::Request, text), text.clone(), cursor);
                self.add(decl, Ok(Kind::Request));
            }
        }
        self.reading.templates.insert(name);
    }

    /// Adds the template, unless it is there.
    fn kernel_template(&mut self, cursor: Cursor<'u>) -> Id {
        let (first, name) = (cursor.first(), spellings::qualified(cursor));
        let describe =
            |parameter: Cursor| (parameter.kind(), parameter.ty().canonical().spelling());
        let generics: Vec<_> = first.children_of(&PARAMETERS).into_iter().map(describe).collect();
        let id =
            Id::new(Entity::KernelTemplate, (&name, generics, first.ty().canonical().spelling()));
        if self.known(id).is_some() {
            self.redeclare(id, cursor);
            return id;
        }
        let outcome = self.template_facts(first, Depth::All).map(Kind::KernelTemplate);
        let decl = Decl { role: Role::Listed, ..self.decl(id, name, first) };
        self.add(decl, outcome);
        id
    }

    pub fn kernel_instances(&mut self) {
        for symbol in self.request.instances {
            if self.reading.templates.contains(&symbol.template) {
                self.kernel_instance(symbol);
            }
        }
    }

    fn kernel_instance(&mut self, symbol: &InstanceSymbol) {
        let name = symbol.template.clone() + symbol.arguments.as_deref().unwrap_or("<…>");
        let id = match &symbol.parameters {
            Some(parameters) => Id::new(Entity::Instance, (&name, parameters)),
            None => Id::new(Entity::Instance, &symbol.symbol),
        };
        let Some(function) = self.find_instance(&name, symbol) else {
            let mut decl = Decl { role: Role::Listed, ..Decl::new(id, name) };
            let is_template = |other: &&Decl| other.name == symbol.template;
            let template = self.reading.decls.iter().find(is_template);
            decl.place = template.map(|template| template.place.clone()).unwrap_or_default();
            let cause = match symbol.arguments {
                Some(_) => "its arguments, such as a lambda or a local type, cannot be named outside the function that uses it".to_owned(),
                None => format!("its arguments cannot be read from its symbol, `{}`", symbol.symbol),
            };
            return self.add(decl, Err(Reason::new(cause, "launch it from a C++ function")));
        };
        // A template of host functions may have the same name.
        if let Some(template) = function.template().filter(|it| has_specifier(*it, "global")) {
            let overload = Some(spellings::overload(function.ty()));
            let decl = Decl { overload, ..self.decl(id, name, function) };
            let template_id = self.kernel_template(template);
            let facts = self.instance_facts(function, symbol.symbol.clone(), template, template_id);
            self.add(
                Decl { role: Role::Listed, linkage: Linkage::Inline, ..decl },
                facts.map(Kind::Instance),
            );
        }
    }

    /// `name` has the template's arguments.
    fn find_instance(&mut self, name: &str, symbol: &InstanceSymbol) -> Option<Cursor<'u>> {
        let address = match &symbol.parameters {
            Some(parameters) => {
                format!("static_cast<::cuda_sys::_Id<void{parameters}> *>(&::{name})")
            }
            None => format!("&::{name}"),
        };
        // A lambda is spelled `{lambda()#1}`.
        if symbol.arguments.is_none() || address.contains(['{', '#']) {
            return None;
        }
        referenced_function(self.oracle.ask(Query::Value, address)?)
    }
}
