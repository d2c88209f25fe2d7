//! Parses a file as nvcc's host pass sees it, until the reader has no more questions.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::{Clang, Reader, Reading, Request, probes};
use crate::compile::Dialect;
use crate::error::Result;
use crate::stamp::{Stamp, version_of};
use crate::system::{self, digest};

/// Turns CUDA's specifiers into annotations, which libclang reports.
const CUDA: &str = r#"#include <cuda_runtime.h>
#undef __location__
#define __location__(where) __attribute__((annotate("cuda " #where)))
#undef __noinline__
#define __noinline__
"#;

/// Each round follows one more level of templates, so real code needs a few.
const MOST_ROUNDS: usize = 24;

pub struct Parser {
    clang: Clang,
    args: Vec<String>,
}

impl Parser {
    /// Precompiles the headers that nvcc puts before every file, which are most of a small one.
    pub fn new(clang: &Clang, dialect: &Dialect, scratch: &Path, toolkit: &Path) -> Result<Self> {
        let mut args = dialect.clang_args.clone();
        args.extend(
            ["-w", "-ferror-limit=0", "-fno-access-control", "-fno-spell-checking"]
                .map(String::from),
        );
        if dialect.is_cuda {
            let [source, header, stamp] = ["h", "pch", "stamp"]
                .map(|extension| scratch.join("cuda").with_extension(extension));
            let key = digest((CUDA, &args, clang.path(), version_of(clang.path()), &dialect.key));
            if !Stamp::load(&stamp).is_fresh(&key) || !header.exists() {
                Stamp::default().save(&stamp)?;
                system::write(&source, CUDA)?;
                let start = SystemTime::now();
                let unit = clang.parse(
                    &source,
                    CUDA,
                    &[&args[..], &["-xc++-header".to_owned()]].concat(),
                    true,
                )?;
                unit.save(&header)?;
                let mut made = Stamp::new(&key);
                for file in BTreeSet::<PathBuf>::from_iter(unit.files()) {
                    made.add_input(&file, start, toolkit);
                }
                made.save(&stamp)?;
            }
            args.extend(["-include-pch".to_owned(), header.display().to_string()]);
            for flag in ["-fallow-pch-with-compiler-errors", "-fno-validate-pch"] {
                args.extend(["-Xclang", flag].map(String::from));
            }
        }
        args.extend(dialect.forced_includes.iter().cloned());
        args.push("-xc++".to_owned());
        Ok(Self { clang: clang.clone(), args })
    }

    /// `includes` is the text that includes the user's file. `questions` are those of the last
    /// reading, which mostly saves a parse, and become those of this one.
    pub fn read(
        &self,
        includes: &str,
        request: &Request,
        questions: &mut BTreeSet<String>,
    ) -> Result<Reading> {
        let main = request.scratch.join("questions.cpp");
        let read = |questions: &BTreeSet<String>, args: &[String]| {
            let text = format!("{includes}{}", probes::text(questions));
            let unit = self.clang.parse(&main, &text, args, false)?;
            Ok(Reader::read(&unit, &main.display().to_string(), request))
        };
        if questions.is_empty() && !request.is_library() {
            // Without the system's headers, a parse is quick and still foresees most questions.
            let is_system = |at: usize| ["-isystem", "-idirafter"].contains(&&*self.args[at]);
            let kept = (0..self.args.len())
                .filter(|&at| !is_system(at) && !is_system(at.saturating_sub(1)));
            *questions =
                read(questions, &kept.map(|at| self.args[at].clone()).collect::<Vec<_>>())?.1;
        }
        for round in 1.. {
            let (reading, mut asked) = read(questions, &self.args)?;
            if asked.is_subset(questions) || round == MOST_ROUNDS {
                *questions = asked;
                return Ok(reading);
            }
            questions.append(&mut asked);
        }
        unreachable!("the last round returns")
    }
}
