//! Structs, classes and unions.

use clang_sys::*;

use super::clang::{Cursor, Type};
use super::layout::Layout;
use super::members::Leaf;
use super::{Outcome, Reader, is_device_only, names};
use crate::model::{Form, Item, Kind, Mark, Reason};
use crate::system::digest;

/// What Rust may do with a type.
#[derive(Clone, Copy, Debug)]
pub struct Traits {
    pub is_copy: bool,
    pub is_debug: bool,
    /// Rust's `extern "C"` passes it as C++ does.
    pub is_plain: bool,
    /// Rust may move it, as it does all values. A `std::string` can point into itself.
    pub is_movable: bool,
    pub has_repr_align: bool,
}

impl Traits {
    pub const SCALAR: Self = Self {
        is_copy: true,
        is_debug: true,
        is_plain: true,
        is_movable: true,
        has_repr_align: false,
    };
    const UNKNOWN: Self = Self {
        is_copy: false,
        is_debug: false,
        is_plain: false,
        is_movable: false,
        has_repr_align: true,
    };

    pub fn include(&mut self, part: Self) {
        self.is_copy &= part.is_copy;
        self.is_debug &= part.is_debug;
        self.is_plain &= part.is_plain;
        self.is_movable &= part.is_movable;
        self.has_repr_align |= part.has_repr_align;
    }
}

/// How to name an unnamed type, after the field, variable or typedef that has it.
pub struct Hint {
    pub cpp: String,
    pub name: String,
    pub key: String,
    /// For an anonymous member, whose fields C++ reaches through the record that `cpp` spells:
    /// its offset there.
    pub offset: Option<u64>,
    pub is_private: bool,
}

impl Hint {
    /// `cpp` spells a type that leads to the unnamed one.
    pub fn new(cpp: &str, name: &str, key: &str) -> Self {
        Self {
            cpp: format!("::cuda_sys::leaf<{cpp}>"),
            name: format!("{name}__bindgen_ty_1"),
            key: key.to_owned(),
            offset: None,
            is_private: false,
        }
    }
}

/// A record or an enum, with its names.
pub struct Tag<'u> {
    pub ty: Type<'u>,
    pub cursor: Cursor<'u>,
    pub key: String,
    pub label: String,
    pub name: String,
    /// As a type, and before `::`.
    pub cpp: String,
    pub scope: String,
    /// As in `Hint`.
    pub offset: Option<u64>,
    /// Whether code outside a class cannot name it.
    pub is_private: bool,
}

impl Tag<'_> {
    pub fn form(&self) -> Form {
        if self.is_private { Form::Private } else { Form::Assert }
    }

    pub fn has_name(&self) -> bool {
        !self.cpp.starts_with("::cuda_sys::leaf<")
    }

    pub fn type_of(&self, field: &str) -> String {
        format!("decltype((({} *)0)->{field})", self.cpp)
    }

    pub fn check_extent(&self, item: &mut Item, size: u64, align: u64) {
        for (operator, what, value) in [("sizeof", "size", size), ("alignof", "alignment", align)] {
            let code = format!("{operator}({}) == {value}", self.cpp);
            item.check(self.form(), format!("that its {what} is {value}"), code);
        }
    }
}

#[derive(Clone)]
pub struct Record<'u> {
    pub traits: Traits,
    /// Each field that C++ can name through it, inherited ones too.
    pub leaves: Vec<Leaf<'u>>,
    pub is_empty: bool,
}

pub fn is_private(cursor: Cursor) -> bool {
    matches!(cursor.access(), CX_CXXPrivate | CX_CXXProtected)
}

pub fn mentions_private(ty: Type) -> bool {
    let ty = super::types::leaf(ty);
    ty.declaration().is_some_and(|cursor| {
        let outer = cursor.parent().filter(|parent| names::RECORDS.contains(&parent.kind()));
        is_private(cursor)
            || outer.is_some_and(|outer| mentions_private(outer.ty()))
            || ty.arguments().into_iter().flatten().any(mentions_private)
    })
}

/// The declarations in a record. An instance has none of its own, so its template's stand in.
pub fn written(cursor: Cursor) -> Vec<Cursor> {
    let own = cursor.children();
    let has_members = own.iter().any(|child| {
        matches!(
            child.kind(),
            CXCursor_FieldDecl | CXCursor_CXXBaseSpecifier | CXCursor_Constructor
        )
    });
    match cursor.template() {
        Some(template) if !has_members => template.definition().unwrap_or(template).children(),
        _ => own,
    }
}

