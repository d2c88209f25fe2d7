//! Types and literals in C++.

use crate::model::{Family, Indirection, Qualifiers, Scalar, Shape, Signature, Type};

/// The type for code after the user's file. A `*`, a `const` or a name may follow it.
pub fn spell(ty: &Type) -> String {
    if let Some(typedef) = &ty.typedef {
        return format!("::{typedef}{}", qualifiers(ty.without_extents().qualifiers));
    }
    let bare = match &ty.shape {
        Shape::Pointer(indirection, target) => format!("{} {}", spell(target), sign(*indirection)),
        Shape::Array(element, length) => {
            format!("::cuda_sys::_Id<{}{}>", spell(element), extent(*length))
        }
        Shape::Function(signature) => spell_function(signature),
        Shape::Record(tag) | Shape::Enum(tag) => tag.spelling(),
        _ => built_in(ty).to_owned(),
    };
    bare + &qualifiers(ty.qualifiers)
}

pub fn spell_function(signature: &Signature) -> String {
    let noexcept = if signature.is_noexcept { " noexcept" } else { "" };
    format!(
        "::cuda_sys::_Id<{}({}){noexcept}>",
        spell(&signature.result),
        parameters(signature, spell)
    )
}

/// The type as a person writes it, for a message.
pub fn describe(ty: &Type) -> String {
    declare(ty, "")
}

pub fn describe_function(signature: &Signature) -> String {
    format!("{} ({})", describe(&signature.result), parameters(signature, describe))
}

/// C puts a type's parts on both sides of what is being declared.
fn declare(ty: &Type, declarator: &str) -> String {
    let grouped = if declarator.starts_with(['*', '&']) {
        format!("({declarator})")
    } else {
        declarator.to_owned()
    };
    let own = qualifiers(ty.qualifiers);
    let name = match &ty.shape {
        Shape::Pointer(indirection, target) => {
            return declare(
                target,
                &format!("{}{}{declarator}", sign(*indirection), own.trim_start()),
            );
        }
        Shape::Array(element, length) => return declare(element, &(grouped + &extent(*length))),
        Shape::Function(signature) => {
            return declare(
                &signature.result,
                &format!("{grouped}({})", parameters(signature, describe)),
            );
        }
        Shape::Record(tag) | Shape::Enum(tag) => &tag.name,
        _ => built_in(ty),
    };
    let gap = if declarator.starts_with('[') { "" } else { " " };
    format!("{own} {name}{gap}{declarator}").trim().to_owned()
}

pub fn parameters(signature: &Signature, write: fn(&Type) -> String) -> String {
    let dots = signature.is_variadic.then(|| "...".to_owned());
    signature.parameters.iter().map(write).chain(dots).collect::<Vec<_>>().join(", ")
}

fn sign(indirection: Indirection) -> &'static str {
    match indirection {
        Indirection::Pointer => "*",
        Indirection::Reference => "&",
        Indirection::RvalueReference => "&&",
        Indirection::Owner => unreachable!("only Rust has it"),
    }
}

pub fn extent(length: Option<u64>) -> String {
    length.map_or("[]".to_owned(), |length| format!("[{length}]"))
}

/// Each has a space before it.
pub fn qualifiers(Qualifiers { is_const, is_volatile, is_restrict }: Qualifiers) -> String {
    let all = [(is_const, " const"), (is_volatile, " volatile"), (is_restrict, " __restrict")];
    all.into_iter().filter(|(holds, _)| *holds).map(|(_, word)| word).collect()
}

pub fn built_in(ty: &Type) -> &'static str {
    match ty.shape {
        Shape::Void => "void",
        Shape::Scalar(facts) | Shape::Size(facts) => scalar(facts),
        _ => unreachable!("only templates have dependent types, and nothing is checked of those"),
    }
}

pub fn scalar(scalar: Scalar) -> &'static str {
    let by_sign = |signed: &'static str, unsigned: &'static str| {
        if scalar.is_signed { signed } else { unsigned }
    };
    match scalar.family {
        Family::Bool => "bool",
        Family::Char => "char",
        Family::Byte => by_sign("signed char", "unsigned char"),
        Family::Short => by_sign("short", "unsigned short"),
        Family::Int => by_sign("int", "unsigned int"),
        Family::Long => by_sign("long", "unsigned long"),
        Family::LongLong => by_sign("long long", "unsigned long long"),
        Family::Int128 => by_sign("__int128", "unsigned __int128"),
        Family::Unicode if scalar.bytes == 2 => "char16_t",
        Family::Unicode => "char32_t",
        Family::WideChar => "wchar_t",
        Family::Float if scalar.bytes == 4 => "float",
        Family::Float => "double",
    }
}

/// The smallest `long long` has no literal.
pub fn integer(value: i128) -> String {
    if value < 0 { format!("(-{}LL - 1)", -(value + 1)) } else { format!("{value}ULL") }
}

/// For a number that is not a NaN.
pub fn float(value: f64) -> String {
    match value.is_infinite() {
        true => format!("({} * __builtin_huge_val())", value.signum()),
        false => format!("{value:e}"),
    }
}

pub fn string(bytes: &[u8]) -> String {
    let escape = |&byte: &u8| match byte {
        b'"' | b'\\' | b'?' | ..b' ' | 0x7F.. => format!("\\{byte:03o}"),
        _ => char::from(byte).to_string(),
    };
    format!("\"{}\"", bytes.iter().map(escape).collect::<String>())
}
