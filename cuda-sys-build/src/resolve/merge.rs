//! Makes one list of the declarations of all files. What the files disagree on is left out.

use std::collections::HashMap;

use super::agreement::agree;
use crate::model::{Body, Decl, Entity, Id, Kind, Namespace, Reason, Role, Variable};

/// The help for two things that only share a name.
const APART: &str =
    "give each program a `Build` and a library of its own, or rename one of the two";

pub struct FileDecls {
    /// As the user wrote it.
    pub name: String,
    pub decls: Vec<Decl>,
}

/// One file's declaration of an entity.
struct Version {
    file: usize,
    decl: Decl,
}

/// All the versions of one entity.
struct Group<'a> {
    versions: Vec<Version>,
    file_names: &'a [String],
}

/// The result is in the order in which the declarations were first read.
pub fn merge(files: Vec<FileDecls>) -> Vec<Decl> {
    let file_names: Vec<String> = files.iter().map(|file| file.name.clone()).collect();
    let (mut groups, mut index) = (Vec::new(), HashMap::<Id, usize>::new());
    for (file, FileDecls { decls, .. }) in files.into_iter().enumerate() {
        for mut decl in decls {
            decl.place.path.insert(0, file as u32);
            let at = *index.entry(decl.id).or_insert_with(|| {
                groups.push(Group { versions: Vec::new(), file_names: &file_names });
                groups.len() - 1
            });
            groups[at].versions.push(Version { file, decl });
        }
    }
    groups.into_iter().map(Group::merge).collect()
}

impl Group<'_> {
    fn merge(mut self) -> Decl {
        let at = self.best();
        let chosen = &self.versions[at];
        let reason = self
            .left_out_elsewhere(&chosen.decl)
            .or_else(|| self.disagreement(chosen))
            .or_else(|| self.several_definitions(&chosen.decl))
            .or_else(|| self.different_bodies());

        let first_path = self.versions[0].decl.place.path.clone();
        let mut decl = self.versions.remove(at).decl;
        decl.place.path = first_path;
        for Version { decl: other, .. } in &self.versions {
            decl.role = decl.role.max(other.role);
            decl.docs.complete(&other.docs);
            if let (Kind::Record(record), Kind::Record(other)) = (&mut decl.kind, &other.kind) {
                record.requested_as.extend_from_slice(&other.requested_as);
            }
        }
        decl.left_out = decl.left_out.or(reason);
        decl
    }

    /// The index of the version that Rust gets: the first definition, or else the first
    /// declaration.
    fn best(&self) -> usize {
        // An unlisted function or variable is there only to be compared.
        let is_spare =
            |decl: &Decl| decl.role == Role::Supporting && decl.namespace() == Namespace::Values;
        // A file may lack a type that the arguments of a requested instance name.
        let has_failed = |decl: &Decl| decl.id.entity == Entity::Request && !decl.is_kept();
        let keys = self
            .versions
            .iter()
            .map(|Version { decl, .. }| (is_spare(decl), !decl.is_definition, has_failed(decl)));
        keys.enumerate().min_by_key(|(_, key)| *key).expect("a group has a version").0
    }

    fn definitions(&self) -> impl Iterator<Item = &Version> {
        self.versions.iter().filter(|version| version.decl.is_definition)
    }

    /// The names of the two versions' files, for a message.
    fn both(&self, a: &Version, b: &Version) -> String {
        let names = self.file_names;
        format!("{} and {}", names[a.file.min(b.file)], names[a.file.max(b.file)])
    }

    /// The reason of any file that defines the entity and has left it out.
    fn left_out_elsewhere(&self, chosen: &Decl) -> Option<Reason> {
        // One file's generated code serves for all.
        if matches!(chosen.kind, Kind::Constructor(_) | Kind::Bitfields(_) | Kind::Sequence(_)) {
            return None;
        }
        self.definitions().find_map(|version| version.decl.left_out.clone())
    }

    fn disagreement(&self, chosen: &Version) -> Option<Reason> {
        let mut others = self.versions.iter().filter(|other| other.file != chosen.file);
        let other = others.find(|other| !agree(&chosen.decl, &other.decl))?;
        let (here, there) = (&chosen.decl.place, &other.decl.place);
        let detail = match here.is_same(there) {
            true => "they include it with different macros or flags".to_owned(),
            false => format!("one has it at {here}, the other at {there}"),
        };
        Some(Reason::new(
            format!("{} disagree on it: {detail}", self.both(chosen, other)),
            format!(
                "if it is meant to be one, have both include one declaration of it; if not, {APART}"
            ),
        ))
    }

    /// The reason to leave a variable out, if two files each have a copy and it matters which is
    /// used.
    fn several_definitions(&self, chosen: &Decl) -> Option<Reason> {
        let mut definitions = self.definitions();
        let (a, b) = (definitions.next()?, definitions.next()?);
        let Kind::Variable(variable @ Variable { symbol: None, .. }) = &chosen.kind else {
            return None;
        };
        // Copies of a constant cannot come apart.
        if variable.ty.is_const() && !variable.is_on_device {
            return None;
        }
        Some(Reason::new(
            format!("{} each define their own", self.both(a, b)),
            format!(
                "define it in one file, or have each file return its address from a function; or {APART}"
            ),
        ))
    }

    /// Rust can call only one file's copy of a static or inline function, so all must do the same.
    fn different_bodies(&self) -> Option<Reason> {
        fn body(version: &Version) -> Option<&Body> {
            version.decl.function()?.body.as_ref()
        }
        let mut copies = self.definitions().filter_map(|version| Some((version, body(version)?)));
        let (first, own) = copies.next()?;
        let is_alike =
            |other: &Body| own.fingerprint.is_some() && other.fingerprint == own.fingerprint;
        let (other, _) = copies.find(|(_, body)| own.own_variable.is_some() || !is_alike(body))?;
        let cause = match &own.own_variable {
            Some(name) => format!("each define their own, which uses that file's own `{name}`"),
            None => "disagree on it: its body, or something that it uses, may differ between them"
                .to_owned(),
        };
        Some(Reason::new(
            format!("{} {cause}", self.both(first, other)),
            "in the file whose copy you mean, call it from a function that has a name of its own",
        ))
    }
}
