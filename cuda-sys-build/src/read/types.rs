//! Translates a C++ type, and adds an item for each named type that it reaches.

use clang_sys::*;

use super::clang::{Cursor, Type};
use super::records::Traits;
use super::tags::Hint;
use super::{Outcome, Reader, Scope, names};
use crate::model::{Form, Item, Kind, Mark, Rank, Reason};

#[derive(Clone, Debug)]
pub struct Ty {
    pub rust: String,
    /// The type for generated C++. A `*`, a `const` or a name may follow.
    pub cpp: String,
    pub traits: Traits,
}

/// The Rust type, the C++ type and whether it is signed, for each built-in type that Rust has.
pub fn scalar(kind: CXTypeKind) -> Option<(&'static str, &'static str, bool)> {
    Some(match kind {
        CXType_Bool => ("bool", "bool", false),
        CXType_Char_S => ("::core::ffi::c_char", "char", true),
        CXType_Char_U => ("::core::ffi::c_char", "char", false),
        CXType_SChar => ("i8", "signed char", true),
        CXType_UChar => ("u8", "unsigned char", false),
        CXType_Short => ("i16", "short", true),
        CXType_UShort => ("u16", "unsigned short", false),
        CXType_Int => ("i32", "int", true),
        CXType_UInt => ("u32", "unsigned int", false),
        CXType_Long => ("::core::ffi::c_long", "long", true),
        CXType_ULong => ("::core::ffi::c_ulong", "unsigned long", false),
        CXType_LongLong => ("i64", "long long", true),
        CXType_ULongLong => ("u64", "unsigned long long", false),
        CXType_Int128 => ("i128", "__int128", true),
        CXType_UInt128 => ("u128", "unsigned __int128", false),
        CXType_Char16 => ("u16", "char16_t", false),
        CXType_Char32 => ("u32", "char32_t", false),
        CXType_Float => ("f32", "float", true),
        CXType_Double => ("f64", "double", true),
        _ => return None,
    })
}

pub fn is_array(ty: Type) -> bool {
    matches!(ty.canonical().kind(), CXType_ConstantArray | CXType_IncompleteArray)
}

pub fn is_reference(ty: Type) -> bool {
    matches!(ty.canonical().kind(), CXType_LValueReference | CXType_RValueReference)
}

pub fn is_record(ty: Type) -> bool {
    ty.canonical().kind() == CXType_Record
}

/// What is left without pointers, references and extents.
pub fn leaf(ty: Type) -> Type {
    let ty = ty.canonical();
    match ty.kind() {
        _ if is_array(ty) => leaf(ty.element()),
        CXType_Pointer | CXType_LValueReference | CXType_RValueReference => leaf(ty.pointee()),
        _ => ty,
    }
}

/// An array counts as const if its elements are.
pub fn is_const(ty: Type) -> bool {
    ty.canonical().is_const() || is_array(ty) && is_const(ty.canonical().element())
}

pub fn pointer_to(target: Type, rust: &str) -> String {
    format!("*{} {rust}", if is_const(target) { "const" } else { "mut" })
}

/// For a check that names this type.
pub fn form_for(ty: Type) -> Form {
    match names::is_spellable(&names::unqualified(ty)) {
        _ if super::tags::mentions_private(ty) => Form::Private,
        true => Form::Assert,
        false => Form::Unnamed,
    }
}

fn inexpressible(ty: Type) -> Reason {
    Reason::new(
        format!("Rust has no type for `{}`", names::unqualified(ty)),
        "reach it through a function or a type that does without that one",
    )
}

impl<'u> Reader<'u> {
    /// `hint` says how to name an unnamed type that `ty` leads to.
    pub(super) fn translate(&mut self, ty: Type<'u>, hint: Option<&Hint>) -> Outcome<Ty> {
        self.translate_at(ty, hint, false)
    }

    /// For what a pointer points to.
    pub(super) fn translate_target(&mut self, ty: Type<'u>, hint: Option<&Hint>) -> Outcome<Ty> {
        self.translate_at(ty, hint, true)
    }

