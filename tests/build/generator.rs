//! Random C++ declarations, from a seed. `echo.rs` passes them through kernels, and the `builds`
//! test compares their layouts.

#![allow(dead_code)]

use fastrand::Rng;
use regex::Regex;

/// C++'s name, Rust's, and the size.
pub const SCALARS: [(&str, &str, usize); 10] = [
    ("signed char", "i8", 1),
    ("unsigned char", "u8", 1),
    ("short", "i16", 2),
    ("unsigned short", "u16", 2),
    ("int", "i32", 4),
    ("unsigned", "u32", 4),
    ("long long", "i64", 8),
    ("unsigned long long", "u64", 8),
    ("float", "f32", 4),
    ("double", "f64", 8),
];

#[derive(Clone, Default)]
pub struct Record {
    pub name: String,
    /// Each field that C++ can name, and its size if it is a number.
    pub fields: Vec<(String, Option<usize>)>,
    pub bitfields: Vec<String>,
    /// How deeply it nests other records, which keeps sizes small.
    pub depth: usize,
    is_base: bool,
}

pub struct Generator {
    pub rng: Rng,
    pub cpp: String,
    pub records: Vec<Record>,
    /// Each with its enumerators.
    pub enums: Vec<(String, Vec<String>)>,
    /// Each with whether it is floating-point.
    pub macros: Vec<(String, bool)>,
    names: usize,
}

impl Generator {
    /// `count` declarations.
    pub fn new(seed: u64, count: usize) -> Self {
        let (cpp, records, enums, macros) = Default::default();
        let mut new = Self { rng: Rng::with_seed(seed), cpp, records, enums, macros, names: 0 };
        for _ in 0..count {
            match new.rng.u8(..10) {
                0 => new.enumeration(),
                1 | 2 => new.constant(),
                3 | 4 => new.instance(),
                _ => new.record(),
            }
        }
        new
    }

    fn name(&mut self, start: &str) -> String {
        self.names += 1;
        format!("{start}{}", self.names)
    }

