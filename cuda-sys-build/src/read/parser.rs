//! Parses a file as nvcc's host pass sees it, until the reader has no more questions.

use std::path::Path;
use std::time::SystemTime;

use super::bodies::Bodies;
use super::callables::kernel_templates;
use super::clang::{Clang, Purpose, TranslationUnit};
use super::files::Files;
use super::questions::{Query, Questions};
use super::reader::{Pass, Reader, Reading};
use super::request::Request;
use crate::cache::{self, Dependencies};
use crate::error::{Error, Result};
use crate::model::{Body, Decl};
use crate::system::{self, digest, version_of};

/// Turns CUDA's specifiers into annotations, which libclang reports.
const CUDA: &str = r#"#include <cuda_runtime.h>
#undef __location__
#define __location__(where) __attribute__((annotate("cuda " #where)))
#undef __noinline__
#define __noinline__
"#;

/// The C library's `assert` expands in one way for C and in another for C++, and names its file.
const ASSERT: &str = "#include_next <assert.h>
#ifndef NDEBUG
#undef assert
#define assert(...) ((void)(__VA_ARGS__))
#endif
";

/// Each round follows pointers to one more level of template instances. Real code needs a few,
/// but `template <int N> struct List { List<N + 1> *next; }` has no end.
const ROUNDS_OF_INSTANCES: usize = 24;

pub struct Parser {
    clang: Clang,
    args: Vec<String>,
}

impl Parser {
    /// `args` make libclang see the macros and include folders that the compiler sees.
    pub fn new(args: &[String]) -> Result<Self> {
        let own = ["-w", "-ferror-limit=0", "-fno-access-control", "-fno-spell-checking"];
        Ok(Self { clang: Clang::get()?, args: [args, &own.map(String::from)].concat() })
    }

    /// Precompiles the headers that nvcc puts before every CUDA file, which are most of a small
    /// one. The files in `folder` are kept for as long as `key` and those headers stay the same.
    pub fn add_cuda_headers(&mut self, folder: &Path, key: &str, toolkit: &Path) -> Result<()> {
        let file = |extension: &str| folder.join("cuda").with_extension(extension);
        let (source, header, record) = (file("h"), file("pch"), file("inputs"));
        let library = self.clang.path();
        let key = digest((CUDA, &self.args, library, version_of(library), key));
        let is_fresh =
            cache::load(&record, &key).is_some_and(|inputs: Dependencies| inputs.are_same());
        if !is_fresh || !header.exists() {
            cache::forget(&record)?;
            system::write(&source, CUDA)?;
            let start = SystemTime::now();
            let args = [&self.args[..], &["-xc++-header".to_owned()]].concat();
            let unit = self.clang.parse(&source, CUDA, &args, Purpose::Precompile)?;
            unit.save(&header)?;
            let files = unit.inclusions().into_iter().map(|included| included.file.name().into());
            cache::save(&record, &key, &Dependencies::new(files, start, toolkit))?;
        }
        self.args.extend(["-include-pch".to_owned(), header.display().to_string()]);
        for flag in ["-fallow-pch-with-compiler-errors", "-fno-validate-pch"] {
            self.args.extend(["-Xclang", flag].map(String::from));
        }
        Ok(())
    }

    /// Adds the user's `-include` flags, which come after CUDA's headers.
    pub fn add_forced_includes(&mut self, flags: &[String]) {
        // Without `-Xclang`, it would take g++'s precompiled header beside the file for its own.
        self.args.extend(flags.iter().flat_map(|flag| ["-Xclang".to_owned(), flag.clone()]));
    }

