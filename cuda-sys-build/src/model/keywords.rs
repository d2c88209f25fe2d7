//! The names that Rust cannot take from C++ as they are.

pub fn is_keyword(name: &str) -> bool {
    const KEYWORDS: [&str; 53] = [
        "_", "Self", "abstract", "as", "async", "await", "become", "box", "break", "const",
        "continue", "crate", "do", "dyn", "else", "enum", "extern", "false", "final", "fn", "for",
        "gen", "if", "impl", "in", "let", "loop", "macro", "match", "mod", "move", "mut",
        "override", "priv", "pub", "ref", "return", "self", "static", "struct", "super", "trait",
        "true", "try", "type", "typeof", "unsafe", "unsized", "use", "virtual", "where", "while",
        "yield",
    ];
    KEYWORDS.contains(&name)
}

/// Also the primitive types and the former keywords, which bindgen avoids too.
pub fn is_reserved(name: &str) -> bool {
    const OTHERS: [&str; 21] = [
        "alignof", "bool", "f32", "f64", "i128", "i16", "i32", "i64", "i8", "isize", "offsetof",
        "proc", "pure", "sizeof", "str", "u128", "u16", "u32", "u64", "u8", "usize",
    ];
    is_keyword(name) || OTHERS.contains(&name)
}
