//! What identifies a record or an enum, and how C++ code can name it.

use clang_sys::*;

use super::spellings;
use crate::model::{Decl, Entity, Extent, Id, Keyword, Kind, Route, Shared, Tag};
use crate::read::clang::{Cursor, Ty};
use crate::read::reader::Reader;
use crate::read::types;

/// How to name an unnamed type, after the field, variable or typedef that has it.
#[derive(Clone)]
pub struct Hint {
    pub route: Route,
    /// The declaration that the route starts at.
    pub owner: Id,
    /// For a C file: an expression that has the type which is being translated.
    pub expression: String,
    pub is_private: bool,
}

impl Hint {
    /// `ty` spells the type of `decl`, and `expression` has that type.
    pub fn of_declarator(decl: &Decl, ty: &str, expression: String) -> Self {
        let route = Route::Declarator { name: decl.name.clone(), ty: ty.to_owned() };
        Self { route, owner: decl.id, expression, is_private: false }
    }

    /// For what the type points to, or for its elements.
    pub fn inward(&self) -> Self {
        Self { expression: format!("*{}", self.expression), ..self.clone() }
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

/// For a C struct, which has no bases.
fn has_pointer(ty: Ty) -> bool {
    let ty = ty.canonical();
    match ty.kind() {
        CXType_ConstantArray => has_pointer(ty.element()),
        CXType_Record => ty.fields().into_iter().any(|field| has_pointer(field.ty())),
        kind => kind == CXType_Pointer,
    }
}

impl<'u> Reader<'u> {
    /// `None` if C++ code has no way to name the type.
    pub fn tag(&mut self, ty: Ty<'u>, hint: Option<&Hint>) -> Option<Tag> {
        if let Some(known) = self.named_tags.get(&ty.identity()) {
            return Some(known.clone());
        }
        let (cursor, name) = (ty.declaration()?, spellings::unqualified(ty));
        let has_name = spellings::is_spellable(&name);
        let mut tag = match has_name {
            true => self.named_tag(cursor, name),
            false => {
                self.enumerator_tag(cursor).or_else(|| self.unnamed_tag(cursor, name, hint))?
            }
        };
        tag.is_private |= mentions_private(ty);
        if has_name {
            self.named_tags.insert(ty.identity(), tag.clone());
        }
        Some(tag)
    }

    fn named_tag(&mut self, cursor: Cursor<'u>, mut name: String) -> Tag {
        let keyword = keyword(cursor, &name);
        let in_c =
            self.request.is_c.then(|| format!("{}{name}", keyword.map_or("", Keyword::text)));
        if self.request.is_c {
            let scope = spellings::scope(cursor);
            name.insert_str(0, if spellings::is_spellable(&scope) { &scope } else { "" });
        }
        let entity = if self.is_shared(cursor, &name) { Entity::SharedTag } else { Entity::Tag };
        Tag {
            id: Id::new(entity, &name),
            name,
            route: Route::Name(keyword),
            in_c,
            is_private: false,
        }
    }

    /// For an unnamed enum.
    fn enumerator_tag(&self, cursor: Cursor<'u>) -> Option<Tag> {
        let first = cursor.children_of(&[CXCursor_EnumConstantDecl]).first()?.name();
        let scope =
            Some(spellings::scope(cursor)).filter(|scope| spellings::is_spellable(scope))?;
        let route = Route::Enumerator { scope, first };
        let name = describe(&route);
        // C cannot name it, but takes its integer type for the same.
        let in_c = self.request.is_c.then(|| cursor.integer_type().canonical().spelling());
        Some(Tag { id: Id::new(Entity::Tag, &name), name, route, in_c, is_private: false })
    }

    /// It keeps its first name, also where a parameter reaches it with none.
    fn unnamed_tag(
        &mut self,
        cursor: Cursor<'u>,
        spelling: String,
        hint: Option<&Hint>,
    ) -> Option<Tag> {
        let key = UnnamedKey { spelling, hash: cursor.hash() };
        if let Some(known) = self.unnamed.get(&key) {
            return Some(known.clone());
        }
        if key.spelling.contains("(lambda") {
            return None;
        }
        let Hint { route, owner, expression, is_private } = hint?.clone();
        // Only their numbers tell a record's anonymous members apart.
        let (number, in_c) = match &route {
            Route::Anonymous { holder, number, .. } => (*number, holder.in_c.clone()),
            // The comma takes the qualifiers off.
            _ => (0, self.request.is_c.then(|| format!("__typeof__(((void)0, {expression}))"))),
        };
        let name = describe(&route);
        let tag =
            Tag { id: Id::new(Entity::Tag, (owner, &name, number)), name, route, in_c, is_private };
        self.unnamed.insert(key, tag.clone());
        Some(tag)
    }

    /// Whether Rust gets the type from `cuda_sys`.
    fn is_shared(&mut self, cursor: Cursor<'u>, name: &str) -> bool {
        let request = self.request;
        let is_there = request.runtime_names.contains(name) || module_of(name).is_some();
        is_there && {
            let file = self.files.real_path(cursor.first().location());
            request.toolkit.iter().any(|folder| file.starts_with(folder))
        }
    }

    pub fn shared_type(&mut self, cursor: Cursor<'u>, tag: &Tag) {
        if self.known(tag.id).is_none() {
            let module = module_of(&tag.name).map(str::to_owned);
            let is_record = spellings::is_record(cursor);
            let shared = Shared {
                tag: tag.clone(),
                module,
                extent: extent(cursor.ty()),
                is_record,
                has_pointer: has_pointer(cursor.ty()),
            };
            let decl = self.decl(tag.id, tag.name.clone(), cursor);
            self.add(decl, Ok(Kind::Shared(shared)));
        }
    }
}
