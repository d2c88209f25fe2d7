//! The checks and the glue for a C file. They are in GNU C, which gcc and clang accept under any
//! `-std`.

use super::types::{self, describe};
use super::{Check, Form, glue, ports};
use crate::model::{
    Alias, Call, Constant, Decl, Enum, Extent, Family, Field, Glue, Kind, Linkage, Member, Port,
    Reach, Record, Role, Shape, Signature, Tag, Type, Value,
};

pub fn checks(decl: &Decl) -> Vec<Check> {
    match &decl.kind {
        _ if !decl.is_kept() => Vec::new(),
        Kind::Function(function) => {
            let call = (function.call == Call::ThroughCpp).then(|| call(decl, &function.signature));
            [signature(decl, &function.signature)].into_iter().chain(call).collect()
        }
        Kind::Port(facts) => vec![signature(decl, &facts.function.signature), port(decl, facts)],
        Kind::Variable(variable) => {
            let fact = format!("that its type is `{}`", describe(&variable.ty));
            let has_type = assert(fact, same(&type_of(&decl.name), &spell(&variable.ty)));
            [has_type]
                .into_iter()
                .chain((decl.role == Role::Listed).then(|| address(decl)))
                .collect()
        }
        Kind::Constant(facts) => constant(decl, facts),
        Kind::Record(facts) => record(facts),
        Kind::Bitfields(facts) => glue::accessors(decl, facts, "", spell),
        Kind::Enum(facts) => enumeration(facts),
        Kind::Shared(shared) => shared.extent.map(|it| extent(&shared.tag, it)).unwrap_or_default(),
        Kind::Alias(facts) => alias(facts),
        Kind::Rename(rename) => {
            let (text, name) =
                (format!("CUDA_SYS_TEXT_({})", rename.spelling), &rename.function_name);
            vec![folded(format!("that it is `{name}`"), has_text(&text, name.as_bytes()))]
        }
        // The rest have no facts of their own, or exist only in C++.
        _ => Vec::new(),
    }
}

fn assert(fact: impl Into<String>, condition: String) -> Check {
    Check::assert(Reach::Open, fact, condition)
}

/// C asserts only integer constant expressions, but the compiler folds more in an initialiser.
fn folded(fact: impl Into<String>, condition: String) -> Check {
    Check::new(Form::FoldedOnHost, fact, condition)
}

/// Only the optimiser looks through a `const` pointer. It must remove the call, which is an error.
fn optimised(decl: &Decl, fact: &str, condition: &str) -> Check {
    let name = decl.glue(Glue::Witness(0));
    let code = format!(
        "__attribute__((__error__(\"static assertion\"))) void {name}_fails(void); \
         __attribute__((__optimize__(\"O2\"))) void {name}(void) {{ if (!({condition})) {name}_fails(); }}"
    );
    Check::new(Form::Code, fact, code)
}

/// Through pointers, the types' own qualifiers count too.
fn same(a: &str, b: &str) -> String {
    format!("__builtin_types_compatible_p({a} *, {b} *)")
}

fn type_of(text: &str) -> String {
    format!("__typeof__({text})")
}

/// A `*`, a `const` or a name may follow it.
fn spell(ty: &Type) -> String {
    let bare = match (&ty.typedef, &ty.shape) {
        (Some(typedef), _) => {
            return typedef.clone() + &types::qualifiers(ty.without_extents().qualifiers);
        }
        (_, Shape::Pointer(_, target)) => format!("{} *", spell(target)),
        (_, Shape::Array(element, length)) => type_of(&(spell(element) + &types::extent(*length))),
        (_, Shape::Function(signature)) => spell_function(signature),
        (_, Shape::Record(tag) | Shape::Enum(tag)) => tag.spelling(),
        (_, Shape::Scalar(scalar)) if scalar.family == Family::Bool => "_Bool".to_owned(),
        _ => types::built_in(ty).to_owned(),
    };
    bare + &types::qualifiers(ty.qualifiers)
}

