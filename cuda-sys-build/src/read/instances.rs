//! Kernel templates and their instances.
//!
//! Only nvcc knows which instances a file has, so they come from the symbols of its object. Each
//! is a kernel with a plain name. Where Rust's generics can spell it, it also implements its
//! template's trait, through which the generic function of the same name finds it.

use clang_sys::*;

use super::clang::{Cursor, Number, Type};
use super::constants::rust_number;
use super::functions::{KERNEL, parameter_names};
use super::generics::{PARAMETERS, is_dependent, parameter, substitute};
use super::{Outcome, Reader, has_specifier, is_device_only, names, types};
use crate::model::{Form, Item, Kind, Mark, Rank, Reason};
use crate::system::digest;

/// A kernel template's signature, in terms of its parameters.
struct Generic {
    key: String,
    /// For each template parameter: `None` for a type, or else the constant's type.
    constants: Vec<Option<String>>,
    /// For each kernel parameter: its type, or `None` where each instance has to state it.
    parameters: Vec<Option<String>>,
}

impl<'u> Reader<'u> {
    pub(super) fn function_template(&mut self, cursor: Cursor<'u>) {
        if cursor.templated_kind() != CXCursor_FunctionDecl || cursor.name().starts_with("operator")
        {
            return;
        }
        if !has_specifier(cursor, "global") {
            let reason = match is_device_only(cursor) {
                true => Reason::new("it runs only on the device", "call it from a kernel"),
                false => Reason::new(
                    "it is a template of host functions",
                    "port it to Rust, or call the instance from a plain C++ function",
                ),
            };
            return self.explain(Kind::Value, cursor, reason);
        }
        let label = names::qualified(cursor);
        self.reading.templates.insert(label.clone());
        self.generic_kernel(cursor);
        let is_of_this =
            |text: &&String| text.split('<').next().is_some_and(|name| name.trim() == label);
        for text in
            self.request.requested.iter().filter(is_of_this).filter(|_| !cursor.is_prototype())
        {
            let key = format!("request {text}");
            let mut item = self.item(Kind::Impl, &key, text, cursor);
            let code =
                format!("extern \"C\" {{ void *{} = (void *)&::{text}; }}", self.symbol(&key));
            item.check(Form::Code, "this instance", code);
            self.add(item, Ok(()));
        }
    }

