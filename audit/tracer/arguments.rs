//! The arguments of a kernel.

use crate::call::Call;
use crate::kernels::{Class, Kernel};
use crate::memory::Reader;
use crate::objects::{Allocation, Objects};
use crate::{c, driver, numbers};

/// A copy of their bytes. Each argument starts a new word, and zeros fill its last.
pub struct Arguments(Vec<[u8; 8]>);

impl Arguments {
    /// Those of a call to the driver.
    pub fn of_launch(kernel: &Kernel, call: &Call) -> Option<Self> {
        match call.pointer(&["extra"]) {
            Some(extra @ 1..) => Self::of_buffer(kernel, extra, call.reader),
            _ => Self::of_pointers(kernel, call.pointer(&["kernelParams"])?, call.reader),
        }
    }

    /// `pointers` is the address of an array with the address of each.
    pub fn of_pointers(kernel: &Kernel, pointers: usize, reader: Reader) -> Option<Self> {
        Self::read(kernel, reader, |index| reader.word(pointers.checked_add(8 * index)?))
    }

    /// `extra` is the address of a list of keys and values, one of which is a buffer with them all.
    pub fn of_buffer(kernel: &Kernel, extra: usize, reader: Reader) -> Option<Self> {
        let mut entries = (extra..usize::MAX - 8).step_by(16).map_while(|at| {
            let key = reader.word(at).filter(|key| *key != c::CU_LAUNCH_PARAM_END_AS_INT as usize);
            key.zip(key.and_then(|_| reader.word(at + 8)))
        });
        let (_, buffer) =
            entries.find(|(key, _)| *key == c::CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT as usize)?;
        Self::read(kernel, reader, |index| buffer.checked_add(kernel.parameters[index].offset))
    }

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
        allocations.filter(|allocation| allocation.kind().is_on_host())
    }

    pub fn write(&self, text: &mut String, kernel: &Kernel, objects: &Objects) {
        let mut words = &self.0[..];
        text.push('[');
        for (index, parameter) in kernel.parameters.iter().enumerate() {
            let (own, rest) = words.split_at(parameter.size.div_ceil(8));
            let bytes = &own.as_flattened()[..parameter.size];
            text.push_str(if index == 0 { "" } else { ", " });
            match own {
                [word] => {
                    scalar(text, usize::from_le_bytes(*word), bytes, parameter.class, objects)
                }
                _ => record(text, bytes, objects),
            }
            words = rest;
        }
        text.push(']');
    }
}

fn record(text: &mut String, bytes: &[u8], objects: &Objects) {
    text.push('{');
    for (index, bytes) in bytes.chunks(8).enumerate() {
        text.push_str(if index == 0 { "" } else { ", " });
        let word = bytes.try_into().map_or(0, usize::from_le_bytes);
        scalar(text, word, bytes, Class::Bytes, objects);
    }
    text.push('}');
}

fn scalar(text: &mut String, word: usize, bytes: &[u8], class: Class, objects: &Objects) {
    // A program may pass an address as an integer.
    let may_point = bytes.len() == 8 && word != 0 && class != Class::Float;
    if let Some(allocation) = may_point.then(|| objects.locate(word)).flatten() {
        return allocation.write(text, word);
    }
    match class {
        Class::Pointer if word == 0 => text.push_str("NULL"),
        Class::Pointer => text.push_str(driver::memory_at(word).kind.word()),
        Class::Signed => numbers::signed(text, word, bytes.len()),
        Class::Unsigned => numbers::decimal(text, word),
        Class::Float => numbers::float(text, word, bytes.len()),
        Class::Bytes => match may_point.then(|| objects.known(word)).flatten() {
            Some(handle) => handle.write(text, 0),
            None => numbers::bytes(text, bytes),
        },
    }
}