    fn translate_at(&mut self, ty: Type<'u>, hint: Option<&Hint>, is_target: bool) -> Outcome<Ty> {
        let canonical = ty.canonical();
        let (bare, size_name) = self.without_sugar(ty);
        let plain = |rust: &str, cpp: &str| Ty {
            rust: rust.to_owned(),
            cpp: cpp.to_owned(),
            traits: Traits::SCALAR,
        };
        let mut translated = match canonical.kind() {
            CXType_Void => plain("::core::ffi::c_void", "void"),
            CXType_WChar if canonical.size() == Some(2) => plain("u16", "wchar_t"),
            CXType_WChar => plain("u32", "wchar_t"),
            CXType_Pointer | CXType_LValueReference | CXType_RValueReference => {
                let target = self.translate_target(bare.pointee(), hint)?;
                let rust = match bare.pointee().canonical().kind() {
                    CXType_FunctionProto => target.rust,
                    _ => pointer_to(bare.pointee(), &target.rust),
                };
                let sign = match canonical.kind() {
                    CXType_Pointer => "*",
                    CXType_LValueReference => "&",
                    _ => "&&",
                };
                plain(&rust, &format!("{} {sign}", target.cpp))
            }
            CXType_ConstantArray | CXType_IncompleteArray => {
                let Ty { rust, cpp, traits } =
                    self.translate_at(bare.element(), hint, is_target)?;
                let length = canonical.length();
                let extent = length.map_or(String::new(), |length| length.to_string());
                let rust = format!("[{rust}; {}]", length.unwrap_or(0));
                Ty { rust, cpp: format!("::cuda_sys::_Id<{cpp}[{extent}]>"), traits }
            }
            CXType_FunctionProto => self.function_pointer(bare)?,
            CXType_Record | CXType_Enum => self.named(canonical, hint, is_target)?,
            kind => {
                let (rust, cpp, _) = scalar(kind).ok_or_else(|| inexpressible(ty))?;
                plain(size_name.unwrap_or(rust), cpp)
            }
        };
        // Only its typedef can name `struct { … } *` for the host compiler.
        let written = if ty.kind() == CXType_Elaborated { ty.named() } else { ty };
        if let Some(alias) = written.declaration().filter(|_| written.kind() == CXType_Typedef)
            && !names::is_spellable(&names::unqualified(ty))
        {
            translated.cpp = format!("::{}", names::qualified(alias));
        }
        for (holds, qualifier) in [
            (canonical.is_const(), " const"),
            (canonical.is_volatile(), " volatile"),
            (canonical.is_restrict() && !is_array(ty), " __restrict"),
        ] {
            if holds && !translated.cpp.ends_with(qualifier) {
                translated.cpp += qualifier;
            }
        }
        Ok(translated)
    }

    /// Looks through typedefs, but notes one that Rust has a type of its own for.
    fn without_sugar(&mut self, mut ty: Type<'u>) -> (Type<'u>, Option<&'static str>) {
        let canonical = ty.canonical();
        while ty.kind() != canonical.kind() {
            ty = match (ty.kind(), ty.declaration()) {
                (CXType_Elaborated, _) => ty.named(),
                (_, Some(alias))
                    if matches!(alias.kind(), CXCursor_TypedefDecl | CXCursor_TypeAliasDecl) =>
                {
                    let name = match &*alias.name() {
                        _ if !alias.is_in_system_header() => None,
                        "size_t" | "uintptr_t" => Some("usize"),
                        "ssize_t" | "ptrdiff_t" | "intptr_t" => Some("isize"),
                        _ => None,
                    };
                    if name.is_some() {
                        return (canonical, name);
                    }
                    self.typedef(alias, false);
                    alias.aliased()
                }
                _ => break,
            };
        }
        (if ty.kind() == canonical.kind() { ty } else { canonical }, None)
    }

    /// A parameter's type, after arrays and functions have become pointers.
    pub(super) fn parameter(&mut self, ty: Type<'u>) -> Outcome<Ty> {
        if is_array(ty) {
            let (bare, _) = self.without_sugar(ty);
            let element = self.translate_target(bare.element(), None)?;
            let mut cpp = element.cpp;
            for (holds, qualifier) in
                [(is_const(ty), " const"), (ty.canonical().is_volatile(), " volatile")]
            {
                if holds && (!cpp.contains(qualifier) || cpp.ends_with(['*', '>'])) {
                    cpp += qualifier;
                }
            }
            return Ok(Ty {
                rust: pointer_to(ty, &element.rust),
                cpp: cpp + " *",
                traits: Traits::SCALAR,
            });
        }
        let mut translated = self.translate(ty, None)?;
        if ty.canonical().kind() == CXType_FunctionProto {
            translated.cpp += " *";
        }
        while let Some(rest) = [" __restrict", " volatile", " const"]
            .iter()
            .find_map(|qualifier| translated.cpp.strip_suffix(qualifier))
        {
            translated.cpp.truncate(rest.len());
        }
        Ok(translated)
    }

