//! Random declarations, as Rust has them and as a program that plain nvcc compiled has them.
//!
//! `SEEDS=1..40 cargo test --test builds property` runs more of them, in a crate for each seed.

use std::ops::Range;
use std::process::Command;

use crate::generator::Generator;
use crate::generator::collisions::Collisions;
use crate::generator::declarations::Declarations;
use crate::generator::enums::Enum;
use crate::generator::macros::Macro;
use crate::generator::records::Record;
use crate::scratch::Crate;

/// How many declarations each seed has, and how many more that use generic records.
const COUNT: usize = 120;
const GENERIC_COUNT: usize = 30;

#[test]
fn rust_and_nvcc_agree_on_random_declarations() {
    let (mut facts, mut left_out, mut declarations) = (0, 0, 0);
    for seed in seeds(0..2) {
        let compared = compare_declarations(seed);
        facts += compared.facts.len();
        left_out += compared.left_out;
        declarations += COUNT + GENERIC_COUNT;
    }
    println!("{declarations} declarations, {left_out} left out, {facts} facts equal");
    // The compilers disagree on some packed records, mostly those with bases or aligned members.
    assert!(left_out * 10 < declarations && facts > declarations * 3);
}

#[test]
fn names_that_collide_each_reach_their_own_item() {
    for seed in seeds(0..1) {
        let Collisions { cpp, uses, .. } = Collisions::new(seed);
        let mut user = crate_with_header("collisions", &cpp);
        user.source("");
        let facts = uses.into_iter().map(|used| Fact {
            label: format!("{} as {} is", used.cpp, used.rust),
            cpp: used.cpp,
            rust: used.rust,
        });
        assert_agreement(&mut user, &Vec::from_iter(facts), "", seed);
    }
}

pub fn seeds(default: Range<u64>) -> Range<u64> {
    let Ok(seeds) = std::env::var("SEEDS") else { return default };
    let (from, to) = seeds.split_once("..").expect("SEEDS=FROM..TO");
    from.parse().unwrap()..to.parse().unwrap()
}

fn crate_with_header(name: &str, cpp: &str) -> Crate {
    let mut user = Crate::new(name);
    user.file("k.h", cpp).file("k.cu", "#include \"k.h\"");
    user
}

/// Even seeds go through `source`, and odd ones through `header`.
fn compare_declarations(seed: u64) -> Comparison {
    let mut generated = Generator::new(seed, COUNT);
    generated.add_generics(GENERIC_COUNT);
    let mut user = crate_with_header("property", &generated.cpp);
    if seed.is_multiple_of(2) {
        user.source("")
    } else {
        user.header("")
    };
    // The program that prints the declarations ends with the value of its expression.
    let rust = Declarations::new(user.declarations().trim_end_matches("()"));
    let mut comparison = Comparison { seed, rust, facts: Vec::new(), left_out: 0 };
    generated.records.iter().for_each(|record| comparison.record(record));
    generated.enums.iter().for_each(|enumeration| comparison.enumeration(enumeration));
    generated.macros.iter().for_each(|constant| comparison.constant(constant));
    assert_agreement(&mut user, &comparison.facts, HELPERS, seed);
    comparison
}

/// A number, as an expression in each language.
struct Fact {
    label: String,
    cpp: String,
    rust: String,
}

/// The facts about what Rust got from one seed's declarations.
struct Comparison {
    seed: u64,
    rust: Declarations,
    facts: Vec<Fact>,
    /// How many declarations and fields Rust did not get.
    left_out: usize,
}

impl Comparison {
    fn fact(&mut self, label: String, cpp: String, rust: String) {
        self.facts.push(Fact { label, cpp, rust });
    }

    /// Whether Rust has this item. One that it lacks is counted.
    fn finds(&mut self, name: &String) -> bool {
        let is_left_out = self.rust.left_out.contains(name);
        self.left_out += usize::from(is_left_out);
        !is_left_out
    }

    fn size(&mut self, ty: &str) {
        self.fact(format!("size of {ty}"), format!("sizeof({ty})"), format!("size_of::<{ty}>()"));
    }

    fn record(&mut self, record: &Record) {
        let ty = &record.name;
        if !self.finds(ty) {
            assert!(!record.must_be_kept, "seed {}: {ty} is left out", self.seed);
            return;
        }
        self.size(ty);
        let label = format!("alignment of {ty}");
        self.fact(label, format!("alignof({ty})"), format!("align_of::<{ty}>()"));
        if record.must_be_kept {
            let cpp = format!("std::is_copy_constructible<{ty}>::value");
            self.fact(format!("copying of {ty}"), cpp, format!("is_copy::<{ty}>()"));
        }
        for field in &record.fields {
            self.field(record, &field.name);
        }
        for field in &record.bitfields {
            let cpp = format!("bits<{ty}>([]({ty} *p) {{ p->{field} = -1; }})");
            let rust = format!("bits(|p: *mut {ty}| (*p).set_{field}(!0))");
            self.fact(format!("bits of {ty}.{field}"), cpp, rust);
        }
    }