impl<'u> Reader<'u> {
    pub(super) fn tag(&mut self, ty: Type<'u>, hint: Option<&Hint>) -> Option<Tag<'u>> {
        let cursor = ty.declaration()?;
        let (ty, label) = (cursor.ty().canonical(), names::unqualified(ty));
        let (offset, is_private) = (None, mentions_private(ty));
        if names::is_spellable(&label) {
            // The keyword finds a type that a function or a variable hides. A typedef takes none.
            let is_typedef =
                cursor.name().is_empty() || cursor.usr().ends_with(&format!("A@{}", cursor.name()));
            let keyword = match cursor.kind() {
                _ if is_typedef || label.contains('<') => "",
                CXCursor_EnumDecl => "enum ",
                CXCursor_UnionDecl => "union ",
                CXCursor_ClassDecl => "class ",
                _ => "struct ",
            };
            let (key, name) = (format!("type {label}"), names::flatten(&label));
            let (cpp, scope) =
                (format!("::cuda_sys::id<{keyword}::{label}>"), format!("::{label}"));
            return Some(Tag { ty, cursor, key, label, name, cpp, scope, offset, is_private });
        }

        let outer = names::scope(cursor);
        let first =
            cursor.children_of(&[CXCursor_EnumConstantDecl]).first().map(|first| first.name());
        if let Some(first) = first.filter(|_| names::is_spellable(&outer)) {
            let (key, cpp) =
                (format!("type of {outer}{first}"), format!("decltype(::{outer}{first})"));
            let name = names::flatten(&format!("{outer}_bindgen_ty_{first}"));
            let (label, scope) = (format!("enum {{ {outer}{first} }}"), cpp.clone());
            return Some(Tag { ty, cursor, key, label, name, cpp, scope, offset, is_private });
        }
        let hint = hint.filter(|_| !label.contains("(lambda"))?;
        // Several fields may share one unnamed type. Its place tells it apart from its siblings.
        let place = cursor.place();
        let file = std::path::Path::new(&place.file).canonicalize().ok();
        let nth = cursor.ty().fields().first().map(|field| field.name());
        Some(Tag {
            key: format!("unnamed {} in {}", digest((file, place.offset, nth)), hint.key),
            label: hint.name.clone(),
            name: hint.name.clone(),
            cpp: hint.cpp.clone(),
            scope: hint.cpp.clone(),
            offset: hint.offset,
            is_private: is_private || hint.is_private,
            ty,
            cursor,
        })
    }

    pub(super) fn record(&mut self, tag: &Tag<'u>) -> Record<'u> {
        if let Some(record) = self.records.get(&tag.key) {
            return record.clone();
        }
        let mut record = Record { traits: Traits::UNKNOWN, leaves: Vec::new(), is_empty: false };
        self.records.insert(tag.key.clone(), record.clone());

        let mut item = self.item(Kind::Type, &tag.key, &tag.label, tag.cursor);
        item.name = tag.name.clone();
        let is_instance = tag.cursor.template().is_some();
        if is_instance {
            // This instantiates it, if the user's code did not have to.
            self.probes.integer(&format!("sizeof({})", tag.cpp));
        }
        let outcome = match (tag.ty.size(), tag.ty.align()) {
            _ if tag.cursor.is_invalid() => Err(self.unreadable(tag.cursor)),
            (Some(size), Some(align)) => self.complete(tag, size, align, &mut item, &mut record),
            _ => {
                item.is_weak = true;
                item.rust = format!(
                    "#[repr(C)] #[derive(Debug)] pub struct {} {{ _unused: [u8; 0] }}",
                    Mark::Name(&tag.key)
                );
                Ok(())
            }
        };
        self.add(item, outcome);
        self.records.insert(tag.key.clone(), record.clone());
        record
    }

    fn complete(
        &mut self,
        tag: &Tag<'u>,
        size: u64,
        align: u64,
        item: &mut Item,
        record: &mut Record<'u>,
    ) -> Outcome<()> {
        let is_named = tag.offset.is_none();
        let is_pod = tag.ty.is_pod();
        let mut has = |property: &str| {
            is_pod || is_named && self.probes.holds(&format!("{property}({})", tag.cpp))
        };
        let [is_trivial, is_copyable, needs_no_drop] =
            ["__is_trivially_constructible", "__is_trivially_copyable", "__has_trivial_destructor"]
                .map(&mut has);
        if is_named {
            tag.check_extent(item, size, align);
        }
        if is_named && is_copyable {
            item.check(
                tag.form(),
                "that it can be copied as bytes",
                format!("__is_trivially_copyable({})", tag.cpp),
            );
        }

        // What a library's destructor frees is the library's business.
        let is_opaque = !needs_no_drop && tag.cursor.is_in_system_header();
        let mut members = if is_opaque { Default::default() } else { self.members(tag, item)? };
        let is_union = tag.cursor.kind() == CXCursor_UnionDecl;
        record.is_empty = members.is_empty && !is_opaque && size == align;
        if record.is_empty && size == 1 {
            members.fields.push(super::layout::Field::address());
        }
        if members.hides_data || is_opaque {
            Layout::fill_gaps(&mut members.fields, size);
        }
        let layout = Layout::new(members.fields, size, align, is_union);
        let mut traits = layout.traits;
        traits.is_copy &= needs_no_drop || !is_named;
        traits.is_debug = layout.can_debug(traits);
        traits.is_movable &= !is_opaque;
        // No register takes a large one, whatever its fields are.
        traits.is_plain = is_copyable && !record.is_empty && (traits.is_plain || size > 64);
        (record.traits, record.leaves) = (traits, members.leaves);

        let name = Mark::Name(&tag.key).to_string();
        let generic = self.generic_instance(tag, &layout, is_trivial, traits);
        item.rust = match &generic {
            Some(generic) => format!("pub type {name} = {}{};", generic.spelling, layout.needs()),
            None => layout.definition(&name, traits),
        } + &layout.assertions(&name);
        item.identity = digest((
            &item.checks,
            &members.bitfields.iter().map(|bits| bits.identity()).collect::<Vec<_>>(),
        ));
        if layout.is_unaligned() {
            self.support("__Unaligned", super::layout::UNALIGNED, tag.cursor);
        }

        self.bitfield_accessors(tag, &members.bitfields);
        if !generic.as_ref().is_some_and(|generic| generic.has_default) {
            // `long` and `long long` are one type in Rust, which can have one implementation.
            let same_in_rust = generic.map_or(tag.key.clone(), |generic| generic.key);
            self.default_value(tag, &format!("default of {same_in_rust}"), is_trivial, traits);
        }
        Ok(())
    }

    /// `Default` is C++'s `T()`, or all zeros where C++ has no such thing.
    fn default_value(&mut self, tag: &Tag<'u>, key: &str, is_trivial: bool, traits: Traits) {
        let mut item = self.item(Kind::Default, key, &format!("{}()", tag.label), tag.cursor);
        item.owner = tag.key.clone();
        let (cpp, is_named) = (&tag.cpp, tag.offset.is_none());
        let on_device = written(tag.cursor).into_iter().any(|member| {
            member.kind() == CXCursor_Constructor
                && member.is_default_constructor()
                && is_device_only(member)
        });
        let refuse = |cause: &str| {
            Err(Reason::new(cause, "have a C++ function make the value, or use `std::mem::zeroed`"))
        };
        let zeroed = "::core::mem::zeroed()".to_owned();
        let body = if is_trivial {
            if is_named {
                let code = format!("__is_trivial({cpp}) || __is_trivially_constructible({cpp})");
                item.check(tag.form(), "that it has no member initialisers", code);
            }
            Ok(zeroed)
        } else if !traits.is_movable {
            refuse("it holds a library's object that may not survive being moved")
        } else if on_device {
            refuse("its constructor runs only on the device")
        } else if !is_named || tag.is_private {
            refuse("C++ outside its class cannot construct it")
        } else if self.probes.holds(&format!("__is_constructible({cpp})")) {
            let symbol = self.symbol(key);
            let call = format!("CUDA_SYS_CALL_({:?}, ::new (cuda_sys_0) {cpp}())", item.label);
            item.check(
                Form::Code,
                "that the host can construct it",
                format!("extern \"C\" void {symbol}(void *cuda_sys_0) {{ {call} }}"),
            );
            Ok(format!(
                "unsafe extern \"C\" {{ #[link_name = \"{}\"] fn __construct(_: *mut u8); }} \
                 let mut __value = ::core::mem::MaybeUninit::<Self>::zeroed(); \
                 __construct(__value.as_mut_ptr().cast()); __value.assume_init()",
                Mark::Symbol(&symbol)
            ))
        } else {
            Ok(zeroed)
        };
        let outcome = body.map(|body| {
            item.rust = format!(
                "impl ::core::default::Default for {} {{ #[inline] fn default() -> Self {{ unsafe {{ {body} }} }} }}",
                Mark::Name(&tag.key)
            );
        });
        self.add(item, outcome);
    }

    /// Adds a Rust type that generated code needs, and returns its mark. `@` stands for its name.
    pub(super) fn support(&mut self, name: &str, rust: &str, user: Cursor) -> String {
        let key = format!("support {name}");
        let mark = Mark::Name(&key).to_string();
        let item = self.item(Kind::Type, &key, name, user);
        self.add(Item { rust: rust.replace('@', &mark), ..item }, Ok(()));
        mark
    }
}
