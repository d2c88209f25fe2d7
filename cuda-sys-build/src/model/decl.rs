//! A declaration: what all have in common, and the list of their kinds.

use std::collections::BTreeMap;
use std::fmt;

use nanoserde::{DeBin, SerBin};

use super::{
    Bitfields, Body, ClassTemplate, Constant, Constructor, Entity, Enum, Enumerator, Function,
    FunctionTemplate, Id, Instance, Method, Overload, Port, Record, Sequence, Shared, Tag, Type,
    Variable,
};

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Decl {
    pub id: Id,
    /// Its C++ name, with namespaces and classes.
    pub name: String,
    /// For a function, a method or a template of them.
    pub overload: Option<Overload>,
    /// Whether C++ could choose an overload that is no declaration of the user's.
    pub has_hidden_overload: bool,
    /// For a function that is left out and has no `overload`.
    pub parameter_count: usize,
    pub place: Place,
    pub docs: Docs,
    pub role: Role,
    /// The declaration that this one is a part of, as an enumerator is of its enum. Rust gets the
    /// part if it gets the owner.
    pub owner: Option<Id>,
    pub linkage: Linkage,
    /// False for a prototype or a forward declaration, which gives way to another file's definition.
    pub is_definition: bool,
    /// For a macro that C replaces its name with, at the end of the file.
    pub hides_its_name: bool,
    /// The source file that it was read through.
    pub unit: UnitId,
    pub kind: Kind,
    /// Why Rust does not get it.
    pub left_out: Option<Reason>,
    /// The Rust name that it asks for. Chosen by `resolve`.
    pub claim: Claim,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub enum Kind {
    Kernel(Function),
    Function(Function),
    KernelTemplate(FunctionTemplate),
    /// An instance of a kernel template.
    Instance(Instance),
    HostTemplate(FunctionTemplate),
    HostInstance(Instance),
    Method(Method),
    Sequence(Sequence),
    Port(Port),
    /// Has nvcc compile the kernel template's instance that the declaration's name spells.
    Request,
    /// Runs the declaration's owner, which is `main`, as the whole program.
    Runner,
    Variable(Variable),
    Constant(Constant),
    Record(Record),
    /// A record that is declared but not defined.
    Opaque(Tag),
    Constructor(Constructor),
    Bitfields(Bitfields),
    ClassTemplate(ClassTemplate),
    Enum(Enum),
    /// An enumerator that Rust has outside its enum.
    Enumerator(Enumerator),
    Shared(Shared),
    Alias(Alias),
    Rename(Rename),
    /// A declaration that was left out before its facts were known.
    Unread(Namespace),
}

/// A typedef, or a macro for a type.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Alias {
    /// How C++ code writes the alias.
    pub spelling: String,
    pub target: Type,
    /// `None` if the target is no complete object.
    pub align: Option<u64>,
}

/// A macro for a function, such as `#define cuMemAlloc cuMemAlloc_v2`.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Rename {
    /// How C++ code writes the macro.
    pub spelling: String,
    pub function: Id,
    pub function_name: String,
}

/// Rust keeps the names of types apart from those of values.
#[derive(Clone, Copy, Debug, PartialEq, SerBin, DeBin)]
pub enum Namespace {
    Types,
    Values,
    /// As for a tuple struct.
    Both,
    /// It has a name only within its class.
    Members,
    /// It has no name in Rust.
    Neither,
}

impl Namespace {
    /// Whether the name is one of the generated module's.
    pub fn is_global(self) -> bool {
        !matches!(self, Self::Members | Self::Neither)
    }
}

/// Why a declaration was read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, SerBin, DeBin)]
pub enum Role {
    /// Rust gets it only if another declaration needs it.
    #[default]
    Supporting,
    /// A typedef from an unlisted file that a listed declaration is written with.
    Mentioned,
    /// It is in a file of which Rust gets all declarations.
    Listed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, SerBin, DeBin)]
