//! Class templates that are only a list of fields, and types that depend on template parameters.

use clang_sys::*;

use super::records;
use crate::model::{
    ClassInstance, ClassTemplate, Decl, Entity, Id, Kind, Role, Shape, TemplateField, Type,
};
use crate::read::clang::{Cursor, Ty};
use crate::read::reader::Reader;
use crate::read::types::spellings;
use crate::read::types::{self, Use};

pub const PARAMETERS: [CXCursorKind; 3] = [
    CXCursor_TemplateTypeParameter,
    CXCursor_NonTypeTemplateParameter,
    CXCursor_TemplateTemplateParameter,
];

/// A class template that may become a generic struct.
#[derive(Clone)]
pub struct Pattern {
    id: Id,
    /// The numbers of the template's parameters that its fields use.
    used: Vec<usize>,
}

pub fn is_dependent(ty: Ty) -> bool {
    let ty = types::leaf(ty);
    let mut scopes = std::iter::successors(ty.declaration(), |cursor| cursor.parent());
    scopes.any(|scope| {
        matches!(scope.kind(), CXCursor_ClassTemplate | CXCursor_ClassTemplatePartialSpecialization)
    }) || ty.spelling().contains("type-parameter-")
        || matches!(ty.kind(), CXType_Unexposed | CXType_Dependent | CXType_DependentSizedArray)
}

/// Whether the member gives its class a layout or a life that a generic struct would not have.
fn is_special(member: Cursor) -> bool {
    match member.kind() {
        CXCursor_CXXBaseSpecifier
        | CXCursor_AlignedAttr
        | CXCursor_PackedAttr
        | CXCursor_Destructor => true,
        CXCursor_FieldDecl => member.bit_width().is_some(),
        _ => records::is_virtual(member) || spellings::is_record(member) && member.is_unnamed(),
    }
}

/// Numbers the parameters that the fields use from 0, and returns their old numbers.
fn renumber(fields: &mut [TemplateField]) -> Vec<usize> {
    let mut used = Vec::new();
    for field in fields.iter() {
        field.ty.visit(&mut |part| {
            if let Shape::Parameter(number) = part.shape {
                used.push(number);
            }
        });
    }
    used.sort_unstable();
    used.dedup();
    for field in fields {
        field.ty = field.ty.changed(&mut |part| {
            if let Shape::Parameter(number) = &mut part.shape {
                *number = used.partition_point(|other| other < number);
            }
        });
    }
    used
}

impl<'u> Reader<'u> {
    /// Lists a template of classes or aliases. Its fields are read once something uses it.
    pub fn class_template(&mut self, cursor: Cursor<'u>) {
        let decl = self.named_decl(Entity::ClassTemplate, cursor);
        let (id, reason) = (decl.id, ClassTemplate::mismatch(&decl.name));
        self.add(Decl { is_definition: false, ..decl }, Err(reason));
        self.known(id).expect("it was added").role = Role::Listed;
        self.members_of_template(cursor);
    }

    /// `ty` in terms of its template's parameters, if Rust's generics can say that.
    pub fn dependent_type(&mut self, ty: Ty<'u>) -> Option<Type> {
        if !is_dependent(ty) {
            return self.translate(ty, Use::Value, None).ok();
        }
        let ty = ty.canonical();
        let shape = match ty.kind() {
            CXType_Pointer | CXType_LValueReference => Shape::Pointer(
                types::indirection(ty)?,
                Box::new(self.dependent_type(ty.pointee())?),
            ),
            CXType_ConstantArray | CXType_IncompleteArray => {
                Shape::Array(Box::new(self.dependent_type(ty.element())?), ty.length())
            }
            CXType_Unexposed => self.parameter_or_application(ty)?,
            _ => return None,
        };
        let mut translated = Type::from(shape);
        translated.qualify(types::qualifiers(ty));
        Some(translated)
    }

