//! Has cargo link the libraries that are not ours, so that programs find them when they start.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::dynamic::{Dynamic, ElfReader};
use super::lazy::{self, DRIVER, LazyLibrary};
use super::needs::{Needs, Search, folder_of, is_of_stubs};
use super::{Target, rpath};
use crate::cargo;
use crate::error::{Error, Result};
use crate::libraries::{Link, Loadable};
use crate::model::LinkAttribute;
use crate::system::{self, file_name, symlink};

const RUNTIME: &str = "libcudart.so";

#[derive(Default)]
pub struct External {
    /// It has a link to each library. `cargo run` and `cargo test` put it on the loader's path, in a
    /// dependent crate too. A library's own folder would not always do: it may be a conda environment's.
    folder: PathBuf,
    pub libraries: Vec<LinkAttribute>,
    pub needs: Needs,
    /// NVIDIA's libraries, whose functions are looked up when they are called.
    lazy: Vec<LazyLibrary>,
    /// The shared libraries that need `libcudart.so`.
    users_of_runtime: Vec<PathBuf>,
}

impl External {
    /// `functions` are the symbols of the driver API that may be used. `optional` are the names of
    /// the libraries that a program may start without.
    pub fn new(
        target: &Target,
        links: &[Link],
        functions: &BTreeSet<&str>,
        optional: &[&str],
    ) -> Result<Self> {
        let folder = target.scratch.join("shared");
        system::empty_folder(&folder)?;
        let mut new = Self { folder, ..Self::default() };
        let (is_msvc, mut search) = (target.nvcc.host.is_msvc, None);
        for link in links {
            let loadable = link.loadable().filter(|_| lazy::is_supported(target));
            let is_optional = loadable.is_some_and(|it| optional.contains(&it.name));
            let library = match link {
                Link::Nothing => continue,
                Link::Name(name) => LinkAttribute::Shared(name.clone()),
                Link::Driver if is_msvc => import_library(&target.toolkit.lib_dir.join("cuda.lib")),
                Link::File(file) | Link::Archive(file) if is_msvc => import_library(file),
                Link::Archive(file) => new.archive(target, file)?,
                Link::Driver => {
                    new.lazy
                        .extend(loadable.map(|it| LazyLibrary::driver(it, functions, is_optional)));
                    if is_optional {
                        continue;
                    }
                    new.driver_stub(target, functions)?
                }
                Link::File(file) => {
                    let search = match &search {
                        Some(search) => search,
                        None => search.insert(search_among(links, target)?),
                    };
                    match new.shared_file(target, file, search, loadable, is_optional)? {
                        Some(library) => library,
                        None => continue,
                    }
                }
            };
            new.libraries.push(library);
        }
        lazy::link(target, &new.lazy, &new.folder, &mut new.libraries)?;
        new.link_unreachable(target)?;
        new.needs.add_what_they_may_open(target.toolkit);
        for (name, file) in &new.needs.files {
            symlink(file, &new.folder.join(name))?;
        }
        new.offer_own_folders(target)?;
        rpath::write(target, &new.needs)?;
        Ok(new)
    }

    /// Comes after our own archive's lines, since GNU's linker takes from a library only what the
    /// files before it use.
    pub fn tell_cargo(&self) {
        if !self.libraries.is_empty() {
            cargo::tell("rustc-link-search", format!("native={}", self.folder.display()));
        }
        for library in &self.libraries {
            match library {
                LinkAttribute::Archive { name, .. } => {
                    cargo::tell("rustc-link-lib", format!("static={name}"))
                }
                LinkAttribute::Shared(name) => {
                    cargo::tell("rustc-link-lib", format!("dylib={name}"))
                }
                LinkAttribute::CppRuntime { .. } => {}
            }
        }
    }

    /// A library that is loaded through a link to its file takes the link's folder for `$ORIGIN`, and
    /// misses the plug-ins and data beside it. So `cargo run` also gets links to whole folders.
    fn offer_own_folders(&self, target: &Target) -> Result<()> {
        // Cargo sorts the loader's path, and both this name and `dependency` come before `self.folder`'s.
        let links = target.scratch.join("folders");
        system::empty_folder(&links)?;
        for (at, folder) in self.needs.harmless_folders().enumerate() {
            let link = links.join(at.to_string());
            symlink(folder, &link)?;
            // Unlike a `native` folder, this is not given to the linker, so it affects no crate's `-l`.
            cargo::tell("rustc-link-search", format!("dependency={}", link.display()));
        }
        Ok(())
    }

    /// Whether a library's kernels register with the same copy of cudart that Rust calls.
    pub fn shares_runtime(&self, target: &Target, link: &Link) -> bool {
        match link {
            Link::Archive(_) => true,
            Link::File(file) => {
                target.toolkit.is_runtime_shared && self.users_of_runtime.contains(file)
            }
            Link::Nothing | Link::Driver | Link::Name(_) => false,
        }
    }

    /// A name to link `file` by, which no other library on the linker's path has.
    fn unique_name(&self, target: &Target, file: &Path) -> String {
        let name = file_name(file);
        let stem =
            name.trim_start_matches("lib").split(|c: char| !c.is_ascii_alphanumeric()).next();
        format!("{}_{}_{}", stem.unwrap_or_default(), self.libraries.len(), target.suffix)
    }

