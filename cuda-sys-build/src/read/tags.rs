//! What identifies a record or an enum, and how C++ code can name it.

use clang_sys::*;

use super::clang::{Cursor, Ty};
use super::reader::Reader;
use super::{spellings, types};
use crate::model::{Decl, Entity, Extent, Id, Keyword, Kind, Route, Shared, Tag};

/// How to name an unnamed type, after the field, variable or typedef that has it.
#[derive(Clone)]
pub struct Hint {
    pub route: Route,
    /// The declaration that the route starts at.
    pub owner: Id,
    pub is_private: bool,
}

impl Hint {
    /// `ty` spells the type of `decl`.
    pub fn of_declarator(decl: &Decl, ty: &str) -> Self {
        let route = Route::Declarator { name: decl.name.clone(), ty: ty.to_owned() };
        Self { route, owner: decl.id, is_private: false }
    }
}

/// Tells an unnamed type from the others in one parse.
#[derive(PartialEq, Eq, Hash)]
pub struct UnnamedKey {
    spelling: String,
    hash: u32,
}

pub fn is_private(cursor: Cursor) -> bool {
    matches!(cursor.access(), CX_CXXPrivate | CX_CXXProtected)
}

pub fn mentions_private(ty: Ty) -> bool {
    let ty = types::leaf(ty);
    ty.declaration().is_some_and(|cursor| {
        let outer = cursor.parent().filter(|parent| spellings::is_record(*parent));
        is_private(cursor)
            || outer.is_some_and(|outer| mentions_private(outer.ty()))
            || ty.arguments().into_iter().flatten().any(mentions_private)
    })
}

pub fn extent(ty: Ty) -> Option<Extent> {
    Some(Extent { size: ty.size()?, align: ty.align()? })
}

fn keyword(cursor: Cursor, name: &str) -> Option<Keyword> {
    let own = cursor.name();
    let is_typedef = own.is_empty() || cursor.usr().ends_with(&format!("A@{own}"));
    Some(match cursor.kind() {
        _ if is_typedef || name.contains('<') => return None,
        CXCursor_EnumDecl => Keyword::Enum,
        CXCursor_UnionDecl => Keyword::Union,
        CXCursor_ClassDecl => Keyword::Class,
        _ => Keyword::Struct,
    })
}

fn describe(route: &Route) -> String {
    match route {
        Route::Field { holder, field, .. } => format!("decltype({}::{field})", holder.name),
        Route::Anonymous { holder, .. } => format!("{}::(anonymous)", holder.name),
        Route::Declarator { name, .. } => format!("decltype({name})"),
        Route::Enumerator { scope, first } => format!("enum {{ {scope}{first} }}"),
        Route::Name(_) => unreachable!("it has a name"),
    }
}

/// The module of `cuda_sys` that has a type which is not the runtime's own.
fn module_of(name: &str) -> Option<&'static str> {
    let is_fp8 = |start: &str| matches!(name.strip_prefix(start), Some("e4m3" | "e5m2" | "e8m0"));
    match name {
        "__half" | "__half2" => Some("cuda_fp16"),
        "__nv_bfloat16" | "__nv_bfloat162" => Some("cuda_bf16"),
        _ => ["__nv_fp8_", "__nv_fp8x2_", "__nv_fp8x4_"]
            .into_iter()
            .any(is_fp8)
            .then_some("cuda_fp8"),
    }
}

impl<'u> Reader<'u> {
    /// `None` if C++ code has no way to name the type.
    pub fn tag(&mut self, ty: Ty<'u>, hint: Option<&Hint>) -> Option<Tag> {
        let (cursor, name) = (ty.declaration()?, spellings::unqualified(ty));
        let is_private = mentions_private(ty);
        if spellings::is_spellable(&name) {
            let entity =
                if self.is_shared(cursor, &name) { Entity::SharedTag } else { Entity::Tag };
            let route = Route::Name(keyword(cursor, &name));
            return Some(Tag { id: Id::new(entity, &name), name, route, is_private });
        }

        let scope = spellings::scope(cursor);
        let first = cursor.children_of(&[CXCursor_EnumConstantDecl]).first().map(|one| one.name());
        if let Some(first) = first.filter(|_| spellings::is_spellable(&scope)) {
            let route = Route::Enumerator { scope, first };
            let name = describe(&route);
            return Some(Tag { id: Id::new(Entity::Tag, &name), name, route, is_private });
        }

        // It keeps its first name, also where a parameter reaches it with none.
        let key = UnnamedKey { spelling: name, hash: cursor.hash() };
        if let Some(known) = self.unnamed.get(&key) {
            return Some(known.clone());
        }
        let Hint { route, owner, is_private: is_hidden } =
            hint.filter(|_| !key.spelling.contains("(lambda"))?.clone();
        // Only their numbers tell a record's anonymous members apart.
        let number = if let Route::Anonymous { number, .. } = route { number } else { 0 };
        let name = describe(&route);
        let id = Id::new(Entity::Tag, (owner, &name, number));
        let tag = Tag { id, name, route, is_private: is_private || is_hidden };
        self.unnamed.insert(key, tag.clone());
        Some(tag)
    }

    /// Whether Rust gets the type from `cuda_sys`.
    fn is_shared(&mut self, cursor: Cursor<'u>, name: &str) -> bool {
        let request = self.request;
        let is_there = request.runtime_names.contains(name)
            || request.scope.shares_small_floats() && module_of(name).is_some();
        is_there && {
            let file = self.files.real_path(cursor.first().location());
            request.toolkit.iter().any(|folder| file.starts_with(folder))
        }
    }

    pub fn shared_type(&mut self, cursor: Cursor<'u>, tag: &Tag) {
        if self.known(tag.id).is_none() {
            let module = module_of(&tag.name).map(str::to_owned);
            let is_record = spellings::is_record(cursor);
            let shared =
                Shared { tag: tag.clone(), module, extent: extent(cursor.ty()), is_record };
            let decl = self.decl(tag.id, tag.name.clone(), cursor);
            self.add(decl, Ok(Kind::Shared(shared)));
        }
    }
}
