//! Writes a call's arguments as text, by following their types in the schema. New allocations and
//! handles get their names on the way. `audit/trace/README.md` describes the format.

use std::sync::Arc;

use cuda_sys_trace_format::functions::{Action, Origin};
use cuda_sys_trace_format::{Bracket, Float, Kind, Token, Value, escape};

use crate::arguments::Arguments;
use crate::call::Call;
use crate::driver;
use crate::kernels::{Kernel, Kernels};
use crate::memory::{self, Reader};
use crate::objects::{self, Allocation, Objects};
use crate::schema::{Case, Field, Role, Type, enumerator};

/// The most elements that are written for an array of a call that failed, whose count may be any
/// number.
const LONGEST_REFUSED_ARRAY: usize = 1024;

/// The line of one call, while its arguments are written.
pub struct Line<'a> {
    text: &'a mut String,
    call: &'a Call,
    objects: &'a mut Objects,
    kernels: &'a mut Kernels,
    reader: Reader,
    /// Whether the parameter that is being written is one that the call wrote.
    is_output: bool,
    /// The kernel that the line has just named. Its arguments come later.
    kernel: Option<Arc<Kernel>>,
    /// The last graph that the line has named.
    graph: Option<usize>,
    /// The pinned and managed memory among the arguments of the call's kernel.
    pub host_arguments: Vec<Allocation>,
}

impl<'a> Line<'a> {
    pub fn new(
        text: &'a mut String,
        call: &'a Call,
        objects: &'a mut Objects,
        kernels: &'a mut Kernels,
    ) -> Self {
        let reader = call.reader;
        Self {
            text,
            call,
            objects,
            kernels,
            reader,
            is_output: false,
            kernel: None,
            graph: None,
            host_arguments: Vec::new(),
        }
    }

    pub fn write_arguments(&mut self) {
        for field in self.call.function.fields {
            self.argument(field);
        }
    }

    /// Writes `name=input`, `name->output`, or `name=old->new`.
    fn argument(&mut self, field: &Field) {
        let Call { parameters, succeeded, ref notes, .. } = *self.call;
        self.is_output = field.role != Role::In;
        let at = parameters + field.offset;
        if !self.is_output || self.reader.word(at) == Some(0) {
            self.put(Token::Field(field.name));
            return self.value(&field.ty, at, parameters);
        }
        if let (Role::Exchanged, Type::Pointer(Type::Enum(names), _), Some(old)) =
            (field.role, &field.ty, notes.exchanged)
        {
            self.put(Token::Field(field.name));
            self.put_value(enumerator(names, old as i32));
            self.put(Token::Becomes);
        } else {
            self.put(Token::Output(field.name));
        }
        // A failed update of a graph says in `resultInfo` why it failed.
        if succeeded || field.name == "resultInfo" {
            self.value(&field.ty, at, parameters);
        } else {
            self.put_value(Value::Unset);
        }
    }

    fn put(&mut self, token: Token) {
        token.write(self.text);
    }

    fn put_value(&mut self, value: Value) {
        self.put(Token::Value(value));
    }

    fn put_text(&mut self, text: &str) {
        self.put_value(Value::Text(&escape(text)));
    }

    /// Writes the value at address `at`, or else `unreadable`. `record` is the address of the
    /// struct that holds it, where another field may give its length or its tag.
    fn value(&mut self, ty: &Type, at: usize, record: usize) {
        let start = self.text.len();
        if self.try_value(ty, at, record).is_none() {
            self.text.truncate(start);
            self.put_value(Value::Unreadable);
        }
    }

