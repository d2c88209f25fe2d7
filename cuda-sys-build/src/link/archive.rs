//! The device link, the archive, and what tells rustc to link it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{HELP, Object, symbols};
use crate::compile::{Dialect, cc_error, diagnostics};
use crate::error::{self, Result};
use crate::pipeline::Library;
use crate::stamp::{Stamp, version_of};
use crate::system::{self, digest, from_cargo};

/// Links relocatable device code. Returns the objects that this adds, and nvcc's warnings.
pub fn device_link(
    library: &Library,
    dialect: &Dialect,
    objects: &[PathBuf],
) -> Result<(Vec<Object>, Vec<String>)> {
    let folder = library.scratch.join("device");
    let runtime = if library.nvcc.host.is_msvc { "cudadevrt.lib" } else { "libcudadevrt.a" };
    let original = library.toolkit.lib_dir.join(runtime);
    let (linked, stamp_path) = (folder.join("linked.o"), folder.join("stamp"));
    let versions: Vec<String> =
        objects.iter().chain([&original]).map(|path| version_of(path)).collect();
    let key = digest((&dialect.key, objects, versions));

    let mut stamp = Stamp::load(&stamp_path);
    if !stamp.is_fresh(&key) || !stamp.list("object").iter().all(|path| Path::new(path).exists()) {
        system::create_folder(&folder)?;
        Stamp::default().save(&stamp_path)?;
        // A copy keeps the toolkit's folder off the linker's path, as in cuda-sys.
        fs::write(folder.join(runtime), fs::read(&original).map_err(error::io(&original))?)
            .map_err(error::io(&folder))?;
        let (is_ok, output) = library.nvcc.link_device_code(objects, &folder, &linked)?;
        if !is_ok {
            return Err(diagnostics::failure(
                "link the device code",
                &output,
                library.toolkit,
                None,
            ));
        }
        stamp = Stamp::new(&key);
        stamp.add(
            "warning",
            diagnostics::split(&output, &linked).into_iter().map(|message| message.text),
        );
        stamp.add("object", [linked.display().to_string()]);
        // The device runtime registers itself with one device link, so each library needs its own.
        if let Some(ar) = dialect.binutils.get(2) {
            let [log, _] =
                system::output(Command::new(ar).args(["xv", runtime]).current_dir(&folder), HELP)?;
            let members = log.lines().filter_map(|line| line.strip_prefix("x - "));
            stamp.add("object", members.map(|member| folder.join(member).display().to_string()));
        }
        stamp.save(&stamp_path)?;
    }
    if library.nvcc.host.is_msvc {
        println!("cargo::rustc-link-search=native={}", folder.display());
        println!("cargo::rustc-link-lib=static=cudadevrt");
    }
    let object = |path: String| {
        let (tag, path) = (digest(Path::new(&path).file_name()), PathBuf::from(path));
        Ok(Object { symbols: symbols(&path, dialect)?, exported: Default::default(), path, tag })
    };
    Ok((
        stamp.list("object").into_iter().map(object).collect::<Result<_>>()?,
        stamp.list("warning"),
    ))
}

/// Makes and links the library. Returns `#[link]` attributes for it: in a package with a library
/// target, cargo links a build script's output into that alone, and a binary or test may want it too.
pub fn archive(library: &Library, objects: Vec<PathBuf>) -> Result<String> {
    // Another crate's library of the same name may come first on the linker's path.
    let unique = format!("{}_{}", library.name, library.suffix);
    // `cpp` links the C++ runtime, which nvcc's launch stubs need.
    cc::Build::new().cpp(true).objects(objects).try_compile(&unique).map_err(cc_error)?;
    let file = |name: &str| library.out.join(format!("lib{name}.a"));
    let _ = fs::remove_file(file(library.name));
    fs::hard_link(file(&unique), file(library.name)).map_err(error::io(&library.out))?;

    let mut attributes = format!("#[link(name = {unique:?}, kind = \"static\")]");
    let chosen = cc_variable("CXXSTDLIB").unwrap_or("stdc++".to_owned());
    let (kind, cpp) = chosen.rsplit_once('=').unwrap_or(("", &chosen));
    let is_static = kind.starts_with("static")
        || cc_variable("CXXSTDLIB_STATIC")
            .is_some_and(|value| !["", "0", "no", "false"].contains(&&*value));
    // rustc refuses two requests for one name with modifiers, so the archive goes by its file name.
    let link = match is_static {
        true => {
            format!("name = \"lib{cpp}.a\", kind = \"static\", modifiers = \"-bundle,+verbatim\"")
        }
        false => format!("name = {cpp:?}"),
    };
    if !cpp.is_empty() {
        attributes += &format!(" #[cfg_attr(target_os = \"linux\", link({link}))]");
    }
    Ok(attributes)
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
