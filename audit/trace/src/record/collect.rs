//! Joins the files that a program's processes wrote into one trace.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::{self, File, Permissions};
use std::io::{self, BufRead, BufReader, BufWriter, ErrorKind, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use cuda_sys_trace_format::pieces::Header;
use cuda_sys_trace_format::spool::Spooled;
use cuda_sys_trace_format::{Call, Ending, FORMAT, Line, MAGIC, escape};

use super::declarations::Used;
use super::sites::{Frame, Sites};
use crate::options::{Explainer, Recording};
use crate::read::data_file;

/// The file, beside the spools, that has the program's standard output.
pub const OUTPUT_FILE: &str = "output";

#[derive(Default)]
pub struct Summary {
    pub calls: u64,
    /// Why the tracer stopped early.
    pub failure: Option<String>,
}

/// `end` is how the program ended, or why it has not. `is_marked` is as for `Line::Marked`.
pub fn collect(
    folder: &Path,
    output: &Path,
    command: &[OsString],
    is_marked: bool,
    end: Result<ExitStatus, &str>,
    recording: &Recording,
) -> io::Result<Summary> {
    let spools = (1..).map(|process: u32| folder.join(process.to_string()));
    let spools = Vec::from_iter(spools.take_while(|spool| spool.exists()));
    let mut trace = BufWriter::new(File::create(output)?);
    if output.is_file() {
        make_private(output)?;
    }
    writeln!(trace, "{MAGIC}{FORMAT}\n# {command:?}")?;
    writeln!(trace, "{}", Line::Program(&escape(&command[0].to_string_lossy())))?;
    if is_marked {
        writeln!(trace, "{}", Line::Marked)?;
    }
    used_by(&spools)?.declare(&mut trace)?;
    let (sites, summary) = Default::default();
    let mut collector = Collector { trace, sites, explain: (recording.explainer)(), summary };
    spools.iter().try_for_each(|spool| collector.process(spool))?;
    let Collector { mut trace, mut summary, .. } = collector;
    super::output::append(&folder.join(OUTPUT_FILE), &mut trace)?;
    summary.failure = summary.failure.or(end.err().map(str::to_owned));
    let last = match (&summary.failure, end.unwrap_or_default()) {
        (Some(cause), _) => Line::Stopped(cause),
        (None, status) => Line::End(match status.signal() {
            Some(signal) => Ending::Signal(signal),
            None => Ending::Exit(status.code().unwrap_or_default()),
        }),
    };
    writeln!(trace, "{last}")?;
    trace.flush()?;
    // Nothing can be kept beside a pipe or a device.
    if output.is_file() {
        join_data(&spools, &data_file(output))?;
    }
    Ok(summary)
}

/// A trace has the program's arguments, data and output, which are for its user alone.
fn make_private(file: &Path) -> io::Result<()> {
    fs::set_permissions(file, Permissions::from_mode(0o600))
}

fn used_by(spools: &[PathBuf]) -> io::Result<Used> {
    let mut used = Used::default();
    for spool in spools {
        each_line(spool, |line| {
            match line {
                Spooled::Frame { module, .. } => drop(used.modules.insert(module.to_owned())),
                Spooled::Kernel { symbol, name } => used.add_kernel(symbol, name),
                Spooled::Late { line, .. } | Spooled::Line(line) => used.add_variable(line),
                Spooled::Stop(_) => {}
            }
            Ok(())
        })?;
    }
    Ok(used)
}

/// Joins the processes' data files into one. Leaves no file if no bytes were kept.
fn join_data(spools: &[PathBuf], joined: &Path) -> io::Result<()> {
    let parts = spools.iter().map(|spool| data_file(spool));
    let mut parts =
        parts.filter(|part| part.metadata().is_ok_and(|file| file.len() > Header::SIZE as u64));
    let Some(first) = parts.next() else {
        return fs::remove_file(joined).or_else(|error| match error.kind() {
            ErrorKind::NotFound => Ok(()),
            _ => Err(error),
        });
    };
    make_private(&first)?;
    fs::rename(first, joined)?;
    let mut joined = File::options().append(true).open(joined)?;
    parts.try_for_each(|part| io::copy(&mut File::open(part)?, &mut joined).map(drop))
}

struct Collector {
    trace: BufWriter<File>,
    sites: Sites,
    explain: Explainer,
    summary: Summary,
}

/// What is known while one process's lines are copied.
#[derive(Default)]
struct Process {
    calls: u64,
    /// The lines of data that were read late, by the number of their call.
    late_lines: HashMap<u64, String>,
    /// The frames of the site that the next call is the first to use.
    frames: Vec<Frame>,
    /// The trace's number for each of the process's sites, if anything is known about the site.
    sites: HashMap<u32, u32>,
    /// What is still to be written under the last call.
    rest: String,
}

impl Collector {
    /// Copies one process's lines. A first pass gathers the late ones, which go under earlier
    /// calls.
    fn process(&mut self, spool: &Path) -> io::Result<()> {
        let mut process = Process::default();
        each_line(spool, |line| {
            if let Spooled::Late { call, line } = line {
                process.late_lines.entry(call).or_default().extend([line, "\n"]);
            }
            Ok(())
        })?;
        each_line(spool, |line| self.line(line, &mut process))?;
        self.trace.write_all(process.rest.as_bytes())
    }

    fn line(&mut self, line: Spooled, process: &mut Process) -> io::Result<()> {
        match line {
            Spooled::Late { .. } | Spooled::Kernel { .. } => {}
            Spooled::Stop(cause) => self.summary.failure = Some(cause.to_owned()),
            Spooled::Frame { offset, module } => {
                process.frames.push(Frame { offset, module: module.to_owned() })
            }
            Spooled::Line(text) => match Call::parse(text) {
                Some(call) => self.call(call, process)?,
                None => writeln!(self.trace, "{text}")?,
            },
        }
        Ok(())
    }

    fn call(&mut self, call: Call, process: &mut Process) -> io::Result<()> {
        self.trace.write_all(process.rest.as_bytes())?;
        self.summary.calls += 1;
        process.calls += 1;
        process.rest = process.late_lines.remove(&process.calls).unwrap_or_default();
        if call.has_failed() {
            for note in (self.explain)(&call) {
                process.rest += &format!("{}\n", Line::Note(&format!("   {note}")));
            }
        }
        if let Some(site) = call.site
            && !process.frames.is_empty()
        {
            let kernel = if call.is_launch() { call.kernel() } else { None };
            let frames = std::mem::take(&mut process.frames);
            let number = self.sites.add(&frames, kernel, &mut self.trace)?;
            process.sites.extend(number.map(|number| (site, number)));
        }
        let site = call.site.and_then(|site| process.sites.get(&site)).copied();
        writeln!(self.trace, "{}", Call { site, ..call })
    }
}

/// Visits the whole lines that come before the zeros which end a process's file.
fn each_line(spool: &Path, mut visit: impl FnMut(Spooled) -> io::Result<()>) -> io::Result<()> {
    let (mut spool, mut line) = (BufReader::new(File::open(spool)?), Vec::new());
    loop {
        let start = line.len();
        if spool.by_ref().take(4096).read_until(b'\n', &mut line)? == 0
            || line[start..].contains(&0)
        {
            return Ok(());
        }
        if let Some(whole) = line.strip_suffix(b"\n") {
            let text = str::from_utf8(whole).map_err(io::Error::other)?;
            visit(Spooled::parse(text).ok_or(ErrorKind::InvalidData)?)?;
            line.clear();
        }
    }
}