    fn pick<'a>(&mut self, words: &[&'a str]) -> &'a str {
        words[self.rng.usize(..words.len())]
    }

    fn shallow(&mut self) -> Option<Record> {
        self.rng
            .choice(
                self.records
                    .iter()
                    .rev()
                    .take(30)
                    .filter(|record| record.depth < 2)
                    .collect::<Vec<_>>(),
            )
            .cloned()
    }

    /// A type, and its size if it is a number.
    fn ty(&mut self, owner: &mut Record) -> (String, Option<usize>) {
        let other = match self.rng.u8(..10) {
            0 => Some(self.pick(&["float2", "float4", "char3", "double2", "uint3"]).to_owned()),
            1 => Some(self.pick(&["void *", "const float *", "cudaStream_t"]).to_owned()),
            2 => self.rng.choice(&self.enums).map(|(name, _)| name.clone()),
            3 | 4 => self.shallow().map(|inner| {
                owner.depth = owner.depth.max(inner.depth + 1);
                inner.name
            }),
            _ => None,
        };
        let (scalar, _, size) = SCALARS[self.rng.usize(..SCALARS.len())];
        other.map_or((scalar.to_owned(), Some(size)), |name| (name, None))
    }

    fn members(&mut self, record: &mut Record, is_anonymous: bool) -> String {
        let mut text = String::new();
        for _ in 0..self.rng.usize(1..6) {
            let name = self.name("m");
            text += &match self.rng.u8(..10) {
                0 if !is_anonymous => {
                    let keyword = self.pick(&["union", "struct"]);
                    format!("{keyword} {{ {}}}; ", self.members(record, true))
                }
                1 | 2 => {
                    let (ty, _, size) = SCALARS[self.rng.usize(..8)];
                    record.bitfields.extend((!is_anonymous).then(|| name.clone()));
                    format!("{ty} {name} : {}; ", self.rng.usize(1..=size * 8))
                }
                kind => {
                    let (ty, size) =
                        if is_anonymous { ("short".to_owned(), Some(2)) } else { self.ty(record) };
                    let extent = if kind == 3 { self.pick(&["[1]", "[3]", "[2][2]"]) } else { "" };
                    let attribute = match self.rng.u8(..16) {
                        0 => " __attribute__((aligned(16)))",
                        1 if size.is_some() => " __attribute__((packed))",
                        _ => "",
                    };
                    record.fields.push((name.clone(), size.filter(|_| extent.is_empty())));
                    format!("{ty} {name}{extent}{attribute}; ")
                }
            };
        }
        text
    }

    /// The text after `struct`, up to the members.
    fn head(&mut self, name: &str, record: &mut Record, may_derive: bool) -> String {
        let attribute = self.pick(&[
            "",
            "",
            "",
            "",
            "",
            "__align__(8) ",
            "__align__(32) ",
            "__attribute__((packed)) ",
        ]);
        let mut bases: Vec<String> = Vec::new();
        for _ in 0..if may_derive { self.rng.usize(..5).saturating_sub(2) } else { 0 } {
            let is_new = |base: &Record| {
                base.is_base
                    && !bases.contains(&base.name)
                    && base.fields.iter().all(|field| !record.fields.contains(field))
            };
            if let Some(base) = self.shallow().filter(is_new) {
                record.depth = record.depth.max(base.depth + 1);
                record.fields.extend(base.fields);
                bases.push(base.name);
            }
        }
        format!(
            "{attribute}{name}{}{}",
            if bases.is_empty() { "" } else { " : " },
            bases.join(", ")
        )
    }

    fn record(&mut self) {
        let (name, is_union) = (self.name("S"), self.rng.u8(..7) == 0);
        let mut record = Record { name: name.clone(), is_base: !is_union, ..Record::default() };
        let head = self.head(&name, &mut record, !is_union);
        let mut members =
            if self.rng.u8(..25) == 0 { String::new() } else { self.members(&mut record, false) };
        if !is_union && self.rng.u8(..4) == 0 {
            // This lets a derived class use the tail padding.
            members += &format!("{name}() = default; __host__ __device__ {name}(int) {{}} ");
        }
        let mut text =
            format!("{} {head} {{ {members}}};\n", if is_union { "union" } else { "struct" });
        if self.rng.u8(..8) == 0 {
            text = format!(
                "#pragma pack(push, {})\n{text}#pragma pack(pop)\n",
                self.pick(&["1", "2", "4"])
            );
        }
        self.cpp += &text;
        self.records.push(record);
    }

    fn instance(&mut self) {
        let (template, name) = (self.name("T"), self.name("I"));
        let mut record = Record { name: name.clone(), is_base: true, ..Record::default() };
        let head = self.head(&template, &mut record, true);
        let (argument, size) = self.ty(&mut record);
        let (own, more) = (self.name("m"), self.members(&mut record, false));
        let has_count = self.rng.bool();
        let (parameter, extent, count) =
            if has_count { (", int N", "[N]", ", 3") } else { ("", "", "") };
        record.fields.push((own.clone(), size.filter(|_| !has_count)));
        self.cpp += &format!(
            "template <class E{parameter}> struct {head} {{ E {own}{extent}; {more}}};\ntypedef {template}<{argument}{count}> {name};\n"
        );
        self.records.push(record);
    }

    fn enumeration(&mut self) {
        let name = self.name("E");
        let (integer, values): (&str, &[&str]) = match self.rng.u8(..5) {
            0 => (" : unsigned char", &["", " = 7", " = 200"]),
            1 => (" : short", &["", " = -300", " = 1 << 9"]),
            2 => (" : unsigned long long", &["", " = 1ULL << 63", " = 5"]),
            _ => ("", &["", " = -1", " = 0x7FFFFF00", " = 3"]),
        };
        let enumerators: Vec<String> = (0..self.rng.usize(1..4)).map(|_| self.name("e")).collect();
        let list: Vec<String> =
            enumerators.iter().map(|name| name.clone() + self.pick(values)).collect();
        let class = self.pick(&["", "class "]);
        self.cpp += &format!("enum {class}{name}{integer} {{ {} }};\n", list.join(", "));
        self.enums.push((name, enumerators));
    }

    /// An integer expression that cannot overflow a signed type.
    fn expression(&mut self, depth: usize) -> String {
        if depth == 0 {
            let earlier = self
                .rng
                .choice(&self.macros)
                .filter(|(_, is_float)| !is_float)
                .map(|(name, _)| name.clone());
            let size =
                self.rng.choice(&self.records).map(|record| format!("sizeof({})", record.name));
            let literal = self.pick(&[
                "7",
                "-3",
                "0u",
                "0xFFFFFFFF",
                "1ULL",
                "'a'",
                "5000000000",
                "0xFFFFFFFFFFFFFFFFULL",
            ]);
            return [earlier, size, None, None][self.rng.usize(..4)]
                .clone()
                .unwrap_or(literal.to_owned());
        }
        let [a, b] = [(); 2].map(|()| self.expression(depth - 1));
        match self.rng.u8(..6) {
            0 => format!("(~{a})"),
            1 => format!("({a} >> {})", self.rng.u8(..8)),
            2 => format!("(({}){a})", SCALARS[self.rng.usize(..8)].0),
            3 => format!("({a} < {b} ? {a} : {b})"),
            4 => format!("({a} * 3ULL + {b})"),
            _ => format!("({a} {} {b})", self.pick(&["&", "|", "^"])),
        }
    }

    fn constant(&mut self) {
        let (name, depth, is_float) = (self.name("M"), self.rng.usize(..3), self.rng.u8(..4) == 0);
        let mut value = self.expression(depth);
        if is_float {
            value = format!("({value} {})", self.pick(&["* 0.1f", "/ 3.0", "+ 5e-3f"]));
        }
        self.cpp += &format!("#define {name} {value}\n");
        self.macros.push((name, is_float));
    }
}

