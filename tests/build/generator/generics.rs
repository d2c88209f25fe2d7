//! Class templates that Rust's generics can express, with any argument that C++ allows.

use super::records::{Field, Record};
use super::{Generator, SCALARS};

/// The types that the lists below name.
const PRELUDE: &str = "struct Incomplete;
union Either { int whole; float real; };
struct HoldsUnion { char tag; Either either; };
struct HoldsAnonymousUnion { short tag; union { int whole; double real; }; };
enum Plain { plain_first, plain_second };
enum class Scoped : unsigned char { first, second };
";

/// Types that a field can have.
const COMPLETE: [&str; 20] = [
    "Either",
    "HoldsUnion",
    "HoldsAnonymousUnion",
    "Plain",
    "Scoped",
    "bool",
    "void *",
    "const char *",
    "Incomplete *",
    "int (*)(float)",
    "void (*)(Either *, int)",
    "int[2]",
    "Either[2]",
    "short[2][3]",
    "const int",
    "const HoldsUnion",
    "float *const",
    "float4",
    "char3",
    "dim3",
];

/// Types that can only be pointed to.
const INCOMPLETE: [&str; 5] =
    ["void", "const void", "Incomplete", "const Incomplete", "int(float)"];

/// How deeply instances nest, which keeps sizes small.
const MAX_DEPTH: usize = 2;

#[derive(Clone)]
struct Template {
    name: String,
    parameters: Vec<Parameter>,
    fields: Vec<Field>,
    /// How deeply its fields nest other templates' instances.
    depth: usize,
}

#[derive(Clone)]
struct Parameter {
    name: &'static str,
    /// Whether it is only pointed to, so that its argument may be incomplete.
    is_behind_pointers: bool,
}

/// A type as C++ spells it.
struct Spelled {
    cpp: String,
    /// Whether it involves no random record, on whose layout the compilers may disagree.
    is_undisputed: bool,
}

impl Spelled {
    fn undisputed(cpp: &str) -> Self {
        Self { cpp: cpp.to_owned(), is_undisputed: true }
    }
}

impl Generator {
    /// Adds some templates, and then `count` typedefs of their instances and records that hold some.
    pub fn add_generics(&mut self, count: usize) {
        self.cpp += PRELUDE;
        let mut templates = Vec::new();
        for _ in 0..count.div_ceil(4) {
            templates.push(self.template(&templates));
        }
        for _ in 0..count {
            if self.rng.bool() {
                self.generic_typedef(&templates);
            } else {
                self.generic_holder(&templates);
            }
        }
    }

    fn template(&mut self, earlier: &[Template]) -> Template {
        let names = &["T", "U"][..self.rng.usize(1..=2)];
        let parameter = |&name| Parameter { name, is_behind_pointers: self.rng.bool() };
        let parameters: Vec<Parameter> = names.iter().map(parameter).collect();
        let mut template =
            Template { name: self.name("G"), parameters, fields: Vec::new(), depth: 0 };

        let mut members = String::new();
        for parameter in template.parameters.clone() {
            for _ in 0..self.rng.usize(1..=2) {
                members += &self.dependent_member(&mut template, &parameter, earlier);
            }
        }
        if self.rng.bool() {
            members += &format!("int {}; ", self.field(&mut template.fields));
        }
        let list = names.join(", class ");
        self.cpp += &format!("template <class {list}> struct {} {{ {members}}};\n", template.name);
        template
    }

    /// Adds a field with a new name, which it returns.
    fn field(&mut self, fields: &mut Vec<Field>) -> String {
        let name = self.name("m");
        fields.push(Field { name: name.clone(), size: None });
        name
    }

