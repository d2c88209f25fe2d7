//! Bitfields. C++ has no constant that tells where one lies, so nvcc compiles the accessors.

use super::clang::Cursor;
use super::layout::Field;
use super::members::Members;
use super::records::Traits;
use super::tags::{Tag, is_private, mentions_private};
use super::types::Ty;
use super::{Reader, names};
use crate::model::{Form, Item, Kind, Mark};

const STORAGE: &str = "#[doc = \"The bytes of a run of bitfields.\"] #[repr(C)] \
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)] \
    pub struct @<T> { storage: T } impl<T> @<T> { pub const fn new(__storage: T) -> Self { Self { storage: __storage } } }";

pub struct Bitfield<'u> {
    cursor: Cursor<'u>,
    /// Its offset and its width, in bits.
    bits: (u64, u32),
    /// The field that holds it.
    storage: Field,
    /// `None` if Rust gets no accessor.
    ty: Option<Ty>,
}

impl Bitfield<'_> {
    pub fn identity(&self) -> (String, (u64, u32)) {
        (self.cursor.name(), self.bits)
    }
}

impl<'u> Reader<'u> {
    /// Adds the bitfield to the run before it, or starts one.
    pub(super) fn bitfield(
        &mut self,
        tag: &Tag<'u>,
        cursor: Cursor<'u>,
        bits: (u64, u32),
        continues: bool,
        members: &mut Members<'u>,
        item: &mut Item,
    ) {
        if !continues {
            let runs =
                members.fields.iter().filter(|field| field.name.starts_with("_bitfield_")).count();
            let bytes = Field::bytes(format!("_bitfield_{}", runs + 1), bits.0 / 8, 0);
            members.fields.push(Field { traits: Traits::SCALAR, ..bytes });
        }
        let storage = members.fields.last_mut().expect("a run was started");
        let name = cursor.name();
        if bits.1 > 0 {
            storage.size =
                storage.size.max((bits.0 + u64::from(bits.1)).div_ceil(8) - storage.offset);
        }
        storage.traits.is_plain &= !name.is_empty();
        storage.rust = format!(
            "{}<[u8; {}]>",
            self.support("__BindgenBitfieldUnit", STORAGE, cursor),
            storage.size
        );
        let storage = storage.clone();
        members
            .bitfields
            .iter_mut()
            .filter(|other| other.storage.name == storage.name)
            .for_each(|other| other.storage = storage.clone());
        if name.is_empty() {
            return;
        }
        let is_public = !tag.is_private && !is_private(cursor) && !mentions_private(cursor.ty());
        let ty = self.parameter(cursor.ty()).ok().filter(|_| is_public);
        if let Some(ty) = &ty {
            let code = format!(
                "::cuda_sys::_Same<::cuda_sys::_Leaf<{}>, {}>::_Value",
                tag.type_of(&name),
                ty.cpp
            );
            item.check(
                tag.form().max(super::types::form_for(cursor.ty())),
                format!("that `{name}` has the type `{}`", names::unqualified(cursor.ty())),
                code,
            );
        }
        members.bitfields.push(Bitfield { cursor, bits, storage, ty });
    }

    pub(super) fn bitfield_accessors(&mut self, tag: &Tag<'u>, bitfields: &[Bitfield<'u>]) {
        if bitfields.is_empty() {
            return;
        }
        let key = format!("bitfields of {}", tag.key);
        let mut item = self.item(Kind::Impl, &key, &tag.label, tag.cursor);
        let mut methods = String::new();
        let mut taken = std::collections::HashSet::new();
        let mut unique = |mut name: String| {
            while !taken.insert(name.clone()) {
                name.push('_');
            }
            name
        };
        let getters: Vec<String> =
            bitfields.iter().map(|bits| unique(names::identifier(&bits.cursor.name()))).collect();
        let mut setters = Vec::new();
        for (Bitfield { cursor, ty, .. }, getter) in bitfields.iter().zip(&getters) {
            setters.push(None);
            let Some(Ty { rust, cpp, .. }) = ty else { continue };
            let name = cursor.name();
            let place = format!(
                "(({} *)((char *)cuda_sys_0 - {}))->{name}",
                tag.cpp,
                tag.offset.unwrap_or(0)
            );
            let mut accessor = |verb: &str, cpp: String, rust: String| {
                let symbol = self.symbol(&format!("{verb} {name} of {key}"));
                item.check(
                    Form::Code,
                    format!("that the host can {verb} `{name}`"),
                    cpp.replace('@', &symbol),
                );
                format!(
                    "unsafe extern \"C\" {{ #[link_name = \"{}\"] fn __access{rust}; }}",
                    Mark::Symbol(&symbol)
                )
            };
            let safety =
                "#[doc = \"# Safety\\n\\nThe pointer must lead to a live value.\"] #[inline]";
            let read = accessor(
                "read",
                format!("extern \"C\" {cpp} @(void *cuda_sys_0) {{ return {place}; }}"),
                format!("(_: *const u8) -> {rust}"),
            );
            let raw = unique(format!("{getter}_raw"));
            methods += &format!(
                "{safety} pub unsafe fn {raw}(__this: *const Self) -> {rust} {{ {read} __access(__this.cast()) }} \
                 #[inline] pub fn {getter}(&self) -> {rust} {{ unsafe {{ Self::{raw}(self) }} }} "
            );
            if cursor.ty().canonical().is_const() {
                continue;
            }
            let write = accessor(
                "write",
                format!(
                    "extern \"C\" void @(void *cuda_sys_0, {cpp} cuda_sys_1) {{ {place} = cuda_sys_1; }}"
                ),
                format!("(_: *mut u8, _: {rust})"),
            );
            let stem = name.replace('$', "_");
            let (setter, raw) = (unique(format!("set_{stem}")), unique(format!("set_{stem}_raw")));
            methods += &format!(
                "{safety} pub unsafe fn {raw}(__this: *mut Self, __value: {rust}) {{ {write} __access(__this.cast(), __value) }} \
                 #[inline] pub fn {setter}(&mut self, __value: {rust}) {{ unsafe {{ Self::{raw}(self, __value) }} }} "
            );
            *setters.last_mut().expect("just pushed") = Some((raw, rust));
        }

        let all: Vec<_> = bitfields.iter().zip(&setters).collect();
        for run in all.chunk_by(|a, b| a.0.storage.name == b.0.storage.name) {
            let Some(setters) =
                run.iter().map(|(_, setter)| setter.as_ref()).collect::<Option<Vec<_>>>()
            else {
                continue;
            };
            let Field { name, rust, .. } = &run[0].0.storage;
            let numbered = setters.iter().enumerate();
            let (parameters, calls): (String, String) = numbered
                .map(|(n, (setter, ty))| {
                    (
                        format!("__{n}: {ty}, "),
                        format!("Self::{setter}(__all.as_mut_ptr(), __{n}); "),
                    )
                })
                .unzip();
            methods += &format!(
                "pub fn {}({parameters}) -> {rust} {{ unsafe {{ \
                 let mut __all = ::core::mem::MaybeUninit::<Self>::zeroed(); {calls}(*__all.as_ptr()).{name} }} }} ",
                unique(format!("new{name}"))
            );
        }
        item.rust = format!("impl {} {{ {methods}}}", Mark::Name(&tag.key));
        item.owner = tag.key.clone();
        self.add(item, Ok(()));
    }
}
