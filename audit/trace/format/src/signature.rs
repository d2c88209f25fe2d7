//! Takes a kernel's demangled name apart.

/// The types in the parentheses that end the name. An `extern "C"` kernel's name has none.
pub fn parameter_types(name: &str) -> Option<Vec<&str>> {
    let inside = name.strip_suffix(')')?;
    let (mut types, mut depth, mut end) = (Vec::new(), 0, inside.len());
    for (at, byte) in inside.bytes().enumerate().rev() {
        match byte {
            b',' | b'(' if depth == 0 => {
                types.insert(0, inside[at + 1..end].trim());
                end = at;
                if byte == b'(' {
                    types.retain(|ty| !ty.is_empty());
                    return Some(types);
                }
            }
            b')' | b'>' | b'}' | b']' => depth += 1,
            b'(' | b'<' | b'{' | b'[' => depth -= 1,
            _ => {}
        }
    }
    None
}

#[test]
fn parameters_are_split_at_the_top_level() {
    let name = "void k<f(int), 2>(P<int, float>, void (*)(int, int), char const*)";
    let types = vec!["P<int, float>", "void (*)(int, int)", "char const*"];
    assert_eq!(parameter_types(name), Some(types));
    assert_eq!(parameter_types("k()"), Some(vec![]));
    assert_eq!(parameter_types("plain"), None);
}
