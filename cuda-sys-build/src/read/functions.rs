//! Kernels and host functions.
//!
//! Rust names a kernel's own symbol, whose address CUDA knows. It calls a host function through
//! one that nvcc compiles, which takes records by pointer and so needs no C++ calling convention.

use clang_sys::*;

use super::clang::{Cursor, Type};
use super::types::{self, Ty};
use super::{Outcome, Reader, Scope, has_specifier, is_device_only, names};
use crate::model::{Form, Item, Kind, Mark, Rank, Reason};

pub const KERNEL: &str =
    "#[doc = \"A kernel, for `launch!` or `as *const c_void`. Calling it launches nothing.\"]";

pub struct Signature {
    pub parameters: Vec<Ty>,
    result: Option<Ty>,
    is_variadic: bool,
}

impl Signature {
    pub fn is_plain(&self) -> bool {
        self.parameters.iter().chain(&self.result).all(|ty| ty.traits.is_plain)
    }

    /// The function's type, with `suffix` after its parameters.
    pub fn cpp(&self, suffix: &str) -> String {
        let mut parameters: Vec<&str> = self.parameters.iter().map(|ty| ty.cpp.as_str()).collect();
        parameters.extend(self.is_variadic.then_some("..."));
        let result = self.result.as_ref().map_or("void", |ty| &ty.cpp);
        format!("::cuda_sys::_Id<{result}({}){suffix}>", parameters.join(", "))
    }

    /// The parameters, with these names, and the result.
    pub fn rust(&self, names: &[String]) -> String {
        let named = |(index, ty): (usize, &Ty)| {
            format!("{}: {}", names.get(index).map_or("_", String::as_str), ty.rust)
        };
        let mut parameters: Vec<String> = self.parameters.iter().enumerate().map(named).collect();
        parameters.extend(self.is_variadic.then(|| "...".to_owned()));
        format!("({}){}", parameters.join(", "), self.arrow())
    }

    fn arrow(&self) -> String {
        self.result.as_ref().map_or(String::new(), |ty| format!(" -> {}", ty.rust))
    }

    pub fn rust_pointer(&self) -> String {
        format!("unsafe extern \"C\" fn{}", self.rust(&[]))
    }

    /// The overload of `name` that has this signature.
    pub fn pick(&self, name: &str) -> String {
        format!("static_cast<{} *>(&::{name})", self.cpp(""))
    }

    pub fn check(&self, item: &mut Item, name: &str, ty: Type) {
        let claim = format!("that its type is `{}`", names::visible(&ty.canonical().spelling()));
        item.check(Form::Assert, claim, format!("sizeof({}) != 0", self.pick(name)));
    }

    pub fn declare(&self, item: &Item, doc: &str, symbol: &str, names: &[String]) -> String {
        let (symbol, name) = (Mark::Symbol(symbol), Mark::Name(&item.key));
        format!(
            "unsafe extern \"C\" {{ {doc} #[link_name = \"{symbol}\"] pub fn {name}{}; }}",
            self.rust(names)
        )
    }
}

pub fn parameter_names(parameters: &[Cursor]) -> Vec<String> {
    let name = |cursor: &Cursor| Some(cursor.name()).filter(|name| !name.is_empty());
    parameters
        .iter()
        .map(|cursor| name(cursor).map_or("_".to_owned(), |name| names::identifier(&name)))
        .collect()
}

