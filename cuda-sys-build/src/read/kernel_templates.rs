//! Kernel templates and their instances.
//!
//! Only nvcc knows which instances a file has, so they come from the symbols of its object.

use clang_sys::*;

use super::clang::{Cursor, Ty};
use super::class_templates::{PARAMETERS, is_dependent};
use super::functions::has_specifier;
use super::questions::Query;
use super::reader::{Outcome, Reader};
use super::spellings;
use super::types::{self, Use};
use crate::model::{
    Argument, Decl, Entity, Family, Id, Instance, InstanceSymbol, KernelParameter, KernelTemplate,
    Kind, Linkage, Reason, Role, Shape, TemplateParameter,
};

impl<'u> Reader<'u> {
    pub fn function_template(&mut self, cursor: Cursor<'u>) {
        if cursor.templated_kind() != CXCursor_FunctionDecl
            || spellings::is_operator(&cursor.name())
        {
            return self.nameless(cursor);
        }
        if !has_specifier(cursor, "global") {
            return self.uncallable(cursor);
        }
        let name = spellings::qualified(cursor);
        self.kernel_template(cursor);
        let is_of_this = |text: &&String| text.split('<').next().map(str::trim) == Some(&name);
        if !cursor.is_prototype() {
            for text in self.request.requested.iter().filter(is_of_this) {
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
        let outcome = self.template_facts(first).map(Kind::KernelTemplate).ok_or_else(|| {
            let flat = name.replace("::", "_");
            let help = format!(
                "each instance has a plain name: `{name}<float, Mode::Fast>` is `{flat}_float_Fast`; add one with `.instance(\"{name}<…>\")` in build.rs"
            );
            Reason::new("Rust's generics cannot spell its arguments", help)
        });
        let decl = Decl { role: Role::Listed, ..self.decl(id, name, first) };
        self.add(decl, outcome);
        id
    }

    fn template_facts(&mut self, template: Cursor<'u>) -> Option<KernelTemplate> {
        let generics = template.children_of(&PARAMETERS).into_iter();
        let mut generics: Vec<TemplateParameter> =
            generics.map(|cursor| self.template_parameter(cursor)).collect::<Option<_>>()?;
        let parameters = template.children_of(&[CXCursor_ParmDecl]).into_iter();
        let parameters: Vec<_> = parameters.map(|cursor| self.kernel_parameter(cursor)).collect();
        // Each `auto` among the kernel's parameters adds one that libclang may not list.
        for ty in parameters.iter().flat_map(|parameter| &parameter.ty) {
            ty.visit(&mut |part| {
                if let Shape::Parameter(number) = part.shape {
                    let unnamed = TemplateParameter { name: String::new(), constant: None };
                    generics.resize(generics.len().max(number + 1), unnamed);
                }
            });
        }
        (!generics.is_empty()).then_some(KernelTemplate { generics, parameters })
    }

    /// `None` for a pack, a template, an enum and whatever else a Rust generic cannot be.
    fn template_parameter(&mut self, cursor: Cursor<'u>) -> Option<TemplateParameter> {
        let tokens = cursor.tokens();
        if tokens.iter().take_while(|token| *token != "=").any(|token| token == "...") {
            return None;
        }
        let is_integer = types::scalar(cursor.ty())
            .is_some_and(|scalar| ![Family::Float, Family::WideChar].contains(&scalar.family));
        let constant = match cursor.kind() {
            CXCursor_TemplateTypeParameter => None,
            CXCursor_NonTypeTemplateParameter if is_integer => {
                Some(self.translate(cursor.ty(), Use::Value, None).ok()?)
            }
            _ => return None,
        };
        // libclang calls that of an `auto` parameter `p:auto`.
        let name = Some(cursor.name()).filter(|name| !name.contains(':')).unwrap_or_default();
        Some(TemplateParameter { name, constant })
    }

    fn kernel_parameter(&mut self, cursor: Cursor<'u>) -> KernelParameter {
        let ty = match cursor.ty() {
            ty if is_dependent(ty) => self.dependent_type(ty).map(types::decayed),
            ty => self.parameter(ty).ok(),
        };
        KernelParameter { name: cursor.name(), ty }
    }

    pub fn instances(&mut self) {
        for symbol in self.request.instances {
            if self.reading.templates.contains(&symbol.template) {
                self.instance(symbol);
            }
        }
    }

    fn instance(&mut self, symbol: &InstanceSymbol) {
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
            let outcome = self.instance_facts(function, template, symbol).map(Kind::Instance);
            self.add(Decl { role: Role::Listed, linkage: Linkage::Inline, ..decl }, outcome);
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

    fn instance_facts(
        &mut self,
        function: Cursor<'u>,
        template: Cursor<'u>,
        symbol: &InstanceSymbol,
    ) -> Outcome<Instance> {
        let mut kernel = self.function_facts(function, symbol.symbol.clone())?;
        kernel.body = self.bodies.of(template, &self.files);
        let declared = template.children_of(&PARAMETERS);
        let numbers = 0..function.template_argument_count().unwrap_or(declared.len() as u32);
        let given: Option<Vec<Given>> =
            numbers.map(|number| Given::new(function, number, &declared)).collect();
        Ok(Instance {
            kernel,
            template: self.kernel_template(template),
            template_name: symbol.template.clone(),
            words: given.as_ref().map(|given| given.iter().map(Given::word).collect()),
            arguments: given.and_then(|all| all.iter().map(|one| self.argument(one)).collect()),
        })
    }

    fn argument(&mut self, given: &Given<'u>) -> Option<Argument> {
        match *given {
            Given::Type(ty) => self.type_argument(ty).map(Argument::Type),
            Given::Integer { value, .. } => Some(Argument::Integer(value)),
        }
    }
}

/// A template argument as libclang has it.
enum Given<'u> {
    Type(Ty<'u>),
    Integer { value: i128, ty: Ty<'u> },
}

impl<'u> Given<'u> {
    /// `declared` are the template's parameters.
    fn new(instance: Cursor<'u>, number: u32, declared: &[Cursor<'u>]) -> Option<Self> {
        if let Some(ty) = instance.type_argument(number) {
            return Some(Self::Type(ty));
        }
        let ty = declared.get(number as usize)?.ty().canonical();
        let integer = ty.declaration().map_or(ty, Cursor::integer_type);
        let is_signed = types::scalar(integer).is_none_or(|scalar| scalar.is_signed);
        Some(Self::Integer { value: instance.integer_argument(number, is_signed)?, ty })
    }

    /// As a part of a plain name.
    fn word(&self) -> String {
        let (value, ty) = match *self {
            Self::Type(ty) => return spellings::visible(&ty.canonical().spelling()),
            Self::Integer { value, ty } => (value, ty),
        };
        let enumerators = ty.declaration().map(|it| it.children_of(&[CXCursor_EnumConstantDecl]));
        let has_value =
            |it: &Cursor| value == it.signed_value().into() || value == it.unsigned_value().into();
        match enumerators.into_iter().flatten().find(has_value) {
            Some(enumerator) => enumerator.name(),
            None if ty.kind() == CXType_Bool => (value != 0).to_string(),
            None => value.to_string(),
        }
    }
}

/// The function whose address an expression takes.
fn referenced_function(cursor: Cursor) -> Option<Cursor> {
    let own = (cursor.kind() == CXCursor_DeclRefExpr).then(|| cursor.referenced()).flatten();
    own.filter(|target| target.kind() == CXCursor_FunctionDecl)
        .or_else(|| cursor.children().into_iter().rev().find_map(referenced_function))
}
