//! Class templates as generic Rust structs, where each instance has the layout that Rust gives it.

use clang_sys::*;

use super::clang::{Cursor, Type};
use super::layout::Layout;
use super::records::Traits;
use super::tags::Tag;
use super::{Reader, names, types};
use crate::model::{Item, Kind, Mark, Reason, fill};

pub const PARAMETERS: [CXCursorKind; 3] = [
    CXCursor_TemplateTypeParameter,
    CXCursor_NonTypeTemplateParameter,
    CXCursor_TemplateTemplateParameter,
];

pub struct Generic {
    pub spelling: String,
    /// The same for instances that are one type in Rust.
    pub key: String,
    pub has_default: bool,
}

/// A generic struct: its fields' types, and the template parameters that they use.
struct Pattern {
    mark: String,
    fields: Vec<String>,
    used: Vec<usize>,
    has_default: bool,
}

/// How generated Rust names a template's parameter.
pub fn parameter(index: usize) -> String {
    format!("__T{index}")
}

pub fn substitute(pattern: &str, arguments: &[String]) -> String {
    names::map_words(pattern, |word| {
        arguments.get(word.strip_prefix("__T")?.parse::<usize>().ok()?).cloned()
    })
}

pub fn is_dependent(ty: Type) -> bool {
    let ty = types::leaf(ty);
    let mut scopes = std::iter::successors(ty.declaration(), |cursor| cursor.parent());
    scopes.any(|scope| {
        matches!(scope.kind(), CXCursor_ClassTemplate | CXCursor_ClassTemplatePartialSpecialization)
    }) || ty.spelling().contains("type-parameter-")
        || matches!(ty.kind(), CXType_Unexposed | CXType_Dependent | CXType_DependentSizedArray)
}

/// Spells alike the types that are one in Rust.
pub fn normal(rust: &str) -> String {
    let is_windows = std::env::var_os("CARGO_CFG_WINDOWS").is_some();
    let is_x86 = std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|name| name.starts_with("x86"));
    let bits = if is_windows { "32" } else { "64" };
    fill(rust, |mark| if let Mark::Need(_) = mark { String::new() } else { mark.to_string() })
        .replace("::core::ffi::c_long", &format!("i{bits}"))
        .replace("::core::ffi::c_ulong", &format!("u{bits}"))
        .replace("::core::ffi::c_char", if is_x86 || is_windows { "i8" } else { "u8" })
}

impl<'u> Reader<'u> {
    pub(super) fn class_template(&mut self, cursor: Cursor<'u>) {
        let name = names::qualified(cursor);
        self.explain(
            Kind::Type,
            cursor,
            Reason::new(
                "it is a template that Rust's generics do not match",
                format!("use a typedef of an instance, or the instance's own name: `{name}<float, 4>` is `{}_float_4`", names::flatten(&name)),
            ),
        );
    }

    /// The Rust type of `ty` in terms of its template's parameters, if there is one.
    pub(super) fn in_parameters(&mut self, ty: Type<'u>, within: Option<&str>) -> Option<String> {
        if !is_dependent(ty) {
            return self.translate(ty, None).ok().map(|ty| ty.rust);
        }
        let ty = ty.canonical();
        match ty.kind() {
            CXType_Pointer | CXType_LValueReference => {
                Some(types::pointer_to(ty.pointee(), &self.in_parameters(ty.pointee(), within)?))
            }
            CXType_ConstantArray => {
                Some(format!("[{}; {}]", self.in_parameters(ty.element(), within)?, ty.length()?))
            }
            CXType_Unexposed => {
                let spelling = names::unqualified(ty);
                if let Some(index) = spelling.strip_prefix("type-parameter-0-") {
                    return Some(parameter(index.parse().ok()?));
                }
                // A field that is an instance of a template could lead back to this one.
                let template = ty.declaration().filter(|cursor| {
                    cursor.kind() == CXCursor_ClassTemplate && spelling.ends_with('>')
                })?;
                if within == Some(&template.usr()) || self.depth > 8 {
                    return None;
                }
                self.depth += 1;
                let pattern = self.pattern(template);
                self.depth -= 1;
                let (pattern, all) = (pattern?, ty.arguments());
                let arguments = pattern
                    .used
                    .iter()
                    .map(|&index| self.in_parameters((*all.get(index)?)?, within));
                Some(format!(
                    "{}<{}>",
                    pattern.mark,
                    arguments.collect::<Option<Vec<_>>>()?.join(", ")
                ))
            }
            _ => None,
        }
    }

