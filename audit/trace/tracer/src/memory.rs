//! Reads the program's memory.

use std::ffi::c_void;
use std::ops::Range;

use crate::c;
use crate::schema::{Field, Type};

/// Reads by address, in one of two ways. A pointer that CUDA has accepted is read directly. Any
/// other may lead anywhere, so Linux is asked to read it, which fails where a direct read would
/// crash.
#[derive(Clone, Copy)]
pub struct Reader {
    is_direct: bool,
}

impl Reader {
    /// The reader that is safe for any address.
    pub const CAREFUL: Self = Self { is_direct: false };

    /// # Safety
    ///
    /// Every address that the reader is given must be readable for the length asked.
    pub unsafe fn direct() -> Self {
        Self { is_direct: true }
    }

    pub fn copy(self, from: usize, into: &mut [u8]) -> Option<()> {
        let (to, length) = (into.as_mut_ptr(), into.len());
        if self.is_direct || is_on_stack(from, length) {
            // SAFETY: the promise made to `direct`, or else a stack is readable.
            unsafe { to.copy_from_nonoverlapping(from as *const u8, length) };
            return Some(());
        }
        let local = c::iovec { iov_base: to.cast(), iov_len: length };
        let remote = c::iovec { iov_base: from as *mut c_void, iov_len: length };
        // SAFETY: `into` has that length, and Linux checks the source.
        let copied = unsafe { c::process_vm_readv(c::getpid(), &local, 1, &remote, 1, 0) };
        (copied == length as isize).then_some(())
    }

    /// An unsigned integer of up to 8 bytes. Every processor that CUDA supports is little-endian.
    pub fn unsigned(self, at: usize, size: usize) -> Option<usize> {
        let mut bytes = [0; 8];
        self.copy(at, &mut bytes[..size])?;
        Some(usize::from_le_bytes(bytes))
    }

    pub fn word(self, at: usize) -> Option<usize> {
        self.unsigned(at, size_of::<usize>())
    }

    /// The integer or handle in a field of the struct at `record`, or that the field points to.
    pub fn number(self, field: &Field, record: usize) -> Option<usize> {
        let at = record + field.offset;
        match field.ty {
            Type::Pointer(to, _) => {
                self.unsigned(self.word(at).filter(|at| *at != 0)?, to.stride())
            }
            _ => self.unsigned(at, field.ty.stride()),
        }
    }
}

/// Whether Linux lets the careful reader work.
pub fn can_read_carefully() -> bool {
    static READABLE: usize = 0;
    Reader::CAREFUL.word((&raw const READABLE).addr()).is_some()
}

/// The C string at `at`, as far as it is readable and no longer than `limit`.
pub fn text(at: usize, limit: usize) -> Option<String> {
    let mut bytes = Vec::new();
    while bytes.len() < limit {
        // No piece crosses a page.
        let (mut piece, from) = ([0; 256], at.checked_add(bytes.len())?);
        let piece = &mut piece[from % 256..];
        Reader::CAREFUL.copy(from, piece)?;
        let end = piece.iter().position(|byte| *byte == 0);
        bytes.extend(&piece[..end.unwrap_or(piece.len())]);
        if end.is_some() {
            break;
        }
    }
    bytes.truncate(limit);
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// Whether all these bytes can be read. Linux is asked to read one byte of each page.
pub fn is_readable(bytes: Range<usize>) -> bool {
    /// The most that one system call takes.
    const BATCH: usize = 1024;
    if is_on_stack(bytes.start, bytes.len()) {
        return true;
    }
    let pages = (bytes.start & !(page_size() - 1)..bytes.end).step_by(page_size());
    let probes = Vec::from_iter(pages.map(|at| c::iovec { iov_base: at as _, iov_len: 1 }));
    probes.chunks(BATCH).all(|probes| {
        let mut read = [0_u8; BATCH];
        let local = c::iovec { iov_base: read.as_mut_ptr().cast(), iov_len: probes.len() };
        // SAFETY: `read` has a byte for each probe, and Linux checks the sources.
        let count = unsafe {
            c::process_vm_readv(c::getpid(), &local, 1, probes.as_ptr(), probes.len() as _, 0)
        };
        count == probes.len() as isize
    })
}

/// Whether the bytes are in a live frame of this thread's stack, where most arguments are.
fn is_on_stack(start: usize, length: usize) -> bool {
    thread_local!(static STACK: Range<usize> = stack());
    let here = (&raw const start).addr();
    let holds = |stack: &Range<usize>| {
        stack.contains(&here) && start >= here && start.saturating_add(length) <= stack.end
    };
    STACK.with(holds)
}

/// The addresses of this thread's stack. The range is empty if they cannot be told.
fn stack() -> Range<usize> {
    let (mut lowest, mut size) = (std::ptr::null_mut(), 0);
    // SAFETY: the attributes are used only once they are set, and the outputs are live locals.
    unsafe {
        let mut attributes = std::mem::zeroed();
        if c::pthread_getattr_np(c::pthread_self(), &mut attributes) == 0 {
            c::pthread_attr_getstack(&attributes, &mut lowest, &mut size);
            c::pthread_attr_destroy(&mut attributes);
        }
    }
    lowest as usize..lowest as usize + size
}

pub fn page_size() -> usize {
    // SAFETY: it has no conditions.
    unsafe { c::getpagesize() as usize }
}
