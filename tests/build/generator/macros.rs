//! Macros for constant expressions.

use super::{Generator, SCALARS};

pub struct Macro {
    pub name: String,
    pub is_float: bool,
}

impl Generator {
    /// An integer expression that cannot overflow a signed type.
    fn expression(&mut self, depth: usize) -> String {
        if depth == 0 {
            let earlier = self
                .rng
                .choice(&self.macros)
                .filter(|earlier| !earlier.is_float)
                .map(|earlier| earlier.name.clone());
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

    pub(super) fn constant(&mut self) {
        let (name, depth, is_float) = (self.name("M"), self.rng.usize(..3), self.rng.u8(..4) == 0);
        let mut value = self.expression(depth);
        if is_float {
            value = format!("({value} {})", self.pick(&["* 0.1f", "/ 3.0", "+ 5e-3f"]));
        }
        self.cpp += &format!("#define {name} {value}\n");
        self.macros.push(Macro { name, is_float });
    }
}
