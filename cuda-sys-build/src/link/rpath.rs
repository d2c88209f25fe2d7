//! The folders that are written into a program, for the loader to search.

use std::path::PathBuf;
use std::sync::Mutex;

use super::Target;
use super::needs::Needs;
use crate::cargo;
use crate::error::{Error, Result};
use crate::system;

const VARIABLE: &str = "CUDA_SYS_RPATH";

/// Has cargo write the folders into this package's programs, and offers the same to its dependants.
pub fn write(target: &Target, needs: &Needs) -> Result<()> {
    cargo::tell("rerun-if-env-changed", VARIABLE);
    let folders = match std::env::var_os(VARIABLE) {
        _ if target.nvcc.host.is_msvc => Vec::new(),
        Some(value) => chosen(&value.to_string_lossy())?,
        None => {
            system::warn(&needs.missed_by_loader());
            needs.folders.iter().map(|folder| folder.display().to_string()).collect()
        }
    };
    let arguments = arguments(&folders, needs);
    arguments.iter().for_each(|argument| cargo::tell("rustc-link-arg", argument));
    publish(target, &arguments)
}

/// The folders that the variable lists.
fn chosen(value: &str) -> Result<Vec<String>> {
    let value = value.trim().trim_matches(['"', '\'']);
    if value.eq_ignore_ascii_case("none") {
        return Ok(Vec::new());
    }
    let is_folder = |text: &&str| {
        // A shell makes these of `$ORIGIN/lib`, `$ORIGIN/lib64` and `$ORIGIN/../lib`.
        let is_top = !text.trim_matches('/').contains('/');
        let has_lost_origin = is_top && text.starts_with("/lib") || text.starts_with("/../");
        let has_start = ["/", "$ORIGIN", "${ORIGIN}"].iter().any(|start| text.starts_with(start));
        has_start && !has_lost_origin && !text.contains(char::is_control)
    };
    let folders = value.split(':').map(str::trim).filter(|text| !text.is_empty());
    // An empty value is what a shell makes of `$ORIGIN` alone.
    match folders.clone().find(|text| !is_folder(text)).or(value.is_empty().then_some(value)) {
        None => Ok(folders.map(str::to_owned).collect()),
        Some(wrong) => Err(Error::new(
            format!("{VARIABLE} has {wrong:?}, which is no folder for a program's libraries"),
            "set it to `none`, or to folders that start with `/` or `$ORIGIN`, with `:` between them. \
             A shell needs single quotes, as in CUDA_SYS_RPATH='$ORIGIN/lib'",
        )),
    }
}

fn arguments(folders: &[String], needs: &Needs) -> Vec<String> {
    if folders.is_empty() {
        // GNU's linker must still see what the libraries need. This writes nothing into the program.
        let shown = |folder: &PathBuf| {
            ["-Xlinker", "-rpath-link", "-Xlinker", &folder.to_string_lossy()].map(str::to_owned)
        };
        return needs.folders.iter().flat_map(shown).collect();
    }
    // The loader searches a RUNPATH, the new tag, after LD_LIBRARY_PATH. `-Wl` would split at commas.
    let path = ["-Wl,--enable-new-dtags", "-Xlinker", "-rpath", "-Xlinker", &folders.join(":")];
    let mut arguments = Vec::from(path.map(str::to_owned));
    // A RUNPATH serves only what the program itself needs, so it is made to need these.
    for name in &needs.unreachable {
        let link = ["-Wl,--push-state,--no-as-needed", &format!("-l:{name}"), "-Wl,--pop-state"];
        arguments.extend(link.map(str::to_owned));
    }
    arguments
}

/// Cargo gives no linker argument to a dependant, but if this package has `links = "name"`, it gives
/// its build script `DEP_NAME_LINK_ARG`. That names a file with the arguments of all our `Build`s.
fn publish(target: &Target, arguments: &[String]) -> Result<()> {
    static TEXT: Mutex<String> = Mutex::new(String::new());
    let mut text = TEXT.lock().expect("nothing panics while holding it");
    for argument in arguments {
        *text += &format!("\"{}\"\n", argument.replace('\\', "\\\\").replace('"', "\\\""));
    }
    let file = target.out.join("cuda_sys.link_args");
    cargo::tell("metadata", format!("link_arg=@{}", file.display()));
    system::write(&file, &text)
}

#[test]
fn the_variable_lists_folders_or_is_refused() {
    assert_eq!(chosen(" '$ORIGIN/lib: /opt/my lib:' ").unwrap(), ["$ORIGIN/lib", "/opt/my lib"]);
    assert!(chosen("None").unwrap().is_empty());
    for wrong in ["off", "lib", "", "/lib", "/lib64", "/libs/", "/../lib", "$ORIGIN:none", "/a\n/b"]
    {
        assert!(chosen(wrong).unwrap_err().to_string().contains("single quotes"), "{wrong}");
    }
}
