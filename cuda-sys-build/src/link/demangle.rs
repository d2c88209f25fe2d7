//! Which instance of a template a symbol is.

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use cpp_demangle::DemangleOptions;
use regex::{Captures, Regex};

use super::mangled::{mangle, without_simple_concepts};
use super::symbols::Symbol;
use crate::model::InstanceSymbol;

/// The instances of these function templates that an object defines. `kernels` are the symbols
/// that each of its device passes has.
pub fn instances(
    symbols: &[Symbol],
    kernels: &HashSet<String>,
    templates: &BTreeSet<String>,
) -> Vec<InstanceSymbol> {
    // Most symbols do not even mention one of the templates.
    let own_names = templates.iter().filter_map(|name| name.rsplit("::").next());
    let marks: Vec<String> = own_names.map(mangle).collect();
    let functions = symbols.iter().filter(|symbol| symbol.is_defined() && symbol.is_function);
    let names = functions
        .map(|symbol| &symbol.name)
        .filter(|name| marks.iter().any(|mark| name.contains(mark)));
    // A suffix such as `.cold` or `.constprop.0` marks a piece or a variant of a function.
    let found = names
        .filter(|name| !name.contains('.'))
        .filter_map(|name| instance(name).or_else(|| unreadable(name, templates)));
    let found: BTreeSet<_> =
        found.filter(|instance| templates.contains(&instance.template)).collect();
    let mark = |instance: InstanceSymbol| InstanceSymbol {
        is_in_each_device_pass: kernels.contains(&instance.symbol),
        ..instance
    };
    found.into_iter().map(mark).collect()
}

/// A symbol that cannot be demangled still starts with its template's name.
fn unreadable(symbol: &str, templates: &BTreeSet<String>) -> Option<InstanceSymbol> {
    let name = symbol.strip_prefix("_Z")?.trim_start_matches(['N', 'L']);
    let mangled = |template: &str| -> String { template.split("::").map(mangle).collect() };
    let template =
        templates.iter().find(|template| name.starts_with(&(mangled(template) + "I")))?;
    let (template, symbol) = (template.clone(), symbol.to_owned());
    Some(InstanceSymbol { template, symbol, ..InstanceSymbol::default() })
}

fn instance(symbol: &str) -> Option<InstanceSymbol> {
    let plain = without_simple_concepts(symbol);
    let as_is = Demangled::new(symbol)
        .or_else(|| Demangled::new(&plain))
        .or_else(|| before_requirement(&plain));
    let Demangled { template, arguments, parameters } =
        as_is.or_else(|| with_concepts_as_types(&plain))?;
    Some(InstanceSymbol {
        template,
        arguments,
        parameters,
        symbol: symbol.to_owned(),
        is_in_each_device_pass: false,
    })
}

/// As in `InstanceSymbol`.
#[derive(PartialEq)]
struct Demangled {
    template: String,
    arguments: Option<String>,
    parameters: Option<String>,
}

impl Demangled {
    /// The demangler does not know all that a result or a parameter can be. Then the name has to do.
    fn new(symbol: &str) -> Option<Self> {
        let (parsed, unread) = cpp_demangle::Symbol::with_tail(symbol.as_bytes()).ok()?;
        let text = parsed.demangle_with_options(&DemangleOptions::new().no_return_type()).ok()?;
        let text = tidy(&text)?;
        let (name, parameters) = text.split_at(opening(&text, '(', ')').unwrap_or(text.len()));
        let (template, arguments) = name.split_at(opening(name, '<', '>')?);
        // What starts with `Q` is a `requires` clause after the parameters.
        let is_whole = matches!(unread, [] | [b'Q', ..]) && !parameters.is_empty();
        Some(Self {
            template: template.to_owned(),
            arguments: Some(arguments.to_owned()),
            parameters: is_whole.then(|| parameters.to_owned()),
        })
    }
}

/// The index of the bracket that the last character of `text` closes.
fn opening(text: &str, open: char, close: char) -> Option<usize> {
    let mut depth = 0;
    if !text.ends_with(close) {
        return None;
    }
    text.char_indices().rev().find_map(|(index, c)| {
        depth += i32::from(c == close) - i32::from(c == open);
        (depth == 0).then_some(index)
    })
}

