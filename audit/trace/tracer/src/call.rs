//! One call to CUDA, as CUPTI hands it over.

use cuda_sys_trace_format::functions::Action;

use crate::c;
use crate::clock::Time;
use crate::memory::Reader;
use crate::objects::{self, Allocation, Name, Objects};
use crate::schema::{Field, Function, Role, Type};

pub struct Call {
    /// The name of the function, and the layout of its parameters.
    pub function: &'static Function,
    /// The address of the struct of parameters.
    pub parameters: usize,
    /// Reads the parameters and what they point to.
    pub reader: Reader,
    pub succeeded: bool,
    pub notes: Notes,
    /// The number of the calling thread.
    pub thread: u32,
    /// The driver's handle of the thread's current context.
    pub context: usize,
}

/// What was seen before the call or during it. Everything else is read after the call, when its
/// status says whether its pointers were good.
#[derive(Default)]
pub struct Notes {
    /// When the call began. A wait covers only the work that was queued by then.
    pub began: Time,
    /// The old value of the parameter which the call both reads and writes.
    pub exchanged: Option<usize>,
    pub released: Option<Released>,
    /// The driver's handle of the kernel that the call concerned, or 0.
    pub kernel: usize,
    /// The device variables that the runtime looked up.
    pub variables: Vec<String>,
    /// For a reset, the context that it destroys.
    pub context: usize,
    /// What the driver said about a failure.
    pub log: String,
}

/// The object that a call destroys. Its name is noted before the call, because another thread may
/// get the same address for a new object before this call has its line.
#[derive(Clone, Copy)]
pub struct Released {
    /// An allocation's start, or a handle's `objects::key`.
    pub key: usize,
    pub name: Name,
    /// It is `None` for a handle.
    pub allocation: Option<Allocation>,
}

impl Call {
    /// The first parameter that has one of these names. CUDA's functions have several names for the
    /// same thing, such as `count` and `size`.
    pub fn field(&self, names: &[&str]) -> Option<&'static Field> {
        self.function.fields.iter().find(|field| names.contains(&field.name))
    }

    /// The integer that such a parameter holds or points to.
    pub fn number(&self, names: &[&str]) -> Option<usize> {
        self.reader.number(self.field(names)?, self.parameters)
    }

    /// The value of such a parameter that is a pointer. Unlike `number`, this does not follow it.
    pub fn pointer(&self, names: &[&str]) -> Option<usize> {
        self.reader.word(self.parameters + self.field(names)?.offset)
    }

    /// The last handle of this kind, such as `"stream"`, that the call takes (`Role::In`) or
    /// returns (`Role::Out`).
    pub fn handle(&self, wanted: &str, role: Role) -> Option<usize> {
        let field = self.function.fields.iter().rfind(|field| match field.ty {
            Type::Handle(kind) | Type::Pointer(&Type::Handle(kind), None) => {
                kind == wanted && field.role == role
            }
            _ => false,
        })?;
        self.reader.number(field, self.parameters)
    }

    /// The handle of the stream in the call's parameters or in its launch configuration, or else 0.
    pub fn stream(&self) -> usize {
        let offset = match self.function.is_of_driver() {
            true => std::mem::offset_of!(c::CUlaunchConfig, hStream),
            false => std::mem::offset_of!(c::cudaLaunchConfig_t, stream),
        };
        let configured = || self.reader.word(self.pointer(&["config"])?.checked_add(offset)?);
        self.handle("stream", Role::In).or_else(configured).unwrap_or(0)
    }

    /// The object that the call is about to destroy.
    pub fn released(&self, objects: &Objects) -> Option<Released> {
        if self.function.action() != Action::Frees {
            return None;
        }
        let mut fields = self.function.fields.iter();
        let field = fields.find(|field| matches!(field.ty, Type::Handle(_) | Type::Address))?;
        let value = self.reader.number(field, self.parameters)?;
        if let Type::Handle(kind) = field.ty {
            let key = objects::key(kind, value);
            return Some(Released { key, name: objects.name_of(key)?, allocation: None });
        }
        let allocation = objects.holding(value).filter(|allocation| allocation.start == value)?;
        Some(Released { key: value, name: allocation.name, allocation: Some(allocation) })
    }

    /// The name of the device variable at `symbol`.
    pub fn variable<'a>(&'a self, symbol: usize, objects: &'a Objects) -> Option<&'a str> {
        // If the runtime looked up several variables during the call, any of them may be meant.
        let looked_up = match &self.notes.variables[..] {
            [first, rest @ ..] if rest.iter().all(|other| other == first) => Some(&**first),
            _ => None,
        };
        objects.variable_at(symbol).or(looked_up)
    }
}
