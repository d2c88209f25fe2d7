//! Makes up traces, and has `audit diff` compare them.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::{audit, outcome};

/// A trace, and the file of its bytes.
#[derive(Clone)]
pub struct Run {
    text: String,
    data: Vec<u8>,
    ending: &'static str,
}

impl Run {
    /// A run that begins with two allocations.
    fn new() -> Self {
        let run = Self { text: "cuda-sys trace 3\n".into(), data: Vec::new(), ending: "exit 0" };
        run.call("cudaMalloc(devPtr->device#1, size=64)")
            .call("cudaMalloc(devPtr->device#2, size=64)")
    }

    pub fn line(mut self, line: &str) -> Self {
        self.text.extend([line, "\n"]);
        self
    }

    pub fn call(self, call: &str) -> Self {
        self.line(&format!("1 {call} = cudaSuccess"))
    }

    pub fn launch(self, parameters: &str, arguments: &str) -> Self {
        self.call(&format!("cudaLaunchKernel(func=\"k({parameters})\", args=[{arguments}])"))
    }

    /// What debug information says about a kernel's parameters.
    pub fn declare(self, parameters: &str, types: &str) -> Self {
        self.line(&format!("kernel(name=\"k({parameters})\", types=\"{types}\")"))
    }

    pub fn print(self, lines: &str) -> Self {
        lines.lines().fold(self, |run, text| run.line(&format!("output(text={text:?})")))
    }

    pub fn end(self, ending: &'static str) -> Self {
        Self { ending, ..self }
    }

    /// Adds an input or a result in `device#1`. `more` has any further fields of its line.
    pub fn data(self, direction: &str, bytes: &[u8], more: &str) -> Self {
        self.data_in("device#1", direction, bytes, more)
    }

    pub fn data_in(mut self, memory: &str, direction: &str, bytes: &[u8], more: &str) -> Self {
        let mut hasher = DefaultHasher::new();
        bytes.hash(&mut hasher);
        let (hash, size) = (hasher.finish(), bytes.len() as u64);
        self.data.extend([&hash.to_le_bytes(), &size.to_le_bytes(), bytes].concat());
        self.line(&format!("  {direction}(memory={memory}, size={size}, hash={hash:016x}{more})"))
    }

    pub fn upload(self, bytes: &[u8]) -> Self {
        self.call("cudaMemcpy(dst=device#1, src=host)").data("input", bytes, "")
    }

    pub fn fetch(self, bytes: &[u8]) -> Self {
        self.call("cudaMemcpy(dst=host, src=device#1)").data("result", bytes, "")
    }

    pub fn forget_bytes(self) -> Self {
        Self { data: Vec::new(), ..self }
    }
}

pub fn floats(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

/// Compares the runs that `make` gives for the original and for the port. Its flag says whether the
/// run is the port's.
pub fn both(flags: &[&str], make: impl Fn(Run, bool) -> Run) -> (i32, String) {
    several(2, flags, |run, index| make(run, index == PORT))
}

/// The index of the port among the runs. All others are the original's.
pub const PORT: u32 = 1;

pub fn several(count: u32, flags: &[&str], make: impl Fn(Run, u32) -> Run) -> (i32, String) {
    let folder = tempfile::tempdir().unwrap();
    for index in 0..count {
        let run = make(Run::new(), index);
        fs::write(folder.path().join(index.to_string()), run.text + "end " + run.ending).unwrap();
        fs::write(folder.path().join(format!("{index}.data")), run.data).unwrap();
    }
    let names = (0..count).map(|index| index.to_string());
    outcome(audit().current_dir(&folder).arg("diff").args(names).args(flags))
}