impl<'u> Reader<'u> {
    pub(super) fn signature(
        &mut self,
        function: Type<'u>,
        parameters: &[Type<'u>],
    ) -> Outcome<Signature> {
        let incomplete = parameters
            .iter()
            .chain([&function.result()])
            .copied()
            .find(|ty| types::is_record(*ty) && ty.size().is_none());
        let parameters = parameters.iter().map(|ty| self.parameter(*ty)).collect::<Outcome<_>>()?;
        let result = Some(function.result()).filter(|ty| ty.canonical().kind() != CXType_Void);
        let result = result.map(|ty| self.translate(ty, None)).transpose()?;
        if let Some(ty) = incomplete {
            let cause = format!(
                "it takes or returns `{}`, which its file does not define",
                names::unqualified(ty)
            );
            return Err(Reason::new(cause, "include that type's header"));
        }
        Ok(Signature { parameters, result, is_variadic: function.is_variadic() })
    }

    pub(super) fn function(&mut self, cursor: Cursor<'u>, is_listed: bool) {
        let (name, label) = (cursor.name(), names::qualified(cursor));
        let is_operator = name
            .strip_prefix("operator")
            .is_some_and(|rest| !rest.is_empty() && !rest.starts_with(names::is_word));
        if is_operator
            || cursor.template().is_some()
            || cursor.availability() == CXAvailability_NotAvailable
        {
            return;
        }
        let symbol = if cursor.is_invalid() { String::new() } else { cursor.mangled() };
        let is_c = symbol == name;
        let is_main = label == "main";
        let is_internal = cursor.linkage() != CXLinkage_External;
        if !is_listed && !is_internal && (!is_c || is_main || self.request.headers.is_empty()) {
            return;
        }
        if is_device_only(cursor) {
            if is_listed {
                let help = "call it from a kernel, or make it `__host__ __device__`";
                self.explain(Kind::Value, cursor, Reason::new("it runs only on the device", help));
            }
            return;
        }

        let overload = cursor
            .ty()
            .canonical()
            .parameters()
            .iter()
            .map(|ty| ty.spelling())
            .collect::<Vec<_>>()
            .join(", ");
        let key = if is_c {
            format!("function {name}")
        } else {
            format!("function {label}({})", names::visible(&overload))
        };
        let known = self.index.get(&key).map(|&index| &mut self.reading.items[index]);
        if let Some(known) = known.filter(|known| known.is_wanted || !is_listed) {
            known.is_weak &= cursor.is_prototype();
            return;
        }
        if is_internal && !is_listed {
            return;
        }
        // A library defines them in headers that are not read, as NVTX does.
        if is_internal && cursor.is_prototype() && !self.request.is_library() {
            self.static_prototypes.push(key.clone());
        }
        let mut item = self.item(Kind::Value, &key, &label, cursor);
        (item.is_wanted, item.is_weak, item.symbol) = (is_listed, cursor.is_prototype(), symbol);
        if is_main {
            item.name = "c_main".to_owned();
        } else if !matches!(self.request.scope, Scope::Source)
            && (is_internal || cursor.is_inline())
            || !self.request.like_bindgen() && self.request.runtime_names.contains(&label)
        {
            item.rank = Rank::Later;
        }
        let outcome = self.fill_function(&mut item, cursor);
        if is_internal || cursor.is_inline() {
            // Two files may each have their own function of this name.
            item.identity += &item.place;
        }
        self.replace(item, outcome);
    }

    /// Using a static function that is never defined would have nvcc warn.
    pub(super) fn leave_out_undefined_functions(&mut self) {
        for key in std::mem::take(&mut self.static_prototypes) {
            let item = self.reading.items[self.index[&key]].clone();
            if item.is_weak {
                self.replace(
                    item,
                    Err(Reason::new("it is static, and its file does not define it", "define it")),
                );
            }
        }
    }

    fn fill_function(&mut self, item: &mut Item, cursor: Cursor<'u>) -> Outcome<()> {
        if cursor.is_invalid() {
            return Err(self.unreadable(cursor));
        }
        let parameters = cursor.parameters();
        let types: Vec<Type> = parameters.iter().map(|parameter| parameter.ty()).collect();
        let signature = self.signature(cursor.ty(), &types)?;
        let (label, names) = (item.label.clone(), parameter_names(&parameters));
        let is_kernel = has_specifier(cursor, "global");
        item.identity = format!("{is_kernel} {}", signature.cpp(""));
        if label == "main" {
            let code =
                format!("::cuda_sys::_Same<decltype(::main), {}>::_Value", signature.cpp(""));
            item.check(Form::Assert, "its parameters", code);
        } else {
            signature.check(item, &label, cursor.ty());
        }

        item.is_static_kernel = is_kernel && cursor.linkage() != CXLinkage_External;
        // A library's C functions throw nothing, and cost no more from Rust than from C.
        let is_direct = (signature.is_variadic
            || self.request.is_library() && item.symbol == cursor.name())
            && signature.is_plain()
            && cursor.linkage() == CXLinkage_External
            && !cursor.is_inline();
        if is_kernel || !item.is_wanted {
            item.rust = signature.declare(item, KERNEL, &item.symbol, &names);
        } else if is_direct {
            item.rust = signature.declare(item, "", &item.symbol, &names);
        } else if !signature.is_variadic {
            self.call_through_cpp(item, &signature, &types, cursor.ty().result(), &names)?;
        } else {
            return Err(Reason::new(
                "C++ cannot pass on its `...`, and Rust cannot call it directly",
                "call it from a C++ function with fixed parameters",
            ));
        }
        Ok(())
    }

    fn call_through_cpp(
        &mut self,
        item: &mut Item,
        signature: &Signature,
        types: &[Type],
        result: Type,
        names: &[String],
    ) -> Outcome<()> {
        let all = signature
            .parameters
            .iter()
            .zip(types)
            .chain(signature.result.iter().map(|ty| (ty, &result)));
        if let Some((_, ty)) =
            all.clone().find(|(ty, cpp)| types::is_record(**cpp) && !ty.traits.is_copy)
        {
            return Err(Reason::new(
                format!(
                    "it takes or returns `{}` by value, which only C++ can copy and destroy",
                    names::unqualified(*ty)
                ),
                "call it from a C++ function that takes plain data or pointers",
            ));
        }

        // Each part: the C++ parameter and argument, and the Rust parameter and argument.
        let mut parts: [Vec<String>; 4] = Default::default();
        for (index, (ty, cpp)) in signature.parameters.iter().zip(types).enumerate() {
            let name = format!("cuda_sys_{index}");
            let part = match types::is_record(*cpp) {
                true => [
                    format!("{} *{name}", ty.cpp),
                    format!("*{name}"),
                    format!("_: *mut {}", ty.rust),
                    format!("&raw mut __{index}"),
                ],
                false => [
                    format!("{} {name}", ty.cpp),
                    format!("static_cast<{}>({name})", ty.cpp),
                    format!("_: {}", ty.rust),
                    format!("__{index}"),
                ],
            };
            parts.iter_mut().zip(part).for_each(|(list, text)| list.push(text));
        }
        let symbol = self.symbol(&item.key);
        let mut code = String::new();
        let mut callee = signature.pick(&item.label);
        if item.label == "main" {
            // C++ may not call `main`. The symbol is renamed with all the others.
            callee = format!("{symbol}_main");
            code =
                format!("extern \"C\" int {callee}({}) __asm__(\"main\"); ", parts[0].join(", "));
        }
        let mut call = format!("{callee}({})", parts[1].join(", "));
        let (mut cpp_result, mut arrow) =
            (signature.result.as_ref().map_or("void", |ty| &ty.cpp), signature.arrow());
        let returns_record = types::is_record(result);
        if returns_record {
            call = format!("::new (cuda_sys_out) {cpp_result}({call})");
            (cpp_result, arrow) = ("void", String::new());
            for (list, text) in
                [(0, "void *cuda_sys_out"), (2, "_: *mut u8"), (3, "__out.as_mut_ptr().cast()")]
            {
                parts[list].push(text.to_owned());
            }
        } else {
            call = format!("return {call}");
        }
        let [cpp_parameters, _, rust_parameters, arguments] = parts.map(|list| list.join(", "));
        code += &format!(
            "extern \"C\" {cpp_result} {symbol}({cpp_parameters}) {{ CUDA_SYS_CALL_({:?}, {call}) }}",
            item.label
        );
        item.check(Form::Code, "that the host can call it", code);

        let doc = format!(
            "#[doc = \"Calls C++'s `{}`.\\n\\n# Safety\\n\\nThe arguments must be valid for that function.\"]",
            item.label
        );
        if !all.clone().any(|(_, cpp)| types::is_record(*cpp)) {
            item.rust = signature.declare(item, &doc, &symbol, names);
            return Ok(());
        }
        let mut body = format!("__call({arguments})");
        if let Some(ty) = signature.result.as_ref().filter(|_| returns_record) {
            body = format!(
                "let mut __out = ::core::mem::MaybeUninit::<{}>::zeroed(); {body}; __out.assume_init()",
                ty.rust
            );
        }
        let locals: Vec<String> = (0..types.len()).map(|index| format!("mut __{index}")).collect();
        item.rust = format!(
            "{doc} #[inline] pub unsafe extern \"C\" fn {}{} {{ unsafe extern \"C\" {{ #[link_name = \"{}\"] fn __call({rust_parameters}){arrow}; }} {body} }}",
            Mark::Name(&item.key),
            signature.rust(&locals),
            Mark::Symbol(&symbol)
        );
        Ok(())
    }
}
