//! Functions that Rust has taken over, and that C still calls.

use nanoserde::{DeBin, SerBin};

use super::{Function, Overload, Receiver, Type, flatten};

/// Gives a prototype a body, which calls the user's Rust function.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Port {
    /// The prototype. Its symbol is that of the generated Rust, which the new body calls.
    pub function: Function,
    pub rust_name: String,
    /// The namespaces around a function that is no method, the outermost first. An unnamed one is
    /// empty.
    pub namespaces: Vec<String>,
    /// Its name within those namespaces.
    pub declarator: String,
    pub is_method: bool,
    /// For a method that is not static.
    pub receiver: Option<Receiver>,
    pub is_noexcept: bool,
}

impl Port {
    /// The type of a method's `this`, which the Rust function takes first.
    pub fn this(&self) -> Option<Type> {
        let receiver = self.receiver.as_ref()?;
        let mut class = Type::from(receiver.declarer.clone());
        class.qualifiers.is_const = receiver.is_const;
        Some(Type::pointer_to(class))
    }
}

/// Whether `rust_name` can stand for the function with this C++ name and these parameters.
pub fn is_name_of(rust_name: &str, name: &str, overload: &Overload) -> bool {
    rust_name == flatten(name) || rust_name == overload.typed_name(name)
}