    fn pattern(&mut self, template: Cursor<'u>) -> Option<Pattern> {
        let template = template.definition().filter(|cursor| {
            cursor.kind() == CXCursor_ClassTemplate && !cursor.is_in_system_header()
        })?;
        let label = names::qualified(template);
        let key = format!("template {label}");
        let mark = Mark::Name(&key).to_string();
        let children = template.children();
        let count = children.iter().filter(|child| PARAMETERS.contains(&child.kind())).count();
        let is_special = |child: &Cursor| match child.kind() {
            CXCursor_CXXBaseSpecifier
            | CXCursor_AlignedAttr
            | CXCursor_PackedAttr
            | CXCursor_Destructor => true,
            CXCursor_CXXMethod => child.is_virtual(),
            CXCursor_FieldDecl => child.bit_width().is_some(),
            kind => names::RECORDS.contains(&kind) && child.is_unnamed(),
        };
        if template.templated_kind() == CXCursor_UnionDecl
            || label.contains('<')
            || children.iter().any(is_special)
        {
            return None;
        }

        let all: Vec<String> = (0..count).map(parameter).collect();
        let (mut fields, mut text, mut traits) = (Vec::new(), String::new(), Traits::SCALAR);
        let mut has_default = !children
            .iter()
            .any(|child| child.kind() == CXCursor_Constructor && child.is_default_constructor());
        for field in children.iter().filter(|child| child.kind() == CXCursor_FieldDecl) {
            let ty = field.ty().canonical();
            // `Node<T> *next`
            let is_link = ty.kind() == CXType_Pointer
                && ty.pointee().declaration().is_some_and(|target| target.usr() == template.usr())
                && ty.pointee().arguments().is_empty();
            let rust = match is_link {
                true => types::pointer_to(ty.pointee(), "Self"),
                false => self.in_parameters(field.ty(), Some(&template.usr()))?,
            };
            if !is_dependent(ty) {
                traits.include(self.translate(field.ty(), None).ok()?.traits);
                has_default &= ty.is_pod();
            } else if ty.kind() != CXType_Pointer && rust.contains('<') {
                // Another template's instance, whose traits are not known here.
                has_default &= self.defaults.contains(&types::leaf(ty).declaration()?.usr());
                traits.is_debug &= self.debuggable.contains(&types::leaf(ty).declaration()?.usr());
            }
            has_default &= !field.tokens().iter().any(|token| token == "=" || token == "{");
            let start = format!("pub {}: ", names::identifier(&field.name()));
            if text.contains(&start) {
                return None;
            }
            text += &format!("{start}{rust}, ");
            fields.push(rust);
        }
        let used: Vec<usize> = (0..count)
            .filter(|&index| names::words(&text).any(|word| word == all[index]))
            .collect();
        if used.is_empty() || !traits.is_copy {
            return None;
        }
        self.defaults.extend(has_default.then(|| template.usr()));
        self.debuggable.extend(traits.is_debug.then(|| template.usr()));

        let list = used.iter().map(|&index| parameter(index)).collect::<Vec<_>>().join(", ");
        for (nth, &index) in used.iter().enumerate().filter(|_| self.request.like_bindgen()) {
            text += &format!(
                "pub _phantom_{nth}: ::core::marker::PhantomData<::core::cell::UnsafeCell<{}>>, ",
                all[index]
            );
        }
        let debug = if traits.is_debug { ", Debug" } else { "" };
        let mut rust = format!(
            "#[repr(C)] #[derive(Clone, Copy{debug})] pub struct {mark}<{list}> {{ {text}}}"
        );
        if has_default {
            rust += &format!(
                " impl<{list}> ::core::default::Default for {mark}<{list}> {{ fn default() -> Self {{ unsafe {{ ::core::mem::zeroed() }} }} }}"
            );
        }
        let item = self.item(Kind::Type, &key, &label, template);
        self.add(Item { identity: rust.clone(), rust, ..item }, Ok(()));
        Some(Pattern { mark, fields, used, has_default })
    }

