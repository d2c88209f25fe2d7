//! Runs bindgen on `cuda_runtime.h`, once for each default stream.

use std::thread;

use bindgen::callbacks::{MacroParsingBehavior, ParseCallbacks};
use bindgen::{BindgenError, Builder, EnumVariation, Formatter};
use syn::Item;

use crate::error::{Error, Result};
use crate::headers::Headers;
use crate::macros;
use crate::toolkit::Toolkit;

/// Returns the whole API, and the functions that only a per-thread default stream brings.
pub fn translate(toolkit: &Toolkit, headers: &Headers) -> Result<(Vec<Item>, Vec<Item>)> {
    // libclang is loaded here, because bindgen panics if it cannot load it.
    clang_sys::load().map_err(|cause| {
        Error::new(
            format!("cannot load libclang, which reads the CUDA headers: {cause}"),
            "install it (`libclang-dev` on Debian and Ubuntu, `clang-devel` on Fedora), \
             or set LIBCLANG_PATH to the folder that holds it",
        )
    })?;
    let libclang = clang_sys::get_library();
    let source = format!("#include <cuda_runtime.h>\n{}", macros::probes(headers));

    let (legacy, per_thread) = thread::scope(|scope| {
        let per_thread = scope.spawn(|| {
            clang_sys::set_library(libclang);
            generate(
                builder(toolkit, &source)
                    .clang_arg("-DCUDA_API_PER_THREAD_DEFAULT_STREAM")
                    .allowlist_function("cuda.*_pt(ds|sz)")
                    .allowlist_recursively(false),
            )
        });
        // Files are chosen by name, since on Debian they share /usr/include with everything else.
        let files: Vec<String> = headers.files.iter().map(|name| regex::escape(name)).collect();
        let legacy = generate(
            builder(toolkit, &source)
                .allowlist_file(format!(r".*[/\\]({})", files.join("|")))
                .parse_callbacks(Box::new(
                    bindgen::CargoCallbacks::new().rerun_on_header_files(false),
                )),
        );
        (legacy, per_thread.join().expect("bindgen panicked"))
    });
    Ok((parse(&legacy?), parse(&per_thread?)))
}

fn builder(toolkit: &Toolkit, source: &str) -> Builder {
    Builder::default()
        .header_contents("cuda-sys.h", source)
        .clang_args(toolkit.include.iter().map(|dir| format!("-I{}", dir.display())))
        .clang_args(["-fretain-comments-from-system-headers", "-w"])
        .allowlist_var(format!("{}.*", macros::PROBE))
        .parse_callbacks(Box::new(NoMacros))
        .default_enum_style(EnumVariation::NewType { is_bitfield: false, is_global: true })
        .prepend_enum_name(false)
        .impl_debug(true)
        .use_core()
        // These would compare libclang with itself; `tests/proof` asks a C compiler.
        .layout_tests(false)
        .formatter(Formatter::None)
}

fn generate(builder: Builder) -> Result<String> {
    builder.generate().map(|bindings| bindings.to_string()).map_err(|error| {
        let help = match &error {
            BindgenError::ClangDiagnostic(text) if text.contains("file not found") => {
                "if that is a C header, install libc's and clang's (`libc6-dev` and \
                 `libclang-dev` on Debian and Ubuntu), or name their folder with \
                 BINDGEN_EXTRA_CLANG_ARGS=-I<folder>; if it is CUDA's, reinstall the toolkit"
            }
            _ => "check BINDGEN_EXTRA_CLANG_ARGS, or set LIBCLANG_PATH to a newer libclang",
        };
        Error::new(format!("cannot read cuda_runtime.h: {}", error.to_string().trim_end()), help)
    })
}

fn parse(code: &str) -> Vec<Item> {
    syn::parse_file(code).expect("bindgen writes valid Rust").items
}

/// Turns bindgen's own translation of macros off. `macros` does it instead.
#[derive(Debug)]
struct NoMacros;

impl ParseCallbacks for NoMacros {
    fn will_parse_macro(&self, _name: &str) -> MacroParsingBehavior {
        MacroParsingBehavior::Ignore
    }
}