pub enum Linkage {
    /// The program has one of it.
    #[default]
    External,
    /// Several files may define it, and the linker keeps one definition.
    Inline,
    /// Each file has its own.
    Internal,
}

/// Differs for each source file of each library.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, SerBin, DeBin)]
pub struct UnitId(pub u64);

impl fmt::Display for UnitId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

#[derive(Clone, Debug, Default, SerBin, DeBin)]
pub struct Place {
    /// Relative to the crate's folder, if it is in there.
    pub file: String,
    pub line: u32,
    /// The offset of each `#include` that leads to the declaration, and then its own offset. Paths
    /// sort in the order in which the compiler reads the text.
    pub path: Vec<u32>,
    /// Whether Rust gets all the declarations of its file.
    pub is_listed: bool,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

impl Place {
    /// Before files are merged, a path starts with the `#include` of the user's file itself.
    pub fn is_in_header(&self) -> bool {
        self.path.len() > 2
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.file == other.file && self.line == other.line
    }
}

#[derive(Clone, Debug, Default, SerBin, DeBin)]
pub struct Docs {
    /// The C comment, without its delimiters.
    pub comment: String,
    /// If C marks it deprecated: the message, which may be empty.
    pub deprecation: Option<String>,
    /// A function's default arguments as they are written, by their parameters' numbers.
    pub defaults: BTreeMap<usize, String>,
}

impl Docs {
    /// Takes what it lacks from the docs of another declaration of the same thing.
    pub fn complete(&mut self, other: &Self) {
        if self.comment.is_empty() {
            self.comment.clone_from(&other.comment);
        }
        self.deprecation = self.deprecation.take().or(other.deprecation.clone());
        for (number, text) in &other.defaults {
            self.defaults.entry(*number).or_insert_with(|| text.clone());
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, SerBin, DeBin)]
pub struct Reason {
    /// Completes "It is left out: …".
    pub cause: String,
    pub help: String,
}

impl Reason {
    pub const DEVICE_ONLY: &str = "it runs only on the device";

    pub fn new(cause: impl Into<String>, help: impl Into<String>) -> Self {
        Self { cause: cause.into(), help: help.into() }
    }
}

/// The Rust name that a declaration asks for.
#[derive(Clone, Debug, Default, SerBin, DeBin)]
pub struct Claim {
    pub name: String,
    pub rank: Rank,
}

/// Orders the declarations that ask for one name. One that has exactly this name in C++ goes before
/// one for which the name was made up, and the rank decides after that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, SerBin, DeBin)]
pub enum Rank {
    /// A macro that stands at the end of its file, where it replaces any other use of its name.
    Hiding,
    #[default]
    Plain,
    /// A template or a kernel's instance, or a type of `cuda_sys`.
    Later,
    /// An overload, whose name has its parameters' types.
    Typed,
    /// An instance of a host function. Asking for it must not change what another name means.
    Requested,
    /// Goes without a name if another declaration has it.
    IfFree,
    /// The same, and it gives way to all others even if the name is really its own.
    Last,
}

impl Decl {
    /// A definition with no facts yet.
    pub fn new(id: Id, name: String) -> Self {
        let namespace = match id.entity {
            Entity::Tag | Entity::Typedef | Entity::ClassTemplate => Namespace::Types,
            Entity::KernelTemplate => Namespace::Both,
            Entity::Nameless | Entity::Port => Namespace::Neither,
            _ => Namespace::Values,
        };
        Self {
            id,
            name,
            overload: None,
            has_hidden_overload: false,
            parameter_count: 0,
            place: Place::default(),
            docs: Docs::default(),
            role: Role::Supporting,
            owner: None,
            linkage: Linkage::External,
            is_definition: true,
            hides_its_name: false,
            unit: UnitId::default(),
            kind: Kind::Unread(namespace),
            left_out: None,
            claim: Claim::default(),
        }
    }

