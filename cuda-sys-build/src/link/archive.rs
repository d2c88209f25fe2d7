//! The archive, and the C++ library that goes with it.

use std::path::PathBuf;

use super::{Symbol, Target};
use crate::cargo;
use crate::error::Result;
use crate::model::LinkAttribute;
use crate::nvcc::cc_error;
use crate::system::{self, from_cargo};

/// The name of the object that has the user's files. Only the linker can tell that a function has no
/// body anywhere, and its error quotes this name.
const COMBINED: &str =
    "your files; if a function's body is in Rust, add .ported(\"its_name\") in build.rs.o";

/// Links objects into one. From an archive, the linker would take only those that something uses,
/// in the order of their uses, and would let a weak definition stand in for a later strong one.
pub fn combine(target: &Target, mut objects: Vec<PathBuf>) -> Result<PathBuf> {
    if objects.len() == 1 {
        return Ok(objects.remove(0));
    }
    let combined = target.scratch.join(COMBINED);
    let mut command = target.dialect.host_compiler();
    // Two files' sections of one name stay apart, so that either can be dropped if it is unused.
    command.args(["-r", "-nostdlib", "-Wl,--unique", "-o"]).arg(&combined).args(objects);
    system::output(&mut command, super::HELP)?;
    Ok(combined)
}

/// Makes the library and has cargo link it. Returns the name that it is linked by.
pub fn archive(target: &Target, objects: Vec<PathBuf>) -> Result<String> {
    // Another crate's library of the same name may come first on the linker's path.
    let unique = format!("{}_{}", target.name, target.suffix);
    // cc speaks to cargo at once. It also links the C++ runtime, which nvcc's launch stubs need.
    cargo::print_all();
    cargo::watch_compiler(&target.nvcc.host.cc);
    target
        .nvcc
        .host
        .cc
        .clone()
        .cargo_metadata(true)
        .objects(objects)
        .try_compile(&unique)
        .map_err(cc_error)?;
    Ok(unique)
}

/// Does for the user's symbols what `-rdynamic` does. That flag would also keep our generated code,
/// which may call functions that nothing defines.
pub fn export(target: &Target, symbols: &[&Symbol]) -> Result<()> {
    let own = symbols.iter().filter(|symbol| !symbol.name.contains("cuda_sys_"));
    let names: String = own.map(|symbol| format!("\"{}\";\n", symbol.name)).collect();
    let list = target.scratch.join("exported");
    if !names.is_empty() {
        system::write(&list, &format!("{{\n{names}}};\n"))?;
        cargo::tell("rustc-link-arg", "-Xlinker");
        cargo::tell("rustc-link-arg", format!("--dynamic-list={}", list.display()));
    }
    Ok(())
}

/// The C++ library that cc has cargo link on Linux, if any.
pub fn cpp_runtime() -> Option<LinkAttribute> {
    let chosen = cc_variable("CXXSTDLIB").unwrap_or("stdc++".to_owned());
    let (kind, name) = chosen.rsplit_once('=').unwrap_or(("", &chosen));
    let is_on = |value: String| !["", "0", "no", "false"].contains(&&*value);
    let is_static =
        kind.starts_with("static") || cc_variable("CXXSTDLIB_STATIC").is_some_and(is_on);
    (!name.is_empty()).then(|| LinkAttribute::CppRuntime { name: name.to_owned(), is_static })
}

/// A variable in any of the forms that cc accepts.
fn cc_variable(name: &str) -> Option<String> {
    let target = from_cargo("TARGET");
    let side = if target == from_cargo("HOST") { "HOST" } else { "TARGET" };
    let names = [
        format!("{name}_{target}"),
        format!("{name}_{}", target.replace(['-', '.'], "_")),
        format!("{side}_{name}"),
        name.to_owned(),
    ];
    names.iter().find_map(|name| std::env::var(name).ok())
}
