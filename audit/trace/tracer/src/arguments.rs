//! Copies the arguments of a kernel out of the program's memory, and writes them as text.

use cuda_sys_trace_format::{Bracket, Bytes, Float, Token, Value};

use crate::call::Call;
use crate::kernels::{Kernel, ParameterClass};
use crate::memory::Reader;
use crate::objects::{Allocation, Objects};
use crate::{c, driver};

/// The bytes of a kernel's arguments. Each argument starts a new word, and zeros fill up its last
/// word.
pub struct Arguments(Vec<[u8; 8]>);

impl Arguments {
    /// The arguments of a launch by the driver, which takes them in either of two forms.
    pub fn of_launch(kernel: &Kernel, call: &Call) -> Option<Self> {
        match call.pointer(&["extra"]) {
            Some(extra @ 1..) => Self::of_buffer(kernel, extra, call.reader),
            _ => Self::of_pointers(kernel, call.pointer(&["kernelParams"])?, call.reader),
        }
    }

    /// `pointers` is the address of an array that holds the address of each argument.
    pub fn of_pointers(kernel: &Kernel, pointers: usize, reader: Reader) -> Option<Self> {
        Self::read(kernel, reader, |index| reader.word(pointers.checked_add(8 * index)?))
    }

    /// `extra` is the address of a list of keys and values. One value is a buffer that holds all
    /// the arguments.
    pub fn of_buffer(kernel: &Kernel, extra: usize, reader: Reader) -> Option<Self> {
        let mut entries = (extra..usize::MAX - 8).step_by(16).map_while(|at| {
            let key = reader.word(at).filter(|key| *key != c::CU_LAUNCH_PARAM_END_AS_INT as usize);
            key.zip(key.and_then(|_| reader.word(at + 8)))
        });
        let (_, buffer) =
            entries.find(|(key, _)| *key == c::CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT as usize)?;
        Self::read(kernel, reader, |index| buffer.checked_add(kernel.parameters[index].offset))
    }

    /// `at` gives the address of the argument with an index.
    fn read(kernel: &Kernel, reader: Reader, at: impl Fn(usize) -> Option<usize>) -> Option<Self> {
        let mut words = Vec::with_capacity(16);
        for (index, parameter) in kernel.parameters.iter().enumerate() {
            let start = words.len();
            words.resize(start + parameter.size.div_ceil(8), [0; 8]);
            reader.copy(at(index)?, &mut words[start..].as_flattened_mut()[..parameter.size])?;
        }
        Some(Self(words))
    }

    /// The pinned and managed allocations that any word points into.
    pub fn host_memory(&self, objects: &Objects) -> impl Iterator<Item = Allocation> {
        let words = self.0.iter().filter(|_| objects.has_host_memory());
        let allocations = words.filter_map(|word| objects.locate(usize::from_le_bytes(*word)));
        allocations.filter(|allocation| allocation.kind.is_on_host())
    }

    pub fn write(&self, text: &mut String, kernel: &Kernel, objects: &Objects) {
        let mut words = &self.0[..];
        Token::Open(Bracket::List).write(text);
        for parameter in &kernel.parameters {
            let (own, rest) = words.split_at(parameter.size.div_ceil(8));
            let bytes = &own.as_flattened()[..parameter.size];
            match own {
                [_] => Token::Value(value(bytes, parameter.class, objects)).write(text),
                _ => write_struct(text, bytes, objects),
            }
            words = rest;
        }
        Token::Close(Bracket::List).write(text);
    }
}

/// Writes an argument of more than one word. Its fields are unknown, so each word stands for one.
fn write_struct(text: &mut String, bytes: &[u8], objects: &Objects) {
    Token::Open(Bracket::Struct).write(text);
    for word in bytes.chunks(8) {
        Token::Value(value(word, ParameterClass::Bytes, objects)).write(text);
    }
    Token::Close(Bracket::Struct).write(text);
}

/// What up to eight bytes mean.
fn value(bytes: &[u8], class: ParameterClass, objects: &Objects) -> Value<'static> {
    let (mut whole, size) = ([0; 8], bytes.len());
    whole[..size].copy_from_slice(bytes);
    let (bits, word) = (u64::from_le_bytes(whole), usize::from_le_bytes(whole));
    // A program may pass an address as an integer.
    let may_point = size == 8 && word != 0 && class != ParameterClass::Float;
    if may_point && let Some(allocation) = objects.locate(word) {
        return Value::Place(allocation.place(word));
    }
    match class {
        ParameterClass::Pointer if word == 0 => Value::Null,
        ParameterClass::Pointer => Value::Memory(driver::memory_at(word).kind),
        ParameterClass::Signed => Value::signed(bits, size),
        ParameterClass::Unsigned => Value::Integer(bits.into()),
        ParameterClass::Float if size == 4 => {
            Value::Float(Float::of_single(f32::from_bits(bits as u32)))
        }
        ParameterClass::Float => Value::Float(Float::new(f64::from_bits(bits))),
        ParameterClass::Bytes => match objects.name_of(word) {
            Some(handle) if may_point => Value::Place(handle.at(0)),
            _ => Value::Bytes(Bytes { bits, size }),
        },
    }
}
