//! Keeps a copy of a program's standard output.

use std::fmt::Write as _;
use std::fs::File;
use std::io::{self, BufRead, BufReader, IsTerminal, Read, Write};
use std::os::fd::{AsFd, FromRawFd, OwnedFd};
use std::path::Path;
use std::process::Command;
use std::ptr::{null, null_mut};
use std::thread::{self, JoinHandle};

use cuda_sys_trace_format::{Line, escape};

use super::signals;
use crate::options::Echo;

/// A longer line of output becomes several.
const LONGEST_LINE: u64 = 1 << 20;

/// Has the command's output copied into `file`. The thread ends when the command has been dropped,
/// and each process of the program has ended.
pub fn capture(
    command: &mut Command,
    file: &Path,
    echo: Echo,
) -> io::Result<JoinHandle<io::Result<()>>> {
    // A program that sees a terminal prints each line at once, and perhaps in colour.
    let (from, to) = match io::stdout().is_terminal() {
        true => terminal()?,
        false => io::pipe().map(|(from, to)| (from.into(), to.into()))?,
    };
    command.stdout(to);
    let (file, mut shown) = (File::create(file)?, None);
    match echo {
        Echo::On => shown = Some(io::stdout().as_fd().try_clone_to_owned()?.into()),
        Echo::ToStandardError => shown = Some(io::stderr().as_fd().try_clone_to_owned()?.into()),
        Echo::Off => drop(command.stderr(std::process::Stdio::null())),
    }
    Ok(thread::spawn(move || copy(from.into(), file, shown)))
}

/// The two ends of a terminal that has the size of the user's, and changes no byte.
fn terminal() -> io::Result<(OwnedFd, OwnedFd)> {
    let (mut ours, mut theirs) = (0, 0);
    // SAFETY: zeros are valid settings, the outputs are live locals, and both descriptors are new.
    unsafe {
        let (mut settings, mut size) = (std::mem::zeroed(), std::mem::zeroed::<libc::winsize>());
        libc::ioctl(libc::STDOUT_FILENO, libc::TIOCGWINSZ, &mut size);
        if libc::openpty(&mut ours, &mut theirs, null_mut(), null(), &size) != 0 {
            return Err(io::Error::last_os_error());
        }
        libc::tcgetattr(theirs, &mut settings);
        libc::cfmakeraw(&mut settings);
        libc::tcsetattr(theirs, libc::TCSANOW, &settings);
        // The clones, unlike these two, are closed when a program starts.
        Ok((OwnedFd::from_raw_fd(ours).try_clone()?, OwnedFd::from_raw_fd(theirs).try_clone()?))
    }
}

fn copy(mut from: File, mut file: File, mut shown: Option<File>) -> io::Result<()> {
    signals::block_sigpipe();
    let mut buffer = vec![0; 1 << 16];
    loop {
        let length = match from.read(&mut buffer) {
            Ok(0) => return Ok(()),
            // That is how a terminal ends.
            Err(error) if error.raw_os_error() == Some(libc::EIO) => return Ok(()),
            other => other?,
        };
        file.write_all(&buffer[..length])?;
        // When the user's reader has gone, so does this one, and the program learns of it as usual.
        if shown.as_mut().is_some_and(|shown| shown.write_all(&buffer[..length]).is_err()) {
            return Ok(());
        }
    }
}

/// Adds the captured output to the trace. A byte that is not UTF-8 is written as `\xff`.
pub fn append(file: &Path, trace: &mut impl Write) -> io::Result<()> {
    let (mut output, mut bytes) = (BufReader::new(File::open(file)?), Vec::new());
    while output.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut bytes)? != 0 {
        let mut text = String::new();
        for chunk in bytes.strip_suffix(b"\n").unwrap_or(&bytes).utf8_chunks() {
            text.push_str(chunk.valid());
            let _ = write!(text, "{}", chunk.invalid().escape_ascii());
        }
        writeln!(trace, "{}", Line::Output(&escape(&text)))?;
        bytes.clear();
    }
    Ok(())
}
