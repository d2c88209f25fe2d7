//! Finds the libraries that are given by name: to `other_library`, or as `-l` flags.

use std::path::{Path, PathBuf};

use super::Target;
use crate::cargo;
use crate::error::Result;
use crate::libraries::{self, Binding, Link};
use crate::nvcc::LinkPlan;
use crate::system;

pub struct Finder<'a> {
    target: &'a Target<'a>,
    plans: &'a [&'a LinkPlan],
    /// Those of `-L`.
    folders: Vec<PathBuf>,
}

impl<'a> Finder<'a> {
    /// Passes the folders of the user's flags, and the linker's own options, on to cargo.
    pub fn new(target: &'a Target, plans: &'a [&LinkPlan]) -> Self {
        let mut folders: Vec<PathBuf> = Vec::new();
        for folder in plans.iter().flat_map(|plan| &plan.folders).flat_map(std::path::absolute) {
            cargo::tell("rustc-link-search", format!("native={}", folder.display()));
            folders.push(folder);
        }
        for (at, plan) in plans.iter().enumerate() {
            // The files of one `Build` share its flags.
            if plans[..at].iter().all(|earlier| earlier.options != plan.options) {
                plan.options.iter().for_each(|option| cargo::tell("rustc-link-arg", option));
            }
        }
        let ignored = plans.iter().flat_map(|plan| &plan.left_to_cargo).map(|flag| {
            format!("`{flag}` has no effect on the link, which cargo does: if the program needs it, print `cargo::rustc-link-arg={flag}`")
        });
        system::warn(&Vec::from_iter(ignored));
        Self { target, plans, folders }
    }

    /// A name that is not found is left to the linker, to which the build script may give a folder.
    pub fn of_binding(&self, binding: &Binding) -> Result<Link> {
        let Link::Name(name) = &binding.link else { return Ok(binding.link.clone()) };
        let wheel = binding.wheel.as_ref().map(|wheel| wheel.join("lib"));
        if let Some(link) = self.folders.iter().chain(&wheel).find_map(|it| in_folder(it, name)) {
            return Ok(link);
        }
        if self.target.nvcc.host.is_msvc || self.is_compilers(name)? {
            return Ok(binding.link.clone());
        }
        Ok(self.archive_or_stub(name).unwrap_or_else(|| {
            self.missing(format!(
                "there is no lib{name}.so or lib{name}.a in the toolkit or the compiler's folders: if the link fails, give `other_library` the library's path"
            ));
            binding.link.clone()
        }))
    }

    /// What nvcc would link for the flags.
    pub fn of_flags(&self) -> Result<Vec<Link>> {
        let mut names: Vec<&String> = Vec::new();
        for name in self.plans.iter().flat_map(|plan| &plan.libraries) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        names.into_iter().map(|name| self.of_flag(name)).filter_map(Result::transpose).collect()
    }

    /// NVIDIA's static maths libraries all need one more, which their manuals have users name.
    pub fn needed_by_static_libraries(&self, links: &[Link]) -> Option<Link> {
        let is_static = |name: &str| links.iter().any(|link| link.is_of(&format!("{name}_static")));
        let maths =
            ["cublas", "cublasLt", "cufft", "curand", "cusparse", "cusolver", "nppc", "nvjpeg"];
        let needed = in_folder(&self.target.toolkit.lib_dir, "culibos")?;
        (maths.into_iter().any(is_static) && !links.contains(&needed)).then_some(needed)
    }

    /// A library that is not there fails the link only if it is needed.
    fn of_flag(&self, name: &str) -> Result<Option<Link>> {
        if name == "cuda" {
            return Ok(Some(Link::Driver));
        }
        let mut files = self.folders.iter().flat_map(|it| files(name).map(|file| it.join(file)));
        if let Some(file) = files.find(|it| it.is_file()) {
            // Cargo does not link again for a new archive unless the build script runs again.
            system::watch(&file);
            return Ok(Some(Link::Name(name.to_owned())));
        }
        if let Some(file) = libraries::shared_object(&self.target.toolkit.lib_dir, name) {
            return Ok(Some(Link::File(file)));
        }
        if self.is_compilers(name)? {
            return Ok(Some(Link::Name(name.to_owned())));
        }
        if let Some(link) = self.archive_or_stub(name) {
            return Ok(Some(link));
        }
        self.missing(format!(
            "`-l{name}` is not linked, since there is no lib{name}.so or lib{name}.a: name its folder with `-L`, or print `cargo::rustc-link-lib={name}` yourself"
        ));
        Ok(None)
    }

    /// Warns, and has cargo run the build script again in case the library is built later.
    fn missing(&self, warning: String) {
        system::warn(&[warning]);
        self.folders.iter().for_each(|folder| system::watch(folder));
    }

    /// What the toolkit has besides its shared libraries.
    fn archive_or_stub(&self, name: &str) -> Option<Link> {
        let folder = &self.target.toolkit.lib_dir;
        in_folder(folder, name).or_else(|| in_folder(&folder.join("stubs"), name))
    }

    /// Whether the host compiler finds it by itself. If so, cargo's link is made to find it too.
    fn is_compilers(&self, name: &str) -> Result<bool> {
        for file in files(name) {
            let Some(path) = self.target.dialect.library_file(&file)? else { continue };
            // rustc links with `cc`, which does not know another compiler's own folder.
            if let Some(folder) = path.parent().filter(|folder| !is_the_systems(folder)) {
                cargo::tell("rustc-link-search", format!("native={}", folder.display()));
            }
            system::watch(&path);
            return Ok(true);
        }
        Ok(false)
    }
}

/// The file that the linker would take, or else one with a version in its name.
fn in_folder(folder: &Path, name: &str) -> Option<Link> {
    let [shared, archive] =
        files(name).map(|file| Some(folder.join(file)).filter(|it| it.is_file()));
    let versioned = || libraries::shared_object(folder, name).map(Link::File);
    shared.map(Link::File).or(archive.map(Link::Archive)).or_else(versioned)
}

/// What the linker looks for in each folder, in its order.
fn files(name: &str) -> [String; 2] {
    [format!("lib{name}.so"), format!("lib{name}.a")]
}

fn is_the_systems(folder: &Path) -> bool {
    folder.starts_with("/usr/lib") || folder.starts_with("/lib")
}
