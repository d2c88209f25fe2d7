//! The facts that nvcc must confirm for each kind of declaration.
//!
//! Where it can, a declaration's first check names nothing but the declaration itself. If a device
//! pass does not know that name, the whole declaration is the host's alone.

use super::types::{self, describe, spell};
use super::{Check, Form, Passes, calls, glue, guards, ports};
use crate::model::{
    Alias, Base, Bitfield, Call, Constant, Construction, Constructor, Copying, Decl, Enum, Extent,
    Field, Function, Instance, Kind, Linkage, Member, Method, Port, Reach, Record, Rename, Role,
    Signature, Tag, Type, Value, Variable,
};

pub fn checks(decl: &Decl) -> Vec<Check> {
    match &decl.kind {
        _ if !decl.is_kept() => Vec::new(),
        Kind::Kernel(function) => vec![kernel(decl, &function.signature)],
        Kind::Instance(instance) if instance.is_confirmed_by_symbol => Vec::new(),
        Kind::Instance(instance) => vec![kernel(decl, &instance.function.signature)],
        Kind::Function(facts) if is_checked_on_host_only(decl, facts) => {
            function(decl, facts).into_iter().map(|check| check.in_passes(Passes::Host)).collect()
        }
        Kind::Function(facts) | Kind::HostInstance(Instance { function: facts, .. }) => {
            function(decl, facts)
        }
        Kind::Method(facts) => method(decl, facts),
        Kind::Sequence(facts) => vec![glue::sequence(decl, facts)],
        Kind::Port(facts) => port(decl, facts),
        Kind::Request => vec![glue::request(decl)],
        Kind::Variable(facts) => {
            let address = (decl.role == Role::Listed).then(|| glue::address(decl));
            [variable(decl, facts)].into_iter().chain(address).collect()
        }
        Kind::Constant(facts) => constant(facts),
        Kind::Record(facts) => record(facts),
        Kind::Constructor(facts) => constructor(decl, facts).into_iter().collect(),
        Kind::Bitfields(facts) => glue::accessors(decl, facts, "extern \"C\" ", spell),
        Kind::Enum(facts) => enumeration(facts),
        // cuda-sys has proved the runtime's layouts, but flags such as `-fshort-enums` change them.
        Kind::Shared(shared) => shared.extent.map(|it| extent(&shared.tag, it)).unwrap_or_default(),
        Kind::Alias(facts) => alias(facts),
        Kind::Rename(facts) => vec![rename(facts)],
        // A template is confirmed through its instances, and an enumerator through its enum.
        Kind::KernelTemplate(_)
        | Kind::HostTemplate(_)
        | Kind::ClassTemplate(_)
        | Kind::Enumerator(_) => Vec::new(),
        Kind::Opaque(_) | Kind::Runner | Kind::Unread(_) => Vec::new(),
    }
}

fn same(a: &str, b: &str) -> String {
    format!("::cuda_sys::_Same<{a}, {b}>::_Value")
}

/// Whether only the host pass needs this function's checks. Copying a record, or calling an inline or
/// a static function, can be the first use of code that launches a kernel template. The device passes
/// must see such a use.
fn is_checked_on_host_only(decl: &Decl, facts: &Function) -> bool {
    decl.linkage == Linkage::External && !facts.signature.types().into_iter().any(Type::is_record)
}

fn function(decl: &Decl, facts: &Function) -> Vec<Check> {
    match facts.call {
        Call::ThroughCpp => vec![signature(decl, &facts.signature), calls::function(decl, facts)],
        Call::ThroughGuard => vec![guards::address(decl, &facts.signature)],
        Call::Direct => vec![signature(decl, &facts.signature)],
    }
}

fn signature(decl: &Decl, signature: &Signature) -> Check {
    // C++ may not take the address of `main`.
    if decl.is_main() {
        let code = same("decltype(::main)", &types::spell_function(signature));
        return Check::assert(Reach::Open, "its parameters", code);
    }
    has_signature(&calls::overload(decl, signature), signature)
}

/// `address` compiles only if an overload has the signature.
fn has_signature(address: &str, signature: &Signature) -> Check {
    let fact = format!("that its type is `{}`", types::describe_function(signature));
    Check::assert(Reach::Open, fact, format!("sizeof({address}) != 0"))
}

fn kernel(decl: &Decl, facts: &Signature) -> Check {
    signature(decl, facts).in_passes(Passes::All)
}

/// A constructor has no address whose type could be checked. Its call has arguments of exactly the
/// types that Rust passes, so C++ converts them properly even if it sees other parameters.
fn method(decl: &Decl, facts: &Method) -> Vec<Check> {
    let has_type = calls::method_overload(facts)
        .map(|address| has_signature(&address, &facts.function.signature));
    has_type.into_iter().chain([calls::method(decl, facts)]).collect()
}

