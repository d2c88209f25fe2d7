//! Generates the Rust declarations of what nvcc compiled.

use std::path::PathBuf;

use bindgen::callbacks::{DeriveTrait, ImplementsTrait, ParseCallbacks};
use bindgen::{CodegenConfig, EnumVariation, Formatter};
use quote::ToTokens;
use syn::{ForeignItem, Item};

use crate::error::{self, Error, Result};
use crate::nvcc::Object;
use crate::{Build, exports};

/// The headers whose types come from `cuda_sys`, so that a user's `float4` is that crate's.
const RUNTIME_HEADERS: &str =
    r".*[/\\](cuda_runtime_api|(device|driver|library|surface|texture|vector)_types)\.h";

pub fn generate(
    build: &Build,
    name: &str,
    clang_args: &[String],
    objects: &[Object],
) -> Result<String> {
    let headers =
        build.headers.iter().map(|header| header.canonicalize().map_err(error::io(header)));
    let headers = headers.collect::<Result<Vec<PathBuf>>>()?;
    let exports = exports::find(objects);

    let mut lines = vec![link_attributes(build, name)];
    if !headers.is_empty() || !exports.is_empty() {
        let aliases: String = exports.iter().map(exports::Export::alias).collect();
        let mut items = translate(&headers, &aliases, clang_args)?;
        check_seen_by_nvcc(&headers, &items, objects)?;
        for export in &exports {
            lines.push(export.declare(&mut items)?);
        }
        lines.extend(items.iter().map(|item| item.to_token_stream().to_string()));
    }

    // Naming cuda_sys also makes rustc link it, and with it the runtime that the kernels need.
    let module = format!("__{}", name.replace('-', "_"));
    Ok(format!(
        "#[allow(nonstandard_style, unused, unsafe_op_in_unsafe_fn, improper_ctypes, clippy::all)]\n\
         mod {module} {{\nuse ::cuda_sys::*;\n{}\n}}\n\
         #[allow(unused_imports)]\npub use {module}::*;\n",
        lines.join("\n")
    ))
}

/// In a package with a library, cargo links a build script's output into that library alone. These
/// let a binary, test or example of the package include the declarations too.
fn link_attributes(build: &Build, name: &str) -> String {
    let mut attributes = format!("#[link(name = {name:?}, kind = \"static\")]");
    if build.relocatable_device_code {
        attributes += "#[link(name = \"cudadevrt\", kind = \"static\")]";
    }
    let cpp = std::env::var("CXXSTDLIB").unwrap_or("stdc++".to_owned());
    if !cpp.is_empty() {
        attributes += &format!("#[cfg_attr(target_os = \"linux\", link(name = {cpp:?}))]");
    }
    attributes + "unsafe extern \"C\" {}"
}

fn translate(headers: &[PathBuf], aliases: &str, clang_args: &[String]) -> Result<Vec<Item>> {
    let mut builder = bindgen::Builder::default()
        .clang_args(["-x", "c++", "-w", "-include", "cuda_runtime.h"])
        // The one kernel attribute that the headers define only for nvcc.
        .clang_arg("-D__launch_bounds__(...)=")
        .clang_args(clang_args)
        .header_contents("exports.hpp", aliases)
        .allowlist_type(format!("{}.*", exports::ALIAS))
        .blocklist_file(RUNTIME_HEADERS)
        .parse_callbacks(Box::new(RuntimeTypes))
        .with_codegen_config(CodegenConfig::FUNCTIONS | CodegenConfig::TYPES | CodegenConfig::VARS)
        // Global constants would let two `enum class`es clash, or one's `None` hide Rust's.
        .default_enum_style(EnumVariation::NewType { is_bitfield: true, is_global: false })
        .constified_enum("_bindgen_ty_.*")
        .derive_default(true)
        .generate_comments(false)
        .use_core()
        .formatter(Formatter::None);
    // A header may have no include guard, so one that another includes should not be listed too.
    for header in headers.iter().map(|header| header.display().to_string()) {
        builder = builder.allowlist_file(regex::escape(&header)).clang_args(["-include", &header]);
    }
    let bindings = builder.generate().map_err(|error| {
        Error::new(
            format!("cannot declare the kernels to Rust: {error}"),
            "a file given to `header` must be valid host C++ (put device code under \
             `#ifdef __CUDACC__`), and must define every type that an exported kernel or variable uses",
        )
    })?;
    let mut items =
        syn::parse_file(&bindings.to_string()).expect("bindgen writes valid Rust").items;
    // A device variable's host symbol is private or holds no value: CUDA_SYS_VARIABLE is the way.
    items.retain(|item| !matches!(item, Item::ForeignMod(block) if matches!(block.items[..], [ForeignItem::Static(_)])));
    Ok(items)
}

/// A declaration is only as good as nvcc's check of it against the definition.
fn check_seen_by_nvcc(headers: &[PathBuf], items: &[Item], objects: &[Object]) -> Result<()> {
    let help =
        "include the header in the `.cu` file, so that nvcc checks the declarations that Rust uses";
    if let Some(header) =
        headers.iter().find(|h| !objects.iter().any(|object| object.includes.contains(h)))
    {
        return Err(Error::new(format!("no `.cu` file includes {}", header.display()), help));
    }
    for object in
        objects.iter().filter(|object| !headers.iter().any(|h| object.includes.contains(h)))
    {
        let symbols = String::from_utf8_lossy(&object.bytes);
        for item in items {
            if let Item::ForeignMod(block) = item
                && let [ForeignItem::Fn(function)] = &block.items[..]
                && let name = function.sig.ident.to_string()
                && symbols.contains(&format!("__device_stub__Z{}{name}", name.len()))
            {
                let source = object.source.display();
                return Err(Error::new(
                    format!("{source} defines `{name}` without including its header"),
                    help,
                ));
            }
        }
    }
    Ok(())
}

#[derive(Debug)]
struct RuntimeTypes;

impl ParseCallbacks for RuntimeTypes {
    fn blocklisted_type_implements_trait(
        &self,
        _name: &str,
        which: DeriveTrait,
    ) -> Option<ImplementsTrait> {
        Some(match which {
            DeriveTrait::Copy | DeriveTrait::Debug => ImplementsTrait::Yes,
            // bindgen then zeroes the struct, which also serves for handles and `dim3`.
            _ => ImplementsTrait::No,
        })
    }
}
