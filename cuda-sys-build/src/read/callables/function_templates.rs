//! What the templates of kernels and of host functions have in common.

use clang_sys::*;

use super::functions::{has_specifier, is_device_only};
use crate::model::{
    Argument, Family, FunctionParameter, FunctionTemplate, Id, Instance, Reason, Shape,
    TemplateParameter, Type,
};
use crate::read::clang::{Cursor, Ty};
use crate::read::classes::class_templates::{PARAMETERS, is_dependent};
use crate::read::reader::{Outcome, Reader};
use crate::read::types::spellings;
use crate::read::types::{self, Use};

/// Which of a template's types are read.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    All,
    /// Only those that lead to no record or enum, since reading one adds it to the library.
    Shallow,
}

impl Depth {
    fn reaches(self, ty: Ty) -> bool {
        let leaf = types::leaf(ty);
        self == Self::All
            || leaf.kind() == CXType_Void
            || types::scalar(leaf).is_some()
            || spellings::unqualified(leaf).starts_with("type-parameter-")
    }
}

impl<'u> Reader<'u> {
    pub fn function_template(&mut self, cursor: Cursor<'u>) {
        if cursor.templated_kind() != CXCursor_FunctionDecl
            || spellings::is_operator(&cursor.name())
        {
            self.nameless(cursor);
        } else if has_specifier(cursor, "global") {
            self.listed_kernel_template(cursor);
        } else if is_device_only(cursor) {
            self.device_function(cursor);
        } else {
            self.host_template(cursor);
        }
    }

    /// Whether `Build::instance` names this template.
    pub fn is_requested(&self, template: Cursor<'u>) -> bool {
        self.request.wishes.instances_of(&spellings::qualified(template)).next().is_some()
    }

    pub fn template_facts(
        &mut self,
        template: Cursor<'u>,
        depth: Depth,
    ) -> Outcome<FunctionTemplate> {
        let name = spellings::qualified(template);
        let generics = template.children_of(&PARAMETERS).into_iter();
        let generics: Option<Vec<TemplateParameter>> =
            generics.map(|cursor| self.template_parameter(cursor)).collect();
        let generics = generics.ok_or_else(|| unspellable(&name))?;
        let parameter = |cursor: Cursor<'u>| FunctionParameter {
            name: cursor.name(),
            ty: self.derived_type(cursor.ty(), depth),
        };
        let mut facts = FunctionTemplate {
            generics,
            parameters: template.any_parameters().into_iter().map(parameter).collect(),
            result: self.derived_type(template.ty().result(), depth),
            is_requested: self.is_requested(template),
        };
        add_generics_of_auto(&mut facts);
        if facts.generics.is_empty() { Err(unspellable(&name)) } else { Ok(facts) }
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

    /// The type of a parameter or of the result, if Rust can derive it from the template's arguments.
    fn derived_type(&mut self, ty: Ty<'u>, depth: Depth) -> Option<Type> {
        match ty {
            _ if !depth.reaches(ty) => None,
            _ if is_dependent(ty) => self.dependent_type(ty).map(types::decayed),
            _ => self.parameter(ty).ok(),
        }
    }

    /// `function` was made from `template`, whose declaration has the id `template_id`.
    pub fn instance_facts(
        &mut self,
        function: Cursor<'u>,
        symbol: String,
        template: Cursor<'u>,
        template_id: Id,
    ) -> Outcome<Instance> {
        let mut facts = self.function_facts(function, symbol)?;
        facts.body = self.unread_body(function);
        let declared = template.children_of(&PARAMETERS);
        let numbers = 0..function.template_argument_count().unwrap_or(declared.len() as u32);
        let given: Option<Vec<Given>> =
            numbers.map(|number| Given::new(function, number, &declared)).collect();
        Ok(Instance {
            function: facts,
            template: template_id,
            template_name: spellings::qualified(template),
            is_confirmed_by_symbol: false,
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

/// Why the template of this name is no generic function.
fn unspellable(name: &str) -> Reason {
    let help = format!(
        "an instance has a plain name, which is the template's and its arguments with `_` between them; add one with `.instance(\"{name}<…>\")` in build.rs"
    );
    Reason::new("Rust's generics cannot spell its arguments", help)
}

/// Each `auto` among a function's parameters adds a template parameter that libclang may not list.
fn add_generics_of_auto(FunctionTemplate { generics, parameters, .. }: &mut FunctionTemplate) {
    for ty in parameters.iter().flat_map(|parameter| &parameter.ty) {
        ty.visit(&mut |part| {
            if let Shape::Parameter(number) = part.shape {
                let unnamed = TemplateParameter { name: String::new(), constant: None };
                generics.resize(generics.len().max(number + 1), unnamed);
            }
        });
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
pub fn referenced_function(cursor: Cursor) -> Option<Cursor> {
    let own = (cursor.kind() == CXCursor_DeclRefExpr).then(|| cursor.referenced()).flatten();
    own.filter(|target| matches!(target.kind(), CXCursor_FunctionDecl | CXCursor_CXXMethod))
        .or_else(|| cursor.children().into_iter().rev().find_map(referenced_function))
}
