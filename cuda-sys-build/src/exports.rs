//! The kernels and variables that `CUDA_SYS_KERNEL` and `CUDA_SYS_VARIABLE` export.
//!
//! Each leaves its C++ type in the object file as text (see `cuda_sys.cuh`). That text goes to
//! bindgen as a type alias, and the alias comes back as the Rust item's type.

use quote::{format_ident, quote};
use regex::bytes::Regex;
use syn::{GenericArgument, Item, PathArguments, Type};

use crate::error::{Error, Result};
use crate::nvcc::Object;

pub const ALIAS: &str = "cuda_sys_type_";

pub struct Export {
    name: String,
    is_kernel: bool,
    cpp_type: String,
}

pub fn find(objects: &[Object]) -> Vec<Export> {
    // GCC and Clang end the string with `>]`, MSVC with `> >(void)`.
    let pattern = r"(?-u)cuda_sys_export<[\w: ]*?cuda_sys_(kernel|variable)_(\w+), ?([ -~]+?)>(?:\]| ?>\(void\))\x00";
    let pattern = Regex::new(pattern).expect("valid");
    let mut exports = Vec::new();
    for found in objects.iter().flat_map(|object| pattern.captures_iter(&object.bytes)) {
        let [kind, name, cpp_type] =
            found.extract().1.map(|part| String::from_utf8_lossy(part).into_owned());
        exports.push(Export { name, is_kernel: kind == "kernel", cpp_type });
    }
    exports
}

impl Export {
    pub fn alias(&self) -> String {
        format!("using {ALIAS}{} = {};\n", self.name, self.cpp_type)
    }

    /// Takes this export's alias out of bindgen's `items`, and returns its declaration.
    pub fn declare(&self, items: &mut Vec<Item>) -> Result<String> {
        let Self { name, cpp_type, .. } = self;
        let refuse = |why: &str| {
            Error::new(
                format!("cannot export `{name}`, of type `{cpp_type}`"),
                format!("{why}; kernels need CUDA_SYS_KERNEL, and variables CUDA_SYS_VARIABLE"),
            )
        };
        syn::parse_str::<syn::Ident>(name)
            .map_err(|_| refuse("the name must not be a Rust keyword"))?;
        let is_alias = |item: &Item| matches!(item, Item::Type(alias) if alias.ident == format!("{ALIAS}{name}"));
        let Some(Item::Type(alias)) = items.iter().position(is_alias).map(|at| items.remove(at))
        else {
            return Err(refuse("each name can be exported once"));
        };

        let (ident, symbol) = (format_ident!("{name}"), format!("cuda_sys_address_{name}"));
        let item = match (self.is_kernel, &*alias.ty, function_pointer(&alias.ty)) {
            (true, _, Some(ty)) => quote! {
                /// A kernel, for `launch!` or `as *const c_void`. Calling it launches nothing.
                #[link_name = #symbol] pub safe static #ident: #ty;
            },
            (false, ty @ Type::Ptr(_), _) => quote! {
                /// The variable's address, for the `cuda*Symbol*` functions. Only that of a
                /// `__managed__` variable leads to its value, and it is null if CUDA cannot start.
                #[link_name = #symbol] pub safe fn #ident() -> #ty;
            },
            _ => return Err(refuse("that is not what this macro takes")),
        };
        Ok(quote!(unsafe extern "C" { #item }).to_string())
    }
}

/// The `fn` in bindgen's `Option<fn>`.
fn function_pointer(ty: &Type) -> Option<&Type> {
    let Type::Path(option) = ty else { return None };
    let PathArguments::AngleBracketed(generics) = &option.path.segments.last()?.arguments else {
        return None;
    };
    match generics.args.first()? {
        GenericArgument::Type(function @ Type::FnPtr(_)) => Some(function),
        _ => None,
    }
}
