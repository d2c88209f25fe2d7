//! Templates that Rust's generics may be able to follow, and the instances of function templates.

use nanoserde::{DeBin, SerBin};

use super::{Docs, Function, Id, Reason, Type};

/// A class template that is only a list of fields.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct ClassTemplate {
    /// The names of the parameters that its fields use. All are types.
    pub parameters: Vec<String>,
    pub fields: Vec<TemplateField>,
}

impl ClassTemplate {
    /// Why the template of this name is no generic struct.
    pub fn mismatch(name: &str) -> Reason {
        let flat = name.replace("::", "_");
        Reason::new(
            "it is a template that Rust's generics do not match",
            format!(
                "use a typedef of an instance, or the instance's own name: `{name}<float, 4>` is `{flat}_float_4`"
            ),
        )
    }
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct TemplateField {
    pub name: String,
    pub ty: Type,
    pub docs: Docs,
}

/// A template of kernels or of host functions.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct FunctionTemplate {
    pub generics: Vec<TemplateParameter>,
    pub parameters: Vec<FunctionParameter>,
    /// `None` if Rust cannot derive it from the template's arguments, so each instance states it.
    pub result: Option<Type>,
    /// A call of `Build::instance` names it.
    pub is_requested: bool,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct TemplateParameter {
    /// Empty if it has none.
    pub name: String,
    /// The type of a parameter that is a number. `None` for one that is a type.
    pub constant: Option<Type>,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct FunctionParameter {
    pub name: String,
    /// `None` if Rust cannot derive it from the template's arguments, so each instance states it.
    pub ty: Option<Type>,
}

impl FunctionTemplate {
    pub fn types(&self) -> Vec<&Type> {
        self.parameters.iter().flat_map(|parameter| &parameter.ty).chain(&self.result).collect()
    }
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Instance {
    pub function: Function,
    pub template: Id,
    pub template_name: String,
    /// Each argument as a word for the instance's plain name, such as the `float` of
    /// `reduce_float`. It is `None` if an argument has no such word.
    pub words: Option<Vec<String>>,
    /// The template's arguments, or `None` if Rust's generics cannot spell one of them.
    pub arguments: Option<Vec<Argument>>,
    /// Each of nvcc's passes has given it a symbol that names just these parameter types. That
    /// confirms its signature as a check would.
    pub is_confirmed_by_symbol: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, SerBin, DeBin)]
pub enum Argument {
    Type(Type),
    Integer(i128),
}

impl Argument {
    pub fn ty(&self) -> Option<&Type> {
        if let Self::Type(ty) = self { Some(ty) } else { None }
    }
}

/// A function template's instance in an object file.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, SerBin, DeBin)]
pub struct InstanceSymbol {
    /// As in `ns::reduce`.
    pub template: String,
    /// As in `<float, 256>`. `None` if the symbol could not be read that far.
    pub arguments: Option<String>,
    /// As in `(float*, int)`, likewise.
    pub parameters: Option<String>,
    pub symbol: String,
    /// Each device pass was seen to have made a kernel with this symbol.
    pub is_in_each_device_pass: bool,
}
