//! Random C++ declarations, from a seed. `echo.rs` passes them through kernels, and the `builds`
//! test compares their layouts.

// Each of the two uses only a part.
#![allow(dead_code)]

// The `builds` test includes this file by its path, and would look for these modules beside it.
#[path = "generator/collisions.rs"]
pub mod collisions;
#[path = "generator/declarations.rs"]
pub mod declarations;
#[path = "generator/enums.rs"]
pub mod enums;
#[path = "generator/generics.rs"]
pub mod generics;
#[path = "generator/macros.rs"]
pub mod macros;
#[path = "generator/records.rs"]
pub mod records;

use fastrand::Rng;

use enums::Enum;
use macros::Macro;
use records::Record;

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

pub struct Generator {
    pub rng: Rng,
    pub cpp: String,
    pub records: Vec<Record>,
    pub enums: Vec<Enum>,
    pub macros: Vec<Macro>,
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
}
