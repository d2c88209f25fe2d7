//! Small declarations for the tests, as the reader would give them for a file `k.cu`.

use super::*;

pub const INT: Scalar = Scalar::I32;
pub const FLOAT: Scalar = Scalar { family: Family::Float, bytes: 4, is_signed: true };
pub const LONG: Scalar = Scalar { family: Family::Long, bytes: 8, is_signed: true };

/// A listed declaration. Its line also gives its place in the file.
pub fn decl(id: Id, name: &str, line: u32, kind: Kind) -> Decl {
    let place = Place { file: "k.cu".to_owned(), line, path: vec![line], is_listed: true };
    Decl { place, role: Role::Listed, kind, ..Decl::new(id, name.to_owned()) }
}

pub fn tag(name: &str) -> Tag {
    let route = Route::Name(Some(Keyword::Struct));
    Tag {
        id: Id::new(Entity::Tag, name),
        name: name.to_owned(),
        route,
        in_c: None,
        is_private: false,
    }
}

pub fn named(name: &str) -> Type {
    Shape::Record(Box::new(tag(name))).into()
}

/// A field that is as large as it is aligned.
pub fn field(name: &str, ty: impl Into<Type>, offset: u64, size: u64) -> Field {
    Field {
        name: name.to_owned(),
        ty: Some(ty.into()),
        offset,
        extent: Extent { size, align: size },
        is_private: false,
        is_reference: false,
        docs: Docs::default(),
    }
}

pub fn record_facts(name: &str, size: u64, align: u64, fields: Vec<Field>) -> Record {
    Record {
        tag: tag(name),
        extent: Extent { size, align },
        is_union: false,
        is_empty: false,
        is_sealed: false,
        has_hidden_data: false,
        is_copyable: true,
        has_destructor: false,
        copying: Copying::Bytes,
        has_copy_code: false,
        points_into_itself: false,
        has_mutable_field: false,
        offers_methods: false,
        requested_as: Vec::new(),
        members: fields.into_iter().map(Member::Field).collect(),
        bases: Vec::new(),
        instance_of: None,
    }
}

pub fn record(line: u32, facts: Record) -> Decl {
    decl(facts.tag.id, &facts.tag.name.clone(), line, Kind::Record(facts))
}

/// It returns nothing, and its parameters are `a`, `b` and so on.
pub fn function_facts(symbol: &str, parameters: Vec<Type>) -> Function {
    let names = ('a'..).take(parameters.len()).map(String::from).collect();
    Function { symbol: symbol.to_owned(), ..Function::made(names, parameters, Shape::Void.into()) }
}

/// `overload` spells the parameters.
pub fn function(line: u32, name: &str, overload: &str, parameters: Vec<Type>) -> Decl {
    let kind = Kind::Function(function_facts(name, parameters));
    let id = Id::new(Entity::Function, (name, overload));
    Decl {
        overload: Some(Overload(overload.split_terminator(", ").map(str::to_owned).collect())),
        ..decl(id, name, line, kind)
    }
}

pub fn kernel(line: u32, name: &str, parameters: Vec<Type>) -> Decl {
    decl(
        Id::new(Entity::Function, name),
        name,
        line,
        Kind::Kernel(function_facts(name, parameters)),
    )
}

pub fn integer_macro(line: u32, name: &str, value: i128) -> Decl {
    let constant = Constant {
        spelling: name.to_owned(),
        ty: Some(INT.into()),
        value: Value::Integer(value),
        is_literal: true,
        retyped: None,
    };
    decl(Id::new(Entity::Macro, name), name, line, Kind::Constant(constant))
}

/// `template <class T> struct Span { T *p; };` and its instance for `argument`, which is `spelled`.
pub fn span(line: u32, spelled: &str, argument: Type) -> [Decl; 2] {
    let ty = Type::pointer_to(Shape::Parameter(0).into());
    let template = ClassTemplate {
        parameters: vec!["T".to_owned()],
        fields: vec![TemplateField { name: "p".to_owned(), ty, docs: Docs::default() }],
    };
    let id = Id::new(Entity::ClassTemplate, "Span");
    let fields = vec![field("p", Type::pointer_to(argument.clone()), 0, 8)];
    let instance = Record {
        instance_of: Some(ClassInstance { template: id, arguments: vec![argument] }),
        ..record_facts(&format!("Span<{spelled}>"), 8, 8, fields)
    };
    [decl(id, "Span", line, Kind::ClassTemplate(template)), record(line, instance)]
}

/// `template <class T> __global__ void fill(T *a);` and its instance for `argument`.
pub fn fill(line: u32, spelled: &str, argument: Type) -> [Decl; 2] {
    let ty = Some(Type::pointer_to(Shape::Parameter(0).into()));
    let template = FunctionTemplate {
        generics: vec![TemplateParameter { name: "T".to_owned(), constant: None }],
        parameters: vec![FunctionParameter { name: "a".to_owned(), ty }],
        result: Some(Shape::Void.into()),
        is_requested: false,
    };
    let (id, name) = (Id::new(Entity::KernelTemplate, "fill"), format!("fill<{spelled}>"));
    let instance = Instance {
        is_confirmed_by_symbol: false,
        function: function_facts("_Z4fill", vec![Type::pointer_to(argument.clone())]),
        template: id,
        template_name: "fill".to_owned(),
        words: Some(vec![spelled.to_owned()]),
        arguments: Some(vec![Argument::Type(argument)]),
    };
    [
        decl(id, "fill", line, Kind::KernelTemplate(template)),
        decl(Id::new(Entity::Instance, &name), &name, line, Kind::Instance(instance)),
    ]
}