    /// The declaration of a new field of `owner`, whose type involves `parameter`.
    fn dependent_member(
        &mut self,
        owner: &mut Template,
        parameter: &Parameter,
        earlier: &[Template],
    ) -> String {
        let (name, ty) = (self.field(&mut owner.fields), parameter.name);
        let fitting =
            earlier.iter().filter(|inner| inner.depth < MAX_DEPTH && inner.takes(parameter));
        if let Some(inner) =
            self.rng.choice(Vec::from_iter(fitting)).filter(|_| self.rng.u8(..3) == 0)
        {
            owner.depth = owner.depth.max(inner.depth + 1);
            let arguments = vec![ty; inner.parameters.len()].join(", ");
            return format!("{}<{arguments}> {}{name}; ", inner.name, self.pick(&["", "*"]));
        }
        match self.rng.u8(..if parameter.is_behind_pointers { 2 } else { 5 }) {
            0 => format!("{ty} *{name}; "),
            1 => format!("const {ty} *{name}; "),
            2 => format!("{ty} {name}[3]; "),
            _ => format!("{ty} {name}; "),
        }
    }

    /// An instance of `template`. Its arguments nest other instances at most `depth` deep.
    fn instantiate(&mut self, template: &Template, all: &[Template], depth: usize) -> Spelled {
        let argument = |parameter| self.argument(parameter, all, depth);
        let arguments: Vec<Spelled> = template.parameters.iter().map(argument).collect();
        let list: Vec<&str> = arguments.iter().map(|argument| argument.cpp.as_str()).collect();
        Spelled {
            cpp: format!("{}<{}>", template.name, list.join(", ")),
            is_undisputed: arguments.iter().all(|argument| argument.is_undisputed),
        }
    }

    fn argument(&mut self, parameter: &Parameter, all: &[Template], depth: usize) -> Spelled {
        match self.rng.u8(..10) {
            0..=3 if parameter.is_behind_pointers => Spelled::undisputed(self.pick(&INCOMPLETE)),
            4 | 5 if depth > 0 => {
                let template = self.any_of(all);
                self.instantiate(template, all, depth - 1)
            }
            6 => match self.shallow() {
                Some(record) => Spelled { cpp: record.name, is_undisputed: record.must_be_kept },
                None => Spelled::undisputed("int"),
            },
            7 => Spelled::undisputed(SCALARS[self.rng.usize(..SCALARS.len())].0),
            _ => Spelled::undisputed(self.pick(&COMPLETE)),
        }
    }

    fn any_of<'a>(&mut self, templates: &'a [Template]) -> &'a Template {
        self.rng.choice(templates).expect("templates come before their uses")
    }

    fn generic_typedef(&mut self, templates: &[Template]) {
        let (name, template) = (self.name("I"), self.any_of(templates));
        let instance = self.instantiate(template, templates, MAX_DEPTH);
        self.cpp += &format!("typedef {} {name};\n", instance.cpp);
        self.records.push(Record {
            name,
            fields: template.fields.clone(),
            depth: template.depth + 1,
            must_be_kept: instance.is_undisputed,
            ..Record::default()
        });
    }

    /// An ordinary record, whose derived traits depend on those of the instances in it.
    fn generic_holder(&mut self, templates: &[Template]) {
        let (name, is_packed) = (self.name("S"), self.rng.u8(..3) == 0);
        let mut record =
            Record { name, depth: MAX_DEPTH, must_be_kept: !is_packed, ..Record::default() };
        let mut members = format!("char {}; ", self.field(&mut record.fields));
        for _ in 0..self.rng.usize(1..=3) {
            let template = self.any_of(templates);
            let instance = self.instantiate(template, templates, 1);
            record.must_be_kept &= instance.is_undisputed;
            let (field, extent) = (self.field(&mut record.fields), self.pick(&["", "", "[2]"]));
            members += &format!("{} {field}{extent}; ", instance.cpp);
        }
        let attribute = if is_packed { "__attribute__((packed)) " } else { "" };
        self.cpp += &format!("struct {attribute}{} {{ {members}}};\n", record.name);
        self.records.push(record);
    }
}

impl Template {
    /// Whether whatever `outer` stands for can be each of this template's arguments.
    fn takes(&self, outer: &Parameter) -> bool {
        !outer.is_behind_pointers || self.parameters.iter().all(|own| own.is_behind_pointers)
    }
}
