//! Changes to mangled names, for what the demangler and libclang do not know.

/// A mangled name has each identifier after its length.
pub fn mangle(identifier: &str) -> String {
    format!("{}{identifier}", identifier.len())
}

/// The length of the `5Small` at the start of a mangled text.
fn identifier_length(text: &str) -> Option<usize> {
    let digits = text.find(|c: char| !c.is_ascii_digit())?;
    Some(digits + text[..digits].parse::<usize>().ok()?).filter(|end| text.is_char_boundary(*end))
}

/// From version 14, g++ writes `Tk` and the concept before the argument of `template <Small T>`.
/// The demangler knows only `Tn` and a type there, which it does not print. So this puts a type in
/// the place of each concept that has no arguments of its own.
pub fn without_simple_concepts(symbol: &str) -> String {
    let (mut plain, mut rest) = (String::new(), symbol);
    while let Some((before, after)) = rest.split_once("Tk") {
        let stand_in = StandIn::for_concept(after);
        plain += before;
        plain += &stand_in.as_ref().map_or("Tk".to_owned(), |it| format!("Tn{}", it.ty));
        rest = stand_in.map_or(after, |it| it.rest);
    }
    plain + rest
}

/// A type that takes a concept's place.
///
/// Later parts of a symbol refer to earlier names by their number. A concept does not count, but
/// its namespaces do. So the type is the concept's namespace, or `int`, which does not count either.
struct StandIn<'a> {
    ty: String,
    /// What follows the concept.
    rest: &'a str,
}

impl<'a> StandIn<'a> {
    fn for_concept(text: &'a str) -> Option<Self> {
        let Some(nested) = text.strip_prefix('N') else {
            let name = text.strip_prefix("St").unwrap_or(text);
            let rest = &name[identifier_length(name)?..];
            return (!rest.starts_with('I')).then(|| Self { ty: "i".to_owned(), rest });
        };
        // A namespace that was named before is a reference such as `S0_`, and counts no more.
        let is_reference = nested.starts_with('S') && !nested.starts_with("St");
        let first = if is_reference { nested.find('_')? + 1 } else { 0 };
        let (mut last, mut end) = (first, first);
        while let Some(length) = identifier_length(&nested[end..]) {
            (last, end) = (end, end + length);
        }
        let ty = if last == first { "i".to_owned() } else { format!("N{}E", &nested[..last]) };
        Some(Self { ty, rest: nested[end..].strip_prefix('E')? })
    }
}

/// A mangled name without its unnamed namespaces' names, or the `L` of `static` after one. nvcc
/// names such a namespace after the file, where libclang calls each the same.
pub fn without_file_marks(mut symbol: &str) -> String {
    let mut plain = String::new();
    while let Some(at) = symbol.find("_GLOBAL__N_") {
        // The namespace's length follows the name before it, which may end in a digit too.
        let digits = symbol[..at].trim_end_matches(|c: char| c.is_ascii_digit()).len();
        let start = digits.max(at.saturating_sub(2));
        let Some(length) = identifier_length(&symbol[start..]) else { break };
        plain += &symbol[..start];
        plain += "()";
        let rest = &symbol[start + length..];
        symbol = rest.strip_prefix('L').unwrap_or(rest);
    }
    plain + symbol
}
