//! Pairs of expressions, one in C and one in Rust, that must have the same value.

use syn::{FnArg, ForeignItemFn, GenericArgument, PathArguments, ReturnType, Type};

use crate::c_side::CSide;
use crate::rust_side::{RustSide, text};

pub struct Fact {
    pub label: String,
    pub c: String,
    pub rust: String,
}

pub struct Facts<'a> {
    pub c: &'a CSide,
    pub list: Vec<Fact>,
}

impl Facts<'_> {
    pub fn data(&mut self, rust: &RustSide) {
        for (name, ty) in &rust.constants {
            let is_number =
                matches!(ty, Type::Ptr(_)) || text(ty).contains("ffi") || text(ty) == "usize";
            self.add(
                format!("value of {name}"),
                name,
                format!("{name}{}", if is_number { "" } else { ".0" }),
            );
        }
        for (name, ty) in &rust.typedefs {
            self.same_type(format!("type of {name}"), name, &self.c_type(ty));
        }
        for (name, integer) in &rust.enums {
            self.layout(name);
            self.same_type(
                format!("integer type of {name}"),
                &self.c.spell(name),
                &self.c_type(integer),
            );
        }
        for (name, fields) in &rust.records {
            if !name.contains("__bindgen_ty") && text(&fields[0].ident) != "_unused" {
                self.layout(name);
                self.fields(rust, name, name, &[]);
            }
        }
    }

    /// `module` is where Rust finds the function.
    pub fn function(&mut self, module: &str, function: &ForeignItemFn) {
        let name = text(&function.sig.ident);
        let inputs = function.sig.inputs.iter().map(|input| match input {
            FnArg::Typed(input) => &*input.ty,
            FnArg::Receiver(_) => unreachable!(),
        });
        let signature = self.c_function(inputs, &function.sig.output);
        self.same_type(
            format!("signature of {module}::{name}"),
            &format!("__typeof__({name})"),
            &signature,
        );
        self.add(
            format!("symbol of {module}::{name}"),
            &name,
            format!("{module}::{name} as *const ()"),
        );
        let is_deprecated =
            function.attrs.iter().any(|attribute| attribute.path().is_ident("deprecated"));
        let in_c = format!("__builtin_has_attribute({name}, deprecated)");
        self.add(format!("deprecation of {module}::{name}"), &in_c, is_deprecated.to_string());
    }

    fn layout(&mut self, name: &str) {
        let ty = self.c.spell(name);
        self.add(
            format!("size of {name}"),
            &format!("sizeof({ty})"),
            format!("size_of::<{name}>()"),
        );
        self.add(
            format!("alignment of {name}"),
            &format!("_Alignof({ty})"),
            format!("align_of::<{name}>()"),
        );
    }

    /// The fields of `record`, which lies at `path` in `outer`. Unnamed types are reached this way.
    fn fields(&mut self, rust: &RustSide, outer: &str, record: &str, path: &[String]) {
        let c_outer = self.c.spell(outer);
        for field in &rust.records[record] {
            let path = [path, &[text(&field.ident)]].concat();
            let label = format!("{outer}.{}", path.join("."));
            let named = path.iter().filter(|part| !part.starts_with("__bindgen_anon"));
            let c_path = named.map(|part| self.c.field(part)).collect::<Vec<_>>().join(".");
            let member = format!("(({c_outer} *)0)->{c_path}");
            let is_anonymous = text(&field.ident).starts_with("__bindgen_anon");
            if !is_anonymous {
                let offset = format!("offset_of!({outer}, {})", path.join("."));
                self.add(
                    format!("offset of {label}"),
                    &format!("offsetof({c_outer}, {c_path})"),
                    offset,
                );
            }
            let ty = text(&field.ty);
            if !ty.contains("__bindgen_ty") {
                self.same_type(
                    format!("type of {label}"),
                    &format!("__typeof__({member})"),
                    &self.c_type(&field.ty),
                );
                continue;
            }
            if !is_anonymous {
                self.add(
                    format!("size of {label}"),
                    &format!("sizeof({member})"),
                    format!("size_of::<{ty}>()"),
                );
            }
            self.fields(rust, outer, &ty, &path);
        }
    }

    fn add(&mut self, label: String, c: &str, rust: String) {
        self.list.push(Fact { label, c: c.to_owned(), rust });
    }

    fn same_type(&mut self, label: String, a: &str, b: &str) {
        self.add(label, &format!("__builtin_types_compatible_p({a}, {b})"), "1".to_owned());
    }

    fn c_function<'t>(
        &self,
        inputs: impl Iterator<Item = &'t Type>,
        output: &ReturnType,
    ) -> String {
        let inputs = inputs.map(|input| self.c_type(input)).collect::<Vec<_>>().join(", ");
        let output = match output {
            ReturnType::Default => "void".to_owned(),
            ReturnType::Type(_, ty) => self.c_type(ty),
        };
        format!("__typeof__({output} ({}))", if inputs.is_empty() { "void" } else { &inputs })
    }

    fn c_type(&self, ty: &Type) -> String {
        match ty {
            Type::Ptr(pointer) => {
                let qualifier = if text(&pointer.mutability) == "const" { "const" } else { "" };
                format!("__typeof__({} {qualifier} *)", self.c_type(&pointer.elem))
            }
            Type::Array(array) => {
                format!(
                    "__typeof__({} [{}])",
                    self.c_type(&array.elem),
                    text(&array.len).trim_end_matches("usize")
                )
            }
            Type::FnPtr(function) => {
                let function = self
                    .c_function(function.inputs.iter().map(|input| &input.ty), &function.output);
                format!("__typeof__({function} *)")
            }
            Type::Path(path) => {
                let last = path.path.segments.last().unwrap();
                if let PathArguments::AngleBracketed(option) = &last.arguments
                    && let GenericArgument::Type(function) = &option.args[0]
                {
                    return self.c_type(function);
                }
                match text(&last.ident).as_str() {
                    "c_longlong" => "long long".to_owned(),
                    "c_ulonglong" => "unsigned long long".to_owned(),
                    "usize" => "size_t".to_owned(),
                    "f32" => "float".to_owned(),
                    "f64" => "double".to_owned(),
                    "c_schar" => "signed char".to_owned(),
                    name if name.starts_with("c_u") => format!("unsigned {}", &name[3..]),
                    name if name.starts_with("c_") => name[2..].to_owned(),
                    name => self.c.spell(name),
                }
            }
            other => panic!("no C spelling for {}", text(other)),
        }
    }
}