/// The generated Rust, for finding a field wherever it was put.
pub struct Declarations {
    /// Each struct's fields with their types, and each alias as a field with no name.
    types: std::collections::HashMap<String, Vec<(String, String)>>,
    pub left_out: Vec<String>,
}

impl Declarations {
    pub fn new(rust: &str) -> Self {
        let regex = |pattern: &str| Regex::new(pattern).expect("valid");
        let field = regex(r"pub (\w+): (?:__Unaligned<|::core::mem::ManuallyDrop<)*(\w*)");
        let mut types = std::collections::HashMap::new();
        for found in
            regex(r"pub (?:struct|union) (\w+)(?:<[^>]*>)? \{([^}]*)\}|pub type (\w+) = (\w+)")
                .captures_iter(rust)
        {
            match found.get(1) {
                Some(name) => types.insert(
                    name.as_str().to_owned(),
                    field
                        .captures_iter(&found[2])
                        .map(|f| (f[1].to_owned(), f[2].to_owned()))
                        .collect(),
                ),
                None => {
                    types.insert(found[3].to_owned(), vec![(String::new(), found[4].to_owned())])
                }
            };
        }
        let left_out = regex(r"pub (?:struct|fn) (\w+)(?:\(\))? where for")
            .captures_iter(rust)
            .map(|found| found[1].to_owned())
            .collect();
        Self { types, left_out }
    }

    /// A Rust expression for the offset of `field` in `ty`, and the type that holds it directly.
    pub fn offset(&self, ty: &str, field: &str) -> Option<(String, String)> {
        self.types.get(ty)?.iter().find_map(|(name, inner)| {
            let own = format!("::std::mem::offset_of!({ty}, {name})");
            if name == field {
                return Some((own, ty.to_owned()));
            }
            let is_part =
                name.is_empty() || name.starts_with("_base") || name.starts_with("__bindgen_anon");
            let (offset, holder) = self.offset(Some(inner).filter(|_| is_part)?, field)?;
            Some(match name.is_empty() {
                // Only an alias of a generic struct can be written without its arguments.
                true if holder == *inner => {
                    (format!("::std::mem::offset_of!({ty}, {field})"), ty.to_owned())
                }
                true => (offset, holder),
                false => (format!("{own} + {offset}"), holder),
            })
        })
    }
}