    fn generic_kernel(&mut self, template: Cursor<'u>) -> Option<Generic> {
        let template = template.first();
        let label = names::qualified(template);
        let declared = template.children_of(&PARAMETERS);
        let shape: Vec<_> = declared
            .iter()
            .map(|cursor| (cursor.kind(), cursor.ty().canonical().spelling()))
            .collect();
        let key = format!(
            "kernel template {label} {}",
            digest((shape, template.ty().canonical().spelling()))
        );
        let mut item = self.item(Kind::Template, &key, &label, template);
        (item.is_wanted, item.rank) = (true, Rank::Later);

        let mut constant =
            |cursor: &Cursor<'u>| match (cursor.kind(), cursor.ty().canonical().kind()) {
                _ if cursor
                    .tokens()
                    .iter()
                    .take_while(|token| *token != "=")
                    .any(|token| token == "...") =>
                {
                    None
                }
                (CXCursor_TemplateTypeParameter, _) => Some(None),
                (CXCursor_NonTypeTemplateParameter, kind)
                    if types::scalar(kind).is_some()
                        && !matches!(kind, CXType_Float | CXType_Double) =>
                {
                    Some(Some(self.translate(cursor.ty(), None).ok()?.rust))
                }
                _ => None,
            };
        let Some(constants) = declared.iter().map(&mut constant).collect::<Option<Vec<_>>>() else {
            let help = format!(
                "each instance has a plain name: `{label}<float, Mode::Fast>` is `{}_float_Fast`; add one with `.instance(\"{label}<…>\")` in build.rs",
                item.name
            );
            self.add(item, Err(Reason::new("Rust's generics cannot spell its arguments", help)));
            return None;
        };
        let mut parameters = Vec::new();
        for cursor in template.children_of(&[CXCursor_ParmDecl]) {
            parameters.push(match cursor.ty() {
                ty if !is_dependent(ty) => self.parameter(ty).ok().map(|ty| ty.rust),
                ty if types::is_array(ty) => self
                    .in_parameters(ty.canonical().element(), None)
                    .map(|rust| types::pointer_to(ty, &rust)),
                ty => self.in_parameters(ty, None),
            });
        }
        let generic = Generic { key, constants, parameters };
        item.rust = generic.declaration(&label, &item.name);
        self.add(item, Ok(()));
        Some(generic)
    }

    pub(super) fn instances(&mut self) {
        for instance in self.request.instances {
            let Some([name, arguments, parameters]) = instance.parts() else { continue };
            if !self.reading.templates.contains(&name) {
                continue;
            }
            let (label, cast) = (
                format!("{name}{arguments}"),
                format!("static_cast<::cuda_sys::_Id<void{parameters}> *>"),
            );
            let is_spellable = !label.contains(['{', '#']) && !parameters.contains(['{', '#']);
            let found =
                is_spellable.then(|| self.probes.value(&format!("{cast}(&::{label})"))).flatten();
            let key = format!("instance {label}{parameters}");
            let Some(function) = found.and_then(referenced_function) else {
                let reason = Reason::new(
                    "its arguments, such as a lambda or a local type, cannot be named outside the function that uses it",
                    "launch it from a C++ function",
                );
                let (name, place) = (names::flatten(&label), "an instance".to_owned());
                self.add(
                    Item {
                        key,
                        label,
                        name,
                        place,
                        is_wanted: true,
                        rank: Rank::IfFree,
                        ..Item::default()
                    },
                    Err(reason),
                );
                continue;
            };
            let Some(template) =
                function.template().filter(|template| has_specifier(*template, "global"))
            else {
                continue;
            };
            let mut item = self.item(Kind::Value, &key, &label, function);
            (item.is_wanted, item.rank, item.symbol) = (true, Rank::Later, instance.symbol.clone());
            let outcome = self.fill_instance(&mut item, &name, function, template);
            item.identity += &item.place;
            self.add(item, outcome);
        }
    }

    fn fill_instance(
        &mut self,
        item: &mut Item,
        name: &str,
        function: Cursor<'u>,
        template: Cursor<'u>,
    ) -> Outcome<()> {
        let declared = template.children_of(&PARAMETERS);
        let words = declared
            .iter()
            .zip(0..)
            .map(|(parameter, index)| argument_word(function, index, *parameter));
        if let Some(words) = words.collect::<Option<Vec<String>>>() {
            item.name = names::flatten(&format!("{name} {}", words.join(" ")));
        }
        let parameters = function.parameters();
        let types: Vec<Type> = parameters.iter().map(|parameter| parameter.ty()).collect();
        let signature = self.signature(function.ty(), &types)?;
        let label = item.label.clone();
        signature.check(item, &label, function.ty());
        item.identity = signature.cpp("");
        item.rust = signature.declare(item, KERNEL, &item.symbol, &parameter_names(&parameters));

        let Some(generic) =
            self.generic_kernel(template).filter(|generic| generic.parameters.len() == types.len())
        else {
            return Ok(());
        };
        let all: Vec<_> =
            (0..declared.len() as u32).map(|index| function.type_argument(index)).collect();
        let mut arguments = self.type_arguments(&all);
        for (index, ty) in generic.constants.iter().enumerate() {
            if let Some((ty, value)) =
                ty.as_ref().zip(integer_argument(function, index as u32, declared[index].ty()))
            {
                arguments[index] = format!("{{ {} }}", rust_number(Number::Integer(value), ty));
            }
        }
        let written = template.children_of(&[CXCursor_ParmDecl]);
        let mut stated = String::new();
        for (index, expected) in generic.parameters.iter().enumerate() {
            let ty = function.ty().canonical().parameters()[index];
            match expected {
                None => {
                    stated += &format!("type P{index} = {}; ", signature.parameters[index].rust)
                }
                Some(_) if written.get(index).is_some_and(|cursor| !is_dependent(cursor.ty())) => {}
                Some(expected) if self.is_instance_of(ty, &substitute(expected, &arguments)) => {}
                Some(_) => return Ok(()),
            }
        }
        if arguments.iter().any(String::is_empty) {
            return Ok(());
        }

        // An instance does not remember that its `unsigned long` was written `size_t`.
        let arguments = arguments.join(", ");
        let as_sizes = |text: &str| {
            text.replace("::core::ffi::c_ulong", "usize").replace("::core::ffi::c_long", "isize")
        };
        for (arguments, stated) in
            [(as_sizes(&arguments), as_sizes(&stated)), (arguments, stated)].into_iter().rev()
        {
            let key =
                format!("implementation {} of {}", digest(self.expanded(&arguments)), generic.key);
            let mut implementation = self.item(Kind::Impl, &key, &label, function);
            implementation.owner = generic.key.clone();
            // Of two that are one in Rust, the shorter name wins: `long` over `long long`.
            implementation.position = label.len() as u64;
            implementation.rust = format!(
                "impl {}<{arguments}> for () {{ {stated}const ADDRESS: *const () = {} as *const (); }}",
                Mark::Name(&generic.key),
                Mark::Name(&item.key)
            );
            if self
                .index
                .get(&key)
                .is_none_or(|&known| self.reading.items[known].position > implementation.position)
            {
                self.replace(implementation, Ok(()));
            }
        }
        Ok(())
    }
}