    /// A pointer that Rust could not call as C++ does is only an address.
    fn function_pointer(&mut self, ty: Type<'u>) -> Outcome<Ty> {
        let signature = self.signature(ty, &ty.parameters())?;
        let rust = if signature.is_plain() && ty.convention() == CXCallingConv_C {
            format!("::core::option::Option<{}>", signature.rust_pointer())
        } else {
            "*const ::core::ffi::c_void".to_owned()
        };
        let is_noexcept =
            ty.canonical().exception_kind() == CXCursor_ExceptionSpecificationKind_BasicNoexcept;
        let cpp = signature.cpp(if is_noexcept { " noexcept" } else { "" });
        Ok(Ty { rust, cpp, traits: Traits::SCALAR })
    }

    fn named(&mut self, ty: Type<'u>, hint: Option<&Hint>, is_target: bool) -> Outcome<Ty> {
        let tag = self.tag(ty, hint).ok_or_else(|| inexpressible(ty))?;
        if let Some(shared) = self.shared_type(&tag) {
            return Ok(shared);
        }
        let (rust, cpp) = (Mark::Name(&tag.key).to_string(), tag.cpp.clone());
        let mut traits = Traits::SCALAR;
        if ty.kind() == CXType_Enum {
            self.enumeration(&tag);
        } else if is_target {
            self.pending.push(tag);
        } else {
            traits = self.record(&tag).traits;
        }
        Ok(Ty { rust, cpp, traits })
    }

    pub(super) fn wanted_type(&mut self, cursor: Cursor<'u>) {
        let ty = cursor.ty().canonical();
        if let Some(tag) = self.tag(ty, None)
            && self.translate(ty, None).is_ok()
        {
            self.has(&tag.key, true);
        }
    }

    /// One that is not `is_listed` gets an alias because a listed declaration uses it.
    pub(super) fn typedef(&mut self, cursor: Cursor<'u>, is_listed: bool) {
        let label = names::qualified(cursor);
        let key = format!("typedef {label}");
        let is_nested = cursor.parent().is_some_and(|parent| {
            names::RECORDS.contains(&parent.kind()) || parent.kind() == CXCursor_ClassTemplate
        });
        let is_internal = is_nested
            || label.starts_with("std::")
            || label.starts_with('_')
            || cursor.template().is_some()
            || self.request.runtime_names.contains(&label);
        let names_itself = names::unqualified(cursor.aliased()) == label;
        if self.has(&key, is_listed)
            || !is_listed && (is_internal || matches!(self.request.scope, Scope::Source))
            || names_itself
        {
            return;
        }
        let mut item = self.item(Kind::Type, &key, &label, cursor);
        (item.is_wanted, item.rank) = (true, if is_listed { item.rank } else { Rank::IfFree });
        let outcome = match cursor.is_invalid() {
            true => Err(self.unreadable(cursor)),
            false => self.alias(&mut item, &format!("::{label}"), cursor.aliased(), cursor.ty()),
        };
        self.add(item, outcome);
    }

    /// Makes `item` a name for `target`. C++ has it as `named`, which it spells `cpp`.
    pub(super) fn alias(
        &mut self,
        item: &mut Item,
        cpp: &str,
        target: Type<'u>,
        named: Type<'u>,
    ) -> Outcome<()> {
        let hint = Hint::new(cpp, &item.name, &item.key);
        let translated = self.translate_target(target, Some(&hint))?;
        let is_object = !is_reference(target) && target.canonical().kind() != CXType_FunctionProto;
        if let Some(align) = target.canonical().align().filter(|_| is_object) {
            if named.align() != Some(align) {
                return Err(Reason::new(
                    "it changes its type's alignment, which a Rust alias cannot",
                    "put the alignment on a struct",
                ));
            }
            let claim = format!("that its alignment is {align}");
            item.check(Form::Assert, claim, format!("alignof({cpp}) == {align}"));
        }
        item.check(
            form_for(target),
            format!("that it is `{}`", names::unqualified(target)),
            format!("::cuda_sys::_Same<{cpp}, {}>::_Value", translated.cpp),
        );
        item.identity = translated.cpp;
        item.rust = format!("pub type {} = {};", Mark::Name(&item.key), translated.rust);
        Ok(())
    }
}
