//! Gives several runs the same standard input.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Seek, SeekFrom, Write};
use std::os::fd::{AsFd, AsRawFd, RawFd};
use std::os::unix::fs::FileTypeExt;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use super::signals;

/// What a pipe holds.
const PORTION: usize = 1 << 16;

pub enum Input {
    /// For a single run, or a terminal, at which the user types for each.
    Inherited,
    Empty,
    /// A file, which each run reads from `start` on.
    File {
        file: File,
        start: u64,
    },
    /// A pipe or a socket. One run at a time holds the lock.
    Stream(Arc<Mutex<Stream>>),
}

/// Nothing is taken from it before a program has read that, since the rest belongs to the command
/// that comes after `audit`.
pub struct Stream {
    source: File,
    /// What the runs so far have read.
    taken: Vec<u8>,
}

impl Input {
    pub fn for_several_runs() -> Self {
        let stdin = io::stdin().as_fd().try_clone_to_owned().map(File::from);
        let Some(mut file) = stdin.ok().filter(|file| !file.is_terminal()) else {
            return Self::Inherited;
        };
        match file.stream_position() {
            Ok(start) => Self::File { file, start },
            Err(_) => {
                Self::Stream(Arc::new(Mutex::new(Stream { source: file, taken: Vec::new() })))
            }
        }
    }

    /// For runs whose prompts nobody sees, which must not wait at a terminal.
    pub fn leave_terminal(&mut self) {
        if let Self::Inherited = self {
            *self = Self::Empty;
        }
    }

    /// The command is dropped, and with it this process's copies of the program's pipes.
    pub fn spawn(&self, mut command: Command) -> io::Result<Child> {
        match self {
            Self::Inherited => command.spawn(),
            Self::Empty => command.stdin(Stdio::null()).spawn(),
            Self::File { file, start } => {
                (&*file).seek(SeekFrom::Start(*start)).and_then(|_| command.spawn())
            }
            Self::Stream(stream) => {
                let mut child = command.stdin(Stdio::piped()).spawn()?;
                let (pipe, stream) = (child.stdin.take().expect("piped"), stream.clone());
                thread::spawn(move || stream.lock().expect("no holder panics").play(pipe));
                Ok(child)
            }
        }
    }

    /// Waits until what the program has read is taken from the input. The program must have ended.
    pub fn settle(&self) {
        if let Self::Stream(stream) = self {
            drop(stream.lock());
        }
    }
}

impl Stream {
    /// Writes the input to a program's pipe, until the input ends or the program does.
    fn play(&mut self, mut pipe: ChildStdin) -> io::Result<()> {
        signals::block_sigpipe();
        pipe.write_all(&self.taken)?;
        let (source, sink) = (self.source.as_raw_fd(), pipe.as_raw_fd());
        while !is_closed(sink, Some(source)) {
            let portion = self.peek()?;
            if portion.is_empty() {
                break;
            }
            let mut written = 0;
            // A write that is cut short by the program's end still says how far it came.
            while written < portion.len()
                && let Ok(length) = pipe.write(&portion[written..])
            {
                written += length;
            }
            while unread(sink) != 0 && !is_closed(sink, None) {
                thread::sleep(Duration::from_micros(100));
            }
            let read = written.saturating_sub(unread(sink));
            (&self.source).take(read as u64).read_to_end(&mut self.taken)?;
        }
        Ok(())
    }

    /// The next bytes of the input, which stay there.
    fn peek(&self) -> io::Result<Vec<u8>> {
        let (source, mut bytes) = (self.source.as_raw_fd(), vec![0; PORTION]);
        if self.source.metadata()?.file_type().is_socket() {
            // SAFETY: the buffer has that size.
            let length =
                unsafe { libc::recv(source, bytes.as_mut_ptr().cast(), PORTION, libc::MSG_PEEK) };
            bytes.truncate(length.try_into().map_err(|_| io::Error::last_os_error())?);
        } else {
            let (mut copy, into_copy) = io::pipe()?;
            // SAFETY: it touches no memory of this process.
            let length = unsafe { libc::tee(source, into_copy.as_raw_fd(), PORTION, 0) };
            bytes.truncate(length.try_into().map_err(|_| io::Error::last_os_error())?);
            copy.read_exact(&mut bytes)?;
        }
        Ok(bytes)
    }
}

/// Whether the pipe has lost its readers. With a `source`, waits for that or for more input.
fn is_closed(pipe: RawFd, source: Option<RawFd>) -> bool {
    let mut both = [
        libc::pollfd { fd: pipe, events: 0, revents: 0 },
        libc::pollfd { fd: source.unwrap_or(-1), events: libc::POLLIN, revents: 0 },
    ];
    // SAFETY: there are two. Only a signal makes it fail.
    while unsafe { libc::poll(both.as_mut_ptr(), 2, if source.is_some() { -1 } else { 0 }) } < 0 {}
    both[0].revents != 0
}

/// The number of bytes in a pipe.
fn unread(pipe: RawFd) -> usize {
    let mut count: libc::c_int = 0;
    // SAFETY: the output is a live local.
    unsafe { libc::ioctl(pipe, libc::FIONREAD, &mut count) };
    count as usize
}
