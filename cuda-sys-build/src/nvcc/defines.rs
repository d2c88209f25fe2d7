//! `Build::define`, as arguments for nvcc.

use std::path::Path;

use super::host::Host;
use crate::error::{Error, Result};
use crate::settings::Define;
use crate::system::{self, digest, shell_safe};

/// nvcc splits a `-D` at commas and hands it to a shell. A macro that this could change goes into a
/// file in `scratch`, which the preprocessor reads before any header.
pub fn arguments(defines: &[Define], host: &Host, scratch: &Path) -> Result<Vec<String>> {
    let (mut args, mut text) = (Vec::new(), String::new());
    for define @ Define { name, value } in defines {
        check(define)?;
        let is_harmless = |c: char| c.is_ascii_alphanumeric() || "_ .:+-*/%()<>=".contains(c);
        if name.chars().chain(value.chars()).all(is_harmless) {
            args.push(format!("-D{name}={value}"));
        } else {
            text += &define.directive();
        }
    }
    if !text.is_empty() {
        // The host compiler gets this again for code that has been preprocessed, but gets no `-D`.
        let text = format!("#if defined(__CUDACC__) || !defined(__CUDA_ARCH__)\n{text}#endif\n");
        let file = scratch.join(format!("defines_{}.h", digest(&text)));
        system::write(&file, &text)?;
        let flag = if host.is_msvc { "-FI" } else { "-imacros" };
        args.extend(for_host(&format!("{flag}{}", file.display()))?);
    }
    Ok(args)
}

/// The arguments that have nvcc pass one flag to the host compiler, commas and all.
pub fn for_host(flag: &str) -> Result<[String; 2]> {
    Ok(["-Xcompiler".to_owned(), format!("\"{}\"", shell_safe(flag.as_ref())?)])
}

fn check(Define { name, value }: &Define) -> Result<()> {
    let is_name = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_alphanumeric() || "_(),.".contains(c));
    if is_name && !value.contains(['\n', '\r']) && !value.trim_end().ends_with('\\') {
        return Ok(());
    }
    Err(Error::new(
        format!("cannot define {name:?} as {value:?}"),
        "give `define` a macro's name and a one-line value, as in `define(\"TILE\", \"16\")`",
    ))
}
