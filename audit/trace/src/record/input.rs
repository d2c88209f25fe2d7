//! Gives two runs the same standard input.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Seek, SeekFrom, Write};
use std::os::fd::AsFd;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};

pub enum Input {
    /// For a single run, or a terminal, at which the user types twice.
    Inherited,
    /// A file, which each run reads from `start` on.
    File {
        file: File,
        start: u64,
    },
    Pipe(Arc<Recording>),
}

/// What has been read from a pipe so far. The pipe may never close, so it is not read in advance.
#[derive(Default)]
pub struct Recording {
    bytes: Mutex<Vec<u8>>,
    /// Held by the thread that is reading more.
    reading: Mutex<()>,
}

impl Input {
    pub fn for_two_runs() -> Self {
        let stdin = io::stdin().as_fd().try_clone_to_owned().map(File::from);
        let Some(mut file) = stdin.ok().filter(|file| !file.is_terminal()) else {
            return Self::Inherited;
        };
        file.stream_position()
            .map_or_else(|_| Self::Pipe(Arc::default()), |start| Self::File { file, start })
    }

    pub fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        match self {
            Self::Inherited => command.spawn(),
            Self::File { file, start } => {
                (&*file).seek(SeekFrom::Start(*start)).and_then(|_| command.spawn())
            }
            Self::Pipe(recording) => {
                let mut child = command.stdin(Stdio::piped()).spawn()?;
                let (pipe, recording) = (child.stdin.take().expect("piped"), recording.clone());
                std::thread::spawn(move || recording.play(pipe));
                Ok(child)
            }
        }
    }
}

impl Recording {
    /// Writes the input to a program's pipe, until the input ends or the program stops reading.
    fn play(&self, mut pipe: impl Write) -> io::Result<()> {
        block_sigpipe();
        let mut position = 0;
        loop {
            let bytes = self.after(position)?;
            if bytes.is_empty() {
                return Ok(());
            }
            pipe.write_all(&bytes)?;
            position += bytes.len();
        }
    }

    /// The input from this position on. If there is none yet, waits for more. It is empty at the
    /// end.
    fn after(&self, position: usize) -> io::Result<Vec<u8>> {
        let bytes = || self.bytes.lock().expect("no holder panics");
        if bytes().len() == position {
            // The first run's thread may still be waiting here, and add what this one needs.
            let _turn = self.reading.lock().expect("no holder panics");
            if bytes().len() == position {
                let mut buffer = [0; 1 << 16];
                let length = io::stdin().read(&mut buffer)?;
                bytes().extend(&buffer[..length]);
            }
        }
        Ok(bytes()[position..].to_vec())
    }
}

/// Makes a write to a program that has ended an error in this thread, and not the end of `audit`.
fn block_sigpipe() {
    // SAFETY: zeros are an empty set, and only this thread's mask changes.
    unsafe {
        let mut signals = std::mem::zeroed();
        libc::sigaddset(&mut signals, libc::SIGPIPE);
        libc::pthread_sigmask(libc::SIG_BLOCK, &signals, std::ptr::null_mut());
    }
}