impl Generic {
    /// The trait and the function. `label` and `shown` are the C++ and the Rust name.
    fn declaration(&self, label: &str, shown: &str) -> String {
        let name = Mark::Name(&self.key);
        let list = |form: &dyn Fn(String, &Option<String>) -> String| {
            self.constants
                .iter()
                .enumerate()
                .map(|(index, ty)| form(parameter(index), ty))
                .collect::<Vec<_>>()
                .join(", ")
        };
        let declared =
            list(&|name, ty| ty.as_ref().map_or(name.clone(), |ty| format!("const {name}: {ty}")));
        let (used, quoted) = (list(&|name, _| name), list(&|name, _| format!("{{{name}}}")));
        let mut stated = String::new();
        let mut types = Vec::new();
        for (index, ty) in self.parameters.iter().enumerate() {
            stated.extend(ty.is_none().then(|| format!("type P{index}; ")));
            types.push(ty.clone().unwrap_or(format!("<() as {name}<{used}>>::P{index}")));
        }
        let pointer = format!("unsafe extern \"C\" fn({})", types.join(", "));
        format!(
            "#[doc = \"Implemented by `()` for each instance of `{label}` that nvcc compiled.\"] \
             #[diagnostic::on_unimplemented(message = \"nvcc has compiled no kernel `{label}<{quoted}>`\", \
             note = \"add `.instance(\\\"{label}<{quoted}>\\\")` to the `Build` in build.rs\", \
             note = \"a generic function needs the bound `where (): {shown}<{quoted}>`\", \
             note = \"an instance that shares its Rust types with another has a plain name, such as `{shown}_long_long`\")] \
             pub trait {name}<{declared}> {{ {stated}#[doc(hidden)] const ADDRESS: *const (); }} \
             #[doc = \"An instance of a kernel template, for `launch!`. Call it to get the kernel, whose address is `as *const c_void`.\"] \
             #[inline] pub fn {name}<{declared}>() -> {pointer} where (): {name}<{used}> {{ \
             unsafe {{ ::core::mem::transmute::<*const (), {pointer}>(<() as {name}<{used}>>::ADDRESS) }} }}"
        )
    }
}

fn referenced_function(cursor: Cursor) -> Option<Cursor> {
    let own = Some(cursor)
        .filter(|cursor| cursor.kind() == CXCursor_DeclRefExpr)
        .and_then(Cursor::referenced);
    own.filter(|target| target.kind() == CXCursor_FunctionDecl)
        .or_else(|| cursor.children().into_iter().rev().find_map(referenced_function))
}

fn integer_argument(function: Cursor, index: u32, ty: Type) -> Option<i128> {
    let integer = ty.canonical().declaration().map_or(ty, Cursor::integer_type);
    function.integer_argument(
        index,
        types::scalar(integer.canonical().kind()).is_none_or(|(.., is_signed)| is_signed),
    )
}

/// One template argument, as a part of a plain name.
fn argument_word(function: Cursor, index: u32, parameter: Cursor) -> Option<String> {
    if let Some(ty) = function.type_argument(index) {
        return Some(names::visible(&ty.canonical().spelling()));
    }
    let ty = parameter.ty().canonical();
    let value = integer_argument(function, index, ty)?;
    let enumerators = ty
        .declaration()
        .map(|cursor| cursor.children_of(&[CXCursor_EnumConstantDecl]))
        .unwrap_or_default();
    let enumerator = enumerators.iter().find(|constant| {
        value == constant.signed_value().into() || value == constant.unsigned_value().into()
    });
    let number =
        rust_number(Number::Integer(value), if ty.kind() == CXType_Bool { "bool" } else { "" });
    Some(enumerator.map_or(number, |constant| constant.name()))
}