    /// Like `value`, but returns `None` where memory cannot be read, and may leave some text
    /// behind.
    fn try_value(&mut self, ty: &Type, at: usize, record: usize) -> Option<()> {
        let reader = self.reader;
        match *ty {
            Type::Signed(size) => {
                self.put_value(Value::signed(reader.unsigned(at, size)? as u64, size))
            }
            Type::Unsigned(size) => {
                self.put_value(Value::Integer(reader.unsigned(at, size)? as i128))
            }
            Type::Float => {
                let number = f32::from_bits(reader.unsigned(at, 4)? as u32);
                self.put_value(Value::Float(Float::of_single(number)))
            }
            Type::Enum(names) => self.put_value(enumerator(names, reader.unsigned(at, 4)? as i32)),
            Type::Characters(length) => self.put_text(&memory::text(at, length)?),
            Type::Opaque | Type::Record(_, []) => self.put_value(Value::Opaque),
            Type::Words(size) => {
                self.array(&Type::Signed(4), at, reader.number(size, record)? / 4, record)?
            }
            Type::Array(element, length) => self.array(element, at, length, record)?,
            Type::Record(_, fields) => self.record(fields, at)?,
            Type::Choice(tag, cases) => self.choice(tag, cases, at, record),
            _ => match reader.word(at)? {
                0 => self.put_value(Value::Null),
                pointer => self.pointer(ty, pointer, record)?,
            },
        }
        Some(())
    }

    /// Writes the member of a union that its tag selects.
    fn choice(&mut self, tag: &Field, cases: &[Case], at: usize, record: usize) {
        let tag = self.reader.number(tag, record).map(|tag| tag as i32);
        match cases.iter().find(|case| case.tag.is_none() || case.tag == tag) {
            Some(Case { member: "", ty, .. }) => self.value(ty, at, record),
            Some(Case { member, ty, .. }) => {
                self.put(Token::Open(Bracket::Struct));
                self.put(Token::Field(member));
                self.value(ty, at, record);
                self.put(Token::Close(Bracket::Struct));
            }
            None => self.put_value(Value::Opaque),
        }
    }

    /// Writes a pointer or a handle that is not null.
    fn pointer(&mut self, ty: &Type, pointer: usize, record: usize) -> Option<()> {
        let (Call { function, succeeded, notes, .. }, reader) = (self.call, self.reader);
        match *ty {
            Type::Handle("symbol") => match self.call.variable(pointer, self.objects) {
                Some(name) => Token::Value(Value::Text(&escape(name))).write(self.text),
                None => self.handle("symbol", pointer),
            },
            Type::Handle(kind) => self.handle(kind, pointer),
            Type::Allocation(origin, size) => {
                if *succeeded && function.action().creates() {
                    self.allocate(origin, pointer, reader.number(size, record)?);
                }
                self.address(pointer);
            }
            Type::Address => self.address(pointer),
            Type::Kernel => {
                let handle = if self.is_output && function.action() == Action::FindsKernel {
                    pointer
                } else {
                    notes.kernel
                };
                // SAFETY: the driver has just returned the handle, or accepted it.
                self.kernel = unsafe { self.kernels.get(pointer, handle) };
                let name = self.kernel.as_ref().map(|kernel| Value::Text(&kernel.name));
                Token::Value(name.unwrap_or(Value::Word("kernel"))).write(self.text);
            }
            Type::Arguments => {
                self.kernel_arguments(|kernel| Arguments::of_pointers(kernel, pointer, reader))?
            }
            Type::ArgumentBuffer => {
                self.kernel_arguments(|kernel| Arguments::of_buffer(kernel, pointer, reader))?
            }
            Type::OpaquePointer => self.put_value(Value::Opaque),
            Type::Callback => self.put_value(Value::Word("function")),
            Type::Text => self.put_text(&memory::text(pointer, 4096)?),
            Type::Pointer(target, None) => self.try_value(target, pointer, record)?,
            Type::Pointer(element, Some(length)) => {
                let room =
                    notes.exchanged.filter(|_| length.role == Role::Capacity).unwrap_or(usize::MAX);
                self.array(
                    element,
                    pointer,
                    self.reader.number(length, record)?.min(room),
                    record,
                )?;
            }
            _ => return None,
        }
        Some(())
    }

