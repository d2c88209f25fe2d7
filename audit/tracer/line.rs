//! Writes a call's arguments as text. `docs/trace-format.md` describes the format.

use std::fmt::Write;
use std::sync::Arc;

use crate::arguments::Arguments;
use crate::call::Call;
use crate::driver;
use crate::kernels::{Kernel, Kernels};
use crate::memory::{self, Reader};
use crate::numbers::{decimal, enumerator, float, signed};
use crate::objects::{self, Allocation, Objects, Origin};
use crate::schema::{Field, Role, Type};

/// A refused call's count may be any number.
const LONGEST_REFUSED_ARRAY: usize = 1024;

pub struct Line<'a> {
    text: &'a mut String,
    call: &'a Call,
    objects: &'a mut Objects,
    kernels: &'a mut Kernels,
    reader: Reader,
    is_output: bool,
    kernel: Option<Arc<Kernel>>,
    /// The last graph that the call returned.
    graph: Option<usize>,
    /// The pinned and managed memory among the arguments of the call's kernel.
    pub passed: Vec<Allocation>,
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
            passed: Vec::new(),
        }
    }

    pub fn arguments(&mut self) {
        let Call { function, parameters, succeeded, ref notes, .. } = *self.call;
        for (index, field) in function.fields.iter().enumerate() {
            self.separate(index);
            self.text.push_str(field.name);
            self.is_output = field.role != Role::In;
            let at = parameters + field.offset;
            if !self.is_output || self.reader.word(at) == Some(0) {
                self.text.push('=');
                self.value(&field.ty, at, parameters);
                continue;
            }
            if let (Role::Exchanged, Type::Pointer(Type::Enum(names), _), Some(old)) =
                (field.role, &field.ty, notes.exchanged)
            {
                self.text.push('=');
                enumerator(self.text, names, old as i32);
            }
            self.text.push_str("->");
            // A failed update says here why it failed.
            if succeeded || field.name == "resultInfo" {
                self.value(&field.ty, at, parameters);
            } else {
                self.text.push('?');
            }
        }
    }

    fn separate(&mut self, index: usize) {
        self.text.push_str(if index == 0 { "" } else { ", " });
    }

    /// `record` is the address of the struct that holds the value's neighbours.
    fn value(&mut self, ty: &Type, at: usize, record: usize) {
        let start = self.text.len();
        if self.readable(ty, at, record).is_none() {
            self.text.truncate(start);
            self.text.push_str("unreadable");
        }
    }

    fn readable(&mut self, ty: &Type, at: usize, record: usize) -> Option<()> {
        let reader = self.reader;
        match *ty {
            Type::Signed(size) => signed(self.text, reader.unsigned(at, size)?, size),
            Type::Unsigned(size) => decimal(self.text, reader.unsigned(at, size)?),
            Type::Float => float(self.text, reader.unsigned(at, 4)?, 4),
            Type::Enum(names) => enumerator(self.text, names, reader.unsigned(at, 4)? as i32),
            Type::Characters(length) => {
                write!(self.text, "{:?}", memory::text(at, length)?).ok()?
            }
            Type::Opaque | Type::Record(_, []) => self.text.push_str("opaque"),
            Type::Words(size) => {
                self.array(&Type::Signed(4), at, reader.number(size, record)? / 4, record)?
            }
            Type::Array(element, length) => self.array(element, at, length, record)?,
            Type::Record(_, fields) => self.record(fields, at)?,
            Type::Choice(tag, cases) => {
                let tag = reader.number(tag, record).map(|tag| tag as i32);
                match cases.iter().find(|(value, ..)| value.is_none() || *value == tag) {
                    Some((_, "", member)) => self.value(member, at, record),
                    Some((_, name, member)) => {
                        write!(self.text, "{{{name}=").ok()?;
                        self.value(member, at, record);
                        self.text.push('}');
                    }
                    None => self.text.push_str("opaque"),
                }
            }
            _ => match reader.word(at)? {
                0 => self.text.push_str("NULL"),
                pointer => self.pointer(ty, pointer, record)?,
            },
        }
        Some(())
    }

    fn pointer(&mut self, ty: &Type, pointer: usize, record: usize) -> Option<()> {
        let (Call { function, succeeded, notes, .. }, reader) = (self.call, self.reader);
        match *ty {
            Type::Handle("symbol") => match self.call.variable(pointer, self.objects) {
                Some(name) => write!(self.text, "{name:?}").ok()?,
                None => self.handle("symbol", pointer),
            },
            Type::Handle(kind) => self.handle(kind, pointer),
            Type::Allocation(origin, size) => {
                if *succeeded && function.creates {
                    self.allocate(origin, pointer, reader.number(size, record)?);
                }
                self.address(pointer);
            }
            Type::Address => self.address(pointer),
            Type::Kernel => {
                let handle = if self.is_output && function.family.ends_with("GetKernel") {
                    pointer
                } else {
                    notes.kernel
                };
                // SAFETY: the driver has just returned the handle, or accepted it.
                self.kernel = unsafe { self.kernels.get(pointer, handle) };
                self.text.push_str(self.kernel.as_ref().map_or("kernel", |kernel| &kernel.name));
            }
            Type::Arguments => {
                self.kernel_arguments(|kernel| Arguments::of_pointers(kernel, pointer, reader))?
            }
            Type::ArgumentBuffer => {
                self.kernel_arguments(|kernel| Arguments::of_buffer(kernel, pointer, reader))?
            }
            Type::OpaquePointer => self.text.push_str("opaque"),
            Type::Callback => self.text.push_str("function"),
            Type::Text => write!(self.text, "{:?}", memory::text(pointer, 4096)?).ok()?,
            Type::Pointer(target, None) => self.readable(target, pointer, record)?,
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
        self.reader.unsigned(at, 1)?;
        self.text.push('{');
        for (index, field) in fields.iter().enumerate() {
            self.separate(index);
            self.text.push_str(field.name);
            self.text.push_str(if field.name.is_empty() { "" } else { "=" });
            self.value(&field.ty, at + field.offset, at);
        }
        self.text.push('}');
        Some(())
    }

    fn array(&mut self, element: &Type, at: usize, length: usize, record: usize) -> Option<()> {
        let length = if self.call.succeeded { length } else { length.min(LONGEST_REFUSED_ARRAY) };
        self.text.push('[');
        for index in 0..length {
            self.separate(index);
            self.readable(element, at.checked_add(index * element.stride())?, record)?;
        }
        self.text.push(']');
        Some(())
    }

    fn handle(&mut self, kind: &'static str, value: usize) {
        match (kind, value) {
            ("stream", 1) => return self.text.push_str("cudaStreamLegacy"),
            ("stream", 2) => return self.text.push_str("cudaStreamPerThread"),
            _ => {}
        }
        let Call { function, notes, .. } = self.call;
        let key = objects::key(kind, value);
        if let Some(leaving) = notes.leaving.filter(|leaving| leaving.key == key) {
            return leaving.name.write(self.text, 0);
        }
        let is_new = self.is_output && function.creates;
        let was_known = self.objects.known(key).is_some();
        let name = self.objects.handle(kind, key, is_new);
        let is_part = ["graph", "array", "mipmap"].contains(&kind) && !is_new && !was_known;
        if is_part || self.is_output && ["node", "condition"].contains(&kind) {
            let owners = ["graph", "node", "mipmap", "array", "graphicsResource"];
            let owner = owners.iter().find_map(|kind| self.call.handle(kind, Role::In));
            self.objects.adopt(key, owner.or(self.graph).unwrap_or(0));
        }
        if kind == "graph" {
            self.graph = Some(key);
        }
        name.write(self.text, 0);
    }

    fn allocate(&mut self, origin: Origin, start: usize, size: usize) {
        let origin = match origin {
            Origin::Pool => driver::memory_at(start).origin(),
            known => known,
        };
        self.objects.allocate(origin, start, size);
    }

    fn address(&mut self, address: usize) {
        if let Some(leaving) = self.call.notes.leaving.filter(|leaving| leaving.key == address) {
            return leaving.name.write(self.text, 0);
        }
        // New memory often starts just where an older allocation ends.
        let known = match self.is_output {
            true => self.objects.holding(address),
            false => self.objects.locate(address),
        };
        if let Some(allocation) = known {
            return allocation.write(self.text, address);
        }
        match driver::memory_at(address) {
            // Such as pitched memory, a symbol's, or another process's.
            foreign if self.is_output && foreign.rest != 0 => {
                self.objects.allocate(foreign.origin(), address, foreign.rest);
                self.address(address);
            }
            foreign => self.text.push_str(foreign.kind.word()),
        }
    }

    fn kernel_arguments(&mut self, read: impl FnOnce(&Kernel) -> Option<Arguments>) -> Option<()> {
        let Some(kernel) = self.kernel.take() else {
            self.text.push_str("opaque");
            return Some(());
        };
        let arguments = read(&kernel)?;
        arguments.write(self.text, &kernel, self.objects);
        self.passed.extend(arguments.host_memory(self.objects));
        Some(())
    }
}
