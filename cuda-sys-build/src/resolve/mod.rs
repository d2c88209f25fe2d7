//! From model to model: decides how Rust will see the facts that `read` has found.
//!
//! [`file`] runs for each file before nvcc, which must know what to compile for a declaration. It
//! chooses the name that each asks for, the form of constants and enums, and how functions are
//! called.
//!
//! [`library`] runs once nvcc has left out what it does not confirm. It merges the files, lays out
//! the records, connects templates with their instances, drops what nothing needs, and gives out
//! the names.

mod agreement;
mod bindings;
mod calls;
mod claims;
mod enums;
mod generics;
mod identifiers;
mod instances;
mod layout;
mod local_names;
mod merge;
mod names;
mod needs;
mod overloads;
mod programs;
mod rust_types;
mod slots;
#[cfg(test)]
pub mod tests;

use std::collections::HashSet;

pub use merge::FileDecls;

use crate::model::{Call, Decl, Library};

/// What kind of file the declarations are from.
#[derive(Clone, Copy)]
pub enum Style {
    /// One of the user's, in CUDA or plain C++.
    Cpp,
    /// One of the user's that is compiled as C.
    C,
    /// A library's header.
    Binding { is_driver_api: bool },
}

/// Resolves one file's declarations.
pub fn file(decls: &mut Vec<Decl>, style: Style) {
    decls.iter_mut().for_each(|decl| decl.claim = claims::claim(decl));
    enums::make_unnamed_ones_integers(decls);
    let mut preferred_call = Call::ThroughCpp;
    match style {
        Style::Cpp => preferred_call = Call::ThroughGuard,
        Style::C => {}
        Style::Binding { is_driver_api } => {
            bindings::apply(decls, is_driver_api);
            // A library's C functions throw nothing, and cost no more from Rust than from C.
            preferred_call = Call::Direct;
        }
    }
    let layouts = layout::lay_out(decls);
    calls::choose(decls, &layouts, preferred_call);
}

/// Resolves all files together. `runtime_names` are the names that `use cuda_sys::*` brings.
pub fn library(files: Vec<FileDecls>, runtime_names: &HashSet<String>) -> Library {
    let mut decls = merge::merge(files);
    programs::drop_mangled_prototypes(&mut decls);
    programs::leave_out_hidden_members(&mut decls);
    programs::let_macros_hide(&mut decls);
    programs::add_runner(&mut decls);
    needs::leave_out_dependants(&mut decls);

    let layouts = layout::lay_out(&decls);
    let generics = generics::choose(&decls, &layouts);
    let mut library = Library { decls, layouts, generics, ..Library::default() };
    generics::drop_covered_constructors(&mut library);
    instances::connect(&mut library);
    needs::drop_unneeded(&mut library);

    let sets = overloads::claim_typed_names(&mut library.decls, runtime_names);
    library.names = names::give_out(&library.decls, runtime_names);
    overloads::explain(&sets, &mut library.decls, &library.names);
    local_names::give_out(&mut library);
    // What only comes along, such as a type of the C++ library, goes last.
    library.decls.sort_by_cached_key(|decl| (!decl.place.is_listed, decl.place.path.clone()));
    library
}
