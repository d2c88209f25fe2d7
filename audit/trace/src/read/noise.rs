//! Takes out of a trace what says nothing about a port: calls that do not count, other spellings of
//! one call, and arguments that have no effect or differ in each run.

use cuda_sys_trace_format::functions::Action;
use cuda_sys_trace_format::{Bracket, Call, Kind, Token, Tokens, Value};

/// A function that C++ overloads and macros call where the source names a plainer one.
struct Spelling {
    function: &'static str,
    /// The arguments that the plain function lacks, as they must end the call's.
    extra: &'static str,
    plain: &'static str,
}

const SPELLINGS: &[Spelling] = &[
    Spelling { function: "cudaHostAlloc", extra: ", flags=0", plain: "cudaMallocHost" },
    Spelling { function: "cudaEventCreateWithFlags", extra: ", flags=0", plain: "cudaEventCreate" },
    Spelling {
        function: "cudaStreamCreateWithFlags",
        extra: ", flags=0",
        plain: "cudaStreamCreate",
    },
    Spelling {
        function: "cudaGraphInstantiateWithFlags",
        extra: "",
        plain: "cudaGraphInstantiate",
    },
];

/// Outputs that differ from run to run.
const MEASURES: &[&str] = &["ms", "streamId", "id_out", "ctxId"];

/// The locations whose `id` CUDA ignores.
const WITHOUT_ID: &[&str] = &[
    "cudaMemLocationTypeHost",
    "cudaMemLocationTypeHostNumaCurrent",
    "cudaMemLocationTypeInvalid",
    "cudaMemLocationTypeNone",
];

/// Whether the call is compared.
pub fn counts(call: &Call) -> bool {
    match call.action().unwrap_or(Action::Nothing) {
        Action::LaunchesKernel | Action::LaunchesGraph => true,
        Action::Copies | Action::CopiesBetweenDevices | Action::Fills => true,
        // Whether a library allocates, waits or polls depends on how far the GPU has come.
        _ if call.library.is_some() => false,
        Action::Reads => call.has_failed(),
        // The failure has its own line.
        Action::RepeatsError => false,
        Action::Polls => !call.is_not_ready(),
        _ => true,
    }
}

/// Whether `--ignore` with this name means the call.
pub fn is_named(call: &Call, name: &str) -> bool {
    let library = call.called();
    [call.function, call.family(), respelled(*call).function, library]
        .into_iter()
        .chain(library.strip_suffix("_v2"))
        .any(|own| own.eq_ignore_ascii_case(name))
}

/// The call under its plain spelling, if `SPELLINGS` has one.
pub fn respelled(call: Call) -> Call {
    let other = SPELLINGS.iter().find_map(|&Spelling { function, extra, plain }| {
        let arguments =
            call.arguments.filter(|_| call.function == function)?.strip_suffix(extra)?;
        Some(Call { function: plain, arguments: Some(arguments), ..call })
    });
    other.unwrap_or(call)
}

/// A value or a bracket among a call's arguments.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    /// The name of the argument or the field. An element of a list has none.
    pub name: Option<&'a str>,
    pub token: Token<'a>,
    /// Where it stands among a kernel's arguments, if it is a value there.
    pub slot: Option<Slot>,
    /// Whether it may be padding, or anything else that has no effect.
    pub is_of_unknown_meaning: bool,
}

/// A word of one of a kernel's arguments.
#[derive(Clone, Copy, Default)]
pub struct Slot {
    pub parameter: usize,
    /// In bytes.
    pub offset: u64,
}

/// A call's arguments as they are compared: what CUDA ignores or measures is blank, and an empty
/// list is a null pointer.
pub struct Parts<'a> {
    tokens: Tokens<'a>,
    is_of_library: bool,
    /// How many brackets of a kernel's arguments are open. It is 2 inside a struct.
    depth: usize,
    next_slot: Slot,
    previous: Token<'a>,
}

impl<'a> Parts<'a> {
    pub fn of(call: &Call<'a>) -> Self {
        let is_of_library = call.library.is_some();
        let (depth, next_slot) = Default::default();
        Self { tokens: call.tokens(), is_of_library, depth, next_slot, previous: Token::Becomes }
    }

    fn is_blank(&self, name: &str) -> bool {
        let lacks_id =
            matches!(self.previous, Token::Value(Value::Word(it)) if WITHOUT_ID.contains(&it));
        MEASURES.contains(&name) || name == "id" && lacks_id
    }

    /// Follows the brackets of a kernel's arguments, and returns the slot of a value among those.
    fn step(&mut self, name: Option<&str>, token: Token) -> Option<Slot> {
        let slot = self.next_slot;
        let next_argument = Slot { parameter: slot.parameter + 1, offset: 0 };
        match (token, self.depth) {
            (Token::Open(_), 0) if matches!(name, Some("args" | "kernelParams" | "extra")) => {
                (self.depth, self.next_slot) = (1, Slot::default());
            }
            (_, 0) => return None,
            (Token::Open(_), _) => self.depth += 1,
            (Token::Close(_), _) => (self.depth, self.next_slot) = (self.depth - 1, next_argument),
            (_, 1) => self.next_slot = next_argument,
            _ => self.next_slot.offset += 8,
        }
        token.value().and(Some(slot))
    }

    fn is_of_unknown_meaning(&self, token: Token) -> bool {
        let memory = token.value().and_then(Value::memory);
        let is_memory = matches!(memory, Some(Kind::Device | Kind::Pinned | Kind::Managed));
        // A struct's words and bytes of unknown type may be padding. A library's kernel has unknown
        // parameters, and which part of its workspace a library uses depends on timing.
        self.depth > 1
            || matches!(token, Token::Value(Value::Bytes(_)))
            || self.is_of_library && (self.depth > 0 || is_memory)
    }
}

impl<'a> Iterator for Parts<'a> {
    type Item = Part<'a>;

    fn next(&mut self) -> Option<Part<'a>> {
        let first = self.tokens.next()?;
        let name = first.name();
        let mut token = if name.is_some() { self.tokens.next()? } else { first };
        if token == Token::Open(Bracket::List)
            && self.tokens.clone().next() == Some(Token::Close(Bracket::List))
        {
            self.tokens.next();
            token = Token::Value(Value::Null);
        }
        if name.is_some_and(|name| self.is_blank(name)) {
            token = Token::Value(Value::Unset);
        }
        let slot = self.step(name, token);
        self.previous = token;
        let is_of_unknown_meaning = self.is_of_unknown_meaning(token);
        Some(Part { name, token, slot, is_of_unknown_meaning })
    }
}