    fn record(&mut self, fields: &[Field], at: usize) -> Option<()> {
        // A struct that cannot be read is one `unreadable`, and not one for each field.
        self.reader.unsigned(at, 1)?;
        self.put(Token::Open(Bracket::Struct));
        for field in fields {
            if !field.name.is_empty() {
                self.put(Token::Field(field.name));
            }
            self.value(&field.ty, at + field.offset, at);
        }
        self.put(Token::Close(Bracket::Struct));
        Some(())
    }

    fn array(&mut self, element: &Type, at: usize, length: usize, record: usize) -> Option<()> {
        let length = if self.call.succeeded { length } else { length.min(LONGEST_REFUSED_ARRAY) };
        self.put(Token::Open(Bracket::List));
        for index in 0..length {
            self.try_value(element, at.checked_add(index * element.stride())?, record)?;
        }
        self.put(Token::Close(Bracket::List));
        Some(())
    }

    /// Writes a handle's name, and gives it one if it is new.
    fn handle(&mut self, kind: &'static str, value: usize) {
        match (kind, value) {
            ("stream", 1) => return self.put_value(Value::Word("cudaStreamLegacy")),
            ("stream", 2) => return self.put_value(Value::Word("cudaStreamPerThread")),
            _ => {}
        }
        let Call { function, notes, .. } = self.call;
        let key = objects::key(kind, value);
        if let Some(released) = notes.released.filter(|released| released.key == key) {
            return self.put_value(Value::Place(released.name.at(0)));
        }
        let is_new = self.is_output && function.action().creates();
        let was_known = self.objects.name_of(key).is_some();
        let name = self.objects.name_handle(kind, key, is_new);
        // A child graph, a level of a mipmap, a node and their like die with the object that they
        // came from.
        let is_part = ["graph", "array", "mipmap"].contains(&kind) && !is_new && !was_known;
        if is_part || self.is_output && ["node", "condition"].contains(&kind) {
            let owners = ["graph", "node", "mipmap", "array", "graphicsResource"];
            let owner = owners.iter().find_map(|kind| self.call.handle(kind, Role::In));
            self.objects.adopt(key, owner.or(self.graph).unwrap_or(0));
        }
        if kind == "graph" {
            self.graph = Some(key);
        }
        self.put_value(Value::Place(name.at(0)));
    }

    fn allocate(&mut self, origin: Origin, start: usize, size: usize) {
        let origin_of_memory = match origin {
            Origin::Pool => driver::memory_at(start).origin(),
            known => known,
        };
        let kind = match origin_of_memory {
            Origin::Device | Origin::Pool => Kind::Device,
            Origin::Pinned | Origin::Registered => Kind::Pinned,
            Origin::Managed => Kind::Managed,
        };
        self.objects.allocate(origin, kind, start..start.saturating_add(size));
    }

    /// Writes an address as its allocation and offset, or else as its kind of memory.
    fn address(&mut self, address: usize) {
        if let Some(released) = self.call.notes.released.filter(|released| released.key == address)
        {
            return self.put_value(Value::Place(released.name.at(0)));
        }
        // `locate` accepts an allocation's end, but an output there is the start of new memory.
        let known = match self.is_output {
            true => self.objects.holding(address),
            false => self.objects.locate(address),
        };
        if let Some(allocation) = known {
            return self.put_value(Value::Place(allocation.place(address)));
        }
        match driver::memory_at(address) {
            // The call has returned memory whose size its parameters do not give: pitched memory, a
            // device variable's, or another process's.
            memory if self.is_output && memory.rest != 0 => {
                self.allocate(memory.origin(), address, memory.rest);
                self.address(address);
            }
            memory => self.put_value(Value::Memory(memory.kind)),
        }
    }

    /// Writes the arguments of the kernel that the line has named.
    fn kernel_arguments(&mut self, read: impl FnOnce(&Kernel) -> Option<Arguments>) -> Option<()> {
        let Some(kernel) = self.kernel.take() else {
            self.put_value(Value::Opaque);
            return Some(());
        };
        let arguments = read(&kernel)?;
        arguments.write(self.text, &kernel, self.objects);
        self.host_arguments.extend(arguments.host_memory(self.objects));
        Some(())
    }
}
