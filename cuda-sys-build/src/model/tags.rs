//! How C++ code names a record or an enum, also one that has no name of its own.

use nanoserde::{DeBin, SerBin};

use super::Id;

#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Tag {
    pub id: Id,
    /// As in `ns::Vec<float, 4>`. For an unnamed type, this is only a description.
    pub name: String,
    pub route: Route,
    /// How C code writes it, if it was read from a C file.
    pub in_c: Option<String>,
    /// Whether code outside a class cannot name it.
    pub is_private: bool,
}

// One type may be written with `struct` in one file and with `class` in another.
impl PartialEq for Tag {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Tag {}

impl std::hash::Hash for Tag {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

/// The way by which C++ code reaches a tag.
#[derive(Clone, Debug, SerBin, DeBin)]
pub enum Route {
    /// By its name. The keyword finds a type that a function or a variable of the same name hides.
    Name(Option<Keyword>),
    /// An unnamed enum is the type of its first enumerator. `scope` is empty or ends with `::`.
    Enumerator { scope: String, first: String },
    /// The type of a field. `number` counts the holder's unnamed types, from 1.
    Field { holder: Box<Tag>, field: String, number: usize },
    /// An anonymous struct or union, whose fields C++ reaches through its holder.
    Anonymous { holder: Box<Tag>, offset: u64, number: usize },
    /// Through the typedef, variable or macro `name`, which is or points to the tag. `ty` spells
    /// the type of `name`.
    Declarator { name: String, ty: String },
}

#[derive(Clone, Copy, Debug, SerBin, DeBin)]
pub enum Keyword {
    Struct,
    Class,
    Union,
    Enum,
}

impl Keyword {
    /// With a space after it.
    pub fn text(self) -> &'static str {
        match self {
            Self::Struct => "struct ",
            Self::Class => "class ",
            Self::Union => "union ",
            Self::Enum => "enum ",
        }
    }
}

/// Where C++ code can mention a type, from the easiest to the hardest. Code that can mention a
/// harder one can mention the easier ones too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reach {
    /// Anywhere.
    Open,
    /// Only in device code: nvcc's front end cannot spell it for the host compiler.
    Unnamed,
    /// Only where access is not checked.
    Private,
}

impl Tag {
    /// The type, as C++ code after the user's file can write it. For an anonymous member, this is
    /// the record through which its fields are reached.
    pub fn spelling(&self) -> String {
        if let Some(spelling) = &self.in_c {
            return spelling.clone();
        }
        match &self.route {
            Route::Name(keyword) => {
                let keyword = keyword.map_or("", Keyword::text);
                format!("::cuda_sys::_Id<{keyword}::{}>", self.name)
            }
            Route::Enumerator { scope, first } => format!("decltype(::{scope}{first})"),
            Route::Field { holder, field, .. } => {
                format!("::cuda_sys::_Leaf<{}>", holder.type_of(field))
            }
            Route::Anonymous { holder, .. } => holder.spelling(),
            Route::Declarator { ty, .. } => format!("::cuda_sys::_Leaf<{ty}>"),
        }
    }

    /// What C++ code writes before `::` to name one of its members.
    pub fn scope(&self) -> String {
        match self.route {
            Route::Name(_) => format!("::{}", self.name),
            _ => self.spelling(),
        }
    }

    /// An expression for one of its fields, which must not be evaluated.
    pub fn field(&self, name: &str) -> String {
        format!("(({} *)0)->{name}", self.spelling())
    }

    /// The type of one of its fields, as C++ code can write it.
    pub fn type_of(&self, field: &str) -> String {
        format!("decltype({})", self.field(field))
    }

    pub fn is_anonymous(&self) -> bool {
        matches!(self.route, Route::Anonymous { .. })
    }

    /// Where it starts within the record that `spelling` names.
    pub fn offset(&self) -> u64 {
        match &self.route {
            Route::Anonymous { holder, offset, .. } => holder.offset() + offset,
            _ => 0,
        }
    }

    /// Where code can use `spelling` to get at its members.
    pub fn reach(&self) -> Reach {
        match &self.route {
            _ if self.is_private => Reach::Private,
            Route::Name(_) | Route::Enumerator { .. } => Reach::Open,
            Route::Anonymous { holder, .. } => holder.reach(),
            Route::Field { .. } | Route::Declarator { .. } => Reach::Unnamed,
        }
    }

    /// Where code can compare another type with this one.
    pub fn own_reach(&self) -> Reach {
        match self.route {
            Route::Name(_) => self.reach(),
            _ => self.reach().max(Reach::Unnamed),
        }
    }
}

/// A record or an enum that the crate `cuda_sys` has, so that it is one type in every crate.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Shared {
    pub tag: Tag,
    /// Its module, unless it is the runtime's own and so in the crate's root.
    pub module: Option<String>,
    pub is_record: bool,
    pub has_pointer: bool,
    /// `None` if it is incomplete.
    pub extent: Option<Extent>,
}

#[derive(Clone, Copy, Debug, PartialEq, SerBin, DeBin)]
pub struct Extent {
    pub size: u64,
    pub align: u64,
}