    pub fn is_main(&self) -> bool {
        self.id.entity == Entity::Function && self.name == "main"
    }

    /// Whether it is a function whose symbol is its name.
    pub fn has_c_linkage(&self) -> bool {
        self.id == Id::new(Entity::Function, self.name.rsplit("::").next().unwrap_or_default())
    }

    pub fn is_kept(&self) -> bool {
        self.left_out.is_none()
    }

    /// Leaves the declaration out. If it is left out already, it keeps its first reason.
    pub fn leave_out(&mut self, reason: Reason) {
        self.left_out.get_or_insert(reason);
    }

    pub fn namespace(&self) -> Namespace {
        match &self.kind {
            Kind::Unread(namespace) => *namespace,
            Kind::Enum(_) | Kind::KernelTemplate(_) => Namespace::Both,
            Kind::HostTemplate(template) if template.is_requested => Namespace::Both,
            Kind::Method(_) => Namespace::Members,
            Kind::Sequence(_) | Kind::Port(_) => Namespace::Neither,
            Kind::Record(_) | Kind::Opaque(_) | Kind::ClassTemplate(_) | Kind::Alias(_) => {
                Namespace::Types
            }
            Kind::Shared(shared) if shared.module.is_some() => Namespace::Types,
            Kind::Shared(_) | Kind::Constructor(_) | Kind::Bitfields(_) | Kind::Request => {
                Namespace::Neither
            }
            _ => Namespace::Values,
        }
    }

    /// The facts of a kernel, an instance or a host function.
    pub fn function(&self) -> Option<&Function> {
        match &self.kind {
            Kind::Kernel(function) | Kind::Function(function) => Some(function),
            Kind::Instance(instance) | Kind::HostInstance(instance) => Some(&instance.function),
            _ => None,
        }
    }

    pub fn body_mut(&mut self) -> Option<&mut Body> {
        match &mut self.kind {
            Kind::Kernel(function) | Kind::Function(function) => function.body.as_mut(),
            Kind::Instance(it) | Kind::HostInstance(it) => it.function.body.as_mut(),
            _ => None,
        }
    }

    /// Like `function`, but also for a method or a ported function.
    pub fn callable(&self) -> Option<&Function> {
        match &self.kind {
            Kind::Method(Method { function, .. }) | Kind::Port(Port { function, .. }) => {
                Some(function)
            }
            _ => self.function(),
        }
    }

    /// The declarations without which Rust cannot have this one.
    pub fn needs(&self) -> Vec<Id> {
        let mut needs = Vec::new();
        match &self.kind {
            Kind::Rename(rename) => needs.push(rename.function),
            Kind::Enumerator(_)
            | Kind::Constructor(_)
            | Kind::Bitfields(_)
            | Kind::Runner
            | Kind::Method(_)
            | Kind::Sequence(_) => {
                needs.extend(self.owner);
            }
            Kind::Port(port) => needs.extend(port.receiver.iter().map(|it| it.declarer.id)),
            _ => {}
        }
        for ty in self.types() {
            ty.visit(&mut |part| needs.extend(part.tag().map(|tag| tag.id)));
        }
        needs
    }

    /// The types that its Rust form is written with.
    pub fn types(&self) -> Vec<&Type> {
        match &self.kind {
            Kind::KernelTemplate(template) | Kind::HostTemplate(template) => template.types(),
            Kind::Sequence(sequence) => vec![&sequence.element],
            Kind::Variable(Variable { ty, .. }) => vec![ty],
            Kind::Constant(constant) => constant.ty.iter().collect(),
            Kind::Alias(alias) => vec![&alias.target],
            Kind::Record(record) => record.types(),
            Kind::Bitfields(all) => all.fields.iter().flat_map(|field| &field.ty).collect(),
            Kind::ClassTemplate(template) => {
                template.fields.iter().map(|field| &field.ty).collect()
            }
            _ => self.callable().map(|function| function.signature.types()).unwrap_or_default(),
        }
    }
}
