//! The files that a program will load for its shared libraries.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::dynamic::{Dynamic, ElfReader};
use crate::error::Result;
use crate::libraries;
use crate::system::file_name;
use crate::toolkit::Toolkit;

/// A conda environment has its own of these, which may be too old for the host compiler's code.
const COMPILERS_OWN: [&str; 2] = ["libstdc++.so.6", "libgcc_s.so.1"];

#[derive(Default)]
pub struct Needs {
    /// Those that the program links, by the names that the loader asks for.
    linked: BTreeMap<String, PathBuf>,
    /// Those, and all that they need or may open.
    pub files: BTreeMap<String, PathBuf>,
    /// The names of those that a library needs, and may not find without the program's help.
    pub unreachable: BTreeSet<String>,
    /// The folders of the linked libraries and of the `unreachable` ones, except the system's.
    pub folders: Vec<PathBuf>,
}

impl Needs {
    /// Adds a library that the program links, and all that this needs.
    pub fn add(&mut self, file: &Path, dynamic: &Dynamic, search: &Search) -> Result<()> {
        let name = dynamic.soname.clone().unwrap_or(file_name(file));
        self.linked.insert(name.clone(), file.to_owned());
        self.files.insert(name, file.to_owned());
        self.add_folder_of(file);
        self.follow(file, dynamic, search)
    }

    /// The same for an optional library. What only that needs must not keep the program from
    /// starting, so those names are returned, and do not become `unreachable`.
    pub fn add_optional(
        &mut self,
        file: &Path,
        dynamic: &Dynamic,
        search: &Search,
    ) -> Result<Vec<String>> {
        let of_others = std::mem::take(&mut self.unreachable);
        self.add(file, dynamic, search)?;
        Ok(Vec::from_iter(std::mem::replace(&mut self.unreachable, of_others)))
    }

    fn add_folder_of(&mut self, file: &Path) {
        let folder = folder_of(file).to_owned();
        if !self.folders.contains(&folder) && !is_the_loaders(&folder) {
            self.folders.push(folder);
        }
    }

    fn follow(&mut self, file: &Path, dynamic: &Dynamic, search: &Search) -> Result<()> {
        // A name with a slash is a path, which the loader takes as it is.
        let is_searched_for =
            |name: &&String| !COMPILERS_OWN.contains(&&***name) && !name.contains('/');
        let beside = [folder_of(file).to_owned()];
        let folders = [&dynamic.folders[..], &beside, &search.folders].concat();
        let folders = folders.iter().filter(|it| !is_the_loaders(it) && !is_of_stubs(it));
        for name in dynamic.needed.iter().filter(is_searched_for) {
            let Some(folder) = folders.clone().find(|folder| has(folder, name)) else { continue };
            let found = folder.join(name);
            if !(dynamic.looks_beside_itself && *folder == beside[0]) {
                self.unreachable.insert(name.clone());
                self.add_folder_of(&found);
            }
            if !self.files.contains_key(name) {
                self.files.insert(name.clone(), found.clone());
                self.follow(&found, &search.reader.read(&found)?.unwrap_or_default(), search)?;
            }
        }
        Ok(())
    }

    /// Warnings of each linked library that the loader will not find by searching `folders`.
    pub fn missed_by_loader(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for (name, file) in &self.linked {
            // To the loader, a colon ends a folder.
            let mut folders = self.folders.iter().filter(|it| !it.to_string_lossy().contains(':'));
            let problem = match folders.find(|folder| has(folder, name)) {
                Some(folder) if hides(folder, name, file) => {
                    format!(
                        "will load the {name} of {} instead: remove that, or name this library first",
                        folder.display()
                    )
                }
                None if !is_the_loaders(folder_of(file)) => {
                    format!(
                        "will not find it: it must also be there as {name}, in a folder with no `:` in its path"
                    )
                }
                _ => continue,
            };
            warnings.push(format!(
                "{} is linked, but outside cargo the program {problem}",
                file.display()
            ));
        }
        warnings
    }

    /// Those of `folders` that the loader can search first, since they hide no library that matters.
    pub fn harmless_folders(&self) -> impl Iterator<Item = &PathBuf> {
        self.folders.iter().filter(|folder| {
            !has_compilers_own(folder)
                && !self.linked.iter().any(|(name, file)| hides(folder, name, file))
        })
    }

    /// No file lists what a library opens while it runs. That may be one beside it whose name starts
    /// alike, as with cuDNN, and for one of NVIDIA's any other of the toolkit, as cuFFT opens NVRTC.
    pub fn add_what_they_may_open(&mut self, toolkit: &Toolkit) {
        let mut more = Vec::new();
        for file in self.files.values() {
            let name = file_name(file);
            let stem = name.split(".so").next().unwrap_or_default();
            more.extend(shared_objects(folder_of(file), stem));
        }
        if !has_compilers_own(&toolkit.lib_dir) && self.has_nvidias(toolkit) {
            // One without a version would also be found by other crates' `-l`.
            let all = shared_objects(&toolkit.lib_dir, "lib").into_iter();
            more.extend(all.filter(|file| file_name(file).contains(".so.")));
        }
        for file in more {
            self.files.entry(file_name(&file)).or_insert(file);
        }
    }

    fn has_nvidias(&self, toolkit: &Toolkit) -> bool {
        let wheels = libraries::wheels(toolkit).into_iter().map(|wheel| wheel.join("lib"));
        let folders: Vec<PathBuf> =
            wheels.chain([toolkit.lib_dir.clone()]).flat_map(|it| it.canonicalize()).collect();
        let mut homes = self.files.values().flat_map(|file| folder_of(file).canonicalize());
        homes.any(|home| folders.contains(&home))
    }

    /// The names that NVRTC may open, such as `libnvrtc-builtins.so.13.0`.
    pub fn nvrtc_builtins(&self) -> Vec<String> {
        let is_one = |name: &&String| {
            let version = name.strip_prefix("libnvrtc-builtins.so.").unwrap_or_default();
            let is_number = |text: &str| text.parse::<u32>().is_ok();
            version.split_once('.').is_some_and(|(a, b)| is_number(a) && is_number(b))
        };
        self.files.keys().filter(is_one).cloned().collect()
    }
}

/// How a needed library is found if it is neither on its user's own path nor beside it.
pub struct Search {
    pub reader: ElfReader,
    /// Those of the other linked libraries, and the toolkit's.
    pub folders: Vec<PathBuf>,
}

pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

/// A stub stands in for a library of the driver, and must never be loaded.
pub fn is_of_stubs(folder: &Path) -> bool {
    folder.ends_with("stubs")
}

/// The loader finds what is in the C library's folder.
fn is_the_loaders(folder: &Path) -> bool {
    has(folder, "libc.so.6")
}

fn has_compilers_own(folder: &Path) -> bool {
    COMPILERS_OWN.iter().any(|name| has(folder, name))
}

/// Whether another folder than `file`'s has a different file as `name`.
fn hides(folder: &Path, name: &str, file: &Path) -> bool {
    let other = folder.join(name).canonicalize();
    folder != folder_of(file) && other.is_ok_and(|it| file.canonicalize().ok() != Some(it))
}

fn has(folder: &Path, file: &str) -> bool {
    folder.join(file).exists()
}

fn shared_objects(folder: &Path, start: &str) -> Vec<PathBuf> {
    let files = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path());
    let is_one = |name: String| name.starts_with(start) && name.contains(".so");
    files.filter(|file| is_one(file_name(file))).collect()
}
