//! One list of what a file declares. Each item is kept, or left out with a reason.
//!
//! An item's Rust text refers to other items and to symbols by marks, which are filled in once
//! the lists of all files have been merged and the names given out.

const OPEN: char = '\u{1}';
const CLOSE: char = '\u{2}';

#[derive(Clone, Debug, Default)]
pub struct Item {
    /// The same for one C++ entity in every file.
    pub key: String,
    /// Its C++ name and its `file:line`, for messages.
    pub label: String,
    pub place: String,
    /// The Rust name that it asks for.
    pub name: String,
    pub kind: Kind,
    /// Of the items that ask for one name, the lowest gets it: by rank, then by position.
    pub rank: Rank,
    pub position: u64,
    /// Whether Rust gets it even if no other item needs it.
    pub is_wanted: bool,
    /// A forward declaration, which gives way to a definition in another file.
    pub is_weak: bool,
    /// Each file that defines it has a copy of its own, which can change apart from the others.
    pub is_per_file: bool,
    /// What must be equal in all files. Empty if the file knows too little to disagree.
    pub identity: String,
    /// The C++ symbol behind a function or a variable.
    pub symbol: String,
    pub rust: String,
    /// For an `Impl`: the key of the item that it belongs to.
    pub owner: String,
    pub left_out: Option<Reason>,
    /// These two are gone once nvcc has compiled the file.
    pub is_static_kernel: bool,
    pub checks: Vec<Check>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    Type,
    /// A type that is also a value, as a tuple struct is.
    Enum,
    #[default]
    Value,
    /// A generic function, and the trait of the same name that lists its instances.
    Template,
    /// Has no name.
    Impl,
    /// An `Impl` of `Default`.
    Default,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// Named by a `CUDA_SYS_*` macro.
    Export,
    #[default]
    Plain,
    /// Takes a number after the plain overloads, so that it does not change theirs.
    Later,
    /// Goes without a name if another item has it.
    IfFree,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reason {
    pub cause: String,
    pub help: String,
}

impl Reason {
    pub fn new(cause: impl Into<String>, help: impl Into<String>) -> Self {
        Self { cause: cause.into(), help: help.into() }
    }
}

/// Something for nvcc to compile on an item's behalf.
#[derive(Clone, Debug, Hash)]
pub struct Check {
    /// Completes "nvcc does not confirm …".
    pub claim: String,
    pub code: String,
    pub form: Form,
}

/// Of the first three, a later one serves for an earlier one too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Form {
    /// A condition for every pass.
    Assert,
    /// A condition on an unnamed type, which nvcc's front end cannot spell for the host compiler.
    Unnamed,
    /// A condition that names private members.
    Private,
    /// A condition on a `const float`, which only the device passes accept in a `static_assert`.
    Folded,
    /// A condition that only the host compiler's optimiser can evaluate.
    FoldedOnHost,
    /// A definition or a directive.
    Code,
}

impl Item {
    pub fn check(&mut self, form: Form, claim: impl Into<String>, code: impl Into<String>) {
        self.checks.push(Check { claim: claim.into(), code: code.into(), form });
    }

    /// Whether its checks may use the user's macros.
    pub fn sees_macros(&self) -> bool {
        self.key.starts_with("macro ") || self.key.starts_with("request ")
    }

    pub fn has_name(&self) -> bool {
        !matches!(self.kind, Kind::Impl | Kind::Default)
    }

    /// The keys of the other items that its Rust text relies on.
    pub fn needs(&self) -> impl Iterator<Item = &str> {
        marks(&self.rust).filter_map(|mark| match mark {
            Mark::Name(key) | Mark::Need(key) if key != self.key => Some(key),
            _ => None,
        })
    }

    pub fn symbols(&self) -> impl Iterator<Item = &str> {
        marks(&self.rust).filter_map(|mark| match mark {
            Mark::Symbol(symbol) => Some(symbol),
            _ => None,
        })
    }

    pub fn to_row(&self) -> Vec<String> {
        let flags = [self.is_wanted, self.is_weak, self.is_per_file].map(u8::from);
        let small = [self.kind as u8, self.rank as u8].into_iter().chain(flags);
        let mut row = vec![small.map(char::from).collect(), self.position.to_string()];
        let Self { key, label, place, name, identity, symbol, rust, owner, .. } = self;
        row.extend([key, label, place, name, identity, symbol, rust, owner].map(String::clone));
        row.extend(self.left_out.iter().flat_map(|why| [why.cause.clone(), why.help.clone()]));
        row
    }

    /// The row must come from this build script's own `to_row`.
    pub fn from_row(row: &[String]) -> Self {
        let small = |index: usize| usize::from(row[0].as_bytes()[index]);
        let [key, label, place, name, identity, symbol, rust, owner] =
            std::array::from_fn(|index| row[index + 2].clone());
        Self {
            kind: [Kind::Type, Kind::Enum, Kind::Value, Kind::Template, Kind::Impl, Kind::Default]
                [small(0)],
            rank: [Rank::Export, Rank::Plain, Rank::Later, Rank::IfFree][small(1)],
            is_wanted: small(2) == 1,
            is_weak: small(3) == 1,
            is_per_file: small(4) == 1,
            position: row[1].parse().unwrap_or_default(),
            left_out: row.get(10).map(|cause| Reason::new(cause, &row[11])),
            is_static_kernel: false,
            checks: Vec::new(),
            key,
            label,
            place,
            name,
            identity,
            symbol,
            rust,
            owner,
        }
    }
}

#[derive(Clone, Copy)]
pub enum Mark<'a> {
    /// Becomes the Rust name of the item with this key.
    Name(&'a str),
    /// Becomes nothing, but the text is only right if that item is confirmed.
    Need(&'a str),
    /// Becomes the name under which the library has this symbol of the item's file.
    Symbol(&'a str),
}

impl std::fmt::Display for Mark<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (tag, text) = match self {
            Self::Name(key) => ('n', key),
            Self::Need(key) => ('?', key),
            Self::Symbol(symbol) => ('@', symbol),
        };
        write!(f, "{OPEN}{tag}{text}{CLOSE}")
    }
}

/// Splits what follows an `OPEN` into the mark and the text after it.
fn split_mark(part: &str) -> (Mark<'_>, &str) {
    let (mark, rest) = part.split_once(CLOSE).expect("marks are closed");
    match mark.split_at(1) {
        ("n", key) => (Mark::Name(key), rest),
        ("?", key) => (Mark::Need(key), rest),
        (_, symbol) => (Mark::Symbol(symbol), rest),
    }
}

fn marks(text: &str) -> impl Iterator<Item = Mark<'_>> {
    text.split(OPEN).skip(1).map(|part| split_mark(part).0)
}

pub fn fill(text: &str, mut with: impl FnMut(Mark) -> String) -> String {
    let mut parts = text.split(OPEN);
    let mut filled = parts.next().unwrap_or_default().to_owned();
    for (mark, rest) in parts.map(split_mark) {
        filled += &with(mark);
        filled += rest;
    }
    filled
}
