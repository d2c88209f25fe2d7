//! Structs, classes and unions.

use nanoserde::{DeBin, SerBin};

use super::{Docs, Extent, Id, Tag, Type};

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Record {
    pub tag: Tag,
    pub extent: Extent,
    pub is_union: bool,
    /// It holds no data, not even through a base.
    pub is_empty: bool,
    /// A library's class with a destructor, such as `std::string`. Its members are not read.
    pub is_sealed: bool,
    /// It has a pointer to virtual functions, or a base that could not be read.
    pub has_hidden_data: bool,
    /// A copy of its bytes is a copy of it.
    pub is_copyable: bool,
    pub has_destructor: bool,
    pub copying: Copying,
    /// It has a copy or move constructor whose code is its own.
    pub has_copy_code: bool,
    /// Its default value is known to hold its own address.
    pub points_into_itself: bool,
    /// One of its own fields is `mutable`.
    pub has_mutable_field: bool,
    /// `Build::methods` would give it something that Rust lacks.
    pub offers_methods: bool,
    /// The texts by which calls of `Build::methods` name it.
    pub requested_as: Vec<String>,
    /// In the order of their declarations.
    pub members: Vec<Member>,
    /// Those that hold data.
    pub bases: Vec<Base>,
    pub instance_of: Option<ClassInstance>,
}

/// How C++ makes a new value of a record from an existing one.
#[derive(Clone, Copy, Debug, PartialEq, SerBin, DeBin)]
pub enum Copying {
    /// It copies the bytes, and runs no destructor for either. The record is plain data.
    Bytes,
    /// It runs code for the copy, or a destructor.
    Code,
    /// It can at most move from it.
    Impossible,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub enum Member {
    Field(Field),
    /// An anonymous struct or union. The field's name is empty.
    Anonymous(Field),
    /// A run of adjacent bitfields.
    Bits(Vec<Bitfield>),
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Field {
    pub name: String,
    /// `None` if Rust has no such type, and gets the bytes.
    pub ty: Option<Type>,
    pub offset: u64,
    pub extent: Extent,
    pub is_private: bool,
    pub is_reference: bool,
    pub docs: Docs,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Bitfield {
    /// Empty if it is only padding.
    pub name: String,
    /// `None` if Rust gets no accessors.
    pub ty: Option<Type>,
    pub is_const: bool,
    /// The offset and the width are in bits.
    pub offset: u64,
    pub width: u32,
    /// The number of its run among the record's, from 1.
    pub run: usize,
    pub docs: Docs,
}

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Base {
    /// Its place in the list of bases, from 0.
    pub number: usize,
    pub ty: Type,
    pub extent: Extent,
    /// `None` if it has no field through which C++ could tell, as for a virtual base.
    pub offset: Option<u64>,
    /// The fields that C++ can name through the derived record, with their offsets in that one.
    pub inherited: Vec<Field>,
}

/// Says that a record was made from the primary definition of a class template.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct ClassInstance {
    pub template: Id,
    /// One for each of `ClassTemplate::parameters`.
    pub arguments: Vec<Type>,
}

impl Record {
    pub fn has_methods(&self) -> bool {
        !self.requested_as.is_empty()
    }

    /// Its own fields and anonymous members.
    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.members.iter().filter_map(|member| match member {
            Member::Field(field) | Member::Anonymous(field) => Some(field),
            Member::Bits(_) => None,
        })
    }

    /// The types of its fields, and of the bases that Rust gets.
    pub fn types(&self) -> Vec<&Type> {
        let bases = self.bases.iter().filter(|base| base.offset.is_some());
        self.fields().flat_map(|field| &field.ty).chain(bases.map(|base| &base.ty)).collect()
    }
}

/// A record's `T()`, which is Rust's `Default`.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Constructor {
    pub tag: Tag,
    pub construction: Construction,
}

impl Constructor {
    /// The help for a constructor that is left out.
    pub const HELP: &str =
        "have a C++ function make the value; for plain data, `std::mem::zeroed` may do";
}

#[derive(Clone, Copy, Debug, PartialEq, SerBin, DeBin)]
pub enum Construction {
    /// C++ makes all zeros.
    Trivial,
    /// C++ runs initialisers or a constructor.
    Runs,
}

/// A record's named bitfields. C++ has no constant that tells where one lies, so Rust calls
/// accessors that nvcc compiles.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Bitfields {
    pub tag: Tag,
    pub fields: Vec<Bitfield>,
}
