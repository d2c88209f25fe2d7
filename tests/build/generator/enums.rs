//! Enums, scoped or not, of several widths.

use super::Generator;

pub struct Enum {
    pub name: String,
    pub enumerators: Vec<String>,
}

impl Generator {
    pub(super) fn enumeration(&mut self) {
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
        self.enums.push(Enum { name, enumerators });
    }
}