/// A definition of another type would be an error for a method, but a new overload for a function.
fn port(decl: &Decl, facts: &Port) -> Vec<Check> {
    let has_type = (!facts.is_method).then(|| signature(decl, &facts.function.signature));
    has_type.into_iter().chain([ports::definition(decl, facts)]).collect()
}

fn variable(decl: &Decl, facts: &Variable) -> Check {
    let fact = format!("that its type is `{}`", describe(&facts.ty));
    let expected = format!("::cuda_sys::_Id<{}> &", spell(&facts.ty));
    let code = same(&format!("decltype((::{}))", decl.name), &expected);
    let passes = if facts.is_on_device { Passes::All } else { Passes::WhereDeclared };
    Check::assert(facts.ty.reach(), fact, code).in_passes(passes)
}

fn constant(facts: &Constant) -> Vec<Check> {
    let name = &facts.spelling;
    let ty = facts.ty.as_ref().map(spell).unwrap_or_default();
    let has_type = |actual: String| Check::assert(Reach::Open, "its type", same(&actual, &ty));
    let number = |form: Form, shown: &dyn std::fmt::Debug, code: String| {
        let value = Check::new(form, format!("that its value is {shown:?}"), code);
        vec![has_type(format!("::cuda_sys::_Leaf<decltype(({name}))>")), value]
    };
    match facts.value {
        Value::Integer(value) => number(
            Form::Assert(Reach::Open),
            &value,
            format!("({name}) == ({ty}){}", types::integer(value)),
        ),
        Value::Float(bits) => {
            let value = f64::from_bits(bits);
            let code = match value.is_nan() {
                true => format!("({name}) != ({name})"),
                false => format!("(double)({name}) == {}", types::float(value)),
            };
            number(
                if facts.is_literal { Form::Assert(Reach::Open) } else { Form::Folded },
                &value,
                code,
            )
        }
        Value::Address(address) => {
            let code =
                format!("(unsigned long long)({name}) == {}", types::integer(address.into()));
            vec![
                has_type(format!("decltype({name})")),
                Check::new(Form::FoldedOnHost, "its value", code),
            ]
        }
        Value::Text(ref bytes) if facts.is_literal => {
            vec![Check::assert(Reach::Open, "its text", is_literal_of(name, bytes))]
        }
        Value::Text(ref bytes) => {
            let code = format!("__builtin_strcmp({name}, {}) == 0", types::string(bytes));
            vec![Check::new(Form::FoldedOnHost, "its text", code)]
        }
    }
}

/// Whether a string literal has these bytes.
fn is_literal_of(literal: &str, bytes: &[u8]) -> String {
    let (length, expected) = (bytes.len(), types::string(bytes));
    format!(
        "sizeof({literal}) == {} && ::cuda_sys::_Equal({literal}, {expected}, 0, {length})",
        length + 1
    )
}

fn rename(Rename { spelling, function_name, .. }: &Rename) -> Check {
    let code = is_literal_of(&format!("CUDA_SYS_TEXT_({spelling})"), function_name.as_bytes());
    Check::assert(Reach::Open, format!("that it is `{function_name}`"), code)
}

fn alias(Alias { spelling, target, align }: &Alias) -> Vec<Check> {
    let aligned = align.map(|align| {
        let fact = format!("that its alignment is {align}");
        Check::assert(Reach::Open, fact, format!("alignof({spelling}) == {align}"))
    });
    let fact = format!("that it is `{}`", describe(target));
    aligned
        .into_iter()
        .chain([Check::assert(target.reach(), fact, same(spelling, &spell(target)))])
        .collect()
}

fn extent(tag: &Tag, Extent { size, align }: Extent) -> Vec<Check> {
    let (ty, reach) = (tag.spelling(), tag.reach());
    vec![
        Check::assert(reach, format!("that its size is {size}"), format!("sizeof({ty}) == {size}")),
        Check::assert(
            reach,
            format!("that its alignment is {align}"),
            format!("alignof({ty}) == {align}"),
        ),
    ]
}

fn enumeration(facts: &Enum) -> Vec<Check> {
    let (tag, integer) = (&facts.tag, types::scalar(facts.scalar()));
    let size = facts.scalar().bytes.into();
    let mut checks = extent(tag, Extent { size, align: size });
    let code = same(&format!("__underlying_type({})", tag.spelling()), integer);
    checks.push(Check::assert(tag.reach(), format!("that its integer type is `{integer}`"), code));
    let scope = tag.scope();
    checks.extend(facts.values.iter().map(|it| {
        let code =
            format!("({integer}){scope}::{} == ({integer}){}", it.name, types::integer(it.value));
        Check::assert(tag.reach(), format!("that `{}` is {}", it.name, it.value), code)
    }));
    checks
}