    /// `includes` is the text that includes the user's file. `questions` are those of the last
    /// reading, which mostly saves a parse, and become those of this one.
    pub fn read(
        &self,
        includes: &str,
        request: &Request,
        questions: &mut Questions,
    ) -> Result<Reading> {
        if questions.is_empty() && !request.scope.is_library() {
            *questions = self.foresee(includes, request)?;
        }
        for address in request.instances.iter().filter_map(kernel_templates::address) {
            questions.foresee(Query::Value, address);
        }
        let mut round = 0;
        loop {
            round += 1;
            let text = format!("{includes}{}", questions.code(request.is_c));
            let unit = self.parse(&text, &self.args, request, Purpose::Read)?;
            check_nesting(&unit)?;
            let may_instantiate = round < ROUNDS_OF_INSTANCES;
            let pass = Pass { args: &self.args, may_instantiate, is_only_for_questions: false };
            let mut reading = Reader::read(&unit, request, &pass);
            let asked = std::mem::take(&mut reading.questions);
            if questions.includes(&asked) {
                // Otherwise, each build would follow an endless chain further than the last.
                *questions = if reading.warnings.is_empty() { asked } else { Questions::default() };
                self.read_bodies(&text, request, &mut reading)?;
                return Ok(reading);
            }
            questions.extend(asked);
        }
    }

    /// Parses `text` once more, if it has a header's function that another file may define too.
    fn read_bodies(&self, text: &str, request: &Request, reading: &mut Reading) -> Result<()> {
        let in_headers = reading.decls.iter_mut().filter(|decl| decl.place.is_in_header());
        let unread: Vec<&mut Body> = in_headers.filter_map(Decl::body_mut).collect();
        if request.has_siblings && !unread.is_empty() {
            let folder = request.scratch.join("bodies");
            system::create_folder(&folder)?;
            system::write(&folder.join("assert.h"), ASSERT)?;
            let args = [&[format!("-I{}", folder.display())], &self.args[..]].concat();
            let unit = self.parse(text, &args, request, Purpose::Bodies)?;
            let mut bodies =
                Bodies::new(&unit, Files::new(&unit, request), &self.args, request.is_relocatable);
            unread.into_iter().for_each(|body| bodies.sum_up(body));
        }
        Ok(())
    }

    /// Without the system's headers, a parse is quick and still foresees most questions.
    fn foresee(&self, includes: &str, request: &Request) -> Result<Questions> {
        let args = self.without_system_folders();
        let stand_ins = if request.is_c { "" } else { include_str!("stand_ins.h") };
        let unit = self.parse(&format!("{stand_ins}{includes}"), &args, request, Purpose::Read)?;
        let pass = Pass { args: &args, may_instantiate: true, is_only_for_questions: true };
        Ok(Reader::read(&unit, request, &pass).questions)
    }

    fn parse(
        &self,
        text: &str,
        args: &[String],
        request: &Request,
        purpose: Purpose,
    ) -> Result<TranslationUnit> {
        let args = [args, &[if request.is_c { "-xc" } else { "-xc++" }.to_owned()]].concat();
        self.clang.parse(&request.scratch.join("questions.cpp"), text, &args, purpose)
    }

    fn without_system_folders(&self) -> Vec<String> {
        let (mut kept, mut args) = (Vec::new(), self.args.iter());
        while let Some(arg) = args.next() {
            match arg.as_str() {
                "-isystem" | "-idirafter" => drop(args.next()),
                _ => kept.push(arg.clone()),
            }
        }
        kept
    }
}

/// libclang gives up at such a place, and would show nothing of what follows it.
fn check_nesting(unit: &TranslationUnit) -> Result<()> {
    let errors = unit.errors();
    let Some(error) =
        errors.iter().find(|it| it.message.contains("bracket nesting level exceeded"))
    else {
        return Ok(());
    };
    let file = error.location.file.map(|file| file.name().replace("/./", "/")).unwrap_or_default();
    Err(Error::new(
        format!("{file}:{}: libclang cannot read on: {}", error.location.line, error.message),
        "split the expression, or raise the limit with BINDGEN_EXTRA_CLANG_ARGS=-fbracket-depth=1024",
    ))
}
