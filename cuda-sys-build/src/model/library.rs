//! What `resolve` makes of all the files' declarations, and the Rust writer prints.

use std::collections::HashMap;

use super::{Argument, Decl, Docs, Id, Shape, Signature, Type};

#[derive(Default)]
pub struct Library {
    /// In the order of the source.
    pub decls: Vec<Decl>,
    pub names: Names,
    pub layouts: Layouts,
    pub generics: Generics,
    /// The instances that each function template's generic function can find.
    pub implementations: HashMap<Id, Vec<Implementation>>,
}

/// The Rust names that `resolve` has given out, by the id of their declaration.
#[derive(Default)]
pub struct Names {
    /// Each declaration's name. A method's holds within its class. A declaration that may go
    /// without a name, and found its own taken, is not in here.
    pub own: HashMap<Id, String>,
    /// The names of an enum's constants, of a class template's fields or of a function's parameters.
    pub inner: HashMap<Id, Vec<String>>,
    /// The names of a template's parameters.
    pub generics: HashMap<Id, Vec<String>>,
    /// For each of a record's named bitfields.
    pub accessors: HashMap<Id, Vec<AccessorNames>>,
    /// The names in `own` that `use cuda_sys::*` brings too.
    pub shared_with_runtime: Vec<String>,
}

pub struct AccessorNames {
    pub getter: String,
    pub setter: String,
}

/// What Rust may do with a type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Traits {
    /// Rust may copy its bytes. Any other record is *boxed*: it stays where C++ has built it.
    pub is_copy: bool,
    pub is_debug: bool,
    /// Rust's `extern "C"` passes it as C++ does.
    pub is_plain: bool,
    /// It has a pointer or a reference in it, or bytes that may be one.
    pub has_pointer: bool,
    /// A copy of it runs the user's code, for itself or for a part.
    pub has_copy_code: bool,
    /// C++ too copies only its bytes, and runs no destructor for it.
    pub is_data: bool,
    /// C++ can copy it, and need not move from it.
    pub has_copy_constructor: bool,
    /// It has a `mutable` field in it, which a `const` method may change.
    pub has_mutable_part: bool,
    /// It has a `repr(align)` in it, so Rust refuses it in a packed struct.
    pub has_repr_align: bool,
}

impl Traits {
    pub const SCALAR: Self = Self {
        is_copy: true,
        is_debug: true,
        is_plain: true,
        has_pointer: false,
        has_copy_code: false,
        is_data: true,
        has_copy_constructor: true,
        has_mutable_part: false,
        has_repr_align: false,
    };
    /// The traits of raw bytes. They are not plain, since Rust may pass them in other registers
    /// than C++ uses for what they stand for.
    pub const BYTES: Self = Self { is_plain: false, ..Self::SCALAR };
    /// The traits of a record that has no layout, which promise nothing.
    pub const UNKNOWN: Self = Self {
        is_copy: false,
        is_debug: false,
        is_plain: false,
        has_pointer: true,
        has_copy_code: false,
        is_data: false,
        has_copy_constructor: false,
        has_mutable_part: true,
        has_repr_align: true,
    };

    /// Makes these the traits of a type that also holds `part`.
    pub fn include(&mut self, part: Self) {
        self.is_copy &= part.is_copy;
        self.is_debug &= part.is_debug;
        self.is_plain &= part.is_plain;
        self.has_pointer |= part.has_pointer;
        self.has_copy_code |= part.has_copy_code;
        self.has_mutable_part |= part.has_mutable_part;
        self.has_repr_align |= part.has_repr_align;
    }
}

#[derive(Default)]
pub struct Layouts {
    pub records: HashMap<Id, Layout>,
    /// The traits of each record, the shared ones too.
    pub traits: HashMap<Id, Traits>,
}

impl Layouts {
    pub fn traits_of(&self, ty: &Type) -> Traits {
        match &ty.without_extents().shape {
            Shape::Record(tag) => self.traits.get(&tag.id).copied().unwrap_or(Traits::UNKNOWN),
            Shape::Pointer(..) => Traits { has_pointer: true, ..Traits::SCALAR },
            _ => Traits::SCALAR,
        }
    }

    /// Whether Rust passes the arguments and the result as C++ does.
    pub fn is_plain(&self, signature: &Signature) -> bool {
        signature.types().into_iter().all(|ty| self.traits_of(ty).is_plain)
    }

    /// Whether a pointer to such a function is a function pointer in Rust, and not just an address.
    pub fn is_callable(&self, signature: &Signature) -> bool {
        !signature.is_only_an_address && self.is_plain(signature)
    }
}

/// A Rust struct or union whose fields lie where C++ has them.
#[derive(Clone, Debug)]
pub struct Layout {
    pub slots: Vec<Slot>,
    pub repr: Repr,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Repr {
    C,
    Packed(u64),
    Aligned(u64),
}

/// One field in Rust.
#[derive(Clone, Debug)]
pub struct Slot {
    pub name: String,
    pub content: Content,
    pub offset: u64,
    pub size: u64,
    /// It is wrapped in `__Unaligned`, because Rust would put it elsewhere.
    pub is_unaligned: bool,
    /// It is wrapped in `ManuallyDrop`, as a union's field must be unless it is `Copy`.
    pub is_manually_dropped: bool,
    pub docs: Docs,
}

#[derive(Clone, Debug)]
pub enum Content {
    Value(Type),
    /// A field whose type Rust lacks, a run of bitfields, or data that C++ gives no name.
    Bytes,
    Padding,
    /// The one byte of an empty struct.
    Address,
}

#[derive(Default)]
pub struct Generics {
    /// The class templates that can be generic structs.
    pub structs: HashMap<Id, GenericStruct>,
    /// The records that are such a struct with arguments, as a `Shape::Applied`.
    pub instances: HashMap<Id, Type>,
}

impl Generics {
    /// Whether each class template in `ty` is a generic struct.
    pub fn can_spell(&self, ty: &Type) -> bool {
        let mut can = true;
        ty.visit(&mut |part| {
            can &= !matches!(&part.shape, Shape::Applied(id, _) if !self.structs.contains_key(id));
        });
        can
    }
}

#[derive(Clone, Debug)]
pub struct GenericStruct {
    /// For each parameter, whether the struct holds a value of it, and not only a pointer. Only
    /// those parameters must have a trait for the struct to have it.
    pub holds: Vec<bool>,
    pub is_debug: bool,
}

/// Connects a function template with these arguments to an instance.
#[derive(Clone, Debug)]
pub struct Implementation {
    pub instance: Id,
    pub arguments: Vec<Argument>,
    /// The instance's, as Rust sees it. Rust states the types that the template leaves open.
    pub signature: Signature,
}

/// A library for rustc to link. In a package with a library target, cargo passes a build script's
/// libraries to that target alone, and a binary or a test may include the declarations too.
pub enum LinkAttribute {
    /// Calling the `anchor` function has the linker take all the user's files, used or not.
    Archive {
        name: String,
        anchor: Option<String>,
    },
    Shared(String),
    /// The C++ library, which only Linux needs to be told of.
    CppRuntime {
        name: String,
        is_static: bool,
    },
}
