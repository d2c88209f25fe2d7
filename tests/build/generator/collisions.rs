//! Declarations that ask for the same Rust name, and the name that each must get.
//!
//! A name that C really has means that C item. A name that the helper made, and that loses, gets a
//! number, or another `_` if it is a field or an enumerator. Each item yields a number of its own,
//! so a name that reaches the wrong one shows.

use fastrand::Rng;

/// Words that are free in C++ and that gain a `_` in Rust.
const KEYWORDS: [&str; 16] = [
    "type", "match", "fn", "impl", "loop", "mod", "move", "ref", "use", "where", "in", "self",
    "crate", "gen", "u8", "f32",
];

/// Names that Rust's derives, or code like them, give to parameters and locals.
const LOCALS: [&str; 6] = ["f", "other", "state", "names", "values", "value"];

const NON_ASCII: [&str; 4] = ["Δt", "größe", "длина", "長さ"];

const SIGNATURES: [Signature; 7] = [
    Signature { parameters: "float", suffix: "float", cpp: "0.f", rust: "0_f32" },
    Signature { parameters: "double", suffix: "double", cpp: "0.0", rust: "0_f64" },
    Signature { parameters: "const int *", suffix: "const_int_ptr", cpp: "nullptr", rust: "&0" },
    Signature { parameters: "int &", suffix: "int_ref", cpp: "*new int", rust: "&mut 0" },
    Signature { parameters: "size_t", suffix: "unsigned_long", cpp: "0ul", rust: "0" },
    Signature { parameters: "int, float", suffix: "int_float", cpp: "0, 0.f", rust: "0, 0_f32" },
    Signature { parameters: "", suffix: "void", cpp: "", rust: "" },
];

/// One overload of a function.
struct Signature {
    parameters: &'static str,
    /// What its stable name ends in.
    suffix: &'static str,
    /// The arguments of a call to it, in each language.
    cpp: &'static str,
    rust: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Function,
    Constant,
    Variable,
    Struct,
}

const KINDS: [Kind; 4] = [Kind::Function, Kind::Constant, Kind::Variable, Kind::Struct];

impl Kind {
    fn definition(self, name: &str, number: usize) -> String {
        match self {
            Self::Function => format!("int {name}() {{ return {number}; }}"),
            Self::Constant => format!("static const int {name} = {number};"),
            Self::Variable => format!("int {name} = {number};"),
            Self::Struct => format!("struct {name} {{ char bytes[{number}]; }};"),
        }
    }

