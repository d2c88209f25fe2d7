//! The symbols of the generated C++, on which the two writers and the linking step must agree.

use super::{Call, Construction, Constructor, Decl, Function, Kind, Returning, fingerprint};

/// Tells apart the pieces of generated C++ that serve one declaration.
#[derive(Clone, Copy, Hash)]
pub enum Glue {
    /// What Rust calls for a function, a constructor or a variable's address.
    Entry,
    /// Destroys the object that the entry has made.
    Deleter,
    /// The number is the bitfield's, within its record.
    Getter(usize),
    Setter(usize),
    /// Finds a sequence's elements.
    Elements,
    /// Replaces them.
    Assign,
    /// A variable that holds the result of the check with this number.
    Witness(usize),
    /// A variable that holds a function's address, for its guard.
    Address,
}

impl Decl {
    /// The symbol of a piece of generated C++ that serves this declaration.
    pub fn glue(&self, glue: Glue) -> String {
        format!("cuda_sys_{:016x}", fingerprint((self.unit, self.id, glue)))
    }

    /// The symbols of its unit's object that Rust refers to.
    pub fn symbols(&self) -> Vec<String> {
        let all = |pieces: &[Glue]| pieces.iter().map(|piece| self.glue(*piece)).collect();
        match &self.kind {
            _ if !self.is_kept() => Vec::new(),
            Kind::Constructor(Constructor { construction: Construction::Runs, .. })
            | Kind::Variable(_) => all(&[Glue::Entry]),
            Kind::Bitfields(bitfields) => (0..bitfields.fields.len())
                .flat_map(|nth| [self.glue(Glue::Getter(nth)), self.glue(Glue::Setter(nth))])
                .collect(),
            Kind::Sequence(_) => all(&[Glue::Entry, Glue::Deleter, Glue::Elements, Glue::Assign]),
            Kind::Kernel(kernel) => vec![kernel.symbol.clone()],
            Kind::Instance(instance) => vec![instance.function.symbol.clone()],
            Kind::Port(_) => Vec::new(),
            _ => match self.callable() {
                Some(Function { call: Call::Direct, symbol, .. }) => vec![symbol.clone()],
                Some(Function { call: Call::ThroughGuard, .. }) => all(&[Glue::Address]),
                Some(Function { returning: Returning::Boxed, .. }) => {
                    all(&[Glue::Entry, Glue::Deleter])
                }
                Some(_) => all(&[Glue::Entry]),
                None => Vec::new(),
            },
        }
    }
}
