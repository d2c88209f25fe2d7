//! The types that `cuda_sys` has, so that they are the same in every crate.

use std::path::Path;

use clang_sys::*;

use super::records::Traits;
use super::tags::Tag;
use super::types::Ty;
use super::{Reader, Scope};
use crate::model::{Kind, Mark, Rank};

/// The module of each type that is not the runtime's own.
const MODULES: [(&str, &[&str]); 3] = [
    ("cuda_fp16", &["__half", "__half2"]),
    ("cuda_bf16", &["__nv_bfloat16", "__nv_bfloat162"]),
    (
        "cuda_fp8",
        &[
            "__nv_fp8_e4m3",
            "__nv_fp8_e5m2",
            "__nv_fp8_e8m0",
            "__nv_fp8x2_e4m3",
            "__nv_fp8x2_e5m2",
            "__nv_fp8x2_e8m0",
            "__nv_fp8x4_e4m3",
            "__nv_fp8x4_e5m2",
            "__nv_fp8x4_e8m0",
        ],
    ),
];

impl<'u> Reader<'u> {
    /// `header` keeps its own half types, for which users may have implemented traits.
    pub(super) fn shared_type(&mut self, tag: &Tag<'u>) -> Option<Ty> {
        let name = tag.label.as_str();
        let module = MODULES.iter().find(|(_, names)| {
            names.contains(&name) && !matches!(self.request.scope, Scope::Headers)
        });
        if module.is_none() && !self.request.runtime_names.contains(name) {
            return None;
        }
        let file = Path::new(&tag.cursor.first().place().file).canonicalize().ok()?;
        self.request.toolkit.iter().find(|folder| file.starts_with(folder))?;

        let key = format!("shared {name}");
        let path = format!(
            "::cuda_sys::{}{name}",
            module.map_or(String::new(), |(module, _)| format!("{module}::"))
        );
        let mut item = self.item(Kind::Impl, &key, name, tag.cursor);
        // cuda-sys has proved the runtime's layouts, but flags such as `-fshort-enums` change them.
        if let (Some(size), Some(align)) = (tag.ty.size(), tag.ty.align()) {
            tag.check_extent(&mut item, size, align);
            if module.is_some() {
                (item.kind, item.rank) = (Kind::Type, Rank::Later);
                item.rust = format!(
                    "pub use {path} as {}; const _: [(); 0] = [(); !__all(&[::core::mem::size_of::<{path}>() == {size}, ::core::mem::align_of::<{path}>() == {align}]) as usize];",
                    Mark::Name(&key)
                );
            }
        }
        self.add(item, Ok(()));
        let has_repr_align = tag.ty.kind() == CXType_Record;
        let traits = Traits { has_repr_align, is_plain: module.is_none(), ..Traits::SCALAR };
        Some(Ty { rust: format!("{path}{}", Mark::Need(&key)), cpp: tag.cpp.clone(), traits })
    }
}