    fn parameter_or_application(&mut self, ty: Ty<'u>) -> Option<Shape> {
        let spelling = spellings::unqualified(ty);
        if let Some(number) = spelling.strip_prefix("type-parameter-0-") {
            return Some(Shape::Parameter(number.parse().ok()?));
        }
        if !spelling.ends_with('>') {
            return None;
        }
        let pattern = self.pattern(ty.declaration()?)?;
        let all = ty.arguments();
        let used = pattern.used.iter().map(|&number| self.dependent_type((*all.get(number)?)?));
        Some(Shape::Applied(pattern.id, used.collect::<Option<_>>()?))
    }

    /// A template whose fields lead back to it, other than by a plain link, has no pattern.
    fn pattern(&mut self, template: Cursor<'u>) -> Option<Pattern> {
        let template = template.definition().filter(|cursor| {
            cursor.kind() == CXCursor_ClassTemplate && !cursor.is_in_system_header()
        })?;
        let id = Id::new(Entity::ClassTemplate, spellings::qualified(template));
        if let Some(known) = self.patterns.get(&id) {
            return known.clone();
        }
        self.patterns.insert(id, None);
        let pattern = self.read_pattern(template);
        self.patterns.insert(id, pattern.clone());
        pattern
    }

    fn read_pattern(&mut self, template: Cursor<'u>) -> Option<Pattern> {
        let (mut decl, members) =
            (self.named_decl(Entity::ClassTemplate, template), template.children());
        if template.templated_kind() == CXCursor_UnionDecl
            || decl.name.contains('<')
            || members.iter().copied().any(is_special)
        {
            return None;
        }
        let fields = members.iter().filter(|member| member.kind() == CXCursor_FieldDecl);
        let fields = fields.map(|field| self.template_field(template, *field));
        let mut fields: Vec<TemplateField> = fields.collect::<Option<_>>()?;
        let used = Some(renumber(&mut fields)).filter(|used| !used.is_empty())?;

        let declared = template.children_of(&PARAMETERS);
        let names = used.iter().map(|&number| Some(declared.get(number)?.name()));
        let facts = ClassTemplate { parameters: names.collect::<Option<_>>()?, fields };
        let id = decl.id;
        decl.role = self.known(id).map_or(Role::Supporting, |known| known.role);
        self.replace(decl, Ok(Kind::ClassTemplate(facts)));
        Some(Pattern { id, used })
    }

    fn template_field(&mut self, template: Cursor<'u>, field: Cursor<'u>) -> Option<TemplateField> {
        let target = field.ty().canonical().pointee();
        // `Node<T> *next`
        let is_link = field.ty().canonical().kind() == CXType_Pointer
            && target.declaration().is_some_and(|class| class.usr() == template.usr())
            && target.arguments().is_empty();
        let ty = match is_link {
            true => Type::pointer_to(Type {
                qualifiers: types::qualifiers(target),
                ..Shape::This.into()
            }),
            false => self.dependent_type(field.ty())?,
        };
        Some(TemplateField { name: field.name(), ty, docs: self.docs(field) })
    }

    /// For a record that was made from a template which has a pattern.
    pub fn class_instance(&mut self, record: Cursor<'u>) -> Option<ClassInstance> {
        let (template, ty) = (record.template()?, record.ty().canonical());
        let pattern = self.pattern(template)?;
        // A specialisation's fields are written elsewhere.
        let offsets = |fields: Vec<Cursor>| -> Vec<u32> {
            fields.into_iter().map(|field| field.location().offset).collect()
        };
        let written = template.definition()?.children_of(&[CXCursor_FieldDecl]);
        if offsets(ty.fields()) != offsets(written) {
            return None;
        }
        let all = ty.arguments();
        let used = pattern.used.iter().map(|&number| self.type_argument((*all.get(number)?)?));
        Some(ClassInstance { template: pattern.id, arguments: used.collect::<Option<_>>()? })
    }

    /// A template's argument, if it can be that of a Rust generic too.
    pub fn type_argument(&mut self, ty: Ty<'u>) -> Option<Type> {
        let translated = self.translate(ty.canonical(), Use::Mention, None).ok();
        translated.filter(|ty| !matches!(ty.shape, Shape::Function(_)))
    }
}
