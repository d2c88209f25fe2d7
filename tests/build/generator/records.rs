//! Structs, unions and instances of class templates, with bases, bitfields and attributes.

use super::{Generator, SCALARS};

#[derive(Clone, Default)]
pub struct Record {
    pub name: String,
    /// Each field that C++ can name.
    pub fields: Vec<Field>,
    pub bitfields: Vec<String>,
    /// How deeply it nests other records, which keeps sizes small.
    pub depth: usize,
    /// Whether all compilers agree on its layout, so that nothing excuses leaving it out.
    pub must_be_kept: bool,
    pub is_base: bool,
}

#[derive(Clone, PartialEq)]
pub struct Field {
    pub name: String,
    /// Its size, if it is a number.
    pub size: Option<usize>,
}

impl Generator {
    pub(super) fn shallow(&mut self) -> Option<Record> {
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
            2 => self.rng.choice(&self.enums).map(|chosen| chosen.name.clone()),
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
                    record.fields.push(Field {
                        name: name.clone(),
                        size: size.filter(|_| extent.is_empty()),
                    });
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

    pub(super) fn record(&mut self) {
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

    pub(super) fn instance(&mut self) {
        let (template, name) = (self.name("T"), self.name("I"));
        let mut record = Record { name: name.clone(), is_base: true, ..Record::default() };
        let head = self.head(&template, &mut record, true);
        let (argument, size) = self.ty(&mut record);
        let (own, more) = (self.name("m"), self.members(&mut record, false));
        let has_count = self.rng.bool();
        let (parameter, extent, count) =
            if has_count { (", int N", "[N]", ", 3") } else { ("", "", "") };
        record.fields.push(Field { name: own.clone(), size: size.filter(|_| !has_count) });
        self.cpp += &format!(
            "template <class E{parameter}> struct {head} {{ E {own}{extent}; {more}}};\ntypedef {template}<{argument}{count}> {name};\n"
        );
        self.records.push(record);
    }
}