    fn field(&mut self, record: &Record, field: &str) {
        let ty = &record.name;
        let Some(place) = self.rust.place(ty, field) else {
            // Of an anonymous union in a base whose padding is reused, Rust gets one member.
            assert!(
                record.depth > 0 && !record.must_be_kept,
                "seed {}: no {ty}.{field}",
                self.seed
            );
            self.left_out += 1;
            return;
        };
        let label = format!("offset of {ty}.{field}");
        self.fact(label, format!("offsetof({ty}, {field})"), place.offset);
        let size = format!("size(|p: *const {}| &raw const (*p).{field})", place.holder);
        self.fact(format!("size of {ty}.{field}"), format!("sizeof({ty}::{field})"), size);
    }

    fn enumeration(&mut self, Enum { name: ty, enumerators }: &Enum) {
        if !self.finds(ty) {
            return;
        }
        self.size(ty);
        for name in enumerators {
            let cpp = format!("+(__underlying_type({ty})){ty}::{name}");
            self.fact(name.clone(), cpp, format!("{ty}::{name}.0"));
        }
    }

    fn constant(&mut self, Macro { name, is_float }: &Macro) {
        if !self.finds(name) {
            return;
        }
        if *is_float {
            let rust = format!("f64::from({name}).to_bits()");
            self.fact(name.clone(), format!("pattern({name})"), rust);
        } else {
            self.fact(name.clone(), format!("+{name}"), name.clone());
        }
    }
}

/// Prints the facts from both languages. Their Rust may use the items in `helpers`.
fn assert_agreement(user: &mut Crate, facts: &[Fact], helpers: &str, seed: u64) {
    let expected = printed_by_cpp(user, facts, seed);
    assert_eq!(expected.lines().count(), facts.len());

    let print = |Fact { label, rust, .. }: &Fact| format!("println!(\"{label} {{}}\", {rust});\n");
    let prints: String = facts.iter().map(print).collect();
    let actual = user.prints(&format!("{helpers}{prints}")).run();
    let differences: Vec<_> =
        expected.lines().zip(actual.lines()).filter(|(cpp, rust)| cpp != rust).collect();
    assert!(
        differences.is_empty() && actual.lines().count() > facts.len(),
        "seed {seed}: {differences:#?}"
    );
}

fn printed_by_cpp(user: &mut Crate, facts: &[Fact], seed: u64) -> String {
    let print = |Fact { label, cpp, .. }: &Fact| {
        format!("std::cout << \"{label} \" << ({cpp}) << '\\n';\n")
    };
    let prints: String = facts.iter().map(print).collect();
    user.file("twin.cu", &format!("{TWIN}int main() {{\n{prints}}}"));
    let nvcc = Command::new(env!("TOOLKIT_NVCC"))
        .current_dir(&user.dir)
        .args(["-w", "-Xcompiler=-w", "twin.cu", "-o", "twin", "--no-device-link"])
        .args(["-L", env!("TOOLKIT_LIB_DIR")])
        .output()
        .unwrap();
    assert!(nvcc.status.success(), "seed {seed}: {nvcc:?}");
    String::from_utf8(Command::new(user.dir.join("twin")).output().unwrap().stdout).unwrap()
}

const TWIN: &str = r#"#include <cstring>
#include <iostream>
#include <type_traits>
#include "k.h"
unsigned long long pattern(double value) { unsigned long long bits; memcpy(&bits, &value, 8); return bits; }
template <class T> unsigned long long bits(void (*set)(T *)) {
    alignas(64) unsigned char bytes[sizeof(T)] = {};
    set((T *)bytes);
    unsigned long long hash = 0;
    for (unsigned char byte : bytes) hash = hash * 1000003 + byte;
    return hash;
}
"#;

const HELPERS: &str = "
fn size<T, F>(_: fn(*const T) -> *const F) -> usize { size_of::<F>() }
fn is_copy<T: Copy>() -> u8 { 1 }
fn bits<T>(set: fn(*mut T)) -> u64 {
    let mut value = std::mem::MaybeUninit::<T>::zeroed();
    set(value.as_mut_ptr());
    let bytes = unsafe { std::slice::from_raw_parts(value.as_ptr().cast::<u8>(), size_of::<T>()) };
    bytes.iter().fold(0, |hash: u64, byte| hash.wrapping_mul(1000003).wrapping_add(u64::from(*byte)))
}
";