/// Mends what the demangler prints, so that it is C++ and gives instances their usual names.
fn tidy(text: &str) -> Option<String> {
    static CAST: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\((unsigned )?(int|long|long long)\)(-?[0-9]+)").expect("it is valid")
    });
    let mut text = text.replace("(anonymous namespace)::", "");
    // An empty pack leaves its comma behind.
    for (with_comma, without) in
        [(", ,", ","), ("<, ", "<"), (", >", ">"), ("(, ", "("), (", )", ")")]
    {
        while text.contains(with_comma) {
            text = text.replace(with_comma, without);
        }
    }
    // `(unsigned long)4` is `4ul`.
    let literal = |cast: &Captures| {
        let sign = if cast.get(1).is_some() { "u" } else { "" };
        format!("{}{sign}{}", &cast[3], "l".repeat(cast[2].matches("long").count()))
    };
    with_functions_by_name(&CAST.replace_all(&text, literal))
}

/// A function that is an argument comes with its parameters, and a template's instance with its
/// result too: `<&int max<int>(int, int)>` is `<& max<int>>`.
fn with_functions_by_name(text: &str) -> Option<String> {
    let starts =
        ["<&", ", &"].into_iter().filter_map(|start| Some(text.find(start)? + start.len()));
    let Some((before, rest)) = starts.min().map(|at| text.split_at(at)) else {
        return Some(text.to_owned());
    };
    let mut depth = 0;
    let end = rest.find(|c: char| {
        depth += i32::from("(<".contains(c)) - i32::from(")>".contains(c));
        depth < 0 || depth == 0 && c == ','
    })?;
    let function = rest[..end].trim();
    let name = &function[..opening(function, '(', ')').unwrap_or(function.len())];
    let name = &name[name.split('<').next()?.rfind(' ').map_or(0, |space| space + 1)..];
    Some(format!(
        "{before} {}{}",
        with_functions_by_name(name)?,
        with_functions_by_name(&rest[end..])?
    ))
}

/// For a `requires` clause that the demangler cannot read. It is the `Q` that ends the arguments.
fn before_requirement(symbol: &str) -> Option<Demangled> {
    let ending = if symbol.starts_with("_ZN") { "EE" } else { "E" };
    symbol
        .match_indices('Q')
        .find_map(|(at, _)| Demangled::new(&format!("{}{ending}", &symbol[..at])))
}

/// Reads each remaining concept as a type. That shifts the numbers of all later names, so the
/// arguments count only if another shift leaves them the same.
fn with_concepts_as_types(symbol: &str) -> Option<Demangled> {
    let read = |stand_in: &str| {
        let symbol = symbol.replace("Tk", stand_in);
        Demangled::new(&symbol).or_else(|| before_requirement(&symbol))
    };
    let first = read("Tn")?;
    // The `int *` takes a number of its own.
    let is_sure = read("TnPiTn").is_some_and(|second| second.arguments == first.arguments);
    let arguments = if is_sure { first.arguments } else { None };
    Some(Demangled { arguments, parameters: None, ..first })
}

#[test]
fn instances_are_read_from_the_symbols_of_gcc_12_and_15() {
    for (symbol, expected) in [
        ("_ZN2ns1kIfLj3EEEvPT_", "ns::k <float, 3u> (float*)"),
        ("_Z4foldIXadL_Z3addiiEEEvv", "fold <& add> ()"),
        ("_Z4foldIiXadL_Z3maxIiET_S1_EEEvv", "fold <int, & max<int>> ()"),
        ("_Z1kI2OpIXadL_Z3addiiEEEJEEvT_DpT0_", "k <Op<& add>> (Op<& add>)"),
        ("_Z2enIiENSt9enable_ifIXsrSt11is_integralIT_E5valueEvE4typeES2_", "en <int> ?"),
        ("_Z1aITk5SmallfEvPT_", "a <float> (float*)"),
        ("_Z1aITk5Small6float2TkSt8integralS0_EvPT_", "a <float2, float2> (float2*)"),
        ("_Z1aITkN2ns2InEfEvPT_NS0_1PE", "a <float> (float*, ns::P)"),
        ("_Z2spITpTk5SmallJifEEvDpT_", "sp <int, float> (int, float)"),
        ("_Z1bIfQ5SmallIT_EEvPS0_", "b <float> (float*)"),
        ("_Z1cIfEvPT_Qaa5SmallIS0_EgtstS0_Li1E", "c <float> (float*)"),
        ("_Z2rrIfQrQT__Xplfp_fp_EEvPS0_", "rr <float> ?"),
        ("_Z1fITkN2ns2InEfTk3TwoIiEiEvPT_NS0_1PIT0_EE", "f <float, int> ?"),
        ("_Z1fITk3TwoIiE6float2S1_Evv", "f ? ?"),
    ] {
        let InstanceSymbol { template, arguments, parameters, .. } =
            instance(symbol).expect(symbol);
        let shown = [Some(template), arguments, parameters].map(|part| part.unwrap_or("?".into()));
        assert_eq!(shown.join(" "), expected);
    }
}