    /// The instance as a use of its template's generic struct, if that has exactly this layout.
    pub(super) fn generic_instance(
        &mut self,
        tag: &Tag<'u>,
        layout: &Layout,
        is_trivial: bool,
        traits: Traits,
    ) -> Option<Generic> {
        let pattern = self.pattern(tag.cursor.template()?)?;
        let arguments = self.type_arguments(&tag.ty.arguments());
        let used = pattern
            .used
            .iter()
            .map(|&index| arguments.get(index).filter(|rust| !rust.is_empty()).cloned());
        let spelling =
            format!("{}<{}>", pattern.mark, used.collect::<Option<Vec<_>>>()?.join(", "));

        let written = tag.cursor.template()?.definition()?.children_of(&[CXCursor_FieldDecl]);
        let fields = tag.ty.fields();
        let is_ordinary =
            layout.repr.is_empty() && !layout.is_union && !layout.is_unaligned() && traits.is_copy;
        let is_same = is_ordinary
            && (is_trivial || !pattern.has_default)
            && [layout.fields.len(), fields.len()] == [pattern.fields.len(); 2]
            && (0..fields.len()).all(|index| {
                let (expected, field) = (&pattern.fields[index], fields[index]);
                // A specialisation's fields are written elsewhere.
                field.place().offset == written[index].place().offset
                    && (!is_dependent(written[index].ty())
                        || expected.ends_with(" Self")
                        || self.is_instance_of(field.ty(), &substitute(expected, &arguments)))
            });
        is_same.then(|| {
            self.generics.insert(tag.key.clone(), spelling.clone());
            let key = crate::system::digest(self.expanded(&spelling));
            Generic { spelling, key, has_default: pattern.has_default }
        })
    }

    /// Each argument's Rust type, or an empty string.
    pub(super) fn type_arguments(&mut self, arguments: &[Option<Type<'u>>]) -> Vec<String> {
        let mut translate = |ty: Type<'u>| {
            self.complete_leaf(ty);
            self.translate(ty.canonical(), None)
                .ok()
                .filter(|_| ty.canonical().kind() != CXType_FunctionProto)
        };
        arguments
            .iter()
            .map(|ty| ty.and_then(&mut translate).map_or(String::new(), |ty| ty.rust))
            .collect()
    }

    /// Whether `ty` is the Rust type `expected`.
    pub(super) fn is_instance_of(&mut self, ty: Type<'u>, expected: &str) -> bool {
        self.complete_leaf(ty);
        self.translate(ty.canonical(), None)
            .is_ok_and(|actual| self.expanded(&actual.rust) == self.expanded(expected))
    }

    /// Decides now whether an instance behind a pointer is generic.
    fn complete_leaf(&mut self, ty: Type<'u>) {
        if !types::leaf(ty).arguments().is_empty() {
            let _ = self.translate(types::leaf(ty), None);
        }
    }

    /// With each generic instance's name replaced by what it stands for.
    pub(super) fn expanded(&self, rust: &str) -> String {
        normal(&fill(rust, |mark| match mark {
            Mark::Name(key) if self.generics.contains_key(key) => {
                self.expanded(&self.generics[key])
            }
            other => other.to_string(),
        }))
    }
}
