//! Random declarations, as Rust has them and as a program that plain nvcc compiled has them.
//!
//! `SEEDS=1..40 cargo test --test builds property` runs more of them, 120 for each seed.

use std::process::Command;

use crate::generator::{Declarations, Generator};
use crate::scratch::Crate;

const COUNT: usize = 120;

#[test]
fn rust_and_nvcc_agree_on_random_declarations() {
    let seeds = std::env::var("SEEDS").unwrap_or("0..2".to_owned());
    let (from, to) = seeds.split_once("..").expect("SEEDS=FROM..TO");
    let (mut facts, mut left_out, mut declarations) = (0, 0, 0);
    for seed in from.parse().unwrap()..to.parse::<u64>().unwrap() {
        let (compared, missing) = compare(seed);
        (facts, left_out, declarations) =
            (facts + compared, left_out + missing, declarations + COUNT);
    }
    println!("{declarations} declarations, {left_out} left out, {facts} facts equal");
    // The compilers disagree on some packed records, mostly those with bases or aligned members.
    assert!(left_out * 10 < declarations && facts > declarations * 3);
}

/// Returns how many facts were equal, and how many declarations and fields were left out.
fn compare(seed: u64) -> (usize, usize) {
    let generated = Generator::new(seed, COUNT);
    let mut user = Crate::new("property");
    user.file("k.h", &generated.cpp).file("k.cu", "#include \"k.h\"");
    if seed % 2 == 0 {
        user.source("")
    } else {
        user.build_rs(".header(\"k.h\")")
    };
    let rust = Declarations::new(&user.declarations());
    let is_kept = |name: &String| !rust.left_out.contains(name);

    // A label, and an expression in each language.
    let mut facts: Vec<[String; 3]> = Vec::new();
    let mut missing = 0;
    for record in generated.records.iter().filter(|record| is_kept(&record.name)) {
        let ty = &record.name;
        facts.push([
            format!("size of {ty}"),
            format!("sizeof({ty})"),
            format!("size_of::<{ty}>()"),
        ]);
        facts.push([
            format!("alignment of {ty}"),
            format!("alignof({ty})"),
            format!("align_of::<{ty}>()"),
        ]);
        for (field, _) in &record.fields {
            let Some((offset, holder)) = rust.offset(ty, field) else {
                // Of an anonymous union in a base whose padding is reused, Rust gets one member.
                assert!(record.depth > 0, "seed {seed}: no {ty}.{field}");
                missing += 1;
                continue;
            };
            facts.push([
                format!("offset of {ty}.{field}"),
                format!("offsetof({ty}, {field})"),
                offset,
            ]);
            let size = format!("size(|p: *const {holder}| &raw const (*p).{field})");
            facts.push([format!("size of {ty}.{field}"), format!("sizeof({ty}::{field})"), size]);
        }
        for field in &record.bitfields {
            let cpp = format!("bits<{ty}>([]({ty} *p) {{ p->{field} = -1; }})");
            facts.push([
                format!("bits of {ty}.{field}"),
                cpp,
                format!("bits(|p| {ty}::set_{field}_raw(p, !0))"),
            ]);
        }
    }
    for (ty, enumerators) in generated.enums.iter().filter(|(name, _)| is_kept(name)) {
        facts.push([
            format!("size of {ty}"),
            format!("sizeof({ty})"),
            format!("size_of::<{ty}>()"),
        ]);
        for name in enumerators {
            facts.push([
                name.clone(),
                format!("+(__underlying_type({ty})){ty}::{name}"),
                format!("{ty}::{name}.0"),
            ]);
        }
    }
    for (name, is_float) in generated.macros.iter().filter(|(name, _)| is_kept(name)) {
        facts.push(match is_float {
            true => {
                [name.clone(), format!("pattern({name})"), format!("f64::from({name}).to_bits()")]
            }
            false => [name.clone(), format!("+{name}"), name.clone()],
        });
    }

    let lines = |form: &dyn Fn(&[String; 3]) -> String| facts.iter().map(form).collect::<String>();
    let cpp = lines(&|[label, cpp, _]| format!("std::cout << \"{label} \" << ({cpp}) << '\\n';\n"));
    user.file("twin.cu", &format!("{TWIN}int main() {{\n{cpp}}}"));
    let nvcc = Command::new(env!("TOOLKIT_NVCC"))
        .current_dir(&user.dir)
        .args([
            "-w",
            "-Xcompiler=-w",
            "twin.cu",
            "-o",
            "twin",
            "--no-device-link",
            "-L",
            env!("TOOLKIT_LIB_DIR"),
        ])
        .output()
        .unwrap();
    assert!(nvcc.status.success(), "seed {seed}: {nvcc:?}");
    let expected =
        String::from_utf8(Command::new(user.dir.join("twin")).output().unwrap().stdout).unwrap();

    let prints = lines(&|[label, _, rust]| format!("println!(\"{label} {{}}\", {rust});\n"));
    let actual = user.prints(&format!("{HELPERS}{prints}")).run();
    assert_eq!(expected.lines().count(), facts.len());
    let differences: Vec<_> =
        expected.lines().zip(actual.lines()).filter(|(cpp, rust)| cpp != rust).collect();
    assert!(
        differences.is_empty() && actual.lines().count() > facts.len(),
        "seed {seed}: {differences:?}"
    );

    let names = generated.records.iter().map(|record| &record.name);
    let names = names
        .chain(generated.enums.iter().map(|(name, _)| name))
        .chain(generated.macros.iter().map(|(name, _)| name));
    (facts.len(), missing + names.filter(|name| !is_kept(name)).count())
}

const TWIN: &str = r#"#include <cstring>
#include <iostream>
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
fn bits<T>(set: fn(*mut T)) -> u64 {
    let mut value = std::mem::MaybeUninit::<T>::zeroed();
    set(value.as_mut_ptr());
    let bytes = unsafe { std::slice::from_raw_parts(value.as_ptr().cast::<u8>(), size_of::<T>()) };
    bytes.iter().fold(0, |hash: u64, byte| hash.wrapping_mul(1000003).wrapping_add(u64::from(*byte)))
}
";