fn record(facts: &Record) -> Vec<Check> {
    let tag = &facts.tag;
    // An anonymous member has no name to ask about, but its fields have.
    let mut checks = if tag.is_anonymous() { Vec::new() } else { extent(tag, facts.extent) };
    if facts.is_copyable && !tag.is_anonymous() {
        let code = format!("__is_trivially_copyable({})", tag.spelling());
        checks.push(Check::assert(tag.reach(), "that it can be copied as bytes", code));
    }
    if !facts.is_copyable && !facts.has_destructor && !tag.is_anonymous() {
        let code = format!("__has_trivial_destructor({})", tag.spelling());
        checks.push(Check::assert(tag.reach(), "that it has no destructor", code));
    }
    if facts.has_methods() && facts.copying == Copying::Bytes {
        let code = format!("__is_trivially_constructible({0}, {0} const &)", tag.spelling());
        checks.push(Check::assert(tag.reach(), "that it is plain data", code));
    }
    for member in &facts.members {
        match member {
            Member::Field(own) => checks.extend(field(tag, own, own.ty.as_ref())),
            Member::Bits(run) => checks.extend(run.iter().filter_map(|bits| bitfield(tag, bits))),
            Member::Anonymous(_) => {}
        }
    }
    for located in facts.bases.iter().filter(|base| base.offset.is_some()) {
        checks.extend(base(tag, located));
    }
    checks
}

/// With no `ty`, only the field's size is checked beside its offset.
fn field(holder: &Tag, field: &Field, ty: Option<&Type>) -> impl Iterator<Item = Check> + use<> {
    let (name, offset, size) = (&field.name, holder.offset() + field.offset, field.extent.size);
    let reach = if field.is_private { Reach::Private } else { holder.reach() };
    // C++ has no way to ask where a reference lies. The size and the other fields fence it in.
    let position = (!field.is_reference).then(|| {
        let code = format!("CUDA_SYS_OFFSET_({name}, {}) == {offset}", holder.spelling());
        Check::assert(reach, format!("that `{name}` is at offset {offset}"), code)
    });

    let reach = reach.max(field.ty.as_ref().map_or(reach, Type::reach));
    let actual = holder.type_of(name);
    let has_type = ty.map(|ty| {
        let fact = format!("that `{name}` has the type `{}`", describe(ty));
        Check::assert(reach, fact, same(&actual, &spell(ty)))
    });
    // A device pass may lack the name of the field's type, and must then confirm this much.
    let needs_size = size > 0 && !field.is_reference && ty.is_none_or(has_name);
    let has_size = needs_size.then(|| {
        let code = format!("sizeof({actual}) == {size}");
        Check::assert(reach, format!("that `{name}` has {size} bytes"), code)
    });
    position.into_iter().chain(has_type).chain(has_size)
}

/// Whether its spelling names anything of the user's.
fn has_name(ty: &Type) -> bool {
    let mut has_name = false;
    ty.visit(&mut |part| has_name |= part.tag().is_some() || part.typedef.is_some());
    has_name
}

fn bitfield(holder: &Tag, Bitfield { name, ty, .. }: &Bitfield) -> Option<Check> {
    let ty = ty.as_ref()?;
    let code = same(&format!("::cuda_sys::_Leaf<{}>", holder.type_of(name)), &spell(ty));
    let fact = format!("that `{name}` has the type `{}`", describe(ty));
    Some(Check::assert(holder.reach().max(ty.reach()), fact, code))
}

/// The base's own checks have the types of its fields.
fn base(derived: &Tag, base: &Base) -> Vec<Check> {
    let reach = if base.ty.reach() == Reach::Private { Reach::Private } else { derived.reach() };
    let code = format!("__is_base_of({}, {})", spell(&base.ty), derived.spelling());
    let derives =
        Check::assert(reach, format!("that it derives from `{}`", describe(&base.ty)), code);
    let fields = base.inherited.iter().flat_map(|inherited| field(derived, inherited, None));
    [derives].into_iter().chain(fields).collect()
}

fn constructor(decl: &Decl, Constructor { tag, construction }: &Constructor) -> Option<Check> {
    match construction {
        Construction::Trivial if !tag.is_anonymous() => {
            let ty = tag.spelling();
            let code = format!("__is_trivial({ty}) || __is_trivially_constructible({ty})");
            Some(Check::assert(tag.reach(), "that it has no member initialisers", code))
        }
        Construction::Runs => Some(glue::construct(decl, tag)),
        _ => None,
    }
}
