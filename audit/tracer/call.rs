//! One call to CUDA, as CUPTI hands it over.

use crate::c;
use crate::memory::Reader;
use crate::objects::{self, Name, Objects};
use crate::schema::{Field, Function, Role, Type};
use crate::watch::{Launch, Time};

pub struct Call {
    pub function: &'static Function,
    /// The address of the struct of parameters.
    pub parameters: usize,
    pub reader: Reader,
    pub succeeded: bool,
    pub notes: Notes,
    pub thread: usize,
    /// The driver's handle of the thread's current context.
    pub context: usize,
}

/// What was seen before the call or during it. All else is read afterwards, when its status says
/// whether the pointers were good.
#[derive(Default)]
pub struct Notes {
    pub began: Time,
    /// The old value of the parameter which the call both reads and writes.
    pub exchanged: Option<usize>,
    pub leaving: Option<Leaving>,
    /// The driver's handle of the kernel that the call concerned, or 0.
    pub kernel: usize,
    /// The device variables that the runtime looked up.
    pub variables: Vec<String>,
    pub launch: Launch,
    /// What the driver said about a failure.
    pub log: String,
}

/// The object that a call destroys, whose address another thread may get at once.
#[derive(Clone, Copy)]
pub struct Leaving {
    pub key: usize,
    pub name: Name,
}

impl Function {
    /// The parameter which it both reads and writes.
    pub fn exchanged(&self) -> Option<&Field> {
        self.fields.iter().find(|field| matches!(field.role, Role::Exchanged | Role::Capacity))
    }
}

impl Call {
    /// The first parameter that has one of these names.
    pub fn field(&self, names: &[&str]) -> Option<&'static Field> {
        self.function.fields.iter().find(|field| names.contains(&field.name))
    }

    pub fn number(&self, names: &[&str]) -> Option<usize> {
        self.reader.number(self.field(names)?, self.parameters)
    }

    /// A pointer itself, where `number` gives its target.
    pub fn pointer(&self, names: &[&str]) -> Option<usize> {
        self.reader.word(self.parameters + self.field(names)?.offset)
    }

    /// The last parameter that is a handle of this kind, or returns one.
    pub fn handle(&self, wanted: &str, role: Role) -> Option<usize> {
        let field = self.function.fields.iter().rfind(|field| match field.ty {
            Type::Handle(kind) | Type::Pointer(&Type::Handle(kind), None) => {
                kind == wanted && field.role == role
            }
            _ => false,
        })?;
        self.reader.number(field, self.parameters)
    }

    /// The handle of the stream that the call uses, which is 0 if it names none.
    pub fn stream(&self) -> usize {
        let offset = match self.function.family {
            "cuLaunchKernelEx" => std::mem::offset_of!(c::CUlaunchConfig, hStream),
            _ => std::mem::offset_of!(c::cudaLaunchConfig_t, stream),
        };
        let configured = || self.reader.word(self.pointer(&["config"])?.checked_add(offset)?);
        self.handle("stream", Role::In).or_else(configured).unwrap_or(0)
    }

    /// The object that the call is about to destroy.
    pub fn leaving(&self, objects: &Objects) -> Option<Leaving> {
        let mut fields = self.function.fields.iter().filter(|_| self.function.releases);
        let field = fields.find(|field| matches!(field.ty, Type::Handle(_) | Type::Address))?;
        let value = self.reader.number(field, self.parameters)?;
        match field.ty {
            Type::Handle(kind) => {
                let key = objects::key(kind, value);
                objects.known(key).map(|name| Leaving { key, name })
            }
            _ => (objects.holding(value).filter(|allocation| allocation.start == value))
                .map(|allocation| Leaving { key: value, name: allocation.name }),
        }
    }

    /// The name of the device variable at `symbol`.
    pub fn variable<'a>(&'a self, symbol: usize, objects: &'a Objects) -> Option<&'a str> {
        // A runtime that looks up several at once does not show which it means.
        let looked_up = match &self.notes.variables[..] {
            [first, rest @ ..] if rest.iter().all(|other| other == first) => Some(&**first),
            _ => None,
        };
        objects.variable_at(symbol).or(looked_up)
    }
}
