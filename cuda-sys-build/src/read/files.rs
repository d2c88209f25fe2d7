//! The files of one parse: whose they are, and where in the text each is included.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::clang::{File, Location, TranslationUnit};
use super::request::{Request, Scope};
use crate::model::Place;

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// A generated file, or one that is not the library's.
    Foreign,
    /// One of the user's files, of which Rust gets nothing.
    Unlisted,
    /// Rust gets all of its declarations.
    Listed,
}

struct Facts<'u> {
    origin: Origin,
    /// As messages show it.
    name: String,
    real_path: PathBuf,
    /// libclang searches for it anew each time that it is asked.
    text: &'u [u8],
}

pub struct Files<'u> {
    unit: &'u TranslationUnit,
    request: &'u Request<'u>,
    crate_folder: PathBuf,
    /// For each file, the start of its declarations' `Place::path`.
    paths: HashMap<File<'u>, Vec<u32>>,
    facts: HashMap<Option<File<'u>>, Facts<'u>>,
}

impl<'u> Files<'u> {
    pub fn new(unit: &'u TranslationUnit, request: &'u Request<'u>) -> Self {
        let mut paths = HashMap::new();
        for inclusion in unit.inclusions() {
            paths.entry(inclusion.file).or_insert(inclusion.path);
        }
        let crate_folder = std::env::current_dir().unwrap_or_default();
        Self { unit, request, crate_folder, paths, facts: HashMap::new() }
    }

    pub fn origin(&mut self, location: Location<'u>) -> Origin {
        self.facts(location).origin
    }

    pub fn real_path(&mut self, location: Location<'u>) -> &Path {
        &self.facts(location).real_path
    }

    /// The whole file that `location` is in.
    pub fn text(&mut self, location: Location<'u>) -> &'u [u8] {
        self.facts(location).text
    }

    /// The user's text that the compiler has read when it gets to a position, file by file.
    pub fn texts_before(&self, position: &[u32]) -> Vec<&'u [u8]> {
        let mut texts = Vec::new();
        for (file, path) in &self.paths {
            if **path >= *position
                || self.unit.is_system(*file)
                || Path::new(&file.name()).starts_with(self.request.scratch)
            {
                continue;
            }
            let text = self.unit.text_of(*file);
            let end = position.strip_prefix(&path[..]).map_or(text.len(), |rest| rest[0] as usize);
            texts.push((path, &text[..end.min(text.len())]));
        }
        texts.sort();
        texts.into_iter().map(|(_, text)| text).collect()
    }

    /// See `Place::path`.
    pub fn path(&self, location: Location<'u>) -> Vec<u32> {
        let includes = location.file.and_then(|file| self.paths.get(&file));
        includes.into_iter().flatten().copied().chain([location.offset]).collect()
    }

    pub fn place(&mut self, location: Location<'u>) -> Place {
        let path = self.path(location);
        let facts = self.facts(location);
        let is_listed = facts.origin == Origin::Listed;
        Place { file: facts.name.clone(), line: location.line, path, is_listed }
    }

    fn facts(&mut self, location: Location<'u>) -> &Facts<'u> {
        self.facts.entry(location.file).or_insert_with(|| {
            let path = PathBuf::from(location.file.map(File::name).unwrap_or_default());
            let real_path = path.canonicalize().unwrap_or_default();
            let shown = if path.iter().any(|part| part == "..") { &real_path } else { &path };
            let shown = shown.strip_prefix(&self.crate_folder).unwrap_or(shown);
            Facts {
                origin: origin(self.request, &path, &real_path),
                name: shown.components().collect::<PathBuf>().display().to_string(),
                real_path,
                text: location.file.map(|file| self.unit.text_of(file)).unwrap_or_default(),
            }
        })
    }
}

fn origin(request: &Request, path: &Path, real_path: &Path) -> Origin {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    match request.scope {
        _ if name.is_empty() || path.starts_with(request.scratch) => Origin::Foreign,
        Scope::Source => Origin::Listed,
        Scope::Library(prefixes) if prefixes.iter().any(|it| name.starts_with(it)) => {
            Origin::Listed
        }
        Scope::Library(_) => Origin::Foreign,
        Scope::Headers(headers) if headers.iter().any(|it| it == real_path) => Origin::Listed,
        Scope::Headers(_) => Origin::Unlisted,
    }
}
