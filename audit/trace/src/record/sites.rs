//! Finds the user's own lines among the return addresses of a call.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::Path;

use addr2line::Loader;
use cuda_sys_trace_format::{Line, Site, row_of};

/// How the names begin of the functions that lie between the user's code and CUDA: those of a static
/// runtime, of nvcc's stubs, of NVIDIA's and the languages' libraries, and of cuda-sys.
const FOREIGN_FUNCTIONS: &str = "libcudart_static_ __cuda __device_stub_ __wrapper__device_stub_ \
    thrust:: cub:: cuda:: std:: core:: cuda_sys:: cudarc:: _start";
/// Parts of the paths of such code.
const FOREIGN_FILES: &str =
    ".cudafe1. /rustc/ /usr/include/ /include/c++/ /thrust/ /cub/ /cuda-sys/src/";

/// How many callers of the function that makes a call are kept.
const MOST_CALLERS: usize = 3;

/// A return address in an executable or a shared library.
pub struct Frame {
    pub offset: u64,
    pub module: String,
}

#[derive(Default)]
pub struct Sites {
    /// The debug information of each executable and library, by path, if it can be read.
    modules: HashMap<String, Option<Loader>>,
    /// The lines of source files, by path.
    sources: HashMap<String, Vec<String>>,
    numbers: HashMap<Site, u32>,
}

impl Sites {
    /// Returns the number of the site that has these frames, and writes its line if it is new. A
    /// stripped program has no sites. `kernel` is what the call launches, if anything.
    pub fn add(
        &mut self,
        frames: &[Frame],
        kernel: Option<&str>,
        trace: &mut impl Write,
    ) -> io::Result<Option<u32>> {
        let mut caller = None;
        for site in self.of_user(frames, kernel).into_iter().rev() {
            let text = self.text(&site.file, site.line).unwrap_or_default();
            let site = Site { text, caller, ..site };
            if !self.numbers.contains_key(&site) {
                let number = self.numbers.len() as u32 + 1;
                writeln!(trace, "{}", Line::Site(number, site.clone()))?;
                self.numbers.insert(site.clone(), number);
            }
            caller = Some(self.numbers[&site]);
        }
        Ok(caller)
    }

    /// The innermost function that the user wrote, and then its callers up to `main`.
    fn of_user(&mut self, frames: &[Frame], kernel: Option<&str>) -> Vec<Site> {
        let functions = frames.iter().flat_map(|frame| self.functions(frame));
        let mut own = functions.filter(|it| !is_foreign(it)).peekable();
        // `<<<>>>` calls a host function that nvcc writes under the kernel's name, at its line.
        let is_stub = |site: &Site| {
            kernel.is_some_and(|kernel| last_name(kernel) == last_name(&site.function))
                && !site.file.ends_with(".rs")
        };
        own.next_if(is_stub);
        let mut sites = Vec::from_iter(own.next());
        for caller in own.filter(|site| site.line != 0).take(MOST_CALLERS) {
            if sites.last().is_some_and(|last| last_name(&last.function) == "main") {
                break;
            }
            sites.push(caller);
        }
        sites
    }

    /// The function that holds the frame's call, after those that were inlined into it there.
    fn functions(&mut self, frame: &Frame) -> Vec<Site> {
        let module = self.modules.entry(frame.module.clone());
        let Some(module) = module.or_insert_with(|| Loader::new(&frame.module).ok()) else {
            return Vec::new();
        };
        // A return address belongs to the line after the call.
        let call = frame.offset.saturating_sub(1);
        let symbol = module.find_symbol(call).map(demangled);
        let mut frames = module.find_frames(call).ok();
        let described = std::iter::from_fn(|| frames.as_mut()?.next().ok()?).map(|frame| {
            let function =
                frame.function.and_then(|name| name.raw_name().map(|it| demangled(&it)).ok());
            let place = frame
                .location
                .and_then(|location| Some((location.file?, location.line.unwrap_or(0))));
            let (file, line) = place.unwrap_or_default();
            let function = function.or(symbol.clone()).unwrap_or_default();
            Site { function, file: file.to_owned(), line, ..Site::default() }
        });
        let mut sites = Vec::from_iter(described);
        if sites.is_empty() {
            sites.extend(symbol.map(|function| Site { function, ..Site::default() }));
        }
        sites
    }

    fn text(&mut self, file: &str, line: u32) -> Option<String> {
        let lines = self.sources.entry(file.to_owned()).or_insert_with(|| {
            let bytes = Path::new(file).is_file().then(|| std::fs::read(file).ok()).flatten();
            let text = String::from_utf8_lossy(bytes.as_deref().unwrap_or_default());
            text.trim_start_matches('\u{feff}').lines().map(|line| line.trim().to_owned()).collect()
        });
        lines.get((line as usize).checked_sub(1)?).cloned()
    }
}

fn demangled(symbol: &str) -> String {
    // The build helper and the compilers add suffixes after a dot. Rust's names have dots inside.
    let is_rust = symbol.contains("..") || symbol.starts_with("_R");
    let symbol = if is_rust { symbol } else { symbol.split('.').next().unwrap_or(symbol) };
    addr2line::demangle_auto(symbol.into(), None).into_owned()
}

/// Whether the code lies between the user's and CUDA.
fn is_foreign(site: &Site) -> bool {
    let name = qualified_name(&site.function);
    let is_in_toolkit =
        || Path::new(&site.file).ancestors().any(|it| it.join("cuda_runtime.h").is_file());
    FOREIGN_FUNCTIONS.split(' ').any(|start| name.starts_with(start))
        || row_of(&name).is_some()
        || FOREIGN_FILES.split(' ').any(|part| site.file.contains(part))
        || site.file.ends_with("cuda_runtime.h")
        || !site.file.is_empty() && is_in_toolkit()
}

/// `ns::f`, for `void ns::f<int>(int)`.
fn qualified_name(function: &str) -> String {
    let (mut outside, mut depth) = (String::new(), 0);
    for c in function.chars() {
        match c {
            '<' | '(' => depth += 1,
            '>' | ')' => depth -= 1,
            _ if depth == 0 => outside.push(c),
            _ => {}
        }
    }
    outside.trim_end_matches(" const").rsplit(' ').next().unwrap_or_default().to_owned()
}

fn last_name(function: &str) -> String {
    qualified_name(function).rsplit("::").next().unwrap_or_default().to_owned()
}

#[test]
fn the_code_between_the_user_and_cuda_is_recognised() {
    let is_foreign =
        |function: &str| is_foreign(&Site { function: function.into(), ..Site::default() });
    for function in [
        "cudaMemcpy_ptds",
        "cudaError cudaMalloc<float>(float**, unsigned long)",
        "__device_stub__Z1kPf(float*)",
        "void thrust::cuda_cub::launch<A, B>(A, B) const",
    ] {
        assert!(is_foreign(function), "{function}");
    }
    for function in [
        "main",
        "cuda_sys_example::main",
        "cudaCheckedCopy(void*)",
        "std::vector<int> run(std::string)",
    ] {
        assert!(!is_foreign(function), "{function}");
    }
    assert_eq!(last_name("void (anonymous namespace)::k<2>(float*)"), "k");
}