fn spell_function(signature: &Signature) -> String {
    type_of(&format!(
        "{}({})",
        spell(&signature.result),
        or_void(types::parameters(signature, spell))
    ))
}

fn or_void(parameters: String) -> String {
    if parameters.is_empty() { "void".to_owned() } else { parameters }
}

fn signature(decl: &Decl, signature: &Signature) -> Check {
    let fact = format!("that its type is `{}`", types::describe_function(signature));
    assert(fact, same(&type_of(&decl.name), &spell_function(signature)))
}

fn has_text(text: &str, bytes: &[u8]) -> String {
    format!("__builtin_memcmp({text}, {}, {}) == 0", types::string(bytes), bytes.len() + 1)
}

fn constant(
    decl: &Decl,
    Constant { spelling: name, ty, value, is_literal, .. }: &Constant,
) -> Vec<Check> {
    let condition = match *value {
        Value::Integer(value) => {
            format!("(__int128)({name}) == (__int128){}", types::integer(value))
        }
        Value::Float(bits) if f64::from_bits(bits).is_nan() => format!("({name}) != ({name})"),
        Value::Float(bits) => format!("(double)({name}) == {}", types::float(f64::from_bits(bits))),
        Value::Address(address) => format!("(unsigned long long)({name}) == {address}ULL"),
        Value::Text(ref bytes) if *is_literal => {
            format!("sizeof({name}) == {} && {}", bytes.len() + 1, has_text(name, bytes))
        }
        Value::Text(ref bytes) => return vec![optimised(decl, "its text", &has_text(name, bytes))],
    };
    // A character and an enumerator are `int`s in C, but Rust gets them as from C++.
    let is_exact =
        |ty: &&Type| ty.tag().is_none() && ty.scalar().is_none_or(|it| it.family != Family::Char);
    let has_type = ty.as_ref().filter(is_exact).map(|ty| {
        assert(
            "its type",
            format!("__builtin_types_compatible_p({}, {})", type_of(name), spell(ty)),
        )
    });
    has_type.into_iter().chain([folded("its value", condition)]).collect()
}

fn alias(Alias { spelling, target, align }: &Alias) -> Vec<Check> {
    let aligned = align.map(|align| {
        assert(
            format!("that its alignment is {align}"),
            format!("__alignof__({spelling}) == {align}"),
        )
    });
    let is_target =
        assert(format!("that it is `{}`", describe(target)), same(spelling, &spell(target)));
    aligned.into_iter().chain([is_target]).collect()
}

fn extent(tag: &Tag, Extent { size, align }: Extent) -> Vec<Check> {
    let ty = tag.spelling();
    vec![
        assert(format!("that its size is {size}"), format!("sizeof({ty}) == {size}")),
        assert(format!("that its alignment is {align}"), format!("__alignof__({ty}) == {align}")),
    ]
}

/// In C, an enum is compatible with its integer type alone.
fn enumeration(facts: &Enum) -> Vec<Check> {
    let integer = types::scalar(facts.scalar());
    let fact = format!("that its integer type is `{integer}`");
    let has_type =
        assert(fact, format!("__builtin_types_compatible_p({}, {integer})", facts.tag.spelling()));
    let values = facts.values.iter().map(|it| {
        let condition =
            format!("({integer}){} == ({integer}){}", it.name, types::integer(it.value));
        assert(format!("that `{}` is {}", it.name, it.value), condition)
    });
    [has_type].into_iter().chain(values).collect()
}

/// C cannot be asked for a bitfield's type. Its accessors convert to and from the one that Rust has.
fn record(facts: &Record) -> Vec<Check> {
    let tag = &facts.tag;
    let mut checks = if tag.is_anonymous() { Vec::new() } else { extent(tag, facts.extent) };
    for member in &facts.members {
        if let Member::Field(own) = member {
            checks.extend(field(tag, own));
        }
    }
    checks
}

