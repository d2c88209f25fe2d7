//! What has an address: kernels, host functions and variables.

use nanoserde::{DeBin, SerBin};

use super::{Indirection, Shape, Signature, Type};

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Function {
    pub signature: Signature,
    /// A parameter without a name has an empty one.
    pub parameter_names: Vec<String>,
    pub symbol: String,
    /// Whether it is `extern "C"`.
    pub is_c: bool,
    /// For a function that several files may each define.
    pub body: Option<Body>,
    /// How Rust calls a host function. This and the next two fields are chosen by `resolve`.
    pub call: Call,
    /// How each argument is passed.
    pub passing: Vec<Passing>,
    pub returning: Returning,
}

impl Function {
    /// A function that C++ does not declare, and that has no symbol.
    pub fn made(parameter_names: Vec<String>, parameters: Vec<Type>, result: Type) -> Self {
        let signature = Signature {
            parameters,
            result,
            is_variadic: false,
            is_noexcept: false,
            is_only_an_address: false,
        };
        Self::new(signature, parameter_names, String::new())
    }

    pub fn new(signature: Signature, parameter_names: Vec<String>, symbol: String) -> Self {
        Self {
            passing: vec![Passing::Direct; signature.parameters.len()],
            returning: Returning::Direct,
            signature,
            parameter_names,
            symbol,
            is_c: false,
            body: None,
            call: Call::default(),
        }
    }

    /// Whether Rust has more to do than to pass the arguments on.
    pub fn has_rust_body(&self) -> bool {
        self.passing.contains(&Passing::Data) || self.returning != Returning::Direct
    }

    /// Each parameter's type, with how it is passed.
    pub fn parameters(&self) -> impl Iterator<Item = (&Type, Passing)> {
        self.signature.parameters.iter().zip(self.passing.iter().copied())
    }

    /// The signature that the user's Rust sees, in which no object is a value.
    pub fn signature_in_rust(&self) -> Signature {
        let parameter = |(ty, passing): (&Type, Passing)| match passing {
            Passing::Direct | Passing::Data => ty.clone(),
            Passing::Copied | Passing::Moved => passing.type_in_glue(ty),
        };
        let mut result = self.signature.result.clone();
        if self.returning == Returning::Boxed {
            result = Shape::Pointer(Indirection::Owner, Box::new(result)).into();
        }
        Signature {
            parameters: self.parameters().map(parameter).collect(),
            result,
            ..self.signature
        }
    }
}

/// How an argument gets from Rust to the generated C++, or the other way.
#[derive(Clone, Copy, Debug, PartialEq, SerBin, DeBin)]
pub enum Passing {
    /// As `extern "C"` passes it.
    Direct,
    /// Rust has a record by value, and the generated code passes its address.
    Data,
    /// Rust has the address of an object, of which C++ makes a copy.
    Copied,
    /// The same for an object that cannot be copied, so that C++ moves from it.
    Moved,
}

impl Passing {
    /// What the generated code of both languages has in place of `ty`.
    pub fn type_in_glue(self, ty: &Type) -> Type {
        let mut target = ty.clone();
        target.qualifiers.is_const |= self == Self::Copied;
        if self == Self::Direct { target } else { Type::pointer_to(target) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, SerBin, DeBin)]
pub enum Returning {
    /// As `extern "C"` returns it.
    Direct,
    /// The record is built where a last parameter points.
    Data,
    /// The object is built on the heap, and Rust has it in a `CppBox`.
    Boxed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, SerBin, DeBin)]
pub enum Call {
    /// Rust calls a function that nvcc compiles. That one takes records by pointer, so Rust needs
    /// no C++ calling convention, and it reports an exception.
    #[default]
    ThroughCpp,
    /// The same for a function of numbers and pointers that its file only declares, as a large
    /// header does by the hundred. nvcc compiles just a variable with its address. The function
    /// that Rust calls, its *guard*, is compiled once for the library, and not for each edit.
    ThroughGuard,
    /// Rust calls the function's own symbol.
    Direct,
}

/// Enough of a function's body to tell whether two files' copies do the same.
#[derive(Clone, Debug, Default, PartialEq, SerBin, DeBin)]
pub struct Body {
    /// libclang's name for the function, by which it is found in the parse that has bodies.
    pub usr: String,
    /// Stands for all that it does. `None` if that was not read, and so may be anything.
    pub fingerprint: Option<u64>,
    /// A variable that it uses, and of which each file has its own.
    pub own_variable: Option<String>,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Variable {
    pub ty: Type,
    /// `None` if each file has its own variable.
    pub symbol: Option<String>,
    pub is_on_device: bool,
}

/// The function behind `run_c_main`. `link/support/main.cpp` defines it.
pub const RUNNER_SYMBOL: &str = "cuda_sys_run_main";