    fn archive(&self, target: &Target, file: &Path) -> Result<LinkAttribute> {
        // Cargo does not link again for a new archive unless the build script runs again.
        system::watch(file);
        let name = self.unique_name(target, file);
        if is_thin(file) {
            let script = format!("INPUT(\"{}\")\n", system::shell_safe(file)?);
            system::write(&self.folder.join(format!("lib{name}.so")), &script)?;
            return Ok(LinkAttribute::Shared(name));
        }
        symlink(file, &self.folder.join(format!("lib{name}.a")))?;
        Ok(LinkAttribute::Archive { name, anchor: None })
    }

    /// Returns what to link for a shared library's file. For an optional one, that is nothing.
    fn shared_file(
        &mut self,
        target: &Target,
        file: &Path,
        search: &Search,
        loadable: Option<Loadable>,
        is_optional: bool,
    ) -> Result<Option<LinkAttribute>> {
        system::watch(file);
        let dynamic = search.reader.read(file)?;
        if let Some(library) = loadable {
            let found = LazyLibrary::of_file(library, file, dynamic.as_ref(), search)?;
            if is_optional {
                let needed = self.needs.add_optional(file, &dynamic.unwrap_or_default(), search)?;
                self.lazy.push(LazyLibrary { is_optional, needed, ..found });
                return Ok(None);
            }
            self.lazy.extend(found.if_genuine());
        }
        self.shared_object(target, file, dynamic, search).map(Some)
    }

    fn shared_object(
        &mut self,
        target: &Target,
        file: &Path,
        dynamic: Option<Dynamic>,
        search: &Search,
    ) -> Result<LinkAttribute> {
        let name = self.unique_name(target, file);
        let link = self.folder.join(format!("lib{name}.so"));
        match &dynamic {
            Some(dynamic) if dynamic.soname.is_none() => system::write(&link, &script_for(file)?)?,
            _ => symlink(file, &link)?,
        }
        if dynamic.iter().flat_map(|it| &it.needed).any(|name| name.starts_with(RUNTIME)) {
            self.users_of_runtime.push(file.to_owned());
        }
        if !is_of_stubs(folder_of(file)) {
            self.needs.add(file, &dynamic.unwrap_or_default(), search)?;
        }
        Ok(LinkAttribute::Shared(name))
    }

    /// GNU's linker wants to see what a library needs, and looks for it only where the loader would.
    fn link_unreachable(&mut self, target: &Target) -> Result<()> {
        // Shared cudart is not linked here: it would take the place of the static one that comes later.
        for needed in self.needs.unreachable.iter().filter(|name| !name.starts_with(RUNTIME)) {
            let name = self.unique_name(target, needed.as_ref());
            system::write(
                &self.folder.join(format!("lib{name}.so")),
                &script_for(needed.as_ref())?,
            )?;
            self.libraries.push(LinkAttribute::Shared(name));
        }
        Ok(())
    }

    /// The machine may have no driver, and the toolkit no stub. This one has the driver's soname but
    /// another file name, so the loader can never take it for the driver.
    fn driver_stub(&self, target: &Target, functions: &BTreeSet<&str>) -> Result<LinkAttribute> {
        let name = format!("driver_{}_stub", target.suffix);
        let source = self.folder.join("driver.s");
        let define =
            |symbol: &&str| format!(".globl {symbol}\n.type {symbol}, %function\n{symbol}: nop\n");
        system::write(
            &source,
            &(".text\n".to_owned() + &functions.iter().map(define).collect::<String>()),
        )?;
        let mut command = target.dialect.host_compiler();
        command.args([
            "-shared",
            "-nostdlib",
            &format!("-Wl,-soname,{DRIVER},-z,noexecstack"),
            "-o",
        ]);
        command.arg(self.folder.join(format!("lib{name}.so"))).arg(source);
        system::output(&mut command, super::HELP)?;
        Ok(LinkAttribute::Shared(name))
    }
}

fn search_among(links: &[Link], target: &Target) -> Result<Search> {
    let files =
        links.iter().filter_map(|it| if let Link::File(file) = it { Some(file) } else { None });
    let homes = files.map(|file| folder_of(file).to_owned());
    let folders = homes.chain([target.toolkit.lib_dir.clone()]).collect();
    Ok(Search { reader: ElfReader::new(target.dialect)?, folders })
}

/// A thin archive, as Meson makes, names its members by paths from its own folder. So the linker
/// must be given the file itself, and no link or copy.
fn is_thin(archive: &Path) -> bool {
    let mut start = [0; 8];
    let read = std::fs::File::open(archive).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && start == object::archive::THIN_MAGIC
}

/// Without a soname, a program asks for a library by the name that the linker found it by. This
/// script has the linker look for the file's own name.
fn script_for(file: &Path) -> Result<String> {
    let name = file_name(file);
    if name.chars().all(|c| c.is_ascii_alphanumeric() || "_-+.".contains(c)) {
        return Ok(format!("INPUT(-l:{name})\n"));
    }
    Err(Error::new(
        format!("{} has no soname, and the linker cannot search for its file name", file.display()),
        "use only letters, digits and `_-+.` in the file name, or link it with `-Wl,-soname,NAME`",
    ))
}

fn import_library(file: &Path) -> LinkAttribute {
    cargo::tell("rustc-link-search", format!("native={}", folder_of(file).display()));
    LinkAttribute::Shared(file.file_stem().unwrap_or_default().to_string_lossy().into_owned())
}
