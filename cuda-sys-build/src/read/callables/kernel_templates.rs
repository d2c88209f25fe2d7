//! Kernel templates and their instances.
//!
//! Only nvcc knows which instances a file has, so they come from the symbols of its object.

use clang_sys::CXType_Pointer;

use super::function_templates::{Depth, referenced_function};
use super::functions::has_specifier;
use super::selection::RequestedInstance;
use crate::model::{Decl, Entity, Id, Instance, InstanceSymbol, Kind, Linkage, Reason, Role};
use crate::read::clang::{Cursor, Ty};
use crate::read::classes::class_templates::PARAMETERS;
use crate::read::questions::Query;
use crate::read::reader::Reader;
use crate::read::types::spellings;

/// The toolkit's types that templates are often given. Their layouts are confirmed in nvcc's first
/// run, so that an instance which turns out to have one needs no second.
const USUAL_ARGUMENTS: [&str; 14] = [
    "__half",
    "__half2",
    "__nv_bfloat16",
    "__nv_bfloat162",
    "__nv_fp8_e4m3",
    "__nv_fp8_e5m2",
    "float2",
    "float3",
    "float4",
    "double2",
    "int2",
    "int4",
    "uint2",
    "uint4",
];

impl<'u> Reader<'u> {
    /// Adds the template, and has nvcc compile the instances that the user asks for.
    pub fn listed_kernel_template(&mut self, cursor: Cursor<'u>) {
        let name = spellings::qualified(cursor);
        self.kernel_template(cursor);
        if !cursor.is_prototype() {
            for RequestedInstance { text, .. } in self.request.wishes.instances_of(&name) {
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
        let overload = Some(spellings::template_overload(first));
        let decl = Decl { role: Role::Listed, overload, ..self.decl(id, name, first) };
        self.add(decl, outcome);
        id
    }

    pub fn kernel_instances(&mut self) {
        for symbol in self.request.instances {
            if self.reading.templates.contains(&symbol.template) {
                self.kernel_instance(symbol);
            }
        }
        if !self.reading.templates.is_empty() {
            USUAL_ARGUMENTS.into_iter().for_each(|name| self.usual_argument(name));
        }
    }

    /// Rust gets the type only if something turns out to need it.
    fn usual_argument(&mut self, name: &str) {
        if let Some(ty) = self.oracle.ty(format!("::{name}"))
            && let Some(tag) = self.tag(ty, None).filter(|tag| tag.id.entity == Entity::SharedTag)
            && let Some(cursor) = ty.declaration().and_then(Cursor::definition)
        {
            self.shared_type(cursor, &tag);
        }
    }

    fn kernel_instance(&mut self, symbol: &InstanceSymbol) {
        let name = symbol.template.clone() + symbol.arguments.as_deref().unwrap_or("<…>");
        let id = match &symbol.parameters {
            Some(parameters) => Id::new(Entity::Instance, (&name, parameters)),
            None => Id::new(Entity::Instance, &symbol.symbol),
        };
        let answer = address(symbol).and_then(|address| self.oracle.ask(Query::Value, address));
        let Some(function) = answer.and_then(referenced_function) else {
            let mut decl = Decl { role: Role::Listed, ..Decl::new(id, name) };
            let is_template = |other: &&Decl| other.name == symbol.template;
            let template = self.reading.decls.iter().find(is_template);
            decl.place = template.map(|template| template.place.clone()).unwrap_or_default();
            let cause = match symbol.arguments {
                Some(_) => "its arguments, such as a lambda, cannot be named outside the function that uses it".to_owned(),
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
            let is_confirmed_by_symbol = shows_parameters(symbol, function);
            let facts = facts.map(|facts| Instance { is_confirmed_by_symbol, ..facts });
            self.add(
                Decl { role: Role::Listed, linkage: Linkage::Inline, ..decl },
                facts.map(Kind::Instance),
            );
        }
    }
}

/// The expression for an instance's address, which is asked about to find the instance.
pub fn address(symbol: &InstanceSymbol) -> Option<String> {
    let name = symbol.template.clone() + symbol.arguments.as_ref()?;
    let address = match &symbol.parameters {
        Some(parameters) => format!("static_cast<::cuda_sys::_Id<void{parameters}> *>(&::{name})"),
        None => format!("&::{name}"),
    };
    // A lambda is spelled `{lambda()#1}`.
    (!address.contains(['{', '#'])).then_some(address)
}

/// Whether every pass's symbol names the very types that libclang has for the parameters. It does
/// not for one such as `typename Traits<T>::type`, which each compiler works out for itself.
fn shows_parameters(symbol: &InstanceSymbol, function: Cursor) -> bool {
    let types: Vec<String> =
        function.ty().canonical().parameters().into_iter().map(as_demangled).collect();
    let own = format!("({})", types.join(",")).replace(' ', "");
    let is_same = |parameters: &String| parameters.replace(' ', "") == own;
    symbol.is_in_each_device_pass && symbol.parameters.as_ref().is_some_and(is_same)
}

/// A demangler puts `const` after what it qualifies. A rarer type may come out otherwise than it
/// would there, and is then checked.
fn as_demangled(ty: Ty) -> String {
    let bare = match ty.kind() {
        CXType_Pointer => as_demangled(ty.pointee()) + "*",
        _ => spellings::unqualified(ty),
    };
    let volatile = if ty.is_volatile() { " volatile" } else { "" };
    format!("{bare}{}{volatile}", if ty.is_const() { " const" } else { "" })
}
