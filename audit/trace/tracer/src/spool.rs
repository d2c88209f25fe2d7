//! This process's lines, in a file that `audit trace` collects.
//!
//! A window of the file is mapped. So a line needs no system call, and is safe from a crash once
//! it is copied. The first zero byte ends the text.

use std::fs::{File, OpenOptions};
use std::io::{self, ErrorKind};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::ptr::null_mut;

use cuda_sys_trace_format::spool::Spooled;

use crate::{c, memory};

const WINDOW: usize = 1 << 20;
/// Room that stays free for the line which says why the file ends early.
const RESERVE: usize = 2048;

#[derive(Default)]
pub struct Spool {
    /// No descriptor is kept, since the program may close it.
    path: PathBuf,
    /// The address at which the window is mapped.
    window: usize,
    /// The part of the file that the window shows.
    shown: std::ops::Range<usize>,
    /// The number of bytes that have been written.
    length: usize,
    has_ended: bool,
}

impl Spool {
    /// Creates the file under the lowest number that no other process has taken. Also returns that
    /// number, which stands for the process in the trace.
    pub fn create(folder: &Path) -> io::Result<(Self, u32)> {
        let mut number = 1;
        while let Err(error) = File::create_new(folder.join(number.to_string())) {
            if error.kind() != ErrorKind::AlreadyExists {
                return Err(error);
            }
            number += 1;
        }
        let mut spool = Self { path: folder.join(number.to_string()), ..Self::default() };
        spool.slide(0)?;
        Ok((spool, number))
    }

    pub fn write(&mut self, text: &str) {
        if !self.has_ended
            && self.length + text.len() + RESERVE > self.shown.end
            && let Err(error) = self.slide(text.len())
        {
            self.end(&format!("cannot write the trace: {error}"));
        }
        self.append(text.as_bytes());
    }

    /// Writes why the tracer has stopped, which `audit trace` reports. Nothing is written after
    /// that.
    pub fn end(&mut self, cause: &str) {
        let cause = String::from_iter(cause.chars().take(RESERVE / 4 - 1)).replace('\n', " ");
        self.append(format!("{}\n", Spooled::Stop(&cause)).as_bytes());
        self.has_ended = true;
    }

    fn append(&mut self, bytes: &[u8]) {
        if !self.has_ended {
            assert!(self.length + bytes.len() <= self.shown.end);
            let to = (self.window + self.length - self.shown.start) as *mut u8;
            // SAFETY: the window has that room.
            unsafe { to.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
            self.length += bytes.len();
        }
    }

    /// Moves the window to the end of the text, and makes it large enough for `room` more bytes.
    fn slide(&mut self, room: usize) -> io::Result<()> {
        let file = OpenOptions::new().read(true).write(true).open(&self.path)?;
        let (start, size) = (self.length & !(memory::page_size() - 1), WINDOW + room);
        let (access, sharing) = ((c::PROT_READ | c::PROT_WRITE) as _, c::MAP_SHARED as _);
        // SAFETY: the file is this process's alone, and only the old window is unmapped.
        unsafe {
            // Without real blocks, a full disk would be a signal in the program.
            match c::posix_fallocate(file.as_raw_fd(), start as _, size as _) {
                0 => {}
                code => return Err(io::Error::from_raw_os_error(code)),
            }
            let window = c::mmap(null_mut(), size, access, sharing, file.as_raw_fd(), start as _);
            if window as isize == -1 {
                return Err(io::Error::last_os_error());
            }
            if self.window != 0 {
                c::munmap(self.window as _, self.shown.len());
            }
            (self.window, self.shown) = (window as usize, start..start + size);
        }
        Ok(())
    }
}