fn field(holder: &Tag, Field { name, ty, offset, extent, .. }: &Field) -> Vec<Check> {
    let (offset, size, access) = (holder.offset() + offset, extent.size, holder.field(name));
    let condition = format!("__builtin_offsetof({}, {name}) == {offset}", holder.spelling());
    let mut checks = vec![assert(format!("that `{name}` is at offset {offset}"), condition)];
    if let Some(ty) = ty {
        let fact = format!("that `{name}` has the type `{}`", describe(ty));
        checks.push(assert(fact, same(&type_of(&access), &spell(ty))));
    } else if size > 0 {
        checks.push(assert(
            format!("that `{name}` has {size} bytes"),
            format!("sizeof({access}) == {size}"),
        ));
    }
    checks
}

/// As `calls::function`.
fn call(decl: &Decl, signature: &Signature) -> Check {
    let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
    for (number, ty) in signature.parameters.iter().enumerate() {
        let star = if ty.is_record() { "*" } else { "" };
        parameters.push(format!("{} {star}cuda_sys_{number}", spell(ty)));
        arguments.push(format!("{star}cuda_sys_{number}"));
    }
    let (call, mut result) =
        (format!("({})({})", decl.name, arguments.join(", ")), spell(&signature.result));
    let mut body = if signature.result.is_void() { call.clone() } else { format!("return {call}") };
    if signature.result.is_record() {
        // A record with a `const` field cannot be assigned.
        body = format!(
            "{result} cuda_sys_value = {call}; __builtin_memcpy(cuda_sys_out, &cuda_sys_value, sizeof cuda_sys_value)"
        );
        result = "void".to_owned();
        parameters.push("void *cuda_sys_out".to_owned());
    }
    let code = format!(
        "{result} {}({}) {{ {body}; }}",
        decl.glue(Glue::Entry),
        or_void(parameters.join(", "))
    );
    // Unlike C++, C makes no function of an `inline` one that it does not inline.
    let name = &decl.name;
    let emitted = format!("extern __typeof__({name}) {name} __attribute__((__weak__)); ");
    let code =
        if decl.linkage == Linkage::Inline && decl.is_definition { emitted + &code } else { code };
    Check::new(Form::Code, "that the host can call it", code)
}

/// As `ports::definition`.
fn port(decl: &Decl, Port { function, .. }: &Port) -> Check {
    let (mut own, mut passed, mut arguments) = (Vec::new(), Vec::new(), Vec::new());
    for (number, (ty, passing)) in function.parameters().enumerate() {
        own.push(format!("{} cuda_sys_{number}", spell(ty)));
        passed.push(spell(&passing.type_in_glue(ty)));
        arguments.push(format!("{}cuda_sys_{number}", if ty.is_record() { "&" } else { "" }));
    }
    let (symbol, result) = (&function.symbol, &function.signature.result);
    if result.is_record() {
        passed.push("void *".to_owned());
        arguments.push("(void *)&cuda_sys_out".to_owned());
    }
    let (call, ty) = (format!("{symbol}({})", arguments.join(", ")), spell(result));
    let (rust_result, body) = match result {
        _ if result.is_record() => {
            ("void", format!("{ty} cuda_sys_out; {call}; return cuda_sys_out;"))
        }
        _ if result.is_void() => ("void", format!("{call};")),
        _ => (&*ty, format!("return {call};")),
    };
    let [own, passed] = [own, passed].map(|list| or_void(list.join(", ")));
    let (attribute, name) = (ports::attribute(decl), &decl.name);
    let code =
        format!("{rust_result} {symbol}({passed}); {attribute} {ty} ({name})({own}) {{ {body} }}");
    Check::new(Form::Code, ports::FACT, code)
}

fn address(variable: &Decl) -> Check {
    let code = format!(
        "void *{}(void) {{ return (void *)&{}; }}",
        variable.glue(Glue::Entry),
        variable.name
    );
    Check::new(Form::Code, "that the host can take its address", code)
}
