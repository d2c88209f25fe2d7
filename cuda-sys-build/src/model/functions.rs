//! What has an address: kernels, host functions and variables.

use std::collections::BTreeMap;

use nanoserde::{DeBin, SerBin};

use super::{Constant, Signature, Type};

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Function {
    pub signature: Signature,
    /// A parameter without a name has an empty one.
    pub parameter_names: Vec<String>,
    pub symbol: String,
    /// It is `extern "C"`.
    pub is_c: bool,
    /// For a function that several files may each define.
    pub body: Option<Body>,
    /// Chosen by `resolve`, for a host function.
    pub call: Call,
}

impl Function {
    /// For a host function: whether Rust must first turn its records into pointers.
    pub fn has_rust_body(&self) -> bool {
        self.call == Call::ThroughCpp && self.signature.passes_records()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, SerBin, DeBin)]
pub enum Call {
    /// Rust calls a function that nvcc compiles. That one takes records by pointer, so Rust needs
    /// no C++ calling convention, and it reports an exception.
    #[default]
    ThroughCpp,
    /// Rust calls the function's own symbol.
    Direct,
}

/// Enough of a function's body to tell whether two files' copies do the same.
#[derive(Clone, Debug, Default, PartialEq, SerBin, DeBin)]
pub struct Body {
    /// Stands for its text.
    pub text: u64,
    /// The same for each macro, and each of the file's own declarations, that it names.
    pub uses: BTreeMap<String, u64>,
    /// A variable that it uses, and of which each file has its own.
    pub own_variable: Option<String>,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Variable {
    pub ty: Type,
    /// `None` if each file has its own variable.
    pub symbol: Option<String>,
    pub is_on_device: bool,
    /// For `const char *name = "text"`, which can change: the text that it starts with.
    pub first_text: Option<Constant>,
}

/// What a `CUDA_SYS_KERNEL` or `CUDA_SYS_VARIABLE` line exports.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Export {
    /// A pointer to the kernel or the variable.
    pub ty: Type,
    /// The typedef of that type, and the symbol, which the macro defines.
    pub typedef: String,
    pub symbol: String,
}

/// The function behind `run_c_main`. `link/support/main.cpp` defines it.
pub const RUNNER_SYMBOL: &str = "cuda_sys_run_main";