    /// Reads the item's number, under its name in each language.
    fn read(self, cpp: &str, rust: &str) -> Use {
        match self {
            Self::Function => Use { cpp: format!("{cpp}()"), rust: format!("{rust}()") },
            Self::Constant => Use { cpp: cpp.to_owned(), rust: rust.to_owned() },
            Self::Variable => Use { cpp: cpp.to_owned(), rust: format!("*{rust}()") },
            Self::Struct => {
                Use { cpp: format!("sizeof({cpp})"), rust: format!("size_of::<{rust}>()") }
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Namespace,
    Class,
}

impl Scope {
    fn definition(self, scope: &str, kind: Kind, name: &str, number: usize) -> String {
        let inner = kind.definition(name, number);
        match self {
            Self::Namespace => format!("namespace {scope} {{ {inner} }}"),
            Self::Class if kind == Kind::Variable => {
                format!("struct {scope} {{ static int {name}; }}; int {scope}::{name} = {number};")
            }
            Self::Class => format!("struct {scope} {{ {inner} }};"),
        }
    }
}

/// An expression in each language, and both must give the same number.
pub struct Use {
    pub cpp: String,
    pub rust: String,
}

pub struct Collisions {
    pub cpp: String,
    pub uses: Vec<Use>,
    rng: Rng,
    last_number: usize,
}

impl Collisions {
    /// Every seed has each sort of collision. It decides the orders, and what collides with what.
    pub fn new(seed: u64) -> Self {
        let rng = Rng::with_seed(seed);
        let mut new = Self { cpp: String::new(), uses: Vec::new(), rng, last_number: 0 };
        for kind in KINDS.repeat(3) {
            new.flattened(Scope::Namespace, kind);
            // Rust gets no methods.
            if kind != Kind::Function {
                new.flattened(Scope::Class, kind);
            }
        }
        for (keyword, kind) in new.shuffled(KEYWORDS).into_iter().zip(KINDS.repeat(2)) {
            new.keyword_global(keyword, kind);
            new.fields_and_enumerators(keyword);
        }
        (0..8).for_each(|_| new.overloads());
        for (word, kind) in new.shuffled(NON_ASCII).into_iter().zip(KINDS) {
            new.non_ascii(word, kind);
        }
        LOCALS.into_iter().for_each(|name| new.constant_like_a_local(name));
        new
    }

    fn number(&mut self) -> usize {
        self.last_number += 1;
        self.last_number
    }

    fn shuffled<T>(&mut self, items: impl IntoIterator<Item = T>) -> Vec<T> {
        let mut items = Vec::from_iter(items);
        self.rng.shuffle(&mut items);
        items
    }

    fn write_in_any_order(&mut self, definitions: impl IntoIterator<Item = String>) {
        let definitions = self.shuffled(definitions);
        self.cpp += &(definitions.join("\n") + "\n");
    }

    /// A kind whose names Rust cannot tell from those of `kind`: a type, or else any value.
    fn rival(&mut self, kind: Kind) -> Kind {
        let values = [Kind::Function, Kind::Constant, Kind::Variable];
        if kind == Kind::Struct { kind } else { values[self.rng.usize(..values.len())] }
    }

    /// The definition of a global, which must keep its name.
    fn real(&mut self, kind: Kind, name: &str) -> String {
        self.uses.push(kind.read(name, name));
        kind.definition(name, self.number())
    }

    /// `gpu::sum` beside a real `gpu_sum`, and sometimes a real `gpu_sum1` too.
    fn flattened(&mut self, scope: Scope, kind: Kind) {
        let number = self.number();
        let (outer, flat) = (format!("gpu{number}"), format!("gpu{number}_sum"));
        let rival = self.rival(kind);
        let mut definitions =
            vec![scope.definition(&outer, kind, "sum", number), self.real(rival, &flat)];
        let is_first_number_taken = self.rng.u8(..3) == 0;
        if is_first_number_taken {
            definitions.push(self.real(rival, &format!("{flat}1")));
        }
        let numbered = format!("{flat}{}", if is_first_number_taken { 2 } else { 1 });
        self.uses.push(kind.read(&format!("{outer}::sum"), &numbered));
        self.write_in_any_order(definitions);
    }

    /// `type` beside a real `type_`.
    fn keyword_global(&mut self, keyword: &str, kind: Kind) {
        let rival = self.rival(kind);
        let real = self.real(rival, &format!("{keyword}_"));
        let renamed = kind.definition(keyword, self.number());
        self.uses.push(kind.read(keyword, &format!("{keyword}_1")));
        self.write_in_any_order([real, renamed]);
    }

    /// `type` beside a real `type_`, in a struct and in an enum.
    fn fields_and_enumerators(&mut self, keyword: &str) {
        let members = self.shuffled([keyword.to_owned(), format!("{keyword}_")]);
        let in_rust = |member: &str| {
            if member == keyword { format!("{keyword}__") } else { member.to_owned() }
        };
        self.struct_and_enum(&members, in_rust);
    }

    /// A struct with these fields, and an enum with these enumerators.
    fn struct_and_enum(&mut self, members: &[String], in_rust: impl Fn(&str) -> String) {
        let number = self.number();
        let (record, enumeration) = (format!("Fields{number}"), format!("Choice{number}"));
        let fields = members.join(", ");
        self.cpp += &format!(
            "struct {record} {{ int {fields}; }};\nenum class {enumeration} {{ {fields} }};\n"
        );
        for member in members {
            let rust = in_rust(member);
            self.uses.push(Use {
                cpp: format!("offsetof({record}, {member})"),
                rust: format!("offset_of!({record}, {rust})"),
            });
            self.uses.push(Use {
                cpp: format!("(int){enumeration}::{member}"),
                rust: format!("{enumeration}::{rust}.0"),
            });
        }
    }

    /// Overloads of `f`, sometimes beside a real `f1`, or a real `f_float`.
    fn overloads(&mut self) {
        let name = format!("over{}load", self.number());
        let mut signatures = self.shuffled(&SIGNATURES);
        signatures.truncate(self.rng.usize(2..=4));
        let mut taken = vec![format!("{name}1"), format!("{name}_{}", signatures[0].suffix)];
        taken.retain(|_| self.rng.bool());

        let mut definitions = Vec::new();
        for signature in signatures {
            let typed = format!("{name}_{}", signature.suffix);
            let rust = if taken.contains(&typed) { typed + "1" } else { typed };
            definitions.push(self.overload(&name, signature, &rust));
        }
        for real in &taken {
            let (place, kind) = (self.rng.usize(..=definitions.len()), self.rival(Kind::Function));
            definitions.insert(place, self.real(kind, real));
        }
        self.cpp += &(definitions.join("\n") + "\n");
    }

    /// The definition of an overload, which the name `rust` must reach.
    fn overload(&mut self, name: &str, signature: &Signature, rust: &str) -> String {
        let (cpp, rust) =
            (format!("{name}({})", signature.cpp), format!("{rust}({})", signature.rust));
        self.uses.push(Use { cpp, rust });
        format!("int {name}({}) {{ return {}; }}", signature.parameters, self.number())
    }

    /// `word` as a global, in a namespace, and as a field, an enumerator and a parameter.
    fn non_ascii(&mut self, word: &str, kind: Kind) {
        let number = self.number();
        let scope = format!("été{number}");
        self.uses.push(kind.read(&format!("{scope}::{word}"), &format!("{scope}_{word}")));
        let scoped = Scope::Namespace.definition(&scope, kind, word, number);
        let definitions = [scoped, self.real(kind, word), self.function_with_parameter(word)];
        self.write_in_any_order(definitions);
        self.struct_and_enum(&["first".to_owned(), word.to_owned()], str::to_owned);
    }

    /// In Rust, a parameter or a local with a constant's name is a pattern that matches the constant.
    fn constant_like_a_local(&mut self, name: &str) {
        let definitions = [
            self.real(Kind::Constant, name),
            self.function_with_parameter(name),
            self.kernel_with_parameter(name),
            self.struct_with_bitfield(name),
        ];
        self.write_in_any_order(definitions);
        self.struct_and_enum(&["first".to_owned(), name.to_owned()], str::to_owned);
    }

    fn function_with_parameter(&mut self, parameter: &str) -> String {
        let number = self.number();
        let call = format!("plus{number}(1000)");
        self.uses.push(Use { cpp: call.clone(), rust: call });
        format!(
            "static inline int plus{number}(int {parameter}) {{ return {parameter} + {number}; }}"
        )
    }

    fn kernel_with_parameter(&mut self, parameter: &str) -> String {
        let name = format!("kernel{}", self.number());
        self.uses.push(Use {
            cpp: format!("(int)!(void *){name}"),
            rust: format!("u8::from(({name} as *const ()).is_null())"),
        });
        format!("__global__ void {name}(int {parameter}) {{}}")
    }

    /// Its accessors and its `Default` are functions that the helper writes.
    fn struct_with_bitfield(&mut self, field: &str) -> String {
        let number = self.number();
        let name = format!("Bits{number}");
        self.uses.push(Use {
            cpp: format!("{name}().{field}"),
            rust: format!("{name}::default().{field}()"),
        });
        format!("struct {name} {{ int {field} : 20; {name}() : {field}({number}) {{}} }};")
    }
}
